"""The class in order of a measure."""

from flask import abort
from flask.typing import ResponseReturnValue

from grader.classroom import ranking as ranks
from grader.review import aliases
from grader.review.context import now, paged, pages, show


@pages.get("/ranking/")
@pages.get("/ranking/<int:number>")
def ranking(number: int = 1) -> ResponseReturnValue:
    measures = now().outline.measures
    if not 1 <= number <= len(measures):
        abort(404, "This set has no such measure.")
    problem, measure = measures[number - 1]
    ranked = ranks.ranking(aliases.in_order(list(now().rows.values())), problem, measure)
    return show("ranking", number=number, problem=problem, measure=measure, found=len(ranked), page=paged(ranked, 50))
