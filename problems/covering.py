r"""Covering numbers and the bounds that they give.

A union bound controls finitely many hypotheses at once, but a ball of weights holds infinitely many. The way out
is to replace the ball by finitely many points that come close to all of it. This set bounds how many it takes,
builds such covers, and turns their size into a uniform bound on the gap between empirical and expected risk.

An $\varepsilon$-cover of a set is a list of centres such that each point of the set is at distance at most
$\varepsilon$ from one of them, and the covering number $N$ is the least size of one. The $R$-ball is
$\{x \in \mathbb{R}^d : \|x\| \le R\}$. Distances are Euclidean, balls are closed, and logarithms are natural.
"""

from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Indices, Matrix, Rng, problem
from grader.checks import close, converges

from ._certificate import uncovered_point

MOST_CENTRES = 100_000


def radius(rng: Rng, size: int) -> float:
    return rng.uniform(1.5, 4) if size % 2 else rng.uniform(0.3, 0.7)


def balls(rng: Rng, size: int) -> Case:
    """The fourth eps is tiny, and the fifth is nearly R."""
    R = radius(rng, size)
    return dict(R=R, d=size, eps=R * rng.uniform(*{4: (1e-4, 2e-4), 5: (0.85, 0.95)}.get(size, (0.05, 0.7))))


def coarse_too(rng: Rng, size: int) -> Case:
    """For every third, eps exceeds R. For the sixth it exceeds the diameter."""
    case = balls(rng, size)
    return case if size % 3 else case | dict(eps=case["R"] * rng.uniform(1.1, 1.8) * size / 3)


def high_dimensional(rng: Rng, size: int) -> Case:
    return balls(rng, size) | dict(d=int(rng.integers(2000, 3000)) * size)


def small_balls(rng: Rng, size: int) -> Case:
    """The grid bound leaves room for any sensible rounding of a grid, and stays below a few thousand."""
    d = (1, 2, 3, 4, 1, 3, 2, 2)[size % 8 - 1]
    R, share = radius(rng, size), rng.uniform(*{1: (0.08, 0.3), 2: (0.15, 0.45), 3: (0.35, 0.57), 4: (0.55, 0.66)}[d])
    return dict(R=R, d=d, eps=R * share)


