"""Solutions to `expressivity`."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np
from numpy.linalg import lstsq, norm
from scipy.special import expit

from grader import Array, Indices, Matrix, Vector, alternative, mistake

Layers = list[tuple[Matrix, Vector]]
Labelled = tuple[Matrix, Vector]
Outcome = tuple[Vector, Vector, Vector]
Function = Callable[[Array], Array]

ACTIVATIONS: dict[str, Function] = {
    "step": lambda z: np.heaviside(z, 0),
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
}
SLOPES: dict[str, Function] = {"sigmoid": lambda z: expit(z) * expit(-z), "relu": ACTIVATIONS["step"]}


def last_layer(layers: Layers, X: Matrix, activation: str) -> Matrix:
    """The outputs of the last of these layers, however many it has."""
    for W, b in layers[:-1]:
        X = ACTIVATIONS[activation](X @ W.T + b)
    W, b = layers[-1]
    return X @ W.T + b


def network(layers: Layers, X: Matrix, activation: str) -> Vector:
    return last_layer(layers, X, activation)[:, 0]


@mistake(network)
def activates_the_output(layers: Layers, X: Matrix, activation: str) -> Vector:
    """Which layers does the activation follow?"""
    return ACTIVATIONS[activation](network(layers, X, activation))


@mistake(network)
def fires_at_zero(layers: Layers, X: Matrix, activation: str) -> Vector:
    """What does a step unit give when its input is exactly 0?"""
    nudge = 0.5 * (activation == "step")
    return network([(W, b + nudge) for W, b in layers[:-1]] + layers[-1:], X, activation)


@alternative(network)
def point_by_point(layers: Layers, X: Matrix, activation: str) -> Vector:
    def value(x: Vector, depth: int) -> Vector:
        W, b = layers[depth]
        below = ACTIVATIONS[activation](value(x, depth - 1)) if depth else x
        return np.column_stack([W, b]) @ np.append(below, 1)

    return np.concatenate([value(x, len(layers) - 1) for x in X])


def network_cost(widths: Indices, n: int) -> tuple[int, int]:
    outputs = np.append(widths[1:], 1)
    return widths @ outputs + outputs.sum(), n * widths @ outputs


@mistake(network_cost)
def no_biases(widths: Indices, n: int) -> tuple[int, int]:
    """Have you counted every bias among the parameters, that of the output too?"""
    return network_cost(widths, 1)[1], network_cost(widths, n)[1]


@mistake(network_cost)
def multiplies_biases(widths: Indices, n: int) -> tuple[int, int]:
    """Is a bias multiplied by anything?"""
    parameters = network_cost(widths, n)[0]
    return parameters, n * parameters


@mistake(network_cost)
def no_output_layer(widths: Indices, n: int) -> tuple[int, int]:
    """Is the last entry of widths the output of the network?"""
    parameters, multiplications = network_cost(widths, n)
    return parameters - widths[-1] - 1, multiplications - n * widths[-1]


@alternative(network_cost)
def builds_and_counts(widths: Indices, n: int) -> tuple[int, int]:
    layers = [(np.ones((out, into)), np.ones(out)) for into, out in zip(widths, [*widths[1:], 1])]
    return sum(W.size + b.size for W, b in layers), sum((np.ones((n, len(W.T))) @ W.T).sum() for W, _ in layers)


def one_hidden_layer(W: Any, b: Any, v: Any, offset: float = 0) -> Layers:  # survives: `approximate` passes it
    return [(np.reshape(W, (len(b), -1)), np.array(b)), (np.array([v]), np.array([offset]))]  # survives: -2 acts as -1


def boolean_circuit(table: Indices) -> Layers:
    """One unit for each input, which fires on that input alone."""
    d = len(table).bit_length() - 1
    inputs = np.arange(2**d)[:, None] >> np.arange(d)[::-1] & 1
    return one_hidden_layer(2 * inputs - 1, 0.5 - inputs.sum(axis=1), table)  # survives: another right threshold


@mistake(boolean_circuit)
def least_significant_first(table: Indices) -> Layers:
    """Which input is the most significant digit of the index?"""
    (W, b), output = boolean_circuit(table)
    return [(W[:, ::-1], b), output]


@mistake(boolean_circuit)
def ignores_the_zeros(table: Indices) -> Layers:
    """A unit should fire on one input alone. Does yours also fire when further bits are switched on?"""
    (W, b), output = boolean_circuit(table)
    return [(np.maximum(W, 0), b), output]


@alternative(boolean_circuit)
def staircase(table: Indices) -> Layers:
    """Every unit reads the input as a number, and adds the table's jump at that number."""
    powers = 2 ** np.arange(len(table).bit_length() - 1)[::-1]
    return one_hidden_layer([powers] * len(table), 0.5 - np.arange(len(table)), np.diff(table, prepend=0))


