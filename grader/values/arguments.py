"""Brings the arguments that a set gives to the forms that its stub promises."""

import ast
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import numpy as np

from grader.values.forms import NumericForm
from grader.values.wire import Tensorial


def as_argument(value: Any, annotation: Any, keep_whole: Callable[[], bool] = bool) -> Any:
    """Return a value as an answer is to get it: lists become arrays, and a `Tensor` is marked to arrive as one.

    A `Vector`, a `Matrix` or a `float` gets real numbers in place of whole ones, unless `keep_whole()` holds.
    """
    if annotation is float:
        return float(value) if type(value) is int and not keep_whole() else value
    if value is None or not _mentions_arrays(annotation):
        return value
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _as_array(value, arguments[1], keep_whole) if isinstance(arguments[1], NumericForm) else value
    if origin in (Union, UnionType):
        return as_argument(value, arguments[0], keep_whole)
    if origin in (dict, Mapping) and isinstance(value, dict):
        return {key: as_argument(item, arguments[1], keep_whole) for key, item in value.items()}
    if origin not in (list, tuple, Sequence) or not isinstance(value, list | tuple):
        return value
    each = arguments if origin is tuple and Ellipsis not in arguments else arguments[:1] * len(value)
    items = [as_argument(item, own, keep_whole) for item, own in zip(value, each)] + list(value[len(each) :])
    return tuple(items) if isinstance(value, tuple) else items


def _as_array(value: Any, form: NumericForm, keep_whole: Callable[[], bool]) -> Any:
    if form.tensor:
        return Tensorial(np.asarray(value))
    if not isinstance(value, list | tuple | range | np.ndarray):
        return value
    try:
        array = np.asarray(value)
    except ValueError:  # A check may pass ragged rows on purpose.
        return value
    if array.dtype.kind in "iu" and form.axes and not form.whole and not keep_whole():
        return array.astype(np.float64)
    return array if array.dtype.kind in "biufc" else value


@cache
def _mentions_arrays(annotation: Any) -> bool:
    if isinstance(annotation, NumericForm):
        return True
    return get_origin(annotation) is not Callable and any(map(_mentions_arrays, get_args(annotation)))


def is_whole(value: Any) -> bool:
    """Say whether a value is made of whole numbers alone."""
    if isinstance(value, list | tuple | dict):
        return all(map(is_whole, value.values() if isinstance(value, dict) else value))
    return np.asarray(value).dtype.kind in "iu"


def is_literal(value: Any) -> bool:
    """Say whether a starter can show a default as it is."""
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        return isinstance(value, float)
    return True


@cache
def wants_iterator(annotation: Any) -> bool:
    """Say whether a result with this annotation may hold an iterator that must not be used up."""
    if (get_origin(annotation) or annotation) in (Iterator, Iterable, Generator):
        return True
    return get_origin(annotation) is not Callable and any(map(wants_iterator, get_args(annotation)))
