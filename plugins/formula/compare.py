"""Finds where two formulas differ. Rounding shrinks when the precision grows, and a true difference does not."""

from collections.abc import Sequence
from enum import Enum
from functools import cache, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from . import matrices
from .evaluate import LOWEST_BITS, SLOW, WORK_LIMIT, Evaluation
from .matrices import Value
from .points import Point, evaluate
from .reals import TooLarge
from .tree import ANY_SQUARE, RELATIONS, SERIES, Node

HIGHEST_BITS = 4096
"""A formula with a slow function is held to a quarter of this."""


class Comparison(Enum):
    SAME = "same"
    DIFFERENT = "different"
    UNDEFINED = "undefined"
    TOO_LARGE = "too large"
    UNSURE = "unsure"
    """The solution is too extreme here for the highest precision, and the point is passed over."""


class Mismatch(NamedTuple):
    outcome: Comparison
    point: Point
    got: Value = None
    expected: Value = None


def fits(got: Node, expected: Node) -> bool:
    """Say whether two formulas have one shape. A row is as good as a column."""
    if ANY_SQUARE in (got.shape, expected.shape):
        return all(each.is_matrix and each.shape[0] == each.shape[1] for each in (got, expected))
    return got.shape == expected.shape or (got.is_vector and got.shape == expected.shape[::-1])


def settled(formulas: Sequence[Node], point: Point) -> list[Evaluation]:
    """Evaluate formulas with enough bits that no term of any is lost, if the highest precision allows that.

    A series is costly, so it gets only the bits that it needs itself.
    """
    evaluations = [_settled(formula, point, LOWEST_BITS) for formula in formulas]
    most = max(evaluation.mp.prec for evaluation in evaluations)
    return [
        evaluation if formula.operations & SERIES else _settled(formula, point, most)
        for formula, evaluation in zip(formulas, evaluations)
    ]


def _settled(formula: Node, point: Point, bits: int) -> Evaluation:
    highest = HIGHEST_BITS // 4 if formula.operations & SLOW else HIGHEST_BITS
    bits = min(bits, highest)
    while bits < (needed := min(_bits_needed(evaluate(formula, point, bits)), highest)):
        bits = 2 ** (needed - 1).bit_length()
    return evaluate(formula, point, bits)


def _bits_needed(evaluation: Evaluation) -> int:
    return 128 + 2 * evaluation.gap


def mismatch(got: Node, expected: Node, points: Sequence[Point]) -> Mismatch | None:
    """Return the first point at which two formulas of one shape differ. `expected` has a value at each point."""
    work = 0
    unsure = []
    for point in points:
        ours, theirs = settled([got, expected], point)
        outcome = _outcome(got, expected, point)
        if isinstance(ours.error, ZeroDivisionError) and _outcome(got, expected, point.nearby) is Comparison.SAME:
            outcome = Comparison.SAME  # a hole in a right form, as (n^2 - 1)/(n - 1) has at 1
        if outcome is not Comparison.SAME and (got.operations | expected.operations) & {*RELATIONS}:
            is_tie = _outcome(got, expected, point.untied) is Comparison.SAME  # An edge may belong to either case.
            outcome = Comparison.SAME if is_tie else outcome
        work += ours.work
        if work > WORK_LIMIT:
            return Mismatch(Comparison.TOO_LARGE, point)
        if outcome is Comparison.UNSURE:
            unsure.append(point)
        elif outcome is not Comparison.SAME:
            return Mismatch(outcome, point, ours.value, theirs.value)
    return Mismatch(Comparison.TOO_LARGE, unsure[0]) if 2 * len(unsure) > len(points) else None


def _outcome(got: Node, expected: Node, point: Point) -> Comparison:
    ours, theirs = settled([got, expected], point)
    mp = min(ours.mp, theirs.mp, key=lambda each: each.prec)
    if isinstance(ours.error, TooLarge):
        return Comparison.TOO_LARGE
    if not (ours.error or theirs.error):
        apart = difference(ours.value, theirs.value)
        if apart <= mp.ldexp(matrices.size(theirs.value), 48 - mp.prec):
            return Comparison.SAME
    if ours.is_lost or theirs.is_lost:
        # Only the solution decides which points are beyond reach, so an answer cannot hide a fault this way.
        is_extreme = theirs.gap > mp.prec - 128 or (theirs.value is not None and _is_extreme(theirs))
        return Comparison.UNSURE if is_extreme else Comparison.TOO_LARGE
    if ours.error or theirs.error:
        return Comparison.UNDEFINED
    finer = [evaluate(got, point, ours.mp.prec + LOWEST_BITS), evaluate(expected, point, theirs.mp.prec + LOWEST_BITS)]
    if any(each.error for each in finer):
        return Comparison.UNDEFINED
    is_rounding = difference(finer[0].value, finer[1].value) < mp.ldexp(apart, -32)
    return Comparison.SAME if is_rounding else Comparison.DIFFERENT


def _is_extreme(evaluation: Evaluation) -> bool:
    size = matrices.size(evaluation.value)
    return bool(size) and abs(evaluation.mp.mag(size)) > evaluation.mp.prec // 4


def difference(one: Value, other: Value) -> Value:
    if not (isinstance(one, np.ndarray) or isinstance(other, np.ndarray)):
        return abs(one - other)
    return matrices.size(entries(one, like=other) - entries(other, like=one))


def entries(value: Value, like: Value) -> Any:
    """Return a value's entries in a row. A multiple of I takes the size of `like`."""
    if isinstance(like, np.ndarray) and not isinstance(value, np.ndarray):
        value = np.eye(len(like), dtype=int).astype(object) * value
    return np.ravel(np.asarray(value, dtype=object))


def fitted(got: Node, expected: Node, points: Sequence[Point], up_to: Literal["scale", "shift"]) -> Node | None:
    """Return the constant by which `got` must be multiplied, or raised, to equal `expected` at one point."""
    for point in points:
        ours, theirs = settled([got, expected], point)
        if isinstance(ours.error, TooLarge):
            break
        if not ours.error and (up_to == "shift" or matrices.size(ours.value) and matrices.size(theirs.value)):
            return Node("constant", compute=cache(partial(_constant, got, expected, point, up_to)))
    return None


def _constant(got: Node, expected: Node, point: Point, up_to: str, bits: int) -> Value:
    ours, theirs = (
        evaluate(each, point, _settled(each, point, bits).mp.prec + LOWEST_BITS) for each in (got, expected)
    )
    if ours.error or theirs.error:
        raise ValueError("there is no value")
    have, want = max(zip(entries(ours.value, theirs.value), entries(theirs.value, ours.value)), key=lambda p: abs(p[0]))
    if up_to == "scale":
        return want / have
    return (
        want - have
        if abs(want - have) > ours.mp.ldexp(abs(want), LOWEST_BITS - min(ours.mp.prec, theirs.mp.prec))
        else 0
    )
