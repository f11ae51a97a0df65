"""Fills in a platform's grade sheet. A row with nothing new to say is left out, so the platform keeps what it has."""

import hashlib
import html
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader import registry
from grader.classroom import publish, sheets
from grader.classroom.entries import zipped
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.roster import Roster
from grader.classroom.seating import label, seat_class
from grader.errors import GraderError
from grader.platforms import Column, Exporter, Feedback, Seat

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
    """Works out the upload at once. Nothing is written until `save`."""

    def __init__(self, book: Gradebook, request: Request) -> None:
        self.book, self.request, self.outline = book, request, book.outline
        self.exporter = _exporter(request.platform)
        self.native = book.setup.platform == self.exporter.name
        self.sheet = sheets.read_sheet(request.sheet, self.exporter.titles)
        self.roster = self.exporter.roster(self.sheet)
        self.column = self._column()
        self.maximum = None if THOUSANDS.fullmatch(self.column.maximum) else sheets.number(self.column.maximum)
        self.factor = self._factor()
        written = [self.column.maximum, *(s.row[c.index] for s in self.roster.seats for c in self.roster.columns)]
        self.decimal = "," if any(re.fullmatch(r"[\d.]+,(\d\d?|\d{4,})", cell) for cell in written) else "."

        with book.transaction():
            self.marks = {marks.student.id: marks for marks in final_marks(book)}
        students = Roster(marks.student for marks in self.marks.values())
        pairs = {students.find(student): key for student, key in request.pairs}
        self.seating = seat_class((m.entry for m in self.marks.values()), self.roster.seats, self.native, pairs)
        if not self.seating.owners and not self.seating.disputed:
            named = any(seat.name for seat in self.roster.seats)
            advice = "Is it the sheet of this course and assignment?" if named else "Download it with their names."
            raise GraderError(f"No row of {request.sheet} matches a student of {book.folder}. {advice}")

        self.sent: dict[str, set[str]] = {}
        """The grades and comments of each row in this export. The platform's copy of one may be replaced later."""
        self.earlier = self._history()
        self.rows: list[list[str]] = []
        self.seats: dict[str, list[Seat]] = {}
        """The rows that were filled in, by student."""
        self.absent: list[Seat] = []
        self.kept: list[tuple[Seat, str]] = []
        """Rows where the platform's grade stands, and why."""
        self.notes: list[str] = []
        for seat in self.roster.seats:
            if id := self.seating.owners.get(seat.row.line):
                self._fill(seat, self.marks[id])
            elif seat.row.line not in self.seating.disputed:
                self.absent.append(seat)

    @property
    def recipients(self) -> list[str]:
        """Who gets feedback: everyone with a final score, unless another grade stands on the platform."""
        withheld = {self.seating.owners[seat.row.line] for seat, _ in self.kept} - self.seats.keys()
        return [id for id, marks in self.marks.items() if marks.score is not None and id not in withheld]

    def save(self, pages: Iterable[tuple[Marks, str | None]]) -> list[Path]:
        """Write the sheet and, if the platform can address any, these students' feedback: a page, or else text."""
        column, stem = self.column, f"{UPLOAD}/{self.exporter.name}"
        places = sorted({*self.roster.identity, column.index, *column.extras})
        rows = [self.sheet.header, *(row.cells for row in self.roster.preamble), *self.rows]
        suffix = self.request.sheet.suffix or ".csv"
        files = {f"{stem}-grades{suffix}": self.sheet.encode([row[place] for place in places] for row in rows)}
        if self.exporter.feedback and any(self._feedback((marks, None) for marks in self.marks.values())):
            files[f"{stem}-feedback.zip"] = zipped(self._feedback(pages))
        (self.book.folder / UPLOAD).mkdir(exist_ok=True)
        with self.book.transaction():
            history = self._history()
            history |= {row: values | history.get(row, set()) for row, values in self.sent.items()}
            self.book.put("exported", history)
            for name, content in files.items():
                self.notes += publish.write(self.book, name, content)
        return [self.book.folder / name for name in files]

    def _history(self) -> dict[str, set[str]]:
        return self.book.setting("exported", dict[str, set[str]]) or {}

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

    def _fill(self, seat: Seat, marks: Marks) -> None:
        if marks.score is None:
            return
        column, grade = self.column, number(round(marks.score * self.factor, 2))
        key = f"{self.exporter.name}/{marks.student.id}"
        ours = self.earlier.get(key, set())
        if reason := self._obstacle(seat, grade, ours):
            self.kept.append((seat, reason))
            return
        if float(grade) > (self.maximum or float("inf")):
            self.notes.append(f"{label(seat)} has {grade}, above the maximum: the platform may cap or skip it.")

        # What an upload is matched on, and what staff wrote, must go back as it came.
        exact = {column.comments, *column.extras}
        cells = [
            cell if place in exact or cell in (seat.id, *seat.keys, "-") else publish.inert(cell)
            for place, cell in enumerate(seat.row.cells)
        ]
        cells[column.index] = grade.replace(".", self.decimal)
        self.sent.setdefault(key, set()).add(grade)
        if column.comments is not None:
            old = seat.row[column.comments]
            if old and _gist(old) not in ours and not self.request.overwrite:
                self.notes.append(f"{label(seat)} keeps the comment that is on the platform. --overwrite replaces it.")
            else:
                text = html.escape(publish.feedback_text(marks, self.outline).strip()).replace("\n", "<br>")
                for place, cell in {column.comments: f"<pre>{text}</pre>", **column.formats}.items():
                    cells[place] = cell
                self.sent[key].add(_gist(text))
        self.rows.append(cells)
        self.seats.setdefault(marks.student.id, []).append(seat)

    def _obstacle(self, seat: Seat, grade: str, ours: set[str]) -> str:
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
