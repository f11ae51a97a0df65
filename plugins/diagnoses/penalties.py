"""Finds that a result is too high by a penalty, such as `lam` times the sum of the squares of the weights."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np

from grader.api.diagnoses import Diagnosis

from .outputs import MOST_ENTRIES, Arrays, Output

SIZES: dict[str, Callable[[Any], Any]] = {
    "the sum of the squares": lambda rows: np.square(rows).sum(axis=1),
    "the sum of the absolute values": lambda rows: np.abs(rows).sum(axis=1),
    "the length": lambda rows: np.linalg.norm(rows, axis=1),
}


def extra_penalty(output: Output) -> Diagnosis | None:
    """Give a hint if there is a penalty too many. One that is missing is not named, as that is for students to find."""
    if len(output.pairs) < 3 or not output.one_answer:
        return None
    weights = [name for name, value in output.wrong[0].arguments.items() if type(value) is float]
    for (label, arrays), (size, measure) in product(_penalised(output), SIZES.items()):
        sizes = [measure(array.reshape(got.size, -1)) for array, (got, _) in zip(arrays, output.pairs)]
        for name in weights:
            terms = [result.arguments.get(name, 0) * each for result, each in zip(output.wrong, sizes)]
            if (output.excess_in_units_of(terms) or 0) > 0:
                hint = f"{output.subject} is too high by a multiple of `{name}` times {size} of {label}."
                return Diagnosis("extra_penalty", f"{hint} What does the statement say of that term?")
    return None


def _penalised(output: Output) -> Iterator[tuple[str, Arrays]]:
    """Yield each argument and other output that a penalty might measure, with its values on the wrong cases.

    If the result is a series, such as a loss for each step, the array must have a row for each entry.
    """
    candidates = {f"`{name}`": values for name, values in output.wrong_arguments.items()}
    for other in output.others:
        values = [theirs.got for ours, theirs in zip(output.results, other.results) if not ours.right]
        candidates[other.name] = [value[0] if value else None for value in values]
    for label, arrays in candidates.items():
        if all(_has_rows(array, got.size) for array, (got, _) in zip(arrays, output.pairs)):
            yield label, arrays


def _has_rows(array: Any, count: int) -> bool:
    is_measurable = isinstance(array, np.ndarray) and array.dtype.kind == "f" and array.size <= MOST_ENTRIES
    return is_measurable and (count == 1 or array.shape[:1] == (count,))
