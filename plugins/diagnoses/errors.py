"""Describes the errors of a wrong result: where they are, which way they go, and how large they are."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from grader.api.diagnoses import Diagnosis

from .outputs import Output

REGIONS: dict[str, Callable[[Any], Any]] = {
    "in its last {}": lambda a: _rows(a) == len(a) - 1,
    "in its first {}": lambda a: _rows(a) == 0,
    "in its last column": lambda a: _columns(a) == a.shape[-1] - 1,
    "in its first column": lambda a: _columns(a) == 0,
    "on its diagonal": lambda a: np.eye(len(a), dtype=bool),
    "where it should be zero": lambda a: a == 0,
    "where it should be negative": lambda a: a < 0,
}
"""Each gives the entries of an expected array to which errors might be confined. "row" or "entry" fills the gap."""
SMALL = 0.05
"""The largest relative error that counts as nearly right."""
ENOUGH = 4
"""The number of wrong cases from which errors that all go one way are unlikely to be chance."""
CHANCE = 0.02
"""The probability below which the place of the errors is taken to be no accident."""


def confined(output: Output) -> Diagnosis | None:
    """Give a hint if the errors are confined to some entries, or begin only after the first few."""
    arrays = output.arrays if _pairs(output) else []
    if not arrays or not all(expected.ndim for _, expected in arrays):
        return None
    masks = [_wrong_entries(output, got, expected) for got, expected in arrays]
    unit = output.unit
    for place, region in REGIONS.items():
        if _lie_within(masks, [region(expected) for _, expected in arrays]):
            hint = f"{output.subject} is wrong only {place.format(unit)}, on the public cases."
            return Diagnosis("partly_right", hint)
    first = min(_rows(mask)[mask].min() for mask in masks)
    if first and len(arrays) > 2 and _lie_within(masks, [_rows(mask) >= first for mask in masks]):
        hint = f"{output.subject} starts right: no public case goes wrong before {unit} {first}, counting from 0."
        return Diagnosis("starts_right", hint)
    return None


def _lie_within(masks: list[Any], regions: list[Any]) -> bool:
    """Say whether all the wrong entries lie in the regions, where as many scattered at random would hardly do so."""
    if not all(np.shape(inside) == mask.shape and inside[mask].all() for inside, mask in zip(regions, masks)):
        return False
    return prod(inside.mean() ** mask.sum() for inside, mask in zip(regions, masks)) < CHANCE


def wrong_start(output: Output) -> Diagnosis | None:
    """Give a hint if a series should begin with zeros or with an argument, and never does."""
    arrays = output.arrays if _pairs(output) and not output.right else []
    if len(arrays) < 3 or max(expected.ndim for _, expected in arrays) != 2:
        return None
    arrays = [(np.atleast_2d(got), np.atleast_2d(expected)) for got, expected in arrays]
    if not all(_wrong_entries(output, got, expected)[0].any() for got, expected in arrays):
        return None
    starts = [*output.wrong_arguments.values(), [np.zeros(expected.shape[1]) for _, expected in arrays]]
    if any(all(np.array_equal(row, expected[0]) for row, (_, expected) in zip(rows, arrays)) for rows in starts):
        return Diagnosis("wrong_start", f"{output.subject} is wrong already in its first row. What should that be?")
    return None


def one_sided(output: Output) -> Diagnosis | None:
    """Give a hint if every error has the same sign, or the result is always too long or always too short."""
    if len(pairs := _pairs(output)) < ENOUGH:
        return None
    signs = np.concatenate([np.sign(got - expected)[_wrong_entries(output, got, expected)] for got, expected in pairs])
    ratios = np.array([np.linalg.norm(got) / np.linalg.norm(expected) for got, expected in pairs])
    if not np.ptp(signs):
        verb, side = "is", "too high" if signs[0] > 0 else "too low"
    elif (ratios > 1.01).all() or (ratios < 0.99).all():
        verb, side = "has", "too large a norm" if ratios[0] > 1 else "too small a norm"
    else:
        return None
    errors = _relative_errors(output)
    extent = ""
    if max(errors) < 10:
        extent = f" Its relative error runs from {_percent(min(errors))} to {_percent(max(errors))}."
    return Diagnosis(side, f"{output.subject} {verb} {side} on each public case where it is wrong.{extent}")


def small(output: Output) -> Diagnosis | None:
    if _pairs(output) and (worst := max(_relative_errors(output))) < SMALL:
        return Diagnosis(
            "nearly_right", f"{output.subject} is close: its worst public case is off by {_percent(worst)}."
        )
    return None


def sparse(output: Output) -> Diagnosis | None:
    """Give a hint if many entries are right on each case where the result is wrong. Zeros are not counted."""
    pairs = [(got, expected) for got, expected in _pairs(output) if expected.any()]
    shares = [np.mean(~_wrong_entries(output, got, expected)[expected != 0]) for got, expected in pairs]
    if len(shares) < 2 or min(shares) < 1 / 4:
        return None
    hint = f"{output.subject} has at least {int(100 * min(shares))}% of its nonzero entries right on every public case."
    return Diagnosis("partly_right", f"{hint} What do the other entries have in common?")


def _pairs(output: Output) -> list[tuple[Any, Any]]:
    """Return the wrong results beside the expected ones, if there are several and every difference is an error."""
    differ = all(_wrong_entries(output, got, expected).any() for got, expected in output.pairs)
    return output.pairs if output.one_answer and output.has_pattern and differ else []


def _relative_errors(output: Output) -> list[float]:
    return [float(np.linalg.norm(got - expected) / np.linalg.norm(expected)) for got, expected in output.pairs]


def _wrong_entries(output: Output, got: Any, expected: Any) -> Any:
    return np.abs(got - expected) > output.tolerance * np.maximum(np.abs(expected), 0.01 * np.abs(expected).max())


def _rows(array: Any) -> Any:
    """Return each entry's position along the first axis."""
    return np.indices(array.shape)[0]


def _columns(array: Any) -> Any:
    """Return each entry's column, or -1 if the array is not a matrix."""
    return np.indices(array.shape)[1] if array.ndim == 2 else np.full(array.shape, -1)


def _percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):g}%"
