import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator, make_smoothing_spline
from scipy.sparse.linalg import cg
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import pairwise

from grader.problems.kernels import (
    CLOSE_KNOTS,
    SHARED_CENTRES,
    candidates,
    curve,
    degenerate,
    gram_regression,
    raised_wave,
    truncated,
    two_functions,
    two_samples,
)
from grader.reference import kernels

rng = np.random.default_rng(0)
X, Z, y = rng.normal(size=(12, 3)), rng.normal(size=(5, 3)), rng.normal(size=12)
K = pairwise.rbf_kernel(X, gamma=1 / 8)


def test_gram_matrices_match_scikit_learn():
    assert_allclose(kernels.polynomial_gram(X, Z, 1, 0), pairwise.linear_kernel(X, Z))
    assert_allclose(kernels.polynomial_gram(X, Z, 3, 0.5), pairwise.polynomial_kernel(X, Z, 3, gamma=1, coef0=0.5))
    assert_allclose(kernels.gaussian_gram(X, Z, 2), pairwise.rbf_kernel(X, Z, gamma=1 / 8))


def test_tanh_is_refuted_and_a_singular_gram_matrix_is_not():
    sigmoid = np.tanh(np.outer([1, 2], [1, 2]))
    c = kernels.negative_direction(sigmoid)
    assert c @ sigmoid @ c / (c @ c) == pytest.approx(-0.091, abs=1e-3)
    assert kernels.negative_direction(X @ X.T) is None


def test_mercer_features_give_the_truncated_svd():
    features, (U, s, Vt) = kernels.mercer_features(K, 4), np.linalg.svd(K)
    assert_allclose(features @ features.T, U[:, :4] * s[:4] @ Vt[:4], atol=1e-12)


def test_the_cases_have_a_single_point_and_equal_eigenvalues():
    rng = np.random.default_rng(1)
    assert len(two_samples(rng, 7)["Z"]) == 1
    for case in (degenerate(rng, 2), degenerate(rng, 5)):
        assert np.ptp(np.linalg.eigvalsh(case["K"])[:-2]) < 1e-9


@pytest.mark.parametrize("size", range(1, 7))
def test_a_general_eigensolver_is_right_where_no_eigenvalue_repeats(size):
    case = truncated(np.random.default_rng(1), size)
    skew, right = kernels.skew_eigenvectors(**case), kernels.mercer_features(**case)
    assert_allclose(skew @ skew.T, right @ right.T, atol=1e-9 * case["K"].max())


def test_fourier_features_estimate_the_kernel():
    features = kernels.fourier_features(X, 2, 50_000)
    assert_allclose(features @ features.T, K, atol=0.04)  # nine standard deviations


def test_kernel_ridge_and_its_norm_have_the_known_values():
    x = np.array([[0.0], [1], [2]])
    c = kernels.kernel_ridge(kernels.gaussian_gram(x, x, 1), np.array([1.0, 0, 2]), 0.1)
    assert kernels.gaussian_gram(np.array([[0.5]]), x, 1) @ c == pytest.approx(0.4224950092742828)
    assert kernels.rkhs_distance(x, c, x, 0 * c, 1) ** 2 == pytest.approx(2.9310796654533826)
    assert_allclose(kernels.kernel_ridge(K, y, 0.1), KernelRidge(1.2, kernel="precomputed").fit(K, y).dual_coef_)


@pytest.mark.parametrize("targets", [y, np.column_stack([y, y**2])])
def test_rbf_network_matches_scipy(targets):
    network = RBFInterpolator(X, targets, smoothing=12 * 0.05, kernel="gaussian", epsilon=8**-0.5, degree=0)
    assert_allclose(kernels.rbf_network(X, targets, Z, 2, 0.05), network(Z))


@pytest.mark.parametrize("size", [3, 6])
def test_points_on_a_line_leave_the_gram_matrix_far_from_singular(size):
    rng = np.random.default_rng(1)
    for case in (raised_wave(rng, size) for _ in range(100)):
        assert np.linalg.cond(kernels.gaussian_gram(case["X"], case["X"], case["sigma"])) < 1e6


@pytest.mark.parametrize(("jitter", "passes"), [(1e-7, True), (1e-6, False)])
def test_the_close_knots_bear_only_a_small_jitter(jitter, passes):
    right = kernels.smoothing_spline(**CLOSE_KNOTS)
    padded = kernels.smoothing_spline(**CLOSE_KNOTS | dict(lam=CLOSE_KNOTS["lam"] + jitter / 3))
    assert (np.linalg.norm(padded - right) < 1e-3 * np.linalg.norm(right)) == passes


def test_smoothing_spline_matches_scipy():
    x = np.sort(X[:, 0])
    t = np.linspace(x[0], x[-1], 9)
    assert_allclose(kernels.smoothing_spline(x, y, t, 0.01), make_smoothing_spline(x, y, lam=12 * 0.01)(t))


def test_the_cases_have_tiny_matrices_and_functions():
    rng = np.random.default_rng(1)
    assert np.abs(candidates(rng, 2)["K"]).max() < 1e-3
    assert truncated(rng, 4)["K"].max() < 1e-5
    assert kernels.rkhs_distance(**two_functions(rng, 6)) < 0.1


def test_the_cases_have_shared_centres_and_a_knot():
    assert kernels.rkhs_distance(**SHARED_CENTRES) ** 2 == pytest.approx(3.5**2 + 2**2 + 14 * np.exp(-1 / 4.5))
    case = curve(np.random.default_rng(1), 1)
    assert np.isin(case["t"], case["x"]).any()


@pytest.mark.parametrize(("cases", "size"), [(truncated, 5), (degenerate, 4)])
def test_the_cases_have_close_but_unequal_eigenvalues(cases, size):
    values = np.linalg.eigvalsh(cases(np.random.default_rng(1), size)["K"])
    assert_allclose(values[:-1] / values[1:], 0.97)


@pytest.mark.parametrize("seed", range(10))
def test_a_regression_defeats_a_short_iteration_but_not_single_precision(seed):
    K, y, lam, everywhere = gram_regression(np.random.default_rng(seed), 7).values()
    system, right = K + len(y) * lam * np.eye(len(y)), everywhere @ kernels.kernel_ridge(K, y, lam)
    short, single = cg(system, y, maxiter=20)[0], np.linalg.inv(system.astype("f")) @ y.astype("f")
    assert np.abs(everywhere @ short - right).max() > 3e-3 * np.abs(right).max()
    assert np.abs(everywhere @ single - right).max() < 1e-4 * np.abs(right).max()
