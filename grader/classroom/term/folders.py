"""Reads what the term needs to know from one graded folder."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.classroom.downloads import PLAIN
from grader.classroom.grade_sheets import exporters
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, Status, final_marks
from grader.classroom.records import RosterRow, StudentRecord
from grader.classroom.term.people import Appearance

WORD = re.compile(r"[^\s_-]+")


class FolderMarks(NamedTuple):
    """One student's marks in one folder, without the results, which a large term could not hold in memory."""

    status: Status
    score: float | None
    waiting: str
    days_late: int
    slip_days: int
    may_spend: bool
    """It is not yet known how many slip days this work takes."""


class TermFolder:
    def __init__(self, book: Gradebook, place: int) -> None:
        self.book, self.place, self.name = book, place, str(book.folder)
        self.policy, setup = book.policy, book.setup
        self.possible, self._platform = setup.outline.possible, setup.platform
        exporter = exporters().get(setup.platform)
        self._ids_last = not (exporter and exporter.ids_per_assignment)
        self._awaits_times = bool(exporter and exporter.has_times)
        self.standings: dict[str, FolderMarks] = {}
        self.appearances: list[Appearance] = []
        self.uncertain: dict[str, str] = {}
        """Why the slip days of some late students cannot be counted yet, by id."""
        with book.transaction(writes=False):
            rows = book.roster_rows()
            ids = [student.id for student in book.students()] if setup.platform == PLAIN else []
            self._common_words = _common_words(ids, setup.outline.name)
            for marks in final_marks(book):
                self.standings[marks.student.id] = self._standing(marks)
                self.appearances += self._appearances(marks.entry, rows.get(marks.student.id, []))

    def reread(self, students: Iterable[str]) -> None:
        self.standings |= {marks.student.id: self._standing(marks) for marks in final_marks(self.book, students)}

    def _standing(self, marks: Marks) -> FolderMarks:
        entry = marks.entry
        if marks.days_late is None:
            signs = (entry.late, entry.arrival, entry.submitted, entry.timed_before, self._awaits_times)
            may_spend = bool(entry.attempt) and marks.status != "excused" and any(signs)
        else:
            may_spend = marks.days_late > 0 and marks.status in ("unreadable", "error")
        score = marks.score if marks.exportable else None
        return FolderMarks(marks.status, score, marks.waiting, marks.days_late or 0, marks.slip_days, may_spend)

    def _appearances(self, record: StudentRecord, rows: list[RosterRow]) -> Iterator[Appearance]:
        student, absent = record.student, not record.attempt
        if len(rows) > 1:
            yield from (Appearance(self.place, student.id, row.name, row.keys, on_roster=True) for row in rows)
            return
        id, keys, account = self._without_common_words(student.id), student.aliases, None
        if not self._ids_last and ("id" in record.origin or id.isdigit()):
            keys = tuple(key for key in keys if id not in key.split())
        elif "id" in record.origin:
            keys, account = (*keys, id), (self._platform, id)
        elif not (rows and id == rows[0].name):  # an absent student of whom only the name is known has it as an id
            keys = (id, *keys)
        name = (rows[0].name if rows else "") or student.name or id
        yield Appearance(self.place, student.id, name, keys, account, on_roster=bool(rows), absent=absent)

    def _without_common_words(self, id: str) -> str:
        words = WORD.findall(id)
        kept = [word for word in words if word.casefold() not in self._common_words]
        return "_".join(kept) if 0 < len(kept) < len(words) else id


def _common_words(ids: list[str], assignment: str) -> set[str]:
    """Return the words of a plain folder's file names that stand for the assignment, such as hw1."""
    names = [set(WORD.findall(id.casefold())) for id in ids]
    candidates = {word for words in names[:20] for word in words}
    common = {word for word in candidates if sum(word in words for words in names) > max(len(names) / 2, 1)}
    numbered = {word for word in common if re.search(r"\d", word) and "@" not in word}
    return numbered | {assignment.casefold()} if ids else set()
