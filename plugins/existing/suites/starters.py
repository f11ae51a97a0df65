"""Makes a student's starter from a module of the solution."""

import ast

from ..markers import Stripped, misspelt, strip_regions
from ..source import Function

BEGIN, END = "BEGIN SOLUTION", "END SOLUTION"


def starter_of(source: str) -> Stripped:
    """Remove the marked regions. Without markers, keep only the imports and the signatures with their docstrings."""
    marked = strip_regions(source, BEGIN, END, lambda opening: "raise NotImplementedError")
    if marked.found:
        return marked._replace(faults=[*misspelt(marked.text, [BEGIN]), *marked.faults])
    try:
        return Stripped(ast.unparse(ast.Module(_outline(ast.parse(source)), [])) + "\n", True, [])
    except SyntaxError as error:
        return Stripped("", False, [f"is not valid Python, at line {error.lineno}"])


def _outline(node: ast.Module | ast.ClassDef | Function) -> list[ast.stmt]:
    kept = node.body[:1] if ast.get_docstring(node) else []
    if isinstance(node, Function):
        return [*kept, *ast.parse("raise NotImplementedError").body]
    for statement in node.body:
        match statement:
            case ast.Import() | ast.ImportFrom() | ast.AnnAssign(value=None):
                kept.append(statement)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                if not name.startswith("_") or name.endswith("__"):
                    statement.body = _outline(statement) or [ast.Pass()]
                    kept.append(statement)
            case ast.Assign(targets=[ast.Name()]) | ast.AnnAssign():
                statement.value = ast.Constant(...)
                kept.append(statement)
    return kept
