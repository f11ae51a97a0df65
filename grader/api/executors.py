"""What an executor grades with."""

from grader.base.folders import put
from grader.base.threads import ONE_THREAD
from grader.judge.pool import Pool, judge_for, keep_off_stdout
from grader.sandbox.prestart import head_start

__all__ = ["ONE_THREAD", "Pool", "head_start", "judge_for", "keep_off_stdout", "put"]
