"""Solutions to `pac_theory`."""

from itertools import product
from math import erfc, sqrt

import numpy as np

from grader import Matrix, Vector, alternative, mistake, model_solution

chernoff = "(p/q)**(n*q) * ((1 - p)/(1 - q))**(n*(1 - q))"


@mistake("chernoff")
def one_variable() -> str:
    """How many factors does the expectation split into?"""
    return "(p/q)**q * ((1 - p)/(1 - q))**(1 - q)"


@mistake("chernoff")
def roles_exchanged() -> str:
    """Which of p and q is the true mean? As q tends to 1, compare with the chance that every variable is 1."""
    return "(q/p)**(n*p) * ((1 - q)/(1 - p))**(n*(1 - p))"


@alternative("chernoff")
def by_relative_entropy() -> str:
    return r"\exp(-n (q \log(q/p) + (1-q) \log(\frac{1-q}{1-p})))"


hoeffding = "exp(-2*n*t**2/(b - a)**2)"


@mistake("hoeffding")
def two_tails() -> str:
    """How many tails does the event have?"""
    return "2*exp(-2*n*t**2/(b - a)**2)"


@mistake("hoeffding")
def deviation_of_the_sum() -> str:
    """Is t a deviation of the sum, or of the mean?"""
    return "exp(-2*t**2/(n*(b - a)**2))"


@alternative("hoeffding")
def as_a_power() -> str:
    return "exp(-(t/(b - a))^2)^(2n)"


def _even_parities(bits: int) -> Matrix:
    """A row for each string of bits and a column for each nonempty set of them, with 1 where their sum is even."""
    strings = np.array(list(product((0, 1), repeat=bits)))
    return 1.0 - strings @ strings[1:].T % 2


pairwise_bits = _even_parities(3)


@mistake("pairwise_bits")
def copies() -> Matrix:
    """Copies of one bit are not independent. What else can you compute from a few independent bits?"""
    return np.array([np.zeros(7), np.ones(7)])


@mistake("pairwise_bits")
def fully_independent() -> Matrix:
    """Fully independent bits obey the bound. Can you make seven bits from fewer tosses?"""
    return np.array(list(product((0.0, 1.0), repeat=7)))


@alternative("pairwise_bits")
def from_squares_modulo_seven() -> Matrix:
    return np.array([np.ones(7), *(np.roll([0, 1, 1, 0, 1, 0, 0], shift) for shift in range(7))])


enough_examples = "2*log(2*k/delta)/eps**2"


@mistake("enough_examples")
def full_deviation() -> str:
    """How large is the deviation that you are asked to rule out?"""
    return "log(2*k/delta)/(2*eps**2)"


@mistake("enough_examples")
def one_tail() -> str:
    """How many events are in your union?"""
    return "2*log(k/delta)/eps**2"


@alternative("enough_examples")
def with_split_logarithm() -> str:
    return r"\frac{\ln(4) + 2\ln(k) - 2\ln(\delta)}{\varepsilon^2}"


upper_bound = model_solution(
    r"""Fix $h \in H$. The indicators of $h(x_i) \ne y_i$ are independent, lie in $[0, 1]$ and have mean $L(h)$, and
    their average is $L_S(h)$. Hoeffding's inequality, for them and for their negatives, gives
    $\Pr(|L_S(h) - L(h)| \ge \varepsilon/2) \le 2 e^{-n \varepsilon^2 / 2}$. By the union bound, this happens for some
    $h \in H$ with probability at most $2k e^{-n \varepsilon^2 / 2}$, which is at most $\delta$ when
    $n \ge 2 \log(2k/\delta) / \varepsilon^2$.

    So with probability at least $1 - \delta$, every $h \in H$ has $|L_S(h) - L(h)| < \varepsilon/2$. Let $\hat h$
    minimise $L_S$, and let $h^*$ minimise $L$. On that event,
    $$L(\hat h) < L_S(\hat h) + \varepsilon/2 \le L_S(h^*) + \varepsilon/2 < L(h^*) + \varepsilon.$$
    Nothing here depends on the distribution, or on which minimiser was chosen.

    The inequality cannot be applied to $\hat h$ itself, because $\hat h$ depends on the whole sample. Its errors on the
    examples need be neither independent nor of mean $L(\hat h)$: it was chosen to make them few.
    """,
    rubric=[
        ("Applies Hoeffding's inequality to each fixed classifier, and takes the union bound", 1),
        ("Compares the output with the best classifier through their errors on the sample", 1),
        ("Explains that the output depends on the sample", 1),
    ],
)

affinity = "(1 - eps**2)**(n/2)"


@mistake("affinity")
def without_the_root() -> str:
    """Work out the two terms for n = 1. What became of the square root?"""
    return "(1 - eps**2)**n"


@mistake("affinity")
def doubled_bias() -> str:
    """How far from a half is the probability of a 1?"""
    return "(1 - 4*eps**2)**(n/2)"


