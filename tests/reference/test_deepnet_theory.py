"""The answers of `deepnet_theory`, against simulated networks and numerical flows."""

import numpy as np
import pytest
from by_numpy import at
from numpy.linalg import norm
from pytest import approx
from scipy.integrate import solve_ivp

from grader.reference import deepnet_theory as answers


def random_networks(x, c, L, m, draws=60_000):
    """Return the last hidden layer and the gradient of each of many networks, which are the same for every x."""
    rng = np.random.default_rng(0)
    matrices = [rng.normal(size=(draws, m, width)) for width in [len(x)] + [m] * (L - 1)]
    layers = [np.tile(x, (draws, 1))]
    for W in matrices:
        layers.append(np.sqrt(c / m) * np.maximum(np.einsum("kij,kj->ki", W, layers[-1]), 0))
    backward, gradient = rng.normal(size=(draws, m)), [layers[-1]]
    for l in reversed(range(L)):
        backward = np.sqrt(c / m) * backward * (layers[l + 1] > 0)
        gradient.append(np.einsum("ki,kj->kij", backward, layers[l]).reshape(draws, -1))
        backward = np.einsum("kij,ki->kj", matrices[l], backward)
    return layers[-1], np.hstack(gradient)


@pytest.mark.parametrize("c, L, m", [(3, 1, 1), (1, 2, 2), (2.5, 3, 4)])
def test_the_signal_and_the_diagonal_are_exact_in_narrow_networks(c, L, m):
    last, gradient = random_networks(np.array([0.6, 0.8]), c, L, m)
    assert at(answers.signal, c=c, L=L) == approx(np.mean(norm(last, axis=1) ** 2), rel=0.06)
    assert at(answers.kernel_diagonal, c=c, L=L) == approx(np.mean(norm(gradient, axis=1) ** 2), rel=0.06)


@pytest.mark.parametrize("phi", [0.4, 1.5, 2.5])
def test_the_shallow_kernel(phi):
    first, second = (random_networks(np.array([np.cos(a), np.sin(a)]), 2, 1, 2)[1] for a in (0, phi))
    assert at(answers.shallow_kernel, phi=phi) == approx(np.mean(np.sum(first * second, axis=1)), abs=0.03)


def flow(jacobian, residual, p):
    """Return the end of the flow from zero, the length of its path, and the least eigenvalue of K along it."""

    def velocity(_, state):
        step = -jacobian(state[:-1]).T @ residual(state[:-1])
        return np.append(step, norm(step))

    states = solve_ivp(velocity, (0, 60), np.zeros(p + 1), rtol=1e-8, atol=1e-10).y.T
    return states[-1, :-1], states[-1, -1], min(np.linalg.svd(jacobian(s[:-1]))[1][-1] ** 2 for s in states)


def test_an_affine_model_attains_the_bound_along_its_weakest_direction():
    J = np.random.default_rng(1).normal(size=(3, 6))
    r_0 = np.array([1.0, -2, 0.5])
    assert at(answers.displacement, J=J, r_0=r_0) == approx(flow(lambda _: J, lambda t: r_0 + J @ t, 6)[0], abs=1e-5)
    weakest = 2 * np.linalg.svd(J)[0][:, -1]
    _, length, mu = flow(lambda _: J, lambda t: weakest + J @ t, 6)
    assert at(answers.path_length, rho=2, mu=mu) == approx(length, rel=1e-4)


def test_a_curved_model_keeps_to_the_bound():
    A, y = np.random.default_rng(2).normal(size=(3, 6)), np.array([0.5, -0.4, 0.3])
    _, length, mu = flow(lambda t: A / np.cosh(A @ t)[:, None] ** 2, lambda t: np.tanh(A @ t) - y, 6)
    assert length <= at(answers.path_length, rho=norm(y), mu=mu) < 3 * length


def test_one_weight_moves_half_as_far_at_four_times_the_width():
    rng, y = np.random.default_rng(3), np.array([3.0, -3, 3, -3])

    def typical_move(m):
        starts = [(rng.normal(size=(m, 4)), rng.normal(size=m)) for _ in range(10)]
        return np.mean([answers.distance_moved(np.eye(4), y, W, v, 0.1, 50) for W, v in starts]) / np.sqrt(5 * m)

    factor = {"doubles": 2, "stays": 1, "halves": 0.5, "quarters": 0.25}[answers.one_weight]
    assert typical_move(512) / typical_move(128) == approx(factor, rel=0.2)
