r"""Sparsity and feature selection.

With far more features than samples, learning needs an assumption, and a useful one is that few features matter. The
first half of this set builds the lasso, and asks when it finds those features. The second half selects features
for a support vector machine on data shaped like an early study of gene expression, 38 samples of 7,100 features, and
shows how easily such a study fools itself. All the data is generated.

$X$ has shape $(n, d)$ with one sample in each row, and indices count from 0. The *lasso* has no intercept, and
minimises $F(w) = \frac1{2n}\|Xw - y\|^2 + \lambda\|w\|_1$ for `lam` $> 0$. The *SVM* has a bias and a hard margin: for
labels $\pm 1$, it is the $(w, b)$ of least $\|w\|$ with every $y_i(\langle w, x_i\rangle + b) \ge 1$. You may find it
with any solver, such as your own soft-margin SVM with a penalty $\lambda \le 10^{-5}$, or `scipy.optimize` on the
dual. If you use a general optimiser, tighten its tolerance: with many features, $\|w\|$ is tiny.
"""

from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Indices, Matrix, Rng, Vector, problem
from grader.checks import at_least, at_most, close

from ._matrices import with_spectrum
from ._runs import VERY_LONG, schedule

PATIENTS, GENES = 38, 7100
SMALL_SENSING = 60, 3
"""The number of features, and of true ones, in the plot of recovery."""


def thresholded(rng: Rng, size: int) -> Case:
    """The entries have both signs, and lie on both sides of the threshold. From the fourth on, some are 0 or ±t."""
    t = rng.uniform(0.3, 0.8) * size
    z = t * np.append(rng.uniform([-3, -0.9, 0.1, 1.2], [-1.2, -0.1, 0.9, 3]), 2 * rng.normal(size=size))
    return dict(z=rng.permutation(np.append(z, [0, t, -t]) if size >= 4 else z), t=t)


def sparse(rng: Rng, d: int, k: int, largest: float) -> Vector:
    """k entries of random signs, with sizes from 1 to `largest`."""
    return rng.permutation(np.pad(rng.choice([-1, 1], k) * np.geomspace(1, largest, k), (0, d - k)))


def regression(rng: Rng, size: int) -> Case:
    """Tall for an odd size and wide for an even one. The sixth penalty is so large that the solution is zero."""
    n = 6 + 2 * size
    d = n + (-3 if size % 2 else 5)
    X = (rng.normal(size=(n, d)) + 0.4 * rng.normal(size=(n, 1))) * rng.uniform(0.7, 1.5, d)
    y = X @ sparse(rng, d, 3, 3) + 0.5 * rng.normal(size=n)
    share = 1.2 if size % 6 == 0 else rng.uniform(0.1, 0.3)
    return dict(X=X, y=y, lam=max(0.1, share * np.abs(y @ X).max() / n))


def descent(rng: Rng, size: int) -> Case:
    """The fourth step is stable, but longer than the bound on the rate allows."""
    case = regression(rng, size)
    n, d = case["X"].shape
    step = (rng.uniform(0.5, 0.95) + 0.8 * (size == 4)) * n / norm(case["X"], 2) ** 2
    return case | dict(w0=rng.normal(size=d)) | schedule(step, (1, 2, 0, 6, VERY_LONG, 3)[(size - 1) % 6])


def candidate(rng: Rng, size: int) -> Case:
    """In the fourth case, the weights that are not zero are tiny."""
    case = regression(rng, size)
    w = sparse(rng, case["X"].shape[1], 3, 2) * (1e-7 if size == 4 else 1)
    return case | dict(w=w, lam=rng.uniform(1.2, 2.5))


