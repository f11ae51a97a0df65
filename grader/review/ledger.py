"""The class in memory, so that a page reads from the gradebook only what has changed since the last one."""

import threading
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks
from grader.classroom.records import RubricItem
from grader.classroom.roster import fold
from grader.review.clusters import Group, grouped
from grader.review.overview import Overview

GRADING = (
    "SELECT * FROM students",
    "SELECT * FROM handins",
    "SELECT * FROM extensions",
    "SELECT * FROM arrivals",
    "SELECT * FROM settings WHERE name IN ('setup', 'policy')",
    "SELECT count(*), max(rowid), sum(current) FROM results",
)
"""All that final marks depend on, besides staff marks and the rubric."""


class Cohort:
    """Who is in the class and what the checks made of their work. Marking changes none of it."""

    def __init__(self, book: Gradebook, rows: dict[str, Marks]) -> None:
        self.outline, self.spec = book.outline, book.setup.set
        self.entries = [row.entry for row in rows.values()]
        self.ids = {entry.file: entry.student.id for entry in self.entries}
        """By the stem of their files, which also names them in addresses."""
        self.searchable = {e.student.id: fold(f"{e.student.id} {e.student.name}") for e in self.entries}
        self.teams: dict[str, list[str]] = defaultdict(list)
        for entry in self.entries:
            self.teams[entry.team].append(entry.student.id)
        self.teams.pop("", None)

    @cached_property
    def groups(self) -> dict[str, list[Group]]:
        return {problem: grouped(self.entries, problem) for problem in self.outline.problems}


class Snapshot:
    """The class at one moment."""

    def __init__(self, cohort: Cohort, rows: dict[str, Marks], rubric: dict[int, RubricItem]) -> None:
        self.cohort, self.outline, self.rows, self.rubric = cohort, cohort.outline, rows, rubric

    @cached_property
    def overview(self) -> Overview:
        return Overview(self.outline, self.rows.values())

    def team(self, row: Marks) -> list[Marks]:
        """The student and their teammates."""
        return [self.rows[id] for id in self.cohort.teams.get(row.entry.team, [row.student.id])]

    def sharers(self, row: Marks, problem: str) -> list[Marks]:
        """Those of the team who have the same work and the same mark here, and so are marked as one."""
        ours = (row.entry.digest, row.entry.marks.get(problem))
        return [mate for mate in self.team(row) if (mate.entry.digest, mate.entry.marks.get(problem)) == ours]

    def answers(self, problem: str) -> list[Marks]:
        """Those with a written answer or a mark for one, one for each team."""
        return [
            row
            for row in self.rows.values()
            if (part := row.entry.result.problems.get(problem))
            and (part.text or part.pending or problem in row.entry.marks)
            and (not row.entry.team or self.sharers(row, problem)[0] is row)
        ]

    def holders(self, item: RubricItem) -> list[str]:
        marks = ((id, row.entry.marks.get(item.problem)) for id, row in self.rows.items())
        return [id for id, mark in marks if mark and item.id in mark.items]


class Ledger:
    """Follows the gradebook, whoever writes to it: this server, another TA's, `adjust` or `grade`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._book, self._lock = Gradebook(folder), threading.Lock()
        self._version = self._grading = self._serial = -1
        self._snapshot: Snapshot | None = None

    def now(self) -> Snapshot:
        with self._lock:
            db = self._book.db
            (version,) = db.execute("PRAGMA data_version").fetchone()
            if not self._snapshot or version != self._version:
                db.execute("BEGIN")
                with db:
                    self._snapshot, self._version = self._read(self._snapshot), version
            return self._snapshot

    def _read(self, old: Snapshot | None) -> Snapshot:
        book = self._book
        grading, rubric = hash(tuple(tuple(book.db.execute(query)) for query in GRADING)), book.rubric()
        (serial,) = book.db.execute("SELECT coalesce(max(serial), 0) FROM marks").fetchone()
        if old and grading == self._grading:
            changed = {id for (id,) in book.db.execute("SELECT student FROM marks WHERE serial > ?", (self._serial,))}
            for item in set(old.rubric.values()) - set(rubric.values()):
                changed.update(old.holders(item))
            rows = old.rows | {row.student.id: row for row in final_marks(book, changed)}
            new = Snapshot(old.cohort, rows, rubric) if changed or rubric != old.rubric else old
        else:
            rows = {row.student.id: row for row in final_marks(book)}
            new = Snapshot(Cohort(book, rows), rows, rubric)
        self._grading, self._serial = grading, serial
        return new
