"""Solutions to `deepnet`. Those that need torch import it themselves, as the judge seldom runs them."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit

from grader import Matrix, Vector, alternative, mistake

Layers = list[tuple[Matrix, Vector]]
Gradient = Callable[[Vector], Vector]


def forward(layers: Layers, X: Matrix) -> Vector:
    W, b = layers[-1]
    return (_inputs(layers, X)[-1] @ W.T + b).ravel()


def _inputs(layers: Layers, X: Matrix) -> list[Matrix]:
    """What each layer takes in."""
    inputs = [X]
    for W, b in layers[:-1]:
        inputs.append(np.maximum(inputs[-1] @ W.T + b, 0))
    return inputs


@mistake(forward)
def relu_at_the_end(layers: Layers, X: Matrix) -> Vector:
    """Can your network's output ever be negative? Should it?"""
    return np.maximum(forward(layers, X), 0)


@mistake(forward)
def no_biases(layers: Layers, X: Matrix) -> Vector:
    """Your network always takes 0 to 0. Have you used both parts of each layer?"""
    return forward([(W, 0 * b) for W, b in layers], X)


@mistake(forward)
def probabilities(layers: Layers, X: Matrix) -> Vector:
    """Your outputs all lie between 0 and 1. Does anything follow the last layer?"""
    return expit(forward(layers, X))


@mistake(forward)
def no_relu_on_a_single_unit(layers: Layers, X: Matrix) -> Vector:
    """You go wrong when a hidden layer has a single unit. Does a ReLU follow it too?"""
    for W, b in layers:
        X = X @ W.T + b if len(b) == 1 else np.maximum(X @ W.T + b, 0)
    return X.ravel()


@alternative(forward)
def sample_by_sample(layers: Layers, X: Matrix) -> Vector:
    def output(h: list[float]) -> float:
        for W, b in layers:
            z = [sum(row * h) + bias for row, bias in zip(W, b)]
            h = [max(each, 0) for each in z]
        return z[0]

    return np.array([output(x) for x in X])


def backprop(layers: Layers, X: Matrix, y: Vector) -> Layers:
    inputs = _inputs(layers, X)
    slopes = -y * expit(-y * forward(layers[-1:], inputs[-1])) / len(y)
    return _backwards(layers, inputs, slopes)


def _backwards(layers: Layers, inputs: list[Matrix], slopes: Vector) -> Layers:
    """The gradient in the weights, from the `slopes` of the loss in the outputs."""
    gradients, delta = [], slopes[:, None]
    for (W, _), h in zip(reversed(layers), reversed(inputs)):
        gradients.append((delta.T @ h, delta.sum(0)))
        delta = delta @ W * (h > 0)
    return gradients[::-1]


@mistake(backprop)
def summed_loss(layers: Layers, X: Matrix, y: Vector) -> Layers:
    """Is the loss a sum over the samples, or a mean?"""
    return [(len(y) * dW, len(y) * db) for dW, db in backprop(layers, X, y)]


@mistake(backprop)
def labels_as_zero_one(layers: Layers, X: Matrix, y: Vector) -> Layers:
    """Your derivative of the loss suits labels 0 and 1. What are the labels here?"""
    return _backwards(layers, _inputs(layers, X), (expit(forward(layers, X)) - y) / len(y))


@mistake(backprop)
def ignores_relu(layers: Layers, X: Matrix, y: Vector) -> Layers:
    """Your last layer is right, but not the others. Does a gradient pass back through a unit that is switched off?"""
    gradients, delta = [], (-y * expit(-y * forward(layers, X)) / len(y))[:, None]
    for (W, _), h in zip(reversed(layers), reversed(_inputs(layers, X))):
        gradients.append((delta.T @ h, delta.sum(0)))
        delta = delta @ W
    return gradients[::-1]


@mistake(backprop)
def last_layer_first(layers: Layers, X: Matrix, y: Vector) -> Layers:
    """The backward pass meets the last layer first. In which order should the gradients be returned?"""
    return backprop(layers, X, y)[::-1]


@mistake(backprop)
def clamped_probability(layers: Layers, X: Matrix, y: Vector) -> Layers:
    """A sample that is very badly misclassified adds nothing to your gradient. Do you clamp anything?"""
    chances = expit(y * forward(layers, X))
    return _backwards(layers, _inputs(layers, X), -y * (1 - chances) * (chances > 1e-7) / len(y))


@mistake(backprop)
def clipped_gradient(layers: Layers, X: Matrix, y: Vector) -> Layers:
    """Small derivatives are right, but large ones are cut short. Do you clip the gradient?"""
    return [(dW.clip(-5, 5), db.clip(-5, 5)) for dW, db in backprop(layers, X, y)]


