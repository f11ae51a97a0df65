"""Solutions to `capacity`."""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np
from numpy.linalg import matrix_rank, norm, svd

from grader import Array, Matrix, Vector, alternative, mistake

Loss = Callable[[Array], Array]
Risks = tuple[float, float, float, float]

SCORES = np.linspace(-4, 4, 8001)


def growth(H: Matrix, m: int) -> int:
    """A zero in the table stands for no label, as `v_gamma_dimension` needs."""
    return max(len({row for row in zip(*points) if all(row)}) for points in combinations(H.T.tolist(), m))


@mistake(growth)
def first_points(H: Matrix, m: int) -> int:
    """Some points tell the functions apart better than others. Which sets of m points did you try?"""
    return growth(H[:, :m], m)


@mistake(growth)
def counts_functions(H: Matrix, m: int) -> int:
    """Two functions that agree on the chosen points give one labelling. Do you count it once?"""
    return min(len(H), 2**m)


@mistake(growth)
def one_point_at_a_time(H: Matrix, m: int) -> int:
    """The best m points need not include the best m - 1. Do you try every set of m points?"""
    chosen: list[int] = []
    for _ in range(m):
        larger = ([*chosen, j] for j in range(H.shape[1]) if j not in chosen)
        chosen = max(larger, key=lambda points: growth(H[:, points], len(points)))
    return growth(H[:, chosen], m)


@mistake(growth)
def rows_taken_as_distinct(H: Matrix, m: int) -> int:
    """Rows may repeat. What do you count when m is the number of all the points?"""
    return min(len(H), 2**m) if m == H.shape[1] else growth(H, m)


@alternative(growth)
def by_bit_masks(H: Matrix, m: int) -> int:
    codes = (H > 0) @ 2 ** np.arange(H.shape[1])
    return max(len(set(codes & mask)) for mask in range(2 ** H.shape[1]) if mask.bit_count() == m)


def vc_dimension(H: Matrix) -> int:
    m = 0
    while m < H.shape[1] and growth(H, m + 1) == 2 ** (m + 1):
        m += 1
    return m


@mistake(vc_dimension)
def first_failure(H: Matrix) -> int:
    """Is your result the largest size that is shattered, or the least that is not?"""
    return vc_dimension(H) + 1


@mistake(vc_dimension)
def logarithm_of_the_size(H: Matrix) -> int:
    """Having enough functions is needed for shattering. Is it enough? Think of thresholds on a line."""
    return len(np.unique(H, axis=0)).bit_length() - 1


@mistake(vc_dimension)
def every_set_shattered(H: Matrix) -> int:
    """Must every set of that size be shattered, or only one?"""
    return min([H.shape[1], *(m - 1 for m in range(1, H.shape[1] + 1) if first_points(H, m) < 2**m)])


@mistake(vc_dimension)
def stops_one_short(H: Matrix) -> int:
    """What is the largest size that you try? A class may shatter all of its points."""
    return min(vc_dimension(H), H.shape[1] - 1)


@mistake(vc_dimension)
def at_most_five(H: Matrix) -> int:
    """A class may shatter six points. What is the largest size that you try?"""
    return min(vc_dimension(H), 5)


@alternative(vc_dimension)
def by_splitting(H: Matrix) -> int:
    def most(parts: list[Matrix], start: int) -> int:
        splits = ((j, [part[part[:, j] == s] for part in parts for s in (-1, 1)]) for j in range(start, H.shape[1]))
        return max((1 + most(halves, j + 1) for j, halves in splits if all(map(len, halves))), default=0)

    return most([H], 0)


def signs_of_a_relation(rows: Matrix) -> Vector | None:
    """The signs of weights with which the rows sum to zero. No linear function has those signs on the rows."""
    if matrix_rank(rows) == len(rows):
        return None
    return np.copysign(1, svd(rows)[0][:, -1])


def impossible_labels(X: Matrix) -> Vector | None:
    return signs_of_a_relation(np.column_stack([X, np.ones(len(X))]))


@mistake(impossible_labels)
def through_the_origin(X: Matrix) -> Vector | None:
    """Three corners of a triangle are shattered in the plane. Have your half-spaces a bias?"""
    return signs_of_a_relation(X)


@mistake(impossible_labels)
def only_counts_points(X: Matrix) -> Vector | None:
    """The VC dimension says that some d + 1 points are shattered. Are all? Try three on a line in the plane."""
    return impossible_labels(X) if len(X) > X.shape[1] + 1 else None


