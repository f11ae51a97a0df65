"""The references of `highdim`, against known values, scipy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import pdist
from scipy.stats import beta, kstest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from grader.problems.highdim import angles, shares
from grader.reference import highdim


@pytest.fixture
def seeded(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(np.random, "default_rng", lambda: rng)


def test_known_values():
    assert highdim.subcube_edge(0.1, 10) == pytest.approx(0.7943282347242815)
    assert highdim.median_nearest(500, 10) == pytest.approx(0.5177921310810538)
    assert highdim.cosine_tail((np.log(100) / 100) ** 0.5, 100) == pytest.approx(0.031162031975977736)


def test_one_edge_is_far_from_its_first_order_expansion_in_many_dimensions():
    share, d = shares(np.random.default_rng(0), 4).values()
    assert d >= 100 and highdim.subcube_edge(share, d) > 1.002 * (1 + np.log(share) / d)


def test_one_minus_a_distribution_function_finds_every_tail_that_is_asked_for():
    rng = np.random.default_rng(0)
    for size in [1, 2, 3, 4, 5, 6] * 50:
        t, d = angles(rng, size).values()
        inside = beta.cdf((1 + t) / 2, (d - 1) / 2, (d - 1) / 2)
        assert_allclose(2 * (1 - inside), highdim.cosine_tail(t, d), rtol=1e-6)


def test_a_coordinate_in_the_ball_has_a_parabolic_density(seeded):
    assert kstest(highdim.sample_ball(20_000, 3)[:, 1], lambda x: (2 + 3 * x - x**3) / 4).pvalue > 0.001


def test_nearest_distances_follow_their_law(seeded):
    assert kstest(highdim.nearest_distances(7, 4, 5000), lambda r: 1 - (1 - r**4) ** 7).pvalue > 0.001


def test_the_hardest_promised_packing_is_found(seeded):
    rows = highdim.almost_orthogonal(280, 70, 2.9 / 70**0.5)
    assert_allclose(np.linalg.norm(rows, axis=1), np.ones(280))
    assert np.abs(1 - pdist(rows, "cosine")).max() <= 2.9 / 70**0.5


def test_local_fits_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(50, 3)), rng.normal(size=50), rng.normal(size=(4, 3))
    model = KNeighborsRegressor(12).fit(X, y)
    assert_allclose(highdim.knn(X, y, queries, 12), model.predict(queries))
    planes = [LinearRegression().fit(X[near], y[near]) for near in model.kneighbors(queries)[1]]
    assert_allclose(highdim.local_linear(X, y, queries, 12), [p.predict([q])[0] for p, q in zip(planes, queries)])


def test_the_tradeoff_is_the_least_risk():
    least = minimize_scalar(lambda h: h**3 + 1 / (200 * h**5), bounds=(0.01, 2))
    assert_allclose(highdim.best_tradeoff(200, 5, 1.5), (least.x, least.fun), rtol=1e-4)
