"""The seccomp filter: which system calls student code may make."""

import ctypes
import errno
import os
import signal
import stat
from struct import pack

from grader.sandbox.linux.syscalls import HARMLESS, MACHINE, MACHINES, NUMBERS, call

ALLOW = 0x7FFF0000
ASK_JUDGE = 0x7FC00000
_KILL = 0x80000000
_ALL = 0xFFFFFFFF

Test = tuple[int, int, int]
"""Holds when the 32-bit word at this offset of the call's record, under this mask, has this value."""
Rule = tuple[str, list[Test], int]
"""Names of calls, tests that must all hold, and the verdict. The first rule that fits decides."""


def fail(code: int) -> int:
    """Return the action that makes a system call fail with this error number."""
    return 0x50000 | code


def _is(argument: int, value: int, mask: int = _ALL) -> list[Test]:
    return [(16 + 8 * argument, mask, value)]


def _high_zero(argument: int) -> list[Test]:
    return [(20 + 8 * argument, _ALL, 0)]


def _null(argument: int) -> list[Test]:
    return _is(argument, 0) + _high_zero(argument)


def _only(name: str, argument: int, values: list[int], code: int) -> list[Rule]:
    return [*((name, _is(argument, value), ALLOW) for value in values), (name, [], fail(code))]


def student_rules(supervised: bool) -> list[Rule]:
    """Return the rules for a student process.

    If `supervised`, the judge rules on new tasks and signals. Otherwise a user id of their own must.
    """
    tasks = ASK_JUDGE if supervised else ALLOW
    pretend, refuse = fail(0), fail(errno.EPERM)
    clone_thread, clone_files, namespaces_or_parent = 0x10000, 0x400, 0x7E028080
    file_type = 0o170000
    shared_anonymous = _is(3, 0x21, 0x21)
    return [
        # Shared memory stays allocated when partly unmapped, so it would escape the cap. A lock needs little.
        ("mmap", shared_anonymous + _is(1, 0, _ALL - 0xFFF) + _high_zero(1), ALLOW),
        ("mmap", shared_anonymous, fail(errno.ENOMEM)),
        # Before its third version, Landlock does not see truncation, even by a read-only open.
        *(
            (name, _is(flags, os.O_TRUNC | mode, os.O_TRUNC | 3), refuse)
            for name, flags in (("open", 1), ("openat", 2))
            for mode in (os.O_RDONLY, 3)
        ),
        # A process that ignores SIGCHLD is not charged for its children's time.
        ("rt_sigaction", _null(1), ALLOW),
        ("rt_sigaction", _is(0, signal.SIGCHLD), pretend),
        ("mmap open openat rt_sigaction", [], ALLOW),
        (" ".join(HARMLESS), [], ALLOW),
        # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX.
        *_only("ioctl", 1, [0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451], errno.ENOTTY),
        # Duplicates, flags and locks, but not F_SETOWN, which sends signals.
        *_only("fcntl", 1, [*range(8), 1030], errno.EINVAL),
        ("prctl", _is(0, 36) + _is(1, 1), ALLOW),  # Becoming a subreaper, but not ceasing to be one.
        *_only("prctl", 0, [15, 16], errno.EINVAL),  # The thread's name.
        *_only("prlimit64", 0, [0], errno.EPERM),
        *_only("close_range", 2, [0], errno.EINVAL),
        ("socketpair", _is(0, 1) + _is(1, 1, 0xF), ALLOW),  # A Unix stream pair can reach nothing else.
        # A named pipe is a file like any other, which can be made only where files can.
        ("mknod", _is(1, stat.S_IFIFO, file_type), ALLOW),
        ("mknodat", _is(2, stat.S_IFIFO, file_type), ALLOW),
        ("clone", _is(0, clone_thread, clone_thread | clone_files), refuse),
        ("clone", _is(0, 0, namespaces_or_parent), tasks),
        ("fork vfork kill tkill tgkill", [], tasks),
        ("setpgid", [], ASK_JUDGE if supervised else refuse),
        # Landlock does not guard modes and times, and `shutil.copy2` needs them to succeed.
        # `Path.touch` creates its file only if setting the time to now fails.
        ("utimensat", _null(2), refuse),
        ("chmod fchmod fchmodat fchmodat2 utimensat", [], pretend),
        ("fallocate listxattr llistxattr flistxattr", [], fail(errno.EOPNOTSUPP)),
        ("socket socketpair clone setsid truncate", [], refuse),
    ]


class Filter:
    """Rules compiled to classic BPF. A call that no rule fits gets the verdict `otherwise`."""

    def __init__(self, rules: list[Rule], otherwise: int = fail(errno.ENOSYS)) -> None:
        load, mask, jump_if_equal, give = 0x20, 0x54, 0x15, 0x06
        code = [(load, 0, 0, 4), (jump_if_equal, 1, 0, MACHINES[MACHINE]), (give, 0, 0, _KILL), (load, 0, 0, 0)]
        for names, tests, verdict in rules:
            body = [(give, 0, 0, verdict)]
            for offset, bits, value in tests:
                body = [(load, 0, 0, offset), (mask, 0, 0, bits), (jump_if_equal, 0, len(body), value), *body]
            if tests:
                body.append((load, 0, 0, 0))  # A failed test lands here, and the next rule needs the number.
            numbers = [NUMBERS[name] for name in names.split() if name in NUMBERS]
            for left, number in zip(reversed(range(len(numbers))), numbers):
                code.append((jump_if_equal, left, 0 if left else len(body), number))
            code += body if numbers else []
        code.append((give, 0, 0, otherwise))
        self._code = ctypes.create_string_buffer(b"".join(pack("HBBI", *step) for step in code))
        self._program = pack("HP", len(code), ctypes.addressof(self._code))

    def install(self, listen: bool = False) -> int:
        """Apply it to this process and its descendants. With `listen`, returns the judge's descriptor."""
        return call("seccomp", 1, 8 * listen, self._program)


def forbid_new_privileges() -> None:
    call("prctl", 38, 1)


def supports(verdict: int) -> bool:
    try:
        call("seccomp", 2, 0, pack("I", verdict))
    except OSError:
        return False
    return True


def has_filters() -> bool:
    """Say whether filters exist at all: if they do, a null one is a bad address."""
    try:
        call("seccomp", 1, 0, 0)
    except OSError as error:
        return error.errno == errno.EFAULT
    return False
