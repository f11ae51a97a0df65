"""The references of `double_descent`, against known values, simulation, scipy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import log_loss

from grader.problems import double_descent as public
from grader.reference import double_descent as reference


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_risk_given_design_is_the_average_over_noise(rng):
    X, w = rng.normal(size=(4, 7)), rng.normal(size=7)
    fits = np.linalg.lstsq(X, (X @ w)[:, None] + 0.5 * rng.normal(size=(4, 100_000)), rcond=None)[0]
    simulated = np.sum((fits.mean(axis=1) - w) ** 2), fits.var(axis=1).sum()
    assert_allclose(reference.risk_given_design(X, w, 0.25), simulated, rtol=0.02)


@pytest.mark.parametrize(("p", "risk"), [(10, 5 / 18), (40, 29 / 38), (19, np.inf), (20, np.inf), (21, np.inf)])
def test_expected_risk_has_its_known_values(p, risk):
    assert reference.expected_risk(20, p, 1, 0.25) == pytest.approx(risk)


def test_curves_agree_with_scikit_learn(rng):
    X, y, w, sizes, lam = public.nested(rng, 4).values()

    def padded(model):
        return np.array([np.pad(model.fit(X[:, :p], y).coef_, (0, len(w) - p)) for p in sizes])

    plain, penalised = padded(LinearRegression(fit_intercept=False)), padded(Ridge(len(y) * lam, fit_intercept=False))
    assert_allclose(reference.risk_curve(X, y, w, sizes), np.sum((plain - w) ** 2, axis=1))
    assert_allclose(reference.norm_curve(X, y, sizes), np.linalg.norm(plain, axis=1))
    assert_allclose(reference.ridge_curve(X, y, w, sizes, lam), np.sum((penalised - w) ** 2, axis=1))


def test_worst_risk_is_the_worst_on_a_circle_of_interpolants():
    angles = np.linspace(0, 2 * np.pi, 10_000)
    circle = np.column_stack([np.full_like(angles, 3), 4 * np.cos(angles), 4 * np.sin(angles)])
    w = np.array([1.0, 2, -1])
    worst = reference.worst_risk(np.array([[2.0, 0, 0]]), np.array([6.0]), w, 5)
    assert worst == pytest.approx(np.sum((circle - w) ** 2, axis=1).max())


def test_the_good_and_the_bad_minimum_both_fit_but_disagree_on_the_test_set(rng):
    X, y, X_test, y_test = public.labelled(rng, 3).values()
    bad, good = reference.bad_minimum(X, y, X_test, y_test), LinearRegression(fit_intercept=False).fit(X, y).coef_
    assert_allclose([X @ bad, X @ good], [y, y])
    assert_allclose([np.sign(X_test @ bad), np.sign(X_test @ good)], [-y_test, y_test])


def test_one_push_against_all_the_test_points_spares_one(rng):
    X, y, X_test, y_test = public.labelled(rng, 3).values()
    push = -(np.eye(X.shape[1]) - np.linalg.pinv(X) @ X) @ X_test.T @ y_test
    assert y_test[-1] * X_test[-1] @ push > 0


def test_a_shift_of_ten_spares_the_far_test_point(rng):
    X, y, X_test, y_test = public.labelled(rng, 3).values()
    v = np.linalg.pinv(X) @ y + reference.bad_minimum(X, 0 * y, X_test, 10 * y_test)
    assert y_test[-2] * X_test[-2] @ v == pytest.approx(5)


def test_random_features_agree_with_scikit_learn(rng):
    X, y, X_test, y_test, W, widths = public.features(rng, 3).values()
    for m, *errors in zip(widths, *reference.random_features(X, y, X_test, y_test, W, widths)):
        model = LinearRegression(fit_intercept=False).fit(np.tanh(X @ W[:m].T), y)
        theirs = [np.mean((model.predict(np.tanh(A @ W[:m].T)) - b) ** 2) for A, b in ((X, y), (X_test, y_test))]
        assert_allclose(errors, theirs, atol=1e-12)


def test_softmax_loss_has_its_known_value():
    loss, gradient = reference.softmax_loss(np.array([[1000.0, 1001, 1002]]), np.array([0]))
    assert loss == pytest.approx(2.40760596444438)
    assert_allclose(gradient[0], np.exp([0, 1, 2]) / np.exp([0, 1, 2]).sum() - [1, 0, 0])


def test_width_sweep_descends_a_numerical_gradient(rng):
    case = public.clusters(rng, 8, 3, 3, [2], 3)

    def loss(theta, X, labels):
        W, V = theta[:6].reshape(2, 3), theta[6:].reshape(3, 2)
        odds = np.exp(np.tanh(X @ W.T) @ V.T / 2**0.5)
        return log_loss(labels, odds / odds.sum(axis=1, keepdims=True))

    theta = np.append(case["W0"][:2], np.zeros(6))
    for _ in range(3):
        theta = theta - case["step"] * approx_fprime(theta, loss, 1e-7, *case["train"])
    theirs = [[loss(theta, *case["train"])], [loss(theta, *case["test"])]]
    assert_allclose(reference.width_sweep(**case), theirs, rtol=1e-5)


@pytest.mark.parametrize("case", [public.CONFIDENT, public.OVERSHOOT])
def test_a_guarded_logarithm_does_not_show_after_long_steps(case):
    for x, label in zip(*case["test"]):
        losses = reference.width_sweep(**case | dict(test=(x[None], label[None])))[1]
        assert losses.max() < -np.log(1e-6)


def test_the_training_loss_rises_before_the_last_update_of_the_overshooting_case():
    losses = [reference.width_sweep(**public.OVERSHOOT | dict(steps=k))[0] for k in range(public.OVERSHOOT["steps"])]
    assert np.diff(losses, axis=0).max() > 0.01


def test_a_test_set_may_lack_the_first_or_the_last_class(rng):
    assert set(public.small_training(rng, 1)["test"][1]) == {1, 2}
    assert set(public.small_training(rng, 2)["test"][1]) == {0, 1, 2}


def test_the_test_loss_of_a_network_peaks_at_a_middling_width(rng):
    narrow, middling, wide = reference.width_sweep(**public.clusters(rng, 40, 10, 4, [1, 3, 40], 600))[1]
    assert middling > max(narrow, wide)
