"""Grades a submission again when the machine may have failed it, so that only what its code repeats is charged."""

import tempfile
import time
from collections.abc import Callable

from grader.base.limits import Limits
from grader.base.results import Result
from grader.sandbox import Incident, collect_incidents, has_room

PAUSES = (0.5, 2)
"""The seconds to wait before the second attempt, and before the third."""
MESSAGES = {
    Incident.KILLED: "The student's process was killed from outside, perhaps for lack of memory, and so was each "
    "retry. Grade again, with fewer --jobs if it recurs.",
    Incident.NO_ROOM: "The disk of the temporary folder {folder} is full. Free some space or set TMPDIR, "
    "and grade again.",
    Incident.DISTURBED: "The student's processes were disturbed from outside. Grade again.",
}


def with_retries(grade: Callable[[], Result], limits: Limits) -> Result:
    """Return the result of the first attempt that the machine did not spoil, or an `error` if it spoils them all."""
    pauses = iter(PAUSES)
    suspected: set[Incident] = set()
    while True:
        with collect_incidents() as incidents:
            result = grade()
        if not incidents or (result.passed and Incident.KILLED not in incidents):
            return result
        proven = _machine_fault(incidents, limits)
        if not proven:
            if incidents <= suspected:  # It has happened twice on a sound machine, so the code is the cause.
                return result
            suspected |= incidents
        if (pause := next(pauses, None)) is None:
            message = MESSAGES[proven or incidents.pop()].format(folder=tempfile.gettempdir())
            return Result("error", None, result.possible, message=message)
        time.sleep(pause)


def _machine_fault(incidents: set[Incident], limits: Limits) -> Incident | None:
    """Return the incident for which the machine is certainly to blame, if there is one."""
    if Incident.KILLED in incidents:
        return Incident.KILLED
    if Incident.NO_ROOM in incidents and not has_room(limits.disk_mb << 20):
        return Incident.NO_ROOM
    return None
