"""What staff change in a gradebook, apart from marks. After a change, `publish` refreshes the files."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from grader.base.errors import GraderError
from grader.classroom.arrivals import Arrivals
from grader.classroom.gradebook import Gradebook
from grader.classroom.lateness import longest
from grader.classroom.records import Arrival, Attempt, Choice, Extension, Policy, RosterRow, Ruling, StudentRecord
from grader.classroom.roster import StudentIndex
from grader.classroom.teams import introduce, place_students
from grader.platforms import Student


def set_policy(book: Gradebook, policy: Policy) -> None:
    if not 0 <= policy.percent <= 100:
        raise GraderError("Give the cost of a day as a percentage from 0 to 100.")
    if policy.deadline and not policy.zone:
        moments = [extension.when for each in book.store.times.extensions().values() for extension in each]
        moments += [time.arrival.when for time in book.store.times.given()]
        moments += [a.submitted for history in book.store.attempts.histories().values() for a in history if a.submitted]
        if any(map(_has_zone, moments)):
            raise GraderError(
                "This class's times have a time zone, so end the deadline with one: Europe/Berlin, +01:00, UTC."
            )
    book.store.settings.put_policy(policy)


def give_extension(book: Gradebook, student: str, extension: Extension) -> None:
    """Store an extension. `student` is an id, or a key that matches nobody yet."""
    _require_deadline(book, extension.when)
    book.store.times.put_extension(student, extension)


def remove_extension(book: Gradebook, student: str) -> None:
    if not (extensions := book.store.times.extensions().get(student)):
        raise _nothing_to_remove(student)
    for extension in extensions:
        book.store.times.remove_extension(student, extension.source)


def give_times(book: Gradebook, arrivals: Mapping[str, Arrival]) -> None:
    """Say when the work that now counts for each student came in. For one who has none, the time waits for it.

    A team has one time. If its members are given several, that of the member who handed the work in counts.
    """
    earlier, records = Arrivals(book.store), {record.student.id: record for record in book.entries(arrivals)}
    done: set[str] = set()
    for student in sorted(arrivals, key=lambda id: not (id in records and _is_author(records[id]))):
        arrival, record = arrivals[student], records.get(student)
        _require_deadline(book, arrival.when)
        if student in done:
            continue
        attempt = record.attempt if record else None
        if record and attempt:
            done.update(record.sharers)
            replaced = earlier.of_attempt(attempt, record.sharers)
        else:
            replaced = [time for time in earlier.of_students([student]) if not time.attempt]
        for time in replaced:
            if time.arrival.source == arrival.source:
                book.store.times.remove(time)
        book.store.times.give(student, attempt.id if attempt else None, arrival)


def remove_time(book: Gradebook, student: str) -> None:
    """Remove the time of the work that counts or, if that has none, the times of earlier work."""
    arrivals, record = Arrivals(book.store), next(book.entries([student]), None)
    sharers = record.sharers if record else (student,)
    present = arrivals.of_attempt(record.attempt, sharers) if record and record.attempt else []
    by_staff = [time for time in present if time.arrival.source == "staff"]
    if not (times := by_staff or present or arrivals.of_students(sharers)):
        raise _nothing_to_remove(student)
    for time in times:
        book.store.times.remove(time)


def claim_times(book: Gradebook) -> list[str]:
    """Give students what was set for them before they were known. Return the keys that still match nobody."""
    table = book.store.times
    extensions, waiting = table.extensions(), [time for time in table.given() if not time.attempt]
    if not extensions and not waiting:
        return []
    index, unknown = StudentIndex(book.students()), []
    for key in [key for key in extensions if key not in index.ids]:
        if len(found := index.candidates(key)) != 1:
            unknown.append(key)
            continue
        student = found.pop()
        for extension in extensions[key]:
            table.remove_extension(key, extension.source)
            same_source = [each for each in table.extensions().get(student, ()) if each.source == extension.source]
            table.put_extension(student, longest([extension, *same_source], book.policy) or extension)
    for time in waiting:
        if len(found := index.candidates(time.student)) != 1:
            unknown.append(time.student)
        elif attempt := book.entry(student := found.pop()).attempt:
            table.remove(time)
            table.give(student, attempt.id, time.arrival)
    return list(dict.fromkeys(unknown))


def grant_slip_days(book: Gradebook, in_hand: Mapping[str, int]) -> None:
    """Say how many slip days each student has before this assignment. This replaces every earlier grant."""
    book.store.times.put_slip_days(in_hand)


def enrol(book: Gradebook, roster: Mapping[str, Sequence[RosterRow]]) -> list[str]:
    """Record these students' rows of a roster, by id. An unknown id joins the class as absent. Return notes."""
    with book.transaction():
        introduce(book, [Student(id, rows[0].name) for id, rows in roster.items() if rows])
        for id, rows in roster.items():
            book.store.students.put_roster_rows(id, rows)
        notes = place_students(book)
        claim_times(book)
    return notes


