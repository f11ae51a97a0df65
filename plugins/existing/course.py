"""The files that lie beside an assignment: which of them it needs, and the settings in `grader.yml`."""

import os
import posixpath
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

import msgspec

from grader.api import GraderError

SETTINGS = "grader.yml"
STOOD_IN_FOR = ("otter", "gradescope_utils", "google")
"""The packages that need not be installed, because a student's process has stand-ins for them."""
NEVER_GIVEN = re.compile(
    r"\..*|__pycache__|__MACOSX|.*\.pyc|grader\.yml|venv|submitted|autograded|feedback|solutions?", re.IGNORECASE
)
"""Litter, and the folders that hold the staff's or the students' work."""

_IMPORT = re.compile(
    r"(?:^|[;:]|>>>)[ \t]*(?:from +([\w.]+) +import +\(?\s*([\w, ]*)|import +([\w., ]+))", re.MULTILINE
)
_LITERAL = re.compile(r"""["'](?:\./|/autograder/source/)?([\w][\w .-]*)""")


class YamlSettings(msgspec.Struct, forbid_unknown_fields=True):
    """What an instructor may say in `grader.yml`, when the defaults do not suit an assignment."""

    seconds: float | None = None
    memory_mb: int | None = None
    disk_mb: int | None = None
    processes: int | None = None
    files: list[str] = []
    student_modules: list[str] | None = None


def read_settings(file: Path | None) -> YamlSettings:
    if file is None:
        return YamlSettings()
    try:
        settings = msgspec.yaml.decode(file.read_bytes(), type=YamlSettings | None) or YamlSettings()
    except msgspec.MsgspecError as error:
        raise GraderError(f"{file} is wrong: {' '.join(str(error).split())}.") from None
    if any(isinstance(value, int | float) and not value > 0 for value in msgspec.structs.astuple(settings)):
        raise GraderError(f"{file} is wrong: each limit must be more than 0.")
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in settings.files):
        raise GraderError(f"{file} is wrong: each of its files must lie in its own folder.")
    return settings


def imports_in(texts: Iterable[str]) -> set[str]:
    """Return the dotted names that these texts import, even if they are not valid Python."""
    found = set()
    for text in texts:
        for package, members, modules in _IMPORT.findall(text) if "import" in text else ():
            names = [part.split()[0] for part in (members or modules).split(",") if part.strip()]
            found |= {package, *(f"{package}.{name}" for name in names)} if package else set(names)
    return found


def is_installed(module: str) -> bool:
    """Say whether a module is installed.

    The folder that the grader was started in may be on Python's path, and does not count.
    """
    if module in sys.stdlib_module_names:
        return True
    spec = find_spec(module) if module.isidentifier() else None
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return any(place and Path(place).parent != Path.cwd() and Path(place).parents[1] != Path.cwd() for place in places)


def files_under(entry: Path, root: Path) -> dict[str, Path]:
    """Return a file, or the files of a folder, by their paths from `root`. A gradebook's folder is left out."""
    if entry.is_file():
        return {entry.relative_to(root).as_posix(): entry}
    found: dict[str, Path] = {}
    for folder, folders, names in os.walk(entry):
        is_gradebook = "grades.csv" in names and any(name.startswith("gradebook") for name in names)
        folders[:] = [] if is_gradebook else sorted(name for name in folders if not NEVER_GIVEN.fullmatch(name))
        paths = (
            [] if is_gradebook else [Path(folder, name) for name in sorted(names) if not NEVER_GIVEN.fullmatch(name)]
        )
        found |= {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}
    return found


def listed_files(lister: Path, names: Iterable[object]) -> dict[str, Path]:
    """Return the files and folders that a file lists. One from outside its own folder goes under its own name."""
    found: dict[str, Path] = {}
    for name in names:
        entry = Path(os.path.normpath(lister.parent / str(name)))
        if not entry.exists():
            raise GraderError(f"{lister.name} lists the file {name}, which does not exist.")
        found |= files_under(entry, lister.parent if entry.is_relative_to(lister.parent) else entry.parent)
    return found


def files_named(folder: Path, texts: Iterable[str], leave: Collection[str] = ()) -> dict[str, Path]:
    """Return what these texts import or name in a folder that may hold anything, and what those modules do.

    A name may be computed, so a string that only begins a file's name counts. The modules in `leave` never do.
    """
    entries = [entry for entry in sorted(folder.iterdir()) if not NEVER_GIVEN.fullmatch(entry.name)]
    entries = [entry for entry in entries if entry.suffix != ".ipynb" and entry.name.removesuffix(".py") not in leave]
    found: dict[str, Path] = {}
    queue = list(texts)
    for text in queue:
        modules = {name.lstrip(".").partition(".")[0] for name in imports_in([text])}
        literals = set(_LITERAL.findall(text))
        for entry in list(entries):
            is_data = entry.is_file() and entry.suffix not in (".py", ".zip", ".pdf")
            begun = is_data and any(len(word) >= 4 and entry.name.startswith(word) for word in literals)
            if begun or entry.name in literals or entry.name.removesuffix(".py") in modules:
                entries.remove(entry)
                found |= (new := files_under(entry, folder))
                queue += scripts(new).values()
    return found


def only_named_by(hidden: Iterable[str], visible: Iterable[str], given: Mapping[str, Path | bytes]) -> set[str]:
    """Return the given files that hidden code names, and that neither visible code nor its helpers do."""

    def named(texts: list[str]) -> set[str]:
        found: set[str] = set()
        for text in texts:
            words = {
                *re.findall(r"[\w.-]+", text),
                *(f"{part}.py" for name in imports_in([text]) for part in name.split(".")),
            }
            new = {name for name in given if posixpath.basename(name) in words} - found
            found |= new
            texts += scripts({name: given[name] for name in new}).values()
        return found

    return named(list(hidden)) - named(list(visible))


def scripts(files: Mapping[str, Path | bytes]) -> dict[str, str]:
    """Return the text of each Python file."""
    return {name: content_of(file).decode(errors="replace") for name, file in files.items() if name.endswith(".py")}


def content_of(file: Path | bytes) -> bytes:
    return file if isinstance(file, bytes) else file.read_bytes()
