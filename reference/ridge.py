"""Solutions to `ridge`."""

import numpy as np
from numpy.linalg import norm, solve, svd

from grader import Matrix, Vector, alternative, mistake

ROUNDING = 1e-5
"""Below every true singular value, relative to the largest, and above the noise of float32."""


def ridge(X: Matrix, y: Vector, lam: float) -> Vector:
    n, d = X.shape
    return solve(X.T @ X + n * lam * np.eye(d), X.T @ y)


@mistake(ridge)
def summed_loss(X: Matrix, y: Vector, lam: float) -> Vector:
    """Is the loss that you minimised a sum or a mean?"""
    return ridge(X, y, lam / len(y))


@mistake(ridge)
def doubled_penalty(X: Matrix, y: Vector, lam: float) -> Vector:
    """Differentiating a square brings down a 2. Does it do so for one term of the objective, or for both?"""
    return ridge(X, y, 2 * lam)


@mistake(ridge)
def scaled_by_d(X: Matrix, y: Vector, lam: float) -> Vector:
    """Is the loss averaged over samples or over features? Check which entry of X.shape you used."""
    return ridge(X, y, lam * X.shape[1] / len(X))


@mistake(ridge)
def fits_an_intercept(X: Matrix, y: Vector, lam: float) -> Vector:
    """To centre the data is to fit an intercept. Has this objective one?"""
    return ridge(X - X.mean(axis=0), y - y.mean(), lam)


@mistake(ridge)
def floored_penalty(X: Matrix, y: Vector, lam: float) -> Vector:
    """You are right until the data and the penalty are very small. Does a fixed constant in your code outweigh them?"""
    return ridge(X, y, max(lam, 1e-4))


@alternative(ridge)
def dual(X: Matrix, y: Vector, lam: float) -> Vector:
    return X.T @ solve(X @ X.T + len(y) * lam * np.eye(len(y)), y)


def ridge_operator(A: Matrix, delta: float) -> Matrix:
    return solve(A.T @ A + delta * np.eye(A.shape[1]), A.T)


@mistake(ridge_operator)
def mean_convention(A: Matrix, delta: float) -> Matrix:
    """Unlike lam in `ridge`, does delta here go with a mean over the samples?"""
    return ridge_operator(A, len(A) * delta)


@mistake(ridge_operator)
def delta_everywhere(A: Matrix, delta: float) -> Matrix:
    """Adding a number to a matrix adds it to every entry. Which entries should delta reach?"""
    return solve(A.T @ A + delta, A.T)


@mistake(ridge_operator)
def jumps_to_the_limit(A: Matrix, delta: float) -> Matrix:
    """A tiny delta still matters when A is tiny too. Do you treat it as zero?"""
    return pseudoinverse(A, ROUNDING) if delta < 1e-4 else ridge_operator(A, delta)


@alternative(ridge_operator)
def filtered_spectrum(A: Matrix, delta: float) -> Matrix:
    U, s, Vt = svd(A, full_matrices=False)
    return Vt.T * (s / (s**2 + delta)) @ U.T


def pseudoinverse(A: Matrix, rcond: float) -> Matrix:
    U, s, Vt = svd(A, full_matrices=False)
    kept = s > rcond * s.max()
    return Vt[kept].T / s[kept] @ U[:, kept].T


@mistake(pseudoinverse)
def absolute_cutoff(A: Matrix, rcond: float) -> Matrix:
    """If A is multiplied by 100, should the same singular values be dropped? Are they in your code?"""
    return pseudoinverse(A, rcond / norm(A, 2))


@mistake(pseudoinverse)
def fixed_cutoff(A: Matrix, rcond: float) -> Matrix:
    """Small singular values that are not zero can be below the cutoff too. Where do you use rcond?"""
    return pseudoinverse(A, ROUNDING)


@mistake(pseudoinverse)
def cutoff_on_squares(A: Matrix, rcond: float) -> Matrix:
    """The eigenvalues of AᵀA are not the singular values of A. To which did you apply the cutoff?"""
    return pseudoinverse(A, rcond**0.5)


