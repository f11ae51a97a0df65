"""Fits a check's call to the way that a student wrote their answer, and the result to what a check can take."""

import inspect
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

MAX_ITEMS = 1_000_000
"""An iterator that gives more is taken to be endless."""
_SCALARS = {bool, int, float, str, np.float64, np.ndarray}


def fit_call(
    function: Any, arguments: list[Any], named: dict[str, Any], rest: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Return the arguments with which to call an answer.

    `rest` has the stub's parameters after the positional arguments, in order, each with its default. Keywords stay
    keywords and the answer's own defaults hold, unless it has renamed those parameters or lacks the defaults.
    """
    try:
        own = list(inspect.signature(function).parameters.values())[len(arguments) :]
    except (TypeError, ValueError):
        own = []
    by_name = {each.name: each for each in own if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    required = [name for name, each in by_name.items() if each.default is each.empty]
    takes_any_keyword = [each.kind for each in own] == [inspect.Parameter.VAR_KEYWORD]
    keeps_names = by_name and named.keys() <= by_name.keys() and rest.keys() >= set(required)
    if takes_any_keyword or keeps_names:
        return arguments, {name: rest[name] for name in required} | named
    return [*arguments, *(rest | named).values()], {}


def with_iterators_as_lists(value: Any) -> Any:
    """Return a result with each generator, `zip`, `map` and the like in it turned into a list."""
    if isinstance(value, Iterator) and type(value).__module__ in ("builtins", "itertools"):
        value = list(islice(value, MAX_ITEMS + 1))
        if len(value) > MAX_ITEMS:
            raise ValueError(f"the result is an iterator with more than {MAX_ITEMS:,} items")
    if isinstance(value, list | tuple) and not _SCALARS.issuperset(map(type, value)):
        return (tuple if isinstance(value, tuple) else list)(map(with_iterators_as_lists, value))
    if isinstance(value, dict) and not _SCALARS.issuperset(map(type, value.values())):
        return {key: with_iterators_as_lists(item) for key, item in value.items()}
    return value


def as_tensors(value: Any, like: Any) -> Any:
    """Return a result with each array of floats as a tensor of the same kind as `like`."""
    if type(value) in (list, tuple):
        return type(value)(as_tensors(item, like) for item in value)
    return like.new_tensor(value) if isinstance(value, np.ndarray) and value.dtype.kind == "f" else value


def is_network(thing: Any) -> bool:
    return "torch" in sys.modules and isinstance(thing, sys.modules["torch"].nn.Module)


def for_network(module: Any, argument: Any) -> Any:
    """Return an array as a tensor in the module's own precision."""
    torch = sys.modules["torch"]
    if not isinstance(argument, np.ndarray | torch.Tensor):
        return argument
    tensor = torch.as_tensor(argument)
    dtype = next((p.dtype for p in module.parameters()), torch.get_default_dtype())
    return tensor.to(dtype) if tensor.is_floating_point() else tensor
