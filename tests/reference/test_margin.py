"""The references of `margin`, against known values, scikit-learn and brute force."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import approx_fprime
from sklearn.metrics import log_loss

from grader.problems._separable import separable
from grader.problems.margin import COMEBACK, DECOYS, OVERSHOOT, descent
from grader.reference import margin

X = np.array([[3.0, 0], [-1, -2], [4, 4]])
y = np.array([1.0, -1, 1])


def by_trying_every_support(X, y):
    Z = y[:, None] * X
    subsets = (list(rows) for size in range(1, X.shape[1] + 1) for rows in combinations(range(len(y)), size))
    candidates = (np.linalg.pinv(Z[rows]).sum(1) for rows in subsets)
    return min((w for w in candidates if (Z @ w).min() > 1 - 1e-9), key=np.linalg.norm)


def test_known_values():
    assert margin.hard_margin_svm(X, y) == approx([1 / 3, 1 / 3])
    assert margin.margin(X, y, np.ones(2)) == approx(3 / 2**0.5)
    assert margin.margin(X, y, np.array([0, -2.0])) == approx(-4)
    assert margin.logistic_gd(X, y, np.zeros(2), 0.1, 100) == approx([1.2905804311623224, 0.9211320020147374])
    assert margin.normalized_gd(X, y, np.zeros(2), 0.1, 100) == approx([15.42150933773956, 14.872203234437338])


def test_the_loss_is_scikit_learns_and_the_gradient_is_its_own():
    w = np.array([0.3, -0.7])
    loss, gradient = margin.logistic_loss(X, y, w)
    assert loss == approx(log_loss(y, 1 / (1 + np.exp(-X @ w))))
    assert gradient == approx(approx_fprime(w, lambda w: margin.logistic_loss(X, y, w)[0]), rel=1e-5)


def test_the_loss_at_margins_of_a_thousand():
    loss, gradient = margin.logistic_loss(np.ones((2, 1)), np.array([1.0, -1]), np.array([1000.0]))
    assert [loss, *gradient] == approx([500, 0.5])


@pytest.mark.parametrize("seed", range(5))
def test_the_svm_is_the_best_of_all_supports(seed):
    X = np.random.default_rng(seed).normal(size=(10, 3))
    y = np.sign(X @ [1, -2, 0.5])
    assert margin.hard_margin_svm(X, y) == approx(by_trying_every_support(X, y))


@pytest.mark.parametrize(("n", "d", "supports"), [(2, 2, 2), (9, 2, 2), (10, 4, 2), (10, 4, 4), (4, 7, 3)])
def test_generated_data_has_the_margin_that_it_claims(n, d, supports):
    X, y, best = separable(np.random.default_rng(n + d), n, d, 0.4, supports)
    assert by_trying_every_support(X, y) == approx(best / 0.4)
    assert set(y) == {-1, 1} and np.linalg.norm(X, axis=1).max() <= 1


@pytest.mark.parametrize("descend", [margin.logistic_gd, margin.normalized_gd])
def test_every_step_overshoots(descend):
    iterates = np.array([descend(**OVERSHOOT | dict(steps=steps)) for steps in range(OVERSHOOT["steps"] + 1)])
    margins = OVERSHOOT["y"] * (iterates @ OVERSHOOT["X"].T)
    for losses in (np.logaddexp(0, -margins), np.exp(-margins)):
        assert (np.diff(losses.mean(1)) > 0.1).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_descent_goes_on_from_weights_that_separate(seed):
    case = descent(np.random.default_rng(seed), 5)
    assert margin.margin(case["X"], case["y"], case["w0"]) > 0 and case["steps"] > 1


@pytest.mark.parametrize("descend", [margin.logistic_gd, margin.normalized_gd])
@pytest.mark.parametrize("seed", range(5))
def test_tiny_updates_add_up(descend, seed):
    case = descent(np.random.default_rng(seed), 5)
    first, last = (descend(case["X"], case["y"], case["w0"], case["step"], steps) for steps in (1, case["steps"]))
    assert 1e-7 < np.linalg.norm(first - case["w0"]) < 1e-4
    assert np.linalg.norm(last - first) > 0.01 * np.linalg.norm(last)


def test_the_decoys_defeat_searches_that_only_drop_or_only_add():
    Z, best = DECOYS["y"][:, None] * DECOYS["X"], by_trying_every_support(**DECOYS)
    kept, added = Z, Z[[2]]
    while (multipliers := np.linalg.pinv(kept @ kept.T).sum(1)).min() < 0:
        kept = np.delete(kept, multipliers.argmin(), 0)
    for _ in range(2):
        added = np.vstack([added, Z[(Z @ np.linalg.pinv(added).sum(1)).argmin()]])
    assert best == approx([1, 0, 0])
    assert all(np.linalg.norm(np.linalg.pinv(rows).sum(1) - best) > 0.1 for rows in (kept, added))


def test_a_dropped_point_comes_back_as_a_support_vector():
    X, y = COMEBACK["X"], COMEBACK["y"]
    rows, added = [0], [0]
    while (margins := y * (X @ by_trying_every_support(X[rows], y[rows]))).min() < 0.99:
        added.append(margins.argmin())
        rows = [row for row in rows if margins[row] < 1.001] + added[-1:]
    assert added.count(added[-1]) == 2
    assert margin.hard_margin_svm(X, y) == approx([3 / 8, 1 / 4, 1 / 8])


def test_the_hard_margin_where_many_points_tie():
    X = np.array([[2.0, 0, -1], [1, 0, -3], [2, 2, -3], [3, 0, 1], [3, -1, 1], [1, 2, -3]])
    assert np.allclose(margin.hard_margin_svm(X, np.ones(6)), [0.4, 0, -0.2])
