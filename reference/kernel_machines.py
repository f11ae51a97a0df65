"""Solutions to `kernel_machines`."""

from itertools import combinations

import numpy as np
from numpy.linalg import norm, solve
from scipy.special import expit

from grader import Matrix, Vector, alternative, mistake

from .kernels import gaussian_gram, kernel_ridge, mercer_features
from .ridge import ridge

PRECISION = 1e-6
"""How far the margins may be from the conditions of optimality."""
FLAT = 1e-12
"""Stands for no curvature, as between two copies of a point."""
NEWTON_STEPS = 12
MOST_MOVES = 5000
"""Rounding can keep the pairs moving for ever, and so can a matrix that is not a Gram matrix."""


def map_estimate(X: Matrix, y: Vector, noise: float, prior: float) -> tuple[Vector, float]:
    lam = noise / (len(y) * prior)
    return ridge(X, y, lam), lam


@mistake(map_estimate)
def penalty_of_a_sum(X: Matrix, y: Vector, noise: float, prior: float) -> tuple[Vector, float]:
    """The log-likelihood is a sum over the samples. Is the loss that goes with lam?"""
    return map_estimate(X, y, noise, prior)[0], noise / prior


@mistake(map_estimate)
def prior_alone(X: Matrix, y: Vector, noise: float, prior: float) -> tuple[Vector, float]:
    """Noisier data should be trusted less. Does your penalty change with the noise?"""
    return map_estimate(X, y, 0.5, prior)


@mistake(map_estimate)
def deviations(X: Matrix, y: Vector, noise: float, prior: float) -> tuple[Vector, float]:
    """Are noise and prior standard deviations or variances?"""
    return map_estimate(X, y, noise**2, prior**2)


@alternative(map_estimate)
def by_conditioning(X: Matrix, y: Vector, noise: float, prior: float) -> tuple[Vector, float]:
    w = prior * X.T @ solve(prior * X @ X.T + noise * np.eye(len(y)), y)
    return w, (y - X @ w) @ X @ w / (len(y) * w @ w)


def gp_posterior(K: Matrix, y: Vector, noise: float) -> tuple[Vector, Vector]:
    n = len(y)
    weights = solve(K[:n, :n] + noise * np.eye(n), K[:n, n:])
    return y @ weights, np.diag(K[n:, n:] - K[n:, :n] @ weights)


@mistake(gp_posterior)
def noise_as_lam(K: Matrix, y: Vector, noise: float) -> tuple[Vector, Vector]:
    """What is the covariance of y? Does it depend on how many points there are?"""
    return gp_posterior(K, y, len(y) * noise)


@mistake(gp_posterior)
def variance_of_a_measurement(K: Matrix, y: Vector, noise: float) -> tuple[Vector, Vector]:
    """Is your variance that of f at a new point, or that of a new measurement there?"""
    mean, variance = gp_posterior(K, y, noise)
    return mean, variance + noise


@mistake(gp_posterior)
def least_noise(K: Matrix, y: Vector, noise: float) -> tuple[Vector, Vector]:
    """The noise may be very faint. Do you then use it as given, or something larger?"""
    return gp_posterior(K, y, max(noise, 1e-3))


@alternative(gp_posterior)
def one_observation_at_a_time(K: Matrix, y: Vector, noise: float) -> tuple[Vector, Vector]:
    mean = np.zeros(len(K))
    for i, value in enumerate(y):
        gain = K[i] / (K[i, i] + noise)
        mean, K = mean + gain * (value - mean[i]), K - np.outer(gain, K[i])
    return mean[len(y) :], K.diagonal()[len(y) :]


def svm_objectives(K: Matrix, y: Vector, lam: float, alpha: Vector, b: float) -> tuple[float, float]:
    c = alpha * y  # survives: to divide by a label is to multiply by it
    margins = y * (K @ c + b)
    penalty = lam * c @ K @ c
    return np.maximum(0, 1 - margins).mean() + penalty, 2 * lam * alpha.sum() - penalty


@mistake(svm_objectives)
def unsigned_coefficients(K: Matrix, y: Vector, lam: float, alpha: Vector, b: float) -> tuple[float, float]:
    """The dual variables are never negative. Are they themselves the coefficients of f?"""
    penalty = lam * alpha @ K @ alpha
    return np.maximum(0, 1 - y * (K @ alpha + b)).mean() + penalty, 2 * lam * alpha.sum() - penalty


@mistake(svm_objectives)
def textbook_scale(K: Matrix, y: Vector, lam: float, alpha: Vector, b: float) -> tuple[float, float]:
    """Many books put a constant C on a summed loss. That has the same minimiser, but has it the same value?"""
    primal, dual = svm_objectives(K, y, lam, alpha, b)
    return primal / (2 * lam), dual / (2 * lam)


@mistake(svm_objectives)
def bias_in_the_norm(K: Matrix, y: Vector, lam: float, alpha: Vector, b: float) -> tuple[float, float]:
    """Should the norm of f depend on b? The sum of alpha times y need not be zero here."""
    primal, dual = svm_objectives(K, y, lam, alpha, b)
    return primal + lam * b * (alpha @ y), dual - lam * b * (alpha @ y)


