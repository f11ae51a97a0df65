"""Solutions to `double_descent`."""

from math import gamma, inf

import numpy as np
from numpy.linalg import lstsq, norm, pinv, solve, svd
from scipy.special import log_softmax

from grader import Indices, Matrix, Vector, alternative, mistake

from .ridge import ridge

Labelled = tuple[Matrix, Indices]
Curves = tuple[Vector, Vector]


def risk_given_design(X: Matrix, w: Vector, variance: float) -> tuple[float, float]:
    inverse = pinv(X)
    return np.sum((inverse @ X @ w - w) ** 2), variance * np.sum(inverse**2)


@mistake(risk_given_design)
def always_unbiased(X: Matrix, w: Vector, variance: float) -> tuple[float, float]:
    """Least squares is unbiased when X is tall. When X is wide, can the fit reach every w, even with no noise?"""
    return 0, risk_given_design(X, w, variance)[1]


@mistake(risk_given_design)
def squares_the_variance(X: Matrix, w: Vector, variance: float) -> tuple[float, float]:
    """Are you given the standard deviation of the noise, or its variance?"""
    return risk_given_design(X, w, variance**2)


@mistake(risk_given_design)
def one_direction(X: Matrix, w: Vector, variance: float) -> tuple[float, float]:
    """The smallest singular value matters most. Is it the only one along which noise gets in?"""
    return risk_given_design(X, w, variance)[0], float(variance * norm(pinv(X), 2) ** 2)


@alternative(risk_given_design)
def by_singular_values(X: Matrix, w: Vector, variance: float) -> tuple[float, float]:
    _, s, Vt = svd(X)
    return np.sum((Vt[len(s) :] @ w) ** 2), variance * np.sum(s**-2)


def expected_risk(n: int, p: int, signal: float, variance: float) -> float:
    if abs(n - p) <= 1:
        return inf
    return signal * max(1 - n / p, 0) + variance * min(n, p) / (abs(n - p) - 1)


@mistake(expected_risk)
def large_sample_limit(n: int, p: int, signal: float, variance: float) -> float:
    """That is the limit for large n and p. Look again at the mean of the inverse: what is its exact denominator?"""
    return signal * max(1 - n / p, 0) + variance * min(n, p) / abs(n - p) if n != p else inf


@mistake(expected_risk)
def variance_alone(n: int, p: int, signal: float, variance: float) -> float:
    """With no noise at all, and far more features than samples, would the risk be zero?"""
    return expected_risk(n, p, 0, variance)


@mistake(expected_risk)
def adds_the_noise(n: int, p: int, signal: float, variance: float) -> float:
    """Is this the test error, or its excess over the test error of the true weights?"""
    return expected_risk(n, p, signal, variance) + variance


@mistake(expected_risk)
def nothing_to_learn(n: int, p: int, signal: float, variance: float) -> float:
    """You go wrong when the signal is zero. Does the fit still pick up noise?"""
    return expected_risk(n, p, signal, variance) if signal else 0


@mistake(expected_risk)
def inverts_the_larger_gram(n: int, p: int, signal: float, variance: float) -> float:
    """With more features than samples, which Gram matrix has an inverse, and how many terms has its trace?"""
    return expected_risk(n, p, signal, variance * max(p / n, 1))


@alternative(expected_risk)
def by_chi_squares(n: int, p: int, signal: float, variance: float) -> float:
    """Each diagonal entry of the inverse Gram matrix is one over a chi-square."""
    half = (abs(n - p) + 1) / 2
    inverse_mean = gamma(half - 1) / gamma(half) / 2 if half > 1 else inf
    return signal * (p - min(n, p)) / p + variance * min(n, p) * inverse_mean


def excess(v: Vector, w: Vector) -> float:
    """The excess risk of weights for the first few features."""
    return np.sum((v - w[: len(v)]) ** 2) + np.sum(w[len(v) :] ** 2)


