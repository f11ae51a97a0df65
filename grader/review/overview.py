"""The figures of the class at a glance."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from math import ceil
from statistics import fmean, median

from grader.base.outline import Outline
from grader.classroom.marks import Marks

MOST_BINS = 24


@dataclass
class Tally:
    """One problem, over those whose answer has been judged."""

    judged: int = 0
    earned: float = 0
    waiting: int = 0
    passes: Counter[str] = field(default_factory=Counter)
    """By the check's title."""


class Overview:
    def __init__(self, outline: Outline, rows: Collection[Marks]) -> None:
        self.scores = scores = [row.result.score for row in rows if row.result.score is not None]
        self.mean = fmean(scores) if scores else None
        self.median = median(scores) if scores else None
        self.width = ceil(outline.possible / MOST_BINS)
        """The points that one bar of the histogram spans."""
        counts = Counter(int(score // self.width) for score in scores)
        self.bins = [counts[at] for at in range(int(outline.possible // self.width) + 1)]
        self.attention = [row for row in rows if concerns(row)]
        self.problems = {name: Tally() for name in outline.problems}
        self.mistakes: Counter[tuple[str, str]] = Counter()
        self.examples: dict[tuple[str, str], Marks] = {}
        for row in rows:
            self._add(row)

    def _add(self, row: Marks) -> None:
        for name, part in row.result.problems.items():
            tally = self.problems[name]
            if name in row.pending:
                tally.waiting += 1
                continue
            tally.judged += 1
            tally.earned += part.score
            for check in part.checks:
                tally.passes[check.title] += not check.message
            if part.mistake:
                self.mistakes[name, part.mistake] += 1
                self.examples.setdefault((name, part.mistake), row)


def concerns(row: Marks) -> list[str]:
    """Why a submission needs attention. An answer that waits for its mark is routine, and does not."""
    return row.attention[bool(row.pending) :]
