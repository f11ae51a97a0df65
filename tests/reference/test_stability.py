import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from grader.problems.stability import HEAVIEST, ONE_CLASS, SQUARE, constants, designs, neighbours
from grader.reference import stability

rng = np.random.default_rng(0)
X, y = rng.uniform(-0.55, 0.55, size=(8, 3)), np.resize([1.0, -1], 8)


def fit(X, y):
    """For lam = 0.1, with the factor 1/8 however many rows there are."""
    return LogisticRegression(C=1 / (2 * 8 * 0.1), fit_intercept=False, tol=1e-10).fit(X, y).coef_[0]


def test_conditioning_of_a_diagonal_matrix():
    assert stability.conditioning(np.diag([4, 0.1]), 0) == pytest.approx((1600, 10))
    assert stability.conditioning(np.diag([4, 0.1]), 0.5) == pytest.approx((17 / 1.01, 4 / 17))


def test_logistic_erm_matches_scikit_learn():
    assert_allclose(stability.logistic_erm(X, y, 0.1), fit(X, y), atol=1e-6)


def test_a_public_case_curves_too_sharply_for_a_step_of_a_fifth():
    assert 0.2 * 2 * HEAVIEST["lam"] >= 2


def test_removal_effects_match_scikit_learn():
    fits = [fit(X, y), *(fit(np.delete(X, i, axis=0), np.delete(y, i)) for i in range(8))]
    whole, *without = (np.log1p(np.exp(-y * (X @ w))) for w in fits)
    assert_allclose(stability.removal_effects(X, y, 0.1), np.abs(without - whole).max(axis=1), atol=1e-6)


def test_stability_bound_has_the_known_value():
    assert stability.stability_bound(1, 1, 0.1, 1000, 1, 0.05) == pytest.approx(0.8227477876430394)


def test_privacy_loss_is_the_largest_log_ratio_of_densities():
    flipped, releases = np.append(-y[0], y[1:]), np.random.default_rng(1).normal(size=(5000, 3))
    ratios = (norm(releases - fit(X, y), axis=1) - norm(releases - fit(X, flipped), axis=1)) / 0.5
    assert stability.privacy_loss(X, y, X, flipped, 0.1, 0.5) == pytest.approx(np.abs(ratios).max(), rel=1e-2)


def test_private_releases_have_the_mean_and_covariance_of_their_density():
    releases, scale = stability.private_logistic(X, y, 0.1, 5, 100_000), 1 / (0.1 * 8 * 5)
    assert_allclose(releases.mean(axis=0), fit(X, y), atol=0.015)  # both beyond eight standard deviations
    assert_allclose(np.cov(releases.T), (3 + 1) * scale**2 * np.eye(3), atol=0.015)


def test_one_case_asks_for_near_certainty():
    assert 1e-5 <= constants(np.random.default_rng(0), 5)["delta"] < 1e-4


def test_the_cases_hold_a_small_penalty_a_single_class_and_a_moderate_privacy_loss():
    rng = np.random.default_rng(0)
    assert 1e-5 < designs(rng, 4)["lam"] < 1e-3
    assert (ONE_CLASS["y"] == -1).all()
    assert 0.5 < stability.privacy_loss(**neighbours(rng, 6)) < 20


def test_a_square_matrix_amplifies_most_along_its_larger_singular_value():
    assert stability.conditioning(**SQUARE) == pytest.approx((5 / 1.09, 2 / 5))
