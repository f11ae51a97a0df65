"""A hint for an answer whose parameters are not where the statement puts them."""

import ast
from contextlib import suppress

from grader.sets.model import Problem


def misplaced_parameters(problem: Problem, source: str) -> str:
    """Return the hint, or "". Parameters may be renamed, and further ones with defaults may follow."""
    stated = list(problem.parameters)
    if not (arguments := _arguments(problem.name, source)):
        return ""
    own = [argument.arg for argument in [*arguments.posonlyargs, *arguments.args]]
    moved = any(name in stated and stated.index(name) != place for place, name in enumerate(own))
    if not moved and len(own) - len(arguments.defaults) <= len(stated):
        return ""
    return (
        f"Your parameters are ({', '.join(own)[:200]}), but the arguments are passed by position, in the order of "
        f"the statement: ({', '.join(stated)}). Put any others after those, with defaults."
    )


def _arguments(name: str, source: str) -> ast.arguments | None:
    """Return the parameters of the last definition of a function."""
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in reversed(ast.parse(source).body):
            match node:
                case ast.FunctionDef(own, arguments) | ast.Assign([ast.Name(own)], ast.Lambda(arguments)) if (
                    own == name
                ):
                    return arguments
    return None
