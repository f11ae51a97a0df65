"""The class at a glance."""

from flask.typing import ResponseReturnValue

from grader.review.context import now, pages, show


@pages.get("/")
def overview() -> ResponseReturnValue:
    tallies = now().overview.problems

    def share_earned(name: str) -> float:
        mean, possible = tallies[name].mean, now().outline.problems[name].possible
        return mean / possible if mean is not None and possible else 1

    return show("overview", overview=now().overview, worst_first=sorted(tallies, key=share_earned))
