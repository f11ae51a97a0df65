"""The tables of staff marks and of the rubric."""

import sqlite3
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from grader.base.results import Pin
from grader.classroom.records import Mark, RubricItem
from grader.classroom.store.columns import time_text, to_time


class GivenMark(NamedTuple):
    problem: str
    mark: Mark
    removed_for: frozenset[str | None]
    """The ids of the students from whom it was taken away. None stands for all of them."""

    def stands_for(self, student: str) -> bool:
        return None not in self.removed_for and student not in self.removed_for


class StaffMarks:
    """Marks are appended, and a removal is a row of its own, so nothing that staff said is lost."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, problem: str, mark: Mark) -> int:
        said = (mark.layer, mark.marker, time_text(mark.time), mark.score, mark.comment, mark.reason, mark.alone)
        facts = (mark.team, mark.digest, mark.automatic, mark.possible, mark.inherited)
        query = "INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        id = self._db.execute(query, (problem, *said, *facts)).lastrowid or 0
        self._db.executemany("INSERT INTO mark_students VALUES (?, ?)", [(id, student) for student in mark.students])
        self._db.executemany("INSERT INTO mark_items VALUES (?, ?)", [(id, item) for item in mark.items])
        pins = [(id, pin.document, pin.name, pin.page, pin.x, pin.y, pin.text) for pin in mark.pins]
        self._db.executemany("INSERT INTO pins VALUES (?, ?, ?, ?, ?, ?, ?)", pins)
        return id

    def remove(self, id: int, only_for: str | None = None) -> None:
        self._db.execute("INSERT INTO removals VALUES (NULL, ?, ?)", (id, only_for))

    def given_to(self, students: Collection[str]) -> list[GivenMark]:
        """Return every mark that was ever given to one of these students, oldest first."""
        query = "SELECT marks.* FROM mark_students JOIN marks ON id = mark WHERE student = ?"
        rows = {row for student in students for row in self._db.execute(query, (student,))}
        return [self._given(row) for row in sorted(rows)]

    def rename_problem(self, old: str, new: str) -> None:
        for table in ("marks", "rubric", "rubric_seeds", "start_pages"):
            self._db.execute(f"UPDATE OR IGNORE {table} SET problem = ? WHERE problem = ?", (new, old))
        self._db.execute("INSERT INTO renames VALUES (?, ?)", (old, new))

    def version(self) -> tuple[int, int]:
        """Return the ids of the last mark and the last removal."""
        query = "SELECT (SELECT coalesce(max(id), 0) FROM marks), (SELECT coalesce(max(id), 0) FROM removals)"
        return self._db.execute(query).fetchone()

    def changed_since(self, version: tuple[int, int]) -> set[str]:
        """Return the students who were given, or have lost, a mark since then, and their teammates."""
        query = """
            WITH named AS (
                SELECT student FROM mark_students WHERE mark > ?
                UNION SELECT student FROM mark_students WHERE mark IN (SELECT mark FROM removals WHERE id > ?))
            SELECT student FROM named UNION SELECT student FROM placements
            WHERE team IN (SELECT team FROM placements WHERE team != '' AND student IN named)"""
        return {student for (student,) in self._db.execute(query, version)}

    def _given(self, row: tuple[Any, ...]) -> GivenMark:
        id, problem, layer, marker, time, score, comment, reason, alone, team, work, automatic, possible, old = row
        pins = self._db.execute("SELECT * FROM pins WHERE mark = ? ORDER BY rowid", (id,))
        mark = Mark(
            id=id,
            layer=layer,
            marker=marker,
            time=to_time(time),
            score=score,
            items=tuple(self._column("mark_items", "item", id)),
            comment=comment,
            pins=tuple(Pin(*pin[1:]) for pin in pins),
            reason=reason,
            alone=bool(alone),
            students=tuple(self._column("mark_students", "student", id)),
            team=team,
            digest=work,
            automatic=automatic,
            possible=possible,
            inherited=bool(old),
        )
        return GivenMark(problem, mark, frozenset(self._column("removals", "only_for", id)))

    def _column(self, table: str, column: str, mark: int) -> Iterator[Any]:
        rows = self._db.execute(f"SELECT {column} FROM {table} WHERE mark = ? ORDER BY rowid", (mark,))
        return (value for (value,) in rows)


class Rubric:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def items(self) -> dict[int, RubricItem]:
        return {row[0]: RubricItem(*row) for row in self._db.execute("SELECT * FROM rubric ORDER BY id")}

    def add(self, problem: str, text: str, points: float) -> int:
        return self._db.execute("INSERT INTO rubric VALUES (NULL, ?, ?, ?)", (problem, text, points)).lastrowid or 0

    def change(self, item: RubricItem) -> None:
        self._db.execute("UPDATE rubric SET text = ?, points = ? WHERE id = ?", (item.text, item.points, item.id))

    def remove(self, id: int) -> None:
        self._db.execute("DELETE FROM rubric WHERE id = ?", (id,))

    def seed(self, problem: str, text: str, points: float) -> None:
        """Add an item of the set's own rubric once. It does not come back if staff change or remove it."""
        if self._db.execute("INSERT OR IGNORE INTO rubric_seeds VALUES (?, ?)", (problem, text)).rowcount:
            self.add(problem, text, points)
