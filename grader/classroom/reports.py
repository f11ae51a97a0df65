"""The reports of a graded class, drawn on all cores."""

from collections.abc import Iterable, Iterator
from functools import partial

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.base.results import Result
from grader.classroom.course import graded_assignment
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks
from grader.execution import Files, Job
from grader.judge.pool import Pool
from grader.sets.assignment import Judge
from grader.views.report import report


def reports(book: Gradebook, students: Iterable[str]) -> Iterator[tuple[Marks, str]]:
    """Yield the marks and the page of each of these students, in any order."""
    setup = book.setup
    graded_assignment(book)
    job = Job(set=setup.set, secret=None, confined=setup.confined, hidden=book.private)
    pool = Pool(job, partial(_draw, setup.outline))
    items = (
        (marks, (marks.student.name or marks.student.id, marks.result, book.files(marks.entry.digest)))
        for marks in final_marks(book, students)
    )
    for marks, page in pool.map(items):
        if page is None:
            raise GraderError(f"The process that drew the report of {marks.student.id!r} died. Run this again.")
        yield marks, page


def _draw(outline: Outline, judge: Judge, student: str, result: Result, files: Files) -> str:
    return report(outline, student, result, files, judge.illustrate(files, None, result) if result.problems else {})
