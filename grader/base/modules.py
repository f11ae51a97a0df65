"""Whether this machine has a library."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder


def provided(required: Iterable[str]) -> list[str]:
    """The libraries, besides Python's own, that every machine has which grades a set that requires these modules."""
    return list(dict.fromkeys(["numpy", "scipy", "matplotlib", *(name.partition(".")[0] for name in required)]))


@cache
def is_missing(package: str) -> bool:
    """Whether a top-level module is not installed. What happens to lie in the working folder does not count."""
    if package in sys.modules:
        return False
    folders = [folder for folder in sys.path if folder not in ("", os.getcwd())]
    finders = [finder for finder in sys.meta_path if finder is not PathFinder]
    return not PathFinder.find_spec(package, folders) and not any(each.find_spec(package, None) for each in finders)
