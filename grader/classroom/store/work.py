"""The tables of what was handed in, and of what the checks made of it. A piece of work is known by its digest."""

import sqlite3
from functools import lru_cache

import msgspec

from grader.base.results import ProblemResult, Result
from grader.classroom.store.columns import digest_of, pack, storable
from grader.execution import Files


class StoredWork:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, files: Files) -> str:
        """Store each file that is not stored yet, and return the digest of them all."""
        digest = digest_of(pack(dict(sorted(files.items()))))
        if not self._db.execute("SELECT 1 FROM files WHERE work = ?", (digest,)).fetchone():
            self.put(digest, files)
        return digest

    def put(self, digest: str, files: Files) -> None:
        for path, content in files.items():
            key = digest_of(content)
            self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (key, content))
            self._db.execute(
                "INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)", (digest, storable(path), key, len(content))
            )

    def files(self, digest: str) -> Files:
        query = "SELECT path, c.content FROM files f JOIN contents c ON c.digest = f.content WHERE work = ?"
        return dict(sorted(self._db.execute(query, (digest,))))

    def file(self, digest: str, path: str) -> bytes | None:
        query = "SELECT c.content FROM files f JOIN contents c ON c.digest = f.content WHERE work = ? AND path = ?"
        row = self._db.execute(query, (digest, path)).fetchone()
        return row[0] if row else None

    def sizes(self, digest: str) -> dict[str, int]:
        return dict(self._db.execute("SELECT path, size FROM files WHERE work = ? ORDER BY path", (digest,)))

    def start_pages(self, problem: str) -> dict[str, str]:
        return dict(self._db.execute("SELECT work, page FROM start_pages WHERE problem = ?", (problem,)))

    def put_start_page(self, digest: str, problem: str, page: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO start_pages VALUES (?, ?, ?)", (problem, digest, page))


class Results:
    """Results are kept under `Setup.grading`, so a regrade can save new ones while the old ones still count."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, grading: str, digest: str) -> Result | None:
        row = self._db.execute(
            "SELECT result FROM results WHERE grading = ? AND work = ?", (grading, digest)
        ).fetchone()
        if not row:
            return None
        result = _shared_result(row[0])
        return msgspec.structs.replace(result, problems=dict(result.problems), notes=list(result.notes))

    def put(self, grading: str, digest: str, result: Result) -> None:
        row = (digest, grading, result.status, pack(msgspec.to_builtins(result, builtin_types=[bytes])))
        self._db.execute("INSERT OR REPLACE INTO results VALUES (NULL, ?, ?, ?, ?)", row)

    def settled(self, grading: str) -> set[str]:
        """Return the digests whose result is no error."""
        rows = self._db.execute("SELECT work FROM results WHERE grading = ? AND status != 'error'", (grading,))
        return {digest for (digest,) in rows}

    def keep_only(self, grading: str) -> None:
        self._db.execute("DELETE FROM results WHERE grading != ?", (grading,))

    def version(self, grading: str) -> int | None:
        """Return a number that changes whenever a result is saved."""
        return self._db.execute("SELECT max(id) FROM results WHERE grading = ?", (grading,)).fetchone()[0]


@lru_cache(maxsize=64)
def _shared_result(packed: bytes) -> Result:
    result = msgspec.msgpack.decode(packed, type=Result)
    result.problems = dict(_shared_part(msgspec.msgpack.encode(item)) for item in result.problems.items())
    return result


@lru_cache(maxsize=512)
def _shared_part(packed: bytes) -> tuple[str, ProblemResult]:
    """Most of a class does just the same on a problem, so one object stands for all. Nothing may change it."""
    return msgspec.msgpack.decode(packed, type=tuple[str, ProblemResult])
