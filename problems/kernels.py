r"""Kernels and regularized least squares.

A positive definite kernel $k$ is an inner product of features, and it defines a space of functions, its
reproducing kernel Hilbert space (RKHS), in which $\langle k(x,\cdot), k(z,\cdot)\rangle = k(x,z)$. This set goes
from kernels to their features, and then solves one problem, least squares with a penalty on the norm, to get
kernel ridge regression, a radial basis function network and a spline.

Points are rows. The Gram matrix of $X$ and $Z$ has $k(x_i, z_j)$ in row $i$ and column $j$. The Gaussian kernel
is always $k(x,z) = \exp(-\|x-z\|^2 / (2\sigma^2))$.
"""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.linalg import eigvalsh, norm

from grader import Answer, Case, Matrix, Rng, Vector, problem
from grader.checks import close, converges, estimates, stationary, within

from ._grams import gram


def bandwidth(rng: Rng, size: int) -> float:
    """Never near 1, where sigma, its square and its inverse agree."""
    return rng.uniform(1.3, 1.8) if size % 2 else rng.uniform(0.55, 0.75)


def two_samples(rng: Rng, size: int) -> Case:
    """The fourth pair of samples have the same shape, and the fifth are in small units. The seventh Z is one point."""
    d, sigma = 1 + size % 3, bandwidth(rng, size) * (0.01 if size == 5 else 1)
    X, Z = (0.8 * sigma * rng.normal(size=(n, d)) for n in (size + 3, {4: size + 3, 7: 1}.get(size, size + 2)))
    return dict(X=X, Z=Z, sigma=sigma)


def polynomial_kernels(rng: Rng, size: int) -> Case:
    offset = 0.0 if size in (1, 5) else rng.uniform(0.3, 2)
    return two_samples(rng, size) | dict(degree=(1, 2, 3, 1, 2, 7)[size % 6 - 1], offset=offset)


def plane(rng: Rng, size: int) -> Case:
    return dict(X=rng.uniform(-1.5, 1.5, size=(30, 2)))


def candidates(rng: Rng, size: int) -> Case:
    """Gram matrices, singular or not, and indefinite matrices with a positive diagonal and determinant."""
    n = size + 5
    if size % 2:
        K = gram(rng, n, singular=size != 3)
        K -= 3e-7 * norm(K, 2) * np.eye(n)  # rounding, of a size that is no matter of luck
    else:
        Q = np.linalg.qr(rng.normal(size=(n, n)))[0]
        K = Q * np.concatenate([[1, 0.005], rng.uniform(0.5, 1, n - 4), -rng.uniform(0.011, 0.015, 2)]) @ Q.T
    return dict(K=(K + K.T) * 10.0 ** (0, 4, -4)[size % 3], indefinite=not size % 2)


DIAGONAL_NOT_POSITIVE = [
    dict(K=np.array([[0.0, 1], [1, 0]]), indefinite=True),
    dict(K=np.array([[0.0, 0], [0, 1]]), indefinite=False),
    dict(K=np.array([[-2.0, 1], [1, -2]]), indefinite=True),
]


def tied(rng: Rng, n: int) -> Matrix:
    """A Gram matrix whose eigenvalues, but for the largest two, are all equal."""
    return gram(rng, n, singular=True) + 3 * np.eye(n)


def crowded(rng: Rng, n: int) -> Matrix:
    """A Gram matrix whose eigenvalues fall by only 3% each, so that a short power iteration cannot part them."""
    features = np.linalg.qr(rng.normal(size=(n, n)))[0] * np.sqrt(3 * 0.97 ** np.arange(n))
    return features @ features.T


