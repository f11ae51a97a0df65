"""Answers that run in this very process: the reference, its variants, or a notebook's live definitions."""

import ast
import inspect
import io
import linecache
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from grader.base.results import Location
from grader.judge.answers import Answers
from grader.runtime.calls import Desk
from grader.runtime.loader import Missing


class TrustedAnswers(Answers):
    """They get copies and give plain data, as a student's do, but nothing limits them.

    Forbidden shortcuts are looked for only if `watched`.
    """

    def __init__(self, answers: Mapping[str, Any], watched: bool = False) -> None:
        super().__init__()
        self.answers = dict(answers)
        self.watched = watched
        self.files = {each.__code__.co_filename for answer in answers.values() if (each := _function(answer))}
        self._desk = Desk(self, lambda question: self._answer(self._read(question)), caught=Exception)
        self._printed = io.StringIO()

    def find(self, name: str) -> Any:
        if name not in self.answers:
            near = "".join(
                f" Did you mean to call it {name}, not {n}?" for n in get_close_matches(name, self.answers, 1, 0.85)
            )
            raise Missing(f"{name} is not defined.{near}")
        return self.answers[name]

    def replace(self, name: str, obj: Any) -> None:
        self.answers[name] = obj

    def owns(self, filename: str) -> bool:
        return filename in self.files

    def source(self, name: str) -> str:
        """An answer's definition, with those of the helpers that it reaches."""
        reached, texts = [self.answers.get(name)], []
        for function in filter(None, map(_function, reached)):
            code = function.__code__
            if self.owns(code.co_filename):
                text, names = _statement("".join(linecache.getlines(code.co_filename)), code.co_firstlineno)
                if text not in texts:
                    texts.append(text)
                    reached += map(function.__globals__.get, names)
        return "\n".join(texts)

    def output(self) -> str:
        printed, self._printed = self._printed.getvalue()[:4000], io.StringIO()
        return printed

    def locate(self, frames: Sequence[tuple[str, int]]) -> Location | None:
        return next((Location(Path(file).name, line) for file, line in frames if self.owns(file)), None)

    def _exchange(self, requests: list[bytes], forbid: Sequence[str]) -> Iterator[Any]:
        for request in requests:
            self._desk.forbid(list(forbid) if self.watched else [])
            with redirect_stdout(self._printed):
                reply = self._desk.reply(request)
            yield self._read(reply)


def _function(answer: Any) -> FunctionType | None:
    """A function itself, or a class's first method, without its decorators."""
    members = filter(inspect.isfunction, vars(answer).values() if inspect.isclass(answer) else [answer])
    return next(filter(inspect.isfunction, map(inspect.unwrap, members)), None)


@cache
def _statement(text: str, line: int) -> tuple[str, list[str]]:
    """The top-level statement at a line, and the names in it. `inspect` cannot find a notebook's classes."""
    for node in ast.parse(text).body:
        if line <= (node.end_lineno or 0):
            vars(node)["decorator_list"] = []  # `@alternative(ridge)` does not use `ridge`
            names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
            return ast.get_source_segment(text, node) or "", names
    return "", []
