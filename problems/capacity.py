r"""Shattering, surrogate losses and margins.

How many labellings can a class of functions produce? Up to its VC dimension, all of them, and beyond it only
polynomially many, which is what makes learning possible. Half-spaces in high dimension can produce too many, so
the set goes on to a measure that depends on scale, and ends with a bound that needs a margin and no dimension.

A finite class is a table with a row for each function and a column for each point; rows may repeat. Class labels
are $\pm1$, and logarithms are natural unless a base is given.
"""

from collections.abc import Callable
from itertools import combinations, product
from math import comb
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Array, Case, Matrix, Rng, Vector, oracle, problem
from grader.checks import at_least, close

INTERVALS = np.array([[1 if a <= x < b else -1 for x in range(6)] for a, b in [(0, 0), *combinations(range(7), 2)]])
"""All the intervals, on six points of a line."""
STAGGERED = np.array(list(product([3, 5], [3, 5], [8, 10])), dtype=float)
"""Each point has a gap of 2, but the third has it at another level than the first two."""
CUBE = np.array(list(product([-1, 1], repeat=3)))
"""Every labelling of three points."""
LARGEST_CUBE = np.array(list(product([-1, 1], repeat=6)))
"""It shatters as many points as a table may have."""
SPARSE = LARGEST_CUBE[LARGEST_CUBE.sum(axis=1) <= 0]
"""It meets Sauer's bound: every three points are shattered and no four, though it has rows enough for five."""
SPACED_CUBE = np.insert(list(product([-1, 1], repeat=4)), [1, 3], 1, axis=1)
"""The four points that it shatters are not neighbours in the table."""
FAR_CUBE = np.vstack([np.full(3, -170.0), 30 + (CUBE > 0)])
"""It shatters three points only at levels close to 30.5, which is near one end of its range."""
INNER_PAIR = np.array(2 * [[min(a, b), a, b, min(a, b)] for a, b in product([-1, 1], repeat=2)])
"""Only its middle two points are shattered, so a search that keeps an end point misses them. Every row repeats."""
UNEVEN = np.array(list(product([0, 1, 5], repeat=2)), dtype=float)
"""At its largest scale, the level lies halfway between two values that are not neighbours."""
ARRANGEMENTS = [
    [[2.0, 0], [0, 0], [0, 0]],
    [[1.0, 2], [1, 2]],
    [[0.0, 0], [6, 5], [5, 4]],
    [[3.0], [1], [2]],
    [[0.0, 0, 3], [0, 0, 0], [1, 1, 0], [2, 2, 0], [0, 3, 0]],
]
"""Points that coincide, a very thin triangle, one dimension, and a dependence without the first and last points."""


def sign_table(rng: Rng, size: int) -> Case:
    """The first point is of no use, and some functions repeat."""
    n = 3 + size // 2
    H = rng.choice([-1, 1], size=((1, 3, 6, 10, 20, 60)[size % 6 - 1], n))
    H[:, 0] = 1
    return dict(H=rng.permutation(np.vstack([H, H[:2]])), m=int(rng.integers(2, n)))


def value_table(rng: Rng, size: int) -> Case:
    n = 2 + size // 2
    F = 3 * rng.integers(2, size=(4 * size, n)) + rng.integers(2, size=(4 * size, n)) + rng.integers(2, size=n)
    return dict(F=F + float(rng.integers(-8, 8)), gamma=(0.25, 0.75, 1.25)[size % 3])


def configuration(rng: Rng, size: int) -> Case:
    """d + 2 points or more, d + 1 or fewer, or d + 1 of which one is halfway between two others."""
    d = 2 + size % 2
    X = 2.0 * rng.integers(-3, 4, size=(d + (2, 1, 1, 2, 0, 3, 1, 1)[size % 8 - 1], d))
    if size % 8 in (3, 0):
        X[0] = (X[1] + X[2]) / 2
    return dict(X=rng.permutation(X))


