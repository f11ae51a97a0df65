"""Says what sets the cases on which an answer is wrong apart from those on which it is right."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.api.diagnoses import Diagnosis, flat
from grader.plugins.diagnoses.outputs import Output, Result

GAP = 3
"""The factor by which a number must differ between the two groups of cases, for that to be worth saying."""
MOST_CONTRASTS = 2
"""If more things than this set the cases apart, they do not show which one matters."""

QUALITIES: dict[str, Callable[[Any], Any]] = {
    "is square": lambda a: a.ndim == 2 and a.shape[0] == a.shape[1],
    "is wide": lambda a: a.ndim == 2 and a.shape[0] < a.shape[1],
    "is tall": lambda a: a.ndim == 2 and a.shape[0] > a.shape[1],
    "lacks full rank": lambda a: a.ndim == 2 and _singular_values(a).size < min(a.shape),
    "has a repeated entry": lambda a: len(np.unique(a, axis=0)) < len(a),
    "is not in increasing order": lambda a: a.ndim == 1 and (np.diff(a) < 0).any(),
    "holds an exact zero": lambda a: (a == 0).any(),
    "has a negative entry": lambda a: (a < 0).any(),
}
MEASURES: dict[str, Callable[[Any], Any]] = {
    "the largest entry of `{}` in size": lambda a: np.abs(a).max(),
    "the length of `{}`": len,
    "the condition number of `{}`": lambda a: _singular_values(a)[0] / _singular_values(a)[-1],
}


def not_finite(output: Output) -> Diagnosis | None:
    """Every wrong result is infinite or NaN, or is an overflow."""

    def overflowed(result: Result) -> bool:
        finite = np.isfinite(flat(result.got or [])).all() or not np.isfinite(flat(result.expected)).all()
        return "OverflowError" in result.outcome.raised or not finite

    if not all(map(overflowed, output.wrong)):
        return None
    contrast = set_apart(output)
    fact = contrast.hint if contrast else f"{output.subject} is infinite or NaN on each public case where it is wrong."
    return Diagnosis("overflow", f"{fact} What overflows, is divided by zero, or is the root or log of a negative?")


def set_apart(output: Output) -> Diagnosis | None:
    """Some quality or size of an argument tells the wrong cases from the right ones."""
    if len(output.right) < 2:
        return None
    contrasts = list(_contrasts(output.wrong, output.right))
    if not 0 < len(contrasts) <= MOST_CONTRASTS:
        return None
    count = f"{len(output.right)} of the {len(output.results)} public cases"
    others = "the one" if len(output.wrong) == 1 else "exactly those"
    hint = f"{output.subject} is right on {count}, and wrong on {others} where {' and '.join(contrasts)}."
    return Diagnosis(f"wrong where {contrasts[0]}", hint)


def _contrasts(wrong: list[Result], right: list[Result]) -> Iterator[str]:
    """Yield clauses that hold of every wrong case and of no right one, at most one for each argument."""
    for name in wrong[0].arguments:
        bad, good = ([result.arguments.get(name) for result in group] for group in (wrong, right))
        if all(isinstance(value, np.ndarray) and value.size and value.ndim for value in bad + good):
            found = _of_arrays(name, bad, good)
        elif all(type(value) in (int, float) for value in bad + good):
            found = _of_numbers(f"`{name}`", bad, good)
        elif all(isinstance(value, list) for value in bad + good):
            found = _of_numbers(f"the length of `{name}`", list(map(len, bad)), list(map(len, good)))
        else:
            found = _of_choices(name, bad, good)
        if contrast := next(found, None):
            yield contrast


def _of_arrays(name: str, bad: list[Any], good: list[Any]) -> Iterator[str]:
    for quality, holds in QUALITIES.items():
        if all(map(holds, bad)) and not any(map(holds, good)):
            yield f"`{name}` {quality}"
    if all(array.any() for array in bad + good):
        for subject, measure in MEASURES.items():
            yield from _of_numbers(subject.format(name), list(map(measure, bad)), list(map(measure, good)))


def _of_numbers(subject: str, bad: list[Any], good: list[Any]) -> Iterator[str]:
    if not any(bad) and all(good):
        yield f"{subject} is 0"
    elif max(bad) < 0 <= min(good):
        yield f"{subject} is negative"
    elif min(bad + good) < 0:
        return
    elif min(bad) > max(good) and (min(bad) > GAP * max(good) or max(good) <= 1 or min(len(bad), len(good)) > 2):
        yield f"{subject} is {min(bad):.4g}{' or more' * (len(set(bad)) > 1)}"
    elif max(bad) < min(good) and (GAP * max(bad) < min(good) or max(bad) <= 1 <= min(good)):
        yield f"{subject} is {max(bad):.4g}{' or less' * (len(set(bad)) > 1)}"


def _of_choices(name: str, bad: list[Any], good: list[Any]) -> Iterator[str]:
    if not all(value is None or isinstance(value, str | bool) for value in bad):
        return
    choices = sorted(set(map(repr, bad)))
    if set(choices).isdisjoint(map(repr, good)):
        yield f"`{name}` is {' or '.join(choices)}"


def _singular_values(array: Any) -> Any:
    """Return those that are not zero up to rounding, the largest first."""
    values = np.linalg.svd(array.reshape(len(array), -1).astype(float), compute_uv=False)
    return values[values > 1e-9 * values[0]]
