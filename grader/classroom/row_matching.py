"""Finds each student's row in a grade sheet or a roster. A row that two could claim goes to neither."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import StudentRecord
from grader.classroom.roster import StudentIndex, fold, name_key, run_together
from grader.platforms import Seat, Student
from grader.platforms.sheets import plain

Pairs = Sequence[tuple[str, str]]
"""What `--match` gives: a student of the gradebook, and their key or their group's name in the sheet."""


@dataclass
class RowMatches:
    pairs: Pairs
    owners: dict[int, str] = field(default_factory=dict)
    """The id of the student to whom each line of the sheet belongs."""
    seats: dict[str, list[Seat]] = field(default_factory=dict)
    """The same by student. A team that has a single id has a row for each member."""
    unmatched: dict[str, str] = field(default_factory=dict)
    """Why a student has no row, by id."""
    by_name: list[str] = field(default_factory=list)
    """The students of whom nothing but the name agrees with their row."""
    chosen: set[str] = field(default_factory=set)
    """The students whose row staff named."""
    disputed: set[int] = field(default_factory=set)
    """The lines that may belong to an unmatched student."""
    strangers: list[str] = field(default_factory=list)
    """The students who handed in and have no row, but may have one under another name."""
    duplicates: dict[str, str] = field(default_factory=dict)
    """For a student who is listed as absent but has handed in under another id, that id."""

    def unclaimed(self, seats: Iterable[Seat]) -> list[Seat]:
        return [seat for seat in seats if seat.row.line not in self.owners and seat.row.line not in self.disputed]


def match_rows(book: Gradebook, seats: Sequence[Seat], native: bool, pairs: Pairs = ()) -> RowMatches:
    """Match the class to these rows. `native` says that the rows have the ids that the class's download gave."""
    index, students = _SeatIndex(seats, native), StudentIndex(book.students() if pairs else ())
    chosen = {students.find(student): index.pick(key) for student, key in pairs}
    reserved = {seat.row.line for found in chosen.values() for seat in found}
    teams = {id for id, rows in book.roster_rows().items() if len(rows) > 1}
    matching, absent = RowMatches(pairs, chosen=set(chosen)), set()
    claims: dict[int, list[str]] = defaultdict(list)
    for record in book.entries():
        id = record.student.id
        if not record.attempt:
            absent.add(id)
        if id in chosen:
            found = chosen[id]
        else:
            found = _find(record, index, id in teams, matching)
            # An absent student whose key fits a reserved row is a duplicate of its owner.
            if record.attempt or not index.by_key(record):
                found = [seat for seat in found if seat.row.line not in reserved]
        if not found and id not in matching.unmatched:
            matching.unmatched[id] = "has no row in the sheet"
            if record.attempt and not index.has_id_of(record):
                matching.strangers.append(id)
        for seat in found:
            claims[seat.row.line].append(id)

    by_name = set(matching.by_name)
    for seat in seats:
        line = seat.row.line
        ids = claims.get(line, [])
        present = [id for id in ids if id not in absent]
        if len(present) == 1 and (len(ids) == 1 or by_name.isdisjoint(absent.intersection(ids))):
            matching.duplicates |= {id: present[0] for id in ids if id in absent}
            ids = present
        if len(ids) == 1:
            matching.owners[line] = ids[0]
            matching.seats.setdefault(ids[0], []).append(seat)
        elif ids:
            matching.unmatched |= dict.fromkeys(ids, f"line {line} of the sheet fits {' and '.join(ids)}")
            matching.disputed.add(line)
    matching.by_name = [id for id in matching.by_name if id not in matching.unmatched]
    return matching


def label(seat: Seat) -> str:
    key = seat.id or next(filter(None, seat.keys), "")
    return f"{key} ({seat.name})" if key and seat.name else key or seat.name


def _find(record: StudentRecord, index: "_SeatIndex", is_team: bool, matching: RowMatches) -> list[Seat]:
    """Return a student's row, or a team's rows. If there are rivals, return none and note them in `matching`."""
    student = record.student
    if found := index.of_group(student):
        rivals = list(dict.fromkeys(seat.group for seat in found))
    else:
        found = index.by_key(record)
        if not found and not index.has_id_of(record):
            found = index.by_name(student)
            matching.by_name.append(student.id)
        rivals = [] if is_team else [label(seat) for seat in found[:8]]
    if len(rivals) > 1:
        matching.unmatched[student.id] = f"could be {' or '.join(rivals)}"
        matching.disputed.update(seat.row.line for seat in found)
        return []
    return found


class _SeatIndex:
    """Most classes are matched by id alone, so the larger tables are built when they are first needed."""

    def __init__(self, seats: Sequence[Seat], native: bool) -> None:
        self.seats, self.native = seats, native
        self.ids = self._by(lambda seat: [seat.id])
        self.groups = self._by(lambda seat: map(plain, (seat.group, *seat.group_spellings)))

    @cached_property
    def keys(self) -> dict[str, list[Seat]]:
        return self._by(lambda seat: map(fold, seat.keys))

    @cached_property
    def names(self) -> dict[str, list[Seat]]:
        return self._by(lambda seat: [name_key(seat.name), *run_together(seat.name)])

    def _by(self, keys: Callable[[Seat], Iterable[str]]) -> dict[str, list[Seat]]:
        table: dict[str, list[Seat]] = {}
        for seat in self.seats:
            for key in set(keys(seat)) - {""}:
                table.setdefault(key, []).append(seat)
        return table

    def pick(self, key: str) -> list[Seat]:
        """Return the one row that has this key, or the rows of the group of this name."""
        found = self.ids.get(key) or self.keys.get(fold(key.lstrip("#")), [])
        if not found and (members := [seat for seat in self.groups.get(plain(key), []) if seat.group == key]):
            return members
        if len(found) != 1:
            raise GraderError(f"{len(found) or 'No'} rows of the sheet have the id, login or email address {key!r}.")
        return found

    def of_group(self, student: Student) -> list[Seat]:
        """Return the members' rows, if the download gave a group in place of a student."""
        return self.groups.get(plain(student.name), []) if self.native else []

    def has_id_of(self, record: StudentRecord) -> bool:
        """Say whether the sheet has the kind of id that this student has, so that nothing else need be tried."""
        return self.native and bool(self.ids) and "id" in record.origin

    def by_key(self, record: StudentRecord) -> list[Seat]:
        student = record.student
        if self.has_id_of(record):
            return [seat for seat in self.ids.get(student.id, []) if _confirms(seat, student)]
        keys = student.aliases if "id" in record.origin else (student.id, *student.aliases)
        found = [seat for key in keys for seat in self.keys.get(fold(key), [])]
        if not found:
            found = [seat for key in keys for seat in self.ids.get(key, []) if self.native or not seat.witness]
        return list({seat.row.line: seat for seat in found}.values())

    def by_name(self, student: Student) -> list[Seat]:
        return self.names.get(name_key(student.name or student.id), [])


def _confirms(seat: Seat, student: Student) -> bool:
    ours, theirs = (set(re.findall(r"[^\W\d_]+", fold(text))) for text in (student.name, seat.witness))
    return not seat.witness or bool(ours & theirs)
