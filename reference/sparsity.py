"""Solutions to `sparsity`."""

import numpy as np
from numpy.linalg import lstsq, norm, solve

from grader import Indices, Matrix, Vector, alternative, mistake

from .kernel_machines import linear_svm
from .margin import hard_margin_svm

HARD = 1e-6
"""A penalty so small that the soft margin is the hard one."""


def soft_threshold(z: Vector, t: float) -> Vector:
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


@mistake(soft_threshold)
def hard_threshold(z: Vector, t: float) -> Vector:
    """Where w is not zero, the objective has a derivative. Does it vanish at w = z?"""
    return z * (np.abs(z) > t)


@mistake(soft_threshold)
def positive_part(z: Vector, t: float) -> Vector:
    """What should become of a large negative entry?"""
    return np.maximum(z - t, 0)


@mistake(soft_threshold)
def sign_by_division(z: Vector, t: float) -> Vector:
    """An entry of z may be exactly zero. What do you divide by?"""
    return z * np.maximum(np.abs(z) - t, 0) / np.abs(z)


@alternative(soft_threshold)
def minus_the_projection(z: Vector, t: float) -> Vector:
    return z - np.clip(z, -t, t)


def gradient(X: Matrix, y: Vector, w: Vector) -> Vector:
    """Of the smooth part of the lasso."""
    return X.T @ (X @ w - y) / len(y)


def ista(X: Matrix, y: Vector, w0: Vector, lam: float, step: float, steps: int) -> Vector:
    w = w0
    for _ in range(steps):
        w = soft_threshold(w - step * gradient(X, y, w), step * lam)
    return w


@mistake(ista)
def threshold_without_step(X: Matrix, y: Vector, w0: Vector, lam: float, step: float, steps: int) -> Vector:
    """As the step tends to 0, an update should move nothing. Does your threshold shrink with it?"""
    return ista(X, y, w0, lam / step, step, steps)


@mistake(ista)
def subgradient_steps(X: Matrix, y: Vector, w0: Vector, lam: float, step: float, steps: int) -> Vector:
    """Your weights jump across zero and never rest on it. Is the second half of an update a gradient step?"""
    for _ in range(steps):
        w0 = w0 - step * (gradient(X, y, w0) + lam * np.sign(w0))
    return w0


@mistake(ista)
def shortens_the_step(X: Matrix, y: Vector, w0: Vector, lam: float, step: float, steps: int) -> Vector:
    """It goes wrong when the step is longer than the bound on the rate allows. Do you use the step as it is given?"""
    return ista(X, y, w0, lam, min(step, float(len(y) / norm(X, 2) ** 2)), steps)


@alternative(ista)
def as_a_recurrent_network(X: Matrix, y: Vector, w0: Vector, lam: float, step: float, steps: int) -> Vector:
    W, b = np.eye(len(w0)) - step / len(y) * X.T @ X, step / len(y) * y @ X
    for _ in range(steps):
        w0 = np.maximum(W @ w0 + b - step * lam, 0) - np.maximum(-W @ w0 - b - step * lam, 0)
    return w0


