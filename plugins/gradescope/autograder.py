"""What runs inside a Gradescope autograder: grades one submission and writes results.json."""

import json
import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from grader.api import Assignment, GraderError, ProblemResult, Result, Unreadable, open_assignment
from grader.api.frontends import (
    best_attempt,
    feedback_text,
    finish_within,
    printable,
    problem_feedback,
    read_submission,
)
from grader.execution import Files, Job

DEFAULT_MB = 768
RESERVED_MB, RESERVED_MB_WITH_TORCH = 256, 560
"""The memory that is set aside for the judge, the template and the replies."""
TOTAL_SHARE = 0.9
"""Grading ends when this share of the timeout has passed. The rest is for the container's start and the last checks."""
PUBLIC_SHARE = 0.05
"""The share of the timeout that the marks leave for the run on the public cases."""
SHORT_OF_TIME = (
    "The autograder's time for the whole submission ran short, so this did not get the set's full time limit."
)
FOR_STAFF = (
    "For staff: the autograder's timeout of {timeout:g} s, and not the set's own limits, stopped some of this code. "
    "The marks may be too low. Raise the timeout, release again with --timeout-minutes and "
    "rerun, or use `grader grade`."
)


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
    unfinished = root / "results/partial.json"
    unfinished.write_text(json.dumps({"output_format": "text", "stdout_visibility": "hidden", **report}))
    unfinished.replace(root / "results/results.json")


def _report(root: Path, assignment: Assignment, began: float, timeout: float) -> dict[str, Any]:
    """Return what results.json holds.

    The visible half comes from a run that never saw a secret case or a staff-only check.
    """
    files = read_submission(root / "submission")
    private = [root / "source", root / "results", root / "submission", root / "submission_metadata.json"]
    hidden = tuple(path for path in private if path.exists())
    job = Job(set=str(assignment.path), secret=None, staff=False, hidden=hidden, caps=_caps(assignment))
    secret = (root / "source/secret.txt").read_text().strip()

    final, public = _grade_twice(assignment, files, job, secret, began, timeout)
    if final.status != "graded":
        print(final.message, file=sys.stderr)
        hushed = Result("error", None, 0, message="Tell the course staff.")  # The message may tell of a secret case.
        return _ungraded(hushed if public.status == "graded" else public)
    headings = assignment.outline().problems
    shown = [
        _test(f"{_title(name, problem)}: public cases", _without_points(problem), "visible", 0, 0)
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
    if any(problem.short_of_time for problem in final.problems.values()):
        notes.append(FOR_STAFF.format(timeout=timeout))
    report = {"output": printable("\n".join(filter(None, notes))), "tests": shown + marked, **_measures(final)}
    return report if shown or marked else report | {"score": 0}


def _grade_twice(
    assignment: Assignment, files: Files, job: Job, secret: str, began: float, timeout: float
) -> tuple[Result, Result]:
    """Return the result that gives the marks, and then that of the public cases, which gets the time that is left."""
    with finish_within(began + (TOTAL_SHARE - PUBLIC_SHARE) * timeout - time.monotonic()) as deadline:
        with assignment.judge(replace(job, secret=secret, staff=True)) as judge:
            final = best_attempt(partial(judge.grade, files), deadline)
        deadline.end += PUBLIC_SHARE * timeout
        if deadline.left < PUBLIC_SHARE * timeout / 2:  # Starting a judge cannot be cut short.
            return final, Result("graded", 0, 0, notes=["No time was left to show the public cases."])
        with assignment.judge(job) as judge:
            return final, best_attempt(partial(judge.grade, files), deadline)


def _without_points(problem: ProblemResult) -> ProblemResult:
    checks = [structs.replace(check, score=0, possible=0) for check in problem.checks]
    return structs.replace(problem, checks=checks)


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
    lines = [line for _, line in problem_feedback(problem)]
    return {
        "name": name,
        "score": score,
        "max_score": possible,
        "status": "failed" if problem.failures else "passed",
        "output": printable("\n".join([*lines, f"Note: {SHORT_OF_TIME}"] if problem.short_of_time else lines)),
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
