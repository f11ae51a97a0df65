"""The files that follow from a gradebook: grades.csv, each student's feedback, and the secret."""

import csv
import hashlib
import io
import os
import shutil
from collections.abc import Callable, Collection
from itertools import count
from typing import IO

from grader.base.outline import Outline
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.views import feedback

GRADES = "grades.csv"
FEEDBACK = "feedback"
SECRET = "secret.txt"
EDITED = "edited"
PARTIAL = ".gradebook.partial"
COLUMNS = ("student", "name", "status", "score", "possible", "raw_score", "days_late", "penalty")


def publish(
    book: Gradebook, students: Collection[str] | None = None, *, each: Callable[[Marks], None] | None = None
) -> list[str]:
    """Bring grades.csv up to date, and the feedback of these students or of all. Return notes for the TA.

    It holds the write lock, so of two at once the later one sees every change.
    """
    with book.transaction():
        outline, table, notes = book.outline, io.StringIO(), []
        rows = csv.writer(table)
        problems = [f"problem {name}" if name in (*COLUMNS, "note") else name for name in outline.problems]
        rows.writerow([*COLUMNS, *problems, "note"])
        (book.folder / FEEDBACK).mkdir(exist_ok=True)
        for marks in final_marks(book):
            rows.writerow(_row(marks, outline))
            if students is None or marks.student.id in students:
                notes += write(book, f"{FEEDBACK}/{marks.entry.file}.txt", feedback_text(marks, outline))
            if each:
                each(marks)
        return notes + write(book, GRADES, table.getvalue())


def feedback_text(marks: Marks, outline: Outline) -> str:
    heading = one_line(f"{outline.title or outline.name}: {marks.student.name or marks.student.id}")
    return f"{heading}\n\n{feedback.text(marks.result).rstrip()}\n"


def write(book: Gradebook, name: str, text: str | IO[bytes], *, mode: int = 0o666) -> list[str]:
    """Write a file whole or not at all, and only if it differs. Another's version is moved aside."""
    path, notes = os.path.join(book.folder, name), []
    content = io.BytesIO(text.encode(errors="replace")) if isinstance(text, str) else text
    digest, found, recorded = _digest(content), _found(path), _recorded(book, name)
    if found != digest:
        partial = os.path.join(book.folder, PARTIAL)
        if os.path.lexists(partial):
            os.unlink(partial)
        with open(partial, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as new:
            content.seek(0)
            shutil.copyfileobj(content, new)
        if found and (found,) != recorded and os.path.getsize(path):
            notes.append(_set_aside(book, name))
        os.replace(partial, path)
    if (digest,) != recorded:
        book.db.execute("INSERT OR REPLACE INTO written VALUES (?, ?)", (name, digest))
    return notes


def withdraw(book: Gradebook, stem: str) -> None:
    """Delete a student's feedback, unless someone else has changed it."""
    name = f"{FEEDBACK}/{stem}.txt"
    path = book.folder / name
    if (_found(str(path)),) == _recorded(book, name):
        path.unlink()


def one_line(text: str) -> str:
    return " ".join(feedback.printable(text).split())


def inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _row(marks: Marks, outline: Outline) -> list[str]:
    result = marks.result
    status = "pending" if marks.score is None and result.status == "graded" else result.status
    totals = (marks.score, outline.possible, marks.raw, marks.days_late, marks.penalty)
    scores = {name: problem.score for name, problem in result.problems.items() if not problem.pending}
    numbers = map(number, (*totals, *map(scores.get, outline.problems)))
    return [
        _cell(marks.student.id),
        _cell(marks.student.name),
        status,
        *numbers,
        _cell("; ".join(marks.attention)),
    ]


def _cell(text: str) -> str:
    return inert(one_line(text))


def _recorded(book: Gradebook, name: str) -> tuple[str] | None:
    return book.db.execute("SELECT digest FROM written WHERE path = ?", (name,)).fetchone()


def _found(path: str) -> str | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return _digest(file)
    except FileNotFoundError:
        return None


def _digest(content: IO[bytes]) -> str:
    digest = hashlib.sha256()
    content.seek(0)
    while chunk := content.read(1 << 16):
        digest.update(chunk)
    return digest.hexdigest()[:32]


def _set_aside(book: Gradebook, name: str) -> str:
    path, folder = book.folder / name, book.folder / EDITED
    folder.mkdir(exist_ok=True)
    kept = next(p for n in count(1) if not os.path.lexists(p := folder / f"{path.stem}.{n}{path.suffix}"))
    path.rename(kept)
    return f"{name} was changed by hand, so that version is now {kept}. `grader adjust` makes lasting changes."
