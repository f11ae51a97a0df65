r"""Stability and privacy.

A problem is well posed if its solution exists, is unique, and moves little when the data moves little. This set
measures that last property for regularized learners, and then draws two results from it: a stable learner
generalizes, and with a little noise it keeps its data private.

$X$ has shape $(n, d)$ with one sample in each row, class labels are $\pm1$, and there is no intercept. The logistic
loss is $\ell(w; x, y) = \ln(1 + e^{-y\langle w, x\rangle})$, which is 1-Lipschitz in the score
$\langle w, x\rangle$.
"""

from math import factorial
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Vector, problem
from grader.checks import at_most, close, converges, estimates, stationary, within

from ._matrices import with_spectrum


def designs(rng: Rng, size: int) -> Case:
    """X is tall for an odd size and wide for an even one. The third has no penalty, and the fifth lacks full rank.

    The fourth is in small units and the sixth in large ones, each with a penalty to match.
    """
    short, long = 2 + size // 2, size + 3
    n, d = (long, short) if size % 2 else (short, long)
    X = with_spectrum(rng, n, d, rng.uniform(2, 4) * np.geomspace(1, rng.uniform(0.05, 0.1), short - (size == 5)))
    unit = {4: 0.03, 6: 100}.get(size, 1)
    return dict(X=unit * X, lam=0.0 if size == 3 else unit**2 * rng.uniform(0.1, 0.3))


SQUARE = dict(X=np.array([[1.2, 1.6], [-0.24, 0.18]]), lam=0.5)
"""X is square and invertible. Its singular values are 2 and 0.3, and the one farther from √(nλ) amplifies more."""


def in_the_ball(rng: Rng, n: int, d: int) -> Case:
    """Rows of norm at most 1, most of them on the side of their label."""
    y = rng.permutation(np.resize([1.0, -1.0], n))
    X = rng.normal(size=(n, d)) + y[:, None]
    X *= rng.uniform(0.6, 1, (n, 1)) / norm(X, axis=1, keepdims=True)
    return dict(X=X, y=y, lam=rng.uniform(0.05, 0.15))


def labelled(rng: Rng, size: int) -> Case:
    """The first row is short and on the wrong side, so that it matters more to the others than to itself.

    The fourth penalty is so heavy that gradient descent diverges with a step of 0.3.
    """
    case = in_the_ball(rng, size + 4, 2 + size % 3)
    case["X"][0] *= -0.4
    return case | dict(lam=rng.uniform(3.4, 3.8)) if size == 4 else case


ONE_POINT = dict(X=np.array([[0.6, 0.8]] * 3), y=np.array([1.0, 1, -1]), lam=0.05)
"""The loss curves as sharply, beside the penalty, as the statement allows."""
HEAVIEST = ONE_POINT | dict(lam=5.0)
"""The penalty is the heaviest that the statement allows, so gradient descent diverges with a step of 0.2."""
ONE_CLASS = dict(X=np.array([[0.6, -0.7], [0.2, 0.9], [0.5, 0.1]]), y=-np.ones(3), lam=0.1)
"""Every label is negative."""


def constants(rng: Rng, size: int) -> Case:
    """In the fourth case kappa is large, and the bound is above the largest loss. The fifth delta is tiny."""
    lipschitz, kappa, largest = rng.uniform(1.2, 2), rng.uniform(0.4, 0.8), rng.uniform(2, 4)
    if size == 4:
        lipschitz, kappa = lipschitz / 3, kappa * 30
    n, delta = int(rng.integers(10, 30)) * 2**size, rng.uniform(0.01, 0.1) * (1e-3 if size == 5 else 1)
    return dict(lipschitz=lipschitz, kappa=kappa, lam=rng.uniform(0.2, 0.8), n=n, largest=largest, delta=delta)


def neighbours(rng: Rng, size: int) -> Case:
    """The second sample has one point moved a little and its label flipped.

    In the second case only the label changes, and in the fifth only the point moves. The fourth has so much noise that
    the loss is tiny, and the sixth has little.
    """
    case = labelled(rng, size)
    X2, y2, i = case["X"].copy(), case["y"].copy(), rng.integers(size + 4)
    if size == 2:
        y2[i] = -y2[i]
    elif size == 5:
        X2[i] = -X2[i]
    else:
        X2[i], y2[i] = 0.8 * X2[i] + rng.uniform(-0.1, 0.1, X2.shape[1]), -y2[i]
    return case | dict(X2=X2, y2=y2, scale=rng.uniform(0.2, 0.6) * {4: 100, 6: 0.2}.get(size, 1))


