"""Landlock: the kernel's way for a process to give up access to files."""

import os
import stat
from struct import pack

from grader.sandbox.linux.syscalls import call

EXECUTE, WRITE_FILE, READ_FILE, LIST = 1, 2, 4, 8
_TRUNCATE = 1 << 14
_DEVICES_AND_SOCKETS = 1 << 6 | 1 << 9 | 1 << 11
READ = EXECUTE | READ_FILE | LIST
WRITE = (1 << 15) - 1 - _DEVICES_AND_SOCKETS


def version() -> int:
    """0 if Landlock is missing, switched off or refused."""
    try:
        return call("landlock_create_ruleset", 0, 0, 1)
    except OSError:
        return 0


def known_rights() -> int:
    return (1 << {1: 13, 2: 14}.get(version(), 15)) - 1


def rule(path: str, rights: int) -> bytes | None:
    """Return a grant of `rights` on a file, or on all under a folder. It keeps a descriptor open."""
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:
        return None
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        rights &= EXECUTE | WRITE_FILE | READ_FILE | _TRUNCATE
    return pack("=Qi", rights & known_rights(), descriptor)


def descriptor_of(grant: bytes) -> int:
    return int.from_bytes(grant[8:], "little")


def ruleset(grants: dict[str, int]) -> int:
    """Return the descriptor of a ruleset that allows these rights on these paths, and nothing else."""
    descriptor = call("landlock_create_ruleset", pack("Q", known_rights()), 8, 0)
    for path, rights in grants.items():
        if grant := rule(path, rights):
            call("landlock_add_rule", descriptor, 1, grant, 0)
            os.close(descriptor_of(grant))
    return descriptor
