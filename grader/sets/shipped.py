"""Hands a check over to the copy of the grader that its handout shipped, whichever copy was started."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

from grader.base.package import PACKAGE

CHECKER = "checker"
"""The folder of an installed handout that holds its copy of the grader, and of the plugins."""

_loaded: dict[Path, dict[str, ModuleType]] = {}
"""The modules of each copy that has been used, so that a notebook imports them only once."""


@contextmanager
def shipped_code(public: Path) -> Iterator[bool]:
    """Make `import grader` give the copy that was shipped with this set, and yield whether that is another one."""
    checker = public.parent.parent / CHECKER
    if not (checker / "grader/__init__.py").exists() or PACKAGE.resolve().parent == checker:
        yield False
        return
    packages = {entry.stem for entry in checker.iterdir()}
    running = _swap_modules(packages, _loaded.get(checker, {}))
    sys.path.insert(0, str(checker))
    try:
        yield True
    finally:
        sys.path.remove(str(checker))
        _loaded[checker] = _swap_modules(packages, running)


def hand_over_command(public: Path, tidy: Callable[[], None] = lambda: None) -> None:
    """If another copy was shipped with this set, call `tidy`, run the command line with that copy, and exit."""
    with shipped_code(public) as is_another:
        if is_another:
            tidy()
            import_module("grader.cli").main()


def _swap_modules(packages: set[str], modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Replace the imported modules of these packages, and return those that were there."""
    replaced = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}
    sys.modules.update(modules)
    return replaced
