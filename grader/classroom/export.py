"""Fills in a platform's grade sheet. A row with nothing new to say is left out, so the platform keeps what it has."""

import hashlib
import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from grader.base.archives import zip_into
from grader.base.errors import GraderError
from grader.classroom import export_column, publish, staff
from grader.classroom.enrolment import learn_keys
from grader.classroom.grade_sheets import read_grade_sheet
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.platform_grades import Author, PlatformGrades, same_grade
from grader.classroom.publication import Publication
from grader.classroom.records import ExportedGrade
from grader.classroom.roster import fold, some, who
from grader.classroom.row_matching import Pairs, label, match_rows
from grader.classroom.sheet_times import take_times
from grader.classroom.term.slip_days import recount
from grader.documents.pinned import marked_up
from grader.documents.renderer import Renderer
from grader.execution import Files
from grader.platforms import Feedback, Seat, sheets

UPLOAD = "upload"


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    platform: str
    sheet: Path
    column: str | None = None
    scale: bool | None = None
    overwrite: bool = False
    pairs: Pairs = ()


@dataclass
class ExportReport:
    """What the TA is told. Each list of pairs says who, and why."""

    filled: int = 0
    waiting: list[tuple[str, str]] = field(default_factory=list)
    kept: list[tuple[str, str]] = field(default_factory=list)
    """The rows where the platform's grade stands."""
    replaced: list[tuple[str, str]] = field(default_factory=list)
    doubtful: list[tuple[str, str]] = field(default_factory=list)
    unknown_keys: list[str] = field(default_factory=list)
    """The keys of extensions and times that match nobody."""
    timeless: int = 0
    notes: list[str] = field(default_factory=list)


