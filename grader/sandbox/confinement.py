"""What this machine can confine, and by which means."""

import os
import stat
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Literal

from grader.base.errors import GraderError

Confinement = Literal["landlock", "user"]

_UNCONFINED = "or pass --unconfined if you trust every submission."


def require_confinement() -> Confinement:
    """Return how student code is confined here. If it cannot be, raise `GraderError` with what to do."""
    if sys.platform != "linux":
        raise cannot_confine("that needs Linux", "Grade in Docker (`grader doctor` prints the commands)")
    from grader.sandbox.linux import landlock, seccomp, syscalls

    if syscalls.MACHINE not in syscalls.MACHINES or sys.maxsize < 2**32:
        raise cannot_confine("that needs a 64-bit Python on x86-64 or ARM64", "Grade on such a machine")
    if not seccomp.has_filters():
        raise cannot_confine("seccomp filters are missing", "Use a stock kernel, not emulated, with seccomp")
    if landlock.version() and seccomp.supports(seccomp.ASK_JUDGE):
        return "landlock"
    missing = "seccomp's user notification" if landlock.version() else "Landlock"
    advice = "Use Linux 5.13 or later with Landlock in its `lsm=` list"
    if os.geteuid() != 0:
        raise cannot_confine(f"{missing} is missing", f"{advice}, grade as root in a container")
    for path in _installation():
        if closed := first_closed(path):
            reason = f"{missing} is missing, so it must run as another user, who cannot read {closed}"
            raise cannot_confine(reason, f"{advice}, install Python and the grader where all users can read them")
    if closed := first_closed(Path(tempfile.gettempdir()).resolve(), stat.S_IXOTH):
        reason = f"{missing} is missing, so it must run as another user, who cannot enter {closed}"
        raise cannot_confine(reason, f"{advice}, set TMPDIR to /tmp")
    return "user"


def user_for(pid: int) -> int:
    """Return the user id that a student process takes where Landlock is missing."""
    # A container may map only 65,536 ids. Otherwise, take them from far above any real user's.
    uid_map = Path("/proc/self/uid_map")
    whole = not uid_map.exists() or uid_map.read_text().split()[2] == str(2**32 - 1)
    return 0x70000000 + pid if whole else 30000 + pid % 30000


def is_needed_by_others(path: Path) -> bool:
    """Say whether it is a folder for all, such as /tmp, or student code cannot run without it."""
    within = [*_installation(), Path(tempfile.gettempdir()).resolve()]
    sticky = path.exists() and path.stat().st_mode & stat.S_ISVTX
    return bool(sticky) or any(needed.is_relative_to(path) for needed in within)


def _installation() -> list[Path]:
    return [Path(path).resolve() for path in (*map(sysconfig.get_path, ("stdlib", "purelib")), __file__)]


def first_closed(path: Path, rights: int = stat.S_IROTH) -> Path | None:
    """Return the first step on the way to `path` that stops other users."""
    steps = [*((parent, stat.S_IXOTH) for parent in reversed(path.parents)), (path, rights)]
    return next((step for step, needed in steps if step.exists() and not step.stat().st_mode & needed), None)


def cannot_confine(reason: str, advice: str) -> GraderError:
    return GraderError(f"Cannot confine student code: {reason}. {advice}, {_UNCONFINED}")
