"""Tests for pytest: one for each problem of a set, or one for each check of a submission."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from grader.api import GraderError, Result, open_assignment
from grader.api.frontends import guess_problems, guess_set, printable, problem_feedback
from grader.execution import Job


class GraderItem(pytest.Item):
    """One pytest test: a problem to verify, or a check of a submission."""

    def __init__(self, *, run: Callable[[], None], **node: Any) -> None:
        super().__init__(**node)
        self.run = run

    def runtest(self) -> None:
        self.run()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        plain = isinstance(excinfo.value, GraderError | pytest.fail.Exception)
        return printable(str(excinfo.value)) if plain else super().repr_failure(excinfo, style)


class SetFile(pytest.File):
    """A set's file, whose tests verify its problems."""

    def collect(self) -> Iterator[GraderItem]:
        try:
            names = open_assignment(self.path).outline().problems if guess_problems(self.path) else {}
        except GraderError as error:
            raise self.CollectError(str(error)) from None
        return (GraderItem.from_parent(self, name=name, run=partial(self.verify, name)) for name in names)

    @cached_property
    def complaints(self) -> dict[str, list[str]]:
        """From a process of its own, which has one thread and may crash."""
        options = ["--json", "--no-mutants", "--seeds", str(self.config.option.grader_seeds)]
        done = subprocess.run([sys.executable, "-m", "grader", "verify", self.path, *options], capture_output=True)
        if not done.stdout:
            raise GraderError(done.stderr.decode(errors="replace"))
        return {found["problem"]: found["complaints"] for found in map(json.loads, done.stdout.splitlines())}

    def verify(self, problem: str) -> None:
        if self.complaints[problem]:
            pytest.fail("\n".join(self.complaints[problem]))


class Submission(pytest.File):
    """A student's file, whose tests are its checks. Another version of this plugin may import it by this name."""

    def collect(self) -> Iterator[GraderItem]:
        try:
            self.assignment = open_assignment(self.config.option.grader_set or guess_set(self.path))
            problems = self.assignment.outline().problems
        except GraderError as error:
            raise self.CollectError(f"{error} Its option here is --grader-set.") from None
        return (
            GraderItem.from_parent(self, name=f"{name}[{check.name}]", run=partial(self.judge, name, number))
            for name, problem in problems.items()
            for number, check in enumerate(problem.checks)
        )

    @cached_property
    def result(self) -> Result:
        with self.assignment.judge(Job(set=str(self.assignment.path), secret=None, confined=False)) as judge:
            return judge.check(self.path)[0]

    def judge(self, name: str, number: int) -> None:
        if self.result.status != "graded":
            raise GraderError(self.result.message)
        problem = self.result.problems[name]
        check = problem.checks[number]
        if check.state == "wait":
            pytest.skip(check.message)
        if check.state == "fail":
            pytest.fail("\n".join(line for _, line in problem_feedback(replace(problem, checks=[check]))))
