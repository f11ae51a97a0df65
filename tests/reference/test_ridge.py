"""The references of `ridge`, against known values, scikit-learn and scipy."""

import numpy as np
import pytest
import scipy.linalg
from pytest import approx
from sklearn.linear_model import Ridge

from grader.problems.ridge import SPECIAL, SWAMPED, descent, design, graded_spectrum, regression
from grader.reference import ridge

TALL = np.array([[1.0, 2], [3, 4], [5, 6]])
WIDE = np.array([[1.0, 1, 0], [0, 1, 1]])


def test_known_values_of_ridge():
    y = np.array([1.0, 2, 2])
    assert ridge.ridge(TALL, y, 0.5) == approx([0.05837173579109063, 0.3379416282642089])
    assert ridge.ridge_operator(TALL, 0.5) @ y == approx([-0.10752688172043011, 0.4731182795698925])
    assert ridge.limit_gap(np.diag([3, 0.5, 0]), 0.01) == approx(1 / 13)
    assert ridge.limit_gap(**SWAMPED) == approx(4096 / 5**0.5, rel=1e-5)


def test_known_pseudoinverses():
    rank_one = np.array([[1.0, 2], [2, 4], [3, 6]])
    assert ridge.pseudoinverse(rank_one, 1e-9) == approx(rank_one.T / 70)
    assert ridge.pseudoinverse(TALL, 1e-9) == approx(np.array([[-16, -4, 8], [13, 4, -5]]) / 12)
    assert ridge.pseudoinverse(np.diag([4.0, 1]), 0.25) == approx(np.diag([0.25, 0]))


def test_known_values_of_descent():
    y = np.array([1.0, 2])
    assert ridge.least_squares_gd(WIDE, y, np.zeros(3), 0.25, 5) == approx([0.1181640625, 0.9990234375, 0.880859375])
    assert ridge.gd_limit(WIDE, y, np.array([1.0, 0, 0])) == approx([1 / 3, 2 / 3, 4 / 3])


@pytest.mark.parametrize("size", range(1, 7))
def test_libraries_agree(size):
    X, y, lam = regression(np.random.default_rng(size), size).values()
    assert ridge.ridge(X, y, lam) == approx(Ridge(alpha=len(y) * lam, fit_intercept=False).fit(X, y).coef_)
    A, rcond = graded_spectrum(np.random.default_rng(size), size).values()
    assert ridge.pseudoinverse(A, rcond) == approx(scipy.linalg.pinv(A, rtol=rcond))


def test_scipys_default_cutoff_sees_the_rank_of_every_case():
    rng = np.random.default_rng(0)
    for A in (design(rng, 3) for _ in range(1500)):
        assert scipy.linalg.lstsq(A, A[:, 0])[2] == min(A.shape) - 1


def test_a_customary_jitter_does_not_show_on_the_tiny_case():
    X, y, lam = regression(np.random.default_rng(0), 8).values()
    assert ridge.ridge(X, y, lam + 1e-10) == approx(ridge.ridge(X, y, lam), rel=1e-3)
    X, y, w0, *_ = descent(np.random.default_rng(0), 8).values()
    assert w0 + ridge.ridge_operator(X, 1e-10) @ (y - X @ w0) == approx(ridge.gd_limit(X, y, w0), rel=1e-3)


def test_the_cases_have_a_rising_loss_an_indefinite_matrix_and_dependent_first_rows():
    case = descent(np.random.default_rng(0), 2)
    before, after = (np.linalg.norm(case["X"] @ w - case["y"]) for w in (case["w0"], ridge.least_squares_gd(**case)))
    assert after > before
    assert any(np.array_equal(A, A.T) and np.linalg.det(A) < 0 for A in SPECIAL)
    assert any(not A[0].any() for A in SPECIAL)
