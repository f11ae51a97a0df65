"""A class's gradebook: who handed in what, how it was graded, and what staff have said of it."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgpack
import msgspec
from msgspec import json

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.base.results import ProblemResult, Result
from grader.classroom import database, lateness
from grader.classroom.records import Arrival, Entry, Extension, Mark, Policy, RubricItem, Setup
from grader.execution import Files
from grader.platforms import Student

T = TypeVar("T")

ENTRIES = """
    SELECT s.id, s.name, s.aliases, s.file, coalesce(s.team, h.team, '') AS team, coalesce(h.digest, '') AS digest,
        h.refusal, h.submitted, h.late, coalesce(own.origin, '{}'), r.result, e.value AS extension, a.value AS arrival
    FROM students s
    LEFT JOIN handins h ON h.student = coalesce(s.source, s.id)
    LEFT JOIN handins own ON own.student = s.id
    LEFT JOIN results r ON r.digest = h.digest AND r.current
    LEFT JOIN extensions e ON e.student = s.id
    LEFT JOIN arrivals a ON a.student = s.id
"""
NOT_GRADED = "This has not been graded yet: `grader grade` has not finished."
NO_GROUP_WORK = "The group's members handed in different work, and nothing tells which is the latest."


class Gradebook:
    """One connection to the gradebook in `folder`. Open one for each thread; many may write at once.

    `grader.classroom.marks.final_marks` reads everyone's marks, and `grader.classroom.staff` changes them.
    """

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self.db = database.connect(folder, create=create)

    def __enter__(self) -> "Gradebook":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.db.close()
        if isinstance(error, sqlite3.OperationalError) or type(error) is sqlite3.DatabaseError:
            raise database.fault(self.folder / database.FILE, error) from error

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self.db)

    def setting(self, name: str, kind: type[T]) -> T | None:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.decode(row[0], type=kind) if row else None

    def put(self, name: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, to_json(value)))

    @property
    def setup(self) -> Setup:
        if setup := self.setting("setup", Setup):
            return setup
        raise database.no_gradebook(self.folder)

    @property
    def outline(self) -> Outline:
        return self.setup.outline

    @property
    def private(self) -> tuple[Path, ...]:
        """What student code must not read when it is run again."""
        return tuple(path.resolve() for path in (self.folder, Path(self.setup.download)) if path.exists())

    @property
    def policy(self) -> Policy:
        return self.setting("policy", Policy) or Policy()

    def students(self) -> list[Student]:
        return [_student(*row) for row in self.db.execute("SELECT id, name, aliases FROM students")]

    def entries(self, students: Iterable[str] | None = None) -> Iterator[Entry]:
        """These students by id, or everyone in order of id, read one at a time."""
        possible, extensions, arrivals = self.outline.possible, cache(self._extensions), cache(self._arrivals)
        if students is None:
            rows: Iterable[Any] = self.db.execute(ENTRIES + "ORDER BY s.id")
        else:
            rows = (row for id in students for row in self.db.execute(ENTRIES + "WHERE s.id = ?", (id,)))
        for row in rows:
            id, name, aliases, file, team, digest, refusal, submitted, late, origin, packed, more, came = row
            if packed:
                result = msgspec.msgpack.decode(packed, type=Result)
                result.problems = dict(_shared_part(msgspec.msgpack.encode(item)) for item in result.problems.items())
            elif digest:
                result = Result("error", None, possible, message=NOT_GRADED)
            else:
                result = Result("unreadable", None, possible, message=refusal or NO_GROUP_WORK)
            if team:
                more, came = extensions().get(team), came or arrivals().get((team, digest))
            latest = dict(self._marks(id))
            yield Entry(
                student=_student(id, name, aliases),
                file=file,
                team=team,
                digest=digest,
                submitted=datetime.fromisoformat(submitted) if submitted else None,
                late=None if late is None else bool(late),
                origin=json.decode(origin),
                result=result,
                marks={problem: mark for problem, mark in latest.items() if mark},
                extension=json.decode(more, type=Extension) if more else None,
                arrival=json.decode(came, type=Arrival) if came else None,
            )

    def entry(self, student: str) -> Entry:
        for entry in self.entries([student]):
            return entry
        raise GraderError(f"No student has the id {student!r}.")

    def teammates(self, student: str) -> list[str]:
        """The ids of everyone in this student's group, the student included."""
        if not (team := self.entry(student).team):
            return [student]
        return [row[0] for row in self.db.execute(ENTRIES + "WHERE coalesce(s.team, h.team) = ?", (team,))]

    def files(self, digest: str) -> Files:
        """What was handed in. Earlier versions are kept too."""
        row = self.db.execute("SELECT content FROM files WHERE digest = ?", (digest,)).fetchone()
        return msgspec.msgpack.decode(row[0], type=Files) if row else {}

    def rubric(self) -> dict[int, RubricItem]:
        """Every problem's items, by id, oldest first."""
        return {row[0]: RubricItem(*row) for row in self.db.execute("SELECT * FROM rubric ORDER BY id")}

    def history(self, student: str, problem: str) -> list[Mark | None]:
        """Every mark ever given here, oldest first. None is a removal."""
        return [mark for name, mark in self._marks(student) if name == problem]

    def add_mark(self, student: str, problem: str, mark: Mark | None) -> None:
        self.db.execute("INSERT INTO marks VALUES (NULL, ?, ?, ?)", (student, problem, mark and to_json(mark)))

    def _extensions(self) -> dict[str, str]:
        """By team: the longest that any member has."""
        policy, rows = self.policy, self.db.execute(f"SELECT team, extension FROM ({ENTRIES}) WHERE extension NOTNULL")

        def length(row: tuple[str, str]) -> timedelta:
            extra = lateness.extra_time(json.decode(row[1], type=Extension), policy)
            return timedelta.max if extra is None else extra

        return dict(sorted(rows, key=length))

    def _arrivals(self) -> dict[tuple[str, str], str]:
        """By team and digest: a time given to one member holds for those with the same work who have none."""
        rows = self.db.execute(f"SELECT team, digest, arrival FROM ({ENTRIES}) WHERE arrival NOTNULL ORDER BY id")
        return {(team, digest): value for team, digest, value in rows}

    def _marks(self, student: str) -> list[tuple[str, Mark | None]]:
        rows = self.db.execute("SELECT problem, mark FROM marks WHERE student = ? ORDER BY serial", (student,))
        return [(problem, json.decode(mark, type=Mark) if mark else None) for problem, mark in rows]

    def ungraded(self) -> list[str]:
        """The digests that have no result under the present setup, or only an error."""
        rows = self.db.execute(
            """SELECT DISTINCT h.digest FROM students s
            JOIN handins h ON h.student = coalesce(s.source, s.id)
            LEFT JOIN results r ON r.digest = h.digest AND r.current AND r.status != 'error'
            WHERE h.digest != '' AND r.digest IS NULL"""
        )
        return [digest for (digest,) in rows]

    def save(self, digest: str, result: Result) -> None:
        row = (digest, result.status, pack(msgspec.to_builtins(result)))
        self.db.execute("INSERT OR REPLACE INTO results VALUES (?, 1, ?, ?)", row)


@lru_cache(maxsize=512)
def _shared_part(packed: bytes) -> tuple[str, ProblemResult]:
    """Most of a class does just the same on a problem, so one object stands for all. Nothing may change it."""
    return msgspec.msgpack.decode(packed, type=tuple[str, ProblemResult])


def _student(id: str, name: str, aliases: str) -> Student:
    return Student(id, name, tuple(json.decode(aliases)))


def to_json(value: object) -> str:
    return json.encode(value).decode()


def pack(value: object) -> bytes:
    """MessagePack, which unlike JSON holds bytes and NaN. Text that is not Unicode is escaped."""
    return msgpack.packb(value, unicode_errors="backslashreplace")
