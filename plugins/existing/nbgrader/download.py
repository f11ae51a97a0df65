"""nbgrader's `submitted` folder, which holds STUDENT/ASSIGNMENT/ with a `timestamp.txt` in each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from grader import hookimpl
from grader.api import GraderError, Unreadable
from grader.classroom.uploads import gather
from grader.platforms import Download, Entry, Student, Upload

TIMESTAMP = "timestamp.txt"


@hookimpl(trylast=True)
def grader_download(entries: Sequence[Entry], assignment: Path | None) -> Download | None:
    paths = [entry.name.split("/", 2) for entry in entries]
    if not (folder := _folder_of(assignment, paths)):
        return None
    ours = [entry for entry, path in zip(entries, paths) if len(path) == 3 and path[1] == folder]
    times = {entry.name.partition("/")[0]: _time(entry) for entry in ours if entry.name.split("/", 2)[2] == TIMESTAMP}

    def parse(entry: Entry) -> Upload:
        student, _, name = entry.name.split("/", 2)
        # The timestamp is no part of the work, but a student who has nothing else must still be listed.
        name = "/" if name in (TIMESTAMP, "") else name
        return Upload((Student(student),), entry._replace(name=name), submitted=times.get(student))

    download = gather("nbgrader", ours, parse)
    others = sorted({path[0] for path in paths} - {entry.name.partition("/")[0] for entry in ours})
    notes = [f"Not graded, as they have no folder {folder}: {', '.join(others)}."] if others else []
    notes += [f"The {TIMESTAMP} of {student} holds no time." for student, time in times.items() if not time]
    return download and replace(download, notes=download.notes + notes)


def _folder_of(assignment: Path | None, paths: list[list[str]]) -> str | None:
    """Return the name of the assignment's folder, or None if the download has another layout."""
    stamped = {path[1] for path in paths if path[2:] == [TIMESTAMP]}
    folders = defaultdict(set)
    for path in paths:
        if len(path) > 1:
            folders[path[0]].add(path[1] if len(path) == 3 else "")
    holders = Counter(folder for each in folders.values() for folder in each)
    names = [assignment.name, assignment.stem, assignment.parent.name] if assignment else []
    named = next((name for name in names if name and name in holders), None)
    if stamped:
        if not named and len(stamped) > 1:
            raise GraderError(
                f"The download has the assignments {', '.join(sorted(stamped))}, and none is named after the set. "
                "Give the assignment's source folder as SET."
            )
        return named or min(stamped)
    # Work that was collected by hand has no timestamps. It must then be laid out beyond doubt.
    is_in_course = assignment is not None and "source" in assignment.parts[-3:-1]
    is_regular = all(named in each or all(holders[folder] > 1 for folder in each) for each in folders.values())
    return named if is_in_course and is_regular and "" not in holders and min(map(len, paths)) > 1 else None


def _time(entry: Entry) -> datetime | None:
    """nbgrader writes a time and its zone, and takes a time without one to be in UTC."""
    from dateutil import parser, tz

    try:
        with entry.open() as stream:
            text = stream.read(200).decode("utf-8-sig").strip()
        zone = text.rpartition(" ")[2]
        if not zone[:1].isalpha():
            time = parser.parse(text)
            return time.replace(tzinfo=time.tzinfo or timezone.utc).astimezone(timezone.utc)
        # An abbreviation such as PST names no zone, so that time is left to be read in the course's own.
        return parser.parse(text.removesuffix(zone)).replace(tzinfo=tz.gettz(zone))
    except (Unreadable, OSError, ValueError, OverflowError):
        return None
