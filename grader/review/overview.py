"""The figures of the class at a glance."""

from collections import Counter
from collections.abc import Collection
from math import ceil

from grader.base.outline import Outline
from grader.classroom.marks import Marks
from grader.classroom.statistics import Statistics

MOST_BINS = 24


class Overview(Statistics):
    """The class's statistics, with a histogram and the students whom the page links to."""

    def __init__(self, outline: Outline, rows: Collection[Marks]) -> None:
        super().__init__(outline)
        self.attention = [row for row in rows if row.concerns]
        self.mistakes: Counter[tuple[str, str]] = Counter()
        self.examples: dict[tuple[str, str], Marks] = {}
        for row in rows:
            self.add(row)
            for name, part in row.result.problems.items():
                if part.mistake:
                    self.mistakes[name, part.mistake] += 1
                    self.examples.setdefault((name, part.mistake), row)

        highest = max([self.possible, *self.scores])  # Extra credit may take a score past the possible points.
        self.width = max(ceil(highest / MOST_BINS), 1)
        """The points that one bar of the histogram spans."""
        counts = Counter(int(score // self.width) for score in self.scores)
        self.bins = [counts[at] for at in range(int(highest // self.width) + 1)]
