"""The files that a set is made of, found by reading its imports. A course's other sets are not among them."""

import ast
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from grader.base.errors import GraderError
from grader.base.folders import expanded
from grader.hooks.registry import locate
from grader.sets.model import Settings

BORROWED = "borrowed"
"""The folder in which a released course carries each registered set that it borrows from."""


def lender(borrower: Path, name: str) -> Path:
    """The public module that `borrow(name, ...)` means in the module `borrower`."""
    if name.endswith(".py"):
        return borrower.with_name(Path(name).name)
    carried = borrower.parents[1] / BORROWED / name / "problems" / f"{name}.py"
    return carried if carried.exists() else locate(name)


def sources(public: Path, *, private: bool) -> dict[str, Path]:
    """Each file by its path in a released course. Without `private`, none is from a reference folder."""
    course, found = public.parents[1], [public]
    lent: dict[str, Path] = {}
    for file in found:
        tree = ast.parse(file.read_bytes(), file) if file.suffix == ".py" else ast.Module([], [])
        twin = course / "reference" / file.name
        needed = [twin] if private and file.parent == public.parent and twin.is_file() else []
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported = list(_imported(node, file))
                if file.is_relative_to(public.parent) and not all(p.is_relative_to(public.parent) for p in imported):
                    raise GraderError(f"{file}:{node.lineno}: a public module may import only from its own folder.")
                needed += imported
            elif name := _borrowed(node):
                if name.endswith(".py"):
                    needed.append(lender(file, name))
                else:
                    theirs = sources(lender(file, name), private=private)
                    lent |= {f"{BORROWED}/{name}/{path}": source for path, source in theirs.items()}
        found += [path for path in dict.fromkeys(needed + _data(file, course, private)) if path not in found]
    return {file.relative_to(course).as_posix(): file for file in found} | lent


def release_stamp(public: Path) -> str:
    """Changes with the set's own files, and with nothing else."""
    contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in sources(public, private=True).values())
    return sha256(b"\0".join(contents)).hexdigest()[:8]


def _imported(node: ast.Import | ast.ImportFrom, file: Path) -> Iterator[Path]:
    base = (node.module or "").split(".") if isinstance(node, ast.ImportFrom) else []
    for alias in node.names:
        parts = [part for part in (*base, *alias.name.split(".")) if part]
        if isinstance(node, ast.ImportFrom) and node.level:
            for depth in range(1, len(parts) + 1):
                stem = file.parents[node.level - 1].joinpath(*parts[:depth])
                yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))
        elif parts[:2] in (["grader", "problems"], ["grader", "reference"]):
            raise GraderError(f"{file}:{node.lineno}: a release holds no built-in set; use borrow(), or copy the code.")


def _borrowed(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name("borrow") | ast.Attribute(attr="borrow")):
            match [*node.args, *(each.value for each in node.keywords if each.arg == "problem_set")]:
                case [ast.Constant(str(name)), *_]:
                    return name
    return ""


def _data(file: Path, course: Path, private: bool) -> list[Path]:
    """The files that a public module's settings name, or that a private module mentions beside itself."""
    from grader.sets.loading import module  # which imports this one

    named: list[Path] = []
    if file.suffix == ".py" and file.parent == course / "problems" and b"settings" in file.read_bytes():
        named = [(file.parent / name).resolve() for name in getattr(module(file), "settings", Settings()).files]
        if outside := [path for path in named if not path.is_relative_to(file.parent)]:
            raise GraderError(f"{file}: its settings name {outside[0]}, which is not in the public folder.")
    elif private and file.suffix == ".py" and file.parent == course / "reference":
        text = file.read_bytes()
        named = [path for path in file.parent.iterdir() if path.suffix != ".py" and path.name.encode() in text]
    return list(expanded({str(path): path for path in named}).values())
