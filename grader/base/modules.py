"""Whether this machine has a library."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path


def provided(required: Iterable[str]) -> list[str]:
    """Return the libraries, besides Python's own, that a grading machine has if a set requires these modules."""
    return list(dict.fromkeys(["numpy", "scipy", "matplotlib", *(name.partition(".")[0] for name in required)]))


@cache
def is_missing(package: str) -> bool:
    """Say whether a top-level module is not installed.

    A loose file in the working folder or on PYTHONPATH does not count, because confined code cannot read it.
    """
    if package in sys.modules:
        return False
    folders = list(filter(_holds_installed_modules, sys.path))
    finders = [finder for finder in sys.meta_path if finder is not PathFinder]
    return not PathFinder.find_spec(package, folders) and not any(each.find_spec(package, None) for each in finders)


def _holds_installed_modules(entry: str) -> bool:
    folder = Path(entry)
    if folder.name in ("site-packages", "dist-packages") or folder.is_relative_to(Path(os.__file__).parent):
        return True
    return folder.name == "DLLs" or any(folder.glob("*.dist-info"))