def scored(rng: Rng, size: int) -> Case:
    """The margins include a mistake, a zero, one inside gamma and one beyond 1.

    The fourth gamma is above 1. In the fifth case, one score is confidently wrong. In the sixth, one is barely right.
    """
    gamma = rng.uniform(0.3, 0.7) * (6 if size == 4 else 1)
    margins = np.append(rng.normal(0.5, 1.5, size), [-rng.uniform(0.1, 2), 0, gamma / 3, rng.uniform(1.2, 3)])
    if size == 5:
        margins[0] = -rng.uniform(20, 22)
    if size == 6:
        margins[0] = 1e-4
    y = np.resize([1.0, -1.0], len(margins))
    return dict(scores=y * margins, y=y, gamma=gamma)


def convex_loss(margins: Array, name: str, steepness: float) -> Array:
    z = steepness * margins
    losses = dict(exponential=np.exp(-z), square=(1 - z) ** 2, hinge=(1 - z).clip(0), logistic=np.logaddexp(0, -z))
    return losses[name]


def chances(rng: Rng, size: int) -> Case:
    """The seventh p is tiny, and its best score is near the end of the range. The eighth loss rises with the margin.

    The fifth and ninth labels are certain, and their square loss still has a unique minimiser.
    """
    name = ("exponential", "square", "hinge", "logistic")[size % 4]
    steepness = rng.uniform(*((1.5, 1.6) if size == 7 else (0.7, 1.4)))
    loss = oracle(convex_loss, budget=1000, name=name, steepness=-steepness if size == 8 else steepness)
    if size in (5, 9):
        return dict(loss=loss, p=float(size == 9))
    if size == 7:
        return dict(loss=loss, p=1 / (1 + np.exp(steepness * rng.uniform(3.6, 3.9))))
    return dict(loss=loss, p=0.5 + (-1 if size % 3 == 1 else 1) * rng.uniform(0.1, 0.4))


def logistic_chances(rng: Rng, size: int) -> Case:
    return chances(rng, size) | dict(loss=oracle(convex_loss, budget=1000, name="logistic", steepness=1.0))


def clusters(rng: Rng, size: int) -> Case:
    """Points of the unit ball lie in two clusters, with one label in twenty flipped, and as many are held out.

    The gammas are out of order, and range from one whose bound is useless to one above 1. The fourth w is very
    short, and the fifth delta is tiny.
    """
    n, d = 25 * 2**size, size + 1
    side, w = rng.choice([-1.0, 1.0], 2 * n), rng.normal(size=d)
    w *= rng.uniform(2, 4) / norm(w) * (0.003 if size == 4 else 1)
    X = 0.6 * np.outer(side, w / norm(w)) + rng.uniform(-0.4, 0.4, (2 * n, d)) / np.sqrt(d)
    y = side * rng.choice([1, -1], 2 * n, p=[0.95, 0.05])
    gammas = np.roll(np.geomspace(0.2, 1.3, size + 1) * rng.uniform(0.9, 1.1, size + 1), 1)
    unseen = np.mean(y[n:] * (X[n:] @ w) <= 0)
    delta = rng.uniform(0.01, 0.05) * (1e-3 if size == 5 else 1)
    return dict(X=X[:n], y=y[:n], w=w, gammas=gammas, delta=delta, unseen_error=unseen)


@problem(points=2, inputs=sign_table, examples=[dict(H=INNER_PAIR, m=m) for m in (1, 2, 4)])
def growth(H: Matrix, m: int) -> int:
    r"""Return the largest number of different labellings that the class `H` gives to any $m$ of its points.

    `H` is a $\pm1$ table with a row for each function and $n \le 6$ columns, one for each point, and
    $1 \le m \le n$. This growth function, and not the number of functions, is what a union bound has to pay for.
    """


@growth.check(points=1, examples=[dict(H=INTERVALS)])
def intervals_grow_quadratically(growth: Answer, H: Matrix) -> None:
    """Intervals give m points m(m + 1)/2 + 1 labellings."""
    close([growth(H, m) for m in range(1, 7)], [comb(m + 1, 2) + 1 for m in range(1, 7)], what="The list of counts")


@problem(
    points=2,
    inputs=sign_table,
    examples=[dict(H=H) for H in (INTERVALS, CUBE, SPACED_CUBE, INNER_PAIR, LARGEST_CUBE, SPARSE)],
    builds_on=[growth],
)
def vc_dimension(H: Matrix) -> int:
    r"""Return the VC dimension $v$ of the class `H`, a table as in `growth`: the size of the largest set of points
    that it shatters, that is, labels in every possible way. It is 0 if no point gets both labels.

    Sauer's lemma says that beyond $v$ the growth function is only a polynomial, at most $\sum_{i \le v} \binom mi$.
    """


