r"""Ridge regression and the pseudoinverse.

A linear system may have no solution or infinitely many. This set follows three roads to the same choice
among them, the least-squares solution of least norm: a penalty that fades, the pseudoinverse, and gradient
descent from zero.

Throughout, $X$ and $A$ have shape $(n, d)$ with one sample in each row, and there is no intercept. They may be
of any shape and rank. Outside `pseudoinverse`, each singular value is either zero up to rounding or at
least $10^{-3}\sigma_{\max}$.
"""

from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Vector, problem
from grader.checks import approaches, close, converges

from ._matrices import with_spectrum
from ._runs import VERY_LONG, schedule

PINV = ["numpy.linalg.pinv", "scipy.linalg.pinv", "scipy.linalg.pinvh", "torch.linalg.pinv", "torch.pinverse"]
TINY = 2.0**-7
"""A unit in which a fixed penalty of a millionth shows, but a customary jitter does not."""
SPECIAL = [
    np.array([[1.0], [-2], [0.5]]),
    np.array([[2.0, -1, 0.5]]),
    np.array([[1.0, 2], [2, -2]]),
    np.array([[0.0, 0], [1, 2], [1, 2], [3, -1]]),
]
"""A single feature, a single sample, a symmetric matrix that is indefinite, and rows that are zero or repeat."""
SPECIAL_SYSTEMS = [dict(X=X, y=np.arange(1.0, len(X) + 1)) for X in SPECIAL]
EXACT_ZERO = dict(A=np.array([[0.0, 2, 0], [0, 0, 0]]), rcond=0.1)
"""Its second singular value is zero without any rounding."""
SWAMPED = dict(A=np.array([[1.0, 2], [2, -1], [0, 4]]) / 4096, delta=0.3)
"""Its singular values are small but not zero, and delta dwarfs them."""


