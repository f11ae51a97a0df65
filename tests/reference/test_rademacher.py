from itertools import product

import numpy as np
import pytest

from grader.problems.rademacher import (
    gaussian_class,
    line,
    long_constant,
    network_inputs,
    networks,
    points,
    sampled_table,
    small_world,
    summaries,
    table,
)
from grader.reference import rademacher

SIGNS = np.array(list(product([-1.0, 1], repeat=4)))


def test_a_constant_has_the_known_complexity():
    assert rademacher.rademacher_exact(np.ones((1, 10))) == pytest.approx(63 / 128)
    assert rademacher.rademacher_estimate(np.ones((1, 10)), 50_000) == pytest.approx(63 / 128, abs=0.02)


def test_one_value_has_the_gaussian_complexity_of_a_half_normal():
    assert rademacher.gaussian_estimate(np.ones((1, 1)), 100_000) == pytest.approx(1.596, abs=0.04)
    assert rademacher.gaussian_range(np.ones((1, 1))) == pytest.approx((1.5958, 2.3548), abs=1e-4)


def test_the_linear_class_has_the_known_complexity():
    assert rademacher.linear_complexity(np.array([[1, 0], [0, 1], [1, 1]]), 1) == pytest.approx(1.1380711874576983)


def test_threshold_complexity_matches_a_search_over_thresholds():
    x, cuts = np.array([2.0, 0, 2, 1]), [-0.5, 0.5, 1.5, 2.5]
    best = [max(abs(signs @ np.sign(x - cut)) / 2 for cut in cuts) for signs in SIGNS]
    assert rademacher.threshold_complexity(x, SIGNS) == pytest.approx(np.mean(best))


@pytest.mark.parametrize("size", range(1, 7))
def test_points_on_the_line_are_as_far_apart_as_the_statement_says(size):
    rng = np.random.default_rng(0)
    assert all(np.diff(np.unique(line(rng, size)["x"])).min() > 1e-4 for _ in range(100))


@pytest.mark.parametrize("seed", range(10))
def test_a_fine_grid_misses_thresholds_on_the_fifth_line(seed):
    x, signs = line(np.random.default_rng(seed), 5).values()
    cells = np.searchsorted(np.linspace(x.min(), x.max(), 100_000), x)
    assert rademacher.threshold_complexity(cells, signs) < 0.99 * rademacher.threshold_complexity(x, signs)


def test_symmetrization_of_a_biased_coin():
    # 0, 1 or 2 heads have the chances 9/16, 6/16 and 1/16, the gaps 1/4, 1/4 and 3/4, and the complexities 0, 1 and 1.
    assert rademacher.symmetrization(np.array([[0, 1.0]]), np.array([0.75, 0.25]), 2) == pytest.approx((9 / 32, 7 / 16))


def test_risk_bound_allows_for_a_memoriser():
    assert rademacher.risk_bound(0, 2, 100, 0.05, False) == pytest.approx(1.122, abs=1e-3)
    assert rademacher.risk_bound(0.1, 0.4, 400, 2 * np.exp(-8), True) == pytest.approx(0.6)


def test_four_copies_of_a_point_have_the_known_complexity_and_bound():
    X, noise = np.ones((4, 2)), np.random.default_rng(0).normal(size=(100_000, 4))
    assert rademacher.network_complexity(X, np.eye(2), 1, noise) == pytest.approx(0.6077, abs=0.005)
    assert rademacher.network_bound(X, 1, 1) == pytest.approx(4 * np.sqrt(2 * np.log(4)) * 2 / 4)


def test_where_the_signs_are_few_the_exact_value_is_no_mean_of_the_draws():
    case = long_constant(np.random.default_rng(0), 5)
    n, draws = case["n"], case["draws"]
    assert 2**n < draws
    assert rademacher.rademacher_exact(np.ones((1, n))) * draws * n / 2 % 1 == pytest.approx(0.5)


def test_the_cases_hold_a_square_table_a_poor_classifier_and_a_tiny_delta():
    rng = np.random.default_rng(0)
    assert small_world(rng, 3)["F"].shape == (3, 3)
    assert summaries(rng, 3)["error"] > 0.5
    assert 1e-5 <= summaries(rng, 5)["delta"] < 1e-4


def test_the_cases_hold_a_square_hidden_layer_and_a_radius_beyond_every_signed_sum():
    rng = np.random.default_rng(0)
    assert networks(rng, 3)["V"].shape == (5, 5)
    case = points(rng, 2)
    assert case["radius"] > np.abs(case["X"]).sum()


def test_the_cases_hold_zeros_repeated_points_and_wide_inputs():
    rng = np.random.default_rng(0)
    assert not table(rng, 5)["F"].any(axis=0).all()
    assert not points(rng, 5)["X"].any(axis=1).all()
    for F in (table(rng, 6)["F"], small_world(rng, 5)["F"]):
        assert (F[:, 0] == F[:, -1]).all()
    assert network_inputs(rng, 6)["X"].shape == (3, 6)


def test_a_function_that_is_everywhere_smaller_still_counts():
    rng = np.random.default_rng(0)
    F = sampled_table(rng, 4)["F"]
    assert rademacher.rademacher_exact(F) > 1.3 * rademacher.rademacher_exact(F[:1])
    case = gaussian_class(rng, 5)
    assert rademacher.gaussian_estimate(case["F"], 100_000) == pytest.approx(case["gaussian"], rel=0.02)
    assert rademacher.gaussian_estimate(case["F"][:1], 100_000) < 0.9 * case["gaussian"]
