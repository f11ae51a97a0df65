"""The hooks that plugins implement. Each is found through its own entry-point group."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from grader.execution import Executor, Job
    from grader.judge.evidence import Diagnosis, Evidence
    from grader.platforms import Download, Entry, Exporter
    from grader.release.targets import ReleaseTarget
    from grader.sets.assignment import Assignment
    from grader.sets.kinds import Kind
    from grader.values.types import ValueType

hookspec = pluggy.HookspecMarker("grader")
hookimpl = pluggy.HookimplMarker("grader")


@hookspec
def grader_sets() -> Iterable[Path]:
    """Return the path of each set's `problems/NAME.py`. Entry-point group: `grader.sets`."""
    raise NotImplementedError


@hookspec(firstresult=True)
def grader_format(path: Path) -> Assignment | None:
    """Return the assignment in this file or folder, or None if it has another format. Group: `grader.formats`."""


@hookspec
def grader_kinds() -> Iterable[type[Kind]]:
    """Return this plugin's kinds of problem, so that handouts carry their code. Group: `grader.kinds`."""
    raise NotImplementedError


@hookspec
def grader_values() -> Iterable[ValueType]:
    """Return this plugin's types of value. Group: `grader.values`."""
    raise NotImplementedError


@hookspec(firstresult=True)
def grader_diagnose(evidence: Evidence) -> Diagnosis | None:
    """Say how a wrong answer differs from the reference, or return None. Group: `grader.diagnoses`."""


@hookspec
def grader_release_target() -> ReleaseTarget:
    """Describe something that `grader release` can write. Group: `grader.targets`."""
    raise NotImplementedError


@hookspec(firstresult=True)
def grader_download(entries: Sequence[Entry], assignment: Path | None) -> Download | None:
    """Read a bulk download, or return None if it is another platform's. Group: `grader.platforms`.

    `assignment` is the path of the set that is being graded, for a download that holds work on several.
    """


@hookspec
def grader_exporter() -> Exporter:
    """Describe a platform's grade sheet and feedback archive. Group: `grader.platforms`."""
    raise NotImplementedError


@hookspec(firstresult=True)
def grader_executor(job: Job) -> Executor | None:
    """Return what will grade this class, or None to leave it to another. Group: `grader.executors`."""


@hookspec
def grader_executor_options() -> Iterable[click.Option]:
    """Return options for `grader grade`. Their values are attributes of the job. Group: `grader.executors`."""
    raise NotImplementedError