def fit_by_gram(X: Matrix, y: Vector) -> Vector:
    return solve(X.T @ X, X.T @ y) if X.shape[1] <= len(X) else X.T @ solve(X @ X.T, y)


def risk_curve(X: Matrix, y: Vector, w: Vector, sizes: Indices) -> Vector:
    return np.array([excess(pinv(X[:, :p]) @ y, w) for p in sizes])


@mistake(risk_curve)
def forgets_the_rest(X: Matrix, y: Vector, w: Vector, sizes: Indices) -> Vector:
    """Does it cost nothing to leave out a feature whose true weight is not zero?"""
    return np.array([excess(pinv(X[:, :p]) @ y, w[:p]) for p in sizes])


@mistake(risk_curve)
def fits_once(X: Matrix, y: Vector, w: Vector, sizes: Indices) -> Vector:
    """Are the best weights for p features the first p of the best weights for all of them?"""
    return np.array([excess((pinv(X) @ y)[:p], w) for p in sizes])


@mistake(risk_curve)
def sorts_the_sizes(X: Matrix, y: Vector, w: Vector, sizes: Indices) -> Vector:
    """Your risks are right, but not their order. Need the sizes increase?"""
    return risk_curve(X, y, w, np.sort(sizes))


@mistake(risk_curve)
def stops_at_the_largest_size(X: Matrix, y: Vector, w: Vector, sizes: Indices) -> Vector:
    """You go wrong when every size is below d. Do the features past the largest size still count?"""
    return risk_curve(X, y, w[: max(sizes)], sizes)


@alternative(risk_curve)
def by_normal_equations(X: Matrix, y: Vector, w: Vector, sizes: Indices) -> Vector:
    return np.array([norm(np.pad(fit_by_gram(X[:, :p], y), (0, len(w) - p)) - w) ** 2 for p in sizes])


def norm_curve(X: Matrix, y: Vector, sizes: Indices) -> Vector:
    return np.array([norm(pinv(X[:, :p]) @ y) for p in sizes])


@mistake(norm_curve)
def squared_norms(X: Matrix, y: Vector, sizes: Indices) -> Vector:
    """Is that the norm, or its square?"""
    return norm_curve(X, y, sizes) ** 2


@mistake(norm_curve)
def any_interpolant(X: Matrix, y: Vector, sizes: Indices) -> Vector:
    """Past p = n many weights fit exactly. Do yours use the extra columns to get shorter?"""
    return norm_curve(X, y, np.minimum(sizes, len(X)))


@mistake(norm_curve)
def cuts_the_spectrum(X: Matrix, y: Vector, sizes: Indices) -> Vector:
    """You go wrong when one feature is far smaller than another. Does your fit keep every singular value in full?"""
    return np.array([norm(pinv(X[:, :p], 1e-3) @ y) for p in sizes])


@alternative(norm_curve)
def from_the_spectrum(X: Matrix, y: Vector, sizes: Indices) -> Vector:
    return np.array([norm(y @ U / s) for U, s, _ in (svd(X[:, :p], full_matrices=False) for p in sizes)])


def worst_risk(X: Matrix, y: Vector, w: Vector, radius: float) -> float:
    shortest, seen = pinv(X) @ y, pinv(X) @ X @ w
    spare = np.sqrt(radius**2 - shortest @ shortest)
    return float(norm(shortest - seen) ** 2 + (spare + norm(w - seen)) ** 2)


@mistake(worst_risk)
def ignores_the_data(X: Matrix, y: Vector, w: Vector, radius: float) -> float:
    """That is the worst point of the whole ball. Does it fit the training data?"""
    return float((radius + norm(w)) ** 2)


@mistake(worst_risk)
def any_null_direction(X: Matrix, y: Vector, w: Vector, radius: float) -> float:
    """The true weights have a part in the null space too. Are all directions in that space equally bad?"""
    shortest = pinv(X) @ y
    return float(excess(shortest, w) + radius**2 - shortest @ shortest)


