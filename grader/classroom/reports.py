"""The reports of a graded class, drawn on all cores."""

from collections.abc import Iterable, Iterator

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks
from grader.execution import Job
from grader.judge.pool import Pool
from grader.sets.fingerprint import stamp
from grader.views.report import report


def reports(book: Gradebook, students: Iterable[str]) -> Iterator[tuple[Marks, str]]:
    """The marks and the page of each of these students, in any order."""
    setup = book.setup
    if stamp(setup.set) != setup.stamp:
        raise GraderError("The set or the grader has changed since this class was graded. Run `grader grade` first.")
    pool = Pool(Job(set=setup.set, secret=None, confined=setup.confined, hidden=book.private), report)
    items = (
        (marks, (marks.student.name or marks.student.id, marks.result, book.files(marks.entry.digest)))
        for marks in final_marks(book, students)
    )
    for marks, page in pool.map(items):
        if page is None:
            raise GraderError(f"The process that drew the report of {marks.student.id!r} died. Run this again.")
        yield marks, page
