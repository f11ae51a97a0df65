"""A limit on the wall time of a whole submission, for hosts that discard a run which takes too long.

A step is one call of an answer, one top-level statement or one cell. It may take a share of the time that is left, so
a step that hangs leaves time for the next, and an answer that is slow but keeps replying goes on.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

SHARE = 1 / 5
SHARE_AFTER_A_CUT = 1 / 25
"""Loops come in numbers, so they are cut sooner. What was only slow gets its time in a later attempt."""
SHORT_STEP = 1
"""The smaller share does not apply to a step of up to this many seconds."""


class Deadline:
    """Shares out the time that is left for one submission."""

    def __init__(self, seconds: float) -> None:
        self.end = monotonic() + seconds
        self.cuts: list[float] = []
        """The seconds after which each step of this attempt was cut short."""
        self.finished: dict[Hashable, float] = {}
        """The seconds that each named step took, when it ran to its end."""
        self._expected_cuts, self._other_work = 0, 0.0

    @property
    def left(self) -> float:
        return max(self.end - monotonic(), 0)

    def seconds_for(self, step: Hashable) -> float:
        """Return the wall time for a step that starts now. One that has finished before gets time to do so again."""
        left = self.left
        if self._expected_cuts:
            to_come = max(self._expected_cuts - len(self.cuts), 1)
            seconds = max(left / to_come - self._other_work / self._expected_cuts, SHARE * left / to_come)
        elif self.cuts:
            seconds = min(SHARE * left, max(SHARE_AFTER_A_CUT * left, SHORT_STEP))
        else:
            seconds = SHARE * left
        return min(max(seconds, 2 * self.finished.get(step, 0)), left)

    def start_attempt(self, expected_cuts: int = 0, other_work: float = 0) -> None:
        """Start to grade anew. The steps that the last attempt cut short share what its other work leaves over."""
        self.cuts, self._expected_cuts, self._other_work = [], expected_cuts, other_work


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextmanager
def finish_within(seconds: float) -> Iterator[Deadline]:
    """Cut this thread's student processes short as need be, so that grading ends in time with what was earned."""
    deadline = Deadline(seconds)
    token = _current.set(deadline)
    try:
        yield deadline
    finally:
        _current.reset(token)


class StepClock:
    """Holds one process's steps to the deadline, if there is one."""

    def __init__(self) -> None:
        self._deadline = _current.get()
        self._step: Hashable = None
        self._began, self._seconds = monotonic(), inf
        self._is_cut = False

    @property
    def has_run_out(self) -> bool:
        return self._deadline is not None and not self._deadline.left

    def start(self, step: Hashable = None) -> None:
        """End the last step, and start the next. A step that a new process would repeat should have a name."""
        if not self._deadline:
            return
        if self._step is not None:
            self._deadline.finished[self._step] = monotonic() - self._began
        self._step, self._began, self._seconds = step, monotonic(), self._deadline.seconds_for(step)
        self._is_cut = False

    def cut(self) -> bool:
        """Say whether the step has used up its time. If so, count it once, and give it a moment in which to stop."""
        taken = monotonic() - self._began
        if not self._deadline or taken <= self._seconds:
            return False
        if not self._is_cut:
            self._deadline.cuts.append(taken)
        self._step, self._is_cut = None, True
        self._seconds = taken + min(SHORT_STEP, SHARE * self._deadline.left)
        return True
