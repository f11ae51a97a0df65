"""Finds that a result is put together wrongly: it is missing, or has the wrong outputs or an axis too many."""

from collections.abc import Callable, Iterator
from itertools import permutations

import numpy as np

from grader.api.diagnoses import Diagnosis

from .outputs import Arrays, Output, miscounted, shapes


def nothing_returned(whole: Output) -> Diagnosis | None:
    """Give a hint if the answer returns None on every case, where the reference returns something else."""
    outcomes = [result.outcome for result in whole.results]
    if all(each.got is None and not each.error and each.expected is not None for each in outcomes):
        return Diagnosis("returns_none", "Your function returns None on every public case. Does it reach a `return`?")
    return None


def wrong_outputs(whole: Output, parts: list[Output]) -> Diagnosis | None:
    """Give a hint if a result that should have several outputs has too few or too many, or has them in disorder."""
    if not parts:
        return None
    for place, part in enumerate(parts, 1):
        if whole.has_pattern and all(whole.same(a.got, b.expected) for a, b in zip(whole.results, part.results)):
            hint = f"Your result is right as output {place} of {len(parts)}, but you return nothing beside it."
            return Diagnosis("one_output_only", hint)
    if any(miscounted(result.outcome) and result.got and not result.outcome.error for result in whole.wrong):
        hint = f"The statement asks for {len(parts)} outputs. Compare its list with each `return` of yours."
        return Diagnosis("output_count", hint)
    if any(part.has_pattern for part in parts) and _fit_in_another_order(parts, whole.same):
        return Diagnosis("swapped", "The outputs are right, but in another order than the statement gives.")
    misshapen = all(
        part.has_pattern and shapes(part.wrong[-1].got) != shapes(part.wrong[-1].expected)
        for part in parts
        if part.wrong
    )
    if any(part.wrong for part in parts) and misshapen and _fit_in_another_order(parts, _same_shapes):
        return Diagnosis("swapped", "The outputs have the right shapes, but in another order than the statement gives.")
    return None


def _fit_in_another_order(parts: list[Output], fit: Callable[[Arrays | None, Arrays], bool]) -> bool:
    def holds(part: Output, other: Output) -> bool:
        return all(fit(ours.got, theirs.expected) for ours, theirs in zip(part.results, other.results))

    orders = list(permutations(parts))[1:] if len(parts) <= 4 else []
    return any(all(map(holds, parts, order)) for order in orders)


def _same_shapes(got: Arrays | None, expected: Arrays) -> bool:
    return shapes(got) == shapes(expected)


def extra_axis(output: Output) -> Diagnosis | None:
    """Give a hint if the result is a whole series of values, each with the shape of the one that is asked for."""
    arrays = output.arrays
    if not arrays or any(expected.shape not in (got.shape, got.shape[1:]) for got, expected in arrays):
        return None
    if sum(got.ndim > expected.ndim for got, expected in arrays) < 2:
        return None
    series = [(got if got.ndim > expected.ndim else got[None], expected) for got, expected in arrays]
    if all(output.same([got[-1]], [expected]) for got, expected in series):
        return Diagnosis("whole_series", f"{output.subject} is a series of values, and only its last is asked for.")
    lengths = [len(got) for got, _ in series]
    labels = [f"`{label}`" for label, values in _lengths(output) if values == lengths and len(set(lengths)) > 1]
    if not labels:
        return None
    hint = f"{output.subject} holds several values, where one is asked for. Their number equals {' and '.join(labels)}."
    return Diagnosis("extra_axis", hint)


def _lengths(output: Output) -> Iterator[tuple[str, list[int]]]:
    """Yield expressions that might give the length of a series, each with its values on the wrong cases."""
    columns = output.wrong_arguments
    for name, values in columns.items():
        counts = [value for value in values if type(value) is int]
        yield name, counts
        yield f"{name} + 1", [count + 1 for count in counts]
    for name, values in columns.items():
        yield f"len({name})", [len(value) for value in values if isinstance(value, np.ndarray) and value.ndim]
