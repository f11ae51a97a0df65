"""The answers of `pac_theory`, against brute force."""

from itertools import product

import numpy as np
import pytest
from by_numpy import at
from pytest import approx
from scipy.stats import binom

from grader.reference import pac_theory as answers

SLOPES = np.linspace(0, 6, 60_001)


@pytest.mark.parametrize("n, p, q", [(1, 0.5, 0.6), (12, 0.2, 0.75)])
def test_the_chernoff_bound_is_the_least_and_holds(n, p, q):
    counts = np.arange(n + 1)
    bounds = np.exp(np.outer(SLOPES, counts - n * q)) @ binom.pmf(counts, n, p)
    chernoff = at(answers.chernoff, n=n, p=p, q=q)
    assert chernoff == approx(bounds.min())
    assert binom.sf(np.ceil(n * q) - 1, n, p) <= chernoff <= at(answers.hoeffding, n=n, t=q - p, a=0, b=1)


def test_hoeffdings_bound_is_the_least():
    bounds = (np.exp(-SLOPES * 0.7) * np.exp(SLOPES**2 * 3**2 / 8)) ** 9
    assert at(answers.hoeffding, n=9, t=0.7, a=-1, b=2) == approx(bounds.min())


def test_enough_examples_make_the_union_bound_delta():
    n = at(answers.enough_examples, k=30, eps=0.2, delta=0.05)
    assert 2 * 30 * at(answers.hoeffding, n=n, t=0.1, a=0, b=1) == approx(0.05)
    assert 2 * 30 * binom.cdf(0.4 * np.ceil(n), np.ceil(n), 0.5) <= 0.05


@pytest.mark.parametrize("n, eps", [(1, 0.3), (6, 0.5), (9, 0.1)])
def test_two_coins_by_listing_every_sample(n, eps):
    labels = np.array(list(product((-1, 1), repeat=n)))
    one, zero = (((1 + sign * eps * labels) / 2).prod(axis=1) for sign in (1, -1))
    rho = np.sqrt(one * zero).sum()
    assert at(answers.affinity, n=n, eps=eps) == approx(rho)
    assert at(answers.needed_examples, eps=eps, delta=rho**2 / 4) == approx(n)
    assert answers.majority_error(n, eps) == approx(np.minimum(one, zero).sum() / 2)
    assert answers.majority_error(n, eps) >= rho**2 / 4


def test_the_constant_of_the_lower_bound():
    eps, delta = np.meshgrid(np.linspace(0.001, 0.5, 50), np.geomspace(1e-9, 1 / 8, 50))
    assert (at(answers.needed_examples, eps=eps, delta=delta) >= np.log(1 / delta) / (4 * eps**2)).all()


def test_the_error_at_the_critical_scale():
    [error] = {f"{answers.majority_error(n, n**-0.5):.2f}" for n in (100, 400, 1600)}
    assert answers.critical_scale == f"settles near {error}"