@alternative(svm_objectives)
def from_the_gap(K: Matrix, y: Vector, lam: float, alpha: Vector, b: float) -> tuple[float, float]:
    features = mercer_features(K, len(K))
    w = (alpha * y) @ features
    slack = 1 - y * (features @ w + b)
    dual = lam * (2 * alpha.sum() - w @ w)
    return dual + slack @ ((slack > 0) / len(y) - 2 * lam * alpha) - 2 * lam * b * (alpha @ y), dual


def svm(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """Sequential minimal optimisation of c = alpha y: move weight within the pair that raises the dual most."""
    ends = y / (2 * len(y) * lam)
    low, high = np.minimum(ends, 0), np.maximum(ends, 0)
    c, residual = np.zeros(len(y)), y.astype(float)
    for _ in range(MOST_MOVES):  # survives: it has converged well before
        i = np.where(c < high, residual, -np.inf).argmax()
        slopes = np.where(c > low, residual[i] - residual, 0).clip(0)
        if slopes.max() < PRECISION:
            break
        steps = slopes / np.maximum(K[i, i] + K.diagonal() - 2 * K[i], FLAT)
        j = (slopes * steps).argmax()
        step = min(steps[j], high[i] - c[i], c[j] - low[j])
        c[i], c[j] = c[i] + step, c[j] - step
        residual -= step * (K[i] - K[j])
    return np.abs(c), float(residual[i])


@mistake(svm)
def cap_too_low(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """Your variables solve the problem for a larger penalty. Which upper bound did you give them?"""
    return svm(K, y, 2 * lam)


@mistake(svm)
def cap_too_high(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """Your variables solve the problem for a smaller penalty. Is the hinge loss summed or averaged?"""
    return svm(K, y, lam / len(y))


@mistake(svm)
def bias_from_all_support_vectors(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """The dual is solved, but the bias is off. Which of the support vectors lie exactly on the margin?"""
    alpha, _ = svm(K, y, lam)
    return alpha, (y - K @ (alpha * y))[alpha > PRECISION].mean()


@mistake(svm)
def needs_a_point_on_the_margin(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """If no point lies on the margin, from what do you get the bias? As a function of b alone, where can P bend?"""
    alpha, b = svm(K, y, lam)
    return alpha, b if (np.minimum(alpha, 1 / (2 * len(y) * lam) - alpha) > PRECISION).any() else np.nan


@mistake(svm)
def bias_subtracted(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """The dual is solved. Is b added to f, or is it a threshold to compare f with?"""
    alpha, b = svm(K, y, lam)
    return alpha, -b


@alternative(svm)
def by_a_general_solver(K: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    from scipy.optimize import minimize

    Q = K * np.outer(y, y)
    alpha = minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(len(y)),
        jac=True,
        method="SLSQP",
        bounds=[(0, 1 / (2 * len(y) * lam))] * len(y),
        constraints={"type": "eq", "fun": lambda a: a @ y, "jac": lambda a: y},
        options={"ftol": 1e-12, "maxiter": 500},
    ).x
    return alpha, min(y - K @ (alpha * y), key=lambda b: svm_objectives(K, y, lam, alpha, b)[0])


def linear_svm(X: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    alpha, b = svm(X @ X.T, y, lam)
    return (alpha * y) @ X, b  # survives: to divide by a label is to multiply by it


@mistake(linear_svm)
def unsigned_combination(X: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """Should a support vector of the negative class pull w towards itself?"""
    alpha, b = svm(X @ X.T, y, lam)
    return alpha @ X, b


@mistake(linear_svm)
def bias_of_centred_data(X: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    """Moving the data leaves w as it is. If you centred the data, does your bias fit the data as given?"""
    return linear_svm(X - X.mean(axis=0), y, lam)


@alternative(linear_svm)
def primal_with_slacks(X: Matrix, y: Vector, lam: float) -> tuple[Vector, float]:
    from scipy.optimize import minimize

    n, d = X.shape
    rows = np.column_stack([y[:, None] * X, y, np.eye(n)])
    square, linear = np.repeat([lam, 0], [d, n + 1]), np.repeat([0, 1 / n], [d + 1, n])
    best = minimize(
        lambda v: (square @ v**2 + linear @ v, 2 * square * v + linear),
        n * linear,
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * (d + 1) + [(0, None)] * n,
        constraints={"type": "ineq", "fun": lambda v: rows @ v - 1, "jac": lambda v: rows},
        options={"ftol": 1e-10, "maxiter": 500},
    ).x
    return best[:d], best[d]


def kernel_logistic(K: Matrix, y: Vector, lam: float) -> Vector:
    """Newton's method on the condition of optimality, 2 n lam c = y · (the probability of the other label)."""
    c, weight = np.zeros(len(y)), 2 * len(y) * lam
    for _ in range(NEWTON_STEPS):  # survives: it has converged well before
        wrong = 1 / (1 + np.exp(y * (K @ c)))
        jacobian = weight * np.eye(len(y)) + np.diag(wrong * (1 - wrong)) @ K  # survives: it sets only the speed
        c -= solve(jacobian, weight * c - y * wrong)
    return c


@mistake(kernel_logistic)
def halved_penalty(K: Matrix, y: Vector, lam: float) -> Vector:
    """Differentiating the penalty brings down a 2. Does the logistic loss bring one down to cancel it?"""
    return kernel_logistic(K, y, lam / 2)


@mistake(kernel_logistic)
def penalises_coefficients(K: Matrix, y: Vector, lam: float) -> Vector:
    """Logistic regression on the columns of K penalises the Euclidean norm of c. Is that the norm of f?"""
    return K @ kernel_logistic(K @ K, y, lam)


@mistake(kernel_logistic)
def fixed_step(K: Matrix, y: Vector, lam: float) -> Vector:
    """A heavy penalty curves the objective sharply, and a faint one hardly at all. Does your step suit both?"""
    c = np.zeros(len(y))
    for _ in range(300):
        c -= 2 * lam * c - y * expit(-y * (K @ c)) / len(y)
    return c


@mistake(kernel_logistic)
def stops_too_soon(K: Matrix, y: Vector, lam: float) -> Vector:
    """When the classes are far apart and the penalty is faint, the minimum is far away. How do you decide to stop?"""
    c, weight = np.zeros(len(y)), 2 * len(y) * lam
    for _ in range(5):
        wrong = expit(-y * (K @ c))
        c -= solve(weight * np.eye(len(y)) + np.diag(wrong * (1 - wrong)) @ K, weight * c - y * wrong)
    return c


@alternative(kernel_logistic)
def by_a_quasi_newton_method(K: Matrix, y: Vector, lam: float) -> Vector:
    from scipy.optimize import minimize

    def objective(c: Vector) -> tuple[float, Vector]:
        losses = np.logaddexp(0, -y * (K @ c))
        return losses.mean() + lam * c @ K @ c, K @ (y * np.expm1(-losses) / len(y) + 2 * lam * c)

    return minimize(objective, np.zeros(len(y)), jac=True, method="L-BFGS-B").x


def graph_laplacian(X: Matrix, sigma: float) -> Matrix:
    W = gaussian_gram(X, X, sigma)
    return np.diag(W.sum(axis=1)) - W


@mistake(graph_laplacian)
def normalised(X: Matrix, sigma: float) -> Matrix:
    """There are several graph Laplacians. Does yours give zero for a constant v, as the sum does?"""
    scales = gaussian_gram(X, X, sigma).sum(axis=1) ** -0.5
    return graph_laplacian(X, sigma) * np.outer(scales, scales)


@mistake(graph_laplacian)
def each_pair_twice(X: Matrix, sigma: float) -> Matrix:
    """How many times does the sum count each pair? Work out the case of two points."""
    return 2 * graph_laplacian(X, sigma)


@mistake(graph_laplacian)
def twins_are_strangers(X: Matrix, sigma: float) -> Matrix:
    """Two different samples may lie at the same point. What is the weight between them?"""
    W = gaussian_gram(X, X, sigma) * (X[:, None] != X).any(axis=2)
    return np.diag(W.sum(axis=1)) - W


@alternative(graph_laplacian)
def edge_by_edge(X: Matrix, sigma: float) -> Matrix:
    L = np.zeros((len(X), len(X)))
    for i, j in combinations(range(len(X)), 2):
        L[np.ix_([i, j], [i, j])] += np.exp(-0.5 * (norm(X[i] - X[j]) / sigma) ** 2) * np.array([[1, -1], [-1, 1]])
    return L


def manifold_ridge(K: Matrix, L: Matrix, y: Vector, lam: float, gamma: float) -> Vector:
    pick = np.eye(len(y), len(K))
    system = (pick.T @ pick / len(y) + gamma * L) @ K + lam * np.eye(len(K))
    return K @ solve(system, y @ pick / len(y))


@mistake(manifold_ridge)
def unlabelled_as_zeros(K: Matrix, L: Matrix, y: Vector, lam: float, gamma: float) -> Vector:
    """A point with no target is not a point with the target 0. Which rows does your loss reach?"""
    share = len(y) / len(K)
    return manifold_ridge(K, L, np.pad(y, (0, len(K) - len(y))), lam * share, gamma * share)


@mistake(manifold_ridge)
def averaged_over_all(K: Matrix, L: Matrix, y: Vector, lam: float, gamma: float) -> Vector:
    """Over how many points is the loss averaged?"""
    return manifold_ridge(K, L, y, lam * len(K) / len(y), gamma * len(K) / len(y))


@alternative(manifold_ridge)
def by_a_deformed_kernel(K: Matrix, L: Matrix, y: Vector, lam: float, gamma: float) -> Vector:
    deformed = solve(np.eye(len(K)) + gamma / lam * K @ L, K)[:, : len(y)]
    return deformed @ kernel_ridge(deformed[: len(y)], y, lam)
