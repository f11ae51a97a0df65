"""Changes to Python source that keep every other line where it was."""

import ast
from collections.abc import Iterable

Function = ast.FunctionDef | ast.AsyncFunctionDef


def first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def without(source: str, statements: Iterable[ast.stmt]) -> str:
    """Return the source with `pass` in the place of each of these statements."""
    lines = source.split("\n")
    for statement in statements:
        first, last = first_line(statement), statement.end_lineno or statement.lineno
        before = lines[first - 1].encode()[: statement.col_offset].decode()
        after = lines[last - 1].encode()[statement.end_col_offset :].decode()
        following = after if after.lstrip().startswith(";") else ""
        lines[first - 1 : last] = [f"{before}pass{following}"] + [""] * (last - first)
    return "\n".join(lines)
