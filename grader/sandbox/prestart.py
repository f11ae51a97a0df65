"""A head start: an interpreter that imports libraries while the judge loads the set, and then forks templates.

It is told nothing of the set. Every judge that this process forks shares it, so torch is imported once.
"""

import atexit
import gc
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

from grader.base.limits import Limits
from grader.sandbox import interpreter, libraries
from grader.sandbox.child import PATIENCE
from grader.sandbox.interpreter import Plan
from grader.sandbox.scratch import Root

_control: socket.socket | None = None


def head_start(imports: Iterable[str]) -> None:
    """Begin to import what these imports will need. Nothing depends on this but speed."""
    global _control
    if _control or sys.platform != "linux" or os.environ.get("GRADER_SPAWN") == "1":
        return
    root = Root({})
    atexit.register(root.remove)
    heavy = sorted(libraries.heavy(imports))
    plan = Plan(root=root.path, required=[], optional=heavy, limits=Limits(), hidden=[], confinement=None)
    _control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = interpreter.start(__name__, plan, stdin=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    atexit.register(process.wait)
    atexit.register(process.kill)


def fork_template(plan: Plan, theirs: socket.socket, log: IO[bytes]) -> int | None:
    """The id of a new template that listens on `theirs`, or None if it must be started afresh."""
    if not _control:
        return None
    receipt, slip = socket.socketpair()
    with receipt, suppress(OSError, ValueError):
        with slip:
            socket.send_fds(_control, [plan.text.encode()], [theirs.fileno(), log.fileno(), slip.fileno()])
        receipt.settimeout(PATIENCE)
        return int(receipt.recv(64))
    return None


def main() -> None:
    gc.disable()
    libraries.load([], Plan.received().optional)
    from grader.sandbox.linux import template

    if len(os.listdir("/proc/self/task")) > 1:  # A library has started a thread, so a fork would not be safe.
        return
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=os.dup(0))
    while (request := socket.recv_fds(control, 1 << 20, 3))[0]:
        text, (theirs, log, slip), *_ = request
        if child := not os.fork():
            control.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.setsid()
            for source, target in ((theirs, 0), (log, 1), (log, 2)):
                os.dup2(source, target)
            os.write(slip, b"%d" % os.getpid())
        for descriptor in (theirs, log, slip):
            os.close(descriptor)
        if child:
            template.serve(Plan.read(text))
