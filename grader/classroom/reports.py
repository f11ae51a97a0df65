"""The reports of a graded class, drawn on all cores."""

from collections.abc import Iterable, Iterator
from functools import partial

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.base.results import Result
from grader.classroom.course import graded_assignment
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks
from grader.documents.pinned import pinned_pages
from grader.documents.renderer import Renderer
from grader.execution import Files, Job
from grader.judge.pool import Pool
from grader.sets.assignment import Judge
from grader.views.report import report


def reports(book: Gradebook, students: Iterable[str]) -> Iterator[tuple[Marks, str]]:
    """Yield the marks and the page of each of these students, in any order."""
    setup = book.setup
    graded_assignment(book)
    job = Job(set=setup.set, secret=None, confined=setup.confined, hidden=book.private)
    pool = Pool(job, partial(_draw, setup.outline, job))
    items = (
        (marks, (marks.student.name or marks.student.id, marks.result, book.files(marks.entry.digest)))
        for marks in final_marks(book, students)
    )
    for marks, page in pool.map(items):
        if page is None:
            raise GraderError(f"The process that drew the report of {marks.student.id!r} died. Run this again.")
        yield marks, page


def pinned_reports(book: Gradebook, students: Iterable[Marks]) -> Iterator[tuple[Marks, str | None]]:
    """Yield each student's marks, with a report if it takes one to show their pinned comments. It has no plots."""
    with Renderer(book.setup.confined, book.private) as renderer:
        for marks in students:
            page = None
            if marks.result.pins:
                name, files = marks.student.name or marks.student.id, book.files(marks.entry.digest)
                page = report(book.outline, name, marks.result, files, {}, pinned_pages(files, marks.result, renderer))
            yield marks, page


def _draw(outline: Outline, job: Job, judge: Judge, student: str, result: Result, files: Files) -> str:
    shown = judge.illustrate(files, None, result) if result.problems else {}
    with Renderer(job.confined, job.hidden) as renderer:
        return report(outline, student, result, files, shown, pinned_pages(files, result, renderer))
