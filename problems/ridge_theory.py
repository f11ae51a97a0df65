r"""Ridge regression and the pseudoinverse, by hand.

The matrix $X$ has shape $(n, d)$, with one sample in each row. It is not zero, and may have any rank. For
$\lambda > 0$, the ridge weights $w_\lambda$ minimise $\frac1n \|Xw - y\|^2 + \lambda \|w\|^2$. Norms are Euclidean.

Write $X = \sum_{i=1}^r s_i u_i v_i^\top$, with $s_1 \ge \dots \ge s_r > 0$, orthonormal $u_i$ and orthonormal $v_i$.
The pseudoinverse is $X^+ = \sum_{i=1}^r v_i u_i^\top / s_i$, and $w_0 = X^+ y$.

**Theorem.** As $\lambda \to 0$, $w_\lambda$ tends to $w_0$, the least-squares solution of least norm. Yet the limit is
never the best choice. Let $X$ and $w^*$ be fixed, and let $y = Xw^* + \xi$, where the noise $\xi$ has mean zero and
covariance $\sigma^2 I$ with $\sigma > 0$. Then $\mathbb E \|w_\lambda - w^*\|^2 < \mathbb E \|w_0 - w^*\|^2$ for every
small enough $\lambda > 0$.
"""

from typing import Any, Literal

import numpy as np
from numpy.linalg import lstsq, norm, svd

from grader import Answer, Case, Matrix, Rng, Vector, exercise, formula, problem, value, written
from grader.checks import at_least, at_most

from ._matrices import with_spectrum

DIRECTION = {"s": (0.01, 10), "n": range(1, 200), "a": (-10, 10), "sigma": (0.01, 10)}
PENALTY = {"lam": (0.001, 10)}


@formula(points=1, symbols={"X": formula.matrix("n", "d"), "y": formula.vector("n")} | PENALTY)
def minimiser() -> str:
    r"""Find $w_\lambda$ in closed form, from $X$ and $y$. Your formula must hold for $d > n$ too."""


@formula(points=2, symbols={"s": (0.01, 10), "n": range(1, 200)} | PENALTY)
def worst_gap() -> str:
    r"""Find the largest value of $\|w_\lambda - w_0\|$ over all $y$ with $\|y\| = 1$. Write $s$ for $s_r$, the least
    singular value that is not zero.
    """


@written(points=3)
def limit_proof() -> str:
    r"""Prove that $w_0$ minimises $\|Xw - y\|$, that every other minimiser is longer, and that $w_\lambda \to w_0$ as
    $\lambda \to 0$.
    """


@value()
def growing_weight() -> tuple[Matrix, Vector]:
    r"""Ridge shrinks the vector of weights, but need not shrink each weight. Give a pair `(X, y)` for which, at
    $\lambda = 1$, the first entry of $w_\lambda$ is larger in absolute value than that of $w_0$, by at least 0.1.

    $X$ must have shape $(2, 2)$, and both of its singular values must be at least 0.1. No entry of $X$ or $y$ may
    exceed 100 in absolute value.
    """


@growing_weight.check(points=2)
def first_weight_grows(got: tuple[Matrix, Vector]) -> None:
    """The penalty makes the first weight larger."""
    X, y = got
    assert X.shape == (2, 2) and y.shape == (2,), "X must have shape (2, 2), and y must have two entries."
    at_most(np.abs(np.append(X, y)).max(), 100, "The largest absolute value of an entry")
    at_least(svd(X, compute_uv=False)[-1], 0.1, "The least singular value of X")
    # Each term of the objective is a square, so a least-squares solver minimises it.
    penalised = lstsq(np.vstack([X / np.sqrt(len(X)), np.eye(2)]), np.append(y / np.sqrt(len(X)), [0, 0]), rcond=None)
    growth = abs(penalised[0][0]) - abs(np.linalg.solve(X, y)[0])
    at_least(growth, 0.1, "The growth of the first weight, in absolute value,")


limit = exercise(
    "The penalty fades",
    r"""In this exercise $y$ is any fixed vector of length $n$.""",
    parts=[minimiser, worst_gap, limit_proof, growing_weight],
)


