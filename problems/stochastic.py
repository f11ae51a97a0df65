r"""Stochastic, adaptive and online methods.

Learning looks at one sample at a time. When a model can fit every sample, which is called *interpolation*, that
costs almost nothing; when it cannot, the noise sets a floor. This set, which continues `optimization`, measures
both, then lets the method choose its own steps, and at last drops every assumption about where samples come from.

$X$ has shape $(n, d)$ with a sample $x_i$ in each row, counted from 0. Some objectives reach you as functions to
call, and one call of your answer may call each of them 1,000 times. A *path* of $T$ steps is an array of shape
$(T + 1, d)$ with the rows $w_0, \dots, w_T$.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Indices, Matrix, Rng, Vector, oracle, problem
from grader.checks import at_least, at_most, close, converges

from ._matrices import with_spectrum
from ._objectives import BUDGET, PROFILES, Gradient, bowl, gradient, whole_path
from ._runs import LONG, schedule

SampleLoss = Callable[[Vector, int], float]
SampleGradient = Callable[[Vector, int], Vector]


def sample_loss(w: Vector, i: int, X: Matrix, y: Vector, profile: str, level: float) -> float:
    return level + float(PROFILES[profile].height(X[i] @ w - y[i]))


def sample_gradient(w: Vector, i: int, X: Matrix, y: Vector, profile: str) -> Vector:
    return PROFILES[profile].slope(X[i] @ w - y[i]) * X[i]


def by_sample(X: Matrix, y: Vector, profile: str, level: float = 0) -> Case:
    """Each sample's loss has the least value `level`."""
    data: Case = dict(budget=BUDGET, X=X, y=y, profile=profile)
    return dict(loss=oracle(sample_loss, level=level, **data), grad=oracle(sample_gradient, **data))


def least_squares(rng: Rng, n: int, d: int) -> Case:
    """Well conditioned, with rows of unequal length. The targets are noise: only a wide X can fit them."""
    X = with_spectrum(rng, n, d, np.geomspace(1, 0.8, min(n, d)))
    X *= (rng.uniform(1.2, 2) * rng.permutation(np.geomspace(1, 0.7, n)) / norm(X, axis=1))[:, None]
    y, w0 = 2 * rng.normal(size=n), rng.normal(size=d)
    return dict(X=X, y=y, w0=w0, best=w0 + np.linalg.lstsq(X, y - X @ w0, rcond=None)[0])


def visits(rng: Rng, size: int, n: int) -> Indices:
    return rng.integers(n, size=(2, 3, 1, 5, 8, 12)[size % 6 - 1])


def epochs(rng: Rng, n: int, count: int) -> Indices:
    """Each sample once in each of `count` passes."""
    return np.concatenate([rng.permutation(n) for _ in range(count)])


def regression(rng: Rng, size: int) -> Case:
    """The fourth case is in large units, and the fifth in small ones. The sixth visits a sample that is zero.

    The third takes a step that is too long to be safe.
    """
    n, unit = size + 2, {4: 30, 5: 0.01}.get(size, 1)
    case = least_squares(rng, n, n - 1 if size % 2 else n + 2)
    step = rng.uniform(0.1, 0.22) / unit**2
    X, y, order = unit * case["X"], unit * case["y"], visits(rng, size, n)
    if size == 3:
        step = rng.uniform(2.5, 3) / norm(X[order[0]]) ** 2
    if size == 6:
        X[order[1]], y[order[1]] = 0, 0
    return dict(X=X, y=y, w0=case["w0"], step=step, order=order)


def interpolated(rng: Rng, size: int) -> Case:
    return least_squares(rng, 4, 7) | dict(order=epochs(rng, 4, 12))


