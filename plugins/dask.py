"""The executor for `grader grade --cluster`. Every `grade` loads this module, so the work is in `cluster`."""

from importlib.util import find_spec

import click

from grader import hookimpl
from grader.api import GraderError
from grader.execution import Executor, Job


@hookimpl
def grader_executor_options() -> list[click.Option]:
    return [click.Option(["--cluster"], metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")]


@hookimpl
def grader_executor(job: Job) -> Executor | None:
    if not job.cluster:
        return None
    if not find_spec("distributed"):
        raise GraderError('--cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"')
    from .cluster import Cluster

    return Cluster(job).grade