@alternative("affinity")
def as_a_product() -> str:
    return r"(\sqrt{1+\varepsilon} \sqrt{1-\varepsilon})^n"


needed_examples = "log(4*delta)/log(1 - eps**2)"


@mistake("needed_examples")
def approximated() -> str:
    """The exact solution is wanted. Did you approximate a logarithm?"""
    return "-log(4*delta)/eps**2"


@mistake("needed_examples")
def affinity_not_squared() -> str:
    """Did you square the affinity?"""
    return "2*log(4*delta)/log(1 - eps**2)"


@alternative("needed_examples")
def with_positive_logarithms() -> str:
    return r"\frac{\ln(1/(4\delta))}{\ln(1/(1-\varepsilon^2))}"


lower_bound = model_solution(
    r"""Let $a(y) \in [0, 1]$ be the probability that the learner outputs the constant 1 on the labels $y$. The worse
    classifier is 0 under $P_1$ and 1 under $P_0$, so the two probabilities of failure add up to
    $$\sum_y \big[(1 - a(y)) P_1(y) + a(y) P_0(y)\big] \ge \sum_y \min(P_1(y), P_0(y)) = m.$$

    By the Cauchy-Schwarz inequality, and since $\max(P_1, P_0) \le P_1 + P_0$,
    $$\rho^2 \le \sum_y \min(P_1(y), P_0(y)) \sum_y \max(P_1(y), P_0(y)) \le 2m.$$
    So the two probabilities add up to at least $\rho^2/2$, and one of them is at least $\rho^2/4$.

    The risks of the two classifiers are $(1 \pm \varepsilon)/2$, so the worse one exceeds the best by exactly
    $\varepsilon$. A learner that $(\varepsilon, \delta)$-learns $H$ may therefore output it with probability at most
    $\delta$ under each distribution. The sum $\rho$ factors over the labels, each of which gives
    $\sqrt{1 - \varepsilon^2}$. Hence $\delta \ge \rho^2/4 = (1 - \varepsilon^2)^n / 4$, that is,
    $$n \ge \frac{\log(1/(4\delta))}{-\log(1 - \varepsilon^2)}.$$

    For $\varepsilon \le 1/2$ we have
    $-\log(1 - \varepsilon^2) \le \varepsilon^2 / (1 - \varepsilon^2) \le \frac43 \varepsilon^2$. For $\delta \le 1/8$
    we have $\log 4 \le \frac23 \log(1/\delta)$, so $\log(1/(4\delta)) \ge \frac13 \log(1/\delta)$. Together these give
    $n \ge \log(1/\delta) / (4 \varepsilon^2)$.
    """,
    rubric=[
        ("Bounds the sum of the two failure probabilities by the sum of minima, for a learner that may toss coins", 1),
        ("Bounds the sum of minima by Cauchy-Schwarz, and passes to the larger failure probability", 1),
        ("Notes that the worse classifier misses the accuracy, and solves for n", 1),
        ("Bounds the logarithms to reach the rate, with a valid constant", 1),
    ],
)


def _wrong_labels(n: int, eps: float) -> Vector:
    """The distribution of the number of labels that favour the worse classifier."""
    from scipy.special import gammaln

    k = np.arange(n + 1)
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return np.exp(ways + k * np.log((1 - eps) / 2) + (n - k) * np.log((1 + eps) / 2))


def majority_error(n: int, eps: float) -> float:
    return float(_wrong_labels(n, eps) @ np.heaviside(np.arange(n + 1) - n / 2, 0.5))


@mistake(majority_error)
def ties_are_right(n: int, eps: float) -> float:
    """What does the learner do when the labels are evenly split?"""
    return float(_wrong_labels(n, eps)[n // 2 + 1 :].sum())


@mistake(majority_error)
def ties_are_wrong(n: int, eps: float) -> float:
    """Does the learner always fail when the labels are evenly split?"""
    return float(_wrong_labels(n, eps)[(n + 1) // 2 :].sum())


@mistake(majority_error)
def normal_approximation(n: int, eps: float) -> float:
    """The exact probability is wanted. What is it for a single example?"""
    return erfc(eps * sqrt(n / (2 - 2 * eps**2))) / 2


@mistake(majority_error)
def normal_when_large(n: int, eps: float) -> float:
    """The exact probability is wanted for a large sample too. Can you work with logarithms?"""
    return majority_error(n, eps) if n <= 1000 else normal_approximation(n, eps)


@alternative(majority_error)
def by_the_beta_function(n: int, eps: float) -> float:
    from scipy.special import betainc

    half = (n + 1) // 2
    return float(betainc(half, half, (1 - eps) / 2))


critical_scale = "settles near 0.16"


@mistake("critical_scale")
def more_data_wins() -> str:
    """The sample grows, but the bias shrinks. Try n = 100, 400 and 1,600."""
    return "vanishes"


@mistake("critical_scale")
def both_tails() -> str:
    """Does the majority fail when the labels stray in either direction, or in only one?"""
    return "settles near 0.32"
