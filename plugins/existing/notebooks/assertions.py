"""Remembers the values that a test's `assert` statements compare, so that feedback can show them."""

import ast
import builtins
from typing import Any

from ..serving import tidy
from ..steps import StepFault

_KEEPER = "_keep_for_feedback"


class Assertions:
    """The assertions of one cell."""

    def __init__(self) -> None:
        self._statements: list[tuple[ast.Assert, list[ast.expr]]] = []
        self._values: dict[tuple[int, int], Any] = {}

    def watch(self, cell: ast.Module) -> None:
        """Change the cell, so that it keeps both sides of each asserted comparison, or the arguments of a call."""
        vars(builtins)[_KEEPER] = self._keep
        for statement in [node for node in ast.walk(cell) if isinstance(node, ast.Assert)]:
            match test := statement.test:
                case ast.Compare(left=left, comparators=[right]):
                    operands = [left, right]
                    test.left, test.comparators = self._kept(left), [self._kept(right)]
                case ast.Call(args=operands):
                    test.args = list(map(self._kept, operands))
                case _:
                    operands = []
            self._statements.append((statement, operands))

    def explain(self, fault: StepFault, file: str) -> None:
        """Add the values to the fault, if one of these assertions raised it."""
        where, line = fault.frames[0]
        for statement, operands in self._statements if where == file else ():
            if statement.lineno <= line <= (statement.end_lineno or line):
                known = [operand for operand in operands if _place(operand) in self._values]
                shown = {ast.unparse(operand): _shown(self._values[_place(operand)]) for operand in known}
                values = [f"{tidy(source, 100)} is {value}" for source, value in shown.items() if source != value]
                fault.text = tidy("\n".join([fault.text, *values]))

    def _keep(self, line: int, column: int, value: Any) -> Any:
        self._values[line, column] = value
        return value

    def _kept(self, operand: ast.expr) -> ast.expr:
        if isinstance(operand, ast.Constant | ast.Starred | ast.GeneratorExp | ast.Lambda):
            return operand
        call = ast.Call(ast.Name(_KEEPER, ast.Load()), [*map(ast.Constant, _place(operand)), operand], [])
        for node in (call, call.func, *call.args[:2]):
            ast.copy_location(node, operand)
        return call


def _place(node: ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _shown(value: Any) -> str:
    try:
        return tidy(f"{value:.10g}" if isinstance(value, float) else repr(value), 300)
    except Exception:
        return f"a {type(value).__name__}"
