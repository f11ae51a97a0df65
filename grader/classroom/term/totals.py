"""One person's total for the term."""

from collections.abc import Sequence
from typing import NamedTuple


class Part(NamedTuple):
    """One assignment's share in a total. An excused assignment has none."""

    folder: int
    fraction: float
    """The score, divided by the possible points."""
    weight: float
    may_drop: bool


class Total(NamedTuple):
    percent: float | None
    """It is None if nothing counts."""
    dropped: list[int]
    """The folders that were left out as the lowest."""


def total(parts: Sequence[Part], drop: int) -> Total:
    """Leave out the `drop` lowest fractions, but never all, and return the weighted mean of the rest.

    Of equally low ones the heaviest goes first, which is never worse for the student.
    """
    parts = [part for part in parts if part.weight]
    candidates = [part for part in parts if part.may_drop]
    candidates.sort(key=lambda part: (round(part.fraction, 9), -part.weight))
    dropped = candidates[: min(drop, len(parts) - 1)]
    counted = [part for part in parts if part not in dropped]
    if not counted:
        return Total(None, [])
    mean = sum(part.fraction * part.weight for part in counted) / sum(part.weight for part in counted)
    return Total(round(100 * mean, 2), [part.folder for part in dropped])