class Export:
    """Call `prepare`, then `write_sheet`, then `write_feedback`. Marks are read a student at a time."""

    def __init__(self, book: Gradebook, options: ExportOptions) -> None:
        book.require_finished()
        self.book, self.options, self.outline, self.report = book, options, book.outline, ExportReport()
        self.sheet = read_grade_sheet(options.sheet, options.platform)
        self.exporter, self.seats = self.sheet.exporter, self.sheet.roster.seats
        self.native = book.setup.platform == self.exporter.name
        self.column = export_column.choose_column(self.sheet, options.column)
        self.factor = export_column.scale_factor(self.sheet, self.column, self.outline, options.scale)
        self.decimal = export_column.decimal_mark(self.sheet, self.column)
        self.matching = match_rows(book, self.seats, self.native, options.pairs)
        if not self.matching.owners and not self.matching.disputed:
            named = any(seat.name for seat in self.seats)
            advice = "Is it the sheet of this course and assignment?" if named else "Download it with their names."
            raise GraderError(f"No row of {options.sheet} matches a student of {book.folder}. {advice}")
        self.recipients: list[str] = []
        """The ids of those whose feedback the platform can take."""
        self._held: dict[str, str] = {}
        self._earlier = book.exports(self.exporter.name)
        self._exported: dict[str, ExportedGrade] = {}
        self._download = _identify(options.sheet)

    def prepare(self) -> None:
        """Bring the gradebook up to date with the sheet's logins, times and extensions, and with the term."""
        book, policy, notes = self.book, self.book.policy, self.report.notes
        penalises = policy.percent or policy.cutoff is not None
        with book.transaction():
            before = book.store.class_version(book.setup.grading)
            self.matching, learnt = learn_keys(book, self.seats, self.matching, self.native)
            if policy.deadline or penalises:
                self._held = take_times(book, self.sheet, self.matching)
            if penalises and self.native and self.exporter.has_times and not book.store.times.given():
                raise GraderError(
                    f"{book.folder} has a late policy, but {self.options.sheet} shows no times that can be read. "
                    f"Download it in English, or give them with `grader adjust {book.folder} submitted`."
                )
            absent = {fold(key) for seat in self.matching.unclaimed(self.seats) for key in (seat.id, *seat.keys)}
            self.report.unknown_keys = [key for key in staff.claim_times(book) if fold(key) not in absent]
            notes += learnt
            if book.store.class_version(book.setup.grading) != before:
                notes += publish.publish(book)
        self._held |= recount(book, notes)
        if strangers := self.matching.strangers:
            zeros = (record.student.id for record in book.entries() if record.ruling == "zero" and not record.attempt)
            why = f"its zero waits until these have a row, or are forgotten: {some(strangers)}"
            self._held |= dict.fromkeys(zeros, why)

    def write_sheet(self, files: Publication) -> Path:
        table, roster = self.sheet.table, self.sheet.roster
        places = sorted({*roster.identity, self.column.index, *self.column.extras})
        rows = chain([table.header], (row.cells for row in roster.preamble), self._rows())
        lines = table.encode([row[place] for place in places] for row in rows)
        files.on_commit(lambda: self.book.record_exports(self.exporter.name, self._exported))
        return self._write(files, f"grades{table.suffix}", lambda file: file.writelines(lines))

    def write_feedback(self, files: Publication, pages: Iterable[tuple[Marks, str | None]]) -> Path | None:
        """Pack each recipient's page, or else their text. If there is none, no earlier archive may remain."""
        if not self.recipients:
            files.remove(f"{UPLOAD}/{self.exporter.name}-feedback.zip")
            return None
        with Renderer(self.book.setup.confined, self.book.private) as renderer:
            entries = chain.from_iterable(self._packed(marks, page, renderer).items() for marks, page in pages)
            return self._write(files, "feedback.zip", lambda file: zip_into(file, entries))

    def _packed(self, marks: Marks, page: str | None, renderer: Renderer) -> Files:
        text = publish.feedback_text(marks, self.outline)
        if not marks.result.pins:
            return self._feedback(marks, text, page)
        work = self.book.files(marks.entry.digest)
        return self._feedback(marks, text, page, marked_up=partial(marked_up, text, work, marks.result, renderer))

    def _write(self, files: Publication, name: str, fill: Callable[[IO[bytes]], None]) -> Path:
        name = f"{UPLOAD}/{self.exporter.name}-{name}"
        with TemporaryFile(dir=self.book.folder) as file:
            fill(file)
            files.add(name, file)
        return self.book.folder / name

    def _rows(self) -> Iterator[list[str]]:
        """Return the filled rows in the order of the sheet."""
        on_platform = self._platform_grades()
        rows: dict[int, list[str]] = {}
        for marks in final_marks(self.book):
            id, seats = marks.student.id, self.matching.seats.get(marks.student.id, [])
            if (grade := self._grade(marks)) is None:
                self.report.waiting.append((who(marks.student), self._held.get(id) or marks.waiting))
                continue
            open_seats = [seat for seat in seats if self._may_replace(seat, marks, grade, on_platform)]
            rows |= {seat.row.line: self._fill(seat, marks, grade) for seat in open_seats}
            if open_seats:
                self._note_concerns(marks, open_seats)
            if (open_seats or not seats) and marks.entry.attempt and self._feedback(marks, "", None):
                self.recipients.append(id)
        self.report.filled = len(rows)
        return (rows[line] for line in sorted(rows))

    def _platform_grades(self) -> PlatformGrades:
        late, absent = set(), set()
        for record in self.book.entries() if self.exporter.deducts else ():
            if not record.attempt:
                absent.add(record.student.id)
            elif self.native and record.late:
                late.add(record.student.id)
        # A sheet cannot show the exports that were made from it, so it is judged as it was the first time.
        shown = {id: [each for each in past if each.sheet != self._download] for id, past in self._earlier.items()}
        if shown != self._earlier:
            self.report.notes.append(
                "This sheet was used before, so it cannot show grades that were typed on the platform since. "
                "If there may be any, download it again."
            )
        return PlatformGrades(self.sheet, self.column, shown, self.matching, late, absent)

    def _grade(self, marks: Marks) -> str | None:
        if marks.status == "excused":
            return self.exporter.excused or None
        if marks.score is None or not marks.exportable or marks.student.id in self._held:
            return None
        return number(round(marks.score * self.factor, 2))

    def _may_replace(self, seat: Seat, marks: Marks, grade: str, on_platform: PlatformGrades) -> bool:
        """Decide whether this row is filled in, and report it if it is not or if that changes a grade."""
        cell, last = seat.row[self.column.index], on_platform.last.get(marks.student.id)
        author, report = on_platform.author(seat, marks.entry), self.report
        if seat.locked:
            report.kept.append((label(seat), f"is locked; the gradebook has {grade}"))
            return False
        if author is Author.NOBODY or same_grade(cell, grade):
            return True
        if author is Author.PERSON and sheets.number(cell) is None:
            report.kept.append((label(seat), f"says {cell}; the gradebook has {grade}"))
            return False
        if author is Author.PERSON and not self.options.overwrite:
            source = f"but the last export wrote {last}" if last else "which no export wrote"
            report.kept.append((label(seat), f"has {cell}, {source}; --overwrite makes it {grade}"))
            return False
        if author is Author.LATE_POLICY and (marks.penalty or marks.slip_days):
            report.notes.append(f"{label(seat)} pays for lateness both here and on the platform. Turn one policy off.")
        if author is Author.LATE_POLICY and grade == last and not self.options.overwrite:
            report.kept.append((label(seat), f"has {cell}, which is our {grade} less the platform's late deduction"))
            return False
        causes = {
            Author.LATE_POLICY: f" (taken for {last} less the platform's late deduction, which it will apply again)",
            Author.MISSING_POLICY: " (taken for the platform's own grade for missing work)",
        }
        report.replaced.append((label(seat), f"{cell} -> {grade}{causes.get(author, '')}"))
        return True

    def _fill(self, seat: Seat, marks: Marks, grade: str) -> list[str]:
        column, id, comment = self.column, marks.student.id, ""
        if (sheets.number(grade) or 0) > (export_column.maximum(column) or float("inf")):
            self.report.notes.append(f"{label(seat)} has {grade}, above the maximum: the platform may cap or skip it.")
        # What an upload is matched on, and what staff wrote, must go back as it came.
        exact = {column.comments, *column.extras}
        cells = [
            cell if place in exact or cell in (seat.id, *seat.keys, "-") else publish.inert(cell)
            for place, cell in enumerate(seat.row.cells)
        ]
        cells[column.index] = grade.replace(".", self.decimal)
        if column.comments is not None:
            old, ours = seat.row[column.comments], {each.comment for each in self._earlier.get(id, ())}
            if old and _comment_digest(old) not in ours and not self.options.overwrite:
                note = f"{label(seat)} keeps the comment that is on the platform. --overwrite replaces it."
                self.report.notes.append(note)
            else:
                text = html.escape(publish.feedback_text(marks, self.outline).strip()).replace("\n", "<br>")
                for place, cell in {column.comments: f"<pre>{text}</pre>", **column.formats}.items():
                    cells[place] = cell
                comment = _comment_digest(text)
        if comment or id not in self._exported:
            self._exported[id] = ExportedGrade(grade, comment, column.title, self._download)
        return cells

    def _note_concerns(self, marks: Marks, seats: list[Seat]) -> None:
        entry, reasons = marks.entry, marks.attention
        if entry.attempt and marks.status != "excused":
            self.report.timeless += marks.days_late is None
            if any(seat.draft for seat in seats) and not (entry.arrival and entry.arrival.draft):
                reasons = [*reasons, "a draft, which was never submitted"]
        if reasons:
            self.report.doubtful.append((who(marks.student), "; ".join(reasons)))

    def _feedback(self, marks: Marks, text: str, page: str | None, **more: Any) -> Files:
        if not self.exporter.feedback:
            return {}
        files: Files = {}
        content, origin = page.encode(errors="replace") if page else None, marks.entry.origin if self.native else {}
        seats: Iterable[Seat | None] = self.matching.seats.get(marks.student.id) or [None]
        for seat in seats:
            files |= self.exporter.feedback(Feedback(text, content, seat, origin, **more))
        return files


def _identify(sheet: Path) -> str:
    """Return what tells this download of a sheet from any other, even from one with the same content."""
    return f"{hashlib.sha256(sheet.read_bytes()).hexdigest()[:12]} {sheet.stat().st_mtime_ns}"


def _comment_digest(comment: str) -> str:
    """Return a digest of a comment's letters and digits, which outlast a platform's cleaning of its HTML."""
    words = re.sub(r"\W", "", html.unescape(re.sub(r"<[^<>]*>", "", comment)))
    return hashlib.sha256(words.encode()).hexdigest()[:12]
