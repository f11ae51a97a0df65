"""The template: an interpreter that imports the libraries once, then forks each student process."""

import faulthandler
import gc
import os
import resource
import signal
import socket
from struct import Struct
from typing import NoReturn

from grader.limits import Limits
from grader.process import confine, inside
from grader.process.channel import Channel
from grader.process.interpreter import Plan

PIPES = Struct("4i")


def main() -> None:
    gc.disable()
    plan = Plan.received()
    control = socket.socket(fileno=os.dup(0))
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    # Each child puts its own pipes at these numbers, so all that refers to them is built once.
    incoming, outgoing, trace = os.dup(null), os.dup(null), null
    channel = Channel(incoming, outgoing)
    inside.prepare(plan, trace, os.getpid())
    faulthandler.register(signal.SIGXCPU, trace, all_threads=False)
    enter = confine.prepare(plan, control)
    _limit(plan.limits)
    gc.freeze()

    def child(scratch: str, pipes: tuple[int, ...]) -> NoReturn:
        try:
            os.dup2(pipes[0], incoming, False)
            os.dup2(pipes[1], outgoing, False)
            os.dup2(pipes[2], trace, False)
            os.setpgid(0, 0)
            inside.settle(scratch)
            enter()
            os.dup2(pipes[3], 1)
            os.dup2(pipes[3], 2)
            for pipe in pipes:
                os.close(pipe)
            control.close()
            gc.enable()
        except BaseException as error:
            channel.send(str(error).encode())
            inside.leave(1)
        inside.run(channel)

    ended: list[int] = []
    room = socket.CMSG_SPACE(PIPES.size)
    while True:
        request, attached, _, _ = control.recvmsg(8192, room)
        if attached:
            # A child is reaped only once the judge has let go of it, so its id cannot be reused before.
            scratch, *released = request.split(b"\0")
            ended = [pid for pid in (*ended, *map(int, released)) if not os.waitpid(pid, os.WNOHANG)[0]]
            pipes = PIPES.unpack(attached[0][2])
            if os.fork() == 0:
                child(os.fsdecode(scratch), pipes)
            for pipe in pipes:
                os.close(pipe)
        elif request:
            end = os.waitid(os.P_PID, int(request), os.WEXITED | os.WNOWAIT)
            control.send(b"%d" % (end.si_status if end and end.si_code != os.CLD_EXITED else 0))
        else:
            inside.leave(0)


def _limit(limits: Limits) -> None:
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
