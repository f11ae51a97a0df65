"""Giving up the wait for a submission: a class need not wait for a slow one, nor a student for a stale one."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

_goes_on: ContextVar[Callable[[float], bool]] = ContextVar("patience", default=lambda seconds: True)


class SetAside(BaseException):
    """The work is given up for now. It is no `Exception`, so that no judge takes it for a verdict or an error."""


@contextmanager
def waiting_while(goes_on: Callable[[float], bool]) -> Iterator[None]:
    """Raise `SetAside` once `goes_on` says no.

    It is asked while this thread waits for a student process, and is told the seconds waited since the last time.
    """
    token = _goes_on.set(goes_on)
    try:
        yield
    finally:
        _goes_on.reset(token)


def patience(seconds: float) -> AbstractContextManager[None]:
    """Raise `SetAside` once this thread has waited that long for its student processes."""

    def has_some_left(waited: float) -> bool:
        nonlocal seconds
        seconds -= waited
        return seconds > 0

    return waiting_while(has_some_left)


def can_wait(seconds: float) -> bool:
    """Count some seconds of waiting, and return whether any patience is left."""
    return _goes_on.get()(seconds)
