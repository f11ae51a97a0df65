"""Judges in worker processes, each with one submission at a time. A worker that dies costs only that one."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any

from msgspec import msgpack

from grader.execution import Files, Job
from grader.judge.grading import Judge, quietly
from grader.results import Result
from grader.sets import load


@cache
def judge_for(job: Job) -> Judge:
    """A judge with the reference's answers worked out. Forked workers inherit it."""
    judge = Judge(load(job.set), job.secret, job.confined, job.hidden)
    with quietly():
        judge.key.prepare()
    return judge


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.possible = judge_for(job).set.possible
        self.context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self.workers: dict[Any, Any] = {}

    def grade(self, submissions: Iterable[tuple[str, Files]]) -> Iterator[tuple[str, Result]]:
        waiting = iter(submissions)
        following = next(waiting, None)
        busy: dict[Any, str] = {}
        idle: list[Any] = []
        done: list[tuple[str, Result]] = []
        size = self.job.jobs or cores()
        try:
            while following or busy or done:
                while following and len(busy) < size:
                    worker = idle.pop() if idle else self._start()
                    worker.send_bytes(msgpack.encode(following[1]))
                    busy[worker], following = following[0], next(waiting, None)
                yield from done  # only now, so that no worker waits while results are stored
                done = [(busy.pop(worker), self._collect(worker, idle)) for worker in (wait(busy) if busy else ())]
        finally:
            for worker in list(self.workers):
                self._stop(worker, at_once=worker in busy)

    def _start(self) -> Any:
        ours, theirs = self.context.Pipe()
        gc.freeze()
        self.workers[ours] = self.context.Process(target=_work, args=(self.job, theirs))
        self.workers[ours].start()
        theirs.close()
        return ours

    def _collect(self, worker: Any, idle: list[Any]) -> Result:
        try:
            result = msgpack.decode(worker.recv_bytes(), type=Result)
        except (EOFError, OSError):
            self._stop(worker, at_once=True)
            return Result("error", None, self.possible, message="The judge's process died. Run `grade` again.")
        idle.append(worker)
        return result

    def _stop(self, worker: Any, at_once: bool) -> None:
        process = self.workers.pop(worker)
        if at_once:
            process.terminate()
        elif process.is_alive():
            worker.send_bytes(b"")
        process.join()
        worker.close()


def _work(job: Job, connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *details: sys.exit(1))
    Thread(target=_end_with_parent, daemon=True).start()
    with judge_for(job) as judge:
        while message := connection.recv_bytes():
            connection.send_bytes(msgpack.encode(judge.grade(msgpack.decode(message))))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
