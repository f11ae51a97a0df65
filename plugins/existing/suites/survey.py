"""Lists a suite's tests, in a process of its own, with stand-ins for the student's modules."""

from __future__ import annotations

import msgspec

from grader import Limits
from grader.api import GraderError
from grader.api.formats import Launcher, Stopped
from grader.execution import Files


class SurveyRequest(msgspec.Struct):
    config: str
    files: list[str]
    stand_ins: list[str]
    """The modules to stand in for, if they are absent."""
    plugins: list[str] = []


class FoundTest(msgspec.Struct):
    """One test."""

    key: str
    """Its name for `session.keyed`."""
    id: str
    """Its id for pytest."""
    doc: str
    defined: tuple[str, int]
    """The file and the first line of its function."""
    weight: float | None
    visibility: str | None
    error_message: str | None
    """What gradescope-utils shows in the place of its failure."""
    is_leaderboard: bool


class Survey(msgspec.Struct):
    tests: list[FoundTest] = []
    faults: list[str] = []
    plugins: list[str] = []
    """The installed pytest plugins, if a test may need one."""


def survey(files: Files, solution: Files, asked: SurveyRequest, limits: Limits) -> Survey:
    """Collect the tests without the solution if that works, and without plugins if no test needs one."""
    server = "grader.plugins.existing.suites.surveyor"
    with Launcher(preload=[], limits=limits, shared={}, hidden=[], confined=False, server=server) as launcher:

        def collect(present: Files) -> Survey:
            process = launcher.start(present, ["pytest"])
            process.allow(limits.seconds)
            try:
                process.send(msgspec.msgpack.encode(asked))
                return msgspec.msgpack.decode(process.receive(), type=Survey)
            except Stopped as stop:
                raise GraderError(f"The tests cannot be listed: their code {stop}.") from None

        found = collect(files)
        if found.plugins:
            asked.plugins = found.plugins
            found = collect(files)
        if found.faults and solution:
            found = collect(solution | files)
    if found.faults:
        raise GraderError(f"The tests cannot be listed. {found.faults[0]}")
    found.plugins = asked.plugins
    return found
