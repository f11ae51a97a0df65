"""Refuses the slips in a set that would otherwise pass in silence."""

import inspect
import re
import sys
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from grader.base.measures import Measure

EATEN_BACKSLASH = re.compile(r"[\a\b\f\v\r]|(?<![\n\t])\t[a-z]|\nabla")
r"""What is left of \alpha, \beta, \frac, \theta and the like in a string that is not raw."""


def require_raw(text: str | None, text_of: str) -> None:
    if EATEN_BACKSLASH.search(text or ""):
        raise ValueError(f'Python took a backslash in {text_of} for an escape: start it with r"""')


def validate_definition(thing: Any) -> None:
    """Look over a definition as it is decorated. It must not take the name of one that would then be lost."""
    require_raw(thing.__doc__, f"the docstring of {thing.__name__}")
    earlier = getattr(sys.modules.get(thing.__module__), thing.__name__, None)
    private = thing.__module__.split(".")[-2:-1] == ["reference"]
    if hasattr(earlier, "stub") or (private and getattr(earlier, "__module__", None) == thing.__module__):
        raise ValueError(f"this is a second definition named {thing.__name__}, and would replace the first")


def require_names(names: Any, option: str) -> None:
    """Require the names of modules, or of what is in them."""
    if isinstance(names, str) or not all(isinstance(name, str) and re.fullmatch(r"[\w.]+", name) for name in names):
        raise TypeError(f'{option} takes a list of names as Python imports them, such as ["sklearn"]')


def require_module_path(file: str | None) -> None:
    if file is None:
        return
    require_path(file)
    if not file.endswith(".py"):
        raise ValueError(f'file takes a relative path such as "pkg/layers.py", not {file!r}')


def require_path(file: str) -> None:
    path = PurePosixPath(file)
    if PureWindowsPath(file).anchor or ".." in path.parts or "\\" in file or str(path) != file:
        raise ValueError(f'file takes a relative path such as "pkg/layers.py", not {file!r}')


def require_report(check: Any, measure: Measure | None) -> None:
    if measure is not None and not isinstance(measure, Measure):
        raise TypeError('measure takes a Measure, as in Measure("accuracy")')
    if measure and "report" not in inspect.signature(check).parameters:
        raise TypeError(f"{check.__name__} has a measure, so it must take `report` and call it with the value")
