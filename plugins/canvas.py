"""Canvas: "Download Submissions", the gradebook's CSV, and "Re-Upload Submissions"."""

import json
import re
import textwrap
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from grader import hookimpl
from grader.classroom.uploads import gather, read_entry
from grader.execution import Files
from grader.platforms import (
    Column,
    Download,
    Entry,
    Exporter,
    Feedback,
    GraderError,
    Roster,
    Seat,
    Student,
    Unreadable,
    Upload,
    zipped,
)
from grader.platforms.sheets import Sheet, plain

CONTENT = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
USER = r"_(?P<late>LATE_|late_)?(?P<user>[1-9]\d*)"
ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>)(?P<user>anon_[A-Za-z0-9]{5})" + CONTENT)
NAMED = re.compile(r"(?P<name>[^/ .]*?)" + USER + CONTENT)
NUMBERED = re.compile(r"(?P<name>(?P<stem>[^/ .]*?)_(?P<number>\d+))" + USER + CONTENT)
"""The other reading of an entry, in which the name ends in a number, as a group's may: team_7."""
REPEAT = re.compile(r"^([^.]+?)(?:-(?:\d{1,3}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))+(?=\.)")
"""What Canvas adds to a file name that the student has used before."""
HOMEWORK = re.compile(r"(hw|homework|ps|pset|problem_?set|lab|assignment|exercise|ex|sheet|week|submission)_?\d*", re.I)
DATE = re.compile(r"20\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")
TOTAL = re.compile(r"\b(Current|Final|Override) (Score|Grade|Points|Status) \(\d+\)$")
"""The title of a total in a grading period whose name is a number. An assignment's title ends in a number too."""
PICTURES = {"jpg": "JPEG", "jpeg": "JPEG", "png": "PNG", "heic": "HEIF"}
TEST_STUDENT = ("student, test", "test student")


class Name(NamedTuple):
    """The parts of an entry's name. Typed text and links have no attachment."""

    student: str
    user: str
    late: bool
    attachment: str | None
    file: str


@hookimpl
def grader_download(entries: Sequence[Entry]) -> Download | None:
    names = _read_names([entry.name for entry in entries if "/" not in entry.name])
    if not names or _named_by_people(names) or _several_authors(names, entries):
        return None

    def parse(entry: Entry) -> Upload | None:
        if not (name := names.get(entry.name)):
            return None
        origin = {"id": name.user}
        if name.attachment:
            origin |= {"prefix": entry.name.removesuffix(name.file), "file": name.file}
            if name.file.lower().endswith(".pdf"):
                origin["pdf_prefix"] = origin["prefix"]
        order = int(name.attachment) if name.attachment else None
        students = (Student(name.user, name.student),)
        return Upload(students, entry._replace(name=name.file), late=name.late, origin=origin, order=order)

    return gather("canvas", entries, parse, rename=_original_names)


def _read_names(entries: list[str]) -> dict[str, Name]:
    """Split each name that has Canvas's form. Where a number may end a group's name, the other entries help to tell."""
    numbered = {entry: match for entry in entries if (match := NUMBERED.fullmatch(entry))}
    series = defaultdict(list)
    for match in numbered.values():
        series[match["stem"]].append(match)
    groups = {stem for stem, matches in series.items() if _is_series(matches)}
    names = {}
    for entry in entries:
        other = numbered.get(entry)
        is_group = other is not None and (other["stem"] in groups or _has_group_number(other))
        if match := ANONYMOUS.fullmatch(entry) or (other if is_group else NAMED.fullmatch(entry)):
            file = match["file"] or match["typed"]
            names[entry] = Name(match["name"], match["user"], bool(match["late"]), match["attachment"], file)
    return names


def _has_group_number(match: re.Match[str]) -> bool:
    """Tell team_7_4105_link.html from a file of user 7: the number is short, and the ids after it are long."""
    return len(match["number"]) <= 2 and all(len(id) > 2 for id in match.group("user", "attachment") if id)


def _is_series(matches: list[re.Match[str]]) -> bool:
    """Tell groups such as team_101 and team_102 from namesakes whose own file names start with a number."""
    attachments = [match["attachment"] for match in matches if match["attachment"]]
    like_ids = all(len(id) > 4 for id in attachments) and len(set(attachments)) == len(attachments)
    return like_ids and len({match["number"] for match in matches}) > 1


