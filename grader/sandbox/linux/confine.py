"""Confinement, from the inside. All that can be is done once in the template, and inherited."""

import ctypes
import errno
import os
import resource
import socket
from collections.abc import Callable
from pathlib import Path
from struct import pack, unpack

from grader.sandbox.confinement import user_for
from grader.sandbox.interpreter import InterpreterSetup
from grader.sandbox.linux import grants, landlock, seccomp
from grader.sandbox.linux.syscalls import NUMBERS, call, libc

Enter = Callable[[], None]
"""Confines a fresh fork, whose working folder is its scratch folder."""

_prctl, _BECOME_SUBREAPER = libc.prctl, (36, ctypes.c_long(1), None, None, None)


def prepare(setup: InterpreterSetup, control: socket.socket) -> Enter:
    """Get the template ready, and tell the judge so."""
    if setup.confinement:
        if len(os.listdir("/proc/self/task")) > 1:
            raise RuntimeError("a preloaded library started a thread, so the template cannot fork safely")
        seccomp.forbid_new_privileges()
    if setup.confinement == "landlock":
        enter = _landlock(setup)
        _drop_capabilities()
        _supervise(control)
        return enter
    control.send(b"ready")
    return _own_user(setup) if setup.confinement else _adopt_orphans


def _adopt_orphans() -> None:
    """Become the parent of orphaned descendants, so that their CPU time still counts."""
    _prctl(*_BECOME_SUBREAPER)


def _landlock(setup: InterpreterSetup) -> Enter:
    """Prepare two layers of Landlock rules, of which both must allow an access.

    The first is exact but the same for every child. The second, built after the fork, has few rules: it
    narrows the scratch folders and /proc to the child's own, and waves everything else through.
    """
    work = f"{setup.root}/work"
    common = {**grants.readable(setup.hidden), f"{setup.root}/shared": landlock.READ, os.devnull: landlock.WRITE}
    exact = landlock.ruleset({**common, work: landlock.WRITE, "/proc": landlock.READ})
    above_work = {Path(work), *Path(work).parents}
    branches = {
        str(next(step for step in (*reversed(Path(path).parents), Path(path)) if step not in above_work))
        for path in common
        if Path(path) not in above_work
    }
    opened = (landlock.rule(path, landlock.WRITE) for path in (*branches, "/proc/cpuinfo", "/proc/meminfo"))
    rules = list(filter(None, opened))
    descriptors = [exact, *map(landlock.descriptor_of, rules)]
    handled = pack("Q", landlock.known_rights())
    rights = pack("Q", landlock.WRITE & landlock.known_rights())
    create, add, restrict = (NUMBERS[f"landlock_{n}"] for n in ("create_ruleset", "add_rule", "restrict_self"))
    syscall, size = libc.syscall, ctypes.c_size_t(len(handled))

    def enter() -> None:
        _adopt_orphans()
        own = os.open(b".", os.O_PATH), os.open(b"/proc/self", os.O_PATH)
        layer = syscall(create, handled, size, 0)
        failed = 0
        for rule in (*rules, rights + pack("i", own[0]), rights + pack("i", own[1])):
            failed |= syscall(add, layer, 1, rule, 0)
        if failed or syscall(restrict, layer, 0) or syscall(restrict, exact, 0):
            raise OSError(f"Landlock failed ({os.strerror(ctypes.get_errno())})")
        # /proc/self stays open: the kernel could otherwise drop its entry, and make one that the rule misses.
        for descriptor in (*descriptors, own[0], layer):
            os.close(descriptor)

    return enter


def _drop_capabilities() -> None:
    """Root keeps only the right to read other users' files, which Landlock narrows: Python may be theirs."""
    header, held = (ctypes.create_string_buffer(data) for data in (pack("Ii", 0x20080522, 0), bytes(24)))
    call("capget", header, held)
    kept = unpack("I", held.raw[:4])[0] & 1 << 2  # CAP_DAC_READ_SEARCH
    call("capset", header, pack("6I", kept, kept, 0, 0, 0, 0))


def _supervise(control: socket.socket) -> None:
    """Filter the template's own calls: a filter costs more to compile than a fork does to make."""
    needed_once = "sendmsg seccomp"
    rules = [*seccomp.student_rules(supervised=True), (needed_once, [], seccomp.ALLOW)]
    listener = seccomp.Filter(rules).install(listen=True)
    socket.send_fds(control, [b"ready"], [listener])
    os.close(listener)
    seccomp.Filter([(needed_once, [], seccomp.fail(errno.ENOSYS))], otherwise=seccomp.ALLOW).install()


def _own_user(setup: InterpreterSetup) -> Enter:
    """Prepare confinement by user id. Without Landlock, root gives each process a user id that owns nothing else."""
    calls = seccomp.Filter(seccomp.student_rules(supervised=False))

    def enter() -> None:
        user = user_for(os.getpid())
        for folder, _, files in os.walk("."):
            for name in ("", *files):
                os.lchown(os.path.join(folder, name), user, user)
        _adopt_orphans()
        resource.setrlimit(resource.RLIMIT_NPROC, (setup.limits.processes,) * 2)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        os.umask(0o077)
        calls.install()

    return enter
