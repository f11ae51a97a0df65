"""The default executor: a judge for each core of this machine."""

from grader import hookimpl
from grader.execution import Executor, Job


@hookimpl(trylast=True)
def grader_executor(job: Job) -> Executor | None:
    if job.cluster:
        return None
    from grader.judge.pool import Pool

    return Pool(job).grade
