"""Takes a download into the gradebook. Grading reads from there, so students who are not in it keep their work."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from grader.base.errors import GraderError, Unreadable
from grader.classroom import attempts
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import Attempt, Trust, now
from grader.classroom.roster import StudentIndex, some
from grader.classroom.store.columns import digest_of, pack, storable
from grader.classroom.teams import introduce
from grader.platforms import Download, Student, Submission

BATCH = 50
"""The submissions that are stored in one transaction: few enough that a TA who is marking hardly waits."""


@dataclass
class Delivery:
    """A download whose files are stored, and whose attempts are ready to be taken in."""

    students: list[Student]
    attempts: list[Attempt]
    """There is one for each student."""
    repairs: bool
    """These are plain files for a class that came from a platform, such as a repaired notebook."""
    notes: list[str]
    as_latest: bool = False
    """Staff say that it counts, even where the gradebook holds later work."""

    @cached_property
    def digest(self) -> str:
        return digest_of(pack([(attempt.student, *attempt.content) for attempt in self.attempts]))


def store_files(book: Gradebook, download: Download, *, repairs: bool) -> Delivery:
    """Store the download's files. No student's marks change until `take_in`."""
    delivery = Delivery([], [], repairs, list(download.notes))
    for start in range(0, len(download.submissions), BATCH):
        with book.transaction():
            for submission in download.submissions[start : start + BATCH]:
                students = [_storable(student) for student in submission.students]
                delivery.students += students
                attempt = _attempt(book, submission)
                delivery.attempts += [replace(attempt, student=student.id) for student in students]
    return _addressed(book, delivery) if repairs else delivery


def take_in(book: Gradebook, delivery: Delivery, trust: Trust) -> list[str]:
    """Append the attempts that are new, and return notes for the TA. Call `place_students` next."""
    known = {student.id: student for student in book.students()}
    introduce(book, [student for student in delivery.students if student.id not in known])
    book.store.attempts.put_trust(delivery.digest, trust)
    intake = _Intake(book, delivery, trust)
    for student, attempt in zip(delivery.students, delivery.attempts):
        if delivery.repairs:
            intake.add_repair(attempt)
        elif intake.add(attempt) and known.get(student.id) != student:
            book.store.students.rename(student)

    notes = list(delivery.notes)
    if intake.passed_over:
        advice = "" if delivery.repairs else " If that work came from a wrong download, add --as-latest."
        notes.append(
            f"The gradebook holds later work than this download, and keeps it: {some(intake.passed_over)}.{advice}"
        )
    if intake.gone_back:
        notes.append(
            f"Back at work that an earlier download had, which now counts again: {some(intake.gone_back)}. "
            f"If this download is an old one, grade the newest again."
        )
    present = {attempt.student for attempt in delivery.attempts}
    if not delivery.repairs and (missing := sorted(intake.histories.keys() - present)):
        notes.append(f"Not in this download, and kept from an earlier one: {some(missing)}.")
    return notes


class _Intake:
    def __init__(self, book: Gradebook, delivery: Delivery, trust: Trust) -> None:
        self.book, self.table = book, book.store.attempts
        self.delivery, self.trust = delivery, trust
        self.histories, self.doubted = self.table.histories(), self.table.doubted_downloads()
        self.newest = max((attempts.seconds(a.submitted) for a in delivery.attempts if a.submitted), default=0.0)
        self.passed_over: list[str] = []
        self.gone_back: list[str] = []

    @cached_property
    def download(self) -> int:
        """A download gets its number when it first brings something new."""
        return self.table.add_download(self.delivery.digest, self.trust)

    def add(self, attempt: Attempt) -> bool:
        """Append the attempt unless it is known, and tell whether it is the student's latest."""
        history = self.histories.get(attempt.student, [])
        held = attempts.latest_handed_in(history)
        if held and _said(held) == _said(attempt):
            return True
        outdated = bool(held and self._is_outdated(attempt, held))
        seen = any(_said(earlier) == _said(attempt) for earlier in history)
        if held and held.content != attempt.content:
            if outdated:
                self.passed_over.append(attempt.student)
            elif seen and attempt.origin:
                self.gone_back.append(attempt.student)
        if not (outdated and seen):
            # The same files may come with more said of them. That must not make them a team's newest work.
            is_copy = held and held.content == attempt.content and held.download not in self.doubted
            download = held.download if held and is_copy else self.download
            self.table.add(replace(attempt, download=download, outdated=outdated, taken=now()))
        return not outdated

    def add_repair(self, repair: Attempt) -> None:
        """Store a repaired submission. A repair keeps all that the platform said of the attempt that it replaces."""
        history = self.histories.get(repair.student, [])
        if not history:
            self.table.add(replace(repair, download=self.download, repair=True, taken=now()))
            return
        counted = self.book.entry(repair.student).attempt
        held = counted if counted in history else attempts.latest(history)
        if not held or held.content == repair.content:
            return
        original = self.table.get(held.replaces) if held.replaces else held
        earlier = [attempt for attempt in history if attempt.repair and attempt.content == repair.content]
        if earlier and not any(original.id in (attempt.replaces, attempt.id) for attempt in earlier):
            self.passed_over.append(repair.student)  # It repaired work that the student has since replaced.
            return
        files = dict(digest=repair.digest, refusal=repair.refusal)
        id = self.table.add(replace(original, **files, repair=True, replaces=original.id, outdated=False, taken=now()))
        for choice in self.table.choices():
            if choice.attempt == held.id:
                self.table.add_choice(choice._replace(attempt=id))

    def _is_outdated(self, attempt: Attempt, held: Attempt) -> bool:
        if self.delivery.as_latest or held.download in self.doubted or not attempts.is_earlier(attempt, held):
            return False
        # A student may move to a team that handed in earlier. The download is then as new as the work that they left.
        return attempt.team == held.team or self.newest < attempts.seconds(held.submitted)


