r"""Training a deep network.

This set builds a network from its parts: the forward pass, backpropagation and the Adam optimizer. It shows why
deep stacks of sigmoids are hard to train, then trains a ReLU network on two spirals, which no linear classifier
can tell apart, and ends with the same network as a torch module. Use numpy or torch, in float32 or float64.

Throughout, `layers` is a list of pairs $(W, b)$, first layer first, with $W$ of shape (out, in) and $b$ of shape
(out,). A layer takes a vector $h$ to $Wh + b$. ReLU follows each layer but the last, which has one output $f(x)$.
$X$ has shape $(n, d)$ with one sample in each row, and $y$ has shape $(n,)$ with labels $\pm 1$. Arrays reach you
as numpy arrays.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from grader import Answer, Case, Limits, Matrix, Rng, Settings, Vector, oracle, problem
from grader.checks import at_most, close, converges, within

from ._runs import LONG

settings = Settings(requires=["torch"], limits=Limits(seconds=60))  # one check trains four networks

Layers = list[tuple[Matrix, Vector]]

MOST_ERROR = 0.2
TRIES = 3


def widths_of(size: int) -> list[int]:
    """From the input to the output. One network has square layers, and one has no hidden layer."""
    return ([2, 3, 1], [3, 4, 5, 1], [3, 1], [4, 4, 4, 1], [2, 6, 4, 5, 1], [5, 7, 6, 4, 1])[size % 6 - 1]


def network(rng: Rng, size: int) -> Case:
    """The third X is square."""
    widths = widths_of(size)
    n = widths[0] if size == 3 else size + 6
    layers = [(rng.normal(0, 1.5 / d**0.5, (m, d)), rng.normal(0.1, 0.4, m)) for d, m in pairwise(widths)]
    return dict(layers=layers, X=rng.normal(size=(n, widths[0])))


def with_skip(rng: Rng, size: int) -> Case:
    """The fourth biases and the fifth skip are zero, as they often are before training."""
    case = network(rng, size)
    if size == 4:
        case["layers"] = [(W, np.zeros_like(b)) for W, b in case["layers"]]
    skip = rng.normal(size=case["X"].shape[1]) * (size != 5)
    return case | dict(skip=None if size % 3 == 1 else skip)


def off_the_kinks(rng: Rng, size: int) -> Case:
    """Each bias is an odd multiple of half the unit that W h comes in, so W h + b is never 0, even in float32.

    The fourth network has large hidden values and small last weights, so its gradient is large.
    """
    widths, unit = widths_of(size), 1 / 2
    layers = []
    for d, m in pairwise(widths):
        unit /= 8
        odd = 2 * np.floor(rng.uniform(-0.1, 0.3, m) / unit) + 1
        layers.append((rng.choice([-3, -2, -1, 1, 2, 3], (m, d)) / 4, odd * unit))
    if size == 4:
        (W, b), (last, bias) = layers[-2:]
        layers[-2:] = (64 * W, 64 * b), (last / 64, bias)
    y = rng.permutation(np.resize([1.0, -1.0], size + 6))
    return dict(layers=layers, X=rng.integers(-3, 4, (len(y), widths[0])) / 2, y=y)


BOTTLENECK = dict(
    layers=[
        (np.array([[1.0, -2.0]]), np.array([0.5])),
        (np.array([[2.0], [-1.0]]), np.array([0.25, 1.75])),
        (np.array([[-2.0, 1.0]]), np.array([0.25])),
    ],
    X=np.array([[0.5, 0.25], [-1.0, 0.5], [2.0, -1.0]]),
)
"""A hidden layer has a single unit, which is off for the second sample."""
CONFIDENTLY_WRONG = BOTTLENECK | dict(y=np.array([1.0, -1.0, 1.0]))
"""The last sample has the output -18.25, at which float32 still holds the sigmoid, but a clamp at 1e-7 does not."""
STEEP = CONFIDENTLY_WRONG | dict(
    layers=[(np.array([[64.0, -128]]), np.array([32.0])), (np.array([[-1 / 64]]), np.array([0.25]))]
)
"""Its gradient is near 100. That of a drawn network is large only as a rule."""


def bowl_gradient(w: Vector, curvature: Matrix, bottom: Vector) -> Vector:
    return curvature @ (w - bottom)


def fading_gradient(w: Vector, scales: Vector) -> Vector:
    return -scales * np.exp(-w)


def constant_gradient(w: Vector, slopes: Vector) -> Vector:
    return slopes


def hinge_gradient(w: Vector, edges: Vector) -> Vector:
    return np.where(w < edges, -1.0, 0.0)


COASTING = dict(grad=oracle(hinge_gradient, edges=np.array([0.125, 0.625])), w0=np.zeros(2), step=0.25, steps=6)
"""Each entry steps well past its edge, where its gradient is zero, and momentum carries it on."""


def objective(rng: Rng, size: int) -> Case:
    """Short runs on a quadratic, and a long one whose gradient fades, so that the memory of each moment shows."""
    d, steps = size + 1, (1, 2, 0, 5, 15, LONG)[size % 6 - 1]
    w0, offset = rng.normal(0, 0.2, d), rng.choice([-1, 1], d) * rng.uniform(1, 2, d)
    if steps < LONG:
        curvature = (np.diag(rng.uniform(2, 6, d)) + 0.5 / d) * (100 if size == 5 else 1)
        grad = oracle(bowl_gradient, curvature=curvature, bottom=w0 + offset)
    else:
        grad = oracle(fading_gradient, scales=rng.uniform(0.5, 5, d))
    return dict(grad=grad, w0=w0, step=rng.uniform(0.1, 0.3), steps=steps)


def nearly_flat(rng: Rng, size: int) -> Case:
    """In the second case the whole gradient is tiny, so that the run looks as if it had settled."""
    slopes = np.array([0, 1e-8, -1e-7, 1e-6, -1e-4] if size == 1 else [0, 1e-8, -1e-8, 2e-8, -3e-8])
    slopes *= rng.uniform(1, 2, 5)
    grad = oracle(constant_gradient, slopes=slopes)
    return dict(grad=grad, w0=np.zeros(5), step=rng.uniform(0.1, 0.3), steps=1, slopes=slopes)


def chain(rng: Rng, size: int) -> Case:
    return dict(x=(-1) ** size * rng.uniform(1.5 * size - 1, 1.5 * size + 1), depth=(1, 2, 3, 8, 40, 25)[size % 6 - 1])


def spirals(rng: Rng, n: int, angle: float) -> tuple[Matrix, Vector]:
    y, t = rng.choice([1.0, -1.0], n), np.sqrt(rng.uniform(0.04, 1, n))
    turn = 2.5 * np.pi * t + angle
    return 2 * ((y * t)[:, None] * np.column_stack([np.cos(turn), np.sin(turn)]) + rng.normal(0, 0.03, (n, 2))), y


def four_rotations(rng: Rng, size: int) -> Case:
    """Each task is (X, y, widths, held-out X, held-out y). Remembered weights can suit one rotation, not four."""
    start = rng.uniform(0, 2 * np.pi)
    tasks = []
    for quarter, depth in enumerate((3, 4, 3, 3)):
        angle = start + quarter * np.pi / 2
        widths = rng.choice(np.arange(32, 45), depth, replace=False).tolist()
        tasks.append((*spirals(rng, 200, angle), widths, *spirals(rng, 1000, angle)))
    return dict(zip(("X", "y", "widths"), tasks[0]), tasks=tasks)


@problem(points=2, inputs=network, examples=[BOTTLENECK], floor=0.01)
def forward(layers: Layers, X: Matrix) -> Vector:
    r"""Return the outputs $f(x_1), \dots, f(x_n)$ of the network, of shape $(n,)$.

    There may be any number of layers, one included. Without the ReLUs they would collapse into one affine map.
    """


@forward.check(points=1, cases=2)
def rescaling(forward: Answer, expected: Vector, layers: Layers, X: Matrix) -> None:
    """Scaling one layer up and the next one down changes nothing, as ReLU is homogeneous."""
    (W1, b1), (W2, b2), *rest = layers
    rescaled = [(5 * W1, 5 * b1), (W2 / 5, b2), *rest]
    close(forward(rescaled, X), expected, floor=0.01, what="The output of the rescaled network")


@problem(points=4, inputs=off_the_kinks, examples=[CONFIDENTLY_WRONG, STEEP], floor=0.01, builds_on=[forward])
def backprop(layers: Layers, X: Matrix, y: Vector) -> Layers:
    r"""Return the gradient of the mean logistic loss $\frac1n \sum_i \ln(1 + e^{-y_i f(x_i)})$ as a list of pairs
    $(\partial W, \partial b)$, in the order and with the shapes of `layers`.

    No input of a ReLU is exactly 0. The chain rule, run from the output backwards, gives every derivative for about
    the price of two more forward passes. Try it by hand before you turn to autograd.
    """


@problem(points=3, inputs=objective, examples=[COASTING])
def adam(grad: Callable[[Vector], Vector], w0: Vector, step: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` $\ge 0$ updates of Adam from the vector `w0`. `grad(w)` takes an array or a tensor,
    and returns the gradient $g$ at $w$ as an array.

    Start from $m = v = 0$. For $t = 1, 2, \dots$, entry by entry,
    $$m \leftarrow 0.9\,m + 0.1\,g, \qquad v \leftarrow 0.999\,v + 0.001\,g^2, \qquad
    w \leftarrow w - \text{step} \cdot \frac{\hat m}{\sqrt{\hat v} + 10^{-8}},$$
    where $\hat m = m / (1 - 0.9^t)$ and $\hat v = v / (1 - 0.999^t)$ correct the bias of starting from zero. The
    common variant that folds both corrections into the step size, and adds $10^{-8}$ to $\sqrt v$, is right too.
    Either way each entry moves by about `step`, whatever the scale of its gradient.
    """


