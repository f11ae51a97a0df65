"""Solutions to `rademacher_theory`."""

import numpy as np

from grader import Matrix, alternative, mistake, model_solution

all_labellings = "1 + binom(n, n/2)/2**n"


@mistake("all_labellings")
def no_absolute_value() -> str:
    """With the absolute value, is it always best to pick out the positive signs?"""
    return "1"


@mistake("all_labellings")
def signed_labels() -> str:
    """The functions take the values 0 and 1. Can one of them match every sign?"""
    return "2"


@alternative("all_labellings")
def with_factorials() -> str:
    return r"1 + \frac{n!}{2^n ((n/2)!)^2}"


massart = "2*r*sqrt(2*log(2*k))/n"


@mistake("massart")
def one_sign() -> str:
    """Your bound is zero for a single function. How many exponentials are in the sum?"""
    return "2*r*sqrt(2*log(k))/n"


@mistake("massart")
def other_convention() -> str:
    """By what is the sum multiplied in this set's definition of the complexity?"""
    return "r*sqrt(2*log(2*k))/n"


@alternative("massart")
def under_one_root() -> str:
    return r"\sqrt{\frac{8 r^2 (\ln(k) + \ln(2))}{n^2}}"


no_contraction = np.array([[1.0, 0, -1], [1, 1, 0], [0, 1, 1]])


@mistake("no_contraction")
def nothing_negative() -> Matrix:
    """Taking the positive part leaves this table as it is."""
    return np.eye(3)


@mistake("no_contraction")
def one_function() -> Matrix:
    """For one function, erasing entries cannot help. Look for rows that become less alike, up to sign."""
    return np.array([[1.0, -1, 1]])


@alternative("no_contraction")
def rescaled_and_padded() -> Matrix:
    return 1e200 * np.pad(no_contraction[::-1], 1)


def threshold_complexity(signs: Matrix) -> float:
    return float(2 * np.abs(signs.cumsum(axis=1)).max(axis=1).mean() / signs.shape[1])


@mistake(threshold_complexity)
def positive_sums_only(signs: Matrix) -> float:
    """Does a sum that is far below zero count in this set's definition?"""
    return float(2 * signs.cumsum(axis=1).max(axis=1).clip(0).mean() / signs.shape[1])


@mistake(threshold_complexity)
def one_threshold_for_all(signs: Matrix) -> float:
    """Is the threshold chosen before the signs are drawn, or after?"""
    return float(2 * np.abs(signs.cumsum(axis=1)).mean(axis=0).max() / signs.shape[1])


@mistake(threshold_complexity)
def from_the_right(signs: Matrix) -> float:
    """On which side of the threshold is the function 1?"""
    return threshold_complexity(signs[:, ::-1])


@alternative(threshold_complexity)
def by_a_table(signs: Matrix) -> float:
    n = signs.shape[1]
    return float(np.mean([np.abs(np.tri(n) @ draw).max() * 2 / n for draw in signs]))


threshold_rate = "1/sqrt(n)"


@mistake("threshold_rate")
def trusts_the_bound() -> str:
    """An upper bound need not be tight. Divide your estimates by each rate: which ratio levels off?"""
    return "sqrt(log(n)/n)"


@mistake("threshold_rate")
def too_fast() -> str:
    """By what factor does your estimate fall when n is multiplied by four?"""
    return "1/n"


deviation = "M*sqrt(log(1/delta)/(2*n))"


@mistake("deviation")
def two_tails() -> str:
    """The absolute value is inside Φ. How many tails of Φ do you need?"""
    return "M*sqrt(log(2/delta)/(2*n))"


@mistake("deviation")
def doubled_range() -> str:
    """How far apart can two values of one loss be?"""
    return "2*M*sqrt(log(1/delta)/(2*n))"


@alternative("deviation")
def under_a_root() -> str:
    return r"\sqrt{-\frac{M^2 \ln(\delta)}{2n}}"


