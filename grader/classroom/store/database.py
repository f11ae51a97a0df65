"""Opens the SQLite file, and gives it transactions, a lock and plain errors."""

import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from grader.base.errors import GraderError
from grader.classroom.store import schema

FILE = "gradebook.sqlite"
LOCK = "gradebook.lock"


def connect(folder: Path, *, create: bool = False) -> sqlite3.Connection:
    """Open the folder's database in the present format. A file that is no gradebook we know is left untouched."""
    path = folder / FILE
    if create and not path.exists():
        path.touch(mode=0o600)
    if not path.is_file():
        raise no_gradebook(folder)
    try:
        db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        version = _format(db, path)
        if not version and not create:
            raise no_gradebook(folder)
        db.execute("PRAGMA synchronous = NORMAL")
        if version < schema.FORMAT:
            _upgrade(db, path)
    except sqlite3.DatabaseError as error:
        raise fault(path, error) from error
    return db


def close(db: sqlite3.Connection) -> None:
    """Move what was written from the log into the file, so that a copy of the file alone is whole.

    SQLite does that itself only when the last connection closes, and `grader review` keeps one open.
    """
    with closing(db), suppress(sqlite3.OperationalError):  # If the disk is full, the log still holds everything.
        if db.total_changes:
            db.execute("PRAGMA busy_timeout = 2000")
            db.execute("PRAGMA wal_checkpoint(FULL)")


@contextmanager
def transaction(db: sqlite3.Connection, *, writes: bool = True) -> Iterator[None]:
    """Write all or nothing, after waiting for other writers. Inside another transaction, join that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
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
        if "locked" in str(error):  # Python 3.10 does not give the error's code.
            raise GraderError(f"Another `grader grade` is working in {folder}. Wait for it to end.") from None
        raise fault(folder / LOCK, error) from error
    with closing(lock):
        yield


def make_private(folder: Path) -> None:
    """Close the folder to other users, unless it is one that all share, such as /tmp, or is another's."""
    mode = folder.stat().st_mode
    if mode & 0o077 and not mode & stat.S_ISVTX:
        with suppress(PermissionError):
            folder.chmod(mode & ~0o077)


def no_gradebook(folder: Path) -> GraderError:
    return GraderError(f"{folder} holds no gradebook. Give the --out folder of `grader grade`.")


def explain(folder: Path, error: BaseException | None) -> None:
    """Raise a plain error in place of one that comes from the disk or from a damaged file."""
    if isinstance(error, sqlite3.OperationalError) or type(error) is sqlite3.DatabaseError:
        raise fault(folder / FILE, error) from error


def fault(path: Path, error: sqlite3.DatabaseError) -> GraderError:
    if isinstance(error, sqlite3.OperationalError):
        advice = "Nothing finished is lost: check that the disk has room and can be written, and run again."
    else:
        advice = "Restore it from a copy, or use another folder."
    return GraderError(f"Cannot use {path}: {error}. {advice}")


def _format(db: sqlite3.Connection, path: Path) -> int:
    """Return the file's format, or 0 if it is empty."""
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != schema.APPLICATION:
        raise GraderError(f"{path} is another program's database. Use another folder.")
    if version > schema.FORMAT:
        raise GraderError(
            f"{path} has format {version}, and this release reads up to {schema.FORMAT}. Upgrade theory-grader."
        )
    return version if tables else 0


def _upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Create the tables, or migrate old ones. It is one transaction, so a kill leaves the file as it was."""
    make_private(path.parent)
    db.execute("PRAGMA journal_mode = WAL")
    with transaction(db):
        version = _format(db, path)  # Another command may have done this while we waited.
        if version == 0:
            for statement in schema.STATEMENTS:
                db.execute(statement)
        elif version == 1:
            from grader.classroom.store.migration import migrate

            migrate(db, path.parent)
    db.execute("PRAGMA wal_checkpoint(PASSIVE)")  # The log can then start afresh.
