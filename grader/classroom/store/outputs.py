"""The tables of what has left the gradebook: the files that it wrote, and the grades that it exported."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping

from grader.classroom.records import ExportedGrade, now


class Outputs:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def exports(self, platform: str) -> dict[str, list[ExportedGrade]]:
        query = "SELECT student, grade, comment, title, sheet FROM exports WHERE platform = ? ORDER BY id"
        exports = defaultdict(list)
        for student, *exported in self._db.execute(query, (platform,)):
            exports[student].append(ExportedGrade(*exported))
        return dict(exports)

    def add_exports(self, platform: str, exports: Mapping[str, ExportedGrade]) -> None:
        rows = [(platform, student, *exported, now().isoformat()) for student, exported in exports.items()]
        self._db.executemany("INSERT INTO exports VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)

    def written(self) -> dict[str, str]:
        """Return the digest of each file as it was last written, by its path in the folder."""
        return dict(self._db.execute("SELECT * FROM written"))

    def put_written(self, path: str, digest: str | None) -> None:
        self._db.execute("DELETE FROM written WHERE path = ?", (path,))
        if digest:
            self._db.execute("INSERT INTO written VALUES (?, ?)", (path, digest))

    def unpublished(self) -> set[str]:
        """Return the students whose files lag behind their marks."""
        return {student for (student,) in self._db.execute("SELECT * FROM unpublished")}

    def add_unpublished(self, students: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO unpublished VALUES (?)", [(student,) for student in students])

    def clear_unpublished(self) -> None:
        self._db.execute("DELETE FROM unpublished")
