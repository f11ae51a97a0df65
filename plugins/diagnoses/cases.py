"""Says what sets the cases on which an answer is wrong apart from those on which it is right."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice
from typing import Any

import numpy as np

from grader.api.diagnoses import Diagnosis, flat

from .outputs import MOST_ENTRIES, CaseOutput, Output

GAP = 3
"""The factor by which a number must differ between the two groups of cases, for that to be worth saying."""
MOST_CONTRASTS = 3
"""If more things than this set the cases apart, they do not show which one matters."""

QUALITIES: dict[str, Callable[[Any], Any]] = {
    "is square": lambda a: a.ndim == 2 and a.shape[0] == a.shape[1],
    "is wide": lambda a: a.ndim == 2 and a.shape[0] < a.shape[1],
    "is tall": lambda a: a.ndim == 2 and a.shape[0] > a.shape[1],
    "lacks full rank": lambda a: a.ndim == 2 and _singular_values(a).size < min(a.shape),
    "has a repeated row or entry": lambda a: len(np.unique(a, axis=0)) < len(a),
    "is not in increasing order": lambda a: a.ndim == 1 and (np.diff(a) < 0).any(),
    "holds an exact zero": lambda a: (a == 0).any(),
    "has a negative entry": lambda a: (a < 0).any(),
}


def not_finite(output: Output) -> Diagnosis | None:
    """Give a hint if the result is infinite or NaN where it should not be, or the call overflows."""

    def overflowed(result: CaseOutput) -> bool:
        finite = np.isfinite(flat(result.got or [])).all() or not np.isfinite(flat(result.expected)).all()
        return "OverflowError" in result.outcome.raised or not finite

    if not any(map(overflowed, output.wrong)):
        return None
    hint = f"{output.subject} is sometimes infinite or NaN. What overflows or diverges, or is divided by zero?"
    contrast = set_apart(output)
    return Diagnosis("overflow", f"{hint} {contrast.hint}" if contrast else hint)


def set_apart(output: Output) -> Diagnosis | None:
    """Give a hint if some quality or size of an argument tells the wrong cases from the right ones."""
    contrasts = list(_contrasts(output.wrong, output.right)) if output.right else []
    contrasts = contrasts or _coincidences(output.wrong, output.right)
    if not 0 < len(contrasts) <= MOST_CONTRASTS:
        return None
    count = f"{len(output.right)} of the {len(output.results)} public cases"
    others = "the one" if len(output.wrong) == 1 else "exactly those"
    hint = f"{output.subject} is right on {count}, and wrong on {others} where {' and '.join(contrasts)}."
    doubt = " With only one case to go by, that may be chance." if len(output.wrong) == 1 else ""
    return Diagnosis(f"wrong where {contrasts[0]}", hint + doubt)


def right_on_some(output: Output) -> Diagnosis | None:
    """Feedback shows only the first case that fails, so it helps to know which others do."""
    if not output.right:
        return None
    right, wrong = (
        ", ".join(str(output.results.index(result) + 1) for result in group) for group in (output.right, output.wrong)
    )
    hint = f"{output.subject} is right on some public cases ({right}) and wrong on the others ({wrong})."
    return Diagnosis("wrong_on_some_cases", f"{hint}{_manner(output)} What sets them apart?")


def _manner(output: Output) -> str:
    """Return a sentence on how the result is wrong, if that is the same on each wrong case."""
    raised = {result.outcome.raised[:1] for result in output.wrong}
    if len(raised) == 1 and all(raised):
        return " On those, your code raises an exception."
    if not output.pairs or not output.one_answer:
        return ""
    if all(np.linalg.norm(got - expected) < 0.05 * np.linalg.norm(expected) for got, expected in output.pairs):
        return " On those, it is within 5% of the expected one."
    if all(got.size == 1 for got, _ in output.pairs):
        sides = {"high" if got[0] > expected[0] else "low" for got, expected in output.pairs}
        return f" On those, it is too {sides.pop()}." if len(sides) == 1 else ""
    return ""


def _contrasts(wrong: list[CaseOutput], right: list[CaseOutput]) -> Iterator[str]:
    """Yield clauses that hold of every wrong case and of no right one, at most two for each argument."""
    for name in wrong[0].arguments:
        bad: list[Any] = [result.arguments.get(name) for result in wrong]
        good: list[Any] = [result.arguments.get(name) for result in right]
        if len(good) == 1:  # One case differs from the rest in many ways, and only a zero stands out.
            found = iter([f"`{name}` is not 0"] if type(good[0]) in (int, float) and not good[0] and all(bad) else [])
        elif all(isinstance(value, np.ndarray) and value.size and value.ndim for value in bad + good):
            found = _of_arrays(name, bad, good)
        elif all(type(value) in (int, float) for value in bad + good):
            found = _of_numbers(f"`{name}`", bad, good, one_matters=True)
        elif all(isinstance(value, list) for value in bad + good):
            found = _of_numbers(f"the length of `{name}`", list(map(len, bad)), list(map(len, good)))
        else:
            found = _of_choices(name, bad, good)
        yield from islice(found, 2)


def _coincidences(wrong: list[CaseOutput], right: list[CaseOutput]) -> list[str]:
    """Return the equalities, such as of two shapes, that hold of every wrong case and of no right one."""
    always = set.intersection(*(_equalities(result.arguments) for result in wrong))
    return sorted(always.difference(*(_equalities(result.arguments) for result in right))) if len(right) > 2 else []


def _equalities(arguments: dict[str, Any]) -> set[str]:
    arrays = {name: value for name, value in arguments.items() if isinstance(value, np.ndarray) and value.ndim}
    counts = {name: value for name, value in arguments.items() if type(value) is int}
    shapes = {name: array.shape for name, array in arrays.items() if array.dtype.kind == "f"}
    found = {f"`{a}` and `{b}` have the same shape" for a, b in combinations(shapes, 2) if shapes[a] == shapes[b]}
    found |= {f"`{name}` is 1" for name, count in counts.items() if count == 1}
    for name, array in islice(arrays.items(), 1):
        found |= {f"`{count}` is the length of `{name}`" for count in counts if counts[count] == len(array)}
    return found


def _of_arrays(name: str, bad: list[Any], good: list[Any]) -> Iterator[str]:
    if any(array.size > MOST_ENTRIES for array in bad + good):
        return
    if all(array.any() and array.dtype.kind == "f" for array in bad + good):
        largest = [[np.abs(array).max() for array in group] for group in (bad, good)]
        yield from _of_numbers(f"the largest absolute value in `{name}`", largest[0], largest[1])
        conditions = [list(map(_condition_number, group)) for group in (bad, good)]
        if np.isfinite(conditions[0]).all():  # An infinite one is told as a lack of full rank.
            yield from _of_numbers(f"the condition number of `{name}`", conditions[0], conditions[1])
    for quality, holds in QUALITIES.items():
        if all(map(holds, bad)) and not any(map(holds, good)):
            yield f"`{name}` {quality}"


def _of_numbers(subject: str, bad: list[Any], good: list[Any], one_matters: bool = False) -> Iterator[str]:
    def clearly_above(high: list[Any], low: list[Any]) -> bool:
        across_one = one_matters and max(low) <= 1 < min(high)
        counts = all(type(value) is int for value in high) and min(len(high), len(low)) > 2 and min(high) > max(low)
        return min(high) > GAP * max(low) or across_one or counts

    if not any(bad) and all(good):
        yield f"{subject} is 0"
    elif max(bad) < 0 <= min(good):
        yield f"{subject} is negative"
    elif min(bad + good) < 0:
        return
    elif clearly_above(bad, good):
        yield f"{subject} is {min(bad):.4g}{' or more' if len(set(bad)) > 1 else ''}"
    elif clearly_above(good, bad):
        yield f"{subject} is {max(bad):.4g}{' or less' if len(set(bad)) > 1 else ''}"


def _of_choices(name: str, bad: list[Any], good: list[Any]) -> Iterator[str]:
    if not all(value is None or isinstance(value, str | bool) for value in bad):
        return
    choices = sorted(set(map(repr, bad)))
    if set(choices).isdisjoint(map(repr, good)):
        yield f"`{name}` is {' or '.join(choices)}"


def _condition_number(array: Any) -> float:
    values = _singular_values(array)
    full_rank = values.size == min(len(array), array.size // len(array))
    return float(values[0] / values[-1]) if full_rank else np.inf


def _singular_values(array: Any) -> Any:
    """Return those that are not zero up to rounding, the largest first."""
    values = np.linalg.svd(array.reshape(len(array), -1).astype(float), compute_uv=False)
    return values[values > 1e-9 * values[0]]
