"""A head start: an interpreter that imports libraries while the judge loads the set, and then forks templates.

It is told nothing of the set. Every judge that this process forks shares it, so torch is imported once.
That cuts the CPU time of each template with torch from 2.7 s to 0.4 s.
"""

import atexit
import gc
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import IO

from grader.base.limits import Limits
from grader.sandbox import interpreter, preloading
from grader.sandbox.child import SETUP_TIMEOUT
from grader.sandbox.interpreter import InterpreterSetup
from grader.sandbox.scratch import TemporaryRoot

_control: socket.socket | None = None
_ending = ExitStack()


def head_start(imports: Iterable[str], for_class: bool = True) -> None:
    """Begin to import what these imports will need. Nothing depends on this but speed.

    For a class, it goes on to prepare what pays only over many student processes.
    """
    global _control
    if _control or sys.platform != "linux" or os.environ.get("GRADER_SPAWN") == "1":
        return
    root = TemporaryRoot({})
    atexit.register(end_head_start)
    _ending.callback(root.remove)
    wanted = sorted(preloading.to_preload(imports))
    setup = InterpreterSetup(
        root=root.path, required=[], optional=wanted, limits=Limits(), hidden=[], confinement=None, for_class=for_class
    )
    _control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = interpreter.start(__name__, setup, stdin=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _ending.callback(process.wait)
    _ending.callback(process.kill)


def end_head_start() -> None:
    global _control
    _control = None
    _ending.close()


def fork_template(setup: InterpreterSetup, theirs: socket.socket, log: IO[bytes]) -> int | None:
    """Return the id of a new template that listens on `theirs`, or None if it must be started afresh."""
    if not _control:
        return None
    pid_reader, pid_writer = socket.socketpair()
    with pid_reader, suppress(OSError, ValueError):
        with pid_writer:
            socket.send_fds(_control, [setup.text.encode()], [theirs.fileno(), log.fileno(), pid_writer.fileno()])
        pid_reader.settimeout(SETUP_TIMEOUT)
        return int(pid_reader.recv(64))
    return None


def main() -> None:
    gc.disable()
    setup = InterpreterSetup.received()
    preloading.load([], setup.optional)
    import_module(interpreter.SERVER)  # Nearly every template needs it.
    from grader.sandbox.linux import huge_pages, template

    if len(os.listdir("/proc/self/task")) > 1:  # A library has started a thread, so a fork would not be safe.
        return
    if setup.for_class:  # The templates then share these pages, where each would make its own.
        huge_pages.use_huge_pages()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    control = socket.socket(fileno=os.dup(0))
    while (request := socket.recv_fds(control, 1 << 20, 3))[0]:
        text, (theirs, log, pid_writer), *_ = request
        is_template = os.fork() == 0
        if is_template:
            control.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.setsid()
            for source, target in ((theirs, 0), (log, 1), (log, 2)):
                os.dup2(source, target)
            os.write(pid_writer, b"%d" % os.getpid())
        for descriptor in (theirs, log, pid_writer):
            os.close(descriptor)
        if is_template:
            template.serve(InterpreterSetup.read(text))