def releases(rng: Rng, size: int) -> Case:
    """The third has short rows, an odd dimension and a small epsilon."""
    case = in_the_ball(rng, 4 * size + 4, (2, 4, 7)[size % 3 - 1]) | dict(epsilon=rng.uniform(2, 4), draws=4000 + size)
    return case | dict(X=case["X"] / 2, epsilon=case["epsilon"] / 10) if size == 3 else case


@problem(points={"condition number": 1, "amplification": 1}, inputs=designs, examples=[SQUARE])
def conditioning(X: Matrix, lam: float) -> tuple[float, float]:
    r"""Ridge regression maps targets $y$ to the $w$ that minimises $\frac1n \|Xw-y\|^2 + \lambda\|w\|^2$. Return
    `(condition, amplification)`.

    `condition` is the ratio of the largest to the least eigenvalue of the objective's $(d, d)$ Hessian, and
    `amplification` is the most that a change in $y$ of Euclidean norm 1 can move $w$. `X` may be wide, and `lam` is
    0 only if its columns are independent. With no penalty, both can be as large as you like; with one, the problem
    is well posed whatever `X` is.
    """


@conditioning.check(points=1, cases=2)
def penalty_caps_amplification(conditioning: Answer, X: Matrix, lam: float) -> None:
    """At no scale of X does the amplification pass 1/(2√(nλ)), and at the worst scale it is that."""
    cap = 1 / (2 * np.sqrt(len(X) * lam))
    worst = X / (2 * cap * norm(X, 2))
    largest = max(conditioning(scale * worst, lam)[1] for scale in (0.1, 1, 3, 10))
    close(largest, cap, what="The largest amplification over several scales of X")


@problem(points=2, inputs=labelled, examples=[ONE_POINT, HEAVIEST, ONE_CLASS], forbid=["sklearn"])
def logistic_erm(X: Matrix, y: Vector, lam: float) -> Vector:
    r"""Return the $w$, of shape $(d,)$, that minimises
    $\frac1n \sum_i \ln(1 + e^{-y_i\langle w, x_i\rangle}) + \lambda\|w\|^2$, for `lam` from 0.05 to 5 and rows of norm
    at most 1.

    Any method will do, but later problems subtract these solutions, so aim for four digits or more. The penalty
    makes the objective strongly convex, which is the source of all the stability in this set. Do not use
    scikit-learn.
    """


@logistic_erm.check(points=1, cases=3)
def flat_there(got: Vector, X: Matrix, y: Vector, lam: float) -> None:
    """The objective is flat at its result."""
    slope = 2 * lam * got - (y / (1 + np.exp(y * (X @ got)))) @ X / len(y)
    stationary(slope, 1, what="The gradient, which should be zero,")


@problem(points=3, inputs=labelled, cases=4, tolerance=1e-2, builds_on=[logistic_erm])
def removal_effects(X: Matrix, y: Vector, lam: float) -> Vector:
    r"""Let $w$ be the result of `logistic_erm`, and $w^{\setminus i}$ the minimiser when term $i$ is dropped from the
    sum, while the factor stays $1/n$.

    Return the vector, of shape $(n,)$, whose entry $i$ is the largest change in the logistic loss at any sample
    point: $\max_j |\ell(w; x_j, y_j) - \ell(w^{\setminus i}; x_j, y_j)|$, with $j = i$ included. Uniform stability
    promises that no such change passes $\beta = \kappa^2/(2\lambda n)$, where $\kappa$ bounds the norm of a row.
    """


@removal_effects.check(points=1, cases=1)
def uniformly_stable(removal_effects: Answer, X: Matrix, y: Vector, lam: float) -> None:
    """As the sample is repeated, the effects stay within the bound and fall like 1/n."""
    copies = np.array([1, 2, 4])
    largest = [removal_effects(np.tile(X, (k, 1)), np.tile(y, k), 3 * lam).max() for k in copies]
    for k, effect in zip(copies, largest):
        at_most(effect, 1 / (6 * lam * k * len(y)), "The largest effect")
    converges(copies, largest, power=1, slack=0.3, exactly=True, what="The largest effect")


@removal_effects.plot
def against_the_bound(ax: Any, removal_effects: Answer, X: Matrix, y: Vector) -> None:
    """A larger penalty makes the learner more stable, at the rate that the theorem gives."""
    lams = np.geomspace(0.05, 5, 7)
    ax.loglog(lams, [removal_effects(X, y, lam).max() for lam in lams], "o-", label="your largest effect")
    ax.set(xlabel=r"penalty $\lambda$", ylabel="change in the loss")
    ax.legend()


@removal_effects.theory
def uniform_bound(ax: Any, X: Matrix) -> None:
    lams = np.array([0.05, 5])
    ax.loglog(lams, norm(X, axis=1).max() ** 2 / (2 * lams * len(X)), "k:", label=r"theory: $\kappa^2/(2\lambda n)$")


