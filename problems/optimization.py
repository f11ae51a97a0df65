r"""Optimization: how fast descent converges, and why.

What we may assume of a function decides how fast it can be minimised. This set climbs the ladder of rates,
from $1/\sqrt T$ for any convex Lipschitz function to the doubling of digits by Newton's method, and ends by
leaving convexity behind. The set `stochastic` continues it.

An objective $f$ on $\mathbb R^d$ reaches you as functions to call: `f(w)` gives a number, `grad(w)` an array of
shape $(d,)$ and `hess(w)` one of shape $(d, d)$. One call of your answer may call each of them 1,000 times.
We write $w^*$ for a minimiser, $f^* = f(w^*)$ and $T$ for `steps`, and call $f$ *$L$-smooth* if its gradient is
$L$-Lipschitz. A *path* is an array of shape $(T + 1, d)$ with the rows $w_0, \dots, w_T$.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Vector, oracle, problem
from grader.checks import at_least, at_most, close, stationary

from ._matrices import with_spectrum
from ._objectives import BUDGET, Gradient, Value, bowl, gradient, objective, whole_path
from ._runs import LONG

Hessian = Callable[[Vector], Matrix]
SPREAD = np.diag(np.geomspace(1, 3e-3, 12))
"""The matrix of the quadratic in the plot of rates."""
SCALES = {4: 1e-2, 5: 1e6}
"""The fourth objective is in small units and the fifth in large ones, which changes no method's path."""


def gaps(f: Value, best: Vector, path: Matrix) -> Vector:
    return np.array([f(w) for w in path]) - f(best)


def stays_below(errors: Vector, bounds: Vector, what: str) -> None:
    """Require a bound at each of the steps 1, 2, ..."""
    worst = int(np.argmax(errors / bounds))
    at_most(errors[worst], bounds[worst], f"After step {worst + 1}, {what}", slack=1e-3)


