"""Solutions to `covering`."""

from itertools import product
from math import ceil, floor, log, log10, sqrt

import numpy as np
from numpy.linalg import norm
from scipy.optimize import brentq

from grader import Indices, Matrix, Vector, alternative, mistake


def log_grid_bound(R: float, d: int, eps: float) -> float:
    return d * log(2 * R * sqrt(d) / eps)


@mistake(log_grid_bound)
def power_first(R: float, d: int, eps: float) -> float:
    """The power overflows before its logarithm is taken. Do you need to form it at all?"""
    return np.log(np.power(2 * R * sqrt(d) / eps, d))


@mistake(log_grid_bound)
def base_ten(R: float, d: int, eps: float) -> float:
    """To which base is your logarithm?"""
    return d * log10(2 * R * sqrt(d) / eps)


@mistake(log_grid_bound)
def counts_the_grid(R: float, d: int, eps: float) -> float:
    """That is the size of a grid, rounded up along each axis. Is it the bound in the statement?"""
    return d * log(ceil(R * sqrt(d) / eps))


@mistake(log_grid_bound)
def padded_eps(R: float, d: int, eps: float) -> float:
    """Your result is too small when eps is tiny. Does a fixed constant in your code outweigh it?"""
    return log_grid_bound(R, d, max(eps, 1e-3))


@alternative(log_grid_bound)
def in_whole_numbers(R: float, d: int, eps: float) -> float:
    top, bottom = float(4 * R * R * d / eps**2).as_integer_ratio()
    return (log(top**d) - log(bottom**d)) / 2


def log_volume_bounds(R: float, d: int, eps: float) -> tuple[float, float]:
    return d * log(R / eps), d * log(1 + 2 * R / eps)


@mistake(log_volume_bounds)
def swapped(R: float, d: int, eps: float) -> tuple[float, float]:
    """Which of the two bounds comes first?"""
    return log_volume_bounds(R, d, eps)[::-1]


@mistake(log_volume_bounds)
def three_over_eps(R: float, d: int, eps: float) -> tuple[float, float]:
    """Many books loosen the upper bound to make it shorter. Is yours the one in the statement?"""
    return d * log(R / eps), d * log(3 * R / eps)


@mistake(log_volume_bounds)
def powers_first(R: float, d: int, eps: float) -> tuple[float, float]:
    """The powers overflow before their logarithms are taken. Do you need to form them at all?"""
    return np.log(np.power(R / eps, d)), np.log(np.power(1 + 2 * R / eps, d))


@alternative(log_volume_bounds)
def by_volumes(R: float, d: int, eps: float) -> tuple[float, float]:
    ball, covering, enlarged, packed = d * np.log([R, eps, R + eps / 2, eps / 2])
    return ball - covering, enlarged - packed


def cover_ball(R: float, d: int, eps: float) -> Matrix:
    """A cube of side 2 eps / √d lies within eps of its centre."""
    return _cube_centres(R, d, ceil(R * sqrt(d) / eps))


def _cube_centres(R: float, d: int, per_axis: int) -> Matrix:
    return _grid(np.linspace(-R, R, 2 * per_axis + 1)[1::2], d)  # survives: a finer grid covers too


def _grid(axis: Vector, d: int) -> Matrix:
    return np.array(list(product(axis, repeat=d)))


@mistake(cover_ball)
def ignores_the_diagonal(R: float, d: int, eps: float) -> Matrix:
    """Your spacing would do on a line. How far is the corner of a cell from its centre in d dimensions?"""
    return _cube_centres(R, d, ceil(R / eps))


@mistake(cover_ball)
def rounds_down(R: float, d: int, eps: float) -> Matrix:
    """Your cells are slightly too large. Which way did you round their number?"""
    return _cube_centres(R, d, floor(R * sqrt(d) / eps))


@mistake(cover_ball)
def only_inner_centres(R: float, d: int, eps: float) -> Matrix:
    """The holes are at the rim. Can a cell meet the ball although its centre lies outside?"""
    centres = cover_ball(R, d, eps)
    return centres[norm(centres, axis=1) <= R]


@mistake(cover_ball)
def too_fine(R: float, d: int, eps: float) -> Matrix:
    """Your centres are closer than they need be. A centre serves points on every side: how far apart may two be?"""
    return _cube_centres(R, d, ceil(2 * R * sqrt(d) / eps))


