"""Finds each student's row in a grade sheet. A row that two could claim goes to neither."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.base.errors import GraderError
from grader.classroom.records import StudentRecord
from grader.classroom.roster import fold, name_key
from grader.platforms import Seat, Student
from grader.platforms.sheets import plain


@dataclass
class Seating:
    owners: dict[int, str] = field(default_factory=dict)
    """The id of the student whose marks belong on each line of the sheet."""
    unmatched: dict[str, str] = field(default_factory=dict)
    """Why a student has no row, by id."""
    by_name: list[str] = field(default_factory=list)
    """The students of whom nothing but the name agrees with their row."""
    disputed: set[int] = field(default_factory=set)
    """The lines that may belong to an unmatched student."""


def seat_class(
    entries: Iterable[StudentRecord], seats: Sequence[Seat], native: bool, pairs: Mapping[str, str]
) -> Seating:
    """`native` says that the class came from the sheet's platform. `pairs` gives students a key of the sheet."""
    index, seating = _Index(seats), Seating()
    chosen = {id: index.pick(key) for id, key in pairs.items()}
    taken = {seat.row.line for seat in chosen.values()}
    rivals: dict[int, list[str]] = {}
    for entry in entries:
        student = entry.student
        if student.id in chosen:
            found = [chosen[student.id]]
        elif not (found := index.of_group(student) if native else []):
            found = index.by_key(entry, native)
            if not found and not (native and index.ids and "id" in entry.origin):
                found = index.names.get(name_key(student.name or student.id), [])
                seating.by_name.append(student.id)
            if len(found) > 1:
                seating.unmatched[student.id] = f"could be {' or '.join(map(label, found))}"
                seating.disputed.update(seat.row.line for seat in found)
                continue
        if student.id not in chosen:
            found = [seat for seat in found if seat.row.line not in taken]
        if not found:
            seating.unmatched[student.id] = "has no row in the sheet"
        for seat in found:
            if (first := seating.owners.setdefault(seat.row.line, student.id)) != student.id:
                rivals.setdefault(seat.row.line, [first]).append(student.id)

    for line, ids in rivals.items():
        del seating.owners[line]
        seating.unmatched |= dict.fromkeys(ids, f"line {line} of the sheet fits {' and '.join(ids)}")
        seating.disputed.add(line)
    seating.by_name = [id for id in seating.by_name if id not in seating.unmatched]
    return seating


def label(seat: Seat) -> str:
    key = seat.id or next(filter(None, seat.keys), "")
    return f"{key} ({seat.name})" if seat.name else key


class _Index:
    """Most classes are matched by id alone, so the larger tables are built when they are first needed."""

    def __init__(self, seats: Sequence[Seat]) -> None:
        self.seats = seats
        self.ids, self.groups = self._by(lambda seat: [seat.id]), self._by(lambda seat: [plain(seat.group)])

    @cached_property
    def keys(self) -> dict[str, list[Seat]]:
        return self._by(lambda seat: map(fold, seat.keys))

    @cached_property
    def names(self) -> dict[str, list[Seat]]:
        return self._by(lambda seat: [name_key(seat.name)])

    def _by(self, keys: Callable[[Seat], Iterable[str]]) -> dict[str, list[Seat]]:
        table: dict[str, list[Seat]] = {}
        for seat in self.seats:
            for key in set(keys(seat)) - {""}:
                table.setdefault(key, []).append(seat)
        return table

    def pick(self, key: str) -> Seat:
        found = self.ids.get(key) or self.keys.get(fold(key.lstrip("#")), [])
        if len(found) != 1:
            raise GraderError(f"{len(found) or 'No'} rows of the sheet have the id, login or email address {key!r}.")
        return found[0]

    def of_group(self, student: Student) -> list[Seat]:
        """The members' rows, if the download gave a group in place of a student."""
        return self.groups.get(plain(student.name), [])

    def by_key(self, entry: StudentRecord, native: bool) -> list[Seat]:
        student, own = entry.student, "id" in entry.origin
        if native and own and self.ids:
            return [seat for seat in self.ids.get(student.id, []) if _confirms(seat, student)]
        keys = student.aliases if own else (student.id, *student.aliases)
        found = [seat for key in keys for seat in self.keys.get(fold(key), [])]
        found += [seat for key in keys for seat in self.ids.get(key, []) if native or not seat.witness]
        return list({seat.row.line: seat for seat in found}.values())


def _confirms(seat: Seat, student: Student) -> bool:
    ours, theirs = (set(re.findall(r"[^\W\d_]+", fold(text))) for text in (student.name, seat.witness))
    return not seat.witness or bool(ours & theirs)
