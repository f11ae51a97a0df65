"""Under a deadline, spends the time that is left on the answers that were cut short."""

from collections.abc import Callable
from time import monotonic

from msgspec.structs import replace

from grader.base.results import ProblemResult, Result
from grader.sandbox.deadline import SHORT_STEP, Deadline


def best_attempt(
    grade: Callable[[], Result], deadline: Deadline, keep: Callable[[Result], None] = lambda result: None
) -> Result:
    """Grade, and grade again for as long as what was cut short can be given more time than it had.

    An attempt in which nothing was cut short is what grading without a deadline gives, so it stands alone, even if
    an earlier one earned more. Afterwards, `deadline.cuts` is empty only if the result is of that kind.
    `keep` is given the result so far after each attempt.
    """
    began = monotonic()
    deadline.start_attempt()
    keep(best := grade())
    while cuts := deadline.cuts:
        other_work = monotonic() - began - sum(cuts)
        if (deadline.left - other_work) / len(cuts) <= max(min(cuts), SHORT_STEP):
            break
        began = monotonic()
        deadline.start_attempt(len(cuts), other_work)
        latest = grade()
        keep(best := _merged(best, latest) if deadline.cuts else latest)
    return best


def _merged(first: Result, second: Result) -> Result:
    """Return what is known from two attempts that were both cut short."""
    if first.score is None or second.score is None:
        return first if second.score is None else second
    problems = {name: _truer(first.problems[name], new) for name, new in second.problems.items()}
    change = sum(problem.score - second.problems[name].score for name, problem in problems.items())
    return replace(second, score=round(second.score + change, 6), problems=problems)


def _truer(first: ProblemResult, second: ProblemResult) -> ProblemResult:
    """Return the second result, for which more code had the time to run, unless it lost by a lack of time."""
    return first if second.short_of_time and (first.score > second.score or not first.short_of_time) else second
