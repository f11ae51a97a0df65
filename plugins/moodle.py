"""Moodle: "Download all submissions", the offline grading worksheet, and the zip of feedback files."""

import re
from collections.abc import Sequence

from grader import hookimpl
from grader.base.errors import GraderError
from grader.classroom.uploads import gather
from grader.execution import Files
from grader.platforms import Column, Download, Entry, Exporter, Feedback, Roster, Seat, Student, Upload
from grader.platforms.sheets import Sheet, number

ENTRY = re.compile(r"(?P<name>[^/]*?)_(?:(?P<id>\d*)_)?assignsubmission_(?P<kind>[a-z0-9]+)(?:_?/|_)(?P<file>.*)", re.S)
GROUP = ("Group", "Gruppe", "Groupe", "Grupo", "Gruppo", "Groep")
PARTICIPANT = re.compile(r"\D+?(\d+)")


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
    return Exporter("moodle", ("Identifier", "Full name", "Grade", "Last modified (grade)"), _roster, _feedback)


def _roster(sheet: Sheet) -> Roster:
    """A worksheet is in its downloader's language. Without English titles, columns are known by their place."""
    if sheet.column("Scale") is not None:
        raise GraderError(f"{sheet.path} grades on a scale. Set the assignment's grade type to Point.")
    identifier, name = sheet.column("Identifier"), sheet.column("Full name")
    if identifier is None:
        identifier, name = 0, min(1, len(sheet.header) - 1)
    keys = [sheet.column(title) for title in ("ID number", "Email address", "Username")]
    group, open_ = sheet.column(*GROUP), sheet.column("Grade can be changed")
    seats = [
        Seat(
            row,
            row[name],
            match[1],
            tuple(row[key] for key in keys),
            row[group],
            locked=row[open_].lower() == "no",
            witness=f"{row[identifier]} {row[name]}",
        )
        for row in sheet.rows
        if (match := PARTICIPANT.fullmatch(row[identifier]))
    ]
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


def _feedback(feedback: Feedback) -> Files:
    if not feedback.seat:
        return {}
    name = re.sub(r"[\W_]+", " ", feedback.seat.name).strip() or "Participant"
    return feedback.file(f"{name}_{feedback.seat.id}_assignsubmission_file_/feedback")
