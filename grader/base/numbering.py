"""Numbers a set's problems as students see them, and adds up their points."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Generic, Protocol, TypeVar

from grader.base.words import plural


class HasPoints(Protocol):
    """A problem, its heading or its result."""

    @property
    def possible(self) -> float: ...

    @property
    def exercise(self) -> str: ...

    @property
    def letter(self) -> str: ...

    @property
    def extra_credit(self) -> bool: ...


Each = TypeVar("Each", bound=HasPoints)


@dataclass
class Numbered(Generic[Each]):
    """What has one number in a set: an exercise with its parts, or a problem that stands alone."""

    number: int
    title: str
    """The title of the exercise. It is empty for a problem that stands alone."""
    problems: dict[str, Each]

    @property
    def possible(self) -> float:
        return possible_points(self.problems.values())

    @property
    def worth(self) -> str:
        return worth(self.problems.values())

    @property
    def first(self) -> Each:
        return next(iter(self.problems.values()))

    def label(self, name: str) -> str:
        """Return a problem's number, such as "2" or "2(b)"."""
        return f"{self.number}({self.problems[name].letter})" if self.title else str(self.number)


def numbered(problems: Mapping[str, Each]) -> list[Numbered[Each]]:
    runs = groupby(problems.items(), lambda item: (item[1].exercise, "" if item[1].exercise else item[0]))
    return [Numbered(number, title, dict(items)) for number, ((title, _), items) in enumerate(runs, 1)]


def possible_points(problems: Iterable[HasPoints]) -> float:
    """Return the points that a score is out of. Extra credit is not among them."""
    return round(sum(problem.possible for problem in problems if not problem.extra_credit), 6)


def worth(problems: Iterable[HasPoints]) -> str:
    """Return the points of some problems in words, such as "5 points, and 1 of extra credit"."""
    problems = list(problems)
    possible = round(possible_points(problems), 2)
    extra = round(sum(problem.possible for problem in problems if problem.extra_credit), 2)
    if extra and not possible:
        return f"{extra:g} {plural('point', extra)} of extra credit"
    return f"{possible:g} {plural('point', possible)}" + (f", and {extra:g} of extra credit" if extra else "")
