r"""Kernel machines: other losses and other priors.

Regularization minimises a mean loss plus $\lambda\|f\|^2$ over the reproducing kernel Hilbert space (RKHS) of a
kernel $k$. This set changes one part at a time. It reads the penalty as a Gaussian prior, swaps the square loss
for the hinge and the logistic loss, and adds a penalty that unlabelled points help to define.

A Gram matrix $K$ has $k(x_i, x_j)$ in row $i$ and column $j$, and may be singular. The function
$f = \sum_i c_i k(x_i,\cdot)$ has the values $Kc$ at the points, and $\|f\|^2 = c^\top K c$. Class labels are
$\pm1$, both classes occur, and `lam` lies between 0.001 and 10.
"""

from typing import Any

import numpy as np
from numpy.linalg import eigvalsh, norm

from grader import Answer, Case, Matrix, Rng, Vector, problem
from grader.checks import close, optimal, stationary, within

from ._grams import exponential_gram, gram


def linear_model(rng: Rng, size: int) -> Case:
    """The third has a row of zeros, so it lacks full rank. The fourth has little noise and a broad prior.

    The fifth has targets in small units, and the sixth in large ones.
    """
    X = rng.normal(size=(size + 3, size + 5 if size % 2 else 3))
    if size == 3:
        X[1] = 0
    noise, prior = rng.uniform(1.5, 3), rng.uniform(0.2, 0.6)
    if size == 4:
        noise, prior = noise / 10, prior * 10
    y = X @ rng.normal(size=X.shape[1]) + rng.normal(size=len(X))
    unit = {5: 0.03, 6: 1000}.get(size, 1)
    return dict(X=X, y=unit * y, noise=unit**2 * noise, prior=unit**2 * prior, Z=rng.normal(size=(4, X.shape[1])))


def process(rng: Rng, size: int) -> Case:
    """There are more new points than observed ones, as many, or fewer.

    The noise ranges from faint to loud, and where it is faint the covariance is small too. The second case is in
    small units, and the sixth in large ones.
    """
    n, m = size + 2, (4, 4, 2, 7, 3, 9)[size % 6 - 1]
    noise = rng.uniform(0.1, 0.5) * {4: 0.001, 5: 30}.get(size, 1)
    K = gram(rng, n + m, singular=size % 3 == 0) / (20 if size == 4 else 1)
    unit = {2: 0.05, 6: 30}.get(size, 1)
    return dict(K=unit**2 * K, y=unit * rng.normal(size=n), noise=unit**2 * noise)


ONE_OF_EACH = dict(K=np.array([[2.0, -1], [-1, 3]]), y=np.array([1.5]), noise=0.5)
"""There is one observed point and one new one, and their values are negatively correlated."""


def classes(rng: Rng, size: int) -> Case:
    """Two classes of unequal size overlap. The fourth penalty is heavy, and the fifth is faint.

    In the fifth case the classes coincide. That keeps the objective large, and so the relative gap within reach.
    """
    n = 6 + 3 * size
    y = rng.permutation(np.where(np.arange(n) < 0.4 * n, -1.0, 1.0))
    X = rng.normal(size=(n, 2)) + (0 if size == 5 else 0.9) * y[:, None]
    K = X @ X.T if size % 3 == 0 else exponential_gram(X)
    return dict(X=X, K=K, y=y, lam=rng.uniform(*{4: (6, 9), 5: (0.005, 0.007)}.get(size, (0.02, 0.06))))


def dual_point(rng: Rng, size: int) -> Case:
    """Two dual variables of each class are exactly zero. In the fifth case the others break the dual's constraints."""
    case = classes(rng, size)
    y = case["y"]
    alpha = rng.uniform(size=len(y))
    alpha[np.flatnonzero(y > 0)[:2]] = alpha[np.flatnonzero(y < 0)[:2]] = 0
    alpha /= (y[:, None] == y) @ alpha
    alpha *= rng.uniform(0.3, 0.9) / (2 * len(y) * case["lam"] * alpha.max())
    if size == 5:
        alpha[y > 0] *= 4
    return case | dict(alpha=alpha, b=rng.normal(0, 0.5))


