"""Waits once for a function that hangs, and not once for each answer that calls it.

A caller might have finished, on its own inputs. So in grading, one that was cut short and has lost marks is run again,
unless it was found in code that cannot finish on any inputs.
"""

from collections.abc import Iterable, Iterator

from grader.judge.runs import Runs
from grader.judge.student import StudentAnswers
from grader.judge.trial import Trial
from grader.sandbox import sleep_limit
from grader.sets.model import Check, Problem
from grader.submissions.endless import is_endless, may_catch_errors
from grader.submissions.reach import names_in
from grader.submissions.statement import Statement

SHARE = 1 / 20
"""The part of the time limit that a caller gets."""


class Hangs:
    """Runs the checks of one submission.

    With `any_caller`, every answer that names the function is cut short. Without it, only those are that may
    not have to be run again: follow-through credit will try them with a right function, or the function is endless.
    """

    def __init__(self, any_caller: bool) -> None:
        self.any_caller = any_caller
        self.cut_short: dict[str, str] = {}
        """For each answer that ran out of its share of time, the function that it calls."""
        self.might_finish: set[str] = set()
        """Those of them that the whole limit might have been enough for."""
        self._endless: set[str] = set()
        """The functions in which an answer was found in code that cannot finish."""
        self._hung: dict[tuple[StudentAnswers, str], set[str]] = {}
        """For each run and each answer that ran out of time in it, the names of that answer and of where it was."""

    def run(self, trial: Trial, check: Check, secret: bool) -> None:
        answers, name = trial.answers, trial.problem.name
        assert isinstance(answers, StudentAnswers)
        called = self._called(answers, trial.problem) if self._hung else None
        answers.share_of_time, answers.overran = SHARE if called else 1, None
        trial.run(check, secret)
        answers.share_of_time = 1
        if not answers.overran:
            return
        if called:
            self.cut_short[name] = called
            if not _is_stuck(answers) or may_catch_errors(answers.source(name)):
                self.might_finish.add(name)
        else:
            self._hung[answers, name] = {name, *_functions_at_fault(answers)}
            if _is_stuck(answers):
                self._endless |= _functions_at_fault(answers)

    def explain(self, runs: Runs, names: Iterable[str]) -> None:
        """Add a note to each of these answers that was cut short."""
        for name in self.cut_short.keys() & set(names):
            cause = f"it calls {self.cut_short[name]}, which ran out of time"
            runs.results[name].notes.append(f"This was given little time, because {cause}. Put that right first.")

    def _called(self, answers: StudentAnswers, problem: Problem) -> str | None:
        """Return a function that has hung in this run, and that the problem's answer calls."""
        if any(name == problem.name for _, name in self._hung):
            return None
        hung = {name: functions for (run, name), functions in self._hung.items() if run is answers}
        suspects = set().union(*hung.values()) if self.any_caller else hung.keys() & set(_replaceable(problem))
        suspects |= self._endless
        return min(suspects & names_in(answers.source(problem.name)), default=None) if suspects else None


def _stopped_at(answers: StudentAnswers) -> tuple[Statement, int] | None:
    """Return the top-level statement in which the process was stopped, and the line."""
    if not (where := answers.overran and answers.overran.where):
        return None
    statements = answers.program.submission.statements
    in_cell = [each for each in statements if (each.cell.file, each.cell.number) == (where.file, where.cell)]
    return next(((each, where.line) for each in reversed(in_cell) if each.line <= where.line), None)


def _functions_at_fault(answers: StudentAnswers) -> frozenset[str]:
    place = _stopped_at(answers)
    return place[0].binds if place else frozenset()


def _is_stuck(answers: StudentAnswers) -> bool:
    place = _stopped_at(answers)
    return place is not None and is_endless(*place, sleep_limit(answers.limits.seconds))


def _replaceable(problem: Problem) -> Iterator[str]:
    for earlier in problem.builds_on:
        if earlier.kind.replaceable:
            yield earlier.name
        yield from _replaceable(earlier)
