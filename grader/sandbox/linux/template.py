"""The template: an interpreter that imports the libraries once, then forks each student process."""

import ctypes
import faulthandler
import gc
import os
import resource
import signal
import socket
from struct import Struct
from typing import NoReturn

from grader.base.limits import Limits
from grader.sandbox import startup
from grader.sandbox.channel import Channel
from grader.sandbox.interpreter import InterpreterSetup
from grader.sandbox.linux import confine, parallel
from grader.sandbox.linux.huge_pages import use_huge_pages

PIPES = Struct("4i")


def main() -> None:
    gc.disable()
    serve(InterpreterSetup.received())


def serve(setup: InterpreterSetup) -> NoReturn:
    """Answer the judge. A request with pipes asks for a new process, and one without asks how a process ended."""
    control = socket.socket(fileno=os.dup(0))
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    # Each child puts its own pipes at these numbers, so all that refers to them is built once.
    incoming, outgoing, trace = os.dup(null), os.dup(null), null
    channel = Channel(incoming, outgoing)
    startup.prepare(setup, trace)
    faulthandler.register(signal.SIGXCPU, trace, all_threads=False)
    parallel.adapt()
    enter = confine.prepare(setup, control)
    _set_resource_limits(setup.limits)
    gc.freeze()
    if setup.for_class:
        use_huge_pages()
    # `os.fork` runs hooks that mend what other threads left behind. There are none, and the hooks copy many pages.
    # Calling the C library's fork instead saves 0.9 ms of CPU time in each process, of 3.5 ms with numpy.
    fork = ctypes.PyDLL(None).fork if len(os.listdir("/proc/self/task")) == 1 else os.fork

    def become_student_process(scratch: str, pipes: tuple[int, ...]) -> NoReturn:
        try:
            os.dup2(pipes[0], incoming, False)
            os.dup2(pipes[1], outgoing, False)
            os.dup2(pipes[2], trace, False)
            os.setpgid(0, 0)
            startup.enter_scratch(scratch)
            enter()
            os.dup2(pipes[3], 1)
            os.dup2(pipes[3], 2)
            for pipe in pipes:
                os.close(pipe)
            control.close()
            gc.enable()
        except BaseException as error:
            channel.send(str(error).encode())
            startup.exit_now(1)
        startup.run(setup, channel)

    ended: list[int] = []
    room = socket.CMSG_SPACE(PIPES.size)
    while True:
        request, attached, _, _ = control.recvmsg(8192, room)
        if attached:
            # A child is reaped only once the judge has let go of it, so its id cannot be reused before.
            scratch, *released = request.split(b"\0")
            ended = [pid for pid in (*ended, *map(int, released)) if not os.waitpid(pid, os.WNOHANG)[0]]
            pipes = PIPES.unpack(attached[0][2])
            if (forked := fork()) == 0:
                become_student_process(os.fsdecode(scratch), pipes)
            if forked < 0:
                raise OSError("the system has no room for another process")
            for pipe in pipes:
                os.close(pipe)
        elif request:
            end = os.waitid(os.P_PID, int(request), os.WEXITED | os.WNOWAIT)
            control.send(b"%d" % (end.si_status if end and end.si_code != os.CLD_EXITED else 0))
        else:
            startup.exit_now(0)


def _set_resource_limits(limits: Limits) -> None:
    with open("/proc/self/statm") as statm:
        mapped = int(statm.read().split()[0]) * resource.getpagesize()
    for kind, most in (
        (resource.RLIMIT_AS, mapped + (limits.memory_mb << 20)),
        (resource.RLIMIT_FSIZE, limits.disk_mb << 20),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))
