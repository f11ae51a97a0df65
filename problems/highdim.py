r"""High dimensions: the curse, and what smoothness buys.

Intuition from the plane fails in many dimensions: no sample is near any other, and almost all directions are at
right angles. This set measures both, follows what they do to methods that learn from neighbours, and asks how much
of the damage a smooth target can undo.

Distances are Euclidean, $d$ is the dimension, and *the ball* is $\{x \in \mathbb R^d : \|x\| \le 1\}$. $X$ has shape
$(n, d)$ with a sample in each row. Where you need random numbers, draw them from any generator that you like.
"""

from math import exp, log, sqrt
from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Vector, problem
from grader.checks import at_least, at_most, close, converges, estimates


def happens(events: Vector, chance: float, what: str) -> None:
    """Require the share of independent events that happened to fit that chance."""
    deviation = sqrt(chance * (1 - chance))
    estimates(float(events.mean()), chance, draws=len(events), deviation=deviation, spread=1, what=what)


def scattered(uniforms: Vector, what: str) -> None:
    """Require numbers in [0, 1] to be spaced as independent uniform ones are: neither evenly, nor in clumps."""
    wide = np.diff(np.sort(uniforms), prepend=0) > 1 - 0.5 ** (1 / len(uniforms))
    happens(wide, 0.5, f"The {what} do not look independent. In sorted order, the share of wide gaps between them")


def shares(rng: Rng, size: int) -> Case:
    """The second share is most of the cube, the fourth is tiny in many dimensions, and the fifth on a line."""
    low, high = {2: (0.6, 0.9), 4: (1e-4, 3e-4), 5: (1e-4, 3e-4)}.get(size, (0.01, 0.3))
    extra = 0 if size == 5 else int(rng.integers(3))
    return dict(share=rng.uniform(low, high), d=(2, 5, 10, 100, 1, 40)[size % 6 - 1] + extra)


def draws(rng: Rng, size: int) -> Case:
    return dict(n=int(rng.integers(2000, 2500)), d=(2, 10, 40)[size % 3 - 1] + int(rng.integers(2)))


