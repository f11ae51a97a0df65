"""Turns chosen statements into the steps that a student's process runs."""

import ast
import marshal
import sys
from collections.abc import Collection, Iterator
from types import CodeType
from typing import Any

from grader.base.plan import Risk, Step
from grader.submissions import magics
from grader.submissions.reach import own_results
from grader.submissions.statement import Statement


def step(each: Statement, number: int, watched: Collection[str], lengthy: bool, essential: bool) -> Step:
    code = each.codes[0] if each.codes else None
    if each.kind != "other":
        risk = Risk.NONE
    else:
        risk = Risk.LENGTHY if lengthy else Risk.DEFINITION if each.is_definition else Risk.WORK
    binds = sorted(each.binds.intersection(watched))
    return Step(
        number=number,
        place=str(each.place),
        code=marshal.dumps(code if sys.version_info >= (3, 11) else _ordered(code)) if code else b"",
        syntax_error=each.error,
        risk=risk,
        optional=lengthy and not essential,
        binds=binds,
        own_results=sorted(own_results(each)) if binds else [],
        imports=each.imports[0][:2] if each.kind == "import" else None,
        takes_private_names=each.text.endswith(magics.RAN),
    )


def _ordered(constant: Any) -> Any:
    """Python 3.10 marshals a set literal with strings in the order of the judge's random hashes. Fix that order."""
    if type(constant) is CodeType:
        return constant.replace(co_consts=tuple(map(_ordered, constant.co_consts)))
    if type(constant) is frozenset and any(isinstance(item, str | bytes | tuple) for item in constant):
        return tuple(sorted(constant, key=repr))
    return constant


def shims(steps: list[Statement], words: set[str]) -> Iterator[str]:
    """Yield the stand-ins of `grader.runtime.shims` that the code calls for. One may test for Colab by importing it."""
    if words & {"get_ipython", "display", "_inside"}:
        yield "notebook"
    for each in steps:
        for module, name, _ in each.imports:
            parts = {*module.split("."), name or ""}
            yield from parts & ({"tqdm"} if "except" in each.text else {"tqdm", "colab"})
    if "grader" in words:
        yield "grader"


def reused_functions(steps: list[Statement]) -> set[str]:
    """Return the names that definitions only call, and that top-level code may reuse, as in `sum = 0`."""
    own = {name for each in steps if each.is_definition for name in each.binds}
    taking = [(at, each) for at, each in enumerate(steps) if each.kind != "import" and not each.is_definition]
    taken = {name: at for at, each in reversed(taking) for name in each.binds}
    users = [(at, each) for at, each in enumerate(steps) if not each.words.isdisjoint(taken) and each.is_definition]
    if not any(f"{name}(" in each.text for _, each in users for name in each.words & taken.keys()):
        return set()
    functions, values = set[str](), set[str]()
    for at, each in users:
        calls = [node for node in ast.walk(each.tree) if isinstance(node, ast.Call)]
        called = {call.func for call in calls}
        passed = {value for call in calls for value in [*call.args, *(option.value for option in call.keywords)]}
        for node in ast.walk(each.tree):
            if isinstance(node, ast.Name) and node.id in taken and node.id in each.reads:
                still_own = node.id in own and at < taken[node.id]  # as in `minimize(loss, w)`
                (functions if node in called or still_own and node in passed else values).add(node.id)
    return functions - values
