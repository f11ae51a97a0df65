"""Solutions to `rademacher`."""

from itertools import combinations_with_replacement, product
from math import factorial, prod

import numpy as np
from numpy.linalg import norm

from grader import Matrix, Vector, alternative, mistake


def all_signs(n: int) -> Matrix:
    return np.array(list(product([-1.0, 1.0], repeat=n)))


def correlation(F: Matrix, noise: Matrix) -> float:
    """The best |(2/n) sum of noise times f|, averaged over the rows of `noise`."""
    return 2 / F.shape[1] * np.abs(np.inner(noise, F)).max(axis=1).mean()


def rademacher_exact(F: Matrix) -> float:
    return correlation(F, all_signs(F.shape[1]))


@mistake(rademacher_exact)
def other_convention(F: Matrix) -> float:
    """Many books define it differently in two ways. Compare your formula with the one in the statement."""
    return (all_signs(F.shape[1]) @ F.T).max(axis=1).mean() / F.shape[1]


@mistake(rademacher_exact)
def no_absolute_value(F: Matrix) -> float:
    """What do you get for a class of one function? Should a strong negative correlation count?"""
    return 2 * other_convention(F)


@mistake(rademacher_exact)
def chosen_before_the_signs(F: Matrix) -> float:
    """Is the best function chosen before the signs are drawn, or after?"""
    return max(rademacher_exact(f[None]) for f in F)


@alternative(rademacher_exact)
def by_recursion(F: Matrix) -> float:
    def expectation(sums: Vector, i: int) -> float:
        if i == F.shape[1]:
            return max(sums.max(), -sums.min())
        return (expectation(sums + F[:, i], i + 1) + expectation(sums - F[:, i], i + 1)) / 2

    return 2 * expectation(F[:, 0], 1) / F.shape[1]


def rademacher_estimate(F: Matrix, draws: int) -> float:
    return correlation(F, np.random.default_rng().choice([-1, 1], (draws, F.shape[1])))


@mistake(rademacher_estimate)
def zeros_and_ones(F: Matrix, draws: int) -> float:
    """Print some of your random signs. Is their mean zero? Is each draw new, and does each enter your mean?"""
    return correlation(F, np.random.randint(0, 2, (draws, F.shape[1])))


@mistake(rademacher_estimate)
def signs_with_zeros(F: Matrix, draws: int) -> float:
    """Which whole numbers lie between -1 and 1? Can your signs be all of them?"""
    return correlation(F, np.random.randint(-1, 2, (draws, F.shape[1])))


