"""The views. Each shows a bounded part of the class, and takes the forms that it shows."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from math import ceil
from typing import Any, Generic, TypeVar

from flask import Blueprint, abort, current_app, flash, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks
from grader.classroom.records import TOTAL
from grader.classroom.roster import fold
from grader.review.clusters import Group, standing
from grader.review.course import course
from grader.review.ledger import Snapshot
from grader.review.listing import Excerpt, Listing, Spot, answer_in, code_of, listing, whole
from grader.review.marking import Conflict, Form
from grader.review.overview import concerns
from grader.review.state import Desk
from grader.submissions import Cell, cells

T = TypeVar("T")
BOTH = ["GET", "POST"]

pages = Blueprint("pages", __name__)


@dataclass
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    last: int


def paged(items: Sequence[T], size: int, around: int = 0) -> Page[T]:
    last = max(1, ceil(len(items) / size))
    number = min(max(request.args.get("page", around // size + 1, int), 1), last)
    return Page(items[(number - 1) * size : number * size], number, last)


@pages.before_request
def read_class() -> None:
    g.now = _desk().ledger.now()
    g.course = course(_now().cohort.spec)


@pages.get("/")
def overview() -> ResponseReturnValue:
    return _show("overview", overview=_now().overview)


@pages.get("/groups/")
@pages.route("/groups/<problem>/", methods=BOTH)
@pages.route("/groups/<problem>/<file>", methods=BOTH)
def groups(problem: str = "", file: str = "") -> ResponseReturnValue:
    """The group that holds this student, with their code as its example."""
    problems = {name: found for name, found in _now().cohort.groups.items() if found}
    problem = problem or next(iter(problems), "")
    if not file and problem not in problems:
        return _show("groups", problems=problems, problem=problem)
    row = _row(file) if file else _now().rows[problems[problem][0].members[0]]
    file = row.entry.file

    def members() -> list[Marks]:
        return [_now().rows[id] for id in _group_of(problem, file).members]

    saved = _save(lambda form: form.mark_group(members(), problem))
    group, every = _group_of(problem, file), _now().cohort.groups[problem]
    at = every.index(group)
    before, after = (_now().rows[every[(at + step) % len(every)].members[0]] for step in (-1, 1))
    if saved:
        goal = after.entry.file if request.form.get("action") == "next" and at + 1 < len(every) else file
        return redirect(url_for(".groups", problem=problem, file=goal), 303)
    row, rows, page = _row(file), members(), paged(every, 12, at)
    place = group.members.index(row.student.id)
    start = max(0, min(place - 10, len(rows) - 24))
    return _show(
        "groups",
        problems=problems,
        problem=problem,
        page=page,
        marked={each: standing([_now().rows[id] for id in each.members], problem) for each in {group, *page.items}},
        group=group,
        rows=rows,
        nearby=rows[start : start + 24],
        row=row,
        neighbours=(before, after, rows[place - 1], rows[(place + 1) % len(rows)]),
        code=_listing(answer_in(_cells(row), [problem]), _faults(row, [problem])),
    )


@pages.get("/written/")
@pages.get("/written/<problem>/")
def written(problem: str = "") -> ResponseReturnValue:
    """Go to the first answer that waits, or else list them all."""
    problem = _written(problem) if problem else next(iter(_written_problems()), "")
    answers = _now().answers(problem)
    if "page" not in request.args and (row := _waiting(answers, problem)):
        return redirect(url_for(".answer", problem=problem, file=row.entry.file))
    return _show("written", problem=problem, problems=_written_problems(), answers=answers, page=paged(answers, 50))


@pages.route("/written/<problem>/<file>", methods=BOTH)
def answer(problem: str, file: str) -> ResponseReturnValue:
    if _written(problem) not in _row(file).result.problems:
        abort(404, "This submission has no marks by problem. Set its total on the student's page.")
    saved = _save(lambda form: form.mark_answer(_row(file), problem))
    row = _now().sharers(_row(file), problem)[0]
    answers = _now().answers(problem)
    earlier = [each for each in answers if each.student.id < row.student.id]
    others = [each for each in answers if each.student.id > row.student.id] + earlier
    if saved:
        if goal := _waiting(others, problem) if request.form.get("action") == "next" else row:
            return redirect(url_for(".answer", problem=problem, file=goal.entry.file), 303)
        return redirect(url_for(".written", problem=problem, page=1), 303)
    _desk().opens(session["marker"], problem, row)
    return _show(
        "answer",
        problem=problem,
        problems=_written_problems(),
        row=row,
        answers=answers,
        place=len(earlier) + 1,
        left=sum(problem in each.pending for each in answers),
        neighbours=(others[-1], others[0]) if others else (row, row),
        reader=_desk().taken(session["marker"], problem).get(row.student.id),
    )


@pages.route("/rubric/<problem>", methods=BOTH)
def rubric(problem: str) -> ResponseReturnValue:
    if _save(lambda form: form.edit_rubric(_written(problem))):
        return redirect(request.base_url, 303)
    return _show("rubric", problem=_written(problem), problems=_written_problems())


@pages.get("/students/")
def students() -> ResponseReturnValue:
    now, words = _now(), fold(request.args.get("q", "")).split()
    rows = [row for id, row in now.rows.items() if all(word in now.cohort.searchable[id] for word in words)]
    only = {"attention": concerns, "marked": lambda row: row.entry.marks}.get(request.args.get("only", ""))
    rows = list(filter(only, rows))
    if request.args.get("by") == "score":
        rows.sort(key=lambda row: -1 if row.result.score is None else row.result.score)
    return _show("students", page=paged(rows, 50), found=len(rows))


@pages.route("/students/<file>", methods=BOTH)
def student(file: str) -> ResponseReturnValue:
    problem = request.form.get("problem", TOTAL)
    if _save(lambda form: form.override(_row(file), problem)):
        return redirect(url_for(".student", file=file, _anchor=f"problem-{problem}" if problem else None), 303)
    row = _row(file)
    with Gradebook(_desk().folder) as book:
        history = {name: book.history(row.student.id, name) for name in (TOTAL, *_now().outline.problems)}
    code = _listing(whole(_cells(row)), _faults(row, row.result.problems))
    return _show("student", row=row, history=history, code=code)


@pages.get("/students/<file>/text")
def text(file: str) -> ResponseReturnValue:
    """All the cells, for work that is too long for a page."""
    parts = (
        f"# {cell.file}{f', cell {cell.number}' if cell.number else ''}\n{cell.text}" for cell in _cells(_row(file))
    )
    return Response("\n\n".join(parts), mimetype="text/plain")


@pages.get("/similar/")
def similar() -> ResponseReturnValue:
    comparing = _desk().similarity(_now().cohort)
    if not wait([comparing], timeout=3).done:
        return _show("similar")
    return _show("similar", page=paged(comparing.result().pairs, 50))


@pages.get("/similar/<file>/")
@pages.get("/similar/<file>/<other>")
def pair(file: str, other: str = "") -> ResponseReturnValue:
    """Two students side by side, or one beside the reference."""
    rows = [_row(each) for each in (file, other) if each]
    similarity = _desk().similarity(_now().cohort).result()
    left, right = [*(code_of(_cells(row)) for row in rows), g.course.reference][:2]
    ids = (rows[0].student.id, rows[1].student.id if other else None)
    found = next((each for each in similarity.pairs if (each.first, each.second) == ids), None)
    idiom = not other or bool(found and found.same)
    sides = [_listing(a, similarity.matched(a, b, idiom=idiom)) for a, b in ((left, right), (right, left))]
    return _show("pair", rows=rows, sides=sides, pair=found)


def _desk() -> Desk:
    return current_app.extensions["desk"]


def _now() -> Snapshot:
    return g.now


def _row(file: str) -> Marks:
    if file not in _now().cohort.ids:
        abort(404, "There is no such student in this class.")
    return _now().rows[_now().cohort.ids[file]]


def _group_of(problem: str, file: str) -> Group:
    id = _row(file).student.id
    found = next((group for group in _now().cohort.groups.get(problem, []) if id in group.members), None)
    return found or abort(404, "This answer is in no group now: it is right, or is being regraded.")


def _written_problems() -> list[str]:
    return [name for name, heading in _now().outline.problems.items() if heading.kind == "written"]


def _written(problem: str) -> str:
    return problem if problem in _written_problems() else abort(404, "This set has no such written problem.")


def _waiting(answers: list[Marks], problem: str) -> Marks | None:
    """The first that needs a mark, or a second look, and that no other marker has open."""
    taken = _desk().taken(session["marker"], problem)
    return next((r for r in answers if problem in r.pending + r.stale and r.student.id not in taken), None)


def _cells(row: Marks) -> list[Cell]:
    with Gradebook(_desk().folder) as book:
        return cells(book.files(row.entry.digest))


def _faults(row: Marks, problems: Collection[str]) -> set[Spot]:
    places = (check.where for name in problems for check in row.entry.result.problems[name].failures)
    return {(where.file, where.cell, where.line) for where in places if where}


def _listing(excerpts: list[Excerpt], marked: set[Spot]) -> Listing:
    return listing(excerpts, marked, g.course.prose)


def _save(change: Callable[[Form], int | None]) -> bool:
    """Apply the form, if one was sent. A refused one is shown again, with the cause and all that was typed."""
    if request.method != "POST":
        return False
    try:
        with Gradebook(_desk().folder) as book, book.transaction():
            g.now = _desk().ledger.now()
            count = change(form := Form(book, _now(), session["marker"], request.form))
    except GraderError as error:
        g.refusal = error
        return False
    g.now = _desk().ledger.now()
    flash(("Removed" if form.removes else "Saved") + (f" for {count:,} students" if count and count > 1 else ""))
    return True


def _show(view: str, **context: Any) -> ResponseReturnValue:
    refusal = g.get("refusal")
    status = 409 if isinstance(refusal, Conflict) else 400 if refusal else 200
    return render_template(f"{view}.html", now=_now(), refusal=refusal, **context), status
