r"""What networks can express.

One hidden layer can compute any Boolean function and approximate any continuous one, but it may need a great many
units. This set builds such networks weight by weight, finds a function for which depth saves exponentially many
units, and ends with the price of depth, vanishing gradients, and the skip connections that pay it.

A network is `layers`, a list of pairs `(W, b)`, with `W` of shape (outputs, inputs) and `b` of shape (outputs,). A
layer maps $h$ to $Wh + b$. The activation follows each layer but the last, which has one output, and so a `W` of
shape (1, inputs) and a `b` of shape (1,). The outputs of the other layers are the *hidden units*. The networks that you
build are run by `network`, the first problem.
"""

from collections.abc import Callable
from itertools import product
from math import ceil
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Array, Case, Indices, Matrix, Rng, Vector, oracle, problem
from grader.checks import at_least, at_most, close

from ._matrices import with_spectrum
from ._runs import LONG

Layers = list[tuple[Matrix, Vector]]
Function = Callable[[Array], Array]
GENEROUS = 0.8
"""The tolerance in the plot of an approximation."""
STACK = 32, 20
"""The width and the depth of the network in the plot of gradients."""


def require_size(layers: Layers, inputs: int, units: int, *, shallow: bool = True) -> None:
    """The layers fit together, and have no more hidden units than allowed."""
    assert layers, "The list of layers is empty."
    assert not shallow or len(layers) == 2, f"One hidden layer makes a list of 2 layers, but yours has {len(layers)}."
    for number, (W, b) in enumerate(layers):
        shape = (1 if number == len(layers) - 1 else len(b), inputs)
        assert (W.shape, b.shape) == (shape, shape[:1]), (
            f"In layers[{number}], W and b should have shapes {shape} and {shape[:1]}, not {W.shape} and {b.shape}."
        )
        inputs = len(b)
    used = sum(len(b) for _, b in layers[:-1])
    assert used <= units, f"The network has {used} hidden units, but may have at most {units}."


def require_table(network: Answer, layers: Layers, X: Matrix, table: Vector) -> None:
    outputs = network(layers, X, "step")
    row = np.argmax(np.abs(outputs - table))
    assert abs(outputs[row] - table[row]) <= 1e-3, (
        f"On the input {X[row].astype(int)} the output is {outputs[row]:.3g}, but should be {table[row]:g}."
    )


def cube(d: int) -> Matrix:
    return np.array(list(product((0.0, 1.0), repeat=d)))


