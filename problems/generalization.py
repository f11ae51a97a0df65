r"""Risk, overfitting and validation.

A learner sees its error on a sample, the empirical risk, and is judged by its error on new data, the expected
risk. This set fits polynomials, where both can be computed exactly, to see how they part. It then estimates the
expected risk from data alone, and asks what such an estimate can and cannot show.

A polynomial is the vector of its coefficients, constant first: $w(x) = \sum_j w_j x^j$. Where a problem gives a
polynomial `target`, new data has $x$ uniform on $[-1, 1]$ and $y = \text{target}(x) + \varepsilon$, for
independent noise of mean zero and variance `noise`. The loss is $(y - w(x))^2$.
"""

from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np
from numpy.polynomial.legendre import leg2poly
from numpy.polynomial.polynomial import polyval

from grader import Answer, Case, Matrix, Rng, Vector, oracle, problem
from grader.checks import close, converges, stationary


def polynomial(rng: Rng, degree: int) -> Vector:
    """Each degree adds about as much variance as the last."""
    return leg2poly(rng.choice([-1, 1], degree + 1) * rng.uniform(0.5, 1.2, degree + 1))


def sample(rng: Rng, n: int, target: Vector) -> Case:
    """The points are spread out, so that fits are well conditioned."""
    x = rng.permutation(np.linspace(-1 + 1 / n, 1 - 1 / n, n) + rng.uniform(-0.5, 0.5, n) / n)
    noise = rng.uniform(0.1, 0.3)
    return dict(x=x, y=polyval(x, target) + rng.normal(0, noise**0.5, n), target=target, noise=noise)


def fitting(rng: Rng, size: int) -> Case:
    """The third fit interpolates. The sixth is in large units, and the seventh in small ones."""
    degree = size % 5
    case = sample(rng, degree + (1 if size == 3 else size + 2), polynomial(rng, 3))
    return case | dict(x=case["x"] * {6: 30, 7: 0.2}.get(size, 1), degree=degree)


ON_A_LINE = dict(x=np.array([0.5, -1, 0, 1, -0.5]), y=np.array([2.0, -1, 1, 3, 0]), degree=3)
"""The best cubic is a line, so its last two coefficients are zero."""


def predictor(rng: Rng, size: int) -> Case:
    """Its degree is below that of the target, equal to it or above it.

    The second target has degree 20, with coefficients small enough for float32. The fourth `w` has a last coefficient
    of zero, the fifth case has fewer points than either polynomial has coefficients, and the sixth has no noise.
    """
    target, w = (polynomial(rng, degree) for degree in ((3, 0), (4, 1), (2, 3), (3, 2), (7, 3), (2, 2))[size % 6 - 1])
    if size == 2:
        target = np.concatenate([target, rng.uniform(0, 0.1, 20 - len(target)), [rng.uniform(4, 5)]])
    if size == 4:
        w[-1] = 0
    case = sample(rng, 3 if size == 5 else size + 3, target) | dict(w=w)
    return case | dict(y=polyval(case["x"], target), noise=0.0) if size == 6 else case


def quintic(rng: Rng, size: int) -> Case:
    return dict(target=polynomial(rng, 5))


def few_points(rng: Rng, size: int) -> Case:
    """The target is quadratic, but for the fourth, which has more coefficients than there are points.

    The first sample is bunched near zero, so its fits of high degree have a large expected risk. None has
    more than eight points, which keeps even the normal equations well conditioned.
    """
    case = sample(rng, min(size + 4, 8), polynomial(rng, 9 if size == 4 else 2))
    return case | dict(x=case["x"] / 3) if size == 1 else case


SYMMETRIC = dict(
    x=np.array([0.5, -1, 0, 1, -0.5]), y=np.array([0.5, 2, 1, 2, 0.5]), target=np.array([0.5, 0, 1.5]), noise=0.2
)
"""The sample is even, so an odd degree fits no better than the one before it, and yet the next degree does."""


