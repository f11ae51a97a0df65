"""The references of `stochastic`, against closed forms and brute force."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from grader.problems.stochastic import PARTLY_FITTED, long_stream
from grader.reference import stochastic

CURVATURES = np.array([3.0, 0.75])


def loss(w, i):
    return CURVATURES[i] * w[i] ** 2 / 2


def grad(w, i):
    return CURVATURES * w * np.eye(2)[i]


def test_sgd_at_half_the_safe_step_fits_each_orthogonal_sample_at_once():
    X, y = 2 * np.eye(3), np.array([2.0, 4, 6])
    assert stochastic.safe_step(np.vstack([X, np.ones(3)])) == pytest.approx(1 / 2)
    assert_allclose(stochastic.sgd(X, y, np.zeros(3), 1 / 4, [2, 0]), [[0, 0, 0], [0, 0, 3], [1, 0, 3]])


def test_the_noise_floor_of_a_running_mean():
    y = np.array([1.0, 2, 6])
    assert stochastic.noise_floor(np.ones((3, 1)), y, 0.3) == pytest.approx(0.3 * y.var() / (2 - 0.3))


def test_the_noise_floor_is_the_mean_over_every_order():
    X, y = np.array([[1, 0], [-0.5, 0.8], [-0.5, -0.7]]), np.array([1.0, 2, 0])
    best = np.linalg.lstsq(X, y, rcond=None)[0]
    ends = np.array([stochastic.sgd(X, y, best, 1, order)[-1] for order in product(range(3), repeat=8)])
    assert stochastic.noise_floor(X, y, 1) == pytest.approx(((ends - best) ** 2).sum(axis=1).mean(), rel=0.02)


def test_samples_that_are_fitted_still_shape_the_noise_floor():
    X, y, step = PARTLY_FITTED.values()
    missed = y != 2 * X[:, 0]
    assert stochastic.noise_floor(X[missed], y[missed], step) > 2 * stochastic.noise_floor(X, y, step)


def test_polyaks_step_halves_the_distance_on_a_parabola_unless_capped():
    assert_allclose(
        stochastic.polyak_sgd(loss, grad, np.ones(2), 0.4, [0, 0, 1])[1:], [[0.5, 1], [0.25, 1], [0.25, 0.7]]
    )


def test_the_line_search_stops_below_the_inverse_curvature():
    assert_allclose(stochastic.line_search_sgd(loss, grad, np.ones(2), 2, [0, 1])[1:], [[0.25, 1], [0.25, 0.25]])


def test_adagrad_on_a_slope_takes_steps_of_one_over_root_t():
    moved = 0.1 * (1 / np.sqrt(np.arange(1, 8))).sum()
    assert_allclose(stochastic.adagrad(lambda w: np.array([5, -0.2]), np.zeros(2), 0.1, 7), [-moved, moved], rtol=1e-6)


def test_adamw_is_adam_without_decay_and_settles_where_decay_cancels_a_slope():
    assert_allclose(stochastic.adamw(lambda w: w, np.ones(1), 0.1, 0, 3), [0.7015862745044142])
    assert_allclose(stochastic.adamw(lambda w: np.array([5, -0.2]), np.ones(2), 0.5, 0.25, 200), [-4, 4], rtol=1e-6)


def test_the_perceptron_meets_its_bound_on_orthonormal_samples():
    y = np.array([1.0, -1, -1, 1])
    w, mistakes = stochastic.perceptron(np.tile(np.eye(4), (3, 1)), np.tile(y, 3))
    assert (list(w), mistakes) == (list(y), 4)


def test_no_score_reaches_one_on_the_second_long_stream():
    case = long_stream(np.random.default_rng(0), 2)
    assert np.abs(np.cumsum(case["y"][:, None] * case["X"], axis=0) @ case["X"].T).max() < 1


def test_regret_against_every_point_of_a_circle():
    costs, plays = np.random.default_rng(0).normal(size=(2, 5, 2))
    angles = np.linspace(0, 2 * np.pi, 10_000)
    least = (costs @ [3 * np.cos(angles), 3 * np.sin(angles)]).sum(axis=0).min()
    assert stochastic.regret(costs, plays, 3) == pytest.approx(np.vdot(costs, plays) - least)


def test_online_descent_on_an_interval():
    plays = stochastic.online_descent(np.array([[1.0], [-1], [0.5], [9]]), 1, 1)
    assert_allclose(plays[:, 0], [0, -1, 2**0.5 - 1, 2**0.5 - 1 - 3**-0.5])
