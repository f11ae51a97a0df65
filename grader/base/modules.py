"""Whether this machine has a library."""

import os
import sys
from functools import cache
from importlib.machinery import PathFinder

PROVIDED = ("numpy", "scipy", "matplotlib")
"""The libraries that every grading machine has, besides Python's own and those that a set requires."""


@cache
def is_missing(package: str) -> bool:
    """Whether a top-level module is not installed. What happens to lie in the working folder does not count."""
    if package in sys.modules:
        return False
    folders = [folder for folder in sys.path if folder not in ("", os.getcwd())]
    finders = [finder for finder in sys.meta_path if finder is not PathFinder]
    return not PathFinder.find_spec(package, folders) and not any(each.find_spec(package, None) for each in finders)
