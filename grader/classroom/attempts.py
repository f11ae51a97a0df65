"""Decides which of a student's attempts is the latest, and which of a team's."""

from collections.abc import Sequence
from datetime import datetime

from grader.classroom.records import Attempt


def latest_handed_in(history: Sequence[Attempt]) -> Attempt | None:
    """Return the last attempt that came, leaving out repairs and those that were known to be older when they came."""
    return next((attempt for attempt in reversed(history) if not attempt.outdated and not attempt.replaces), None)


def latest(history: Sequence[Attempt]) -> Attempt | None:
    """Return a student's latest attempt, or its repair. A repair stands until the student hands in other files."""
    if not (original := latest_handed_in(history)):
        return None
    same_files = {attempt.id for attempt in history if attempt.content == original.content}
    return next((attempt for attempt in reversed(history) if attempt.replaces in same_files), original)


def is_earlier(attempt: Attempt, other: Attempt) -> bool:
    """Tell whether the platform's times, or else its order, show that `attempt` came before `other`."""
    if attempt.submitted and other.submitted and seconds(attempt.submitted) != seconds(other.submitted):
        return seconds(attempt.submitted) < seconds(other.submitted)
    return attempt.order is not None and other.order is not None and attempt.order < other.order


def latest_of_team(attempts: Sequence[Attempt]) -> Attempt | None:
    """Return the latest readable work, from whoever handed it in first, or None if nothing tells which that is.

    Without times, different work in one download is a tie: the members may have split the problems between them.
    """
    attempts = [attempt for attempt in attempts if attempt.digest] or attempts
    if all(attempt.submitted for attempt in attempts):
        last = max(seconds(attempt.submitted) for attempt in attempts)
        digests = {attempt.digest for attempt in attempts if seconds(attempt.submitted) == last}
    else:
        ordered = all(attempt.order is not None for attempt in attempts)
        newest = max(attempts, key=lambda attempt: (attempt.order if ordered else 0, attempt.download))
        digests = {attempt.digest for attempt in attempts if attempt.download == newest.download}
    if len(digests) > 1:
        return None
    copies = [attempt for attempt in attempts if attempt.digest in digests]
    return min(copies, key=lambda attempt: (seconds(attempt.submitted), bool(attempt.late), attempt.download))


def seconds(time: datetime | None) -> float:
    """Return a number that sorts times with or without a zone. An unknown time comes last."""
    return time.timestamp() if time else float("inf")
