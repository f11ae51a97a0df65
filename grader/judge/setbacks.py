"""Tells which failures may not be the answer's own: a statement was left out, or a host's deadline was near."""

from collections.abc import Callable

from grader.base.results import ProblemResult
from grader.judge.student import StudentAnswers
from grader.judge.trial import Trial
from grader.sets.model import Check

RunCheck = Callable[[Trial, Check, bool], None]


class Setbacks:
    """Watches the checks of one run of a submission."""

    def __init__(self, answers: StudentAnswers, run: RunCheck) -> None:
        self.answers, self._run = answers, run
        self._short_of_time: set[str] = set()
        self._failures: dict[str, dict[int, str]] = {}
        """For each problem, the statements that had failed in the process in which it first lost marks."""

    def run(self, trial: Trial, check: Check, secret: bool) -> None:
        answers, name = self.answers, trial.problem.name
        before = trial.verdicts[check.name].share if check.name in trial.verdicts else 1
        answers.overran = None
        self._run(trial, check, secret)
        if trial.verdicts[check.name].share < before:
            self._failures.setdefault(name, answers.failures)
            if answers.is_short_of_time:
                self._short_of_time.add(name)

    def explain(self, results: dict[str, ProblemResult]) -> None:
        """Name the setback in each result that had one, in place of a hint that would blame the answer."""
        for name, failures in self._failures.items():
            result = results[name]
            result.short_of_time = name in self._short_of_time
            if failures and not result.absent:
                self._name_statement(name, failures, result)

    def _name_statement(self, name: str, failures: dict[int, str], result: ProblemResult) -> None:
        """The submission's notes tell of the first load, so that is repeated only where a name is missing."""
        program, lacks_a_name = self.answers.program, result.mistake == "undefined_name"
        later = [number for number in failures if number not in self.answers.report.failures]
        if not (later or lacks_a_name):
            return
        needs = program.needs([name])
        needed = [number for number, each in enumerate(program.submission.statements) if each in needs]
        if lost := [number for number in [*later, *failures] if number in needed] or later:
            again = " That was when your file was loaded again." if lost[0] in later else ""
            cause = f"{failures[lost[0]]}{again} This answer {'relies' if lost[0] in needed else 'may rely'} on it."
            if lacks_a_name or lost[0] in needed:
                result.mistake, result.hint = "statement_left_out", cause
            else:
                result.notes.append(cause)
