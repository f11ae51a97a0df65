"""What one problem asks: how an answer to it is read, and when two answers count as the same."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from .compare import Comparison, Mismatch, difference, fits, fitted, mismatch, settled
from .edges import mismatch_anywhere
from .evaluate import WORK_LIMIT
from .matrices import Value
from .points import Point, Space, evaluate
from .rates import Limit, departure
from .reading import readings
from .reals import TooLarge
from .tree import BadFormula, Node, describe, make
from .writing import as_text

UpTo = Literal["scale", "shift"]
FORBIDDABLE = {"sum": {"sum", "total"}, "prod": {"prod"}, "inverse": {"inverse"}, "pinv": {"pinv"}}
FORBIDDABLE |= {"min": {"min", "smallest", "min_over"}, "max": {"max", "largest", "max_over"}}
"""The operations of a tree that each name in a problem's `forbid` stands for."""
TOO_LARGE = "The formula is too large to work out. Look at its exponents and at the limits of any sum."


@dataclass(frozen=True, eq=False)
class FormulaQuestion:
    space: Space
    up_to: UpTo | None = None
    limits: tuple[Limit, ...] = ()
    """Only the rate in each of these limits matters. It is empty for any other question."""
    forbid: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    """The constant that `up_to` allows may depend on these symbols."""

    @lru_cache(maxsize=1024)  # noqa: B019 (a question lasts as long as its set)
    def read(self, text: str) -> Node:
        """Return the one meaning of some text. Raises `BadFormula` if it has none, or several."""
        found = readings(text, self.space.shapes, "rate" if self.limits else self.up_to)
        for reading in found:
            for name in self.forbid:
                if reading.operations & FORBIDDABLE[name]:
                    raise BadFormula(f"This problem asks for a formula with no `{name}` in it.")
        self._require_workable(found)
        first, *others = [reading for reading in found if self.domain(reading)] or found[:1]
        if not self.domain(first):
            raise BadFormula(f"The formula was read as `{as_text(first)}`, which has no real value in these ranges.")
        for other in others:
            if not fits(other, first) or mismatch(other, first, self.domain(first)):
                both = f"`{as_text(first)}` or `{as_text(other)}`"
                raise BadFormula(f"The formula is ambiguous: it could mean {both}. Write the one that you mean.")
        return first

    def _require_workable(self, formulas: list[Node]) -> None:
        work = 0
        for formula in formulas:
            for point in self.space.points:
                [evaluation] = settled([formula], point)
                work += evaluation.work
                if isinstance(evaluation.error, TooLarge) or work > WORK_LIMIT:
                    raise BadFormula(TOO_LARGE)

    @lru_cache(maxsize=1024)  # noqa: B019
    def domain(self, formula: Node) -> list[Point]:
        """Return the points at which a formula has a value."""
        return [point for point in self.space.points if _has_value(formula, point)]

    @lru_cache(maxsize=1024)  # noqa: B019
    def objection(self, got: Node, expected: Node) -> str:
        """Say why `got` does not count as `expected`, or return an empty string if it does."""
        if not fits(got, expected):
            return f"Your formula is {describe(got.shape)}, but the answer is {describe(expected.shape)}."
        points = self.domain(expected)
        if self.limits:
            return _in_rate(got, expected, points, self.limits)
        if self.up_to:
            groups = ([each for each in group if _has_value(expected, each)] for group in self._groups)
            objections = (_up_to_constant(got, expected, group, self.up_to) for group in groups if group)
            return next(filter(None, objections), "")
        wrong = mismatch_anywhere(got, expected, points)
        return _said(wrong, got, expected) if wrong else ""

    @cached_property
    def _groups(self) -> list[list[Point]]:
        """The groups of points within each of which one constant must serve."""
        return self.space.sharing(self.fixed) if self.fixed else [self.space.points]


def _has_value(formula: Node, point: Point) -> bool:
    return not settled([formula], point)[0].error


def _in_rate(got: Node, expected: Node, points: list[Point], limits: tuple[Limit, ...]) -> str:
    if not (found := departure(got, expected, limits, points)):
        return ""
    trend, path, point = found
    others = _values(point, [got, expected], without=[limit.symbol for limit in path.limits])
    return f"As {path}{f', with {others}' if others else ''}, your formula {trend.value}."


def _up_to_constant(got: Node, expected: Node, points: list[Point], up_to: UpTo) -> str:
    constant = fitted(got, expected, points, up_to)
    adjusted = Node("times" if up_to == "scale" else "add", (got, constant), got.shape) if constant else got
    if constant and up_to == "scale" and (evaluate(constant, points[0]).value or 0) < 0:
        adjusted = make("negate", adjusted)  # only a positive factor is allowed
    if not (wrong := mismatch_anywhere(adjusted, expected, points)):
        return ""
    if wrong.outcome is not Comparison.DIFFERENT:
        return _said(wrong, got, expected)
    anchor = next((point for point in points if not evaluate(got, point).error), wrong.point)
    sentences = [
        _said(
            Mismatch(Comparison.DIFFERENT, point, *(each.value for each in settled([got, expected], point))),
            got,
            expected,
        )
        for point in dict.fromkeys([anchor, wrong.point])
    ]
    allowed = "positive constant factor" if up_to == "scale" else "added constant"
    return f"No {allowed} makes your formula right. {' '.join(sentences)}"


def _said(wrong: Mismatch, got: Node, expected: Node) -> str:
    if wrong.outcome is Comparison.TOO_LARGE:
        return TOO_LARGE
    values = _values(wrong.point, [got, expected])
    place = f" at {values}" if values else ""
    if wrong.outcome is Comparison.UNDEFINED:
        return f"Your formula has no real value{place}."
    for digits in (6, 12, 24):
        ours, theirs = _shown(wrong.got, digits), _shown(wrong.expected, digits)
        if ours != theirs:
            return f"Your formula gives {ours} and the right one gives {theirs}{',' if place else ''}{place}."
    if gap := difference(wrong.got, wrong.expected):
        return f"A formula must be exact, and yours is off by {_shown(gap, 2)}{place}."
    return f"Both formulas give {_shown(wrong.got, 6)}{place}."


def _values(point: Point, formulas: list[Node], without: Collection[str] = ()) -> str:
    """List the values at a point, with the arrays last. Formulas that have no symbols get no list."""
    if not any("symbol" in formula.operations for formula in formulas):
        return ""
    exact = point.values(256)
    shown = [
        f"{name} = {_shown(exact[name], 4) if isinstance(value, np.ndarray) else f'{value:.14g}'}"
        for name, value in point.drawn.items()
        if name not in without
    ]
    return ", ".join(shown)


def _shown(value: Value, digits: int) -> str:
    if isinstance(value, np.ndarray):
        if value.size > 16:
            return f"a {value.shape[0]}×{value.shape[1]} matrix that starts with {_shown(value[0], digits)}"
        return f"[{', '.join(_shown(part, digits) for part in (value.flat if 1 in value.shape else value))}]"
    return str(value.context.nstr(value, digits)).removesuffix(".0")
