"""The answers of `optimization_theory`, against search."""

import numpy as np
import pytest
from by_numpy import at
from pytest import approx

from grader.reference import optimization_theory as answers


@pytest.mark.parametrize("mu, L", [(1, 2), (0.3, 7)])
def test_the_best_step_and_momentum_by_search(mu, L):
    curvatures, steps = np.linspace(mu, L, 5), np.linspace(0, 4 / L, 2001)
    worst = np.abs(1 - np.outer(steps, curvatures)).max(axis=1)
    assert at(answers.best_step, mu=mu, L=L) == approx(steps[worst.argmin()], rel=2e-3)
    assert at(answers.contraction, mu=mu, L=L) == approx(worst.min(), rel=5e-3)

    def has_complex_roots(beta):
        return ((1 + beta - np.outer(steps, curvatures)) ** 2 <= 4 * beta).all(axis=1).any()

    least = next(filter(has_complex_roots, np.arange(0, 1, 0.001)))
    assert at(answers.best_momentum, mu=mu, L=L) == approx(least, abs=3e-3)


@pytest.mark.parametrize("eta", [0.1, 0.6])
def test_the_sure_decrease_is_the_least_over_parabolas_and_holds_beyond_them(eta):
    a, c = np.linspace(0.01, 3, 100), at(answers.sure_decrease, eta=eta, L=3)
    assert c == approx(np.min((a / 2 - a * (1 - eta * a) ** 2 / 2) / a**2))
    w = np.linspace(-5, 5, 100)
    slope = 3 * np.tanh(w)
    assert (3 * np.log(np.cosh(w - eta * slope)) <= 3 * np.log(np.cosh(w)) - c * slope**2).all()


@pytest.mark.parametrize("T", [1, 2, 40])
def test_the_slowest_parabola_by_search(T):
    a, w = np.linspace(0, 3, 30_000), 2
    for _ in range(T):
        w = w - a * w / 3
    gap = at(answers.slowest_parabola, L=3, R=2, T=T)
    assert gap == approx(np.max(a * w**2 / 2), rel=1e-4)
    assert 3 * 2**2 / (20 * T) <= gap <= 3 * 2**2 / (2 * T)


@pytest.mark.parametrize("mu", [1e-2, 1e-3, 1e-4])
def test_the_length_of_the_slow_phase(mu):
    gaps = answers.descent_gaps(np.geomspace(mu, 1, 100), np.ones(100), 10_000)
    scaled = np.arange(len(gaps)) * gaps
    bend = 3 + np.argmax(scaled[3:] < scaled[3] / 2)
    assert 0.3 < bend / at(answers.slow_phase, mu=mu) < 0.5