def parity_circuit(d: int) -> Layers:
    """Unit k fires when there are more than k ones."""
    return one_hidden_layer(np.ones((d, d)), -0.5 - np.arange(d), (-1) ** np.arange(d))


@mistake(parity_circuit)
def lookup_table(d: int) -> Layers:
    """A unit for each input is too many. What one number about x decides its parity?"""
    return boolean_circuit(np.array([i.bit_count() % 2 for i in range(2**d)]))


@mistake(parity_circuit)
def thresholds_on_the_counts(d: int) -> Layers:
    """Try an input with a single 1. Does a step unit fire when its input is exactly 0?"""
    (W, b), output = parity_circuit(d)
    return [(W, b - 0.5), output]


@alternative(parity_circuit)
def solves_for_the_weights(d: int) -> Layers:
    """Units that fire on few ones, with the output layer found from a linear system."""
    counts, thresholds = np.arange(d + 1), np.arange(d) + 0.5
    *v, offset = np.linalg.solve(np.column_stack([counts[:, None] < thresholds, np.ones(d + 1)]), counts % 2)
    return one_hidden_layer(-np.ones((d, d)), thresholds, v, offset)


def approximate(f: Function, lipschitz: float, eps: float) -> Layers:
    """Interpolates on a grid. Each unit adds the change of slope at one knot."""
    m = ceil(lipschitz / eps)
    knots = np.linspace(0, 1, m + 1)
    values = f(knots)
    bends = np.diff(m * np.diff(values), prepend=0)
    return one_hidden_layer(np.ones(m), -knots[:-1], bends, values[0])


@mistake(approximate)
def whole_slopes(f: Function, lipschitz: float, eps: float) -> Layers:
    """A ReLU that has switched on stays on. What slope do the earlier units already give to the next piece?"""
    hidden, (v, offset) = approximate(f, lipschitz, eps)
    return [hidden, (v.cumsum(axis=1), offset)]


@mistake(approximate)
def starts_at_zero(f: Function, lipschitz: float, eps: float) -> Layers:
    """What does your network give at x = 0?"""
    hidden, (v, offset) = approximate(f, lipschitz, eps)
    return [hidden, (v, 0 * offset)]


@mistake(approximate)
def ignores_the_slope(f: Function, lipschitz: float, eps: float) -> Layers:
    """Your grid does for a gentle function. How far can f stray between two of its knots?"""
    return approximate(f, 1.5, eps)


@mistake(approximate)
def positive_start(f: Function, lipschitz: float, eps: float) -> Layers:
    """f(0) may be negative. Can the output of a ReLU be?"""
    hidden, (v, offset) = approximate(f, lipschitz, eps)
    return [hidden, (v, np.maximum(offset, 0))]


@alternative(approximate)
def least_squares_fit(f: Function, lipschitz: float, eps: float) -> Layers:
    m = ceil(lipschitz / eps)
    knots, x = np.arange(1, m + 1) / m, np.linspace(0, 1, 3 * m)
    *v, offset = lstsq(np.column_stack([np.maximum(knots - x[:, None], 0), np.ones(len(x))]), f(x), rcond=None)[0]
    return one_hidden_layer(-np.ones(m), knots, v, offset)


