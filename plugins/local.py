"""The default executor: a judge for each core of this machine."""

from collections.abc import Iterable, Iterator

from grader import hookimpl
from grader.base.results import Result
from grader.execution import Executor, Files, Job
from grader.hooks import registry


@hookimpl(trylast=True)
def grader_executor(job: Job) -> Executor | None:
    if job.cluster:
        return None
    from grader.sandbox.prestart import head_start
    from grader.sets.guess import required

    head_start(required(registry.locate(job.set)))
    from grader.judge.grading import Judge
    from grader.judge.pool import Pool, judge_for

    pool = Pool(job, Judge.grade)
    died = Result("error", None, judge_for(job).set.possible, message="The judge's process died. Run `grade` again.")

    def grade(submissions: Iterable[tuple[str, Files]]) -> Iterator[tuple[str, Result]]:
        return ((key, result or died) for key, result in pool.map((key, (files,)) for key, files in submissions))

    return grade