def kkt_residuals(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    g = gradient(X, y, w)
    return np.abs(np.where(w == 0, soft_threshold(g, lam), g + np.copysign(lam, w)))


@mistake(kkt_residuals)
def sign_of_zero(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    """Where a weight is zero, you took one subgradient of many. Is it the one that makes the entry least?"""
    return np.abs(gradient(X, y, w) + lam * np.sign(w))


@mistake(kkt_residuals)
def same_rule_everywhere(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    """Where a weight is not zero, how many subgradients does its absolute value have?"""
    return np.abs(soft_threshold(gradient(X, y, w), lam))


@mistake(kkt_residuals)
def nearly_zero(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    """The absolute value has its kink at zero alone. How many subgradients has it at a tiny weight?"""
    return kkt_residuals(X, y, w * (np.abs(w) > 1e-4), lam)


@alternative(kkt_residuals)
def by_one_sided_slopes(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    """The steepest descent along each axis, in either direction."""
    g = gradient(X, y, w)
    up, down = g + np.where(w >= 0, lam, -lam), -g + np.where(w <= 0, lam, -lam)
    return -np.minimum(np.minimum(up, down), 0)


def lasso(X: Matrix, y: Vector, lam: float) -> Vector:
    w, step = np.zeros(X.shape[1]), float(len(y) / norm(X, 2) ** 2)  # survives: any stable step will do
    while kkt_residuals(X, y, w, lam).max() > lam / 1000:  # survives: any tolerance within that of the statement
        w = ista(X, y, w, lam, step, 20)  # survives: it only sets how often to test
    return w


@mistake(lasso)
def summed_loss(X: Matrix, y: Vector, lam: float) -> Vector:
    """That solves the lasso for a much smaller penalty. Is your loss divided by the number of samples?"""
    return lasso(X, y, lam / len(y))


@mistake(lasso)
def no_half(X: Matrix, y: Vector, lam: float) -> Vector:
    """That solves the lasso for a smaller penalty. Look at the constant in front of the squared error."""
    return lasso(X, y, lam / 2)


@mistake(lasso)
def stops_early(X: Matrix, y: Vector, lam: float) -> Vector:
    """Your weights were still moving. Do you stop when the residuals are small, or after so many steps?"""
    return ista(X, y, np.zeros(X.shape[1]), lam, float(len(y) / norm(X, 2) ** 2), 100)


@alternative(lasso)
def coordinate_descent(X: Matrix, y: Vector, lam: float) -> Vector:
    w, residual, moved = np.zeros(X.shape[1]), y.copy(), np.inf
    while moved > lam / 10_000:
        before = w.copy()
        for j, column in enumerate(X.T):
            w[j] = soft_threshold(w[j] + column @ residual / (column @ column), len(y) * lam / (column @ column))
            residual -= column * (w[j] - before[j])
        moved = np.abs(w - before).max()
    return w


def irrepresentable(X: Matrix, signs: Indices) -> float:
    S = signs != 0
    return float(np.abs(signs[S] @ lstsq(X[:, S], X[:, ~S], rcond=None)[0]).max())


@mistake(irrepresentable)
def taken_as_orthonormal(X: Matrix, signs: Indices) -> float:
    """Inner products are regression coefficients only for orthonormal columns. Are those in the support so?"""
    return float(np.abs(X @ signs @ X[:, signs == 0]).max() / len(X))


@mistake(irrepresentable)
def signed_maximum(X: Matrix, signs: Indices) -> float:
    """If a false feature is negated, is it any less able to imitate the true ones?"""
    S = signs != 0
    return float((signs[S] @ lstsq(X[:, S], X[:, ~S], rcond=None)[0]).max())


@mistake(irrepresentable)
def sums_the_sizes(X: Matrix, signs: Indices) -> float:
    """That is the worst case over all signs. With the given signs, can the coefficients of a feature cancel?"""
    S = signs != 0
    return float(norm(lstsq(X[:, S], X[:, ~S], rcond=None)[0], 1))


@mistake(irrepresentable)
def with_an_intercept(X: Matrix, signs: Indices) -> float:
    """The lasso has no intercept. Does your regression fit one, or centre the columns?"""
    return irrepresentable(X - X.mean(axis=0), signs)


@alternative(irrepresentable)
def by_a_dual_certificate(X: Matrix, signs: Indices) -> float:
    inside = X[:, signs != 0]
    certificate = inside @ solve(inside.T @ inside, signs[signs != 0])
    return float(norm(certificate @ X[:, signs == 0], np.inf))


def largest(values: Vector, m: int) -> Indices:
    """The indices of the m entries of greatest size."""
    return np.argsort(-np.abs(values))[:m]


def recover_support(X: Matrix, y: Vector, k: int) -> Indices:
    return largest(lasso(X, y, 0.2), k)  # survives: a range of penalties works


@mistake(recover_support)
def by_correlation(X: Matrix, y: Vector, k: int) -> Indices:
    """Taken one at a time, a weak true feature is drowned by the strong ones. Can you explain those away first?"""
    return largest(y @ X, k)


@mistake(recover_support)
def least_norm(X: Matrix, y: Vector, k: int) -> Indices:
    """The least-squares fit of least norm spreads its weight over every feature. Which norm prefers few?"""
    return largest(lstsq(X, y, rcond=None)[0], k)


@alternative(recover_support)
def matching_pursuit(X: Matrix, y: Vector, k: int) -> Indices:
    """Picks three times too many, greedily, and keeps the best of them."""
    chosen, residual = [], y
    for _ in range(3 * k):
        chosen.append(np.abs(residual @ X).argmax())
        w = lstsq(X[:, chosen], y, rcond=None)[0]
        residual = y - X[:, chosen] @ w
    return np.array(chosen)[largest(w, k)]


def signal_to_noise(X: Matrix, y: Vector) -> Vector:
    plus, minus = X[y == 1], X[y == -1]
    return np.abs(plus.mean(axis=0) - minus.mean(axis=0)) / (plus.std(axis=0) + minus.std(axis=0))


@mistake(signal_to_noise)
def keeps_the_sign(X: Matrix, y: Vector) -> Vector:
    """Is a feature that is higher in the class -1 any less useful?"""
    return signal_to_noise(X, y) * np.sign((y - y.mean()) @ X)


@mistake(signal_to_noise)
def sample_deviations(X: Matrix, y: Vector) -> Vector:
    """Your scores are a little low. What does your library divide by in a standard deviation?"""
    plus, minus = X[y == 1], X[y == -1]
    return np.abs(plus.mean(axis=0) - minus.mean(axis=0)) / (plus.std(axis=0, ddof=1) + minus.std(axis=0, ddof=1))


@alternative(signal_to_noise)
def by_moments(X: Matrix, y: Vector) -> Vector:
    members = np.array([y > 0, y < 0])
    averages = members / members.sum(axis=1, keepdims=True)
    means = averages @ X
    return np.ptp(means, axis=0) / np.sqrt(averages @ X**2 - means**2).sum(axis=0)


def svm_select(X: Matrix, y: Vector, m: int) -> Indices:
    w, _ = linear_svm(X, y, HARD)
    return largest(w, m)


@mistake(svm_select)
def signed_weights(X: Matrix, y: Vector, m: int) -> Indices:
    """Does a large negative weight matter any less than a large positive one?"""
    return np.argsort(-linear_svm(X, y, HARD)[0])[:m]


@mistake(svm_select)
def class_means(X: Matrix, y: Vector, m: int) -> Indices:
    """Those features part the class means, as under a very soft margin. Do all samples count in a hard one?"""
    return largest((y - y.mean()) @ X, m)


@mistake(svm_select)
def least_squares(X: Matrix, y: Vector, m: int) -> Indices:
    """The constraints are inequalities. Must every sample lie exactly on the margin?"""
    return largest(lstsq(X - X.mean(axis=0), y, rcond=1e-6)[0], m)


@mistake(svm_select)
def default_cost(X: Matrix, y: Vector, m: int) -> Indices:
    """It goes wrong when the features are small. Does your solver let samples into the margin, at a price?"""
    return largest(linear_svm(X, y, 1 / (2 * len(y)))[0], m)


def between_hulls(X: Matrix, y: Vector) -> tuple[Vector, float]:
    """The SVM, from the differences of opposite samples, in which the bias cancels. It works in the span of X."""
    basis, R = np.linalg.qr(X.T)
    differences = (R.T[y > 0, None] - R.T[y < 0]).reshape(-1, len(R))
    w = basis @ hard_margin_svm(differences / 2, np.ones(len(differences)))
    return w, 1 - (X[y > 0] @ w).min()


@mistake(svm_select)
def through_the_origin(X: Matrix, y: Vector, m: int) -> Indices:
    """It goes wrong when the data lie far from the origin. Has your SVM a bias, and is that bias free of charge?"""
    return largest(hard_margin_svm(X, y), m)


@alternative(svm_select)
def by_differences(X: Matrix, y: Vector, m: int) -> Indices:
    return np.argpartition(between_hulls(X, y)[0] ** 2, -m)[-m:]


def cross_validated(X: Matrix, y: Vector, m: int, fold: Indices, lam: float = HARD) -> Vector:
    scores = np.zeros(len(y))
    for out in (fold == each for each in set(fold)):
        kept = X[:, largest(signal_to_noise(X[~out], y[~out]), m)]
        w, b = linear_svm(kept[~out], y[~out], lam)
        scores[out] = kept[out] @ w + b
    return scores


def held_out_scores(X: Matrix, y: Vector, m: int, folds: int) -> Vector:
    return cross_validated(X, y, m, np.arange(len(y)) % folds)


@mistake(held_out_scores)
def selects_first(X: Matrix, y: Vector, m: int, folds: int) -> Vector:
    """Did the label of a held-out sample have any say in which features were kept?"""
    return held_out_scores(X[:, largest(signal_to_noise(X, y), m)], y, m, folds)


@mistake(held_out_scores)
def folds_in_blocks(X: Matrix, y: Vector, m: int, folds: int) -> Vector:
    """Should samples 0 and 1 be in the same fold?"""
    return cross_validated(X, y, m, np.sort(np.arange(len(y)) % folds))


@mistake(held_out_scores)
def soft_margin(X: Matrix, y: Vector, m: int, folds: int) -> Vector:
    """It goes wrong when the features are small. Does your solver let samples into the margin, at a price?"""
    return cross_validated(X, y, m, np.arange(len(y)) % folds, 1 / (2 * (len(y) - len(y) / folds)))


@mistake(held_out_scores)
def leaves_out_the_bias(X: Matrix, y: Vector, m: int, folds: int) -> Vector:
    """Within each fold, your scores are all off by the same amount. Is the inner product the whole score?"""
    scores = np.zeros(len(y))
    for out in (np.arange(len(y)) % folds == fold for fold in range(folds)):
        kept = X[:, largest(signal_to_noise(X[~out], y[~out]), m)]
        scores[out] = kept[out] @ linear_svm(kept[~out], y[~out], HARD)[0]
    return scores


@alternative(held_out_scores)
def by_slices(X: Matrix, y: Vector, m: int, folds: int) -> Vector:
    scores = np.empty(len(y))
    for first in range(folds):
        out = slice(first, None, folds)
        train, labels = np.delete(X, out, axis=0), np.delete(y, out)
        kept = np.argpartition(by_moments(train, labels), -m)[-m:]
        w, b = between_hulls(train[:, kept], labels)
        scores[out] = X[out, kept] @ w + b
    return scores


def reject_curve(scores: Vector, y: Vector, thresholds: Vector) -> tuple[Vector, Vector]:
    accepted = np.abs(scores) >= thresholds[:, None]
    errors = accepted & (np.sign(scores) != y)
    return 1 - accepted.mean(axis=1), errors.sum(axis=1) / np.maximum(accepted.sum(axis=1), 1)


@mistake(reject_curve)
def errors_over_all(scores: Vector, y: Vector, thresholds: Vector) -> tuple[Vector, Vector]:
    """Your error rate would fall even if samples were rejected at random. What do you divide by?"""
    rejected, errors = reject_curve(scores, y, thresholds)
    return rejected, errors * (1 - rejected)


@mistake(reject_curve)
def rejects_by_margin(scores: Vector, y: Vector, thresholds: Vector) -> tuple[Vector, Vector]:
    """Does a classifier know the true label when it decides whether to reject?"""
    return (y * scores < thresholds[:, None]).mean(axis=1), 0 * thresholds


@mistake(reject_curve)
def rejects_ties(scores: Vector, y: Vector, thresholds: Vector) -> tuple[Vector, Vector]:
    """What becomes of a sample whose score is exactly as large as the threshold?"""
    return reject_curve(scores, y, np.nextafter(thresholds, np.inf))


@alternative(reject_curve)
def by_sorting(scores: Vector, y: Vector, thresholds: Vector) -> tuple[Vector, Vector]:
    order = np.argsort(-np.abs(scores))
    rates = np.append(0, np.cumsum((y * scores)[order] < 0) / np.arange(1, len(y) + 1))
    accepted = np.searchsorted(-np.abs(scores[order]), -thresholds, side="right")
    return 1 - accepted / len(y), rates[accepted]
