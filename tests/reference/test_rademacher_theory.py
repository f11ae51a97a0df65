"""The answers of `rademacher_theory`, against brute force and simulation."""

from itertools import product
from math import comb

import numpy as np
import pytest
from by_numpy import at
from pytest import approx

from grader.problems.rademacher_theory import complexity
from grader.reference import rademacher_theory as answers


def every(values, n):
    return np.array(list(product(values, repeat=n)), dtype=float)


def shrunken_means(samples, lam):
    """Minimise the objective of each sample as a least-squares problem with one more row."""
    n = samples.shape[1]
    column = np.append(np.ones(n), np.sqrt(n * lam))[:, None]
    return np.linalg.lstsq(column, np.pad(samples, [(0, 0), (0, 1)]).T, rcond=None)[0][0]


@pytest.mark.parametrize("n", [2, 4, 8])
def test_all_labellings_by_listing_them(n):
    assert at(answers.all_labellings, n=n, binom=lambda n, k: comb(n, int(k))) == approx(complexity(every((0, 1), n)))


@pytest.mark.parametrize("k", [1, 40])
def test_massarts_bound_is_the_least_and_holds(k):
    F = np.random.default_rng(k).choice([-1.0, 1.0], size=(k, 9))
    s = np.linspace(0.01, 3, 30_000)
    bound = at(answers.massart, n=9, k=k, r=3)
    assert bound == approx(2 / 9 * np.min(np.log(2 * k * np.exp(s**2 * 3**2 / 2)) / s))
    assert complexity(F) <= bound


def test_the_deviation_solves_mcdiarmids_bound():
    samples = every((0, 3), 6)
    phi = np.abs(samples.mean(axis=1) - 1.5).reshape([2] * 6)
    c = np.abs(np.diff(phi, axis=0)).max()
    assert np.exp(-2 * at(answers.deviation, n=6, M=3, delta=0.1) ** 2 / (6 * c**2)) == approx(0.1)


@pytest.mark.parametrize("n, lam", [(1, 0.01), (1, 2), (2, 0.1), (4, 0.7)])
def test_the_least_beta_by_search(n, lam):
    grid = np.linspace(-1, 1, 7)
    losses = (shrunken_means(every(grid, n), lam)[:, None] - grid) ** 2
    assert at(answers.least_beta, n=n, lam=lam) == approx(np.ptp(losses.reshape(7, -1), axis=0).max())


@pytest.mark.parametrize("n, lam", [(1, 0.5), (5, 2)])
def test_the_expected_gap_by_listing_every_sample(n, lam):
    values = np.array([-0.5, 0.8, 1])
    samples = every(values, n)
    w = shrunken_means(samples, lam)[:, None]
    gap = np.mean((w - values) ** 2) - np.mean((w - samples) ** 2)
    assert at(answers.expected_gap, n=n, lam=lam, v=values.var()) == approx(gap)


def test_thresholds_and_their_rate():
    assert answers.threshold_complexity(every((-1, 1), 7)) == approx(complexity(np.tri(7)))
    rng, n = np.random.default_rng(0), np.array([16, 256, 4096])
    ratios = [answers.threshold_complexity(rng.choice([-1, 1], size=(500, each))) for each in n]
    ratios /= at(answers.threshold_rate, n=n)
    assert ratios.max() / ratios.min() < 1.2