@mistake(cover_ball)
def points_on_the_edges(R: float, d: int, eps: float) -> Matrix:
    """Your grid runs from -R to R, ends included. How many gaps do that many points leave, and how wide are they?"""
    return _grid(np.linspace(-R, R, ceil(R * sqrt(d) / eps)), d)


@alternative(cover_ball)
def tight_lattice(R: float, d: int, eps: float) -> Matrix:
    """Its deepest holes are at distance exactly eps, and it keeps only the cells that meet the ball."""
    half = eps / sqrt(d)
    centres = _grid(2 * half * np.arange(-ceil(R / half / 2), ceil(R / half / 2) + 1), d)
    return centres[norm(np.maximum(np.abs(centres) - half, 0), axis=1) <= R]


@alternative(cover_ball)
def body_centred(R: float, d: int, eps: float) -> Matrix:
    """Two interleaved grids cover with fewer centres than one."""
    side = 4 * eps / sqrt(2 * d - d % 2)
    corners = _grid(side * np.arange(-ceil(R / side) - 1, ceil(R / side) + 1), d)
    centres = np.vstack([corners, corners + side / 2])
    return centres[norm(centres, axis=1) <= R + eps]


def greedy_net(points: Matrix, eps: float) -> Indices:
    chosen, left = [], np.arange(len(points))
    while len(left):
        chosen.append(left[0])
        left = left[norm(points[left] - points[left[0]], axis=1) > eps]
    return np.array(chosen)


@mistake(greedy_net)
def open_balls(points: Matrix, eps: float) -> Indices:
    """Balls are closed. May two points that are exactly eps apart, or that coincide, both be chosen?"""
    return greedy_net(points, eps * (1 - 1e-9))


@mistake(greedy_net)
def squared_distances(points: Matrix, eps: float) -> Indices:
    """Is each new point compared with all those chosen so far, and by their distance, not its square?"""
    return greedy_net(points, sqrt(eps))


@mistake(greedy_net)
def disjoint_balls(points: Matrix, eps: float) -> Indices:
    """Does every point get its turn? At what Euclidean distance from a chosen one do you turn it down?"""
    return greedy_net(points, 2 * eps)


@mistake(greedy_net)
def at_least_two(points: Matrix, eps: float) -> Indices:
    """One point may cover all the others. Do you test for that before you choose a second?"""
    chosen = greedy_net(points, eps)
    return chosen if len(chosen) > 1 else np.append(chosen, norm(points - points[0], axis=1).argmax())


@alternative(greedy_net)
def farthest_first(points: Matrix, eps: float) -> Indices:
    chosen, distances = [], np.full(len(points), np.inf)
    while distances.max() > eps:
        chosen.append(distances.argmax())
        distances = np.minimum(distances, norm(points - points[chosen[-1]], axis=1))
    return np.array(chosen)


def deviation_bound(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    return 2 * lipschitz * eps + sqrt((log_cover + log(2 / delta)) / (2 * n))


@mistake(deviation_bound)
def one_sided(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    """The empirical risk can stray in either direction. How many tails does your bound pay for?"""
    return deviation_bound(log_cover, n, 2 * delta, lipschitz, eps)


@mistake(deviation_bound)
def moves_once(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    """Moving to the nearest centre changes the empirical risk. Does it change anything else?"""
    return deviation_bound(log_cover, n, delta, lipschitz / 2, eps)


@mistake(deviation_bound)
def logarithm_twice(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    """Is the first argument the size of the cover?"""
    return deviation_bound(np.log(log_cover), n, delta, lipschitz, eps)


@mistake(deviation_bound)
def caps_the_move(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    """Your result is too small when the loss is very steep. Does the statement cap its first term?"""
    return deviation_bound(log_cover, n, delta, min(lipschitz, 1 / eps), eps)


@mistake(deviation_bound)
def padded_delta(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    """Your result is too small when delta is tiny. Does a fixed constant in your code change it?"""
    return deviation_bound(log_cover, n, delta + 1e-4, lipschitz, eps)


@alternative(deviation_bound)
def by_inverting_the_tail(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    return brentq(lambda t: log(2) + log_cover - 2 * n * t**2 - log(delta), 0, 100) + 2 * lipschitz * eps
