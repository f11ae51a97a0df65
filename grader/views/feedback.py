"""A result as text. Each line has a style, which the terminal colours and a file ignores."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from grader.base.measures import Measured
from grader.base.numbering import numbered, possible_points
from grader.base.results import CheckResult, ProblemResult, Result
from grader.base.words import plural

StyledLine = tuple[str, str]
"""A style ("pass", "fail", "wait", "hint", "faint", "total" or ""), and the text."""

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
SIGNS = {"pass": "✓", "fail": "✗", "wait": "…"}


def printable(text: str) -> str:
    """Return the text with each control character spelt out, so that it cannot drive a terminal."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def points(score: float, possible: float, separator: str = "/") -> str:
    return f"{round(score, 2):g}{separator}{round(possible, 2):g}"


def check_points(check: CheckResult, separator: str = "/") -> str:
    """Return a check's score, or what it is worth if it is not judged yet. A check without points gives ""."""
    if not (check.possible or check.score):
        return ""
    return _in_words(check.possible) if check.pending else points(check.score, check.possible, separator)


def subtotal(problems: Collection[ProblemResult], separator: str = "/") -> str:
    """Return the score of one problem or of several, out of their points."""
    score, pending = sum(problem.score for problem in problems), sum(problem.pending for problem in problems)
    if all(problem.extra_credit for problem in problems):
        judged = sum(problem.possible for problem in problems) - pending
        return ", ".join([*_standing(score, judged, pending, separator), "extra credit"])
    return ", ".join(_standing(score, possible_points(problems) - _pending_of_possible(problems), pending, separator))


def total(result: Result, separator: str = "/") -> list[str]:
    """Return the phrases that give a graded submission's score, the chief one first."""
    assert result.score is not None
    if result.overridden:
        return [points(result.score, result.possible, separator)]
    problems = result.problems.values()
    phrases = _standing(result.score, result.possible - _pending_of_possible(problems), result.pending, separator)
    if extra := round(sum(problem.score for problem in problems if problem.extra_credit), 2):
        phrases.insert(1, f"with {extra:g} of extra credit")
    return phrases


def _standing(score: float, judged: float, pending: float, separator: str) -> list[str]:
    """Return a score out of the points that are judged, and then the points that are not, which are never zeros."""
    if not pending:
        return [points(score, judged, separator)]
    waiting = f"{_in_words(pending)} not yet judged"
    return [f"{points(score, judged, separator)} so far", f"and {waiting}"] if score or round(judged, 2) else [waiting]


def _pending_of_possible(problems: Collection[ProblemResult]) -> float:
    return sum(problem.pending for problem in problems if not problem.extra_credit)


def _in_words(amount: float) -> str:
    amount = round(amount, 2)
    return f"{amount:g} {plural('point', amount)}"


def lines(result: Result) -> Iterator[StyledLine]:
    if result.score is None:
        cause = (
            "could not be read" if result.status == "unreadable" else "could not be graded, through no fault of yours"
        )
        yield "fail", f"This submission {cause}. {result.message}"
        return
    width = max(map(len, result.problems), default=0)
    for item in numbered(result.problems):
        if item.title:
            yield "total", f"{item.title}  {subtotal(item.problems.values())}"
        for name, problem in item.problems.items():
            margin, letter = ("  ", f"({problem.letter}) ") if item.title else ("", "")
            yield problem.state, f"{margin}{SIGNS[problem.state]} {letter}{name:<{width}}  {subtotal([problem])}"
            yield from _indented(details(problem), f"{margin}    ")
    if result.notes:
        yield "", ""
    yield from (("faint", f"Note: {note}") for note in result.notes)
    yield "", ""
    yield "total", f"Score: {', '.join(total(result))}"


def details(problem: ProblemResult) -> Iterator[StyledLine]:
    """Yield what there is to say about a problem besides its marks."""
    if problem.reading:
        yield "faint", f"Read as: {problem.reading.text}"
    yield from (("", f"Measured {each}") for each in problem.shown_measures)
    if problem.absent and problem.failures:
        yield from _failure(problem.failures[0], with_case=False)
    else:
        yield from _checks(problem)
    if problem.output:
        yield "faint", "Your code printed:"
        yield from _indented(iter([("faint", problem.output.rstrip())]), "  | ")
    if problem.hint:
        yield "hint", f"Hint: {problem.hint}"
    yield from (("faint", f"Note: {note}") for note in problem.notes)
    yield from (("faint", f"Staff comment on {pin.place}: {pin.text}") for pin in problem.pins)


def _checks(problem: ProblemResult) -> Iterator[StyledLine]:
    seen: set[object] = set()
    for check in problem.checks:
        if check.message or problem.failures:
            worth = check_points(check)
            yield check.state, f"{SIGNS[check.state]} {check.title}" + (f" ({worth})" if worth else "")
        if check.message and (check.message, check.where) not in seen:
            yield from _indented(_failure(check, with_case=not seen), "  ")
            seen.add((check.message, check.where))


def _failure(check: CheckResult, with_case: bool) -> Iterator[StyledLine]:
    yield "", check.message + (f" ({check.where})" if check.where else "")
    if check.values and with_case:
        yield (
            "faint",
            f"The smallest failing case is {'secret case' if check.secret else 'case'} {check.case}:",
        )
        width = max(map(len, check.values))
        for name, value in check.values.items():
            yield "", f"  {name:>{width}} = " + value.replace("\n", "\n" + " " * (width + 5))
        if check.replay:
            yield "faint", f"To load it: {check.replay}"


def _indented(inner: Iterator[StyledLine], margin: str) -> Iterator[StyledLine]:
    return ((style, margin + line) for style, text in inner for line in text.split("\n"))


def text(result: Result) -> str:
    return printable("".join(f"{line}\n" for _, line in lines(result)))


def record(student: str, result: Result, for_staff: bool = False) -> dict[str, Any]:
    """Return the line that `--json` prints."""
    problems = {
        name: {
            "score": problem.score,
            "possible": problem.possible,
            "pending": problem.pending,
            "mistake": problem.mistake or None,
            "checks": {check.name: None if check.pending else check.score for check in problem.checks},
            "feedback": printable("\n".join(line for _, line in details(problem))),
            **_arrangement(problem),
            **_measures(problem.measures if for_staff else problem.shown_measures),
        }
        for name, problem in result.problems.items()
    }
    head = {"student": student, "status": result.status, "score": result.score, "possible": result.possible}
    message = {"message": result.message} if result.message else {}
    return {**head, **message, "pending": result.pending, "problems": problems, "notes": result.notes}


def _arrangement(problem: ProblemResult) -> dict[str, Any]:
    fields = {"exercise": problem.exercise, "part": problem.letter, "extra_credit": problem.extra_credit}
    return {key: value for key, value in fields.items() if value}


def _measures(measures: list[Measured]) -> dict[str, Any]:
    return {"measures": {each.measure.name: each.value for each in measures}} if measures else {}
