"""Right and wrong answers that `grader verify` makes out of a solution."""

import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from enum import Enum, auto
from functools import wraps
from math import prod
from typing import Any

import numpy as np


class Must(Enum):
    """What `grader verify` requires of an answer."""

    EARN_FULL_MARKS = auto()
    LOSE_MARKS = auto()
    SCORE_ZERO = auto()


@dataclass(frozen=True)
class Variant:
    """An answer for `grader verify` to try, and how it must score."""

    name: str
    must: Must
    answer: Any

    @property
    def tries(self) -> int:
        """The largest number of seeds on which it is tried."""
        return 3 if self.must is Must.SCORE_ZERO else sys.maxsize


def unwritten(*arguments: Any, **named: Any) -> None:
    raise NotImplementedError


def _mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_mapped(change, item) for item in value)
    if type(value) is dict:
        return {name: _mapped(change, item) for name, item in value.items()}
    return change(value)


def _single(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.floating) and value.dtype == np.float64:
        return value.astype(np.float32)
    if type(value).__name__ == "Tensor" and value.is_floating_point():
        return value.float()
    return float(np.float32(value)) if type(value) is float else value


def in_float32(solution: Any) -> Callable[..., Any]:
    """Return the solution as it would work in single precision, with the changes that it makes to its arguments."""

    @wraps(solution)
    def answer(*arguments: Any, **named: Any) -> Any:
        singles, named_singles = _mapped(_single, arguments), _mapped(_single, named)
        result = solution(*singles, **named_singles)
        _changed((arguments, named), (singles, named_singles))
        return _mapped(_single, result)

    return answer


def _changed(original: Any, single: Any) -> Any:
    """Repeat in an argument whatever was done to its copy in single precision, and return the outcome."""
    if type(original) is not type(single):
        return single
    if type(original) is dict:
        entries = {key: _changed(original.get(key), item) for key, item in single.items()}
        original.clear()
        original.update(entries)
    elif type(original) in (list, tuple):
        items = [*map(_changed, original, single), *single[len(original) :]]
        if type(original) is list:
            original[:] = items
    elif hasattr(original, "shape") and original.shape and original.shape == single.shape and original is not single:
        if (_single(original) != single).any():
            original[...] = single.detach() if hasattr(single, "detach") else single
    elif type(original) is not float or _single(original) != single:
        return single
    return original


def constant(solution: Any, scrambled: bool) -> Callable[..., Any]:
    """Return an answer that always gives what the solution gave first.

    Where a held-out test accepts any good fit, that may be a right answer to every case. With `scrambled`, the
    solution is first given arrays with their entries shuffled, so that the constant has learnt nothing from them.
    """
    first: list[Any] = []

    def answer(*arguments: Any, **named: Any) -> Any:
        if scrambled and not first:
            with suppress(Exception):  # Shuffling may break what the solution assumes.
                first.append(solution(*_mapped(_shuffled, arguments), **named))
        if not first:
            first.append(solution(*_mapped(_copied, arguments), **named))
        return first[0]

    return answer


def _copied(value: Any) -> Any:
    """Copy an argument. A made-up answer must not pass by the changes that the solution makes to its arguments."""
    return value if callable(value) else deepcopy(value)


def _shuffled(value: Any) -> Any:
    if hasattr(value, "set_axis"):  # It is a table, whose labels must stay as they are.
        return value.sample(frac=1).set_axis(value.index)
    if getattr(value, "ndim", 0) == 0:
        return value
    return value.reshape(-1)[np.random.permutation(prod(value.shape))].reshape(value.shape)


def zeros(solution: Any) -> Callable[..., Any]:
    def zero(value: Any) -> Any:
        with suppress(TypeError):
            return value * 0 if not isinstance(value, str) else ""
        return None

    return lambda *arguments, **named: _mapped(zero, solution(*_mapped(_copied, arguments), **named))
