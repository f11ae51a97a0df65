"""What a Linux process group uses, read from /proc."""

import os
import re
from contextlib import suppress

_TICK = os.sysconf("SC_CLK_TCK")
_PF_EXITING = 4


def _read(path: str) -> bytes:
    """Return a file of a process, which is empty if the process has gone."""
    try:
        with open(f"/proc/{path}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def _listing(path: str) -> list[str]:
    try:
        return os.listdir(f"/proc/{path}")
    except OSError:
        return []


def _stat(task: int | str) -> list[bytes]:
    """Return the fields of `stat` from the third, the state, on."""
    return _read(f"{task}/stat").rpartition(b")")[2].split()


def group_of(task: int) -> int | None:
    try:
        return os.getpgid(task)
    except OSError:
        return None


def members(group: int) -> list[int]:
    return [pid for pid in map(int, filter(str.isdigit, _listing(""))) if group_of(pid) == group]


def tasks(pids: list[int]) -> list[str]:
    return [f"{pid}/task/{task}" for pid in pids for task in _listing(f"{pid}/task")]


def state(task: int | str) -> bytes:
    """Return the kernel's letter for a task's state, which is X if the task has gone."""
    fields = _stat(task)
    return fields[0] if fields else b"X"


def is_exiting(pid: int) -> bool:
    """Say whether the kernel has begun to end a process. It says so before it closes the process's pipes."""
    fields = _stat(pid)
    return not fields or bool(int(fields[6]) & _PF_EXITING)


def descendants_cpu(leader: int, pids: list[int]) -> float:
    """Return the CPU seconds used by all but the leader itself, including those that have been reaped."""
    return sum(sum(map(int, _stat(pid)[13 if pid == leader else 11 : 15])) for pid in pids) / _TICK


def resident_bytes(pid: int) -> int:
    """Return the bytes of memory that no file backs, including those shared with other processes."""
    return _kilobytes(rb"Rss(?:Anon|Shmem)", _read(f"{pid}/status"))


def proportional_bytes(pid: int) -> int:
    """Return the same as `resident_bytes`, with shared pages split among their users.

    It is slower, and not always allowed.
    """
    return _kilobytes(rb"Pss_(?:Anon|Shmem)", _read(f"{pid}/smaps_rollup")) or resident_bytes(pid)


def _kilobytes(field: bytes, text: bytes) -> int:
    return sum(map(int, re.findall(rb"(?m)^" + field + rb":\s+(\d+)", text))) << 10


def deleted_file_bytes(pids: list[int]) -> int:
    """Return the bytes in files that were deleted but are still open."""
    return sum(_unlinked(pids).values())


def mapped_only(pids: list[int], folder: str) -> bool:
    """Say whether a deleted file of this folder is mapped but not open."""
    pattern = rb"(?m) (\d+) +" + re.escape(os.fsencode(folder)) + rb".* \(deleted\)$"

    def mapped() -> set[int]:
        maps = (_read(f"{pid}/maps") for pid in pids)
        return {int(inode) for text in maps if b"(deleted)" in text for inode in re.findall(pattern, text)}

    # The second look excuses a file that was being closed during the first.
    suspects = mapped() - _unlinked(pids).keys()
    return bool(suspects and suspects & mapped() - _unlinked(pids).keys())


def _unlinked(pids: list[int]) -> dict[int, int]:
    sizes = {}
    for pid in pids:
        for descriptor in _listing(f"{pid}/fd"):
            with suppress(OSError):
                file = os.stat(f"/proc/{pid}/fd/{descriptor}")
                if not file.st_nlink:
                    sizes[file.st_ino] = file.st_size
    return sizes


def is_handling_signal(pid: int, number: int) -> bool:
    """Say whether a signal is blocked, as it is while its handler runs."""
    blocked = re.search(rb"(?m)^SigBlk:\s+(\w+)", _read(f"{pid}/status"))
    return bool(blocked and int(blocked[1], 16) >> (number - 1) & 1)
