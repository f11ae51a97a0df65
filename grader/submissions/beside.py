"""The files that go with the one that a student names on the command line."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from grader.base.archives import LITTER
from grader.execution import Files
from grader.submissions.files import ARCHIVE, MAX_ENTRIES, MAX_FILE_BYTES, read
from grader.submissions.magics import module_for
from grader.submissions.parse import PROSE
from grader.submissions.syntax import FILES
from grader.submissions.text import SOURCE, cells
from grader.submissions.work import plain_stem

IMPORTING = re.compile(r"\bfrom +[\w.]+ +import *\([^()]*\)|^.*(?:import|%run|'run'|exec|runpy).*", re.MULTILINE)
"""The code that may name another script or notebook."""


def read_beside(path: Path, required: Iterable[str] = ()) -> Files:
    """Return a file, with the `required` ones, the scripts and notebooks that they may import, and their data."""
    if path.is_dir() or not SOURCE.search(path.name):
        return read(path)
    [data] = read(path.resolve()).values()
    root = path.parent
    files = {path.name: data} | {name: (root / name).read_bytes() for name in required if (root / name).is_file()}
    sizes = dict(islice(_nearest_first(root), MAX_ENTRIES - len(files)))
    code, waiting = "", list(files)
    for name in waiting:
        text = "\n".join(cell.text for cell in cells({name: files[name]}) if cell.kind == "code")
        code += text
        importing = "\n".join(IMPORTING.findall(text)).lower()
        words = set(re.findall(r"\w+", importing))
        for other in sizes.keys() - files.keys():
            if SOURCE.search(other) and _is_named(other, importing, words) and _take(files, root, other, sizes):
                waiting.append(other)
    # A file's name may be computed, so code that uses files gets all that fit: first those that it names.
    data_files = [name for name in sizes if not SOURCE.search(name)]
    named = [name for name in data_files if posixpath.basename(name) in code]
    uses_files = re.search(rf"{FILES.pattern}\(", PROSE.sub("", code))
    others = [name for name in data_files if not ARCHIVE.search(name)] if uses_files else []
    room = MAX_FILE_BYTES
    for name in dict.fromkeys(named + others):
        if sizes[name] <= room and _take(files, root, name, sizes):
            room -= sizes[name]
    return dict(sorted(files.items()))


def _nearest_first(root: Path) -> Iterator[tuple[str, int]]:
    """Yield the relative path and the size of each file under a folder, level by level.

    Links to folders are not followed.
    """
    folders = [""]
    for folder in islice(folders, MAX_ENTRIES // 10):
        with suppress(OSError):
            for entry in sorted(os.scandir(root / folder), key=lambda entry: entry.name):
                name = posixpath.join(folder, entry.name)
                if entry.name.startswith(".") or LITTER.search(name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(name)
                elif entry.is_file():
                    yield name, entry.stat().st_size


def _is_named(path: str, importing: str, words: set[str]) -> bool:
    """Say whether some importing code, which has these words, may mean a script or a notebook."""
    module = posixpath.dirname(path) + ".py" if path.endswith("/__init__.py") else path
    names = {plain_stem(module), module_for(module).lower()}
    return bool(names & words) or posixpath.basename(path).lower() in importing


def _take(files: Files, root: Path, name: str, sizes: dict[str, int]) -> bool:
    with suppress(OSError):
        if sizes[name] <= MAX_FILE_BYTES:
            files[name] = (root / name).read_bytes()
    return name in files
