"""Pairs of students whose graded code is too alike for chance, and those who resemble the reference.

This only reads the gradebook.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import log2
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grader.classroom.gradebook import Gradebook
from grader.classroom.records import StudentRecord
from grader.review.clusters import Group, grouped
from grader.review.listing import Spot
from grader.review.materials import Materials
from grader.review.run_weights import RunWeights
from grader.review.token_runs import Passage, TokenRuns, lines_in, passages_of, runs_of
from grader.submissions.excerpts import Excerpt

FEWEST_STUDENTS = 100
"""A smaller class needs as much evidence as one of this size, because it shows less of what is ordinary."""
MARGIN = 1
"""The bits that the same code needs, beyond those at which chance would give one such pair in the class."""
MARGIN_IF_CHANGED = 25
"""Code that differs needs more, because there are many ways to agree in part."""
MARGIN_IF_SHORT = 16
"""Short code needs up to this much more, because strangers so often agree on all of it."""
LONG = 150
"""The runs from which code is no longer short."""
COST_OF_DIFFERENCE = 0.5
"""What each bit that a pair does not share takes from the evidence."""
LEAST_SHARE = 0.5
BITS_OF_SPELLING = 0.15
RUNS_OF_GIVEN_NAMES = 60
"""Where two students also chose all the same names, each run past this many adds those bits."""
LEAST_REFERENCE_RUNS = 45
LEAST_REFERENCE_SHARE = 0.7


class Pair(NamedTuple):
    share: float
    """The part of the code that is shared, of the student who has less or of the reference."""
    first: str
    second: str | None
    """It is None for the reference."""
    same: bool = False
    """The code differs at most in names, strings, comments, layout and order."""
    mistakes: tuple[str, ...] = ()
    """The problems that both get wrong in the same way."""


@dataclass
class Version:
    """Code that is the same once it is reduced to tokens."""

    runs: TokenRuns
    owners: dict[tuple[str, str], str] = field(default_factory=dict)
    """One student of each team that handed it in."""


class Similarity:
    def __init__(self, folder: Path, entries: Collection[StudentRecord], materials: Materials) -> None:
        self._starter = runs_of(passages_of(materials.starter)).hashes
        self._spellings: dict[str, int] = {}
        versions = self._versions(folder, entries, materials)
        self._size = sum(len(version.owners) for version in versions)
        self._groups = _groups_by_student(entries)
        self._evidence = RunWeights([each.runs for each in versions], [len(each.owners) for each in versions])
        self.pairs = sorted(
            [*self._same(versions), *self._changed(versions), *self._like(materials.reference, versions)],
            key=lambda pair: (-pair.share, not pair.same, -len(pair.mistakes), pair.first, pair.second or ""),
        )

    def matched(self, ours: list[Excerpt], theirs: list[Excerpt], *, idiom: bool) -> set[Spot]:
        """Return those of our lines that they have too. With `idiom`, the lines that many students have count."""
        shared = self._own_runs(passages_of(theirs))
        return lines_in(passages_of(ours), (shared if idiom else shared.without(self._evidence.idiom)).hashes)

    def shared_mistakes(self, first: str, second: str) -> dict[str, Group]:
        """Return the group of each problem that two students get wrong in the same way."""
        theirs = self._groups.get(second, {})
        return {name: group for name, group in self._groups.get(first, {}).items() if theirs.get(name) is group}

    def _own_runs(self, passages: list[Passage]) -> TokenRuns:
        return runs_of(passages).without(self._starter)

    def _versions(self, folder: Path, entries: Collection[StudentRecord], materials: Materials) -> list[Version]:
        by_digest = defaultdict(list)
        for entry in entries:
            by_digest[entry.digest].append(entry)
        versions: dict[int, Version] = {}
        with Gradebook(folder) as book:
            for digest, holders in by_digest.items():
                code = materials.graded_code(book.files(digest))
                runs = self._own_runs(passages := passages_of(code))
                version = versions.setdefault(hash(runs.hashes.tobytes()), Version(runs))
                for entry in holders:
                    version.owners.setdefault((entry.team, "" if entry.team else entry.student.id), entry.student.id)
                self._spellings |= dict.fromkeys((each.student.id for each in holders), _spelling(code, passages))
        return [version for version in versions.values() if len(version.runs.hashes)]

    def _same(self, versions: list[Version]) -> Iterator[Pair]:
        """Pair each owner of a version with an earlier one, and not with all of them."""
        for at, version in enumerate(versions):
            length = len(version.runs.hashes)
            margin = MARGIN + MARGIN_IF_SHORT * max(0, 1 - length / LONG)
            first, *others = version.owners.values()
            first_to_spell = {self._spellings[first]: first}
            for student in others:
                twin = first_to_spell.setdefault(self._spellings[student], student)
                partner = first if twin == student else twin
                of_names = 0 if twin == student else BITS_OF_SPELLING * max(0, length - RUNS_OF_GIVEN_NAMES)
                if self._is_unlikely(self._evidence.overlap(at, at).shared + of_names, partner, student, margin):
                    yield self._pair(1.0, partner, student, same=True)

    def _changed(self, versions: list[Version]) -> Iterator[Pair]:
        for one, other in self._evidence.candidates():
            if (overlap := self._evidence.overlap(one, other)).share < LEAST_SHARE:
                continue
            ours, theirs = versions[one].owners, versions[other].owners
            students = next(((ours[a], theirs[b]) for a, b in product(ours, theirs) if a != b), None)
            of_code = overlap.shared - COST_OF_DIFFERENCE * (overlap.possible - overlap.shared)
            if students and self._is_unlikely(of_code, *students, MARGIN_IF_CHANGED):
                yield self._pair(overlap.share, *students)

    def _like(self, reference: list[Excerpt], versions: list[Version]) -> Iterator[Pair]:
        """Yield a pair for each version that resembles the reference.

        Every run counts alike here, or a solution that has leaked to half the class would pass for an idiom.
        """
        runs = self._own_runs(passages_of(reference)).hashes
        for version in versions:
            shared = len(np.intersect1d(version.runs.hashes, runs, assume_unique=True))
            if shared >= max(LEAST_REFERENCE_RUNS, LEAST_REFERENCE_SHARE * len(runs)):
                yield from (Pair(shared / len(runs), student, None) for student in version.owners.values())

    def _is_unlikely(self, of_code: float, first: str, second: str, margin: float) -> bool:
        """Shared mistakes give at most a third of the evidence, since one slip can spoil many answers."""
        needed = log2(max(self._size, FEWEST_STUDENTS) ** 2 / 2) + margin
        groups = self.shared_mistakes(first, second).values()
        of_mistakes = sum(log2(max(self._size / len(group.members), 1)) for group in groups)
        return of_code + min(of_mistakes, needed / 3) >= needed

    def _pair(self, share: float, first: str, second: str, same: bool = False) -> Pair:
        return Pair(share, first, second, same, tuple(self.shared_mistakes(first, second)))


def _groups_by_student(entries: Collection[StudentRecord]) -> dict[str, dict[str, Group]]:
    """Return each student's group on each problem that they tried and got wrong."""
    found: dict[str, dict[str, Group]] = defaultdict(dict)
    for problem in dict.fromkeys(name for entry in entries for name in entry.result.problems):
        for group in grouped(entries, problem):
            for student in () if group.result.absent else group.members:
                found[student][problem] = group
    return found


def _spelling(code: list[Excerpt], passages: list[Passage]) -> int:
    """Return a hash of the lines as they were typed, apart from their spaces."""
    texts = {(cell.file, cell.number): cell.text.split("\n") for cell, _ in code}
    spots = {token.spot for passage in passages for token in passage}
    return hash(frozenset("".join(texts[file, cell][at - 1].split()) for file, cell, at in spots))
