"""How unlikely it is that two people wrote the same code by chance, judged by what the rest of the class wrote.

Evidence is counted in bits: a choice that one student in eight makes is worth three. So a long series of ordinary
choices can weigh as much as one unusual passage.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from grader.review.token_runs import Hashes, TokenRuns

UNSEEN_CHANCE = 0.7
"""The chance that a stranger continues a run in the same way, where nobody else in the class has begun it."""
UNSEEN_WEIGHT = 0.3
"""The students for whom that guess counts, beside those who did begin the run."""
LEAST_RARE_RUNS = 20
"""Two versions that share this many rare runs are worth comparing."""
SKETCHES, SKETCH_SIZE, NEIGHBOURS = 12, 16, 2


class Overlap(NamedTuple):
    """The bits that two versions share, and the bits of the one that has fewer."""

    shared: float
    possible: float

    @property
    def share(self) -> float:
        return min(1.0, self.shared / self.possible) if self.possible else 0.0


class RunWeights:
    """Weighs the runs of a class's distinct versions of the code. `copies` says how often each was handed in."""

    def __init__(self, versions: Sequence[TokenRuns], copies: Sequence[int]) -> None:
        self._versions = versions
        # A version counts at most twice, so that thirty copies of it do not pass for an idiom.
        counts = np.minimum(copies, 2)
        self._runs, columns, holders = _holders([each.hashes for each in versions], counts)
        known, _, beginners = _holders([np.unique(each.openings) for each in versions], counts)
        openings = np.zeros_like(self._runs)
        openings[columns] = _joined([each.openings for each in versions])
        # The pair under suspicion holds the run too, and is no evidence of what strangers write.
        began, continued = np.maximum(beginners[np.searchsorted(known, openings)] - 2, 0), np.maximum(holders - 2, 0)
        self._bits = np.log2((began + UNSEEN_WEIGHT) / (continued + UNSEEN_WEIGHT * UNSEEN_CHANCE))
        self._is_rare = holders <= np.clip(len(versions) // 10, 4, 20)
        starts = np.cumsum([0, *(len(each.hashes) for each in versions)])
        self._index = sparse.csr_array(
            (np.ones(len(columns), np.int32), columns, starts), (len(versions), len(holders))
        )
        self._totals = self._index @ self._bits

    @property
    def idiom(self) -> Hashes:
        """The runs that many students have."""
        return self._runs[~self._is_rare]

    def overlap(self, one: int, other: int) -> Overlap:
        starts, columns = self._index.indptr, self._index.indices
        ours, theirs = (columns[starts[each] : starts[each + 1]] for each in (one, other))
        shared = self._bits[np.intersect1d(ours, theirs, assume_unique=True)].sum()
        return Overlap(float(shared), float(min(self._totals[one], self._totals[other])))

    def candidates(self) -> set[tuple[int, int]]:
        """Return the pairs of versions that are worth comparing. They grow with the class, and not with its square."""
        rare = self._index[:, self._is_rare]
        shared = sparse.triu(rare @ rare.T, 1)
        enough = shared.data >= LEAST_RARE_RUNS
        return {*zip(shared.row[enough].tolist(), shared.col[enough].tolist()), *self._nearly_equal()}

    def _nearly_equal(self) -> Iterator[tuple[int, int]]:
        """Sort the versions by MinHash sketches, so that those with nearly the same runs become neighbours."""
        filled = np.array([at for at, each in enumerate(self._versions) if len(each.hashes)], int)
        shuffles = np.random.default_rng(0).integers(2**63, size=(SKETCHES, SKETCH_SIZE, 1), dtype=np.int64) | 1
        for shuffle in shuffles if len(filled) else ():
            sketches = np.array([(shuffle * self._versions[at].hashes).min(axis=1) for at in filled])
            order = filled[np.lexsort(sketches.T)].tolist()
            for gap in range(1, NEIGHBOURS + 1):
                yield from ((min(pair), max(pair)) for pair in zip(order, order[gap:]))


def _holders(sets: list[Hashes], counts: NDArray[np.int64]) -> tuple[Hashes, NDArray[np.intp], NDArray[np.float64]]:
    """Return the distinct hashes, the place of each given hash among them, and how many students hold each."""
    known, places = np.unique(_joined(sets), return_inverse=True)
    weights = np.repeat(counts, [len(each) for each in sets]) if sets else None
    return known, places, np.bincount(places, weights, len(known)).astype(float)


def _joined(arrays: list[Hashes]) -> Hashes:
    return np.concatenate([np.zeros(0, np.int64), *arrays])
