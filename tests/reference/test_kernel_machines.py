import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.sparse.csgraph import laplacian
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from grader.problems.kernel_machines import (
    BOTH_LABELS,
    LARGE_KERNEL,
    ONE_OF_EACH,
    STEEP,
    ZIGZAG,
    linear_model,
    off_centre,
    process,
    scatter,
)
from grader.reference import kernel_machines as machines

rng = np.random.default_rng(0)
labels = np.resize([1.0, 1, -1], 20)
X, y = rng.normal(size=(20, 3)) + labels[:, None] / 2, rng.normal(size=8)
K = RBF(1.5)(X)


def test_map_estimate_has_the_known_value():
    w, lam = machines.map_estimate(np.array([[1.0, 2], [3, 4], [5, 6]]), np.array([1.0, 2, 2]), noise=3, prior=2)
    assert lam == 0.5
    assert_allclose(w, [0.05837173579109063, 0.3379416282642089])


def test_gp_posterior_matches_scikit_learn():
    process = GaussianProcessRegressor(RBF(1.5), alpha=0.3, optimizer=None).fit(X[:8], y)
    mean, deviation = process.predict(X[8:], return_std=True)
    assert_allclose(machines.gp_posterior(K, y, 0.3), (mean, deviation**2))


def test_svm_matches_scikit_learn_whose_solution_has_no_gap():
    fitted = SVC(C=1 / (2 * 20 * 0.02), kernel="precomputed", tol=1e-8).fit(K, labels)
    alpha = np.bincount(fitted.support_, np.abs(fitted.dual_coef_[0]), minlength=20)
    assert_allclose(np.append(*machines.svm(K, labels, 0.02)), np.append(alpha, fitted.intercept_), atol=1e-4)
    primal, dual = machines.svm_objectives(K, labels, 0.02, alpha, fitted.intercept_[0])
    assert primal == pytest.approx(dual, rel=1e-5)


def test_linear_svm_has_the_known_hard_margin_solution():
    solution = machines.linear_svm(np.array([[1, 0], [3, 1]]), np.array([-1, 1]), 1e-3)
    assert_allclose(np.append(*solution), [0.8, 0.4, -1.8])


def test_linear_svm_takes_a_point_with_both_labels():
    twice, both = np.vstack([X, X[:3]]), np.append(labels, -labels[:3])
    fitted = SVC(C=1 / (2 * 23 * 0.02), kernel="linear", tol=1e-8).fit(twice, both)
    assert_allclose(machines.linear_svm(twice, both, 0.02)[0], fitted.coef_[0], atol=1e-4)


def test_a_public_case_needs_weight_on_a_pair_with_no_curvature():
    K, y, lam = (BOTH_LABELS[name] for name in ("K", "y", "lam"))
    assert K[0, 0] + K[1, 1] == 2 * K[0, 1]
    assert machines.svm(K, y, lam)[0][:2].min() > 0.5


@pytest.mark.parametrize(("moves", "enough"), [(50, False), (1000, True)])
def test_a_public_case_needs_many_moves_even_with_the_best_pairs(monkeypatch, moves, enough):
    monkeypatch.setattr(machines, "MOST_MOVES", moves)
    case = ZIGZAG["K"], ZIGZAG["y"], ZIGZAG["lam"]
    primal, dual = machines.svm_objectives(*case, *machines.svm(*case))
    assert (primal < 1.001 * dual) == enough


def test_kernel_logistic_matches_scikit_learn_on_features():
    features = np.linalg.cholesky(K)
    fitted = LogisticRegression(C=1 / (2 * 20 * 0.01), fit_intercept=False, tol=1e-10).fit(features, labels)
    assert_allclose(K @ machines.kernel_logistic(K, labels, 0.01), fitted.decision_function(features), atol=1e-5)


def test_graph_laplacian_matches_scipy():
    assert_allclose(machines.graph_laplacian(X, 1.5), laplacian(K))


def test_manifold_ridge_matches_direct_minimisation():
    features, L = np.linalg.cholesky(K), laplacian(K)

    def objective(w):
        v = features @ w
        return np.mean((v[:8] - y) ** 2) + 0.1 * w @ w + 0.02 * v @ L @ v

    best = minimize(objective, np.zeros(20)).x
    assert_allclose(machines.manifold_ridge(K, L, y, 0.1, 0.02), features @ best, atol=1e-4)


def test_small_units_leave_room_for_a_customary_guard():
    rng = np.random.default_rng(0)
    assert 1e-4 < linear_model(rng, 5)["prior"] < 1e-3
    assert 1e-4 < process(rng, 2)["noise"] < 1e-2
    assert 0.01 < scatter(rng, 5)["sigma"] < 0.1


def test_one_new_point_has_the_known_posterior():
    assert_allclose(machines.gp_posterior(**ONE_OF_EACH), [[-0.6], [2.6]])


def test_one_case_has_a_large_bias_and_another_has_small_dual_variables():
    assert machines.svm(STEEP["K"], STEEP["y"], STEEP["lam"])[1] < -10
    case = off_centre(np.random.default_rng(0), 7)
    assert machines.svm(case["X"] @ case["X"].T, case["y"], case["lam"])[0].max() < 0.01


def test_the_cases_hold_a_row_of_zeros_a_large_graph_and_a_large_kernel():
    rng = np.random.default_rng(0)
    assert not linear_model(rng, 3)["X"].any(axis=1).all()
    assert len(scatter(rng, 6)["X"]) > 20
    assert LARGE_KERNEL["K"].diagonal().mean() > 10
