"""Blackboard Learn: "Assignment File Download", and the Grade Center's offline sheet."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader import hookimpl
from grader.classroom.uploads import gather, read_entry
from grader.platforms import Column, Download, Entry, Exporter, Roster, Seat, Student, Unreadable, Upload
from grader.platforms.sheets import Sheet

ENTRY = re.compile(r"(?P<attempt>(?P<head>[^/]+?_[^/]+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))")
"""`head` is the assignment's title and the username. An entry without `file` describes the attempt."""
NAME = re.compile(r"[^:\n]*: *(?P<name>.*?) *\((?P<user>[^()\n]+)\)\s*$", re.M)
FILE = re.compile(r"^\t[^:\n]*: (?P<original>.*)\n\t[^:\n]*: (?P<stored>.*)$", re.M)
COLUMN = re.compile(r"(?P<title>.*?)\s*(?:\[[^\[\]:]*: *(?P<maximum>\d[\d.,]*)(?P<shown>[^\[\]]*)\]\s*)\|\d+")
NOTES = ("Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format")


@hookimpl
def grader_download(entries: Sequence[Entry]) -> Download | None:
    matches = {entry.name: match for entry in entries if (match := ENTRY.fullmatch(entry.name))}
    students, originals = {}, {}
    for entry in entries:
        if (match := matches.get(entry.name)) and not match["file"]:
            with suppress(Unreadable):
                text = "\n".join(map(str.rstrip, read_entry(entry).decode("utf-8-sig", "replace").splitlines()))
                if (who := NAME.match(text)) and match["head"].endswith("_" + who["user"]):
                    students[match["head"]] = Student(who["user"], who["name"], (who["user"],))
                # Students write part of this text, so it may rename only the files of its own attempt.
                for file in FILE.finditer(text):
                    originals[match["attempt"], file["stored"]] = re.split(r"[/\\]", file["original"])[-1]
    titles = [head.removesuffix(student.id) for head, student in students.items()]
    shared = os.path.commonprefix(titles or [match["head"] for match in matches.values()])
    title = shared[: shared.rfind("_") + 1]
    with_files = {match["attempt"] for match in matches.values() if match["file"]}
    manifests = {name for name, match in matches.items() if not match["file"] and match["attempt"] in with_files}

    def parse(entry: Entry) -> Upload | None:
        if not (match := matches.get(entry.name)) or entry.name in manifests:
            return None
        try:
            submitted = datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*match["time"].split("-")))
        except ValueError:
            return None
        user = match["head"].removeprefix(title)
        student = students.get(match["head"]) or Student(user, aliases=(user,))
        name = originals.get((match["attempt"], entry.name)) or match["file"] or "submission.txt"
        return Upload((student,), Entry(name, entry.open), match["attempt"], submitted, origin={"id": student.id})

    return gather("blackboard", entries, parse, manifests)


@hookimpl
def grader_exporter() -> Exporter:
    return Exporter("blackboard", ("Last Name", "First Name", "Username", "Student ID"), _roster)


def _roster(sheet: Sheet) -> Roster:
    user, number = sheet.require("Username"), sheet.column("Student ID")
    first, last = sheet.column("First Name"), sheet.column("Last Name")
    seats = [
        Seat(row, f"{row[first]} {row[last]}".strip(), row[user], (row[number],)) for row in sheet.rows if row[user]
    ]
    header = [title.strip() for title in sheet.header]
    columns = []
    for index, title in enumerate(header):
        match = COLUMN.fullmatch(title)
        # A number in a column that is shown in another way would not be read as points.
        if match and not re.search("percent|letter|complete|text", match["shown"], re.I):
            column = Column(index, match["title"], match["maximum"])
            if tuple(header[index + 1 : index + 5]) == NOTES:
                extras = tuple(range(index + 1, index + 5))
                column = replace(column, comments=index + 3, extras=extras, formats={index + 4: "HTML"})
            columns.append(column)
    identity = [index for index, title in enumerate(header) if not re.search(r"\|\d+$", title) and title not in NOTES]
    return Roster(seats, columns, identity, blanks=("Needs Grading", "Needs Marking", "In Progress", "-"))
