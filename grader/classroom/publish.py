"""The files that follow from a gradebook: grades.csv, each student's feedback, and the secret."""

import csv
import io
from collections.abc import Callable, Collection

from grader.base.numbering import numbered
from grader.base.outline import Outline
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.publication import Publication
from grader.classroom.ranking import value_of
from grader.views import feedback

GRADES = "grades.csv"
FEEDBACK = "feedback"
SECRET = "secret.txt"
PROVISIONAL = "provisional.csv"
"""What grades.csv will hold once a run has ended, as far as that is known. It is there only until then."""
COLUMNS = ("student", "name", "status", "score", "possible", "raw_score", "days_late", "penalty")


def publish(
    book: Gradebook, students: Collection[str] | None = None, *, each: Callable[[Marks], None] | None = None
) -> list[str]:
    """Bring grades.csv up to date, and the feedback of these students or of all. Return notes for the TA.

    This holds the write lock, so that of two at once the later one sees every change.
    """
    with book.transaction(), Publication(book) as files:
        setup, table = book.setup, io.StringIO()
        outline, rows, written = setup.outline, csv.writer(table), book.store.outputs.written()
        rows.writerow(_header(outline))
        obsolete = {name for name in written if name.startswith(f"{FEEDBACK}/")}
        if PROVISIONAL in written and not book.store.settings.unfinished():
            obsolete.add(PROVISIONAL)
        for marks in final_marks(book):
            rows.writerow(_row(marks, outline))
            obsolete.discard(name := f"{FEEDBACK}/{marks.entry.file}.txt")
            if students is None or marks.student.id in students:
                files.add(name, feedback_text(marks, outline))
            if each:
                each(marks)
        for name in obsolete:
            files.remove(name)
        files.add(GRADES, table.getvalue())
        files.add(SECRET, f"{setup.secret}\n")
        files.on_commit(book.store.outputs.clear_unpublished)
    return files.notes


def grades_table(book: Gradebook) -> str:
    """Return the text of grades.csv, and write nothing."""
    table, outline = io.StringIO(), book.outline
    csv.writer(table).writerows([_header(outline), *(_row(marks, outline) for marks in final_marks(book))])
    return table.getvalue()


def feedback_text(marks: Marks, outline: Outline) -> str:
    heading = one_line(f"{outline.title or outline.name}: {marks.student.name or marks.student.id}")
    if marks.status == "excused":
        text = "You are excused from this assignment."
    elif marks.status == "absent":
        text = feedback.printable("\n".join([marks.result.message, *marks.result.notes]))
    else:
        text = feedback.text(marks.result).strip("\n")
    return f"{heading}\n\n{text}\n"


def one_line(text: str) -> str:
    return " ".join(feedback.printable(text).split())


def inert(text: str) -> str:
    """Return text that no spreadsheet takes for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _header(outline: Outline) -> list[str]:
    problems = [f"problem {name}" if name in (*COLUMNS, "note") else name for name in outline.problems]
    return [*COLUMNS, *problems, *_further_columns(outline), "note"]


def _further_columns(outline: Outline) -> list[str]:
    """Return the titles of the subtotals and of the measures. Each has a space, which no problem's name has."""
    subtotals = [f"{item.title} subtotal" for item in numbered(outline.problems) if item.title]
    return [_cell(title) for title in (*subtotals, *(f"{name} {each.name}" for name, each in outline.measures))]


def _row(marks: Marks, outline: Outline) -> list[str]:
    totals = (marks.score, outline.possible, marks.raw, marks.days_late, marks.penalty)
    parts = marks.result.problems.items()
    scores = {name: part.score for name, part in parts if not part.pending and name not in marks.stale}
    exercises = [item.problems.keys() for item in numbered(outline.problems) if item.title]
    subtotals = [sum(scores[name] for name in names) if names <= scores.keys() else None for names in exercises]
    numbers = [number(each) for each in (*totals, *map(scores.get, outline.problems), *subtotals)]
    values = (value_of(marks, name, measure) for name, measure in outline.measures)
    numbers += ["" if value is None else f"{value:.10g}" for value in values]
    student = marks.student
    return [_cell(student.id), _cell(student.name), marks.status, *numbers, _cell("; ".join(marks.attention))]


def _cell(text: str) -> str:
    return inert(one_line(text))
