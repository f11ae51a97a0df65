r"""Concentration and PAC learning, on paper.

How many examples does it take to learn? This set answers for a finite class, from above and from below.

A sample $S$ is $n$ independent examples $(x, y)$ from one distribution, with $y \in \{0, 1\}$. The *risk* $L(h)$ of a
classifier is the probability that $h(x) \ne y$, and $L_S(h)$ is the share of the sample that it gets wrong. A *learner*
maps the sample to a member of a class $H$ of $k$ classifiers, and may toss coins of its own. It
*$(\varepsilon, \delta)$-learns* $H$ from $n$ examples if, for every distribution, its output has
$L(\hat h) < \min_{h \in H} L(h) + \varepsilon$ with probability at least $1 - \delta$. Logarithms are natural.

**Theorem.** Let $k \ge 2$, $0 < \varepsilon \le 1/2$ and $0 < \delta \le 1/8$. Minimising $L_S$ learns $H$ from
$O(\varepsilon^{-2} \log(k / \delta))$ examples. No learner learns the class of the two constant classifiers from fewer
than $\Omega(\varepsilon^{-2} \log(1 / \delta))$.
"""

from typing import Any, Literal

import numpy as np

from grader import Answer, Case, Matrix, Rng, exercise, formula, problem, value, written
from grader.checks import at_least


@formula(points=2, symbols={"n": range(1, 200), "p": (0, 1), "q": (0, 1)}, where=["p < q"])
def chernoff() -> str:
    r"""Let each $Z_i$ be 1 with probability $p$ and 0 otherwise, and let $0 < p < q < 1$. Find the infimum of $B(s)$
    over $s > 0$.
    """


@formula(points=1, symbols={"n": range(1, 200), "t": (0, 5), "a": (-5, 5), "b": (-5, 5)}, where=["a < b"])
def hoeffding() -> str:
    r"""Now let each $Z_i$ lie in $[a, b]$, and let $q = \mathbb E A + t$ with $t > 0$. Hoeffding's lemma says that
    $\mathbb E\, e^{s (Z_i - \mathbb E Z_i)} \le e^{s^2 (b - a)^2 / 8}$. Bound $B(s)$ with it, and give the least value
    of that bound over $s > 0$. This is Hoeffding's inequality.
    """


@value()
def pairwise_bits() -> Matrix:
    r"""Independence of every pair is not enough. Give a table of zeros and ones, with at most 1,024 rows and with 7 to
    32 columns. A row is drawn uniformly, and $Z_i$ is its entry in column $i$. Each $Z_i$ must be a fair bit, any two
    of them must be independent, and yet all of them must equal 1 with probability at least $1/10$.

    That is more than Hoeffding's inequality allows for independent bits.
    """


@pairwise_bits.check(points=2)
def breaks_the_bound(got: Matrix) -> None:
    """The bits are fair and independent in pairs, and are often all 1."""
    rows, columns = got.shape
    assert 1 <= rows <= 1024 and 7 <= columns <= 32, "The table needs 1 to 1,024 rows and 7 to 32 columns."
    assert np.isin(got, (0, 1)).all(), "Every entry must be 0 or 1."
    assert (2 * got.sum(axis=0) == rows).all(), "Some column is not a fair bit."
    both = (got.T @ got)[np.triu_indices(columns, 1)]
    assert (4 * both == rows).all(), "Some two columns are not independent."
    at_least(float(got.all(axis=1).mean()), 0.1, "The probability that every bit is 1")


concentration = exercise(
    "Concentration",
    r"""Let $A$ be the mean of independent random variables $Z_1, \dots, Z_n$. For every $s > 0$, Markov's
    inequality gives
    $$\Pr(A \ge q) \le B(s) = e^{-snq}\, \mathbb E\, e^{s (Z_1 + \dots + Z_n)}.$$
    """,
    parts=[chernoff, hoeffding, pairwise_bits],
)


