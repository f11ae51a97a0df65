"""Moodle: "Download all submissions", the offline grading worksheet, and the zip of feedback files."""

import html
import re
from collections import Counter
from collections.abc import Sequence

from grader import hookimpl
from grader.classroom.uploads import gather
from grader.execution import Files
from grader.platforms import Column, Download, Entry, Exporter, Feedback, GraderError, Roster, Seat, Student, Upload
from grader.platforms.sheets import Row, Sheet, number

ENTRY = re.compile(r"(?P<name>[^/]*?)_(?:(?P<id>\d*)_)?assignsubmission_(?P<kind>[a-z0-9]+)(?:_?/|_)(?P<file>.*)", re.S)
GROUP = ("Group", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep")
PARTICIPANT = re.compile(r"\D+?(\d+)")
EMAIL = re.compile(r"[^\s@]+@[^\s@]+")
EXTENSION = re.compile(r"Extension granted until:? *(.+?)(?: +-(?: .*)?)?$")
DROPPED = re.compile(r"""[&<>"`|':\\/]""")
"""What Moodle leaves out of the names in a download. The worksheet keeps it."""
ADVICE = "Upload the worksheet first. After the feedback files, Moodle would skip its grades."


@hookimpl
def grader_download(entries: Sequence[Entry]) -> Download | None:
    return gather("moodle", entries, _parse)


def _parse(entry: Entry) -> Upload | None:
    if not (match := ENTRY.fullmatch(entry.name)):
        return None
    id = match["id"] or match["name"]  # the default team has no id
    student = Student(id, match["name"], (f"Participant {id}",))
    # Online text is stamped with the time of the download, so only uploaded files tell the order.
    order = entry.modified if match["kind"] == "file" else None
    return Upload((student,), Entry(match["file"] or "/", entry.open), origin={"id": student.id}, order=order)


@hookimpl
def grader_exporter() -> Exporter:
    titles = ("Identifier", "Full name", "Grade", "Last modified (grade)")
    return Exporter("moodle", titles, _roster, _feedback, advice=ADVICE, has_times=True, ids_per_assignment=True)


def _roster(sheet: Sheet) -> Roster:
    """Read the students of a grading worksheet.

    A worksheet is in its downloader's language. Without English titles, columns are known by their place.
    """
    if sheet.column("Scale") is not None:
        raise GraderError(f"{sheet.path} grades on a scale. Set the assignment's grade type to Point.")
    seats = _seats(sheet)
    if not seats:
        raise GraderError(f"{sheet.path} has no row like 'Participant 5512'. Download the grading worksheet.")

    def precedes_maximum(index: int) -> bool:
        maxima = {number(seat.row[index + 1]) for seat in seats}
        grades = (seat.row[index] for seat in seats)
        return len(maxima) == 1 and all(maxima) and all(not cell or number(cell) is not None for cell in grades)

    grade, comments = sheet.column("Grade"), sheet.column("Feedback comments")
    if grade is None:
        places = [(index, index + 1) for index in range(len(sheet.header) - 1) if precedes_maximum(index)]
        columns = [Column(index, sheet.header[index], seats[0].row[maximum]) for index, maximum in places]
    else:
        columns = [Column(grade, "Grade", seats[0].row[sheet.column("Maximum grade")], comments)]
    return Roster(seats, columns, range(len(sheet.header)), blanks=("-",))


def _seats(sheet: Sheet) -> list[Seat]:
    identifier, name = sheet.column("Identifier"), sheet.column("Full name")
    english = identifier is not None
    if not english:
        identifier, name = 0, min(1, len(sheet.header) - 1)
    keys = [sheet.column(title) for title in ("ID number", "Email address", "Username")]
    group, changeable = sheet.column(*GROUP), sheet.column("Grade can be changed")
    status, submitted = sheet.column("Status"), sheet.column("Last modified (submission)")
    due = sheet.column("Due date")  # a worksheet has it only if some students have an override
    due_dates = Counter(row[due] for row in sheet.rows).most_common(2)
    has_usual_date = len(due_dates) == 1 or len(due_dates) == 2 and due_dates[0][1] > due_dates[1][1]

    def extension(row: Row) -> str:
        if granted := EXTENSION.search(row[status]):
            return granted[1]
        return "" if has_usual_date and row[due] == due_dates[0][0] else row[due].strip("-")

    return [
        Seat(
            row,
            row[name],
            match[1],
            tuple(row[key] for key in keys) if english else tuple(filter(EMAIL.fullmatch, row.cells[2:5])),
            row[group],
            locked=row[changeable].lower() == "no",
            witness=" ".join([row[identifier], row[name], *_spellings(row[name])]),
            group_spellings=_spellings(row[group]),
            submitted=row[submitted].strip("-"),
            extension=extension(row),
            draft=row[status].startswith("Draft"),
        )
        for row in sheet.rows
        if (match := PARTICIPANT.fullmatch(row[identifier]))
    ]


def _spellings(name: str) -> tuple[str, ...]:
    """Return the ways in which a download may spell a name. Some releases escape it as HTML first."""
    text = html.unescape(name)
    forms = (DROPPED.sub("", form) for form in (text, html.escape(text, quote=False)))
    return tuple(dict.fromkeys(re.sub(r"[*?]", "_", form) for form in forms))


def _feedback(feedback: Feedback) -> Files:
    """Moodle finds a team by the id that its download gave. A member's own id may be another team's."""
    if not (seat := feedback.seat):
        return {}
    id = feedback.origin.get("id", "") if seat.group else seat.id
    if not id.isdigit():
        return {}
    name = re.sub(r"[\W_]+", " ", seat.group or seat.name).strip() or "Participant"
    return feedback.file(f"{name}_{id}_assignsubmission_file_/feedback")
