"""One connection to a gradebook's file, with an object for each group of tables."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from grader.classroom.store import database
from grader.classroom.store.attempts import Attempts
from grader.classroom.store.marks import Rubric, StaffMarks
from grader.classroom.store.outputs import Outputs
from grader.classroom.store.settings import StoredSettings
from grader.classroom.store.students import Students
from grader.classroom.store.times import Times
from grader.classroom.store.work import Results, StoredWork

_CLASS = (
    "SELECT set_name, outline FROM setup",
    "SELECT id, name, aliases FROM students",
    "SELECT count(*) FROM renames",
    *(
        f"SELECT * FROM {table}"
        for table in ("policy", "placements", "roster", "rulings", "extensions", "arrivals", "slip_days")
    ),
)


class Tables:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self._db = db = database.connect(folder, create=create)
        self.settings = StoredSettings(db, folder)
        self.work, self.results = StoredWork(db), Results(db)
        self.students, self.attempts, self.times = Students(db), Attempts(db), Times(db)
        self.marks, self.rubric = StaffMarks(db), Rubric(db)
        self.outputs = Outputs(db)

    def close(self) -> None:
        database.close(self._db)

    def transaction(self, *, writes: bool = True) -> AbstractContextManager[None]:
        return database.transaction(self._db, writes=writes)

    @contextmanager
    def undone(self) -> Iterator[None]:
        """Let the changes inside this be read, and then take them back. Nobody else ever sees them."""
        with self.transaction():
            yield
            self._db.rollback()

    def version(self) -> int:
        """Return a number that changes whenever another connection writes."""
        return self._db.execute("PRAGMA data_version").fetchone()[0]

    def class_version(self, grading: str) -> int:
        """Return a number that changes with all that final marks depend on, apart from staff marks and the rubric."""
        rows = tuple(tuple(self._db.execute(query)) for query in _CLASS)
        return hash((rows, grading, self.results.version(grading)))
