"""A pool of judges, each in a worker process of its own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, islice
from time import monotonic
from typing import Any

from grader.execution import Job
from grader.judge.workers import Item, Label, map_in_workers
from grader.sandbox.patience import SetAside, patience
from grader.sets.assignment import Judge
from grader.sets.locate import open_assignment

FEWEST_TO_HURRY = 5
TIMES_THE_MEAN = 10
LEAST_PATIENCE = 0.3
FIRST_GUESS = 0.2
"""The seconds that a submission is expected to take, before any has been timed."""


@cache
def judge_for(job: Job) -> Judge:
    """Return a judge with the reference's answers worked out. Forked workers inherit it."""
    judge = open_assignment(job.set).judge(job)
    judge.prepare()
    return judge


class Pool:
    """Runs `task(judge, *arguments)` in the workers. `task` is defined at the top level of a module."""

    def __init__(self, job: Job, task: Callable[..., Any]) -> None:
        judge_for(job)
        self.job, self.task = job, task

    def map(self, items: Iterable[Item[Label]]) -> Iterator[tuple[Label, Any]]:
        """Yield each item's label with the task's outcome, in any order. That is None if two workers died on it.

        If the job is hurried, the items that take far longer than the others are left out.
        """
        rest = iter(items)
        first = list(islice(rest, FEWEST_TO_HURRY if self.job.hurried else 0))
        service = partial(_with_judge, self.job, self.task, len(first) == FEWEST_TO_HURRY)
        outcomes = map_in_workers(service, chain(first, rest), self.job.jobs)
        return ((label, outcome) for label, outcome in outcomes if not isinstance(outcome, SetAside))


class _Hurried:
    """Calls a task, but gives it up if it takes far longer than it has on average."""

    def __init__(self, task: Callable[..., Any]) -> None:
        self.task = task
        self.seconds, self.count = FIRST_GUESS, 1

    def __call__(self, *arguments: Any) -> Any:
        start = monotonic()
        try:
            with patience(max(LEAST_PATIENCE, TIMES_THE_MEAN * self.seconds / self.count)):
                return self.task(*arguments)
        except SetAside as outcome:
            return outcome
        finally:
            self.seconds += monotonic() - start
            self.count += 1


@contextmanager
def _with_judge(job: Job, task: Callable[..., Any], hurried: bool) -> Iterator[Callable[..., Any]]:
    with judge_for(job) as judge:
        yield _Hurried(partial(task, judge)) if hurried else partial(task, judge)