@mistake(impossible_labels)
def sign_of_zero(X: Matrix) -> Vector | None:
    """A point may take no part in the dependence. What label does it then get?"""
    relation = svd(np.column_stack([X, np.ones(len(X))]))[0][:, -1]
    return None if impossible_labels(X) is None else np.sign(relation.round(9))


@alternative(impossible_labels)
def by_trying_every_labelling(X: Matrix) -> Vector | None:
    from scipy.optimize import linprog

    rows = np.column_stack([X, np.ones(len(X))])
    for labels in product([1], *[(1, -1)] * (len(X) - 1)):
        y = np.array(labels)
        if not linprog(0 * rows[0], -y[:, None] * rows, -np.ones(len(X)), bounds=(None, None)).success:
            return y
    return None


def v_gamma_dimension(F: Matrix, gamma: float) -> int:
    """The level can be lowered until s - gamma meets a value, so only those levels need be tried."""
    return max(vc_dimension(np.subtract(low + 2 * gamma <= F, low >= F, dtype=int)) for low in np.unique(F))


@mistake(v_gamma_dimension)
def level_zero(F: Matrix, gamma: float) -> int:
    """Adding 100 to every value should not change the result. Which levels did you try?"""
    return vc_dimension(np.sign(F) * (np.abs(F) >= gamma))


@mistake(v_gamma_dimension)
def half_the_gap(F: Matrix, gamma: float) -> int:
    """How far apart must a high value and a low value be?"""
    return v_gamma_dimension(F, gamma / 2)


@mistake(v_gamma_dimension)
def a_level_for_each_point(F: Matrix, gamma: float) -> int:
    """The fat-shattering dimension gives each point a level of its own. Does this one?"""
    return max(v_gamma_dimension(F, gamma), v_gamma_dimension(F - F.min(axis=0), gamma))


@mistake(v_gamma_dimension)
def between_neighbours(F: Matrix, gamma: float) -> int:
    """The only levels that work may lie halfway between two values with others between them. Do you try those?"""
    values = np.unique(F)
    levels = np.append(values, (values[1:] + values[:-1]) / 2)
    return max(level_zero(F - level, gamma) for level in levels)


@alternative(v_gamma_dimension)
def by_the_definition(F: Matrix, gamma: float) -> int:
    levels = np.arange(F.min(), F.max() + 1, 0.2)[:, None, None]

    def shattered(points: tuple[int, ...]) -> bool:
        labellings = product([-1, 1], repeat=len(points))
        reached = [((F[:, points] - levels) * y >= gamma).all(axis=2).any(axis=1) for y in labellings]
        return bool(np.all(reached, axis=0).any())

    n = F.shape[1]
    return next((m - 1 for m in range(1, n + 1) if not any(map(shattered, combinations(range(n), m)))), n)


def ramp_risk(margins: Vector, gamma: float) -> float:
    return np.interp(margins, [0, gamma], [1, 0]).mean()


def surrogate_risks(scores: Vector, y: Vector, gamma: float) -> Risks:
    z = y * scores
    return (z <= 0).mean(), ramp_risk(z, gamma), np.maximum(0, 1 - z).mean(), np.logaddexp(0, -z).mean() / np.log(2)


@mistake(surrogate_risks)
def natural_logarithm(scores: Vector, y: Vector, gamma: float) -> Risks:
    """What is your logistic loss at a margin of 0? Does it bound the zero-one loss there?"""
    zero_one, ramp, hinge, logistic = surrogate_risks(scores, y, gamma)
    return zero_one, ramp, hinge, logistic * np.log(2)


@mistake(surrogate_risks)
def hinge_of_the_residual(scores: Vector, y: Vector, gamma: float) -> Risks:
    """These losses are not functions of the score less the label. Should a large score of the right sign cost?"""
    zero_one, ramp, _, logistic = surrogate_risks(scores, y, gamma)
    return zero_one, ramp, np.maximum(0, y - scores).mean(), logistic


@mistake(surrogate_risks)
def zero_is_right(scores: Vector, y: Vector, gamma: float) -> Risks:
    """Should a classifier that always scores 0 have no errors?"""
    return (y * scores < 0).mean(), *surrogate_risks(scores, y, gamma)[1:]


@mistake(surrogate_risks)
def capped_logistic(scores: Vector, y: Vector, gamma: float) -> Risks:
    """The logistic loss of a confident mistake grows without limit. Does a clip or a small constant cap yours?"""
    return *surrogate_risks(scores, y, gamma)[:3], surrogate_risks(y * (y * scores).clip(np.log(1e-6)), y, gamma)[3]


