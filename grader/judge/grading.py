"""Grades one submission at a time."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from grader.base.errors import CheckError, GraderError, NoCode, Unreadable
from grader.base.folders import expanded
from grader.base.numbering import possible_points
from grader.base.places import describe_error
from grader.base.results import ProblemResult, Result
from grader.execution import Files, Job
from grader.judge import libraries
from grader.judge.answers import Answers
from grader.judge.borrowing import borrowing_notes
from grader.judge.follow_through import failed_earlier, follow_through_result, relied_on, stand_in
from grader.judge.hangs import Hangs
from grader.judge.key import Key
from grader.judge.numerics import safe_numerics
from grader.judge.planning import program_for, starter_of, without_scaffolds
from grader.judge.recording import open_key
from grader.judge.retry import with_retries
from grader.judge.runs import Runs, run_until_right
from grader.judge.score import score_trial
from grader.judge.setbacks import RunCheck, Setbacks
from grader.judge.signature import misplaced_parameters
from grader.judge.student import StudentAnswers
from grader.judge.trial import Trial
from grader.judge.written import WrittenWork
from grader.sandbox import Launcher, require_confinement
from grader.sets.assignment import Illustrations, Judge
from grader.sets.files import reference_of
from grader.sets.loading import STAMP_LINE, ProblemSet
from grader.sets.locate import registered
from grader.sets.model import Problem
from grader.submissions import read, read_beside

STAMPED = re.compile(f"{STAMP_LINE}([0-9a-f]{{8}})".encode())


def examine(
    key: Key,
    answers: Answers,
    problems: Iterable[Problem],
    staff: bool = True,
    reveal: bool = False,
    run: RunCheck = Trial.run,
) -> dict[str, ProblemResult]:
    """Run the checks of some problems, and score them. Raises `CheckError`.

    Every public case runs before any other, so nothing that is shown can depend on what is not.
    """
    trials = [Trial(key, problem, answers) for problem in problems]
    printed = {}
    for trial in trials:
        for check in trial.problem.checks:
            if not check.staff:
                run(trial, check, False)
        printed[trial] = answers.output()
    answers.has_seen_secrets = True
    for trial in trials:
        for check in trial.problem.checks:
            if check.staff and staff and key.set.private:
                run(trial, check, False)
            if check.name in trial.verdicts:
                run(trial, check, True)
        if reveal:
            printed[trial] += answers.output()
    results = {trial.problem.name: score_trial(trial, printed[trial], reveal) for trial in trials}
    for trial in trials:
        results[trial.problem.name].notes += borrowing_notes(trial, results)
    return results


def total_result(
    problem_set: ProblemSet, problems: dict[str, ProblemResult], notes: list[str], source: Callable[[str], str]
) -> Result:
    """Add the problems up, with what each failed answer's `source` shows about its failure."""
    for name, result in problems.items():
        problem = problem_set.problems[name]
        result.exercise, result.letter, result.extra_credit = problem.exercise, problem.letter, problem.extra_credit
        result.short_of_time &= bool(result.failures)
        if not result.failures or result.absent:
            continue
        if problem.kind.called and not result.hint and (hint := misplaced_parameters(problem, source(name))):
            result.mistake, result.hint = "parameters", hint
        if earlier := relied_on(problem, problems, source):
            names = " or ".join(each.name for each in earlier)
            result.notes.append(f"The failure may come from your answer to {names}: put that right first.")
    score = round(sum(problem.score for problem in problems.values()), 6)
    return Result("graded", score, possible_points(problems.values()), problems, notes=notes)


