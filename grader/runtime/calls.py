"""Runs the judge's requests on a set of answers, and keeps what cannot be sent back."""

import inspect
import marshal
import sys
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from grader.runtime.loader import Missing
from grader.runtime.seeding import seed
from grader.values.wire import pack, unpack

if TYPE_CHECKING:
    from grader.runtime.forbidden import Shortcuts


class Namespace(Protocol):
    def find(self, name: str) -> Any:
        """The answer of that name. Raises `Missing`."""

    def replace(self, name: str, obj: Any) -> None: ...

    def owns(self, filename: str) -> bool: ...


class Desk:
    def __init__(
        self, answers: Namespace, ask: Callable[[bytes], bytes], caught: type[BaseException] = BaseException
    ) -> None:
        self.answers = answers
        self.ask = ask
        self.caught = caught
        self.kept: list[Any] = []
        self.shortcuts: Shortcuts | None = None

    def forbid(self, names: list[str]) -> None:
        self.shortcuts = None
        if names:
            from grader.runtime.forbidden import Shortcuts

            self.shortcuts = Shortcuts(names, self.answers.owns)

    def reply(self, request: bytes) -> bytes:
        try:
            operation, number, *details = unpack(request, self._resolve, copy=True)
            seed(number)
            if not self.shortcuts:
                return pack(["value", *getattr(self, operation)(*details)], self._keep)
            with self.shortcuts.watching():
                results = getattr(self, operation)(*details)
            used = self.shortcuts.used
            return pack(["forbidden", *used] if used else ["value", *results], self._keep)
        except Missing as missing:
            return pack(["missing", str(missing)], self._keep)
        except (self.caught, SystemExit) as error:
            return pack(["raised", *_describe(error)], self._keep)

    def call(self, target: Any, arguments: list[Any], named: dict[str, Any], observe: bool) -> tuple[Any, Any]:
        function = self.answers.find(target) if isinstance(target, str) else target
        if (module := getattr(function, "__self__", function)) is not None and _is_network(module):
            arguments = [_for_network(module, argument) for argument in arguments]
        return function(*arguments, **named), arguments if observe else None

    def read(self, name: str) -> tuple[Any, None]:
        if (value := self.answers.find(name)) is Ellipsis:
            raise NotImplementedError
        return value, None

    def attribute(self, target: Any, name: str) -> tuple[Any, None]:
        return getattr(target, name), None

    def probe(self, code: bytes, arguments: list[Any]) -> tuple[Any, None]:
        return FunctionType(marshal.loads(code), {"np": np})(*arguments), None

    def replace(self, name: str, function: Any, count: int) -> tuple[None, None]:
        """The stand-in takes the student's own parameter names and defaults, and gives tensors for tensors."""
        try:
            own = inspect.signature(self.answers.find(name))
        except (Missing, TypeError, ValueError):
            own = inspect.signature(function)

        def stand_in(*arguments: Any, **named: Any) -> Any:
            bound = own.bind(*arguments, **named)
            bound.apply_defaults()
            result = function(*bound.args[:count], **(bound.kwargs if len(bound.args) < count else {}))
            like = next((each for each in bound.args if type(each).__name__ == "Tensor"), None)
            return result if like is None else _as_tensors(result, like)

        self.answers.replace(name, stand_in)
        return None, None

    def _keep(self, thing: Any) -> list[Any]:
        self.kept.append(thing)
        return ["handle", len(self.kept) - 1, type(thing).__name__]

    def _resolve(self, tag: str, content: Any) -> Any:
        if tag == "tensor":
            import torch

            return torch.as_tensor(content, dtype=torch.float64 if isinstance(content, float) else None)
        return self.kept[content] if tag == "handle" else partial(self._query, content)

    def _query(self, oracle: int, /, *arguments: Any, **named: Any) -> Any:
        question = pack(["ask", oracle, list(arguments), named], self._keep)
        answered, content = unpack(self.ask(question), self._resolve, copy=True)
        while isinstance(answered, list):  # a stand-in calls a function that it was passed
            answered, content = unpack(self.ask(self.reply(content[0])), self._resolve, copy=True)
        if not answered:
            raise RuntimeError(content)
        return content


def _as_tensors(value: Any, like: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_as_tensors(item, like) for item in value)
    return like.new_tensor(value) if isinstance(value, np.ndarray) and value.dtype.kind == "f" else value


def _is_network(thing: Any) -> bool:
    return "torch" in sys.modules and isinstance(thing, sys.modules["torch"].nn.Module)


def _for_network(module: Any, argument: Any) -> Any:
    """An array as a tensor in the module's own precision."""
    torch = sys.modules["torch"]
    if not isinstance(argument, np.ndarray | torch.Tensor):
        return argument
    tensor = torch.as_tensor(argument)
    dtype = next((p.dtype for p in module.parameters()), torch.get_default_dtype())
    return tensor.to(dtype) if tensor.is_floating_point() else tensor


def _describe(error: BaseException) -> list[Any]:
    """The names of an exception's types, its text, and where it was raised, innermost first."""
    frames, trace = [], error.__traceback__
    while trace:
        frames.append([trace.tb_frame.f_code.co_filename, trace.tb_lineno])
        trace = trace.tb_next
    try:
        text = str(error)[:500]
    except Exception:
        text = ""
    return [[kind.__name__ for kind in type(error).__mro__], text, frames[::-1][:200]]
