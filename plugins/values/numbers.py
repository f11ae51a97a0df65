"""Exact numbers, which arrive as ordinary ones, and the types of numbers, such as a dtype."""

from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from grader.api.values import Close, Failure, ValueType


class ExactNumber(ValueType):
    name = "number"
    classes = ("decimal.Decimal", "sympy.Expr", "mpmath.mpnumeric", "mpmath._matrix")

    def encode(self, value: Any) -> Any:
        if hasattr(value, "tolist"):  # It is a matrix.
            return value.tolist()
        if not getattr(value, "is_number", True):  # It has free symbols.
            return NotImplemented
        if getattr(value, "is_Integer", False):
            return int(value)
        number = complex(value)
        return number if number.imag else number.real

    def conform(self, value: Any, what: str) -> Any:
        return value


class NumberType(ValueType):
    """A dtype of numpy, or a class of numbers such as `float` or `np.float32`."""

    name = "dtype"
    classes: ClassVar[tuple[str, ...]] = ("builtins.type", "numpy.dtype")
    BUILT_IN = {kind.__name__: kind for kind in (bool, int, float, complex)}
    NUMPY = {np.dtype(code).name: np.dtype(code) for code in "?bhilqBHILQefdFD"}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.dtype):
            return ["dtype", value.name] if value.name in self.NUMPY else NotImplemented
        if value in self.BUILT_IN.values():
            return ["builtins", value.__name__]
        name = next((name for name, dtype in self.NUMPY.items() if dtype.type is value), None)
        return ["numpy", name] if name else NotImplemented

    def decode(self, data: Any) -> Any:
        home, name = data
        if home == "builtins":
            return self.BUILT_IN[name]
        return self.NUMPY[name] if home == "dtype" else self.NUMPY[name].type

    def compare(self, got: Any, expected: Any, close: Close, what: str) -> None:
        if _plain_name(got) != _plain_name(expected):
            raise Failure(f"{what} is not the expected type.")


class TorchType(NumberType):
    name = "torch dtype"
    classes = ("torch.dtype",)
    library = "torch"

    def encode(self, value: Any) -> Any:
        return str(value).removeprefix("torch.")

    def decode(self, data: Any) -> Any:
        dtype = vars(torch := import_module("torch"))[data]
        return dtype if isinstance(dtype, torch.dtype) else None


def _plain_name(kind: Any) -> str:
    return np.dtype(kind).name if isinstance(kind, type) else str(kind).removeprefix("torch.")