def barron_prune(H: Matrix, a: Vector, m: int) -> Vector:
    """Takes the best column where the proof draws a random one, and so does at least as well as its average."""
    moves = np.sign(a) * norm(a, 1) / m
    errors = H * moves - (H @ a / m)[:, None]
    c, total = np.zeros(len(a)), np.zeros(len(H))
    for _ in range(m):  # survives: greedy choice has room to spare
        best = norm(total[:, None] + errors, axis=0).argmin()
        c[best] += moves[best]
        total += errors[:, best]
    return c


@mistake(barron_prune)
def keeps_the_largest(H: Matrix, a: Vector, m: int) -> Vector:
    """The units that you keep have to stand in for all the others. Are their old weights large enough for that?"""
    return a * (np.abs(a) >= np.sort(np.abs(a))[-m])


@mistake(barron_prune)
def drops_the_signs(H: Matrix, a: Vector, m: int) -> Vector:
    """Probabilities come from the sizes of the weights. What became of their signs?"""
    return np.abs(barron_prune(H, a, m))


def drawn(a: Vector, m: int, rng: np.random.Generator) -> Vector:
    total = norm(a, 1)
    return rng.multinomial(m, np.abs(a) / total) * np.sign(a) * total / m


@mistake(barron_prune)
def draws_once(H: Matrix, a: Vector, m: int) -> Vector:
    """A bound that holds on average need not hold for your draw. Do you test it before you return?"""
    return drawn(a, m, np.random.default_rng(0))


@alternative(barron_prune)
def draws_until_lucky(H: Matrix, a: Vector, m: int) -> Vector:
    rng = np.random.default_rng(0)
    while True:
        c = drawn(a, m, rng)
        if np.mean((H @ (c - a)) ** 2) <= norm(a, 1) ** 2 / m:
            return c


def tent_network(k: int) -> Layers:
    """T(x) = 2 relu(x) - 4 relu(x - 1/2), and that sum merges into the next layer's matrix."""
    copy, shifts, tent = np.ones((2, 1)), np.array([0, -0.5]), np.array([[2.0, -4]])
    return [(copy, shifts), *[(copy @ tent, shifts)] * (k - 1), (tent, np.zeros(1))]


@mistake(tent_network)
def one_wide_layer(k: int) -> Layers:
    """A unit for each piece is too many. Can a later layer use what an earlier one has computed?"""
    slopes = 2.0**k * (-1) ** np.arange(2**k)
    return one_hidden_layer(np.ones(2**k), -np.arange(2**k) / 2**k, np.diff(slopes, prepend=0))


@mistake(tent_network)
def flat_top(k: int) -> Layers:
    """Try k = 1 at x = 1. Past the middle, the first unit is still rising: what must the second one make up?"""
    return [(np.maximum(W, -2), b) for W, b in tent_network(k)]


@alternative(tent_network)
def by_absolute_values(k: int) -> Layers:
    """T(x) = 1 - |2x - 1|, and an absolute value is the sum of two ReLUs."""
    signs = np.array([1.0, -1])
    folds = [(-2 * np.outer(signs, [1, 1]), signs)] * (k - 1)
    return [(2 * signs[:, None], -signs), *folds, (-np.ones((1, 2)), np.ones(1))]


def kinks(layers: Layers) -> Vector:
    """0, 1, and each point between them at which a unit switches."""
    x = np.arange(2.0)
    for depth in range(1, len(layers)):  # survives: the roots of the output are harmless extra points
        Z = last_layer(layers[:depth], x[:, None], "relu")
        piece, unit = np.nonzero(np.abs(np.diff(np.sign(Z), axis=0)) == 2)
        left, right = Z[piece, unit], Z[piece + 1, unit]
        x = np.sort(np.append(x, x[piece] + np.diff(x)[piece] * left / (left - right)))
        x = x[np.diff(x, prepend=-np.inf) > 1e-9]  # survives: any gap between rounding and the shortest piece will do
    return x


