"""The answers of `ridge_theory`, against scikit-learn, simulation and search."""

import numpy as np
import pytest
from by_numpy import at
from pytest import approx
from sklearn.linear_model import Ridge

from grader.reference import ridge_theory as answers


def fitted(X, targets, lam):
    return Ridge(alpha=len(X) * lam, fit_intercept=False).fit(X, targets).coef_


@pytest.mark.parametrize("n, d, rank", [(5, 3, 3), (3, 5, 3), (5, 4, 2)])
def test_the_minimiser_and_its_gap(n, d, rank):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d)), rng.normal(size=n)
    assert at(answers.minimiser, X=X, y=y, n=n, d=d, lam=0.3) == approx(fitted(X, y, 0.3))
    gap = np.linalg.norm(fitted(X, np.eye(n), 0.3).T - np.linalg.pinv(X, 1e-9), 2)
    assert at(answers.worst_gap, s=np.linalg.svd(X)[1][rank - 1], n=n, lam=0.3) == approx(gap)


def test_bias_variance_and_the_best_penalty_by_simulation():
    rng = np.random.default_rng(1)
    X, w_star = rng.normal(size=(4, 3)), np.array([1.0, -2, 0.5])
    noise = 0.7 * rng.normal(size=(10_000, 4))
    targets = X @ w_star + np.vstack([noise, -noise])
    _, s, Vt = np.linalg.svd(X)
    v, a = Vt[1], Vt[1] @ w_star
    symbols = dict(s=s[1], a=a, n=4, sigma=0.7)
    along = fitted(X, targets.T, 0.4) @ v
    assert at(answers.squared_bias, lam=0.4, **symbols) == approx((along.mean() - a) ** 2)
    assert at(answers.variance, lam=0.4, **symbols) == approx(along.var(), rel=0.05)
    best = at(answers.best_penalty, **symbols)
    errors = [np.mean((fitted(X, targets.T, best * factor) @ v - a) ** 2) for factor in (0.85, 1, 1.15)]
    assert np.argmin(errors) == 1


def test_both_targets_gain_and_the_first_gains_more():
    X, noise = np.diag([4.0, 2, 1, 0.5]), 0.5 * np.random.default_rng(2).normal(size=(2000, 4))
    lams = np.geomspace(1e-6, 100, 30)
    errors = {
        name: [answers.simulated_error(X, np.eye(4)[axis], noise, lam) for lam in lams]
        for name, axis in (("first", 0), ("last", 3))
    }
    gains = {name: curve[0] / min(curve) for name, curve in errors.items()}
    assert gains[answers.who_gains] > 5 * min(gains.values()) > 5
