r"""Convergence to the maximum margin.

On separable data the logistic and exponential losses have no minimiser: scaling up any separating $w$ lowers
them. Gradient descent therefore runs off to infinity, but it does so in one particular direction, the one that a
support vector machine chooses. This set measures that implicit bias, speeds it up, and computes its limit.

Throughout, $X$ has shape $(n, d)$ with one sample $x_i$ in each row, $y$ has shape $(n,)$ with labels
$y_i = \pm 1$, weights have shape $(d,)$, and there is no intercept. The data is separable through the origin.
"""

from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Vector, problem
from grader.checks import at_most, close

from ._runs import VERY_LONG, schedule
from ._separable import separable


def sample(rng: Rng, size: int) -> Case:
    """`best` is the unit vector of maximum margin, and `gamma` that margin. Every fourth X is wide.

    The fifth is in large units.
    """
    n, d = (size + 1, size + 3) if size % 4 == 0 else (3 * size + 2, 2 + size // 2)
    gamma, radius = rng.uniform(0.25, 0.35), rng.uniform(1.5, 2.5) * (8 if size == 5 else 1)
    X, y, best = separable(rng, n, d, gamma, supports=d if size % 2 else 2 + size // 3)
    return dict(X=radius * X, y=y, best=best, gamma=radius * gamma)


def classifier(rng: Rng, size: int) -> Case:
    """Weights that separate the data for an odd size, and misclassify some of it for an even one."""
    case = sample(rng, size)
    tilt = rng.normal(size=len(case["best"]))
    tilt /= norm(tilt)
    w = case["best"] + 0.15 * tilt if size % 2 else tilt - (0.1 + tilt @ case["best"]) * case["best"]
    return case | dict(w=w * rng.uniform(*((0.3, 0.6) if size % 3 == 0 else (1.5, 3))))


def extreme(rng: Rng, size: int) -> Case:
    """Two ordinary margins, and the others near +1000 or, for an odd size, near -1000 too."""
    X, y, best = separable(rng, size + 5, 3, 0.4, supports=2)
    margins = np.append(rng.uniform(0.5, 1.5, 2), rng.uniform(950, 1000, size + 3))
    X *= (margins / (20 * y * (X @ best)))[:, None]
    y[-2:] *= (-1) ** size
    return dict(X=X, y=y, w=20 * best)


def descent(rng: Rng, size: int) -> Case:
    """The second starts at margins down to -70, with long steps. The fourth has tiny units, and so tiny gradients.

    The fifth starts at weights that already separate the data, in units so large that every update is tiny.
    """
    case = sample(rng, size)
    step = rng.uniform(0.5, 0.9) / norm(case["X"], axis=1).max() ** 2
    w0 = rng.normal(size=len(case["best"])) / 4
    if size == 2:
        w0, step = -70 * case["best"] / np.abs(case["X"] @ case["best"]).max(), 10 * step
    if size == 4:
        case |= dict(X=1e-6 * case["X"], gamma=1e-6 * case["gamma"])
        w0, step = 1e6 * w0, 1e12 * step
    if size == 5:
        case |= dict(X=1e3 * case["X"], gamma=1e3 * case["gamma"])
        w0, step = (case["best"] + 0.15 * w0 / norm(w0)) / case["gamma"], 1e-6 * step
    return case | dict(w0=w0) | schedule(step, (1, 2, 0, 5, 12, VERY_LONG)[size % 6 - 1])


def long_descent(rng: Rng, size: int) -> Case:
    """Data in the unit ball, and steps enough for normalized descent to take the least margin to about 70."""
    gamma, d = rng.uniform(0.35, 0.4), size + 1
    X, y, best = separable(rng, 6 * d, d, gamma, supports=d)
    return dict(X=X, y=y, w0=np.zeros(d), step=1.0, steps=round(70 / gamma**2), best=best, gamma=gamma)


def rescaled(rng: Rng, size: int) -> Case:
    """Every third is shrunk until its largest dual variable is between 20 and 90, where a soft margin shows."""
    case = sample(rng, size)
    return dict(X=case["X"] * (0.11 / case["gamma"] if size % 3 == 0 else 1), y=case["y"])


NARROW = dict(X=np.array([[3.0, 0], [-1, -2], [4, 4]]) / 500, y=np.array([1.0, -1, 1]))
"""Its largest dual variable is about 40,000. It is small and fixed, as general solvers grow erratic at this scale."""
THIN = dict(X=np.array([[1.9, -2.3], [1.1, -1.7], [-2.0, 2.2]]), y=np.array([1.0, -1, -1]))
"""Its margin is a twentieth of its radius, so a first-order solver needs thousands of steps."""
DECOYS = dict(
    X=np.array([[3.0, -2, -4], [-1, 0, 2], [1, 0, 1], [-4, 4, -3], [3, -1, 3], [-3, -4, 1]]),
    y=np.array([1.0, -1, 1, -1, 1, -1]),
)
"""A search for its support vectors goes astray if it only ever drops points, or only ever adds them."""
COMEBACK = dict(
    X=np.array([[2.0, 1, 2], [-2, -2, 2], [1, 1, 3], [4, 0, -4], [-4, -1, -2]]), y=np.array([1.0, -1, 1, 1, -1])
)
"""A search that adds the worst point and drops the slack ones must take back a point that it has dropped."""
ON_THE_BOUNDARY = dict(X=np.array([[1.0, 2], [3, 1], [-1, 1]]), y=np.array([1.0, 1, -1]), w=np.array([1.0, -0.5]))
"""The margin of its first point is exactly zero."""
OVERSHOOT = dict(X=np.array([[3.0, 1], [4, -1], [3, 1]]), y=np.array([1.0, -1, 1]), w0=np.zeros(2), step=3.0, steps=2)
"""A sample repeats, and the steps are so long that either loss rises at each, so the last iterate is the worst."""


def angle(w: Vector, best: Vector) -> float:
    """In degrees, from the unit vector `best`. A zero w has no direction, and gets NaN."""
    return float(np.degrees(np.arccos(np.clip(w @ best / norm(w), -1, 1))))


def angle_after(descend: Answer, X: Matrix, y: Vector, best: Vector, steps: int) -> float:
    return angle(descend(X, y, np.zeros(len(best)), 1 / norm(X, axis=1).max() ** 2, steps), best)


def draw_angles(ax: Any, descend: Answer, X: Matrix, y: Vector, best: Vector, steps: int) -> None:
    times = np.unique(np.geomspace(1, steps, 20).astype(int))
    ax.loglog(times, [angle_after(descend, X, y, best, int(t)) for t in times], "o-", label="your iterates")
    ax.set(xlabel="steps $t$", ylabel="angle to the max-margin direction (degrees)")
    ax.legend()


@problem(points=2, inputs=classifier, examples=[ON_THE_BOUNDARY], floor=0.01)
def margin(X: Matrix, y: Vector, w: Vector) -> float:
    r"""Return the margin $\min_i y_i \langle w, x_i \rangle / \|w\|$ of $w \ne 0$, in the Euclidean norm.

    It is the distance from the decision boundary to the nearest point if $w$ separates the data, and is negative
    if $w$ misclassifies a point. It depends on the direction of $w$ alone.
    """


@margin.check(points=1, cases=3)
def depends_on_direction(margin: Answer, X: Matrix, y: Vector, best: Vector, gamma: float) -> None:
    """The max-margin direction attains the maximum margin, at any length."""
    for length in (0.01, 100):
        close(margin(X, y, length * best), gamma, what=f"The margin of that direction at length {length}")


@problem(points={"loss": 1, "gradient": 2}, inputs=classifier, examples=[ON_THE_BOUNDARY])
def logistic_loss(X: Matrix, y: Vector, w: Vector) -> tuple[float, Vector]:
    r"""Return the pair $(L(w), \nabla L(w))$, a number and a vector of shape $(d,)$, for the mean logistic loss
    $L(w) = \frac1n \sum_i \ln(1 + e^{-y_i \langle w, x_i \rangle})$.

    Descent on this loss drives the margins $y_i \langle w, x_i \rangle$ to infinity, so part of the marks is for
    staying right when they reach $\pm 1000$.
    """


@logistic_loss.check(points=1, inputs=extreme, cases=2)
def stable(got: tuple[float, Vector], expected: tuple[float, Vector]) -> None:
    """It stays right at margins of ±1000."""
    close(got[0], expected[0], what="The loss")
    close(got[1], expected[1], what="The gradient")


@problem(points=3, inputs=descent, examples=[OVERSHOOT], builds_on=[logistic_loss])
def logistic_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` $\ge 0$ updates $w \leftarrow w - \text{step} \cdot \nabla L(w)$ from `w0`, where
    $L$ is the mean logistic loss of `logistic_loss`.

    The iterates never settle: $\|w\|$ grows like $\ln t$, while the direction of $w$ creeps towards that of
    maximum margin, typically with an error of order $1 / \ln t$.
    """


@logistic_gd.check(points=1, inputs=long_descent, cases=2)
def grows_and_turns(logistic_gd: Answer, got: Vector, expected: Vector, X: Matrix, y: Vector, best: Vector) -> None:
    """Over a long run from zero, the norm keeps growing and the direction improves."""
    first, early = (logistic_gd(X, y, 0 * best, 1.0, steps) for steps in (1, 30))
    assert first.any(), "After one step from zero, w is still zero."
    assert 1.2 * norm(first) < norm(early) < norm(got) / 1.2, "The norm should grow from step 1 to 30, and on."
    at_most(angle(got, best), angle(first, best), "The last angle to the max-margin direction, in degrees,")
    close(got, expected)


@logistic_gd.plot
def slow_turn(ax: Any, logistic_gd: Answer, X: Matrix, y: Vector, best: Vector) -> None:
    """Plain gradient descent turns towards the max-margin direction, but ever more slowly."""
    draw_angles(ax, logistic_gd, X, y, best, 3000)


@logistic_gd.theory
def logarithmic_rate(ax: Any, logistic_gd: Answer, X: Matrix, y: Vector, best: Vector) -> None:
    times, last = np.geomspace(20, 3000), angle_after(logistic_gd, X, y, best, 3000)
    ax.loglog(times, last * np.log(3000) / np.log(times), "k:", label=r"theory: order $1/\ln t$ in the end")


@problem(points=3, inputs=descent, examples=[OVERSHOOT])
def normalized_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` $\ge 0$ updates $w \leftarrow w - \text{step} \cdot \nabla L(w) / L(w)$ from `w0`,
    for the mean exponential loss $L(w) = \frac1n \sum_i e^{-y_i \langle w, x_i \rangle}$.

    Dividing by the loss makes up for its vanishing gradient: $\|w\|$ now grows like $t$, and the margin nears its
    maximum at the rate $1/t$. The loss gets very small, but every $|y_i \langle w, x_i \rangle|$ stays below 500.
    """


@normalized_gd.check(points=2, inputs=long_descent, cases=2)
def reaches_max_margin(got: Vector, expected: Vector, best: Vector) -> None:
    """From zero it reaches the max-margin direction, and keeps its pace when the loss is tiny."""
    at_most(angle(got, best), 2, "The angle to the max-margin direction, in degrees,")
    close(got, expected)


@normalized_gd.plot
def fast_turn(ax: Any, normalized_gd: Answer, X: Matrix, y: Vector, best: Vector) -> None:
    """Normalized descent closes on the max-margin direction at a polynomial rate."""
    draw_angles(ax, normalized_gd, X, y, best, 500)


@normalized_gd.theory
def polynomial_rate(ax: Any, normalized_gd: Answer, X: Matrix, y: Vector, best: Vector) -> None:
    times, last = np.geomspace(20, 500), angle_after(normalized_gd, X, y, best, 500)
    ax.loglog(times, last * 500 / times, "k:", label="theory: order $1/t$ in the end")


@problem(points=4, inputs=rescaled, examples=[NARROW, THIN, DECOYS, COMEBACK])
def hard_margin_svm(X: Matrix, y: Vector) -> Vector:
    r"""Return the $w^*$ of least Euclidean norm with $y_i \langle w^*, x_i \rangle \ge 1$ for every $i$.

    Use any solver, your own or a library's. The one test is $\|w - w^*\| \le 10^{-3} \|w^*\|$, so tighten
    your solver's tolerance: SciPy's L-BFGS-B can stop early unless it has `tol=0`. $\|w^*\|$ may be as large as 250,
    but no larger. A soft margin with a usual $C$ then falls short.

    The maximum margin is $1 / \|w^*\|$, and $w^*$ points where both descents were heading, though neither had any
    penalty.
    """