def sides(rng: Rng, size: int) -> tuple[int, int]:
    """The matrix is tall for an odd size and wide for an even one, except that the eighth is square."""
    short = 2 + size // 2
    long = short if size == 8 else short + int(rng.integers(1, 2 + size // 2))
    return (long, short) if size % 2 else (short, long)


def plainly_ranked(A: Matrix) -> Matrix:
    """A, nudged until rounding leaves its zero singular values below every library's default cutoff.

    Otherwise `scipy.linalg.lstsq` inverts one of them in about one case of five hundred. Its LAPACK is not numpy's.
    """
    from scipy.linalg import lstsq

    nudged = (A * (1 + 1e-12 * k) for k in range(20))
    rank = np.linalg.matrix_rank(A, 1e-6)
    return next((B for B in nudged if lstsq(B, B[:, 0], cond=1e-16)[2] == rank), A)


def design(rng: Rng, size: int, narrow: bool = False, condition: float = 30) -> Matrix:
    """Every third matrix is rank-deficient, and so is the square one. The seventh has the given `condition` number.

    If `narrow`, the null space is at most a line.
    """
    n, d = sides(rng, size)
    rank = min(n, d) - (size % 3 == 0 or n == d)
    d = min(d, rank + 1) if narrow else d
    largest, least = rng.uniform(1.5, 3), 1 / condition if size == 7 else rng.uniform(0.25, 0.45)
    return plainly_ranked(with_spectrum(rng, n, d, largest * np.geomspace(1, least, rank)))


def regression(rng: Rng, size: int) -> Case:
    """The fourth penalty is heavy, and the seventh is faint. The eighth X is in tiny units."""
    X = design(rng, size)
    y = X @ rng.normal(size=X.shape[1]) + rng.normal(size=len(X))
    lam = rng.uniform(*{4: (20, 50), 7: (0.002, 0.004)}.get(size, (0.05, 0.8)))
    unit = TINY if size == 8 else 1
    return dict(X=unit * X, y=y, lam=unit**2 * lam)


def damped(rng: Rng, size: int, narrow: bool = False, small: float = 1) -> Case:
    """The fourth case is in large units. The seventh is in `small` ones, is ill-conditioned, and has a faint delta."""
    unit = {4: 32, 7: small}.get(size, 1)  # powers of two, which change no rounding
    A = unit * design(rng, size, narrow, condition=250)
    return dict(A=A, delta=unit**2 * rng.uniform(*((0.01, 0.015) if size == 7 else (0.1, 0.7))))


def narrowly_damped(rng: Rng, size: int) -> Case:
    """AᵀA with delta added to every entry is invertible, so that this mistake looks the same with any solver."""
    return damped(rng, size, narrow=True, small=1 / 16)


def graded_spectrum(rng: Rng, size: int) -> Case:
    """Singular values on both sides of the cutoff, at a scale that tells a relative cutoff from an absolute one."""
    n, d = sides(rng, size)
    rcond = rng.uniform(0.06, 0.1)
    last = [0.9 * rcond, 0.3 * rcond] if size == 7 else [(0.5, 0, 0.8 * rcond)[size % 3]]
    spectrum = np.append(np.geomspace(1, 1.1 * rcond, min(n, d) - len(last)), last)
    return dict(A=with_spectrum(rng, n, d, spectrum * (20 if size % 2 else 0.005)), rcond=rcond)


def rank_deficient(rng: Rng, size: int) -> Case:
    return dict(A=design(rng, 3 * size), rcond=1e-3)


def descent(rng: Rng, size: int) -> Case:
    """The second step is so long that the loss rises, and the fourth is nearly the longest that is stable.

    The fifth targets and weights are tiny. The eighth start is as large as the solution for its tiny X.
    """
    case = regression(rng, size)
    X = case["X"]
    step = rng.uniform(*{2: (4, 5), 4: (1.6, 1.9)}.get(size, (0.3, 0.9))) / norm(X, 2) ** 2
    steps = (1, 2, 0, 5, 9, VERY_LONG)[size % 6 - 1]
    unit = 1e-4 if size == 5 else 1
    w0 = unit * rng.normal(size=X.shape[1]) / (TINY if size == 8 else 1)
    return dict(X=X, y=unit * case["y"], w0=w0) | schedule(step, steps)


@problem(points=3, inputs=regression, examples=[case | dict(lam=0.3) for case in SPECIAL_SYSTEMS], cases=8)
def ridge(X: Matrix, y: Vector, lam: float) -> Vector:
    r"""Return the $w$, of shape $(d,)$, that minimises $\frac1n \|Xw-y\|^2 + \lambda \|w\|^2$, for `lam` $> 0$.

    The penalty makes the minimiser unique even when $d > n$.
    """


@ridge.check(points=1, cases=3)
def shrinks(ridge: Answer, X: Matrix, y: Vector, lam: float) -> None:
    """A larger penalty gives shorter weights."""
    assert norm(ridge(X, y, 10 * lam)) < norm(ridge(X, y, lam)), "Ten times the penalty gave weights no shorter."


@ridge.plot
def path(ax: Any, ridge: Answer, X: Matrix, y: Vector) -> None:
    """The ridge path closes on the pseudoinverse solution as the penalty fades."""
    lams = np.geomspace(1e-4, 100, 40)
    curves = ax.semilogx(lams, [ridge(X, y, lam) for lam in lams])
    curves[0].set_label("your weights")
    ax.legend()
    ax.set(xlabel=r"penalty $\lambda$", ylabel="weight")


@ridge.theory
def least_norm_weights(ax: Any, X: Matrix, y: Vector) -> None:
    limits = [ax.axhline(w, color=f"C{j}", ls=":") for j, w in enumerate(np.linalg.lstsq(X, y, rcond=1e-6)[0])]
    limits[0].set_label("theory: $X^+y$")


@problem(points=2, inputs=narrowly_damped, examples=[dict(A=A, delta=0.3) for A in SPECIAL], cases=8)
def ridge_operator(A: Matrix, delta: float) -> Matrix:
    r"""Return $(A^\top A + \delta I)^{-1} A^\top$, of shape $(d, n)$, for $\delta > 0$.

    It maps targets to ridge weights, and tends to the pseudoinverse $A^+$ as $\delta \to 0$, whatever the rank.
    """


@ridge_operator.check(points=1, inputs=damped, cases=3)
def tends_to_pseudoinverse(ridge_operator: Answer, pseudoinverse: Answer, A: Matrix) -> None:
    """It approaches the pseudoinverse as delta falls."""
    operators = [ridge_operator(A, delta * norm(A, 2) ** 2) for delta in (1, 0.1, 0.01, 0.001)]
    approaches(operators, pseudoinverse(A, 1e-4), tolerance=0.1)


@problem(
    points=3,
    inputs=graded_spectrum,
    examples=[
        dict(A=np.array([[0.0, 4], [1, 0], [0, 0]]), rcond=0.25),
        EXACT_ZERO,
        *(dict(A=A, rcond=0.1) for A in SPECIAL),
    ],
    cases=8,
    forbid=PINV,
)
def pseudoinverse(A: Matrix, rcond: float) -> Matrix:
    r"""Return the pseudoinverse $A^+$, of shape $(d, n)$, taking as zero each singular value that is at most
    `rcond` $\cdot\, \sigma_{\max}$.

    It inverts $A$ where that can be done and does nothing elsewhere. Build it yourself, say from the singular
    value decomposition: do not call a library's `pinv`.
    """


@pseudoinverse.check(points=1, inputs=rank_deficient, examples=[EXACT_ZERO], cases=2)
def penrose(got: Matrix, A: Matrix) -> None:
    """It meets the four Penrose conditions on a rank-deficient matrix."""
    assert got.shape == A.T.shape, f"The result should have shape {A.T.shape}, but has {got.shape}."
    close(A @ got @ A, A, what="A A⁺ A, which should be A,")
    close(got @ A @ got, got, what="A⁺ A A⁺, which should be A⁺,")
    close(A @ got, (A @ got).T, what="A A⁺, against its transpose,")
    close(got @ A, (got @ A).T, what="A⁺ A, against its transpose,")


@problem(points=2, inputs=damped, examples=[SWAMPED], cases=8, builds_on=[ridge_operator, pseudoinverse])
def limit_gap(A: Matrix, delta: float) -> float:
    r"""Return the spectral norm (the largest singular value) of `ridge_operator(A, delta)` $- A^+$.

    It measures how fast ridge reaches its limit: the least nonzero singular value of $A$ alone decides that.
    """


@limit_gap.check(points=1, cases=3)
def linear_in_delta(limit_gap: Answer, A: Matrix) -> None:
    """For small delta, the gap falls in proportion to delta."""
    deltas = np.array([0.02, 0.01, 0.005]) * norm(A, 2) ** 2
    converges(1 / deltas, [limit_gap(A, delta) for delta in deltas], power=1, slack=0.3, exactly=True, what="The gap")


@problem(points=2, inputs=descent, cases=8)
def least_squares_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` $\ge 0$ updates $w \leftarrow w - \text{step} \cdot X^\top (Xw - y)$ from `w0`.

    From zero it never leaves the row space of $X$, so it finds the least-norm solution with no penalty at all.
    """


@least_squares_gd.check(points=1, cases=5)
def least_norm_from_zero(least_squares_gd: Answer, X: Matrix, y: Vector) -> None:
    """From zero it reaches the least-squares solution of least norm."""
    w = least_squares_gd(X, y, np.zeros(X.shape[1]), 1.5 / norm(X, 2) ** 2, 150)
    close(w, np.linalg.lstsq(X, y, rcond=1e-6)[0], what="The result after 150 steps")


@problem(
    points=3,
    inputs=descent,
    examples=[case | dict(w0=np.ones(case["X"].shape[1])) for case in SPECIAL_SYSTEMS],
    cases=8,
    builds_on=[pseudoinverse, least_squares_gd],
)
def gd_limit(X: Matrix, y: Vector, w0: Vector) -> Vector:
    r"""Return the point, of shape $(d,)$, at which the updates of `least_squares_gd` end, from any `w0`, when
    the step is small enough.

    Gradient descent picks the solution nearest to its start, so the start is itself a kind of regularizer.
    """
