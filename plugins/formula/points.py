"""The values of the symbols at which formulas are compared. They are the same for every student and every secret."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from grader import Rng

from . import matrices
from .evaluate import LOWEST_BITS, Evaluation, precision
from .matrices import Value
from .reading import readings
from .reals import COMPARISONS
from .symbols import Array, Integer, Real, Symbol, shape, sizes
from .tree import BadFormula, Node

SIMPLE, AT_ENDS, INSIDE = 6, 32, 42
"""How many points have round values, have each value at an end of its range, and have neither."""
ATTEMPTS = 20_000
GROUPS = 8


class Point:
    def __init__(self, space: Space, drawn: Mapping[str, Any]) -> None:
        self.space = space
        self.drawn = drawn
        self._exact: dict[int, dict[str, Value]] = {}

    def values(self, bits: int) -> dict[str, Value]:
        """Return the value of each symbol, with every constraint met to that many bits."""
        if bits not in self._exact:
            values = {name: _exact(self.space.symbols[name], value, bits) for name, value in self.drawn.items()}
            for name, definition in self.space.definitions.items():
                defined = Evaluation(definition, values, bits)
                values[name] = precision(bits).nan if defined.error else defined.value
            self._exact[bits] = values
        return self._exact[bits]

    def moved(self, **changes: Any) -> Point:
        return Point(self.space, {**self.drawn, **changes})

    @cached_property
    def nearby(self) -> Point:
        """A point so near that a formula has the value there that it tends to here."""
        return self._nudged(name for name in self.space.numbers if name not in sizes(self.space.symbols))

    @cached_property
    def untied(self) -> Point:
        """A point as near, where only the real numbers have moved, so that none of them is on the edge of a case."""
        return self._nudged(name for name, symbol in self.space.numbers.items() if isinstance(symbol, Real))

    def _nudged(self, names: Iterable[str]) -> Point:
        mp = precision(LOWEST_BITS)
        return self.moved(**{name: self.drawn[name] + mp.ldexp(mp.sqrt(n), -70) for n, name in enumerate(names, 2)})


@lru_cache(maxsize=4096)
def evaluate(formula: Node, point: Point, bits: int = LOWEST_BITS) -> Evaluation:
    return Evaluation(formula, point.values(bits), bits)


def _exact(symbol: Symbol, value: Any, bits: int) -> Value:
    mp = precision(bits)
    if not isinstance(symbol, Array):
        return mp.mpf(repr(value) if isinstance(value, float) else value)
    array = matrices.array(mp, value)
    if symbol.structure in ("unit", "orthonormal"):
        is_wide = array.shape[0] < array.shape[1]
        return matrices.basis(mp, array.T).T if is_wide else matrices.basis(mp, array)
    return array / mp.fsum(array.flat) if symbol.structure == "probabilities" else array


class Space:
    """A problem's symbols, and the conditions on them."""

    def __init__(self, symbols: Mapping[str, Symbol], conditions: Sequence[str]) -> None:
        self.symbols = symbols
        self.shapes = {name: shape(symbol) for name, symbol in symbols.items() if not isinstance(symbol, str)}
        self.numbers = {name: symbol for name, symbol in symbols.items() if isinstance(symbol, Real | Integer)}
        self.definitions: dict[str, Node] = {}
        for name, symbol in symbols.items():
            if isinstance(symbol, str):
                self.definitions[name] = self._read(symbol)
                self.shapes[name] = self.definitions[name].shape
        self.conditions = [each for condition in conditions for each in self._comparisons(condition)]

    def _read(self, text: str) -> Node:
        try:
            first, *others = readings(text, self.shapes)
        except BadFormula as error:
            raise ValueError(f"in {text.strip()!r}: {str(error).rstrip('.')}") from None
        if others:
            raise ValueError(f"{text.strip()!r} can be read in more than one way: add brackets")
        return first

    def _comparisons(self, condition: str) -> Iterator[tuple[Node, str, Node]]:
        pieces = re.split(f"({'|'.join(COMPARISONS)})", condition)
        sides = [self._read(piece) for piece in pieces[::2]]
        if len(sides) < 2 or not all(side.is_number for side in sides):
            raise ValueError(f"the condition {condition!r} must compare numbers, with one of {' '.join(COMPARISONS)}")
        return zip(sides, pieces[1::2], sides[1:])

    def allows(self, point: Point) -> bool:
        for name, symbol in self.symbols.items():
            rank = symbol.rank if isinstance(symbol, Array) else None
            if rank and np.linalg.matrix_rank(point.drawn[name]) != int(point.drawn.get(rank, rank)):
                return False
        values = point.values(LOWEST_BITS)
        if any(values[name] is precision(LOWEST_BITS).nan for name in self.definitions):
            return False
        for left, relation, right in self.conditions:
            sides = [Evaluation(side, values, LOWEST_BITS).value for side in (left, right)]
            if None in sides or not COMPARISONS[relation](*sides):
                return False
        return True

    @cached_property
    def points(self) -> list[Point]:
        """Small arrays and round values come first, because they make the plainest message."""
        rng = np.random.default_rng(0)
        thinning = 3 if sizes(self.symbols) else 1  # a point with arrays tells more, and costs more
        simple = self._allowed(rng, SIMPLE // thinning, simple=True)
        inside = self._allowed(rng, INSIDE // thinning, simple=False)
        if not inside:
            raise ValueError("no values of the symbols meet the conditions; define a symbol by a formula to fix it")
        ends = [self._toward_end(rng, inside[n % len(inside)], n) for n in range(AT_ENDS // thinning)]
        distinct = {repr(point.drawn): point for point in simple + inside + ends}
        return sorted(distinct.values(), key=lambda point: sum(map(np.size, point.drawn.values())))

    def sharing(self, names: Collection[str]) -> list[list[Point]]:
        """Return groups of points. Within each, these symbols and their sizes keep one value while the rest move."""
        rng = np.random.default_rng(0)
        kept = {*names, *sizes({name: self.symbols[name] for name in names})}
        groups = []
        for start in range(GROUPS):
            first = self.points[start * len(self.points) // GROUPS]
            shared = {name: value for name, value in first.drawn.items() if name in kept}
            numbers = [
                {name: shared.get(name, other.drawn[name]) for name in self.numbers}
                for other in self.points[start :: GROUPS // 2]
            ]
            others = [self._with_arrays(rng, each).moved(**shared) for each in numbers]
            groups.append([first, *filter(self.allows, others)])
        return groups

    def _allowed(self, rng: Rng, count: int, simple: bool) -> list[Point]:
        found: list[Point] = []
        for _ in range(ATTEMPTS // 100 if simple else ATTEMPTS):
            numbers = {name: symbol.draw(rng, simple) for name, symbol in self.numbers.items()}
            if self.allows(point := self._with_arrays(rng, numbers)):
                found.append(point)
            if len(found) == count:
                break
        return found

    def _with_arrays(self, rng: Rng, numbers: dict[str, Any]) -> Point:
        arrays = {name: symbol.draw(rng, numbers) for name, symbol in self.symbols.items() if isinstance(symbol, Array)}
        return Point(self, numbers | arrays)

    def _toward_end(self, rng: Rng, point: Point, corner: int) -> Point:
        """Move each number in turn to an end of its range, or as far that way as the conditions allow."""
        is_listed = 2 ** len(self.numbers) <= AT_ENDS and not sizes(self.symbols)
        uppers = [corner >> n & 1 if is_listed else rng.integers(2) for n in range(len(self.numbers))]
        for position in rng.permutation(len(self.numbers)):
            name, symbol = list(self.numbers.items())[position]
            beyond = symbol.end(bool(uppers[position]), rng)
            if corner >= 2 ** len(self.numbers) and rng.random() < 0.5:  # the corners are done, so try the edges
                continue
            trial = beyond
            for _ in range(12):
                moved = point.moved(**{name: trial})
                if name in sizes(self.symbols):
                    moved = self._with_arrays(rng, {each: moved.drawn[each] for each in self.numbers})
                if self.allows(moved):
                    point = moved
                else:
                    beyond = trial
                if (trial := halfway(symbol, point.drawn[name], beyond)) in (point.drawn[name], beyond):
                    break
        return point


def halfway(symbol: Real | Integer, one: Any, other: Any) -> Any:
    if isinstance(symbol, Real):
        return one if one == other else float(f"{(one + other) / 2:.9g}")
    return symbol.values[(symbol.values.index(one) + symbol.values.index(other)) // 2]
