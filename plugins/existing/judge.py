"""Grades a submission: once with every test for the marks, and again without the hidden ones for the feedback."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from grader.api import GraderError, Judge, Result, Unreadable, formats
from grader.api.formats import Illustrations, Stopped
from grader.execution import Files, Job

from .course import content_of
from .missing_libraries import MissingLibraries
from .model import RunnableWork, Visibility
from .running import ProgramRun, Record
from .scoring import BY_HAND, Scoring

if TYPE_CHECKING:
    from .assignment import ExistingAssignment

MOST_COPIED = 8 << 20
"""The bytes of the course's files that each process gets a copy of, to overwrite if it likes. Others are read-only."""


class ExistingJudge(Judge):
    """Grades an assignment in the format of another grader."""

    def __init__(self, assignment: ExistingAssignment, job: Job) -> None:
        if job.confined:
            formats.require_confinement()
        self.assignment = assignment
        self.job = job
        self.limits = job.capped(assignment.limits)
        self.possible = assignment.outline().possible
        self.with_hidden = job.staff and job.secret is not None
        self.questions = assignment.questions
        # Submissions or grades may lie among the course's files. A hidden folder around the whole course, as on a
        # worker or in an autograder, takes none of them away.
        private = {path.resolve() for path in job.hidden} - set(assignment.root.resolve().parents)
        given = {
            name: content_of(path) if name in assignment.withheld else path
            for name, path in {**assignment.given, **assignment.listed_files}.items()
            if not (isinstance(path, Path) and any(map(path.resolve().is_relative_to, private)))
        }
        self._copied, shared = _split(given)
        self.launcher = formats.Launcher(
            preload=[],
            limits=self.limits,
            shared=shared,
            hidden=[*job.hidden, assignment.path, *assignment.files.values()],
            confined=job.confined,
            server=assignment.server,
            rehearse=not job.confined and job.secret is None,
        )

    def close(self) -> None:
        self.launcher.close()

    def try_process(self) -> None:
        self.launcher.start({}, self.assignment.libraries).close()

    def read(self, path: Path) -> tuple[Files, str | None]:
        if path.is_dir() or path.suffix.lower() not in (".py", ".ipynb"):
            return formats.read(path), None
        return self.assignment.read_beside(path), path.name

    def grade(self, files: Files, main: str | None = None) -> Result:
        return formats.with_retries(lambda: self._grade(files, main), self.limits)

    def _grade(self, files: Files, main: str | None) -> Result:
        try:
            return self.examine(files, main)[0]
        except Unreadable as cause:
            return Result("unreadable", None, self.possible, message=str(cause))
        except Stopped as stop:
            return Result("error", None, self.possible, message=f"The process {stop} outside any cell or test.")
        except GraderError as cause:
            return Result("error", None, self.possible, message=str(cause))
        except Exception as error:
            cause_text = repr(error) if self.job.reveal else type(error).__name__
            return Result("error", None, self.possible, message=f"The grader failed: {cause_text}.")

    def illustrate(self, files: Files, main: str | None, result: Result) -> dict[str, Illustrations]:
        answers = self.open(files, main).answers if result.status == "graded" else {}
        return {name: Illustrations(answer.code) for name, answer in answers.items()}

    def open(self, files: Files, main: str | None = None) -> RunnableWork:
        return self.assignment.open(files, main, self._copied)

    def new_run(self, hidden: bool, seed: int = 0) -> ProgramRun:
        return ProgramRun(self.launcher, self.limits.seconds, hidden, seed, self.job.reveal, self.assignment.withheld)

    def examine(self, files: Files, main: str | None = None, seed: int = 0) -> tuple[Result, Mapping[str, Record]]:
        """Return the result, and the records that decided it. Unlike `grade`, this may raise."""
        work = self.open(files, main)
        run = self.new_run(self.with_hidden, seed)
        for program in work.programs:
            run.play(program)
        shown = self._shown(work, run)
        scoring = Scoring(work, run.records, shown, self.with_hidden, self.job.reveal, self.assignment.departures)
        problems = {question.name: scoring.problem(question) for question in self.questions}
        lost_marks = any(check.name != BY_HAND for problem in problems.values() for check in problem.failures)
        notes = [*work.notes, *scoring.notes(lost_marks), *self.assignment.adjust(problems)]
        for problem in problems.values():  # Any test may need the cell that was stopped.
            problem.short_of_time = run.is_short_of_time and bool(problem.failures)
        if run.has_lost_a_process:
            notes.append(f"A crash cost only the tests that needed its code. {self.assignment.on_a_crash}")
        score = round(sum(problem.score for problem in problems.values()), 6)
        result = Result("graded", score, self.possible, problems, notes=notes)
        lacks = MissingLibraries(self.assignment, self.job, work, [*run.records.values(), *shown.values()], lost_marks)
        return lacks.applied_to(result), run.records

    def _shown(self, work: RunnableWork, run: ProgramRun) -> dict[str, Record]:
        """Return records whose text a student may read. Those that came after a hidden test are made again."""
        shown = {name: record for name, record in run.records.items() if not record.secret}
        tests = [test for question in self.questions for test in question.tests]
        visible = {*work.places, *(test.step for test in tests if test.visibility is not Visibility.HIDDEN)}
        secret = [record for name, record in run.records.items() if record.secret and name in visible]
        failed = any(record.outcome.fault and not record.stop for record in secret)
        to_draw = {record.step.name for record in secret if record.step.draw}
        if not (failed or to_draw):
            return shown
        again = self.new_run(hidden=False, seed=run.seed)
        again.stops = dict(run.stops)
        again.enough = lambda record: not failed and to_draw <= again.records.keys()
        for program in work.programs:
            again.play(program)
        return again.records | shown


def _split(given: Mapping[str, Path | bytes]) -> tuple[Files, dict[str, Path]]:
    """Return the course's files that are copied for each process, smallest first, and those that all of them share."""
    copied = {name: content for name, content in given.items() if isinstance(content, bytes)}
    shared = {}
    room = MOST_COPIED
    for size, name, path in sorted((p.stat().st_size, name, p) for name, p in given.items() if isinstance(p, Path)):
        room -= size
        if room >= 0:
            copied[name] = path.read_bytes()
        else:
            shared[name] = path
    return copied, shared
