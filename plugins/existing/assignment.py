"""The part of `Assignment` that is the same for every format whose tests run beside the student's code."""

from __future__ import annotations

import sys
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from grader import Limits
from grader.api import Assignment, CheckHeading, GraderError, Heading, Judge, Outline, ProblemResult, formats
from grader.api.formats import Verification
from grader.execution import Files, Job

from .course import SETTINGS, STOOD_IN_FOR, YamlSettings, is_installed, listed_files, read_settings
from .model import MutatedSolution, Question, RunnableWork, Visibility
from .steps import Remark

if TYPE_CHECKING:
    from .verifying import Verifier


class ExistingAssignment(Assignment):
    """An assignment in the format of another grader."""

    caveat = (
        "These tests run beside the student's code, so a student can forge their own marks, and their code can read a "
        "hidden test. The host, the solutions, the gradebook and other students stay protected."
    )
    server: str
    """The module that performs the format's steps in a student's process."""
    departures: Mapping[Remark, str] = {}
    """What feedback says when a remark makes a mark differ from that of the format's own grader."""
    on_a_crash: str
    """What the format's own grader does when a process dies."""
    seconds: float = 60
    """The CPU time for one cell or test, unless `grader.yml` says otherwise."""
    credit_is_implicit = False
    """Whether a test can award partial credit by accident."""
    guessed_from: Path | None = None
    """The folder in which the given files were found by their names, if nothing lists them."""
    student_modules: Collection[str] = ()
    """The modules that are missing through the student's fault, if they are missing."""

    @property
    @abstractmethod
    def questions(self) -> list[Question]:
        """The problems, in order. Raises `GraderError` if the assignment is malformed."""

    @property
    @abstractmethod
    def given(self) -> Mapping[str, Path | bytes]:
        """The course's data and modules, which replace a student's copies. No solution is among them."""

    @property
    @abstractmethod
    def paths(self) -> list[Path]:
        """Every file of the format's own that can decide a mark."""

    @property
    def withheld(self) -> Collection[str]:
        """The given files that only hidden tests need."""
        return ()

    @abstractmethod
    def open(self, files: Files, main: str | None, given: Files) -> RunnableWork:
        """Get a submission ready to run among the `given` files. Raises `Unreadable`."""

    @abstractmethod
    def mutants(self, question: str) -> Iterator[MutatedSolution]:
        """Yield the mutants of the part of the solution that answers this question."""

    @abstractmethod
    def student_version(self) -> Files:
        """Return the files for students, whether or not they leak."""

    def required_modules(self) -> list[str]:
        """Return the libraries that the assignment imports and this machine has, unless they have a stand-in."""
        packages = {name.partition(".")[0] for name in self.libraries} - {*sys.stdlib_module_names, *STOOD_IN_FOR}
        return sorted(filter(is_installed, packages - set(self.student_modules)))

    def graded_code(self, files: Files) -> list[formats.Excerpt]:
        programs = self.open(files, None, dict.fromkeys(self.given, b"")).programs
        return [excerpt for program in programs for excerpt in program.graded_code(self.given)]

    def blank(self) -> Files:
        """Return the submission of a student who has done nothing."""
        return self.starter()

    def leaks(self) -> list[str]:
        """Return each reason to fear that the student's version holds a solution or a hidden test."""
        return []

    def adjust(self, problems: dict[str, ProblemResult]) -> list[str]:
        """Apply the format's rules about the total to these results, and return notes on what that did."""
        return []

    def read_beside(self, path: Path) -> Files:
        """Return a student's file with what it needs from its folder."""
        return formats.read_beside(path)

    @cached_property
    def files(self) -> dict[str, Path]:
        paths = [*self.paths, *self.listed_files.values(), *filter(None, [self._settings_file])]
        return {path.relative_to(self.root).as_posix(): path for path in paths}

    @cached_property
    def settings(self) -> YamlSettings:
        return read_settings(self._settings_file)

    @cached_property
    def listed_files(self) -> dict[str, Path]:
        """The files that `grader.yml` adds to the given ones."""
        return listed_files(self._settings_file, self.settings.files) if self._settings_file else {}

    @cached_property
    def _settings_file(self) -> Path | None:
        folders = [folder for folder in (self.path, *self.path.parents) if folder.is_relative_to(self.root)]
        return next((folder / SETTINGS for folder in folders if (folder / SETTINGS).is_file()), None)

    @cached_property
    def limits(self) -> Limits:
        asked = msgspec.structs.asdict(self.settings)
        limits = {name: value for name, value in asked.items() if value and hasattr(Limits, name)}
        return Limits(**{"seconds": self.seconds, **limits})

    def outline(self) -> Outline:
        return self._outline

    def judge(self, job: Job) -> Judge:
        from .judge import ExistingJudge

        return ExistingJudge(self, job)

    def verify(self, problem: str, seeds: int, thorough: bool) -> Verification:
        return self._verifier.verify(problem, seeds, thorough)

    def handout(self) -> Files:
        if leaks := self.leaks():
            raise GraderError(f"Nothing was written, because a solution or a hidden test could leak. {' '.join(leaks)}")
        return self.student_version()

    @cached_property
    def _verifier(self) -> Verifier:
        from .verifying import Verifier

        return Verifier(self)

    @cached_property
    def _outline(self) -> Outline:
        if not self.questions:
            raise GraderError(f"{self.path} has no tests, and nothing to mark by hand.")
        headings = {question.name: _heading(question) for question in self.questions}
        return Outline(self.name, self.name, headings, round(sum(each.possible for each in headings.values()), 6))


def _heading(question: Question) -> Heading:
    checks = tuple(
        CheckHeading(test.name, test.title, round(test.points, 6), staff_only=test.visibility is Visibility.HIDDEN)
        for test in question.tests
    )
    by_hand = question.by_hand is not None
    return Heading(question.possible, "by hand" if by_hand else "tests", by_hand, "", question.statement, checks)
