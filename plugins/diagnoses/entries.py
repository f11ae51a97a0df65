"""Finds that a wrong result holds the right entries, but for their order, signs, number, offset or scales."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.api.diagnoses import Diagnosis

from .outputs import Arrays, CaseOutput, Output

CUTS = {"first entry": slice(1, None), "last entry": slice(-1)}


def reordered(output: Output) -> Diagnosis | None:
    if _agree_after(output, np.sort):
        return Diagnosis("reordered", f"{output.subject} has the right entries, but in another order.")
    return None


def some_signs(output: Output) -> Diagnosis | None:
    if _agree_after(output, np.abs):
        return Diagnosis("some_signs", f"{output.subject} has entries of the right sizes, but some of the wrong sign.")
    return None


def offset(output: Output) -> Diagnosis | None:
    """Give a hint if all the entries are off by one amount, which varies from case to case."""
    if sum(expected.size > 2 for _, expected in output.pairs) > 1 and _agree_after(output, lambda a: a - a.mean()):
        hint = f"{output.subject} is off by the same amount in every entry. Which term is the same for them all?"
        return Diagnosis("offset", hint)
    return None


def _agree_after(output: Output, change: Callable[[Any], Any]) -> bool:
    pairs = output.pairs if output.has_pattern and output.one_answer else []
    return bool(pairs) and all(output.same([change(got)], [change(expected)]) for got, expected in pairs)


def wrong_length(output: Output) -> Diagnosis | None:
    """Give a hint if the result lacks its first or last entry, has one too many, or is only the last."""
    arrays = output.arrays
    if output.right or not arrays or not all(expected.ndim for _, expected in arrays):
        return None

    def same(first: Any, second: Any) -> bool:
        return output.same([np.squeeze(first)], [np.squeeze(second)])

    for entry, rest in CUTS.items():
        if all(same(got, expected[rest]) for got, expected in arrays):
            return Diagnosis("one_short", f"{output.subject} is right, but lacks the {entry}.")
        if all(got.ndim and same(got[rest], expected) for got, expected in arrays):
            return Diagnosis("one_extra", f"{output.subject} would be right without its {entry}.")
    if all(same(got, expected[-1]) for got, expected in arrays):
        return Diagnosis("last_only", f"{output.subject} is only the last entry of the expected one.")
    return None


def out_of_step(output: Output) -> Diagnosis | None:
    """Give a hint if the result is the expected series, moved along by one place."""
    arrays = output.arrays if output.pairs and output.one_answer and not output.right else []
    axes = max([1, *(expected.ndim for _, expected in arrays)])
    arrays = [pair for pair in arrays if pair[1].ndim == axes]  # A series of one entry has lost its first axis.
    if sum(len(expected) > 2 for _, expected in arrays) < 2:
        return None
    for side, ours, theirs in ("early", slice(-1), slice(1, None)), ("late", slice(1, None), slice(-1)):
        if all(output.same([got[ours]], [expected[theirs]]) for got, expected in arrays):
            hint = (
                f"{output.subject} has the right entries, but each comes one place too {side}. Which should be first?"
            )
            return Diagnosis(f"one place {side}", hint)
    return None


def wrong_shape(output: Output) -> Diagnosis | None:
    """Give a hint if the result is the expected array in another shape, or one of the two is a corner of the other."""
    if output.arrays and all(output.same([np.ravel(got)], [np.ravel(expected)]) for got, expected in output.arrays):
        return Diagnosis("reshaped", f"{output.subject} has the right entries, but in another shape.")
    if not output.arrays or any(
        got.ndim != expected.ndim or got.shape == expected.shape for got, expected in output.arrays
    ):
        return None
    for got, expected in output.arrays:
        corner = tuple(map(slice, np.minimum(got.shape, expected.shape)))
        if not output.same([got[corner]], [expected[corner]]):
            return None
    hint = (
        f"{output.subject} starts with the right entries, but ends in the wrong place. Look at the ends of your ranges."
    )
    return Diagnosis("wrong_end", hint)


def right_but_for_scales(output: Output) -> Diagnosis | None:
    """Give a hint if each array of a list, or each row of a matrix, is right up to a positive factor of its own."""

    def rows(arrays: Arrays) -> Arrays:
        return list(arrays[0]) if len(arrays) == 1 and arrays[0].ndim > 1 else arrays

    def parallel(result: CaseOutput) -> bool:
        return all(
            output.same([got * np.linalg.norm(expected)], [expected * np.linalg.norm(got)])
            and got.any() == expected.any()
            for got, expected in zip(rows(result.got or []), rows(result.expected))
        )

    if not output.has_pattern or not output.pairs:
        return None
    several = any(sum(row.size > 1 for row in rows(result.expected)) > 1 for result in output.wrong)
    if several and all(map(parallel, output.wrong)):
        return Diagnosis("wrong_scales", f"{output.subject} is right up to a positive factor in each row or array.")
    return None
