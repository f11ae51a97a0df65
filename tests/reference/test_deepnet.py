"""The references of `deepnet`, against known values and torch."""

import numpy as np
import pytest
import torch
from pytest import approx

from grader.problems.deepnet import off_the_kinks, spirals
from grader.reference import deepnet


def sequential(layers):
    modules = []
    for W, b in layers:
        linear = torch.nn.Linear(*W.T.shape, dtype=torch.float64)
        linear.load_state_dict({"weight": torch.tensor(W), "bias": torch.tensor(b)})
        modules += [linear, torch.nn.ReLU()]
    return torch.nn.Sequential(*modules[:-1], torch.nn.Flatten(0))


def test_known_values():
    layers = [(np.array(W), np.zeros(len(W))) for W in ([[1, -1], [0.5, 2]], [[1, 0.5], [-1, 1]], [[1, -2]])]
    assert deepnet.forward(layers, np.array([[1, 0.5]])) == approx([-0.75])
    assert deepnet.adam(lambda w: w, np.ones(1), 0.1, 3) == approx([0.7015862745044142], rel=1e-12)
    assert deepnet.sigmoid_chain_slope(0, 10) == approx(3.8752202320832606e-07, rel=1e-12, abs=0)


@pytest.mark.parametrize("size", range(1, 7))
def test_both_passes_agree_with_torch_and_meet_no_kink(size):
    layers, X, y = off_the_kinks(np.random.default_rng(size), size).values()
    network = sequential(layers)
    outputs = network(torch.tensor(X))
    torch.nn.functional.soft_margin_loss(outputs, torch.tensor(y)).backward()
    assert deepnet.forward(layers, X) == approx(outputs.detach().numpy())
    gradients = [part for layer in deepnet.backprop(layers, X, y) for part in layer]
    for gradient, parameter in zip(gradients, network.parameters(), strict=True):
        assert gradient == approx(parameter.grad.numpy())
    assert all(network[:end](torch.tensor(X)).abs().min() > 1e-4 for end in range(1, len(network), 2))


def test_the_slope_agrees_with_autograd():
    z = x = torch.tensor(-7.0, dtype=torch.float64, requires_grad=True)
    for _ in range(40):
        z = z.sigmoid()
    assert deepnet.sigmoid_chain_slope(-7, 40) == approx(torch.autograd.grad(z, x)[0].item(), rel=1e-9, abs=0)


def test_training_separates_what_a_line_cannot(monkeypatch):
    rng = np.random.default_rng(0)
    monkeypatch.setattr(np.random, "default_rng", lambda: rng)
    (X, y), (held_X, held_y) = spirals(rng, 200, 1), spirals(rng, 1000, 1)
    outputs = sequential(deepnet.train(X, y, [32, 32, 32]))(torch.tensor(held_X)).detach().numpy()
    assert np.mean(np.sign(outputs) == held_y) > 0.95
    assert np.mean(np.sign(held_X @ np.linalg.lstsq(X, y, rcond=None)[0]) == held_y) < 0.72


def test_the_module_is_the_network_plus_the_skip():
    layers, X, _ = off_the_kinks(np.random.default_rng(0), 2).values()
    skip, X = np.array([1.0, -2, 3]), torch.tensor(X)
    module = deepnet.mlp(layers, skip)
    assert torch.allclose(module(X), sequential(layers)(X) + X @ torch.tensor(skip))
    assert sum(p.numel() for p in module.parameters() if p.requires_grad) == 16 + 25 + 6 + 3