@formula(points=2, symbols={"k": range(1, 10000), "eps": (0, 1), "delta": (0, 1)})
def enough_examples() -> str:
    r"""Bound the probability that some $h \in H$ has $|L_S(h) - L(h)| \ge \varepsilon / 2$, by Hoeffding's inequality
    and a union bound over the classifiers and the two tails. At what $n$ does that bound equal $\delta$? Do not round.
    """


@written(points=3)
def upper_bound() -> str:
    r"""Prove that a learner that minimises $L_S$ over $H$, however it breaks ties, $(\varepsilon, \delta)$-learns $H$
    from any number of examples that is at least `enough_examples`. Say why Hoeffding's inequality cannot simply be
    applied to the learner's output.
    """


from_above = exercise(
    "Enough examples",
    r"""Fix a class $H$ of $k$ classifiers and a distribution, and let $\varepsilon$ and $\delta$ lie in $(0, 1)$.""",
    parts=[enough_examples, upper_bound],
)


@formula(points=2, symbols={"n": range(1, 200), "eps": (0, 1)}, forbid=["sum"])
def affinity() -> str:
    r"""Find $\rho = \sum_{y \in \{0, 1\}^n} \sqrt{P_1(y) P_0(y)}$, in closed form."""


@formula(points=1, symbols={"eps": (0, 1), "delta": (0, 0.25)})
def needed_examples() -> str:
    r"""For $\delta < 1/4$, at what $n$ does $\rho^2 / 4$ equal $\delta$? Do not round."""


@written(points=4)
def lower_bound() -> str:
    r"""Prove that every learner outputs the worse classifier with probability at least $\rho^2 / 4$ under one of the
    two distributions. Deduce the lower bound of the theorem, with an explicit constant.

    Apply the Cauchy-Schwarz inequality to $\sqrt{P_1 P_0} = \sqrt{\min(P_1, P_0)} \sqrt{\max(P_1, P_0)}$.
    """


def coins(rng: Rng, size: int) -> Case:
    """Odd and even samples alternate. The last two are so large that a binomial coefficient overflows a float.

    The last error is far out in the tail, where the normal approximation is poor.
    """
    n = size if size < 5 else 2 * int(rng.integers(600, 1000)) + size % 2
    return dict(n=n, eps=(rng.uniform(2.8, 3) if size == 6 else rng.uniform(0.1, 0.95)) / np.sqrt(n))


@problem(points=2, inputs=coins, examples=[dict(n=10, eps=0.8)])
def majority_error(n: int, eps: float) -> float:
    r"""The best learner for these two distributions follows the majority of the labels, and tosses a fair coin on a
    tie. Return the exact probability that it outputs the worse classifier, for $1 \le n \le 2000$ and
    $0 < \varepsilon < 1$. Beware that a binomial coefficient can be too large for a float.
    """


@majority_error.plot
def error_curves(ax: Any, majority_error: Answer) -> None:
    """The error of the majority, for three biases."""
    sizes = np.unique(np.geomspace(1, 2000, 25).astype(int))
    for eps in (0.2, 0.1, 0.05):
        ax.semilogx(sizes, [majority_error(int(n), eps) for n in sizes], label=f"your error at ε = {eps}")
    ax.set(xlabel="examples n", ylabel="probability of the worse classifier")
    ax.legend()


@value(points=1)
def critical_scale() -> Literal["vanishes", "settles near 0.16", "settles near 0.32", "rises to a half"]:
    r"""Run `majority_error` with $n = 1 / \varepsilon^2$, for smaller and smaller $\varepsilon$. What does the error
    do?
    """


from_below = exercise(
    "Too few examples",
    r"""There is only one input $x$, and $H$ holds the two constant classifiers. The label is 1 with probability
    $(1 + \varepsilon) / 2$ under one distribution and $(1 - \varepsilon) / 2$ under another, where
    $0 < \varepsilon < 1$. Write $P_1(y)$ and $P_0(y)$ for the probabilities that they give to a sequence $y$ of $n$
    labels.
    """,
    parts=[affinity, needed_examples, lower_bound, majority_error, critical_scale],
)
