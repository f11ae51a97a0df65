"""The client's half of grading on a Dask cluster. `node` runs on each worker."""

import logging
import secrets
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice
from typing import Any

import click
import distributed

from grader.api import GraderError, Result, open_assignment
from grader.execution import Files, Job

from . import node

PATIENCE = 10
"""Seconds to wait for the scheduler."""


class Cluster:
    """Each worker that passes `node.admit` gains a resource that this run's tasks need, so no other gets one."""

    def __init__(self, job: Job) -> None:
        assignment = open_assignment(job.set)
        self.possible = assignment.outline().possible
        path = assignment.path.relative_to(assignment.root).as_posix()
        files = {name: file.read_bytes() for name, file in assignment.files.items()}
        self.order = node.Order(f"grader-{secrets.token_hex(8)}", job, assignment.version, path, files)
        self.admitted: dict[str, bool] = {}
        self.threads = 0
        self.looked = 0.0
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self.client: Any = distributed.Client(job.cluster, timeout=PATIENCE)
        except (OSError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise GraderError(f"Cannot reach a Dask scheduler at {job.cluster} ({cause}). Check the address.") from None
        self._look()

    def grade(self, submissions: Iterable[tuple[str, Files]]) -> Iterator[tuple[str, Result]]:
        waiting, token = iter(submissions), self.order.token
        running: dict[Any, str] = {}
        try:
            while True:
                room = (self.order.job.jobs or 3 * self.threads + 1) - len(running)
                for key, files in islice(waiting, max(room, 0)):
                    running[self.client.submit(node.grade, token, files, resources={token: 1}, pure=False)] = key
                if not running:
                    return
                with suppress(distributed.TimeoutError):
                    distributed.wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in running if future.done()]:
                    yield running.pop(future), self._result(future)
                if time.monotonic() > self.looked + 1:
                    self._look()
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise GraderError("The Dask scheduler was lost. Finished results are kept: run this again.") from None
        finally:
            with suppress(Exception):
                self.client.cancel(list(running))
                self.client.run(node.release, token, on_error="ignore")
            self.client.close()

    def _result(self, future: Any) -> Result:
        if future.status == "cancelled":
            raise CancelledError
        if error := future.exception():
            return Result("error", None, self.possible, message=f"The worker failed: {type(error).__name__}.")
        return future.result()

    def _look(self) -> None:
        """Admit or refuse each worker that is new."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"]
        if new := [address for address in workers if address not in self.admitted]:
            for address, refusal in self.client.run(node.admit, self.order, workers=new, on_error="return").items():
                self.admitted[address] = not refusal
                if refusal:
                    click.echo(f"Refused the worker {workers[address]['name']}: {refusal}", err=True)
        if workers and not any(self.admitted.values()):
            raise GraderError("Every worker was refused. Install this version of the grader and its plugins on them.")
        threads = sum(worker["nthreads"] for address, worker in workers.items() if self.admitted.get(address))
        if not threads and (self.threads or not self.looked):
            click.echo("Waiting for workers to join.", err=True)
        self.threads, self.looked = threads, time.monotonic()
