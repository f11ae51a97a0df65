"""What the text of sets suggests, without running them: above all, which set some work is for."""

import ast
import re
from collections.abc import Collection
from pathlib import Path

from grader.base.errors import GraderError
from grader.hooks import registry
from grader.sets.locate import registered


def candidates() -> dict[str, Path]:
    """Return the installed sets, and those of the course folder that this is run in."""
    local = {path.stem: path.resolve() for path in Path("problems").glob("[!_]*.py") if problem_names_in(path)}
    return registered().paths | local


def problem_names_in(path: Path) -> set[str]:
    """Return the names that seem to be a module's problems, from its text: running every set would be slow."""
    try:
        statements = ast.parse(path.read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return set()
    names = set()
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call() as call) if re.search(r"\bborrow\(", ast.unparse(call)):
                names.add(name)
            case ast.FunctionDef() | ast.ClassDef() if any(map(_declares, statement.decorator_list)):
                names.add(statement.name)
    return names


def _declares(decorator: ast.expr) -> bool:
    """Say whether a decorator declares a problem.

    A problem's decorator is called with options. So is a check's, but that is an attribute of its problem.
    """
    match decorator:
        case ast.Call(ast.Attribute(attr="check")):
            return False
    return isinstance(decorator, ast.Call)


def for_names(names: Collection[str]) -> Path:
    """Return the only set, or the one with most problems among `names`."""
    found = candidates()
    shared = {name: len(problem_names_in(path).intersection(names)) for name, path in found.items()}
    best = [name for name, count in shared.items() if count == max(shared.values()) and (count or len(found) == 1)]
    if len(best) != 1:
        raise GraderError(f"Cannot tell which set this is for: name one of {', '.join(best or found)}.")
    return found[best[0]]


def for_file(path: Path) -> Path:
    """Return the set that a file is named after, or that it answers."""
    if named := candidates().get(path.stem):
        return named
    if path.suffix == ".ipynb" and registry.hooks("grader.formats").grader_format(path=path.resolve()):
        return path.resolve()  # Another grader's notebook holds its own visible tests.
    content = path.read_bytes() if path.is_file() else b""
    defined = re.findall(rb'(?m)(?:def|class) (\w+)|^(?: {0,9}")?(\w+) ?=', content)
    return for_names({(code or variable).decode() for code, variable in defined})
