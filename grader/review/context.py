"""What every view needs: the class as it is now, a way to save a form, and a way to show a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Generic, TypeVar

from flask import Blueprint, abort, current_app, flash, g, render_template, request, session
from flask.typing import ResponseReturnValue

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks
from grader.review import aliases
from grader.review.forms import Conflict, Form
from grader.review.materials import materials_of
from grader.review.site import Site
from grader.review.snapshots import Snapshot

Item = TypeVar("Item")

pages = Blueprint("pages", __name__)
pages.url_defaults(aliases.hide_in_address)


@dataclass
class Slice(Generic[Item]):
    """One page of a long list."""

    items: Sequence[Item]
    number: int
    last: int


def paged(items: Sequence[Item], size: int, around: int = 0) -> Slice[Item]:
    """Return the page of the list that the address asks for, or else the one with the item at `around`."""
    last = max(1, ceil(len(items) / size))
    number = min(max(request.args.get("page", around // size + 1, int), 1), last)
    return Slice(items[(number - 1) * size : number * size], number, last)


@pages.before_request
def read_class() -> None:
    g.now = site().snapshots.latest()
    g.materials = materials_of(now().cohort.spec)


def site() -> Site:
    return current_app.extensions["site"]


def now() -> Snapshot:
    return g.now


def row_of(file: str) -> Marks:
    """Return the student whom an address names, by the stem of their files or by their alias."""
    ids = now().cohort.ids
    id = ids.get(file) or ids.get(aliases.file_of(file, now().cohort))
    return now().rows[id] if id else abort(404, "There is no such student in this class.")


def save(change: Callable[[Form], int | None]) -> bool:
    """Apply the form, if one was sent. A refused one is shown again, with the cause and all that was typed."""
    if request.method != "POST":
        return False
    try:
        with Gradebook(site().folder) as book, book.transaction():
            g.now = site().snapshots.latest()
            count = change(form := Form(book, now(), session["marker"], request.form))
    except GraderError as error:
        g.refusal = error
        return False
    g.now = site().snapshots.latest()
    flash(("Removed" if form.removes else "Saved") + (f" for {count:,} students" if count and count > 1 else ""))
    return True


def show(view: str, **context: Any) -> ResponseReturnValue:
    refusal = g.get("refusal")
    status = 409 if isinstance(refusal, Conflict) else 400 if refusal else 200
    return render_template(f"{view}.html", now=now(), refusal=refusal, **context), status
