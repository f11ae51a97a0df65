"""The references of `sparsity`, against closed forms, brute force and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Lasso, OrthogonalMatchingPursuit
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from grader.problems import sparsity as public
from grader.reference import sparsity as reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_soft_threshold_is_the_best_point_of_a_grid():
    z, grid = np.array([-2, -0.3, 0, 0.6, 1.5]), np.linspace(-3, 3, 601)[:, None]
    best = grid[((grid - z) ** 2 / 2 + 0.7 * np.abs(grid)).argmin(axis=0), 0]
    assert_allclose(reference.soft_threshold(z, 0.7), best, atol=1e-12)


@pytest.mark.parametrize("size", [1, 2, 6])
def test_the_solvers_and_the_certificate_agree_with_scikit_learn(rng, size):
    X, y, lam, w0, step, _ = public.descent(rng, size).values()
    w = Lasso(lam, fit_intercept=False, tol=1e-13, max_iter=100_000).fit(X, y).coef_
    assert_allclose(reference.ista(X, y, w0, lam, step, 3000), w, atol=1e-6)
    assert_allclose(reference.lasso(X, y, lam), w, atol=0.01)
    assert_allclose(reference.kkt_residuals(X, y, w, lam), 0, atol=1e-9)


def test_residuals_and_one_step_on_an_orthogonal_design():
    X, y, w = 2 * np.eye(4), np.array([6.0, 1, -8, 2]), np.array([0.0, 0, -1, 2])
    assert_allclose(reference.kkt_residuals(X, y, w, 1), [2, 0, 2, 2])
    assert_allclose(reference.ista(X, y, w, 1, 0.5, 1), [1, 0, -2, 1])


@pytest.mark.parametrize(("signs", "value"), [([1, 1, 0], 4 / 3), ([1, -1, 0], 0)])
def test_a_feature_that_copies_two_others(signs, value):
    X = np.array([[1, 0, 2 / 3], [0, 1, 2 / 3], [0, 0, 1 / 3]])
    assert reference.irrepresentable(X, np.array(signs)) == pytest.approx(value)


def test_the_support_is_the_planted_one_which_scikit_learn_finds_too(rng):
    X, y, k, support = public.sensing(rng, 70, 140, 4).values()
    assert_array_equal(np.sort(reference.recover_support(X, y, k)), support)
    assert_array_equal(np.flatnonzero(OrthogonalMatchingPursuit(n_nonzero_coefs=k).fit(X, y).coef_), support)


def test_signal_to_noise_of_two_pairs():
    assert_allclose(reference.signal_to_noise(np.array([[0.0], [2], [6], [10]]), np.array([1, 1, -1, -1])), [7 / 3])


def test_the_planted_features_are_those_of_scikit_learns_svm_and_not_of_the_filter(rng):
    X, y, m, chosen = public.planted(rng, 38, 7100, 25).values()
    weights = SVC(kernel="linear", C=1e6).fit(X, y).coef_[0]
    assert set(reference.svm_select(X, y, m)) == set(np.argsort(np.abs(weights))[-m:]) == set(chosen)
    assert set(np.argsort(reference.signal_to_noise(X, y))[-m:]) != set(chosen)


def test_held_out_scores_are_those_of_a_scikit_learn_pipeline(rng):
    X, y = public.expression(rng, 38, 7100, 0.7).values()
    select = SelectKBest(lambda X, y: reference.signal_to_noise(X, np.where(y > 0, 1, -1)), k=50)
    learner = make_pipeline(select, SVC(kernel="linear", C=1e6))
    theirs = cross_val_predict(learner, X, y, cv=PredefinedSplit(np.arange(38) % 5), method="decision_function")
    assert_allclose(reference.held_out_scores(X, y, 50, 5), theirs, atol=3e-3)


def test_selecting_before_cross_validation_finds_a_signal_in_noise(rng):
    X, y = public.expression(rng, 38, 7100, 0).values()
    assert np.mean(y * reference.selects_first(X, y, 50, 5) > 0) > 0.95
    assert np.mean(y * reference.held_out_scores(X, y, 50, 5) > 0) < 0.75


def test_reject_curve_of_four_samples():
    curves = reference.reject_curve(
        np.array([0.1, -0.5, 2, -3]), np.array([-1, -1, -1, -1]), np.array([0, 0.5, 2.5, 4])
    )
    assert_allclose(curves, [[0, 1 / 4, 3 / 4, 1], [1 / 2, 1 / 3, 0, 0]])


def test_a_stop_on_small_moves_shows():
    first, last = (reference.ista(**public.CREEPING | dict(steps=steps)) for steps in (1, 20))
    assert np.linalg.norm(first) < 1e-4 < np.linalg.norm(last - first)


def test_one_penalty_needs_residuals_well_below_a_thousandth():
    X, y, lam = public.SMALL_PENALTY.values()
    assert reference.kkt_residuals(X, y, reference.lasso(X, y, lam + 2e-4), lam).max() > lam / 100


def test_a_short_descent_misses_the_support_of_the_example():
    X, y, k, support = public.SLOW_TO_EMERGE.values()
    w = reference.ista(X, y, np.zeros(X.shape[1]), 0.2, len(y) / np.linalg.norm(X, 2) ** 2, 100)
    assert set(reference.largest(w, k)) != set(support) == set(reference.recover_support(X, y, k))


def test_one_study_has_small_spreads_and_a_gene_with_none_in_one_class(rng):
    X, y, *_ = public.scored_study(rng, 3).values()
    assert 1e-4 < X.std(axis=0).max() < 1e-2
    assert X[y < 0, 0].std() == 0 < reference.signal_to_noise(X, y)[0]


def test_a_feature_that_stays_at_zero_for_a_long_time_is_needed_in_the_end():
    X, y, lam = public.LATE_ENTRY.values()
    assert reference.ista(X, y, np.zeros(3), lam, len(y) / np.linalg.norm(X, 2) ** 2, 200)[-1] == 0
    assert reference.lasso(X, y, lam)[-1] < -0.05


def test_the_first_weights_that_are_not_zero_miss_the_support_of_the_example():
    X, y, k, support = public.FALSE_FEATURES.values()
    w = reference.lasso(X, y, 0.2)
    assert set(np.flatnonzero(np.abs(w) > 0.01)[:k]) != set(support) == set(reference.largest(w, k))


def test_in_small_units_a_ridge_shows_and_a_jitter_does_not(rng):
    X, signs = public.mimics(rng, 5).values()
    exact, jittered, ridged = (
        reference.irrepresentable(np.vstack([X, np.sqrt(ridge) * np.eye(len(signs))]), signs)
        for ridge in (0, 1e-8, 1e-4)
    )
    assert jittered == pytest.approx(exact, rel=1e-4)
    assert ridged != pytest.approx(exact, rel=0.01)


def test_one_descent_passes_through_zero():
    assert not reference.ista(**public.THROUGH_ZERO | dict(steps=1)).any()
    assert reference.ista(**public.THROUGH_ZERO).any()


def test_one_solution_is_not_zero_although_every_correlation_is_negative():
    X, y, lam = public.SMALL_PENALTY.values()
    assert (y @ X).max() < 0 < np.abs(reference.lasso(X, y, lam)).min()


def test_a_greedy_choice_needs_a_refit_in_the_example():
    X, y, k, support = public.NEEDS_A_REFIT.values()
    chosen, residual = [], y
    for _ in range(k):
        j = next(j for j in np.argsort(-np.abs(residual @ X)) if j not in chosen)
        chosen.append(j)
        residual = residual - X[:, j] * (X[:, j] @ residual) / (X[:, j] @ X[:, j])
    assert set(chosen) != set(support)
    assert_array_equal(np.flatnonzero(OrthogonalMatchingPursuit(n_nonzero_coefs=k).fit(X, y).coef_), support)


def test_one_step_settles_the_first_weight_and_leaves_the_second_wrongly_at_zero():
    X, y, lam = public.JUST_OUTSIDE.values()
    w = reference.ista(X, y, np.zeros(2), lam, 2 / np.linalg.norm(X, 2) ** 2, 1)
    first, second = reference.kkt_residuals(X, y, w, lam) / lam
    assert w[1] == 0
    assert first < 1e-4 < 0.04 < second


def test_one_descent_raises_the_objective_at_every_update():
    X, y, lam, w0, step, steps = public.OVERSHOOTING.values()
    values = [public.objective(X, y, reference.ista(X, y, w0, lam, step, t), lam) for t in range(steps + 1)]
    assert (np.diff(values) > 0).all()


def test_scaling_each_sample_to_unit_length_changes_the_chosen_features(rng):
    X, y, m, chosen = public.planted(rng, 38, 7100, 25).values()
    assert set(reference.svm_select(X / np.linalg.norm(X, axis=1, keepdims=True), y, m)) != set(chosen)
