"""`grader check --watch`: waiting for a student to save their work."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NoReturn

from grader.base.errors import GraderError, Unreadable
from grader.execution import Files
from grader.sandbox.patience import SetAside, waiting_while
from grader.sandbox.spawned import start_spares
from grader.sets.assignment import Assignment, Judge
from grader.submissions.files import MAX_ENTRIES

PAUSE = 0.005
"""The seconds between two looks at the files."""
PATIENCE = 0.3
"""How many seconds a file may be empty or missing while an editor saves it."""

Snapshot = dict[Path, tuple[int, int, int]]
"""The time of change, the size and the inode of each file that exists."""


def on_each_save(
    check: Callable[[], None], assignment: Assignment, judge: Judge, path: Path, page: Path | None
) -> NoReturn:
    """Check at once, and then whenever the work at `path` differs from what was last checked.

    A save abandons a check that is waiting for the student's code.
    `page` is the report that each check writes, which is no part of the work.
    """
    original = _snapshot(each.resolve() for each in assignment.files.values())
    paths = _watched(path, None)
    checked: Files | None = None
    is_due = True
    read = partial(_read, judge, path, page)
    while True:
        before = _snapshot(paths)  # It comes before the reading, so that no save can be missed.
        files = read()
        watched = _watched(path, files)
        if (is_due or files != checked) and path.exists():
            own = {each.resolve() for each in watched}  # Another grader's notebook is both the set and the work.
            if not _snapshot(original.keys() - own).items() <= original.items():
                raise GraderError(f"The set {assignment.name} has changed. Start `grader check --watch` again.")
            checked, is_due = files, True
            with suppress(SetAside), waiting_while(_is_current(files, read, watched)):
                check()
                is_due = False
            start_spares()
        if watched == paths:
            if not is_due:
                _wait_for_change(paths, before)
            _wait_until_written(path, paths)
        paths = watched


def _is_current(files: Files | None, read: Callable[[], Files | None], paths: set[Path]) -> Callable[[float], bool]:
    """Return a function that says whether the work still is `files`. It reads them only when a path has changed."""
    seen: Snapshot | None = None

    def is_current(waited: float) -> bool:
        nonlocal seen
        before, seen = seen, _snapshot(paths)
        return seen == before or read() == files

    return is_current


def _read(judge: Judge, path: Path, page: Path | None) -> Files | None:
    with suppress(Unreadable, OSError):
        return {name: data for name, data in judge.read(path)[0].items() if not page or Path(name).name != page.name}
    return None


def _watched(path: Path, files: Files | None) -> set[Path]:
    """Return the files that a check reads, and their folders, whose times change when a file is added."""
    if path.is_dir():
        # Unlike `rglob`, `os.walk` goes on when an editor removes a folder under it.
        entries = (Path(folder, name) for folder, folders, names in os.walk(path) for name in folders + names)
        return {path, *islice(entries, MAX_ENTRIES)}
    read = {path, *(path.parent / name for name in files or ())}
    return read | {each.parent for each in read}


def _snapshot(paths: Iterable[Path]) -> Snapshot:
    found = {}
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            found[path] = status.st_mtime_ns, status.st_size, status.st_ino
    return found


def _wait_for_change(paths: set[Path], before: Snapshot) -> None:
    while _snapshot(paths) == before:
        time.sleep(PAUSE * (1 + len(paths) // 20))


def _wait_until_written(path: Path, paths: set[Path]) -> None:
    """Wait until a file has been saved whole. An editor empties or removes a file, and only then writes it."""
    deadline, earlier = time.monotonic() + PATIENCE, _snapshot(paths)
    while time.monotonic() < deadline:
        time.sleep(PAUSE)
        now = _snapshot(paths)
        if now == earlier and path in now and now[path][1]:
            return
        earlier = now