def folded(rng: Rng, size: int) -> Case:
    """The folds are of unequal sizes, but for one case with a fold for each point.

    The second case is in large units, and the fifth in small ones. In the sixth, one fit interpolates.
    """
    if size == 6:
        return sample(rng, 5, polynomial(rng, 3)) | dict(degree=1, k=2)
    k = 2 + size % 3
    n = k * (3 + size // 2) + 1
    case = sample(rng, n, polynomial(rng, 3))
    return case | dict(x=case["x"] * {2: 30, 5: 0.2}.get(size, 1), degree=size % 3, k=n if size == 4 else k)


def regression(rng: Rng, size: int) -> Case:
    """In the third case a row occurs twice. The fourth penalty is faint, and the fifth is heavy.

    The sixth case has its features in small units, and a penalty to match.
    """
    X = rng.normal(size=(size + 3, 2 if size % 2 else size + 5))
    if size == 3:
        X[-1] = X[1]
    lam = rng.uniform(*{4: (0.02, 0.03), 5: (10, 20)}.get(size, (0.2, 0.8)))
    unit = 0.03 if size == 6 else 1
    return dict(X=unit * X, y=X @ rng.normal(size=X.shape[1]) + rng.normal(size=len(X)), lam=unit**2 * lam)


FAR_POINT = dict(X=np.array([[0.5], [-1], [48], [0.75]]), y=np.array([1, -1.5, 56, 1.25]), lam=0.0625)
"""One point lies so far out that its own target makes up more than 99.9% of the fit there."""


def weighted_vote(labels: Vector, votes: Matrix, leanings: Vector) -> Vector:
    if len(labels) != votes.shape[1]:
        raise ValueError("it takes the labels of the seen points alone")
    return np.where(votes @ labels + leanings > 0, 1.0, -1.0)


def learners(rng: Rng, size: int) -> Case:
    """One that memorises the labels that it sees, one that inverts them, and one that mixes them."""
    seen, unseen = 1 + size // 2, 2 + size % 2
    votes = rng.normal(size=(seen + unseen, seen))
    votes[:seen] = (votes[:seen], np.eye(seen), -np.eye(seen))[size % 3]
    learner = oracle(weighted_vote, votes=votes, leanings=rng.uniform(-0.5, 0.5, len(votes)))
    return dict(learner=learner, seen=seen, unseen=unseen)


def subjects(rng: Rng, size: int) -> Case:
    """The mean is above chance or below it, by one to three standard errors.

    The fourth sample varies little. The sixth is large and varies much, so its interval still tells t from normal.
    """
    n, chance = (4, 7, 10, 2, 16, 40)[size % 6 - 1], (0.5, 0.25, 0.5)[size % 3]
    z = rng.normal(size=n)
    z = (z - z.mean()) / z.std() + (1 if size % 2 else -1) * rng.uniform(1, 3) / np.sqrt(n)
    spread = rng.uniform(0.1, 0.12) if size == 6 else rng.uniform(0.02, 0.04) / (4 if size == 4 else 1)
    return dict(accuracies=(chance + spread * z).clip(0, 1), chance=chance)


NEARLY_PERFECT = dict(accuracies=np.array([0.95, 1, 1, 0.98]), chance=0.5)
"""Its p-value is tiny, and its interval reaches beyond 1."""
TWO_POOR_SCORES = dict(accuracies=np.array([0.2, 0.3]), chance=0.1)
"""Its interval reaches below 0."""


@problem(
    points=2,
    inputs=fitting,
    examples=[ON_A_LINE],
    cases=7,
    forbid=["numpy.polyfit", "numpy.polynomial.polynomial.polyfit", "numpy.polynomial.Polynomial.fit", "sklearn"],
)
def fit_polynomial(x: Vector, y: Vector, degree: int) -> Vector:
    r"""Return the `degree + 1` coefficients, constant first, of the polynomial $w$ of at most that degree with the
    least empirical risk $\frac1n \sum_i (y_i - w(x_i))^2$.

    The $x_i$ are distinct, and $0 \le$ `degree` $< n$. This is empirical risk minimisation (ERM): choose a class of
    functions, and take its best on the sample. Do not use `polyfit`, `Polynomial.fit` or scikit-learn.
    """


@fit_polynomial.check(points=1, cases=3)
def residual_is_orthogonal(got: Vector, x: Vector, y: Vector, degree: int) -> None:
    """What it leaves unexplained is orthogonal to every monomial in the class."""
    residual = y - polyval(x, got)
    overlaps = [residual @ x**power for power in range(degree + 1)]
    stationary(overlaps, float(np.linalg.norm(y)), what="The orthogonality of the residual")


@problem(points={"empirical risk": 1, "expected risk": 2}, inputs=predictor)
def risks(w: Vector, x: Vector, y: Vector, target: Vector, noise: float) -> tuple[float, float]:
    r"""Return `(empirical, expected)`: the mean of $(y_i - w(x_i))^2$ over the sample, and the expectation of
    $(y - w(x))^2$ when $x$ is uniform on $[-1, 1]$ and $y$ is $\text{target}(x)$ plus independent noise of mean zero
    and *variance* `noise`.

    `w` and `target` are coefficients, constant first, and their lengths may differ. Integrate rather than sample.
    Not even the target itself gets below the noise.
    """


@problem(points={"approximation error": 1, "sample error": 1}, inputs=predictor, floor=0.1, builds_on=[risks])
def error_split(w: Vector, target: Vector) -> tuple[float, float]:
    r"""Let $R$ be the expected risk of `risks`, and $w^*$ its minimiser among the polynomials with as many
    coefficients as `w`. Return `(approximation, sample)`: $R(w^*) - R(\text{target})$ and $R(w) - R(w^*)$.

    Neither depends on the noise. More data drives the sample error of ERM to zero, which is consistency, but only
    a larger class lowers the approximation error.
    """


@error_split.check(points=1, inputs=quintic, cases=1)
def consistency(error_split: Answer, fit_polynomial: Answer, target: Vector, rng: Rng) -> None:
    """For ERM, the sample error falls like 1/n, while the approximation error stays."""
    sizes, means = [30, 240, 1920], []
    for n in sizes:
        fits = [fit_polynomial(x, polyval(x, target) + rng.normal(size=n), 3) for x in rng.uniform(-1, 1, (12, n))]
        means.append(np.mean([error_split(w, target) for w in fits], axis=0))
    approximation, sample = np.transpose(means)
    close(approximation[-1], approximation[0], tolerance=0.01, what="The approximation error with more data")
    converges(sizes, sample, power=1, slack=0.6, what="The mean sample error")


@problem(
    points={"empirical risks": 1, "expected risks": 1},
    inputs=few_points,
    examples=[SYMMETRIC],
    float64=True,
    builds_on=[fit_polynomial, risks],
)
def overfitting(x: Vector, y: Vector, target: Vector, noise: float) -> tuple[Vector, Vector]:
    r"""Fit a polynomial of each degree from $0$ to $n - 1$ to the $n \le 10$ points, as in `fit_polynomial`. Return
    `(empirical, expected)`, each of shape $(n,)$: the two `risks` of each fit, in order of degree.

    Work in float64. The empirical risk falls all the way to zero, so it cannot tell you where to stop.
    """


@overfitting.check(points=1, cases=3)
def curves_part(got: tuple[Vector, Vector], y: Vector, noise: float) -> None:
    """The empirical risk falls from the variance of y to zero, and the expected risk stays above the noise."""
    empirical, expected = got
    close(empirical[[0, -1]], [y.var(), 0.0], what="The empirical risk at the least and the greatest degree")
    assert np.diff(empirical).max() < 1e-4 * y.var(), "A larger class gave a larger empirical risk."
    assert expected.min() > 0.999 * noise, "An expected risk is below the noise."


@overfitting.plot
def curves(ax: Any, got: tuple[Vector, Vector], noise: float) -> None:
    """Past the degree of the target, the fit improves on the sample and not on new data."""
    for curve, name in zip(got, ("empirical", "expected")):
        ax.plot(curve, "o-", label=f"your {name} risk")
    ax.set(xlabel="degree", ylabel="risk", ylim=(0, 3 * max(got[0][0], got[1][0], noise)))
    ax.legend()


@overfitting.theory
def least_risk(ax: Any, noise: float) -> None:
    ax.axhline(noise, color="k", ls=":", label="theory: the least expected risk")


@problem(points=3, inputs=folded, builds_on=[fit_polynomial], forbid=["sklearn"])
def cross_validation(x: Vector, y: Vector, degree: int, k: int) -> float:
    r"""Return the $k$-fold estimate of the expected risk of `fit_polynomial`, for $2 \le k \le n$.

    Point $i$, counted from 0, is in fold $i \bmod k$; do not shuffle. Predict each point by the fit to all the
    other folds, and take the mean of the $n$ squared errors. No point is judged by a fit that has seen it, so unlike
    the empirical risk this can choose a degree. Do not use scikit-learn.
    """


@problem(points=3, inputs=regression, examples=[FAR_POINT], forbid=["sklearn"])
def leave_one_out(X: Matrix, y: Vector, lam: float) -> Vector:
    r"""Return the $n$ leave-one-out predictions of ridge regression: entry $i$ is $\langle w, x_i\rangle$ for the $w$
    that minimises $\frac1n \sum_{j \ne i} (\langle w, x_j\rangle - y_j)^2 + \lambda\|w\|^2$.

    `X` has shape $(n, d)$ and `lam` $> 0$. Note that the factor stays $1/n$. You may fit $n$ times, but one fit
    is enough: see how the prediction at $x_i$ depends on $y_i$. Do not use scikit-learn.
    """


@leave_one_out.check(points=1, cases=3)
def no_leak(got: Vector, leave_one_out: Answer, X: Matrix, y: Vector, lam: float) -> None:
    """A point's own target moves the other predictions, and not its own."""
    moves = leave_one_out(X, y + 5 * np.eye(len(y))[0], lam) - got
    assert np.abs(moves[1:]).max() > 1e-3, "Changing y[0] moved no other prediction."
    stationary(moves[0], float(np.linalg.norm(y)) + 5, what="The prediction at point 0, which should ignore y[0],")


@problem(points={"off-sample errors": 1, "overall errors": 1}, inputs=learners, up_to="order", floor=0.1)
def no_free_lunch(learner: Callable[[Vector], Vector], seen: int, unseen: int) -> tuple[Vector, Vector]:
    r"""A world has $m$ = `seen` + `unseen` points, and a target gives each the label $\pm1$. `learner(labels)` takes
    the labels of the first `seen` points and returns its $\pm1$ predictions at all $m$.

    Return `(off_sample, overall)`, each of shape $(2^m,)$ with one entry for each target, in any order: the share
    of the unseen points, and the share of all points, that the learner gets wrong. Off the sample all learners tie,
    so any that does well on the targets that you care about does so by assuming something of them.
    """


@no_free_lunch.check(points=1, cases=3)
def all_learners_tie(got: tuple[Vector, Vector], seen: int, unseen: int) -> None:
    """Off the sample, any learner errs just as coin flips would."""
    flips = np.repeat(np.arange(unseen + 1) / unseen, [2**seen * comb(unseen, k) for k in range(unseen + 1)])
    close(got[0], flips, up_to="order", what="The off-sample errors, against those of coin flips,")


@problem(
    points={"statistic": 1, "p-value": 1, "interval": 1},
    inputs=subjects,
    examples=[NEARLY_PERFECT, TWO_POOR_SCORES],
    forbid=["scipy.stats.ttest_1samp"],
)
def t_test(accuracies: Vector, chance: float) -> tuple[float, float, Vector]:
    r"""Test whether the mean of $n \ge 2$ independent `accuracies` differs from `chance`, by Student's one-sample
    $t$-test. Return `(t, p, interval)`.

    `t` is positive above chance and uses the unbiased sample variance, `p` is two-sided, and `interval` is the pair
    (low, high) that bounds the 95% confidence interval for the mean, even where it leaves $[0, 1]$. A large `p` does
    not show that performance is at chance: the interval shows how much is still possible. You may use
    `scipy.stats.t`, but not `ttest_1samp`.
    """


@t_test.check(points=1)
def interval_inverts_the_test(got: tuple[float, float, Vector], t_test: Answer, accuracies: Vector) -> None:
    """Tested against either end of its own interval, the sample has p = 0.05."""
    for end in got[2][:2]:
        close(t_test(accuracies, float(end))[1], 0.05, tolerance=0.01, what="The p-value at an end of the interval")
