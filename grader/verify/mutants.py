"""Copies of a reference solution with one small change each."""

import ast
import copy
import inspect
import tokenize
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from grader.submissions import Cell, parse
from grader.submissions.reach import definition_of

OPERATORS: dict[type, Any] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.Gt,
    ast.LtE: ast.Gt,
    ast.Gt: ast.Lt,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
PAIRS = [("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("sum", "mean"), ("any", "all")]
OPPOSITES = {a: b for pair in PAIRS for a, b in (pair, pair[::-1])}
REMARK = "# survives:"


@dataclass(frozen=True)
class Mutant:
    """A solution's definitions, with one small change."""

    line: int
    change: str
    remark: str
    """Why its author expects it to survive, from a `# survives: ...` comment on its line."""
    definitions: list[ast.stmt]

    def build(self, module: ModuleType, name: str) -> Any:
        namespace = dict(vars(module))
        code = ast.fix_missing_locations(ast.Module(self.definitions, []))
        exec(compile(code, inspect.getfile(module), "exec"), namespace)
        return namespace[name]


def mutants(module: ModuleType, name: str, others: Collection[str]) -> Iterator[Mutant]:
    """Yield mutants of one solution and of the helpers that it uses from its own module, but not of `others`."""
    with tokenize.open(inspect.getfile(module)) as file:
        source = file.read()
    statements = parse.statements([Cell("", None, source)])
    own = [each for each in statements if each.is_definition and (name in each.binds or each.binds.isdisjoint(others))]
    reached = {bound for each in definition_of(name, own) for bound in each.binds}
    defined = {n.name: n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    definitions: list[ast.stmt] = [definition for bound, definition in defined.items() if bound in reached]
    for node in (node for definition in definitions for node in _code(definition)):
        for changed in _changes(node):
            remark = source.splitlines()[node.lineno - 1].partition(REMARK)[2].strip()
            change = f"{ast.unparse(node)}  ->  {ast.unparse(changed)}"
            yield Mutant(node.lineno, change, remark, copy.deepcopy(definitions, {id(node): changed}))


def mutate(source: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line, a description and the whole new text of each mutant of some source, if that is valid Python."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return
    lines = source.encode().split(b"\n")  # A node's columns count bytes.
    for node in _code(tree):
        for changed in _changes(node):
            before = b"\n".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]])
            after = b"\n".join([lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]])
            new = ast.unparse(changed)
            text = before.decode() + (f"({new})" if isinstance(node, ast.expr) else new) + after.decode()
            yield node.lineno, f"{ast.unparse(node)}  ->  {new}", text


def _code(node: ast.AST) -> Iterator[Any]:
    """Yield the nodes below one, leaving out annotations and what only checks the code's own assumptions."""
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns", "decorator_list"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not isinstance(child, ast.Assert | ast.Raise):
                    yield child
                    yield from _code(child)


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            yield _with(node, op=OPERATORS[type(op)]())
        case ast.Compare(ops=[op]) if type(op) in OPERATORS:
            yield _with(node, ops=[OPERATORS[type(op)]()])
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=operand):
            if not isinstance(operand, ast.Constant):
                yield operand
        case ast.Attribute(attr="T", value=value):
            yield value
        case ast.Attribute(attr=attribute) if attribute in OPPOSITES:
            yield _with(node, attr=OPPOSITES[attribute])
        case ast.Constant(value=int(number)) if not isinstance(number, bool):
            yield _with(node, value=number + 1)
        case ast.Constant(value=float(number)):
            yield _with(node, value=2 * number or 1.0)
        case ast.Call(func=ast.Name(id="range"), args=[*before, last]):
            for op in (ast.Add(), ast.Sub()):
                yield _with(node, args=[*before, ast.BinOp(last, op, ast.Constant(1))])
