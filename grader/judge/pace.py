"""Leaves out the submissions of a hurried job that take far longer than the rest, wherever they are graded."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from math import inf
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from grader.execution import Job
from grader.sandbox.patience import SetAside, patience

T = TypeVar("T")

FEWEST_TO_HURRY = 5
TIMES_THE_MEAN = 10
LEAST_PATIENCE = 0.3
FIRST_GUESS = 0.2
"""The seconds that a submission is expected to take, before any has been timed."""


class Timed(NamedTuple):
    """What came of a task in a worker."""

    outcome: Any
    seconds: float
    set_aside: bool = False


def run_timed(task: Callable[..., Any], seconds: float, *arguments: Any) -> Timed:
    """Call a task in a worker, but give it up once it has waited that long for student code."""
    start = monotonic()
    try:
        with patience(seconds):
            return Timed(task(*arguments), monotonic() - start)
    except SetAside:
        return Timed(None, monotonic() - start, set_aside=True)


class Pace:
    """Tells an executor how long to wait for each submission, from how long the others took."""

    def __init__(self, job: Job) -> None:
        self._hurried = job.hurried
        self._seconds, self._count = FIRST_GUESS, 1

    def allot(self, items: Iterable[T]) -> Iterator[tuple[T, float]]:
        """Yield each item with the seconds for `run_timed`. Take an item only when it is about to be sent."""
        rest = iter(items)
        first = list(islice(rest, FEWEST_TO_HURRY if self._hurried else 0))
        for item in chain(first, rest):
            seconds = max(LEAST_PATIENCE, TIMES_THE_MEAN * self._seconds / self._count)
            yield item, seconds if len(first) == FEWEST_TO_HURRY else inf

    def finished(self, outcomes: Iterable[tuple[T, Timed]]) -> Iterator[tuple[T, Any]]:
        """Learn from each labelled outcome as it comes, and yield those that were not set aside."""
        for label, timed in outcomes:
            self._seconds += timed.seconds
            self._count += 1
            if not timed.set_aside:
                yield label, timed.outcome
