"""Gives each member of a listed group the group's work. The list is kept, and applied on every run."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader.base.errors import GraderError
from grader.classroom.gradebook import ENTRIES, Gradebook
from grader.classroom.intake import enrol, some, taken_stems
from grader.classroom.records import TOTAL
from grader.classroom.roster import Roster, fold
from grader.classroom.staff import forget
from grader.platforms import Student


class Handin(NamedTuple):
    student: str
    digest: str
    submitted: str | None
    late: bool | None
    turn: int
    """How many runs came before the one that brought this work."""

    @property
    def time(self) -> float:
        return datetime.fromisoformat(self.submitted).timestamp() if self.submitted else float("inf")


def apply_groups(book: Gradebook, path: Path | None) -> list[str]:
    """Apply the groups in this file, or else those given last time. Return notes for the TA."""
    groups = book.setting("groups", dict[str, list[str]]) or {}
    if not path and not groups:
        return []
    with book.transaction():
        rows = book.db.execute("SELECT student, digest, submitted, late FROM handins")
        turns = book.setting("turns", dict[str, int]) or {}
        handins = {id: Handin(id, digest, time, late, turns.get(id, 0)) for id, digest, time, late in rows}
        students = book.students()
        roster = Roster(student for student in students if student.id in handins)
        if path:
            from grader.classroom.lists import read_groups

            book.put("groups", groups := read_groups(path, roster))
        teams = _resolve(groups, roster)
        book.db.execute("UPDATE students SET team = NULL, source = NULL WHERE team IS NOT NULL")

        notes, absent, joined, dropped, taken = [], [], [], [], taken_stems(book)
        for name, members in teams.items():
            if not (work := [handins[id] for id in members if id in handins]):
                absent.append(name)
                continue
            source = _counting(work)
            if len({handin.digest for handin in work}) > 1:
                outcome = f"that of {source} counts" if source else "each keeps their own: none has a later time"
                notes.append(f"The members of {name!r} handed in different work, and {outcome}.")
            for id in members:
                if id not in handins:
                    enrol(book, Student(id), taken)
                    joined.append(id)
                book.db.execute("UPDATE students SET team = ?, source = ? WHERE id = ?", (name, source, id))

        for gone in sorted({student.id for student in students} - handins.keys() - set(joined)):
            if successor := roster.match(gone):
                for problem, mark in book.entry(gone).marks.items():
                    book.add_mark(successor, problem, mark)
            else:
                dropped.append(gone)
            forget(book, gone)
    if dropped:
        notes.append(f"No longer in a group that handed in, and taken out of the class: {some(dropped)}.")
    if path and joined:
        notes.append(f"Known only from {path.name}, and given their group's marks: {some(joined)}.")
    if absent:
        notes.append(f"Groups of which no member is known to have handed in: {some(absent)}.")
    return notes


def share_marks(book: Gradebook) -> None:
    """Give those who have joined a group its marks, and take from those who have left one the marks that stay in it."""
    with book.transaction():
        before = book.setting("teams", dict[str, str]) or {}
        teams = {id: team for id, team in book.db.execute(f"SELECT id, team FROM ({ENTRIES})") if team or id in before}
        if teams == before:
            return
        entries, stayed = list(book.entries(teams)), {id for id, _ in teams.items() & before.items()}
        shared = [
            (entry, problem, mark)
            for entry in entries
            for problem, mark in entry.marks.items()
            if not mark.alone and (mark.digest == entry.digest or entry.student.id in stayed)
        ]
        given = {(entry.team, entry.digest, problem): mark for entry, problem, mark in shared if entry.team}
        held = {(problem, mark) for _, problem, mark in shared}
        problems = (TOTAL, *book.outline.problems)
        for entry in (entry for entry in entries if entry.student.id not in stayed):
            for problem in problems:
                old, new = entry.marks.get(problem), given.get((entry.team, entry.digest, problem))
                own = old and (old.alone or old.digest == entry.digest)
                if not own and old != new and (new or (problem, old) in held):
                    book.add_mark(entry.student.id, problem, new)
        book.put("teams", teams)


def _resolve(groups: dict[str, list[str]], roster: Roster) -> dict[str, list[str]]:
    """Members by id. One who has handed in nothing has the id that the list gives."""
    teams: dict[str, list[str]] = {name: [] for name in groups}
    placed: dict[str, str] = {}
    for name, keys in groups.items():
        for key in keys:
            id = roster.match(key)
            person = id or fold(key)
            if person not in placed:
                teams[name].append(id or key)
            if placed.setdefault(person, name) != name:
                raise GraderError(f"{key!r} is in two groups, {placed[person]!r} and {name!r}. Keep one.")
    return teams


def _counting(work: Sequence[Handin]) -> str | None:
    """Whose work counts: the latest that can be read, from whoever handed it in first."""
    work = [handin for handin in work if handin.digest] or work
    if all(handin.submitted for handin in work):
        last = max(handin.time for handin in work)
        digests = {handin.digest for handin in work if handin.time == last}
    else:
        last = max(handin.turn for handin in work)
        digests = {handin.digest for handin in work if handin.turn == last}
    if len(digests) > 1:
        return None
    return min(
        (handin for handin in work if handin.digest in digests), key=lambda h: (h.time, h.turn, bool(h.late))
    ).student