def noisy(rng: Rng, size: int) -> Case:
    """The fourth floor is low. The fifth step is so small that S takes thousands of rounds to settle."""
    case = least_squares(rng, 3 * size + 5, (2, 3, 1, 4, 4, 6)[size % 6 - 1])
    if size == 4:
        case |= dict(y=0.1 * case["y"], best=0.1 * case["best"])
    share = rng.uniform(0.007, 0.008) if size == 5 else rng.uniform(0.6, 0.95)
    return case | dict(step=share / norm(case["X"], axis=1).max() ** 2)


def robust(rng: Rng, size: int) -> Case:
    """The cap is loose and tight in turn."""
    case = least_squares(rng, size + 2, size + 4)
    cap = rng.uniform(0.3, 0.5) * (1, 20)[size % 2]
    data = by_sample(case["X"], case["y"], "soft")
    return data | dict(w0=case["w0"], cap=cap, order=visits(rng, size, size + 2))


def backtracking(rng: Rng, size: int) -> Case:
    """A step passes the test when it is at most 1/|x|², which is kept between two of the steps tried.

    For the first sample visited, one of them only just fails. The fifth case needs 22 halvings more.
    """
    n, largest = size + 2, rng.uniform(1.5, 3)
    case = least_squares(rng, n, n + 2)
    squares = 2.0 ** (np.arange(n) % 4 - 1) * rng.uniform(1.15, 1.85, n) / largest
    squares[2] = 2 * 1.05 / largest
    X = case["X"] * (squares**0.5 / norm(case["X"], axis=1))[:, None] * (2048 if size == 5 else 1)
    order = np.append([2, 0], visits(rng, size, n))
    return by_sample(X, case["y"], "square") | dict(w0=case["w0"], largest=largest, order=order)


def adaptive(rng: Rng, size: int) -> Case:
    """The gradient's entries start well away from zero, where a normalised step would be all rounding.

    In the fifth case they are about as small as the guard in the denominator.
    """
    case = bowl(rng, size)
    while np.abs(case["grad"](case["w0"])).min() < 0.03 * case["L"] ** 0.5:
        case = bowl(rng, size)
    if size == 5:
        case["grad"] = oracle(rescaled, budget=BUDGET, scales=np.full(size + 1, 1e-7), A=case["A"], best=case["best"])
    return case | schedule(rng.uniform(0.1, 0.3), case["steps"]) | dict(decay=rng.uniform(0.2, 0.6))


def rescaled(w: Vector, scales: Vector, A: Matrix, best: Vector) -> Vector:
    return scales * gradient(w, "soft", A, best)


def faint(grad: Gradient, w0: Vector, A: Matrix, best: Vector) -> Gradient:
    """Each entry has the size 1e-4 at w0: far above a guard of 1e-8, but not above its root."""
    return oracle(rescaled, scales=1e-4 / np.abs(grad(w0)), A=A, best=best)


def stream(rng: Rng, size: int) -> Case:
    """The entries are whole numbers over a power of two, so that a score of zero is exact.

    `separator` gets every label right, except in the fifth case. In the sixth, every score is tiny.
    """
    d, n = 2 + size // 2, 6 * size
    separator = rng.choice([-2, -1, 1, 2], d)
    X = rng.integers(-3, 4, (20 * n, d)).astype(float)
    X = X[np.abs(X @ separator) >= norm(separator)][:n]
    y = np.sign(X @ separator)
    if size == 5:
        y[::4] *= -1
    return dict(X=X / {4: 4, 5: 4, 6: 2**12}.get(size, 1), y=y, separator=separator)


