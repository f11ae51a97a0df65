"""How late a submission is, and what that costs."""

import math
from datetime import datetime, timedelta, tzinfo

from grader.classroom.records import Entry, Extension, Policy

DAY = timedelta(days=1)


def days_late(entry: Entry, policy: Policy) -> int | None:
    """Days begun after the student's own deadline, or None if nothing tells."""
    came = entry.arrival.when if entry.arrival else entry.submitted
    if came is None and entry.late is False:
        return 0
    overdue = None if came is None else _after_deadline(came, policy)
    allowed = extra_time(entry.extension, policy) if entry.extension else timedelta()
    if overdue is None or allowed is None:
        return None
    overdue -= allowed
    return math.ceil(overdue / DAY) if overdue > timedelta(minutes=policy.grace_minutes) else 0


def extra_time(extension: Extension, policy: Policy) -> timedelta | None:
    """Never negative: the deadline may have been moved past a student's own date."""
    extra = _after_deadline(extension.when, policy)
    return extra and max(extra, timedelta())


def undecided(entry: Entry, policy: Policy) -> str:
    """For a submission whose days late are unknown: why its score must wait, if it must."""
    if not policy.percent and policy.cutoff is None:
        return ""
    if entry.arrival or entry.submitted:
        return "its time needs a deadline" + (" with a time zone" if policy.deadline else "")
    return "marked late, with no time: give it with `grader adjust`" if entry.late else ""


def penalty(score: float, possible: float, days: int, policy: Policy) -> float:
    if policy.cutoff is not None and days > policy.cutoff:
        return score
    return min(score, round(days * policy.percent / 100 * (score if policy.of == "score" else possible), 6))


def zone_named(name: str) -> tzinfo | None:
    """A zone from an offset such as +01:00, or a name such as Europe/Berlin."""
    from zoneinfo import ZoneInfo

    return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)


def _after_deadline(when: datetime | float, policy: Policy) -> timedelta | None:
    """Measured on the course's clock and in whole minutes, so 23:59:40 meets a deadline of 23:59."""
    if not isinstance(when, datetime):
        return when * DAY
    if not policy.deadline or (when.tzinfo and not policy.zone):
        return None
    if when.tzinfo:
        when = when.astimezone(zone_named(policy.zone))
    return when.replace(tzinfo=None, second=0, microsecond=0) - policy.deadline.replace(second=0)
