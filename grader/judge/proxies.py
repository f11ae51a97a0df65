"""What checks call: stand-ins for a student's answers, and for the objects that those return."""

from __future__ import annotations

import inspect
import marshal
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.judge.answers import Answers, Kept, Reply, request
from grader.judge.cases import derive
from grader.sets.model import Observation, Problem
from grader.values.forms import as_argument, conform, returns
from grader.values.wire import Remote


@dataclass
class Line:
    """Carries the calls that one check makes on one case, seeding each and keeping its reply."""

    answers: Answers
    seed: int
    forbid: Sequence[str] = ()
    replies: list[Reply] = field(default_factory=list)

    def send(self, operation: str, *details: Any) -> Reply:
        seed = derive(self.seed, len(self.replies))
        [reply] = self.answers.call([request(operation, seed, *details, owner=self.answers.owner)], self.forbid)
        self.replies.append(reply)
        reply.result()
        return reply

    def receive(self, value: Any, annotation: Any, what: str = "The result") -> Any:
        """A returned value in the annotated form, with a `Handle` for each object that stayed behind."""
        return conform(self._attach(value), annotation, what)

    def _attach(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(self._attach, value))
        if type(value) is dict:
            return {key: self._attach(item) for key, item in value.items()}
        return Handle(self, value) if isinstance(value, Kept) else value


@dataclass
class Proxy:
    """One answer, as a function."""

    line: Line
    problem: Problem

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.line.receive(self._send(arguments, named, False).value, self.problem.returns)

    def observe(self, *arguments: Any, **named: Any) -> Observation:
        reply = self._send(arguments, named, True)
        left = dict(zip(self.problem.parameters, reply.arguments or ()))
        return Observation(self.line.receive(reply.value, self.problem.returns), left, reply.queries)

    def _send(self, arguments: tuple[Any, ...], named: dict[str, Any], observe: bool) -> Reply:
        if named or len(arguments) != len(self.problem.parameters):  # students may rename parameters
            bound = inspect.signature(self.problem.stub).bind(*arguments, **named)
            bound.apply_defaults()
            arguments = bound.args
        given = list(map(as_argument, arguments, self.problem.parameters.values()))
        return self.line.send("call", self.problem.name, given, {}, observe)


def answer(line: Line, problem: Problem) -> Any:
    """A proxy for a function or class, or the value of a variable."""
    if problem.kind.called:
        return Proxy(line, problem)
    return line.receive(line.send("read", problem.name).value, problem.returns, problem.name)


@dataclass
class Student:
    """All of a student's answers, as attributes."""

    _line: Line
    _problems: dict[str, Problem]

    def __getattr__(self, name: str) -> Any:
        problem = self._problems[name]
        return answer(Line(self._line.answers, self._line.seed, problem.forbid, self._line.replies), problem)


class Handle(Remote):
    """An object in the student's process. Call it, read its attributes, or pass it back to an answer."""

    def __init__(self, line: Line, kept: Kept, result: Any = Any, interface: type | None = None) -> None:
        self._line = line
        self._kept = kept
        self._kind = kept._kind
        self._result = result
        self._interface = interface

    def __repr__(self) -> str:
        return repr(self._kept)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._line.receive(self._line.send("call", self, list(arguments), named, False).value, self._result)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self._line.send("attribute", self, name).value
        if isinstance(value, Kept):
            return Handle(self._line, value, returns(getattr(self._interface, name, None)))
        declared = inspect.get_annotations(self._interface, eval_str=True) if self._interface else {}
        return self._line.receive(value, declared.get(name, Any), f"The attribute {name}")

    def probe(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run `function(the object, *arguments)` beside the object, and return its result in its annotated form.

        Only its code travels: it sees `np` and the builtins, and imports whatever else it needs.
        """
        reply = self._line.send("probe", marshal.dumps(function.__code__), [self, *arguments])
        return self._line.receive(reply.value, returns(function))

    def _typed(self, returns: Any, interface: type | None) -> Handle:
        return Handle(self._line, self._kept, returns, interface)