def _said(attempt: Attempt) -> object:
    """Return all that a download says of an attempt."""
    return attempt.content, attempt.submitted, attempt.late, attempt.order, attempt.team, attempt.origin


def _attempt(book: Gradebook, submission: Submission) -> Attempt:
    try:
        digest, refusal = book.store.work.add(submission.read()), ""
    except (Unreadable, OSError) as error:
        digest, refusal = "", storable(str(error))
    ids = sorted(storable(student.id) for student in submission.students)
    return Attempt(
        student="",
        digest=digest,
        refusal=refusal,
        submitted=submission.submitted,
        late=submission.late,
        order=submission.order,
        team=" + ".join(ids) if len(ids) > 1 else "",
        origin={key: storable(value) for key, value in submission.origin.items()},
    )


def _storable(student: Student) -> Student:
    return Student(storable(student.id), storable(student.name), tuple(map(storable, student.aliases)))


def _addressed(book: Gradebook, repairs: Delivery) -> Delivery:
    """Give each repair to those whose work it replaces: the student whom it is named after, or their team."""
    index, placements = StudentIndex(book.students()), book.store.students.placements()
    addressed: dict[str, Attempt] = {}
    for repair in repairs.attempts:
        named, authors = index.match(repair.student), []
        if named:
            record = book.entry(named)
            for id in record.sharers:
                own = placements[id].own_attempt
                is_author = record.attempt and record.attempt.student == id
                if is_author or (own and book.store.attempts.get(own).digest == record.digest):
                    authors.append(id)
        for id in authors or [named or repair.student]:
            if id in addressed:
                raise GraderError(f"{repair.student} and another entry are both the work of {id}. Keep one.")
            addressed[id] = replace(repair, student=id)
    new = [id for id in addressed if id not in index.ids]
    notes = [f"Named after nobody in the class, and added to it: {some(new)}."] if new else []
    return Delivery([Student(id) for id in addressed], list(addressed.values()), True, repairs.notes + notes)