def off_centre(rng: Rng, size: int) -> Case:
    """The sixth sample lies so far from the origin that any charge on the bias shows.

    No penalty is faint, as with so few features that would stall an honest solver in float32. The seventh case is
    in large units with a penalty to match, so that all its dual variables are small.
    """
    case = classes(rng, size)
    X = np.hstack([case["X"], 0.3 * rng.normal(size=(len(case["y"]), (1, 20, 0)[size % 3]))])
    X[:, :2] += rng.uniform(1.5, 2.5) * (15 if size == 6 else 1)
    unit = 12 if size == 7 else 1
    return dict(X=unit * X, y=case["y"], lam=unit**2 * max(case["lam"], 0.02))


LINE = np.array([[1], [3.5], [4.5], [4.8], [5], [5.2]])
ALL_INSIDE = dict(X=LINE, K=LINE @ LINE.T, y=np.repeat([-1.0, 1], 3), lam=1.2)
"""No point lies on the margin. Drawn cases are so only now and then, which must not make a grade a matter of luck."""
MOSTLY_INSIDE = ALL_INSIDE | dict(y=np.repeat([-1.0, 1], [4, 2]), lam=0.5)
"""Most of its support vectors lie inside the margin, so that even their median gives the wrong bias."""
STEEP = ALL_INSIDE | dict(lam=0.002)
"""The margin is narrow and far from the origin, so the bias is large."""
TWINS = np.array([[2.0, 1], [2, 1], [1, 3], [1, 3], [3, 0], [4, 1]])
BOTH_LABELS = dict(X=TWINS, K=TWINS @ TWINS.T, y=np.array([1.0, -1, 1, 1, -1, -1]), lam=0.1)
"""Two points occur twice, one of them with both labels. The dual has no curvature along such a pair."""
STRIP = np.array([[3, 0.2], [-3, 0.2], [1.5, -0.2], [-1, -0.2]])
ZIGZAG = dict(X=STRIP, K=STRIP @ STRIP.T, y=np.repeat([1.0, -1], 2), lam=0.002)
"""The classes lie along the two sides of a thin strip, so moving one pair at a time can take hundreds of steps."""
SLAB = np.array([[3, 0.1], [-3, 0.1], [3, -0.1], [-3, -0.1]])
FAINT_SIGNAL = dict(K=SLAB @ SLAB.T, y=np.repeat([1.0, -1], 2), lam=0.002)
"""The labels follow the direction of least spread, along which descent needs a thousand steps."""
FAR_APART = FAINT_SIGNAL | dict(y=np.tile([1.0, -1], 2), lam=0.001)
"""The classes are far apart and the penalty is the faintest, so Newton's method needs more than five steps."""
LARGE_KERNEL = dict(K=LINE @ LINE.T, y=MOSTLY_INSIDE["y"], lam=0.5)
"""The kernel's values are far above 1, so the loss curves more sharply than any Gaussian kernel allows."""


def scatter(rng: Rng, size: int) -> Case:
    """From the fourth case on, a point occurs twice. The fifth is in small units, and the sixth in large ones.

    The sixth has so many points that a graph of nearest neighbours would leave out some edges.
    """
    sigma = rng.uniform(1.3, 2) * {5: 0.02, 6: 100}.get(size, 1)
    X = 0.7 * sigma * rng.normal(size=(24 if size == 6 else size + 3, 1 + size % 3))
    return dict(X=np.vstack([X, X[1]]) if size >= 4 else X, sigma=sigma)


def islands(rng: Rng, size: int) -> Case:
    X = np.vstack([rng.uniform(size=(rng.integers(2, 5), 2)) + 8 * island for island in range(size + 1)])
    return dict(X=rng.permutation(X), sigma=1.0, clusters=size + 1)


def neighbour_penalty(X: Matrix, reach: float) -> Matrix:
    """The quadratic form that sums (f_i - f_j)² over the pairs within reach."""
    first, second = np.nonzero(np.triu(norm(X[:, None] - X, axis=2) < reach, 1))
    differences = np.eye(len(X))[first] - np.eye(len(X))[second]
    return differences.T @ differences