@mistake(surrogate_risks)
def nearly_zero_is_wrong(scores: Vector, y: Vector, gamma: float) -> Risks:
    """A margin may be tiny and still positive. Do you count it as an error?"""
    return (y * scores <= 1e-3).mean(), *surrogate_risks(scores, y, gamma)[1:]


@alternative(surrogate_risks)
def from_hinges(scores: Vector, y: Vector, gamma: float) -> Risks:
    def hinge(at: float) -> float:
        return sum(max(0, at - score * label) for score, label in zip(scores, y)) / len(y)

    likelihood = np.prod((1 + np.tanh(y * scores / 2)) / 2)
    return (np.sign(scores) != y).mean(), (hinge(gamma) - hinge(0)) / gamma, hinge(1), -np.log2(likelihood) / len(y)


def best_score(loss: Loss, p: float) -> float:
    return SCORES[(p * loss(SCORES) + (1 - p) * loss(-SCORES)).argmin()]


@mistake(best_score)
def classes_swapped(loss: Loss, p: float) -> float:
    """When p is near 1, should the score be positive or negative? Which margin goes with which probability?"""
    return best_score(loss, 1 - p)


@mistake(best_score)
def always_the_log_odds(loss: Loss, p: float) -> float:
    """That is the answer for one loss. Does your result depend on the loss that you are given?"""
    return np.log(p / (1 - p))


@mistake(best_score)
def sign_from_p(loss: Loss, p: float) -> float:
    """For the usual surrogates, p decides the sign of the score. Does it do so for every convex loss?"""
    score = best_score(loss, p)
    return score if score * (p - 0.5) > 0 else 0.0


@mistake(best_score)
def clipped_chance(loss: Loss, p: float) -> float:
    """Your score is too near zero when one label is very rare. Do you clip p, or search only part of the range?"""
    return best_score(loss, min(max(p, 0.01), 0.99))


@alternative(best_score)
def by_ternary_search(loss: Loss, p: float) -> float:
    low, high = -4.0, 4.0
    while high - low > 0.002:
        thirds = np.linspace(low, high, 4)[1:3]
        left, right = (p * loss(f) + (1 - p) * loss(-f) for f in thirds)
        low, high = (low, thirds[1]) if left < right else (thirds[0], high)
    return low


def margin_bounds(X: Matrix, y: Vector, w: Vector, gammas: Vector, delta: float) -> Vector:
    n, margins = len(y), y * (X @ w) / norm(w)  # survives: to divide by a label is to multiply by it
    ramps = np.array([ramp_risk(margins, gamma) for gamma in gammas])
    return ramps + 2 / (gammas * np.sqrt(n)) + np.sqrt(np.log(len(gammas) / delta) / (2 * n))


@mistake(margin_bounds)
def no_union_bound(X: Matrix, y: Vector, w: Vector, gammas: Vector, delta: float) -> Vector:
    """If each bound may fail with probability delta, how likely is it that one of them does?"""
    return margin_bounds(X, y, w, gammas, delta * len(gammas))


@mistake(margin_bounds)
def unnormalised(X: Matrix, y: Vector, w: Vector, gammas: Vector, delta: float) -> Vector:
    """Doubling w gives the same classifier. Does it give you the same bounds?"""
    return margin_bounds(X * norm(w), y, w, gammas, delta)


@mistake(margin_bounds)
def sorts_the_gammas(X: Matrix, y: Vector, w: Vector, gammas: Vector, delta: float) -> Vector:
    """Your bounds are right, but not their order. Need the gammas increase?"""
    return margin_bounds(X, y, w, np.sort(gammas), delta)


@mistake(margin_bounds)
def padded_norm(X: Matrix, y: Vector, w: Vector, gammas: Vector, delta: float) -> Vector:
    """A very short w gives the same classifier as a long one. Does a fixed constant in your code change its length?"""
    return margin_bounds(X * norm(w) / (norm(w) + 1e-3), y, w, gammas, delta)


@alternative(margin_bounds)
def by_scaling_the_weights(X: Matrix, y: Vector, w: Vector, gammas: Vector, delta: float) -> Vector:
    scaled = np.outer(1 / (gammas * norm(w)), w)
    ramps = np.clip(1 - scaled @ X.T * y, 0, 1).mean(axis=1)
    return ramps + (2 * norm(scaled, axis=1) + np.sqrt(-np.log(delta / len(gammas)) / 2)) / np.sqrt(len(y))