def bumpy(rng: Rng, size: int) -> Case:
    """A tilted parabola on an uneven grid, with a bump that is two points wide, or for an even size nearly all."""
    n, half = 4 + 2 * size, 1 if size % 2 else size
    x = np.cumsum(rng.permutation(np.geomspace(0.2, 1.5, n))) - n / 3
    y = (4 * (x - x.mean()) / np.ptp(x)) ** 2 + rng.normal() * x / n + rng.uniform(0, 0.5, n)
    y[n // 2 - half : n // 2 + half] += 5
    return dict(x=x, y=y)


ARCH = dict(x=np.arange(20.0), y=np.sqrt(np.arange(20.0)) - 3)
"""Its envelope is one chord from end to end, and is partly negative."""
LINE = dict(x=np.array([0.0, 1, 3, 4]), y=np.array([5.0, 3, -1, -3]))
"""Its points lie on one line, so their hull has no area."""
CROWDED = dict(x=np.array([0.0, 1, 1.002, 3]), y=np.array([1.0, 5, 5.001, 2]))
"""Its two high points are so close that each lies barely above the chord between its neighbours."""
RISING = dict(x=np.array([0.0, 1, 5, 6]), y=np.array([0.0, 2, 5, 9]))
"""Each rise is larger than the last, yet it is not convex, because its points are unevenly spaced."""


def kinked(rng: Rng, size: int) -> Case:
    """A weighted 1-norm in rotated axes. Each coordinate starts between two multiples of its stride, off the kink."""
    d, steps = size + 1, (2, 1, 4, 5, 9, LONG)[size % 6 - 1]
    axes, slopes = with_spectrum(rng, d, d, np.ones(d)), rng.uniform(1, 2, d)
    G, R = rng.uniform(1.2, 1.5) * norm(slopes), rng.uniform(2, 4)
    strides = rng.choice([-1, 1], d) * (rng.integers(int(steps**0.5), size=d) + rng.uniform(0.6, 0.9, d))
    offset = strides * slopes * R / (G * steps**0.5) @ axes
    scale = SCALES.get(size, 1)
    return objective(rng, "absolute", slopes[:, None] * axes, offset, scale) | dict(G=scale * G, R=R, steps=steps)


def on_a_line(profile: str, start: float, **settings: float) -> Case:
    grad = oracle(gradient, budget=BUDGET, profile=profile, A=np.eye(1), best=np.zeros(1))
    return dict(grad=grad, w0=np.array([start]), **settings)


OVERSHOOTING = on_a_line("absolute", 0.95, G=1.0, R=1.0, steps=5)
"""Its third step ends more than R from the start."""
RESTING = on_a_line("trough", 2.5, G=1.0, R=3.0, steps=5)
"""After two steps, its subgradient is exactly zero."""
COASTING = on_a_line("basin", 5.0, L=2.0, steps=8)
"""Momentum carries it on across a flat bottom, where the gradient is zero."""
ROUND = on_a_line("square", 3.0, mu=1.0, L=1.0, steps=3)
"""Its mu equals its L, so the first step lands on the minimum."""


def smooth(rng: Rng, size: int, profile: str = "soft", kappa: float = 16) -> Case:
    """The long run is ill-conditioned, so that a first-order method is still moving at its end."""
    return bowl(rng, size, profile, 2000 if size % 6 == 0 else kappa, SCALES.get(size, 1))


def strongly_convex(rng: Rng, size: int) -> Case:
    """The fifth mu is a very loose bound, so that the heavy ball's momentum is nearly 1."""
    case = smooth(rng, size, "firm", kappa=4)
    return case | dict(mu=case["scale"] * norm(case["A"], -2) ** 2 / (1e6 if size == 5 else 2))


def nonconvex(rng: Rng, size: int) -> Case:
    case = objective(rng, "ripples", with_spectrum(rng, 3, 3, np.ones(3)), rng.normal(0, 4, 3))
    return case | dict(mu=1 / 6)


def in_a_side_well(rng: Rng, size: int) -> Case:
    return objective(rng, "wells", np.eye(2), rng.choice([-1, 1], 2) * rng.uniform(3.2, 3.8, 2))


def wander(rng: Rng, size: int) -> Case:
    case = bowl(rng, size, scale=SCALES.get(size, 1))
    return case | dict(path=case["best"] + rng.normal(size=(size + 2, size + 1)))


def flat_directions(rng: Rng, size: int) -> Case:
    """X is wide, tall and rank-deficient in turn. The fourth is in small units, and the sixth in larger ones.

    In all of them, a cutoff from 1e-12 to 1e-7 tells the true eigenvalues from rounding. One of 1e-6 always fails on
    the fourth, with or without the division by n. The fifth is nearly as ill-conditioned as the statement allows.
    """
    rank = 2 + size // 2
    n, d = ((rank + 1, rank + 3), (rank, rank + 2), (rank + 3, rank))[size % 3]
    largest = rng.uniform(2.1, 2.8) * {4: 1e-3, 6: 10}.get(size, 1)
    least = (0.44, 0.31, 0.38, 0.35, 0.11, 0.22)[size % 6 - 1]
    return dict(X=with_spectrum(rng, n, d, largest * np.geomspace(1, least, rank)))


def valley(rng: Rng, size: int) -> Case:
    """The start lies along the direction in which 60 plain steps leave the most error."""
    axes = with_spectrum(rng, 2, 2, np.ones(2))
    return objective(rng, "square", rng.uniform(1, 2) * np.diag([1, 120**-0.5]) @ axes, np.array([0.1, 3]) @ axes)


def quadratic(rng: Rng, size: int) -> Case:
    """The start is the origin, so the rate is the same whether the point before it is taken to be w0 or zero.

    The function is so flat that the step size is always far above 1.
    """
    kappa = rng.uniform(40, 50)
    case = bowl(rng, size, "square", kappa)
    best, A, L = case["best"] - case["w0"], case["A"] / 4, case["L"] / 16
    grad = oracle(gradient, budget=BUDGET, profile="square", A=A, best=best)
    return dict(grad=grad, w0=np.zeros(len(best)), best=best, mu=L / kappa, L=L)


def three_slopes(w: Vector) -> Vector:
    """The derivative of a function with mu = 1 and L = 25, after Lessard, Recht and Packard."""
    return 25 * w - 24 * (np.clip(w, 1, 2) - 1)


def before_the_cycle(rng: Rng, size: int) -> Case:
    return dict(grad=oracle(three_slopes, budget=BUDGET), w0=rng.uniform(3.2, 3.4, 1), mu=1.0, L=25.0)


def exponential_hessian(w: Vector, A: Matrix, best: Vector, scale: float = 1) -> Matrix:
    return scale * A.T * np.exp(A @ (w - best)) @ A


def exponential(A: Matrix, best: Vector, scale: float = 1) -> Case:
    shape: Case = dict(budget=BUDGET, A=A, best=best, scale=scale)
    return dict(grad=oracle(gradient, profile="exponential", **shape), hess=oracle(exponential_hessian, **shape))


def curved(rng: Rng, size: int) -> Case:
    case = smooth(rng, size, "exponential", kappa=9)
    return case | exponential(case["A"], case["best"], case["scale"])


STIFF = exponential(np.diag([1.0, 300]), np.zeros(2)) | dict(w0=np.array([1, 0.003]), steps=3)
"""Its condition number is about 100,000. Its Hessian is diagonal, so float32 loses nothing by that."""
SHALLOW = exponential(np.eye(1), np.zeros(1), 1e-3) | dict(w0=np.array([-1.0]), steps=1)
"""Its Hessian is so small that a jitter which spoils a secret case spoils this public one too."""


def egg_box(w: Vector, curvatures: Vector, axes: Matrix, centre: Vector) -> Vector:
    """Return the gradient of the sum of -curvatures * cos(axes (w - centre))."""
    return (curvatures * np.sin(axes @ (w - centre))) @ axes


HADAMARD = np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]) / 2
"""Along these axes, a move that is the same in every coordinate stays exactly on the first, even with rounding."""


