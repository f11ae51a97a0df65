"""Finds a student's modules among their files, however those were named and packed."""

import posixpath
import re
from collections.abc import Collection

from grader.api import Unreadable, formats
from grader.execution import Files

from ..course import imports_in, scripts
from .layout import Layout

_IPYTHON_LINE = re.compile(r"^([ \t]*)(%%?|!)[A-Za-z].*", re.MULTILINE)


def arranged(files: Files, main: str | None, layout: Layout, imports: Collection[str]) -> tuple[Files, list[str]]:
    """Return a submission with its modules where the tests import them from, and notes on that. Raises `Unreadable`.

    `imports` is all that the tests import.
    """
    # A student's `conftest.py` could change any verdict.
    files = {name: content for name, content in files.items() if posixpath.basename(name) != "conftest.py"}
    notes = []
    for module in sorted(layout.possible):
        if not has_module(files, module):
            files = _lifted(files, module)
        if not has_module(files, module):
            files = _wrapped(files, module, imports)
    missing = [module for module in layout.certain if not has_module(files, module)]
    known = layout.possible | _stems([*layout.tests, *layout.given])
    strays = _strays(files, main, missing[0], known) if len(missing) == 1 else []
    if len(strays) == 1:
        [stray] = strays
        files[f"{missing[0]}.py"] = files[stray] if stray.endswith(".py") else _script(stray, files[stray])
        notes.append(f"The tests import {missing[0]}, so {stray} was graded as {missing[0]}.py.")
    elif strays and len(layout.possible) == 1:
        raise Unreadable(f"The tests need {missing[0]}.py, and which of {', '.join(strays[:5])} that is is unclear.")
    # An `__init__.py` at the top or among the tests would change how pytest imports them.
    packages = {"", *map(posixpath.dirname, layout.tests)}
    files = {name: files[name] for name in files.keys() - {posixpath.join(each, "__init__.py") for each in packages}}
    if not any(name.endswith(".py") for name in files):
        raise Unreadable("The submission has no Python file.")
    return files, notes


def has_module(files: Files, module: str) -> bool:
    return f"{module}.py" in files or any(name.startswith(f"{module}/") and name.endswith(".py") for name in files)


def _lifted(files: Files, module: str) -> Files:
    """If the module lies in a folder, return the files with that folder's at the top too."""
    inside = re.compile(rf"(.+?/){re.escape(module)}(\.py|/[^/]+\.py)")
    homes = sorted({found[1] for name in files if (found := inside.fullmatch(name))})
    nearest = [home for home in homes if home.count("/") == min(each.count("/") for each in homes)]
    if not nearest:
        return files
    if len({files.get(f"{home}{module}.py") for home in nearest}) > 1:
        raise Unreadable(f"Both {nearest[0]} and {nearest[1]} hold {module}.py. Keep one.")
    return files | {name.removeprefix(nearest[0]): files[name] for name in files if name.startswith(nearest[0])}


def _wrapped(files: Files, package: str, imports: Collection[str]) -> Files:
    """If the files are the contents of a package, whose folder was taken for a wrapper, put them back into it."""
    members = {"__init__", *(name.split(".")[1] for name in imports if name.startswith(f"{package}."))}
    is_contents = any(has_module(files, member) for member in members)
    return files | {f"{package}/{name}": content for name, content in files.items() if is_contents}


def _strays(files: Files, main: str | None, module: str, known: Collection[str]) -> list[str]:
    """Return the files that are likeliest to be a missing module, as a platform or a student has renamed it."""
    imported = {name.partition(".")[0] for name in imports_in(scripts(files).values())}
    free = [name for name in files if name.endswith((".py", ".ipynb")) and not _stems([name]) & {*known, *imported}]
    free = [name for name in free if not posixpath.basename(name).startswith(("test_", "__"))]
    similar = [name for name in free if module.lower() in posixpath.basename(name).lower()]
    likely = [main] if main and main in free else similar or free
    return [name for name in likely if name.endswith(".py")] or likely


def _script(name: str, notebook: bytes) -> bytes:
    """Return a notebook's code as a module, without the lines that only IPython understands."""
    code = "\n\n".join(cell.text for cell in formats.cells_of(name, notebook) if cell.kind == "code")
    return _IPYTHON_LINE.sub(r"\1pass", code).encode()


def _stems(names: Collection[str]) -> set[str]:
    return {posixpath.splitext(posixpath.basename(name))[0] for name in names}
