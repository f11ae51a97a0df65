"""Solutions to `covering_theory`."""

import numpy as np
from numpy.linalg import norm

from grader import Matrix, alternative, mistake, model_solution

cube_cover = "ceil(R / eps)**d"


@mistake("cube_cover")
def not_rounded() -> str:
    """A cover has a whole number of centres. How many does an interval need?"""
    return "(R / eps)^d"


@mistake("cube_cover")
def radius_as_width() -> str:
    """How long an interval does one centre cover?"""
    return "ceil(2 R / eps)^d"


@mistake("cube_cover")
def one_too_many() -> str:
    """The balls are closed. How many centres do you need when ε equals R?"""
    return "(floor(R / eps) + 1)^d"


@alternative("cube_cover")
def by_floor() -> str:
    return r"(-\lfloor -R/\varepsilon \rfloor)^d"


packing_bound = "(1 + 2 * R / eps)**d"


@mistake("packing_bound")
def overlapping_balls() -> str:
    """Two points are barely more than ε apart. Are your balls about them disjoint?"""
    return "(1 + R/eps)^d"


@mistake("packing_bound")
def inside_the_ball() -> str:
    """A point may lie on the boundary of B. Does its ball then lie inside B?"""
    return "(2 R / eps)^d"


@alternative("packing_bound")
def ratio_of_volumes() -> str:
    return r"\frac{(R + \varepsilon/2)^d}{(\varepsilon/2)^d}"


volume_proof = model_solution(
    r"""A ball of radius $r$ has volume $c r^d$, where $c > 0$ depends only on $d$.

**Lower bound.** The balls of radius $\varepsilon$ about the centres of a cover contain $B$. Hence
$N(\varepsilon) \, c \varepsilon^d \ge c R^d$.

**Upper bound.** Call a subset of $B$ a packing if its points are more than $\varepsilon$ apart. By the triangle
inequality, the closed balls of radius $\varepsilon/2$ about the points of a packing are disjoint, and lie within
$R + \varepsilon/2$ of the origin. So a packing of $M$ points has $M c (\varepsilon/2)^d \le c (R + \varepsilon/2)^d$,
that is, $M \le (1 + 2R/\varepsilon)^d$.

As the sizes of packings are bounded, there is one of the largest size. Every point of $B$ is within $\varepsilon$ of
one of its points, for otherwise we could add that point and get a larger packing. So this packing is an
$\varepsilon$-cover, and $N(\varepsilon) \le (1 + 2R/\varepsilon)^d$.""",
    rubric=[
        ("Gets the lower bound from the total volume of the balls of a cover", 1),
        ("Bounds the size of a packing by disjoint balls inside a larger ball", 1),
        ("Shows that a packing to which no point can be added exists, and is a cover", 1),
    ],
)

finite_class = "sqrt(log(2 * M / delta) / (2 * n))"


@mistake("finite_class")
def one_tail() -> str:
    """The deviation is inside an absolute value. How many bad events does each w have?"""
    return "sqrt(log(M/delta) / (2n))"


@mistake("finite_class")
def no_union() -> str:
    """That serves one fixed w. What is the chance that at least one of many fails?"""
    return "sqrt(log(2/delta) / (2n))"


@alternative("finite_class")
def three_logarithms() -> str:
    return r"\sqrt{\frac{\ln 2 + \ln M - \ln \delta}{2n}}"


rounding_cost = "2 * L * eps"


@mistake("rounding_cost")
def one_term() -> str:
    """The deviation has two terms. Can they move in opposite directions?"""
    return "L eps"


@mistake("rounding_cost")
def no_slope() -> str:
    """How far can the loss move when w moves by ε?"""
    return "2 eps"


@alternative("rounding_cost")
def term_by_term() -> str:
    return "L ε + ε L"


