"""100 MB in and 100 MB out as lists of uint8 arrays, on two public cases and two secret ones."""

import numpy as np

from grader import Array, Case, Rng, problem


def images(rng: Rng, size: int) -> Case:
    return dict(X=[rng.integers(256, size=(1000, 1000), dtype=np.uint8) for _ in range(100)])


@problem(points=1, inputs=images, cases=2)
def negatives(X: list[Array]) -> list[Array]:
    """Return the negative of each image, transposed."""