@problem(points=2, inputs=constants)
def stability_bound(lipschitz: float, kappa: float, lam: float, n: int, largest: float, delta: float) -> float:
    r"""A learner minimises a mean loss plus $\lambda\|f\|^2$ on $n$ samples, with a kernel that has
    $k(x,x) \le \kappa^2$. The loss is convex and $L$-Lipschitz in $f(x)$, and lies in $[0, M]$ for every $f$ that the
    learner can return; $L$ is `lipschitz` and $M$ is `largest`. Dropping one term then moves $f$ by at most
    $L\kappa/(2\lambda n)$ in the kernel's norm.

    Work out from this the bound $\beta$ on the change in the loss at any point, and return
    $2\beta + (4n\beta + M)\sqrt{\ln(1/\delta)/(2n)}$. With probability $1 - \delta$, the expected risk exceeds the
    empirical risk by no more. The size of the class plays no part.
    """


@stability_bound.check(points=1, cases=2)
def penalty_must_fade_slowly(stability_bound: Answer, lipschitz: float, kappa: float, delta: float) -> None:
    """With a fixed penalty it falls like 1/√n, and with a penalty of 1/√n it does not fall to zero."""
    sizes = [10**4, 10**6, 10**8]
    fixed = [stability_bound(lipschitz, kappa, 0.1, n, 1.0, delta) for n in sizes]
    converges(sizes, fixed, power=0.5, slack=0.05, exactly=True, what="The bound")
    fading = [stability_bound(lipschitz, kappa, n**-0.5, n, 1.0, delta) for n in sizes]
    assert fading[-1] > fading[0] / 2, "With lam = 1/√n, the bound should level off."


@problem(points=2, inputs=neighbours, tolerance=1e-2, builds_on=[logistic_erm])
def privacy_loss(X: Matrix, y: Vector, X2: Matrix, y2: Vector, lam: float, scale: float) -> float:
    r"""Output perturbation releases `logistic_erm` plus a noise vector $b$ whose density is proportional to
    $\exp(-\|b\|/\text{scale})$, in the Euclidean norm. Let $p$ and $q$ be the densities of the release from the sample
    `X`, `y` and from the sample `X2`, `y2`, which differs in one point.

    Return the supremum over $v$ of $|\ln(p(v)/q(v))|$. It is the most evidence that any release can give about that
    point. A method is $\varepsilon$-differentially private if this is at most $\varepsilon$ for all such pairs.
    """


@privacy_loss.check(points=1, cases=3)
def stability_gives_privacy(got: float, y: Vector, lam: float, scale: float) -> None:
    """It is positive, and within what stability allows for a replaced point."""
    assert got > 0, "The two samples give different weights, so the loss should be positive."
    at_most(got, 1 / (lam * len(y) * scale), "The privacy loss")


@problem(inputs=releases, cases=3, builds_on=[logistic_erm])
def private_logistic(X: Matrix, y: Vector, lam: float, epsilon: float, draws: int) -> Matrix:
    r"""Return `draws` independent releases by the output perturbation of `privacy_loss`, as the rows of an array of
    shape (`draws`, $d$).

    Rows of `X` have norm at most 1, so dropping one term moves the weights by at most $1/(2\lambda n)$. Deduce a bound
    for *replacing* one point, and use the least scale for which that bound gives a privacy loss of at most `epsilon`.
    Polar coordinates show how to draw the noise. The more stable the learner, the less noise it needs. (A real system
    would release one row: each spends `epsilon` again.)
    """


@private_logistic.check(points=4)
def noise_has_its_law(
    got: Matrix, logistic_erm: Answer, X: Matrix, y: Vector, lam: float, epsilon: float, draws: int
) -> None:
    """Around the weights, the noise has the right lengths and favours no direction."""
    n, d = X.shape
    assert got.shape == (draws, d), f"The result should have shape {(draws, d)}, but has {got.shape}."
    noise = (got - logistic_erm(X, y, lam)) * lam * n * epsilon
    lengths = norm(noise, axis=1)
    beyond = np.exp(-lengths) * sum(lengths**k / factorial(k) for k in range(d))
    misfit = np.abs(np.sort(beyond) - (np.arange(draws) + 0.5) / draws).max()
    # The Dvoretzky-Kiefer-Wolfowitz inequality: a right answer fails less than once in 10⁹ times.
    within(misfit, 3.5 / np.sqrt(draws), f"The distribution function of the noise's length is off by {misfit:.2f}.")
    directions = noise / lengths[:, None]
    for mean in directions.mean(axis=0):
        estimates(mean, 0, draws=draws, deviation=d**-0.5, what="A coordinate of the mean direction")
    alignment = (directions**4).sum(axis=1).mean()
    estimates(alignment, 3 / (d + 2), draws=draws, deviation=0.5, what="The directions' mean sum of fourth powers")
