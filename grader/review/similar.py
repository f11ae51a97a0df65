"""Submissions that share unusual code, or resemble the reference. This only reads the gradebook.

copydetect reduces code to tokens without names, comments or layout, and hashes every run of them. Its own
detector then compares all pairs, so the pairs are found here instead, through an index of the rare hashes.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams
from numpy.typing import NDArray
from scipy import sparse

from grader.classroom.gradebook import Gradebook
from grader.classroom.records import StudentRecord
from grader.review.listing import Excerpt, Spot, bare, code_of, whole
from grader.review.materials import Materials
from grader.submissions import Cell, cells

RUN = 16
"""The characters of tokens that make one fingerprint: about a short line of code."""
LEAST_SHARED = 60
"""The fingerprints that a pair must share, which chance seldom gives."""
LEAST_VERBATIM = 150
"""The fingerprints, idiom included, from which two people no longer choose all the same names by chance."""
LEAST_SHARE = 0.5
LEAST_OF_REFERENCE = 0.7
MOST_LINES = 5000
BOILERPLATE = re.compile(r"\s*(import|from|def|class)\s")

Prints = NDArray[np.int64]
Passage = list[tuple[Spot, str]]
"""Lines that follow each other, with their tokens."""


class Pair(NamedTuple):
    share: float
    """Of the unusual code of the one that has less, or of the reference."""
    first: str
    second: str | None
    """None for the reference."""
    same: bool = False
    """The code differs at most in names, strings, comments and layout."""


@dataclass
class Version:
    """Code that is the same once reduced to tokens. It counts once, so thirty copies do not pass for an idiom."""

    prints: Prints
    owners: dict[tuple[str, str], str] = field(default_factory=dict)
    """One student of each team that handed it in."""
    spellings: dict[str, int] = field(default_factory=dict)
    """For each of them, a hash of those lines as they were typed."""


class Similarity:
    def __init__(self, folder: Path, entries: Iterable[StudentRecord], materials: Materials) -> None:
        self._given = {"".join(line.split()) for line in bare(materials.given)} - {""}
        self._starter = _prints(self._passages(whole([Cell("", None, materials.given)]), everything=True))
        self._reference = np.setdiff1d(_prints(self._passages(materials.reference)), self._starter)
        versions = self._versions(folder, entries)
        known, column, holders = np.unique(
            np.concatenate([self._starter[:0], *(v.prints for v in versions)]), return_inverse=True, return_counts=True
        )
        rare = holders <= np.clip(len(versions) // 10, 4, 20)
        self._common = np.union1d(known[~rare], self._starter)
        starts = np.cumsum([0, *(len(version.prints) for version in versions)])
        index = sparse.csr_array((rare[column].astype(np.int32), column, starts), (len(versions), len(known)))
        index.eliminate_zeros()
        self.pairs = sorted(
            [*_overlaps(versions, index), *self._like_reference(versions)],
            key=lambda pair: (-pair.share, not pair.same, pair.first, pair.second or ""),
        )

    def matched(self, ours: list[Excerpt], theirs: list[Excerpt], *, idiom: bool) -> set[Spot]:
        """Those of our lines that lie mostly in runs which they have too. With `idiom`, common runs count."""
        shared = np.setdiff1d(_prints(self._passages(theirs)), self._starter if idiom else self._common, True)
        spots = set()
        for passage in self._passages(ours):
            if len(hashes := _hashes(passage)):
                covered = np.convolve(np.isin(hashes, shared), np.ones(RUN)) > 0
                ends = np.cumsum([len(tokens) for _, tokens in passage])
                spots |= {spot for (spot, _), line in zip(passage, np.split(covered, ends)) if line.mean() > 0.5}
        return spots

    def _versions(self, folder: Path, entries: Iterable[StudentRecord]) -> list[Version]:
        versions: dict[str, Version] = {}
        with Gradebook(folder) as book:
            for entry in entries:
                passages = self._passages(code := code_of(cells(book.files(entry.digest))))
                key = "\n".join(sorted("".join(tokens for _, tokens in passage) for passage in passages))
                if key not in versions:
                    versions[key] = Version(np.setdiff1d(_prints(passages), self._starter, True))
                owner = (entry.team, "" if entry.team else entry.student.id)
                versions[key].owners.setdefault(owner, entry.student.id)
                versions[key].spellings[entry.student.id] = _spelling(code, passages)
        return list(versions.values())

    def _passages(self, excerpts: list[Excerpt], everything: bool = False) -> list[Passage]:
        """A line of the starter, an import or a heading ends a passage, so the order of answers does not matter."""
        passages: list[Passage] = []
        left = MOST_LINES
        for cell, wanted in excerpts:
            passages.append([])
            lines = bare(cell.text)[:left]
            left -= len(lines)
            for at, line in enumerate(lines, 1):
                if at not in wanted or BOILERPLATE.match(line) or not everything and self._is_given(line):
                    passages.append([])
                elif tokens := _tokens(line.strip()[:300]):
                    passages[-1].append(((cell.file, cell.number, at), tokens))
        return [passage for passage in passages if passage]

    def _is_given(self, line: str) -> bool:
        return "".join(line.split()) in self._given

    def _like_reference(self, versions: list[Version]) -> Iterator[Pair]:
        """Idiom counts here: a solution that has leaked to half the class would pass for it."""
        for version in versions:
            shared = len(np.intersect1d(version.prints, self._reference, True))
            if shared >= max(LEAST_SHARED, LEAST_OF_REFERENCE * len(self._reference)):
                yield from (Pair(shared / len(self._reference), id, None) for id in version.owners.values())


def _overlaps(versions: list[Version], index: sparse.csr_array) -> Iterator[Pair]:
    """No column of the index has more than a few rows, so this product grows with the class, not its square."""
    sizes = index.sum(axis=1)
    for version, size in zip(versions, sizes):
        if size >= LEAST_SHARED or len(version.prints) >= LEAST_VERBATIM:
            firsts: dict[int, str] = {}
            for id in version.owners.values():
                first = firsts.setdefault(0 if size >= LEAST_SHARED else version.spellings[id], id)
                if first != id:
                    yield Pair(1.0, first, id, same=True)
    common = sparse.triu(index @ index.T, 1)
    least = np.minimum(sizes[common.row], sizes[common.col])
    strong = common.data >= np.maximum(LEAST_SHARED, LEAST_SHARE * least)
    for one, other, share in zip(common.row[strong], common.col[strong], (common.data / least)[strong]):
        strangers = ((a, b) for a, b in product(versions[one].owners, versions[other].owners) if a != b)
        if found := next(strangers, None):
            yield Pair(float(share), versions[one].owners[found[0]], versions[other].owners[found[1]])


def _spelling(code: list[Excerpt], passages: list[Passage]) -> int:
    texts = {(cell.file, cell.number): cell.text.split("\n") for cell, _ in code}
    spots = (spot for passage in passages for spot, _ in passage)
    return hash(frozenset("".join(texts[file, cell][at - 1].split()) for file, cell, at in spots))


@lru_cache(2**16)
def _tokens(line: str) -> str:
    return filter_code(line, "", "python")[0] if line else ""


def _hashes(passage: Passage) -> Prints:
    return hashed_kgrams("".join(tokens for _, tokens in passage), RUN).astype(np.int64)


def _prints(passages: list[Passage]) -> Prints:
    return np.unique(np.concatenate([np.zeros(0, np.int64), *map(_hashes, passages)]))