@mistake(pseudoinverse)
def keeps_the_cutoff(A: Matrix, rcond: float) -> Matrix:
    """What should become of a singular value that equals the cutoff?"""
    return pseudoinverse(A, rcond * (1 - 1e-9))


@mistake(pseudoinverse)
def divides_by_zero(A: Matrix, rcond: float) -> Matrix:
    """A singular value may be exactly zero. Do you divide by it before you drop it?"""
    U, s, Vt = svd(A, full_matrices=False)
    return Vt.T * ((s > rcond * s.max()) / s) @ U.T


@alternative(pseudoinverse)
def by_eigenvectors(A: Matrix, rcond: float) -> Matrix:
    squares, V = np.linalg.eigh(A.T @ A)
    kept = squares > rcond**2 * squares[-1]
    return V[:, kept] / squares[kept] @ V[:, kept].T @ A.T


def limit_gap(A: Matrix, delta: float) -> float:
    return float(norm(ridge_operator(A, delta) - pseudoinverse(A, ROUNDING), 2))


@mistake(limit_gap)
def frobenius(A: Matrix, delta: float) -> float:
    """Which norm of a matrix does your library give by default?"""
    return float(norm(ridge_operator(A, delta) - pseudoinverse(A, ROUNDING)))


@mistake(limit_gap)
def largest_singular_value(A: Matrix, delta: float) -> float:
    """Along which singular direction does the penalty matter most?"""
    s = norm(A, 2)
    return float(delta / (s * (s**2 + delta)))


@alternative(limit_gap)
def closed_form(A: Matrix, delta: float) -> float:
    s = svd(A, compute_uv=False)
    least = s[s > ROUNDING * s[0]][-1]
    return float(delta / (least * (least**2 + delta)))


def least_squares_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    w = w0
    for _ in range(steps):
        w = w - step * X.T @ (X @ w - y)
    return w


@mistake(least_squares_gd)
def averaged_gradient(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """Look at the update again: is there a 1/n in it?"""
    return least_squares_gd(X, y, w0, step / len(y), steps)


@mistake(least_squares_gd)
def starts_at_zero(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """What should come back when steps is 0?"""
    return least_squares_gd(X, y, 0 * w0, step, steps)


@mistake(least_squares_gd)
def stops_early(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    """Short runs are right, but not a long one. Can anything end your loop before it has made every update?"""
    return least_squares_gd(X, y, w0, step, min(steps, 100))


@alternative(least_squares_gd)
def by_matrix_power(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    end = gd_limit(X, y, w0)
    return end + np.linalg.matrix_power(np.eye(len(w0)) - step * X.T @ X, steps) @ (w0 - end)


def gd_limit(X: Matrix, y: Vector, w0: Vector) -> Vector:
    return w0 + pseudoinverse(X, ROUNDING) @ (y - X @ w0)


@mistake(gd_limit)
def forgets_the_start(X: Matrix, y: Vector, w0: Vector) -> Vector:
    """Every update lies in the row space of X. What becomes of the part of w0 outside it?"""
    return pseudoinverse(X, ROUNDING) @ y


@mistake(gd_limit)
def keeps_all_of_the_start(X: Matrix, y: Vector, w0: Vector) -> Vector:
    """If w0 already solves the system, where does descent end? Does all of w0 survive?"""
    return w0 + pseudoinverse(X, ROUNDING) @ y


@mistake(gd_limit)
def not_there_yet(X: Matrix, y: Vector, w0: Vector) -> Vector:
    """Along a small singular value, descent creeps. Has your run really ended, or has it only stopped?"""
    return by_matrix_power(X, y, w0, float(1 / norm(X, 2) ** 2), 1000)


@mistake(gd_limit)
def small_penalty(X: Matrix, y: Vector, w0: Vector) -> Vector:
    """Scaling X and y down together should not move the limit. Is a constant in your code small beside any data?"""
    return w0 + ridge_operator(X, 1e-6) @ (y - X @ w0)


@alternative(gd_limit)
def by_descending(X: Matrix, y: Vector, w0: Vector) -> Vector:
    w, step = w0, float(1 / norm(X, 2) ** 2)
    while norm(X.T @ (X @ w - y)) > 1e-9:
        w = least_squares_gd(X, y, w, step, 100)
    return w