ON_THE_BOUNDARY = dict(X=np.array([[2.0, 0], [0, 1], [1, 2], [0, 0], [3, 1]]), y=np.array([1.0, -1, 1, 1, 1]))
"""Its first four samples each have a score of zero."""
ALREADY_FITTED = by_sample(np.eye(2), np.ones(2), "square") | dict(w0=np.array([1.0, 3]), order=np.array([0, 1]))
"""The gradient of its first sample is exactly zero."""
NEARLY_FITTED = by_sample(np.eye(2), np.zeros(2), "square") | dict(w0=np.array([5e-4, 1e-3]), order=np.array([0, 1]))
"""Its losses are below 1e-6, so a step that is too long fails Armijo's test by no more than that."""
BELOW_ZERO = by_sample(np.array([[3.0, 0], [1, 2]]), np.zeros(2), "soft", level=-8) | dict(
    w0=np.array([3.0, -4]), order=np.array([0, 1, 0])
)
"""Its losses are negative, and are not quadratic."""
PARTLY_FITTED = dict(X=np.array([[1.0], [1], [1], [2], [0]]), y=np.array([1.0, 2, 3, 4, 5]), step=0.25)
"""Two of its residuals are zero, one of its samples is zero, and its step is the largest allowed."""
PARTLY_FLAT = dict(
    grad=oracle(gradient, budget=BUDGET, profile="basin", A=np.eye(3), best=np.zeros(3)),
    w0=np.array([1.1, 0.5, -4]),
    step=0.2,
    steps=6,
    decay=0.1,
)
"""The first entry of its gradient is zero after one step, and the second is zero throughout."""
FADING = dict(
    grad=oracle(gradient, budget=BUDGET, profile="exponential", A=np.eye(1), best=np.zeros(1)),
    w0=np.array([8.0]),
    step=0.3,
    steps=LONG,
    decay=0.0,
)
"""Its gradient fades so fast that v falls for most of the run, while w is still moving."""
CANCELLING = dict(costs=np.array([[1.0, 2], [-1, -2]]), plays=np.array([[0.0, 1], [1, 0]]), radius=2.0)
"""Its costs add up to zero, so that every fixed play is as good as any other."""
ONE_ROUND = dict(costs=np.array([[3.0, -4]]), plays=np.array([[1.0, 0.5]]), radius=2.0, G=5.0)
"""Its arrays have a single row."""


def long_stream(rng: Rng, size: int) -> Case:
    """The second is in small units, so that every score stays far below 1."""
    case, unit = stream(rng, 2 * size), 1 / 32 if size == 2 else 1
    order = rng.integers(len(case["y"]), size=300)
    return case | dict(X=unit * case["X"][order], y=case["y"][order])


def game(rng: Rng, size: int) -> Case:
    """Costs that drift one way and then the other, so that play both meets the boundary and leaves it.

    The fourth game opens with a cost of zero.
    """
    rounds, d = 2 * size + 1, 2 + size // 3
    costs = rng.normal(size=(rounds, d)) + np.outer(np.sign(np.arange(rounds) - 0.3 * rounds), rng.normal(size=d))
    radius, plays = rng.uniform(1.5, 3) * (0.1 if size == 5 else 1), rng.normal(size=(rounds, d))
    if size == 4:
        costs[0] = 0
    if size % 3 == 0:  # a learner that sees each cost coming, and so has a negative regret
        plays = -costs / norm(costs, axis=1, keepdims=True)
    plays *= radius / norm(plays, axis=1).max()
    return dict(costs=costs, plays=plays, radius=radius, G=rng.uniform(1.2, 1.5) * norm(costs, axis=1).max())


def game_in_any_units(rng: Rng, size: int) -> Case:
    """The third game has large costs and the fifth small ones, which changes none of the plays."""
    case, unit = game(rng, size), {3: 1e4, 5: 1e-3}.get(size, 1)
    return case | dict(costs=unit * case["costs"], G=unit * case["G"])


def seesaw(rng: Rng, size: int) -> Case:
    """One cost that is the same in every round, and one that makes whoever follows the leader lose every round."""
    costs = np.column_stack([np.full(400, 0.3), np.append(0.5, (-1.0) ** np.arange(1, 400))])
    return dict(costs=costs @ with_spectrum(rng, 2, 3, np.ones(2)), radius=rng.uniform(1.5, 3), G=1.05)


