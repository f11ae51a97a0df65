"""Runs an nbgrader notebook's cells in a student's process, and reads each test's verdict."""

import os
import re
import sys
from contextlib import suppress
from numbers import Real
from types import FrameType
from typing import Any, TextIO

from grader.api.formats import Channel

from ..notebooks import shell
from ..serving import Server, tidy
from ..steps import ProgramStep, Remark, StepFault, StepOutcome
from . import GIVEN

_CELL = re.compile(r"<.*, cell \d+>")


def warm() -> None:
    os.environ["NBGRADER_EXECUTION"] = "autograde"  # A notebook may skip its experiments when it sees this.
    sys.stderr = Stderr(sys.stderr)
    shell.warm()


def serve(channel: Channel) -> None:
    Server(channel, {"cell": lambda step: shell.Shell.instance().run_step(step)[0], "test": run_test}).serve()


class Stderr:
    """Notes what is written to stderr during a test.

    nbgrader fails a test that writes anything there, and a test may rely on that. A warning, a progress bar or the
    student's own printing is no verdict.
    """

    warned = False
    complaint = ""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if text and _is_the_tests_own(sys._getframe(1)):
            Stderr.complaint = (Stderr.complaint + text)[:1000]
        elif text:
            Stderr.warned = True
        return self._stream.write(text)


def _is_the_tests_own(frame: FrameType | None) -> bool:
    """Say whether the staff's cell wrote to stderr, by any means but a warning or a progress bar."""
    is_logged_error = False
    callers = []
    while frame and not _CELL.fullmatch(frame.f_code.co_filename):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        is_logged_error |= package == "logging" and frame.f_code.co_name in ("error", "exception", "critical")
        callers.append(package)
        frame = frame.f_back
    harmless = {"warnings", "_py_warnings", "tqdm"} | (set() if is_logged_error else {"logging"})
    return frame is not None and frame.f_code.co_filename.startswith(GIVEN) and harmless.isdisjoint(callers)


def run_test(step: ProgramStep) -> StepOutcome:
    Stderr.warned, Stderr.complaint = False, ""
    outcome, value = shell.Shell.instance().run_step(step, is_test=True)
    if not outcome.fault and Stderr.complaint:
        outcome.fault = StepFault("AssertionError", tidy(Stderr.complaint), "it wrote to stderr.")
    if not outcome.fault:
        outcome.credit, remarks = _credit(value)
        outcome.remarks = [*remarks, Remark.WARNED] if Stderr.warned else remarks
    return outcome


def _credit(value: Any) -> tuple[float | None, list[Remark]]:
    """Return the partial credit that a test's last expression awards, if it is a number."""
    is_plain = type(value) in (int, float)
    if type(value).__module__.partition(".")[0] in ("numpy", "torch") and getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, bool):
        return None, [Remark.ENDS_IN_BOOLEAN]
    if isinstance(value, Real) and not isinstance(value, int | float):
        with suppress(ValueError):  # As in nbgrader, SymPy's 1 is a score, and its 1/2 is not.
            value, is_plain = float(repr(value)), True
    if not isinstance(value, int | float):
        return None, []
    if not value >= 0:
        return 0, [Remark.NEGATIVE_CREDIT]
    return float(min(value, 1e300)), [] if is_plain else [Remark.UNUSUAL_NUMBER]
