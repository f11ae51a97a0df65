"""A pool of judges, each in a worker process of its own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from grader.execution import Job
from grader.judge.pace import Pace, Timed, run_timed
from grader.judge.workers import Item, Label, map_in_workers
from grader.sets.assignment import Judge
from grader.sets.locate import open_assignment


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
        pace = Pace(self.job)
        allotted = ((label, (seconds, *arguments)) for (label, arguments), seconds in pace.allot(items))
        outcomes = map_in_workers(partial(_with_judge, self.job, self.task), allotted, self.job.jobs)
        return pace.finished((label, timed or Timed(None, 0)) for label, timed in outcomes)


@contextmanager
def _with_judge(job: Job, task: Callable[..., Any]) -> Iterator[Callable[..., Timed]]:
    with judge_for(job) as judge:
        yield partial(run_timed, partial(task, judge))
