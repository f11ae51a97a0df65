"""Solutions to `margin`."""

import numpy as np
from numpy.linalg import norm
from scipy.optimize import lsq_linear, minimize
from scipy.special import expit, softmax

from grader import Matrix, Vector, alternative, mistake


def margin(X: Matrix, y: Vector, w: Vector) -> float:
    return float((y * (X @ w)).min() / norm(w))


@mistake(margin)
def functional_margin(X: Matrix, y: Vector, w: Vector) -> float:
    """Doubling w leaves the decision boundary where it is. What does it do to your result?"""
    return float((y * (X @ w)).min())


@mistake(margin)
def unsigned_distance(X: Matrix, y: Vector, w: Vector) -> float:
    """Can your result tell a point on the wrong side of the boundary from one on the right side?"""
    return float(np.abs(X @ w).min() / norm(w))


@mistake(margin)
def squared_norm(X: Matrix, y: Vector, w: Vector) -> float:
    """Your result shrinks as w grows. Did you divide by the length of w, or by something else?"""
    return float((y * (X @ w)).min() / (w @ w))


@mistake(margin)
def padded_norm(X: Matrix, y: Vector, w: Vector) -> float:
    """A very short w has the same margin as a long one. Do you add anything to its length, or put a floor under it?"""
    return float((y * (X @ w)).min() / np.sqrt(w @ w + 1e-6))


@alternative(margin)
def by_projecting(X: Matrix, y: Vector, w: Vector) -> float:
    distances = norm(X @ np.outer(w, w) / (w @ w), axis=1)
    return float(np.where(np.sign(X @ w) == y, distances, -distances).min())


