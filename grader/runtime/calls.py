"""Runs the judge's requests on a set of answers, and keeps what cannot be sent back."""

import inspect
import marshal
from collections.abc import Callable
from functools import partial
from itertools import islice
from pkgutil import resolve_name
from types import FunctionType
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from grader.runtime.adapting import as_tensors, fit_call, for_network, is_network, with_iterators_as_lists
from grader.runtime.loader import Missing
from grader.runtime.seeding import seed
from grader.values.large import LARGE, Message, release_memory, trim_heap
from grader.values.wire import pack, pieces, unpack

if TYPE_CHECKING:
    from grader.runtime.forbidden import ForbiddenCalls


class Namespace(Protocol):
    """The answers that requests are run on."""

    def find(self, name: str) -> Any:
        """Return the answer of that name. Raises `Missing`."""

    def replace(self, name: str, obj: Any) -> None: ...

    def owns(self, filename: str) -> bool: ...


class RequestHandler:
    """Carries out the judge's requests. Each operation is a method, which returns its value and what was observed."""

    def __init__(
        self, answers: Namespace, ask: Callable[[bytes], bytes], caught: type[BaseException] = BaseException
    ) -> None:
        self.answers = answers
        self.ask = ask
        self.caught = caught
        self.held: list[Any] = []
        self.values: dict[str, Any] = {}
        self.forbidden: ForbiddenCalls | None = None

    def forbid(self, names: list[str]) -> None:
        self.forbidden = None
        if names:
            from grader.runtime.forbidden import ForbiddenCalls

            self.forbidden = ForbiddenCalls(names, self.answers.owns)

    def reply(self, request: Message) -> list[Message]:
        """Return the pieces of the reply."""
        try:
            operation, number, *details = unpack(request, self._resolve, copy=True)
            was_large = len(request) >= LARGE
            del request  # The arguments are copies.
            release_memory()
            seed(number)
            if self.forbidden:
                with self.forbidden.watching():
                    results = getattr(self, operation)(*details)
            else:
                results = getattr(self, operation)(*details)
            if self.forbidden and (used := self.forbidden.used):
                return pieces(["forbidden", *used], self._hold)
            if was_large:  # The arguments make room for the reply.
                del details
                trim_heap()
            return pieces(["value", *results], self._hold)
        except Missing as missing:
            return pieces(["missing", str(missing)], self._hold)
        except (self.caught, SystemExit) as error:
            return pieces(["raised", *_describe(error)], self._hold)

    def call(
        self,
        target: Any,
        arguments: list[Any],
        named: dict[str, Any],
        observe: bool,
        rest: dict[str, Any] | None = None,
        lazy: bool = False,
    ) -> tuple[Any, Any]:
        """Call an answer or a held object. With `lazy`, an iterator in the result is kept, and not used up."""
        function = self.answers.find(target) if isinstance(target, str) else target
        if is_network(module := getattr(function, "__self__", function)):
            arguments = [for_network(module, argument) for argument in arguments]
            named = {name: for_network(module, argument) for name, argument in named.items()}
        given = [*arguments, *named.values()] if observe else None
        if rest:
            arguments, named = fit_call(function, arguments, named, rest)
        result = function(*arguments, **named)
        return result if lazy else with_iterators_as_lists(result), given

    def read(self, name: str) -> tuple[Any, None]:
        if name not in self.values:  # An iterator can be read only once.
            if (value := self.answers.find(name)) is Ellipsis:
                raise NotImplementedError
            self.values[name] = with_iterators_as_lists(value)
        return self.values[name], None

    def attribute(self, target: Any, name: str) -> tuple[Any, None]:
        return getattr(target, name), None

    def assign(self, target: Any, name: str, value: Any) -> tuple[None, None]:
        setattr(target, name, value)
        return None, None

    def iterate(self, target: Any) -> tuple[Any, None]:
        return iter(target), None

    def advance(self, iterator: Any) -> tuple[list[Any], None]:
        """Return a list of the next item, or an empty one at the end."""
        return list(islice(iterator, 1)), None

    def probe(self, code: bytes, arguments: list[Any]) -> tuple[Any, None]:
        return FunctionType(marshal.loads(code), {"np": np})(*arguments), None

    def replace(self, name: str, function: Any, count: int) -> tuple[None, None]:
        """Put a stand-in in place of an answer.

        The stand-in takes the student's own parameter names and defaults, and gives tensors for tensors.
        """
        try:
            own = inspect.signature(self.answers.find(name))
        except (Missing, TypeError, ValueError):
            own = inspect.signature(function)

        def stand_in(*arguments: Any, **named: Any) -> Any:
            bound = own.bind(*arguments, **named)
            bound.apply_defaults()
            result = function(*bound.args[:count], **(bound.kwargs if len(bound.args) < count else {}))
            like = next((each for each in bound.args if type(each).__name__ == "Tensor"), None)
            return result if like is None else as_tensors(result, like)

        self.answers.replace(name, stand_in)
        return None, None

    def _hold(self, thing: Any) -> list[Any]:
        self.held.append(thing)
        return ["handle", len(self.held) - 1, type(thing).__name__]

    def _resolve(self, tag: str, content: Any) -> Any:
        if tag == "tensor":
            import torch

            return torch.as_tensor(content, dtype=torch.float64 if isinstance(content, float) else None)
        if tag == "class":
            return resolve_name(content)
        return self.held[content] if tag == "handle" else partial(self._query, content)

    def _query(self, oracle: int, /, *arguments: Any, **named: Any) -> Any:
        question = pack(["ask", oracle, list(arguments), named], self._hold)
        answered, content = unpack(self.ask(question), self._resolve, copy=True)
        while isinstance(answered, list):  # a stand-in calls a function that it was passed
            answered, content = unpack(self.ask(b"".join(self.reply(content[0]))), self._resolve, copy=True)
        if not answered:
            raise RuntimeError(content)
        return content


def _describe(error: BaseException) -> list[Any]:
    """Return the names of an exception's types, its text, and where it was raised, innermost first."""
    frames, trace = [], error.__traceback__
    while trace:
        frames.append([trace.tb_frame.f_code.co_filename, trace.tb_lineno])
        trace = trace.tb_next
    try:
        text = str(error)[:500]
    except Exception:
        text = ""
    return [[kind.__name__ for kind in type(error).__mro__], text, frames[::-1][:200]]
