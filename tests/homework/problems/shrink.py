"""Shrinkage.

A homework with parts, extra credit and measures.
"""

from typing import Literal

import numpy as np

from grader import Matrix, Measure, Vector, exercise, extra_credit, formula, problem, value, written
from grader.checks import at_most


def samples(rng, size):
    return dict(x=rng.normal(size=size + 2), lam=rng.uniform(0.5, 2))


@problem(points=2, inputs=samples)
def estimate(x: Vector, lam: float) -> float:
    r"""Return $\hat\mu$."""


@value(points=1)
def direction() -> Literal["towards zero", "away from zero"]:
    """Where does the penalty move an estimate?"""


@written(points=3)
def proof():
    r"""Prove that $\hat\mu$ minimises $\sum_i (x_i - m)^2 + \lambda m^2$."""


@formula(points=1, symbols={"n": range(1, 20), "lam": (0.1, 5)})
def variance():
    r"""Give the variance of $\hat\mu$."""


@extra_credit
@problem(points=1, inputs=samples)
def gap(x: Vector, lam: float) -> float:
    r"""Return $\bar x - \hat\mu$."""


shrinkage = exercise(
    "A shrunken mean",
    r"Let $x_1, \dots, x_n$ have variance 1, and let $\hat\mu = \sum_i x_i / (n + \lambda)$.",
    parts=[estimate, variance, proof, gap],
)


def regression(rng, size):
    X = rng.normal(size=(60, 3))
    y = X @ rng.uniform(1, 2, size=3) + 0.1 * rng.normal(size=60)
    return dict(X=X[:30], y=y[:30], X_new=X[30:], y_new=y[30:])


@problem(inputs=regression, cases=3)
def predict(X: Matrix, y: Vector, X_new: Matrix) -> Vector:
    """Fit a linear model, and predict the labels of `X_new`."""


@predict.check(points=3, measure=Measure("error", shown=True, best="lowest"))
def held_out(got, y_new, report):
    """Its mean squared error on new points is below 0.1."""
    error = np.mean((got - y_new) ** 2)
    report(error)
    at_most(error, 0.1, "The error")
