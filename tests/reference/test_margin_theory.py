"""The answers of `margin_theory`, against numerical flows and search."""

import numpy as np
import pytest
from by_numpy import at
from numpy.linalg import norm
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import approx_fprime

from grader.problems.margin_theory import best_direction
from grader.reference import margin_theory as answers

ANGLES = np.linspace(-np.pi, np.pi, 20_001)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def loss(w, Z):
    return np.exp(-Z @ w).mean()


def flow(Z, t):
    solution = solve_ivp(lambda _, w: -approx_fprime(w, loss, 1e-8, Z), (0, t), np.zeros(2), rtol=1e-6, atol=1e-8)
    return solution.y[:, -1]


def test_the_velocity_is_against_the_gradient():
    rng = np.random.default_rng(0)
    Z, w = rng.normal(size=(5, 3)), rng.normal(size=3)
    assert at(answers.velocity, Z=Z, w=w, n=5) == approx(-approx_fprime(w, loss, 1e-8, Z), rel=1e-5)


def test_one_point_attains_the_bounds():
    Z = np.array([[0.6, 0]])
    w = flow(Z, 30)
    assert at(answers.one_point, r=0.6, t=30) == approx(norm(w), rel=1e-4)
    assert at(answers.worst_loss, gamma=0.6, t=30) == approx(loss(w, Z), rel=1e-4)
    farthest = norm(CIRCLE[CIRCLE @ Z[0] >= 0.6 - 0.2] - [1, 0], axis=1).max()
    assert at(answers.worst_distance, gamma=0.6, eps=0.2) == approx(farthest, rel=1e-3)


def test_a_point_that_bears_all_the_loss_attains_the_least_score():
    Z, w = np.array([[0.01, 0], [1, 0], [1, 0]]), np.array([50.0, 0])
    assert at(answers.least_score, n=3, c=loss(w, Z)) == approx(0.5)


@pytest.mark.parametrize("seed", range(5))
def test_the_bounds_hold_on_random_data(seed):
    Z = np.random.default_rng(seed).uniform([0.2, -0.7], 0.7, size=(6, 2))
    margins = (CIRCLE @ Z.T).min(axis=1)
    gamma, u, w = margins.max(), CIRCLE[margins.argmax()], flow(Z, 200)
    assert best_direction(Z) == approx(u, abs=1e-3)
    assert np.exp(gamma * norm(w)) <= 1 / loss(w, Z)
    assert loss(w, Z) <= at(answers.worst_loss, gamma=gamma, t=200)
    assert min(Z @ w) >= at(answers.least_score, n=6, c=loss(w, Z))
    assert gamma - min(Z @ w) / norm(w) <= np.log(6) / np.log(1 + gamma**2 * 200)
    assert norm(CIRCLE[margins >= gamma - 0.1] - u, axis=1).max() <= at(answers.worst_distance, gamma=gamma, eps=0.1)


def test_the_time_in_which_the_gap_halves():
    Z = np.array([[1.0, 0], [1, 0], [1, 0], [0, 1]])
    early, late = (np.sqrt(0.5) - answers.margin_after(Z, 1, t) for t in (100, int(answers.halving_time)))
    assert late / early == approx(0.5, abs=0.02)
