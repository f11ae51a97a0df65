"""Students whose answers to a problem go wrong in the same way, however their code looks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from grader.base.results import ProblemResult
from grader.classroom.marks import Marks
from grader.classroom.records import AS_A_GROUP, Entry, Mark

TOLERANCE = 1e-3
"""Wide enough for float32 and for another order of sums."""


@dataclass(frozen=True, eq=False)
class Group:
    members: list[str]
    result: ProblemResult
    """The first member's. All have its score and its failing checks."""

    @property
    def title(self) -> str:
        if self.result.mistake:
            return spelt(self.result.mistake)
        message = next((check.message for check in self.result.failures), "Wrong outputs")
        return message.removeprefix("Your code raised ").replace("`", "")


class Standing(NamedTuple):
    """How a group is marked so far."""

    mark: Mark | None
    own: list[Marks]
    """Members with another mark: given to them alone, to their earlier work, or to an earlier group."""
    unmarked: int


def standing(rows: list[Marks], problem: str) -> Standing:
    marked = [(row, replace(row.entry.marks[problem], digest="")) for row in rows if problem in row.entry.marks]
    shared = Counter(mark for row, mark in marked if mark.reason == AS_A_GROUP and problem not in row.stale)
    common = max(shared, key=shared.__getitem__, default=None)
    own = [row for row, mark in marked if mark != common or problem in row.stale]
    return Standing(common, own, len(rows) - len(marked))


def spelt(mistake: str) -> str:
    return mistake[:1].upper() + mistake[1:].replace("_", " ")


def grouped(entries: Iterable[Entry], problem: str) -> list[Group]:
    """Largest first."""
    kinds: dict[object, dict[str, ProblemResult]] = defaultdict(dict)
    for entry in entries:
        if (result := entry.result.problems.get(problem)) and result.behaviour:
            kinds[_kind(result)][entry.student.id] = result
    groups = [group for results in kinds.values() for group in _split(results)]
    return sorted(groups, key=lambda group: (-len(group.members), group.members[0]))


def _kind(result: ProblemResult) -> object:
    """What must be equal. Where no numbers came back, or the right ones did, only the messages tell faults apart."""
    assert result.behaviour
    numbers = result.behaviour.numbers
    failures = tuple((c.name, c.score, c.message if c.secret or not numbers else "") for c in result.failures)
    return result.behaviour.shape, len(numbers), result.mistake, result.score, failures


def _split(results: dict[str, ProblemResult]) -> Iterator[Group]:
    """Each member is close to one and the same member, so that a chain of small steps joins no strangers."""
    ids = list(results)
    numbers = np.array([result.behaviour.numbers for result in results.values() if result.behaviour])
    sizes = numbers.sum(axis=1)
    order = np.argsort(sizes, kind="stable")
    ends = np.searchsorted(sizes[order], sizes[order] * (1 + 2 * TOLERANCE), side="right")
    free = np.ones(len(ids), bool)
    for at, first in enumerate(order):
        if free[first]:
            near = order[at : ends[at]]
            slack = TOLERANCE * np.maximum(numbers[first], TOLERANCE * numbers[first].max(initial=0))
            alike = near[free[near] & (abs(numbers[near] - numbers[first]) <= slack).all(axis=1)]
            free[alike] = False
            members = [ids[index] for index in sorted(alike)]
            yield Group(members, results[members[0]])
