"""What the page's forms do to the gradebook.

A form carries a seal of the work, the marks and the rubric items that its page showed. The seal is checked under
the write lock, so nobody replaces a mark, marks work, or gives points that they have not seen.
"""

import hashlib
from collections.abc import Iterable

from msgspec import json
from msgspec.structs import replace
from werkzeug.datastructures import MultiDict

from grader.base.errors import GraderError
from grader.base.results import Pin
from grader.classroom import marking
from grader.classroom.gradebook import Gradebook
from grader.classroom.layers import part_of
from grader.classroom.marks import Marks, number
from grader.classroom.records import Mark, RubricItem
from grader.review.clusters import group_mark
from grader.review.snapshots import Snapshot


class Conflict(GraderError):
    """The gradebook has moved on since the page was shown."""

    def __init__(self, subject: str) -> None:
        super().__init__(f"{subject} changed since you opened the page. Look again, then save if you still mean to.")


def seal(*things: object) -> str:
    return hashlib.sha256(json.encode(things)).hexdigest()[:24]


def seal_of(rows: Iterable[Marks], problem: str) -> str:
    facts = []
    for row in rows:
        part = part_of(row.entry.result, problem)
        points = (part.score, part.possible) if part else None
        facts.append((row.student.id, row.entry.digest, points, row.entry.layers.get(problem)))
    return seal(facts)


def seal_of_fields(mark: Mark | None) -> str:
    """Return the seal of what an override's fields hold before anyone types in them."""
    return seal(number(mark.score), _tidy(mark.comment), _tidy(mark.reason)) if mark else seal("", "", "")


def overrides_in(fields: MultiDict[str, str]) -> dict[str, dict[str, str]]:
    """Return the parts of a student's form that were changed, by problem. Each part has fields of the same names."""
    names = ("problem", "seal", "shown", "score", "comment", "reason")
    changed = {}
    for values in zip(*(fields.getlist(name) for name in names)):
        part = dict(zip(names, map(_tidy, values)))
        if part["problem"] in fields.getlist("alone"):
            part["alone"] = "yes"
        if "alone" in part or seal(part["score"], part["comment"], part["reason"]) != part["shown"]:
            changed[part["problem"]] = part
    return changed


def items_in(fields: MultiDict[str, str]) -> dict[int, dict[str, str]]:
    """Return the rows of a rubric's form that were changed, by the item's id."""
    names = ("id", "seal", "shown", "item_text", "item_points")
    rows = (dict(zip(names, map(_tidy, values))) for values in zip(*(fields.getlist(name) for name in names)))
    return {
        int(row["id"]): row
        for row in rows
        if row["id"].isdecimal() and seal(row["item_text"], row["item_points"]) != row["shown"]
    }


def seal_of_row(item: RubricItem) -> str:
    return seal(_tidy(item.text), number(item.points))