@mistake(worst_risk)
def subtracts_lengths(X: Matrix, y: Vector, w: Vector, radius: float) -> float:
    """The two parts of v are at right angles. How much length does the radius leave for the second?"""
    used = norm(pinv(X) @ y)
    return worst_risk(X, y, w, np.hypot(used, radius - used))


@mistake(worst_risk)
def padded_gram(X: Matrix, y: Vector, w: Vector, radius: float) -> float:
    """You go wrong when a row of X is tiny. Does your fit have a penalty or a cutoff?"""
    inverse = X.T @ pinv(X @ X.T + 1e-6 * np.eye(len(X)))
    shortest, seen = inverse @ y, inverse @ X @ w
    return float(norm(shortest - seen) ** 2 + (np.sqrt(radius**2 - shortest @ shortest) + norm(w - seen)) ** 2)


@alternative(worst_risk)
def builds_the_worst(X: Matrix, y: Vector, w: Vector, radius: float) -> float:
    null = svd(X)[2][len(X) :]
    shortest, away = fit_by_gram(X, y), -null.T @ null @ w
    return excess(shortest + away / (norm(away) + 1e-8) * np.sqrt(radius**2 - shortest @ shortest), w)


def bad_minimum(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> Vector:
    return pinv(np.vstack([X, X_test])) @ np.append(y, -y_test)


@mistake(bad_minimum)
def good_minimum(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> Vector:
    """Your weights fit the training set. Which directions can you add to them without changing that?"""
    return pinv(X) @ y


@mistake(bad_minimum)
def spoils_the_fit(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> Vector:
    """Does the change that you made for the test points leave the training predictions alone?"""
    v = pinv(X) @ y
    return v - pinv(X_test) @ (X_test @ v + y_test)


@mistake(bad_minimum)
def fixed_shift(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> Vector:
    """You fit the training set, but some test points stay right. Does your change reach each, and go far enough?"""
    return pinv(X) @ y + bad_minimum(X, 0 * y, X_test, 2 * y_test)


@mistake(bad_minimum)
def penalised_fit(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> Vector:
    """You go wrong when the entries of X are tiny. Does your method have a penalty or a step of a fixed size?"""
    return ridge(np.vstack([X, X_test]), np.append(y, -y_test), 1e-6)


@alternative(bad_minimum)
def moves_in_the_null_space(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector) -> Vector:
    v, null = fit_by_gram(X, y), svd(X)[2][len(X) :].T
    return v + null @ fit_by_gram(X_test @ null, -5 * y_test - X_test @ v)


def ridge_curve(X: Matrix, y: Vector, w: Vector, sizes: Indices, lam: float) -> Vector:
    return np.array([excess(ridge(X[:, :p], y, lam), w) for p in sizes])


@mistake(ridge_curve)
def summed_loss(X: Matrix, y: Vector, w: Vector, sizes: Indices, lam: float) -> Vector:
    """Is the loss that you minimised a sum or a mean?"""
    return ridge_curve(X, y, w, sizes, lam / len(y))


@mistake(ridge_curve)
def fitted_features_only(X: Matrix, y: Vector, w: Vector, sizes: Indices, lam: float) -> Vector:
    """Does it cost nothing to leave out a feature whose true weight is not zero?"""
    return np.array([excess(ridge(X[:, :p], y, lam), w[:p]) for p in sizes])


@mistake(ridge_curve)
def unfinished_descent(X: Matrix, y: Vector, w: Vector, sizes: Indices, lam: float) -> Vector:
    """You go wrong near p = n when the penalty is light. If you iterate, has the fit converged?"""
    risks = []
    for p in sizes:
        curvature, best = X[:, :p].T @ X[:, :p] / len(y) + lam * np.eye(p), ridge(X[:, :p], y, lam)
        left = np.linalg.matrix_power(np.eye(p) - curvature / norm(curvature, 2), 1000)  # after 1000 gradient steps
        risks.append(excess(best - left @ best, w))
    return np.array(risks)


@mistake(ridge_curve)
def least_penalty(X: Matrix, y: Vector, w: Vector, sizes: Indices, lam: float) -> Vector:
    """You go wrong when the data and the penalty are both small. Do you use lam just as it is given?"""
    return ridge_curve(X, y, w, sizes, max(lam, 1e-4))


@alternative(ridge_curve)
def by_extra_features(X: Matrix, y: Vector, w: Vector, sizes: Indices, lam: float) -> Vector:
    """Ridge is the minimum-norm fit when each sample has a feature of its own."""
    own = np.sqrt(len(y) * lam) * np.eye(len(y))
    return np.array([excess(lstsq(np.hstack([X[:, :p], own]), y, rcond=None)[0][:p], w) for p in sizes])


def random_features(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector, W: Matrix, widths: Indices) -> Curves:
    train, test = [], []
    for m in widths:
        H, H_test = np.tanh(X @ W[:m].T), np.tanh(X_test @ W[:m].T)
        v = pinv(H) @ y
        train.append(np.mean((H @ v - y) ** 2))
        test.append(np.mean((H_test @ v - y_test) ** 2))
    return np.array(train), np.array(test)


@mistake(random_features)
def refits_on_the_test_set(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector, W: Matrix, widths: Indices) -> Curves:
    """Which data chose the weights with which you predict the test set?"""
    return random_features(X, y, X, y, W, widths)[0], random_features(X_test, y_test, X, y, W, widths)[0]


@mistake(random_features)
def summed_errors(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector, W: Matrix, widths: Indices) -> Curves:
    """Should an error grow just because there are more points to measure it on?"""
    train, test = random_features(X, y, X_test, y_test, W, widths)
    return len(y) * train, len(y_test) * test


@mistake(random_features)
def small_penalty(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector, W: Matrix, widths: Indices) -> Curves:
    """You go wrong when the features are tiny. Does the minimum-norm fit have any penalty or cutoff of a fixed size?"""
    H, n = np.tanh(np.vstack([X, X_test]) @ W.T), len(X)
    squares = (np.array([H[:, :m] @ ridge(H[:n, :m], y, 1e-6 / n) for m in widths]) - np.append(y, y_test)) ** 2
    return squares[:, :n].mean(axis=1), squares[:, n:].mean(axis=1)


@alternative(random_features)
def by_gram_matrices(X: Matrix, y: Vector, X_test: Matrix, y_test: Vector, W: Matrix, widths: Indices) -> Curves:
    H, n = np.tanh(np.vstack([X, X_test]) @ W.T), len(X)
    squares = (np.array([H[:, :m] @ fit_by_gram(H[:n, :m], y) for m in widths]) - np.append(y, y_test)) ** 2
    return squares[:, :n].mean(axis=1), squares[:, n:].mean(axis=1)


def softmax_loss(logits: Matrix, labels: Indices) -> tuple[float, Matrix]:
    n, classes = logits.shape
    logs, chosen = log_softmax(logits, axis=1), np.eye(classes)[labels]
    return -np.sum(chosen * logs) / n, (np.exp(logs) - chosen) / n


@mistake(softmax_loss)
def gradient_of_the_sum(logits: Matrix, labels: Indices) -> tuple[float, Matrix]:
    """The loss is a mean over the rows. Is your gradient that of the mean?"""
    loss, gradient = softmax_loss(logits, labels)
    return loss, len(labels) * gradient


@mistake(softmax_loss)
def logarithm_of_a_probability(logits: Matrix, labels: Indices) -> tuple[float, Matrix]:
    """A probability can overflow or round to zero where its logarithm is an ordinary number. Need you form it?"""
    chances = np.exp(log_softmax(logits, axis=1))[np.arange(len(labels)), labels]
    return -np.log(chances).mean(), softmax_loss(logits, labels)[1]


@mistake(softmax_loss)
def renumbers_the_labels(logits: Matrix, labels: Indices) -> tuple[float, Matrix]:
    """You go wrong when some class is the label of no row. Is a label still the number of its column?"""
    return softmax_loss(logits, np.unique(labels, return_inverse=True)[1])


@alternative(softmax_loss)
def row_by_row(logits: Matrix, labels: Indices) -> tuple[float, Matrix]:
    totals = np.logaddexp.reduce(logits, axis=1)
    gradient = np.exp(logits - totals[:, None])
    for row, label in zip(gradient, labels):
        row[label] -= 1
    return np.mean(totals - logits[np.arange(len(labels)), labels]), gradient / len(labels)


def width_sweep(train: Labelled, test: Labelled, W0: Matrix, widths: Indices, step: float, steps: int) -> Curves:
    X, labels = train
    losses = []
    for m in widths:
        W, V = W0[:m], np.zeros((len(set(labels)), m))
        for _ in range(steps):
            H = np.tanh(X @ W.T)
            G = softmax_loss(H @ V.T / m**0.5, labels)[1] / m**0.5
            W, V = W - step * (G @ V * (1 - H**2)).T @ X, V - step * G.T @ H
        losses.append([softmax_loss(np.tanh(A @ W.T) @ V.T / m**0.5, truth)[0] for A, truth in (train, test)])
    on_train, on_test = np.transpose(losses)
    return on_train, on_test


@mistake(width_sweep)
def frozen_hidden_layer(
    train: Labelled, test: Labelled, W0: Matrix, widths: Indices, step: float, steps: int
) -> Curves:
    """Those are the losses of random features. Does the gradient reach W, and do you apply it?"""
    shrink = 1e-4  # leaves the hidden values as they are, and scales their movement by its square
    train, test = ((shrink * X, labels) for X, labels in (train, test))
    return width_sweep(train, test, W0 / shrink, widths, step, steps)


@mistake(width_sweep)
def summed_gradient(train: Labelled, test: Labelled, W0: Matrix, widths: Indices, step: float, steps: int) -> Curves:
    """Your steps are far too long. Is the gradient that of the mean loss?"""
    return width_sweep(train, test, W0, widths, step * len(train[0]), steps)


@mistake(width_sweep)
def measured_too_soon(train: Labelled, test: Labelled, W0: Matrix, widths: Indices, step: float, steps: int) -> Curves:
    """Were the losses that you return measured before the last update, or after it?"""
    return width_sweep(train, test, W0, widths, step, steps - 1)


@mistake(width_sweep)
def stops_once_fitted(train: Labelled, test: Labelled, W0: Matrix, widths: Indices, step: float, steps: int) -> Curves:
    """Your losses stop changing once the training loss is tiny. Do you still make every update?"""
    first = width_sweep(train, test, W0, widths, step, 1)
    return first if first[0].max() < 1e-3 else width_sweep(train, test, W0, widths, step, steps)


@alternative(width_sweep)
def all_widths_at_once(train: Labelled, test: Labelled, W0: Matrix, widths: Indices, step: float, steps: int) -> Curves:
    """One stack of networks, each with a mask on the units that it lacks."""
    X, labels = train
    gains = (np.arange(len(W0)) < widths[:, None])[:, None] / np.sqrt(widths)[:, None, None]
    W, V = np.tile(W0.T, (len(widths), 1, 1)), np.zeros((len(widths), len(W0), labels.max() + 1))
    for _ in range(steps):
        H = np.tanh(X @ W)
        G = np.array([row_by_row(Z, labels)[1] for Z in gains * H @ V])
        W -= step * X.T @ (G @ V.swapaxes(1, 2) * gains / np.cosh(X @ W) ** 2)
        V -= step * (gains * H).swapaxes(1, 2) @ G
    on_train, on_test = ([row_by_row(Z, c)[0] for Z in gains * np.tanh(A @ W) @ V] for A, c in (train, test))
    return np.array(on_train), np.array(on_test)
