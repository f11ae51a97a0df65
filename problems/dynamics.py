r"""Training dynamics and implicit bias.

Nothing in plain gradient descent asks for a simple solution, and yet it finds one. This set splits each layer of a
network into a size and a direction, works out how each moves, and watches the margin grow. It then changes only
the way in which a linear model is written down, and descent prefers another kind of simplicity each time.

Arrays reach you as float64 torch tensors, so you can use autograd, and you may return tensors or arrays. $X$ has
shape $(n, d)$ with a sample in each row. `weights` lists the matrices $W_1, \dots, W_K$, each of shape (out, in),
and $W_K$ has one row. The *ReLU network* is $f(x) = W_K\, \sigma(W_{K-1} \cdots \sigma(W_1 x))$ with
$\sigma(z) = \max(z, 0)$, no biases and $K \ge 2$. Its labels are $\pm1$, and its loss is the sum
$L = \sum_i e^{-y_i f(x_i)}$. No case sits on a kink. The norm of a matrix is the Frobenius norm.
"""

from math import log
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Settings, Tensor, Vector, problem
from grader.checks import at_least, at_most, close, stationary

from ._matrices import with_spectrum
from ._runs import LONG, schedule
from ._separable import separable

settings = Settings(requires=["torch"])

Layers = list[Tensor]


def unit(array: Matrix) -> Matrix:
    return array / norm(array)


