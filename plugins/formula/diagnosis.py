"""Says what is wrong with a formula, by finding a small repair that makes it right."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256

import numpy as np

from .compare import fits, fitted, mismatch, settled
from .edges import mismatch_anywhere
from .functions import HALF
from .mutants import MutationKind, mutants
from .points import Point, evaluate
from .question import FormulaQuestion
from .symbols import sizes
from .tree import NUMBER, BadFormula, Node, make, number
from .writing import as_text

Diagnosis = tuple[str, str]
"""A name for staff, and a hint for the student."""
WORK_LIMIT = 1000
"""An answer that takes more work than this at a point is not diagnosed, because each repair takes as much again."""

_SLIPS = {
    MutationKind.SIGN: ("one_wrong_sign", "Your formula would be right with one sign changed."),
    MutationKind.NUMBER: ("one_wrong_number", "Your formula would be right with one number, power or norm changed."),
    MutationKind.SYMBOL: ("one_wrong_symbol", "Your formula would be right with one symbol changed for another."),
    MutationKind.TERM: ("extra_term", "Your formula would be right with one term left out."),
}


@lru_cache(maxsize=1024)
def diagnose(question: FormulaQuestion, got: Node, expected: Node) -> Diagnosis | None:
    if max(settled([got], point)[0].work for point in question.space.points) > WORK_LIMIT:
        return None
    if got.is_matrix and not question.objection(make("transpose", got), expected):
        return "transposed", "Your formula is the transpose of the right one."
    if not fits(got, expected):
        return None
    with suppress(BadFormula):  # a repair can make a formula too deep
        if not (question.up_to or question.limits) and (found := _constant(question, got, expected)):
            return found
        for repaired, diagnosis in _repairs(question, got, expected):
            if not question.objection(repaired, expected):
                return diagnosis
    return None if question.limits else _dependence(question, got, expected)


def _factors(question: FormulaQuestion) -> Iterator[Node]:
    """Yield the factors that are most often dropped."""
    for name in (name for name, shape in question.space.shapes.items() if shape == NUMBER):
        symbol = Node("symbol", name=name)
        yield from (symbol, make("power", symbol, number(2)), make("sqrt", symbol))
        if question.limits:
            is_small = any(limit.symbol == name and limit.to_zero for limit in question.limits)
            log = make("log", make("divide", number(1), symbol) if is_small else symbol)
            yield from (log, make("sqrt", log))


def _repairs(question: FormulaQuestion, got: Node, expected: Node) -> Iterator[tuple[Node, Diagnosis]]:
    yield make("negate", got), ("wrong_sign", "Your formula has the wrong sign.")
    for factor in _factors(question):
        text = as_text(factor)
        yield make("times", got, factor), ("missing_factor", f"Your formula is missing a factor of `{text}`.")
        yield make("divide", got, factor), ("extra_factor", f"Your formula is missing a factor of `1/{text}`.")
    if got.is_number:
        yield make("divide", number(1), got), ("reciprocal", "Your formula is the reciprocal of the right one.")
        yield make("power", got, number(2)), ("square_root", "Your formula is the square root of the right one.")
        yield make("power", got, HALF), ("square", "Your formula is the square of the right one.")
    for change in _SLIPS if sum(1 for _ in got.walk()) < 50 and not question.limits else ():
        yield from ((mutant, _SLIPS[change]) for how, mutant in mutants(got, question.space.shapes) if how is change)


def _constant(question: FormulaQuestion, got: Node, expected: Node) -> Diagnosis | None:
    """Find a constant that the answer lacks, as a factor or as a term."""
    points = question.domain(expected)
    if (factor := fitted(got, expected, points, "scale")) and not mismatch_anywhere(
        make("times", got, factor), expected, points
    ):
        value = evaluate(factor, points[0]).value
        fraction = Fraction(float(value) if abs(value) < 1e9 else 0).limit_denominator(100)
        if fraction and abs(value * fraction.denominator / fraction.numerator - 1) < 1e-30:
            if fraction == -1:
                return None
            return "constant_factor", f"Your formula is missing a factor of `{fraction}`."
        if abs(value - 1) < 0.01:
            return "rounded", "Your formula is nearly right. Write each constant exactly, as 1/3 and not 0.333."
        return "constant_factor", "Your formula differs from the right one by a constant factor."
    term = fitted(got, expected, points, "shift") if got.is_number else None
    if term and not mismatch_anywhere(make("add", got, term), expected, points):
        return "constant_term", "Your formula differs from the right one by an added constant."
    return None


def _dependence(question: FormulaQuestion, got: Node, expected: Node) -> Diagnosis | None:
    """Find a symbol that moves only one of the two formulas, or else say whether they agree anywhere."""
    points = question.domain(expected)
    space = question.space
    for name in (name for name in space.numbers if name not in sizes(space.symbols) and not space.definitions):
        if not _mentions(got, name) and _moves(expected, name, points):
            return "missing_symbol", f"The answer depends on `{name}`, and your formula does not."
        if not _mentions(expected, name) and _moves(got, name, points):
            return "extra_symbol", f"Your formula depends on `{name}`, and the answer does not."
    agreeing = sum(not mismatch(got, expected, [point]) for point in points)
    if not question.up_to and agreeing > len(points) / 4:
        return "right_in_part", "Your formula is right for some values of the symbols, but not for all."
    return None


def _mentions(formula: Node, name: str) -> bool:
    return any(node.operation == "symbol" and node.name == name for node in formula.walk())


def _moves(formula: Node, name: str, points: list[Point]) -> bool:
    for point, other in zip(points[:12], points[1:]):
        moved = point.moved(**{name: other.drawn[name]})
        before, after = evaluate(formula, point), evaluate(formula, moved)
        if before.error or after.error or not point.space.allows(moved):
            continue
        if np.any(np.abs(before.value - after.value) > 1e-20 * (1 + np.abs(before.value))):
            return True
    return False


@lru_cache(maxsize=1024)
def signature(question: FormulaQuestion, formula: Node) -> str:
    """Return text that is the same for all forms of one formula, so that staff can see them as one group."""
    evaluations = [settled([formula], point)[0] for point in question.space.points]
    values = [entry for each in evaluations if not each.error for entry in np.ravel(each.value)]
    largest = max(values, key=abs, default=0)
    if question.up_to == "shift":
        values = [value - values[0] for value in values]
    elif (question.up_to or question.limits) and largest:
        values = [value / abs(largest) for value in values]
    rounded = [f"{float(value):.9e}" if abs(value) > 1e-50 else "0" for value in values]
    return sha256(" ".join(rounded).encode()).hexdigest()[:16]
