"""Solutions to `highdim`."""

import numpy as np
from numpy.linalg import lstsq, norm
from scipy.special import betainc, erfc

from grader import Indices, Matrix, Vector, alternative, mistake


def subcube_edge(share: float, d: int) -> float:
    return share ** (1 / d)


@mistake(subcube_edge)
def volume_of_that_edge(share: float, d: int) -> float:
    """Are you given the edge and asked for the volume, or the other way round?"""
    return share**d


@mistake(subcube_edge)
def missing_brackets(share: float, d: int) -> float:
    """In Python, which binds more tightly: a power or a division?"""
    return share**1 / d


@mistake(subcube_edge)
def guarded_share(share: float, d: int) -> float:
    """Only a tiny share goes wrong. Do you add anything to it, clip it, or round the result?"""
    return subcube_edge(share + 1e-6, d)


@alternative(subcube_edge)
def by_interpolation(share: float, d: int) -> float:
    edges = np.linspace(0, 1, 2000)
    return float(np.interp(share, edges**d, edges))


def unit(rows: Matrix) -> Matrix:
    return rows / norm(rows, axis=-1, keepdims=True)


def directions(n: int, d: int) -> Matrix:
    return unit(np.random.default_rng().normal(size=(n, d)))


def sample_ball(n: int, d: int) -> Matrix:
    return directions(n, d) * np.random.default_rng().random((n, 1)) ** (1 / d)


@mistake(sample_ball)
def uniform_radius(n: int, d: int) -> Matrix:
    """Your points crowd the centre. What share of the volume lies within half the radius?"""
    return directions(n, d) * np.random.default_rng().random((n, 1))


@mistake(sample_ball)
def directions_from_a_cube(n: int, d: int) -> Matrix:
    """A cube has more volume towards its corners. Which distribution looks the same from every direction?"""
    return unit(np.random.default_rng().uniform(-1, 1, (n, d))) * norm(sample_ball(n, d), axis=1, keepdims=True)


@mistake(sample_ball)
def loses_an_axis(n: int, d: int) -> Matrix:
    """What shape does your result have when n or d is 1?"""
    return sample_ball(n, d).squeeze()


@mistake(sample_ball)
def planned_radii(n: int, d: int) -> Matrix:
    """Independent radii leave gaps of all sizes between them. Does each point draw a radius of its own?"""
    return directions(n, d) * ((np.arange(n)[:, None] + 0.5) / n) ** (1 / d)


@alternative(sample_ball)
def by_dropping_two_coordinates(n: int, d: int) -> Matrix:
    return directions(n, d + 2)[:, :d]


def median_nearest(n: int, d: int) -> float:
    return (1 - 0.5 ** (1 / n)) ** (1 / d)


@mistake(median_nearest)
def root_of_the_difference(n: int, d: int) -> float:
    """More points should bring the nearest one closer. Do they, in your formula? Check its brackets."""
    return ((1 - 0.5) ** (1 / n)) ** (1 / d)


@mistake(median_nearest)
def root_of_the_numerator(n: int, d: int) -> float:
    """Your result does not depend on n. To what does the n-th root apply?"""
    return (1 - 1 ** (1 / n) / 2) ** (1 / d)


@mistake(median_nearest)
def one_point_expected(n: int, d: int) -> float:
    """That radius holds one point on average. Is it empty exactly half of the time?"""
    return subcube_edge(1 / n, d)


@alternative(median_nearest)
def from_the_distribution(n: int, d: int) -> float:
    radii = np.linspace(0, 1, 5000)
    return float(np.interp(0.5, 1 - (1 - radii**d) ** n, radii))


def nearest_distances(n: int, d: int, trials: int) -> Vector:
    return norm(sample_ball(trials * n, d), axis=1).reshape(trials, n).min(axis=1)


@mistake(nearest_distances)
def squared_distances(n: int, d: int, trials: int) -> Vector:
    """Does each experiment draw its own n points? And do you note a distance, or its square?"""
    return nearest_distances(n, d, trials) ** 2


@mistake(nearest_distances)
def wrong_axis(n: int, d: int, trials: int) -> Vector:
    """Should there be one distance for each point, or for each experiment?"""
    return nearest_distances(trials, d, n)


@alternative(nearest_distances)
def by_the_least_volume(n: int, d: int, trials: int) -> Vector:
    return np.random.default_rng().beta(1, n, trials) ** (1 / d)


def cosine_tail(t: float, d: int) -> float:
    return float(betainc((d - 1) / 2, 1 / 2, 1 - t**2))


@mistake(cosine_tail)
def one_side(t: float, d: int) -> float:
    """Do directions that are nearly opposite count too?"""
    return cosine_tail(t, d) / 2


@mistake(cosine_tail)
def gaussian_limit(t: float, d: int) -> float:
    """The cosine is Gaussian only in the limit of many dimensions. Try d = 3, where its density is flat."""
    return float(erfc(t * (d / 2) ** 0.5))


@mistake(cosine_tail)
def one_dimension_more(t: float, d: int) -> float:
    """You are off by one dimension. For d = 3, the density is flat: does your answer agree?"""
    return cosine_tail(t, d + 1)


@alternative(cosine_tail)
def one_minus_the_rest(t: float, d: int) -> float:
    return float(1 - betainc(1 / 2, (d - 1) / 2, t**2))


