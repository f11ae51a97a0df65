"""One student's report: marks, statements, their own code at the failing line, and plots."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache

from grader.base.outline import Outline
from grader.base.results import Location, Result
from grader.execution import Files
from grader.sets.assignment import Illustrations
from grader.submissions import cells
from grader.views.feedback import SIGNS, text
from grader.views.render import render

AROUND = 4
"""How many lines are shown on each side of a failing one."""


def report(
    outline: Outline,
    student: str,
    result: Result,
    files: Files,
    shown: dict[str, Illustrations],
    pinned_pages: Mapping[tuple[str, int], bytes] | None = None,
) -> str:
    """Return the report as a self-contained page. `pinned_pages` has a JPEG of each page with a comment on it."""

    @cache
    def lines() -> dict[tuple[str, int | None], list[str]]:
        return {(cell.file, cell.number): cell.text.split("\n") for cell in cells(files)}

    def excerpt(where: Location) -> list[tuple[int, str]]:
        numbered = enumerate(lines().get((where.file, where.cell), []), 1)
        return [(number, line[:300]) for number, line in numbered if abs(number - where.line) <= AROUND]

    return render(
        "report.html",
        set=outline,
        student=student,
        result=result,
        plots={name: each.plots for name, each in shown.items()},
        sources={name: each.source for name, each in shown.items()},
        pages={place: b64encode(jpeg).decode() for place, jpeg in (pinned_pages or {}).items()},
        excerpt=excerpt,
        signs=SIGNS,
        ungraded=text(result) if result.score is None else "",
    )
