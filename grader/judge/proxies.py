"""What checks call: stand-ins for a student's answers, and for the objects that those return."""

from __future__ import annotations

import builtins
import inspect
import marshal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from grader.base.causes import Cause
from grader.judge.answers import Answers, Fault, RemoteObject, Reply, Request, request
from grader.judge.calling import call_details
from grader.judge.cases import derive_seed
from grader.sets.model import Observation, Problem
from grader.values.arguments import wants_iterator
from grader.values.forms import conform, returns
from grader.values.large import release_memory
from grader.values.wire import Remote

CATCHABLE = (
    *(ArithmeticError, FloatingPointError, OverflowError, ZeroDivisionError, LookupError, IndexError, KeyError),
    *(AttributeError, NotImplementedError, RecursionError, RuntimeError, TypeError, ValueError),
)


@dataclass
class Caller:
    """Carries the calls that one check makes on one case, seeding each and keeping its reply."""

    answers: Answers
    seed: int
    forbid: Sequence[str] = ()
    replies: list[Reply] = field(default_factory=list)
    sent: list[Request] = field(default_factory=list)

    def send(self, operation: str, *details: Any) -> Reply:
        """Make one call and return its reply. Raises the call's fault, if it has one."""
        self.sent.append(
            request(operation, derive_seed(self.seed, len(self.replies)), *details, owner=self.answers.owner)
        )
        [reply] = self.answers.call(self.sent[-1:], self.forbid)
        self.replies.append(reply)
        if reply.fault:
            raise _catchable(reply.fault)
        return reply

    def receive(self, value: Any, annotation: Any, what: str = "The result", copy: bool = True) -> Any:
        """Put a returned value in its annotated form, with a `Handle` for each object that stayed behind."""
        received = conform(self._attach(value), annotation, what, copy)
        release_memory()
        return received

    def _attach(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(self._attach, value))
        if type(value) is dict:
            return {key: self._attach(item) for key, item in value.items()}
        return Handle(self, value) if isinstance(value, RemoteObject) else value


def _catchable(fault: Fault) -> Fault:
    """Return a fault that is also of the built-in type that the answer raised, so that a check can catch it as that."""
    bases = [getattr(builtins, name, None) for name in fault.exception_types if fault.cause is Cause.RAISED]
    base = next((each for each in bases if each in CATCHABLE), None)
    if not base:
        return fault
    twin = base.__new__(_fault_class(base))
    twin.args = fault.args
    vars(twin).update(vars(fault))
    return twin


@cache
def _fault_class(base: type) -> type:
    return type("Fault", (Fault, base), {"__str__": Exception.__str__})


@dataclass
class Proxy:
    """One answer, as a function."""

    caller: Caller
    problem: Problem

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.caller.receive(self._send(arguments, named, False).value, self.problem.returns)

    def observe(self, *arguments: Any, **named: Any) -> Observation:
        reply = self._send(arguments, named, True)
        names = [*list(self.problem.parameters)[: len(arguments)], *named]
        left = self.problem.defaults | dict(zip(names, reply.arguments or ()))
        return Observation(self.caller.receive(reply.value, self.problem.returns), left, reply.queries)

    def _send(self, arguments: tuple[Any, ...], named: dict[str, Any], observe: bool) -> Reply:
        return self.caller.send("call", *call_details(self.problem, arguments, named, observe))


def answer(caller: Caller, problem: Problem) -> Any:
    """Return a proxy for a function or class, or the value of a variable."""
    if problem.kind.called:
        return Proxy(caller, problem)
    return caller.receive(caller.send("read", problem.name).value, problem.returns, problem.name)


@dataclass
class StudentProxy:
    """All of a student's answers, as attributes."""

    _caller: Caller
    _problems: dict[str, Problem]

    def __getattr__(self, name: str) -> Any:
        problem = self._problems[name]
        return answer(
            Caller(self._caller.answers, self._caller.seed, problem.forbid, self._caller.replies, self._caller.sent),
            problem,
        )


class Handle(Remote):
    """An object in the student's process. Call it, loop over it, use its attributes, or pass it to an answer."""

    def __init__(self, caller: Caller, remote: RemoteObject, result: Any = Any, interface: type | None = None) -> None:
        self._caller = caller
        self._remote = remote
        self._kind = remote._kind
        self._result = result
        self._interface = interface

    def __repr__(self) -> str:
        return repr(self._remote)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        # Without an annotation, the like of `model.parameters()` must stay what it is.
        lazy = self._result is Any or wants_iterator(self._result)
        reply = self._caller.send("call", self, list(arguments), named, False, None, lazy)
        return self._caller.receive(reply.value, self._result)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self._caller.send("assign", self, name, value)

    def __iter__(self) -> Iterator[Any]:
        iterator = self._caller.send("iterate", self).value
        while items := self._caller.send("advance", iterator).value:
            yield self._caller.receive(items[0], Any)

    def __next__(self) -> Any:
        for item in self:
            return item
        raise StopIteration

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self._caller.send("attribute", self, name).value
        if isinstance(value, RemoteObject):
            return Handle(self._caller, value, returns(getattr(self._interface, name, None)))
        declared = inspect.get_annotations(self._interface, eval_str=True) if self._interface else {}
        return self._caller.receive(value, declared.get(name, Any), f"The attribute {name}")

    def probe(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run `function(the object, *arguments)` beside the object, and return its result in its annotated form.

        Only its code travels: it sees `np` and the builtins, and imports whatever else it needs.
        """
        reply = self._caller.send("probe", marshal.dumps(function.__code__), [self, *arguments])
        return self._caller.receive(reply.value, returns(function))

    def _typed(self, returns: Any, interface: type | None) -> Handle:
        return Handle(self._caller, self._remote, returns, interface)
