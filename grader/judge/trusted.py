"""Answers that run in this very process: the reference, its variants, or a notebook's live definitions."""

import inspect
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from grader.judge.answers import Answers
from grader.results import Location
from grader.student.desk import Desk
from grader.student.loader import Missing


class TrustedAnswers(Answers):
    """They get copies and give plain data, as a student's do, but nothing limits them.

    Forbidden shortcuts are looked for only if `watched`.
    """

    def __init__(self, answers: Mapping[str, Any], watched: bool = False) -> None:
        super().__init__()
        self.answers = dict(answers)
        self.watched = watched
        self.files = {file for answer in answers.values() if (file := _file(answer))}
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
        return inspect.getsource(self.answers[name]) if _file(self.answers.get(name)) else ""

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


def _file(answer: Any) -> str | None:
    """Where a function, or a class's first method, was written."""
    members = vars(answer).values() if inspect.isclass(answer) else [answer]
    return next((member.__code__.co_filename for member in members if inspect.isfunction(member)), None)
