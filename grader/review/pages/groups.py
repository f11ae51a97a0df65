"""The groups of students who made one mistake."""

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from grader.classroom.marks import Marks
from grader.review.clusters import Group, standing
from grader.review.context import now, paged, pages, row_of, save, show
from grader.review.listing import answer_in
from grader.review.pages.code import cells_of, failing_lines, listed


@pages.get("/groups/")
@pages.route("/groups/<problem>/", methods=["GET", "POST"])
@pages.route("/groups/<problem>/<file>", methods=["GET", "POST"])
def groups(problem: str = "", file: str = "") -> ResponseReturnValue:
    """The group that holds this student, with their code as its example."""
    problems = {name: found for name, found in now().cohort.groups.items() if found}
    problem = problem or next(iter(problems), "")
    if not file and problem not in problems:
        return show("groups", problems=problems, problem=problem)
    row = row_of(file) if file else now().rows[problems[problem][0].members[0]]
    file = row.entry.file

    def members() -> list[Marks]:
        return [now().rows[id] for id in _group_of(problem, file).members]

    saved = save(lambda form: form.mark_group(members(), problem))
    group, every = _group_of(problem, file), now().cohort.groups[problem]
    at = every.index(group)
    before, after = (now().rows[every[(at + step) % len(every)].members[0]] for step in (-1, 1))
    if saved:
        goal = after.entry.file if request.form.get("action") == "next" and at + 1 < len(every) else file
        return redirect(url_for(".groups", problem=problem, file=goal), 303)
    row, rows, page = row_of(file), members(), paged(every, 12, at)
    place = group.members.index(row.student.id)
    start = max(0, min(place - 10, len(rows) - 24))
    return show(
        "groups",
        problems=problems,
        problem=problem,
        page=page,
        marked={each: standing([now().rows[id] for id in each.members], problem) for each in {group, *page.items}},
        group=group,
        rows=rows,
        nearby=rows if "everyone" in request.args else rows[start : start + 24],
        row=row,
        neighbours=(before, after, rows[place - 1], rows[(place + 1) % len(rows)]),
        code=listed(answer_in(cells_of(row), [problem]), failing_lines(row, [problem])),
    )


def _group_of(problem: str, file: str) -> Group:
    id = row_of(file).student.id
    found = next((group for group in now().cohort.groups.get(problem, []) if id in group.members), None)
    return found or abort(404, "This answer is in no group now: it is right, or is being regraded.")
