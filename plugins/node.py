"""What runs on a Dask worker. A judge must own its process, so each of the worker's threads starts one and keeps it."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread, main_thread
from typing import IO, Any

from grader.api import GraderError, Result, open_assignment
from grader.api.executors import ONE_THREAD, judge_for, keep_off_stdout, put
from grader.execution import Files, Job

IDLE_SECONDS = 600
"""After that a judge ends, in case its run was killed."""


@dataclass
class Order:
    token: str
    job: Job
    version: str
    path: str
    """Where the assignment is among its files."""
    files: Files


class Bench:
    """One judge's process."""

    def __init__(self, order: Order) -> None:
        command = [sys.executable, "-m", __name__]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD
        )
        if refusal := self.ask(order):
            self.close()
            raise GraderError(refusal)

    def ask(self, question: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        _send(question, self.process.stdin)
        return pickle.load(self.process.stdout)

    def close(self) -> None:
        self.process.communicate()


@dataclass
class Run:
    order: Order
    idle: list[Bench] = field(default_factory=list)


_runs: dict[str, Run] = {}


async def admit(order: Order, dask_worker: Any) -> None:
    """Raises if this worker would not grade exactly as the client's machine does."""
    import asyncio

    _runs[order.token] = Run(order, [await asyncio.to_thread(Bench, order)])
    await dask_worker.set_resources(**{order.token: dask_worker.state.nthreads})


def grade(token: str, files: Files) -> Result:
    run = _runs[token]
    try:
        bench = run.idle.pop()
    except IndexError:
        bench = Bench(run.order)
    if bench.process.poll() is not None:
        bench = Bench(run.order)
    result = bench.ask(files)
    run.idle.append(bench)
    if token not in _runs:
        bench.close()
    return result


def release(token: str) -> None:
    for bench in _runs.pop(token).idle if token in _runs else ():
        bench.close()


def _send(value: Any, stream: IO[bytes]) -> None:
    pickle.dump(value, stream)
    stream.flush()


def _listen(stream: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """When the worker hangs up or dies, the judge stops whatever it is doing."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(stream))
    signal.pthread_kill(main_thread().ident or 0, signal.SIGTERM)


def _prepared(order: Order, folder: Path) -> Job:
    put(order.files, folder)
    spec = str(folder / order.path)
    if open_assignment(spec).version != order.version:
        raise GraderError("It has another version of the grader or of a plugin.")
    shared = [path for path in order.job.hidden if os.path.exists(path)]
    return replace(order.job, set=spec, hidden=(folder, *shared))


def _serve() -> None:
    replies, inbox = os.fdopen(os.dup(1), "wb"), SimpleQueue[Any]()
    keep_off_stdout()
    signal.signal(signal.SIGTERM, lambda *details: sys.exit())
    Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), inbox), daemon=True).start()
    with TemporaryDirectory(prefix="grader-course-") as folder, ExitStack() as stack, suppress(Empty):
        try:
            judge = stack.enter_context(judge_for(_prepared(inbox.get(), Path(folder))))
            judge.try_process()
            _send(None, replies)
            while True:
                _send(judge.grade(inbox.get(timeout=IDLE_SECONDS)), replies)
        except GraderError as refusal:
            _send(str(refusal), replies)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # so that a hang-up does not cut the cleaning short


if __name__ == "__main__":
    _serve()
