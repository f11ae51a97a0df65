"""The answers that staff mark: the list of them, and each one beside its rubric."""

from flask import abort, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks
from grader.review import aliases
from grader.review.context import now, paged, pages, row_of, save, show, site
from grader.review.pages.code import listed
from grader.review.pins import pin_fields, pins_in
from grader.review.work import Corrections, OpenedWork
from grader.submissions import Cell
from grader.submissions.excerpts import code_of


@pages.get("/written/")
@pages.get("/written/<problem>/")
def written(problem: str = "") -> ResponseReturnValue:
    """Go to the first answer that waits, or else list them all."""
    problem = by_hand(problem) if problem else _first_unfinished()
    answers = aliases.in_order(now().answers(problem))
    if "page" not in request.args and (waiting := _waiting(answers, problem)):
        return redirect(url_for(".answer", problem=problem, file=waiting[0].entry.file))
    return show("written", problem=problem, problems=by_hand_problems(), answers=answers, page=paged(answers, 50))


@pages.route("/written/<problem>/<file>", methods=["GET", "POST"])
def answer(problem: str, file: str) -> ResponseReturnValue:
    if by_hand(problem) not in row_of(file).result.problems:
        abort(404, "This submission has no marks by problem. Set its total on the student's page.")
    work = site().works.open(row_of(file), now().outline)
    old_pins = row_of(file).result.problems[problem].pins
    saved = save(lambda form: form.mark_answer(row_of(file), problem, pins_in(form.fields, work, old_pins)))
    row = now().sharers(row_of(file), problem)[0]
    answers = aliases.in_order(now().answers(problem))
    earlier = [each for each in answers if aliases.order_of(each) < aliases.order_of(row)]
    others = [each for each in answers[len(earlier) :] if each is not row] + earlier
    waiting = _waiting(others, problem)
    if saved:
        following = waiting if request.form.get("action") == "next" else [row]
        if following:
            return redirect(url_for(".answer", problem=problem, file=following[0].entry.file), 303)
        return redirect(url_for(".written", problem=problem, page=1), 303)

    site().note_open(session["marker"], problem, row)
    corrections = _corrections()
    for each in [*waiting[:2], *others[:1]]:
        site().works.prepare(each, now().outline, problem, corrections)
    return show(
        "answer",
        problem=problem,
        problems=by_hand_problems(),
        row=row,
        answers=answers,
        place=len(earlier) + 1,
        left=sum(problem in each.pending for each in answers),
        neighbours=(others[-1], others[0]) if others else (row, row),
        reader=site().open_to_others(session["marker"], problem).get(row.student.id),
        pins=pin_fields(request.form, row.result.problems[problem].pins),
        **_shown(row, problem, work, corrections),
    )


@pages.post("/written/<problem>/<file>/start")
def start_page(problem: str, file: str) -> ResponseReturnValue:
    """Remember the page that a marker has turned to."""
    row, key = row_of(file), request.form["page"]
    if key not in [page.key for page in site().works.open(row, now().outline).pages]:
        abort(404, "This student's work has no such page now.")
    with Gradebook(site().folder) as book, book.transaction():
        book.set_start_page(row.entry.digest, by_hand(problem), key)
    return "", 204


def by_hand_problems() -> list[str]:
    return [name for name, heading in now().outline.problems.items() if heading.by_hand]


def by_hand(problem: str) -> str:
    return problem if problem in by_hand_problems() else abort(404, "This set has no such problem for staff to mark.")


def _shown(row: Marks, problem: str, work: OpenedWork, corrections: Corrections) -> dict[str, object]:
    """Return what the page shows of the work. If no answer was found, that includes every cell."""
    part, pictures = row.entry.result.problems[problem], work.pictures(problem)
    is_in_place = bool(part.text or part.code or pictures)
    has_paper = any(page.document.form in ("pages", "latex") and not page.fault for page in work.pages)
    shows_cells = "everything" in request.args or not (is_in_place or has_paper)
    start = work.start(problem, corrections)
    return {
        "work": work,
        "start": start._replace(depth=0) if is_in_place else start,  # Never scroll past an answer.
        "pictures": pictures,
        "code": listed(code_of([Cell("", None, part.code)]), set()) if part.code else None,
        "was_found": is_in_place or bool(work.pages),
        "cells": [
            (cell, listed(code_of([cell]), set()), figures)
            for cell, figures in (work.notebook() if shows_cells else ())
        ],
    }


def _corrections() -> Corrections:
    with Gradebook(site().folder) as book:
        return {problem: book.start_pages(problem) for problem in by_hand_problems()}


def _first_unfinished() -> str:
    names = by_hand_problems()
    return next((name for name in names if now().overview.problems[name].waiting), names[0] if names else "")


def _waiting(answers: list[Marks], problem: str) -> list[Marks]:
    """Return those that need a mark, or a second look, and that no other marker has open."""
    taken = site().open_to_others(session["marker"], problem)
    return [row for row in answers if problem in (*row.pending, *row.stale) and row.student.id not in taken]
