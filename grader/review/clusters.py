"""Students whose answers to a problem go wrong in the same way, however their code looks."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.base.results import ProblemResult
from grader.classroom.layers import is_stale
from grader.classroom.marks import Marks
from grader.classroom.records import Mark, StudentRecord

TOLERANCE = 1e-3
"""Wide enough for float32 and for another order of sums."""


@dataclass(frozen=True, eq=False)
class Group:
    members: list[str]
    result: ProblemResult
    """The first member's. All have its score and its failing checks."""

    @property
    def key(self) -> str:
        """A description of the mistake that names no member."""
        assert self.result.behaviour
        kind = hashlib.sha256(repr(_kind(self.result)).encode()).hexdigest()[:16]
        return " ".join([kind, *map(repr, self.result.behaviour.numbers)])

    @property
    def title(self) -> str:
        assert self.result.behaviour
        if mistake := self.result.mistake or self.result.behaviour.mistake:
            return as_title(mistake)
        message = self.result.behaviour.message or next((c.message for c in self.result.failures), "Wrong outputs")
        return message.removeprefix("Your code raised ").replace("`", "")


class GroupStanding(NamedTuple):
    """How a group is marked so far."""

    mark: Mark | None
    stale: bool
    """Everyone who has the mark was given it for other facts."""
    own: list[Marks]
    """The members whose own score lies above the group's."""
    unmarked: int
    """The members who lack the mark, or were given it for earlier work."""


def group_mark(row: Marks, problem: str, *, fresh: bool = False) -> Mark | None:
    """Return the mark that a student got as a member of a group. With `fresh`, it must fit the present facts."""
    for mark in reversed(row.entry.layers.get(problem, ())):
        if mark.layer == "group":
            return None if fresh and (mark.inherited or is_stale(mark, row.entry, problem)) else mark
    return None


def standing(rows: list[Marks], problem: str) -> GroupStanding:
    fresh = [mark for row in rows if (mark := group_mark(row, problem, fresh=True))]
    given = fresh or [mark for row in rows if (mark := group_mark(row, problem))]
    counts = Counter((mark.score, mark.comment) for mark in given)
    common = max(given, key=lambda mark: counts[mark.score, mark.comment], default=None)
    marked = counts[common.score, common.comment] if common and fresh else 0
    own = [row for row in rows if (top := row.entry.marks.get(problem)) and top.layer != "group" and top.sets_score]
    return GroupStanding(common, not fresh, own, len(rows) - marked)


def find_group(groups: Iterable[Group], key: str) -> Group | None:
    """Return the group that makes the mistake which a `Group.key` describes, whoever its members are now."""
    kind, *words = key.split() or [""]
    try:
        numbers = np.array(words, float)
    except ValueError:
        return None
    distances = {}
    for group in groups:
        its_kind, *its_words = group.key.split()
        if its_kind == kind and len(its_words) == len(words):
            distance = abs(np.array(its_words, float) - numbers)
            if (distance <= 2 * _slack(numbers)).all():  # Two members are each close to a third.
                distances[group] = distance.sum()
    return min(distances, key=distances.__getitem__, default=None)


def as_title(mistake: str) -> str:
    return mistake[:1].upper() + mistake[1:].replace("_", " ")


def grouped(entries: Iterable[StudentRecord], problem: str) -> list[Group]:
    """Return the groups of a problem, the largest first."""
    kinds: dict[object, dict[str, ProblemResult]] = defaultdict(dict)
    for entry in entries:
        if (result := entry.result.problems.get(problem)) and result.behaviour:
            kinds[_kind(result)][entry.student.id] = result
    groups = [group for results in kinds.values() for group in _split(results)]
    return sorted(groups, key=lambda group: (-len(group.members), group.members[0]))


def _kind(result: ProblemResult) -> object:
    """Return what must be equal. If no numbers came back, or the right ones did, only messages tell faults apart."""
    behaviour = result.behaviour
    assert behaviour
    numbers = behaviour.numbers
    failures = tuple((c.name, c.score, c.message if c.secret or not numbers else "") for c in result.failures)
    own_fault = (behaviour.mistake, "" if numbers else behaviour.message)
    return behaviour.shape, len(numbers), result.mistake, result.score, failures, own_fault


def _slack(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    return TOLERANCE * np.maximum(numbers, TOLERANCE * numbers.max(initial=0))


def _split(results: dict[str, ProblemResult]) -> Iterator[Group]:
    """Divide results into groups.

    Each member is close to one and the same member, so that a chain of small steps joins no strangers.
    """
    ids = list(results)
    numbers = np.array([result.behaviour.numbers for result in results.values() if result.behaviour])
    sizes = numbers.sum(axis=1)
    order = np.argsort(sizes, kind="stable")
    ends = np.searchsorted(sizes[order], sizes[order] * (1 + 2 * TOLERANCE), side="right")
    free = np.ones(len(ids), bool)
    for at, first in enumerate(order):
        if free[first]:
            near = order[at : ends[at]]
            alike = near[free[near] & (abs(numbers[near] - numbers[first]) <= _slack(numbers[first])).all(axis=1)]
            free[alike] = False
            members = [ids[index] for index in sorted(alike)]
            yield Group(members, results[members[0]])
