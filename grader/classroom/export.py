"""Fills in a platform's grade sheet. A row with nothing new to say is left out, so the platform keeps what it has."""

import hashlib
import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from grader.base.archives import zip_into
from grader.base.errors import GraderError
from grader.classroom import publish
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.publication import Publication
from grader.classroom.records import Exported, StudentRecord
from grader.classroom.roster import StudentIndex, who
from grader.classroom.row_matching import label, seat_class
from grader.hooks import registry
from grader.platforms import Column, Exporter, Feedback, Seat, sheets

UPLOAD = "upload"
THOUSANDS = re.compile(r"\d+[.,]\d{3}")
"""1,000 is a thousand in one language, and one in another."""


@dataclass(frozen=True, kw_only=True)
class Request:
    platform: str
    sheet: Path
    column: str | None = None
    scale: bool | None = None
    overwrite: bool = False
    pairs: tuple[tuple[str, str], ...] = ()
    """A student of the gradebook, and their key in the sheet."""


class Export:
    """Marks are read, and the files written, a student at a time. The sheet comes first."""

    def __init__(self, book: Gradebook, request: Request, files: Publication) -> None:
        book.require_finished()
        self.book, self.request, self.outline, self.files = book, request, book.outline, files
        self.exporter = _exporter(request.platform)
        self.native = book.setup.platform == self.exporter.name
        self.sheet = sheets.read_sheet(request.sheet, self.exporter.titles)
        self.roster = self.exporter.roster(self.sheet)
        self.column = self._column()
        self.maximum = None if THOUSANDS.fullmatch(self.column.maximum) else sheets.number(self.column.maximum)
        self.factor = self._factor()
        written = chain([self.column.maximum], (s.row[c.index] for s in self.roster.seats for c in self.roster.columns))
        self.decimal = "," if any(re.fullmatch(r"[\d.]+,(\d\d?|\d{4,})", cell) for cell in written) else "."

        self.waiting: list[tuple[str, str]] = []
        self.takes_feedback = False
        students = StudentIndex(book.students() if request.pairs else ())
        pairs = {students.find(student): key for student, key in request.pairs}
        self.seating = seat_class(self._survey(), self.roster.seats, self.native, pairs)
        if not self.seating.owners and not self.seating.disputed:
            named = any(seat.name for seat in self.roster.seats)
            advice = "Is it the sheet of this course and assignment?" if named else "Download it with their names."
            raise GraderError(f"No row of {request.sheet} matches a student of {book.folder}. {advice}")
        claimed = self.seating.owners.keys() | self.seating.disputed
        self.absent = [seat for seat in self.roster.seats if seat.row.line not in claimed]
        self.seats: dict[str, tuple[Seat, ...]] = {}
        """The rows that were filled in, by student."""
        self.kept: list[tuple[Seat, str]] = []
        """Rows where the platform's grade stands, and why."""
        self.doubtful: list[tuple[str, str]] = []
        self.timeless = 0
        self.earlier = book.exports(self.exporter.name)
        self.exported: dict[str, Exported] = {}
        self.notes: list[str] = []

    def write_sheet(self) -> Path:
        column = self.column
        places = sorted({*self.roster.identity, column.index, *column.extras})
        rows = chain([self.sheet.header], (row.cells for row in self.roster.preamble), self._rows())
        lines = self.sheet.encode([row[place] for place in places] for row in rows)
        path = self._write(f"grades{self.request.sheet.suffix or '.csv'}", lambda file: file.writelines(lines))
        self.files.on_commit(lambda: self.book.record_exports(self.exporter.name, self.exported))
        return path

    @property
    def recipients(self) -> Iterator[Marks]:
        """Who gets feedback: everyone with a final score, unless another grade stands on the platform."""
        withheld = {self.seating.owners[seat.row.line] for seat, _ in self.kept} - self.seats.keys()
        return (m for m in final_marks(self.book) if m.exportable and m.student.id not in withheld)

    def write_feedback(self, pages: Iterable[tuple[Marks, str | None]]) -> Path | None:
        """If the platform can address any, pack these students' feedback: a page, or else text."""
        if self.takes_feedback:
            return self._write("feedback.zip", lambda file: zip_into(file, self._feedback(pages)))
        return None

    def _write(self, name: str, fill: Callable[[IO[bytes]], None]) -> Path:
        name = f"{UPLOAD}/{self.exporter.name}-{name}"
        with TemporaryFile(dir=self.book.folder) as file:
            fill(file)
            self.files.add(name, file)
        return self.book.folder / name

    def _survey(self) -> Iterator[StudentRecord]:
        """Everyone. Note on the way who has no final score, and whether the platform can address any feedback."""
        for marks in final_marks(self.book):
            if marks.waiting:
                self.waiting.append((who(marks.student), marks.waiting))
            if self.exporter.feedback and not self.takes_feedback:
                seat, origin = next(iter(self.roster.seats), None), marks.entry.origin if self.native else {}
                self.takes_feedback = bool(self.exporter.feedback(Feedback("", None, seat, origin)))
            yield marks.entry

    def _rows(self) -> Iterator[list[str]]:
        owners = self.seating.owners
        seats = [seat for seat in self.roster.seats if seat.row.line in owners]
        for seat, marks in zip(seats, final_marks(self.book, (owners[seat.row.line] for seat in seats))):
            if cells := self._fill(seat, marks):
                yield cells

    def _column(self) -> Column:
        columns, title, header = self.roster.columns, self.request.column, self.sheet.header
        if not columns:
            raise GraderError(f"{self.sheet.path} has no column for points. Add the assignment, and download it again.")
        found = [
            c for c in columns if not title or sheets.plain(title) in map(sheets.plain, (c.title, header[c.index]))
        ]
        if len(found) != 1:
            titles = [c.title for c in columns]
            choices = (repr(c.title if titles.count(c.title) == 1 else header[c.index]) for c in found or columns)
            raise GraderError(f"Say with --column which assignment of {self.sheet.path} this is: {', '.join(choices)}.")
        return found[0]

    def _factor(self) -> float:
        maximum, possible, scale = self.maximum, self.outline.possible, self.request.scale
        if scale and not maximum:
            raise GraderError(f"{self.sheet.path} gives {self.column.title!r} no clear maximum to scale to.")
        if scale is None and self.column.maximum and (maximum is None or abs(maximum - possible) > 0.005):
            raise GraderError(
                f"{self.column.title!r} is out of {self.column.maximum}, and {self.outline.name} out of "
                f"{number(possible)}. Add --scale to convert the scores, or --no-scale to write them as they are."
            )
        return maximum / possible if scale and maximum else 1

    def _fill(self, seat: Seat, marks: Marks) -> list[str] | None:
        if marks.score is None or not marks.exportable:
            return None
        column, grade = self.column, number(round(marks.score * self.factor, 2))
        ours = tuple(value for each in self.earlier.get(marks.student.id, ()) for value in (each.grade, each.comment))
        comment = ""
        if reason := self._obstacle(seat, grade, ours):
            self.kept.append((seat, reason))
            return None
        if float(grade) > (self.maximum or float("inf")):
            self.notes.append(f"{label(seat)} has {grade}, above the maximum: the platform may cap or skip it.")

        # What an upload is matched on, and what staff wrote, must go back as it came.
        exact = {column.comments, *column.extras}
        cells = [
            cell if place in exact or cell in (seat.id, *seat.keys, "-") else publish.inert(cell)
            for place, cell in enumerate(seat.row.cells)
        ]
        cells[column.index] = grade.replace(".", self.decimal)
        if column.comments is not None:
            old = seat.row[column.comments]
            if old and _gist(old) not in ours and not self.request.overwrite:
                self.notes.append(f"{label(seat)} keeps the comment that is on the platform. --overwrite replaces it.")
            else:
                text = html.escape(publish.feedback_text(marks, self.outline).strip()).replace("\n", "<br>")
                for place, cell in {column.comments: f"<pre>{text}</pre>", **column.formats}.items():
                    cells[place] = cell
                comment = _gist(text)
        self.exported[marks.student.id] = Exported(grade, comment, column.title)
        if marks.student.id not in self.seats:
            self.timeless += marks.days_late is None and marks.entry.attempt is not None
            if reasons := marks.attention:
                self.doubtful.append((who(marks.student), "; ".join(reasons)))
        self.seats[marks.student.id] = (*self.seats.get(marks.student.id, ()), seat)
        return cells

    def _obstacle(self, seat: Seat, grade: str, ours: tuple[str, ...]) -> str:
        """Why the platform's cell must stay. A grade that no export wrote is a person's decision."""
        cell = seat.row[self.column.index]
        if seat.locked:
            return f"is locked; the gradebook has {grade}"
        if not cell or cell in self.roster.blanks:
            return ""
        if (value := sheets.number(cell)) is None:
            return f"says {cell}; the gradebook has {grade}"
        if self.request.overwrite or number(value) in (grade, *ours):
            return ""
        return f"has {cell}, which no export wrote; --overwrite makes it {grade}"

    def _feedback(self, pages: Iterable[tuple[Marks, str | None]]) -> Iterator[tuple[str, bytes]]:
        assert self.exporter.feedback
        for marks, page in pages:
            text, content = publish.feedback_text(marks, self.outline), page.encode(errors="replace") if page else None
            origin = marks.entry.origin if self.native else {}
            seats: Iterable[Seat | None] = self.seats.get(marks.student.id) or (None,)
            files = (self.exporter.feedback(Feedback(text, content, seat, origin)) for seat in seats)
            yield from {name: file for each in files for name, file in each.items()}.items()


def _exporter(name: str) -> Exporter:
    exporters: Mapping[str, Exporter] = {e.name: e for e in registry.hooks("grader.platforms").grader_exporter()}
    if name.lower() not in exporters:
        raise GraderError(
            f"There is no grade sheet for {name!r}. Give --to one of {', '.join(sorted(exporters))}; "
            f"for any other use, {publish.GRADES} has the marks."
        )
    return exporters[name.lower()]


def _gist(comment: str) -> str:
    """A digest of a comment's letters and digits, which outlast a platform's cleaning of its HTML."""
    words = re.sub(r"\W", "", html.unescape(re.sub(r"<[^<>]*>", "", comment)))
    return hashlib.sha256(words.encode()).hexdigest()[:12]
