"""What every student process does before it serves the judge, whether it is forked or spawned."""

import faulthandler
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from grader.hooks import registry
from grader.runtime.seeding import replace_system_entropy
from grader.sandbox import preloading
from grader.sandbox.channel import OWN_SIGNAL, Channel
from grader.sandbox.interpreter import FOLDER_VARIABLES, InterpreterSetup

exit_now = os._exit
"""The real `os._exit`, which student code no longer has once `prepare` has run."""

_main_process = 0
"""The id of the student's first process. Its forked workers inherit the number."""


def prepare(setup: InterpreterSetup, trace: int) -> None:
    """Import the libraries, and have the student's process write its stack to `trace` if it ends suddenly."""
    registry.adopt(setup.plugins)
    preloading.load(setup.required, setup.optional)
    import_module(setup.server).warm()
    replace_system_entropy()
    del os.environ["MPLCONFIGDIR"]
    sys.dont_write_bytecode = True
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.stdout.flush()
    _trace_exits(trace)
    _trace_signals(trace)
    faulthandler.enable(trace, all_threads=False)


def enter_scratch(scratch: str) -> None:
    os.chdir(scratch)
    sys.path.insert(0, scratch)
    for name in (*FOLDER_VARIABLES, "TORCHINDUCTOR_CACHE_DIR"):  # torch sets its variable as it is warmed.
        os.environ[name] = scratch
    if tempfile := sys.modules.get("tempfile"):
        tempfile.tempdir = scratch  # type: ignore[attr-defined]


def run(setup: InterpreterSetup, channel: Channel) -> NoReturn:
    """Greet the judge with the process id, then serve it."""
    global _main_process
    try:
        _main_process = os.getpid()
        if setup.private_folders:
            from grader.sandbox.rehearsal import Rehearsal

            Rehearsal(setup.root, setup.private_folders).begin()
        channel.send(b"%d" % _main_process)
        sys.modules[setup.server].serve(channel)
    except EOFError:
        pass
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        exit_now(0)


def _trace_exits(trace: int) -> None:
    def _exit(status: int) -> NoReturn:
        if os.getpid() == _main_process:  # The student's own workers all end this way.
            faulthandler.dump_traceback(trace, all_threads=False)
        exit_now(status)

    os._exit = _exit


def _trace_signals(trace: int) -> None:
    """Leave a mark when student code signals its own process, so that the judge does not blame the machine."""

    def mark_calls(module: object, name: str, takes_process: bool) -> None:
        send = getattr(module, name)

        def marking(*arguments: int) -> None:
            if arguments[-1] and (not takes_process or abs(arguments[0]) in (0, 1, _main_process)):
                os.write(trace, OWN_SIGNAL)
                faulthandler.dump_traceback(trace, all_threads=False)
            send(*arguments)

        setattr(module, name, marking)

    for module, name in ((os, "kill"), (os, "killpg"), (signal, "raise_signal"), (signal, "pthread_kill")):
        if hasattr(module, name):
            mark_calls(module, name, takes_process=module is os)
