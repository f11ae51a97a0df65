"""The files that a set is made of, found by reading its code. The course's other sets are not among them."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.base.package import PACKAGE
from grader.sets.assignment import fingerprint
from grader.sets.locate import locate

HALVES = ("problems", "reference")
BORROWED = "borrowed"
"""The folder in which a released or copied course carries each registered set that it borrows from."""
NOT_OF_A_COURSE = ("gradebook.sqlite", "pyvenv.cfg", ".handout")
"""These mark a folder of grades, an environment or a handout, whose name a set may mention by chance."""


def reference_of(public: Path) -> Path:
    return public.parent.parent / "reference" / public.name


def recording_of(public: Path) -> Path:
    return public.parent.parent / "recorded" / f"{public.stem}.bin"


def is_handout(public: Path) -> bool:
    return recording_of(public).exists() and not reference_of(public).exists()


def borrowed_module(borrower: Path, name: str) -> Path:
    """Return the public module that `borrow(name, ...)` means in the module `borrower`."""
    if name.endswith(".py"):
        return borrower.with_name(Path(name).name)
    carried = borrower.parents[1] / BORROWED / name / "problems" / f"{name}.py"
    return carried if carried.exists() else locate(name)


def set_fingerprint(public: Path) -> str:
    """Return a set's fingerprint. A handout lacks the private files, so it carries the fingerprint of the whole."""
    if is_handout(public):
        return recording_of(public).with_suffix(".stamp").read_text()
    return fingerprint(set_files(public))


@dataclass
class Mentions:
    """What one Python file refers to."""

    imports: dict[Path, int] = field(default_factory=dict)
    """The course's modules that it imports, each with the line that does so."""
    libraries: dict[str, int] = field(default_factory=dict)
    """The modules that it imports by their full names, likewise."""
    lenders: list[str] = field(default_factory=list)
    """The sets that it borrows from."""
    words: set[str] = field(default_factory=set)
    """The parts of each of its strings, taken as a path."""
    computes_paths: bool = False
    """It may read a file whose name it does not spell out."""


def mentions(file: Path, course: Path) -> Mentions:
    return mentions_in(_nodes(file), file, course)


def mentions_in(nodes: Iterable[ast.AST], file: Path, course: Path) -> Mentions:
    """Return what some of a file's syntax nodes refer to."""
    found = Mentions()
    for node in nodes:
        match node:
            case ast.Constant(str(text)):
                found.words.update(re.split(r"[/\\]", text))
            case ast.Import() | ast.ImportFrom():
                _add_import(found, node, file, course)
            case ast.Name("__file__"):
                found.computes_paths = True
            case ast.keyword("files" | "editable", value):
                literal = isinstance(value, ast.List | ast.Tuple) and all(type(e) is ast.Constant for e in value.elts)
                found.computes_paths |= not literal
            case ast.Call(ast.Name("borrow") | ast.Attribute(attr="borrow"), arguments, options):
                named = [*arguments[:1], *(option.value for option in options if option.arg == "problem_set")]
                found.lenders += [str(name.value) for name in named if isinstance(name, ast.Constant)]
    return found


def set_files(public: Path) -> dict[str, Path]:
    """Return each file of a set, by its path in a released course.

    They are its two halves, the modules that those import, the sets that they borrow from, and the files that they
    name. Where a name may be computed, all the data that could be meant counts, unless only another set names it.
    """
    course = public.parents[1]
    files, visited, read = [public], set[Path](), Mentions()
    lent: dict[str, Path] = {}
    while unread := [file for file in files if file.suffix == ".py" and file not in visited]:
        for file in unread:
            own = mentions(file, course)
            visited.add(file)
            read.words |= own.words
            read.computes_paths |= own.computes_paths
            files += own.imports
            if file.parent == public.parent and reference_of(file).is_file():
                files.append(reference_of(file))
            for name in own.lenders:
                if not name.endswith(".py"):
                    lent |= borrowed_as(name, set_files(borrowed_module(file, name)))
        files = list(dict.fromkeys(files))
        if visited.issuperset(file for file in files if file.suffix == ".py"):  # Data may be a module, with imports.
            files = list(dict.fromkeys([*files, *_data(course, read)]))
    return {file.relative_to(course).as_posix(): file for file in files} | lent


def borrowed_as(name: str, files: dict[str, Path]) -> dict[str, Path]:
    """Return the files of a registered set, by their paths in a course that borrows from it."""
    return {f"{BORROWED}/{name}/{path}": file for path, file in files.items()}


def _nodes(file: Path) -> list[ast.AST]:
    """Return the syntax nodes of a file.

    A file that does not parse mentions nothing. Loading the set says what is wrong with it.
    """
    with suppress(SyntaxError, ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(ast.walk(ast.parse(file.read_bytes())))
    return []


def _add_import(found: Mentions, node: ast.Import | ast.ImportFrom, file: Path, course: Path) -> None:
    package, level = (node.module or "", node.level) if isinstance(node, ast.ImportFrom) else ("", 0)
    for alias in node.names:
        parts = [part for part in f"{package}.{alias.name}".split(".") if part]
        if level:
            starts = list(file.parents[level - 1 : level])
        else:
            found.libraries[".".join(parts)] = node.lineno
            # The course may be on sys.path, or be installed as a package.
            starts = [] if _is_built_in(course) else [course, file.parent]
            parts = parts[1:] if parts[1:2] and parts[1] in HALVES else parts
        stems = [start.joinpath(*parts[:depth]) for start in starts for depth in range(1, len(parts) + 1)]
        modules = [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
        modules += [start / "__init__.py" for start in starts if level and not package]
        found.imports |= {path: node.lineno for path in modules if path.is_relative_to(course) and path.is_file()}


def _data(course: Path, read: Mentions) -> Iterator[Path]:
    """Yield the files that a set's code names, and those whose names it may compute."""
    named = [] if _is_built_in(course) else [each for each in _entries(course) if each.name not in (*HALVES, BORROWED)]
    unnamed = []
    for entry in (entry for half in HALVES for entry in _entries(course / half)):
        named.append(entry)
        if read.computes_paths and entry.suffix != ".py" and entry.name not in read.words:
            unnamed.append(entry)
    named = [entry for entry in named if entry.name in read.words]
    of_others: set[str] = set()
    if unnamed or any(entry.is_dir() for entry in named):
        modules = [entry for half in HALVES for entry in _entries(course / half) if entry.suffix == ".py"]
        of_others = of_others.union(*(mentions(module, course).words for module in modules)) - read.words
    for entry in named + unnamed:
        yield from _files_in(entry, of_others)


def _is_built_in(course: Path) -> bool:
    """Say whether this is the folder of the built-in sets.

    The built-in sets lie among the grader's own files, and need none of them.
    """
    return course in (PACKAGE, PACKAGE.parent)


def _entries(folder: Path) -> list[Path]:
    entries = folder.iterdir() if folder.is_dir() else ()
    return sorted(entry for entry in entries if entry.name != "__pycache__" and not entry.name.startswith("."))


def _files_in(path: Path, left_out: set[str]) -> list[Path]:
    if path.name in left_out:
        return []
    if not path.is_dir():
        return [path] if path.exists() else []
    if any((path / name).exists() for name in NOT_OF_A_COURSE):
        return []
    return [file for entry in _entries(path) for file in _files_in(entry, left_out)]
