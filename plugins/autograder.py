"""What runs inside a Gradescope autograder: grades one submission and writes results.json."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.base.errors import GraderError, Unreadable
from grader.base.results import ProblemResult, Result
from grader.judge.grading import Judge
from grader.judge.recording import open_key
from grader.sets.loading import ProblemSet, load
from grader.submissions import read
from grader.views.feedback import details, printable, text

DEFAULT_MB = 768
RESERVED_MB = {False: 256, True: 560}
"""For the judge, the template and the replies: without torch, and with it."""


def main(root: Path, name: str) -> None:
    try:
        report = _report(root, load(root / "source/course/problems" / name))
    except Unreadable as cause:
        report = _ungraded(Result("unreadable", None, 0, message=str(cause)))
    except GraderError as cause:
        print(cause, file=sys.stderr)  # which only staff see
        report = _ungraded(Result("error", None, 0, message="Tell the course staff."))
    partial = root / "results/partial.json"
    partial.write_text(json.dumps({"output_format": "text", "stdout_visibility": "hidden", **report}))
    partial.replace(root / "results/results.json")


def _report(root: Path, problem_set: ProblemSet) -> dict[str, Any]:
    """The visible half comes from a run that never saw a secret case or a staff-only check."""
    files = read(root / "submission")
    _fit_memory(problem_set)
    hidden = [root / "source", root / "results", root / "submission", root / "submission_metadata.json"]
    with Judge(problem_set, hidden=[path for path in hidden if path.exists()], staff=False) as judge:
        public = judge.grade(files)
        judge.key, judge.staff = open_key(problem_set, (root / "source/secret.txt").read_text().strip()), True
        final = judge.grade(files) if public.status == "graded" else public
    if final.status != "graded":
        return _ungraded(final)
    shown = [
        _test(f"{name}: public cases", problem, "visible", 0, 0)
        | ({"status": "failed"} if problem_set.problems[name].kind == "written" else {})
        for name, problem in public.problems.items()
        if not problem.text  # a written answer is shown only if it is missing
    ]
    marked = [
        _test(name, problem, "after_published", problem.score, round(problem.possible - by_hand, 6))
        for name, problem in final.problems.items()
        if (by_hand := problem.possible * (problem_set.problems[name].kind == "written")) < problem.possible
    ]
    notes = ["These are the public cases. Your marks also depend on secret ones.", *public.notes]
    return {"output": printable("\n".join(notes)), "tests": shown + marked}


def _test(name: str, problem: ProblemResult, visibility: str, score: float, possible: float) -> dict[str, Any]:
    return {
        "name": name,
        "score": score,
        "max_score": possible,
        "status": "failed" if problem.failures else "passed",
        "output": printable("\n".join(line for _, line in details(problem))),
        "visibility": visibility,
    }


def _ungraded(result: Result) -> dict[str, Any]:
    """It has no score anywhere, so that it cannot pass for a zero."""
    return {"output": text(result), "tests": [{"name": "Not graded", "status": "failed", "output": text(result)}]}


def _fit_memory(problem_set: ProblemSet) -> None:
    """Gradescope kills a container that outgrows its memory, so a greedy answer must be stopped before that."""
    total = DEFAULT_MB
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            megabytes = int(Path("/sys/fs/cgroup", limit).read_text()) >> 20
            total = megabytes if megabytes <= 8192 else total  # a larger one is the host's, not the container's
    settings = problem_set.settings
    room = total - RESERVED_MB[any(name.startswith("torch") for name in settings.requires)]
    limits = settings.limits
    limits = replace(limits, memory_mb=min(limits.memory_mb, room), reply_mb=min(limits.reply_mb, total // 48))
    problem_set.settings = replace(settings, limits=limits)


if __name__ == "__main__":
    os.umask(0o022)
    main(Path(sys.argv[1]), sys.argv[2])