NEARLY_PARALLEL = dict(X=np.array([[5.2, 4.8], [4.8, 5.2]]), y=np.array([3.6, -3.6]), lam=0.2)
"""Proximal descent needs 3,500 steps here, far more than on a drawn case, so an early stop always shows."""
SMALL_PENALTY = dict(X=np.array([[2.0, 1], [1, 2]]), y=np.array([-3.0, 1]), lam=0.005)
"""The residuals have to be small against the penalty, so a loose fixed tolerance shows. All of Xᵀy is negative."""
LATE_ENTRY = dict(X=np.array([[5, 5, 0], [0.5, -0.5, 0.5], [0, 0, -1]]), y=np.array([0.0, 4, 2]), lam=0.32)
"""The last feature is orthogonal to y, and is needed only once the other weights have nearly settled."""
JUST_OUTSIDE = dict(X=np.array([[1, 0.0003], [0, 0.5]]), y=np.array([60, -0.42]), lam=0.1)
"""One step settles the first weight and only then calls for the second, so the weights at zero need checking too."""
CREEPING = SMALL_PENALTY | dict(w0=np.zeros(2), step=1e-5, steps=20)
"""Each update barely moves the weights, although they are far from the solution."""
THROUGH_ZERO = SMALL_PENALTY | dict(w0=np.array([0.35, 0.15]), lam=0.5, step=0.1, steps=3)
"""The first update sets every weight to zero, and the second moves on."""
OVERSHOOTING = SMALL_PENALTY | dict(w0=np.zeros(2), step=0.7, steps=3)
"""The step is so long that every update raises the objective."""


