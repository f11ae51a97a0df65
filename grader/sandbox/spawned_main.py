"""A student process that is started afresh. It uses nothing that Windows or macOS lacks."""

import gc
import os
import sys
import threading
import time
import traceback
from contextlib import suppress

import psutil

from grader.sandbox import startup
from grader.sandbox.channel import Channel
from grader.sandbox.interpreter import InterpreterSetup


def main() -> None:
    setup = InterpreterSetup.received()
    channel = Channel(os.dup(0), os.dup(1))
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(2, 1)
    trace = os.dup(null)
    startup.prepare(setup, trace)
    gc.freeze()
    scratch, notes, judge = os.fsdecode(channel.receive()).split("\0")
    os.dup2(os.open(os.path.join(notes, "trace"), os.O_WRONLY | os.O_CREAT), trace, False)
    watched = psutil.Process(int(judge)), os.path.join(notes, "where"), trace, threading.get_ident()
    threading.Thread(target=_watch, args=watched, daemon=True).start()
    startup.enter_scratch(scratch)
    startup.run(setup, channel)


def _watch(judge: psutil.Process, asked: str, trace: int, thread: int) -> None:
    """Stand in for signals: write the stack when the judge asks for it, and end when the judge has gone."""
    with suppress(psutil.NoSuchProcess):
        while judge.is_running() and judge.status() != psutil.STATUS_ZOMBIE:
            if os.path.exists(asked):
                stack = traceback.walk_stack(sys._current_frames()[thread])
                lines = (f'  File "{frame.f_code.co_filename}", line {line} in ?\n' for frame, line in stack)
                os.write(trace, "".join(lines).encode("ascii", "backslashreplace"))
                os.unlink(asked)
            time.sleep(0.05)
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    startup.exit_now(1)
