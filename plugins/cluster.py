"""The client's half of grading on a Dask cluster. `node` runs on each worker."""

import logging
import secrets
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib import metadata
from itertools import chain, islice
from typing import Any, NamedTuple

import click
import distributed

from grader.api import Assignment, GraderError, Result, open_assignment
from grader.api.executors import Pace, Timed
from grader.execution import Files, Job

from . import node

TIMEOUT = 10
"""Seconds to wait for the scheduler, or for a finished result."""
LIBRARIES = "cvxpy matplotlib mpmath numba numpy pandas scikit-learn scipy seaborn sympy torch torchvision".split()  # noqa: SIM905
"""What answers often import. Every worker must have the client's versions of these, and of what the set requires."""


class Task(NamedTuple):
    key: str
    files: Files
    patience: float
    """The seconds after which it is set aside."""
    workers: frozenset[str] = frozenset()
    """The addresses of the workers that may run it."""


class Cluster:
    """Sends each submission to the workers that have passed `node.admit`, and sends it again if they are all lost."""

    def __init__(self, job: Job) -> None:
        assignment = open_assignment(job.set)
        self.possible = assignment.outline().possible
        self.order = node.Order(
            token=secrets.token_hex(8),
            job=job,
            version=assignment.version,
            libraries=node.versions(_libraries(assignment)),
            path=assignment.path.relative_to(assignment.root).as_posix(),
            files={name: file.read_bytes() for name, file in assignment.files.items()},
        )
        self.admitted: dict[str, int] = {}
        """The number of threads of each admitted worker that is still there, by its address."""
        self.refused: set[str] = set()
        self.ever_admitted = self.said_waiting = False
        self.looked = 0.0
        _silence_dask()
        try:
            self.client: Any = distributed.Client(job.cluster, timeout=TIMEOUT)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise GraderError(f"Cannot reach a Dask scheduler at {job.cluster} ({cause}). Check the address.") from None
        self._look_at_workers()

    def grade(self, submissions: Iterable[tuple[str, Files]]) -> Iterator[tuple[str, Result]]:
        running: dict[Any, Task] = {}
        pace = Pace(self.order.job)
        tasks = (Task(key, files, patience) for (key, files), patience in pace.allot(submissions))
        try:
            yield from pace.finished(self._grade(tasks, running))
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise GraderError("The Dask scheduler was lost. Finished results are kept: run this again.") from None
        finally:
            with suppress(Exception):
                self.client.cancel(list(running))
                self.client.run(node.release, self.order.token, on_error="ignore")
            self.client.close()

    def _grade(self, waiting: Iterator[Task], running: dict[Any, Task]) -> Iterator[tuple[str, Timed]]:
        unsent = list(islice(waiting, 1))
        while unsent or running:
            most = self.order.job.jobs or 3 * sum(self.admitted.values()) + 1
            while unsent and self.admitted and len(running) < most:
                task = unsent.pop()._replace(workers=frozenset(self.admitted))
                options = {"workers": list(task.workers), "pure": False}
                running[self.client.submit(node.grade, self.order.token, task.files, task.patience, **options)] = task
                unsent = unsent or list(islice(waiting, 1))
            self._wait(list(running))
            for future, task in list(running.items()):
                if future.done() and (result := self._result(future)):
                    del running[future]
                    yield task.key, result
                elif future.done() or task.workers.isdisjoint(self.admitted):
                    del running[future]
                    future.cancel()
                    unsent.append(task)
            if time.monotonic() > self.looked + 1:
                self._look_at_workers()

    def _wait(self, futures: list[Any]) -> None:
        """Wait for a second, or until a future is done."""
        if not futures:
            time.sleep(1)
            return
        with suppress(distributed.TimeoutError):
            distributed.wait(futures, timeout=1, return_when="FIRST_COMPLETED")

    def _result(self, future: Any) -> Timed | None:
        """Return the result of a future that is done, or None if the submission must be sent again."""
        if future.status == "cancelled":
            raise CancelledError
        try:
            return future.result(timeout=TIMEOUT)
        except distributed.TimeoutError:  # The worker was lost, and took the result with it.
            return None
        except node.NotAdmitted as restarted:
            self.admitted.pop(restarted.args[0], None)
            return None
        except Exception as error:
            if future.status != "error":
                raise
            return Timed(Result("error", None, self.possible, message=f"The worker failed: {type(error).__name__}."), 0)

    def _look_at_workers(self) -> None:
        """Forget the workers that have gone, and admit or refuse each that is new."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        self.admitted = {address: threads for address, threads in self.admitted.items() if address in workers}
        self.refused &= workers.keys()
        if new := [address for address in workers if address not in self.admitted and address not in self.refused]:
            for address, refusal in self.client.run(node.admit, self.order, workers=new, on_error="return").items():
                if not refusal:
                    self.admitted[address], self.ever_admitted = workers[address]["nthreads"], True
                elif not isinstance(refusal, OSError):  # That comes from a worker that has died meanwhile.
                    self.refused.add(address)
                    click.echo(f"Refused the worker {workers[address]['name']}: {refusal}", err=True)
        if workers and self.refused == workers.keys() and not self.ever_admitted:
            raise GraderError("Every worker was refused. Give them this machine's grader, plugins and libraries.")
        if not self.admitted and not self.said_waiting:
            click.echo("Waiting for workers to join.", err=True)
        self.said_waiting, self.looked = not self.admitted, time.monotonic()


def _silence_dask() -> None:
    """Keep Dask's tracebacks from the TA. It gives some of its loggers a level of their own, so each is set."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL)


def _libraries(assignment: Assignment) -> list[str]:
    """Return the names of the distributions whose versions can decide a mark."""
    providers = metadata.packages_distributions()
    required = (providers.get(module.partition(".")[0], []) for module in assignment.required_modules())
    return sorted({*LIBRARIES, *chain.from_iterable(required)})
