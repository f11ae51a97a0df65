"""The figures of a class, which the end of a run and the review page both show."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean, median

from grader.base.outline import Outline
from grader.classroom.marks import Marks


@dataclass
class Tally:
    """The figures of one problem, over those whose answer has its mark."""

    judged: int = 0
    earned: float = 0
    waiting: int = 0
    passes: Counter[str] = field(default_factory=Counter)
    """How many passed each check, by its title."""

    @property
    def mean(self) -> float | None:
        return self.earned / self.judged if self.judged else None


class Statistics:
    """Takes each student's marks in turn, and keeps only numbers."""

    def __init__(self, outline: Outline) -> None:
        self.students = 0
        self.scores: list[float] = []
        """The final scores, which are those in the score column of grades.csv."""
        self.problems = {name: Tally() for name in outline.problems}

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def median(self) -> float | None:
        return median(self.scores) if self.scores else None

    def add(self, marks: Marks) -> None:
        self.students += 1
        if marks.score is not None:
            self.scores.append(marks.score)
        for name, part in marks.result.problems.items():
            tally = self.problems[name]
            if name in marks.pending:
                tally.waiting += 1
            elif not part.pending and name not in marks.stale:
                tally.judged += 1
                tally.earned += part.score
                for check in part.checks:
                    tally.passes[check.title] += check.state == "pass"
