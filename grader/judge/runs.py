"""Scores a submission on the statements that its answers name and then, where that may help, on more of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from grader.base.results import ProblemResult
from grader.judge.student import Budget, StudentAnswers

Examine = Callable[[StudentAnswers, Collection[str]], dict[str, ProblemResult]]
"""A function that scores the problems of these names."""


@dataclass
class Runs:
    """The runs of one submission, and the best result that they gave for each problem."""

    results: dict[str, ProblemResult]
    """The best result for each problem."""
    best: dict[str, StudentAnswers]
    """The run that gave it. No run has a process left, and each starts a new one when it is asked anything."""
    completed: list[StudentAnswers]
    budget: Budget

    @property
    def failed(self) -> list[str]:
        return [name for name, result in self.results.items() if result.failures]

    def notes(self) -> list[str]:
        """Return the notes of the widest run that counts."""
        shown = next(run for run in reversed(self.completed) if run in self.best.values())
        notes = shown.program.notes(shown.report, self.failed)
        if self.failed and self.budget.is_spent:
            notes.append(
                f"Running more of your file took over the limit of {self.budget.seconds:g} s, and was given up. "
                "If your answers rely on other top-level code, move its long experiments to another file."
            )
        return notes


def run_until_right(first: StudentAnswers, names: Collection[str], examine: Examine) -> Runs:
    """Run more and more of a submission, until no answer fails.

    Each problem keeps its best result. All runs after the first share one budget for loading.
    """
    with first:
        results = examine(first, names)
    runs = Runs(results, dict.fromkeys(names, first), [first], Budget(first.limits))
    # What a host's deadline has stopped would be stopped again, so the time is kept for a later attempt.
    failed = [name for name in runs.failed if not results[name].short_of_time]
    for program in first.program.wider(failed, first.report.immutable):
        with StudentAnswers(first.launcher, program, first.limits, runs.budget) as answers:
            retried = examine(answers, failed)
        for name, result in retried.items():  # With more time, either run might have earned the marks.
            result.short_of_time = results[name].short_of_time = result.short_of_time or results[name].short_of_time
        if not answers.is_loaded:
            break
        runs.completed.append(answers)
        for name, result in retried.items():
            if _merit(result) >= _merit(results[name]):
                result.reloaded = True
                results[name], runs.best[name] = result, answers
        failed = [name for name in failed if results[name].failures]
        if not failed or runs.budget.is_spent:
            break
    return runs


def _merit(result: ProblemResult) -> tuple[float, bool]:
    """Return the key by which results are ranked.

    Of two equal scores, the feedback on an answer that ran to its end is of more use.
    """
    return result.score, not result.absent and not any(check.where for check in result.failures)