def mimics(rng: Rng, size: int) -> Case:
    """Features outside the support that partly copy those in it: weakly for an odd size, strongly for an even one.

    One feature has large coefficients that cancel. The fifth case is in small units.
    """
    k, others = 2 + size // 2, 2 + size
    n = k + others + 3
    basis = n**0.5 * with_spectrum(rng, n, k + others, np.ones(k + others))
    inside, signs = basis[:, :k] @ with_spectrum(rng, k, k, np.geomspace(0.8, 1.4, k)), rng.choice([-1, 1], k)
    copies = rng.uniform(-0.3, 0.3, (k, others)) / k
    copies[:, 0] = (-1) ** (size // 2) * signs / k * (rng.uniform(0.3, 0.45) if size % 2 else rng.uniform(1.7, 2.2))
    copies[:2, 1] += signs[:2] * [0.8, -0.8]
    order = rng.permutation(k + others)
    X = np.hstack([inside, inside @ copies + basis[:, k:]])
    return dict(X=X[:, order] * (0.01 if size == 5 else 1), signs=np.pad(signs, (0, others))[order])


OFF_CENTRE = dict(X=np.array([[1.0, 3], [2, 3], [1, 2], [2, 2]]), signs=np.array([1, 0]))
"""The false feature imitates the true one by its mean alone, so a regression with an intercept misses it."""


def sensing(rng: Rng, n: int, d: int, k: int) -> Case:
    X, w = rng.normal(size=(n, d)), sparse(rng, d, k, 12)
    return dict(X=X, y=X @ w + 0.05 * rng.normal(size=n), k=k, support=np.flatnonzero(w))


SLOW_TO_EMERGE = sensing(np.random.default_rng(191), 75, 150, 5)
"""Proximal descent needs over 120 steps to rank the true features first, which is rare in a drawn case."""
FALSE_FEATURES = sensing(np.random.default_rng(31), 60, 120, 5)
"""The lasso also gives small weights to two false features, so it matters that the largest are taken."""
NEEDS_A_REFIT = sensing(np.random.default_rng(6), 60, 120, 5)
"""A greedy choice misses a true feature unless it fits the chosen ones again, together."""


def diagnoses(rng: Rng, n: int) -> Vector:
    """Unequal classes, in an order that leaves both in any training set."""
    return np.resize(rng.permutation([1.0, 1, 1, 1, 1, -1, -1, -1]), n)


def expression(rng: Rng, n: int, d: int, effect: float) -> Case:
    """Genes with levels and spreads of their own. Twenty of them differ between the classes, by 2 * effect spreads."""
    y = diagnoses(rng, n)
    Z = rng.normal(size=(n, d)) + effect * np.outer(y, sparse(rng, d, 20, 1))
    return dict(X=Z * rng.uniform(0.7, 1.4, d) + rng.normal(size=d), y=y)


def small_study(rng: Rng, size: int) -> Case:
    """The second is in units so small that a soft margin shows."""
    n = 14 + 2 * size
    X, y = expression(rng, n, 60 + 20 * size, 0.4).values()
    return dict(X=X / 15 if size == 2 else X, y=y, m=n + size, folds=3 + 2 * (size % 2))


def scored_study(rng: Rng, size: int) -> Case:
    """The third is in small units, and has a gene that is switched off in one class."""
    case = small_study(rng, size)
    if size == 3:
        case["X"] *= 1e-3
        case["X"][case["y"] < 0, 0] = 0
    return case


def planted(rng: Rng, n: int, d: int, m: int) -> Case:
    """The SVM's direction is known: the support vectors of each class are centred on it. The other samples lie
    farther out, and differ most in genes that do not matter. One class is more spread out than the other."""
    sizes = np.concatenate([rng.uniform(1, 1.5, m), rng.uniform(0.7, 0.8, m), rng.uniform(0, 0.1, d - 2 * m)])
    best = rng.permutation(sizes * np.resize([1, -1], d)) / norm(sizes)
    y, noise = diagnoses(rng, n), rng.normal(size=(n, d))
    support = np.arange(n) < 8
    noise += np.outer(y * ~support, 4 * d**0.5 * sparse(rng, d, m, 1))
    noise[y > 0] *= 3
    noise -= np.outer(noise @ best, best)
    for side in support & (y > 0), support & (y < 0):
        noise[side] -= noise[side].mean(axis=0)
    X = noise + np.outer(y * np.where(support, 1, rng.uniform(1.2, 8, n)), best) * d**0.5 / 2 + rng.normal(size=d)
    order = rng.permutation(n)
    return dict(X=X[order], y=y[order], m=m, chosen=np.flatnonzero(np.abs(best) * norm(sizes) > 0.9))


def small_planted(rng: Rng, size: int) -> Case:
    """The second lies so far from the origin that the bias matters. The third is so small that a soft margin shows."""
    case = planted(rng, 14 + 2 * size, 50 * size, 1 + size)
    X, y = case["X"], case["y"]
    if size == 2:  # a boundary through the origin needs a large weight on a feature that tells nothing
        contrast = X[y > 0].mean(axis=0) - X[y < 0].mean(axis=0)
        X[:, case["chosen"]] += 30 * np.sign(contrast[case["chosen"]])
        X[:, np.abs(contrast).argmin()] += 60
    return case | dict(X=X / (100 if size == 3 else 1))


def confidences(rng: Rng, size: int) -> Case:
    """The thresholds reject nothing, something and everything. They are out of order, and none is near a score."""
    n = 10 + 4 * size
    y = diagnoses(rng, n)
    sizes = (np.arange(n) + rng.uniform(0.2, 0.8, n)) / 8
    scores = y * sizes * np.where(rng.random(n) < np.exp(-sizes / 2) / 2, -1, 1)
    scores[n - 3] = -y[n - 3] * sizes[n - 3]
    order = rng.permutation(n)
    return dict(scores=scores[order], y=y[order], thresholds=np.array([0, n // 2, 2, n + 1, n - 4, n - 1]) / 8)


ON_THE_THRESHOLD = dict(scores=np.array([0.5, -1, 2, -3]), y=np.array([-1.0, 1, 1, -1]), thresholds=np.array([1.0, 2]))
"""Each threshold is exactly the size of a score."""


@problem(points=1, inputs=thresholded)
def soft_threshold(z: Vector, t: float) -> Vector:
    r"""Return the vector $w$ that minimises $\frac12\|w - z\|^2 + t\|w\|_1$, for $t > 0$.

    Each entry is a problem of its own. The kink of $|w_j|$ holds small entries at exactly zero, which no smooth
    penalty does, and the price is that every large entry shrinks.
    """


@problem(points=2, inputs=descent, examples=[CREEPING, THROUGH_ZERO, OVERSHOOTING], builds_on=[soft_threshold])
def ista(X: Matrix, y: Vector, w0: Vector, lam: float, step: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` $\ge 0$ proximal gradient updates on the lasso, from `w0`. An update first takes a
    gradient step of size $\eta$ = `step` on $\frac1{2n}\|Xw - y\|^2$, to a point $z$, and then moves to the $w$ that
    minimises $\frac1{2\eta}\|w - z\|^2 + \lambda\|w\|_1$.

    Although $F$ is not smooth, this keeps the rate of smooth descent: for $\eta \le n / \sigma_{\max}(X)^2$ and any
    $u$, after $T$ updates $F(w_T) - F(u) \le \|w_0 - u\|^2 / (2\eta T)$.
    """


def objective(X: Matrix, y: Vector, w: Vector, lam: float) -> float:
    assert w.shape == X.shape[1:], f"The result should have shape {X.shape[1:]}, but has {w.shape}."
    return float(np.mean((X @ w - y) ** 2) / 2 + lam * norm(w, 1))


@ista.check(points=1, cases=3)
def keeps_the_smooth_rate(ista: Answer, X: Matrix, y: Vector, w0: Vector, lam: float, step: float) -> None:
    """The objective stays within the 1/T bound of its value after 100 steps, and a huge penalty gives exact zeros."""
    assert not ista(X, y, w0, 1000 / step, step, 2).any(), "With a huge penalty, every weight should be exactly zero."
    *early, u = (ista(X, y, w0, lam, step, steps) for steps in (1, 5, 25, 100))
    assert objective(X, y, u, lam) < objective(X, y, early[0], lam), "100 steps should do better than one."
    for steps, w in zip((1, 5, 25), early):
        gap = objective(X, y, w, lam) - objective(X, y, u, lam)
        at_most(gap, np.sum((w0 - u) ** 2) / (2 * step * steps), f"The gap after {steps} steps")


@problem(points=3, inputs=candidate, floor=0.1)
def kkt_residuals(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    r"""Return a vector of shape $(d,)$ whose entry $j$ is the least $|g_j|$ over all the subgradients $g$ of the
    lasso's $F$ at $w$. Many entries of `w` are exactly zero.

    The subgradients of $|w_j|$ are its sign where $w_j \ne 0$, and all of $[-1, 1]$ where $w_j = 0$. The residuals
    vanish exactly at a minimiser, so they certify a solution, whichever algorithm found it.
    """


@kkt_residuals.check(points=1, cases=3)
def zero_is_optimal_for_large_lam(kkt_residuals: Answer, X: Matrix, y: Vector) -> None:
    """The point w = 0 is a solution exactly when lam is at least max |Xᵀy| / n."""
    critical, zero = np.abs(y @ X).max() / len(y), np.zeros(X.shape[1])
    close(kkt_residuals(X, y, zero, 1.1 * critical), zero, floor=critical, what="Above that penalty, the result")
    close(kkt_residuals(X, y, zero, 0.9 * critical).max(), 0.1 * critical, what="Below it, the largest residual")


@problem(
    inputs=regression,
    examples=[NEARLY_PARALLEL, SMALL_PENALTY, LATE_ENTRY, JUST_OUTSIDE],
    forbid=["sklearn"],
    builds_on=[soft_threshold, ista, kkt_residuals],
)
def lasso(X: Matrix, y: Vector, lam: float) -> Vector:
    r"""Return the lasso's solution, of shape $(d,)$, by any algorithm. Do not use scikit-learn.

    It is judged by its optimality conditions: with entries below $10^{-4}$ in size set to zero, each of its
    `kkt_residuals` must be at most $\lambda / 100$. No column of $X$ is zero, but some may be nearly parallel, and
    descent then needs thousands of steps. As the penalty grows, weights drop to exactly zero, so that the lasso fits
    and selects at once.
    """


@lasso.check(points=4)
def is_optimal(got: Vector, kkt_residuals: Answer, X: Matrix, y: Vector, lam: float) -> None:
    """It meets the optimality conditions."""
    assert np.isfinite(objective(X, y, got, lam)), "The result is not finite."
    at_most(kkt_residuals(X, y, got * (np.abs(got) >= 1e-4), lam).max(), lam / 100, "The largest residual")


@lasso.plot
def path(ax: Any, lasso: Answer, X: Matrix, y: Vector) -> None:
    """As the penalty falls, the features enter one by one."""
    critical = np.abs(y @ X).max() / len(y)
    lams = critical * np.geomspace(0.03, 1.5, 25)
    curves = ax.semilogx(lams, [lasso(X, y, lam) for lam in lams])
    curves[0].set_label("your weights")
    ax.legend()
    ax.set(xlabel=r"penalty $\lambda$", ylabel="weight")


@lasso.theory
def critical_penalty(ax: Any, X: Matrix, y: Vector) -> None:
    ax.axvline(
        np.abs(y @ X).max() / len(y), color="k", ls=":", label=r"theory: all zero from $\|X^\top y\|_\infty / n$"
    )


@problem(points=2, inputs=mimics)
def irrepresentable(X: Matrix, signs: Indices) -> float:
    r"""`signs` holds the signs of the true weights: $\pm 1$ on their support $S$, and 0 elsewhere. Regress each column
    of $X$ outside $S$ on the columns in $S$, by least squares, to get coefficients $\beta_j \in \mathbb R^{|S|}$.
    Return the largest $|\langle \beta_j, \text{signs}_S\rangle|$. The columns of $X$ are linearly independent.

    If this is below 1, then with no noise and a small penalty the lasso finds exactly the true signs. If it is above
    1, no penalty does: some false feature imitates the true ones too well.
    """


@irrepresentable.check(points=1, examples=[OFF_CENTRE], cases=4)
def predicts_the_lasso(got: float, lasso: Answer, X: Matrix, signs: Indices) -> None:
    """It is below 1 exactly when the lasso recovers the signs from data with no noise."""
    w = lasso(X, X @ signs, 0.1)
    recovered = np.array_equal(np.sign(w) * (np.abs(w) > 0.005), signs)
    assert (got < 1) == recovered, f"It is {got:.3g}, but the lasso {'finds' if recovered else 'misses'} the signs."


@problem(
    inputs=lambda rng, size: sensing(rng, 60 + 5 * size, 120 + 10 * size, 2 + size),
    examples=[SLOW_TO_EMERGE, FALSE_FEATURES, NEEDS_A_REFIT],
    cases=3,
    builds_on=[lasso],
)
def recover_support(X: Matrix, y: Vector, k: int) -> Indices:
    r"""$X$ has independent $N(0, 1)$ entries, and about twice as many columns as rows. The targets are $y = Xw$ plus
    noise of standard deviation 0.05, where $w$ has just $k$ entries that are not zero, with sizes from 1 to 12.
    Return their $k$ indices, in any order, by any method.

    The $k$ largest $|w_j|$ of the lasso with `lam` = 0.2 will do. About $2k \ln d$ samples are enough, so the number
    of useless features hardly matters.
    """


@recover_support.check(points=3)
def finds_the_support(got: Indices, support: Indices) -> None:
    """It returns exactly the true features."""
    close(got, support, up_to="order", what="The set of indices")


@recover_support.plot
def phase_transition(ax: Any, recover_support: Answer, rng: Rng) -> None:
    """With 3 true features among 60, recovery sets in well before there are as many samples as features."""
    samples, (d, k) = [6, 10, 14, 18, 24, 32, 40], SMALL_SENSING

    def succeeds(X: Matrix, y: Vector, k: int, support: Indices) -> bool:
        return set(recover_support(X, y, k)) == set(support)

    shares = [np.mean([succeeds(**sensing(rng, n, d, k)) for _ in range(8)]) for n in samples]
    ax.plot(samples, shares, "o-", label="your share of 8 trials")
    ax.set(xlabel="samples $n$", ylabel="support recovered")
    ax.legend()


@recover_support.theory
def enough_samples(ax: Any) -> None:
    d, k = SMALL_SENSING
    ax.axvline(2 * k * np.log(d), color="k", ls=":", label=r"theory: $2k \ln d$")


@problem(points=1, inputs=scored_study, cases=3)
def signal_to_noise(X: Matrix, y: Vector) -> Vector:
    r"""Return each feature's score $|\mu_+ - \mu_-| / (\sigma_+ + \sigma_-)$, as a vector of shape $(d,)$. These are
    its means and standard deviations within the classes $y = +1$ and $y = -1$. A variance divides by the size of
    its class, and not by one less.

    This filter looks at one feature at a time, so it is fast, and does not depend on the units of any feature.
    """


@signal_to_noise.check(points=1, cases=2)
def ignores_units(signal_to_noise: Answer, X: Matrix, y: Vector, rng: Rng) -> None:
    """A feature keeps its score when it is rescaled, shifted or moved, and when the classes swap names."""
    d = X.shape[1]
    scores, order = signal_to_noise(X, y), rng.permutation(d)
    assert scores.shape == (d,) and scores.any(), f"There should be {d} scores, not all of them zero."
    changed = X[:, order] * rng.uniform(0.5, 5, d) + rng.normal(size=d)
    close(signal_to_noise(changed, -y), scores[order], what="The result on the changed data")


@problem(points=2, inputs=small_planted, cases=3, up_to="order")
def svm_select(X: Matrix, y: Vector, m: int) -> Indices:
    r"""Train the SVM on all the features, as they are, and return the indices, in any order, of the $m$ features with
    the largest $|w_j|$. The data is separable, and the next weight is smaller by at least a fifth.

    Unlike a filter, this judges the features together, and by the samples that are hardest to classify. With
    $d \gg n$, work with the $(n, n)$ Gram matrix.
    """


@svm_select.check(points=1, cases=1)
def at_full_size(svm_select: Answer, rng: Rng) -> None:
    """It finds the right 25 among 7,100 features, from 38 samples."""
    X, y, m, chosen = planted(rng, PATIENTS, GENES, 25).values()
    close(svm_select(X, y, m), chosen, up_to="order", what="The set of indices")


@problem(points=3, inputs=small_study, cases=2, tolerance=0.02, float64=True, builds_on=[signal_to_noise])
def held_out_scores(X: Matrix, y: Vector, m: int, folds: int) -> Vector:
    r"""Cross-validate this learner: keep the $m$ features with the highest `signal_to_noise`, and train the SVM on
    them, as they are. Sample $i$ belongs to fold $i$ mod `folds`. Return a vector of shape $(n,)$ that gives each
    sample its score $\langle w, x\rangle + b$ from the learner run without that sample's fold.

    Use float64. As $m \ge n$, each training set is separable, and a relative error of 2% is allowed for the solver.

    Selection is part of learning. Choose the features just once, from all the data, and cross-validation reports
    near-perfect accuracy even for labels that have nothing to do with the features.
    """


@held_out_scores.check(points=2, cases=1)
def is_not_fooled(held_out_scores: Answer, rng: Rng) -> None:
    """On 38 samples of 7,100 features, it is accurate when 20 of them carry the label, and not when none does."""
    for effect in 1.5, 0:
        X, y = expression(rng, PATIENTS, GENES, effect).values()
        scores = held_out_scores(X, y, 50, 3)
        assert scores.shape == y.shape, f"The result should have shape {y.shape}, but has {scores.shape}."
        errors = np.sum(y * scores <= 0)
        if effect:
            at_most(errors, 3, "With a strong signal, the number of errors")
        else:
            at_least(errors, 3, "On pure noise, the number of errors")


@problem(points={"rejected shares": 1, "error rates": 1}, inputs=confidences, cases=4, examples=[ON_THE_THRESHOLD])
def reject_curve(scores: Vector, y: Vector, thresholds: Vector) -> tuple[Vector, Vector]:
    r"""A classifier with a threshold $t$ rejects the samples with $|\text{score}| < t$, and predicts the sign of the
    score for the others. No score is zero. Return two vectors, with one entry for each threshold: the share of all
    samples that are rejected, and the error rate among those accepted, taken as 0 if there are none.

    Errors gather near the boundary, so a classifier that may answer "do not know" can be trusted more when it answers.
    """


@reject_curve.plot
def error_against_rejection(ax: Any, reject_curve: Answer, held_out_scores: Answer, rng: Rng) -> None:
    """Held-out scores from five studies of 38 samples and 7,100 features. Rejection helps only with a signal."""
    for effect, label in (0.7, "a weak signal"), (0, "pure noise"):
        studies = [expression(rng, PATIENTS, GENES, effect) for _ in range(5)]
        scores = np.concatenate([held_out_scores(**study, m=50, folds=5) for study in studies])
        y = np.concatenate([study["y"] for study in studies])
        ax.plot(*reject_curve(scores, y, np.quantile(np.abs(scores), np.linspace(0, 0.8, 17))), label=f"yours, {label}")
    ax.set(xlabel="share rejected", ylabel="error among those accepted")
    ax.legend()


@reject_curve.theory
def majority_guess(ax: Any) -> None:
    ax.axhline(3 / 8, color="k", ls=":", label="theory: always guessing the larger class")