def partly_labelled(rng: Rng, size: int) -> Case:
    """In the fourth case a target is exactly zero, and in the fifth every point has a target.

    The fifth penalty is heavy, and the sixth is faint.
    """
    X = rng.uniform(-1.5, 1.5, size=(2 * size + 6, 2))
    labelled = len(X) if size == 5 else size + 1
    y = X[:labelled, 0] + rng.normal(size=labelled)
    if size == 4:
        y[1] = 0
    K = X @ X.T if size == 3 else exponential_gram(X)
    gamma = 0.0 if size == 2 else rng.uniform(0.02, 0.08)
    lam = rng.uniform(0.05, 0.2) * {5: 50, 6: 0.02}.get(size, 1)
    return dict(K=K, L=neighbour_penalty(X, 1.6), y=y, lam=lam, gamma=gamma)


def rings(rng: Rng, size: int) -> Case:
    """Two rings, one inside the other. The first two points, one from each, lie on opposite sides."""
    side = np.array([1.0, -1.0] * 24)
    angles = np.arange(48) // 2 * np.pi / 12 + np.pi * (side < 0) + rng.uniform(0, 2 * np.pi)
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * (1.5 - side[:, None] / 2) + rng.uniform(
        -0.03, 0.03, (48, 2)
    )
    return dict(K=exponential_gram(X), L=neighbour_penalty(X, 0.75), side=side)


@problem(points={"weights": 2, "penalty": 1}, inputs=linear_model)
def map_estimate(X: Matrix, y: Vector, noise: float, prior: float) -> tuple[Vector, float]:
    r"""Suppose $y = Xw + \varepsilon$, with `X` of shape $(n, d)$, and that the entries of $\varepsilon$ and of $w$
    are independent normals of mean zero and of *variances* `noise` and `prior`. Return `(w, lam)`.

    `w`, of shape $(d,)$, is the most probable $w$ given the data, and `lam` is the $\lambda$ for which, whatever `y`
    is, it minimises $\frac1n \|Xw-y\|^2 + \lambda\|w\|^2$. A penalty is a prior, and more data outweighs it.
    """


@map_estimate.check(points=1, cases=3)
def is_ridge(got: tuple[Vector, float], X: Matrix, y: Vector) -> None:
    """Its weights are those of ridge regression with its penalty."""
    w, lam = got
    stationary(X.T @ (X @ w - y) + len(y) * lam * w, float(norm(X.T @ y)), what="The gradient of the ridge objective")


@problem(points={"mean": 2, "variance": 1}, inputs=process, examples=[ONE_OF_EACH], forbid=["sklearn"])
def gp_posterior(K: Matrix, y: Vector, noise: float) -> tuple[Vector, Vector]:
    r"""The values of $f$ at $n + m$ points are jointly normal, with mean zero and covariance `K`. At the first $n$,
    `y` holds those values plus independent normal noise of *variance* `noise` $> 0$.

    Return `(mean, variance)`, each of shape $(m,)$: the posterior mean and variance of $f$ itself, without noise, at
    the last $m$ points. The mean of this Gaussian process is kernel ridge regression, and the variance is what the
    Bayesian view adds. Do not use scikit-learn.
    """


@gp_posterior.check(points=1, inputs=linear_model, cases=3)
def is_map_when_linear(
    gp_posterior: Answer, map_estimate: Answer, X: Matrix, y: Vector, Z: Matrix, noise: float, prior: float
) -> None:
    """With the linear kernel, its mean is the prediction of the most probable weights."""
    points = np.vstack([X, Z])
    mean, _ = gp_posterior(prior * points @ points.T, y, noise)
    close(mean, Z @ map_estimate(X, y, noise, prior)[0], what="The mean")


