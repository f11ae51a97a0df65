"""Events during grading that may be the machine's fault rather than the student's."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, auto


class Incident(Enum):
    """Something that befell a student process, and for which the machine may be to blame."""

    KILLED = auto()
    """A process was ended or suspended by a signal that the student's code did not send."""
    NO_ROOM = auto()
    """The temporary disk seemed to be full."""
    DISTURBED = auto()
    """The code failed as it would if one of its workers were killed, or if it were sent Ctrl+C."""


DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
_SIGNS = {
    **{os.strerror(number).encode(): Incident.NO_ROOM for number in DISK_FULL},
    b" requested and ": Incident.NO_ROOM,  # The words of `numpy.save`.
    b"unexpected pos ": Incident.NO_ROOM,  # The words of `torch.save`.
    b"BrokenProcessPool": Incident.DISTURBED,
    b"is killed by signal": Incident.DISTURBED,  # The words of torch's DataLoader.
    b"KeyboardInterrupt": Incident.DISTURBED,
}

_seen: ContextVar[set[Incident]] = ContextVar("incidents")


@contextmanager
def collect_incidents() -> Iterator[set[Incident]]:
    """Yield a set, to which every student process of this thread adds its incidents."""
    token = _seen.set(set())
    try:
        yield _seen.get()
    finally:
        _seen.reset(token)


def report(incident: Incident) -> None:
    """Add an incident to those that this thread is collecting, if it is collecting any."""
    _seen.get(set()).add(incident)


def report_signs(reply: bytes) -> None:
    """Report the incidents that an error in a reply points to. Forging one earns nothing but a second run."""
    for sign, incident in _SIGNS.items():
        if sign in reply:
            report(incident)
