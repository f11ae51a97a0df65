r"""Kernels, on paper.

A kernel method searches a space of functions that may have infinitely many dimensions. This set shows why $n$ numbers
describe its answer, and how wrong that answer can be between the data.

A *kernel* $k$ is a symmetric function whose Gram matrices, $K_{ij} = k(x_i, x_j)$, are all positive semidefinite. Its
reproducing kernel Hilbert space $H$ holds each function $k(x, \cdot)$, and has
$\langle f, k(x, \cdot) \rangle = f(x)$ for every $f \in H$. Norms of functions are those of $H$. Given points
$x_1, \dots, x_n$, let $V$ be the span of the functions $k(x_i, \cdot)$.

**Theorem.** For any real targets and any $\lambda > 0$, the objective of *kernel ridge regression*,
$$J(f) = \frac1n \sum_i (f(x_i) - y_i)^2 + \lambda \|f\|^2,$$
has exactly one minimiser in $H$, and it lies in $V$. If $K$ is invertible and the targets are the values of an unknown
$f$ with $\|f\| \le 1$, then no method predicts $f(x)$ with a smaller worst-case error than the member of $V$ that
passes through the data.
"""

from typing import Any, Literal

import numpy as np

from grader import Answer, Case, Matrix, Rng, Vector, exercise, formula, problem, value, written

TARGETS = {"y": formula.vector("n"), "lam": (0, 100)}


@formula(points=2, symbols={"x": (-5, 5), "j": range(21), "sigma": (0.1, 10)})
def gaussian_feature() -> str:
    r"""On the real line, the Gaussian kernel $\exp(-(x - z)^2 / (2\sigma^2))$ with $\sigma > 0$ equals
    $\sum_{j \ge 0} \phi_j(x) \phi_j(z)$. Here $\phi_j(x) = c_j x^j g(x)$, for positive numbers $c_j$ and one positive
    function $g$. Find $\phi_j(x)$.
    """


@value()
def root_is_no_kernel() -> Matrix:
    r"""The square of a kernel is a kernel, but its square root need not be. Give a symmetric, positive semidefinite
    matrix with no negative entry, whose entrywise square root is not positive semidefinite.

    It may have up to 10 rows. Once the matrix is scaled so that its largest entry is 1, the root must have an
    eigenvalue of at most $-0.01$.
    """


@root_is_no_kernel.check(points=2)
def loses_definiteness(got: Matrix) -> None:
    """It is positive semidefinite, and its entrywise square root is not."""
    assert 1 <= got.shape[0] == got.shape[1] <= 10, "The matrix must be square, with 1 to 10 rows."
    assert np.isfinite(got).all() and got.min() >= 0, "The entries must be finite, and none may be negative."
    assert got.any(), "The zero matrix is its own square root."
    K = got / got.max()
    assert np.abs(K - K.T).max() <= 1e-6, "The matrix is not symmetric."
    least, least_of_root = np.linalg.eigvalsh(K)[0], np.linalg.eigvalsh(np.sqrt(K))[0]
    assert least >= -1e-6, f"The scaled matrix itself has the negative eigenvalue {least:.3g}."
    assert least_of_root <= -0.01, f"The root's least eigenvalue is {least_of_root:.3g}, but must be at most -0.01."


kernels = exercise(
    "What is a kernel?",
    r"""An inner product of features is always a kernel. One Gram matrix with a negative eigenvalue shows that a
    function is not.
    """,
    parts=[gaussian_feature, root_is_no_kernel],
)


@formula(points=1, symbols={"K": formula.matrix("n", "n", "positive definite"), **TARGETS})
def coefficients() -> str:
    r"""Let $K$ be invertible. Find the vector $c$ for which $\sum_i c_i k(x_i, \cdot)$ minimises $J$ over $V$."""


@formula(points=2, symbols={"K": formula.matrix("n", "n", "positive definite"), **TARGETS})
def least_objective() -> str:
    r"""Let $K$ be invertible. Find the least value of $J$ over $V$."""


