"""Under a deadline, spends the time that is left on the answers that were cut short."""

from collections.abc import Callable
from time import monotonic

from msgspec.structs import replace

from grader.base.results import Result
from grader.sandbox.deadline import SHORT_STEP, Deadline


def best_attempt(grade: Callable[[], Result], deadline: Deadline) -> Result:
    """Grade, and grade again for as long as what was cut short can be given more time than it had."""
    began = monotonic()
    deadline.start_attempt()
    best = grade()
    while (cuts := deadline.cuts) and any(problem.short_of_time for problem in best.problems.values()):
        other_work = monotonic() - began - sum(cuts)
        if (deadline.left - other_work) / len(cuts) <= max(min(cuts), SHORT_STEP):
            break
        began = monotonic()
        deadline.start_attempt(len(cuts), other_work)
        best = _better(best, grade())
    return best


def _better(first: Result, second: Result) -> Result:
    """Return the first result, with the second attempt at each problem for which it lacked the time."""
    if first.score is None or second.score is None:
        return first
    problems = first.problems | {
        name: new
        for name, new in second.problems.items()
        if first.problems[name].short_of_time and new.score >= first.problems[name].score
    }
    gained = sum(problem.score - first.problems[name].score for name, problem in problems.items())
    return replace(first, score=round(first.score + gained, 6), problems=problems, notes=second.notes)
