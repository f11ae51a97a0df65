"""The answers of `kernels_theory`, against least squares on explicit features."""

from math import factorial

import numpy as np
from by_numpy import at
from numpy.linalg import lstsq, norm
from pytest import approx

from grader.reference import kernels_theory as answers


def ridge(features, y, lam):
    """Return the weights that minimise the objective, and its least value."""
    n, d = features.shape
    weights, [least], *_ = lstsq(
        np.vstack([features / np.sqrt(n), np.sqrt(lam) * np.eye(d)]), np.append(y / np.sqrt(n), np.zeros(d)), rcond=None
    )
    return weights, least


def test_the_gaussian_features_add_up_to_the_kernel():
    x = np.array([-1.3, 0, 0.4, 2])
    features = np.array(
        [at(answers.gaussian_feature, x=x, j=j, sigma=0.9, factorial=lambda j: float(factorial(j))) for j in range(50)]
    )
    assert features.T @ features == approx(np.exp(-((x[:, None] - x) ** 2) / (2 * 0.9**2)))


def test_kernel_ridge_is_ridge_on_the_features():
    rng = np.random.default_rng(0)
    features, y = rng.normal(size=(4, 7)), rng.normal(size=4)
    weights, least = ridge(features, y, 0.3)
    symbols = dict(K=features @ features.T, y=y, n=4, lam=0.3, I=np.eye(4))
    assert at(answers.coefficients, **symbols) @ features == approx(weights)
    assert at(answers.least_objective, **symbols) == approx(least)


def test_two_points_with_opposite_labels():
    for angle in (0.2, 2.5):
        weights, _ = ridge(np.array([[1, 0], [np.cos(angle), np.sin(angle)]]), np.array([1, -1]), 0.15)
        assert at(answers.opposite_labels, r=np.cos(angle), lam=0.15) == approx(norm(weights) ** 2)


def test_the_distance_to_the_span():
    new, *rows = np.random.default_rng(1).normal(size=(4, 6))
    features = np.array(rows)
    [residual] = lstsq(features.T, new, rcond=None)[1]
    assert at(answers.squared_distance, K=features @ features.T, v=features @ new, a=new @ new) == approx(residual)


def test_a_wide_kernel_joins_the_points_by_lines():
    x, y, t = np.array([0.0, 1, 3, 4]), np.array([1.0, 3, -2, 1]), np.linspace(0, 4, 30)
    assert answers.interpolate(x, y, t, 1000) == approx(np.interp(t, x, y), abs=1e-4)
    assert answers.wide_limit == "piecewise linear"
