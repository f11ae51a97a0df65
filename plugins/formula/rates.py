"""Decides whether two formulas stay within a constant factor of each other as symbols go to their limits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from itertools import permutations, product
from math import log2
from typing import NamedTuple

from .compare import settled
from .evaluate import LOWEST_BITS, precision
from .matrices import Value
from .points import Point, evaluate
from .tree import Node, number

TOWER = (2**40, 2**80, 2**160)
"""At two to these powers, even log log log n has moved, and every term of lower order has died away."""
LADDERS = ((60, 240, 960), (20, 80, 320))
"""These powers of two serve for formulas that cannot be worked out so far up, such as exp(-n)."""
LOGARITHMS = {"log", "logarithm"}
POINTS = 6
"""At so many values of the other symbols are the rates compared."""
AS_A_LOGARITHM = 0
"""At this speed a symbol gets only to 2^60. So a power of it shows, but its logarithm is no larger than a constant."""
STEP_OF_A_POWER = 4
SPEEDS: dict[int, list[tuple[float, ...]]] = {
    1: [(1,)],
    2: [(1, speed) for speed in (1, 0.87, 0.61, 0.43, 0.29, 0.19, 0.11, 0.03, 0.002, AS_A_LOGARITHM)],
    3: [(1, 1, 1), (1, 1, 0.43), (1, 0.43, 0.43), (1, 0.43, 0.19), (1, 0.87, 0.03), (1, 0.11, 0.03)],
}
"""So many symbols that move together go to these parts of each power. Which term leads depends on that."""
SLOWEST_ON_A_LADDER = 0.19
GAPS = (3, 10, 30)
"""Symbols in step stay this many powers of two apart, or log(n/d) would be 0. The conditions decide which serves."""


class Limit(NamedTuple):
    symbol: str
    to_zero: bool

    def __str__(self) -> str:
        return f"{self.symbol} {'falls to 0' if self.to_zero else 'grows'}"


class Path(NamedTuple):
    """Limits that are taken together, with the fastest first."""

    limits: tuple[Limit, ...]
    speeds: tuple[float, ...]
    gap: int

    def __str__(self) -> str:
        pairs = zip(self.limits, self.speeds)
        return " and ".join(f"{limit}{' more slowly' if speed < 1 else ''}" for limit, speed in pairs)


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
    for count, each_speeds in SPEEDS.items():
        for order in permutations(limits, count):
            spread = points[:: max(count * len(points) // POINTS, 1)]
            distinct = {repr(point.moved(**{limit.symbol: 0 for limit in order}).drawn): point for point in spread}
            for speeds, point in product(each_speeds, distinct.values()):
                for path in (Path(order, speeds, gap) for gap in GAPS):
                    if point.space.allows(_along(path, point, TOWER[0])):
                        yield path, point
                        break


def departure(
    got: Node, expected: Node, limits: Sequence[Limit], points: Sequence[Point]
) -> tuple[Trend, Path, Point] | None:
    """Return how the rates differ, and the first path and values of the other symbols on which they do."""
    magnified = _magnified(got), _magnified(expected)
    for path, point in paths(limits, points):
        trend = _trend(got, expected, path, point)
        if trend in (Trend.RISES, Trend.FALLS) and _trend(*magnified, path, point) is Trend.SETTLES:
            continue
        is_beyond_reach = trend is Trend.UNKNOWN and len(path.limits) > 1
        if trend is not Trend.SETTLES and not is_beyond_reach:
            return trend, path, point
    return None


def _magnified(node: Node) -> Node:
    """Multiply each log log by a large constant. It reaches only about 100, so an added constant might outweigh it."""
    whole = replace(node, arguments=tuple(map(_magnified, node.arguments)))
    is_iterated = node.operation in LOGARITHMS and node.arguments[0].operations & LOGARITHMS
    return Node("times", (number(2**30), whole), node.shape) if is_iterated else whole


def _along(path: Path, point: Point, power: int) -> Point:
    """Return the point at which the fastest symbols are at about two to this power."""
    values = {}
    for position, (limit, speed) in enumerate(zip(path.limits, path.speeds)):
        exponent = int(log2(power) * 0.37 if speed == AS_A_LOGARITHM else power * speed)
        exponent += path.gap * path.speeds[position + 1 :].count(speed)
        values[limit.symbol] = precision(LOWEST_BITS).ldexp(1, -exponent if limit.to_zero else exponent)
    return point.moved(**values)


def _trend(got: Node, expected: Node, path: Path, point: Point) -> Trend:
    for powers in (TOWER, *LADDERS) if min(path.speeds) >= SLOWEST_ON_A_LADDER else (TOWER,):
        ratios = [_ratio(got, expected, _along(path, point, power), powers is TOWER) for power in powers]
        if None in ratios:
            continue
        if ratios[-1] < 0:
            return Trend.NEGATIVE
        logs = [precision(LOWEST_BITS).ln(abs(ratio)) for ratio in ratios]
        *earlier, last = (later - former for former, later in zip(logs, logs[1:]))
        if AS_A_LOGARITHM in path.speeds and abs(last) < STEP_OF_A_POWER:
            return Trend.SETTLES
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
