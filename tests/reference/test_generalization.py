import numpy as np
import pytest
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from scipy.stats import ttest_1samp
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict

from grader.problems.generalization import SYMMETRIC, few_points, folded, predictor, subjects
from grader.reference import generalization

rng = np.random.default_rng(0)
x, y = np.linspace(-1, 1, 10), rng.normal(size=10)
target = np.array([1, -2, 0.5])


def test_fit_polynomial_matches_numpy():
    assert_allclose(generalization.fit_polynomial(x, y, 3), np.polyfit(x, y, 3)[::-1])


def test_risks_of_zero_against_x():
    assert generalization.risks(np.zeros(1), x, y, np.array([0, 1.0]), 0.25) == pytest.approx((y @ y / 10, 7 / 12))


def test_the_best_line_for_x_squared_is_a_third():
    assert generalization.error_split(np.zeros(2), np.array([0, 0, 1.0])) == pytest.approx((4 / 45, 1 / 9))


def test_overfitting_matches_symbolic_integrals():
    fits = [Polynomial.fit(x, y, degree).convert() for degree in range(10)]
    integrals = [((fit - Polynomial(target)) ** 2).integ(lbnd=-1)(1) / 2 + 0.1 for fit in fits]
    errors = [np.mean((fit(x) - y) ** 2) for fit in fits]
    assert_allclose(generalization.overfitting(x, y, target, 0.1), (errors, integrals), atol=1e-9)


def test_cross_validation_matches_scikit_learn():
    predictions = cross_val_predict(LinearRegression(), np.vander(x, 3), y, cv=PredefinedSplit(np.arange(10) % 3))
    assert generalization.cross_validation(x, y, 2, 3) == pytest.approx(np.mean((predictions - y) ** 2))


def test_leave_one_out_matches_scikit_learn():
    X = np.vander(x, 4)
    predictions = cross_val_predict(Ridge(10 * 0.2, fit_intercept=False), X, y, cv=LeaveOneOut())
    assert_allclose(generalization.leave_one_out(X, y, 0.2), predictions)


@pytest.mark.parametrize(("sign", "overall"), [(1, 0.25), (-1, 0.75)])
def test_a_memoriser_and_its_opposite_tie_only_off_the_sample(sign, overall):
    errors = generalization.no_free_lunch(lambda labels: np.append(sign * labels, [1, 1]), 2, 2)
    assert np.mean(errors, axis=1) == pytest.approx([0.5, overall])


def test_t_test_matches_scipy_and_the_known_p_value():
    theirs = ttest_1samp(y, 0.5)
    assert_allclose(np.hstack(generalization.t_test(y, 0.5)), [*theirs, *theirs.confidence_interval()])
    scores = np.arange(21.0)
    chance = 10 - 0.619 * scores.std(ddof=1) / 21**0.5
    assert generalization.t_test(scores, chance)[:2] == pytest.approx((0.619, 0.5429034789184062))


def test_a_target_is_beyond_a_rule_of_seven_nodes():
    assert len(predictor(np.random.default_rng(0), 5)["target"]) > 7


@pytest.mark.parametrize("count", [8, 10])
def test_a_target_of_high_degree_defeats_a_small_fixed_rule(count):
    case = predictor(np.random.default_rng(0), 2)
    nodes, weights = np.polynomial.legendre.leggauss(count)
    excess = weights @ (Polynomial(case["w"]) - Polynomial(case["target"]))(nodes) ** 2 / 2
    assert excess + case["noise"] < 0.998 * generalization.risks(**case)[1]


def test_one_fold_leaves_just_enough_points_to_fit():
    case = folded(np.random.default_rng(0), 6)
    assert len(case["x"]) - len(case["x"][:: case["k"]]) == case["degree"] + 1


def test_overfitting_meets_a_large_risk_and_a_target_longer_than_the_sample():
    rng = np.random.default_rng(0)
    assert generalization.overfitting(**few_points(rng, 1))[1].max() > 100
    case = few_points(rng, 4)
    assert len(case["target"]) > len(case["x"])


def test_small_units_leave_room_for_a_customary_guard():
    rng = np.random.default_rng(0)
    assert 0.1 < np.abs(folded(rng, 5)["x"]).max() < 0.2
    assert 1e-5 < subjects(rng, 4)["accuracies"].var() < 1e-4


def test_the_empirical_risk_may_pause_before_it_falls_again():
    assert_allclose(generalization.overfitting(**SYMMETRIC)[0][[0, 1, 4]], [0.46, 0.46, 0], atol=1e-9)


def test_one_sample_is_too_small_to_size_a_rule_of_integration():
    case = predictor(np.random.default_rng(0), 5)
    assert len(case["x"]) < len(case["w"])


def test_the_interval_of_a_large_sample_is_visibly_wider_than_the_normal_one():
    case = subjects(np.random.default_rng(0), 6)
    scores = case["accuracies"]
    normal_end = scores.mean() + 1.96 * scores.std(ddof=1) / np.sqrt(len(scores))
    assert len(scores) > 30
    assert generalization.t_test(**case)[2][1] > 1.0015 * normal_end
