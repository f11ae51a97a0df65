"""The rubric of a problem that staff mark."""

from flask import redirect, request
from flask.typing import ResponseReturnValue

from grader.review.context import pages, save, show
from grader.review.forms import items_in
from grader.review.pages.answers import by_hand, by_hand_problems


@pages.route("/rubric/<problem>", methods=["GET", "POST"])
def rubric(problem: str) -> ResponseReturnValue:
    if save(lambda form: form.edit_rubric(by_hand(problem))):
        return redirect(request.base_url, 303)
    return show("rubric", problem=by_hand(problem), problems=by_hand_problems(), typed=items_in(request.form))