symmetrization = model_solution(
    r"""Let $S' = (z'_1, \dots, z'_n)$ be an independent sample, so that $L(f) = \mathbb E_{S'} L_{S'}(f)$. Moving this
    expectation outside the absolute value and the supremum can only increase them, so
    $$\mathbb E \Phi \le \mathbb E_{S, S'} \sup_f \Big|\frac1n \sum_i (f(z'_i) - f(z_i))\Big|.$$

    Exchanging $z_i$ with $z'_i$ changes the sign of term $i$, and leaves the joint distribution of the two samples as
    it was. So the right side is unchanged if each term is multiplied by a fixed sign $\sigma_i$, and hence also if we
    average over independent fair signs. By the triangle inequality it is then at most
    $$\mathbb E \sup_f \Big|\frac1n \sum_i \sigma_i f(z'_i)\Big| +
    \mathbb E \sup_f \Big|\frac1n \sum_i \sigma_i f(z_i)\Big| = \frac12 R_n(F) + \frac12 R_n(F) = R_n(F).$$

    Replacing one example changes each $L_S(f)$ by at most $M/n$, because $f$ lies in $[0, M]$. It therefore changes
    each $|L(f) - L_S(f)|$, and so their supremum $\Phi$, by at most $M/n$. McDiarmid's inequality gives
    $\Pr(\Phi - \mathbb E \Phi \ge t) \le \exp(-2nt^2/M^2)$, which is $\delta$ at $t = M \sqrt{\log(1/\delta) / (2n)}$.
    So with probability at least $1 - \delta$ we have $\Phi \le R_n(F) + t$. This is the first claim, for any
    $C \ge 1/\sqrt2$.
    """,
    rubric=[
        ("Introduces a second sample, and moves its expectation outside the supremum", 1),
        ("Justifies the random signs by exchanging the examples of each pair", 1),
        ("Splits the supremum, and recognises the complexity in this set's convention", 1),
        ("Proves bounded differences, and applies McDiarmid's inequality", 1),
    ],
)

least_beta = "4/(n*(1 + lam)) * (1 + (n - 1)/(n*(1 + lam)))"


@mistake("least_beta")
def change_of_the_weight() -> str:
    """That is how far the minimiser can move. How far can the loss at a point z move?"""
    return "2/(n*(1 + lam))"


@mistake("least_beta")
def by_a_lipschitz_bound() -> str:
    """That is a valid bound, but not the least. Can both minimisers lie at the end of their range?"""
    return "4/(n*(1 + lam)) * (1 + 1/(1 + lam))"


@alternative("least_beta")
def as_a_difference_of_losses() -> str:
    return "(1 + 1/(1 + lam))^2 - (1 + (n - 2)/(n (1 + lam)))^2"


expected_gap = "2*v/(n*(1 + lam))"


@mistake("expected_gap")
def without_shrinkage() -> str:
    """Should the gap be the same under a penalty so heavy that the learner ignores its data?"""
    return "2*v/n"


@mistake("expected_gap")
def variance_of_the_weight() -> str:
    """That is the variance of the minimiser. Expand both losses: which terms fail to cancel?"""
    return "v/(n*(1 + lam)**2)"


@alternative("expected_gap")
def as_one_fraction() -> str:
    return r"\frac{2v}{n + n\lambda}"


stable_learners = model_solution(
    r"""Write $G(S) = L(f_S) - L_S(f_S)$. Let $z'$ be a new, independent example, and let $S^i$ be $S$ with $z_i$
    replaced by $z'$. Then $\mathbb E L(f_S) = \mathbb E f_S(z')$. The pair $(S^i, z')$ has the same distribution as
    $(S, z_i)$, since exchanging $z_i$ and $z'$ turns one into the other. So
    $\mathbb E f_S(z_i) = \mathbb E f_{S^i}(z')$, and by stability
    $$\mathbb E G = \frac1n \sum_i \mathbb E [f_S(z') - f_{S^i}(z')] \le \beta.$$

    Now fix any $S$ and $z'$, and compare $G(S)$ with $G(S^i)$. The risks differ by at most $\beta$, because the two
    losses do at every point. In the means over the samples, each of the $n - 1$ shared examples contributes a
    difference of at most $\beta/n$, and the replaced one at most $M/n$. So $|G(S) - G(S^i)| \le c = 2\beta + M/n$.

    McDiarmid's inequality shows that, with probability at least $1 - \delta$,
    $$G \le \mathbb E G + c \sqrt{n \log(1/\delta) / 2} \le \beta + (2n\beta + M) \sqrt{\frac{\log(1/\delta)}{2n}}.$$
    This gives the second claim with $C = \sqrt2$.
    """,
    rubric=[
        ("Introduces an independent example, and justifies exchanging it with one of the sample", 1),
        ("Applies stability and averages, to bound the expected gap", 1),
        ("Bounds the change of the gap, treating the replaced example separately", 1),
        ("Applies McDiarmid's inequality to reach the claim", 1),
    ],
)