def cloud(rng: Rng, size: int) -> Case:
    """eps lies in a wide gap between two of the distances, so that rounding decides nothing.

    Every second cloud is in small units. From the fifth on, the second half of the points repeats the first.
    """
    points = rng.normal(size=(3 * size**2 + 3, 1 + size // 2)) * (8 if size % 2 else 0.002)
    if size >= 5:
        points = np.resize(points[: len(points) // 2], points.shape)
    distances = np.unique(norm(points[:, None] - points, axis=2))
    short = distances[len(distances) // 12 : len(distances) // 5 + 2]
    gap = np.diff(short).argmax()
    return dict(points=points, eps=short[gap : gap + 2].mean())


def lattice(rng: Rng, size: int) -> Case:
    """The coordinates are whole, so that ties are exact. Pairs at 0, 1, √2 and 2 times eps lie apart from the rest.

    So do the first point and the last, which every cover must therefore hold. So does a chain of three points
    in order, whose ends are near only its middle, and so do two neighbouring hubs with three spokes each.
    The units are large, so that a guard of 1e-12 is lost in rounding and breaks no tie.
    """
    eps = 2.0 ** (7 + size)
    apart = [[0, -3], [0, -3], [-3, 0], [-3, 1], [-6, -6], [-5, -5], [6, 0], [6, 2]]
    hubs = [[5, 5], [4, 5], [5, 4], [5, 6], [6, 5], [7, 5], [6, 4], [6, 6]]
    shuffled = rng.permutation(np.vstack([rng.integers(3, size=(3 * size, 2)), apart, hubs]))
    chain = [[0, 6], [1, 6], [2, 6]]
    return dict(points=eps * np.vstack([[-6, 6], shuffled, chain, [6, -6]]), eps=eps)


ONE_CENTRE = [
    dict(points=np.array([[1.0, 2]]), eps=0.5),
    dict(points=np.array([[0.0, 0], [1, 0], [0, 1]]), eps=2.0),
]
"""A single point, and points that all lie within eps of each other."""


def deviations(rng: Rng, size: int) -> Case:
    """The second cover has two centres and the fifth has one. The fourth delta is tiny, and the fifth loss is steep.

    The last has a cover too large for a float, and a bound above 1.
    """
    n = int(rng.integers(20, 60)) * size**2
    log_cover = rng.uniform(5000, 9000) if size % 6 == 0 else rng.uniform(1, 3) * size
    return dict(
        log_cover={2: float(np.log(2)), 5: 0.0}.get(size, log_cover),
        n=n,
        delta=rng.uniform(0.01, 0.2) * (1e-3 if size == 4 else 1),
        lipschitz=radius(rng, size) * (100 if size == 5 else 1),
        eps=rng.uniform(0.01, 0.05),
    )


def require_cover(centres: Matrix, R: float, d: int, eps: float) -> None:
    assert centres.shape[1] == d, f"The centres should have shape (m, {d}), but have {centres.shape}."
    assert len(centres) <= MOST_CENTRES, f"{len(centres)} centres are too many to check."
    if (point := uncovered_point(centres, R, eps)) is not None:
        distance = norm(centres - point, axis=1).min(initial=np.inf)
        raise AssertionError(
            f"The point {point.round(5).tolist()} of the ball is not covered: "
            f"its nearest centre is {distance:.5g} away, and eps is {eps:.5g}."
        )


def chosen(indices: Indices, points: Matrix) -> Matrix:
    n = len(points)
    assert ((-n <= indices) & (indices < n)).all(), f"An index is out of range: they run from 0 to {n - 1}."
    assert len(set(indices)) == len(indices), "An index occurs twice. Return indices, not a mask or labels."
    return points[indices]


def require_near(centres: Matrix, points: Matrix, eps: float) -> None:
    covered = (norm(points[:, None] - centres, axis=2) <= eps).any(1)
    assert covered.all(), f"Point {covered.argmin()} is not covered: no chosen point is within eps of it."


def require_apart(centres: Matrix, indices: Indices, eps: float) -> None:
    distances = norm(centres[:, None] - centres, axis=2) + np.diag(np.full(len(centres), np.inf))
    i, j = indices[np.argwhere(distances == distances.min())[0]]
    assert distances.min() > eps, f"Points {i} and {j} are both chosen, but only {distances.min():.5g} apart."


@problem(points=1, inputs=coarse_too, tolerance=1e-4)
def log_grid_bound(R: float, d: int, eps: float) -> float:
    r"""Return the logarithm of $(2R\sqrt d / \varepsilon)^d$, for $0 < \varepsilon \le 2R\sqrt d$.

    In that range a grid of cubes shows that this is an upper bound on the covering number of the $R$-ball. It is
    often quoted as an equality, which it is not: it allows 32 discs of radius $1/2$ for the unit disc, and 7 will do.
    The dimension $d$ reaches the thousands, where the bound itself is too large for a float.
    """


@log_grid_bound.check(points=1, inputs=high_dimensional, cases=2)
def grid_in_high_dimension(got: float, expected: float) -> None:
    """It stays right in thousands of dimensions."""
    close(got, expected, tolerance=1e-4)


@problem(points={"lower bound": 1, "upper bound": 1}, inputs=balls, tolerance=1e-4)
def log_volume_bounds(R: float, d: int, eps: float) -> tuple[float, float]:
    r"""Return the pair of the logarithms of $(R/\varepsilon)^d$ and $(1 + 2R/\varepsilon)^d$, in that order, for
    $0 < \varepsilon < R$ and $d$ up to the thousands.

    The covering number $N$ of the $R$-ball lies between them: the balls of a cover have at least its volume, and
    those of radius $\varepsilon/2$ around a packing fit into a slightly larger ball. So $\ln N$ grows like
    $d \ln(R/\varepsilon)$, and the grid's $\sqrt d$ is waste.
    """


@log_volume_bounds.check(points=1, inputs=high_dimensional, cases=2)
def volume_in_high_dimension(got: tuple[float, float], expected: tuple[float, float]) -> None:
    """Both stay right in thousands of dimensions."""
    close(got, expected, tolerance=1e-4)


@problem(
    inputs=small_balls,
    examples=[
        dict(R=R, d=d, eps=eps) for R, d, eps in ((2.0, 2, 0.72), (1.0, 2, 0.24), (1.5, 3, 0.66), (5.0, 1, 0.033))
    ],
    cases=8,
)
def cover_ball(R: float, d: int, eps: float) -> Matrix:
    r"""Return the centres of an $\varepsilon$-cover of the $R$-ball, as an array of shape $(m, d)$ with
    $m \le (2R\sqrt d / \varepsilon)^d$, for $1 \le d \le 4$ and $0 < \varepsilon \le 0.7R$.

    Any such cover is right, and centres may lie outside the ball. It must cover the whole ball, not only a sample
    of it: if yours does not, you are shown a point that it misses. Building one proves the grid bound.
    """


@cover_ball.check(points=2)
def covers(got: Matrix, R: float, d: int, eps: float) -> None:
    """Every point of the ball is within eps of a centre."""
    require_cover(got, R, d, eps)


@cover_ball.check(points=2)
def within_the_bound(got: Matrix, R: float, d: int, eps: float) -> None:
    """It covers the ball with no more centres than the grid bound."""
    most = int((2 * R * d**0.5 / eps) ** d)
    assert len(got) <= most, f"It has {len(got)} centres, but the grid bound allows {most}."
    require_cover(got, R, d, eps)


@cover_ball.plot
def discs(ax: Any, got: Matrix, R: float, eps: float) -> None:
    """Your cover of a disc and, if it has a hole, a point that it misses."""
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 100))
    outlines = got[:1000] @ [1, 1j] + eps * circle[:, None]
    ax.fill(*(part for outline in outlines.T for part in (outline.real, outline.imag)), color="C0", alpha=0.15)
    ax.plot(*got[:1000].T, ".", label=f"your {len(got)} centres")
    if (point := uncovered_point(got[:MOST_CENTRES], R, eps)) is not None:
        ax.plot(*point, "X", color="C3", markersize=10, label="an uncovered point")
    ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


@cover_ball.theory
def ball(ax: Any, R: float, eps: float) -> None:
    rim = R * np.exp(2j * np.pi * np.linspace(0, 1, 100))
    ax.plot(rim.real, rim.imag, "k", label=f"the ball: theory needs\nat least {np.ceil((R / eps) ** 2):g} centres")


@problem(inputs=cloud, examples=ONE_CENTRE)
def greedy_net(points: Matrix, eps: float) -> Indices:
    r"""Return the indices, counted from 0 and in any order, of some rows of `points`, which has shape $(n, d)$.
    The chosen rows must be both

    - a cover: every row is at distance $\le \varepsilon$ from a chosen one, and
    - a packing: any two chosen rows are at distance $> \varepsilon$.

    Any such subset is right. `points` may hold the same point more than once. A packing to which no point can be
    added is a cover, which is why the size of packings, and so volume, bounds the covering number.
    """


@greedy_net.check(points=3)
def covers_and_packs(got: Indices, points: Matrix, eps: float) -> None:
    """The chosen points are a cover and a packing."""
    centres = chosen(got, points)
    require_near(centres, points, eps)
    require_apart(centres, got, eps)


@greedy_net.check(points=1, inputs=lattice, cases=2)
def closed_balls(got: Indices, points: Matrix, eps: float) -> None:
    """They are so too where points repeat, or lie exactly eps apart."""
    centres = chosen(got, points)
    require_near(centres, points, eps)
    require_apart(centres, got, eps)


@problem(points=2, inputs=deviations, tolerance=1e-4)
def deviation_bound(log_cover: float, n: int, delta: float, lipschitz: float, eps: float) -> float:
    r"""Return $2L\varepsilon + \sqrt{\dfrac{\ln N + \ln(2/\delta)}{2n}}$, even if it exceeds 1, where $L$ is
    `lipschitz` and $\ln N$ is `log_cover`, which may be in the thousands.

    Let a loss lie in $[0, 1]$ and be $L$-Lipschitz in the weights, and let the weights have an $\varepsilon$-cover
    of size $N$. With probability $1 - \delta$ over $n$ samples, empirical and expected risk then differ by at most
    this, for all weights at once. The root is Hoeffding's inequality with a union bound over the centres, and the
    first term is the price of moving to a centre: a finer cover trades one for the other.
    """


@deviation_bound.check(points=1, cases=3)
def root_n_rate(deviation_bound: Answer, log_cover: float, delta: float, lipschitz: float) -> None:
    """For a fixed log_cover, with eps = 1/√n, it falls like 1/√n."""
    samples = (100, 1000, 10_000)
    bounds = [deviation_bound(log_cover, n, delta, lipschitz, n**-0.5) for n in samples]
    converges(samples, bounds, power=0.5, slack=0.02, exactly=True, what="The bound")
