"""The figures of a class, which the end of a run and the review page both show."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean, median

from grader.base.outline import Heading, Outline
from grader.classroom.marks import Marks


@dataclass
class Tally:
    """The figures of one problem, over those whose answer has its mark."""

    judged: int = 0
    earned: float = 0
    waiting: int = 0
    blank: int = 0
    """How many of the judged had no answer, and so got 0 without a marker."""
    passes: Counter[str] = field(default_factory=Counter)
    """How many passed each check, by its title."""

    @property
    def counted(self) -> int:
        """How many the mean is over. Blanks count once nothing waits, as they would outweigh the first few marks."""
        return self.judged - self.blank if self.waiting else self.judged

    @property
    def mean(self) -> float | None:
        return self.earned / self.counted if self.counted else None


class Statistics:
    """Takes each student's marks in turn, and keeps only numbers.

    While answers wait for a marker, those with a final score are no fair sample: at first they are just those who
    wrote nothing. So until marking ends, the class's figures are of the automatic scores.
    """

    def __init__(self, outline: Outline) -> None:
        self.students = 0
        self.problems = {name: Tally() for name in outline.problems}
        self._outline = outline
        self._final: list[float] = []
        self._automatic: list[float] = []

    @property
    def waiting(self) -> int:
        """How many answers wait for a marker."""
        return sum(tally.waiting for tally in self.problems.values())

    @property
    def kind(self) -> str:
        """The word for the scores that the figures are of."""
        return "automatic" if self.waiting else "final"

    @property
    def possible(self) -> float:
        """The points that those scores are out of."""
        if not self.waiting:
            return self._outline.possible
        return round(sum(_automatic_points(each) for each in self._outline.problems.values()), 6)

    @property
    def scores(self) -> list[float]:
        """The raw_score or the score column of grades.csv. A set that staff mark in full has no automatic scores."""
        if not self.waiting:
            return self._final
        return self._automatic if self.possible else []

    @property
    def mean(self) -> float | None:
        return fmean(self.scores) if self.scores else None

    @property
    def median(self) -> float | None:
        return median(self.scores) if self.scores else None

    def add(self, marks: Marks) -> None:
        self.students += 1
        if marks.score is not None:
            self._final.append(marks.score)
        if marks.raw is not None and marks.status != "excused":
            self._automatic.append(marks.raw)
        for name, part in marks.result.problems.items():
            tally = self.problems[name]
            if name in marks.pending:
                tally.waiting += 1
            elif not part.pending and name not in marks.stale:
                tally.judged += 1
                tally.blank += part.absent and not part.score
                tally.earned += part.score
                for check in part.checks:
                    tally.passes[check.title] += check.state == "pass"


def _automatic_points(heading: Heading) -> float:
    """Return the possible points that need no marker. An otter question can have both tests and a marker."""
    if heading.extra_credit:
        return 0
    if heading.by_hand:
        return sum(check.possible for check in heading.checks if check.name != "marked")
    return heading.possible
