"""The SQLite file under a gradebook: its format, its transactions and its faults."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grader.base.errors import GraderError

FILE = "gradebook.sqlite"
LOCK = "gradebook.lock"
APPLICATION = 0x54475244  # "TGRD"
FORMAT = 1

SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE students (
        id TEXT PRIMARY KEY, name TEXT NOT NULL DEFAULT '', aliases TEXT NOT NULL DEFAULT '[]',
        file TEXT NOT NULL, reported TEXT, team TEXT, source TEXT) WITHOUT ROWID""",
    """CREATE TABLE handins (
        student TEXT PRIMARY KEY, digest TEXT NOT NULL, refusal TEXT NOT NULL, submitted TEXT,
        late INTEGER, origin TEXT NOT NULL, team TEXT NOT NULL, replaced TEXT) WITHOUT ROWID""",
    "CREATE TABLE files (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE results (
        digest TEXT PRIMARY KEY, current INTEGER NOT NULL, status TEXT NOT NULL, result BLOB NOT NULL)""",
    """CREATE TABLE marks (
        serial INTEGER PRIMARY KEY, student TEXT NOT NULL, problem TEXT NOT NULL, mark TEXT)""",
    "CREATE INDEX marks_by_student ON marks (student)",
    """CREATE TABLE rubric (
        id INTEGER PRIMARY KEY AUTOINCREMENT, problem TEXT NOT NULL, text TEXT NOT NULL,
        points REAL NOT NULL)""",
    "CREATE TABLE extensions (student TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE arrivals (student TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE written (path TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


def connect(folder: Path, *, create: bool = False) -> sqlite3.Connection:
    """Open the folder's database. Anything that is not a gradebook of a known format is left untouched."""
    path = folder / FILE
    if create and not path.exists():
        path.touch(mode=0o600)
    if not path.is_file():
        raise no_gradebook(folder)
    try:
        db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION:
            raise GraderError(f"{path} is another program's database. Use another folder.")
        if version > FORMAT:
            raise GraderError(
                f"{path} has format {version}, and this release reads up to {FORMAT}. Upgrade theory-grader."
            )
        if not tables and not create:
            raise no_gradebook(folder)
        db.execute("PRAGMA synchronous = NORMAL")
        if not tables:
            db.execute("PRAGMA journal_mode = WAL")
            with transaction(db):
                for statement in SCHEMA:
                    db.execute(statement)
    except sqlite3.DatabaseError as error:
        raise fault(path, error) from error
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Write all or nothing, after waiting for other writers. Inside another transaction, join it."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def sole_run(folder: Path) -> Iterator[None]:
    """Refuse a second `grade`. SQLite's lock works on every system, and ends with the process."""
    try:
        lock = sqlite3.connect(folder / LOCK, timeout=0.2, isolation_level=None)
        lock.execute("PRAGMA journal_mode = MEMORY")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            raise GraderError(f"Another `grader grade` is working in {folder}. Wait for it to end.") from None
        raise fault(folder / LOCK, error) from error
    with closing(lock):
        yield


def no_gradebook(folder: Path) -> GraderError:
    return GraderError(f"{folder} holds no gradebook. Give the --out folder of `grader grade`.")


def fault(path: Path, error: sqlite3.DatabaseError) -> GraderError:
    if isinstance(error, sqlite3.OperationalError):
        advice = "Nothing finished is lost: check that the disk has room and can be written, and run again."
    else:
        advice = "Restore it from a copy, or use another folder."
    return GraderError(f"Cannot use {path}: {error}. {advice}")
