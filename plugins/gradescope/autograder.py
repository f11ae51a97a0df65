"""What runs inside a Gradescope autograder: grades one submission and writes results.json."""

import json
import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.api import Assignment, GraderError, ProblemResult, Result, Unreadable, open_assignment
from grader.api.frontends import feedback_text, finish_within, printable, problem_feedback, read_submission
from grader.execution import Job

DEFAULT_MB = 768
RESERVED_MB, RESERVED_MB_WITH_TORCH = 256, 560
"""The memory that is set aside for the judge, the template and the replies."""
MARKING_SHARE = 0.7
"""The run that gives the marks ends when this share of Gradescope's timeout has passed."""
TOTAL_SHARE = 0.9
"""The run on the public cases ends then. The rest is for the container's start and for the reference's own work."""


def main(root: Path, name: str, timeout: float) -> None:
    """Grade one submission. `timeout` is the number of seconds after which Gradescope discards the run, and gives 0."""
    began = time.monotonic()
    try:
        report = _report(root, open_assignment(root / "source/course" / name), began, timeout)
    except Unreadable as cause:
        report = _ungraded(Result("unreadable", None, 0, message=str(cause)))
    except GraderError as cause:
        print(cause, file=sys.stderr)  # which only staff see
        report = _ungraded(Result("error", None, 0, message="Tell the course staff."))
    partial = root / "results/partial.json"
    partial.write_text(json.dumps({"output_format": "text", "stdout_visibility": "hidden", **report}))
    partial.replace(root / "results/results.json")


def _report(root: Path, assignment: Assignment, began: float, timeout: float) -> dict[str, Any]:
    """Return what results.json holds.

    The visible half comes from a run that never saw a secret case or a staff-only check.
    """
    files = read_submission(root / "submission")
    private = [root / "source", root / "results", root / "submission", root / "submission_metadata.json"]
    hidden = tuple(path for path in private if path.exists())
    job = Job(set=str(assignment.path), secret=None, staff=False, hidden=hidden, caps=_caps(assignment))
    secret = (root / "source/secret.txt").read_text().strip()

    def grade(job: Job, share: float) -> Result:
        with finish_within(began + share * timeout - time.monotonic()), assignment.judge(job) as judge:
            return judge.grade(files)

    final = grade(replace(job, secret=secret, staff=True), MARKING_SHARE)
    public = grade(job, TOTAL_SHARE)
    if final.status != "graded":
        print(final.message, file=sys.stderr)
        hushed = Result("error", None, 0, message="Tell the course staff.")  # The message may tell of a secret case.
        return _ungraded(hushed if public.status == "graded" else public)
    headings = assignment.outline().problems
    shown = [
        _test(f"{_title(name, problem)}: public cases", problem, "visible", 0, 0)
        | ({"status": "failed"} if headings[name].by_hand else {})
        for name, problem in public.problems.items()
        if not problem.text  # a written answer is shown only if it is missing
    ]
    marked = [
        _test(
            _title(name, problem),
            problem,
            "after_published",
            problem.score,
            0 if problem.extra_credit else problem.possible,
        )
        for name, problem in final.problems.items()
        if not headings[name].by_hand
    ]
    notes = ["These are the public cases. Your marks also depend on secret ones.", *public.notes, public.message]
    report = {"output": printable("\n".join(notes).strip()), "tests": shown + marked, **_measures(final)}
    return report if shown or marked else report | {"score": 0}


def _title(name: str, problem: ProblemResult) -> str:
    part = f"{problem.exercise} ({problem.letter}) " if problem.exercise else ""
    return f"{part}{name}{' (extra credit)' if problem.extra_credit else ''}"


def _measures(result: Result) -> dict[str, Any]:
    """Return the leaderboard's entries.

    Students can see the leaderboard, so it has only the measures that they are shown. Staff get them all.
    """
    measured = {f"{name} {each.measure.name}": each for name, part in result.problems.items() for each in part.measures}
    leaderboard = [
        {"name": title, "value": each.value, "order": "desc" if each.measure.best == "highest" else "asc"}
        for title, each in measured.items()
        if each.measure.shown
    ]
    values = {title: each.value for title, each in measured.items()}
    return {"leaderboard": leaderboard, "extra_data": {"measures": values}} if measured else {}


def _test(name: str, problem: ProblemResult, visibility: str, score: float, possible: float) -> dict[str, Any]:
    return {
        "name": name,
        "score": score,
        "max_score": possible,
        "status": "failed" if problem.failures else "passed",
        "output": printable("\n".join(line for _, line in problem_feedback(problem))),
        "visibility": visibility,
    }


def _ungraded(result: Result) -> dict[str, Any]:
    """Return the report for work that has no score.

    Gradescope's format must have a score, so the text says that this one is no mark.
    """
    return {
        "score": 0,
        "output": f"Not graded: the 0 is not your mark.\n{feedback_text(result)}",
        "extra_data": {"graded": False},
        "tests": [{"name": "Not graded", "score": 0, "status": "failed", "output": feedback_text(result)}],
    }


def _caps(assignment: Assignment) -> dict[str, float]:
    """Gradescope kills a container that outgrows its memory, so a greedy answer must be stopped before that."""
    total = DEFAULT_MB
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            megabytes = int(Path("/sys/fs/cgroup", limit).read_text()) >> 20
            total = megabytes if megabytes <= 8192 else total  # a larger one is the host's, not the container's
    uses_torch = any(name.startswith("torch") for name in assignment.required_modules())
    room = total - (RESERVED_MB_WITH_TORCH if uses_torch else RESERVED_MB)
    return {"memory_mb": room, "reply_mb": total // 48}


if __name__ == "__main__":
    os.umask(0o022)
    main(Path(sys.argv[1]), sys.argv[2], 60 * float(sys.argv[3]))
