r"""Rademacher complexity and stability, on paper.

A learner generalizes if its class is too poor to fit noise, or if no single example moves it much. This set proves
both with one tool.

A sample $S$ is $n$ independent examples $z_1, \dots, z_n$ from one distribution. A class $F$ holds the losses
$f(z) \in [0, M]$ of the hypotheses. The *risk* $L(f)$ is $\mathbb E f(z)$, and $L_S(f)$ is the mean of $f$ on $S$.
The empirical Rademacher complexity of any class of real functions is
$$\hat R(F) = \mathbb E_\sigma \sup_{f \in F} \Big|\frac2n \sum_i \sigma_i f(z_i)\Big|,$$
for independent fair signs $\sigma_i = \pm1$. **Mind the 2 and the absolute value**: many books have neither. $R_n(F)$
is its expectation over $S$. A deterministic learner $S \mapsto f_S \in F$ is *$\beta$-stable* if replacing any one
example of any sample by any other changes $f_S(z)$ by at most $\beta$, at every $z$. Logarithms are natural, and you
may take everything to be measurable.

You may use **McDiarmid's inequality**. If replacing any one example changes $\Phi(S)$ by at most $c$, then
$\Pr(\Phi - \mathbb E \Phi \ge t) \le \exp(-2t^2 / (nc^2))$ for every $t > 0$.

**Theorem.** There is a universal constant $C$ such that, for $0 < \delta < 1$, each of these holds with probability at
least $1 - \delta$.

1. Every $f \in F$ has $|L(f) - L_S(f)| \le R_n(F) + CM \sqrt{\log(1/\delta) / n}$.
2. A $\beta$-stable learner has $L(f_S) - L_S(f_S) \le \beta + C (n\beta + M) \sqrt{\log(1/\delta) / n}$.
"""

from itertools import product
from typing import Any, Literal

import numpy as np

from grader import Answer, Case, Matrix, Rng, exercise, formula, problem, value, written
from grader.checks import at_least


@formula(points=2, symbols={"n": range(2, 101, 2)}, forbid=["sum"])
def all_labellings() -> str:
    r"""Find $\hat R$ of all the functions with values in $\{0, 1\}$, on $n$ distinct points, for even $n$. Give a
    closed form, which may have a binomial coefficient.

    The identity $(n - 2j) \binom nj = n \binom{n-1}{j} - n \binom{n-1}{j-1}$ makes a sum telescope.
    """


@formula(points=2, symbols={"n": range(1, 1000), "k": range(1, 1000), "r": (0, 100)})
def massart() -> str:
    r"""A class has $k$ functions, and each has $\sum_i f(z_i)^2 \le r^2$, with $r > 0$. Let
    $Y = \max_f |\sum_i \sigma_i f(z_i)|$. For $s > 0$, Jensen's inequality gives
    $e^{s \mathbb E Y} \le \mathbb E\, e^{sY}$. Write each absolute value as the larger of two numbers, bound the
    maximum of all the exponentials by their sum, and use $\cosh x \le e^{x^2/2}$. What bound on $\hat R$ does the best
    $s$ give?
    """


def complexity(F: Matrix) -> float:
    signs = np.array(list(product((-1, 1), repeat=F.shape[1])))
    return float(2 * np.abs(signs @ F.T).max(axis=1).mean() / F.shape[1])


@value()
def no_contraction() -> Matrix:
    r"""Without the absolute value, applying a 1-Lipschitz function to a class never raises its complexity. With it,
    that is false. Give a table $F$, with a row for each function and a column for each point, for which
    $\hat R(\max(F, 0)) \ge 1.1\, \hat R(F) > 0$, where the maximum is taken entry by entry. The table may have up to
    100 rows and 10 columns.

    A $3 \times 3$ table with entries $-1$, $0$ and $1$ will do, and you may search for it by computer.
    """


