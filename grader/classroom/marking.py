"""Gives, removes and confirms staff marks, and keeps the rubric. After a change, `publish` refreshes the files."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.classroom import layers
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, number
from grader.classroom.records import TOTAL, Mark, RubricItem, StudentRecord, now


def give_mark(book: Gradebook, records: Iterable[StudentRecord], problem: str, mark: Mark) -> list[str]:
    """Give a mark to these students and, unless it is given alone, to those who share their work. Return all the ids.

    The mark is tied to the work and the automatic score in each record. An override covers what lies under it.
    Any other mark, and a comment without a score, replaces the earlier one of its kind.
    """
    _validate(book, problem, mark)
    mark = replace(mark, time=now())
    given: dict[str, None] = {}
    with book.transaction():
        for record in records:
            if record.student.id in given:
                continue
            for old in record.layers.get(problem, ()):
                covered = mark.layer == "override" and old.sets_score
                if (old.layer, old.alone) == (mark.layer, mark.alone) and not covered:
                    remove_mark(book, record, problem, old)
            given |= dict.fromkeys(_add(book, record, problem, mark))
    return list(given)


def remove_mark(book: Gradebook, record: StudentRecord, problem: str, mark: Mark, *, alone: bool = False) -> list[str]:
    """Take one of a student's marks away, so that what lay under it counts again. Return the ids of all who lose it."""
    losers = [record.student.id] if alone or mark.alone else list(record.sharers)
    former_teammates = [id for id in mark.students if id not in losers]
    theirs = (each for id in former_teammates for mate in book.entries([id]) for each in mate.layers.get(problem, ()))
    kept = any(each.id == mark.id for each in theirs)  # They may have left the team with the same work.
    if alone or kept:
        for student in losers:
            book.store.marks.remove(mark.id, only_for=student)
    else:
        book.store.marks.remove(mark.id)
    book.store.outputs.add_unpublished(losers)
    return losers


def confirm(book: Gradebook, marks: Marks, problem: str) -> None:
    """Tie a stale mark to the present facts. If the set no longer has its problem, let the mark go."""
    record = marks.entry
    given, part = record.layers[problem], layers.part_of(record.result, problem)
    if part is None:
        for mark in given:
            remove_mark(book, record, problem, mark)
        return
    left = layers.without_outdone(given, part) if problem in marks.outdone else given
    for mark in layers.showing(left):
        try:
            _validate_score(book.outline, problem, mark.score)
        except GraderError as error:
            raise GraderError(f"The mark of {record.student.id!r} no longer fits. {error}") from None
        remove_mark(book, record, problem, mark)
        _add(book, record, problem, mark)


def rename_problem(book: Gradebook, old: str, new: str) -> None:
    """Carry the marks and the rubric of a problem over to its new name."""
    outline = book.outline
    most_points(outline, new)
    if old in outline.problems:
        raise GraderError(f"{outline.name} still has {old!r}. Rename it in the set, and run `grader grade` first.")
    orphans = {item.problem for item in book.rubric().values()} | {p for each in book.entries() for p in each.layers}
    orphans -= {TOTAL, *outline.problems}
    if old not in orphans or new == TOTAL:
        others = f" These have: {', '.join(sorted(orphans))}." if orphans else ""
        raise GraderError(f"{old!r} has no marks to carry over.{others}")
    book.store.marks.rename_problem(old, new)


def save_rubric_item(book: Gradebook, problem: str, text: str, points: float, *, id: int | None = None) -> RubricItem:
    """Add an item, or change the item `id` for everyone who has it."""
    most = most_points(book.outline, problem)
    if problem == TOTAL or not text.strip() or not abs(points) <= most:
        raise GraderError(f"A rubric item needs a problem, some text, and points within ±{number(most)}.")
    if id is None:
        return RubricItem(book.store.rubric.add(problem, text, points), problem, text, points)
    if id not in _item_ids(book, problem):
        raise GraderError(f"The rubric of {problem} has no item {id}.")
    book.store.rubric.change(item := RubricItem(id, problem, text, points))
    return item


def remove_rubric_item(book: Gradebook, id: int) -> None:
    """Take an item from everyone. A written answer that had no other item is unmarked again."""
    book.store.rubric.remove(id)


def seed_rubric(book: Gradebook, problem: str, items: Iterable[tuple[str, float]]) -> None:
    """Add the text and points of each item that the set suggests, unless it was added before."""
    for text, points in items:
        book.store.rubric.seed(problem, text, points)


def most_points(outline: Outline, problem: str) -> float:
    """Return the highest score that staff may give. With extra credit, the total's exceeds the possible points."""
    if problem == TOTAL:
        return max(outline.possible, round(sum(heading.possible for heading in outline.problems.values()), 6))
    if problem not in outline.problems:
        raise GraderError(f"{outline.name} has no problem {problem!r}. It has {', '.join(outline.problems)}.")
    return outline.problems[problem].possible


def _add(book: Gradebook, record: StudentRecord, problem: str, mark: Mark) -> tuple[str, ...]:
    if (part := layers.part_of(record.result, problem)) is None:
        cause = record.result.status if record.attempt else "absent"
        raise GraderError(f"{record.student.id!r} has no marks by problem ({cause}). Set the total instead.")
    students = (record.student.id,) if mark.alone else record.sharers
    facts = dict(team=record.team, digest=record.digest, automatic=part.score, possible=part.possible)
    book.store.marks.add(problem, replace(mark, students=students, inherited=False, **facts))
    book.store.outputs.add_unpublished(students)
    return students


def _item_ids(book: Gradebook, problem: str) -> set[int]:
    return {item.id for item in book.rubric().values() if item.problem == problem}


def _validate(book: Gradebook, problem: str, mark: Mark) -> None:
    _validate_score(book.outline, problem, mark.score)
    if not _item_ids(book, problem).issuperset(mark.items) or len(set(mark.items)) < len(mark.items):
        raise GraderError(f"Give each item once, and only from the rubric of {problem or 'a problem'}.")


def _validate_score(outline: Outline, problem: str, score: float | None) -> None:
    most = most_points(outline, problem)
    if score is not None and not (math.isfinite(score) and 0 <= score <= most):
        raise GraderError(f"Give {problem or 'the total'} a score from 0 to {number(most)}.")
