"""Answers that run in this very process: the reference, its variants, or a notebook's live definitions."""

import ast
import inspect
import io
import linecache
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from grader.base.results import Location
from grader.judge.answers import Answers
from grader.runtime.calls import RequestHandler
from grader.runtime.loader import Missing
from grader.submissions.reach import closure, names_in
from grader.values.large import Message, stored


class TrustedAnswers(Answers):
    """Answers that run in the judge's own process.

    They get copies and give plain data, as a student's do, but nothing limits them.
    Forbidden calls are looked for only if `watched`.
    """

    def __init__(self, answers: Mapping[str, Any], watched: bool = False) -> None:
        super().__init__()
        self.answers = dict(answers)
        self.watched = watched
        self.files = {each.__code__.co_filename for answer in answers.values() if (each := _function(answer))}
        self._handler = RequestHandler(self, lambda question: self._answer(self._read(question)), caught=Exception)
        self._printed = io.StringIO()

    def find(self, name: str) -> Any:
        if name not in self.answers:
            near = get_close_matches(name, self.answers, n=1, cutoff=0.85)
            hint = f" Did you mean to call it {name}, not {near[0]}?" if near else ""
            raise Missing(f"{name} is not defined.{hint}")
        return self.answers[name]

    def replace(self, name: str, obj: Any) -> None:
        self.answers[name] = obj

    def owns(self, filename: str) -> bool:
        return filename in self.files

    def source(self, name: str) -> str:
        """Return an answer's definition, with those of the helpers that it reaches."""
        answer = self._own_functions([self.answers.get(name)])
        reached = closure(answer, lambda each: self._own_functions(map(each.__globals__.get, names_in(_text(each)))))
        helpers = sorted(reached - {*answer}, key=lambda each: each.__qualname__)
        return "\n".join(dict.fromkeys(map(_text, [*answer, *helpers])))

    def _own_functions(self, things: Iterable[Any]) -> list[FunctionType]:
        return [each for each in map(_function, things) if each and self.owns(each.__code__.co_filename)]

    def output(self) -> str:
        printed, self._printed = self._printed.getvalue()[:4000], io.StringIO()
        return printed

    def locate(self, frames: Sequence[tuple[str, int]]) -> Location | None:
        return next((Location(Path(file).name, line) for file, line in frames if self.owns(file)), None)

    def _exchange(self, requests: list[Message], forbid: Sequence[str]) -> Iterator[Any]:
        for request in requests:
            self._handler.forbid(list(forbid) if self.watched else [])
            with redirect_stdout(self._printed):
                reply = stored(self._handler.reply(request))
            yield self._read(reply)


def _function(answer: Any) -> FunctionType | None:
    """Return a function itself, or a class's first method, without its decorators."""
    members = filter(inspect.isfunction, vars(answer).values() if inspect.isclass(answer) else [answer])
    return next(filter(inspect.isfunction, map(inspect.unwrap, members)), None)


def _text(function: FunctionType) -> str:
    return _statement("".join(linecache.getlines(function.__code__.co_filename)), function.__code__.co_firstlineno)


@cache
def _statement(text: str, line: int) -> str:
    """Return the top-level statement at a line, without its decorators. `inspect` cannot find a notebook's classes."""
    for node in ast.parse(text).body:
        if line <= (node.end_lineno or 0):
            return ast.get_source_segment(text, node) or ""
    return ""