def closes_in(path: Matrix, w0: Vector, best: Vector, order: Indices, share: float) -> None:
    """Require that no step moves away from `best`, and that at most `share` of the distance is left."""
    distances = norm(whole_path(path, w0, len(order)) - best, axis=1)
    assert np.diff(distances).max() <= 1e-4 * norm(w0), "A step moves away from a point that fits every sample."
    at_most(distances[-1] / distances[0], share, f"The share of the distance that is left after {len(order)} steps")


@problem(points=2, inputs=regression)
def sgd(X: Matrix, y: Vector, w0: Vector, step: float, order: Indices) -> Matrix:
    r"""Return the path of stochastic gradient descent from `w0`: for each $i$ in `order`, in turn, one step
    $w \leftarrow w - \text{step} \cdot \nabla f_i(w)$ on the loss $f_i(w) = \frac12 (\langle x_i, w\rangle - y_i)^2$.

    Under interpolation every $\nabla f_i$ vanishes at the solution. The noise then fades by itself, and a constant
    step converges geometrically.
    """


@sgd.check(points=1, inputs=interpolated, cases=2)
def constant_step_suffices(sgd: Answer, X: Matrix, y: Vector, w0: Vector, best: Vector, order: Indices) -> None:
    """Under interpolation, a constant step reaches the solution that is nearest to the start."""
    closes_in(sgd(X, y, w0, 1 / norm(X, axis=1).max() ** 2, order), w0, best, order, 0.05)


@problem(points=2, inputs=regression)
def safe_step(X: Matrix) -> float:
    r"""Suppose that $Xw^* = y$. Return the largest step size at which no update of `sgd`, on any sample and from any
    $w$, increases $\|w - w^*\|$. $X$ is not zero.

    It can be $n$ times smaller than the largest step that is safe for descent on the mean loss: averaging hides
    how sharply a single sample curves.
    """


@safe_step.check(points=1, cases=3)
def is_the_edge(got: float, sgd: Answer, X: Matrix) -> None:
    """Just below it every update comes nearer, and just above it one does not."""

    def growth(step: float) -> float:
        return max(float(norm(sgd(X, np.zeros(len(X)), x, step, [i])[-1]) / norm(x)) for i, x in enumerate(X))

    assert growth(0.99 * got) < 1, "An update with a slightly smaller step moves away from the solution."
    assert growth(1.01 * got) > 1, "A slightly larger step is safe too."


@problem(points=3, inputs=noisy, examples=[PARTLY_FITTED], tolerance=0.01)
def noise_floor(X: Matrix, y: Vector, step: float) -> float:
    r"""Return the limit of $\mathbb E\|w_t - w^*\|^2$ for `sgd`, when each $i$ is drawn uniformly and independently.

    $X$ has rank $d \le 6$, $w^*$ is the least-squares solution, and $0 < \eta =$ `step` $\le 1 / \max_i \|x_i\|^2$.
    With $r_i = y_i - \langle x_i, w^*\rangle$ and $B_i = I - \eta\, x_i x_i^\top$, an update takes the error
    $e = w - w^*$ to $B_i e + \eta\, r_i x_i$. So its second moment $\mathbb E\, ee^\top$ tends to the $S$ with

    $$S = \frac1n \sum_i \left(B_i S B_i + \eta^2 r_i^2\, x_i x_i^\top\right).$$

    Solve for $S$, or iterate until it settles, which takes thousands of rounds for a small step. Come within 1%.
    Without interpolation, a constant step buys only a constant error.
    """


@noise_floor.check(points=0.5, cases=2)
def proportional_to_step(noise_floor: Answer, X: Matrix, y: Vector, best: Vector, step: float) -> None:
    """The floor falls in proportion to the step, and is zero under interpolation."""
    steps = step / np.array([2, 4, 8])
    floors = [noise_floor(X, y, each) for each in steps]
    converges(1 / steps, floors, power=1, slack=0.3, exactly=True, what="The floor")
    at_most(abs(noise_floor(X, X @ best, step)), 1e-4 * floors[0], "The floor under interpolation")


