"""Registers nbgrader's format: a source notebook, or the folder of an assignment."""

from pathlib import Path

from grader import hookimpl
from grader.api import Assignment

GIVEN = "<the staff's "
"""How the name of a step begins if it runs a locked cell or a test."""


def is_master(path: Path) -> bool:
    return path.suffix == ".ipynb" and path.is_file() and b'"grade_id"' in path.read_bytes()


@hookimpl
def grader_format(path: Path) -> Assignment | None:
    if not any(map(is_master, path.iterdir() if path.is_dir() else [path])):
        return None
    from .assignment import NbgraderAssignment

    return NbgraderAssignment(path)
