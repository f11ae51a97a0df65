"""What this machine can confine, and by which means."""

import os
import stat
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from grader.errors import GraderError

Confinement = Literal["landlock", "user"]

_UNCONFINED = "or pass --unconfined if you trust every submission."


def require_confinement() -> Confinement:
    """How student code is confined here. If it cannot be, raises `GraderError` with what to do."""
    if sys.platform != "linux":
        raise _cannot("that needs Linux", "Grade in Docker (`grader doctor` prints the commands)")
    from grader.process import landlock, seccomp, syscalls

    if syscalls.MACHINE not in syscalls.MACHINES or sys.maxsize < 2**32:
        raise _cannot("that needs a 64-bit Python on x86-64 or ARM64", "Grade on such a machine")
    if not seccomp.filters():
        raise _cannot("seccomp filters are missing", "Use a stock kernel, not emulated, with seccomp")
    if landlock.version() and seccomp.supports(seccomp.ASK_JUDGE):
        return "landlock"
    missing = "seccomp's user notification" if landlock.version() else "Landlock"
    advice = "Use Linux 5.13 or later with Landlock in its `lsm=` list"
    if os.geteuid() != 0:
        raise _cannot(f"{missing} is missing", f"{advice}, grade as root in a container")
    for path in _installation():
        if closed := _closed(path):
            reason = f"{missing} is missing, so it must run as another user, who cannot read {closed}"
            raise _cannot(reason, f"{advice}, install Python and the grader where all users can read them")
    return "user"


def close_to_others(paths: Iterable[str]) -> None:
    """Without Landlock only file modes hide a path, so take away other users' rights to each.

    A Git repository around a path holds a copy of it.
    """
    for hidden in map(Path, paths):
        for path in (hidden, *(parent / ".git" for parent in hidden.parents)):
            if not path.exists() or not (mode := path.stat().st_mode) & stat.S_IRWXO:
                continue
            if mode & stat.S_ISVTX or any(needed.is_relative_to(path) for needed in _installation()):
                raise _cannot(f"Landlock is missing and others need {path}", "Use a folder of its own for it")
            with suppress(OSError):
                path.chmod(mode & ~stat.S_IRWXO)
            if not _closed(path, stat.S_IRWXO):  # Some file systems ignore modes.
                raise _cannot(f"Landlock is missing and all users can read {path}", "Copy it to a local disk")


def _installation() -> list[Path]:
    return [Path(path).resolve() for path in (*map(sysconfig.get_path, ("stdlib", "purelib")), __file__)]


def _closed(path: Path, rights: int = stat.S_IROTH) -> Path | None:
    """The first step on the way to `path` that stops other users."""
    steps = [*((parent, stat.S_IXOTH) for parent in reversed(path.parents)), (path, rights)]
    return next((step for step, needed in steps if step.exists() and not step.stat().st_mode & needed), None)


def _cannot(reason: str, advice: str) -> GraderError:
    return GraderError(f"Cannot confine student code: {reason}. {advice}, {_UNCONFINED}")
