r"""The maximum margin, by hand.

Each labelled point $(x_i, y_i)$, with $y_i = \pm 1$, enters only through $z_i = y_i x_i$. These are the rows of $Z$, of
shape $(n, d)$, and each has $\|z_i\| \le 1$. Norms are Euclidean, logarithms are natural, and there is no intercept.

The margin of $w \ne 0$ is $m(w) = \min_i \langle z_i, w \rangle / \|w\|$. The data are separable: the largest margin
$\gamma$ is positive. You may use that exactly one unit vector $u$ attains it, and that $\gamma u$ is a convex
combination of the $z_i$.

The loss is $L(w) = \frac1n \sum_i \exp(-\langle z_i, w \rangle)$. Gradient flow is the solution of
$w'(t) = -\nabla L(w(t))$ with $w(0) = 0$. You may use that it exists for all $t \ge 0$.

**Theorem.** The loss says nothing of margins, yet gradient flow finds the largest. There is a constant $C$, which
depends only on $n$ and $\gamma$, such that $\gamma - m(w(t)) \le C / \log t$ for all $t \ge 2$. Moreover,
$w(t) / \|w(t)\| \to u$.
"""

from typing import Any, Literal

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Settings, Vector, exercise, formula, problem, value, written
from grader.checks import at_least, at_most

settings = Settings(requires=["scipy"])


@formula(points=1, symbols={"Z": formula.matrix("n", "d"), "w": formula.vector("d")})
def velocity() -> str:
    r"""Find $-\nabla L(w)$. A function such as `exp` applies to each entry of a vector."""


@formula(points=2, symbols={"r": (0, 1), "t": (0, 1000)})
def one_point() -> str:
    r"""Solve the flow for a single point, with $\|z_1\| = r$. Find $\|w(t)\|$."""


@formula(points=2, symbols={"gamma": (0, 1), "t": (0, 1000)})
def worst_loss() -> str:
    r"""Find the largest value that $L(w(t))$ can have, over all data sets, of any size, whose largest margin is
    $\gamma$. Start by bounding $\langle -\nabla L(w), u \rangle$ from below.
    """


@written(points=3)
def descent_proof() -> str:
    r"""Prove that $L(w(t))$ is at most your answer to `worst_loss`, and that $-\log L(w(t)) \ge \gamma \|w(t)\|$, for
    all $t \ge 0$.
    """


descent = exercise(
    "The loss falls",
    r"""The loss has no minimiser, so the flow never stops. First find how fast it goes.""",
    parts=[velocity, one_point, worst_loss, descent_proof],
)


@formula(points=1, symbols={"n": range(1, 1000), "c": (0, 1)})
def least_score() -> str:
    r"""You know only that there are $n$ points and that $L(w) = c$, where $0 < c < 1$. Find the greatest lower bound
    on $\min_i \langle z_i, w \rangle$. It may be negative.
    """


@formula(points=2, symbols={"gamma": (0, 1), "eps": (0, 1)}, where=["eps < gamma"])
def worst_distance() -> str:
    r"""A unit vector $v$ has $m(v) \ge \gamma - \varepsilon$, where $0 < \varepsilon < \gamma$. Find the largest value
    that $\|v - u\|$ can have, over all such $v$ and all data sets, in any dimension, whose largest margin is $\gamma$.
    """


@value()
def misleading_loss() -> tuple[Matrix, Vector]:
    r"""At a fixed length, the loss can prefer a vector that makes a mistake to the one of largest margin. Give a pair
    `(Z, w)` with $\gamma \ge 0.05$, $m(w) \le -0.05$ and $L(w) \le 0.95 \, L(\|w\| u)$.

    $Z$ must have two columns and from 1 to 20 rows, each of length at most 1. Rows may repeat. The length of $w$ must
    be from 0.1 to 10.
    """


def best_direction(Z: Matrix) -> Vector:
    """Return the unit vector of largest margin. If the data are not separable, the result separates nothing."""
    from scipy.optimize import lsq_linear

    hull = np.vstack([Z.T, np.ones(len(Z))])  # `nnls` can return a wrong point where rows tie, as typed ones do.
    nearest = Z.T @ lsq_linear(hull, np.array([0.0, 0, 1]), (0, np.inf), "bvls", tol=1e-14, max_iter=1000).x
    return nearest / norm(nearest) if norm(nearest) else nearest


