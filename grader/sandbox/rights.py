"""Without Landlock only file modes hide a path, so other users' rights are taken from it while student code runs.

Each change is first noted in a file, so that the next run can undo what a killed run left. A run holds a shared lock
on each path that it needs closed, so that no other run opens that path meanwhile.
"""

import fcntl
import json
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from grader.sandbox.confinement import cannot_confine, first_closed, is_needed_by_others


class TakenRights:
    def __init__(self) -> None:
        self._locks: dict[Path, int] = {}

    def take(self, hidden: Iterable[str]) -> None:
        """Close each of these paths to other users, and the home folder too unless they need it."""
        home = Path(os.path.expanduser("~")).resolve()
        for path in (*([] if is_needed_by_others(home) else [home]), *map(Path, hidden)):
            if path.exists() and not self._keep_closed(path):
                self._close(path)

    def give_back(self) -> None:
        """Restore every mode that this run or an earlier one changed, unless another run still needs it."""
        while self._locks:
            os.close(self._locks.popitem()[1])
        for note in _notes_folder().glob("*.json"):
            with suppress(OSError, ValueError):
                _restore(note)

    def _keep_closed(self, path: Path) -> bool:
        """Say whether the path, or a folder around it, is closed already. If so, it now stays closed."""
        while (step := first_closed(path, stat.S_IRWXO)) and step not in self._locks:
            self._lock(step)  # Another run may have opened it just before, so the loop looks again.
        return step is not None

    def _close(self, path: Path) -> None:
        if is_needed_by_others(path):
            raise cannot_confine(f"Landlock is missing and others need {path}", "Use a folder of its own for it")
        self._lock(path)
        with suppress(OSError):
            mode = stat.S_IMODE(path.stat().st_mode)
            if mode & stat.S_IRWXO:
                _write_note(path, mode)
                path.chmod(mode & ~stat.S_IRWXO)
        if not first_closed(path, stat.S_IRWXO):  # Some file systems ignore modes.
            reason = f"Landlock is missing and all users can read {path}"
            raise cannot_confine(reason, "Copy it to a local disk, and see that your home folder can be written")

    def _lock(self, path: Path) -> None:
        if path not in self._locks:
            self._locks[path] = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(self._locks[path], fcntl.LOCK_SH)


def _notes_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "theory-grader", "closed")


def _write_note(path: Path, mode: int) -> None:
    _notes_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    note = _notes_folder() / f"{sha256(bytes(path)).hexdigest()[:16]}.json"
    note.write_text(json.dumps([str(path), mode]))


def _restore(note: Path) -> None:
    """Give a path its rights back. Raises `BlockingIOError` if another run needs the path to stay closed."""
    if note.lstat().st_uid != os.geteuid():
        return
    path, mode = json.loads(note.read_text())
    if not os.path.exists(path):
        note.unlink()
        return
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if stat.S_IMODE(os.fstat(descriptor).st_mode) == mode & ~stat.S_IRWXO:  # Its owner has not changed it since.
            os.fchmod(descriptor, mode)
        note.unlink()
    finally:
        os.close(descriptor)
