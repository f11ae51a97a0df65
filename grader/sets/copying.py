"""Copies a set into another course, under another name."""

import os
import re
from pathlib import Path

from grader.base.errors import GraderError
from grader.execution import Files
from grader.sets.files import is_handout, mentions, reference_of, set_files
from grader.sets.locate import locate, registered

ORIGINAL = "copied_from"
"""The variable of a copy's reference that names the original: a registered set, or a path from the course's folder."""
NOTE = "# `grader verify` says which problems the solution of this set still passes."


def copy_of(spec: str, name: str, folder: Path) -> Files:
    """Return the files of a set with its helpers, data and lenders, as they are to lie in the course `folder`.

    The registered sets that it borrows from go where a release carries them, and `borrow` looks there first.
    """
    public = locate(spec)
    course, reference = public.parents[1], reference_of(public)
    if is_handout(public):
        raise GraderError(f"{spec} is a handout, and a copy needs its reference.")
    if public.suffix != ".py" or public.parent.name != "problems":
        raise GraderError(f"{spec} cannot be copied: give a name from `grader list`, or a problems/NAME.py.")
    halves = {public: f"problems/{name}.py", reference: f"reference/{name}.py"}
    files: Files = {}
    for path, file in set_files(public).items():
        if file not in halves and path in halves.values():
            raise GraderError(f"{spec} needs its own {path}. Choose another name.")
        content = file.read_bytes()
        if file.suffix == ".py":
            imports = mentions(file, course).imports
            content = _importing(name, public.stem, content) if imports.keys() & halves else content
        files[halves.get(file, path)] = content
    original = public.stem if registered().paths.get(public.stem) == public else _relative(public, folder)
    solutions = files.get(halves[reference], b"").rstrip()
    return files | {halves[reference]: solutions + f'\n\n\n{NOTE}\n{ORIGINAL} = "{original}"\n'.encode()}


def original_of(copy: Path, original: str) -> Path:
    """Return the public module that a copy's reference names."""
    return locate(copy.parents[1] / original if original.endswith(".py") else original)


def _relative(path: Path, folder: Path) -> str:
    if path.drive != folder.resolve().drive:
        return path.as_posix()
    return Path(os.path.relpath(path, folder.resolve())).as_posix()


def _importing(new: str, old: str, source: bytes) -> bytes:
    """Return a module whose relative imports of the set's own two halves follow their new name."""
    package = r"\bfrom +\.+(?:problems|reference)?"
    old = re.escape(old)
    for pattern, replacement in {
        rf"({package}(?:\.|(?<=\.))){old}\b": rf"\g<1>{new}",
        rf"({package} +import +(?:[\w ]+, *)*){old}(?= +as\b)": rf"\g<1>{new}",
        rf"({package} +import +(?:[\w ]+, *)*)({old})\b": rf"\g<1>{new} as \2",
    }.items():
        source = re.sub(pattern.encode(), replacement.encode(), source)
    return source
