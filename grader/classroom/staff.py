"""What staff write into a gradebook. After a change, `publish` refreshes grades.csv and the feedback."""

import math
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from grader.classroom.gradebook import Gradebook, to_json
from grader.classroom.marks import number
from grader.classroom.records import TOTAL, Mark, RubricItem, now
from grader.errors import GraderError


def give_mark(
    book: Gradebook,
    students: Iterable[str],
    problem: str,
    mark: Mark | None,
    *,
    seen: Mapping[str, str] | None = None,
) -> None:
    """Give these students one mark for a problem or `TOTAL`, or with None remove theirs: all, or on error none.

    `seen` holds each student's digest as the marker saw it, so that work which `grade` has replaced
    meanwhile is flagged. Teammates are not added: see `Gradebook.teammates`.
    """
    with book.transaction():
        if mark:
            _validate(book, problem, mark)
        time = now()
        for student in students:
            entry = book.entry(student)
            digest = (seen or {}).get(student, entry.digest)
            value = to_json(replace(mark, digest=digest, time=time)) if mark else None
            book.db.execute("INSERT INTO marks VALUES (NULL, ?, ?, ?)", (student, problem, value))


def save_rubric_item(
    book: Gradebook, problem: str, text: str, points: float, *, id: int | None = None
) -> RubricItem:
    """Add an item, or change item `id` for everyone who has it."""
    possible = _possible(book, problem)
    if problem == TOTAL or not text.strip() or not abs(points) <= possible:
        raise GraderError(f"A rubric item needs a problem, some text, and points within ±{number(possible)}.")
    if id is None:
        id = book.db.execute("INSERT INTO rubric VALUES (NULL, ?, ?, ?)", (problem, text, points)).lastrowid
        assert id is not None
    elif not book.db.execute(
        "UPDATE rubric SET text = ?, points = ? WHERE id = ? AND problem = ?", (text, points, id, problem)
    ).rowcount:
        raise GraderError(f"The rubric of {problem} has no item {id}.")
    return RubricItem(id, problem, text, points)


def remove_rubric_item(book: Gradebook, id: int) -> None:
    """Take an item from everyone. A written answer that had no other item is unmarked again."""
    book.db.execute("DELETE FROM rubric WHERE id = ?", (id,))


def _possible(book: Gradebook, problem: str) -> float:
    outline = book.outline
    if problem == TOTAL:
        return outline.possible
    if problem not in outline.problems:
        raise GraderError(f"{outline.name} has no problem {problem!r}. It has {', '.join(outline.problems)}.")
    return outline.problems[problem].possible


def _validate(book: Gradebook, problem: str, mark: Mark) -> None:
    possible = _possible(book, problem)
    if mark.score is not None and not (math.isfinite(mark.score) and 0 <= mark.score <= possible):
        raise GraderError(f"Give {problem or 'the total'} a score from 0 to {number(possible)}.")
    items = {item.id for item in book.rubric().values() if item.problem == problem}
    if not items.issuperset(mark.items) or len(set(mark.items)) < len(mark.items):
        raise GraderError(f"Give each item once, and only from the rubric of {problem or 'a problem'}.")
