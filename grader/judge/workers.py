"""Worker processes, each of which does one piece of work at a time. All parallel work is done in them."""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any, NoReturn, TypeVar, cast

from grader.base.errors import GraderError

Label = TypeVar("Label")
Item = tuple[Label, tuple[Any, ...]]
"""A piece of work: a label that stays in the parent, and the arguments for the worker's function."""
Service = Callable[[], AbstractContextManager[Callable[..., Any]]]
"""Called once in each worker, it gives the function that does the work. It must be possible to pickle it."""

CLEANING_SECONDS = 10
"""How long a worker that is told to end may take to remove its processes and files."""


class WorkerDied(Exception):
    """A worker's process ended before it had answered."""


class _Terminated(BaseException):
    """Ends a worker. It is no `SystemExit`, because the judge catches those from the answers that it calls."""


class Worker:
    """One process, which ends when its parent does, or after `idle_seconds` without work.

    It is forked where that is safe, and so shares what the parent has prepared. A parent that runs other threads
    must ask for a `fresh` interpreter.
    """

    def __init__(self, service: Service, fresh: bool = False, idle_seconds: float | None = None) -> None:
        context: Any = multiprocessing.get_context("spawn" if fresh or sys.platform != "linux" else "fork")
        self.connection, theirs = context.Pipe()
        self.busy = False
        self._process = context.Process(target=_serve, args=(service, theirs, idle_seconds), daemon=True)
        multiprocessing.current_process().daemon = (
            False  # A daemon, such as a cluster's worker, may not start processes.
        )
        gc.freeze()
        self._process.start()
        theirs.close()
        atexit.register(self.close)  # Ctrl+C can come at a moment when nothing else will close it.

    def send(self, arguments: tuple[Any, ...]) -> None:
        self.busy = True
        with suppress(OSError):  # If it has died, `receive` says so.
            self.connection.send(arguments)

    def receive(self) -> Any:
        """Return what the function returned. Raises `WorkerDied`, or the `GraderError` that the worker raised."""
        try:
            outcome = self.connection.recv()
        except (EOFError, OSError):
            raise WorkerDied from None
        self.busy = False
        if isinstance(outcome, GraderError):
            raise outcome
        return outcome

    def call(self, *arguments: Any) -> Any:
        self.send(arguments)
        return self.receive()

    def close(self) -> None:
        if self.connection.closed:
            return
        if self.busy:
            self._process.terminate()
        else:
            with suppress(OSError):
                self.connection.send(None)
        self._process.join(CLEANING_SECONDS)
        self._process.kill()
        self._process.join()
        self.connection.close()
        atexit.unregister(self.close)


def map_in_workers(service: Service, items: Iterable[Item[Label]], jobs: int | None) -> Iterator[tuple[Label, Any]]:
    """Yield each item's label with its outcome, in any order. `jobs` is by default the number of cores.

    An item whose worker dies is given to a new one. If that dies too, the outcome is None.
    """
    waiting, size = iter(items), jobs or cores()
    following = next(waiting, None)
    workers: dict[Any, Worker] = {}
    running: dict[Worker, Item[Label]] = {}
    replacements: set[Worker] = set()
    done: list[tuple[Label, Any]] = []

    def give(item: Item[Label], worker: Worker | None = None) -> Worker:
        worker = worker or Worker(service)
        workers[worker.connection], running[worker] = worker, item
        worker.send(item[1])
        return worker

    try:
        while following or running or done:
            while following and len(running) < size:
                give(following, next((worker for worker in workers.values() if not worker.busy), None))
                following = next(waiting, None)
            yield from done  # Only now, so that no worker waits while results are stored.
            done = []
            for connection in wait([worker.connection for worker in running]) if running else ():
                worker = workers[connection]
                item = running.pop(worker)
                try:
                    done.append((item[0], worker.receive()))
                except WorkerDied:
                    workers.pop(connection).close()
                    if worker in replacements:
                        done.append((item[0], None))
                    else:
                        replacements.add(give(item))
                replacements.discard(worker)
    finally:
        for worker in workers.values():
            worker.close()


def plain_service(function: Callable[..., Any]) -> Service:
    """Return the service of a function that needs nothing set up or cleaned away."""
    return cast(Service, partial(nullcontext, function))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _serve(service: Service, connection: Connection, idle_seconds: float | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _terminate)
    gc.set_threshold(2000)  # This is lower than the command's, because a judge's garbage may hold large arrays.
    multiprocessing.current_process().daemon = False  # A check or a reference may start processes.
    os.dup2(2, 1)  # Checks may print, and so does LAPACK, while the parent's output may be JSON.
    if sys.platform == "linux":  # Each reply then waits for the next, and does not take the student's core away.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(_Terminated):
        try:
            with service() as work:
                while (arguments := _next_arguments(connection, idle_seconds)) is not None:
                    connection.send(work(*arguments))
                signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Nothing may cut the cleaning short.
        except GraderError as error:
            connection.send(error)


def _next_arguments(connection: Connection, idle_seconds: float | None) -> tuple[Any, ...] | None:
    with suppress(EOFError, OSError):
        if idle_seconds is None or connection.poll(idle_seconds):
            return connection.recv()
    return None


def _terminate(*details: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise _Terminated


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(CLEANING_SECONDS)
        os._exit(1)
