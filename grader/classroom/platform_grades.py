"""Tells who put a grade on the platform: an export, the platform itself, or a person, whose decision must stand."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from grader.classroom.grade_sheets import GradeSheet
from grader.classroom.records import ExportedGrade, StudentRecord
from grader.classroom.row_matching import RowMatches
from grader.platforms import Column, Seat
from grader.platforms.sheets import number, plain


class Author(Enum):
    NOBODY = auto()
    EXPORT = auto()
    LATE_POLICY = auto()
    """The platform lowered the exported grade."""
    MISSING_POLICY = auto()
    """The platform gave this grade while the work was missing."""
    PERSON = auto()


class PlatformGrades:
    """Only the last export's grade is ours. An earlier one may have been typed back in on purpose."""

    def __init__(
        self,
        sheet: GradeSheet,
        column: Column,
        exports: Mapping[str, Sequence[ExportedGrade]],
        matching: RowMatches,
        late: set[str],
        absent: set[str],
    ) -> None:
        """`exports` are those that the sheet can show. The platform marks the students in `late` as late."""
        self._sheet, self._column, self._late = sheet, column, late
        self.last = {
            id: export.grade
            for id, history in exports.items()
            for export in history
            if export.grade and export.column in ("", column.title)
        }
        """The grade that each student was last given here."""
        self._deducts_for_lateness = sheet.exporter.deducts and self._lowers_late_grades(matching)
        self._for_missing_work = self._grade_for_missing_work(matching, absent) if sheet.exporter.deducts else None

    def author(self, seat: Seat, record: StudentRecord) -> Author:
        cell, last = seat.row[self._column.index], self.last.get(record.student.id)
        if not cell or cell in self._sheet.roster.blanks:
            return Author.NOBODY
        if last is not None and same_grade(cell, last):
            return Author.EXPORT
        was_missing = record.student.id in self._late or not record.attempt
        if last is None and was_missing and self._for_missing_work is not None:
            return Author.MISSING_POLICY if number(cell) == self._for_missing_work else Author.PERSON
        if self._deducts_for_lateness and record.student.id in self._late and _is_lower(cell, last):
            return Author.LATE_POLICY
        return Author.PERSON

    def _lowers_late_grades(self, matching: RowMatches) -> bool:
        """Say whether the platform takes points off late work itself.

        A late policy holds for all late work, so there is none if exported grades mostly came through whole.
        """
        lowered = whole = 0
        for id in self._late & self.last.keys() & matching.seats.keys():
            cell, last = matching.seats[id][0].row[self._column.index], self.last[id]
            lowered += _is_lower(cell, last)
            whole += same_grade(cell, last) and bool(number(last))
        return lowered > whole

    def _grade_for_missing_work(self, matching: RowMatches, absent: set[str]) -> float | None:
        """Return what most of those have who handed in nothing. If there is nobody to tell, it is the usual 0."""
        seats = [seat for seat in matching.unclaimed(self._sheet.roster.seats) if seat.enrolled]
        seats += [seat for id in absent - self.last.keys() for seat in matching.seats.get(id, ())]
        cells = [seat.row[self._column.index] for seat in seats]
        grades = Counter(number(cell) for cell in cells if not cell or number(cell) is not None)
        return max(grades, key=lambda grade: (grades[grade], grade is not None)) if grades else 0


def same_grade(first: str, second: str) -> bool:
    """Compare two cells as numbers if they are numbers, and otherwise as words."""
    return plain(first) == plain(second) if number(first) is None else number(first) == number(second)


def _is_lower(cell: str, exported: str | None) -> bool:
    shown, sent = number(cell), number(exported or "")
    return shown is not None and sent is not None and shown < sent