def near_a_saddle(rng: Rng, size: int) -> Case:
    """The start is on a saddle, or slides straight into one. That is exact in float32, so rounding is no way out.

    In the third case, the way down is as gentle as can be, and the gradient stays within eps for some steps after a
    kick. In the fourth, neither a coordinate axis nor the diagonal curves downwards. The fifth starts beside a
    minimum, with no saddle on its way.
    """
    d, downward = ((3, 1), (5, 1), (7, 2), (4, 1), (10, 0))[size % 5 - 1]
    L = rng.uniform(2, 6) * {2: 20, 5: 0.02}.get(size, 1)
    curvatures = L * rng.uniform(0.5, 1, d)
    curvatures[1 : 1 + downward] = -L / 2 if size == 3 else -curvatures[1 : 1 + downward]
    axes = np.eye(d) if size <= 2 else HADAMARD if size == 4 else with_spectrum(rng, d, d, np.ones(d))
    box: Case = dict(curvatures=curvatures, axes=axes, centre=np.full(d, rng.integers(4, 17) / 8))
    offset = (curvatures > 0) * rng.uniform(0.5, 1, d) @ axes if size in (2, 5) else 0
    eps = (0.1, 5e-3, 5e-4)[size % 3] * L
    return dict(grad=oracle(egg_box, budget=BUDGET, **box), w0=box["centre"] + offset, L=L, eps=eps, **box)


@problem(
    points=2,
    inputs=bumpy,
    examples=[dict(x=np.array([0.0, 1, 3, 4])[:n], y=np.array([1.0, 4, 3, 2])[:n]) for n in (4, 2)]
    + [ARCH, LINE, CROWDED, RISING],
)
def convex_envelope(x: Vector, y: Vector) -> Vector:
    r"""Return the values at $x_1 < \dots < x_n$ of the greatest convex function $g$ with every $g(x_i) \le y_i$.

    The $x_i$ need not be evenly spaced, and $2 \le n \le 20$. A convex function lies on or below each of its
    chords. So the envelope fills in every dip that is only a local minimum, and keeps the global one.
    """


@convex_envelope.check(points=1)
def local_is_global(got: Vector, x: Vector, y: Vector) -> None:
    """It is convex, and each of its local minima is the global minimum of y."""
    assert got.shape == y.shape, f"The result should have shape {y.shape}, but has {got.shape}."
    assert np.diff(np.diff(got) / np.diff(x)).min(initial=0) > -1e-3, "Its slope falls somewhere, so it is not convex."
    walled = np.pad(got, 1, constant_values=np.inf)
    dips = got[(got <= walled[:-2]) & (got <= walled[2:])]
    close(dips, np.full(len(dips), y.min()), floor=1, what="Its value at a local minimum")


