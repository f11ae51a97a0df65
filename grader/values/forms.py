"""Annotations that say what form a value has, and `conform`, which brings a value to that form.

So a check sees a float64 array whether the student returned a list, a float32 array or a tensor.
The comparison with the reference needs no array of its own, and asks for the form without a `copy`.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import isnan
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np
from numpy.typing import NDArray

from grader.base.errors import Failure
from grader.values.remarks import note
from grader.values.text import describe, why_not_real
from grader.values.types import as_plain, type_of_class
from grader.values.wire import Remote


class Reals(np.ndarray[Any, Any]):
    """A view of whole numbers that count as real ones, and so are compared within a tolerance."""


@dataclass(frozen=True, eq=False)
class NumericForm:
    """The form of a number or an array."""

    name: str
    axes: int | None
    whole: bool = False
    tensor: bool = False

    def holds(self, value: Any) -> bool:
        """Say whether a value is an array that has this form already, unless it holds NaN."""
        return is_floats(value) and not self.whole and self.axes in (None, value.ndim)

    def __call__(self, value: Any, what: str, copy: bool = True) -> Any:
        if type(value) is int and self.whole and not self.axes:
            return value
        if type(value) is float and self.axes == 0 and not (self.whole or isnan(value)):
            return value
        array = numeric(value, copy)
        if array is None:
            raise Failure(f"{what} should be {self.name}, but {why_not_real(value)}.")
        if self.axes is not None and array.ndim != self.axes:
            array = trimmed(array, self.axes)
            if array.ndim != self.axes:
                raise Failure(f"{what} should be {self.name}, but is {describe(array)}.")
        if isnan(array.max(initial=0)):
            raise Failure(f"{what} {'holds' if array.ndim else 'is'} NaN.")
        if self.whole and array.dtype.kind == "f":
            if not (np.isfinite(array).all() and (array == np.round(array)).all()):
                raise Failure(f"{what} should be {self.name}, but is not whole.")
            return array.astype(np.int64) if array.ndim else int(array)
        if not array.ndim and self.axes is not None:
            return int(array) if self.whole else float(array)
        return array if self.whole or array.dtype.kind == "f" else array.view(Reals)


Array = Annotated[NDArray[Any], NumericForm("an array", None)]
Vector = Annotated[NDArray[Any], NumericForm("a vector", 1)]
Matrix = Annotated[NDArray[Any], NumericForm("a matrix", 2)]
Indices = Annotated[NDArray[Any], NumericForm("a vector of whole numbers", 1, whole=True)]
Tensor = Annotated[Any, NumericForm("a tensor", None, tensor=True)]
"""As an argument, it reaches the student and the reference as a torch tensor. Checks see an array."""

Form = Callable[[Any, str, bool], Any]
"""It takes a value, the words for it, and whether to copy its arrays."""


def is_floats(value: Any) -> bool:
    """Say whether a value is an array of float64 with at least one axis."""
    return type(value) is np.ndarray and value.dtype.char == "d" and value.ndim > 0


def numeric(value: Any, copy: bool = True) -> NDArray[Any] | None:
    """Return the value as a new float64 array, or None if it is not made of real numbers.

    Without `copy`, an array of more than one number keeps its memory and its dtype.
    """
    if type(value) is np.ndarray and value.dtype.kind == "f":
        return _floats(value, copy)
    try:
        array = np.asarray(sorted(value) if isinstance(value, set) else as_plain(value))
        if type(value) is int:
            array = np.asarray(float(value))
    except (ValueError, TypeError, OverflowError):
        return None
    if array.dtype.kind == "c" and np.linalg.norm(array.imag) <= 1e-6 * np.linalg.norm(array.real):
        array = array.real
    return _floats(array, copy) if array.dtype.kind in "biuf" else None


def _floats(array: NDArray[Any], copy: bool) -> NDArray[Any]:
    return array.astype(np.float64) if copy or array.size <= 1 else array


def trimmed(array: NDArray[Any], axes: int) -> NDArray[Any]:
    """Return the array without extra axes of length one, if that leaves it with `axes` axes."""
    ones = [axis for axis, length in enumerate(array.shape) if length == 1]
    if not 0 < array.ndim - axes <= len(ones):
        return array
    note("The result has an extra axis of length one. That is accepted here, but can broadcast by surprise.")
    return array.squeeze(tuple(ones[axes - array.ndim :]))


def conform(value: Any, annotation: Any, what: str = "The result", copy: bool = True) -> Any:
    """Return the value in the annotated form. Raises `Failure` if it has another.

    Without `copy`, arrays are not converted, and the value is fit only for `close`.
    """
    return form(annotation)(value, what, copy)


@cache
def form(annotation: Any) -> Form:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return arguments[1] if isinstance(arguments[1], NumericForm) else form(arguments[0])
    if annotation in (float, int):
        return NumericForm("a number" if annotation is float else "a whole number", 0, whole=annotation is int)
    if annotation is np.ndarray or origin is np.ndarray:
        return form(Array)
    if annotation is bool:
        return _truth
    if annotation is str:
        return _text
    if origin is Literal:
        return partial(_choice, arguments)
    if origin is tuple and Ellipsis not in arguments:
        return partial(_several, arguments)
    if origin in (list, tuple, Sequence):
        return partial(_each, arguments[0])
    if (origin or annotation) in (dict, Mapping) or is_typeddict(annotation):
        return partial(_keyed, annotation)
    if origin in (Union, UnionType):
        return partial(_either, arguments)
    if origin is Callable:
        return partial(_remote, arguments[-1] if arguments else Any, None)
    if origin is None and isinstance(annotation, type) and (own := type_of_class(cast(Any, annotation))):
        return lambda value, what, copy: own.conform(value, what)
    if inspect.isclass(annotation) and annotation is not Any and annotation.__module__ != "builtins":
        return partial(_remote, returns(getattr(annotation, "forward", annotation.__call__)), annotation)
    return lambda value, what, copy: value


def returns(function: Any) -> Any:
    """Return the annotation of what a function returns."""
    if not inspect.isfunction(function):
        return Any
    return inspect.get_annotations(function, eval_str=True).get("return", Any)


def _truth(value: Any, what: str, copy: bool) -> bool:
    number = NumericForm("True or False", 0)(value, what, copy)
    if number not in (0, 1):
        raise Failure(f"{what} should be True or False, but is a number.")
    return bool(number)


def _text(value: Any, what: str, copy: bool) -> str:
    if not isinstance(value, str):
        raise Failure(f"{what} should be text, but is {describe(value)}.")
    return value


def _choice(choices: tuple[Any, ...], value: Any, what: str, copy: bool) -> Any:
    if (number := numeric(value, copy=False)) is not None and number.size == 1 and number.item() in choices:
        return choices[choices.index(number.item())]
    if isinstance(value, str | int | float):
        typed = str(value).strip()
        exact = [choice for choice in choices if str(choice) == typed]
        if found := exact or [choice for choice in choices if str(choice).casefold() == typed.casefold()]:
            return found[0]
    raise Failure(f"{what} should be one of {', '.join(map(repr, choices))}.")


def items(value: Any, what: str, count: int | None = None) -> list[Any]:
    """Return the items of a tuple, a list or an array. Raises `Failure` unless there are `count` of them."""
    value = as_plain(value)
    sized = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    if not sized or count not in (None, len(value)):
        raise Failure(f"{what} should be {f'{count} values' if count else 'a list'}, but is {describe(value)}.")
    return list(value)


def outputs(value: Any, what: str, count: int, has_arrays: bool) -> list[Any]:
    """Return the outputs of a function that has several. A lone vector can stand for them only if all are numbers."""
    if has_arrays and isinstance(value, np.ndarray) and value.ndim == 1:
        raise Failure(f"{what} should be {count} values, but is one array of shape {value.shape}.")
    return items(value, what, count)


def output(value: Any, annotation: Any, part: int, key: str, what: str) -> tuple[Any, Any]:
    """Return one output of a result, with its annotation: that under `key` in a dict, or at `part` in a tuple."""
    if get_origin(annotation) is tuple:
        annotations = get_args(annotation)
        return outputs(value, what, len(annotations), _has_arrays(annotations))[part], annotations[part]
    if not isinstance(value, dict):
        raise Failure(f"{what} should be a dict, but is {describe(value)}.")
    if key not in value:
        raise Failure(f"{what} lacks the key {key!r}.")
    return value[key], _entry_annotation(annotation, key)


def _has_arrays(annotations: Iterable[Any]) -> bool:
    return any(isinstance(own := form(each), NumericForm) and own.axes for each in annotations)


def _entry_annotation(annotation: Any, key: Any) -> Any:
    if is_typeddict(annotation):
        return get_type_hints(annotation, include_extras=True).get(key, Any)
    return get_args(annotation)[1] if get_args(annotation) else Any


def _keyed(annotation: Any, value: Any, what: str, copy: bool) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise Failure(f"{what} should be a dict, but is {describe(value)}.")
    if lacking := sorted(getattr(annotation, "__required_keys__", set()) - value.keys()):
        raise Failure(f"{what} lacks the key {lacking[0]!r}.")
    return {
        key: conform(item, _entry_annotation(annotation, key), f"{what}[{key!r}]", copy) for key, item in value.items()
    }


def _several(annotations: tuple[Any, ...], value: Any, what: str, copy: bool) -> tuple[Any, ...]:
    pairs = zip(outputs(value, what, len(annotations), _has_arrays(annotations)), annotations)
    return tuple(conform(item, each, f"{what}[{index}]", copy) for index, (item, each) in enumerate(pairs))


def _each(annotation: Any, value: Any, what: str, copy: bool) -> list[Any]:
    return [conform(item, annotation, f"{what}[{index}]", copy) for index, item in enumerate(items(value, what))]


def _either(annotations: tuple[Any, ...], value: Any, what: str, copy: bool) -> Any:
    if value is None and NoneType in annotations:
        return None
    *others, last = (annotation for annotation in annotations if annotation is not NoneType)
    for annotation in others:
        try:
            return conform(value, annotation, what, copy)
        except Failure:
            continue
    return conform(value, last, what, copy)


def _remote(result: Any, interface: type | None, value: Any, what: str, copy: bool) -> Remote:
    if not isinstance(value, Remote):
        raise Failure(f"{what} should be {'an object' if interface else 'a function'}, but is {describe(value)}.")
    return value._typed(result, interface)
