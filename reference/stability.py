"""Solutions to `stability`."""

import numpy as np
from numpy.linalg import norm, svd
from scipy.special import expit

from grader import Matrix, Vector, alternative, mistake

from .kernel_machines import kernel_logistic
from .ridge import ridge_operator


def conditioning(X: Matrix, lam: float) -> tuple[float, float]:
    curvatures = np.linalg.eigvalsh(X.T @ X / len(X)) + lam
    return curvatures.max() / curvatures.min(), float(norm(ridge_operator(X, len(X) * lam), 2))


@mistake(conditioning)
def forgets_the_null_space(X: Matrix, lam: float) -> tuple[float, float]:
    """How many eigenvalues has the Hessian when X is wide, and how many singular values did you get?"""
    curvatures = svd(X, compute_uv=False) ** 2 / len(X) + lam
    return curvatures[0] / curvatures[-1], conditioning(X, lam)[1]


@mistake(conditioning)
def weakest_direction(X: Matrix, lam: float) -> tuple[float, float]:
    """With no penalty, the least singular value amplifies most. Is that still so with one?"""
    least = svd(X, compute_uv=False)[-1]
    return conditioning(X, lam)[0], least / (least**2 + len(X) * lam)


@alternative(conditioning)
def from_singular_values(X: Matrix, lam: float) -> tuple[float, float]:
    s = np.sqrt(np.linalg.eigvalsh(X.T @ X).clip(0))
    damped = s**2 + len(X) * lam
    return damped.max() / damped.min(), (s / damped).max()


def logistic_erm(X: Matrix, y: Vector, lam: float) -> Vector:
    return X.T @ kernel_logistic(X @ X.T, y, lam)


@mistake(logistic_erm)
def halved_penalty(X: Matrix, y: Vector, lam: float) -> Vector:
    """What is the gradient of the penalty? There is no half in front of it."""
    return logistic_erm(X, y, lam / 2)


@mistake(logistic_erm)
def summed_loss(X: Matrix, y: Vector, lam: float) -> Vector:
    """Repeating the whole sample should not change the answer. Does it change yours?"""
    return logistic_erm(X, y, lam / len(y))


@mistake(logistic_erm)
def fixed_step(X: Matrix, y: Vector, lam: float) -> Vector:
    """A heavy penalty curves the objective sharply. Is your step still short enough for it?"""
    w = np.zeros(X.shape[1])
    for _ in range(200):
        w -= (2 * lam * w - (y * expit(-y * (X @ w))) @ X / len(y)) / 2
    return w


@alternative(logistic_erm)
def by_gradient_descent(X: Matrix, y: Vector, lam: float) -> Vector:
    w = np.zeros(X.shape[1])
    for _ in range(60):
        w -= (2 * lam * w - (y / (1 + np.exp(y * (X @ w)))) @ X / len(y)) / (0.25 + 2 * lam)
    return w


def loss_changes(X: Matrix, y: Vector, lam: float, lam_without: float) -> Matrix:
    """Row i has the change at each point when a fit with the penalty `lam_without` leaves out point i."""
    without = [logistic_erm(X[kept], y[kept], lam_without) for kept in ~np.eye(len(y), dtype=bool)]
    signed = X.T * y  # survives: to divide by a label is to multiply by it
    return np.logaddexp(0, -(without @ signed)) - np.logaddexp(0, -logistic_erm(X, y, lam) @ signed)


def removal_effects(X: Matrix, y: Vector, lam: float) -> Vector:
    return np.abs(loss_changes(X, y, lam, lam * len(y) / (len(y) - 1))).max(axis=1)


@mistake(removal_effects)
def averaged_over_the_rest(X: Matrix, y: Vector, lam: float) -> Vector:
    """If you call logistic_erm on n - 1 points, by what does it divide the loss?"""
    return np.abs(loss_changes(X, y, lam, lam)).max(axis=1)


@mistake(removal_effects)
def mean_change(X: Matrix, y: Vector, lam: float) -> Vector:
    """Uniform stability is about the worst point. Did you take the worst?"""
    return np.abs(loss_changes(X, y, lam, lam * len(y) / (len(y) - 1))).mean(axis=1)


@mistake(removal_effects)
def only_the_dropped_point(X: Matrix, y: Vector, lam: float) -> Vector:
    """The loss need not change most at the point that was dropped. Where else did you look?"""
    return loss_changes(X, y, lam, lam * len(y) / (len(y) - 1)).diagonal()


@alternative(removal_effects)
def by_zeroing_a_row(X: Matrix, y: Vector, lam: float) -> Vector:
    fits = [by_gradient_descent(X * kept[:, None], y, lam) for kept in 1 - np.eye(len(y) + 1, len(y))]
    *without, whole = (np.log1p(np.exp(-y * (X @ w))) for w in fits)
    return norm(without - whole, np.inf, axis=1)


