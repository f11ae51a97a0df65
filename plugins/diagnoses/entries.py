"""Says which entries of a wrong result are wrong, and which way they err."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.api.diagnoses import Diagnosis
from grader.plugins.diagnoses.outputs import Output

CUTS = {"first entry": slice(1, None), "last entry": slice(-1)}
REGIONS: dict[str, Callable[[Any], Any]] = {
    "in its last entry": lambda a: _rows(a) == len(a) - 1,
    "in its first entry": lambda a: _rows(a) == 0,
    "on its diagonal": lambda a: np.eye(len(a), dtype=bool) if a.shape == (len(a), len(a)) else False,
    "where it should be zero": lambda a: a == 0,
    "where it should be negative": lambda a: a < 0,
    "where it should be positive": lambda a: a > 0,
}
"""Each gives the entries of an expected array to which errors might be confined."""
NEARLY = 0.05
"""The largest relative error that counts as nearly right."""


def wrong_length(output: Output) -> Diagnosis | None:
    """The result lacks its first or last entry, has one too many, or is only the last."""
    arrays = _single_arrays(output) if output.has_pattern and not output.right else []
    if not arrays or not all(expected.ndim for _, expected in arrays):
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


def partly_right(output: Output) -> Diagnosis | None:
    """The errors are confined to some entries, or begin only after the first few."""
    arrays = _single_arrays(output) if output.has_pattern and output.pairs else []
    if not arrays or not all(expected.ndim for _, expected in arrays):
        return None
    errors = [(_wrong_entries(output, got, expected), expected) for got, expected in arrays]
    if not all(wrong.any() for wrong, _ in errors):
        return None
    for place, region in REGIONS.items():
        inside = [np.broadcast_to(region(expected), expected.shape) for _, expected in errors]
        confined = all(allowed[wrong].all() for (wrong, _), allowed in zip(errors, inside))
        if confined and not all(allowed.all() for allowed in inside):
            return Diagnosis("partly_right", f"{output.subject} is wrong only {place}.")
    first = min(_rows(wrong)[wrong].min() for wrong, _ in errors)
    if first and len(errors) > 2:
        unit = "row" if errors[0][1].ndim > 1 else "entry"
        hint = f"{output.subject} starts right. The first {unit} that can go wrong is {unit} {first}, counting from 0."
        return Diagnosis("starts_right", hint)
    return None


def one_sided(output: Output) -> Diagnosis | None:
    """Every error has the same sign, or the result is always too long or always too short."""
    if len(output.pairs) < 4:
        return None
    signs = [np.sign(got - expected)[_wrong_entries(output, got, expected)] for got, expected in output.pairs]
    if len(found := np.unique(np.concatenate(signs))) == 1:
        side = "high" if found[0] > 0 else "low"
        return Diagnosis(f"too_{side}", f"{output.subject} is too {side} wherever it is wrong{_how_far(output)}.")
    ratios = np.array([np.linalg.norm(got) / np.linalg.norm(expected) for got, expected in output.pairs])
    if (ratios > 1.01).all() or (ratios < 0.99).all():
        side = "large" if ratios[0] > 1 else "small"
        hint = f"{output.subject} is too {side} in norm wherever it is wrong{_how_far(output)}."
        return Diagnosis(f"too_{side}", hint)
    return None


def nearly_right(output: Output) -> Diagnosis | None:
    if output.has_pattern and output.pairs and (worst := max(_errors(output))) < NEARLY:
        return Diagnosis("nearly_right", f"{output.subject} is close: no public case is off by over {_percent(worst)}.")
    return None


def _how_far(output: Output) -> str:
    errors = _errors(output)
    return f", by {_percent(min(errors))} to {_percent(max(errors))}" if max(errors) < 10 else ""


def _percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):g}%"


def _errors(output: Output) -> list[float]:
    return [float(np.linalg.norm(got - expected) / np.linalg.norm(expected)) for got, expected in output.pairs]


def _single_arrays(output: Output) -> list[tuple[Any, Any]]:
    """Return each wrong result beside the expected one, if each is a single array."""
    values = [(result.got or [], result.expected) for result in output.wrong]
    single = all(len(got) == len(expected) == 1 for got, expected in values)
    return [(got[0], expected[0]) for got, expected in values] if single else []


def _wrong_entries(output: Output, got: Any, expected: Any) -> Any:
    return np.abs(got - expected) > output.tolerance / 10 * np.abs(expected).max()


def _rows(array: Any) -> Any:
    """Return each entry's position along the first axis."""
    return np.indices(array.shape)[0]
