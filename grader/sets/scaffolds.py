"""Reads the bodies of stubs from their source. A body is the scaffold that a starter gives students."""

import ast
import inspect
import linecache
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

Definition = ast.FunctionDef | ast.ClassDef


def body_of(function: Any) -> str:
    """Return what follows a function's docstring, with its comments. It is empty if there is only `...` or `pass`."""
    if not (node := _definition(function)):
        return ""
    lines = linecache.getlines(function.__code__.co_filename)
    has_docstring = ast.get_docstring(node) is not None
    statements = node.body[has_docstring:]
    if statements and lines[statements[0].lineno - 1][: statements[0].col_offset].strip():  # It is all on one line.
        text = "\n".join(map(ast.unparse, statements))
    else:
        start = (node.body[0].end_lineno or 0) if has_docstring else _first_comment(lines, statements[0].lineno - 1)
        end = node.lineno - 1 + len(inspect.getblock(lines[node.lineno - 1 :]))
        margin = lines[node.body[0].lineno - 1][: node.body[0].col_offset]
        text = "".join(line.removeprefix(margin) for line in lines[start:end]).strip("\n")
    if not all(map(_is_placeholder, statements)):
        return text
    comments = [line for line in text.splitlines() if line.startswith("#")]
    return "\n".join([*comments, "raise NotImplementedError"]) if comments else ""


def assignment_of(stub: Any) -> str:
    """Return the scaffold of a variable: the stub's body, with its closing `return` as an assignment."""
    body = body_of(stub)
    if not body or not isinstance(last := ast.parse(body).body[-1], ast.Return) or not last.value:
        return ""
    if isinstance(last.value, ast.Constant) and isinstance(last.value.value, str) and "\n" in last.value.value:
        return f'{stub.__name__} = r"""\n{inspect.cleandoc(last.value.value)}\n"""'
    lines = body.split("\n")
    lines[last.lineno - 1] = lines[last.lineno - 1].replace("return", f"{stub.__name__} =", 1)
    return "\n".join(lines)


def text_of(stub: Any) -> str:
    """Return the text that the stub of a written answer returns, if it does."""
    match ast.parse(body_of(stub)).body:
        case [ast.Return(ast.Constant(str(text)))]:
            return inspect.cleandoc(text)
    return ""


def attributes_of(stub: type) -> str:
    """Return the assignments in the body of a class."""
    classes = [node for node in _parsed(inspect.getfile(stub)).body if isinstance(node, ast.ClassDef)]
    bodies = [node.body for node in classes if node.name == stub.__name__]
    return "\n".join(ast.unparse(node) for body in bodies for node in body if isinstance(node, ast.Assign))


def has_scaffold(stub: Any) -> bool:
    if not inspect.isclass(stub):
        return bool(body_of(stub))
    members = (getattr(member, "fget", getattr(member, "__func__", member)) for member in vars(stub).values())
    return bool(attributes_of(stub)) or any(map(body_of, members))


def names_read(code: str) -> set[str]:
    """Return the globals that some code uses."""
    codes = [compile(code, "<starter>", "exec")]
    for each in codes:
        codes += filter(inspect.iscode, each.co_consts)
    variables = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    return variables.intersection(name for each in codes for name in each.co_names)


def needed_by(code: str, public: Path, problems: Collection[str]) -> list[str]:
    """Return the imports, constants and helpers of a public module that some code uses, as a starter can run them."""
    offered = [each for each in _top_level(str(public)) if each[0].isdisjoint(problems)]
    names, needed = names_read(code), set[str]()
    while found := {text for bound, text in offered if bound & names} - needed:
        needed |= found
        names = names.union(*map(names_read, found))
    return [text for _, text in offered if text in needed]


def _top_level(file: str) -> Iterator[tuple[set[str], str]]:
    """Yield the names that each statement of a module binds, and its text."""
    lines = linecache.getlines(file)
    for node in _parsed(file).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                module = node.module if isinstance(node, ast.ImportFrom) else None  # Helpers lie beside the starter.
                text = f"from {module} import {ast.unparse(alias)}" if module else f"import {ast.unparse(alias)}"
                yield {alias.asname or alias.name.partition(".")[0]}, text
        elif isinstance(node, Definition):
            yield {node.name}, "".join(lines[_first_line(node) - 1 : node.end_lineno]).rstrip()
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = (each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
            yield {each.id for each in names}, "".join(lines[node.lineno - 1 : node.end_lineno]).rstrip()


def _definition(function: Any) -> ast.FunctionDef | None:
    if not inspect.isfunction(function):
        return None
    return _functions(function.__code__.co_filename).get(function.__code__.co_firstlineno)


@cache
def _functions(file: str) -> dict[int, ast.FunctionDef]:
    """Return the functions and the methods of a module, by their first lines."""
    nodes = list(_parsed(file).body)
    nodes += [member for node in nodes if isinstance(node, ast.ClassDef) for member in node.body]
    return {_first_line(node): node for node in nodes if isinstance(node, ast.FunctionDef)}


@cache
def _parsed(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)))


def _first_line(node: Definition) -> int:
    return min(each.lineno for each in (node, *node.decorator_list))


def _first_comment(lines: list[str], index: int) -> int:
    """Return the index of the first of the comments that stand just above a line."""
    while lines[index - 1].lstrip().startswith("#"):
        index -= 1
    return index


def _is_placeholder(node: ast.stmt) -> bool:
    return ast.unparse(node) in ("...", "pass", "raise NotImplementedError", "raise NotImplementedError()")