def count_slopes(layers: Layers, x: Vector) -> int:
    slopes = np.round(np.diff(network(layers, x[:, None], "relu")) / np.diff(x))
    return 1 + int(np.count_nonzero(np.diff(slopes)))


def linear_pieces(layers: Layers) -> int:
    return count_slopes(layers, kinks(layers))


@mistake(linear_pieces)
def counts_every_switch(layers: Layers) -> int:
    """Does the slope of the output change whenever a unit switches?"""
    return len(kinks(layers)) - 1


@mistake(linear_pieces)
def counts_on_a_grid(layers: Layers) -> int:
    """On a grid, one kink can show as two changes of slope, and a short piece as none. Where exactly are the kinks?"""
    return count_slopes(layers, np.linspace(0, 1, 1001))


@alternative(linear_pieces)
def in_exact_arithmetic(layers: Layers) -> int:
    """Splits each interval in turn, carrying the slope and the intercept of each unit as whole numbers."""

    def slopes(low: Fraction, high: Fraction, lines: Matrix, depth: int) -> list[int]:
        W, b = layers[depth]
        lines = (W @ lines + np.outer(b, [0, 256])).astype(int)
        if depth == len(layers) - 1:
            return [lines[0, 0]]
        roots = {Fraction(-c, s) for s, c in lines.tolist() if s}
        cuts = [low, *sorted(root for root in roots if low < root < high), high]
        active = [lines * (lines @ [float(a + b), 2] > 0)[:, None] for a, b in zip(cuts, cuts[1:])]
        return [slope for a, b, on in zip(cuts, cuts[1:], active) for slope in slopes(a, b, on, depth + 1)]

    return 1 + int(np.count_nonzero(np.diff(slopes(Fraction(0), Fraction(1), np.array([[256, 0]]), 0))))


def jacobians(weights: list[Matrix], h: Vector, activation: str, skip: bool) -> list[Matrix]:
    """Of each layer's output with respect to its input."""
    found = []
    for W in weights:
        found.append(SLOPES[activation](W @ h)[:, None] * W + skip * np.eye(len(h)))
        h = ACTIVATIONS[activation](W @ h) + skip * h
    return found


def carried_back(x: Vector, matrices: list[Matrix]) -> Vector:
    gradients = [np.ones(len(x))]
    for J in reversed(matrices):
        gradients.append(gradients[-1] @ J)
    return np.log(norm(gradients[::-1], axis=1))


