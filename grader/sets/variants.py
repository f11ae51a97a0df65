"""Right and wrong answers that `grader verify` makes out of a solution."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Variant:
    name: str
    must: Literal["earn full marks", "lose marks", "score zero"]
    answer: Any

    @property
    def tries(self) -> int:
        """On how many seeds, at most."""
        return 3 if self.must == "score zero" else sys.maxsize


def unwritten(*arguments: Any) -> None:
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
    return wraps(solution)(lambda *arguments: _mapped(_single, solution(*_mapped(_single, arguments))))


def constant(solution: Any) -> Callable[..., Any]:
    first: list[Any] = []

    def answer(*arguments: Any) -> Any:
        if not first:
            first.append(solution(*arguments))
        return first[0]

    return answer


def zeros(solution: Any) -> Callable[..., Any]:
    def zero(value: Any) -> Any:
        with suppress(TypeError):
            return value * 0 if not isinstance(value, str) else ""
        return None

    return lambda *arguments: _mapped(zero, solution(*arguments))
