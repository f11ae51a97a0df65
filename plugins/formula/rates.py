"""Decides whether two formulas stay within a constant factor of each other as symbols go to their limits."""

from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import permutations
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
SPEEDS = ((1, 0.43, 0.19), (1, 1, 1))
"""Symbols that move together go to these parts of each power: far apart, or in step."""


class Limit(NamedTuple):
    symbol: str
    to_zero: bool

    def __str__(self) -> str:
        return f"{self.symbol} {'falls to 0' if self.to_zero else 'grows'}"


Path = tuple[tuple[Limit, float], ...]
"""Limits that are taken together, each with its speed."""


class Trend(Enum):
    """What becomes of the ratio of an answer to the right one. Each value ends a sentence."""

    SETTLES = "stays within a constant factor of the right one"
    RISES = "becomes larger than the right one by more than any constant factor"
    FALLS = "becomes smaller than the right one by more than any constant factor"
    NEGATIVE = "has the opposite sign to the right one"
    UNKNOWN = "becomes zero, undefined or too large to work out"


def paths(limits: Sequence[Limit], points: Sequence[Point]) -> Iterator[tuple[Path, Point]]:
    """Yield each way to the limits that the problem's conditions allow, with values for the symbols that stay.

    Limits are taken together as well as alone, because only then does `d + log(1/eps)` differ from `d log(1/eps)`.
    """
    orders = [order for count in (1, 2, 3) for order in permutations(limits, count)]
    for path in dict.fromkeys(tuple(zip(order, speeds)) for order in orders for speeds in SPEEDS):
        for point in points[:: max(len(path) * len(points) // POINTS, 1)]:
            if point.space.allows(_along(path, point, TOWER[0])):
                yield path, point


def departure(
    got: Node, expected: Node, limits: Sequence[Limit], points: Sequence[Point]
) -> tuple[Trend, Path, Point] | None:
    """Return how the rates differ, and the first path and values of the other symbols on which they do."""
    for path, point in paths(limits, points):
        trend = _trend(got, expected, path, point)
        is_beyond_reach = trend is Trend.UNKNOWN and len(path) > 1
        if trend is not Trend.SETTLES and not is_beyond_reach:
            return trend, path, point
    return None


def _along(path: Path, point: Point, power: int) -> Point:
    """Return the point at which the first symbol is at two to this power. No two are equal, or log(n/d) would be 0."""
    values = {}
    for position, (limit, speed) in enumerate(path):
        exponent = int(power * speed) - (3 * position if speed == 1 else 0)
        values[limit.symbol] = precision(LOWEST_BITS).ldexp(1, -exponent if limit.to_zero else exponent)
    return point.moved(**values)


def _trend(got: Node, expected: Node, path: Path, point: Point) -> Trend:
    for powers in (TOWER, *LADDERS):
        ratios = [_ratio(got, expected, _along(path, point, power), powers is TOWER) for power in powers]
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


def _ratio(got: Node, expected: Node, far: Point, is_tower: bool) -> Value:
    """Return the ratio at a point that is far along a path, or None if it cannot be trusted."""
    evaluations = [evaluate(each, far) for each in (got, expected)] if is_tower else settled([got, expected], far)
    if any(each.error or not each.value or each.is_lost for each in evaluations):
        return None
    return evaluations[0].value / evaluations[1].value
