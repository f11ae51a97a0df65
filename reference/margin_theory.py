"""Solutions to `margin_theory`."""

import numpy as np
from numpy.linalg import norm

from grader import Matrix, alternative, mistake, model_solution

velocity = "Z.T @ exp(-Z @ w) / n"


@mistake("velocity")
def uphill() -> str:
    """The chain rule brings down a sign, and the flow goes against the gradient. Did you count both?"""
    return "-Z' exp(-Z w) / n"


@mistake("velocity")
def summed_loss() -> str:
    """Is the loss a sum or a mean?"""
    return "Z' exp(-Z w)"


@alternative("velocity")
def point_by_point() -> str:
    return r"\frac1n \sum_{i=1}^n \exp(-\langle Z_i, w \rangle) Z_i"


one_point = "log(1 + r**2 * t) / r"


@mistake("one_point")
def score() -> str:
    """Is that the length of w, or its inner product with the point?"""
    return "log(1 + r^2 t)"


@mistake("one_point")
def one_factor() -> str:
    """How many factors of r does the derivative of the inner product of w with the point have?"""
    return "log(1 + r t) / r"


@alternative("one_point")
def split_logarithm() -> str:
    return r"\frac{2 \ln(r) + \ln(t + r^{-2})}{r}"


worst_loss = "1 / (1 + gamma**2 * t)"


@mistake("worst_loss")
def exponential_decay() -> str:
    """The gradient shrinks with the loss. Which power of the loss bounds its derivative in time?"""
    return "exp(-gamma^2 t)"


@mistake("worst_loss")
def forgets_the_start() -> str:
    """That is a bound, but can it be attained? What is the loss at time zero?"""
    return "1 / (gamma^2 t)"


@alternative("worst_loss")
def in_units_of_time() -> str:
    return r"\frac{\gamma^{-2}}{t + \gamma^{-2}}"


descent_proof = model_solution(
    r"""Every $\langle z_i, u \rangle$ is at least $\gamma$. So by Cauchy-Schwarz, for every $w$,

$$\|\nabla L(w)\| \ge \langle -\nabla L(w), u \rangle
= \frac1n \sum_i e^{-\langle z_i, w \rangle} \langle z_i, u \rangle \ge \gamma L(w).$$

Write $L$ for $L(w(t))$, which is positive and starts at 1. By the chain rule, $L' = -\|\nabla L\|^2 \le -\gamma^2 L^2$.
Hence $(1/L)' \ge \gamma^2$, and integrating gives $L \le 1 / (1 + \gamma^2 t)$.

Using the same inequality for only one factor,
$(-\log L)' = \|\nabla L\|^2 / L \ge \gamma \|\nabla L\| = \gamma \|w'\|$. Both $\log L$ and $w$ start at zero, so

$$-\log L(w(t)) \ge \gamma \int_0^t \|w'(s)\| \, ds \ge \gamma \|w(t)\|.$$""",
    rubric=[
        (r"Shows $\|\nabla L\| \ge \gamma L$, by taking the inner product with $u$", 1),
        ("Integrates the differential inequality for the loss, from its value at zero", 1),
        (r"Bounds the derivative of $-\log L$ by the speed, and the length of $w$ by that of its path", 1),
    ],
)

least_score = "-log(n * c)"


@mistake("least_score")
def equal_scores() -> str:
    """That is the score if all points share the loss equally. What if one point bears all of it?"""
    return "-log(c)"


@mistake("least_score")
def divides_by_n() -> str:
    """If the mean of n positive terms is c, how large can one of them be?"""
    return "-log(c / n)"


@alternative("least_score")
def two_logarithms() -> str:
    return "ln(1/c) - ln(n)"


worst_distance = "sqrt(2 * eps / gamma)"


@mistake("worst_distance")
def squared_distance() -> str:
    """Is that the distance, or its square?"""
    return "2 eps / gamma"


@mistake("worst_distance")
def unit_margin() -> str:
    """The convex combination of the points is not u itself. How long is it?"""
    return "sqrt(2 eps)"


@alternative("worst_distance")
def chord() -> str:
    return "2 sin(arccos(1 - eps/gamma) / 2)"


misleading_loss = ([[1, 0]] * 9 + [[-0.6, 0.8]], [1, 0])


@mistake("misleading_loss")
def inseparable() -> tuple[object, object]:
    """Two opposite rows cannot both have a positive score. Can you turn one of them a little?"""
    return [[1, 0]] * 9 + [[-1, 0]], [1, 0]