uniform_proof = model_solution(
    r"""Put $\varepsilon = 1/(L\sqrt n)$. Before drawing the sample, fix an $\varepsilon$-cover $w_1, \dots, w_M$ of $B$
with $M \le (1 + 2LR\sqrt n)^d$, as `volume_proof` allows.

**The centres.** Let $t = \sqrt{\log(2M/\delta) / (2n)}$. By Hoeffding's inequality and a union bound over the $2M$
tails, $\Pr(\max_j |\Delta(w_j)| > t) \le 2M e^{-2nt^2} = \delta$.

**The other points.** Any $w \in B$ is within $\varepsilon$ of some $w_j$. Then
$|\ell(w, z) - \ell(w_j, z)| \le L\varepsilon$ for every $z$, so the sample means differ by at most $L\varepsilon$, and
so do the expectations. Hence $|\Delta(w)| \le |\Delta(w_j)| + 2L\varepsilon$. With probability at least $1 - \delta$,
therefore, $\sup_w |\Delta(w)| \le t + 2/\sqrt n$.

**The constant.** Let $A = d \log(2 + LRn)$ and $S = A + \log(1/\delta)$, so that $S \ge A \ge \log 2$. As
$1 + 2LR\sqrt n \le (2 + LRn)^2$, we have $\log M \le 2A$, and so $\log(2M/\delta) \le 3A + \log(1/\delta) \le 3S$.
Hence

$$t + \frac{2}{\sqrt n} \le \left( \sqrt{\frac32} + \frac{2}{\sqrt{\log 2}} \right) \sqrt{\frac{S}{n}}
\le 4 \sqrt{\frac{S}{n}},$$

because the bracket is less than $1.23 + 2.41$.""",
    rubric=[
        ("Applies Hoeffding's inequality and a union bound to a cover that does not depend on the sample", 1),
        ("Passes from a centre to any point, paying for both the sample mean and the expectation", 1),
        (r"Chooses a scale at which this cost is at most of order $1/\sqrt n$, and bounds the size of the cover", 1),
        ("Reaches the stated bound, with its constant, for all values of the parameters", 1),
    ],
)

rich_class = "n**(-1 / (p + 2))"


@mistake("rich_class")
def fixed_scale() -> str:
    """That is the rate at the centres of one fixed cover. Does the cost of moving to a centre then fall at all?"""
    return "1 / sqrt(n)"


@mistake("rich_class")
def no_square_root() -> str:
    """When you balance the two terms, is the one from the union bound still under its square root?"""
    return "n^(-1/(p + 1))"


@alternative("rich_class")
def with_both_terms() -> str:
    return "2 n^(-1/(2 + p)) + sqrt((n^(p/(2 + p)) + 3) / (2n))"


wild_class = (2 * np.pi * 2.0 ** np.arange(6), (np.arange(64) + 0.5) / 64)


@mistake("wild_class")
def evenly_spaced() -> tuple[object, object]:
    """Each new point must split every pattern of the earlier ones in two. How much faster must its sine turn?"""
    return 2 * np.pi * np.arange(1, 7), (np.arange(64) + 0.5) / 64


@mistake("wild_class")
def on_the_zeros() -> tuple[object, object]:
    """Some of your sines are zero, or too near it. Can you shift the parameters away from where a sign changes?"""
    return 2 * np.pi * 2.0 ** np.arange(6), np.arange(64) / 64


@alternative("wild_class")
def in_base_four() -> tuple[object, object]:
    bits = np.arange(64)[:, None] >> np.arange(6) & 1
    return 2 * np.pi * 4.0 ** np.arange(6), (0.125 + 0.5 * bits) @ 0.25 ** np.arange(6)


def largest_deviation(Z: Matrix) -> float:
    return float(norm(Z.mean(axis=0)) / 2)


@mistake(largest_deviation)
def inner_product_alone(Z: Matrix) -> float:
    """By how much does the loss change when the inner product changes by 1?"""
    return float(norm(Z.mean(axis=0)))


@mistake(largest_deviation)
def sample_by_sample(Z: Matrix) -> float:
    """One w must serve the whole sample. Did you choose a new one for each row?"""
    return float(norm(Z, axis=1).mean() / 2)


@mistake(largest_deviation)
def needs_a_direction(Z: Matrix) -> float:
    """The rows may add up to zero. What is the deviation then, and what do you divide by?"""
    return largest_deviation(Z) if Z.sum(axis=0).any() else np.nan


@alternative(largest_deviation)
def at_the_worst_weights(Z: Matrix) -> float:
    w = Z.sum(axis=0) / (norm(Z.sum(axis=0)) or 1)
    return float(np.mean((1 + Z @ w) / 2) - 0.5)


what_is_loose = "d"


@mistake("what_is_loose")
def tight_in_both() -> str:
    """By what factor does the bound grow from the smallest dimension to the largest? And your curves?"""
    return "neither"


@mistake("what_is_loose")
def loose_in_both() -> str:
    """Read the slope of your curves, on their logarithmic axes. What slope does the bound have?"""
    return "both"
