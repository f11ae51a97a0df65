"""How late a submission is, and what that costs."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo

from grader.classroom.records import Extension, Policy, StudentRecord

DAY = timedelta(days=1)


def days_late(entry: StudentRecord, policy: Policy) -> int | None:
    """Return the days begun after the student's own deadline, or None if nothing tells."""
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
    """Return what an extension adds. That is never negative, even if the deadline was moved past its date."""
    extra = _after_deadline(extension.when, policy)
    return extra and max(extra, timedelta())


def longest(extensions: Iterable[Extension], policy: Policy) -> Extension | None:
    """Return the longest extension. One whose length cannot be told yet is taken, so that the score waits."""

    def length(extension: Extension) -> timedelta:
        extra = extra_time(extension, policy)
        return timedelta.max if extra is None else extra

    return max(extensions, key=length, default=None)


def undecided(entry: StudentRecord, policy: Policy) -> str:
    """Return why a score must wait whose days late are unknown, or "" if it need not."""
    if not policy.percent and policy.cutoff is None:
        return ""
    if entry.arrival or entry.submitted:
        return "its time needs a deadline" + (" with a time zone" if policy.deadline else "")
    if entry.timed_before:
        return "handed in again since its time was given: give the new time with `grader adjust`"
    return "marked late, with no time: give it with `grader adjust DIR submitted`" if entry.late else ""


def penalty(score: float, possible: float, days: int, policy: Policy) -> float:
    if policy.cutoff is not None and days > policy.cutoff:
        return score
    return min(score, round(days * policy.percent / 100 * (score if policy.of == "score" else possible), 6))


def zone_named(name: str) -> tzinfo | None:
    """Return the zone for an offset such as +01:00, or a name such as Europe/Berlin."""
    from zoneinfo import ZoneInfo

    return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)


def _after_deadline(when: datetime | float, policy: Policy) -> timedelta | None:
    """Measure on the course's clock and in whole minutes, so that 23:59:40 meets a deadline of 23:59."""
    if not isinstance(when, datetime):
        return when * DAY
    if not policy.deadline or (when.tzinfo and not policy.zone):
        return None
    if when.tzinfo:
        when = when.astimezone(zone_named(policy.zone))
    return when.replace(tzinfo=None, second=0, microsecond=0) - policy.deadline.replace(second=0)