class SetJudge(Judge):
    """Grades a set of the native format. Without a secret, it runs the public cases alone."""

    def __init__(self, problem_set: ProblemSet, job: Job) -> None:
        problem_set.require()
        self.set = problem_set
        self.job = job
        self.possible = problem_set.possible
        self.limits = job.capped(problem_set.settings.limits)
        self.key = open_key(problem_set, job.secret)
        self.is_rehearsal = not job.confined and job.secret is None
        """It is a student's own check, which gives no grade."""
        self._given = expanded(problem_set.files)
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
            rehearse=self.is_rehearsal,
        )

    def close(self) -> None:
        self.launcher.close()

    def prepare(self) -> None:
        starter_of(self.set)
        with safe_numerics():
            self.key.prepare()

    def try_process(self) -> None:
        self.launcher.start({}, ()).close()

    def open(self, files: Files, main: str | None = None, without: Collection[str] = ()) -> StudentAnswers:
        """Return a submission's answers, but for those named in `without`, as a context manager.

        Raises `Unreadable`.
        """
        program = program_for(self.set, files, main, starter_of(self.set), without)
        return StudentAnswers(self.launcher, program, self.limits)

    def grade(self, files: Files, main: str | None = None) -> Result:
        return with_retries(lambda: self._grade_once(files, main), self.limits)

    def _grade_once(self, files: Files, main: str | None) -> Result:
        try:
            with safe_numerics():
                return self._grade(files, main)
        except Unreadable as cause:
            return Result("unreadable", None, self.set.possible, message=str(cause))
        except (CheckError, GraderError) as cause:
            return Result("error", None, self.set.possible, message=str(cause))
        except Exception as error:
            cause_text = describe_error(error) if self.job.reveal else type(error).__name__
            return Result("error", None, self.set.possible, message=f"The grader failed: {cause_text}.")

    def read(self, path: Path) -> tuple[Files, str | None]:
        if path.suffix.lower() not in (".py", ".ipynb"):
            return read(path), None
        required = [*self.set.editable, *(problem.file for problem in self.set.problems.values() if problem.file)]
        return read_beside(path, required), path.name

    def illustrate(self, files: Files, main: str | None, result: Result) -> dict[str, Illustrations]:
        """Return each problem's plots, and the code of each failed answer.

        The plots come from a new process, which has seen no secret case.
        """
        try:
            with safe_numerics():
                return self._illustrate(self.open(files, main), result)
        except Unreadable:
            return {}

    def check(self, path: Path) -> tuple[Result, Files, str | None]:
        result, files, main = super().check(path)
        if result.status == "graded":
            with suppress(Unreadable):  # There may be only work for staff to read.
                program = self.open(files, main).program
                result.notes += libraries.warnings_for(program, self.set.problems, self.set.settings.requires)
        return result, files, main

    def _grade(self, files: Files, main: str | None) -> Result:
        writing = WrittenWork(self.set, files)
        unrun = writing.outside_code()
        try:
            first = self.open(files, main, without=unrun)
        except NoCode:
            if result := writing.without_code():
                return replace(total_result(self.set, result.problems, [], str), no_code=result.no_code)
            raise
        hangs = Hangs(any_caller=self.is_rehearsal)
        run = hangs.run if self.is_rehearsal or self.key.secret is not None else Trial.run
        names = [name for name in self.set.problems if name not in unrun]
        runs = run_until_right(first, names, partial(self._examine, run=run))
        disallowed = self.job.disallowed_modules
        lacked = libraries.lacked_by(runs, disallowed)
        if unscored := libraries.missing_library_result(lacked, disallowed, self.set.possible):
            return unscored
        notes = (
            self._outdated(files) + self._replaced(files) + runs.notes() + libraries.explanations(lacked, disallowed)
        )
        if self.key.secret is not None:
            self._follow_through(runs)
        cut_short = [] if self.is_rehearsal else [name for name in runs.failed if name in hangs.might_finish]
        if cut_short and (unscored := self._wait_in_full(self.open(files, main, without=unrun), cut_short, runs)):
            return unscored
        hangs.explain(runs, [name for name in runs.failed if name not in cut_short])
        results = {name: unrun.get(name) or runs.results[name] for name in self.set.problems}
        writing.complete(results)
        return total_result(self.set, results, notes, first.source)

    def _wait_in_full(self, answers: StudentAnswers, names: list[str], runs: Runs) -> Result | None:
        """Give the whole time limit to answers that were cut short. Return a result only if they lack a library."""
        again, disallowed = run_until_right(answers, names, self._examine), self.job.disallowed_modules
        for name, new in again.results.items():
            old = runs.results[name]
            runs.results[name] = replace(
                new if new.score >= old.score else old, short_of_time=new.short_of_time or old.short_of_time
            )
        return libraries.missing_library_result(libraries.lacked_by(again, disallowed), disallowed, self.set.possible)

    def _examine(
        self, answers: StudentAnswers, names: Collection[str], run: RunCheck = Trial.run
    ) -> dict[str, ProblemResult]:
        problems = [self.set.problems[name] for name in names]
        setbacks = Setbacks(answers, run)
        results = examine(self.key, answers, problems, self.job.staff, self.job.reveal, setbacks.run)
        setbacks.explain(results)
        return without_scaffolds(self.set, results, answers.program.submission.untouched)

    def _illustrate(self, first: StudentAnswers, result: Result) -> dict[str, Illustrations]:
        from grader.judge.plots import draw_all  # It imports matplotlib.

        best = dict.fromkeys(result.problems, first)
        if any(problem.reloaded for problem in result.problems.values()):
            best = run_until_right(first, self.set.problems, self._examine).best
        plots = {}
        for answers in dict.fromkeys(best.values()):
            with answers:
                plots[answers] = draw_all(self.key, answers)
        return {
            name: Illustrations(first.source(name)[:20_000] if problem.failures else "", plots[best[name]][name])
            for name, problem in result.problems.items()
        }

    def _replaced(self, files: Files) -> list[str]:
        """Return a note for each of the set's own files that the student has edited."""
        edited = [
            name
            for name, path in self._given.items()
            if name in files and files[name].splitlines() != path.read_bytes().splitlines()
        ]
        return [
            f"Your {name} was replaced by the one that was given. Keep your own code in your own files."
            for name in edited[:5]
        ]

    def _outdated(self, files: Files) -> list[str]:
        found = {match[1].decode() for content in files.values() if (match := STAMPED.search(content))}
        if not found or self.set.stamp in found:
            return []
        return [
            f"Your file is from the handout stamped {min(found)}, but these checks are stamped {self.set.stamp}. "
            "Install the latest handout, look for changed statements, and copy its stamp into your file."
        ]

    def _follow_through(self, runs: Runs) -> None:
        """Try each failed problem again with right answers to the failed ones that it builds on."""
        results, failed = runs.results, dict(runs.results)
        for name in failed:
            problem = self.set.problems[name]
            earlier = [each for each in failed_earlier(problem, failed) if each.kind.replaceable]
            if not (earlier and results[name].failures and self.key.set.private):
                continue
            answers = runs.best[name]
            if not any(each.name in answers.source(name) for each in earlier):
                continue
            with answers:
                answers.stand_ins = [stand_in(self.key, each, answers) for each in earlier]
                retried = self._examine(answers, [name])[name]
            answers.stand_ins = []
            short_of_time = retried.short_of_time or results[name].short_of_time
            if retried.score > results[name].score:
                results[name] = replace(follow_through_result(retried, earlier), measures=results[name].measures)
            results[name].short_of_time = short_of_time
