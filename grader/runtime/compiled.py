"""Makes calls of compiled functions visible to the profiler, which sees them only when Python code makes them.

`map(pow, ...)` and `partial(torch.pinverse)` are compiled code that calls compiled code. Here each such call is sent
through a Python function on its way.
"""

import gc
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial, wraps
from typing import Any


@contextmanager
def called_through_python(functions: list[tuple[str, Any]]) -> Iterator[None]:
    """Make the calls of some functions visible to the profiler.

    `functions` are compiled ones, each with its dotted name.
    """
    with ExitStack() as undo:
        if any(name.startswith("torch") for name, _ in functions):
            undo.enter_context(_torch_mode()())
        if others := [each for name, each in functions if inspect.isbuiltin(each) and not name.startswith("torch")]:
            _replace(others, undo)
        yield


@cache
def _torch_mode() -> Callable[[], AbstractContextManager[Any]]:
    """torch compares its functions by identity, so they cannot be replaced. It has a hook for this instead."""
    from torch.overrides import TorchFunctionMode

    class ThroughPython(TorchFunctionMode):
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            return func(*args, **(kwargs or {}))

    return ThroughPython


def _replace(functions: list[Any], undo: ExitStack) -> None:
    """Put a Python function in the place of each, in its own module and in every namespace and `partial`."""
    stand_ins = {id(function): _stand_in(function) for function in functions}
    homes = [vars(sys.modules[name]) for name in {each.__module__ for each in functions} if name in sys.modules]
    for holder in [*homes, *gc.get_referrers(*functions)]:
        if type(holder) is dict:
            for key, value in list(holder.items()):
                if id(value) in stand_ins and key != "__wrapped__":
                    holder[key] = stand_ins[id(value)]
                    undo.callback(_put_back, holder, key, holder[key], value)
        elif type(holder) is partial and id(holder.func) in stand_ins:
            function, rest = holder.func, (holder.args, holder.keywords, vars(holder))
            holder.__setstate__((stand_ins[id(function)], *rest))  # type: ignore[attr-defined]
            undo.callback(holder.__setstate__, (function, *rest))  # type: ignore[attr-defined]


def _stand_in(function: Any) -> Any:
    return wraps(function)(lambda *arguments, **named: function(*arguments, **named))


def _put_back(namespace: dict[Any, Any], key: Any, stand_in: Any, original: Any) -> None:
    if namespace.get(key) is stand_in:
        namespace[key] = original