@adam.check(points=1, inputs=nearly_flat, cases=2)
def epsilon(got: Vector, step: float, slopes: Vector) -> None:
    """Where the gradient is tiny or zero, the constant 1e-8 damps the step."""
    plain, folded = (-step * slopes / (np.abs(slopes) + eps) for eps in (1e-8, 1e-8 / 0.001**0.5))
    if got.shape != folded.shape or not np.allclose(got, folded, rtol=1e-3):
        close(got, plain, what=f"The first step, for the gradient {slopes},")


@problem(points=2, inputs=chain, examples=[dict(x=-10.0, depth=2), dict(x=10.0, depth=1)], tolerance=1e-2)
def sigmoid_chain_slope(x: float, depth: int) -> float:
    r"""Return the derivative at the number $x \in [-10, 10]$ of $\sigma \circ \dots \circ \sigma$, the composition
    of `depth` $\ge 1$ copies of $\sigma(z) = 1 / (1 + e^{-z})$.

    Its relative error must be below 1%, however small it is. And it is small: $\sigma' \le 1/4$, so the
    gradient that reaches the first layers of a deep sigmoid network all but vanishes.
    """


@sigmoid_chain_slope.check(points=1, cases=2)
def vanishes(sigmoid_chain_slope: Answer, x: float) -> None:
    """It is at most 4^-depth, and falls by the slope of the sigmoid at its fixed point with each layer."""
    depths = (10, 20, 30)
    slopes = [sigmoid_chain_slope(x, depth) for depth in depths]
    at_most(slopes[0], 4.0**-10, "The slope at depth 10")
    converges(depths, slopes, ratio=0.2247, slack=0.01, exactly=True, what="The slope")


