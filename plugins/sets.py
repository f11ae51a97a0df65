"""Registers the built-in problem sets."""

from collections.abc import Iterable
from pathlib import Path

from grader import hookimpl


@hookimpl
def grader_sets() -> Iterable[Path]:
    return (Path(__file__).parents[1] / "problems").glob("[!_]*.py")