@formula(points=2, symbols=DIRECTION | PENALTY)
def squared_bias() -> str:
    r"""Find $(\mathbb E \langle v, w_\lambda \rangle - a)^2$."""


@formula(points=1, symbols=DIRECTION | PENALTY)
def variance() -> str:
    r"""Find the variance of $\langle v, w_\lambda \rangle$."""


@formula(points=2, symbols=DIRECTION, where=["a**2 > 0"])
def best_penalty() -> str:
    r"""For $a \ne 0$, find the $\lambda$ that minimises $\mathbb E (\langle v, w_\lambda \rangle - a)^2$."""


@written(points=4)
def improvement_proof() -> str:
    r"""Prove the second half of the theorem: there is a $\bar\lambda > 0$ such that
    $\mathbb E \|w_\lambda - w^*\|^2 < \mathbb E \|w_0 - w^*\|^2$ whenever $0 < \lambda < \bar\lambda$. Do not assume
    that $X$ has rank $d$. You may use your formulas without deriving them again.
    """


trade = exercise(
    "A little bias pays",
    r"""Now $y = Xw^* + \xi$, as in the theorem, and expectations are over $\xi$. In the formulas, $v$ is one of
    $v_1, \dots, v_r$, its singular value is $s$, and $a = \langle v, w^* \rangle$.""",
    parts=[squared_bias, variance, best_penalty, improvement_proof],
)


def noisy_designs(rng: Rng, size: int) -> Case:
    """Designs are tall and wide in turn, and every third lacks full rank. Penalties run from faint to heavy."""
    n, d = (size + 3, size + 1) if size % 2 else (size + 1, size + 3)
    X = with_spectrum(rng, n, d, np.geomspace(3, 0.3, min(n, d) - (size % 3 == 0)))
    noise = rng.normal(size=(1 if size == 2 else size + 5, n))
    lam = rng.uniform(1, 2) * {4: 10, 5: 0.001}.get(size, 0.05)
    return dict(X=X, w_star=rng.normal(size=d), noise=noise, lam=lam)


@problem(points=2, inputs=noisy_designs)
def simulated_error(X: Matrix, w_star: Vector, noise: Matrix, lam: float) -> float:
    r"""Each row of `noise`, of shape $(m, n)$ with $m \ge 1$, is one draw of $\xi$. Fit ridge to $y = Xw^* + \xi$ for
    each draw, with `lam` $> 0$, and return the mean of $\|w_\lambda - w^*\|^2$ over the draws.
    """


@simulated_error.plot
def error_curves(ax: Any, simulated_error: Answer, rng: Rng) -> None:
    """The error against the penalty, for two targets of the same length."""
    X, noise = np.diag([4.0, 2, 1, 0.5]), 0.5 * rng.normal(size=(500, 4))
    lams = np.geomspace(1e-4, 100, 30)
    for w_star, label in ((np.eye(4)[0], "$w^* = v_1$"), (np.eye(4)[3], "$w^* = v_4$")):
        ax.loglog(lams, [simulated_error(X, w_star, noise, lam) for lam in lams], label=f"your error for {label}")
    unpenalised = np.mean(norm(noise / np.diag(X), axis=1) ** 2)
    ax.axhline(unpenalised, color="gray", ls=":", label="the error of $w_0$")
    ax.set(xlabel=r"penalty $\lambda$", ylabel="mean squared error")
    ax.legend()


@value(points=1)
def who_gains() -> Literal["first", "last", "both equally", "neither"]:
    r"""The plot of `simulated_error` has $X = \operatorname{diag}(4, 2, 1, 0.5)$ and $\sigma = 0.5$. Its first target
    is $w^* = v_1$, and its last is $w^* = v_4$. Tune $\lambda$ for each. Which target gains more over $w_0$?
    """


experiment = exercise(
    "How much does it pay?",
    r"""The theorem promises a gain, but does not say how large it is. Measure it.
    `grader check --report report.html` draws the plot.""",
    parts=[simulated_error, who_gains],
)
