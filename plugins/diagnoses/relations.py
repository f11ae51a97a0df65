"""Finds a rule that turns the expected result into the wrong one, on every public case."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grader.api.diagnoses import Diagnosis, flat

from .outputs import Arrays, CaseOutput, Output

REARRANGEMENTS: list[tuple[str, Callable[[Any], Any], str]] = [
    ("transposed", np.transpose, "is the transpose of the expected one. What are its rows meant to be?"),
    ("reversed", lambda a: a[::-1] if a.ndim else a, "is the expected one in reverse order."),
    ("sorted", lambda a: np.sort(a) if a.ndim else a, "has the right entries, but sorted."),
    ("axes_moved", lambda a: np.moveaxis(a, 0, -1) if a.ndim else a, "is right, but has its first axis last."),
    ("axes_moved", lambda a: np.moveaxis(a, -1, 0) if a.ndim else a, "is right, but has its last axis first."),
]
TRANSFORMATIONS: list[tuple[str, Callable[[Any], Any], str]] = [
    ("wrong_sign", np.negative, "has the right size but the wrong sign."),
    ("absolute", np.abs, "is the absolute value of the expected one."),
    ("never_negative", lambda a: np.maximum(a, 0), "is right, except that it is 0 where it should be negative."),
    ("signs_only", np.sign, "holds only the signs of the expected one."),
    ("never_positive", lambda a: np.minimum(a, 0), "is right, except that it is 0 where it should be positive."),
    ("squared", np.square, "is the square of the expected one."),
    ("square_root", lambda a: np.sqrt(np.abs(a)), "is the square root of the expected one."),
    ("reciprocal", lambda a: 1 / a, "is the reciprocal of the expected one."),
    ("complement", lambda a: 1 - a, "is 1 minus the expected one."),
    ("exponential", np.exp, "is the exponential of the expected one."),
    ("logarithm", np.log, "is the logarithm of the expected one."),
    ("rounded", np.round, "is the expected one, rounded to whole numbers."),
    ("rounded", np.trunc, "is the expected one with its fractions cut off. Is an array of integers at work?"),
    ("summed", np.sum, "is the sum of the expected entries."),
    ("averaged", np.mean, "is the mean of the expected entries."),
    ("largest_only", np.max, "is only the largest of the expected entries."),
    ("least_only", np.min, "is only the least of the expected entries."),
]


class Quantity(NamedTuple):
    """Something of a case that a factor or a difference might vary with."""

    symbol: str
    meaning: str
    measure: Callable[[CaseOutput], float]


def rearranged(output: Output) -> Diagnosis | None:
    return _first_image(output, REARRANGEMENTS)


def transformed(output: Output) -> Diagnosis | None:
    return _first_image(output, TRANSFORMATIONS)


def _first_image(output: Output, changes: list[tuple[str, Callable[[Any], Any], str]]) -> Diagnosis | None:
    found = (Diagnosis(name, f"{output.subject} {text}") for name, change, text in changes if output.is_image(change))
    return next(found, None)


def scaled(output: Output) -> Diagnosis | None:
    """Give a hint if the result is off by a constant factor, or by a power of a length or of an argument."""

    def multiplied(constant: float, quantity: Quantity, power: float, result: CaseOutput) -> Arrays:
        return [array * constant * quantity.measure(result) ** power for array in result.expected]

    if not output.pairs:
        return None
    sample, (got, expected) = max(zip(output.wrong, output.pairs), key=lambda each: each[1][1].any())
    for quantity in _quantities(sample):
        for power, form in _POWERS.items() if quantity.symbol else [(0, "{}")]:
            constant = got @ expected / (expected @ expected) / quantity.measure(sample) ** power
            if np.isfinite(constant) and constant and output.fits(partial(multiplied, constant, quantity, power)):
                digits = 7 if abs(constant - 1) < 0.01 and not quantity.symbol else 3  # "1 times" would mean right.
                factor = form.format(f"{constant:.{digits}g}", quantity.symbol).removeprefix("1 ")
                hint = f"{output.subject} is {factor} times the expected one on every public case{quantity.meaning}."
                return Diagnosis(f"factor {factor}", hint)
    return None


_POWERS = {1: "{} {}", -1: "{}/{}", 2: "{} {}²", -2: "{}/{}²", 0.5: "{} √{}", -0.5: "{}/√{}"}


def scaled_power(output: Output) -> Diagnosis | None:
    """Give a hint if the result is a constant times the square or the square root of the expected one."""
    if len(output.pairs) < 3 or len({expected.tobytes() for _, expected in output.pairs}) < 3:
        return None
    got, expected = output.pairs[0]
    for name, change in ("square root", np.sqrt), ("square", np.square):
        factor = got @ change(expected) / (change(expected) @ change(expected))
        if factor > 0 and output.is_image(partial(_multiple, factor, change)):
            return Diagnosis(name, f"{output.subject} is {factor:.3g} times the {name} of the expected one.")
    return None


def _multiple(factor: float, change: Callable[[Any], Any], array: Any) -> Any:
    return factor * change(array)


def shifted(output: Output) -> Diagnosis | None:
    """Give a hint if the result is off by a constant, or by a multiple of a length or of an argument."""

    def differs_by(constant: float, quantity: Quantity) -> bool:
        for result in output.results:
            difference = flat(result.got or []) - flat(result.expected)
            if not np.allclose(difference, constant * quantity.measure(result), rtol=3e-3, atol=0):
                return False
        return True

    if not output.has_pattern or not output.pairs:
        return None
    got, expected = output.pairs[0]
    for quantity in _quantities(output.wrong[0]):
        constant = np.mean(got - expected) / quantity.measure(output.wrong[0])
        if differs_by(constant, quantity):
            amount = f"{abs(constant):.3g} {quantity.symbol}".strip().removeprefix("1 ")
            side = "more" if constant > 0 else "less"
            hint = f"{output.subject} is {amount} {side} than the expected one on every public case{quantity.meaning}."
            return Diagnosis(f"{amount} {side}", hint)
    return None


def _quantities(sample: CaseOutput) -> Iterator[Quantity]:
    """Yield the constant 1, the lengths of the first array, and each argument that is a number."""

    def length(name: str, axis: int, result: CaseOutput) -> float:
        return np.float64(np.shape(result.arguments[name])[axis])

    def argument(name: str, result: CaseOutput) -> float:
        return np.float64(result.arguments[name])

    yield Quantity("", "", lambda result: 1)
    for name in [name for name, value in sample.arguments.items() if isinstance(value, np.ndarray)][:1]:
        matrix = sample.arguments[name].ndim == 2
        axes = {"n": "number of rows", "d": "number of columns"} if matrix else {"n": "length"}
        for axis, (symbol, meaning) in enumerate(axes.items()):
            yield Quantity(symbol, f", where {symbol} is the {meaning} of {name}", partial(length, name, axis))
    for name, value in sample.arguments.items():
        if type(value) in (int, float):
            yield Quantity(name, "", partial(argument, name))


def clipped(output: Output) -> Diagnosis | None:
    """Give a hint if the result is right, except that it never passes some bound."""
    if not output.pairs or any(result.got is None for result in output.results):
        return None
    entries = np.concatenate([flat(result.got or []) for result in output.results])
    for side, bound, clip in ("above", entries.max(), np.minimum), ("below", entries.min(), np.maximum):
        if np.ptp(entries) and output.is_image(partial(clip, bound)):
            return Diagnosis("clipped", f"{output.subject} is right, except that it never goes {side} {bound:.3g}.")
    return None


def unchanging(output: Output) -> Diagnosis | None:
    """Give a hint if the result is one of the arguments, or is the same whatever the arguments."""

    def argument(name: str, result: CaseOutput) -> Arrays:
        return [np.squeeze(result.arguments[name])]

    for name, value in output.results[0].arguments.items():
        if isinstance(value, np.ndarray) and output.fits(partial(argument, name)):
            return Diagnosis("unchanged", f"{output.subject} is the argument `{name}` itself, on every public case.")
    entries = np.unique(np.concatenate([flat(result.got or []) for result in output.results]))
    if output.has_pattern and len(entries) == 1:
        return Diagnosis("constant", f"{output.subject} holds nothing but {entries[0]:.3g}, on every public case.")
    return None


def right_direction(output: Output) -> Diagnosis | None:
    """Give a hint if the result is a positive multiple of the expected one, by a factor that varies."""

    def stretched(result: CaseOutput) -> Arrays:
        factor = np.linalg.norm(flat(result.got or [])) / (np.linalg.norm(flat(result.expected)) or 1)
        return [factor * array for array in result.expected]

    if sum(np.count_nonzero(expected) > 1 and got.any() for got, expected in output.pairs) < 2:
        return None
    if not output.fits(stretched):
        return None
    unit = all(np.isclose(np.linalg.norm(got), 1) for got, _ in output.pairs)
    length = "has length 1" if unit else "has the wrong length, by a factor that varies from case to case"
    return Diagnosis("wrong_length", f"{output.subject} points in the right direction, but {length}.")
