"""The references of `dynamics`, against closed forms, finite differences and linear programs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog

torch = pytest.importorskip("torch")

from grader.problems.dynamics import OVERSHOOT, OVERSHOOT_FACTORS, OVERSHOOT_LAYERS, QUICKLY_SEPARATED, TURNS_BACK  # noqa: E402
from grader.reference import dynamics  # noqa: E402


def tensor(values):
    return torch.tensor(values, dtype=torch.float64)


WEIGHTS = [tensor([[1, -1], [0.5, 2]]), tensor([[1, 0.5], [-1, 1]]), tensor([[1, -2]])]
X, Y = tensor([[1, 0.5], [0.3, 0.9], [2, -0.2]]), tensor([1, -1, 1])


def test_the_margin_of_a_known_network():
    assert_allclose(dynamics.normalize(WEIGHTS)[0] ** 2, [6.25, 3.25, 5])
    assert dynamics.normalized_margin(WEIGHTS, X[:1], Y[:1]) == pytest.approx(-0.75 / (6.25 * 3.25 * 5) ** 0.5)


def test_one_layer_follows_its_closed_form():
    """From (0, 2), with the one sample (1, 0), the flow is w(t) = (ln(1 + t), 2)."""
    x, y = tensor([[1, 0]]), tensor([1])
    rho, V = dynamics.normalize(dynamics.train([tensor([[0, 2]])], x, y, 1 / 500, 500))
    assert_allclose(rho, [2.116708060625792], rtol=2e-4)
    assert_allclose(dynamics.size_flow(rho, V, x, y), np.log(2) / 2 / rho, rtol=1e-3)


def test_the_flows_are_the_derivatives_of_training():
    rho, V = dynamics.normalize(WEIGHTS)
    (later, turned), (earlier, unturned) = (
        dynamics.normalize(dynamics.train(WEIGHTS, X, Y, t, 1)) for t in (1e-6, -1e-6)
    )
    assert_allclose(dynamics.size_flow(rho, V, X, Y), (later - earlier) / 2e-6, rtol=1e-6)
    for velocity, a, b in zip(dynamics.direction_flow(rho, V, X, Y), turned, unturned):
        assert_allclose(velocity, (a - b) / 2e-6, atol=1e-6)


def test_the_constrained_flow_meets_its_definition():
    rho, V = dynamics.normalize(WEIGHTS)

    def loss(a, b, c):
        return np.exp(-float(rho.prod()) * Y.numpy() * (c @ (b @ (a @ X.numpy().T).clip(0)).clip(0))).sum()

    multipliers, velocities = dynamics.constrained_flow(rho, V, X, Y)
    for k, layer in enumerate(V):
        move = np.random.default_rng(k).normal(size=layer.shape)
        up, down = (
            loss(*(each.numpy() + h * move if each is layer else each.numpy() for each in V)) for h in (1e-6, -1e-6)
        )
        assert ((velocities[k] + 2 * multipliers[k] * layer).numpy() * move).sum() == pytest.approx((down - up) / 2e-6)
        assert float((velocities[k] * layer).sum()) == pytest.approx(0, abs=1e-12)


def test_one_equation_has_two_simplest_solutions():
    x, y = tensor([[1, 2]]), tensor([5])
    dense = [1e-3 * tensor([[1, -1], [0.5, 2]]), 1e-3 * tensor([[1, 2]])]
    assert_allclose(dynamics.linear_network(dense, x, y, 0.02, 150), [1, 2], atol=0.01)
    assert_allclose(dynamics.diagonal_network(x, y, 1e-4, 0.005, 250), [0, 2.5], atol=0.01)


def test_completion_finds_the_missing_product():
    truth, seen = np.outer([1, 2, -1], [1, 1, 2]), 1 - np.diag([0, 0, 1])
    U, V = tensor(1e-4 * np.random.default_rng(0).normal(size=(2, 3, 3)))
    assert_allclose(dynamics.complete_matrix(tensor(seen * truth), tensor(seen), U, V, 0.1, 200), truth, atol=0.01)


def test_the_quickly_separated_run_meets_no_tie():
    H, y, step, steps = QUICKLY_SEPARATED.values()
    H, y = tensor(H), tensor(y)
    for rounds in range(steps):
        low, high = sorted(dynamics.edges(H, y, dynamics.boost(H, y, step, rounds)).abs())
        assert low < 0.999 * high


def test_boosting_nears_the_margin_of_a_linear_program():
    H = np.random.default_rng(0).uniform(-1, 1, (5, 8))
    best = 1 / linprog(np.ones(16), A_ub=np.hstack([-H, H]), b_ub=-np.ones(5)).fun
    w = dynamics.boost(tensor(H), tensor(np.ones(5)), 0.05, 2000).numpy()
    assert best - 0.02 < (H @ w).min() / np.abs(w).sum() <= best


def test_a_long_step_raises_each_loss():
    X, y = tensor(OVERSHOOT["X"]), tensor(OVERSHOOT["y"])
    weights = [tensor(W) for W in OVERSHOOT_LAYERS["weights"]]
    M, seen, U, V = (tensor(OVERSHOOT_FACTORS[name]) for name in ("M", "seen", "U", "V"))
    for loss in (
        lambda steps: dynamics.exponential(X, y)(dynamics.train(weights, X, y, 0.12, steps)),
        lambda steps: (X @ dynamics.linear_network(weights, X, y, 0.2, steps) - y).norm(),
        lambda steps: (X @ dynamics.diagonal_network(X, y, 0.5, 1.2, steps) - y).norm(),
        lambda steps: (seen * dynamics.complete_matrix(M, seen, U, V, 0.75, steps) - M).norm(),
    ):
        assert loss(1) > 1.05 * loss(0)


def test_a_round_of_boosting_may_shrink_a_weight():
    H, y, step, _ = TURNS_BACK.values()
    assert not dynamics.boost(tensor(H), tensor(y), step, 2).any()
