"""The references of `optimization`, against closed forms, known values and scipy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog, minimize, newton

from grader.problems._objectives import PROFILES
from grader.problems.optimization import CROWDED, SHALLOW, flat_directions, near_a_saddle, quadratic, three_slopes
from grader.reference import optimization


def test_the_envelope_is_the_lowest_mixture_of_the_points():
    rng = np.random.default_rng(0)
    x, y = np.sort(rng.normal(size=9)), rng.normal(size=9)
    lowest = [linprog(y, A_eq=[x, np.ones(9)], b_eq=[at, 1]).fun for at in x]
    assert_allclose(optimization.convex_envelope(x, y), lowest)


def test_a_thousand_sweeps_over_neighbours_leave_crowded_points_too_high():
    x, y = CROWDED["x"], CROWDED["y"].copy()
    for i in [1, 2] * 1000:
        y[i] = np.interp(x[i], x[[i - 1, i + 1]], y[[i - 1, i + 1]])
    assert (y - optimization.convex_envelope(**CROWDED)).max() > 0.1


def test_averaging_cancels_the_bounce_across_a_kink():
    """With a step of 1 on |w|, the iterates from 3/4 are 3/4, -1/4, 3/4, -1/4."""
    assert_allclose(optimization.subgradient_descent(np.sign, np.array([0.75]), 1, 2, 4), [0.25])


def test_descent_and_its_potential_on_a_parabola():
    t = np.arange(6)
    path = optimization.gradient_descent(lambda w: w, np.ones(1), 2, 5)
    assert_allclose(path[:, 0], 0.5**t)
    assert_allclose(optimization.potential(lambda w: 7 + w @ w / 2, path, np.zeros(1), 2), (t / 2 + 1) / 4**t)


def test_the_pl_constant_is_the_least_ratio():
    X = np.random.default_rng(0).normal(size=(3, 5))
    least = minimize(lambda w: np.sum((X.T @ X @ w / 3) ** 2) / np.mean((X @ w) ** 2), np.ones(5))
    assert optimization.pl_constant(X) == pytest.approx(least.fun, rel=1e-5)


@pytest.mark.parametrize("cutoff", [1e-12, 1e-10, 1e-8, 1e-7])
def test_the_usual_cutoffs_find_the_pl_constant(cutoff):
    rng = np.random.default_rng(0)
    for size in [1, 2, 3, 4, 5, 6] * 30:
        X = flat_directions(rng, size)["X"]
        curvatures = np.linalg.eigvalsh(X.T @ X / len(X))
        assert_allclose(curvatures[curvatures > cutoff].min(), optimization.pl_constant(X))


@pytest.mark.parametrize(("jitter", "passes"), [(1e-7, True), (1e-6, False)])
def test_the_shallow_example_bears_only_a_small_jitter(jitter, passes):
    grad, hess, w0, steps = SHALLOW.values()
    right, padded = (optimization.newton(grad, lambda w, j=j: hess(w) + j, w0, steps) for j in (0, jitter))
    assert (np.linalg.norm(padded - right) < 1e-3 * np.linalg.norm(right)) == passes


def test_nesterov_on_a_parabola():
    assert_allclose(optimization.nesterov(lambda w: w, np.ones(1), 2, 4)[:, 0], [1, 1 / 2, 1 / 4, 3 / 32, 1 / 64])


def test_the_heavy_ball_on_its_stiffest_mode_and_in_its_cycle():
    assert_allclose(optimization.heavy_ball(lambda w: 100 * w, np.ones(1), 1, 100, 50)[-1], [0.00403505709716616])
    cycle = optimization.heavy_ball(three_slopes, np.array([3.3]), 1, 25, 100)[-3:, 0]
    assert_allclose(np.sort(cycle), np.array([-2208, 792, 2592]) / 1225)


def test_the_heavy_balls_quadratic_always_needs_a_long_step():
    cases = [quadratic(np.random.default_rng(seed), 1) for seed in range(30)]
    assert min(optimization.tuning(case["mu"], case["L"])[0] for case in cases) > 10


def test_newton_agrees_with_scipy():
    path = optimization.newton(lambda w: np.exp(w) - 2, lambda w: np.diag(np.exp(w)), np.array([2.0]), 3)
    assert_allclose(path[-1], newton(lambda w: np.exp(w) - 2, 2.0, np.exp, maxiter=3, disp=False))


def test_perturbed_descent_leaves_the_top_of_a_cosine():
    end = optimization.perturbed_descent(lambda w: -np.sin(w), np.zeros(2), 1, 1e-6)
    assert_allclose(np.abs(end), np.pi, rtol=1e-5)


@pytest.mark.parametrize("name", PROFILES)
def test_each_objective_has_the_slope_and_curvature_that_it_claims(name):
    height, slope, curvature = PROFILES[name]
    z = np.linspace(-8, 8, 4000)
    assert_allclose((height(z + 1e-6) - height(z - 1e-6)) / 2e-6, slope(z), atol=1e-5)
    assert np.abs(np.gradient(slope(z), z)).max() <= curvature + 1e-9


def test_the_ripples_meet_the_pl_inequality():
    height, slope, _ = PROFILES["ripples"]
    z = np.linspace(0.001, 30, 30000)
    assert (slope(z) ** 2 / 2 >= height(z) / 6).all()


def test_one_saddle_keeps_a_small_gradient_for_five_steps_after_any_kick():
    case = near_a_saddle(np.random.default_rng(0), 3)
    for axis in case["axes"]:
        path = optimization.gradient_descent(case["grad"], case["w0"] + 0.02 * axis, case["L"], 5)
        assert np.linalg.norm(case["grad"](path[-1])) <= case["eps"]