def crowd(rng: Rng, size: int) -> Case:
    """The fourth case is a single point, and the fifth lies on a line."""
    n, d = size**3 + int(rng.integers(1, 4)), 2 * size + int(rng.integers(2))
    return dict(n=n, d=d) | {4: dict(n=1), 5: dict(n=n // 8, d=1)}.get(size, {})


def experiment(rng: Rng, size: int) -> Case:
    n, d = ((2, 3), (12, 6))[size % 2 - 1]
    return dict(n=n, d=d + int(rng.integers(2)), trials=int(rng.integers(2000, 2500)))


def angles(rng: Rng, size: int) -> Case:
    """The second t is near 1. The fifth chance is about one in a million, which a subtraction from 1 still finds."""
    d = (3, 5, 10, 30, 100, 400)[size % 6 - 1] + int(rng.integers(size + 1))
    deviations = rng.uniform(4.5, 4.8) if size == 5 else rng.uniform(0.8, min(2.5, 0.9 * sqrt(d)))
    return dict(t=rng.uniform(0.96, 0.97) if size == 2 else deviations / sqrt(d), d=d)


def many_directions(rng: Rng, size: int) -> Case:
    """Among m random directions, some dozens of pairs are too close."""
    d = 45 + 5 * size + int(rng.integers(5))
    return dict(m=4 * d, d=d, eps=rng.uniform(2.9, 3) / sqrt(d))


def neighbourhoods(rng: Rng, size: int) -> Case:
    """Each query's distances to the samples are all clearly different. The fifth case is in small units.

    The first query is one of the samples, and the next two lie far outside them, on opposite sides.
    """
    d, n = 2 + size // 3, 16 + 4 * size
    X, queries = rng.uniform(-1, 1, (n, d)), list[Vector]()
    while len(queries) < size + 3:
        query = rng.uniform(-0.7, 0.7, d)
        query = {0: rng.choice(X), 1: query + 2, 2: query - 2}.get(len(queries), query)
        if np.diff(np.sort(norm(X - query, axis=1))).min() > 1e-4:
            queries.append(query)
    unit = 0.01 if size == 5 else 1
    return dict(X=unit * X, y=rng.normal(1, 1, n), queries=unit * np.array(queries), k=3 * d + 1 + size)


ONE_QUERY = dict(X=np.array([[7.0], [0], [12], [3], [1]]), y=np.array([2.0, -1, 9, 4, 0.5]), queries=np.array([[2.2]]))
"""It has one query in one dimension, so no axis of length one may be dropped."""


def one_or_all(rng: Rng, size: int) -> Case:
    case = neighbourhoods(rng, size)
    return case | dict(k=(1, case["k"], 2, len(case["X"]))[size % 4])


def tradeoff(rng: Rng, size: int) -> Case:
    """The two terms are far from equal at the best width. The fourth s is below 1, and the fifth width above 1."""
    s = float(rng.uniform(1, 2)) * (0.4 if size == 4 else 1)
    n = 2 if size == 5 else int(rng.integers(100, 300)) * size**2
    return dict(n=n, d=(1, 6, 8, 10, 14, 20)[size % 6 - 1], s=s)


NARROW = dict(n=20_000, d=1, s=0.4)
"""Its best width is below 0.005."""


def error(method: Answer, rng: Rng, n: int, d: int, k: int, queries: int = 100) -> float:
    """The root mean square error on a noiseless, smooth target that depends on the first coordinate alone."""
    X, Q = rng.uniform(-1, 1, (n, d)), rng.uniform(-0.7, 0.7, (queries, d))
    predictions = method(X, np.exp(X[:, 0]), Q, k)
    assert predictions.shape == (queries,), (
        f"There are {queries} queries, but the result has shape {predictions.shape}."
    )
    return float(np.sqrt(np.mean((predictions - np.exp(Q[:, 0])) ** 2)))


@problem(points=1, inputs=shares)
def subcube_edge(share: float, d: int) -> float:
    r"""Return the edge of a cube that holds this `share`, between 0 and 1, of the volume of $[0, 1]^d$.

    To see a tenth of the data in ten dimensions, a neighbourhood must span about 80% of every coordinate. It is no
    longer local.
    """


@problem(inputs=draws, cases=3)
def sample_ball(n: int, d: int) -> Matrix:
    r"""Return $n$ independent points, as an array of shape $(n, d)$, drawn uniformly from the volume of the ball.

    $d$ may be as large as 50, where drawing from a cube and rejecting would never end. Draw a direction and a radius
    instead, and see where the radii fall: nearly all the volume lies just under the surface.
    """


@sample_ball.check(points=1.5, inputs=draws, examples=[dict(n=2000, d=1), dict(n=1, d=3)])
def volume_is_at_the_surface(got: Matrix, n: int, d: int) -> None:
    """Each smaller ball holds a share of the points that fits its volume."""
    assert got.shape == (n, d), f"The result should have shape {n, d}, but has {got.shape}."
    assert norm(got, axis=1).max() <= 1 + 1e-5, "A point lies outside the ball."
    for volume in (0.05, 0.25, 0.5, 0.75, 0.95):
        happens(norm(got, axis=1) ** d <= volume, volume, f"The share of points in the inner {volume:.0%} of the ball")
    scattered(norm(got, axis=1) ** d, "radii")


@sample_ball.check(points=1.5)
def no_direction_is_special(got: Matrix, n: int, d: int, rng: Rng) -> None:
    """Directions are uniform: no half of the ball is preferred, nor are the axes or the diagonals."""
    assert got.shape == (n, d) and got.any(axis=1).all(), f"The result should be {n} random points in {d} dimensions."
    for normal in (np.ones(d), np.eye(d)[0], np.eye(d)[-1], rng.normal(size=d)):
        happens(got @ normal > 0, 0.5, "The share of points on one side of a plane through the centre")
    happens(got[:, 0] * got[:, 1] > 0, 0.5, "The share of points whose first two coordinates agree in sign")
    fourth = ((got / norm(got, axis=1, keepdims=True)) ** 4).sum(axis=1)
    deviation = sqrt(24 * (d - 1) / ((d + 2) ** 2 * (d + 4) * (d + 6)))
    what = "The mean, over your directions, of the sum of the fourth powers of the coordinates"
    estimates(fourth.mean(), 3 / (d + 2), draws=n, deviation=deviation, spread=1, what=what)


@problem(points=2, inputs=crowd)
def median_nearest(n: int, d: int) -> float:
    r"""Of $n \ge 1$ independent uniform points in the ball, take the one nearest to the centre. Return the median
    of its distance from the centre.

    Start from the chance that no point lies within a radius $r$. With 500 points in ten dimensions, the nearest is
    usually more than halfway to the boundary.
    """


@median_nearest.check(points=1, cases=3)
def half_are_nearer(got: float, n: int, d: int, rng: Rng) -> None:
    """In half of many simulated samples, some point is nearer than that."""
    volumes = rng.uniform(size=(2000, n))  # of the smaller ball on whose surface each point lies
    happens(volumes.min(axis=1) < max(got, 0) ** d, 0.5, "The share of samples with a nearer point")


@problem(inputs=experiment, cases=2, builds_on=[sample_ball])
def nearest_distances(n: int, d: int, trials: int) -> Vector:
    r"""Run `trials` independent experiments. In each, draw $n$ uniform points from the ball, and note the least
    distance from the centre to one of them. Return those distances, of shape (`trials`,).

    Their median should be near `median_nearest(n, d)`. Doubling $n$ brings it in by a factor of only about $2^{1/d}$.
    """


@nearest_distances.check(points=3)
def follows_the_law(got: Vector, median_nearest: Answer, n: int, d: int, trials: int) -> None:
    """The distances have the median that theory gives, and the right spread around it."""
    assert got.shape == (trials,), f"The result should have shape {(trials,)}, but has {got.shape}."
    assert 0 <= got.min() <= got.max() <= 1 + 1e-5, "A distance is not between 0 and 1."
    for m in (n, n // 2, 2 * n, 8 * n):
        happens(got > median_nearest(m, d), 0.5 ** (n / m), f"The share of distances above median_nearest({m}, {d})")
    scattered((1 - got**d) ** n, "distances")


@nearest_distances.plot
def far_away(ax: Any, nearest_distances: Answer) -> None:
    """As the dimension grows, even the nearest of 100 points moves out towards the boundary."""
    dimensions = [1, 2, 3, 5, 7, 10, 15, 20, 30]
    low, median, high = np.quantile([nearest_distances(100, d, 100) for d in dimensions], [0.1, 0.5, 0.9], axis=1)
    ax.errorbar(dimensions, median, [median - low, high - median], fmt="o", label="your median, and 10% to 90%")
    ax.legend(loc="lower right")
    ax.set(xlabel="dimension $d$", ylabel="distance to the nearest point", ylim=(0, 1))


@nearest_distances.theory
def median_distance(ax: Any, median_nearest: Answer) -> None:
    ax.plot(range(1, 31), [median_nearest(100, d) for d in range(1, 31)], "k:", label="theory")


@problem(points=2, inputs=angles)
def cosine_tail(t: float, d: int) -> float:
    r"""Return the chance that $|\cos\theta| \ge t$, where $\theta$ is the angle between two independent uniform
    directions, for $0 < t < 1$ and $3 \le d \le 500$.

    The cosine has a density on $[-1, 1]$ in proportion to $(1 - c^2)^{(d-3)/2}$. Integrate it, or use a special
    function, to a relative error below 0.1%. The chance is at most $2e^{-dt^2/2}$: random directions are nearly
    orthogonal.
    """


@cosine_tail.check(points=1, cases=4)
def concentrates(cosine_tail: Answer, t: float, d: int) -> None:
    """The tail obeys the bound, and falls below 1/d at t = √(2 ln d / d), but not yet at √(ln d / d)."""
    at_most(cosine_tail(t, d), 2 * exp(-d * t**2 / 2), "The tail")
    at_most(cosine_tail(sqrt(2 * log(d) / d), d), 1 / d, "The tail at √(2 ln d / d)")
    at_least(cosine_tail(sqrt(log(d) / d), d), 1 / d, "The tail at √(ln d / d)")


@problem(inputs=many_directions, examples=[dict(m=30, d=50, eps=0.42)], cases=(3, 2))
def almost_orthogonal(m: int, d: int, eps: float) -> Matrix:
    r"""Return any $m$ unit vectors, as the rows of an array of shape $(m, d)$, with
    $|\langle u_i, u_j\rangle| \le$ `eps` for all $i \ne j$.

    Here $50 \le d \le 70$, $m \le 4d$ and `eps` $\ge 2.9/\sqrt d$. A random direction then has a good chance to be
    far enough from all those that you have kept so far, though $m$ drawn at once will not do. Only $d$ vectors can be
    exactly orthogonal, but for a fixed `eps` the room for nearly orthogonal ones grows exponentially with $d$.
    """


@almost_orthogonal.check(points=3)
def nearly_at_right_angles(got: Matrix, m: int, d: int, eps: float) -> None:
    """There are m unit vectors, and each pair is nearly orthogonal."""
    assert got.shape == (m, d), f"The result should have shape {m, d}, but has {got.shape}."
    assert np.abs(norm(got, axis=1) - 1).max() <= 1e-4, "A row does not have length 1."
    at_most(np.abs(np.triu(got @ got.T, 1)).max(), eps, "The largest size of an inner product")


@problem(points=2, inputs=one_or_all, examples=[ONE_QUERY | dict(k=2)], forbid=["sklearn"])
def knn(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    r"""For each row of `queries`, which has shape $(m, d)$, return the mean of $y_i$ over the $k$ samples that are
    nearest to it. The result has shape $(m,)$, $1 \le k \le n$, and there are no ties.

    If the samples are uniform in a cube around the query, the neighbours lie about $(k/n)^{1/d}$ away. On a
    Lipschitz target with no noise, the error is at most of that order. For $k = 1$ it is no smaller, even if only
    one coordinate matters, so halving it takes $2^d$ times the data. Do not use scikit-learn.
    """


@knn.check(points=1, cases=1)
def cursed(knn: Answer, rng: Rng) -> None:
    """The error falls like n^(-1/d), and rises steeply when useless coordinates are added."""
    errors = [error(knn, rng, n, 2, 1) for n in (40, 1000)]
    converges([40, 1000], errors, power=1 / 2, slack=0.7, exactly=True, what="In two dimensions, the error")
    at_least(error(knn, rng, 200, 10, 1), 5 * error(knn, rng, 200, 1, 1), "The error in ten dimensions")


@problem(points=3, inputs=neighbourhoods, examples=[ONE_QUERY | dict(k=k) for k in (4, 5)], forbid=["sklearn"])
def local_linear(X: Matrix, y: Vector, queries: Matrix, k: int) -> Vector:
    r"""For each row $q$ of `queries`, fit $x \mapsto a + \langle b, x\rangle$ to the $k$ samples nearest to $q$ by
    unweighted least squares, and return its value at $q$. The result has shape $(m,)$, as in `knn`.

    There are no ties, $3d < k \le n$, and no hyperplane holds $k$ of the samples, so the fit is unique. Let the
    samples be uniform in a cube around $q$, and let the target have two bounded derivatives and no noise. For a
    fixed $k$, the error then falls like $n^{-2/d}$: using the smoothness is worth as much as halving the dimension.
    Do not use scikit-learn.
    """


@local_linear.check(points=0.5, cases=2)
def exact_on_planes(local_linear: Answer, X: Matrix, queries: Matrix, k: int, rng: Rng) -> None:
    """It makes no error at all on an affine target."""
    slope = rng.normal(size=X.shape[1])
    close(local_linear(X, 3 + X @ slope, queries, k), 3 + queries @ slope)


@local_linear.check(points=0.5, cases=1)
def twice_the_rate(local_linear: Answer, rng: Rng) -> None:
    """On a smooth target, the error falls like n^(-2/d)."""
    errors = [error(local_linear, rng, n, 2, 10, queries=60) for n in (40, 1000)]
    converges([40, 1000], errors, power=1, slack=0.42, what="In two dimensions, the error")


@local_linear.plot
def rates(ax: Any, local_linear: Answer, knn: Answer, rng: Rng) -> None:
    """Smoothness doubles the slope: local planes in four dimensions learn at the rate of local means in two."""
    sizes = np.array([50, 150, 500, 1500, 5000])
    for method, name, k, d in ((knn, "knn", 1, 2), (knn, "knn", 1, 4), (local_linear, "your local_linear", 15, 4)):
        errors = np.array([error(method, rng, n, d, k) for n in sizes])
        ax.loglog(sizes, errors, "o", label=f"{name}, $d = {d}$")
    ax.legend(ncols=2, fontsize="small")
    ax.set(xlabel="samples $n$", ylabel="root mean square error")


@local_linear.theory
def slopes(ax: Any, local_linear: Answer, knn: Answer, rng: Rng) -> None:
    """Each line passes through the right method's error on 500 samples."""
    sizes = np.array([50, 5000])
    for colour, (method, k, order, d) in enumerate(((knn, 1, 1, 2), (knn, 1, 1, 4), (local_linear, 15, 2, 4))):
        law = error(method, rng, 500, d, k) * (sizes / 500) ** (-order / d)
        ax.loglog(sizes, law, ":", color=f"C{colour}", label=f"theory: slope $-{order}/{d}$")


@problem(points=dict(width=1, risk=1), inputs=tradeoff, examples=[NARROW], tolerance=0.01)
def best_tradeoff(n: int, d: int, s: float) -> tuple[float, float]:
    r"""With noisy labels and a target with $s > 0$ derivatives, a local fit over a width $h$ has a squared bias of
    order $h^{2s}$, and a variance of order $1/(nh^d)$. Return the $h > 0$ that minimises the risk
    $h^{2s} + 1/(nh^d)$, and that least risk, each to within 1%.

    The risk falls like $n^{-2s/(2s+d)}$. Smoothness softens the curse, but lifts it only if $s$ grows with $d$.
    """


@best_tradeoff.check(points=1, cases=3)
def minimax_rate(best_tradeoff: Answer, n: int, d: int, s: float) -> None:
    """The risk falls like n^(-2s/(2s+d)), and doubling both s and d leaves it as it is."""
    risks = [best_tradeoff(each, d, s)[1] for each in (n, 100 * n)]
    converges([n, 100 * n], risks, power=2 * s / (2 * s + d), slack=0.05, exactly=True, what="The risk")
    close(best_tradeoff(n, 2 * d, 2 * s)[1], risks[0], tolerance=0.03, what="The risk with s and d doubled")
