"""Recognises code that cannot finish, whatever its inputs."""

import ast

from grader.submissions.statement import REJECTED, Statement

WAYS_OUT = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom, ast.Await)


def is_endless(statement: Statement, line: int, seconds: float) -> bool:
    """Say whether a line of the statement's cell is in a loop with no way out, or sleeps for more than `seconds`."""
    if statement.error or not statement.verbatim:
        return False
    line -= statement.line - 1
    around = [
        node
        for node in ast.walk(ast.parse(statement.text))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    innermost = [node for node in around if not hasattr(node, "body")]
    return any(map(_loops_for_ever, around)) or (len(innermost) == 1 and _sleep_of(innermost[0]) > seconds)


def may_catch_errors(source: str) -> bool:
    """Say whether the code might go on after an error or an alarm, which would end even an endless loop."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except REJECTED:
        return True
    return "suppress" in source or any(hasattr(node, "handlers") for node in nodes)


def _loops_for_ever(node: ast.stmt) -> bool:
    always = isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and bool(node.test.value)
    return always and not any(isinstance(each, WAYS_OUT) for each in ast.walk(node))


def _sleep_of(node: ast.stmt) -> float:
    match node:
        case ast.Expr(ast.Call(function, [ast.Constant(int() | float() as seconds)])):
            return seconds if ast.unparse(function) in ("sleep", "time.sleep") else 0
    return 0
