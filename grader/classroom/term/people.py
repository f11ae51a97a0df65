"""Recognises one person in several graded folders, whose ids for that person may differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from grader.classroom.roster import fold, name_key, run_together


class Appearance(NamedTuple):
    """What one folder knows of one person. The members of a team that has a single id share a `student`."""

    folder: int
    """The folder's place in the term."""
    student: str
    """The id in that folder."""
    name: str
    keys: tuple[str, ...] = ()
    """Logins, email addresses and student numbers."""
    account: tuple[str, str] | None = None
    """The platform and its id for the person, if it keeps that id from one assignment to the next."""
    on_roster: bool = False
    absent: bool = False


@dataclass(eq=False)
class Person:
    appearances: list[Appearance] = field(default_factory=list)
    by_name: bool = False
    """Only the name says that all the appearances are this person's."""
    unclear: bool = False
    """Some work may be this person's or a namesake's, or one folder has this person twice."""

    @property
    def students(self) -> dict[int, str]:
        """Return the person's id in each folder. Where they are listed as absent and also handed in, the work wins."""
        absent_first = sorted(self.appearances, key=lambda appearance: not appearance.absent)
        return {appearance.folder: appearance.student for appearance in absent_first}

    @property
    def name(self) -> str:
        return self._best().name

    @property
    def id(self) -> str:
        """Return what staff are most likely to know the person by."""
        best = self._best()
        accounts = (appearance.account[1] for appearance in self.appearances if appearance.account)
        return next(accounts, best.keys[0] if best.keys else best.name)

    def _best(self) -> Appearance:
        return max(self.appearances, key=lambda appearance: (appearance.on_roster, bool(appearance.keys)))


def find_people(appearances: Sequence[Appearance]) -> list[Person]:
    """Join the appearances that share an account or a key, and then those that share a name, if that is safe."""
    people = _People(appearances)
    for sharers in _by_key(appearances):
        people.join(people.of(sharers))
    for namesakes in _by_name(appearances):
        found = people.of(namesakes)
        traits = {_traits(person) for person in found}
        could_be_one = [first.isdisjoint(second) for first, second in combinations(traits, 2)]
        if could_be_one and all(could_be_one) and len(traits) == len(found):
            people.join(found).by_name = True
        elif any(could_be_one):
            for person in found:
                person.unclear = True
    everyone = people.of(appearances)
    for person in everyone:
        work = {(each.folder, each.student) for each in person.appearances if not each.absent}
        person.unclear |= len(work) > len({folder for folder, _ in work})
    return everyone


class _People:
    """Starts with one person for each appearance."""

    def __init__(self, appearances: Iterable[Appearance]) -> None:
        self._owner = {appearance: Person([appearance]) for appearance in appearances}

    def of(self, appearances: Iterable[Appearance]) -> list[Person]:
        return list(dict.fromkeys(self._owner[appearance] for appearance in appearances))

    def join(self, people: list[Person]) -> Person:
        first, *others = people
        for other in others:
            first.appearances += other.appearances
            first.unclear |= other.unclear
            self._owner.update(dict.fromkeys(other.appearances, first))
        return first


def _traits(person: Person) -> frozenset[tuple[str, object]]:
    """Return what two namesakes cannot both have if they are one person, given that they share no key."""
    traits: set[tuple[str, object]] = set()
    for appearance in person.appearances:
        traits.add(("a place in folder", appearance.folder))
        if appearance.account:
            traits.add(("an account on", appearance.account[0]))
        if any("@" in key for key in appearance.keys):
            traits.add(("an email address", None))
    return frozenset(traits)


def _by_key(appearances: Sequence[Appearance]) -> Iterable[list[Appearance]]:
    sharers: dict[object, list[Appearance]] = defaultdict(list)
    for appearance in appearances:
        for key in {*map(fold, appearance.keys), appearance.account} - {"", None}:
            sharers[key].append(appearance)
    for found in sharers.values():
        # A key that several people of one folder have, such as "n/a", identifies nobody.
        if max(Counter((each.folder, each.absent) for each in found).values()) == 1:
            yield found


def _by_name(appearances: Sequence[Appearance]) -> Iterable[list[Appearance]]:
    by_name = defaultdict(list)
    for appearance in appearances:
        by_name[appearance.name].append(appearance)
    namesakes: dict[str, list[Appearance]] = defaultdict(list)
    for name, found in by_name.items():
        namesakes[name_key(name)] += found
    # A download may run the parts of a name together, as in quillada.
    for name, found in by_name.items():
        for joined in run_together(name):
            if joined in namesakes:
                namesakes[joined] += found
    return namesakes.values()
