"""Ranks a class by a measure."""

from collections.abc import Iterable
from typing import NamedTuple

from grader.base.measures import Measure
from grader.classroom.marks import Marks


class Ranked(NamedTuple):
    rank: int
    """Ranks count from 1. Equal values have the same rank."""
    value: float
    marks: Marks


def value_of(marks: Marks, problem: str, measure: Measure) -> float | None:
    result = marks.result.problems.get(problem)
    return next((each.value for each in result.measures if each.measure == measure), None) if result else None


def ranking(rows: Iterable[Marks], problem: str, measure: Measure) -> list[Ranked]:
    """Return the students who have a value, the best first."""
    measured = [(value, marks) for marks in rows if (value := value_of(marks, problem, measure)) is not None]
    measured.sort(key=lambda each: each[0], reverse=measure.best == "highest")
    ranks: dict[float, int] = {}
    return [Ranked(ranks.setdefault(value, place), value, marks) for place, (value, marks) in enumerate(measured, 1)]
