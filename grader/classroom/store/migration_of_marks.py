"""Turns the marks of format 1 into layers.

Format 1 had a row for each student, of which only the last counted, and gave a team's mark to each member as a copy.
"""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from grader.base.outline import Outline
from grader.base.results import Result
from grader.classroom.records import TOTAL, Mark
from grader.classroom.store.marks import StaffMarks

GROUP_REASON = "One mark for all who answered alike."
"""Format 1 knew a group's mark by this reason."""

History = list[Mark | None]
"""One student's marks on one problem, oldest first. None is a removal."""


class CountedWork(NamedTuple):
    team: str
    digest: str
    scores: dict[str, float | None]
    """The automatic score of each problem, and of `TOTAL`."""

    @classmethod
    def of(cls, team: str, digest: str, result: Result | None) -> "CountedWork":
        scores: dict[str, float | None] = {}
        if result:
            scores = {TOTAL: result.score} | {name: part.score for name, part in result.problems.items()}
        return cls(team, digest, scores)


def migrate_marks(db: sqlite3.Connection, outline: Outline, work: dict[str, CountedWork]) -> None:
    db.execute("INSERT INTO rubric SELECT * FROM old_rubric")
    # A mark may name an item that was removed, so its id must never be used again.
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'rubric'")
    db.execute("INSERT INTO sqlite_sequence SELECT 'rubric', seq FROM sqlite_sequence WHERE name = 'old_rubric'")

    histories: dict[str, dict[str, History]] = defaultdict(lambda: defaultdict(list))
    for student, problem, text in db.execute("SELECT student, problem, mark FROM old_marks ORDER BY serial"):
        histories[problem][student].append(_read(problem, text) if text else None)
    teams: dict[tuple[str, str], list[str]] = defaultdict(list)
    for student, counted in work.items():
        teams[counted.team, counted.digest].append(student)

    for problem, by_student in histories.items():
        writer = _Writer(StaffMarks(db), problem, outline, work)
        done: set[str] = set()
        for student in list(by_student):
            theirs = work.get(student)
            sharers = teams[theirs.team, theirs.digest] if theirs and theirs.team else [student]
            if student not in done:
                writer.write({sharer: by_student[sharer] for sharer in sharers})
                done.update(sharers)


def _read(problem: str, text: str) -> Mark:
    mark = json.decode(text, type=Mark)
    if mark.reason == GROUP_REASON:
        return replace(mark, layer="group", reason="")
    return mark if mark.reason or problem == TOTAL else replace(mark, layer="answer")


def _standing(history: History) -> list[Mark]:
    """Return the last mark, above those earlier ones that it would have covered had there been layers."""
    layers: list[Mark] = []
    for mark in history:
        if mark is None or mark.layer != "override" or not mark.sets_score:
            layers = []
        if mark:
            layers = [lower for lower in layers if mark.alone or not lower.alone] + [mark]
    return layers


class _Writer:
    """Writes the marks on one problem."""

    def __init__(self, table: StaffMarks, problem: str, outline: Outline, work: dict[str, CountedWork]) -> None:
        self.table, self.problem, self.work = table, problem, work
        possible = {TOTAL: outline.possible} | {name: heading.possible for name, heading in outline.problems.items()}
        self.possible = possible.get(problem)

    def write(self, histories: dict[str, History]) -> None:
        """Write the marks of students who share their work. Copies become one mark if the students agree."""
        standing = {student: _standing(history) for student, history in histories.items()}
        apart = [student for student, layers in standing.items() if layers and layers[-1].alone]
        others = [layers for student, layers in standing.items() if student not in apart]
        shared = others[0] if others else []
        if any(layers != shared for layers in others):
            shared = shared[-1:] if all(layers[-1:] == shared[-1:] for layers in others) else []

        own: dict[str, list[Mark]] = {}
        for student, layers in standing.items():
            if student in apart:
                own[student] = [mark for mark in layers if mark.alone]
            else:
                own[student] = [] if shared else layers
            for mark in histories[student]:
                if mark and mark not in shared and mark not in own[student]:
                    self.table.remove(self.table.add(self.problem, replace(mark, students=(student,))))

        for mark in shared:
            id = self._add(mark, tuple(histories))
            for student in apart:
                if not any(each.sets_score for each in own[student]):  # Their comment hid this mark's score.
                    self.table.remove(id, only_for=student)
        for student, layers in own.items():
            for mark in layers:
                self._add(replace(mark, alone=True), (student,))

    def _add(self, mark: Mark, students: tuple[str, ...]) -> int:
        """Tie a mark to the present facts, since it counts now. Format 1 did not record the automatic score."""
        mark = replace(mark, students=students)
        if counted := self.work.get(students[0]):
            other_points = mark.score is not None and mark.possible not in (None, self.possible)
            mark = replace(
                mark,
                team=counted.team,
                digest=counted.digest,
                automatic=counted.scores.get(self.problem),
                possible=self.possible,
                inherited=mark.digest != counted.digest or other_points or self.possible is None,
            )
        return self.table.add(self.problem, mark)