@problem(inputs=four_rotations, cases=1, builds_on=[forward, backprop, adam])
def train(X: Matrix, y: Vector, widths: list[int]) -> Layers:
    r"""Return the `layers` of a network trained, in any way, so that the sign of $f(x)$ predicts the label. Its
    hidden layers have the given `widths`, each at least 16, so there are `len(widths) + 1` layers.

    $X$ holds 200 points of two interleaved spirals in the plane, within about 2 of the origin. At each of four
    rotations of the spirals, 90° apart from a random start, you get a new sample and your network must classify at
    least 80% of held-out points correctly. A run that falls short is tried up to twice more, with the widths in
    another order. The runs have 60 seconds of CPU time between them, and a few hundred steps are enough.

    The loss is far from convex, and the network has many more weights than samples. Yet descent from a random start
    of the right scale finds weights that fit, and that generalize.
    """


@train.check(points=5)
def generalizes(train: Answer, forward: Answer, tasks: list[Any]) -> None:
    """It returns layers of the given widths that classify 80% of held-out points, at four rotations."""
    for quarter, (X, y, given, held_X, held_y) in enumerate(tasks):
        for turn in range(TRIES):
            widths = given[turn:] + given[:turn]  # so that an answer which fixes its seed gets a new start too
            wanted = [((m, d), (m,)) for d, m in pairwise([2, *widths, 1])]
            layers = train(X, y, widths)
            shapes = [(W.shape, b.shape) for W, b in layers]
            assert shapes == wanted, f"For widths {widths} the shapes should be {wanted}, but are {shapes}."
            assert all(np.isfinite(part).all() for layer in layers for part in layer), "Some weights are infinite."
            if (error := np.mean(held_y * forward(layers, held_X) <= 0)) <= MOST_ERROR:
                break
        assert error <= MOST_ERROR or np.ptp(layers[0][0], axis=0).any(), "The first layer's units are all the same."
        task = f"rotation {quarter + 1} of 4, with widths {widths}"
        advice = "Print the training loss as you go, to see whether the fit or the weights that you return fall short."
        within(error, MOST_ERROR, f"Held-out accuracy is {1 - error:.1%} at {task}, but must reach 80%. {advice}")


