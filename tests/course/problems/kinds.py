"""One problem of each kind."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from grader import Settings, Vector, borrow, problem, value, written
from grader.checks import close

settings = Settings(files=["table.txt", "given.py"])

means = borrow("basics.py", "means", points=6)
ridge = borrow("ridge", "ridge", points=2)


def vectors(rng, size):
    return dict(x=rng.normal(size=size + 2))


@problem(inputs=vectors, file="pkg/layers.py")
class Shift:
    """Adds x to whatever it is applied to, and counts how often in `uses`."""

    uses: int

    def __init__(self, x: Vector): ...

    def apply(self, v: Vector) -> Vector:
        """Return v + x."""


@Shift.check(points=2)
def shifts(got, x):
    """It adds x, and counts."""
    close(got.apply(x), 2 * x)
    assert got.uses == 1


@problem(inputs=vectors)
def scaler(x: Vector) -> Callable[[float], Vector]:
    """The function that takes c to c x. Leave x unchanged, and write no loop."""


@scaler.check(points=1)
def scales(scaler, student, x):
    """It scales, also when passed to `twice`."""
    close(scaler(x)(3.0), 3 * x)
    close(student.twice(scaler(x)), 2 * x)


@scaler.check(points=1)
def leaves_its_argument(scaler, x):
    """x is unchanged."""
    seen = scaler.observe(x)
    close(seen.result(1.0), x)
    assert np.array_equal(seen.arguments["x"], x)


@scaler.check(points=1)
def no_loop(source):
    """There is no loop."""
    assert "for " not in source


def times(c: float, x):
    return c * x


@problem(inputs=vectors)
def twice(f) -> Vector:
    """f(2)."""


@twice.check(points=1)
def applies(twice, x):
    """It applies f to 2."""
    close(twice(lambda c: times(c, x)), 2 * x)


@problem(points=1, examples=[dict(row=0), dict(row=1), dict(row=2)])
def look_up(row: int) -> float:
    """That row of table.txt, times `given.FACTOR`."""


@value(points=1)
def threshold() -> float:
    """The ratio p/n at which the risk peaks."""


@value(points=1)
def regime() -> Literal["under", "over"]:
    """Which regime interpolates?"""


@written(points=3)
def proof():
    """Prove it."""
