"""The groups of students who made one mistake."""

from flask import abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.base.errors import GraderError
from grader.classroom.marks import Marks
from grader.review.clusters import Group, find_group, standing
from grader.review.context import now, paged, pages, row_of, save, show
from grader.review.forms import Form
from grader.review.listing import answer_in
from grader.review.pages.code import cells_of, failing_lines, listed


@pages.get("/groups/")
@pages.route("/groups/<problem>/", methods=["GET", "POST"])
@pages.route("/groups/<problem>/<file>", methods=["GET", "POST"])
def groups(problem: str = "", file: str = "") -> ResponseReturnValue:
    """Show the group that holds this student, with their code as its example."""
    saved = save(lambda form: _mark(form, problem, file))
    problems = {name: found for name, found in now().cohort.groups.items() if found}
    problem = problem or next(iter(problems), "")
    if not (group := _group(problem, file)):
        if file and "refusal" not in g:
            abort(404, "This answer is in no group now: it is right, or has no result.")
        return show("groups", problems=problems, problem=problem)

    every, rows = problems[problem], _members(group)
    row = next((each for each in rows if file and each is row_of(file)), rows[0])
    at, place = every.index(group), group.members.index(row.student.id)
    before, after = (now().rows[every[(at + step) % len(every)].members[0]] for step in (-1, 1))
    if saved:
        goal = after if request.form.get("action") == "next" and at + 1 < len(every) else row
        return redirect(url_for(".groups", problem=problem, file=goal.entry.file), 303)
    page, start = paged(every, 12, at), max(0, min(place - 10, len(rows) - 24))
    return show(
        "groups",
        problems=problems,
        problem=problem,
        page=page,
        marked={each: standing(_members(each), problem) for each in {group, *page.items}},
        group=group,
        rows=rows,
        nearby=rows if "everyone" in request.args else rows[start : start + 24],
        row=row,
        neighbours=(before, after, rows[place - 1], rows[(place + 1) % len(rows)]),
        code=listed(answer_in(cells_of(row), [problem]), failing_lines(row, [problem])),
    )


def _mark(form: Form, problem: str, file: str) -> int:
    if not (group := _group(problem, file)):
        raise GraderError("Nobody's answer has this mistake any more.")
    return form.mark_group(_members(group), problem)


def _group(problem: str, file: str) -> Group | None:
    """Return the group that a form is for.

    A form names its group by the mistake, because the member whom it showed may have handed in again.
    """
    every = now().cohort.groups.get(problem, [])
    if "group" in request.form:
        return find_group(every, request.form["group"])
    return next((group for group in every if not file or row_of(file).student.id in group.members), None)


def _members(group: Group) -> list[Marks]:
    return [now().rows[id] for id in group.members]
