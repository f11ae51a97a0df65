"""The lists that a TA keeps in a spreadsheet: groups, extensions and submission times."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.base.errors import GraderError
from grader.classroom import dates
from grader.classroom.roster import StudentIndex, name_key
from grader.platforms.sheets import Row, Sheet, plain, read_sheet

IDS = ("student id", "id", "identifier", "canvas user id", "user id", "sid")
LOGINS = ("email", "e-mail", "email address", "login", "login id", "username")
STUDENT = (*IDS, *LOGINS, "student", "member", "name", "student name", "full name")
GROUP = ("group", "team", "group name", "team name", "group id", "team id")
DEADLINE = ("until", "deadline", "new deadline", "due", "due date")
EXTENSION = (*DEADLINE, "days", "extension", "extra days")
ARRIVAL = ("submitted", "days late", "submitted at", "submission time", "last modified (submission)")
REASON = ("reason", "note", "notes", "comment")
NOTHING = ("", "-", "n/a", "none")


class Timed(NamedTuple):
    student: str
    when: datetime | float
    reason: str


def read_groups(path: Path, roster: StudentIndex) -> dict[str, list[str]]:
    """Each group's members as typed, from a row for each student or a row for each group."""
    sheet = read_sheet(path, STUDENT + GROUP)
    wide = [n for n, title in enumerate(sheet.header) if re.match(r"(member|student) ?\d", plain(title))]
    group = sheet.column(*GROUP) if wide else sheet.require(*GROUP)
    columns = wide or [_student_column(sheet, roster)]
    groups: dict[str, list[str]] = defaultdict(list)
    for row in _rows(sheet):
        name = plain(row[group]) or (f"line {row.line}" if wide else "")
        with _naming(sheet, row):
            for key in filter(None, (row[column] for column in columns)):
                key = _key(key, roster)
                if name not in NOTHING:
                    groups[name].append(key)
    return groups


def read_times(path: Path, titles: tuple[str, ...], roster: StudentIndex, day_first: bool | None) -> list[Timed]:
    """A date or a number of days for each student, by id if they are known, from a column among `titles`."""
    sheet = read_sheet(path, STUDENT + titles + REASON)
    sheet.require(*titles)
    student, reason, group = _student_column(sheet, roster), sheet.column(*REASON), sheet.column("group")
    if group and sheet.column("identifier") == 0 and any(name_key(row[group]) in roster.names for row in sheet.rows):
        student = group  # Moodle's download names groups, whose ids are not those of the worksheet's rows
    columns = [n for n, title in enumerate(sheet.header) if plain(title) in titles]
    found: dict[str, Timed] = {}
    for row in _rows(sheet):
        with _naming(sheet, row):
            values = [(plain(sheet.header[n]), row[n]) for n in columns if plain(row[n]) not in NOTHING]
            if not values:
                continue
            if len(values) > 1 or not row[student]:
                raise GraderError("give one student, and either a date or a number of days.")
            id = roster.match(key := _key(row[student], roster)) or key
            timed = Timed(id, _when(*values[0], day_first), row[reason])
            if found.setdefault(id, timed).when != timed.when:
                raise GraderError(f"{id!r} has another value on an earlier line. Keep one.")
    return list(found.values())


def _key(cell: str, roster: StudentIndex) -> str:
    """A student as the cell names them, though a spreadsheet may have taken their id for a number."""
    if roster.match(cell) or not re.fullmatch(r"\d+([.,\s]\d+|E\+\d+)+", cell):
        return cell
    if whole := re.fullmatch(r"(\d+)[.,]00?", cell):
        return whole[1]
    raise GraderError(f"the id {cell!r} was saved as a number. Format that column as text, and type it again.")


def _when(title: str, text: str, day_first: bool | None) -> datetime | float:
    when = dates.date_or_days(text, day_first)
    if title in DEADLINE and re.fullmatch(r"[\d.,]+", text) and not isinstance(when, datetime):
        raise GraderError(f"{text!r} is not a whole date. Write it as {dates.EXAMPLE}, or as '{text} days'.")
    if title in EXTENSION and isinstance(when, datetime) and when.hour == when.minute == 0:
        # A spreadsheet adds this time to a bare date, which would cost the student that whole day.
        raise GraderError(f"{text!r} could be the start or the end of that day. Write it as {dates.EXAMPLE}.")
    return when


def _student_column(sheet: Sheet, roster: StudentIndex) -> int:
    """Of the columns that may name students, the surest kind that names somebody in this class."""
    columns = [column for title in STUDENT if (column := sheet.column(title)) is not None]
    useful = (
        column for column in columns if any(roster.candidates(row[column].removesuffix(".0")) for row in sheet.rows)
    )
    return next(useful, columns[0] if columns else sheet.require("student"))


def _rows(sheet: Sheet) -> Iterator[Row]:
    """Without repeats of the header. A cell beyond the header is most likely half of a date."""
    for row in sheet.rows:
        if any(cell.strip() for cell in row.cells[len(sheet.header) :]):
            with _naming(sheet, row):
                raise GraderError(f"more cells than the header has. Put quotes round any {sheet.delimiter!r}.")
        if row.cells != sheet.header:
            yield row


@contextmanager
def _naming(sheet: Sheet, row: Row) -> Iterator[None]:
    try:
        yield
    except GraderError as error:
        raise GraderError(f"{sheet.path}, line {row.line}: {error}") from None
