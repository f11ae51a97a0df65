"""A limit on the wall time of a whole submission, for hosts that discard a run which takes too long."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

SHARE = 1 / 5
"""One step, such as a check, may take this much of the time that is left. So some is always left for the next."""

_deadline = ContextVar("deadline", default=inf)


@contextmanager
def finish_within(seconds: float) -> Iterator[None]:
    """Cut this thread's student processes short as need be, so that grading ends in time with what was earned."""
    token = _deadline.set(monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_for_a_step() -> float:
    return max(_deadline.get() - monotonic(), 0) * SHARE