def gradient_profile(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    return carried_back(x, jacobians(weights, x, activation, skip))


@mistake(gradient_profile)
def output_first(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    """You find the gradients from the last layer to the first. In which order should they be returned?"""
    return gradient_profile(weights, x, activation, skip)[::-1]


@mistake(gradient_profile)
def skips_only_forwards(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    """With a skip, a layer's input reaches its output by two paths. Does your gradient go back along both?"""
    return carried_back(x, [J - skip * np.eye(len(x)) for J in jacobians(weights, x, activation, skip)])


@mistake(gradient_profile)
def guarded_logarithm(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    """Your values are too high where the gradient is tiniest. Does a fixed constant in your code outweigh its norm?"""
    return np.log(np.exp(gradient_profile(weights, x, activation, skip)) + 1e-12)


@mistake(gradient_profile)
def customary_guard(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    """In a deep chain, your first values level off. Do you add a constant to a norm that may be far smaller?"""
    return np.log(np.exp(gradient_profile(weights, x, activation, skip)) + 1e-8)


@alternative(gradient_profile)
def with_a_negligible_guard(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    return np.log(np.exp(gradient_profile(weights, x, activation, skip)) + 1e-15)


@alternative(gradient_profile)
def by_complex_steps(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    """The imaginary part of f(h + it) is t times the derivative, with no cancellation."""

    def run(matrices: list[Matrix], h: Array) -> Array:
        for W in matrices:
            z = h @ W.T
            h = skip * h + (z * (z.real > 0) if activation == "relu" else 1 / (1 + np.exp(-z)))
        return h

    starts = [run(weights[:l], x) + 1e-20j * np.eye(len(x)) for l in range(len(weights) + 1)]
    return np.log([norm(run(weights[l:], h).imag.sum(axis=1) / 1e-20) for l, h in enumerate(starts)])


def skip_outputs(X: Matrix, w: Vector, v: Vector, W: Matrix) -> Vector:
    return X @ w + np.tanh(X @ W.T) @ v


def descend(train: Labelled, w: Vector, v: Vector, W: Matrix, step: float) -> tuple[Vector, Vector, Matrix]:
    X, y = train
    H, pull = np.tanh(X @ W.T), step * ((y + 1) / 2 - expit(skip_outputs(X, w, v, W))) / len(y)
    return w + pull @ X, v + pull @ H, W + (np.outer(pull, v) * (1 - H**2)).T @ X


def skip_path(train: Labelled, W0: Matrix, step: float, steps: int) -> list[tuple[Vector, Vector, Matrix]]:
    """The networks of stage 2."""
    v, w = map(np.zeros, W0.shape)
    for _ in range(steps):
        w, *_ = descend(train, w, v, W0, step)
    path = [(w, v, W0)]
    for _ in range(steps):
        path.append(descend(train, *path[-1], step))
    return path


def outcome(train: Labelled, validation: Labelled, path: list[tuple[Vector, Vector, Matrix]]) -> Outcome:
    def losses(X: Matrix, y: Vector) -> Vector:
        return np.logaddexp(0, -y * [skip_outputs(X, *each) for each in path]).mean(axis=1)

    on_validation = losses(*validation)
    return losses(*train), on_validation, skip_outputs(validation[0], *path[on_validation.argmin()])


def early_stopping(train: Labelled, validation: Labelled, W0: Matrix, step: float, steps: int) -> Outcome:
    return outcome(train, validation, skip_path(train, W0, step, steps))


@mistake(early_stopping)
def keeps_the_last(train: Labelled, validation: Labelled, W0: Matrix, step: float, steps: int) -> Outcome:
    """The training loss only improves. Is the last network the best on the validation points too?"""
    path = skip_path(train, W0, step, steps)
    return *outcome(train, validation, path)[:2], skip_outputs(validation[0], *path[-1])


@mistake(early_stopping)
def start_is_no_candidate(train: Labelled, validation: Labelled, W0: Matrix, step: float, steps: int) -> Outcome:
    """If every update of stage 2 hurts, which network should be kept? Is it in your lists?"""
    return outcome(train, validation, skip_path(train, W0, step, steps)[1:])


@mistake(early_stopping)
def stops_at_the_first_rise(train: Labelled, validation: Labelled, W0: Matrix, step: float, steps: int) -> Outcome:
    """The validation loss can rise and then fall further. Have you compared all the networks?"""
    path = skip_path(train, W0, step, steps)
    on_train, on_validation, _ = outcome(train, validation, path)
    kept = np.append(np.diff(on_validation) > 0, True).argmax()
    return on_train, on_validation, skip_outputs(validation[0], *path[kept])


@alternative(early_stopping)
def by_numerical_gradients(train: Labelled, validation: Labelled, W0: Matrix, step: float, steps: int) -> Outcome:
    """Complex-step derivatives in one flat vector of parameters, of which stage 1 moves the first d."""
    (X, y), (m, d) = train, W0.shape
    theta, path = np.append(np.zeros(d + m), W0), []
    for t in range(2 * steps + 1):
        w, v, W = np.split(theta, [d, d + m])
        path.append((w, v, W.reshape(m, d)))
        w, v, W = np.split(theta + 1e-20j * np.eye(len(theta))[: d if t < steps else None], [d, d + m], axis=1)
        f = w @ X.T + np.einsum("pm,pmn->pn", v, np.tanh(W.reshape(-1, m, d) @ X.T))
        gradient = np.log(1 + np.exp(-y * f)).imag.mean(axis=1) / 1e-20
        theta = theta - step * np.pad(gradient, (0, len(theta) - len(gradient)))
    return outcome(train, validation, path[steps:])
