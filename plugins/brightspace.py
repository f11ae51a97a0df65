"""Brightspace: an assignment's download, the grade export, and "Add Feedback Files"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from grader import hookimpl
from grader.classroom.uploads import gather
from grader.execution import Files
from grader.platforms import Column, Download, Entry, Exporter, Feedback, Roster, Seat, Student, Upload
from grader.platforms.sheets import Sheet

ENTRY = re.compile(
    r"(?P<prefix>(?P<id>\d+-\d+) - (?P<name>[^/]+?) - "
    r"(?P<time>(?:(?! - )[^/])*20\d\d(?:(?! - )[^/])*\d[^/]*?)(?: - |/))(?P<file>.*)"
)
COLUMN = re.compile(r"(?P<title>.+?) Points Grade(?: *<.*?MaxPoints: *(?P<maximum>[\d.,]+).*>| *<.*>)?", re.I)
IDENTITY = ("OrgDefinedId", "Username", "Last Name", "First Name", "Email", "End-of-Line Indicator")


@hookimpl
def grader_download(entries: Sequence[Entry]) -> Download | None:
    return gather("brightspace", entries, _parse, manifests={"index.html"})


def _parse(entry: Entry) -> Upload | None:
    if not (match := ENTRY.fullmatch(entry.name)):
        return None
    return Upload(
        (Student(match["id"], match["name"]),),
        Entry(match["file"] or "/", entry.open),
        match["time"],
        _time(match["time"]),
        origin={"id": match["id"], "prefix": match["prefix"]},
    )


@lru_cache(maxsize=256)
def _time(text: str) -> datetime | None:
    """Read "Feb 3, 2026 915 PM", or the same with the day first, the month in full or a 24-hour clock."""
    match = re.fullmatch(r"(.+) (\d\d?)[:_]?(\d\d) ?([AP]M)?", " ".join(text.replace(",", " ").split()), re.I)
    if not match:
        return None
    date = re.sub(r"([A-Za-z]{3})[A-Za-z]*\.?", r"\1", match[1])
    for order in ("%b %d %Y", "%d %b %Y", "%Y-%m-%d"):
        with suppress(ValueError):
            clock = "%I:%M%p" if match[4] else "%H:%M"
            return datetime.strptime(f"{date} {match[2]}:{match[3]}{match[4] or ''}", f"{order} {clock}")
    return None


@hookimpl
def grader_exporter() -> Exporter:
    return Exporter("brightspace", IDENTITY, _roster, _feedback, ids_per_assignment=True)


def _roster(sheet: Sheet) -> Roster:
    sheet.require("OrgDefinedId", "Username")
    number, user, last, first, email, _ = identity = [sheet.column(title) for title in IDENTITY]
    seats = [
        Seat(
            row,
            f"{row[first]} {row[last]}".strip(),
            keys=(row[user].lstrip("#"), row[number].lstrip("#"), row[email]),
        )
        for row in sheet.rows
        if row[number] or row[user]
    ]
    columns = [
        Column(index, match["title"], match["maximum"] or "")
        for index, title in enumerate(sheet.header)
        if (match := COLUMN.fullmatch(title.strip()))
    ]
    return Roster(seats, columns, [index for index in identity if index is not None])


def _feedback(feedback: Feedback) -> Files:
    return feedback.file(feedback.origin["prefix"] + "feedback") if feedback.origin else {}
