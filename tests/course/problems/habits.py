"""Values and checks as instructors write them."""

from collections.abc import Iterator
from datetime import date
from typing import TypedDict

import numpy as np
import pandas as pd
import pytest

from grader import Matrix, Settings, Vector, problem, value
from grader.checks import close, raises

settings = Settings(requires=["pandas"])


def sales(rng, size):
    days = pd.date_range("2026-01-01", periods=size + 3, tz="Europe/Berlin")
    shops = pd.Categorical(["north", "south", *rng.choice(["north", "south"], size + 1)])
    return dict(table=pd.DataFrame({"shop": shops, "amount": rng.uniform(1, 9, size + 3)}, index=days))


def vectors(rng, size):
    return dict(w=rng.normal(size=size + 1))


@problem(points=1, inputs=sales, cases=3)
def totals(table: pd.DataFrame) -> pd.Series:
    """Return each shop's total amount."""


@problem(points=1, inputs=sales, cases=3)
def best_day(table):
    """Return the time of the largest sale."""


@value(points=1)
def opening():
    """A DataFrame with the rows a and b, whose column `day` holds 1 and 2 May 2026, and `rent` 3 and nothing."""


@value(points=0)
def holiday() -> date:
    """Any day in December."""


@holiday.check(points=1)
def in_december(got):
    """It is in December."""
    return got.month == 12


@problem(points=1, inputs=vectors, examples=[dict(w=np.array([1, 2])), dict(w=[3, 4])], cases=2)
def halve(w: Vector) -> Vector:
    """Return half of w."""


@problem(points=1, inputs=vectors, cases=2)
def split(w: Vector) -> tuple[Vector, float]:
    """Return the direction and the length of w."""


@problem(points=1, inputs=lambda rng, size: dict(n=size + 1), cases=2)
def roots(n: int) -> list[tuple[int, float]]:
    """Return (k, the square root of k) for k from 1 to n."""


@problem(examples=[dict(start=3)])
def counter(start: int) -> Iterator[int]:
    """Count up for ever."""


@counter.check(points=1)
def counts(got, start):
    """It counts."""
    assert [next(got), next(iter(got))] == [start, start + 1]


@problem(points=1, examples=[dict(x=2.0), dict(x=3.0, shift=1.0), dict(x=1.0, slope=2.0, dtype=np.float32)])
def line(x: float, slope: float = 1.0, shift: float = 0.0, dtype=np.float64) -> float:
    """Return slope * x + shift, as a number of that dtype. Refuse a negative x with a ValueError."""


@line.check(points=1)
def by_keyword(line, x, slope):
    """It takes keywords."""
    close(line(x, shift=5, slope=slope, dtype=float), slope * x + 5.0)


@line.check(points=1)
def refuses(line):
    """It refuses a negative x."""
    with raises(ValueError):
        line(-1.0)
    with pytest.raises(ValueError, match="negative"):
        line(-2.0)


class Summary(TypedDict):
    outer: Matrix
    gap: float


@problem(points={"outer": 1, "gap": 2}, inputs=lambda rng, size: dict(expected=rng.normal(size=size + 3)), cases=2)
def summary(expected: Vector) -> Summary:
    """Return the outer product with itself, and the range."""


@problem()
class Scaler:
    """Multiplies by its attribute k."""

    def __init__(self): ...

    def apply(self, x: float) -> float:
        """Return k x."""


@Scaler.check(points=1)
def obeys(got):
    """It uses k as it is now."""
    got.k = 5
    assert got.apply(2) == 10 and not hasattr(got, "bias")


@problem(inputs=vectors, cases=3)
def centre(w: Vector) -> None:
    """Subtract the mean from w, in place."""


@centre.check(points=1)
def in_place(centre, w):
    """It changes its argument."""
    close(centre.observe(w=w).arguments["w"], w - w.mean())


def training(rng, size):
    X = rng.normal(size=(40 + size, 3))
    return dict(X=X, y=X @ [1.0, -2.0, 3.0])


@problem(inputs=training, cases=3)
def fit(X: Matrix, y: Vector) -> Vector:
    """Return weights that predict well."""


@fit.check(points=1)
def held_out(got):
    """It predicts data that it has not seen."""
    test = training(np.random.default_rng(0), 20)
    close(test["X"] @ got, test["y"], tolerance=0.05)
