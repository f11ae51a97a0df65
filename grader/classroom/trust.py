"""Tells the download of another assignment from this one's, by how few of its submissions answer anything."""

from grader.base.results import ProblemResult, Result
from grader.classroom.gradebook import Gradebook
from grader.classroom.intake import Delivery
from grader.classroom.records import Trust

LEAST_SHARE = 0.25
"""Some students keep last week's answers in this week's file, so a wrong download need not answer nothing at all."""
ENOUGH_TO_TELL = 3


def judge_download(book: Gradebook, delivery: Delivery, grading: str) -> Trust:
    """Decide how far a download can be trusted. The delivery's work must have its results under `grading`."""
    if book.store.attempts.is_trusted(delivery.digest):
        return "trusted"
    digests = {attempt.digest for attempt in delivery.attempts}
    answering, blank = set(), set()
    for digest in digests:
        result = book.store.results.get(grading, digest)
        if result and (result.status == "error" or answers_something(result)):
            answering.add(digest)
        elif result and result.status == "graded" and not result.no_code:
            blank.add(digest)
        if len(answering) >= LEAST_SHARE * len(digests):
            return "trusted"

    silent = [attempt for attempt in delivery.attempts if attempt.digest not in answering]
    if answering and len(answering) >= LEAST_SHARE * len(answering | blank):
        return "trusted"  # The others cannot be read or have no code, which staff are told.
    if sum(attempt.digest in blank for attempt in silent) >= ENOUGH_TO_TELL:
        return "rejected"
    held = book.entries(attempt.student for attempt in silent)
    return "rejected" if any(answers_something(record.result) for record in held) else "doubted"


def answers_something(result: Result) -> bool:
    """Say whether a result shows any answer.

    An answer that staff have still to look for counts only if the set has no problem that the checks mark.
    """
    automatic = [part for part in result.problems.values() if not part.pending]
    if not automatic:
        return result.status == "graded"
    return any(_is_answered(part) for part in result.problems.values())


def _is_answered(part: ProblemResult) -> bool:
    if part.pending == part.possible > 0:
        return bool(part.text or part.code or part.figures)
    return not part.absent
