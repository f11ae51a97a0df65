"""The executor for `grader grade --cluster`. Every `grade` loads this module, so the work is in `cluster`."""

from importlib.util import find_spec

from grader import hookimpl
from grader.base.errors import GraderError
from grader.execution import Executor, Job


@hookimpl
def grader_executor(job: Job) -> Executor | None:
    if not job.cluster:
        return None
    if not find_spec("distributed"):
        raise GraderError('--cluster needs Dask. In the project\'s folder, run: pip install ".[cluster]"')
    from .cluster import Cluster

    return Cluster(job).grade
