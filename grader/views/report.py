"""One student's report: marks, statements, their own code at the failing line, and plots."""

from functools import cache

from grader.base.errors import Unreadable
from grader.base.results import Location, Result
from grader.execution import Files
from grader.judge.grading import Judge, quietly
from grader.judge.plots import draw_all
from grader.submissions import cells
from grader.views.feedback import SIGNS, text
from grader.views.render import render

AROUND = 4


def report(judge: Judge, student: str, result: Result, files: Files, main: str | None = None) -> str:
    """The plots come from a new process, which has seen no secret case."""
    plots, sources = {}, {}
    if result.problems:
        try:
            with quietly(), judge.open(files, main) as answers:
                plots = draw_all(judge.key, answers)
                sources = {name: answers.source(name)[:20_000] for name, p in result.problems.items() if p.failures}
        except Unreadable:
            pass

    @cache
    def lines() -> dict[tuple[str, int | None], list[str]]:
        return {(cell.file, cell.number): cell.text.split("\n") for cell in cells(files)}

    def excerpt(where: Location) -> list[tuple[int, str]]:
        numbered = enumerate(lines().get((where.file, where.cell), []), 1)
        return [(number, line[:300]) for number, line in numbered if abs(number - where.line) <= AROUND]

    ungraded = text(result) if result.score is None else ""
    shown = {"plots": plots, "sources": sources, "excerpt": excerpt, "signs": SIGNS, "ungraded": ungraded}
    return render("report.html", set=judge.set, student=student, result=result, **shown)
