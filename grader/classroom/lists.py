"""The lists that a TA keeps in a spreadsheet: the class, groups, extensions and submission times."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.base.errors import GraderError
from grader.classroom import dates
from grader.classroom.roster import StudentIndex
from grader.platforms import Seat
from grader.platforms.sheets import Row, Sheet, plain, read_sheet

IDS = ("student id", "id", "identifier", "user id", "sid", "student number", "id number")
LOGINS = ("email", "e-mail", "email address", "e-mail address", "login", "login id", "username", "user name")
NAMES = ("name", "student name", "full name")
EITHER = ("student", "member")
"""These columns may hold ids, logins or names."""
STUDENT = (*IDS, *LOGINS, *EITHER, *NAMES)
FIRST_NAME = ("first name", "firstname", "given name", "first")
LAST_NAME = ("last name", "lastname", "surname", "family name", "last")
OTHER_ID = re.compile(r"(.+ )?(user|login|student) id|net ?id")
GROUP = ("group", "team", "group name", "team name", "group id", "team id")
DEADLINE = ("until", "deadline", "new deadline", "due", "due date")
EXTENSION = (*DEADLINE, "days", "extension", "extra days")
ARRIVAL = ("submitted", "days late", "submitted at", "submission time")
REASON = ("reason", "note", "notes", "comment")
SUMMARIES = ("total", "totals", "average", "points possible")
NOTHING = ("", "-", "n/a", "none")


class StudentTime(NamedTuple):
    student: str
    when: datetime | float
    reason: str


def read_list(path: Path) -> Sheet:
    """Read any of these lists, or a platform's sheet."""
    return read_sheet(path, STUDENT + FIRST_NAME + LAST_NAME + GROUP + EXTENSION + ARRIVAL + REASON)


def roster_seats(sheet: Sheet, roster: StudentIndex) -> list[Seat]:
    """Read a plain table of the class. Rows get an id only if some column has the ids that the class has."""
    name, first, last = sheet.column(*NAMES), sheet.column(*FIRST_NAME), sheet.column(*LAST_NAME)
    columns = _key_columns(sheet)
    if not columns and name is None and last is None:
        sheet.require("student")
    people = {}
    for row in _rows(sheet):
        with _naming(sheet, row):
            cells = {column: _key(row[column], roster) for column in columns if plain(row[column]) not in NOTHING}
        keys = {column: cell for column, cell in cells.items() if len(cell.split()) == 1}
        spaced = next((cell for column, cell in cells.items() if column not in keys), "")
        full_name = f"{row[first]} {row[last]}".strip() if last is not None else row[name] or spaced
        if keys or full_name:
            people[(full_name, *keys.values())] = (row, full_name, keys)  # a row that is there twice counts once
    hits = {column: sum(keys.get(column) in roster.ids for _, _, keys in people.values()) for column in columns}
    ids = next((column for column in columns if hits[column] > min(len(people), len(roster.ids)) / 2), -1)
    return [Seat(row, name, keys.get(ids, ""), tuple(keys.values())) for row, name, keys in people.values()]


def read_groups(path: Path, roster: StudentIndex) -> dict[str, list[str]]:
    """Return each group's members as typed, from a row for each student or a row for each group."""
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


def read_times(
    sheet: Sheet, titles: tuple[str, ...], roster: StudentIndex, day_first: bool | None
) -> list[StudentTime]:
    """Return a date or a number of days for each student, by id if they are known, from a column among `titles`."""
    sheet.require(*titles)
    student, reason = _student_column(sheet, roster), sheet.column(*REASON)
    columns = [n for n, title in enumerate(sheet.header) if plain(title) in titles]
    found: dict[str, StudentTime] = {}
    for row in _rows(sheet):
        with _naming(sheet, row):
            values = [(plain(sheet.header[n]), row[n]) for n in columns if plain(row[n]) not in NOTHING]
            if not values:
                continue
            if len(values) > 1 or not row[student]:
                raise GraderError("give one student, and either a date or a number of days.")
            id = roster.match(key := _key(row[student], roster)) or key
            timed = StudentTime(id, _when(*values[0], day_first), row[reason])
            if found.setdefault(id, timed).when != timed.when:
                raise GraderError(f"{id!r} has another value on an earlier line. Keep one.")
    return list(found.values())


def _key(cell: str, roster: StudentIndex) -> str:
    """Return a student as the cell names them, though a spreadsheet may have taken their id for a number."""
    if not re.fullmatch(r"\d+([.,\s]\d+|E\+\d+)+", cell) or roster.match(cell):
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


def _key_columns(sheet: Sheet) -> list[int]:
    """Return the columns that may hold ids or logins, the surest first."""
    ids, logins = ([sheet.column(title) for title in titles] for titles in (IDS, LOGINS + EITHER))
    others = [column for column, title in enumerate(sheet.header) if OTHER_ID.fullmatch(plain(title))]
    return [column for column in dict.fromkeys([*ids, *others, *logins]) if column is not None]


def _student_column(sheet: Sheet, roster: StudentIndex) -> int:
    """Return the surest kind of column that names somebody in this class."""
    columns = _key_columns(sheet) + [column for title in NAMES if (column := sheet.column(title)) is not None]
    useful = (
        column for column in columns if any(roster.candidates(row[column].removesuffix(".0")) for row in sheet.rows)
    )
    return next(useful, columns[0] if columns else sheet.require("student"))


def _rows(sheet: Sheet) -> Iterator[Row]:
    """Skip summaries and repeats of the header. A cell beyond the header is most likely half of a date."""
    for row in sheet.rows:
        if any(cell.strip() for cell in row.cells[len(sheet.header) :]):
            with _naming(sheet, row):
                raise GraderError(f"more cells than the header has. Put quotes round any {sheet.delimiter!r}.")
        first = next((plain(cell) for cell in row.cells if any(map(str.isalnum, cell))), None)
        if row.cells != sheet.header and first and first not in SUMMARIES:
            yield row


@contextmanager
def _naming(sheet: Sheet, row: Row) -> Iterator[None]:
    try:
        yield
    except GraderError as error:
        raise GraderError(f"{sheet.path}, line {row.line}: {error}") from None
