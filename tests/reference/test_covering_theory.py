"""The answers of `covering_theory`, against brute force and simulation."""

from itertools import combinations, count, product

import numpy as np
import pytest
from by_numpy import at
from numpy.linalg import norm
from pytest import approx
from scipy.optimize import brentq

from grader.reference import covering_theory as answers


@pytest.mark.parametrize("R, eps, d", [(4, 1, 1), (5, 2, 1), (1, 3, 2), (2, 1, 2), (3, 2, 2)])
def test_the_cover_of_a_cube_by_exhaustion(R, eps, d):
    centres = np.array(list(product(range(-R, R + 1), repeat=d)))
    cells = np.array(list(product(np.arange(-R, R) + 0.5, repeat=d)))
    covered = [frozenset(np.flatnonzero(np.abs(cells - centre).max(axis=1) <= eps)) for centre in centres]
    largest = {each for each in covered if not any(each < other for other in covered)}
    least = next(k for k in count(1) if any(len(set().union(*c)) == len(cells) for c in combinations(largest, k)))
    assert at(answers.cube_cover, R=R, eps=eps, d=d) == least


def test_the_packing_bound_is_a_ratio_of_volumes_and_holds():
    points = np.random.default_rng(0).uniform(-1.5, 1.5, size=(400_000, 2))
    lengths = norm(points, axis=1)
    bound = at(answers.packing_bound, R=1, eps=0.8, d=2)
    assert bound == approx(np.sum(lengths <= 1.4) / np.sum(lengths <= 0.4), rel=0.03)
    left, packed = points[lengths <= 1], 0
    while len(left):
        left, packed = left[norm(left - left[0], axis=1) > 0.8], packed + 1
    assert 1 / 0.8**2 <= packed <= bound
    assert at(answers.packing_bound, R=1, eps=0.4999, d=1) == approx(len(np.arange(-1, 1.1, 0.5)), rel=1e-3)


def test_the_union_bound_is_solved_and_holds():
    t = at(answers.finite_class, M=20, n=50, delta=0.1)
    assert t == approx(brentq(lambda t: 20 * 2 * np.exp(-2 * 50 * t**2) - 0.1, 0, 1))
    deviations = np.random.default_rng(1).binomial(50, 0.5, size=(5000, 20)) / 50 - 0.5
    assert 0 < np.mean(np.abs(deviations).max(axis=1) > t) <= 0.1


def test_a_sample_of_rare_points_attains_the_cost_of_rounding():
    z, chances = np.array([-1, 1]), np.array([1 - 1e-9, 1e-9])
    losses = [0.5 + 3 * w * z for w in (-0.1, 0.1)]
    first, second = (loss[1] - chances @ loss for loss in losses)
    assert at(answers.rounding_cost, L=3, eps=0.2) == approx(abs(first - second))


@pytest.mark.parametrize("p", [0.5, 1, 4])
def test_the_rate_of_a_rich_class_by_search(p):
    eps = np.geomspace(1e-12, 1, 5000)
    bounds = [np.min(2 * eps + np.sqrt((eps**-p + np.log(20)) / (2 * n))) for n in (1e12, 1e18)]
    assert at(answers.rich_class, n=1e18, p=p) / at(answers.rich_class, n=1e12, p=p) == approx(
        bounds[1] / bounds[0], rel=0.02
    )


def test_the_constant_of_the_theorem():
    LR, n, d, delta = np.meshgrid(np.geomspace(1e-6, 1e6, 25), [1, 2, 10, 1e6], [1, 2, 100], [1e-9, 0.5, 0.9999])
    proved = 2 / np.sqrt(n) + np.sqrt((d * np.log(1 + 2 * LR * np.sqrt(n)) + np.log(2 / delta)) / (2 * n))
    assert np.all(proved <= 4 * np.sqrt((d * np.log(2 + LR * n) - np.log(delta)) / n))


@pytest.mark.parametrize("n, d", [(10, 3), (10, 100), (160, 3), (160, 100)])
def test_the_deviation_falls_with_the_samples_whatever_the_dimension(n, d):
    draws = np.random.default_rng(2).normal(size=(50, n, d))
    draws /= norm(draws, axis=2, keepdims=True)
    assert np.mean([answers.largest_deviation(Z) for Z in draws]) == approx(0.5 / np.sqrt(n), rel=0.2)
