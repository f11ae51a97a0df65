"""Pairs of similar submissions."""

from concurrent.futures import wait

from flask import g
from flask.typing import ResponseReturnValue

from grader.classroom.gradebook import Gradebook
from grader.review.context import now, paged, pages, row_of, show, site
from grader.review.pages.code import listed


@pages.get("/similar/")
def similar() -> ResponseReturnValue:
    comparing = site().similarity(now().cohort)
    if not wait([comparing], timeout=3).done:
        return show("similar")
    return show("similar", page=paged(comparing.result().pairs, 50))


@pages.get("/similar/<file>/")
@pages.get("/similar/<file>/<other>")
def pair(file: str, other: str = "") -> ResponseReturnValue:
    """Show two students side by side, or one beside the reference."""
    rows = [row_of(each) for each in (file, other) if each]
    similarity = site().similarity(now().cohort).result()
    with Gradebook(site().folder) as book:
        graded = [g.materials.graded_code(book.files(row.entry.digest)) for row in rows]
    left, right = [*graded, g.materials.reference][:2]
    ids = (rows[0].student.id, rows[1].student.id if other else None)
    found = next((each for each in similarity.pairs if {each.first, each.second} == set(ids)), None)
    idiom = not other or bool(found and found.same)
    sides = [listed(a, similarity.matched(a, b, idiom=idiom)) for a, b in ((left, right), (right, left))]
    mistakes = similarity.shared_mistakes(ids[0], ids[1]) if ids[1] else {}
    return show("pair", rows=rows, sides=sides, pair=found, mistakes=mistakes)
