"""Registers the native format of set, and its four kinds of problem."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from grader import hookimpl
from grader.api import Assignment
from grader.api.native import NativeAssignment

if TYPE_CHECKING:
    from grader.api.kinds import Kind


@hookimpl(tryfirst=True)
def grader_format(path: Path) -> Assignment | None:
    is_set = path.is_file() and path.suffix == ".py" and path.parent.name == "problems"
    return NativeAssignment(path) if is_set else None


@hookimpl
def grader_kinds() -> Iterable["type[Kind]"]:
    from grader.api.kinds import ClassKind, FunctionKind, SavedKind, ValueKind, WrittenKind

    return FunctionKind, ClassKind, ValueKind, SavedKind, WrittenKind
