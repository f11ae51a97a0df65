"""The public part of an answer key as data, which a handout carries in place of the reference."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from grader import sets
from grader.authoring.model import Check, Problem
from grader.authoring.oracle import Oracle
from grader.judge.answers import Kept
from grader.judge.cases import Drawn
from grader.judge.hints import known_mistakes
from grader.judge.key import Conduct, Key, Known
from grader.sets import ProblemSet
from grader.wire import pack, unpack


def record(problem_set: ProblemSet) -> bytes:
    """The public cases, with what the reference and each mistake return on them. Nothing of a staff-only check."""
    key = Key(problem_set)
    return pack({name: _problem(key, problem) for name, problem in problem_set.problems.items()}, _refer)


def _problem(key: Key, problem: Problem) -> dict[str, Any]:
    public = [check for check in problem.checks if not check.staff]
    suites = {}
    for check in [*public, *problem.plots]:
        cases = key.cases(problem, check, False)
        for case in cases if "expected" in check.needs else ():
            key.expected(case)
            if "got" in check.needs:
                key.neighbours(case)
        name = (check.suite or problem.suite).name
        suites[name] = key.drawn[problem.name, name, False]
    mistakes = [
        [known.name, known.hint, {check.name: vars(known.conduct[check.name]) for check in public}]
        for known in known_mistakes(key, problem)
        if any(known.conduct[check.name].site for check in public)
    ]
    return {
        "checks": [[check.name, check.title, check.points] for check in problem.checks],
        "suites": {name: [[c.seed, c.values, c.known] for c in cases] for name, cases in suites.items()},
        "mistakes": mistakes,
    }


def _refer(thing: Any) -> list[Any]:
    if isinstance(thing, Kept):
        raise TypeError("`expected` must be plain data, as a handout has no reference to hold an object")
    file = Path(thing.function.__code__.co_filename)
    return ["oracle", file.name, thing.function.__name__, thing.bound, thing.budget]


@cache
def _read(path: Path) -> dict[str, Any]:
    def resolve(tag: str, file: str, name: str, bound: dict[str, Any], budget: int) -> Oracle:
        return Oracle(getattr(sets.module(path.parents[1] / "problems" / file), name), bound, budget)

    return unpack(path.read_bytes(), resolve)


def restore_checks(problem_set: ProblemSet) -> None:
    """Give a handout's problems the staff's points, and the titles of the staff-only checks."""
    for name, problem in problem_set.problems.items():
        public = {check.name: check for check in problem.checks}
        problem.checks = [
            replace(public.get(check, Check(check, title, points, NotImplementedError, staff=True)), points=points)
            for check, title, points in _read(problem_set.recording)[name]["checks"]
        ]


class RecordedKey(Key):
    def __init__(self, problem_set: ProblemSet) -> None:
        super().__init__(problem_set)
        for name, recorded in _read(problem_set.recording).items():
            problem = problem_set.problems[name]
            for suite, cases in recorded["suites"].items():
                self.drawn[name, suite, False] = [Drawn(problem, n, *case) for n, case in enumerate(cases, 1)]
            self.known[name] = [
                Known(mistake, hint, {check: Conduct(**fields) for check, fields in conduct.items()})
                for mistake, hint, conduct in recorded["mistakes"]
            ]

    def solutions(self, problem: Problem) -> None:
        return None


def open_key(problem_set: ProblemSet, secret: str | None = None) -> Key:
    return Key(problem_set, secret) if problem_set.private else RecordedKey(problem_set)