@misleading_loss.check(points=2)
def prefers_a_mistake(got: tuple[Matrix, Vector]) -> None:
    """The vector misclassifies a point of separable data, and yet has the lower loss."""
    Z, w = got
    assert 1 <= len(Z) <= 20 and Z.shape[1] == 2, "Z must have two columns, and from 1 to 20 rows."
    assert w.shape == (2,), "w must have two entries."
    assert norm(Z, axis=1).max() <= 1.0001, "Every row of Z must have a length of at most 1."
    at_most(float(norm(w)), 10, "The length of w")
    at_least(float(norm(w)), 0.1, "The length of w")
    u = best_direction(Z)
    assert min(Z @ u) > 0, "No vector separates these data."
    at_least(min(Z @ u), 0.05, "The largest margin")
    at_most(min(Z @ w) / norm(w), -0.05, "The margin of w")
    at_most(np.exp(-Z @ w).sum() / np.exp(-norm(w) * Z @ u).sum(), 0.95, "The ratio of the two losses")


@written(points=4)
def margin_proof() -> str:
    r"""Prove the theorem. You may use the claims of `descent_proof`, but justify any other formula that you use."""


direction = exercise(
    "The direction settles",
    r"""A small loss forces a good margin only when $w$ is long, and a good margin forces a direction near $u$.""",
    parts=[least_score, worst_distance, misleading_loss, margin_proof],
)


def runs(rng: Rng, size: int) -> Case:
    """The runs have from one step to thousands. In the short ones, an outlying point is usually still misclassified.

    In the fourth case, one point comes three times.
    """
    Z = rng.normal(size=(size + 4, size + 1))
    Z[:, 0] = rng.uniform(0.1, 0.4, len(Z))
    Z[:, 1] = np.abs(Z[:, 1]) + 1
    Z[rng.integers(len(Z)), 1] *= -1
    if size == 4:
        Z = np.vstack([Z, Z[0], Z[0]])
    rotation = np.linalg.qr(rng.normal(size=(size + 1, size + 1)))[0]
    steps = (1, 2, 5, 30, 200, 3000)[size % 6 - 1]
    return dict(Z=Z @ rotation / norm(Z, axis=1).max(), step=rng.uniform(0.3, 0.9), steps=steps)


@problem(points=2, inputs=runs)
def margin_after(Z: Matrix, step: float, steps: int) -> float:
    r"""Return $m(w)$ after `steps` $\ge 1$ updates $w \leftarrow w - \text{step} \cdot \nabla L(w)$ from $w = 0$, where
    $0 < \text{step} \le 1$. The margin is negative while a point is misclassified.
    """


@margin_after.plot
def margin_gap(ax: Any, margin_after: Answer) -> None:
    """The gap to the largest margin, for three copies of (1, 0) and one of (0, 1)."""
    Z = np.array([[1.0, 0], [1, 0], [1, 0], [0, 1]])
    times = [10, 30, 100, 300, 1000, 3000, 10000]
    ax.semilogx(times, [np.sqrt(0.5) - margin_after(Z, 1.0, t) for t in times], "o-", label="your gap")
    ax.axhline(0, color="gray", ls=":")
    ax.set(xlabel="steps $t$", ylabel=r"$\gamma - m(w)$")
    ax.legend()


@value(points=1)
def halving_time() -> Literal["200", "400", "5000", "1000000", "never"]:
    r"""The plot of `margin_after` has three copies of $(1, 0)$, one of $(0, 1)$, and a step of 1. Note the gap
    $\gamma - m(w)$ after 100 steps. About how many steps in all does it take to reach half of that gap?
    """


experiment = exercise(
    "Is it really that slow?",
    r"""The theorem bounds the gap only from above. Measure it. `grader check --report report.html` draws the plot.""",
    parts=[margin_after, halving_time],
)
