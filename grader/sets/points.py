"""Settles what each check is worth, once a set's two halves are joined."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from grader.base.errors import GraderError
from grader.base.numbering import numbered, possible_points
from grader.base.places import place
from grader.sets.model import Problem


def settle_points(problems: Collection[Problem]) -> None:
    """Refuse checks that cannot be told apart, and scale what was borrowed to the points that it was given."""
    for problem in problems:
        _validate(problem)
        if problem.worth is not None:
            _scale(problem, problem.worth / problem.possible)
    for each in numbered({problem.name: problem for problem in problems}):
        whole, parts = each.first.part_of, each.problems.values()
        if whole and whole.worth is not None and len(parts) == len(whole.parts):
            factor = whole.worth / (each.possible or sum(part.possible for part in parts))
            for part in parts:
                _scale(part, factor)
    if not possible_points(problems):
        raise GraderError(f"{place(next(iter(problems)).stub)}: every problem is extra credit, so nothing is possible.")


def _validate(problem: Problem) -> None:
    if not problem.possible > 0 or (problem.worth is not None and not problem.worth > 0):
        raise GraderError(f"{place(problem.stub)}: {problem.name} has no points: give it some, or a check.")
    checks = [f"checks named {check.name}" for check in problem.checks]
    measures = [f"measures named {check.measure.name}" for check in problem.checks if check.measure]
    what, count = Counter(checks + measures).most_common(1)[0]
    if count > 1:
        raise GraderError(f"{place(problem.stub)}: {problem.name} has {count} {what}.")


def _scale(problem: Problem, factor: float) -> None:
    problem.checks = [replace(check, points=check.points * factor) for check in problem.checks]
