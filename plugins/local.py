"""The default executor: a judge for each core of this machine."""

from collections.abc import Iterable, Iterator

from grader import hookimpl
from grader.api import Judge, Result, open_assignment
from grader.execution import Executor, Files, Job


@hookimpl(trylast=True)
def grader_executor(job: Job) -> Executor | None:
    from grader.api.executors import Pool, head_start, judge_for  # A run with nothing to grade needs none of these.

    head_start(open_assignment(job.set).libraries)
    pool = Pool(job, _grade)
    died = Result("error", None, judge_for(job).possible, message="The judge's process died. Run `grade` again.")

    def grade(submissions: Iterable[tuple[str, Files]]) -> Iterator[tuple[str, Result]]:
        return ((key, result or died) for key, result in pool.map((key, (files,)) for key, files in submissions))

    return grade


def _grade(judge: Judge, files: Files) -> Result:
    return judge.grade(files)