@noise_floor.check(points=0.5, cases=1)
def sgd_hovers_there(got: float, sgd: Answer, X: Matrix, y: Vector, best: Vector, step: float, rng: Rng) -> None:
    """A long run of SGD hovers at that squared distance."""
    errors = norm(sgd(X, y, best, step, rng.integers(len(X), size=3000))[100:] - best, axis=1) ** 2
    close(got, errors.mean(), tolerance=0.5, what="Your floor, against the mean over a long run,")


@noise_floor.plot
def floors(
    ax: Any, noise_floor: Answer, sgd: Answer, X: Matrix, y: Vector, best: Vector, step: float, rng: Rng
) -> None:
    """A smaller step reaches a lower floor, later. Under interpolation there is no floor."""
    orders = rng.integers(len(X), size=(10, 600))

    def errors(targets: Vector, size: float) -> Vector:
        return np.mean([norm(sgd(X, targets, best + 3, size, order) - best, axis=1) ** 2 for order in orders], axis=0)

    for size in (step, step / 6):
        [curve] = ax.semilogy(errors(y, size), label=f"SGD with step {size:.2g}")
        ax.axhline(noise_floor(X, y, size), color=curve.get_color(), ls=":", label="your floor for it")
    ax.semilogy(errors(X @ best, step), label=f"step {step:.2g}, under interpolation")
    ax.legend()
    ax.set(xlabel="step $t$", ylabel=r"$\|w_t - w^*\|^2$, mean of 10 runs", ylim=(1e-3, None))


@problem(points=3, inputs=robust, examples=[ALREADY_FITTED | dict(cap=2.0)])
def polyak_sgd(loss: SampleLoss, grad: SampleGradient, w0: Vector, cap: float, order: Indices) -> Matrix:
    r"""Return the path of SGD from `w0` with Polyak's step. For each $i$ in `order`, with $g =$ `grad(w, i)`,

    $$w \leftarrow w - \min\left(\frac{\mathrm{loss}(w, i)}{\|g\|^2},\ \text{cap}\right) g.$$

    If $g = 0$, that step leaves $w$ where it is. Each sample's loss is convex, with the least value 0. Under
    interpolation, the height of the loss tells how far there is to go, and no step size needs tuning.
    """


@polyak_sgd.check(points=1, inputs=interpolated, cases=1)
def needs_no_tuning(polyak_sgd: Answer, X: Matrix, y: Vector, w0: Vector, best: Vector, order: Indices) -> None:
    """Under interpolation it closes in on the solution, whatever the scale of the data."""
    for scale in (0.1, 30):
        data = by_sample(scale * X, scale * y, "square")
        closes_in(polyak_sgd(data["loss"], data["grad"], w0, 1000.0, order), w0, best, order, 0.1)


