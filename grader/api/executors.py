"""What an executor grades with."""

from grader.base.folders import put
from grader.base.threads import ONE_THREAD
from grader.judge.pace import Pace, Timed, run_timed
from grader.judge.pool import Pool, judge_for
from grader.judge.workers import Worker, WorkerDied
from grader.sandbox.prestart import head_start

__all__ = ["ONE_THREAD", "Pace", "Pool", "Timed", "Worker", "WorkerDied", "head_start", "judge_for", "put", "run_timed"]
