"""A student's modules beside a suite, and the steps that test them."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.api import formats
from grader.api.formats import Location
from grader.execution import Files

from ..course import imports_in, scripts
from ..model import ExistingProgram
from ..running import ProgramRun
from ..source import first_line, without
from ..steps import Frames, ProgramStep

MOST_REPAIRS = 6


@dataclass
class PreparedSuite:
    """What is the same for every student, with or without the hidden tests."""

    files: Files
    start: ProgramStep
    steps: Sequence[ProgramStep]

    @cached_property
    def words(self) -> set[str]:
        """Every word in the tests and their helpers."""
        return set(re.findall(r"\w+", "\n".join(scripts(self.files).values())))


def _module_parts(path: str) -> set[str]:
    return set(path.removesuffix(".py").split("/")) - {"src", "__init__"}


class SuiteProgram(ExistingProgram):
    def __init__(
        self, files: Files, given: Files, suites: dict[bool, PreparedSuite], imports: Collection[str], notes: list[str]
    ) -> None:
        self.own = {
            name: content for name, content in files.items() if name not in given and name not in suites[True].files
        }
        self.notes = notes
        self.imports = {*imports, *imports_in(scripts(self.own).values())}
        self._given = given
        self._suites = suites
        self._repairs = 0

    def files(self, hidden: bool) -> Files:
        kept = {name: content for name, content in self._given.items() if name not in self._suites[True].files}
        return self.own | kept | self._suites[hidden].files

    def graded_code(self, given: Collection[str]) -> list[formats.Excerpt]:
        """Return what the tests name in the modules that they import or run."""
        names = self._suites[True].words
        code = {path: content for path, content in self.own.items() if path.endswith(".py")}
        modules = [path for path in code if _module_parts(path) <= names]
        return formats.code_reached(code, modules, given, names)

    def play(self, run: ProgramRun) -> None:
        suite = self._suites[run.hidden]

        def run_tests(question: str) -> None:
            for step in suite.steps:
                run.step(step)
            run.finish()

        failure = run.step(suite.start, run_tests)
        run.records |= {step.name: failure for step in suite.steps}

    def repair(self, frames: Frames, stop: str) -> bool:
        """Remove a statement that hangs or crashes when the student's module is imported."""
        places = (
            (name, line)
            for file, line in reversed(frames)
            for name in scripts(self.own)
            if f"/{file}".endswith(f"/{name}")
        )
        for name, line in places if self._repairs < MOST_REPAIRS else ():
            try:
                source = self.own[name].decode("utf-8-sig")
                statements = ast.parse(source).body
            except (SyntaxError, ValueError):
                return False
            culprit = next((each for each in statements if first_line(each) <= line <= (each.end_lineno or 0)), None)
            if isinstance(culprit, ast.Import | ast.ImportFrom):
                continue
            if culprit is None or isinstance(culprit, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                return False
            self.own[name] = without(source, [culprit]).encode()
            self._repairs += 1
            self.notes.append(
                f"Your code {stop} when it was imported ({Location(name, line)}), so that statement was left out. "
                "Under pytest alone, no test would have run."
            )
            return True
        return False
