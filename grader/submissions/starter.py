"""Recognises the code that a student was given, and has left as it was."""

import ast
import warnings
from collections.abc import Collection
from copy import deepcopy

from grader.execution import Files
from grader.submissions import parse
from grader.submissions.reach import definition_of
from grader.submissions.statement import Scope, Statement
from grader.submissions.text import cells


class Starter:
    """`files` are all that students start from. `editable` stand in for those of them that are not handed in."""

    def __init__(self, files: Files | None = None, editable: Files | None = None) -> None:
        self.editable = editable or {}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            statements = [
                each for name, data in (files or {}).items() for each in parse.statements(cells({name: data}))
            ]
            self._shapes = {_shape(each) for each in statements if not each.error}
        self.names = {name for each in statements for name in each.binds}
        """The names that it defines."""

    def has(self, statement: Statement) -> bool:
        """Say whether it has this statement. Layout, comments and docstrings make no difference."""
        return _shape(statement) in self._shapes and not statement.error

    def is_untouched(self, name: str, statements: list[Statement], answers: Collection[str]) -> bool:
        """Say whether an answer and all its helpers are as they were given.

        The other `answers` may have been written.
        """
        others = set(answers) - {name}
        own = [each for each in statements if name in each.binds or others.isdisjoint(each.binds)]
        needed = [each for each in definition_of(name, own) if each.kind != "import" or name in each.binds]
        if not needed or not all(map(self.has, needed)):
            return False
        # A class or a variable can also be completed from outside, as in `Net.forward = forward`.
        changeable = {bound for each in needed if not isinstance(each.tree, ast.FunctionDef) for bound in each.binds}
        return all(self.has(each) for each in own if changeable & each.words)


def _shape(statement: Statement) -> str:
    tree = deepcopy(statement.tree)
    for node in ast.walk(tree):
        if isinstance(node, Scope) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    return ast.dump(tree)
