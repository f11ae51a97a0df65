"""Takes in a roster: who is in the class, and the logins and other keys by which each student is known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.base.errors import GraderError
from grader.classroom import lists, staff
from grader.classroom.grade_sheets import recognise
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import RosterRow
from grader.classroom.roster import StudentIndex, fold
from grader.classroom.row_matching import Pairs, RowMatches, match_rows
from grader.classroom.sheet_times import take_times
from grader.platforms import Seat


class Enrolment(NamedTuple):
    matching: RowMatches
    added: list[str]
    """The ids of those who joined the class as absent."""
    notes: list[str]


def enrol_roster(book: Gradebook, path: Path, pairs: Pairs = (), *, whole_term: bool = False) -> Enrolment:
    """Add everyone whom a platform's sheet or a plain table lists.

    A roster for the `whole_term` may be another assignment's sheet, so what holds for only one assignment is not read.
    """
    table, platform = lists.read_list(path), book.setup.platform
    if sheet := recognise(table, platform):
        seats = sheet.roster.seats
        native = sheet.exporter.name == platform and not (whole_term and sheet.exporter.ids_per_assignment)
    else:
        seats = lists.roster_seats(table, StudentIndex(book.students()))
        native = any(seat.id for seat in seats)
    with book.transaction():
        matching = match_rows(book, seats, native, pairs)
        if not matching.owners and not matching.disputed:
            raise GraderError(
                f"No row of {path} matches a student of {book.folder}. If it is this course's roster, "
                f"give some their rows with `grader adjust {book.folder} roster {path} --match STUDENT KEY`."
            )
        matching, notes = learn_keys(book, seats, matching, native)
        newcomers = _newcomers(book, seats, matching, native)
        notes += staff.enrol(book, newcomers)
        if sheet and not whole_term and book.policy.deadline:
            notes += [f"{id} {why}." for id, why in take_times(book, sheet, matching).items()]
    return Enrolment(matching, list(newcomers), list(dict.fromkeys(notes)))


def learn_keys(
    book: Gradebook, seats: Sequence[Seat], matching: RowMatches, native: bool
) -> tuple[RowMatches, list[str]]:
    """Store the names and keys of the matched rows, so that extensions and groups that use those keys apply.

    Groups can bring students into the class, so return the matching as it is afterwards, with notes for the TA.
    """
    before = book.store.students.placements()
    for absent, present in matching.duplicates.items():
        if len(matching.seats[present]) == 1:  # what was decided for one member is not the whole team's
            book.store.students.merge(absent, present)
        book.store.students.forget(absent)
    known, shared = book.roster_rows(), _shared_keys(seats)
    rows = {}
    for id, found in matching.seats.items():
        rows[id] = [_roster_row(seat, shared) for seat in found]
        if id in known and id not in matching.chosen and not found[0].group:
            rows[id] = _combined(known[id], rows[id])
    changed = {id: new for id, new in rows.items() if new != known.get(id)}
    notes = staff.enrol(book, changed) if changed or matching.duplicates else []
    if book.store.students.placements().keys() != before.keys():
        matching = replace(match_rows(book, seats, native, matching.pairs), by_name=matching.by_name)
    return matching, notes


def _combined(old: list[RosterRow], new: list[RosterRow]) -> list[RosterRow]:
    """Keep the keys of an earlier roster too. Only a sheet that names a team's members can change them."""
    if len(old) > 1 or len(new) > 1:
        return old
    return [RosterRow(new[0].name or old[0].name, tuple(dict.fromkeys(old[0].keys + new[0].keys)))]


def _newcomers(
    book: Gradebook, seats: Sequence[Seat], matching: RowMatches, native: bool
) -> dict[str, list[RosterRow]]:
    """Give each row that belongs to nobody an id: if possible, the one under which that student would hand in."""
    taken, shared = {student.id for student in book.students()}, _shared_keys(seats)
    newcomers = {}
    for seat in matching.unclaimed(seats):
        row = _roster_row(seat, shared)
        own_id = seat.id if native and not seat.group else ""  # a member's id may be that of some team
        choices = (own_id, *sorted(row.keys, key=str.isdigit), row.name, f"{row.name} (line {seat.row.line})")
        if seat.enrolled and (id := next((id for id in choices if id and id not in taken), None)):
            taken.add(id)
            newcomers[id] = [row]
    return newcomers


def _roster_row(seat: Seat, shared: set[str]) -> RosterRow:
    return RosterRow(seat.name, tuple(key for key in seat.keys if key and fold(key) not in shared))


def _shared_keys(seats: Sequence[Seat]) -> set[str]:
    """Return the keys that identify nobody because several rows have them, such as "n/a"."""
    counts = Counter(key for seat in seats for key in set(map(fold, seat.keys)))
    return {key for key, count in counts.items() if count > 1}
