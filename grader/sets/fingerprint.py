"""A fingerprint of everything that can decide a set's marks, found without running the set."""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from grader.hooks.registry import locate, sets

CORE = ("base", "judge", "runtime", "sandbox", "sets", "submissions", "values", "checks.py")
BORROWED = re.compile(rb"""borrow\(\s*(?:problem_set\s*=\s*)?["']([\w-]+)["']""")
NO_COURSE_HAS = ("gradebook.sqlite", "pyvenv.cfg")
"""These mark a folder of grades or an environment, whose name a set may mention by chance."""


def stamp(spec: str | Path) -> str:
    """Changes with the code that judges, and with the files of the set's course and of those that it borrows from."""
    digest = sha256()
    courses = [locate(str(spec)).parents[1]]
    for course in courses:
        for name, content in course_files(course).items():
            digest.update(os.fsencode(name) + sha256(content).digest())
            lenders = [sets()[0].get(name.decode()) for name in BORROWED.findall(content)]
            courses += sorted({path.parents[1] for path in lenders if path} - set(courses))
    for name in CORE:
        for file in _files(Path(__file__).parents[1] / name):
            digest.update(sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:12]


def course_files(course: Path) -> dict[str, bytes]:
    """The files of its two folders, and of each other entry of the course that their code names."""
    entries, found = [course / "problems", course / "reference"], {}
    others = [] if course in Path(__file__).parents[1:3] else _entries(course)  # built-in sets need no others
    for entry in entries:
        for file in _files(entry):
            found[file.relative_to(course).as_posix()] = content = file.read_bytes()
            names = set(_names(content)) if others and file.suffix == ".py" else ()
            entries += [other for other in others if other.name in names and other not in entries]
    return found


def _names(code: bytes) -> Iterator[str]:
    """The file or folder of each import, and the parts of each string as if it were a path."""
    with suppress(SyntaxError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for node in ast.walk(ast.parse(code)):
            match node:
                case ast.Constant(str(path)):
                    yield from re.split(r"[/\\]", path)
                case ast.ImportFrom(str(name)) | ast.alias(name):
                    yield from (name.partition(".")[0] + suffix for suffix in ("", ".py"))


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if entry.name != "__pycache__" and entry.name[0] != ".")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else []
    if any((path / name).exists() for name in NO_COURSE_HAS):
        return []
    return [file for entry in _entries(path) for file in _files(entry)]
