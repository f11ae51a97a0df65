"""The class at a glance."""

from flask.typing import ResponseReturnValue

from grader.review.context import now, pages, show


@pages.get("/")
def overview() -> ResponseReturnValue:
    tallies = now().overview.problems

    def share_earned(name: str) -> float:
        possible = tallies[name].judged * now().outline.problems[name].possible
        return tallies[name].earned / possible if possible else 1

    return show("overview", overview=now().overview, worst_first=sorted(tallies, key=share_earned))