def _named_by_people(names: dict[str, Name]) -> bool:
    """Say whether most names only look like Canvas's, as hw_1_20231001_ada.py does.

    Canvas starts with a student's name, gives each user one name, and gives each file an id of its own.
    """
    students, files = defaultdict(set), defaultdict(set)
    for name in names.values():
        students[name.user].add(name.student)
        files[name.attachment].add(name.file)
    doubtful = sum(
        bool(HOMEWORK.fullmatch(name.student))
        or len(students[name.user]) > 1
        or bool(name.attachment and len(files[name.attachment]) > 1)
        or bool(name.attachment and len(name.user) <= 2 and DATE.fullmatch(name.attachment))
        for name in names.values()
    )
    return doubtful > len(names) / 2


def _several_authors(names: dict[str, Name], entries: Sequence[Entry]) -> bool:
    """Say whether what reads as the work of a single student has several files that each define the same function."""
    if len({name.user for name in names.values()}) > 1:
        return False
    stems = defaultdict(set)  # a notebook and the script that was exported from it have one stem
    for entry in entries:
        if entry.name in names and entry.name.endswith((".py", ".ipynb")):
            with suppress(Unreadable):
                for function in re.findall(rb'(?m)(?:^|")def (?!main\b)(\w+)', read_entry(entry)):
                    stems[function].add(REPEAT.sub(r"\1", names[entry.name].file).rpartition(".")[0])
    return any(len(found) > 1 for found in stems.values())


def _original_names(files: list[Entry]) -> list[Entry]:
    """Turn helper-1.py back into helper.py, so that imports work."""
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
    titles = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
    return Exporter("canvas", titles, _roster, _feedback, deducts=True, excused="EX")


def _roster(sheet: Sheet) -> Roster:
    id, section = sheet.require("ID"), sheet.require("Section")
    # Canvas finds these columns by their place, and a spreadsheet may have turned 4101 into 4101.0 or 4.1E+03.
    if id not in (1, 2) or section < id or any(re.match(r"\d+[.,]\d", row[id]) for row in sheet.rows):
        raise GraderError(f"The ID column of {sheet.path} was moved or changed. Export the gradebook again.")
    points = [row for row in sheet.rows if plain(row[0]) == "points possible" and not row[id]][:1]
    logins = [sheet.column("SIS User ID"), sheet.column("SIS Login ID"), sheet.column("Integration ID")]
    seats = []
    for row in sheet.rows:
        if row[id]:
            name, keys = ", ".join(row[index] for index in range(id)), tuple(row[index] for index in logins)
            seats.append(Seat(row, name, row[id], keys, enrolled=plain(name) not in TEST_STUDENT))
    columns = [
        Column(index, match[1], points[0][index] if points else "")
        for index, title in enumerate(sheet.header)
        if (match := re.fullmatch(r"(.*?)\s*\(\d+\)", title.strip())) and not TOTAL.search(title.strip())
    ]
    return Roster(seats, columns, range(max(id, section) + 1), points)


def _feedback(feedback: Feedback) -> Files:
    """Return the files that go back to one student.

    A student who handed in a PDF gets their pinned comments in one, beside any feedback on their code.
    """
    if "pdf_prefix" in feedback.origin and (pdf := feedback.marked_up("PDF")):
        is_only_file = feedback.origin["pdf_prefix"] == feedback.origin["prefix"]
        return {feedback.origin["pdf_prefix"] + "feedback.pdf": pdf} | ({} if is_only_file else _like_upload(feedback))
    return _like_upload(feedback)


def _like_upload(feedback: Feedback) -> Files:
    """Return the feedback as a file.

    Canvas shows the file under the name of the student's upload, so it takes that upload's type.
    """
    if "prefix" not in feedback.origin:
        return {}
    name, upload = feedback.origin["prefix"] + "feedback", feedback.origin["file"].lower()
    if upload.endswith(".py"):
        return {f"{name}.py": textwrap.indent(feedback.text, "# ", lambda _: True).encode()}
    if upload.endswith(".ipynb"):
        source = textwrap.indent(feedback.text, "    ")
        if picture := feedback.marked_up("JPEG"):
            source += f"\n\n![Pinned comments](data:image/jpeg;base64,{b64encode(picture).decode()})"
        cell = {"cell_type": "markdown", "metadata": {}, "source": source}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return {f"{name}.ipynb": json.dumps(notebook).encode()}
    if upload.endswith(".zip"):
        return {f"{name}.zip": zipped(feedback.file("feedback").items())}
    ending = upload.rpartition(".")[2]
    if ending in PICTURES and (picture := feedback.marked_up(PICTURES[ending])):
        return {f"{name}.{ending}": picture}
    return {f"{name}.txt": feedback.text.encode()}
