"""Judges in worker processes, each with one submission at a time. A worker that dies costs only that one."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, TypeVar

from grader.execution import Job
from grader.sets.assignment import Judge
from grader.sets.locate import open_assignment

Label = TypeVar("Label")


@cache
def judge_for(job: Job) -> Judge:
    """A judge with the reference's answers worked out. Forked workers inherit it."""
    judge = open_assignment(job.set).judge(job)
    judge.prepare()
    return judge


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def keep_off_stdout() -> None:
    """Checks may print, and so does LAPACK, while the parent's output may be JSON."""
    os.dup2(2, 1)


class Pool:
    """Runs `task(judge, *arguments)` in the workers. `task` is defined at the top level of a module."""

    def __init__(self, job: Job, task: Callable[..., Any]) -> None:
        judge_for(job)
        self.job, self.task = job, task
        self.context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self.workers: dict[Any, Any] = {}

    def map(self, items: Iterable[tuple[Label, tuple[Any, ...]]]) -> Iterator[tuple[Label, Any]]:
        """Each item's label with the task's outcome, in any order. That is None if the worker died."""
        waiting = iter(items)
        following = next(waiting, None)
        busy: dict[Any, Label] = {}
        idle: list[Any] = []
        done: list[tuple[Label, Any]] = []
        size = self.job.jobs or cores()
        try:
            while following or busy or done:
                while following and len(busy) < size:
                    worker = idle.pop() if idle else self._start()
                    worker.send(following[1])
                    busy[worker], following = following[0], next(waiting, None)
                yield from done  # only now, so that no worker waits while results are stored
                done = [(busy.pop(worker), self._collect(worker, idle)) for worker in (wait(busy) if busy else ())]
        finally:
            for worker in list(self.workers):
                self._stop(worker, at_once=worker in busy)

    def _start(self) -> Any:
        ours, theirs = self.context.Pipe()
        gc.freeze()
        self.workers[ours] = self.context.Process(target=_work, args=(self.job, self.task, theirs))
        self.workers[ours].start()
        theirs.close()
        return ours

    def _collect(self, worker: Any, idle: list[Any]) -> Any:
        try:
            outcome = worker.recv()
        except (EOFError, OSError):
            return self._stop(worker, at_once=True)
        idle.append(worker)
        return outcome

    def _stop(self, worker: Any, at_once: bool) -> None:
        process = self.workers.pop(worker)
        if at_once:
            process.terminate()
        elif process.is_alive():
            worker.send(None)
        process.join()
        worker.close()


def _work(job: Job, task: Callable[..., Any], connection: Connection) -> None:
    keep_off_stdout()
    if sys.platform == "linux":  # Each reply then waits for the next, and does not take the student's core away.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *details: sys.exit(1))
    Thread(target=_end_with_parent, daemon=True).start()
    with judge_for(job) as judge:
        while arguments := connection.recv():
            connection.send(task(judge, *arguments))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
