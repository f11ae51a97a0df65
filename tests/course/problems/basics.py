"""A small set with one problem for each thing that the judge does."""

from collections.abc import Callable

import numpy as np

from grader import Limits, Matrix, Settings, Vector, oracle, problem

settings = Settings(limits=Limits(loading=2, memory_mb=200, reply_mb=2, disk_mb=4))


def matrices(rng, size):
    short, long = size + 1, size + 3
    return dict(X=rng.normal(1, size=(long, short) if size % 2 else (short, long)))


def vectors(rng, size):
    return dict(x=rng.normal(size=size + 2))


def slope(w: Vector, centre):
    return w - centre


def bowls(rng, size):
    return dict(grad=oracle(slope, centre=rng.normal(size=3), budget=20), w0=rng.normal(size=3), steps=size)


@problem(points=2, inputs=matrices)
def means(X: Matrix) -> Vector:
    """The mean of each column."""


@means.check(points=1, cases=2)
def scales(means, X):
    """Doubling the data doubles the means."""
    assert np.allclose(means(2 * X), 2 * means(X), atol=1e-4)


SHORTCUTS = ["numpy.linalg.pinv", "numpy.cov", "numpy.polynomial.Polynomial.fit", "numpy.since_removed", "sklearn"]


@problem(points=2, inputs=matrices, builds_on=[means], forbid=SHORTCUTS)
def centred(X: Matrix) -> Matrix:
    """X less its column means."""


@problem(points={"least": 1, "greatest": 1}, inputs=vectors)
def extremes(x: Vector) -> tuple[float, float]:
    """The least entry and the greatest."""


@problem(points=2, inputs=bowls)
def descend(grad: Callable[[Vector], Vector], w0: Vector, steps: int) -> Vector:
    """w after `steps` updates w <- w - grad(w) / 10."""


@problem(inputs=vectors, cases=3)
def noise(x: Vector) -> Vector:
    """Any random numbers, one for each entry of x."""


@noise.check(points=1)
def varies(noise, x):
    """Two calls differ."""
    first, second = noise(x), noise(x)
    assert first.shape == x.shape
    assert (first != second).all()