@mistake(rademacher_estimate)
def mirrored_draws(F: Matrix, draws: int) -> float:
    """A vector of signs, its copy and its negative all give one maximum. Is each of your vectors drawn anew?"""
    signs = np.random.choice([-1, 1], ((draws + 1) // 2, F.shape[1]))
    return correlation(F, np.vstack([signs, -signs])[:draws])


@alternative(rademacher_estimate)
def by_random_halves(F: Matrix, draws: int) -> float:
    chosen = np.random.random((F.shape[1], draws)) < 0.5
    return float(2 * norm(F @ chosen - F @ ~chosen, np.inf, axis=0).sum() / (draws * F.shape[1]))


def gaussian_estimate(F: Matrix, draws: int) -> float:
    return correlation(F, np.random.default_rng().normal(size=(draws, F.shape[1])))


@mistake(gaussian_estimate)
def still_signs(F: Matrix, draws: int) -> float:
    """That is the Rademacher complexity. What do you draw?"""
    return rademacher_estimate(F, draws)


@mistake(gaussian_estimate)
def uniform_noise(F: Matrix, draws: int) -> float:
    """`rand` and `randn` differ by a letter. Which did you call?"""
    return correlation(F, np.random.rand(draws, F.shape[1]))


@mistake(gaussian_estimate)
def own_number_of_draws(F: Matrix, draws: int) -> float:
    """Your estimate is too good for so few draws. How many vectors do you draw?"""
    return gaussian_estimate(F, 10_000)


@mistake(gaussian_estimate)
def whole_batches(F: Matrix, draws: int) -> float:
    """With only a few draws, your estimate is 0. Does every draw count?"""
    return sum(100 * gaussian_estimate(F, 100) for _ in range(draws // 100)) / draws


@alternative(gaussian_estimate)
def as_a_gaussian_process(F: Matrix, draws: int) -> float:
    sums = np.random.multivariate_normal(np.zeros(len(F)), F @ F.T, draws)
    return 2 * np.abs(sums).max(axis=1).mean() / F.shape[1]


def gaussian_range(F: Matrix) -> tuple[float, float]:
    complexity = rademacher_exact(F)
    return np.sqrt(2 / np.pi) * complexity, np.sqrt(2 * np.log(2 * F.shape[1])) * complexity


@mistake(gaussian_range)
def maximum_without_sizes(F: Matrix) -> tuple[float, float]:
    """Your upper bound is 0 for a single point. The largest absolute value is a maximum of how many normals?"""
    return gaussian_range(F)[0], np.sqrt(2 * np.log(F.shape[1])) * rademacher_exact(F)


@mistake(gaussian_range)
def as_often_quoted(F: Matrix) -> tuple[float, float]:
    """The factor is often quoted as ln n, which fails at n = 1. What does the rule in the statement give?"""
    return gaussian_range(F)[0], np.log(F.shape[1]) * rademacher_exact(F)


@mistake(gaussian_range)
def at_least_two_points(F: Matrix) -> tuple[float, float]:
    """Your upper bound is too high for a single point. One absolute value is a maximum of how many normals?"""
    return gaussian_range(F)[0], np.sqrt(2 * np.log(2 * max(F.shape[1], 2))) * rademacher_exact(F)


@alternative(gaussian_range)
def by_numerical_constants(F: Matrix) -> tuple[float, float]:
    t = np.arange(0.005, 10, 0.01)
    mean_size = np.average(t, weights=np.exp(-(t**2) / 2))
    chernoff = (np.log(2 * F.shape[1]) / t + t / 2).min()
    return mean_size * by_recursion(F), chernoff * by_recursion(F)


def linear_complexity(X: Matrix, radius: float) -> float:
    return 2 * radius / len(X) * norm(all_signs(len(X)) @ X, axis=1).mean()


@mistake(linear_complexity)
def the_upper_bound(X: Matrix, radius: float) -> float:
    """Is the mean of a norm the root of its mean square? That is the bound, and not the value."""
    return float(2 * radius * norm(X) / len(X))


@mistake(linear_complexity)
def only_the_axes(X: Matrix, radius: float) -> float:
    """The best w need not lie along an axis. Which way should it point, for given signs?"""
    return radius * rademacher_exact(X.T)


@mistake(linear_complexity)
def merges_equal_points(X: Matrix, radius: float) -> float:
    """A point may occur twice in the sample. Does each copy get a sign of its own?"""
    return linear_complexity(np.unique(X, axis=0), radius)


@mistake(linear_complexity)
def divides_by_zero(X: Matrix, radius: float) -> float:
    """For some signs the points may cancel exactly. What does your code do with a sum of length zero?"""
    return linear_complexity(X, radius) if norm(all_signs(len(X)) @ X, axis=1).all() else np.nan


@alternative(linear_complexity)
def from_the_gram_matrix(X: Matrix, radius: float) -> float:
    K = X @ X.T
    return 2 * radius * sum(np.sqrt(abs(s @ K @ s)) for s in all_signs(len(X))) / (len(X) * 2 ** len(X))


def threshold_complexity(x: Vector, signs: Matrix) -> float:
    """A threshold below all the points gives the negative of one above them, so it is not needed."""
    return correlation(np.where(x > x[:, None], 1, -1), signs)  # survives: "<" gives the negatives of these


@mistake(threshold_complexity)
def splits_equal_points(x: Vector, signs: Matrix) -> float:
    """Can a threshold give two equal points different labels? Can a cut in your sorted list?"""
    return threshold_complexity(x.argsort(kind="stable").argsort(), signs)


@mistake(threshold_complexity)
def unsorted(x: Vector, signs: Matrix) -> float:
    """Neighbours in the array need not be neighbours on the line. Does your result depend on x?"""
    return threshold_complexity(np.arange(len(x)), signs)


@mistake(threshold_complexity)
def zero_below(x: Vector, signs: Matrix) -> float:
    """What is a classifier's value below its threshold?"""
    return correlation(x >= x[:, None], signs)


@mistake(threshold_complexity)
def on_a_grid(x: Vector, signs: Matrix) -> float:
    """Some points are far closer together than others. Does one of your thresholds fall in every gap?"""
    return correlation(np.where(x > np.linspace(x.min() - 1, x.max() + 1, 1000)[:, None], 1, -1), signs)


@alternative(threshold_complexity)
def just_beside_each_point(x: Vector, signs: Matrix) -> float:
    return correlation(np.sign(x - np.append(x - 1e-6, x.max() + 1e-6)[:, None]), signs)


@alternative(threshold_complexity)
def by_running_sums(x: Vector, signs: Matrix) -> float:
    ranks = np.unique(x, return_inverse=True)[1]
    walks = [np.bincount(ranks, row).cumsum() for row in signs]
    return 2 * sum(np.abs(walk[-1] - 2 * walk).max() for walk in walks) / signs.size


def symmetrization(F: Matrix, p: Vector, n: int) -> tuple[float, float]:
    samples = np.array(list(product(range(len(p)), repeat=n)))
    chances = p[samples].prod(axis=1)
    gaps = [np.abs(F[:, sample].mean(axis=1) - F @ p).max() for sample in samples]
    return chances @ gaps, chances @ [rademacher_exact(F[:, sample]) for sample in samples]


@mistake(symmetrization)
def equally_likely(F: Matrix, p: Vector, n: int) -> tuple[float, float]:
    """Are all samples equally likely?"""
    uniform = np.full(len(p), 1 / len(p))
    tables = [F[:, sample] for sample in product(range(len(p)), repeat=n)]
    gap = sum(np.abs(table.mean(axis=1) - F @ p).max() for table in tables) / len(tables)
    return gap, symmetrization(F, uniform, n)[1]


@mistake(symmetrization)
def chosen_before_the_sample(F: Matrix, p: Vector, n: int) -> tuple[float, float]:
    """A learner picks its function after seeing the sample. Is your maximum inside the expectation?"""
    return max(symmetrization(f[None], p, n)[0] for f in F), symmetrization(F, p, n)[1]


@mistake(symmetrization)
def logarithm_of_zero(F: Matrix, p: Vector, n: int) -> tuple[float, float]:
    """A point may have a probability of zero. What chance do you then give to a sample without it?"""
    return symmetrization(F, p, n) if p.all() else (np.nan, np.nan)


@alternative(symmetrization)
def by_counts(F: Matrix, p: Vector, n: int) -> tuple[float, float]:
    gap = complexity = 0.0
    for sample in combinations_with_replacement(range(len(p)), n):
        counts = np.bincount(sample, minlength=len(p))
        chance = factorial(n) * prod(q**count / factorial(count) for q, count in zip(p, counts))
        gap += chance * np.abs(F @ (counts / n - p)).max()
        complexity += chance * by_recursion(F[:, sample])
    return gap, complexity


def risk_bound(error: float, complexity: float, n: int, delta: float, from_sample: bool) -> float:
    confidence = 3 * np.sqrt(np.log(2 / delta)) if from_sample else np.sqrt(np.log(1 / delta))
    return error + complexity / 2 + confidence / np.sqrt(2 * n)


@mistake(risk_bound)
def halved_twice(error: float, complexity: float, n: int, delta: float, from_sample: bool) -> float:
    """A memoriser can have no training error and be wrong everywhere else. Does your bound allow for it?"""
    return risk_bound(error, complexity / 2, n, delta, from_sample)


@mistake(risk_bound)
def other_books(error: float, complexity: float, n: int, delta: float, from_sample: bool) -> float:
    """That is the bound for a complexity defined with 1/n. How do the losses scale the classifiers?"""
    return risk_bound(error, 2 * complexity, n, delta, from_sample)


@mistake(risk_bound)
def trusts_the_sample(error: float, complexity: float, n: int, delta: float, from_sample: bool) -> float:
    """A complexity measured on the sample may itself be too low by chance. Where do you use from_sample?"""
    return risk_bound(error, complexity, n, delta, False)


@alternative(risk_bound)
def by_bounded_differences(error: float, complexity: float, n: int, delta: float, from_sample: bool) -> float:
    changes = [1 / n, 2 / n] if from_sample else [1 / n]
    return error + 0.5 * complexity + sum(np.sqrt(n * c**2 * np.log(len(changes) / delta) / 2) for c in changes)


def network_complexity(X: Matrix, V: Matrix, radius: float, noise: Matrix) -> float:
    return radius * correlation(np.tanh(V @ X.T), noise)


@mistake(network_complexity)
def euclidean_ball(X: Matrix, V: Matrix, radius: float, noise: Matrix) -> float:
    """Which norm bounds the output weights? Where on that ball is a linear function largest?"""
    return 2 * radius / len(X) * norm(noise @ np.tanh(X @ V.T), axis=1).mean()


@mistake(network_complexity)
def positive_weights(X: Matrix, V: Matrix, radius: float, noise: Matrix) -> float:
    """An output weight may be negative. What use is a unit that correlates strongly with the negated noise?"""
    return 2 * radius / len(X) * (noise @ np.tanh(X @ V.T)).max(axis=1).mean()


@alternative(network_complexity)
def over_the_vertices(X: Matrix, V: Matrix, radius: float, noise: Matrix) -> float:
    vertices = radius * np.vstack([np.eye(len(V)), -np.eye(len(V))])
    outputs = [np.tanh(X @ V.T) @ w for w in vertices]
    return 2 * sum(max(g @ f for f in outputs) for g in noise) / noise.size


def network_bound(X: Matrix, lipschitz: float, radius: float) -> float:
    n, d = X.shape
    linear = 2 / n * norm(X, axis=0).max() * np.sqrt(2 * np.log(2 * d))
    return radius * 2 * lipschitz * linear


@mistake(network_bound)
def half_the_vertices(X: Matrix, lipschitz: float, radius: float) -> float:
    """Your bound is 0 for a single feature. How many vertices has the ball?"""
    d = X.shape[1]
    return network_bound(X, lipschitz, radius) * np.sqrt(np.log(d) / np.log(2 * d))


@mistake(network_bound)
def differences_of_columns(X: Matrix, lipschitz: float, radius: float) -> float:
    """A published form uses differences between features, and is 0 when all agree. What does one vertex give?"""
    widest = norm(X[:, :, None] - X[:, None], axis=0).max()
    return network_bound(X, lipschitz, radius) * widest / norm(X, axis=0).max()


@mistake(network_bound)
def norms_of_rows(X: Matrix, lipschitz: float, radius: float) -> float:
    """At a vertex, the sum runs over the samples. Is its standard deviation the norm of a row or of a column?"""
    return network_bound(X, lipschitz, radius) * norm(X, axis=1).max() / norm(X, axis=0).max()


@alternative(network_bound)
def from_the_vertices(X: Matrix, lipschitz: float, radius: float) -> float:
    weights = np.hstack([X, -X]) * 2 / len(X)
    variances = np.diag(weights.T @ weights)
    return 2 * lipschitz * radius * np.sqrt(2 * variances.max() * np.log(len(variances)))
