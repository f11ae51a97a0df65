"""The list of students, and each one's own page."""

import re
import unicodedata
from functools import lru_cache

from flask import redirect, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from grader.classroom.gradebook import Gradebook
from grader.classroom.records import TOTAL
from grader.review import aliases
from grader.review.context import now, paged, pages, row_of, save, show, site
from grader.review.forms import overrides_in
from grader.review.pages.code import cells_of, failing_lines, listed
from grader.review.snapshots import Cohort
from grader.submissions.excerpts import whole

UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": ""})
"""The letters that Unicode does not split into a plain letter and an accent."""


@pages.get("/students/")
def students() -> ResponseReturnValue:
    rows = aliases.in_order(list(now().rows.values()))
    if words := _plain(request.args.get("q", "")).split():
        names = _searchable(now().cohort)
        rows = [row for row in rows if all(word in names[row.student.id] for word in words)]
    only = {"attention": lambda row: row.concerns, "marked": lambda row: row.entry.marks}.get(
        request.args.get("only", "")
    )
    rows = list(filter(only, rows))
    if request.args.get("by") == "score":
        rows.sort(key=lambda row: -1 if row.result.score is None else row.result.score)
    return show("students", page=paged(rows, 50), found=len(rows))


@pages.route("/students/<file>", methods=["GET", "POST"])
def student(file: str) -> ResponseReturnValue:
    if save(lambda form: form.override(row_of(file))):
        problem = request.form.get("save") or request.form.get("remove") or request.form.get("confirm")
        return redirect(
            url_for(".student", file=row_of(file).entry.file, _anchor=f"problem-{problem}" if problem else None), 303
        )
    row = row_of(file)
    with Gradebook(site().folder) as book:
        history = {name: book.history(row.student.id, name) for name in (TOTAL, *now().outline.problems)}
    code = listed(whole(cells_of(row)), failing_lines(row, row.result.problems))
    work = site().works.open(row, now().outline)
    return show("student", row=row, history=history, code=code, work=work, typed=overrides_in(request.form))


@pages.get("/students/<file>/text")
def text(file: str) -> ResponseReturnValue:
    """Show all the cells, for work that is too long for a page."""
    parts = (
        f"# {cell.file}{f', cell {cell.number}' if cell.number else ''}\n{cell.text}" for cell in cells_of(row_of(file))
    )
    return Response("\n\n".join(parts), mimetype="text/plain")


@pages.post("/names")
def names() -> ResponseReturnValue:
    """Hide the students' names from this marker or show them again, and go back to the answer or the overview."""
    session["hide_names"] = not aliases.names_are_hidden()
    if "file" not in request.form:
        return redirect(url_for(".overview"), 303)
    return redirect(
        url_for(".answer", problem=request.form["problem"], file=row_of(request.form["file"]).entry.file), 303
    )


@lru_cache(maxsize=1)
def _searchable(cohort: Cohort) -> dict[str, str]:
    students = (entry.student for entry in cohort.entries)
    return {student.id: _plain(" ".join([student.id, student.name, *student.aliases])) for student in students}


def _plain(text: str) -> str:
    """Return the text as it might be typed in a hurry: in lower case, with no accents or punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(UNACCENTED)
    return re.sub(r"[\W_]+", " ", "".join(letter for letter in letters if not unicodedata.combining(letter)))
