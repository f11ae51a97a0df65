"""Canvas: "Download Submissions", the gradebook's CSV, and "Re-Upload Submissions"."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from grader import hookimpl
from grader.base.archives import zipped
from grader.base.errors import GraderError
from grader.classroom.uploads import gather
from grader.execution import Files
from grader.platforms import Column, Download, Entry, Exporter, Feedback, Roster, Seat, Student, Upload
from grader.platforms.sheets import Sheet, plain

ENTRY = re.compile(
    r"""(?: (?:LATE_)? (?P<anonymous>anon_[A-Za-z0-9]{5})
          | (?P<name>[^/ .]*? (?:_\d\d?(?=_\d{3,}_\d{3,}_))? )  # a group may be named team_7
            _ (?:LATE_|late_)? (?P<user>\d+) )
        _ (?: (?P<attachment>\d+) _ (?P<file>.+) | (?P<typed>(?:text|link)\.html) )""",
    re.VERBOSE,
)
REPEAT = re.compile(r"^([^.]+?)(?:-(?:\d{1,3}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))+(?=\.)")
"""What Canvas adds to a file name that the student has used before."""


@hookimpl
def grader_download(entries: Sequence[Entry]) -> Download | None:
    found = (ENTRY.fullmatch(entry.name) for entry in entries if "/" not in entry.name)
    ids = [match.group("anonymous", "user", "attachment") for match in found if match and match["file"]]
    if len(set(ids)) <= len(ids) / 2 and ids:
        return None  # such as hw_1_2026_ada.py, hw_1_2026_ben.py: Canvas gives each file its own id
    return gather("canvas", entries, _parse, rename=_original_names)


def _parse(entry: Entry) -> Upload | None:
    if not (match := ENTRY.fullmatch(entry.name)):
        return None
    student = Student(match["anonymous"] or match["user"], match["name"] or "")
    prefix = entry.name[: match.start("file" if match["file"] else "typed")]
    return Upload(
        (student,),
        Entry(match["file"] or match["typed"], entry.open),
        late=bool(re.search("^LATE_|_(LATE|late)_", prefix)),
        origin={"id": student.id} | ({"prefix": prefix, "file": match["file"]} if match["file"] else {}),
        order=int(match["attachment"]) if match["attachment"] else None,
    )


def _original_names(files: list[Entry]) -> list[Entry]:
    originals = [REPEAT.sub(r"\1", file.name) for file in files]
    counts = Counter(originals)
    restored = []
    for file, name in zip(files, originals):
        if name != file.name and counts[name] == 1 and not name.endswith((".zip", ".gz")):
            restored.append(Entry(name, file.open))
            if name.endswith((".py", ".ipynb")):
                continue  # a data file keeps both names, as its own may have ended in -1
        restored.append(file)
    return restored


@hookimpl
def grader_exporter() -> Exporter:
    return Exporter("canvas", ("Student", "ID", "SIS User ID", "SIS Login ID", "Section"), _roster, _feedback)


def _roster(sheet: Sheet) -> Roster:
    id, section = sheet.require("ID"), sheet.require("Section")
    # Canvas finds these columns by their place, and a spreadsheet may have turned 4101 into 4101.0 or 4.1E+03.
    if id not in (1, 2) or section < id or any(re.match(r"\d+[.,]\d", row[id]) for row in sheet.rows):
        raise GraderError(f"The ID column of {sheet.path} was moved or changed. Export the gradebook again.")
    points = [row for row in sheet.rows if plain(row[0]) == "points possible" and not row[id]][:1]
    logins = [sheet.column("SIS User ID"), sheet.column("SIS Login ID"), sheet.column("Integration ID")]
    seats = [
        Seat(row, ", ".join(row[index] for index in range(id)), row[id], tuple(row[index] for index in logins))
        for row in sheet.rows
        if row[id]
    ]
    columns = [
        Column(index, match[1], points[0][index] if points else "")
        for index, title in enumerate(sheet.header)
        if (match := re.fullmatch(r"(.*?)\s*\(\d+\)", title.strip()))
    ]
    return Roster(seats, columns, range(max(id, section) + 1), points)


def _feedback(feedback: Feedback) -> Files:
    """Canvas shows the file under the name of the student's upload, so it takes that upload's type."""
    if "prefix" not in feedback.origin:
        return {}
    name, upload = feedback.origin["prefix"] + "feedback", feedback.origin["file"].lower()
    if upload.endswith(".py"):
        return {f"{name}.py": textwrap.indent(feedback.text, "# ", lambda _: True).encode()}
    if upload.endswith(".ipynb"):
        cell = {"cell_type": "markdown", "metadata": {}, "source": textwrap.indent(feedback.text, "    ")}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return {f"{name}.ipynb": json.dumps(notebook).encode()}
    if upload.endswith(".zip"):
        return {f"{name}.zip": zipped(feedback.file("feedback").items())}
    return {f"{name}.txt": feedback.text.encode()}