@vc_dimension.check(points=1)
def sauer(got: int, growth: Answer, H: Matrix) -> None:
    """The growth function is exponential up to it, and within Sauer's bound after."""
    assert 0 <= got <= H.shape[1], "It should lie between 0 and the number of points."
    for m in range(max(got, 1), H.shape[1] + 1):
        count, bound = growth(H, m), sum(comb(m, i) for i in range(got + 1))
        assert count <= bound, f"Some {m} points get {count} labellings, but a dimension of {got} allows {bound}."
        assert m > got or count == bound, f"No {got} points get all {bound} labellings."


@problem(inputs=configuration, examples=[dict(X=np.array(X)) for X in ARRANGEMENTS], cases=8)
def impossible_labels(X: Matrix) -> Vector | None:
    r"""Return any $\pm1$ labels $y$, of shape $(n,)$, for which no $w$ and $b$ give $y_i(\langle w, x_i\rangle + b)>0$
    at every row of `X`. Return `None` if there are none, that is, if half-spaces shatter the points.

    `X` has shape $(n, d)$, with $n \le 6$ and small whole entries; points may coincide or lie on a line. An affine
    dependence among the points shows the way. Any $d + 2$ points have one, so the VC dimension is at most $d + 1$.
    """


@impossible_labels.check(points=3)
def radon(got: Vector | None, expected: Vector | None, X: Matrix) -> None:
    """It finds labels whose two classes have convex hulls that meet, whenever there are any."""
    from scipy.optimize import lsq_linear

    if expected is None:
        assert got is None, "Half-spaces shatter these points, so the result should be None."
        return
    assert got is not None, "Half-spaces do not shatter these points, but the result is None."
    assert got.shape == (len(X),) and (np.abs(got) == 1).all(), f"The result should be {len(X)} labels, each 1 or -1."
    balance = np.vstack([X.T * got, got, np.ones(len(X))])
    nearest = lsq_linear(balance, np.eye(len(balance))[-1], (0, np.inf), "bvls", tol=1e-14, max_iter=1000)
    assert norm(nearest.fun) < 1e-7, "A half-space does give those labels."


@problem(
    points=3,
    inputs=value_table,
    examples=[
        dict(F=F, gamma=gamma)
        for F, gamma in (
            (STAGGERED, 0.75),
            (STAGGERED, 1.25),
            (CUBE + 2.0, 0.75),
            (FAR_CUBE, 0.25),
            (UNEVEN, 2.25),
            (LARGEST_CUBE + 1.0, 0.75),
        )
    ],
    builds_on=[vc_dimension],
)
def v_gamma_dimension(F: Matrix, gamma: float) -> int:
    r"""Return the $V_\gamma$ dimension of the class `F`, a table of real values with a row for each function and
    $n \le 6$ columns, one for each point.

    It is the size of the largest set of points with one real level $s$, common to them all, such that for every
    labelling some function is $\ge s + \gamma$ at the points labelled $+1$ and $\le s - \gamma$ at the others. It may
    be 0. There are no ties: the values are whole numbers, and $2\gamma$ is positive and not whole. Wiggles smaller
    than $\gamma$ count for nothing, so a class of infinite VC dimension can have a finite one at every scale.
    """


@v_gamma_dimension.check(points=1, inputs=sign_table, cases=4)
def depends_on_scale(v_gamma_dimension: Answer, vc_dimension: Answer, H: Matrix) -> None:
    """For functions with two values, it is the VC dimension at a fine scale, and 0 at a coarse one."""
    dimensions = [v_gamma_dimension(H + 4.0, gamma) for gamma in (0.75, 1.25)]
    close(dimensions, [vc_dimension(H), 0], what="For the values 3 and 5, the pair of results at gamma = 0.75 and 1.25")


