r"""Covering numbers, by hand.

Let $B$ be the closed Euclidean ball of radius $R > 0$ about the origin of $\mathbb R^d$. An $\varepsilon$-cover of a
set is a collection of its points, the centres, such that every point of the set is at distance at most $\varepsilon$
from a centre. The covering number $N(\varepsilon)$ is the least size of an $\varepsilon$-cover of $B$. Logarithms are
natural.

A loss $\ell(w, z)$ takes values in $[0, 1]$ and is $L$-Lipschitz in $w$, with $L > 0$: for all $w, w' \in B$ and all
$z$, $|\ell(w, z) - \ell(w', z)| \le L \|w - w'\|$. The samples $z_1, \dots, z_n$ are independent copies of $z$. The
deviation of $w$ is $\Delta(w) = \frac1n \sum_i \ell(w, z_i) - \mathbb E \, \ell(w, z)$.

**Theorem.** Although $B$ is infinite, all of its deviations are small at once. For $0 < \delta < 1$, with probability
at least $1 - \delta$,

$$\sup_{w \in B} |\Delta(w)| \le 4 \sqrt{\frac{d \log(2 + LRn) + \log(1/\delta)}{n}}.$$
"""

from typing import Any, Literal

import numpy as np
from numpy.linalg import norm

from grader import Answer, Case, Matrix, Rng, Vector, exercise, formula, problem, value, written
from grader.checks import at_most

SCALES = {"R": (0.1, 10), "eps": (0.01, 20), "d": range(1, 30)}


@formula(points=2, symbols=SCALES)
def cube_cover() -> str:
    r"""In this part alone, the distance between two points is the largest absolute difference of their coordinates.
    Find the exact least size of an $\varepsilon$-cover of the cube $[-R, R]^d$, for every $\varepsilon > 0$. You may
    use `floor` and `ceil`.
    """


@formula(points=2, symbols=SCALES)
def packing_bound() -> str:
    r"""Some points of $B$ are more than $\varepsilon$ apart from each other. Put a closed ball about each, of the
    largest radius that is sure to keep these balls disjoint. Take the smallest ball about the origin that is sure to
    hold them all. What bound on the number of points follows from comparing volumes? Do not round it.
    """


@written(points=3)
def volume_proof() -> str:
    r"""Prove that $N(\varepsilon)$ is at least $(R/\varepsilon)^d$, and at most your answer to `packing_bound`, for
    every $\varepsilon > 0$.
    """


counting = exercise(
    "Counting centres",
    r"""A cube can be covered exactly. For a ball, volumes give bounds on both sides.""",
    parts=[cube_cover, packing_bound, volume_proof],
)


@formula(points=1, symbols={"M": range(1, 1000), "n": range(1, 1000), "delta": (0, 1)})
def finite_class() -> str:
    r"""Hoeffding's inequality says that $\Pr(\Delta(w) > t)$ and $\Pr(\Delta(w) < -t)$ are each at most $e^{-2nt^2}$,
    for a fixed $w$ and $t > 0$. Fix $w_1, \dots, w_M$. Find the $t$ at which the union bound on
    $\Pr(\max_j |\Delta(w_j)| > t)$ equals $\delta$.
    """


@formula(points=1, symbols={"L": (0.01, 10), "eps": (0.001, 10)}, where=["L * eps <= 1"])
def rounding_cost() -> str:
    r"""Let $w, w' \in B$ be at distance $\varepsilon$, with $L\varepsilon \le 1$. Find the least upper bound on
    $|\Delta(w) - \Delta(w')|$, over all such losses, all distributions of $z$ and all samples.
    """


@written(points=4)
def uniform_proof() -> str:
    r"""Prove the theorem. You may use Hoeffding's inequality and the claim of `volume_proof`, but justify any other
    formula that you use.
    """


@formula(points=2, symbols={"n": range(1, 1000), "p": (0.2, 8)}, rate="n")
def rich_class() -> str:
    r"""Run the same argument on a larger class, whose least $\varepsilon$-cover has a size with logarithm
    $\varepsilon^{-p}$, for some $p > 0$. Use one cover, at the best $\varepsilon$ for each $n$, and hold $p$, $L$ and
    $\delta$ fixed. At what rate does the bound on $\sup_w |\Delta(w)|$ fall as $n$ grows?
    """


