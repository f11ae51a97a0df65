"""The tables of downloads, of the attempts that they brought, and of staff's choices among those."""

import sqlite3
from collections import defaultdict
from typing import Any

from msgspec import json

from grader.classroom.records import Attempt, Choice, Trust
from grader.classroom.store.columns import time_text, to_json, to_time


class Attempts:
    """Attempts are appended, and never changed or deleted."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, attempt: Attempt) -> int:
        work = (attempt.student, attempt.download, attempt.digest, attempt.refusal)
        said = (time_text(attempt.submitted), attempt.late, attempt.order, attempt.team, to_json(attempt.origin))
        standing = (attempt.outdated, attempt.repair, attempt.replaces, time_text(attempt.taken))
        query = "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._db.execute(query, (*work, *said, *standing)).lastrowid or 0

    def get(self, id: int) -> Attempt:
        return _attempt(self._db.execute("SELECT * FROM attempts WHERE id = ?", (id,)).fetchone())

    def histories(self) -> dict[str, list[Attempt]]:
        """Return each student's attempts as they were taken in, without forgotten ones and rejected downloads."""
        rows = self._db.execute(
            """SELECT a.* FROM attempts a JOIN students s ON s.id = a.student JOIN downloads d ON d.id = a.download
            WHERE a.id > s.forgotten_up_to AND d.trust != 'rejected' ORDER BY a.id"""
        )
        histories = defaultdict(list)
        for attempt in map(_attempt, rows):
            histories[attempt.student].append(attempt)
        return dict(histories)

    def counted_digests(self) -> list[str]:
        """Return the digest of all readable work that counts for someone."""
        query = "SELECT DISTINCT work FROM placements p JOIN attempts a ON a.id = p.attempt WHERE work != ''"
        return [digest for (digest,) in self._db.execute(query)]

    def add_download(self, digest: str, trust: Trust) -> int:
        return self._db.execute("INSERT INTO downloads VALUES (NULL, ?, ?)", (digest, trust)).lastrowid or 0

    def put_trust(self, digest: str, trust: Trust) -> None:
        self._db.execute("UPDATE downloads SET trust = ? WHERE digest = ? AND trust = 'doubted'", (trust, digest))

    def is_trusted(self, digest: str) -> bool:
        query = "SELECT 1 FROM downloads WHERE digest = ? AND trust = 'trusted'"
        return bool(self._db.execute(query, (digest,)).fetchone())

    def doubted_downloads(self) -> set[int]:
        return {id for (id,) in self._db.execute("SELECT id FROM downloads WHERE trust = 'doubted'")}

    def choices(self) -> list[Choice]:
        """Return the choices in the order in which they were made."""
        return [Choice(*row[1:]) for row in self._db.execute("SELECT * FROM choices ORDER BY id")]

    def add_choice(self, choice: Choice) -> None:
        self._db.execute("INSERT INTO choices VALUES (NULL, ?, ?, ?)", choice)

    def remove_choices(self, student: str) -> None:
        self._db.execute("DELETE FROM choices WHERE student = ?", (student,))


def _attempt(row: tuple[Any, ...]) -> Attempt:
    id, student, download, work, refusal, submitted, late, order, team, origin, outdated, repair, replaces, taken = row
    return Attempt(
        id=id,
        student=student,
        download=download,
        digest=work,
        refusal=refusal,
        submitted=to_time(submitted),
        late=None if late is None else bool(late),
        order=order,
        team=team,
        origin=json.decode(origin),
        outdated=bool(outdated),
        repair=bool(repair),
        replaces=replaces,
        taken=to_time(taken),
    )