def stability_bound(lipschitz: float, kappa: float, lam: float, n: int, largest: float, delta: float) -> float:
    beta = (lipschitz * kappa) ** 2 / (2 * lam * n)
    return 2 * beta + (4 * n * beta + largest) * np.sqrt(-np.log(delta) / (2 * n))


@mistake(stability_bound)
def shift_taken_for_beta(lipschitz: float, kappa: float, lam: float, n: int, largest: float, delta: float) -> float:
    """A change in the norm is not yet a change in the loss. What does it do to f(x), and that to the loss?"""
    return stability_bound(lipschitz**0.5, kappa**0.5, lam, n, largest, delta)


@mistake(stability_bound)
def beta_for_replacing(lipschitz: float, kappa: float, lam: float, n: int, largest: float, delta: float) -> float:
    """Books define stability by replacing a point or by dropping one. Which does this bound use?"""
    return stability_bound(lipschitz, kappa, lam / 2, n, largest, delta)


@alternative(stability_bound)
def by_mcdiarmid(lipschitz: float, kappa: float, lam: float, n: int, largest: float, delta: float) -> float:
    on_replacing = lipschitz * kappa * (lipschitz * kappa / (lam * n))
    return on_replacing + np.sqrt(n * (2 * on_replacing + largest / n) ** 2 * np.log(1 / delta) / 2)


def privacy_loss(X: Matrix, y: Vector, X2: Matrix, y2: Vector, lam: float, scale: float) -> float:
    return float(norm(logistic_erm(X, y, lam) - logistic_erm(X2, y2, lam))) / scale


@mistake(privacy_loss)
def worst_case(X: Matrix, y: Vector, X2: Matrix, y2: Vector, lam: float, scale: float) -> float:
    """That is a bound for all pairs of samples. What is the loss for this pair?"""
    return 1 / (lam * len(y) * scale)


@mistake(privacy_loss)
def coordinatewise(X: Matrix, y: Vector, X2: Matrix, y2: Vector, lam: float, scale: float) -> float:
    """This is not the Laplace mechanism on each coordinate. Which norm is in the density?"""
    return float(norm(logistic_erm(X, y, lam) - logistic_erm(X2, y2, lam), 1)) / scale


@mistake(privacy_loss)
def compares_only_rows(X: Matrix, y: Vector, X2: Matrix, y2: Vector, lam: float, scale: float) -> float:
    """A point is a row together with its label. What do you return when only a label differs?"""
    return privacy_loss(X, y, X2, y2, lam, scale) if (X != X2).any() else 0.0


@alternative(privacy_loss)
def by_searching_a_line(X: Matrix, y: Vector, X2: Matrix, y2: Vector, lam: float, scale: float) -> float:
    w, w2 = by_gradient_descent(X, y, lam), by_gradient_descent(X2, y2, lam)
    return float(max(abs(norm(v - w2) - norm(v - w)) / scale for v in np.linspace(2 * w - w2, 2 * w2 - w, 10)))


def private_logistic(X: Matrix, y: Vector, lam: float, epsilon: float, draws: int) -> Matrix:
    (n, d), rng = X.shape, np.random.default_rng()
    directions = rng.normal(size=(draws, d))
    lengths = rng.gamma(d, 1 / (lam * n * epsilon), draws)
    noise = np.einsum("ij,i->ij", directions, lengths / norm(directions, axis=1))
    return logistic_erm(X, y, lam) + noise  # survives: the noise is symmetric


@mistake(private_logistic)
def scale_for_dropping(X: Matrix, y: Vector, lam: float, epsilon: float, draws: int) -> Matrix:
    """Two samples that differ in one point agree once it is dropped from each. How far apart can their fits be?"""
    return private_logistic(X, y, lam, 2 * epsilon, draws)


@mistake(private_logistic)
def laplace_coordinates(X: Matrix, y: Vector, lam: float, epsilon: float, draws: int) -> Matrix:
    """Multiply the densities of independent Laplace coordinates. Which norm appears?"""
    return np.random.laplace(logistic_erm(X, y, lam), 1 / (lam * len(y) * epsilon), (draws, X.shape[1]))


@mistake(private_logistic)
def directions_from_a_cube(X: Matrix, y: Vector, lam: float, epsilon: float, draws: int) -> Matrix:
    """A point of a cube, scaled to length 1, favours the corners. Which distribution looks the same from all sides?"""
    w, cube = logistic_erm(X, y, lam), np.random.uniform(-1, 1, (draws, X.shape[1]))
    lengths = norm(private_logistic(X, y, lam, epsilon, draws) - w, axis=1)
    return w + cube * (lengths / norm(cube, axis=1))[:, None]


@alternative(private_logistic)
def as_a_mixture_of_normals(X: Matrix, y: Vector, lam: float, epsilon: float, draws: int) -> Matrix:
    n, d = X.shape
    deviations = np.sqrt(np.random.chisquare(d + 1, (draws, 1))) / (lam * n * epsilon)
    return np.random.normal(logistic_erm(X, y, lam), deviations)
