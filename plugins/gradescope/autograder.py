"""What runs inside a Gradescope autograder: grades one submission and writes results.json."""

import faulthandler
import json
import os
import re
import sys
import time
from collections.abc import Callable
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
from grader.execution import Job

DEFAULT_MB = 768
RESERVED_MB, RESERVED_MB_WITH_TORCH = 256, 560
"""The memory that is set aside for the judge, the template and the replies."""
TOTAL_SHARE = 0.9
"""Grading ends when this share of the timeout has passed. The rest is for the container's start and the last checks."""
LAST_SHARE = 0.96
"""At this share the process ends, whatever it is doing, and the last results that it wrote stand."""
PUBLIC_SHARE = 0.05
"""The share of the timeout that the marks leave for the run on the public cases."""
SHORT_OF_TIME = (
    "The autograder's time for the whole submission ran short, so this did not get the set's full time limit."
)
TIME_FOR_STAFF = (
    "The autograder's timeout of {timeout:g} s, and not the set's own limits, stopped some of this code, so the marks "
    "may be wrong. Raise the timeout, release again with --timeout-minutes and rerun, or use `grader grade`."
)
MEMORY_FOR_STAFF = (
    "This code ran out of memory, of which the container may have allowed less than the set does, so the marks may "
    "be too low. Raise the container's memory and rerun, or use `grader grade`."
)
NO_PUBLIC_RUN = Result("graded", 0, 0, notes=["No time was left to show the public cases."])

Report = dict[str, Any]
"""What results.json holds."""


def main(root: Path, name: str, timeout: float) -> None:
    """Grade one submission. `timeout` is the number of seconds after which Gradescope discards the run, and gives 0."""
    began = time.monotonic() - time.process_time()  # The imports have taken that long.
    write = partial(_write, root / "results")
    try:
        _grade(root, name, began, timeout, write)
    except Unreadable as cause:
        write(_ungraded(Result("unreadable", None, 0, message=str(cause))))
    except GraderError as cause:
        print(cause, file=sys.stderr)  # which only staff see
        write(_ungraded(Result("error", None, 0, message="Tell the course staff.")))


def _write(folder: Path, report: Report) -> None:
    unfinished = folder / "partial.json"
    unfinished.write_text(json.dumps({"output_format": "text", "stdout_visibility": "hidden", **report}))
    unfinished.replace(folder / "results.json")


def _grade(root: Path, name: str, began: float, timeout: float, write: Callable[[Report], None]) -> None:
    """Work out the marks, and then run the public cases in the time that is left. Write a report after each attempt.

    The deadline holds only student code. A slow check, reference or import is ended by a thread that needs no GIL.
    """
    faulthandler.dump_traceback_later(max(began + LAST_SHARE * timeout - time.monotonic(), 0.01), exit=True)
    assignment = open_assignment(root / "source/course" / name)
    files = read_submission(root / "submission")
    private = [root / "source", root / "results", root / "submission", root / "submission_metadata.json"]
    hidden = tuple(path for path in private if path.exists())
    caps = _caps(assignment)
    job = Job(set=str(assignment.path), secret=None, staff=False, hidden=hidden, caps=caps)
    secret = (root / "source/secret.txt").read_text().strip()
    doubts: list[str] = []

    def keep_marks(result: Result) -> None:
        doubts[:] = [TIME_FOR_STAFF.format(timeout=timeout)] if deadline.cuts else []
        if _lacked_memory(result, caps):
            doubts.append(MEMORY_FOR_STAFF)
        write(_report(assignment, result, NO_PUBLIC_RUN, doubts))

    with finish_within(began + (TOTAL_SHARE - PUBLIC_SHARE) * timeout - time.monotonic()) as deadline:
        with assignment.judge(replace(job, secret=secret, staff=True)) as judge:
            final = best_attempt(partial(judge.grade, files), deadline, keep_marks)
        deadline.end += PUBLIC_SHARE * timeout
        if deadline.left >= PUBLIC_SHARE * timeout / 2:
            with assignment.judge(job) as judge:
                grade = partial(judge.grade, files)
                best_attempt(grade, deadline, lambda public: write(_report(assignment, final, public, doubts)))


def _lacked_memory(result: Result, caps: dict[str, float]) -> bool:
    """Say whether the feedback tells of a limit that the container set. A result keeps no other sign of that."""
    failures = [check.message for problem in result.problems.values() for check in problem.failures]
    notes = [note for problem in result.problems.values() for note in (problem.hint, *problem.notes)]
    sizes = "|".join(f"{size:g}" for size in caps.values())
    return bool(failures and re.search(f"limit of ({sizes}) MB|MemoryError", " ".join(failures + notes + result.notes)))


def _report(assignment: Assignment, final: Result, public: Result, doubts: list[str]) -> Report:
    """Return the report of both runs, with any reasons for staff to doubt the marks.

    All that is visible before the grades are published comes from `public`, which saw no secret case.
    """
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
    report = {"output": printable("\n".join(filter(None, notes))), "tests": shown + marked, **_measures(final)}
    if doubts:
        warning = {"name": "For staff: check these marks", "score": 0, "max_score": 0, "status": "failed"}
        report["tests"] = [warning | {"output": "\n".join(doubts), "visibility": "after_published"}, *shown, *marked]
    return report if shown or marked else report | {"score": 0}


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
