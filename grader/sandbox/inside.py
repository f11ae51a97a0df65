"""What every student process does before it serves the judge, whether forked or spawned."""

import faulthandler
import os
import sys
from importlib import import_module
from typing import NoReturn

from grader.sandbox import libraries
from grader.sandbox.channel import Channel
from grader.sandbox.interpreter import FOLDER_VARIABLES, Plan

leave = os._exit


def prepare(plan: Plan, trace: int, parent: int) -> None:
    """Import the libraries, and have a child of `parent` write its stack to `trace` if it ends suddenly."""
    libraries.load(plan.required, plan.optional)
    import_module(plan.server).warm()
    del os.environ["MPLCONFIGDIR"]
    sys.dont_write_bytecode = True
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.stdout.flush()

    def _exit(status: int) -> NoReturn:
        if os.getppid() == parent:  # Not in the student's own workers, which all end this way.
            faulthandler.dump_traceback(trace, all_threads=False)
        leave(status)

    os._exit = _exit
    faulthandler.enable(trace, all_threads=False)


def settle(scratch: str) -> None:
    os.chdir(scratch)
    sys.path.insert(0, scratch)
    for name in FOLDER_VARIABLES:
        os.environ[name] = scratch
    if tempfile := sys.modules.get("tempfile"):
        tempfile.tempdir = scratch  # type: ignore[attr-defined]


def run(plan: Plan, channel: Channel) -> NoReturn:
    """Greet the judge with the process id, then serve it."""
    try:
        channel.send(b"%d" % os.getpid())
        sys.modules[plan.server].serve(channel)
    except EOFError:
        pass
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        leave(0)