@train.plot
def boundary(ax: Any, got: Layers, forward: Answer, X: Matrix, y: Vector, tasks: list[Any]) -> None:
    """Your network's decision boundary should wind between the two spirals."""
    axis = np.linspace(-2.4, 2.4, 120)
    outputs = forward(got, np.dstack(np.meshgrid(axis, axis)).reshape(-1, 2)).reshape(len(axis), -1)
    ax.contourf(axis, axis, np.sign(outputs), [-2, 0, 2], colors=["C0", "C1"], alpha=0.15)
    ax.contour(axis, axis, outputs, [0], colors="k", linewidths=1)
    ax.plot([], [], "k", linewidth=1, label="your boundary")
    held_X, held_y = tasks[0][3:]
    for label, colour in ((-1, "C0"), (1, "C1")):
        ax.plot(*held_X[held_y == label].T, ".", color=colour, markersize=2, alpha=0.5, label=f"held out, {label:+}")
        ax.plot(*X[y == label].T, "o", color=colour, markersize=4, label=f"training, {label:+}")
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


@problem(inputs=with_skip, examples=[BOTTLENECK | dict(skip=None)])
def mlp(layers: Layers, skip: Vector | None) -> Callable[[Matrix], Vector]:
    r"""Return a `torch.nn.Module` that takes a tensor $X$ of shape $(n, d)$ to the $n$ outputs of the network,
    plus `X @ skip` unless `skip`, of shape $(d,)$, is None.

    Every $W$, every $b$ and `skip` must be held as trainable parameters, in any layout, in float32 or float64. The
    tensor $X$ comes in the same precision. The skip connection gives the input a path past the hidden layers, so
    the network need only learn what a linear model misses.
    """


def require_network(module: Any, forward: Answer, layers: Layers, skip: Vector | None, X: Matrix, what: str) -> None:
    assert module.probe(is_module), "The result should be a torch.nn.Module."
    close(module(X), forward(layers, X) + (0 if skip is None else X @ skip), floor=0.01, what=what)


def is_module(module: Any) -> bool:
    import torch

    return isinstance(module, torch.nn.Module)


def change_trainable(module: Any, X: Matrix) -> int:
    """Count the numbers p that a gradient reaches, and replace each by p|p|, which does the same in every layout."""
    import torch

    trainable = [p for p in module.parameters() if p.requires_grad] if isinstance(module, torch.nn.Module) else []
    if not trainable or not (total := module(torch.tensor(X, dtype=trainable[0].dtype)).sum()).requires_grad:
        return 0
    gradients = torch.autograd.grad(total, trainable, allow_unused=True)
    reached = [p for p, gradient in zip(trainable, gradients) if gradient is not None]
    with torch.no_grad():
        for p in reached:
            p.mul_(p.abs())
    return sum(p.numel() for p in reached)


@mlp.check(points=2)
def computes(got: Any, forward: Answer, layers: Layers, skip: Vector | None, X: Matrix) -> None:
    """It is a module that computes the network."""
    require_network(got, forward, layers, skip, X, "The module's output")


@mlp.check(points=2)
def trainable(mlp: Answer, forward: Answer, layers: Layers, skip: Vector | None, X: Matrix) -> None:
    """Gradients reach all its weights, and changing its parameters changes the network to match."""
    module = mlp(layers, skip)
    reached = module.probe(change_trainable, X)
    assert reached, "No gradient reaches any parameter of a torch.nn.Module."
    wanted = sum(W.size + b.size for W, b in layers) + (0 if skip is None else skip.size)
    assert reached >= wanted, f"The network has {wanted} weights, but gradients reach only {reached} trainable ones."
    changed = [(W * np.abs(W), b * np.abs(b)) for W, b in layers]
    what = "Some weight is not a trainable parameter, or is misused: with each parameter p set to p|p|, the output"
    require_network(module, forward, changed, None if skip is None else skip * np.abs(skip), X, what)
