"""What staff write into a gradebook. After a change, `publish` refreshes grades.csv and the feedback."""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Literal

from msgspec import json
from msgspec.structs import replace

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook, to_json
from grader.classroom.marks import number
from grader.classroom.publish import withdraw
from grader.classroom.records import TOTAL, Arrival, Extension, Mark, Policy, RubricItem, now
from grader.classroom.roster import Roster

Times = Literal["extensions", "arrivals"]


def give_mark(
    book: Gradebook,
    students: Iterable[str],
    problem: str,
    mark: Mark | None,
    *,
    seen: Mapping[str, str] | None = None,
) -> None:
    """Give all these students one mark for a problem or `TOTAL`, or with None remove theirs.

    `seen` holds each student's digest as the marker saw it, so that work which `grade` has replaced
    meanwhile is flagged. Teammates are not added: see `Gradebook.teammates`.
    """
    with book.transaction():
        if mark:
            _validate(book, problem, mark)
            mark = replace(mark, possible=_possible(book, problem), time=now())
        students = list(students)
        digests = {entry.student.id: entry.digest for entry in book.entries(students)}
        for student in students:
            if student not in digests:
                raise GraderError(f"No student has the id {student!r}.")
            digest = (seen or {}).get(student, digests[student])
            book.add_mark(student, problem, mark and replace(mark, digest=digest))


def save_rubric_item(book: Gradebook, problem: str, text: str, points: float, *, id: int | None = None) -> RubricItem:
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


def set_policy(book: Gradebook, policy: Policy) -> None:
    if not 0 <= policy.percent <= 100:
        raise GraderError("Give the cost of a day as a percentage from 0 to 100.")
    if policy.deadline and not policy.zone:
        given = [value.when for _, value in times(book)]
        rows = book.db.execute("SELECT submitted FROM handins WHERE submitted IS NOT NULL")
        if any(map(_zoned, given)) or any(_zoned(datetime.fromisoformat(text)) for (text,) in rows):
            raise GraderError(
                "This class's times have a time zone, so end the deadline with one: Europe/Berlin, +01:00, UTC."
            )
    book.put("policy", policy)


def times(book: Gradebook) -> Iterator[tuple[str, Extension | Arrival]]:
    """Each extension and time that staff gave, by the student's id or, if none is known, as typed."""
    for student, value in book.db.execute("SELECT * FROM extensions"):
        yield student, json.decode(value, type=Extension)
    for student, value in book.db.execute("SELECT * FROM arrivals"):
        yield student, json.decode(value, type=Arrival)


def set_time(book: Gradebook, table: Times, student: str, value: Extension | Arrival) -> None:
    """The student need not have handed in yet."""
    policy = book.policy
    if isinstance(value.when, datetime) and (not policy.deadline or _zoned(value.when) and not policy.zone):
        needed = "a deadline with a time zone" if _zoned(value.when) else "a deadline"
        raise GraderError(f"A date needs {needed}. Set it first, with `grader adjust DIR deadline`.")
    if isinstance(value, Arrival):
        value = replace(value, digest=next((entry.digest for entry in book.entries([student])), ""))
    book.db.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", (student, to_json(value)))


def remove_time(book: Gradebook, table: Times, student: str) -> None:
    if not book.db.execute(f"DELETE FROM {table} WHERE student = ?", (student,)).rowcount:
        raise GraderError(f"{student!r} has nothing to remove. `grader adjust DIR` lists what there is.")


def claim_times(book: Gradebook) -> list[str]:
    """Give students who have now handed in what was set for them earlier. Return the names still unknown."""
    unknown = []
    for table in ("extensions", "arrivals"):
        query = f"SELECT student FROM {table} WHERE student NOT IN (SELECT id FROM students)"
        if keys := [key for (key,) in book.db.execute(query)]:
            roster = Roster(book.students())
            for key in keys:
                if len(found := roster.candidates(key)) == 1:
                    book.db.execute(f"UPDATE OR IGNORE {table} SET student = ? WHERE student = ?", (*found, key))
                else:
                    unknown.append(key)
    return unknown


def forget(book: Gradebook, student: str) -> None:
    """Take a student out of the class. Their files and staff marks stay, in case they come back."""
    withdraw(book, book.entry(student).file)
    book.db.execute("DELETE FROM students WHERE id = ?", (student,))
    book.db.execute("DELETE FROM handins WHERE student = ?", (student,))


def _zoned(when: datetime | float) -> bool:
    return isinstance(when, datetime) and when.tzinfo is not None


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
