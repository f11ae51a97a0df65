"""Works out what the reference returns when one argument is changed in a way that students often change it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from grader.judge.answers import Answers
from grader.judge.bounds import OutOfTime, memory_limit, time_limit
from grader.judge.cases import DrawnCase
from grader.values.large import is_large

Neighbours = dict[tuple[str, str], Any]
"""The reference's results, by the name of the argument and the expression that took its place."""
SECONDS, MEGABYTES = 1, 1024
"""The limits on one case's neighbours. A changed argument may break what the reference assumes."""
STRENGTH = re.compile(r"(^|_)(lam|lambda|lambd|reg|penalty|decay|momentum)\d?(_|$)")
"""The names of arguments that weigh a term. Only these are set to 0, as a tolerance of 0 might never be reached."""


def neighbours(reference: Answers, case: DrawnCase) -> Neighbours:
    """Return the neighbours of a case. One with a large result has none, because it gets no diagnosis."""
    if is_large(case.cache.get("expected")):
        return {}
    found: Neighbours = {}
    with suppress(OutOfTime, MemoryError), memory_limit(MEGABYTES), time_limit(SECONDS):
        for name, expression, value in _changes(case.arguments):
            [reply] = reference.call([case.varied(**{name: value})])
            found[name, expression] = reply.value
    return found


def _changes(arguments: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    arrays = [(name, len(value)) for name, value in arguments.items() if isinstance(value, np.ndarray) and value.ndim]
    for name, value in arguments.items():
        changes: dict[str, Any] = {}
        if type(value) is bool:
            changes = {f"not {name}": not value}
        elif type(value) is int:
            changes = {f"{name} - 1": max(value - 1, 0), f"{name} + 1": value + 1}
        elif type(value) is float:
            changes = {f"2 * {name}": 2 * value, f"{name} / 2": value / 2, "1": 1.0}
            changes |= {f"{name} ** 2": value * value, f"sqrt({name})": abs(value) ** 0.5}
            changes[f"{name} / sqrt(2)"] = value / 2**0.5
            for array, length in arrays[:1]:
                changes[f"{name} * len({array})"] = value * length
                changes[f"{name} / len({array})"] = value / max(length, 1)
                if STRENGTH.search(name):
                    changes[f"{name} / (2 * len({array}))"] = value / max(2 * length, 1)
        yield from ((name, expression, changed) for expression, changed in changes.items())
    yield from ((name, "0", 0.0) for name, value in arguments.items() if type(value) is float and STRENGTH.search(name))
