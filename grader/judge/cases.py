"""Cases: drawn from seeds that follow from names, so that adding a problem moves no other's."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import Any

import numpy as np

from grader.base.errors import CheckError
from grader.judge.answers import Request, request
from grader.judge.calling import call_details
from grader.sets.model import Problem, Suite
from grader.sets.oracle import Oracle
from grader.values.large import stored
from grader.values.wire import pieces, unpack


@lru_cache(maxsize=2**14)
def derive_seed(*parts: object) -> int:
    """Return a seed from which `parts` cannot be recovered."""
    return int.from_bytes(sha256(repr(parts).encode()).digest()[:8], "little") >> 1


@dataclass(eq=False)
class DrawnCase:
    """One case of one problem."""

    problem: Problem
    number: int
    seed: int
    values: dict[str, Any]
    cache: dict[str, Any] = field(default_factory=dict)
    """What the key has worked out about it, such as "expected"."""
    targets: dict[str, Any] = field(default_factory=dict)
    """For each comparison, the expected value in its annotated form."""

    @property
    def arguments(self) -> dict[str, Any]:
        """The value of each parameter that has one, from the case or else from the stub's default."""
        given = self.problem.defaults | self.values
        return {name: given[name] for name in self.problem.parameters if name in given}

    @cached_property
    def request(self) -> Request:
        """Asks for the answer to this case."""
        return self.varied()

    def varied(self, **changes: Any) -> Request:
        problem, seed = self.problem, derive_seed(self.seed, "got")
        if not problem.kind.called:
            return request("read", seed, problem.name)
        values = self.values | changes
        if lacking := [name for name in problem.parameters if name not in values and name not in problem.defaults]:
            raise CheckError(f"The set is at fault: a case of {problem.name} lacks {', '.join(lacking)}.")
        required = [values[name] for name in problem.parameters if name not in problem.defaults]
        optional = {name: values[name] for name in problem.defaults if name in values}
        return request("call", seed, *call_details(problem, required, optional, observe=False))


def draw_cases(problem: Problem, suite: Suite, salt: str, secret: bool) -> list[DrawnCase]:
    """Return a suite's public cases or its secret ones, small ones first."""
    public, hidden = (suite.count, suite.count) if isinstance(suite.count, int) else suite.count
    if not suite.inputs:
        fixed = suite.examples or [{}]
        sizes = range(0)
    else:
        fixed = suite.examples
        sizes = range(max(public - hidden, 0) + 1, max(public, hidden) + 1) if secret else range(1, public + 1)
    cases = []
    if secret and fixed != [{}]:  # Examples are public. An empty case stays, for a check that makes its own data.
        fixed = []
    for number, source in enumerate([*fixed, *sizes], 1):
        seed = derive_seed(salt, problem.name, suite.name, number)
        if isinstance(source, int) and suite.inputs:
            source = suite.inputs(np.random.default_rng([seed, derive_seed(salt, seed)]), source)
        if not isinstance(source, dict):
            raise TypeError(f"a case of {problem.name} must be a dict of its arguments, not {source!r}")
        cases.append(DrawnCase(problem, number, seed, as_received(source)))
    return cases


def as_received(values: dict[str, Any]) -> dict[str, Any]:
    """Return the values as a student would get them, with arrays read-only so that no check can change a case."""
    oracles: list[Oracle] = []

    def refer(thing: Any) -> list[Any]:
        if not isinstance(thing, Oracle):
            raise TypeError(f"a case holds plain data and oracle(...), not {thing!r}")
        oracles.append(thing)
        return ["oracle", len(oracles) - 1]

    return unpack(stored(pieces(values, refer)), lambda tag, index: oracles[index])
