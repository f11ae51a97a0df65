"""Grades one submission at a time."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from grader.base.errors import GraderError, Unreadable
from grader.base.places import fault
from grader.base.results import ProblemResult, Result
from grader.execution import Files, Job
from grader.judge.answers import Answers
from grader.judge.follow import credited, failed_earlier, stand_in
from grader.judge.key import CheckError, Key
from grader.judge.recording import open_key
from grader.judge.retry import with_retries
from grader.judge.score import mark
from grader.judge.student import StudentAnswers
from grader.judge.trial import Trial
from grader.sandbox import Launcher, require_confinement
from grader.sets.assignment import Illustrations, Judge
from grader.sets.files import reference_of
from grader.sets.loading import STAMP_LINE, ProblemSet
from grader.sets.locate import registered
from grader.sets.model import Problem
from grader.submissions import plan, read, read_beside

STAMPED = re.compile(f"{STAMP_LINE}([0-9a-f]{{8}})".encode())


@contextmanager
def quietly() -> Iterator[None]:
    """Wrong answers overflow and divide by zero, which is no news."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def examine(
    key: Key, answers: Answers, problems: Iterable[Problem], staff: bool = True, reveal: bool = False
) -> dict[str, ProblemResult]:
    """Mark some problems. Raises `CheckError`.

    Every public case runs before any other, so nothing that is shown can depend on what is not.
    """
    trials = [Trial(key, problem, answers) for problem in problems]
    printed = {}
    for trial in trials:
        for check in trial.problem.checks:
            if not check.staff:
                trial.run(check, secret=False)
        printed[trial] = answers.output()
    for trial in trials:
        for check in trial.problem.checks:
            if check.staff and staff and key.set.private:
                trial.run(check, secret=False)
            if check.name in trial.verdicts:
                trial.run(check, secret=True)
        if reveal:
            printed[trial] += answers.output()
    return {trial.problem.name: mark(trial, printed[trial], reveal) for trial in trials}


def summed(problem_set: ProblemSet, problems: dict[str, ProblemResult], notes: list[str]) -> Result:
    for name, result in problems.items():
        if result.failures and not result.absent and (earlier := failed_earlier(problem_set.problems[name], problems)):
            names = " or ".join(problem.name for problem in earlier)
            result.notes.append(f"The failure may come from your answer to {names}: put that right first.")
    score = round(sum(problem.score for problem in problems.values()), 6)
    return Result("graded", score, round(sum(p.possible for p in problems.values()), 6), problems, notes=notes)


class SetJudge(Judge):
    """Grades a set of the native format. Without a secret, it runs the public cases alone."""

    def __init__(self, problem_set: ProblemSet, job: Job) -> None:
        problem_set.require()
        self.set = problem_set
        self.job = job
        self.possible = problem_set.possible
        self.limits = job.capped(problem_set.settings.limits)
        self.key = open_key(problem_set, job.secret)
        hidden = list(job.hidden)
        if job.confined:
            require_confinement()
            publics = [problem_set.path, *(problem.origin for problem in problem_set.problems.values())]
            references = {reference_of(path).parent for path in [*publics, *registered().paths.values()]}
            hidden += sorted(path for path in references if path.exists())
        self.launcher = Launcher(
            preload=["numpy", *problem_set.settings.requires],
            limits=self.limits,
            shared=problem_set.files,
            hidden=hidden,
            confined=job.confined,
            rehearse=not job.confined and job.secret is None,
        )

    def close(self) -> None:
        self.launcher.close()

    def prepare(self) -> None:
        with quietly():
            self.key.prepare()

    def try_process(self) -> None:
        self.launcher.start({}, ()).close()

    def open(self, files: Files, main: str | None = None) -> StudentAnswers:
        """A submission's answers, as a context manager. Raises `Unreadable`."""
        wanted = {name: problem.file for name, problem in self.set.problems.items()}
        values = [name for name, problem in self.set.problems.items() if not problem.kind.called]
        program = plan(files, wanted, self.set.name, list(self.set.files), main, values)
        return StudentAnswers(self.launcher, program, self.limits)

    def grade(self, files: Files, main: str | None = None) -> Result:
        return with_retries(lambda: self._grade_once(files, main), self.limits)

    def _grade_once(self, files: Files, main: str | None) -> Result:
        try:
            with quietly(), self.open(files, main) as answers:
                problems = examine(self.key, answers, self.set.problems.values(), self.job.staff, self.job.reveal)
                if self.key.secret is not None:
                    self._follow_through(answers, problems)
                return summed(self.set, problems, self._outdated(files) + answers.program.notes + answers.notes)
        except Unreadable as cause:
            return Result("unreadable", None, self.set.possible, message=str(cause))
        except (CheckError, GraderError) as cause:
            return Result("error", None, self.set.possible, message=str(cause))
        except Exception as error:
            cause_text = fault(error) if self.job.reveal else type(error).__name__
            return Result("error", None, self.set.possible, message=f"The grader failed: {cause_text}.")

    def read(self, path: Path) -> tuple[Files, str | None]:
        if path.suffix.lower() not in (".py", ".ipynb"):
            return read(path), None
        return read_beside(path, [problem.file for problem in self.set.problems.values() if problem.file]), path.name

    def illustrate(self, files: Files, main: str | None, result: Result) -> dict[str, Illustrations]:
        """The plots come from a new process, which has seen no secret case."""
        try:
            with quietly(), self.open(files, main) as answers:
                from grader.judge.plots import draw_all  # It imports matplotlib.

                plots = draw_all(self.key, answers)
                return {
                    name: Illustrations(answers.source(name)[:20_000] if problem.failures else "", plots[name])
                    for name, problem in result.problems.items()
                }
        except Unreadable:
            return {}

    def _outdated(self, files: Files) -> list[str]:
        found = {match[1].decode() for content in files.values() if (match := STAMPED.search(content))}
        if not found or self.set.stamp in found:
            return []
        return [
            f"Your file is from the handout stamped {min(found)}, but these checks are stamped {self.set.stamp}. "
            "Install the latest handout, look for changed statements, and copy its stamp into your file."
        ]

    def _follow_through(self, answers: StudentAnswers, results: dict[str, ProblemResult]) -> None:
        """Try each failed problem again with right answers to the failed ones that it builds on."""
        failed = dict(results)
        for name, problem in self.set.problems.items():
            earlier = [each for each in failed_earlier(problem, failed) if each.kind.replaceable]
            if not (earlier and results[name].failures and self.key.set.private):
                continue
            if not any(each.name in answers.source(name) for each in earlier):
                continue
            answers.reset()
            answers.stand_ins = [stand_in(self.key, each, answers) for each in earlier]
            retried = examine(self.key, answers, [problem], self.job.staff)[name]
            answers.stand_ins = []
            if retried.score > results[name].score:
                results[name] = credited(results[name], retried, earlier)