@problem(
    points=3, inputs=backtracking, examples=[c | dict(largest=1.4) for c in (ALREADY_FITTED, NEARLY_FITTED, BELOW_ZERO)]
)
def line_search_sgd(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    r"""Return the path of SGD from `w0` with Armijo's line search. For each $i$ in `order`, with $g =$ `grad(w, i)`,
    step to $w - \eta g$ for the first $\eta$ among `largest`, `largest`/2, `largest`/4, ... that has

    $$\mathrm{loss}(w - \eta g, i) \le \mathrm{loss}(w, i) - \frac\eta2 \|g\|^2.$$

    Each search starts afresh from `largest`. It finds a step to suit each sample's curvature, and unlike Polyak's
    rule it need not know the least loss.
    """


@line_search_sgd.check(points=1, inputs=interpolated, cases=1)
def tames_a_large_step(line_search_sgd: Answer, X: Matrix, y: Vector, w0: Vector, best: Vector, order: Indices) -> None:
    """Under interpolation it closes in on the solution, from a step at which plain SGD would explode."""
    data, largest = by_sample(X, y, "square"), 4.4 / norm(X, axis=1).max() ** 2
    closes_in(line_search_sgd(data["loss"], data["grad"], w0, largest, order[:20]), w0, best, order[:20], 0.3)


@problem(points=2, inputs=adaptive, examples=[PARTLY_FLAT], forbid=["torch.optim"])
def adagrad(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` $\ge 0$ updates of AdaGrad from `w0`. With $g =$ `grad(w)`, $s = 0$ at first, and
    every operation entry by entry,

    $$s \leftarrow s + g^2, \qquad w \leftarrow w - \text{step} \cdot g / (\sqrt s + 10^{-8}).$$

    Each coordinate gets a step size of its own, so one with faint gradients learns as fast as any other. Do not
    use `torch.optim`.
    """


@adagrad.check(points=1, cases=2)
def evens_out_coordinates(adagrad: Answer, grad: Gradient, w0: Vector, step: float, A: Matrix, best: Vector) -> None:
    """Scaling each entry of the gradient by its own factor changes nothing, and with no gradient nothing moves."""
    none, uneven = (oracle(rescaled, scales=s * np.geomspace(1, 1e4, len(w0)), A=A, best=best) for s in (0, 1))
    close(adagrad(none, w0, step, 1), w0, what="The result with no gradient")
    moves = np.abs(adagrad(faint(grad, w0, A, best), w0, step, 1) - w0)
    close(moves, np.full(len(w0), step), what="With a faint gradient, the size of the first move")
    close(adagrad(uneven, w0, step, 6), adagrad(grad, w0, step, 6), floor=1, what="The result with scaled gradients")


@problem(points=3, inputs=adaptive, examples=[PARTLY_FLAT, FADING], forbid=["torch.optim"])
def adamw(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` $\ge 0$ updates of AdamW from `w0`. For $t = 1, 2, \dots$, with $g =$ `grad(w)`,
    $m = v = 0$ at first, and every operation entry by entry,

    $$m \leftarrow 0.9\, m + 0.1\, g, \qquad v \leftarrow 0.999\, v + 0.001\, g^2,$$

    $$w \leftarrow w - \text{step} \cdot \left(\frac{m / (1 - 0.9^t)}{\sqrt{v / (1 - 0.999^t)} + 10^{-8}}
    + \text{decay} \cdot w\right).$$

    Adam would rescale the gradient of a penalty along with that of the loss. Weight decay that bypasses $m$ and $v$
    shrinks every weight at the same rate, so the two are not the same thing. Do not use `torch.optim`.
    """


@adamw.check(points=1, cases=2)
def decay_is_decoupled(
    adamw: Answer, grad: Gradient, w0: Vector, step: float, decay: float, A: Matrix, best: Vector
) -> None:
    """With no gradient the weights decay geometrically, and scaling the loss changes nothing."""
    none, scaled = (oracle(rescaled, scales=np.full(len(w0), scale), A=A, best=best) for scale in (0.0, 30.0))
    close(adamw(none, w0, step, decay, 5), (1 - step * decay) ** 5 * w0, what="The result with no gradient")
    moves = np.abs(adamw(faint(grad, w0, A, best), w0, step, 0.0, 1) - w0)
    close(moves, np.full(len(w0), step), tolerance=0.01, what="With a faint gradient and no decay, the first move")
    close(adamw(scaled, w0, step, decay, 5), adamw(grad, w0, step, decay, 5), floor=1, what="With a scaled loss, w")


@problem(points=dict(weights=1, count=1), inputs=stream, examples=[ON_THE_BOUNDARY], forbid=["sklearn"])
def perceptron(X: Matrix, y: Vector) -> tuple[Vector, int]:
    r"""Pass once through the samples in order, from $w = 0$, and return the last $w$ and the number of mistakes.

    Labels are $\pm1$. A sample is a mistake if $y_i \langle w, x_i\rangle \le 0$, and then
    $w \leftarrow w + y_i x_i$. If every $\|x_i\| \le R$ and a unit vector separates the samples with margin
    $\gamma$, there are at most $(R/\gamma)^2$ mistakes, however long the stream. Do not use scikit-learn.
    """


@perceptron.check(points=1, inputs=long_stream, cases=2)
def mistake_bound(got: tuple[Vector, int], X: Matrix, y: Vector, separator: Vector) -> None:
    """Each mistake gains γ along the separator and at most R² in squared length, so there are at most (R/γ)²."""
    (w, mistakes), unit = got, separator / norm(separator)
    R, gamma = norm(X, axis=1).max(), (y * (X @ unit)).min()
    at_least(mistakes, 1, "The number of mistakes")
    at_most(mistakes, (R / gamma) ** 2, "The number of mistakes")
    at_least(w @ unit, mistakes * gamma, "The part of w along the separator")
    at_most(float(w @ w), mistakes * R**2, "The squared length of w")


@problem(points=2, inputs=game, examples=[CANCELLING, ONE_ROUND], floor=1)
def regret(costs: Matrix, plays: Matrix, radius: float) -> float:
    r"""In round $t$ a learner plays $w_t$, and then pays $\langle c_t, w_t\rangle$. Return its total payment, less that
    of the best single $w$ with $\|w\| \le$ `radius`, chosen in hindsight.

    `costs` and `plays` have shape $(T, d)$, with a row for each round. The costs may add up to zero. Regret asks
    nothing of how they arise, and it can be negative.
    """


@regret.check(points=1, cases=3)
def no_fixed_play_does_better(regret: Answer, costs: Matrix, radius: float) -> None:
    """Playing one point throughout has no regret at best, and at worst twice the regret of playing zero."""
    worst = np.tile(radius * costs.sum(0) / norm(costs.sum(0)), (len(costs), 1))
    close(regret(costs, -worst, radius), 0.0, floor=1, what="The regret of the best fixed play")
    close(regret(costs, worst, radius), 2 * regret(costs, 0 * worst, radius), what="The regret of the worst one")
    assert regret(costs, worst, radius) > 0, "The worst fixed play should have a positive regret."
    faint = 0.02 * costs / norm(costs.sum(0))
    close(regret(faint, 0 * worst, radius), 0.02 * radius, tolerance=2e-3, what="With faint costs, the regret of zero")


@problem(points=3, inputs=game_in_any_units, examples=[ONE_ROUND])
def online_descent(costs: Matrix, radius: float, G: float) -> Matrix:
    r"""Return the plays $w_1, \dots, w_T$, of shape $(T, d)$, of online gradient descent against the rows
    $c_1, \dots, c_T$ of `costs`, each of norm at most $G$.

    With $R =$ `radius`, $w_1 = 0$, and $w_{t+1}$ is the point of the ball $\|w\| \le R$ that is nearest to
    $w_t - \frac{2R}{G\sqrt t}\, c_t$. Whatever the costs, its `regret` is at most $3RG\sqrt T$: per round, it does
    as well as hindsight in the end.
    """


@online_descent.check(points=1, inputs=seesaw, cases=1)
def no_regret(online_descent: Answer, regret: Answer, costs: Matrix, radius: float, G: float) -> None:
    """It stays in the ball, never sees a cost before it plays, and has a regret of at most 3RG√T."""
    plays = online_descent(costs, radius, G)
    assert plays.shape == costs.shape, f"The result should have shape {costs.shape}, but has {plays.shape}."
    assert norm(plays, axis=1).max() <= 1.001 * radius, "A play lies outside the ball."
    other = online_descent(np.vstack([costs[:9], -costs[9]]), radius, G)
    close(other, plays[:10], what="After a change to the tenth cost alone, the array of the first ten plays")
    at_most(regret(costs, plays, radius), 3 * radius * G * len(costs) ** 0.5, "The regret")