@problem(points={"zero-one risk": 0.5, "ramp risk": 0.5, "hinge risk": 0.5, "logistic risk": 0.5}, inputs=scored)
def surrogate_risks(scores: Vector, y: Vector, gamma: float) -> tuple[float, float, float, float]:
    r"""Return the means of four losses of the margins $z_i = y_i \cdot \text{scores}_i$, as
    `(zero_one, ramp, hinge, logistic)`.

    The zero-one loss is 1 for $z \le 0$, and otherwise 0. The ramp loss is 1 for $z \le 0$, 0 for $z \ge \gamma > 0$,
    and linear between. The hinge loss is $\max(0, 1 - z)$, and the logistic loss is $\ln(1 + e^{-z})$ rescaled to be
    1 at $z = 0$. Each of the last three bounds the first: the ramp is Lipschitz, and the other two are convex too.
    """


@surrogate_risks.check(points=1, cases=2)
def surrogates_dominate(surrogate_risks: Answer, scores: Vector, y: Vector, gamma: float) -> None:
    """At each point, every surrogate is at least the zero-one loss, and at a score of 0 they all meet."""
    close(surrogate_risks(0 * scores, y, gamma), (1.0, 1.0, 1.0, 1.0), what="With scores of zero, the result")
    for score, label in zip(scores, y):
        zero_one, *others = surrogate_risks(np.array([score]), np.array([label]), gamma)
        assert min(others) > zero_one - 1e-4, f"At a margin of {score * label:.3g}, a surrogate is below the error."


@problem(points=2, inputs=chances, cases=9, tolerance=0.021, floor=1)
def best_score(loss: Callable[[Array], Array], p: float) -> float:
    r"""At some point, the label is $+1$ with probability `p`, and otherwise $-1$. Return, to within 0.02, the score $f$
    that minimises the expectation of `loss(y * f)`.

    `loss` is convex, takes a number or an array of margins, and may be called 1,000 times. The minimiser is unique and
    lies in $[-4, 4]$. For the usual surrogates its sign is the best guess at the label, so nothing is lost by using
    them; but the logistic loss keeps `p` itself, and the hinge does not.
    """


@best_score.check(points=1, inputs=logistic_chances, cases=3)
def log_odds(got: float, p: float) -> None:
    """For the logistic loss it is the log-odds."""
    close(got, np.log(p / (1 - p)), tolerance=0.021, floor=1)


@problem(points=2, inputs=clusters, builds_on=[surrogate_risks])
def margin_bounds(X: Matrix, y: Vector, w: Vector, gammas: Vector, delta: float) -> Vector:
    r"""For points in the unit ball and a $\gamma > 0$ fixed in advance, with probability $1 - \delta$ over $n$ samples,
    every *unit* vector $u$ has an expected zero-one loss of at most

    $$\text{(mean ramp loss of the scores } \langle u, x_i\rangle \text{ at } \gamma) + \frac{2}{\gamma\sqrt n}
    + \sqrt{\frac{\ln(1/\delta)}{2n}}.$$

    Return such a bound for the classifier $\operatorname{sign}\langle w, x\rangle$, where $w \ne 0$, at each of the
    `gammas`, in order. Share `delta` equally among them, so that all hold at once and the least may be chosen after
    seeing the data. Do not cap them at 1. The ramp loss is that of `surrogate_risks`. The dimension does not appear.
    """


@margin_bounds.check(points=1, cases=3)
def holds_in_any_dimension(
    got: Vector,
    margin_bounds: Answer,
    X: Matrix,
    y: Vector,
    w: Vector,
    gammas: Vector,
    delta: float,
    unseen_error: float,
) -> None:
    """It holds on unseen points, and neither the length of w nor more dimensions change it."""
    at_least(got.min(), unseen_error, "The least bound")
    lifted = margin_bounds(np.tile(X, 4) / 2, y, np.tile(w, 4), gammas, delta)
    close(lifted, got, what="With the same margins in four times the dimension, the result")


@margin_bounds.plot
def trade_off(ax: Any, margin_bounds: Answer, X: Matrix, y: Vector, w: Vector, unseen_error: float) -> None:
    """A wider margin shrinks the complexity term and raises the ramp loss, and the bound is best in between."""
    gammas = np.linspace(0.08, 1, 24)
    ax.plot(gammas, margin_bounds(X, y, w, gammas, 0.05), label=r"your bounds, $\delta = 0.05$")
    ax.axhline(unseen_error, color="k", ls=":", label="what they bound: the error on unseen points")
    ax.set(xlabel=r"margin $\gamma$", ylabel="zero-one risk", ylim=(0, None))
    ax.legend(loc="upper right")
