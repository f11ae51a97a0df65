"""Setting a slow submission aside, so that the rest of a class need not wait for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

_left = ContextVar("patience", default=inf)


class SetAside(BaseException):
    """The work is given up for now. It is no `Exception`, so that no judge takes it for a verdict or an error."""


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """Raise `SetAside` once this thread has waited that long for its student processes."""
    token = _left.set(seconds)
    try:
        yield
    finally:
        _left.reset(token)


def can_wait(seconds: float) -> bool:
    """Count some seconds of waiting, and return whether any patience is left."""
    _left.set(_left.get() - seconds)
    return _left.get() > 0