def shapes(size: int) -> list[tuple[int, int]]:
    widths = [2 + size // 2, *(4 + size // 2, 3, 5)[: 1 + size % 3], 1]
    return list(zip(widths[1:], widths))


def duration(size: int) -> int:
    return (2, 3, 0, 1, 5, LONG)[size % 6 - 1]


def off_the_kinks(V: list[Matrix], x: Vector) -> bool:
    """Whether each hidden unit is clearly on or off, and some in each layer are on."""
    for layer in V[:-1]:
        inputs = layer @ x
        if np.abs(inputs).min() < 0.003 or inputs.max() < 0.1:
            return False
        x = inputs.clip(0)
    return True


def relu_network(rng: Rng, size: int) -> Case:
    """The layers have unequal norms, which in the fourth case are below 1. The fifth gets every label right."""
    X: list[Vector] = []
    while len(X) < size + 2:
        V = [unit(rng.normal(size=shape)) for shape in shapes(size)]
        X = [x for x in rng.normal(size=(4 * size + 8, V[0].shape[1])) if off_the_kinks(V, x)][: size + 2]
    rho = rng.permutation(np.geomspace(1.2, 2, len(V))) * rng.uniform(0.95, 1.1, len(V)) * (0.4 if size == 4 else 1)
    y = rng.permutation((-1.0) ** np.arange(len(X)))
    if size == 5:  # no hidden unit is negative, so the network is positive, or negative, on every sample
        y[:] = rng.choice([-1, 1])
        V[-1] = y[0] * np.abs(V[-1])
    return dict(
        weights=[each * layer for each, layer in zip(rho, V)],
        rho=rho,
        V=V,
        X=np.array(X),
        y=y,
        **schedule(rng.uniform(0.02, 0.04) / len(X), duration(size)),
    )


def any_norms(rng: Rng, size: int) -> Case:
    """The layers of the sixth case are small, as at the start of training."""
    case = relu_network(rng, size)
    return case | dict(weights=[W * (0.03 if size == 6 else 1) for W in case["weights"]])


def any_margins(rng: Rng, size: int) -> Case:
    """The seventh case has a sample with the margin -11. Its layers are large, so that they still turn slowly."""
    case = relu_network(rng, size)
    if size != 7:
        return case
    rho, V, X, y = 100 * case["rho"], case["V"], case["X"], case["y"]
    weights, hidden = [each * layer for each, layer in zip(rho, V)], X
    for W in weights[:-1]:
        hidden = (hidden @ W.T).clip(0)
    largest = max(y * (hidden @ weights[-1][0]), key=abs)
    X, y = 11 / abs(largest) * X, -np.sign(largest) * y
    return case | dict(weights=weights, rho=rho, X=X, y=y, step=case["step"] / 1000)


def any_sizes(rng: Rng, size: int) -> Case:
    """The eighth case has two small layers, as at the start of training."""
    if size != 8:
        return any_margins(rng, size)
    case = relu_network(rng, 3)
    return dict(rho=0.03 * case["rho"], V=case["V"], X=case["X"], y=case["y"])


WELL_SEPARATED = dict(
    weights=[np.array([[2.0, 1.0], [-1.0, -3.0]]), np.array([[2.0, -2.0]])],
    X=np.array([[3.0, 2.5], [-1.5, -2.5]]),
    y=np.array([1.0, -1.0]),
    step=1e5,
    steps=3,
)
"""The loss is below 1e-7 from the start, and the steps are long enough to move the weights all the same."""
ALL_UNITS_OFF = dict(
    weights=[np.array([[2.0, 1.0], [-1.0, 3.0]]), np.array([[2.0, -2.0]])],
    X=np.array([[1.0, -0.5], [-1.0, -1.0], [-1.0, 1.0]]),
    y=np.array([1.0, 1.0, -1.0]),
)
"""Every hidden unit is clearly off for the second sample, so its margin is zero. The others are positive."""
OVERSHOOT = dict(X=np.array([[2.0, 1.0], [1.0, 1.5]]), y=np.array([1.0, -1.0]), steps=2)
"""With the steps that each problem adds, the first update raises the loss, and the second must still be made."""
OVERSHOOT_LAYERS = OVERSHOOT | dict(weights=[np.array([[1.0, 0.5], [0.5, 1.0]]), np.array([[1.0, -0.5]])])
OVERSHOOT_FACTORS = dict(
    M=np.array([[3.0, 0.0], [1.0, -1.0]]),
    seen=np.array([[1.0, 0.0], [1.0, 1.0]]),
    U=np.array([[1.0], [0.5]]),
    V=np.array([[1.0], [-0.5]]),
    step=0.75,
    steps=2,
)
"""The first update raises the loss here too."""


def aligned(rng: Rng, size: int) -> Case:
    """One sample, and layers of rank one that carry it straight to its label: no direction does better."""
    x, y = unit(rng.normal(size=3)), rng.choice([-1.0, 1.0], 1)
    chain = [x, *(unit(rng.uniform(0.5, 1, width)) for width in (4, 2)[:size]), y]
    V = [np.outer(after, before) for before, after in zip(chain, chain[1:])]
    return dict(rho=rng.uniform(0.8, 1.3, len(V)), V=V, X=x[None], y=y)


def two_classes(rng: Rng, size: int) -> Case:
    """Separable data, and a start at which every sample has live units with weights of both signs."""
    X, y, _ = separable(rng, 10, 3, 0.4, 3)
    rows = with_spectrum(rng, 3, 3, np.ones(3))
    first = unit(np.tile(np.vstack([rows, -rows]), (2, 1)) + 0.1 * rng.normal(size=(12, 3)))
    last = unit(np.repeat([1, -1], 6) * rng.uniform(0.7, 1, (1, 12)))
    return dict(weights=[first, 0.6 * last], X=X, y=y, step=0.05)


def linear_layers(rng: Rng, size: int) -> Case:
    weights = [rng.uniform(0.8, 1.3) * unit(rng.normal(size=shape)) for shape in shapes(size)]
    n = weights[0].shape[1] + (1 if size % 2 else -1)
    X, y = rng.normal(size=(n, weights[0].shape[1])), rng.normal(0, 2, n)
    return dict(weights=weights, X=X, y=y) | schedule(rng.uniform(0.2, 0.3) / float(norm(y)), duration(size))


def small_start(rng: Rng, size: int) -> Case:
    """The first gradients are so small that the run looks as if it had settled."""
    X = with_spectrum(rng, 4, 8, 2 * np.geomspace(1, 0.7, 4))
    best = unit(rng.normal(size=4) @ X)
    return dict(weights=[1e-7 * rng.normal(size=shape) for shape in [(6, 8), (1, 6)]], X=X, y=X @ best, best=best)


def wide(rng: Rng, size: int) -> Case:
    X, y = rng.normal(size=(size + 1, size + 3)), rng.choice([-1, 1], size + 1) * rng.uniform(0.5, 1.5, size + 1)
    step = rng.uniform(0.1, 0.2) * len(X) / norm(X, 2) ** 2
    return dict(X=X, y=y, scale=rng.uniform(0.4, 0.7)) | schedule(step, duration(size))


def sparse_truth(rng: Rng, size: int) -> Case:
    """Two nonzero weights among 48, on the longest columns, so that 28 samples find them quickly."""
    X, truth = with_spectrum(rng, 28, 48, np.full(28, 48**0.5)), np.zeros(48)
    truth[norm(X, axis=0).argsort()[-2:]] = rng.choice([-1, 1], 2) * rng.uniform(0.8, 1, 2)
    return dict(X=X, y=X @ truth, truth=truth)


def partly_seen(rng: Rng, size: int) -> Case:
    """One of the known entries is exactly zero."""
    n, m, rank = size + 1, size + 2, 1 + size // 2
    seen = rng.permutation(np.arange(n * m) % 3 > 0).reshape(n, m).astype(float)
    U, V = (rng.normal(size=(side, rank)) / rank**0.5 for side in (n, m))
    step = rng.uniform(0.3, 0.5) / (norm(U, 2) ** 2 + norm(V, 2) ** 2 + 2)
    M = seen * rng.normal(size=(n, m))
    M.flat[seen.argmax()] = 0
    return dict(M=M, seen=seen, U=U, V=V) | schedule(step, duration(size))


def rank_one(rng: Rng, size: int) -> Case:
    """Each row and each column hides two entries of ten. The factors are wide enough for any matrix."""
    truth = np.outer(*(rng.choice([-1, 1], (2, 10)) * rng.uniform(0.8, 1.2, (2, 10))))
    seen = (np.add.outer(rng.permutation(10), rng.permutation(10)) % 10 > 1).astype(float)
    U, V = 1e-5 * rng.normal(size=(2, 10, 10))
    return dict(M=seen * truth, seen=seen, U=U, V=V, truth=truth)


def weak_learners(rng: Rng, size: int) -> Case:
    """The best first move lowers a weight."""
    H, y = rng.uniform(-1, 1, (size + 4, size + 2)), rng.choice([-1.0, 1.0], size + 4)
    H *= -np.sign(max(y @ H, key=abs))
    return dict(H=H, y=y) | schedule(rng.uniform(0.3, 0.6), min(3 * duration(size), LONG))


QUICKLY_SEPARATED = dict(H=np.array([[0.9, 0.2], [-0.1, -0.7]]), y=np.array([1.0, -1]), step=1.3, steps=120)
"""The first round gets every sample right, and the later ones must still be made, however small the loss gets."""
TURNS_BACK = dict(H=np.array([[0.9, 0.1], [0.5, 0.05]]), y=np.array([1.0, -1]), step=1.3, steps=3)
"""The first round goes too far, and the second takes it back."""


def planted_vote(rng: Rng, size: int) -> Case:
    """Three of 40 learners have a vote with a margin of at least `gamma`, in the 1-norm."""
    vote, gamma = rng.permutation(np.append(rng.choice([-1, 1], 3) / 3, np.zeros(37))), 0.4
    H = rng.uniform(-1, 1, (400, 40))
    H = H[np.abs(H @ vote) >= gamma][:20]
    return dict(H=H, y=np.sign(H @ vote), gamma=gamma)


def tangent(velocities: list[Matrix], V: list[Matrix]) -> None:
    assert [each.shape for each in velocities] == [each.shape for each in V], "Each velocity needs its layer's shape."
    outward = [np.vdot(velocity, layer) for velocity, layer in zip(velocities, V)]
    speed = sum(float(norm(velocity)) for velocity in velocities)
    stationary(outward, max(speed, 0.1), what="The condition ⟨V, dV/dt⟩ = 0")


@problem(points=dict(sizes=1, directions=1), inputs=any_norms)
def normalize(weights: Layers) -> tuple[Vector, list[Matrix]]:
    r"""Write each nonzero $W_k$ as $\rho_k V_k$ with $\rho_k > 0$ and $\|V_k\| = 1$. Return the vector of the $\rho_k$
    and the list of the $V_k$.

    As $\sigma(cz) = c\,\sigma(z)$ for $c > 0$, the ReLU network is *homogeneous*: $f = \rho_1 \cdots \rho_K\, g$,
    where $g$ is the network with the weights $V_k$. The directions alone decide what it predicts.
    """


@problem(points=2, inputs=any_norms, examples=[ALL_UNITS_OFF], floor=0.01, builds_on=[normalize])
def normalized_margin(weights: Layers, X: Tensor, y: Tensor) -> float:
    r"""Return $\min_i y_i f(x_i) / (\|W_1\| \cdots \|W_K\|)$ for the ReLU network $f$.

    It is negative if a sample is misclassified. Scaling a layer up can lower the loss and make $y_i f(x_i)$ as
    large as you like, without changing one prediction. This margin cannot be fooled in that way.
    """


@normalized_margin.check(points=1, cases=3)
def homogeneous(normalized_margin: Answer, weights: list[Matrix], X: Matrix, y: Vector, rng: Rng) -> None:
    """Scaling the layers changes nothing, and scaling the samples scales the margin."""
    margin, scaled = normalized_margin(weights, X, y), [rng.uniform(2, 5) * W for W in weights]
    close(normalized_margin(scaled, X, y), margin, floor=0.01, what="The margin with scaled layers")
    close(normalized_margin(weights, 3 * X, y), 3 * margin, floor=0.01, what="The margin with tripled samples")


@problem(points=2, inputs=any_sizes, cases=8, floor=0.02)
def size_flow(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Vector:
    r"""The ReLU network has the weights $W_k = \rho_k V_k$, with $\|V_k\| = 1$, and they follow the gradient flow
    $dW_k/dt = -\partial L/\partial W_k$. Return the vector of the $d\rho_k/dt$ at this moment.

    Every $\rho_k^2$ changes at the same rate, so the flow conserves each $\rho_k^2 - \rho_j^2$. Once the data are
    separated that rate is positive: the sizes never come to rest.
    """


@size_flow.check(points=1, cases=3)
def conserves_differences(got: Vector, rho: Vector) -> None:
    """The squared sizes of all layers change at the same rate."""
    assert got.shape == rho.shape, f"The result should have shape {rho.shape}, but has {got.shape}."
    close(rho * got, np.full(len(rho), rho[0] * got[0]), floor=0.02, what="ρ dρ/dt, against that of the first layer,")


@problem(points=3, inputs=any_sizes, cases=8, floor=0.02)
def direction_flow(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> list[Matrix]:
    r"""Under the gradient flow of `size_flow`, return the list of the $dV_k/dt$, where $V_k = W_k / \|W_k\|$.

    Only the part of the gradient that is orthogonal to $V_k$ turns it, and a larger layer is harder to turn.
    """


@direction_flow.check(points=1, cases=3)
def stays_on_the_sphere(got: list[Matrix], V: list[Matrix]) -> None:
    """Each direction keeps its norm of 1."""
    tangent(got, V)


@problem(
    points=dict(multipliers=1, velocities=2),
    inputs=any_margins,
    cases=7,
    floor=0.02,
    builds_on=[size_flow, direction_flow],
)
def constrained_flow(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> tuple[Vector, list[Matrix]]:
    r"""Now treat the $\rho_k$ and the $V_k$ as separate variables of $L$, with $W_k = \rho_k V_k$, and let

    $$\frac{dV_k}{dt} = -\frac{\partial L}{\partial V_k} - 2\lambda_k V_k,$$

    where the multiplier $\lambda_k$ is whatever keeps $\|V_k\| = 1$ at this moment. Return the vector of the
    $\lambda_k$ and the list of the $dV_k/dt$.

    Each velocity is a positive multiple of that in `direction_flow`. The two flows take different paths, but at
    any given sizes they have the same critical points: plain descent acts as if it knew the constraint.
    """


@constrained_flow.check(points=0.5, cases=3)
def same_heading(
    got: tuple[Vector, list[Matrix]], direction_flow: Answer, rho: Vector, V: list[Matrix], X: Matrix, y: Vector
) -> None:
    """Each direction stays on its sphere, and heads the same way as under plain gradient flow."""
    tangent(got[1], V)
    for ours, plain in zip(got[1], direction_flow(rho, V, X, y)):
        close(ours, plain, up_to="scale", floor=0.02, what="A velocity, scaled to the length of direction_flow's,")


@constrained_flow.check(points=0.5, inputs=aligned, cases=2)
def same_critical_points(got: tuple[Vector, list[Matrix]]) -> None:
    """Where the plain flow leaves the directions at rest, a positive multiplier holds them at rest here too."""
    multipliers, velocities = got
    assert multipliers.min() > 0, "The sample is classified rightly, so each multiplier should be positive."
    stationary([norm(velocity) for velocity in velocities], multipliers.max(), what="The condition dV/dt = 0")


@problem(
    points=2,
    inputs=any_margins,
    examples=[WELL_SEPARATED, OVERSHOOT_LAYERS | dict(step=0.12)],
    cases=7,
    float64=True,
    tolerance=1e-5,
)
def train(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> list[Matrix]:
    r"""Return the weights of the ReLU network after `steps` $\ge 0$ updates
    $W_k \leftarrow W_k - \text{step} \cdot \partial L/\partial W_k$, each made to all layers at once. Keep to
    float64, so that rounding carries no unit across its kink.

    Suppose that the steps are small, and that the loss gets below 1, so that every sample is classified rightly. The
    loss then goes on falling, and a smoothed form of `normalized_margin` goes on growing. The margin itself can dip.
    """


@train.check(points=1, inputs=two_classes, cases=1)
def margin_grows(
    train: Answer, normalized_margin: Answer, weights: list[Matrix], X: Matrix, y: Vector, step: float
) -> None:
    """On two well-separated classes, the normalized margin goes on growing after it has turned positive."""
    early = train(weights, X, y, step, 20)
    margin = normalized_margin(early, X, y)
    assert margin > 0, "After 20 steps, the data are not separated."
    at_least(normalized_margin(train(early, X, y, step, 100), X, y), 1.01 * margin, "After 120 steps, the margin")


@train.check(points=1, inputs=two_classes, cases=1)
def layers_grow_together(train: Answer, weights: list[Matrix], X: Matrix, y: Vector, step: float) -> None:
    """Small steps nearly conserve the difference between the layers' squared norms, while both grow."""
    first, last = (
        norm(after) ** 2 - norm(before) ** 2 for after, before in zip(train(weights, X, y, step, 30), weights)
    )
    at_least(first, 1, "The growth of the first layer's squared norm")
    close(last, first, tolerance=0.15, what="The growth of the last layer's squared norm, against the first's,")


@train.plot
def growth(ax: Any, train: Answer, normalized_margin: Answer, rng: Rng) -> None:
    """The layers grow in step, and the margin rises long after it has turned positive."""
    case = two_classes(rng, 1)
    X, y, history = case["X"], case["y"], [case["weights"]]
    times = np.unique(np.geomspace(1, 400, 25).astype(int))
    for steps in np.diff(times, prepend=0):
        history.append(train(history[-1], X, y, case["step"], int(steps)))
    first, last = np.array([[norm(W) ** 2 for W in weights] for weights in history]).T
    ax.semilogx(times, first[1:], label=r"your $\rho_1^2$")
    ax.semilogx(times, last[1:], label=r"your $\rho_2^2$")
    ax.semilogx(times, first[1:] - last[1:], label=r"your $\rho_1^2 - \rho_2^2$")
    ax.semilogx(times, [10 * normalized_margin(weights, X, y) for weights in history[1:]], label="10 × your margin")
    ax.legend()
    ax.set(xlabel="step", ylabel="squared norm, or margin")


@train.theory
def conserved(ax: Any, rng: Rng) -> None:
    first, last = two_classes(rng, 1)["weights"]
    ax.axhline(norm(first) ** 2 - norm(last) ** 2, color="k", ls=":", label="theory: a constant difference", zorder=3)


@problem(points=2, inputs=linear_layers, examples=[OVERSHOOT_LAYERS | dict(step=0.2)], floor=0.02)
def linear_network(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Vector:
    r"""Without its ReLUs the network is $x \mapsto \langle w, x\rangle$, where $w^\top = W_K \cdots W_1$. Take `steps`
    $\ge 0$ gradient steps of size `step` on $\frac1{2n} \|Xw - y\|^2$ for real targets $y$, each in all the $W_k$
    at once, and return $w$, of shape $(d,)$.

    Every update to $W_1$ has its rows in the span of the samples. So from a small start a dense linear network ends
    near the solution of least 2-norm, as a plain linear model does.
    """


@linear_network.check(points=1, inputs=small_start, cases=1)
def least_two_norm(linear_network: Answer, weights: list[Matrix], X: Matrix, y: Vector, best: Vector) -> None:
    """From a small start it ends near the solution of least 2-norm."""
    close(linear_network(weights, X, y, 0.5, 120), best, tolerance=0.05, what="The result after 120 steps")


@problem(points=2, inputs=wide, examples=[OVERSHOOT | dict(scale=0.5, step=1.2)], floor=0.02)
def diagonal_network(X: Tensor, y: Tensor, scale: float, step: float, steps: int) -> Vector:
    r"""Write $w = u^2 - v^2$, entry by entry, with every entry of $u$ and $v$ equal to `scale` at first. Take `steps`
    $\ge 0$ gradient steps of size `step` on $\frac1{2n} \|Xw - y\|^2$, each in $u$ and $v$ at once, and return $w$.

    The model is still linear, but now a weight that has grown grows faster. A small `scale` leads to the solution
    of least 1-norm, which is sparse, and a large one to that of least 2-norm.
    """


@diagonal_network.check(points=1, inputs=sparse_truth, cases=1)
def scale_picks_the_norm(diagonal_network: Answer, X: Matrix, y: Vector, truth: Vector) -> None:
    """A small start recovers a sparse vector from too few samples, and a large one gives the least 2-norm."""
    close(diagonal_network(X, y, 1e-6, 0.1, 210), truth, tolerance=0.05, what="The result from a small start")
    dense = np.linalg.lstsq(X, y, rcond=None)[0]
    close(diagonal_network(X, y, 5.0, 0.002, 15), dense, tolerance=0.05, what="The result from a large start")


@problem(points=2, inputs=partly_seen, examples=[OVERSHOOT_FACTORS])
def complete_matrix(M: Tensor, seen: Tensor, U: Tensor, V: Tensor, step: float, steps: int) -> Matrix:
    r"""Take `steps` $\ge 0$ gradient steps of size `step` on $\frac12 \sum_{ij} \text{seen}_{ij} (UV^\top - M)_{ij}^2$,
    each in $U$ and $V$ at once, and return $UV^\top$.

    `M` and `seen` have shape $(n, m)$, `U` has $(n, r)$ and `V` has $(m, r)$. `seen` is 1.0 where an entry is known
    and 0.0 where it is hidden, and there `M` holds 0. Even if $r$ is large enough for any matrix, small factors
    grow one direction at a time, and so fill in the hidden entries at a low rank.
    """


@complete_matrix.check(points=1, inputs=rank_one, cases=1)
def prefers_low_rank(complete_matrix: Answer, M: Matrix, seen: Matrix, U: Matrix, V: Matrix, truth: Matrix) -> None:
    """From small factors of full width, it recovers the hidden entries of a matrix of rank one."""
    close(complete_matrix(M, seen, U, V, 0.05, 65), truth, tolerance=0.02, what="The result after 65 steps")


@problem(points=2, inputs=weak_learners, examples=[QUICKLY_SEPARATED, TURNS_BACK], float64=True)
def boost(H: Tensor, y: Tensor, step: float, steps: int) -> Vector:
    r"""$H_{ij} \in [-1, 1]$ is the vote of weak learner $j$ on sample $i$, whose label is $y_i = \pm1$. Return the
    weights $w$, one for each learner, after `steps` $\ge 0$ rounds of boosting from zero.

    A round finds the $j$ at which the partial derivative of $\sum_i e^{-y_i (Hw)_i}$ is largest in size, and moves
    $w_j$ alone by exactly `step`, downhill. There are no ties if you keep to float64.

    This is steepest descent in the 1-norm, and it seeks the largest margin in that norm. If that is $\gamma$, then
    after $T$ rounds $\min_i y_i (Hw)_i / \|w\|_1 \ge \gamma - \text{step}/2 - \ln n / (T \cdot \text{step})$,
    whenever the right side is positive.
    """


@boost.check(points=1, inputs=planted_vote, cases=1)
def one_norm_margin(boost: Answer, H: Matrix, y: Vector, gamma: float) -> None:
    """It comes as near to the largest margin in the 1-norm as the bound says."""
    w = boost(H, y, 0.2, 150)
    assert w.shape == H.shape[1:] and w.any(), "The result should be a weight for each learner, not all zero."
    at_most(float(norm(w, 1)), 0.2 * 150, "The 1-norm of w after 150 rounds with a step of 0.2")
    at_least((y * (H @ w)).min() / norm(w, 1), gamma - 0.2 / 2 - log(len(y)) / (150 * 0.2), "The margin")
