"""The symbols that a problem declares, and how values are drawn for each."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from grader import Rng

from .names import spellings
from .tree import NUMBER, Shape

Structure = Literal["symmetric", "positive definite", "diagonal", "orthonormal", "unit", "signs", "probabilities"]
SIZE_LIMIT = 8
USUAL_SIZES = range(2, 6)


@dataclass(frozen=True)
class Real:
    """A number strictly between two others."""

    low: float
    high: float

    def end(self, upper: bool, rng: Rng) -> float:
        """Return a value very near one end of the range."""
        end, width = self.high if upper else self.low, self.high - self.low
        step = min(abs(end) or width, width) * 1e-6 * int(rng.integers(1, 10))
        return float(f"{end - step if upper else end + step:.14g}")

    def draw(self, rng: Rng, simple: bool) -> float:
        """Half of the values are spread evenly over the orders of magnitude."""
        value = rng.uniform(self.low, self.high)
        if not simple and rng.random() < 0.5:
            farthest = self.high if value > 0 else -self.low
            nearest = max(self.low if value > 0 else -self.high, 0) or min(farthest, 1) / 1000
            value = math.copysign(nearest * (farthest / nearest) ** rng.random(), value)
        rounded = (float(f"{value:.{digits}g}") for digits in range(1 if simple else 5, 18))
        return next((each for each in rounded if self.low < each < self.high), value)


@dataclass(frozen=True)
class Integer:
    values: range

    def end(self, upper: bool, rng: Rng) -> int:
        return self.values[-1 if upper else 0]

    def draw(self, rng: Rng, simple: bool) -> int:
        count = len(self.values)
        if simple:
            return self.values[int(rng.integers(min(count, 12)))]
        return self.values[int((count + 1) ** rng.random()) - 1 if rng.random() < 0.5 else int(rng.integers(count))]


@dataclass(frozen=True)
class Array:
    shape: Shape
    entries: Real
    structure: Structure | None = None
    rank: str | None = None

    def draw(self, rng: Rng, sizes: Mapping[str, Any]) -> Any:
        """Draw a random value.

        What needs more precision than a float has, such as a length of one, is left to `Point`.
        """
        rows, columns = (int(sizes.get(size, size)) for size in self.shape)
        low, high = self.entries.low, self.entries.high
        if self.rank:  # these products are exact in floats, so the rank is too
            rank = int(sizes.get(self.rank, self.rank))
            left, right = (rng.integers(-128, 129, shape) / 64 for shape in ((rows, rank), (rank, columns)))
            return left @ (left.T if self.structure else right)
        digits = 3 - math.floor(math.log10(high - low))
        entries = rng.uniform(low, high, (rows, columns))
        if low < 0 < high:  # large entries alone would never reach the inner part of a hinge or a clip
            entries *= rng.choice([1, 1, 0.3, 0.05])
        entries = entries.round(digits)
        match self.structure:
            case "symmetric":
                return np.triu(entries) + np.triu(entries, 1).T
            case "positive definite":
                factor = rng.integers(-64, 65, (rows, rows)) / 64
                return factor @ factor.T + np.eye(rows) / 16
            case "diagonal":
                return np.diag(np.diag(entries))
            case "signs":
                return rng.choice([-1.0, 1.0], (rows, columns))
            case "probabilities":
                return rng.integers(1, 1000, (rows, columns)).astype(float)
        return entries


Symbol = Real | Integer | Array | str
"""A string is a formula in the symbols before it, and defines this one."""
Declared = tuple[float, float] | range | Array | str


def vector(length: str | int, structure: Structure | None = None, *, entries: tuple[float, float] = (-3, 3)) -> Array:
    """Declare a vector. `structure` is "unit", "signs" or "probabilities"."""
    if structure not in (None, "unit", "signs", "probabilities"):
        raise ValueError('the structure of a vector is "unit", "signs" or "probabilities"')
    return Array((str(length), "1"), _real("entries", entries), structure)


def matrix(
    rows: str | int,
    columns: str | int,
    structure: Structure | None = None,
    *,
    rank: str | int | None = None,
    entries: tuple[float, float] = (-3, 3),
) -> Array:
    """Declare a matrix. With a `rank`, a "positive definite" one is semidefinite."""
    square = ("symmetric", "positive definite", "diagonal")
    if structure not in (None, *square, "orthonormal", "signs"):
        choices = [each for each in get_args(Structure) if each not in ("unit", "probabilities")]
        raise ValueError(f"the structure of a matrix is one of {', '.join(map(repr, choices))}")
    if structure in square and rows != columns:
        raise ValueError(f"a {structure} matrix has as many rows as columns")
    if rank is not None and structure not in (None, "positive definite"):
        raise ValueError('only a matrix with no structure, or a "positive definite" one, takes a rank')
    return Array((str(rows), str(columns)), _real("entries", entries), structure, None if rank is None else str(rank))


def declared(symbols: Mapping[str, Declared]) -> dict[str, Symbol]:
    """Check an author's declarations, and add each size that only an array names."""
    result = {name: _symbol(name, value) for name, value in symbols.items()}
    for size in sizes(result):
        symbol = Integer(range(int(size), int(size) + 1)) if size.isdigit() else result.setdefault(size, _symbol(size))
        if not isinstance(symbol, Integer) or not 1 <= symbol.values[0] <= symbol.values[-1] <= SIZE_LIMIT:
            raise ValueError(f"{size} is the size of an array, so it must be a range within range(1, {SIZE_LIMIT + 1})")
    for name in result:
        if twins := [other for other in result if other != name and other in spellings(name)]:
            raise ValueError(f"{name} and {twins[0]} are two ways to write one symbol")
    return result


def sizes(symbols: Mapping[str, Symbol]) -> list[str]:
    arrays = [symbol for symbol in symbols.values() if isinstance(symbol, Array)]
    return sorted({size for array in arrays for size in (*array.shape, array.rank) if size})


def shape(symbol: Real | Integer | Array) -> Shape:
    return symbol.shape if isinstance(symbol, Array) else NUMBER


def _symbol(name: str, value: Declared = USUAL_SIZES) -> Symbol:
    if not re.fullmatch(r"[A-Za-z]+(?:_[A-Za-z0-9]+|[0-9]+)?", name):
        raise ValueError(f'{name!r} cannot be a symbol: write a name such as "n", "sigma" or "w_0"')
    if isinstance(value, range):
        if not value or value.step < 0:
            raise ValueError(f"the range of {name} must rise, and must not be empty")
        return Integer(value)
    return value if isinstance(value, Array | str) else _real(name, value)


def _real(name: str, ends: Any) -> Real:
    match ends:
        case (int() | float() as low, int() | float() as high) if -math.inf < low < high < math.inf:
            return Real(float(low), float(high))
    raise ValueError(f"give {name} as (low, high) with both ends finite, or as a range, an array or a formula")
