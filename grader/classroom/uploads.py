"""Joins the entries that a platform's plugin has recognised into each student's latest attempt."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from grader.base.archives import refuse
from grader.classroom.entries import read_entry, read_files
from grader.execution import Files
from grader.platforms import Download, Entry, Student, Submission, Upload

__all__ = ["gather", "read_entry"]


def gather(
    platform: str,
    entries: Sequence[Entry],
    parse: Callable[[Entry], Upload | None],
    manifests: Collection[str] = (),
    rename: Callable[[list[Entry]], list[Entry]] = list,
) -> Download | None:
    """Return each student's latest attempt, or None if `parse` does not know the owner of most entries.

    `manifests` names the platform's own files. `rename` may restore the names of one attempt's files.
    """
    attempts: dict[tuple[str, ...], list[Upload]] = defaultdict(list)
    known, strays = set(), set()
    for entry in entries:
        top = entry.name.partition("/")[0]
        if upload := parse(entry):
            attempts[(upload.attempt, *(student.id for student in upload.students))].append(upload)
            known.add(top)
        elif entry.name not in manifests:
            strays.add(top)
    if len(known) <= len(strays):
        return None
    notes = [f"Not graded, as it belongs to no student: {name}" for name in sorted(strays)]
    histories = defaultdict(list)
    for uploads in attempts.values():
        for student in uploads[0].students:
            histories[student.id].append(uploads)

    submissions = []
    for uploads in attempts.values():
        first = uploads[0]
        students = tuple(s for s in first.students if max(histories[s.id], key=_time) is uploads)
        if not students:
            continue
        history = histories[students[0].id]
        read: Callable[[], Files] = partial(read_files, rename([upload.file for upload in uploads]))
        if len(history) > 1 and not all(attempt[0].submitted for attempt in history):
            labels = "; ".join(attempt[0].attempt for attempt in history)
            read = partial(refuse, f"Which attempt is the latest is unclear ({labels}). Remove the others.")
        elif len(history) > 1:
            notes += _left_behind(students[0], uploads, history)
        order = max((upload.order for upload in uploads if upload.order is not None), default=None)
        origin = dict(ChainMap(*(upload.origin for upload in uploads)))
        submissions.append(Submission(students, read, first.submitted, first.late, origin, order))
    return Download(platform, submissions, notes)


def _time(attempt: list[Upload]) -> str:
    """Return a key that sorts attempts by time, unknown times first. A plugin gives all its times in one zone."""
    return str(attempt[0].submitted or "")


def _left_behind(student: Student, latest: list[Upload], history: list[list[Upload]]) -> Iterable[str]:
    def code(attempt: list[Upload]) -> set[str]:
        return {upload.file.name for upload in attempt if upload.file.name.endswith((".py", ".ipynb", ".zip"))}

    if missing := ", ".join(sorted(set().union(*map(code, history)) - code(latest))):
        yield f"{student.name or student.id}: only the latest attempt was graded. An earlier one had {missing}."