class Form:
    """One submitted form, inside the transaction in which `now` was read. A method counts whom it marks."""

    def __init__(self, book: Gradebook, now: Snapshot, marker: str, fields: MultiDict[str, str]) -> None:
        self.book, self.now, self.marker, self.fields = book, now, marker, fields
        self.removes = fields.get("action") == "remove" or "remove" in fields

    def mark_group(self, rows: list[Marks], problem: str) -> int:
        """Give a mark to a group. The group's mark lies under every other, so a member's own mark stands."""
        _check(self.fields.get("seal"), seal_of(rows, problem), "This group or its marks have")
        if self.removes:
            marked = [(row, old) for row in rows if (old := group_mark(row, problem))]
            return len({id for row, old in marked for id in marking.remove_mark(self.book, row.entry, problem, old)})
        mark = Mark(
            marker=self.marker, layer="group", score=_number(self._text("score")), comment=self._text("comment")
        )
        _require_content(mark)
        lacking = [row.entry for row in rows if not _says_the_same(group_mark(row, problem, fresh=True), mark)]
        marking.give_mark(self.book, lacking, problem, mark)
        return len(rows)

    def mark_answer(self, row: Marks, problem: str, pins: tuple[Pin, ...] | None = None) -> int:
        """Give a mark to one answer. Without `pins`, the mark keeps those that it has."""
        rows, old = self.now.sharers(row, problem), row.entry.marks.get(problem)
        _check(self.fields.get("seal"), seal_of(rows, problem), "This answer or its mark has")
        if self.removes:
            return self._remove_top(row, problem)
        items = self.fields.getlist("item", int)
        if any(seal(self.now.rubric.get(id)) not in self.fields.getlist("item_seal") for id in items):
            raise Conflict("A rubric item that you ticked has")
        if new := self._add_item(problem):
            items.append(new.id)
        mark = Mark(
            marker=self.marker,
            layer="answer",
            score=_number(self._text("score")),
            items=tuple(items),
            comment=self._text("comment"),
            pins=(old.pins if old else ()) if pins is None else pins,
            alone=row.entry.layers[problem][-1].alone if old else False,
        )
        _require_content(mark)
        if not _says_the_same(old, mark) or problem in row.outdone:
            marking.give_mark(self.book, [row.entry], problem, mark)
        elif problem in row.unconfirmed:
            marking.confirm(self.book, row, problem)
        return len(rows)

    def override(self, row: Marks) -> int:
        """Save every part of a student's form that was changed, and do what the pressed button says."""
        changed, seals = overrides_in(self.fields), dict(zip(*map(self.fields.getlist, ("problem", "seal"))))
        removed, confirmed = self.fields.get("remove"), self.fields.get("confirm")
        counts = [0]
        for problem in [problem for problem in seals if problem in changed or problem in (removed, confirmed)]:
            sharers = self.now.sharers(row, problem)
            _check(seals[problem], seal_of(sharers, problem), f"The work or the mark on {problem or 'the total'} has")
            if problem == removed:
                counts.append(self._remove_top(row, problem))
            elif problem in changed:
                counts.append(self._override(row, problem, changed[problem]))
            elif problem in row.unconfirmed:
                marking.confirm(self.book, row, problem)
        return max(counts)

    def edit_rubric(self, problem: str) -> None:
        changed, removed = items_in(self.fields), self.fields.get("remove", type=int)
        for id, row in changed.items():
            _check(row["seal"], seal(self.now.rubric.get(id)), "An item that you edited has")
            marking.save_rubric_item(self.book, problem, row["item_text"], _points(row["item_points"]), id=id)
        if removed and (item := self.now.rubric.get(removed)):
            if holders := self.now.holders(item):
                raise GraderError(f"This item is in use by {len(holders)}. Change it, or untick it there first.")
            marking.remove_rubric_item(self.book, removed)
        if changed or removed:
            self.book.store.outputs.add_unpublished(self.now.marked(problem))
        self._add_item(problem)

    def _override(self, row: Marks, problem: str, typed: dict[str, str]) -> int:
        """Store a typed score or comment. A score that is empty, or is the one that was shown, stays as it is."""
        old, layers = row.entry.marks.get(problem), row.entry.layers.get(problem, [])
        alone = "alone" in typed or any(mark.alone for mark in layers)
        score = _number(typed["score"])
        mark = Mark(marker=self.marker, score=score, comment=typed["comment"], reason=typed["reason"], alone=alone)
        if score is not None and (not old or score != old.score or "alone" in typed):
            if not mark.reason:
                raise GraderError(f"Give a reason for the score of {problem or 'the total'}. Only staff see it.")
            return len(marking.give_mark(self.book, [row.entry], problem, mark))
        if old and (mark.comment, mark.reason) == (old.comment, old.reason):
            return 0
        top = layers[-1] if layers else None
        if top and (top.layer, top.alone) == ("override", alone):  # Only its words change.
            marking.remove_mark(self.book, row.entry, problem, top)
            mark = replace(mark, score=top.score, items=top.items)
            return (
                len(marking.give_mark(self.book, [row.entry], problem, mark)) if mark.sets_score or mark.comment else 0
            )
        if not mark.comment:
            raise GraderError(f"Give {problem or 'the total'} a score or a comment, or remove the mark that it has.")
        return len(marking.give_mark(self.book, [row.entry], problem, replace(mark, score=None)))

    def _remove_top(self, row: Marks, problem: str) -> int:
        layers = row.entry.layers.get(problem)
        return len(marking.remove_mark(self.book, row.entry, problem, layers[-1])) if layers else 0

    def _add_item(self, problem: str) -> RubricItem | None:
        if not (self._text("text") or self._text("points")):
            return None
        self.book.store.outputs.add_unpublished(self.now.marked(problem))
        return marking.save_rubric_item(self.book, problem, self._text("text"), _points(self._text("points")))

    def _text(self, name: str) -> str:
        return _tidy(self.fields.get(name, ""))


def _check(sent: str | None, current: str, subject: str) -> None:
    if sent != current:
        raise Conflict(subject)


def _says_the_same(old: Mark | None, new: Mark) -> bool:
    """Saving a mark unchanged leaves it with the colleague who gave it."""
    if not old:
        return False
    return (old.score, set(old.items), _tidy(old.comment), old.pins) == (
        new.score,
        set(new.items),
        new.comment,
        new.pins,
    )


def _require_content(mark: Mark) -> None:
    if not (mark.sets_score or mark.comment or mark.pins):
        raise GraderError("There is nothing to save yet: no score, comment or rubric item.")


def _tidy(text: str) -> str:
    return "\n".join(text.strip().splitlines())


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".").replace("−", "-")) if text else None
    except ValueError:
        raise GraderError(f"{text[:40]!r} is not a number.") from None


def _points(text: str) -> float:
    if (points := _number(text)) is None:
        raise GraderError("Give the rubric item its points, even if they are 0.")
    return points