def random_network(rng: Rng, size: int) -> Case:
    """Threshold units get whole weights and inputs, so that some sit exactly on zero and none sits near it.

    The seventh network has no hidden layer.
    """
    activation = ("relu", "sigmoid", "tanh", "step")[(size - 1) % 4]
    widths = [2 + size // 2, *rng.integers(3, 7, 0 if size == 7 else 1 + size % 3), 1]
    draw = (lambda *shape: rng.integers(-1, 2, shape) * 1.0) if activation == "step" else lambda *s: rng.normal(size=s)
    layers = [(draw(out, into), draw(out)) for into, out in zip(widths, widths[1:])]
    layers[-1] = rng.normal(size=(1, widths[-2])), rng.uniform(1, 2, 1) * (-1) ** size
    return dict(layers=layers, X=draw(7 + size, widths[0]), activation=activation)


def architecture(rng: Rng, size: int) -> Case:
    """In the third network, the last hidden layer has a single unit."""
    widths = rng.integers(2, 20 * size, (2, 3, 3, 4, 1, 5)[size % 6 - 1])
    if size == 3:
        widths[-1] = 1
    return dict(widths=widths, n=int(rng.integers(2, 100)))


def truth_table(rng: Rng, size: int) -> Case:
    """It tells the first input from the last. Its first and last entries are 1 for an odd size, and otherwise 0."""
    table = rng.integers(2, size=2 ** (2 + (size + 1) // 2))
    table[1], table[len(table) // 2] = 1, 0
    table[[0, -1]] = size % 2
    return dict(table=table)


def wiggle(x: Array, waves: Matrix, corner: float, level: float) -> Array:
    return level + np.abs(x - corner) + sum(a * np.sin(frequency * x + phase) for a, frequency, phase in waves)


def lipschitz_function(rng: Rng, size: int) -> Case:
    """The third function is negative. The fourth has a wave so fast that a grid must heed the constant."""
    waves = rng.uniform([0.3, 3, 0], [0.6, 5 + 2 * size, 6], (2, 3))
    if size == 4:
        waves[0, :2] = 0.3, 30
    f = oracle(wiggle, waves=waves, corner=rng.uniform(0.2, 0.8), level=rng.uniform(2, 3) * (-2 if size == 3 else 1))
    return dict(f=f, lipschitz=1 + waves[:, 0] @ waves[:, 1], eps=rng.uniform(0.15, 0.25) / size**0.5)


def zigzag(x: Array, slope: float, period: float, shift: float) -> Array:
    return slope * np.abs((x + shift) % period - period / 2)


def steep_function(rng: Rng, size: int) -> Case:
    """As steep everywhere as its constant allows, with teeth 3 eps high, so that a coarser grid misses them.

    The second has a constant below 1, and a much smaller eps.
    """
    lipschitz, eps = rng.uniform(5, 8), rng.uniform(0.04, 0.05)
    if size == 2:
        lipschitz, eps = lipschitz / 10, eps / 20
    f = oracle(zigzag, slope=lipschitz, period=6 * eps / lipschitz, shift=rng.uniform())
    return dict(f=f, lipschitz=lipschitz, eps=eps)


LATE_CORNER = dict(f=oracle(zigzag, slope=1, period=0.6, shift=0), lipschitz=1.0, eps=0.101)
"""It turns at 0.9, so a grid that stops one step short of 1 carries the wrong slope to the end."""


def large_network(rng: Rng, size: int) -> Case:
    """The units lean the same way once their signs are counted, so that the sum is far from zero.

    They agree so well that a single random draw meets the bound. In the third case, the units with the largest weights
    are silent on most points. In the fourth, one unit has most of the weight, and so is drawn many times.
    """
    n, units, d = 30, 100 + 20 * size, 5 * size
    a = rng.choice([-1, 1], units) * rng.uniform(0.2, 1, units)
    W = np.sign(a)[:, None] * (3 * rng.normal(size=d) + rng.normal(size=(units, d))) / d**0.5
    H = 0.8 * np.tanh(rng.normal(size=(n, d)) @ W.T + rng.normal(size=units) / 4)
    if size == 3:
        H[:20, np.abs(a).argsort()[-16:]] = 0
    if size == 4:
        a[a.argmin()] = -2 * norm(a, 1)
    return dict(H=H, a=a, m=4 + 4 * size)


ONE_UNIT = dict(H=np.array([[1.0, 1], [1, -1]]), a=np.ones(2), m=1)
"""Either unit will do, but only one may be kept."""


def tight_network(rng: Rng, size: int) -> Case:
    """Saturated units that agree on only two points, so that one random draw misses the bound one time in three."""
    a, H = rng.choice([-1, 1], 80) * rng.uniform(0.2, 1, 80), rng.choice([-1.0, 1], (30, 80))
    H[:2] = np.sign(a)
    return dict(H=H, a=a, m=36)


def switch_apart(layers: Layers) -> bool:
    """No two units past the first layer switch in the same cell of a grid. It has a prime number of cells, so that no
    kink lies between two of them."""
    h, switches = np.linspace(0, 1, 1032)[:, None], []
    for W, b in layers[:-1]:
        h = np.maximum(h @ W.T + b, 0)
        switches.append(np.diff(h > 0, axis=0).sum(axis=1))
    return bool(np.max(sum(switches[1:])) <= 1)


def whole_network(rng: Rng, size: int) -> Case:
    """Each layer's biases have a denominator of their own, a power of 2, so that two layers hardly ever share a kink.

    Slopes are small and whole, and so kinks that differ lie well apart. A network is drawn again if two later units
    switch together, as rounding could split their kink in two.
    """
    W = rng.choice([-4.0, -3, -2, 2, 3, 4], (4, 1))
    layers = [(W, -np.round(4 * W[:, 0] * rng.uniform(-0.1, 1.1, 4)) / 4)]
    for out, offset in [(4, 1 / 32), (4, 1 / 256)][: size % 3] + [(1, 0)]:
        layers.append((rng.choice([-2.0, -1, 1, 2], (out, 4)), rng.integers(-4, 4, out) / 4 + offset))
    return dict(layers=layers) if switch_apart(layers) else whole_network(rng, size)


def shallow(slopes: list[float], biases: list[float], weights: list[float]) -> Case:
    return dict(
        layers=[(np.array([slopes], float).T, np.array(biases, float)), (np.array([weights], float), np.zeros(1))]
    )


AROUND_THE_STEP = shallow([1], [0], [2]) | dict(X=np.array([[-1], [0], [0.001], [1]]), activation="step")
ONE_POINT = shallow([1, -2], [0, 3], [2, 1]) | dict(X=np.array([[0.5]]), activation="relu")
SHARED_KINKS = dict(
    layers=[
        (np.array([[5.0], [-11]]), np.array([-1.0, 5])),
        (np.array([[2.0, -1], [6, -3], [10, -5], [14, -7]]), np.array([-0.5, -1.5, -2.5, -3.5])),
        (np.ones((1, 4)), np.zeros(1)),
    ]
)
"""Several units switch at the same points, which rounding tells apart."""
STACKED_KINKS = dict(
    layers=[
        (np.array([[2.0], [4]]), np.array([-1.0, -1])),
        (np.array([[1.0, 1], [1, 0], [0, -1]]), np.array([-1.0, 0, 2])),
        (np.array([[1.0, 2, 1]]), np.zeros(1)),
    ]
)
"""Both layers switch at exactly 1/2, and one unit of the second sits at zero until then."""


def deep_chain(rng: Rng, size: int) -> Case:
    """Each row of a ReLU layer has one sign and the input is positive, so no unit is near its kink.

    The eighth chain is so deep that its gradient falls to about 3e-13. Its matrices stretch all directions alike, so
    that this figure, and with it the harm that a guard in the logarithm does, hardly varies.
    """
    activation, skip = ("sigmoid", "relu")[size % 2], size % 4 > 1
    d, depth = 4 + size % 3, 21 if size == 8 else 1 + 2 * size
    if activation == "relu":
        signs = [rng.permutation(np.resize([1, -1], d))[:, None] for _ in range(depth)]
        weights = [sign * rng.uniform(0.1, 2, (d, d)) / d for sign in signs]
    else:
        stretch = (1.03, 1.03) if size == 8 else (0.5, 1.5)
        weights = [with_spectrum(rng, d, d, rng.uniform(*stretch, d)) for _ in range(depth)]
    return dict(weights=weights, x=rng.uniform(0.2, 1, d), activation=activation, skip=skip)


def short_chain(rng: Rng, size: int) -> Case:
    """Its sigmoid layers are so few that a guard in the logarithm does no harm."""
    case = deep_chain(rng, 2 * size)
    return case | dict(weights=case["weights"][: 2 + size])


def noisy_classes(rng: Rng, size: int) -> Case:
    """The truth is linear for an even size, so that the hidden units can only overfit."""
    n, d = 16 + 4 * size, 3
    X = rng.normal(size=(2 * n, d))
    y = np.sign(X[:, 0] + 2 * (size % 2) * np.sin(2 * X[:, 1]) + rng.logistic(size=2 * n))
    W0, steps = rng.normal(size=(4 + size, d)), (15, 30, 45, LONG)[size % 4 - 1]
    return dict(train=(X[:n], y[:n]), validation=(X[n:], y[n:]), W0=W0, step=rng.uniform(0.2, 0.3), steps=steps)


TURNING = [noisy_classes(np.random.default_rng(seed), 1) | dict(steps=20) for seed in (57, 73)]
"""In the first, the validation loss is least halfway. In the second, it rises before it falls."""
OUTLIER = TURNING[0] | dict(validation=(np.array([[1.0, 0, 0], [0, 1, 1], [0, 8, 0]]), np.array([1.0, 1, -1])))
"""One validation point lies far on the wrong side, where the loss grows linearly."""
LONG_STEPS = noisy_classes(np.random.default_rng(9), 1) | dict(step=1.5, steps=10)
"""The loss still falls at every update, but it shows in each output whether the weights move together or in turn."""


@problem(points=2, inputs=random_network, examples=[AROUND_THE_STEP, ONE_POINT], cases=8)
def network(layers: Layers, X: Matrix, activation: str) -> Vector:
    r"""Return the network's outputs, of shape $(n,)$, on the rows of $X$. The `activation` is one of

    - `"step"`: 1 where $z > 0$, and 0 where $z \le 0$
    - `"sigmoid"`: $1 / (1 + e^{-z})$
    - `"tanh"`: $\tanh z$
    - `"relu"`: $\max(z, 0)$

    The biases matter: without them a tanh network is an odd function and a ReLU network scales with its input, so
    that neither could approximate even the constant 1 near the origin.
    """


@network.check(points=1, cases=2)
def needs_biases(network: Answer, layers: Layers, X: Matrix) -> None:
    """Without biases, a tanh network is odd and a ReLU network is homogeneous."""
    bare = [(W, 0 * b) for W, b in layers]
    outputs = network(bare, X, "tanh")
    assert outputs.any(), "The outputs should not all be zero."
    close(network(bare, -X, "tanh"), -outputs, what="With tanh, f(-x), which should be -f(x),")
    close(network(bare, 3 * X, "relu"), 3 * network(bare, X, "relu"), what="With ReLU, f(3x), which should be 3 f(x),")


@problem(points={"parameters": 1, "multiplications": 1}, inputs=architecture)
def network_cost(widths: Indices, n: int) -> tuple[int, int]:
    r"""A network has `widths[0]` inputs, hidden layers of the sizes `widths[1:]`, and then one output. Return its
    number of parameters, biases included, and the number of multiplications in its matrix products on $n$ points.

    A plain product of an $(a, b)$ and a $(b, c)$ matrix takes $abc$ multiplications. The cost of a point is about one
    multiplication for each parameter: it grows linearly with depth, but quadratically with width.
    """


@problem(inputs=truth_table, examples=[dict(table=np.array([0, 1, 1, 0]))], cases=5)
def boolean_circuit(table: Indices) -> Layers:
    r"""Return a network with one hidden layer of at most $2^d$ `"step"` units that computes a Boolean function of
    $d \ge 2$ inputs. On $x \in \{0, 1\}^d$, its output must be within $10^{-3}$ of `table[i]`, where $x$ holds the
    binary digits of $i$, the most significant first. `table` has $2^d$ entries, with some 0s and some 1s.

    The table `[0, 1, 1, 0]` is XOR, which no single threshold unit computes. One hidden layer computes everything.
    """


@boolean_circuit.check(points=3)
def computes_the_table(got: Layers, network: Answer, table: Indices) -> None:
    """It is small enough, and right on every input."""
    d = len(table).bit_length() - 1
    require_size(got, d, len(table))
    require_table(network, got, cube(d), table)


@problem(inputs=lambda rng, size: dict(d=2 * size + int(rng.integers(2))), cases=4)
def parity_circuit(d: int) -> Layers:
    r"""Return a network with one hidden layer of at most $d$ `"step"` units whose output on $x \in \{0, 1\}^d$ is
    1 if $x$ has an odd number of ones, and 0 if not, to within $10^{-3}$. Here $d \ge 2$.

    A unit for each such $x$ would make $2^{d-1}$ units. Threshold units can count, and that is far cheaper.
    """


@parity_circuit.check(points=3)
def computes_parity(got: Layers, network: Answer, d: int) -> None:
    """It is small enough, and right on every input."""
    require_size(got, d, d)
    X = cube(d)
    require_table(network, got, X, X.sum(axis=1) % 2)


@problem(inputs=lipschitz_function, cases=4)
def approximate(f: Function, lipschitz: float, eps: float) -> Layers:
    r"""Return a network with one input and one hidden layer of at most $\lceil L/\varepsilon \rceil + 2$ `"relu"`
    units that is within `eps` of $f$ everywhere on $[0, 1]$, where $|f(s) - f(t)| \le L|s - t|$ for $L$ = `lipschitz`.

    `f` takes a number or an array of numbers, and you may call it 10,000 times. This is universal approximation, by
    construction. A grid like this one in $d$ dimensions would have $(L/\varepsilon)^d$ cells.
    """


@approximate.check(points=2)
def is_within_eps(got: Layers, network: Answer, f: Function, lipschitz: float, eps: float) -> None:
    """It is small enough, and within eps of f on a fine grid and at each of its own kinks."""
    require_size(got, 1, ceil(lipschitz / eps) + 2)
    slopes, biases = got[0][0][:, 0], got[0][1]
    x = np.append(np.linspace(0, 1, 1001), np.clip(-biases[slopes != 0] / slopes[slopes != 0], 0, 1))
    at_most(np.abs(network(got, x[:, None], "relu") - f(x)).max(), eps, "The largest error")


@approximate.check(points=1, inputs=steep_function, examples=[LATE_CORNER], cases=2)
def follows_steep_teeth(got: Layers, network: Answer, f: Function, lipschitz: float, eps: float) -> None:
    """It is so too for a function that needs its whole Lipschitz constant everywhere."""
    is_within_eps(got, network, f, lipschitz, eps)


@approximate.plot
def approximation(ax: Any, approximate: Answer, network: Answer, f: Function, lipschitz: float) -> None:
    """Even for a generous tolerance, the network has to stay in the band around the function."""
    x = np.linspace(0, 1, 400)
    ax.plot(x, network(approximate(f, lipschitz, GENEROUS), x[:, None], "relu"), label="your network")
    ax.set(xlabel="$x$", ylabel="value")
    ax.legend()


@approximate.theory
def band(ax: Any, f: Function) -> None:
    x = np.linspace(0, 1, 400)
    ax.fill_between(x, f(x) - GENEROUS, f(x) + GENEROUS, color="k", alpha=0.1, label=r"theory: within $\varepsilon$")
    ax.plot(x, f(x), "k", label="$f$")


@problem(inputs=large_network, examples=[ONE_UNIT], cases=4)
def barron_prune(H: Matrix, a: Vector, m: int) -> Vector:
    r"""A very wide hidden layer takes the values $H$, of shape $(n, K)$, on $n$ points, with every $|H_{ik}| \le 1$.
    Its output weights are $a$. Return any new weights $c$, of shape $(K,)$, with at most $m$ entries that are not
    zero, such that $\frac1n \|Hc - Ha\|^2 \le \|a\|_1^2 / m$.

    Such weights exist: write $Ha$ as the mean of a random column, signed and scaled, and average $m$ independent
    draws. That meets the bound on average, so one try may miss it. This is Barron's rate. It does not depend on the
    dimension of the input, but it does need a bound on $\|a\|_1$, which smoothness alone does not give.
    """


@barron_prune.check(points=2)
def meets_barrons_rate(got: Vector, H: Matrix, a: Vector, m: int) -> None:
    """It keeps at most m units, and its squared error is within the bound."""
    assert got.shape == a.shape, f"The result should have shape {a.shape}, but has {got.shape}."
    assert np.count_nonzero(got) <= m, f"It keeps {np.count_nonzero(got)} units, but may keep at most {m}."
    at_most(np.mean((H @ (got - a)) ** 2), norm(a, 1) ** 2 / m, "The mean squared error")


@barron_prune.check(points=1, inputs=tight_network, cases=30)
def meets_it_every_time(got: Vector, H: Matrix, a: Vector, m: int) -> None:
    """It does so every time, also where the average draw only just meets the bound."""
    meets_barrons_rate(got, H, a, m)


@barron_prune.plot
def barrons_rate(ax: Any, barron_prune: Answer, H: Matrix, a: Vector) -> None:
    """The squared error falls at least as fast as one over the number of units kept."""
    kept = np.array([1, 2, 3, 5, 8, 12, 18, 25])
    ax.loglog(kept, [np.mean((H @ (barron_prune(H, a, int(m)) - a)) ** 2) for m in kept], "o-", label="your error")
    ax.set(xlabel="units kept, $m$", ylabel="mean squared error")
    ax.legend()


@barron_prune.theory
def barrons_bound(ax: Any, a: Vector) -> None:
    kept = np.array([1, 25])
    ax.loglog(kept, norm(a, 1) ** 2 / kept, "k:", label=r"theory: at most $\|a\|_1^2/m$")


@problem(
    inputs=lambda rng, size: dict(k=int(rng.integers(2, 10))), examples=[dict(k=k) for k in (1, 2, 3, 10)], cases=2
)
def tent_network(k: int) -> Layers:
    r"""The tent map is $T(x) = 2\min(x, 1 - x)$. Return a `"relu"` network with one input and at most $2k$ hidden
    units in all, in any number of layers, that computes $T$ composed with itself $k \ge 1$ times, on $[0, 1]$.

    Each further layer folds the interval again, and so doubles the number of teeth.
    """


@tent_network.check(points=3)
def is_a_sawtooth(got: Layers, network: Answer, k: int, rng: Rng) -> None:
    """It is small enough, and right at every corner and at random points."""
    require_size(got, 1, 2 * k, shallow=False)
    x = np.append(np.linspace(0, 1, 2**k + 1), rng.random(200))
    close(network(got, x[:, None], "relu"), np.arccos(np.cos(2**k * np.pi * x)) / np.pi, what="The network's output")


@problem(
    points=3,
    inputs=whole_network,
    examples=[
        shallow([2, -2, 4, 1], [-1, 1, -1, -2], [1, -1, 1, 1]),
        shallow([1, 2, 0, -1], [0, -2, 1, 0], [1, 1, 3, 2]),
        shallow([2**19] * 3, [-157_286, -157_287, -157_288], [1, -2, 1]),
        shallow([2**19, 1], [0, -0.5], [1, 1]),
        SHARED_KINKS,
        STACKED_KINKS,
    ],
    float64=True,
    builds_on=[network],
)
def linear_pieces(layers: Layers) -> int:
    r"""Return the number of linear pieces of a `"relu"` network with one input, on $[0, 1]$: one more than the
    number of points strictly between 0 and 1 at which its slope changes.

    Every weight is a whole number, so every slope is too. A piece may be as short as $10^{-6}$, so follow the kinks
    from layer to layer, in float64. Kinks may coincide, cancel, or be hidden by a later layer.

    One hidden layer of $m$ units has at most $m + 1$ pieces. It takes $2^k - 1$ units to match the $2k$ of
    `tent_network`: depth can be exponentially cheaper than width.
    """


@linear_pieces.check(points=1, inputs=lambda rng, size: dict(k=3 * size + int(rng.integers(3))), cases=2)
def depth_doubles(linear_pieces: Answer, tent_network: Answer, k: int) -> None:
    """The k-fold tent network has 2^k pieces."""
    pieces = linear_pieces(tent_network(k))
    assert pieces == 2**k, f"For k = {k} there are {2**k} pieces, but you count {pieces}."


@linear_pieces.plot
def depth_against_width(ax: Any, linear_pieces: Answer, tent_network: Answer) -> None:
    """With the same number of units, a deep network can have exponentially more pieces than any shallow one."""
    depths = np.arange(1, 9)
    ax.semilogy(
        2 * depths, [linear_pieces(tent_network(int(k))) for k in depths], "o", label="your count, tent network"
    )
    ax.set(xlabel="hidden units", ylabel="linear pieces")
    ax.legend()


@linear_pieces.theory
def most_pieces(ax: Any) -> None:
    depths = np.arange(1, 9)
    ax.semilogy(2 * depths, 2**depths, "k:", label="theory: $2^k$")
    ax.semilogy(2 * depths, 2 * depths + 1, "k--", label="theory: the most for one hidden layer")


@problem(points=3, inputs=deep_chain, cases=8, floor=1)
def gradient_profile(weights: list[Matrix], x: Vector, activation: str, skip: bool) -> Vector:
    r"""`weights` is a list of $L$ square matrices. Let $h_0 = x$ and $h_l = \sigma(W_l h_{l-1})$, or, if `skip` is
    true, $h_l = h_{l-1} + \sigma(W_l h_{l-1})$. The activation $\sigma$ is `"sigmoid"` or `"relu"`. The output $f$ is
    the sum of the entries of $h_L$. Return $\ln \|\partial f / \partial h_l\|$ for $l = 0, \dots, L$, in that order.

    No unit is at the kink of a ReLU. No gradient is zero, but a norm may be as small as about $10^{-13}$, so add
    nothing to it before you take its logarithm. A sigmoid's slope is at most $1/4$, so unless the weights are large the
    gradient shrinks exponentially on its way back. A ReLU passes it or stops it, and a skip gives it a way around.
    """


@gradient_profile.check(points=1, inputs=short_chain, cases=2)
def skips_save_the_gradient(gradient_profile: Answer, weights: list[Matrix], x: Vector) -> None:
    """A sigmoid layer multiplies the gradient's norm by at most |W|/4, and with a skip by at least 1 - |W|/4."""
    gains = np.array([norm(W, 2) / 4 for W in weights])
    plain, skipping = (gradient_profile(weights, x, "sigmoid", skip) for skip in (False, True))
    assert len(plain) == len(skipping) == len(weights) + 1, "There should be one value more than there are layers."
    at_most(np.max(np.exp(-np.diff(plain)) / gains), 1, "Without skips, a layer's factor over its upper bound")
    at_least(np.min(np.exp(-np.diff(skipping)) / (1 - gains)), 1, "With skips, a layer's factor over its lower bound")


@gradient_profile.plot
def vanishing_gradients(ax: Any, gradient_profile: Answer, rng: Rng) -> None:
    """The gradient through 20 layers, each an orthogonal matrix times √2. It enters on the right."""
    d, depth = STACK
    weights, x = [with_spectrum(rng, d, d, np.full(d, 2**0.5)) for _ in range(depth)], rng.normal(size=d)
    for activation, skip in ("sigmoid", False), ("relu", False), ("sigmoid", True):
        ax.plot(
            gradient_profile(weights, x, activation, skip), "o-", ms=3, label=f"your {activation}{' + skips' * skip}"
        )
    ax.set(xlabel="layer $l$", ylabel=r"$\ln \|\partial f / \partial h_l\|$")
    ax.legend()


@gradient_profile.theory
def sigmoid_bound(ax: Any) -> None:
    d, depth = STACK
    ax.plot(np.log(d) / 2 + np.arange(depth, -1, -1) * np.log(2**0.5 / 4), "k:", label="theory: the most for a sigmoid")


@problem(
    points={"training losses": 2, "validation losses": 1, "outputs": 1},
    inputs=noisy_classes,
    examples=[*TURNING, OUTLIER, LONG_STEPS],
    cases=4,
    float64=True,
)
def early_stopping(
    train: tuple[Matrix, Vector], validation: tuple[Matrix, Vector], W0: Matrix, step: float, steps: int
) -> tuple[Vector, Vector, Vector]:
    r"""Train the skip network $f(x) = \langle w, x\rangle + \langle v, \tanh(Wx)\rangle$ on the mean of
    $\ln(1 + e^{-y f(x)})$, by full-batch gradient descent with the given `step`, in float64. `train` and `validation`
    are each a pair `(X, y)`, with labels $\pm 1$. Start at $w = 0$, $v = 0$ and $W$ = `W0`.

    1. Make `steps` updates of $w$ alone. This is logistic regression.
    2. Make `steps` more updates, each of which moves $w$, $v$ and $W$ together.

    Return the training losses and the validation losses, each of shape `(steps + 1,)`, at the start of stage 2 and
    after each of its updates. The third output is $f$ on the validation points, for the one of those networks with
    the least validation loss.

    With a small step, the training loss can only improve on logistic regression. The network kept is no worse on the
    validation set either, as the start is a candidate. No such promise holds for the last network, or on test data.
    """


@early_stopping.check(points=1)
def never_worse(got: tuple[Vector, Vector, Vector], validation: tuple[Matrix, Vector], steps: int) -> None:
    """The training loss keeps falling, and the network kept has the least validation loss."""
    (on_train, on_validation, outputs), y = got, validation[1]
    assert len(on_train) == steps + 1, f"There should be {steps + 1} training losses, not {len(on_train)}."
    assert outputs.shape == y.shape, f"The outputs should have shape {y.shape}, but have {outputs.shape}."
    assert (np.diff(on_train) < 0).all(), "With a step this small, each update should lower the training loss."
    kept = np.logaddexp(0, -y * outputs).mean()
    close(kept, on_validation.min(), what="The loss of the outputs, against your least validation loss,")


@early_stopping.plot
def overfitting(ax: Any, early_stopping: Answer, rng: Rng) -> None:
    """Starting from logistic regression, the training loss only falls. The validation loss need not."""
    on_train, on_validation, _ = early_stopping(**noisy_classes(rng, 9) | dict(steps=2000))
    ax.plot(on_train, label="your training loss")
    ax.plot(on_validation, label="your validation loss")
    ax.plot(on_validation.argmin(), on_validation.min(), "ko", label="the network kept")
    ax.axhline(on_validation[0], color="grey", ls=":", label="your validation loss at the start")
    ax.set(xlabel="updates in stage 2", ylabel="logistic loss")
    ax.legend()
