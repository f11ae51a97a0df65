r"""Double descent, on paper.

This set derives the exact risk of least squares on Gaussian features, on both sides of the point at which it begins to
fit its data exactly.

The truth is $y = \langle w, x \rangle + \xi$, where $x \sim N(0, I_d)$, and the noise $\xi \sim N(0, \sigma^2)$ is
independent of $x$. The sample is $n$ independent examples, each with its own noise. Their inputs are the rows of $X$,
and from now on $y$ is the vector of their targets.

The *minimum-norm fit* to a matrix $A$ is $A^+ y$, where $A^+$ is the pseudoinverse. The *model of size $p$* is that fit
to the first $p$ columns of $X$, with zeros for the other $d - p$ weights. The *excess risk* of weights $\hat w$, which
is their expected squared error on a new point less that of $w$, is $\|\hat w - w\|^2$. Let $R(p)$ be its expectation
over the inputs and the noise, for the model of size $p$.

**Theorem.** Let $n \ge 2$ and $d \ge n + 2$, and let every weight have $w_j^2 = r^2/d$, with $r > 0$. Then $R(p)$ rises
strictly for $0 \le p \le n - 2$, and falls strictly for $n + 2 \le p \le d$. If the noise is weak enough, the largest
model, which fits even the noise exactly, beats every model with $p \le n - 2$.
"""

from typing import Any, Literal

import numpy as np

from grader import Answer, Case, Matrix, Rng, Vector, exercise, formula, problem, value, written

MODEL = {"n": range(2, 100), "p": range(200), "d": range(4, 200), "r": (0, 10), "sigma": (0, 10)}


@formula(
    points=2,
    symbols={"X": formula.matrix("n", "d", rank="k"), "w": formula.vector("d"), "sigma": (0, 10)},
)
def risk_given_inputs() -> str:
    r"""Find the expectation of $\|X^+ y - w\|^2$ over the noise. The matrix $X$ may have any shape and any rank $k$."""


def mean_risk(X: Matrix, w: Vector) -> float:
    """Only the mean and the covariance of the noise matter, so 2n draws that match them give the risk exactly."""
    noises = np.sqrt(len(X)) * np.vstack([np.eye(len(X)), -np.eye(len(X))])
    fits = np.linalg.lstsq(X, (X @ w + noises).T, rcond=1e-9)[0].T
    return float(np.square(fits - w).sum(axis=1).mean())


@value()
def harmful_example() -> tuple[Matrix, Vector]:
    r"""More data can hurt. Give a pair $(X, w)$ for which that expectation, at $\sigma = 1$, is at least ten times what
    it is without the last row of $X$.

    The matrix may have 2 to 10 rows and up to 10 columns. So that rounding decides nothing, its rows must be linearly
    independent, with every singular value between 0.001 and 1,000, and no entry of $w$ may exceed 1,000 in size.
    """


@harmful_example.check(points=2)
def raises_the_risk(got: tuple[Matrix, Vector]) -> None:
    """The last row multiplies the risk by at least ten."""
    X, w = got
    assert 2 <= X.shape[0] <= X.shape[1] <= 10, "X needs 2 to 10 columns, and from 2 rows to as many as it has columns."
    assert len(w) == X.shape[1], "w needs an entry for each column of X."
    assert np.isfinite(X).all() and np.abs(w).max() <= 1000, "X must be finite, and w must lie within ±1,000."
    largest, *_, least = np.linalg.svd(X, compute_uv=False)
    assert least >= 0.000999 and largest <= 1001, "The singular values of X must lie between 0.001 and 1,000."
    ratio = mean_risk(X, w) / mean_risk(X[:-1], w)
    assert ratio >= 10 - 1e-5, f"The last row multiplies the risk by {ratio:.6g}, and not by at least 10."


fixed = exercise(
    "Fixed inputs",
    r"""Here $X$, of shape $(n, d)$, and $w$ are fixed and arbitrary, and all $d$ columns are fitted. Only the noise in
    $y$ is random.
    """,
    parts=[risk_given_inputs, harmful_example],
)


@formula(points=1, symbols={"m": range(3, 200), "k": range(1, 198)}, where=["k <= m - 2"])
def inverse_trace() -> str:
    r"""Let $G$ have shape $(m, k)$, with $m \ge k + 2$. Find the expected trace of $(G^\top G)^{-1}$.

    You may use two facts. Diagonal entry $j$ of that inverse is one over the squared distance from column $j$ to the
    span of the other columns. A chi-squared variable $Q$ with $\nu \ge 3$ degrees of freedom has
    $\mathbb E [1/Q] = 1/(\nu - 2)$.
    """


