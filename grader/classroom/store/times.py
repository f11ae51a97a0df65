"""The tables of extensions, of the times that attempts were given, and of slip days."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from grader.classroom.records import Arrival, Extension, SlipBudget, Source
from grader.classroom.store.columns import moment_value, to_moment


class GivenTime(NamedTuple):
    id: int
    student: str
    """The id of the student who was named or, if nobody is known by that key, the key as it was typed."""
    attempt: int | None
    """It is None until that student has handed in."""
    arrival: Arrival


class Times:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def extensions(self) -> dict[str, list[Extension]]:
        """Return each student's extensions, of which there is at most one from each source."""
        extensions = defaultdict(list)
        for student, source, moment, reason in self._db.execute("SELECT * FROM extensions"):
            extensions[student].append(Extension(to_moment(moment), reason, source))
        return dict(extensions)

    def put_extension(self, student: str, extension: Extension) -> None:
        row = (student, extension.source, moment_value(extension.when), extension.reason)
        self._db.execute("INSERT OR REPLACE INTO extensions VALUES (?, ?, ?, ?)", row)

    def remove_extension(self, student: str, source: Source) -> None:
        self._db.execute("DELETE FROM extensions WHERE student = ? AND source = ?", (student, source))

    def given(self) -> list[GivenTime]:
        """Return the times in the order in which they were given."""
        rows = self._db.execute("SELECT * FROM arrivals ORDER BY id")
        return [
            GivenTime(id, student, attempt, Arrival(to_moment(moment), source, bool(draft), bool(inherited)))
            for id, student, attempt, moment, source, draft, inherited in rows
        ]

    def give(self, student: str, attempt: int | None, arrival: Arrival) -> None:
        row = (student, attempt, moment_value(arrival.when), arrival.source, arrival.draft, arrival.inherited)
        self._db.execute("INSERT INTO arrivals VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def remove(self, time: GivenTime) -> None:
        self._db.execute("DELETE FROM arrivals WHERE id = ?", (time.id,))

    def slip_budget(self) -> SlipBudget | None:
        rows = self._db.execute("SELECT path, slip_days FROM term_folders ORDER BY rowid").fetchall()
        return SlipBudget(rows[0][1], tuple(path for path, _ in rows)) if rows else None

    def put_slip_budget(self, budget: SlipBudget | None) -> None:
        self._db.execute("DELETE FROM term_folders")
        if budget:
            rows = [(path, budget.days) for path in budget.folders]
            self._db.executemany("INSERT INTO term_folders VALUES (?, ?)", rows)

    def put_slip_days(self, in_hand: Mapping[str, int]) -> None:
        self._db.execute("DELETE FROM slip_days")
        self._db.executemany("INSERT INTO slip_days VALUES (?, ?)", in_hand.items())