@mistake("misleading_loss")
def too_long() -> tuple[object, object]:
    """For a long vector, the worst point decides the loss. For which lengths does the majority decide it?"""
    return [[1, 0]] * 9 + [[-0.6, 0.8]], [10, 0]


@alternative("misleading_loss")
def orthogonal_points() -> tuple[object, object]:
    return [[0, 1]] + [[1, 0]] * 19, [2, -0.2]


margin_proof = model_solution(
    r"""Fix $t > 0$, and write $w = w(t)$ and $\ell = -\log L(w)$. By `descent_proof`,
$\ell \ge \log(1 + \gamma^2 t) > 0$ and $\ell \ge \gamma \|w\|$.

**The length grows.** Each $\langle z_i, w \rangle$ is at most $\|w\|$, so $L(w) \ge e^{-\|w\|}$. Hence
$\|w\| \ge \ell \ge \log(1 + \gamma^2 t)$, and in particular $w \ne 0$.

**The margin.** Each term of the loss is at most the sum of all, so $e^{-\langle z_i, w \rangle} \le n L(w)$. Hence
$\min_i \langle z_i, w \rangle \ge \ell - \log n \ge \gamma \|w\| - \log n$. Dividing by $\|w\|$ gives

$$\gamma - m(w) \le \frac{\log n}{\|w\|} \le \frac{\log n}{\log(1 + \gamma^2 t)}.$$

As $\gamma \le 1$, Bernoulli's inequality gives $(1 + t)^{\gamma^2} \le 1 + \gamma^2 t$, so
$\log(1 + \gamma^2 t) \ge \gamma^2 \log t$. For $t \ge 2$, the claim follows with $C = (\log n) / \gamma^2$.

**The direction.** Let $v = w / \|w\|$, and write $\gamma u = \sum_i q_i z_i$, where the $q_i \ge 0$ sum to 1. Then
$\gamma \langle u, v \rangle = \sum_i q_i \langle z_i, v \rangle \ge m(w)$. So

$$\|v - u\|^2 = 2 - 2 \langle u, v \rangle \le \frac{2 (\gamma - m(w))}{\gamma},$$

which tends to zero as $t \to \infty$.""",
    rubric=[
        ("Bounds the least score from below by the loss", 1),
        (r"Shows that $\|w(t)\|$, or $-\log L$, grows at least like $\log t$", 1),
        (r"Combines them into a bound on the gap for all $t \ge 2$, with a constant in $n$ and $\gamma$ alone", 1),
        ("Deduces that the direction converges, by the convex combination or by compactness and uniqueness", 1),
    ],
)


def margin_after(Z: Matrix, step: float, steps: int) -> float:
    w = np.zeros(Z.shape[1])
    for _ in range(steps):
        w = w + step * Z.T @ np.exp(-Z @ w) / len(Z)
    return float(min(Z @ w) / norm(w))


@mistake(margin_after)
def descends_a_sum(Z: Matrix, step: float, steps: int) -> float:
    """Is the loss a sum or a mean?"""
    return margin_after(Z, step * len(Z), steps)


@mistake(margin_after)
def one_step_more(Z: Matrix, step: float, steps: int) -> float:
    """How many updates does your loop make when steps is 1?"""
    return margin_after(Z, step, steps + 1)


@mistake(margin_after)
def drops_repeats(Z: Matrix, step: float, steps: int) -> float:
    """A repeated point leaves the largest margin as it is. Does it leave the loss as it is?"""
    return margin_after(np.unique(Z, axis=0), step, steps)


@alternative(margin_after)
def by_coefficients(Z: Matrix, step: float, steps: int) -> float:
    gram, alpha = Z @ Z.T, np.zeros(len(Z))
    for _ in range(steps):
        alpha += step / len(Z) * np.exp(-gram @ alpha)
    return float(min(gram @ alpha) / np.sqrt(alpha @ gram @ alpha))


halving_time = "5000"


@mistake("halving_time")
def like_the_loss() -> str:
    """That would be so if the gap fell in proportion to 1/t. Does it? Mind the scale of the horizontal axis."""
    return "200"


@mistake("halving_time")
def like_a_square_root() -> str:
    """That would be so if the gap fell in proportion to 1/√t. Does it? Mind the scale of the horizontal axis."""
    return "400"