@formula(points=2, symbols={"r": (-1, 1), "lam": (0, 100)})
def opposite_labels() -> str:
    r"""Let $n = 2$, $k(x_1, x_1) = k(x_2, x_2) = 1$ and $k(x_1, x_2) = r$, with $|r| < 1$. The targets are $1$ and
    $-1$. Find the squared norm $\|f\|^2$ of the minimiser of $J$ over $V$.
    """


@written(points=4)
def representer() -> str:
    r"""Prove that $J$ has exactly one minimiser in $H$, and that it lies in $V$. Do not assume that $K$ is
    invertible, or that a minimiser exists.
    """


regression = exercise(
    "Kernel ridge regression",
    r"""The vector $y$ holds the $n$ targets, and $\lambda > 0$. The loss in $J$ is a mean, and not a sum.""",
    parts=[coefficients, least_objective, opposite_labels, representer],
)


@formula(
    points=1,
    symbols={"K": formula.matrix("n", "n", "positive definite"), "v": formula.vector("n"), "a": (0, 100)},
    where=["v' K^{-1} v <= a"],
)
def squared_distance() -> str:
    r"""Find $P(x)^2$ in terms of $K$, the number $a = k(x, x)$ and the vector $v$ with entries $v_i = k(x_i, x)$."""


@written(points=3)
def optimal_recovery() -> str:
    r"""Let $y_i = f(x_i)$ for some $f$ with $\|f\| \le 1$. Prove that $|f(x) - s(x)| \le P(x)$. Then let $f$ range
    over the whole unit ball, so that $y$ varies with it. Prove that every rule that predicts $f(x)$ as a function of
    $y$ errs by at least $P(x)$ for some $f$.
    """


def scattered(rng: Rng, size: int) -> Case:
    """The points are unsorted. The third case is far from zero, the fourth kernel is narrow and the fifth is wide."""
    x = rng.permutation(rng.uniform(0.3, 1, size=size).cumsum()) + (100 if size == 3 else -2)
    t = np.append(rng.uniform(x.min() - 1, x.max() + 1, size=size + 5), [x[0], x.max() + 0.5, x.min() - 0.5])
    sigma = rng.uniform(*{4: (0.1, 0.2), 5: (10, 20)}.get(size, (0.4, 0.8)))
    return dict(x=x, y=rng.normal(size=size) + 1, t=t, sigma=sigma)


@problem(points=2, inputs=scattered)
def interpolate(x: Vector, y: Vector, t: Vector, sigma: float) -> Vector:
    r"""Return the values of $s$ at the points `t`, for the Laplace kernel $k(x, z) = \exp(-|x - z| / \sigma)$ on the
    real line, with $\sigma > 0$. The points `x` are distinct, and in any order.
    """


@interpolate.plot
def bandwidths(ax: Any, interpolate: Answer) -> None:
    """The interpolant of five points, for three bandwidths."""
    x, y, t = np.array([0.0, 1, 3, 4, 6]), np.array([1.0, 3, 2, -1, 2]), np.linspace(0, 6, 241)
    for sigma in (0.1, 0.5, 2.0):
        ax.plot(t, interpolate(x, y, t, sigma), label=f"your interpolant at σ = {sigma}")
    ax.plot(x, y, "ko")
    ax.set(xlabel="x", ylabel="s(x)")
    ax.legend()


@value(points=1)
def wide_limit() -> Literal["constant", "staircase", "piecewise linear", "cubic spline", "polynomial"]:
    r"""Run `interpolate` with larger and larger $\sigma$. Between the first and the last point, what does $s$ tend
    to?
    """


interpolation = exercise(
    "Between the data",
    r"""Let $K$ be invertible, so that exactly one $s \in V$ has $s(x_i) = y_i$ for every $i$. For a new point $x$, let
    $P(x)$ be the distance in $H$ from $k(x, \cdot)$ to $V$.
    """,
    parts=[squared_distance, optimal_recovery, interpolate, wide_limit],
)
