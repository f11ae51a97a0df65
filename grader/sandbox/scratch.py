"""The temporary folders: one root for each launcher, and in it a scratch folder for each process."""

import errno
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from grader.base.errors import GraderError
from grader.base.folders import expanded

_PREFIX = "theory-grader-scratch-"
_BAD_NAME = {errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ}
_PUBLIC = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")
_ENTRY = 4096
"""What a file or folder counts for beyond its content, so that their number is capped too."""
_MEGABYTE = 1 << 20
_AMPLE_ROOM = 256 << 20
"""A disk with this much free is not called full, however much a set allows its students."""


def has_room(size: int) -> bool:
    """Say whether the temporary folder can take that many bytes now. Only writing them finds a quota too."""
    try:
        with tempfile.TemporaryFile() as file:
            for _ in range(0, min(size, _AMPLE_ROOM), _MEGABYTE):
                file.write(bytes(_MEGABYTE))
    except OSError:
        return False
    return True


class TemporaryRoot:
    """Holds `home` (the templates' folder), `shared` (the set's files) and `work` (the scratch folders)."""

    def __init__(self, shared: Mapping[str, Path]) -> None:
        _sweep()
        self.path = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = _lock(self.path)
        self._count = 0
        for name in ("home", "shared", "work"):
            os.mkdir(os.path.join(self.path, name))
        self._shared: dict[str, Path] = {}
        for name, file in expanded(shared).items():
            copy = self._shared[name] = Path(self.path, "shared", name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        for path in Path(self.path).rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o444)

    def scratch(self, files: Mapping[str, bytes]) -> "Scratch":
        self._count += 1
        path = f"{self.path}{os.sep}work{os.sep}{self._count}"
        os.mkdir(path, 0o700)
        for name, copy in self._shared.items():
            (os.symlink if os.name == "posix" else shutil.copyfile)(copy, _place(path, name))
        for name, content in files.items():
            # A name that is taken by one of the set's files, or that this system cannot hold, is left out.
            try:
                with open(_place(path, name), "xb") as file:
                    file.write(content)
            except OSError as error:
                if error.errno not in _BAD_NAME:
                    raise
            except ValueError:
                pass
        return Scratch(path, _size(path) if files or self._shared else 0)

    def remove(self) -> None:
        _remove(self.path)
        if self._lock is not None:
            os.close(self._lock)


class Scratch:
    """One process's folder and, if it has a user id of its own, what it puts in the folders that all can write."""

    def __init__(self, path: str, given: float) -> None:
        self.path = path
        self.user: int | None = None
        self._given = given
        self._disk = os.path.dirname(path)
        self._made = os.stat(path).st_mtime_ns
        self._since = time.time() - 1

    def exceeds(self, allowed: int) -> bool:
        room = self._given + allowed
        for stray in self._strays():
            with suppress(FileNotFoundError):
                room -= _ENTRY + stray.stat(follow_symlinks=False).st_size
                room -= _size(stray.path, room) if stray.is_dir(follow_symlinks=False) else 0
        return _size(self.path, room) > room

    def may_lack_room(self, allowed: int) -> bool:
        """Say whether a write may have failed for want of space, though it was within the `allowed` bytes."""
        free = shutil.disk_usage(self._disk).free
        if free >= min(allowed, _AMPLE_ROOM):
            return False
        try:
            has_written = os.stat(self.path).st_mtime_ns != self._made or _size(self.path) != self._given
        except OSError:
            return True
        return has_written or free < _MEGABYTE

    def remove(self, join: Callable[[], None]) -> None:
        """Remove the folder.

        A dying process could still swap a folder for a link, so call `join` before walking any.
        """
        if self.user is None:
            with suppress(OSError):
                return os.rmdir(self.path)
        join()
        for stray in self._strays():
            with suppress(OSError, RecursionError):
                (shutil.rmtree if stray.is_dir(follow_symlinks=False) else os.unlink)(stray.path)
        return _remove(self.path)

    def _strays(self) -> Iterator[os.DirEntry[str]]:
        """Yield what the process's own user has put in the folders that all users can write."""
        for folder in {*_PUBLIC, tempfile.gettempdir()} if self.user else ():
            if os.path.isdir(folder) and os.stat(folder).st_mtime >= self._since:
                for entry in os.scandir(folder):
                    with suppress(FileNotFoundError):
                        facts = entry.stat(follow_symlinks=False)
                        if facts.st_uid == self.user and facts.st_ctime >= self._since:
                            yield entry


def _place(folder: str, name: str) -> str:
    path = os.path.normpath(os.path.join(folder, name))
    if not path.startswith(folder + os.sep):
        raise GraderError(f"The file name {name!r} leads out of its folder. Give a relative path without '..'.")
    if os.path.dirname(path) != folder:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    return path


def _size(path: str, enough: float = float("inf")) -> float:
    """Count the bytes under `path`, until there are more than `enough`. What cannot be seen counts as too much."""
    total, folders = 0, [path]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        total += _ENTRY + entry.stat(follow_symlinks=False).st_size
                    if total > enough:
                        return total
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return float("inf")
    return total


def _remove(path: str) -> None:
    """Remove a tree whatever its modes and depth, which `shutil.rmtree` cannot."""
    folders = [path]
    with suppress(OSError):
        os.chmod(path, 0o700)
        for folder in folders:
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry.path, 0o700)
                    folders.append(os.path.join(path, os.urandom(8).hex()))
                    os.rename(entry.path, folders[-1])  # Lifted to the top, so that no path grows too long.
                else:
                    if os.name == "nt":
                        os.chmod(entry.path, 0o600)
                    os.unlink(entry.path)
        for folder in reversed(folders):
            os.rmdir(folder)


def _lock(path: str) -> int | None:
    """Mark a root as in use for as long as this process lives."""
    if sys.platform == "win32":
        return None
    import fcntl

    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        return None
    return descriptor


def _sweep() -> None:
    """Remove this user's roots whose judge was killed. One without `work` is still being made."""
    if sys.platform == "win32":
        return
    for work in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/work"):
        with suppress(OSError):
            if (lock := _lock(str(work.parent))) is not None:
                if os.fstat(lock).st_uid == os.getuid():
                    _remove(str(work.parent))
                os.close(lock)
