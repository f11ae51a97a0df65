"""Solutions to `generalization`."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.linalg import lstsq, solve
from numpy.polynomial.legendre import leggauss, poly2leg
from numpy.polynomial.polynomial import polysub, polytrim, polyval, polyvander
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from grader import Matrix, Vector, alternative, mistake

from .ridge import ridge, ridge_operator

Learner = Callable[[Vector], Vector]


def fit_polynomial(x: Vector, y: Vector, degree: int) -> Vector:
    return lstsq(polyvander(x, degree), y, rcond=None)[0]


@mistake(fit_polynomial)
def constant_last(x: Vector, y: Vector, degree: int) -> Vector:
    """Libraries differ on the order of the powers. Which comes first in your matrix?"""
    return fit_polynomial(x, y, degree)[::-1]


@mistake(fit_polynomial)
def one_power_at_a_time(x: Vector, y: Vector, degree: int) -> Vector:
    """Projecting on each power by itself is right for orthogonal columns. Are the powers of x orthogonal?"""
    powers = polyvander(x, degree)
    return y @ powers / (powers**2).sum(axis=0)


@mistake(fit_polynomial)
def trims_the_fit(x: Vector, y: Vector, degree: int) -> Vector:
    """The best fit may have a lower degree than is allowed. How many coefficients do you then return?"""
    return polytrim(fit_polynomial(x, y, degree), 1e-6)


@alternative(fit_polynomial)
def from_power_sums(x: Vector, y: Vector, degree: int) -> Vector:
    powers = range(degree + 1)
    return solve([[sum(x ** (i + j)) for j in powers] for i in powers], [sum(y * x**i) for i in powers])


def moments(count: int) -> Matrix:
    """The expectation of x^i x^j, for x uniform on [-1, 1] and powers below `count`."""
    powers = np.add.outer(np.arange(count), np.arange(count))
    return (powers % 2 == 0) / (powers + 1)


def distance(u: Vector, v: Vector) -> float:
    """The expected squared difference of two polynomials."""
    difference: Vector = polysub(u, v)
    return float(difference @ moments(len(difference)) @ difference)


def risks(w: Vector, x: Vector, y: Vector, target: Vector, noise: float) -> tuple[float, float]:
    return ((y - polyval(x, w)) ** 2).mean(), distance(w, target) + noise


@mistake(risks)
def excess_risk(w: Vector, x: Vector, y: Vector, target: Vector, noise: float) -> tuple[float, float]:
    """What is your expected risk when w is the target? Would a new y be predicted exactly?"""
    return risks(w, x, y, target, 0)


@mistake(risks)
def no_density(w: Vector, x: Vector, y: Vector, target: Vector, noise: float) -> tuple[float, float]:
    """An expectation is an integral against a density. What is the density on this interval?"""
    empirical, expected = risks(w, x, y, target, noise)
    return empirical, 2 * expected - noise


@alternative(risks)
def by_quadrature(w: Vector, x: Vector, y: Vector, target: Vector, noise: float) -> tuple[float, float]:
    nodes, weights = leggauss(max(len(w), len(target)))
    residual = polyvander(x, len(w) - 1) @ w - y
    excess = weights @ (polyval(nodes, w) - polyval(nodes, target)) ** 2 / 2
    return float(residual @ residual) / len(y), float(excess) + noise


def error_split(w: Vector, target: Vector) -> tuple[float, float]:
    products = moments(max(len(w), len(target)))[: len(w)]
    best = solve(products[:, : len(w)], products[:, : len(target)] @ target)
    return distance(best, target), distance(w, best)


@mistake(error_split)
def truncated_target(w: Vector, target: Vector) -> tuple[float, float]:
    """Is the best line for x² the zero line? Lower powers can stand in for part of a higher one."""
    approximation = distance(target[: len(w)], target)
    return approximation, distance(w, target) - approximation


@mistake(error_split)
def sample_error_from_the_target(w: Vector, target: Vector) -> tuple[float, float]:
    """The two errors should add up to the excess risk of w. Against which polynomial is the sample error taken?"""
    return error_split(w, target)[0], distance(w, target)


@mistake(error_split)
def drops_trailing_zeros(w: Vector, target: Vector) -> tuple[float, float]:
    """The last coefficient of w may happen to be zero. Does that make the class any smaller?"""
    return error_split(np.trim_zeros(w, "b"), target)


@alternative(error_split)
def in_the_legendre_basis(w: Vector, target: Vector) -> tuple[float, float]:
    difference = poly2leg(polysub(w, target))
    energies = difference**2 / (2 * np.arange(len(difference)) + 1)
    return energies[len(w) :].sum(), energies[: len(w)].sum()


def overfitting(x: Vector, y: Vector, target: Vector, noise: float) -> tuple[Vector, Vector]:
    empirical, expected = np.transpose([risks(fit_polynomial(x, y, p), x, y, target, noise) for p in range(len(x))])
    return empirical, expected


@mistake(overfitting)
def starts_with_lines(x: Vector, y: Vector, target: Vector, noise: float) -> tuple[Vector, Vector]:
    """What is the fit of least degree?"""
    empirical, expected = overfitting(x, y, target, noise)
    return empirical[1:], expected[1:]


@mistake(overfitting)
def judged_at_the_sample(x: Vector, y: Vector, target: Vector, noise: float) -> tuple[Vector, Vector]:
    """A new x need not be one of the old ones. Where does an interpolating polynomial go wrong?"""
    fits = [polyval(x, fit_polynomial(x, y, degree)) for degree in range(len(x))]
    return overfitting(x, y, target, noise)[0], np.mean((fits - polyval(x, target)) ** 2, axis=1) + noise


@alternative(overfitting)
def by_one_factorisation(x: Vector, y: Vector, target: Vector, noise: float) -> tuple[Vector, Vector]:
    Q, R = np.linalg.qr(polyvander(x, len(x) - 1))
    fits = np.cumsum(np.linalg.inv(R) * (y @ Q), axis=1).T
    return (y @ y - np.cumsum((y @ Q) ** 2)) / len(y), np.array([distance(w, target) + noise for w in fits])


def held_out_errors(x: Vector, y: Vector, degree: int, folds: Vector) -> list[Vector]:
    """The squared errors in each fold."""
    masks = [folds == fold for fold in np.unique(folds)]
    return [(y[out] - polyval(x[out], fit_polynomial(x[~out], y[~out], degree))) ** 2 for out in masks]


def cross_validation(x: Vector, y: Vector, degree: int, k: int) -> float:
    return np.concatenate(held_out_errors(x, y, degree, np.arange(len(x)) % k)).mean()


@mistake(cross_validation)
def mean_of_means(x: Vector, y: Vector, degree: int, k: int) -> float:
    """The folds need not be of one size. Does every point count equally in your mean?"""
    return sum(errors.mean() for errors in held_out_errors(x, y, degree, np.arange(len(x)) % k)) / k


@mistake(cross_validation)
def contiguous_folds(x: Vector, y: Vector, degree: int, k: int) -> float:
    """Are points 0 and 1 in the same fold?"""
    return np.concatenate(held_out_errors(x, y, degree, np.sort(np.arange(len(x)) % k))).mean()


@mistake(cross_validation)
def fitted_to_everything(x: Vector, y: Vector, degree: int, k: int) -> float:
    """Your result does not depend on k. Has the fit seen the points that judge it?"""
    return ((y - polyval(x, fit_polynomial(x, y, degree))) ** 2).mean()


@alternative(cross_validation)
def by_the_hat_matrix(x: Vector, y: Vector, degree: int, k: int) -> float:
    Q = np.linalg.qr(polyvander(x, degree))[0]
    rest = np.eye(len(x)) - Q @ Q.T
    return sum((solve(rest[fold::k, fold::k], (rest @ y)[fold::k]) ** 2).sum() for fold in range(k)) / len(x)


def leave_one_out(X: Matrix, y: Vector, lam: float) -> Vector:
    hat = X @ ridge_operator(X, len(y) * lam)
    return y - (y - hat @ y) / (1 - hat.diagonal())


@mistake(leave_one_out)
def averaged_over_the_rest(X: Matrix, y: Vector, lam: float) -> Vector:
    """If you call a ridge solver on n - 1 points, by what does it divide the loss?"""
    return leave_one_out(X, y, lam * (len(y) - 1) / len(y))


@mistake(leave_one_out)
def left_out_residuals(X: Matrix, y: Vector, lam: float) -> Vector:
    """The shortcut in the books gives one thing, and this problem asks for another. Residuals or predictions?"""
    return y - leave_one_out(X, y, lam)


@mistake(leave_one_out)
def target_set_to_zero(X: Matrix, y: Vector, lam: float) -> Vector:
    """A point whose target is zero still pulls on the fit. Have you taken out all of point i?"""
    hat = X @ ridge_operator(X, len(y) * lam)
    return hat @ y - hat.diagonal() * y


@mistake(leave_one_out)
def drops_equal_rows(X: Matrix, y: Vector, lam: float) -> Vector:
    """Two samples may have the same row. When you leave out one of them, does the other stay?"""
    return np.array([x @ ridge(X * (x != X).any(axis=1, keepdims=True), y, lam) for x in X])


@mistake(leave_one_out)
def capped_leverage(X: Matrix, y: Vector, lam: float) -> Vector:
    """The fit at a far point may follow its own target almost wholly. Does a guard of yours change the result there?"""
    hat = X @ ridge_operator(X, len(y) * lam)
    return y - (y - hat @ y) / (1 - hat.diagonal().clip(max=0.999))


@alternative(leave_one_out)
def by_refitting(X: Matrix, y: Vector, lam: float) -> Vector:
    return np.array([x @ ridge(X * kept[:, None], y, lam) for x, kept in zip(X, 1 - np.eye(len(y)))])


def no_free_lunch(learner: Learner, seen: int, unseen: int) -> tuple[Vector, Vector]:
    targets = np.array(list(product([-1, 1], repeat=seen + unseen)))
    wrong = targets != [learner(target[:seen]) for target in targets]
    return wrong[:, seen:].mean(axis=1), wrong.mean(axis=1)


@mistake(no_free_lunch)
def share_of_all_points(learner: Learner, seen: int, unseen: int) -> tuple[Vector, Vector]:
    """A learner that is wrong at every unseen point should have an off-sample error of 1. By what do you divide?"""
    off_sample, overall = no_free_lunch(learner, seen, unseen)
    return off_sample * unseen / (seen + unseen), overall


@mistake(no_free_lunch)
def trusts_the_learner(learner: Learner, seen: int, unseen: int) -> tuple[Vector, Vector]:
    """Must a learner be right at the points that it has seen?"""
    off_sample, _ = no_free_lunch(learner, seen, unseen)
    return off_sample, off_sample * unseen / (seen + unseen)


@alternative(no_free_lunch)
def by_counting_bits(learner: Learner, seen: int, unseen: int) -> tuple[Vector, Vector]:
    samples = [np.array([1 if code >> i & 1 else -1 for i in range(seen)]) for code in range(2**seen)]
    on = np.repeat([sum(learner(labels)[:seen] != labels) for labels in samples], 2**unseen)
    off = np.tile([code.bit_count() for code in range(2**unseen)], 2**seen)
    return off / unseen, (on + off) / (seen + unseen)


def t_test(accuracies: Vector, chance: float) -> tuple[float, float, Vector]:
    n, mean = len(accuracies), accuracies.mean()
    error = accuracies.std(ddof=1) / np.sqrt(n)
    t = (mean - chance) / error
    return t, 2 * stdtr(n - 1, -abs(t)), mean + error * stdtrit(n - 1, [0.025, 0.975])


@mistake(t_test)
def biased_variance(accuracies: Vector, chance: float) -> tuple[float, float, Vector]:
    """By what does your library's standard deviation divide, unless told otherwise?"""
    mean = accuracies.mean()
    return t_test(mean + (accuracies - mean) * np.sqrt(1 - 1 / len(accuracies)), chance)


