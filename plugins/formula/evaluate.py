"""Works out a formula's value to a given number of bits, and notes what rounding may have hidden."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial

import numpy as np
from mpmath import MPContext

from . import matrices, reals
from .matrices import Precision, Value
from .reals import TooLarge
from .tree import ANY_SQUARE, CONDITIONS, RELATIONS, SERIES, Node

WORK_LIMIT = 400_000
"""One unit of work is about one addition at the lowest precision. All the points of one answer share the limit."""
LONGEST_SERIES = 30_000
LOWEST_BITS = 256
SLOW = {"Gamma", "factorial", "binomial", "erf", "Phi"}
"""These functions take far longer than the rest, and seconds at the highest precision."""

_CHEAP = {"number", "symbol", "index", "constant", "add", "subtract", "negate", "times", "divide", "transpose", "entry"}
_CHEAP |= {"min", "max", "abs", "sign", "relu", "entrywise", "stack", *CONDITIONS}
_DECOMPOSING = {"inverse": 3, "pinv": 12, "det": 4, "rank": 2, "power": 4}
"""The work for each entry of a matrix, as a multiple of its number of rows."""
_FLAT_AT_ZERO = {"exp", "sigmoid", "Phi", "Gamma", "factorial", "cos", "cosh", "arccos"}
_STRAIGHT_AT_ZERO = {"sin", "tan", "sinh", "tanh", "arcsin", "arctan", "arctanh", "erf"}

_STEEP = {"exp", "power", "Gamma", "factorial", "binomial", "sin", "cos", "tan", "floor", "ceil"}
"""These need the units digit of a large argument."""


@cache
def precision(bits: int) -> Precision:
    mp = MPContext()
    mp.prec = bits
    return mp


class Evaluation:
    """The value of one formula at one point."""

    def __init__(self, formula: Node, values: Mapping[str, Value], bits: int) -> None:
        self.mp = precision(bits)
        self.values = values
        self.indices: dict[str, Value] = {}
        self.work = 0
        self.gap = 0
        """The most bits by which a term was smaller than what it was added to. Rounding can hide such a term."""
        self.vanished = False
        """Something that was not zero gave exactly zero, which may be the work of rounding."""
        self.value: Value = None
        self.error: Exception | None = None
        """Why there is no value: `TooLarge`, `ZeroDivisionError`, or `ValueError` outside a function's domain."""
        self._unit = (bits // LOWEST_BITS + 1) // 2
        try:
            self.value = self._evaluate(formula)
        except (ArithmeticError, ValueError) as error:
            self.error = TooLarge() if isinstance(error, OverflowError) else error.with_traceback(None)

    @property
    def is_lost(self) -> bool:
        """Whether rounding hid a term and what was left cancelled, so that the value cannot be trusted."""
        return self.vanished and self.gap > self.mp.prec - 128

    def _spend(self, work: int) -> None:
        self.work += work * self._unit
        if self.work > WORK_LIMIT:
            raise TooLarge

    def _evaluate(self, node: Node) -> Value:
        self._spend(1)
        match node.operation:
            case "number":
                return _number(node.name, self.mp.prec)
            case "symbol":
                return self.values[node.name]
            case "index":
                return self.indices[node.name]
            case "constant" if node.compute:
                return self.mp.mpf(node.compute(self.mp.prec))
            case "constant":
                return self.mp.inf if node.name == "inf" else +getattr(self.mp, node.name)
            case operation if operation in SERIES:
                return self._series(node)
            case "eye" if node.shape == ANY_SQUARE:
                return self.mp.one
            case "where":
                return self._where(node)
        values = [self._evaluate(argument) for argument in node.arguments]
        arrays = [value for value in values if isinstance(value, np.ndarray)]
        entries = max((array.size for array in arrays), default=1)
        self._spend(entries * (1 if node.operation in _CHEAP else 8 * self._unit))
        if node.operation in ("add", "subtract"):
            return self._add_nodes(node, *values)
        if node.operation == "times":
            result = self._times(*values)
        elif node.operation == "stack":
            result = np.array([np.ravel(value) for value in values], dtype=object)
        elif node.operation in RELATIONS:
            result = np.frompyfunc(partial(self._compare, node.operation), 2, 1)(*values)
        elif node.operation in reals.FUNCTIONS and not (node.operation == "power" and arrays and node.is_matrix):
            function = partial(self._apply, node.operation)
            result = np.frompyfunc(function, len(values), 1)(*values) if arrays else function(*values)
        else:
            self._spend(entries * len(arrays[0]) * _DECOMPOSING.get(node.operation, 0) if arrays else 0)
            result = self._algebra(node, *values)
        return result.item() if node.is_number and isinstance(result, np.ndarray) else result

    def _apply(self, function: str, *values: Value) -> Value:
        if function in SLOW and (function in ("erf", "Phi") or not all(map(self._is_small_count, values))):
            self._spend(50 * self._unit**2)
        result = reals.FUNCTIONS[function](self.mp, *values)
        if not isinstance(result, self.mp.mpf) or not self.mp.isfinite(result):
            raise ValueError("the result is not a real number")
        x = values[-1]
        if x and (function in _FLAT_AT_ZERO or function in _STRAIGHT_AT_ZERO or function == "power"):
            self.gap = max(self.gap, -2 * self.mp.mag(x))
        if x and function in _STEEP:
            steep_in = values[1:] if function == "power" else values  # Of a power, only the exponent counts.
            self.gap = max(self.gap, *(self.mp.mag(value) for value in steep_in if value))
        if function in ("tanh", "sigmoid", "erf", "Phi"):  # these come very near to one
            distance = min(abs(x), 10**4)
            self.gap = max(self.gap, int(3 * distance if function in ("tanh", "sigmoid") else 2 * distance**2))
        self.vanished |= not result and all(values)
        return result

    def _compare(self, relation: str, left: Value, right: Value) -> Value:
        gap = self._add(left, -right) if self.mp.isfinite(left - right) else left - right
        return self.mp.mpf(int(reals.COMPARISONS[RELATIONS[relation]](gap, 0)))

    def _where(self, node: Node) -> Value:
        """Work out only the cases that apply. Where none does, the formula has a hole."""
        condition, *cases = node.arguments
        holds = np.asarray(self._evaluate(condition), dtype=object).astype(bool)
        if len(cases) == 1 and not holds.all():
            raise ZeroDivisionError
        yes = self._filled(cases[0], node) if holds.any() else None
        no = None if holds.all() else self._filled(cases[1], node)
        return yes if no is None else no if yes is None else np.where(holds, yes, no)

    def _filled(self, case: Node, whole: Node) -> Value:
        """Return the value of one case, in the shape of the whole."""
        value = self._evaluate(case)
        if case.shape == whole.shape or whole.shape == ANY_SQUARE:
            return value
        if case.is_number:
            return np.full([self._count(size) for size in whole.shape], value, dtype=object)
        return self._matrix(value, whole)

    def _is_small_count(self, x: Value) -> bool:
        return self.mp.isint(x) and 0 <= x < reals.SMALL

    def _add_nodes(self, node: Node, left: Value, right: Value) -> Value:
        right = -right if node.operation == "subtract" else right
        if node.is_number or node.shape == ANY_SQUARE:
            return self._add(left, right)
        if node.is_matrix:
            left, right = (self._matrix(value, node) for value in (left, right))
        return np.frompyfunc(self._add, 2, 1)(left, right)

    def _add(self, left: Value, right: Value) -> Value:
        """Add two values. A sum that is no more than rounding is zero, so that its sign and its root are right."""
        total, mp = left + right, self.mp
        if not mp.isfinite(total):
            raise ValueError("the result is not a real number")
        if left and right:
            sizes = mp.mag(left), mp.mag(right)
            self.gap = max(self.gap, abs(sizes[0] - sizes[1]))
            if not total or mp.mag(total) < max(sizes) - mp.prec + 24:
                self.vanished = True
                return mp.zero
        return total

    def _times(self, left: Value, right: Value) -> Value:
        if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
            self._spend(left.size * right.shape[1])
            return np.array([[self._dot(row, column) for column in right.T] for row in left], dtype=object)
        return right * left if isinstance(right, np.ndarray) else left * right

    def _dot(self, row: Value, column: Value) -> Value:
        """Return the inner product of a row and a column.

        An entry that is no more than rounding is zero. Otherwise no precision would be enough for I - X^+ X.
        """
        total, mp = self.mp.fdot(row, column), self.mp
        if total and mp.mag(total) < max(mp.mag(a) + mp.mag(b) for a, b in zip(row, column)) - mp.prec + 48:
            self.vanished = True
            return mp.zero
        return total

    def _count(self, size: str) -> int:
        count = reals.whole(self.mp, self.values[size] if size in self.values else self.mp.mpf(size))
        if not 0 < count <= 100:
            raise TooLarge
        return count

    def _matrix(self, value: Value, node: Node) -> Value:
        """Return a multiple of I as a matrix of a node's shape, and a matrix as it is."""
        if isinstance(value, np.ndarray):
            return value
        return matrices.array(self.mp, np.eye(self._count(node.shape[0]))) * value

    def _series(self, node: Node) -> Value:
        first, last = (reals.whole(self.mp, self.mp.floor(self._limit(each))) for each in node.arguments[:2])
        if last - first > LONGEST_SERIES:
            raise TooLarge
        if node.operation in ("max_over", "min_over"):
            return (max if node.operation == "max_over" else min)(self._terms(node, first, last))
        widest = 0
        total = self.mp.zero if node.operation == "sum" else self.mp.one
        if not node.is_number and node.shape != ANY_SQUARE:
            total = matrices.array(self.mp, np.zeros([self._count(size) for size in node.shape]))
        for term in self._terms(node, first, last):
            gap = self.gap
            total = self._add_nodes(node, total, term) if node.operation == "sum" else total * term
            widest, self.gap = max(widest, self.gap), gap
        if self.vanished:  # The far end of a series is often tiny, which matters only if the rest cancels.
            self.gap = max(self.gap, widest)
        return total

    def _terms(self, node: Node, first: int, last: int) -> Iterator[Value]:
        outer = self.indices
        for index in range(first, last + 1):
            self.indices = outer | {node.name: self.mp.mpf(index)}
            term = self._evaluate(node.arguments[2])
            self._spend(np.size(term))
            yield term
        self.indices = outer

    def _limit(self, node: Node) -> Value:
        return reals.snapped(self.mp, self._evaluate(node))

    def _algebra(self, node: Node, first: Value, second: Value = None) -> Value:
        mp = self.mp
        matrix = first if isinstance(first, np.ndarray) else matrices.array(mp, [[first]])
        match node.operation:
            case "eye":
                result = self._matrix(mp.one, node)
            case "ones":
                result = matrices.array(mp, np.ones((self._count(node.shape[0]), 1)))
            case "transpose":
                result = matrix.T
            case "inverse":
                result = matrices.inverse(mp, matrix)
            case "pinv":
                result = matrices.pseudoinverse(mp, matrix)
            case "power":
                result = self._matrix_power(matrix, second)
            case "diag":
                result = matrices.array(mp, np.diagflat(matrix) if node.is_matrix else np.diag(matrix)[:, None])
            case "entry":
                rows = matrix if node.arguments[0].is_matrix else matrix.reshape(-1, 1)
                if not 1 <= (position := reals.whole(mp, second)) <= len(rows):
                    raise ValueError("there is no such entry")
                result = rows[position - 1][:, None]
            case _:
                return self._measure(node.operation, matrix, second)
        return result.item() if node.shape == ANY_SQUARE else result

    def _matrix_power(self, matrix: Value, exponent: Value) -> Value:
        if self.mp.isint(exponent):
            return matrices.whole_power(self.mp, matrix, reals.whole(self.mp, exponent))
        values, vectors, inverse = self._eigen(matrix)
        scaled = vectors * np.array([self._apply("power", value, exponent) for value in values], dtype=object)
        return np.frompyfunc(self.mp.re, 1, 1)(matrices.product(self.mp, scaled, inverse))

    def _eigen(self, matrix: Value) -> tuple[list[Value], Value, Value]:
        self._spend(matrix.size * len(matrix) * (25 if matrices.is_symmetric(self.mp, matrix) else 100))
        return matrices.eigen(self.mp, matrix)

    def _measure(self, operation: str, matrix: Value, order: Value) -> Value:
        """Work out an operation that gives one number for a whole vector or matrix."""
        mp = self.mp
        match operation:
            case "trace":
                return mp.fsum(matrix.diagonal())
            case "total":
                return mp.fsum(matrix.flat)
            case "largest" | "smallest":
                return (max if operation == "largest" else min)(matrix.flat)
            case "det":
                return matrices.determinant(mp, matrix)
            case "rank":
                return mp.mpf(matrices.basis(mp, matrix).shape[1])
            case "lam_max" | "lam_min":
                return (max if operation == "lam_max" else min)(self._eigen(matrix)[0])
            case "spectral":
                return mp.sqrt(max(self._eigen(matrices.product(mp, matrix.T, matrix))[0]))
            case "norm" if order == mp.inf:
                return matrices.size(matrix)
            case "norm" if not order:
                return mp.mpf(sum(map(bool, matrix.flat)))
            case "norm" if order != 2:
                total = mp.fsum(reals.power(mp, abs(entry), order) for entry in matrix.flat)
                return reals.power(mp, total, 1 / order)
        return matrices.frobenius(mp, matrix)


@lru_cache(maxsize=1024)
def _number(digits: str, bits: int) -> Value:
    return precision(bits).mpf(digits)