@value()
def wild_class() -> tuple[Vector, Vector]:
    r"""Counting parameters is not enough: the theorem needs its $L$. The loss $\ell(w, z) = (1 + \sin(wz))/2$ has one
    parameter, and yet there are samples on which it can be above $1/2$ on any chosen part and below $1/2$ on the rest.

    Give a pair `(z, w)`: six numbers $z_i$ in $[-10^6, 10^6]$, and 64 numbers $w_j$ in $[-1, 1]$. The 64 vectors
    $(\sin(w_j z_1), \dots, \sin(w_j z_6))$ must all have different patterns of signs, and every entry must be at least
    0.01 in absolute value. You may compute the numbers with code.
    """


@wild_class.check(points=2)
def every_pattern(got: tuple[Vector, Vector]) -> None:
    """One parameter gives all 64 patterns of signs on six points."""
    z, w = got
    assert z.shape == (6,) and w.shape == (64,), "z must have 6 entries, and w must have 64."
    at_most(np.abs(z).max(), 1e6, "The largest absolute value in z")
    assert np.abs(w).max() <= 1, "Every entry of w must be from -1 to 1."
    sines = np.sin(np.outer(w, z))
    assert np.abs(sines).min() >= 0.01, "One of the sines is within 0.01 of zero."
    patterns = len(np.unique(sines > 0, axis=0))
    assert patterns == 64, f"Only {patterns} of the 64 patterns appear."


uniform = exercise(
    "From a cover to the whole ball",
    r"""Control the deviation at the centres of a cover, and then pay for the step from a centre to any other point.""",
    parts=[finite_class, rounding_cost, uniform_proof, rich_class, wild_class],
)


def samples(rng: Rng, size: int) -> Case:
    """There is one sample in the second case, and one dimension in the third. The rows have unequal lengths."""
    n, d = {2: (1, 4), 3: (7, 1), 4: (3, 40)}.get(size, (5 * size, size + 1))
    Z = rng.normal(size=(n, d))
    return dict(Z=Z / norm(Z, axis=1, keepdims=True) * rng.uniform(0.2, 1, size=(n, 1)))


@problem(points=2, inputs=samples, examples=[dict(Z=np.array([[0.5, -0.25], [-0.5, 0.25]]))], floor=0.01)
def largest_deviation(Z: Matrix) -> float:
    r"""Return the exact value of $\sup_{w \in B} |\Delta(w)|$ for the sample whose $z_i$ are the rows of `Z`, of shape
    $(n, d)$.
    """


@largest_deviation.plot
def deviations(ax: Any, largest_deviation: Answer, rng: Rng) -> None:
    """The largest deviation, averaged over ten samples from the unit sphere, for three values of d."""
    sizes = [4, 16, 64, 256]
    for d in (3, 30, 300):
        draws = rng.normal(size=(10, max(sizes), d))
        draws /= norm(draws, axis=2, keepdims=True)
        means = [np.mean([largest_deviation(Z[:n]) for Z in draws]) for n in sizes]
        ax.loglog(sizes, means, "o-", label=f"your deviation for $d = {d}$")
    ax.set(xlabel="samples $n$", ylabel="largest deviation")
    ax.legend()


@value(points=1)
def what_is_loose() -> Literal["n", "d", "both", "neither"]:
    r"""The plot of `largest_deviation` draws $z$ uniformly from the unit sphere. Compare it with the bound of the
    theorem, ignoring constant factors and logarithms. Which dependence does the bound get wrong for this loss: that on
    $n$, that on $d$, both or neither?

    The answer is one of `'n'`, `'d'`, `'both'`, `'neither'`.
    """


experiment = exercise(
    "How tight is the bound?",
    r"""Let $R = 1$ and $\ell(w, z) = (1 + \langle w, z \rangle)/2$, where $z \in \mathbb R^d$ has $\|z\| \le 1$ and
    $\mathbb E z = 0$. The theorem applies with $L = 1/2$. `grader check --report report.html` draws the plot.""",
    parts=[largest_deviation, what_is_loose],
)
