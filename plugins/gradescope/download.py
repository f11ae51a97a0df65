"""Gradescope: "Export Submissions". It takes no grade sheet; `grader release` builds its autograder."""

import re
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

from grader import hookimpl
from grader.classroom.uploads import gather, read_entry
from grader.platforms import Download, Entry, GraderError, Student, Unreadable, Upload

MANIFEST = "submission_metadata.yml"
UNUSED = re.compile(rb"^(?:  :(?:results|history):.*\n(?:(?:   |  -).*\n|\r?\n)*|\.\.\.\r?\n)", re.M)
"""Earlier results, which are nearly all of the file, and a stray end mark between records."""
TIME = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d)[.\d]* *(?:Z|UTC|([+-]\d\d):?(\d\d))?")


@hookimpl
def grader_download(entries: Sequence[Entry]) -> Download | None:
    manifest = next((entry for entry in entries if entry.name == MANIFEST), None)
    if not manifest:
        return None
    records = _records(manifest)
    present = {entry.name.partition("/")[0] for entry in entries}
    absent = [Entry(f"{folder}/", manifest.open) for folder in records if folder not in present]

    def parse(entry: Entry) -> Upload | None:
        folder, slash, name = entry.name.partition("/")
        if folder not in records:
            return None
        students, submitted = records[folder]
        return Upload(students, Entry(name or slash or folder, entry.open), folder, submitted)

    return gather("gradescope", [*entries, *absent], parse, manifests={MANIFEST})


def _records(manifest: Entry) -> dict[str, tuple[tuple[Student, ...], datetime | None]]:
    import yaml

    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader  # builds only text, lists and dicts
    try:
        records = yaml.load(UNUSED.sub(b"", read_entry(manifest, 1 << 30) + b"\n"), loader)
        return {
            folder: (
                tuple(map(_student, record.get(":submitters") or ())) or (Student(folder),),
                _time(record.get(":created_at")),
            )
            for folder, record in records.items()
        }
    except (Unreadable, yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        raise GraderError(f"{MANIFEST} is damaged. Export the submissions from Gradescope again.") from None


def _student(submitter: dict[str, str]) -> Student:
    number = submitter.get(":sid")
    id = submitter.get(":email") or submitter[":sid"]
    return Student(id, submitter.get(":name", ""), (number or id,))


def _time(value: Any) -> datetime | None:
    if not (match := TIME.match(str(value.get("utc") if isinstance(value, dict) else value))):
        return None
    return datetime.fromisoformat(f"{match[1]}{match[2] or '+00'}:{match[3] or '00'}").astimezone(timezone.utc)
