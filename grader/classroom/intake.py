"""Copying a download into the gradebook. Grading reads from there, so absent students keep their work."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from grader.base.errors import GraderError, Unreadable
from grader.classroom.downloads import PLAIN
from grader.classroom.gradebook import Gradebook, pack, to_json
from grader.classroom.roster import Roster, file_stem, fold
from grader.platforms import Download, Student, Submission

BATCH = 200
"""Submissions to a transaction: few enough that a TA who is marking hardly waits."""


class Stored(NamedTuple):
    submission: Submission
    digest: str
    refusal: str


def take_in(book: Gradebook, download: Download, *, supplement: bool = False) -> list[str]:
    """Store what is new, and return notes for the TA.

    A supplement is plain files for a class that came from a platform, such as a repaired notebook. It keeps
    what the platform said of the student and the time, and stands until the platform has other files.
    Given again after that, it changes nothing.
    """
    taken = taken_stems(book)
    repairs = book.setting("repairs", dict[str, str]) or {}
    turn, turns = book.setting("turn", int) or 0, book.setting("turns", dict[str, int]) or {}
    newest = max((s.submitted.timestamp() for s in download.submissions if s.submitted), default=0.0)
    superseded = []
    if supplement:
        download = _addressed(book, download)
    stored = _store_all(book, download.submissions)
    overtaken = download.platform != PLAIN and not newest and _is_overtaken(book, stored)
    for start in range(0, len(stored), BATCH):
        with book.transaction():
            for submission, digest, refusal in stored[start : start + BATCH]:
                for student in submission.students:
                    enrol(book, student, taken, rename=not supplement)
                    id = _text(student.id)
                    had = _held(book, id)
                    if had is not None and (overtaken or supplement and repairs.get(id) == digest):
                        if had != digest:
                            superseded.append(id)
                    elif not _hand_in(book, id, submission, digest, refusal, supplement, newest):
                        superseded.append(id)
                    elif supplement:
                        repairs[id] = digest
                    if turn and had != digest and _held(book, id) == digest:
                        turns[id] = turn  # which orders work that has no time
            book.put("repairs", repairs)
            book.put("turns", turns)
    book.put("turn", turn + 1)

    present = {_text(student.id) for submission in download.submissions for student in submission.students}
    absent = [id for (id,) in book.db.execute("SELECT student FROM handins") if id not in present]
    notes = list(download.notes)
    if superseded:
        notes.append(f"The gradebook holds later work than this download, and keeps it: {some(superseded)}.")
    if absent and not supplement:
        notes.append(f"Not in this download, and kept from an earlier one: {some(absent)}.")
    return notes


def taken_stems(book: Gradebook) -> set[str]:
    return {fold(file) for (file,) in book.db.execute("SELECT file FROM students")}


def enrol(book: Gradebook, student: Student, taken: set[str], *, rename: bool = False) -> None:
    id, details = _text(student.id), (_text(student.name), to_json(list(map(_text, student.aliases))))
    known = book.db.execute("SELECT name, aliases FROM students WHERE id = ?", (id,)).fetchone()
    if not known:
        row = (id, *details, file_stem(id, taken))
        book.db.execute("INSERT INTO students (id, name, aliases, file) VALUES (?, ?, ?, ?)", row)
    elif rename and known != details:
        book.db.execute("UPDATE students SET name = ?, aliases = ? WHERE id = ?", (*details, id))


def some(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def _addressed(book: Gradebook, supplement: Download) -> Download:
    """Plain files under the ids of those whose work they replace: the student they are named after, or their group."""
    roster, authors = Roster(book.students()), {id for (id,) in book.db.execute("SELECT student FROM handins")}
    submissions: dict[str, Submission] = {}
    for submission in supplement.submissions:
        key = submission.students[0].id
        sharers = []
        if named := roster.match(key):
            digest = book.entry(named).digest
            sharers = [entry.student.id for entry in book.entries(book.teammates(named)) if entry.digest == digest]
        for id in sorted(authors.intersection(sharers)) or [named or key]:
            if id in submissions:
                raise GraderError(f"{key} and another entry are both the work of {id}. Keep one.")
            submissions[id] = replace(submission, students=(Student(id),))
    new = [id for id in submissions if id not in roster.ids]
    notes = [f"Named after nobody in the class, and added to it: {some(new)}."] if new else []
    return Download(supplement.platform, list(submissions.values()), supplement.notes + notes)


def _store_all(book: Gradebook, submissions: list[Submission]) -> list[Stored]:
    stored: list[Stored] = []
    for start in range(0, len(submissions), BATCH):
        with book.transaction():
            stored += (_store(book, submission) for submission in submissions[start : start + BATCH])
    return stored


def _store(book: Gradebook, submission: Submission) -> Stored:
    """Keep the files, and give their digest; or else why they cannot be read."""
    try:
        content = pack(dict(sorted(submission.read().items())))
    except (Unreadable, OSError) as error:
        return Stored(submission, "", _text(str(error)))
    digest = hashlib.sha256(content).hexdigest()[:32]
    book.db.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", (digest, content))
    return Stored(submission, digest, "")


def _is_overtaken(book: Gradebook, stored: list[Stored]) -> bool:
    """Whether this very download was taken in before another. If not, record it as the latest.

    What lies where the latest lay is never overtaken: staff have put it back there.
    """
    whole = hashlib.sha256()
    for submission, digest, _ in stored:
        whole.update(pack([[student.id for student in submission.students], submission.origin, digest]))
    mark, place = whole.hexdigest()[:32], book.setup.download
    earlier, latest, its_place = book.setting("downloads", tuple[set[str], str, str]) or (set(), "", "")
    if mark in earlier and mark != latest and place != its_place:
        return True
    book.put("downloads", (sorted({*earlier, mark}), mark, place))
    return False


def _held(book: Gradebook, id: str) -> str | None:
    return next((digest for (digest,) in book.db.execute("SELECT digest FROM handins WHERE student = ?", (id,))), None)


def _hand_in(
    book: Gradebook, id: str, submission: Submission, digest: str, refusal: str, supplement: bool, newest: float
) -> bool:
    """Record this as the student's work, unless a later attempt is known.

    A student may move to a group that handed in earlier. A download whose `newest` work is later still shows that.
    """
    known = book.db.execute("SELECT * FROM handins WHERE student = ?", (id,)).fetchone()
    time = submission.submitted
    origin = to_json({key: _text(value) for key, value in submission.origin.items()})
    team = " + ".join(sorted(_text(s.id) for s in submission.students)) if submission.students[1:] else ""
    held = datetime.fromisoformat(known[3]).timestamp() if known and known[3] else 0.0
    if time and time.timestamp() < held and (team == known[6] or newest < held):
        return False
    row: tuple[object, ...]
    row = (id, digest, refusal, time and time.isoformat(), submission.late, origin, team, None)
    if known and supplement:
        row = (*row[:3], *known[3:7], known[7] or known[1] + known[2])
    if row != known and (supplement or not known or known[7] != digest + refusal):
        book.db.execute("INSERT OR REPLACE INTO handins VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    return True


def _text(text: str) -> str:
    """A file's name may hold bytes that are not Unicode, which SQLite refuses."""
    return text.encode(errors="backslashreplace").decode()
