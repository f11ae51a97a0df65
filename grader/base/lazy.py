"""Lets a module offer names that are imported only when they are first used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_names(module: str, homes: dict[str, str]) -> tuple[list[str], Callable[[str], Any]]:
    """Return a module's `__all__` and `__getattr__`. `homes` has the names that each module of `grader` defines."""
    home_of = {name: home for home, names in homes.items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in home_of:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(f"grader.{home_of[name]}"), name)

    return sorted(home_of), find