def truncated(rng: Rng, size: int) -> Case:
    """No eigenvalue repeats. The fourth matrix is in small units, and in the fifth the cut falls among close ones."""
    if size == 5:
        return dict(K=crowded(rng, 9), m=3)
    K = gram(rng, size + 4, singular=False) * (1e-6 if size == 4 else 1)
    return dict(K=K, m=8 if size == 6 else 1 + size // 2)


def degenerate(rng: Rng, size: int) -> Case:
    """The first and third matrices are singular, the second has equal eigenvalues, and the fourth has close ones.

    Only the fifth has fewer than n features, and its cut falls among equal eigenvalues.
    """
    if size == 5:
        return dict(K=tied(rng, 10), m=8)
    if size == 4:
        return dict(K=crowded(rng, 6), m=6)
    return dict(K=tied(rng, size + 6) if size == 2 else gram(rng, size + 6, singular=True), m=size + 6)


def few_points(rng: Rng, size: int) -> Case:
    sigma = bandwidth(rng, size)
    return dict(X=0.7 * sigma * rng.normal(size=(4, size)), sigma=sigma, m=8000 + 2 * size)


def cloud(rng: Rng, size: int) -> Case:
    """It lies far from the origin, where the phases do not matter: `unbiased` judges those."""
    return dict(X=rng.normal(3, size=(30, 4)), sigma=rng.uniform(0.7, 0.9))


def gram_regression(rng: Rng, size: int) -> Case:
    """`everywhere` has a row for each training point and for five more.

    The second kernel is in small units. The fourth penalty is heavy. The fifth is faint, and its kernel is nearly
    constant, and so ill-conditioned. The sixth has a point whose features are all zero, and so is exactly singular.
    The seventh has many points and a light penalty, so that an iterative solver needs many steps.
    """
    n = 80 if size == 7 else size + 3
    K = gram(rng, n + 5, singular=size % 3 == 0)
    K = 1 + K / 100 if size == 5 else K
    if size == 6:
        K[0] = K[:, 0] = 0
    lam = rng.uniform(*{4: (10, 20), 5: (0.001, 0.002), 7: (0.0003, 0.0005)}.get(size, (0.05, 0.3)))
    y = K[:n] @ rng.normal(size=n + 5) + 0.5 * rng.normal(size=n)
    y = rng.normal(size=n) if size == 7 else y
    unit = 1e-5 if size == 2 else 1
    return dict(K=unit * K[:n, :n], y=y, lam=unit * lam, everywhere=unit * K[:, :n])


def linear_regression(rng: Rng, size: int) -> Case:
    """The second has a point at the origin, so that its Gram matrix is exactly singular."""
    X = rng.normal(size=(size + 3, 8 if size % 2 else 2))
    if size == 2:
        X[0] = 0
    return dict(X=X, y=rng.normal(size=len(X)), lam=rng.uniform(0.1, 0.5))


def two_functions(rng: Rng, size: int) -> Case:
    """The sixth pair of functions are tiny. Their signs are opposite, so that their distance is never tinier still."""
    case = two_samples(rng, size)
    n, m = len(case["X"]), len(case["Z"])
    if size == 6:
        return case | dict(a=rng.uniform(5e-4, 15e-4, n), b=-rng.uniform(5e-4, 15e-4, m))
    return case | dict(a=rng.normal(1, size=n), b=rng.normal(-0.5, size=m))


CENTRES = np.array([[0.0], [1], [0]])
SHARED_CENTRES = dict(X=CENTRES, a=np.array([2.0, 1, 3]), Z=CENTRES.copy(), b=np.array([1.0, -1, 0.5]), sigma=1.5)
"""Both functions have the same centres, and one centre repeats."""


def raised_wave(rng: Rng, size: int) -> Case:
    """The fourth penalty is heavy, so that any charge on the bias shows. The sixth is faint.

    Points on a line are spaced out, as random ones can lie so close that the normal equations lose all their digits.
    """
    case = two_samples(rng, size)
    n, d = case["X"].shape
    if d == 1:
        steps = np.arange(n) - (n - 1) / 2 + rng.uniform(-0.2, 0.2, n)
        case["X"] = 0.6 * case["sigma"] * rng.permutation(steps)[:, None]
    y = rng.uniform(1, 2) + 2 * np.sin(case["X"].sum(axis=1) / case["sigma"]) + 0.3 * rng.normal(size=n)
    return case | dict(y=y, lam=rng.uniform(*{4: (20, 40), 6: (0.002, 0.004)}.get(size, (0.02, 0.1))))


REPEATED_ROWS = dict(
    X=np.array([[0.0], [1], [0], [2], [1], [0]]),
    y=np.array([1.0, 3, 2, 0, 4, 0.5]),
    Z=np.array([[0.0], [0.5], [3]]),
    sigma=0.7,
    lam=0.05,
)
"""Its Gram matrix is singular, and its points have unequal weights."""


def curve(rng: Rng, size: int) -> Case:
    """The fourth penalty is heavy, so that any charge on the line shows. The fifth is faint.

    The sixth x is in small units, and the penalty goes with their cube. One t is always a knot.
    """
    n = size + 4
    x = rng.permutation(np.linspace(-2, 2, n) + rng.uniform(-1, 1, n) / n)
    y = np.sin(2 * x + rng.normal()) + 0.2 * rng.normal(size=n)
    lam = rng.uniform(0.01, 0.04) * {4: 3000, 5: 0.05}.get(size, 1)
    t = rng.permutation(np.append(rng.uniform(-2, 2, size + 1), [-2.5, x[0], 2.5]))
    unit = 0.1 if size == 6 else 1
    return dict(x=unit * x, y=y, t=unit * t, lam=unit**3 * lam)


THREE_KNOTS = dict(x=np.array([1.0, -1, 0.2]), y=np.array([0.5, -1, 2]), t=np.array([-1.5, 0, 0.6, 2]), lam=0.02)
"""These are the fewest points on which a spline bends."""
CLOSE_KNOTS = dict(x=np.array([0.1, -0.1, 0.02]), y=np.array([0.5, -1, 2]), t=np.array([-0.15, 0, 0.2]), lam=2e-5)
"""Its units are so small that a jitter which spoils a secret case spoils this public one too."""


def require_one_amplitude(features: Matrix, m: int) -> None:
    largest = np.abs(features).max()
    assert largest * np.sqrt(m) < 1.5, f"With m = {m}, some features are too large to be sinusoids of one amplitude."


def require_pairs_or_phases(features: Matrix) -> None:
    """The first row is that of the origin, where sines vanish. A cosine and its own sine have a constant norm."""
    if 2 * (np.abs(features[0]) < 1e-6).sum() == len(features[0]):
        assert np.ptp(norm(features, axis=1)) < 1e-3, "With no phases, each sine should share a cosine's frequency."


@problem(points=2, inputs=polynomial_kernels, cases=7, forbid=["sklearn"])
def polynomial_gram(X: Matrix, Z: Matrix, degree: int, offset: float) -> Matrix:
    r"""Return the $(n, m)$ Gram matrix of $k(x,z) = (\text{offset} + \langle x,z\rangle)^{\text{degree}}$, for `X`
    of shape $(n, d)$, `Z` of shape $(m, d)$, `degree` $\ge 1$ and `offset` $\ge 0$.

    Degree 1 with offset 0 is the linear kernel. The features are monomials, so however many points there are,
    the rank is at most the number of those. Do not use scikit-learn.
    """


@polynomial_gram.check(points=1, inputs=plane, cases=1)
def counts_monomials(polynomial_gram: Answer, X: Matrix) -> None:
    """On many points of the plane, its rank is the number of monomials."""
    for degree, offset, monomials in ((1, 0.0, 2), (1, 1.0, 3), (2, 0.0, 3), (2, 1.0, 6)):
        K = polynomial_gram(X, X, degree, offset)
        rank = np.linalg.matrix_rank(K, 1e-5 * norm(K, 2))
        assert rank == monomials, f"With degree {degree} and offset {offset:g} the rank is {rank}, not {monomials}."


@problem(points=2, inputs=two_samples, cases=7, forbid=["sklearn"])
def gaussian_gram(X: Matrix, Z: Matrix, sigma: float) -> Matrix:
    r"""Return the $(n, m)$ Gram matrix of $k(x,z) = \exp(-\|x-z\|^2 / (2\sigma^2))$, for `X` of shape $(n, d)$ and
    `Z` of shape $(m, d)$.

    This kernel has infinitely many features, and distinct points always give a Gram matrix of full rank. Do not use
    scikit-learn.
    """


@gaussian_gram.check(points=1, cases=3)
def sees_only_distances(gaussian_gram: Answer, X: Matrix, sigma: float, rng: Rng) -> None:
    """It is positive semidefinite, and unchanged when points and bandwidth are turned, moved and scaled together."""
    K = gaussian_gram(X, X, sigma)
    close(K.diagonal(), np.ones(len(X)), what="The diagonal")
    assert eigvalsh(K)[0] > -1e-4, "The Gram matrix of X with itself has a negative eigenvalue."
    moved = 3 * X @ np.linalg.qr(rng.normal(size=(X.shape[1], X.shape[1])))[0] + 1
    close(gaussian_gram(moved, moved, 3 * sigma), K, what="The Gram matrix of the moved points")


@problem(inputs=candidates, examples=DIAGONAL_NOT_POSITIVE, cases=8)
def negative_direction(K: Matrix) -> Vector | None:
    r"""Return any $c$, of shape $(n,)$, with $c^\top K c < 0$, or `None` if the symmetric $(n, n)$ matrix `K` is
    positive semidefinite up to rounding.

    Its least eigenvalue is either below $-10^{-2}$ times its largest, or above $-10^{-6}$ times it, which counts as
    rounding. Such a $c$ would be a function of negative squared norm: it proves that no features give `K`.
    """


@negative_direction.check(points=3)
def refutes(got: Vector | None, K: Matrix, indefinite: bool) -> None:
    """It refutes each matrix that is not a Gram matrix, and no other."""
    if not indefinite:
        assert got is None, "K is positive semidefinite up to rounding, so the result should be None."
        return
    assert got is not None, "K has a negative direction, but the result is None."
    assert got.shape == (len(K),), f"The result should have shape {(len(K),)}, but has {got.shape}."
    assert got @ K @ got < 0, f"cᵀKc is {got @ K @ got:.3g}, which is not negative."


@problem(inputs=truncated)
def mercer_features(K: Matrix, m: int) -> Matrix:
    r"""Return any $\Phi$, of shape $(n, m)$, that minimises the Frobenius norm of $K - \Phi\Phi^\top$, for
    $1 \le m \le n$.

    `K` is an $(n, n)$ Gram matrix. It may be singular, and its eigenvalues may repeat. Row $i$ of $\Phi$ holds the
    features of point $i$. This is Mercer's theorem on a finite set: with enough features the error is zero, and with
    few the spectrum decides it.
    """


@mercer_features.check(points=2)
def best_of_its_rank(got: Matrix, K: Matrix, m: int) -> None:
    """With few features, only the least eigenvalues are lost."""
    assert got.shape == (len(K), m), f"The result should have shape {(len(K), m)}, but has {got.shape}."
    error, least = float(norm(K - got @ got.T)), float(norm(eigvalsh(K)[:-m]))
    within(error - least, 1e-4 * float(norm(K)), f"The error is {error:.4g}, but {least:.4g} can be reached.")


@mercer_features.check(points=1, inputs=degenerate, cases=5)
def reproduces(got: Matrix, K: Matrix, m: int) -> None:
    """With n features it reproduces the Gram matrix, and neither zero nor repeated eigenvalues mislead it."""
    if m < len(K):
        best_of_its_rank(got, K, m)
        return
    assert got.shape == K.shape, f"The result should have shape {K.shape}, but has {got.shape}."
    close(got @ got.T, K, what="ΦΦᵀ, which should be K,")


@problem(inputs=few_points, cases=3, forbid=["sklearn"])
def fourier_features(X: Matrix, sigma: float, m: int) -> Matrix:
    r"""Return random Fourier features $\Phi$, of shape $(n, m)$, for the Gaussian kernel of bandwidth `sigma`.

    Column $j$ is $a \cos(\langle \omega_j, x_i\rangle + b_j)$, with $\omega_j$ normal and $b_j$ uniform on
    $[0, 2\pi)$, drawn independently for each column. Find the scale $a$ and the variance of $\omega_j$ for which
    $\mathbb E\,\Phi\Phi^\top$ is the Gram matrix of `X`. As `m` is even, you may instead take the cosine and the
    sine of $m/2$ frequencies, with no phases.

    Unlike Mercer's, these features need no data, and their error falls like $1/\sqrt m$ in any dimension. Do not
    use scikit-learn.
    """


@fourier_features.check(points=2)
def unbiased(got: Matrix, gaussian_gram: Answer, X: Matrix, sigma: float, m: int) -> None:
    """The inner products of many features estimate the kernel."""
    assert got.shape == (len(X), m), f"The result should have shape {(len(X), m)}, but has {got.shape}."
    K = gaussian_gram(X, X, sigma)
    for i, j in combinations_with_replacement(range(len(X)), 2):
        estimates(got[i] @ got[j], K[i, j], draws=m, deviation=1, spread=4, what=f"Entry ({i}, {j}) of ΦΦᵀ")
    require_one_amplitude(got, m)


@fourier_features.check(points=1, inputs=cloud, cases=1)
def monte_carlo_rate(fourier_features: Answer, gaussian_gram: Answer, X: Matrix, sigma: float) -> None:
    """The error falls like one over the square root of the number of features."""
    counts, K = [16, 64, 256, 1024, 4096], gaussian_gram(X, X, sigma)
    features = [fourier_features(X, sigma, m) for m in counts]
    converges(counts, [norm(each @ each.T - K) for each in features], power=0.5, slack=0.3, exactly=True)
    require_one_amplitude(features[0], counts[0])
    require_pairs_or_phases(fourier_features(X - X[0], sigma, counts[0]))


@fourier_features.plot
def approximation(ax: Any, fourier_features: Answer, sigma: float) -> None:
    """More random features bring their inner product nearer to the Gaussian kernel."""
    x = np.linspace(0, 5 * sigma, 80)
    for m in (20, 2000):
        features = fourier_features(x[:, None], sigma, m)
        ax.plot(x, features @ features[0], label=f"your {m} features")
    ax.set(xlabel="distance between the points", ylabel="inner product")
    ax.legend()


@fourier_features.theory
def exact_kernel(ax: Any, sigma: float) -> None:
    x = np.linspace(0, 5, 80)
    ax.plot(sigma * x, np.exp(-0.5 * x**2), "k:", label="theory: the kernel", zorder=3)


@problem(inputs=gram_regression, cases=7, forbid=["sklearn"])
def kernel_ridge(K: Matrix, y: Vector, lam: float) -> Vector:
    r"""Return coefficients $c$, of shape $(n,)$, such that $f = \sum_i c_i k(x_i,\cdot)$ minimises
    $\frac1n \sum_i (f(x_i) - y_i)^2 + \lambda \|f\|^2$ over the RKHS, for `lam` $> 0$.

    `K` is the Gram matrix of the $x_i$. If it is singular, many $c$ give the same $f$, and any of them will do. That
    a search among all functions ends at $n$ numbers is the representer theorem. Do not use scikit-learn.
    """


@kernel_ridge.check(points=3)
def predicts(got: Vector, expected: Vector, everywhere: Matrix) -> None:
    """It gives the right function, at the training points and at new ones."""
    assert got.shape == expected.shape, f"The result should have shape {expected.shape}, but has {got.shape}."
    close(everywhere @ got, everywhere @ expected, what="The function")


@kernel_ridge.check(points=1, inputs=linear_regression, cases=2)
def is_ridge_when_linear(kernel_ridge: Answer, X: Matrix, y: Vector, lam: float) -> None:
    """With the linear kernel, it is ridge regression."""
    w = X.T @ kernel_ridge(X @ X.T, y, lam)
    slope = X.T @ (X @ w - y) / len(y) + lam * w
    stationary(slope, float(norm(X) * norm(y)) / len(y), what="The gradient of the ridge objective at w = Xᵀc")


@problem(points=2, inputs=two_functions, examples=[SHARED_CENTRES], builds_on=[gaussian_gram])
def rkhs_distance(X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float) -> float:
    r"""Return the RKHS norm $\|f - g\|$, not squared, of the difference between $f = \sum_i a_i k(x_i,\cdot)$ and
    $g = \sum_j b_j k(z_j,\cdot)$, for the Gaussian kernel of bandwidth `sigma`.

    `X` and `Z` have shapes $(n, d)$ and $(m, d)$. Since $f(x) = \langle f, k(x,\cdot)\rangle$ and $k(x,x) = 1$,
    functions that are close in this norm are at least as close at every point.
    """


@rkhs_distance.check(points=1, cases=3)
def bounds_every_value(
    rkhs_distance: Answer, gaussian_gram: Answer, X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float
) -> None:
    """It bounds the difference at every point, and for a single bump it equals the peak."""
    gaps = gaussian_gram(X, X, sigma) @ a - gaussian_gram(X, Z, sigma) @ b
    assert 1.001 * rkhs_distance(X, a, Z, b, sigma) >= np.abs(gaps).max(), "It is less than |f - g| at some point."
    bump = rkhs_distance(X[:1], np.array([3.0]), X[:1], np.array([1.0]), sigma)
    close(bump, 2.0, what="The distance between bumps of heights 3 and 1 at one centre")


@problem(points=3, inputs=raised_wave, examples=[REPEATED_ROWS], builds_on=[gaussian_gram, kernel_ridge])
def rbf_network(X: Matrix, y: Vector, Z: Matrix, sigma: float, lam: float) -> Vector:
    r"""Fit the network $f(x) + b$ with $f = \sum_i c_i k(x_i,\cdot)$, which has one Gaussian unit of bandwidth `sigma`
    on each row of `X`, and return its outputs at the $m$ rows of `Z`, with shape $(m,)$.

    It minimises $\frac1n \sum_i (f(x_i) + b - y_i)^2 + \lambda \|f\|^2$ in the RKHS norm, for `lam` $> 0$. The bias
    $b$ is not penalised. So a network with one hidden layer is what regularization gives, not a design choice.

    Rows of `X` may repeat, and their Gram matrix is then singular.
    """


@rbf_network.check(points=1, cases=3)
def kernel_ridge_around_its_bias(
    rbf_network: Answer, gaussian_gram: Answer, kernel_ridge: Answer, X: Matrix, y: Vector, sigma: float, lam: float
) -> None:
    """Less its bias, which is its value far from the data, it is kernel ridge, and its residuals sum to zero."""
    outputs = rbf_network(X, y, np.vstack([X, np.full(X.shape[1], 30.0)]), sigma, lam)
    fitted, bias, K = outputs[:-1], outputs[-1], gaussian_gram(X, X, sigma)
    close(fitted, K @ kernel_ridge(K, y - bias, lam) + bias, what="The fit, against kernel ridge on y - b,")
    stationary((fitted - y).sum(), float(norm(y)), what="The sum of the residuals, which should be zero,")


@problem(
    points=3, inputs=curve, examples=[THREE_KNOTS, CLOSE_KNOTS], forbid=["scipy.interpolate.make_smoothing_spline"]
)
def smoothing_spline(x: Vector, y: Vector, t: Vector, lam: float) -> Vector:
    r"""Return the values at `t` of the function on the real line that minimises
    $\frac1n \sum_i (f(x_i) - y_i)^2 + \lambda \int f''(u)^2\,du$, for `lam` $> 0$.

    The $x_i$ are distinct, in no order and perhaps in small units, and `t` may lie beyond them. The minimiser is
    $f(u) = a + bu + \sum_i c_i k(x_i, u)$ with $k(x,u) = |x-u|^3/12$ and $\sum_i c_i = \sum_i c_i x_i = 0$, and the
    integral is then $\sum_{ij} c_i c_j k(x_i, x_j)$. So a cubic spline is the same network with another unit, and a
    line for its bias. Do not use SciPy's `make_smoothing_spline`.
    """


@smoothing_spline.check(points=1, cases=3)
def lines_are_free(smoothing_spline: Answer, x: Vector, y: Vector, t: Vector, lam: float) -> None:
    """A line added to the data is added to the fit, and beyond the data the fit is straight."""
    fit = smoothing_spline(x, y, t, lam)
    close(smoothing_spline(x, y + 2 - x, t, lam) - fit, 2 - t, what="The change on adding the line 2 - x")
    ends = smoothing_spline(x, y, x.max() + np.array([0.1, 0.6, 1.1]), lam)
    close(ends[1], (ends[0] + ends[2]) / 2, floor=1, what="The fit beyond the data, against a straight line,")


@smoothing_spline.plot
def smoothing(ax: Any, smoothing_spline: Answer, x: Vector, y: Vector) -> None:
    """As the penalty grows, the spline goes from interpolation to the least-squares line."""
    t = np.linspace(-2.3, 2.3, 100)
    for lam in (1e-4, 0.02, 10):
        ax.plot(t, smoothing_spline(x, y, t, lam), label=rf"your spline, $\lambda={lam:g}$")
    ax.plot(x, y, "ko", label="data")
    ax.set(xlabel="$x$", ylabel="$f(x)$")
    ax.margins(y=0.4)
    ax.legend(ncols=2, fontsize="small")


@smoothing_spline.theory
def limiting_line(ax: Any, x: Vector, y: Vector) -> None:
    ends = [-2.3, 2.3]
    ax.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), "k:", label="theory: the limiting line", zorder=3)
