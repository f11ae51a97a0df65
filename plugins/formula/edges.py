"""Compares formulas also on each side of every edge between two cases, where random points would seldom fall."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from .compare import Mismatch, mismatch, settled
from .points import Point, evaluate, halfway
from .symbols import sizes
from .tree import RELATIONS, SERIES, Node, make

MOST_EDGES, MOST_WORK = 8, 200
"""So many comparisons of each formula are followed, if each takes no more than this work."""
HALVINGS = 20


def mismatch_anywhere(got: Node, expected: Node, points: Sequence[Point]) -> Mismatch | None:
    """Return the first point at which two formulas differ, among those given and those at the edges between them."""
    if wrong := mismatch(got, expected, points):
        return wrong
    gaps = [gap for formula in (expected, got) for gap in _gaps(formula)]
    edges = [point for gap in gaps for point in _edges(gap, tuple(points))]
    return mismatch(got, expected, [point for point in edges if not settled([expected], point)[0].error])


@lru_cache(maxsize=1024)
def _gaps(formula: Node) -> list[Node]:
    """Return the difference of the two sides of each comparison of numbers."""
    comparisons = (node for node in formula.walk() if node.operation in RELATIONS and node.is_number)
    plain = (node for node in comparisons if not node.operations & {"index", *SERIES})
    return [make("subtract", *node.arguments) for node in islice(plain, MOST_EDGES)]


@lru_cache(maxsize=1024)
def _edges(gap: Node, points: tuple[Point, ...]) -> list[Point]:
    """Return two close points between which a gap changes its sign, for each symbol that can change it."""
    space = points[0].space
    if evaluate(gap, points[-1]).work > MOST_WORK:
        return []
    mentioned = {node.name for each in (gap, *space.definitions.values()) for node in each.walk()}
    names = [name for name in space.numbers if name in mentioned and name not in sizes(space.symbols)]
    return [point for name in names for point in next(_crossings(gap, name, points), ())]


def _crossings(gap: Node, name: str, points: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    values = sorted({point.drawn[name] for point in points})
    for start in points[:: max(len(points) // 6, 1)]:
        line = [start.moved(**{name: value}) for value in (*values[:: max(len(values) // 6, 1)], values[-1])]
        allowed = [point for point in line if start.space.allows(point) and not evaluate(gap, point).error]
        for low, high in zip(allowed, allowed[1:]):
            if _sign(gap, low) != _sign(gap, high):
                yield _narrowed(gap, name, low, high)


def _narrowed(gap: Node, name: str, low: Point, high: Point) -> tuple[Point, Point]:
    for _ in range(HALVINGS):
        middle = low.moved(**{name: halfway(low.space.numbers[name], low.drawn[name], high.drawn[name])})
        if middle.drawn[name] in (low.drawn[name], high.drawn[name]) or not low.space.allows(middle):
            break
        low, high = (middle, high) if _sign(gap, middle) == _sign(gap, low) else (low, middle)
    return low, high


def _sign(gap: Node, point: Point) -> int:
    value = evaluate(gap, point).value or 0
    return (value > 0) - (value < 0)
