"""The hooks that plugins implement. Each is found through its own entry-point group."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from grader.execution import Executor, Job
    from grader.platforms import Download, Entry, Exporter

hookspec = pluggy.HookspecMarker("grader")
hookimpl = pluggy.HookimplMarker("grader")


@hookspec
def grader_sets() -> Iterable[Path]:
    """Return the path of each set's `problems/NAME.py`. Entry-point group: `grader.sets`."""
    raise NotImplementedError


@hookspec(firstresult=True)
def grader_download(entries: Sequence[Entry]) -> Download | None:
    """Read a bulk download, or return None if it is another platform's. Group: `grader.platforms`."""


@hookspec
def grader_exporter() -> Exporter:
    """Describe a platform's grade sheet and feedback archive. Group: `grader.platforms`."""
    raise NotImplementedError


@hookspec(firstresult=True)
def grader_executor(job: Job) -> Executor | None:
    """Return what will grade this class, or None to leave it to another. Group: `grader.executors`."""