@problem(points=3, inputs=kinked, examples=[OVERSHOOTING, RESTING])
def subgradient_descent(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    r"""Run $w_{t+1} = w_t - \eta\, \mathrm{grad}(w_t)$ with $\eta = R / (G \sqrt T)$, and return the average of
    $w_0, \dots, w_{T-1}$, for $T \ge 1$.

    Here $f$ is convex and $G$-Lipschitz, `grad` gives a subgradient, and $\|w_0 - w^*\| \le R$. The iterates may
    bounce across a kink for ever, but at their average $f - f^* \le RG / \sqrt T$.
    """


@subgradient_descent.check(points=1, cases=1)
def root_rate(
    subgradient_descent: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, G: float, R: float
) -> None:
    """The average is within RG/√T of the least value."""
    for steps in (4, 16, 64):
        gap = f(subgradient_descent(grad, w0, G, R, steps)) - f(best)
        at_most(gap, R * G / steps**0.5, f"With {steps} steps, f - f*")


@problem(points=3, inputs=smooth, examples=[ROUND])
def gradient_descent(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    r"""Return the path $w_0, \dots, w_T$ of $w_{t+1} = w_t - \nabla f(w_t) / L$, for an $L$-smooth $f$ and $T \ge 0$.

    One method has several rates. If $f$ is convex, $f(w_t) - f^* \le L \|w_0 - w^*\|^2 / (2t)$. If it is
    $\mu$-strongly convex, $f(w_t) - f^* \le (1 - \mu/L)^t (f(w_0) - f^*)$. The same holds without convexity under
    the Polyak-Łojasiewicz inequality $\frac12 \|\nabla f\|^2 \ge \mu (f - f^*)$. With none of these, descent may
    end at a minimum that is only local.
    """


@gradient_descent.check(points=0.5, cases=2)
def convex_rate(gradient_descent: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, L: float) -> None:
    """On a convex function, the error falls like 1/t."""
    path = whole_path(gradient_descent(grad, w0, L, 25), w0, 25)
    stays_below(gaps(f, best, path[1:]), L * norm(w0 - best) ** 2 / (2 * np.arange(1, 26)), "f - f*")


def linear_rate(
    gradient_descent: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, L: float, mu: float
) -> None:
    errors = gaps(f, best, whole_path(gradient_descent(grad, w0, L, 20), w0, 20))
    stays_below(errors[1:], errors[0] * (1 - mu / L) ** np.arange(1, 21), "f - f*")


@gradient_descent.check(points=0.5, inputs=strongly_convex, cases=1)
def strongly_convex_rate(
    gradient_descent: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, L: float, mu: float
) -> None:
    """On a strongly convex function, the error falls geometrically."""
    linear_rate(gradient_descent, f, grad, w0, best, L, mu)


@gradient_descent.check(points=0.5, inputs=nonconvex, cases=1)
def polyak_lojasiewicz_rate(
    gradient_descent: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, L: float, mu: float
) -> None:
    """It does so too on a function that is not convex, but meets the Polyak-Łojasiewicz inequality."""
    linear_rate(gradient_descent, f, grad, w0, best, L, mu)


@gradient_descent.check(points=0.5, inputs=in_a_side_well, cases=1)
def gets_stuck(gradient_descent: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, L: float) -> None:
    """On a function with several wells, it ends at the bottom of the well in which it starts."""
    end = whole_path(gradient_descent(grad, w0, L, 20), w0, 20)[-1]
    stationary(grad(end), float(norm(grad(w0))), what="After 20 steps, the condition ∇f = 0")
    assert (np.abs(end - w0) < 1.5).all(), "The path has left the well in which it started."


@problem(points=2, inputs=wander)
def potential(f: Value, path: Matrix, best: Vector, L: float) -> Vector:
    r"""Return $\Phi_t = t\,(f(w_t) - f^*) + \frac L2 \|w_t - w^*\|^2$ for each row $w_0, \dots, w_T$ of `path`,
    where $w^*$ is `best`.

    Along `gradient_descent` on a convex $L$-smooth function, $\Phi_t$ never rises. That is the whole proof of the
    $1/T$ rate: write out $\Phi_T \le \Phi_0$.
    """


@potential.check(points=1, cases=2)
def never_rises(
    potential: Answer, gradient_descent: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, L: float
) -> None:
    """Along gradient descent it never rises, and so it certifies the 1/T rate."""
    path = gradient_descent(grad, w0, L, 12)
    values = potential(f, path, best, L)
    assert values.shape == (13,), f"A path of 13 points needs 13 values, but the result has shape {values.shape}."
    close(values[0], L / 2 * norm(w0 - best) ** 2, what="The first value")
    assert np.diff(values).max() <= 1e-5 * values[0], "The potential rises at some step."
    at_least(values[-1], 12 * (f(path[-1]) - f(best)), "The last value, which bounds T (f - f*),")


@problem(points=2, inputs=flat_directions, examples=[dict(X=np.array([[3.0, 4]]))])
def pl_constant(X: Matrix) -> float:
    r"""Return the largest $\mu$ with $\frac12 \|\nabla f(w)\|^2 \ge \mu\,(f(w) - f^*)$ for every $w$, where
    $f(w) = \frac1{2n} \|Xw - y\|^2$. It does not depend on $y$.

    $X$ has shape $(n, d)$ and any rank above 0. Each singular value is zero up to rounding or at least a tenth of
    the largest, but $X$ may be in very small units, so that even the largest is tiny. When $d > n$, $f$ is not strongly
    convex, yet $\mu > 0$: descent still converges geometrically.
    """


@pl_constant.check(points=1, cases=3)
def predicts_the_rate(got: float, gradient_descent: Answer, X: Matrix) -> None:
    """In the long run, each step of descent shrinks the residual by the factor 1 - mu/L."""
    A, L = X / len(X) ** 0.5, norm(X, 2) ** 2 / len(X)
    w0 = np.linalg.svd(A)[2].sum(0)  # as much of each singular direction
    path = gradient_descent(oracle(gradient, profile="square", A=A, best=np.zeros(len(w0))), w0, L, 25)
    observed = L * (1 - norm(A @ path[-1]) / norm(A @ path[-2]))
    close(got, observed, tolerance=0.1, what="Your mu, against the one that 25 steps of descent show,")


@problem(points=3, inputs=smooth, examples=[COASTING])
def nesterov(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    r"""Return the path $w_0, \dots, w_T$ of Nesterov's method, for $T \ge 0$. With $w_{-1} = w_0$, for
    $t = 0, 1, \dots$

    $$v_t = w_t + \frac{t-1}{t+2}\,(w_t - w_{t-1}), \qquad w_{t+1} = v_t - \nabla f(v_t) / L.$$

    For a convex $L$-smooth $f$, it has $f(w_t) - f^* \le 2L \|w_0 - w^*\|^2 / (t+1)^2$: the square of descent's
    rate, for the same number of gradients.
    """


@nesterov.check(points=1, inputs=valley, cases=1)
def accelerated_rate(nesterov: Answer, f: Value, grad: Gradient, w0: Vector, best: Vector, L: float) -> None:
    """The error falls like 1/t² in a valley where plain descent breaks that bound."""
    path = whole_path(nesterov(grad, w0, L, 60), w0, 60)
    stays_below(gaps(f, best, path[1:]), 2 * L * norm(w0 - best) ** 2 / np.arange(2, 62) ** 2, "f - f*")


@nesterov.plot
def rates(ax: Any, nesterov: Answer, gradient_descent: Answer, rng: Rng) -> None:
    """On a function with curvatures of every size, momentum turns the rate 1/t into 1/t²."""
    case = objective(rng, "square", SPREAD, np.ones(len(SPREAD)))
    for method, name in (gradient_descent, "gradient descent"), (nesterov, "your Nesterov"):
        path = method(case["grad"], case["w0"], case["L"], 100)
        ax.loglog(range(1, 101), gaps(case["f"], case["best"], path[1:]), label=name)
    ax.legend()
    ax.set(xlabel="step $t$", ylabel="$f(w_t) - f^*$")


@nesterov.theory
def guarantees(ax: Any) -> None:
    t = np.arange(1, 101)  # L is 1, and R² is the dimension.
    ax.loglog(t, len(SPREAD) / (2 * t), ":", color="C0", label="theory: at most $LR^2/(2t)$")
    ax.loglog(t, 2 * len(SPREAD) / (t + 1) ** 2, ":", color="C1", label="theory: at most $2LR^2/(t+1)^2$")


@problem(points=3, inputs=strongly_convex, examples=[ROUND])
def heavy_ball(grad: Gradient, w0: Vector, mu: float, L: float, steps: int) -> Matrix:
    r"""Return the path $w_0, \dots, w_T$ of $w_{t+1} = w_t - \alpha \nabla f(w_t) + q^2 (w_t - w_{t-1})$, for
    $T \ge 0$, with $w_{-1} = w_0$ and

    $$\alpha = \frac4{(\sqrt L + \sqrt\mu)^2}, \qquad q = \frac{\sqrt L - \sqrt\mu}{\sqrt L + \sqrt\mu}.$$

    On a quadratic with curvatures in $[\mu, L]$, $\|w_t - w^*\| \le (1 + (1+q)\,t)\, q^t\, \|w_0 - w^*\|$, so a
    digit costs about $\sqrt{L/\mu}$ steps in place of $L/\mu$. On other strongly convex functions it can fail.
    """


@heavy_ball.check(points=0.5, inputs=quadratic, cases=1)
def root_kappa(heavy_ball: Answer, grad: Gradient, w0: Vector, best: Vector, mu: float, L: float) -> None:
    """On a quadratic, the rate depends on the square root of the condition number."""
    path, t = whole_path(heavy_ball(grad, w0, mu, L, 45), w0, 45), np.arange(1, 46)
    q = 1 - 2 / (1 + (L / mu) ** 0.5)
    stays_below(norm(path[1:] - best, axis=1), (1 + (1 + q) * t) * q**t * norm(w0 - best), "the distance to w*")


@heavy_ball.check(points=0.5, inputs=before_the_cycle, cases=1)
def cycles(heavy_ball: Answer, grad: Gradient, w0: Vector, mu: float, L: float) -> None:
    """On one smooth and strongly convex function, it falls into a cycle of three points and never converges."""
    path = whole_path(heavy_ball(grad, w0, mu, L, 36), w0, 36)
    at_least(np.abs(path[-3:]).min(), 0.5, "The least distance of the last three points from the minimum")
    close(path[-3:], path[-6:-3], tolerance=0.01, what="The last lap, against the one before,")


@problem(points=3, inputs=curved, examples=[STIFF, SHALLOW])
def newton(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    r"""Return the path $w_0, \dots, w_T$ of $w_{t+1} = w_t - \nabla^2 f(w_t)^{-1} \nabla f(w_t)$, for $T \ge 0$.

    Every Hessian is positive definite, but may be tiny. Take full steps, with no damping. If $f$ has a minimum and its
    Hessian is Lipschitz there, then from near enough each step squares the error, up to a constant factor. From farther
    away the method can diverge. A linear change of coordinates maps paths to paths, so the condition number plays no
    part.
    """


@newton.check(points=0.5, cases=2)
def squares_the_error(newton: Answer, grad: Gradient, hess: Hessian, w0: Vector, A: Matrix, best: Vector) -> None:
    """Near the minimum, each step squares the error, as the Hessian there measures it."""
    start = best + 0.8 * (w0 - best) / norm(A @ (w0 - best))
    errors = norm((whole_path(newton(grad, hess, start, 4), start, 4) - best) @ A.T, axis=1)
    stays_below(errors[1:], np.minimum(errors[:-1], 0.8) ** 2 + 1e-4, "the error")


@newton.check(points=0.5, cases=2)
def ignores_coordinates(newton: Answer, grad: Gradient, hess: Hessian, w0: Vector, A: Matrix, best: Vector) -> None:
    """It takes the same path after a linear change of coordinates."""
    plain: Case = dict(A=np.eye(len(A)), best=A @ best)
    image = newton(oracle(gradient, profile="exponential", **plain), oracle(exponential_hessian, **plain), A @ w0, 3)
    path = whole_path(newton(grad, hess, w0, 3), w0, 3)
    close(image, path @ A.T, what="The path in the new coordinates")
    assert not np.allclose(path[1], w0), "The path does not leave w0."


@problem(inputs=near_a_saddle, cases=5, builds_on=[gradient_descent])
def perturbed_descent(grad: Gradient, w0: Vector, L: float, eps: float) -> Vector:
    r"""Return any $w$ with $\|\nabla f(w)\| \le$ `eps` at which the Hessian of $f$ is positive definite, in at most
    1,000 calls of `grad`.

    Here $f(w) = \sum_{j=1}^d c_j \cos\langle u_j, w - a\rangle$, for an unknown point $a$, unknown orthonormal $u_j$
    and $L/2 \le |c_j| \le L$, with $d \le 10$ and $L/2000 \le$ `eps` $\le L/10$. So $f$ is $L$-smooth, its stationary
    points are at least $\pi$ apart, and none of them is flat. But `w0` may be a saddle, or lead straight to one.

    Descend until the gradient is small. Then add a random kick of length about 0.01, and descend for 50 steps
    more: from a minimum you return to where you were, and from a saddle you fall away. Noise escapes strict
    saddles, though not local minima.
    """


@perturbed_descent.check(points=4)
def finds_a_minimum(got: Vector, grad: Gradient, eps: float, curvatures: Vector, axes: Matrix, centre: Vector) -> None:
    """It leaves the saddle and settles at a local minimum."""
    assert got.shape == centre.shape, f"The result should have shape {centre.shape}, but has {got.shape}."
    at_most(float(norm(grad(got))), eps, "The norm of the gradient", slack=0.01)
    assert (curvatures * np.cos(axes @ (got - centre))).min() > 0, "The result is a saddle: f curves downwards there."