@alternative(backprop)
def by_autograd(layers: Layers, X: Matrix, y: Vector) -> Layers:
    import torch

    module = mlp(layers, None)
    torch.nn.functional.soft_margin_loss(module(torch.tensor(X)), torch.tensor(y)).backward()  # type: ignore
    return [(W.grad, b.grad) for W, b in zip(module.weights, module.biases)]


def adam(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    w, m, v = w0, np.zeros_like(w0), np.zeros_like(w0)
    for t in range(1, steps + 1):
        g = grad(w)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        w = w - step * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return w


def _with_moments(grad: Gradient, w: Vector, steps: int, move: Callable[[Vector, Vector, int], Vector]) -> Vector:
    """Adam with another `move(m, v, t)`."""
    m = v = np.zeros_like(w)
    for t in range(1, steps + 1):
        g = grad(w)
        m, v = m + (g - m) / 10, v + (g * g - v) / 1000
        w = w - move(m, v, t)
    return w


@mistake(adam)
def uncorrected(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """Your first step is about three times too long. Both moments start at zero: what makes up for that?"""
    return _with_moments(grad, w0, steps, lambda m, v, t: step * m / (np.sqrt(v) + 1e-8))


@mistake(adam)
def fixed_correction(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """Your first step is right, but not the later ones. Should the bias correction stay the same?"""
    return _with_moments(grad, w0, steps, lambda m, v, t: step * 10 * m / (np.sqrt(1000 * v) + 1e-8))


@mistake(adam)
def epsilon_under_the_root(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """Only tiny gradients go wrong. Which constant do you add, and on which side of the square root?"""
    return _with_moments(grad, w0, steps, lambda m, v, t: step * m / (1 - 0.9**t) / np.sqrt(v / (1 - 0.999**t) + 1e-8))


@mistake(adam)
def stops_when_flat(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """When the whole gradient is tiny, you do not move at all. Do you still make every update?"""
    return w0 if np.linalg.norm(grad(w0)) < 1e-6 else adam(grad, w0, step, steps)


@mistake(adam)
def halts_without_a_gradient(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """You go wrong once the gradient has become zero. Is m zero then too?"""
    for t in range(min(steps, 10)):
        if not grad(w := adam(grad, w0, step, t)).any():
            return w
    return adam(grad, w0, step, steps)


@alternative(adam)
def folded_corrections(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    return _with_moments(
        grad, w0, steps, lambda m, v, t: step * np.sqrt(1 - 0.999**t) / (1 - 0.9**t) * m / (np.sqrt(v) + 1e-8)
    )


def sigmoid_chain_slope(x: float, depth: int) -> float:
    slope = 1.0
    for _ in range(depth):
        x = expit(x)
        slope *= x * (1 - x)
    return slope


@mistake(sigmoid_chain_slope)
def same_point_each_time(x: float, depth: int) -> float:
    """At which point does the chain rule take the slope of the second sigmoid?"""
    return sigmoid_chain_slope(x, 1) ** depth


@mistake(sigmoid_chain_slope)
def squashed_twice(x: float, depth: int) -> float:
    """Is each sigmoid's slope taken at what goes into it, or at what comes out?"""
    return sigmoid_chain_slope(expit(x), depth)


@mistake(sigmoid_chain_slope)
def finite_differences(x: float, depth: int) -> float:
    """Shallow chains are right, but deep ones drown in rounding. Can you do without subtracting near equals?"""
    ends = np.array([x - 1e-5, x + 1e-5])
    for _ in range(depth):
        ends = expit(ends)
    return (ends[1] - ends[0]) / 2e-5


@mistake(sigmoid_chain_slope)
def padded_slopes(x: float, depth: int) -> float:
    """You go wrong near the ends of the range, where the first slope is tiny. Do you add a small constant to it?"""
    return (sigmoid_chain_slope(x, 1) + 1e-6) * sigmoid_chain_slope(expit(x), depth - 1)


@alternative(sigmoid_chain_slope)
def by_a_complex_step(x: float, depth: int) -> float:
    z = x + 1e-20j
    for _ in range(depth):
        z = 1 / (1 + np.exp(-z))
    return z.imag * 1e20


def train(X: Matrix, y: Vector, widths: list[int]) -> Layers:
    return _fit(_random_layers([X.shape[1], *widths, 1]), X, y)


def _random_layers(widths: list[int]) -> Layers:
    """The variance 2/d keeps the size of the signal the same from layer to layer."""
    rng = np.random.default_rng()
    return [(rng.normal(0, np.sqrt(2 / d), (m, d)), np.zeros(m)) for d, m in pairwise(widths)]  # survives: it trains


def _fit(start: Layers, X: Matrix, y: Vector) -> Layers:
    w = adam(lambda w: _flat(backprop(_shaped(w, start), X, y)), _flat(start), 0.02, 120)  # survives: it trains
    return _shaped(w, start)


def _flat(layers: Layers) -> Vector:
    return np.concatenate([np.column_stack(layer).ravel() for layer in layers])


def _shaped(w: Vector, like: Layers) -> Layers:
    parts = np.split(w, np.cumsum([W.size + b.size for W, b in like]))
    blocks = [part.reshape(len(W), -1) for part, (W, _) in zip(parts, like)]  # survives: numpy takes -2 as -1
    return [(block[:, :-1], block[:, -1]) for block in blocks]  # survives: a bias tied to a weight trains too


@mistake(train)
def zero_start(X: Matrix, y: Vector, widths: list[int]) -> Layers:
    """Units that start alike get the same gradients, and stay alike. How do you start the weights?"""
    return _fit([(0 * W, b) for W, b in _random_layers([2, *widths, 1])], X, y)


@mistake(train)
def own_widths(X: Matrix, y: Vector, widths: list[int]) -> Layers:
    """Is there one layer for each of the given widths and one for the output, each W with a row for each unit?"""
    return train(X, y, [32, 32, 32])


@mistake(train)
def barely_trained(X: Matrix, y: Vector, widths: list[int]) -> Layers:
    """Print the training loss as you go. If it stalls, look at the scale of the starting weights, the step size
    and the number of steps. If it nears 0, are the weights that you return the trained ones, for labels ±1?
    """
    layers = _random_layers([2, *widths, 1])
    for _ in range(20):
        layers = [(W - 1e-3 * dW, b - 1e-3 * db) for (W, b), (dW, db) in zip(layers, backprop(layers, X, y))]
    return layers


@alternative(train)
def quasi_newton(X: Matrix, y: Vector, widths: list[int]) -> Layers:
    from scipy.optimize import minimize

    start = _random_layers([2, *widths, 1])

    def loss(w: Vector) -> tuple[float, Vector]:
        layers = _shaped(w, start)
        return np.logaddexp(0, -y * forward(layers, X)).mean(), _flat(backprop(layers, X, y))

    return _shaped(minimize(loss, _flat(start), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x, start)


def mlp(layers: Layers, skip: Vector | None) -> Any:
    import torch
    from torch import nn

    class Network(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.weights = nn.ParameterList(torch.tensor(W) for W, _ in layers)
            self.biases = nn.ParameterList(torch.tensor(b) for _, b in layers)
            self.skip = None if skip is None else nn.Parameter(torch.tensor(skip))

        def forward(self, X: torch.Tensor) -> torch.Tensor:
            h = X
            for W, b in zip(self.weights, self.biases):
                z = h @ W.T + b
                h = z.relu()
            return z.ravel() if self.skip is None else z.ravel() + X @ self.skip

    return Network()


@mistake(mlp)
def unregistered_layers(layers: Layers, skip: Vector | None) -> Any:
    """Look at list(module.parameters()). Does a module find what you keep in a plain list, or in a plain tensor?"""
    module = mlp(layers, skip).float()
    weights, biases = list(module.weights), list(module.biases)
    del module.weights, module.biases
    module.weights, module.biases = weights, biases
    return module


@mistake(mlp)
def frozen_skip(layers: Layers, skip: Vector | None) -> Any:
    """Some of your weights would train, but not all. Is each an nn.Parameter that forward uses, skip included?"""
    module = mlp(layers, skip)
    if skip is not None:
        module.skip.requires_grad = False
    return module


@mistake(mlp)
def forgets_the_skip(layers: Layers, skip: Vector | None) -> Any:
    """The output is right until there is a skip connection. Is X @ skip added, to the last layer's output alone?"""
    return mlp(layers, None)


@mistake(mlp)
def drops_a_zero_skip(layers: Layers, skip: Vector | None) -> Any:
    """You go wrong when skip is all zeros. Is that the same as None, once training starts?"""
    return mlp(layers, skip if skip is not None and skip.any() else None)


@mistake(mlp)
def freezes_zero_biases(layers: Layers, skip: Vector | None) -> Any:
    """You go wrong when a bias is all zeros. Must it stay so, once training starts?"""
    module = mlp(layers, skip)
    for b in module.biases:
        b.requires_grad = bool(b.any())
    return module


@alternative(mlp)
def one_flat_parameter(layers: Layers, skip: Vector | None) -> Any:
    import torch

    last = np.zeros(layers[0][0].shape[1]) if skip is None else skip
    parts = [*(part.T for layer in layers for part in layer), last]

    class Flat(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.all = torch.nn.Parameter(torch.tensor(np.concatenate([part.ravel() for part in parts])).float())

        def forward(self, X: torch.Tensor) -> torch.Tensor:
            pieces = torch.split(self.all, [part.size for part in parts])
            *hidden, W, b, direct = (piece.view(part.shape) for piece, part in zip(pieces, parts))
            h = X
            for V, c in zip(hidden[::2], hidden[1::2]):
                h = (h @ V + c).relu()
            return (h @ W + b)[:, 0] + X @ direct

    return Flat()
