"""The class in memory, so that a page reads from the gradebook only what has changed since the last one."""

import threading
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks
from grader.classroom.records import RubricItem
from grader.review.clusters import Group, grouped
from grader.review.overview import Overview


class Cohort:
    """Who is in the class and what the checks made of their work. Marking changes none of it."""

    def __init__(self, book: Gradebook, rows: dict[str, Marks]) -> None:
        self.outline, self.spec = book.outline, book.setup.set
        self.entries = [row.entry for row in rows.values()]
        self.ids = {entry.file: entry.student.id for entry in self.entries}
        """By the stem of their files, which also names them in addresses."""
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
        """Return the student and their teammates."""
        return [self.rows[id] for id in self.cohort.teams.get(row.entry.team, [row.student.id])]

    def sharers(self, row: Marks, problem: str) -> list[Marks]:
        """Return those who share this student's work and have the same mark here, and so are marked as one."""
        mates = (self.rows[id] for id in row.entry.sharers)
        return [mate for mate in mates if mate.entry.marks.get(problem) == row.entry.marks.get(problem)]

    def answers(self, problem: str) -> list[Marks]:
        """Return those with an answer for staff to mark, or with a mark for one. Each team comes once."""
        return [
            row
            for row in self.rows.values()
            if (part := row.result.problems.get(problem))
            and (part.text or part.code or part.figures or part.pending or problem in row.entry.marks)
            and (not row.entry.team or self.sharers(row, problem)[0] is row)
        ]

    def marked(self, problem: str) -> list[str]:
        """Return those with a mark on this problem, whose feedback depends on its whole rubric."""
        return [id for id, row in self.rows.items() if problem in row.entry.marks]

    def holders(self, item: RubricItem) -> list[str]:
        """Return those who have this item, even under another mark."""
        layers = {id: row.entry.layers.get(item.problem, ()) for id, row in self.rows.items()}
        return [id for id, marks in layers.items() if any(item.id in mark.items for mark in marks)]


class Snapshots:
    """Follows the gradebook, whoever writes to it: this server, another TA's, `adjust` or `grade`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._book, self._lock = Gradebook(folder), threading.Lock()
        self._version = self._class_version = -1
        self._marks_version = (0, 0)
        self._snapshot: Snapshot | None = None

    def latest(self) -> Snapshot:
        with self._lock:
            version = self._book.store.version()
            if not self._snapshot or version != self._version:
                with self._book.transaction(writes=False):
                    self._snapshot, self._version = self._read(self._snapshot), version
            return self._snapshot

    def close(self) -> None:
        with self._lock:
            self._book.close()

    def _read(self, old: Snapshot | None) -> Snapshot:
        book, store = self._book, self._book.store
        class_version, rubric = store.class_version(book.setup.grading), book.rubric()
        if old and class_version == self._class_version:
            changed = store.marks.changed_since(self._marks_version)
            for problem in {item.problem for item in set(old.rubric.values()) ^ set(rubric.values())}:
                changed.update(old.marked(problem))
            rows = old.rows | {row.student.id: row for row in final_marks(book, changed)}
            new = Snapshot(old.cohort, rows, rubric) if changed or rubric != old.rubric else old
        else:
            rows = {row.student.id: row for row in final_marks(book)}
            new = Snapshot(Cohort(book, rows), rows, rubric)
        self._class_version, self._marks_version = class_version, store.marks.version()
        return new