def rule(book: Gradebook, students: Iterable[str], ruling: Ruling | None, reason: str = "") -> None:
    """Excuse these students, give them a zero for as long as they hand in nothing, or with None take that back."""
    for record in list(book.entries(students)):
        id = record.student.id
        if ruling == "zero" and record.attempt:
            raise GraderError(f"{id!r} has handed in work. Give it a zero with `override {id} 0 --reason ...`.")
        book.store.students.put_ruling(id, ruling, reason)


def attempts_of(book: Gradebook, student: str) -> list[Attempt]:
    """Return the attempts of a student and of their team, as they were taken in. A team's joint attempt comes once."""
    record, histories = book.entry(student), book.store.attempts.histories()
    teammates = book.store.students.team(record.team) if record.team else {}
    found = list(histories.get(student, ()))
    for mate in teammates.keys() - {student}:
        found += [attempt for attempt in histories.get(mate, ()) if not attempt.team or attempt == record.attempt]
    return sorted(found, key=lambda attempt: attempt.id)


def choose_attempt(book: Gradebook, student: str, attempt: Attempt | None) -> None:
    """Count this attempt for the student's team until other work comes, or with None count the latest again."""
    team = book.entry(student).team
    for mate in book.store.students.team(team) if team else [student]:
        book.store.attempts.remove_choices(mate)
    place_students(book)
    if attempt:
        book.store.attempts.add_choice(Choice(student, attempt.id, book.entry(student).digest))
        place_students(book)


def forget(book: Gradebook, student: str) -> None:
    """Take a student out of the class. Their files and staff marks stay, in case they come back."""
    record = book.entry(student)
    others = [mate.student.id for mate in book.entries(record.sharers) if mate.attempt == record.attempt]
    if _is_author(record) and others != [student]:
        raise GraderError(f"The work of {student!r} counts for {', '.join(others)}. Change --groups first.")
    book.store.students.forget(student)
    place_students(book)
    placements = book.store.students.placements()
    if placements.pop(student, None):  # The list of groups names them, so the next run will bring them back.
        book.store.students.put_placements(placements)


def _is_author(record: StudentRecord) -> bool:
    return bool(record.attempt and record.attempt.student == record.student.id)


def _has_zone(when: datetime | float) -> bool:
    return isinstance(when, datetime) and when.tzinfo is not None


def _require_deadline(book: Gradebook, when: datetime | float) -> None:
    policy = book.policy
    if isinstance(when, datetime) and (not policy.deadline or _has_zone(when) and not policy.zone):
        needed = "a deadline with a time zone" if _has_zone(when) else "a deadline"
        raise GraderError(f"A date needs {needed}. Set it first, with `grader adjust DIR deadline`.")


def _nothing_to_remove(student: str) -> GraderError:
    return GraderError(f"{student!r} has nothing to remove. `grader adjust DIR` lists what there is.")