@problem(points={"primal value": 1, "dual value": 1}, inputs=dual_point, floor=0.1)
def svm_objectives(K: Matrix, y: Vector, lam: float, alpha: Vector, b: float) -> tuple[float, float]:
    r"""Return `(primal, dual)`, the two objectives of the soft-margin support vector machine, at
    $f = \sum_i \alpha_i y_i k(x_i,\cdot)$ and the bias `b`:

    $$P = \frac1n \sum_i \max\big(0,\, 1 - y_i (f(x_i) + b)\big) + \lambda\|f\|^2, \qquad
    D = 2\lambda \sum_i \alpha_i - \lambda\|f\|^2.$$

    `K` is the $(n, n)$ Gram matrix. Whenever $0 \le \alpha_i \le 1/(2n\lambda)$ and $\sum_i \alpha_i y_i = 0$, the
    least value of $P$ lies between the two, so their gap tells a solver when it may stop.
    """


@problem(inputs=classes, examples=[ALL_INSIDE, MOSTLY_INSIDE, STEEP, BOTH_LABELS, ZIGZAG], forbid=["sklearn"])
def svm(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    r"""Train the soft-margin support vector machine on the $(n, n)$ Gram matrix `K`, with $n \le 30$.

    Return `(alpha, b)`, with $0 \le \alpha_i \le 1/(2n\lambda)$ and $\sum_i \alpha_i y_i = 0$, at which the values of
    `svm_objectives` have $P - D \le 10^{-3} D$. That gap certifies the answer, whichever method found it. You might
    maximise $D$ over two $\alpha_i$ at a time, or give it to a general optimiser with a tight tolerance. Every
    $\alpha_i$ may end at a bound, with no point on the margin, and `b` must then still minimise $P$. Do not use
    scikit-learn.
    """


@svm.check(points=4)
def closes_the_gap(got: tuple[Vector, float], svm_objectives: Answer, K: Matrix, y: Vector, lam: float) -> None:
    """Its dual variables are feasible, and the duality gap is closed."""
    alpha, b = got
    assert alpha.shape == y.shape, f"alpha should have shape {y.shape}, but has {alpha.shape}."
    cap = 1 / (2 * len(y) * lam)
    within(-alpha.min(), 1e-4 * cap, "Some dual variables are negative.")
    within(alpha.max() - cap, 1e-4 * cap, f"Some dual variables are above their bound of {cap:.4g}.")
    stationary(alpha @ y, len(y) * cap, tolerance=1e-4, what="The sum of alpha times y, which should be zero,")
    optimal(*svm_objectives(K, y, lam, alpha, b), tolerance=1.01e-3, what="The primal value")


@svm.plot
def support_vectors(ax: Any, got: tuple[Vector, float], K: Matrix, y: Vector) -> None:
    """Points beyond the margin have no weight, and points inside it have all that is allowed."""
    alpha, b = got
    margins = y * (K @ (alpha * y) + b)
    ax.plot(margins, alpha, "o", label="your dual variables")
    ax.set(xlabel="margin $y_i (f(x_i) + b)$", ylabel=r"$\alpha_i$")
    ax.legend()


@svm.theory
def optimality(ax: Any, y: Vector, lam: float) -> None:
    cap = 1 / (2 * len(y) * lam)
    ax.plot([-2, 1, 1, 5], [cap, cap, 0, 0], "k:", label="theory: optimality")


@problem(inputs=off_centre, cases=7, examples=[ALL_INSIDE, BOTH_LABELS, ZIGZAG], builds_on=[svm], forbid=["sklearn"])
def linear_svm(X: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    r"""Return `(w, b)`, with `w` of shape $(d,)$, at which
    $\frac1n \sum_i \max(0,\, 1 - y_i(\langle w, x_i\rangle + b)) + \lambda\|w\|^2$ is within 1% of its least value.

    `X` has shape $(n, d)$, and the bias is not penalised. The dual has $n$ variables however large $d$ is, and $w$ is
    a combination of the support vectors alone. Do not use scikit-learn.
    """


@linear_svm.check(points=2)
def least_hinge_objective(
    got: tuple[Vector, float], expected: tuple[Vector, float], X: Matrix, y: Vector, lam: float
) -> None:
    """It minimises the objective."""
    assert got[0].shape == X[0].shape, f"w should have shape {X[0].shape}, but has {got[0].shape}."
    value, least = ((1 - y * (X @ w + b)).clip(0).mean() + lam * w @ w for w, b in (got, expected))
    optimal(value, least, tolerance=0.0101)


@problem(inputs=classes, examples=[FAINT_SIGNAL, FAR_APART, LARGE_KERNEL], forbid=["sklearn"])
def kernel_logistic(K: Matrix, y: Vector, lam: float) -> Vector:
    r"""Return $c$, of shape $(n,)$, such that at $f = \sum_i c_i k(x_i,\cdot)$ the objective
    $\frac1n \sum_i \ln(1 + e^{-y_i f(x_i)}) + \lambda\|f\|^2$ is within 0.01% of its least value.

    `K` is the $(n, n)$ Gram matrix, and there is no bias. Newton's method needs only a few steps. Unlike the hinge,
    this loss is a negative log-likelihood, so $f$ estimates the log-odds; but every point is now a support vector.
    Do not use scikit-learn.
    """


@kernel_logistic.check(points=3)
def least_logistic_objective(got: Vector, expected: Vector, K: Matrix, y: Vector, lam: float) -> None:
    """It minimises the objective."""
    assert got.shape == y.shape, f"The result should have shape {y.shape}, but has {got.shape}."
    value, least = (np.logaddexp(0, -y * (K @ c)).mean() + lam * c @ K @ c for c in (got, expected))
    optimal(value, least, tolerance=1.01e-4)


@problem(points=2, inputs=scatter, forbid=["scipy.sparse.csgraph.laplacian"])
def graph_laplacian(X: Matrix, sigma: float) -> Matrix:
    r"""Return the symmetric $(n, n)$ matrix $L$ with $v^\top L v = \sum_{i<j} W_{ij} (v_i - v_j)^2$ for every $v$,
    where $W_{ij} = \exp(-\|x_i - x_j\|^2 / (2\sigma^2))$ for the rows $x_i$ of `X`.

    It charges a function for changing between near neighbours, so it costs almost nothing to be constant on each
    cluster. Do not use SciPy's `csgraph.laplacian`.
    """


@graph_laplacian.check(points=1, inputs=islands, cases=3)
def counts_clusters(got: Matrix, clusters: int) -> None:
    """It has one zero eigenvalue for each cluster that is far from the rest, and the others are positive."""
    values = eigvalsh(got)
    assert values[0] > -1e-3, "It has a negative eigenvalue."
    assert (values < 1e-3).sum() == clusters, f"It has {(values < 1e-3).sum()} zero eigenvalues, not {clusters}."


@problem(points=3, inputs=partly_labelled)
def manifold_ridge(K: Matrix, L: Matrix, y: Vector, lam: float, gamma: float) -> Vector:
    r"""Of $n$ points with the Gram matrix `K` and the graph Laplacian `L`, only the first $\ell$ have targets `y`.

    Return $v = (f(x_1), \dots, f(x_n))$ for the $f$ in the RKHS that minimises
    $\frac1\ell \sum_{i \le \ell} (f(x_i) - y_i)^2 + \lambda\|f\|^2 + \gamma\, v^\top L v$, where `gamma` $\ge 0$.
    The representer theorem now needs all $n$ points, and through $L$ a label spreads along the shape of the data.
    """


@manifold_ridge.check(points=1, inputs=rings, cases=1)
def spreads_labels(manifold_ridge: Answer, K: Matrix, L: Matrix, side: Vector) -> None:
    """With one label on each of two rings it classifies every point, which it cannot do without the graph."""
    alone, helped = (np.sign(manifold_ridge(K, L, side[:2], 0.01, gamma)) != side for gamma in (0.0, 5.0))
    assert alone.sum() > 5, "With gamma = 0, the unlabelled points should be of no help."
    assert not helped.any(), f"With lam = 0.01 and gamma = 5, {helped.sum()} of {len(side)} points have the wrong sign."