@mistake(t_test)
def one_sided(accuracies: Vector, chance: float) -> tuple[float, float, Vector]:
    """A mean far below chance is as surprising as one far above. How many tails did you count?"""
    t, p, interval = t_test(accuracies, chance)
    return t, p / 2, interval


@mistake(t_test)
def normal_tails(accuracies: Vector, chance: float) -> tuple[float, float, Vector]:
    """The variance is itself estimated from a few numbers. Is the statistic then normal?"""
    t, mean = t_test(accuracies, chance)[0], accuracies.mean()
    return t, 2 * ndtr(-abs(t)), mean + (mean - chance) / t * ndtri([0.025, 0.975])


@alternative(t_test)
def by_the_beta_distribution(accuracies: Vector, chance: float) -> tuple[float, float, Vector]:
    from scipy.special import betainc, betaincinv

    n, mean = len(accuracies), accuracies.mean()
    within, around_chance = ((accuracies - mean) ** 2).sum(), ((accuracies - chance) ** 2).sum()
    reach = np.sqrt(within / n * (1 / betaincinv((n - 1) / 2, 0.5, 0.05) - 1))
    t = (mean - chance) * np.sqrt(n * (n - 1) / within)
    return t, betainc((n - 1) / 2, 0.5, within / around_chance), np.array([mean - reach, mean + reach])
