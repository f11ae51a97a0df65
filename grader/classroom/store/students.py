"""The tables of who is in the class. A student stays known after leaving it, and only their placement goes."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import json

from grader.classroom.records import Placement, RosterRow, Ruling
from grader.classroom.store.columns import to_json
from grader.platforms import Student

_MEMBERS = """
    SELECT id, name, aliases, file, team, attempt, own_attempt, ruling, in_hand
    FROM placements JOIN students ON id = placements.student
    LEFT JOIN rulings ON id = rulings.student LEFT JOIN slip_days ON id = slip_days.student
"""


class Member(NamedTuple):
    student: Student
    file: str
    placement: Placement
    ruling: Ruling | None
    slip_days: int | None


class Students:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def known(self) -> dict[str, Student]:
        """Return everyone who was ever in the class, with the keys that rosters have given them."""
        roster, rows = self.roster(), self._db.execute("SELECT id, name, aliases FROM students ORDER BY id")
        return {id: _student(id, name, aliases, roster.get(id, ())) for id, name, aliases in rows}

    def stems(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT id, file FROM students"))

    def add(self, student: Student, file: str) -> None:
        row = (student.id, student.name, to_json(student.aliases), file)
        self._db.execute("INSERT INTO students (id, name, aliases, file) VALUES (?, ?, ?, ?)", row)

    def rename(self, student: Student) -> None:
        row = (student.name, to_json(student.aliases), student.id)
        self._db.execute("UPDATE students SET name = ?, aliases = ? WHERE id = ?", row)

    def forget(self, id: str) -> None:
        """Stop counting the student's attempts so far, and take them off the roster."""
        last = "SELECT coalesce(max(id), 0) FROM attempts"
        self._db.execute(f"UPDATE students SET forgotten_up_to = ({last}), reported = NULL WHERE id = ?", (id,))
        self._db.execute("DELETE FROM roster WHERE student = ?", (id,))

    def merge(self, old: str, new: str) -> None:
        """Give `new` all that was stored for `old`, who turned out to be the same person."""
        for table in ("roster", "rulings", "extensions", "arrivals", "slip_days", "mark_students", "exports"):
            self._db.execute(f"UPDATE OR IGNORE {table} SET student = ? WHERE student = ?", (new, old))

    def members(self, ids: Iterable[str] | None = None) -> list[Member]:
        """Return these members of the class, or all of them in order of id."""
        if ids is None:
            rows, roster = self._db.execute(_MEMBERS + "ORDER BY id").fetchall(), self.roster()
        else:
            rows = [row for id in ids for row in self._db.execute(_MEMBERS + "WHERE id = ?", (id,))]
            roster = {row[0]: self._roster_rows(row[0]) for row in rows}
        return [
            Member(_student(id, name, aliases, roster.get(id, ())), file, Placement(*placement), ruling, slip_days)
            for id, name, aliases, file, *placement, ruling, slip_days in rows
        ]

    def placements(self) -> dict[str, Placement]:
        rows = self._db.execute("SELECT * FROM placements ORDER BY student")
        return {id: Placement(*placement) for id, *placement in rows}

    def put_placements(self, placements: Mapping[str, Placement]) -> None:
        self._db.execute("DELETE FROM placements")
        rows = [(id, *placement) for id, placement in placements.items()]
        self._db.executemany("INSERT INTO placements VALUES (?, ?, ?, ?)", rows)

    def team(self, name: str) -> dict[str, str]:
        """Return the digest of the work that counts for each member of a team."""
        query = """SELECT p.student, coalesce(work, '') FROM placements p LEFT JOIN attempts a ON a.id = p.attempt
            WHERE p.team = ? ORDER BY p.student"""
        return dict(self._db.execute(query, (name,)))

    def listed_teams(self) -> dict[str, list[str]]:
        """Return the teams that staff listed, with their members as typed."""
        teams = defaultdict(list)
        for team, member in self._db.execute("SELECT * FROM team_members ORDER BY rowid"):
            teams[team].append(member)
        return dict(teams)

    def put_listed_teams(self, teams: Mapping[str, Sequence[str]]) -> None:
        self._db.execute("DELETE FROM team_members")
        rows = [(team, member) for team, members in teams.items() for member in members]
        self._db.executemany("INSERT INTO team_members VALUES (?, ?)", rows)

    def roster(self) -> dict[str, list[RosterRow]]:
        roster = defaultdict(list)
        for id, name, keys in self._db.execute("SELECT * FROM roster ORDER BY rowid"):
            roster[id].append(RosterRow(name, tuple(json.decode(keys))))
        return dict(roster)

    def put_roster_rows(self, id: str, rows: Iterable[RosterRow]) -> None:
        self._db.execute("DELETE FROM roster WHERE student = ?", (id,))
        self._db.executemany("INSERT INTO roster VALUES (?, ?, ?)", [(id, row.name, to_json(row.keys)) for row in rows])

    def rulings(self) -> dict[str, tuple[Ruling, str]]:
        """Return each ruling with its reason."""
        return {id: (ruling, reason) for id, ruling, reason in self._db.execute("SELECT * FROM rulings")}

    def put_ruling(self, id: str, ruling: Ruling | None, reason: str = "") -> None:
        self._db.execute("DELETE FROM rulings WHERE student = ?", (id,))
        if ruling:
            self._db.execute("INSERT INTO rulings VALUES (?, ?, ?)", (id, ruling, reason))

    def reported(self) -> dict[str, str]:
        """Return the raw score, or else the status, that the last run's summary knew for each student."""
        return dict(self._db.execute("SELECT id, reported FROM students WHERE reported NOTNULL"))

    def put_reported(self, scores: Mapping[str, str]) -> None:
        self._db.executemany("UPDATE students SET reported = ? WHERE id = ?", [(s, id) for id, s in scores.items()])

    def _roster_rows(self, id: str) -> list[RosterRow]:
        rows = self._db.execute("SELECT name, keys FROM roster WHERE student = ? ORDER BY rowid", (id,))
        return [RosterRow(name, tuple(json.decode(keys))) for name, keys in rows]


def _student(id: str, name: str, aliases: str, rows: Sequence[RosterRow]) -> Student:
    keys = [*json.decode(aliases), *(key for row in rows for key in row.keys if key)]
    return Student(id, name, tuple(dict.fromkeys(keys)))
