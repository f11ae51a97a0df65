"""The files that go with the one that a student names on the command line."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from grader.execution import Files
from grader.submissions.files import MAX_ENTRIES, MAX_FILE_BYTES, read
from grader.submissions.magics import run_files
from grader.submissions.text import SOURCE, cells

MAX_DATA_BYTES = MAX_FILE_BYTES // 5

IMPORT = re.compile(r"\bfrom +([\w.]+) +import *(\([^()]*\)|.*)|\bimport +(.*)", re.ASCII)
LITERAL = re.compile(r"""(?=["']([^"'\n\0]{1,200})["'])""")


def read_beside(path: Path, required: Iterable[str] = ()) -> Files:
    """A file, with the `required` ones, the sibling modules that they import and the small data files they name."""
    if path.is_dir() or not SOURCE.search(path.name):
        return read(path)
    [data] = read(path.resolve()).values()
    files = {path.name: data}
    root = path.parent
    files |= {name: (root / name).read_bytes() for name in required if (root / name).is_file()}
    queue = list(files)
    for name in queue:
        text = "\n".join(cell.text for cell in cells({name: files[name]}) if cell.kind == "code")
        literals = [word for word in dict.fromkeys(LITERAL.findall(text)) if not SOURCE.search(word)]
        folders = [root, *(root / word for word in literals if os.path.isdir(root / word))][:20]
        modules = _modules(text, (root / name).parent, folders)
        for found in [*modules, *(folder / word for folder in folders for word in literals)]:
            relative = Path(os.path.relpath(found, root)).as_posix() if os.path.isfile(found) else "../"
            if relative.startswith("../") or relative in files or len(files) >= MAX_ENTRIES:
                continue
            if os.access(found, os.R_OK) and found.stat().st_size <= MAX_DATA_BYTES:
                files[relative] = found.read_bytes()
                queue.append(relative)
    return files


def _modules(text: str, home: Path, folders: list[Path]) -> list[Path]:
    """Where the modules that a text imports would be, if they were the student's."""
    paths = [home / f"{path}{ending}" for path in run_files(text) for ending in ("", ".py")]
    for package, members, plain in IMPORT.findall(text):
        level = len(package) - len(package.lstrip("."))
        starts = [home.joinpath(*[".."] * (level - 1))] if level else [home, *folders]
        for member in (members or plain).partition(";")[0].split(","):
            parts = re.findall(r"\w+", package) + re.findall(r"\w+", (member.strip("( \n").split() or [""])[0])
            for count in range(1, min(len(parts), 10) + 1):
                for base in (start.joinpath(*parts[:count]) for start in dict.fromkeys(starts)):
                    paths += [base.with_suffix(".py"), base / "__init__.py"]
                    paths += [base.with_suffix(".ipynb")] * ("import_ipynb" in text)
    return paths
