"""A fingerprint of everything that can decide a set's marks, found without running the set."""

import re
from hashlib import sha256
from pathlib import Path

from grader.registry import locate, sets

CORE = (
    "authoring",
    "judge",
    "process",
    "student",
    "submissions",
    "checks.py",
    "limits.py",
    "sets.py",
    "wire.py",
)
BORROWED = re.compile(rb"""borrow\(\s*(?:problem_set\s*=\s*)?["']([\w-]+)["']""")


def stamp(spec: str | Path) -> str:
    """Changes with the code that judges, and with any file of the set's course or one that it borrows from."""
    digest = sha256()
    courses = [locate(str(spec)).parents[1]]
    for course in courses:
        for content in course_files(course).values():
            digest.update(sha256(content).digest())
            lenders = [sets()[0].get(name.decode()) for name in BORROWED.findall(content)]
            courses += sorted({path.parents[1] for path in lenders if path} - set(courses))
    for name in CORE:
        for file in _files(Path(__file__).with_name(name)):
            digest.update(sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:12]


def course_files(course: Path) -> dict[str, bytes]:
    files = [*_files(course / "problems"), *_files(course / "reference")]
    return {file.relative_to(course).as_posix(): file.read_bytes() for file in files}


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else []
    inner = sorted(entry for entry in path.iterdir() if entry.name != "__pycache__" and entry.name[0] != ".")
    return [file for entry in inner for file in _files(entry)]