@written(points=3)
def random_projection() -> str:
    r"""Let $G$ have shape $(n, p)$, with $p \ge n$, so that it has rank $n$ almost surely. For a fixed vector $u$, find
    the expectation of $\|u - G^+ G u\|^2$, and prove that you are right.
    """


gaussian = exercise(
    "Gaussian matrices",
    r"""The entries of $G$ are independent standard normals.""",
    parts=[inverse_trace, random_projection],
)


@formula(points=2, symbols=MODEL, where=["p <= n - 2", "d >= n + 2"])
def small_models() -> str:
    r"""Find $R(p)$ for $0 \le p \le n - 2$."""


@formula(points=2, symbols=MODEL, where=["n + 2 <= p", "p <= d"])
def large_models() -> str:
    r"""Find $R(p)$ for $n + 2 \le p \le d$."""


@formula(points=1, symbols={name: MODEL[name] for name in ("n", "d", "r")}, where=["d >= n + 2"])
def critical_noise() -> str:
    r"""At what noise variance $\sigma^2$ is $R(d)$ equal to $R(0)$?"""


@written(points=4)
def two_slopes() -> str:
    r"""Derive `small_models` and `large_models` from the earlier exercises, and prove the theorem."""


curve = exercise(
    "The risk curve",
    r"""Assume the hypotheses of the theorem, so that $\|w\| = r$. To the model of size $p$, the features that it leaves
    out look like more noise. Their weights also count towards its risk.
    """,
    parts=[small_models, large_models, critical_noise, two_slopes],
)


def well_conditioned(rng: Rng, n: int, d: int) -> Matrix:
    """A Gaussian matrix whose first m rows have a condition number of at most 100, for every m."""
    while True:
        X = rng.normal(size=(n, d))
        if all(np.linalg.cond(X[:m]) <= 100 for m in range(1, n + 1)):
            return X


def growing_samples(rng: Rng, size: int) -> Case:
    """Every third matrix is wide. The fourth has small entries, and the fifth case has no noise."""
    n, d = (size, size + 3) if size % 3 == 0 else (2 * size + 2, size + 1)
    unit = 1e-4 if size == 4 else 1
    X, w = well_conditioned(rng, n, d), rng.normal(size=d)
    return dict(X=unit * X, y=unit * (X @ w + (size != 5) * rng.normal(size=n)), w=w)


NEARLY_SINGULAR = dict(X=np.diag([1, 0.0008]), y=np.array([1.5, 0.5]), w=np.array([1.0, -2]))
"""A small singular value makes the peak. The matrix is diagonal, so that rounding does no harm."""


@problem(points=2, inputs=growing_samples, examples=[NEARLY_SINGULAR])
def learning_curve(X: Matrix, y: Vector, w: Vector) -> Vector:
    r"""Return the excess risk of the minimum-norm fit to the first $m$ rows of `X` and `y`, for $m = 1, \dots, n$, with
    shape $(n,)$. Each of these matrices has full rank.
    """


@learning_curve.plot
def more_data(ax: Any, learning_curve: Answer, rng: Rng) -> None:
    """The median of 15 learning curves, for 20 features and weights of norm 1."""
    w, samples = np.full(20, 20**-0.5), rng.normal(size=(15, 40, 20))
    for sigma in (0.5, 0.2):
        curves = [learning_curve(X, X @ w + sigma * rng.normal(size=40), w) for X in samples]
        ax.semilogy(np.arange(1, 41), np.median(curves, axis=0), label=f"your risk at σ = {sigma}")
    ax.set(xlabel="examples m", ylabel="excess risk")
    ax.legend()


@value(points=1)
def without_noise() -> Literal["stays as high", "is lower but remains", "moves to fewer examples", "disappears"]:
    r"""Run `learning_curve` on Gaussian inputs, first with noise and then with none at all. What happens to the peak
    of this curve? Afterwards, consider whether the same happens to the peak of $R(p)$ when $\sigma = 0$.
    """


samples = exercise(
    "More examples",
    r"""Now all $d$ features are fitted, and it is the sample that grows.""",
    parts=[learning_curve, without_noise],
)
