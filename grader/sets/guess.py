"""What the text of sets suggests, without running them: above all, which set some work is for."""

import re
from collections.abc import Collection
from pathlib import Path

from grader.base.errors import GraderError
from grader.hooks import registry

STATED = re.compile(
    rb"^(?:\)|@(?:problem|value|written)\(.*\))\r?\n(?:def|class) (\w+)|^(\w+) = borrow\(", re.MULTILINE
)


def candidates() -> dict[str, Path]:
    """The installed sets, and those of the course folder that this is run in."""
    local = {path.stem: path.resolve() for path in Path("problems").glob("[!_]*.py") if stated(path)}
    return registry.sets()[0] | local


def stated(path: Path) -> set[str]:
    """The names of a module's problems, read from its text: running every set would be slow."""
    return {(a or b).decode() for a, b in STATED.findall(path.read_bytes())} if path.exists() else set()


def required(path: Path) -> list[str]:
    """The libraries that a module's settings seem to require."""
    return re.findall(r"[\w.]+", " ".join(re.findall(r"requires=\[(.*?)\]", path.read_text("latin-1"))))


def for_names(names: Collection[str]) -> Path:
    """The only set, or the one with most problems among `names`."""
    found = candidates()
    shared = {name: len(stated(path).intersection(names)) for name, path in found.items()}
    best = [name for name, count in shared.items() if count == max(shared.values()) and (count or len(found) == 1)]
    if len(best) != 1:
        raise GraderError(f"Cannot tell which set this is for: name one of {', '.join(best or found)}.")
    return found[best[0]]


def for_file(path: Path) -> Path:
    """The set that a file is named after, or that it answers."""
    if named := candidates().get(path.stem):
        return named
    content = path.read_bytes() if path.is_file() else b""
    return for_names({name.decode() for name in re.findall(rb"(?:def|class) (\w+)", content)})