def logistic_loss(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    margins = y * (X @ w)
    return np.logaddexp(0, -margins).mean(), -X.T @ (y * expit(-margins)) / len(y)


@mistake(logistic_loss)
def summed_gradient(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    """The loss is a mean over the samples. Is your gradient the gradient of that mean?"""
    loss, gradient = logistic_loss(X, y, w)
    return loss, len(y) * gradient


@mistake(logistic_loss)
def weights_the_easy_points(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    """Which points should weigh most in the gradient: those classified well, or those classified badly?"""
    return logistic_loss(X, y, w)[0], -X.T @ (y * expit(y * (X @ w))) / len(y)


@mistake(logistic_loss)
def overflows(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    """ln(1 + exp(1000)) is a modest number. On your way to it, does an exponential overflow, or underflow to 0?"""
    return np.log(1 + np.exp(-y * (X @ w))).mean(), logistic_loss(X, y, w)[1]


@mistake(logistic_loss)
def clips_the_margins(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    """Clipping avoids the overflow, but changes the answer. About how large is the loss at a margin of -1000?"""
    return np.logaddexp(0, -np.clip(y * (X @ w), -500, 500)).mean(), logistic_loss(X, y, w)[1]


@mistake(logistic_loss)
def skips_the_boundary(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    """What should a point whose margin is exactly zero add to the loss, and to the gradient?"""
    off = X @ w != 0
    loss, gradient = logistic_loss(X[off], y[off], w)
    return off.mean() * loss, off.mean() * gradient


@alternative(logistic_loss)
def as_cross_entropy(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    logits, targets = X @ w, (1 + y) / 2
    losses = np.maximum(logits, 0) - targets * logits + np.log1p(np.exp(-np.abs(logits)))
    return losses.mean(), ((1 + np.tanh(logits / 2)) / 2 - targets) @ X / len(y)


def logistic_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    w = w0
    for _ in range(steps):
        w = w - step * logistic_loss(X, y, w)[1]
    return w


@mistake(logistic_gd)
def descends_the_sum(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """Your steps are too long, and more so with more samples. Is the loss a sum or a mean?"""
    return logistic_gd(X, y, w0, step * len(y), steps)


@mistake(logistic_gd)
def returns_the_direction(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """Only the direction converges, but is it the direction that you were asked for?"""
    w = logistic_gd(X, y, w0, step, steps)
    return w / norm(w)


@mistake(logistic_gd)
def starts_at_zero(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """What should come back when steps is 0?"""
    return logistic_gd(X, y, 0 * w0, step, steps)


@mistake(logistic_gd)
def stops_when_flat(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """A tiny gradient times a long step still moves w. Can anything end your loop before it has made every update?"""
    return w0 if norm(logistic_loss(X, y, w0)[1]) < 1e-5 else logistic_gd(X, y, w0, step, steps)


@alternative(logistic_gd)
def in_the_dual(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    Z = y[:, None] * X
    gram, start, alpha = Z @ Z.T, Z @ w0, np.zeros(len(y))
    for _ in range(steps):
        alpha += step / len(y) / (1 + np.exp(start + gram @ alpha))
    return w0 + alpha @ Z


def normalized_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    Z, w = y[:, None] * X, w0
    for _ in range(steps):
        w = w + step * softmax(-Z @ w) @ Z
    return w


@mistake(normalized_gd)
def unit_steps(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """All your steps have the same length. By what does the statement divide the gradient?"""
    w = w0
    for _ in range(steps):
        descent = (y * softmax(-y * (X @ w))) @ X
        w = w + step * descent / norm(descent)
    return w


@mistake(normalized_gd)
def mean_over_sum(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """Your steps are too short, and more so with more samples. Are the gradient and the loss both means?"""
    return normalized_gd(X, y, w0, step / len(y), steps)


@mistake(normalized_gd)
def padded_loss(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """Your descent stalls late in the run. How small is the loss by then, beside anything that you add to it?"""
    w = w0
    for _ in range(steps):
        losses = np.exp(-y * (X @ w))
        w = w + step * (y * losses) @ X / len(y) / (losses.mean() + 1e-12)
    return w


@mistake(normalized_gd)
def capped_exponents(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """Of two points far on the wrong side, the worse should weigh much more. Does anything cap their losses?"""
    Z, w = y[:, None] * X, w0
    for _ in range(steps):
        w = w + step * softmax(np.minimum(-Z @ w, 50)) @ Z
    return w


@alternative(normalized_gd)
def by_multiplicative_weights(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    Z = y[:, None] * X
    weights, total = np.exp(-Z @ w0), np.zeros(len(y))
    for _ in range(steps):
        weights /= weights.sum()
        total += weights
        weights *= np.exp(-step * Z @ (weights @ Z))
    return w0 + step * total @ Z


def hard_margin_svm(X: Matrix, y: Vector) -> Vector:
    """Non-negative least squares finds the point of the hull of the y x that is nearest to 0, up to a factor."""
    Z = y[:, None] * X
    hull = np.asarray_chkfinite(np.vstack([Z.T, np.ones(len(Z))]))  # The solver never returns from an infinity.
    target = np.append(np.zeros(len(Z.T)), 1)  # survives: any factor does
    w = lsq_linear(hull, target, bounds=(0, np.inf), method="bvls").x @ Z
    return w / (Z @ w).min()


@mistake(hard_margin_svm)
def unit_length(X: Matrix, y: Vector) -> Vector:
    """The direction is right. What should the least of the y⟨w, x⟩ be?"""
    w = hard_margin_svm(X, y)
    return w / norm(w)


@mistake(hard_margin_svm)
def all_constraints_tight(X: Matrix, y: Vector) -> Vector:
    """The constraints are inequalities. Must every point lie exactly on the margin?"""
    return np.linalg.lstsq(X, y, rcond=None)[0]


@mistake(hard_margin_svm)
def constant_feature(X: Matrix, y: Vector) -> Vector:
    """The boundary must pass through the origin. Does your solver fit an intercept unless it is told not to?"""
    return hard_margin_svm(np.column_stack([X, np.ones(len(X))]), y)[:-1]


@mistake(hard_margin_svm)
def soft_margin(X: Matrix, y: Vector) -> Vector:
    """Some of your margins are below 1. Does your solver let points break the constraint, at a price?"""
    return _by_the_dual(y[:, None] * X, 1)


@mistake(hard_margin_svm)
def large_cost(X: Matrix, y: Vector) -> Vector:
    """A large C is not an infinite one. As the data shrinks, what happens to w, and to the price of a hard margin?"""
    return _by_the_dual(y[:, None] * X, 10_000)


@alternative(hard_margin_svm)
def dual_program(X: Matrix, y: Vector) -> Vector:
    return _by_the_dual(y[:, None] * X, np.inf)


@alternative(hard_margin_svm)
def primal_program(X: Matrix, y: Vector) -> Vector:
    constraints = {"type": "ineq", "fun": lambda w: y * (X @ w) - 1}
    return minimize(lambda w: w @ w / 2, np.zeros(X.shape[1]), method="SLSQP", constraints=constraints).x


def _by_the_dual(Z: Matrix, cost: float) -> Vector:
    def dual(alpha: Vector) -> tuple[float, Vector]:
        w = alpha @ Z
        return w @ w / 2 - alpha.sum(), Z @ w - 1

    # With any tolerance above zero, L-BFGS-B now and then takes one poor step for convergence.
    return minimize(dual, np.zeros(len(Z)), jac=True, bounds=[(0, cost)] * len(Z), tol=0).x @ Z
