r"""Gradient descent, on paper.

This set finds how fast gradient descent converges: first on quadratics, where everything can be worked out, and then on
every smooth convex function.

Gradient descent with the step $\eta$ makes the updates $w_{t+1} = w_t - \eta \nabla f(w_t)$, from $w_0$. A
differentiable function on $\mathbb R^d$ is *$L$-smooth*, with $L > 0$, if its gradient is $L$-Lipschitz. You may use
that it then has
$$f(v) \le f(w) + \langle \nabla f(w), v - w \rangle + \frac L2 \|v - w\|^2$$
for all $v$ and $w$. We write $w^*$ for a minimiser, $f^* = f(w^*)$ and $R = \|w_0 - w^*\|$, and call $f(w_t) - f^*$ the
*gap*.

**Theorem.** On every convex, $L$-smooth function that has a minimiser, $T \ge 1$ steps of size $1/L$ leave a gap of at
most $LR^2 / (2T)$. For every $L$, $R$ and $T$, some such function, with some start at the distance $R$ from its
minimiser, leaves a gap of at least $LR^2 / (20T)$.
"""

from typing import Any, Literal

import numpy as np

from grader import Answer, Case, Rng, Vector, exercise, formula, problem, value, written

CURVATURES = {"mu": (0, 100), "L": (0, 100)}


@formula(points=1, symbols=CURVATURES, where=["mu < L"])
def best_step() -> str:
    r"""Which step $\eta$ makes the worst case of $\|w_{t+1}\| / \|w_t\|$ least, over all such $A$ and all
    $w_t \ne 0$?
    """


@formula(points=1, symbols=CURVATURES, where=["mu < L"])
def contraction() -> str:
    r"""What is that worst case of $\|w_{t+1}\| / \|w_t\|$, at the best step?"""


@formula(points=2, symbols=CURVATURES, where=["mu < L"])
def best_momentum() -> str:
    r"""The *heavy ball* adds $\beta (w_t - w_{t-1})$ to each update, where $0 \le \beta < 1$. Along an eigenvector of
    $A$ it is a linear recurrence of second order. Find the least $\beta$ for which a single step $\eta > 0$ makes the
    two roots of its characteristic polynomial equal or complex conjugate, for every eigenvalue in $[\mu, L]$.

    Both roots then have the modulus $\sqrt\beta$, which you may compare with `contraction`.
    """


@value()
def overshoot() -> tuple[float, float]:
    r"""A method that converges can first go far astray. Run the heavy ball on $f(w) = w^2/2$, from
    $w_{-1} = w_0 = 1$. Give a pair $(\eta, \beta)$, with $\eta > 0$ and $0 \le \beta < 1$, for which both roots have a
    modulus of at most 0.99, and yet $|w_t| \ge 10$ for some $t$.
    """


@overshoot.check(points=2)
def strays_and_converges(got: tuple[float, float]) -> None:
    """The iterates converge, but first grow tenfold."""
    step, momentum = got
    assert 0 < step < np.inf and 0 <= momentum < 1, "The step must be positive and finite, and the momentum in [0, 1)."
    modulus = np.abs(np.roots([1, step - 1 - momentum, momentum])).max()
    assert modulus <= 0.99 + 1e-6, f"A root has the modulus {modulus:.6g}, but it must be at most 0.99."
    path = [1.0, 1.0]
    for _ in range(2000):  # By then, roots this small have brought every path close to zero for good.
        path.append((1 - step) * path[-1] + momentum * (path[-1] - path[-2]))
    farthest = np.abs(path).max()
    assert farthest >= 10 - 1e-6, f"The iterates get no farther from zero than {farthest:.6g}, but must reach 10."


quadratics = exercise(
    "Quadratics",
    r"""Let $f(w) = \frac12 w^\top A w$, for a symmetric matrix $A$ whose eigenvalues lie in $[\mu, L]$, where
    $0 < \mu < L$.
    """,
    parts=[best_step, contraction, best_momentum, overshoot],
)


@formula(points=2, symbols={"eta": (0, 20), "L": (0, 20)}, where=["eta * L < 2"])
def sure_decrease() -> str:
    r"""For a step $0 < \eta < 2/L$, find the largest $c$ such that $f(w_{t+1}) \le f(w_t) - c \|\nabla f(w_t)\|^2$ for
    every such $f$ and every $w_t$.
    """


@written(points=4)
def convex_rate() -> str:
    r"""For the step $1/L$, prove that $E_t = t (f(w_t) - f^*) + \frac L2 \|w_t - w^*\|^2$ never rises. Deduce the upper
    bound of the theorem.
    """


from_above = exercise(
    "The upper bound",
    r"""Let $f$ be convex and $L$-smooth, with a minimiser $w^*$.""",
    parts=[sure_decrease, convex_rate],
)


@formula(points=2, symbols={"L": (0, 100), "R": (0, 100), "T": range(1, 500)})
def slowest_parabola() -> str:
    r"""Take $f(w) = a w^2 / 2$ on the real line, and $w_0 = R > 0$. Find the largest gap after $T \ge 1$ steps, over
    all curvatures $0 < a \le L$.
    """


@written(points=3)
def rate_is_tight() -> str:
    r"""Prove the lower bound of the theorem. On each single parabola the gap falls geometrically: explain why that is
    no contradiction.
    """


def spectra(rng: Rng, size: int) -> Case:
    """The curvatures are unsorted, and the third case has a zero. The last run is long, and ill-conditioned."""
    steps = (3, 0, 5, 1, 12, 3000)[size % 6 - 1]
    curvatures = rng.uniform(2, 30) * np.geomspace(1, 1e-4 if steps > 100 else rng.uniform(0.05, 0.3), size + 1)
    w0 = rng.normal(size=size + 1) / np.sqrt(curvatures)
    order = rng.permutation(size + 1)
    if size == 3:
        curvatures[1] = 0
    return dict(curvatures=curvatures[order], w0=w0[order], steps=steps)


@problem(points=2, inputs=spectra)
def descent_gaps(curvatures: Vector, w0: Vector, steps: int) -> Vector:
    r"""Let $f(w) = \frac12 \sum_j a_j w_j^2$, for `curvatures` $a_j \ge 0$, and let $L = \max_j a_j > 0$. Return the
    gaps at $w_0, \dots, w_T$, of shape $(T + 1,)$, where $T \ge 0$ is `steps`.
    """


@descent_gaps.plot
def many_curvatures(ax: Any, descent_gaps: Answer) -> None:
    """The gap, for 100 curvatures spread evenly in the logarithm between μ and 1, from a start of all ones."""
    for mu in (1e-2, 1e-3, 1e-4):
        gaps = descent_gaps(np.geomspace(mu, 1, 100), np.ones(100), 10_000)
        ax.loglog(np.arange(1, len(gaps)), gaps[1:], label=f"your gaps at μ = {mu:g}")
    ax.set(xlabel="step t", ylabel="gap", ylim=(1e-8, 10))
    ax.legend()


@value(points=1)
def slow_phase() -> Literal["log(1/mu)", "1/sqrt(mu)", "1/mu", "1/mu^2", "for ever"]:
    r"""Run `descent_gaps` with `np.geomspace(mu, 1, 100)` as the curvatures and all ones as the start, for several
    small $\mu$. At first the gap falls like $1/t$. For about how many steps does it go on so?
    """


from_below = exercise(
    "The lower bound",
    r"""The step is $1/L$ throughout, even if the gradient has a smaller Lipschitz constant than $L$.""",
    parts=[slowest_parabola, rate_is_tight, descent_gaps, slow_phase],
)
