"""What runs on a Dask worker. A judge must own its process, so each of the worker's threads starts one and keeps it."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import distributed

from grader.api import GraderError, open_assignment
from grader.api.executors import ONE_THREAD, Timed, Worker, WorkerDied, judge_for, put, run_timed
from grader.execution import Files, Job

IDLE_SECONDS = 600
"""A judge ends after this long without work, in case its run was killed."""
ABSENT = "none"


@dataclass
class Order:
    """All that a worker needs to grade for one run."""

    token: str
    job: Job
    version: str
    libraries: dict[str, str]
    """What `versions` gave on the client's machine."""
    path: str
    """Where the assignment is among its files."""
    files: Files


@dataclass
class OrderWorkers:
    order: Order
    idle: list[Worker] = field(default_factory=list)


class NotAdmitted(Exception):
    """The worker at this address knows nothing of the run, because it has been restarted since it was admitted."""


_runs: dict[str, OrderWorkers] = {}


def versions(distributions: Iterable[str]) -> dict[str, str]:
    """Return the versions of Python and of these libraries.

    The builds of one release, such as 2.2+cpu, count as one.
    """
    found = {"Python": "{}.{}".format(*sys.version_info)}
    for name in distributions:
        found[name] = ABSENT
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name).partition("+")[0]
    return found


async def admit(order: Order) -> None:
    """Raises `GraderError` if this worker would not grade exactly as the client's machine does."""
    here = versions(order.libraries.keys() - {"Python"})
    differences = [f"{name} {here[name]}, not {want}" for name, want in order.libraries.items() if here[name] != want]
    if differences:
        raise GraderError(f"Its libraries differ: it has {'; '.join(differences)}.")
    os.environ.update(ONE_THREAD)
    _runs[order.token] = OrderWorkers(order, [await asyncio.to_thread(_start_judge, order)])


def grade(token: str, files: Files, patience: float) -> Timed:
    if not (run := _runs.get(token)):
        raise NotAdmitted(distributed.get_worker().address)
    try:
        judge = run.idle.pop()
    except IndexError:
        judge = _start_judge(run.order)
    try:
        result = judge.call(files, patience)
    except WorkerDied:  # It was killed, or has been idle for too long.
        judge.close()
        judge = _start_judge(run.order)
        result = judge.call(files, patience)
    run.idle.append(judge)
    if token not in _runs:
        judge.close()
    return result


def release(token: str) -> None:
    for judge in _runs.pop(token).idle if token in _runs else ():
        judge.close()


def _start_judge(order: Order) -> Worker:
    judge = Worker(partial(_judging, order), fresh=True, idle_seconds=IDLE_SECONDS)
    try:
        judge.call(None, 0)
    except (GraderError, WorkerDied):
        judge.close()
        raise
    return judge


@contextmanager
def _judging(order: Order) -> Iterator[Callable[[Files | None, float], Timed | None]]:
    """Prepare a judge, in its own process.

    Given None for the files, its function only shows that the judge is ready.
    """
    with TemporaryDirectory(prefix="grader-course-") as folder, judge_for(_local_job(order, Path(folder))) as judge:
        judge.try_process()
        yield lambda files, patience: None if files is None else run_timed(judge.grade, patience, files)


def _local_job(order: Order, folder: Path) -> Job:
    """Write the assignment to a folder, and return the job with this machine's paths."""
    put(order.files, folder / "course")
    spec = str(folder / "course" / order.path)
    if open_assignment(spec).version != order.version:
        raise GraderError("It has another version of the grader or of a plugin.")
    shared = [path for path in order.job.hidden if os.path.exists(path)]
    return replace(order.job, set=spec, hidden=(folder, *shared))
