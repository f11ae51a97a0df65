"""The answers of `double_descent_theory`, against simulation."""

import numpy as np
import pytest
from by_numpy import at
from numpy.linalg import inv, norm, pinv
from pytest import approx

from grader.problems.double_descent_theory import mean_risk
from grader.reference import double_descent_theory as answers


@pytest.mark.parametrize("n, k, d", [(5, 3, 3), (2, 2, 4), (4, 2, 3)])
def test_the_risk_given_the_inputs(n, k, d):
    rng = np.random.default_rng(n)
    X, w = rng.normal(size=(n, k)) @ rng.normal(size=(k, d)), rng.normal(size=d)
    fits = np.linalg.lstsq(X, (X @ w + 0.7 * rng.normal(size=(40_000, n))).T, rcond=1e-9)[0].T
    risk, at_unit_noise = (at(answers.risk_given_inputs, X=X, w=w, sigma=s, norm=norm, pinv=pinv) for s in (0.7, 1))
    assert risk == approx(np.mean(norm(fits - w, axis=1) ** 2), rel=0.03)
    assert at_unit_noise == approx(mean_risk(X, w))


def test_the_trace_of_the_inverse():
    G = np.random.default_rng(0).normal(size=(20_000, 11, 3))
    traces = np.trace(inv(G.swapaxes(1, 2) @ G), axis1=1, axis2=2)
    assert at(answers.inverse_trace, m=11, k=3) == approx(traces.mean(), rel=0.02)


@pytest.mark.parametrize("n, p, d", [(10, 0, 12), (10, 3, 12), (3, 10, 16), (4, 12, 12)])
def test_the_risk_curve(n, p, d):
    rng = np.random.default_rng(p)
    X, w = rng.normal(size=(10_000, n, d)), rng.choice([-1.5, 1.5], size=d) / np.sqrt(d)
    y = X @ w + 0.8 * rng.normal(size=(10_000, n))
    fits = np.pad(np.einsum("kpn,kn->kp", pinv(X[:, :, :p]), y), [(0, 0), (0, d - p)])
    risk = at(answers.small_models if p < n else answers.large_models, n=n, p=p, d=d, r=1.5, sigma=0.8)
    assert risk == approx(np.mean(norm(fits - w, axis=1) ** 2), rel=0.02)


@pytest.mark.parametrize("n, d", [(2, 4), (9, 11), (9, 60)])
def test_the_two_slopes_and_the_critical_noise(n, d):
    model = dict(n=n, d=d, r=2, sigma=np.sqrt(at(answers.critical_noise, n=n, d=d, r=2)))
    small = at(answers.small_models, p=np.arange(n - 1), **model)
    large = at(answers.large_models, p=np.arange(n + 2, d + 1), **model)
    assert (np.diff(small) > 0).all() and (np.diff(large) < 0).all()
    assert large[-1] == approx(small[0])


def test_without_noise_no_example_raises_the_risk():
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(30, 15)), rng.normal(size=15)
    noisy = np.mean([answers.learning_curve(X, X @ w + rng.normal(size=30), w) for _ in range(20)], axis=0)
    assert noisy.argmax() == 14
    assert np.diff(answers.learning_curve(X, X @ w, w)).max() < 1e-12
    assert answers.without_noise == "disappears"