@alternative(cosine_tail)
def by_integrating_the_angle(t: float, d: int) -> float:
    def area(angle: float) -> float:
        return float(angle * np.mean(np.sin(angle * (np.arange(2000) + 0.5) / 2000) ** (d - 2)))

    return area(np.arccos(t)) / area(np.pi / 2)


def almost_orthogonal(m: int, d: int, eps: float) -> Matrix:
    rows = directions(m, d)
    while (clashing := (np.abs(np.tril(rows @ rows.T, -1)) > eps).any(axis=1)).any():
        rows[clashing] = directions(clashing.sum(), d)
    return rows


@mistake(almost_orthogonal)
def trusts_to_luck(m: int, d: int, eps: float) -> Matrix:
    """Most pairs are fine, but there are many. Do you test every pair against eps itself, and for both signs?"""
    return directions(m, d)


@mistake(almost_orthogonal)
def only_a_basis(m: int, d: int, eps: float) -> Matrix:
    """Orthogonalising gives at most d vectors. How many are you asked for?"""
    return np.linalg.qr(directions(m, d).T)[0].T


@mistake(almost_orthogonal)
def at_least_a_basis(m: int, d: int, eps: float) -> Matrix:
    """How many rows do you return when m is less than d?"""
    return almost_orthogonal(max(m, d), d, eps)


@alternative(almost_orthogonal)
def by_repulsion(m: int, d: int, eps: float) -> Matrix:
    rows = directions(m, d)
    while np.abs(cosines := rows @ rows.T - np.eye(m)).max() > eps:
        rows = unit(rows - cosines**3 @ rows)
    return rows


def nearest(X: Matrix, queries: Matrix, k: int) -> Indices:
    """For each query, the indices of its k nearest samples."""
    return norm(queries[:, None] - X, axis=-1).argsort(axis=1)[:, :k]


def knn(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    return y[nearest(X, queries, k)].mean(axis=1)


@mistake(knn)
def skips_the_nearest(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    """The nearest sample counts like any other, so there is nothing to skip. What do you return for k = 1?"""
    return y[nearest(X, queries, k + 1)[:, 1:]].mean(axis=1)


@mistake(knn)
def largest_inner_product(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    """The samples differ in length. Is the one with the largest inner product then the nearest?"""
    return y[np.argsort(-queries @ X.T)[:, :k]].mean(axis=1)


@alternative(knn)
def by_tree(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    from scipy.spatial import KDTree

    return y[KDTree(X).query(queries, range(1, k + 1))[1]].sum(axis=1) / k


def local_linear(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    """With the query as the origin, the value there is the intercept."""
    pairs = zip(queries, nearest(X, queries, k))
    return np.array([lstsq(np.c_[np.ones(k), X[near] - q], y[near], rcond=None)[0][0] for q, near in pairs])


@mistake(local_linear)
def no_intercept(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    """Can your fit match a target that is a nonzero constant?"""
    return np.array([q @ lstsq(X[near], y[near], rcond=None)[0] for q, near in zip(queries, nearest(X, queries, k))])


@mistake(local_linear)
def one_plane_for_all(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    """Your predictions all lie on one plane. Which samples should each fit use?"""
    return local_linear(X, y, queries, len(X))


@alternative(local_linear)
def by_correcting_the_mean(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    near = nearest(X, queries, k)
    centres = X[near].mean(axis=1, keepdims=True)
    corrections = (queries[:, None] - centres) @ np.linalg.pinv(X[near] - centres)
    return ((1 / k + corrections[:, 0]) * y[near]).sum(axis=1)


def risk(h: float, n: int, d: int, s: float) -> float:
    return h ** (2 * s) + 1 / (n * h**d)


def best_tradeoff(n: int, d: int, s: float) -> tuple[float, float]:
    h = (d / (2 * s * n)) ** (1 / (2 * s + d))
    return h, risk(h, n, d, s)


@mistake(best_tradeoff)
def equal_terms(n: int, d: int, s: float) -> tuple[float, float]:
    """Making the two terms equal gives the right rate. Does it give the least sum?"""
    h = n ** (-1 / (2 * s + d))
    return h, risk(h, n, d, s)


@mistake(best_tradeoff)
def bias_not_squared(n: int, d: int, s: float) -> tuple[float, float]:
    """Does the risk hold the bias or its square?"""
    return best_tradeoff(n, d, s / 2)


@mistake(best_tradeoff)
def searches_below_one(n: int, d: int, s: float) -> tuple[float, float]:
    """With very few samples, the best width can exceed 1. Where did you look for it?"""
    h = min(best_tradeoff(n, d, s)[0], 1)
    return h, risk(h, n, d, s)


@mistake(best_tradeoff)
def even_grid(n: int, d: int, s: float) -> tuple[float, float]:
    """With many samples, the best width can be tiny. Do you still find it to within 1%?"""
    h = round(best_tradeoff(n, d, s)[0], 3)
    return h, risk(h, n, d, s)


@alternative(best_tradeoff)
def by_search(n: int, d: int, s: float) -> tuple[float, float]:
    h = min(np.geomspace(1e-3, 2, 4000).tolist(), key=lambda width: risk(width, n, d, s))
    return h, risk(h, n, d, s)