@no_contraction.check(points=2)
def grows_under_relu(got: Matrix) -> None:
    """Its positive part has a complexity at least 1.1 times as large."""
    assert 1 <= got.shape[0] <= 100 and 1 <= got.shape[1] <= 10, "The table needs 1 to 100 rows and 1 to 10 columns."
    assert np.isfinite(got).all() and got.any(), "The entries must be finite, and not all zero."
    F = got / np.abs(got).max()
    at_least(complexity(np.maximum(F, 0)) / complexity(F), 1.1, "The ratio of the two complexities")


def sign_draws(rng: Rng, size: int) -> Case:
    return dict(signs=rng.choice([-1.0, 1.0], size=(1 if size == 2 else 3 * size + 2, size**2)))


@problem(points=1, inputs=sign_draws)
def threshold_complexity(signs: Matrix) -> float:
    r"""The class of thresholds holds, for each real $\theta$, the function that is 1 where $z \le \theta$ and 0
    elsewhere. Estimate its $\hat R$ on points $z_1 < \dots < z_n$. Each row of `signs`, of shape $(m, n)$, is one draw
    of $\sigma$: return the mean of the supremum over these draws.
    """


@threshold_complexity.plot
def decay(ax: Any, threshold_complexity: Answer, rng: Rng) -> None:
    """The complexity of thresholds, as the sample grows."""
    sizes = 2 ** np.arange(2, 11)
    ax.loglog(sizes, [threshold_complexity(rng.choice([-1.0, 1.0], size=(200, n))) for n in sizes], "o-")
    ax.set(xlabel="points n", ylabel="your estimate")


@value(points=1)
def threshold_rate() -> Literal["1/n", "log(n)/n", "1/sqrt(n)", "sqrt(log(n)/n)"]:
    r"""Run `threshold_complexity` for $n$ from 16 to 4,096, with a thousand draws each. To which of these rates is it
    most nearly proportional? Compare what `massart` promises for the $n + 1$ labellings that thresholds make.
    """


classes = exercise(
    "The complexity of some classes",
    r"""The points are fixed here, and only the signs are random. The functions need not be losses.""",
    parts=[all_labellings, massart, no_contraction, threshold_complexity, threshold_rate],
)


@formula(points=1, symbols={"n": range(1, 1000), "M": (0, 100), "delta": (0, 1)})
def deviation() -> str:
    r"""Find the least $c$ that McDiarmid's inequality can use for $\Phi$, whatever the class and the distribution. With
    that $c$, at what $t$ does its bound equal $\delta$?
    """


@written(points=4)
def symmetrization() -> str:
    r"""Prove that $\mathbb E \Phi \le R_n(F)$, with the help of a second, independent sample. Deduce the first claim of
    the theorem.
    """


uniform = exercise(
    "A bound for the whole class",
    r"""Let $\Phi(S) = \sup_{f \in F} |L(f) - L_S(f)|$, for a class of losses with values in $[0, M]$.""",
    parts=[deviation, symmetrization],
)


@formula(points=2, symbols={"n": range(1, 1000), "lam": (0, 100)})
def least_beta() -> str:
    r"""Find the least $\beta$ for which the shrunken mean is $\beta$-stable. It is the loss that must change little,
    and not only $w_S$.
    """


@formula(points=1, symbols={"n": range(1, 1000), "lam": (0, 100), "v": (0, 1)})
def expected_gap() -> str:
    r"""The examples have variance $v$, and any mean. Find $\mathbb E [L(f_S) - L_S(f_S)]$ for the shrunken mean."""


@written(points=4)
def stable_learners() -> str:
    r"""Prove that every $\beta$-stable learner with losses in $[0, M]$ has
    $\mathbb E [L(f_S) - L_S(f_S)] \le \beta$. Deduce the second claim of the theorem.
    """


stable = exercise(
    "A bound for one learner",
    r"""The *shrunken mean* takes examples in $[-1, 1]$ and finds the real $w_S$ that minimises
    $\frac1n \sum_i (w - z_i)^2 + \lambda w^2$, where $\lambda > 0$. Its loss is $f_S(z) = (w_S - z)^2$, without the
    penalty, for $z$ in $[-1, 1]$.
    """,
    parts=[least_beta, expected_gap, stable_learners],
)
