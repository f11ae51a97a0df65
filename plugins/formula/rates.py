"""Decides whether two formulas stay within a constant factor of each other as one symbol goes to its limit."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from .compare import settled
from .evaluate import LOWEST_BITS, precision
from .matrices import Value
from .points import Point, evaluate
from .tree import Node

TOWER = (2**40, 2**80)
"""At two to these powers, even log log log n has moved, and every term of lower order has died away."""
LADDERS = ((60, 240, 960), (20, 80, 320))
"""These powers of two serve for formulas that cannot be worked out so far up, such as exp(-n)."""
POINTS = 6
"""At so many values of the other symbols are the rates compared."""


class Limit(NamedTuple):
    symbol: str
    to_zero: bool

    def __str__(self) -> str:
        return f"{self.symbol} {'falls to 0' if self.to_zero else 'grows'}"


class Trend(Enum):
    """What becomes of the ratio of an answer to the right one. Each value ends a sentence."""

    SETTLES = "stays within a constant factor of the right one"
    RISES = "becomes larger than the right one by more than any constant factor"
    FALLS = "becomes smaller than the right one by more than any constant factor"
    NEGATIVE = "has the opposite sign to the right one"
    UNKNOWN = "becomes zero, undefined or too large to work out"


def departure(got: Node, expected: Node, limit: Limit, points: Sequence[Point]) -> tuple[Trend, Point] | None:
    """Return the first values of the other symbols at which the rates differ, and how they differ."""
    for point in points[:: max(len(points) // POINTS, 1)]:
        if (trend := _trend(got, expected, limit, point)) is not Trend.SETTLES:
            return trend, point
    return None


def _trend(got: Node, expected: Node, limit: Limit, point: Point) -> Trend:
    for powers in (TOWER, *LADDERS):
        ratios = [_ratio(got, expected, limit, point, power) for power in powers]
        if None in ratios:
            continue
        if ratios[-1] < 0:
            return Trend.NEGATIVE
        logs = [precision(LOWEST_BITS).ln(abs(ratio)) for ratio in ratios]
        *earlier, last = (later - former for former, later in zip(logs, logs[1:]))
        # The steps of a ratio that settles shrink quickly, and those of one as slow as log log n do not.
        if abs(last) < 1e-3 or any(abs(last) < 0.6 * abs(step) and abs(last) < 0.5 for step in earlier):
            return Trend.SETTLES
        return Trend.RISES if last > 0 else Trend.FALLS
    return Trend.UNKNOWN


def _ratio(got: Node, expected: Node, limit: Limit, point: Point, power: int) -> Value:
    """Return None if the ratio cannot be trusted with the symbol at two to this power."""
    far = point.moved(**{limit.symbol: precision(LOWEST_BITS).ldexp(1, -power if limit.to_zero else power)})
    is_tower = power in TOWER
    evaluations = [evaluate(each, far) for each in (got, expected)] if is_tower else settled([got, expected], far)
    if any(each.error or not each.value or each.is_lost for each in evaluations):
        return None
    return evaluations[0].value / evaluations[1].value
