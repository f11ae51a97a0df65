"""Turns a call of an answer, as a check or a case writes it, into the details of a request."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from grader.sets.model import Problem
from grader.values.arguments import is_literal, wants_iterator


def call_details(problem: Problem, arguments: Sequence[Any], named: Mapping[str, Any], observe: bool) -> list[Any]:
    """Return what the operation "call" takes. Raises `TypeError` if the call does not fit the stub."""
    names = list(problem.parameters)
    rest = {}
    if named or len(arguments) != len(names):
        inspect.signature(problem.stub).bind(*arguments, **named)
        rest = {name: problem.argument(name, problem.defaults.get(name)) for name in names[len(arguments) :]}
        # A starter cannot show every default, so a student's own may be no more than None.
        unshown = {name: problem.defaults[name] for name in rest if not is_literal(problem.defaults.get(name))}
        named = {**named, **{name: default for name, default in unshown.items() if name not in named}}
    positional = [problem.argument(name, value) for name, value in zip(names, arguments)]
    keywords = {name: problem.argument(name, value) for name, value in named.items()}
    return [problem.name, positional, keywords, observe, rest, wants_iterator(problem.returns)]
