"""What the page's forms do to the gradebook.

A form carries a seal of the work and the marks that its page showed. It is checked under the write lock, so
nobody replaces a mark, or marks work, that they have not seen.
"""

import hashlib
from collections.abc import Iterable

from msgspec import json
from msgspec.structs import replace
from werkzeug.datastructures import MultiDict

from grader.base.errors import GraderError
from grader.classroom import staff
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks
from grader.classroom.records import AS_A_GROUP, Mark, RubricItem
from grader.review.clusters import standing
from grader.review.ledger import Snapshot
from grader.review.publisher import owe


class Conflict(GraderError):
    """The gradebook has moved on since the page was shown."""


def seal(*things: object) -> str:
    return hashlib.sha256(json.encode(things)).hexdigest()[:24]


def seal_of(rows: Iterable[Marks], problem: str) -> str:
    return seal([(row.student.id, row.entry.digest, row.entry.marks.get(problem)) for row in rows])


class Form:
    """One submitted form, inside the transaction in which `now` was read."""

    def __init__(self, book: Gradebook, now: Snapshot, marker: str, fields: MultiDict[str, str]) -> None:
        self.book, self.now, self.marker, self.fields = book, now, marker, fields
        self.removes = fields.get("action") == "remove"

    def mark_group(self, rows: list[Marks], problem: str) -> int:
        self._check(seal_of(rows, problem), "This group or its marks have")
        if "replace" not in self.fields or self.removes:
            kept = {row.student.id for row in standing(rows, problem).own}
            rows = [row for row in rows if row.student.id not in kept]
        if not rows:
            raise GraderError("Everyone here has a mark of their own. Tick the box to replace those.")
        return self._give(rows, problem, replace(self._mark(), reason=AS_A_GROUP))

    def mark_answer(self, row: Marks, problem: str) -> int:
        rows = self.now.sharers(row, problem)
        self._check(seal_of(rows, problem), "This answer or its mark has")
        items = self.fields.getlist("item", int)
        if (self._text("text") or self._text("points")) and not self.removes:
            items.append(self._save_item(problem).id)
        old = row.entry.marks.get(problem)
        mark = replace(self._mark(old), items=tuple(items))
        reason = old.reason if old and old.score == mark.score and old.reason != AS_A_GROUP else ""
        return self._give(rows, problem, replace(mark, reason=reason))

    def override(self, row: Marks, problem: str) -> int:
        rows = self.now.sharers(row, problem)
        self._check(seal_of(rows, problem), "This work or its mark has")
        old = row.entry.marks.get(problem)
        items = tuple(id for id in old.items if id in self.now.rubric) if old else ()
        mark = replace(self._mark(old), items=items, reason=self._text("reason"))
        if mark.score is not None and not mark.reason and not self.removes:
            raise GraderError("Give a reason for the score. Only staff see it.")
        return self._give([row] if mark.alone else rows, problem, mark)

    def edit_rubric(self, problem: str) -> None:
        if (id := self.fields.get("id", type=int)) is None:
            self._save_item(problem)
            return
        item = self.now.rubric.get(id)
        self._check(seal(item), "This item has")
        holders = self.now.holders(item) if item else []
        if not self.removes:
            self._save_item(problem, id)
            owe(self.book, holders)
        elif holders:
            raise GraderError(f"This item is in use by {len(holders)}. Change it, or untick it there first.")
        else:
            staff.remove_rubric_item(self.book, id)

    def _check(self, current: str, subject: str) -> None:
        if self.fields.get("seal") != current:
            raise Conflict(f"{subject} changed since you opened the page. Look again, then save if you still mean to.")

    def _give(self, rows: list[Marks], problem: str, mark: Mark) -> int:
        if mark.score is None and not (mark.items or mark.comment or self.removes):
            raise GraderError("There is nothing to save yet: no score, comment or rubric item.")
        students = [row.student.id for row in rows]
        staff.give_mark(self.book, students, problem, None if self.removes else mark)
        owe(self.book, students)
        return len(students)

    def _mark(self, old: Mark | None = None) -> Mark:
        score = None if self.removes else self._number("score")
        alone = "alone" in self.fields or bool(old and old.alone)
        return Mark(marker=self.marker, score=score, comment=self._text("comment"), alone=alone)

    def _save_item(self, problem: str, id: int | None = None) -> RubricItem:
        if (points := self._number("points")) is None:
            raise GraderError("Give the rubric item its points, even if they are 0.")
        return staff.save_rubric_item(self.book, problem, self._text("text"), points, id=id)

    def _text(self, name: str) -> str:
        return "\n".join(self.fields.get(name, "").strip().splitlines())

    def _number(self, name: str) -> float | None:
        text = self._text(name)
        try:
            return float(text.replace(",", ".").replace("−", "-")) if text else None
        except ValueError:
            raise GraderError(f"{text[:40]!r} is not a number.") from None
