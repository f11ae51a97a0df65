"""Solutions to `ridge_theory`."""

import numpy as np
from numpy.linalg import norm, solve

from grader import Matrix, Vector, alternative, mistake, model_solution

minimiser = "inv(X.T @ X + n * lam * eye(d)) @ X.T @ y"


@mistake("minimiser")
def summed_loss() -> str:
    """Is the loss that you minimised a sum or a mean?"""
    return "inv(X'X + lam I) X'y"


@mistake("minimiser")
def doubled_penalty() -> str:
    """Differentiating a square brings down a 2. Does it do so for one term of the objective, or for both?"""
    return "inv(X'X + 2 n lam I) X'y"


@alternative("minimiser")
def dual() -> str:
    return r"X^\top (X X^\top / n + \lambda I)^{-1} y / n"


worst_gap = "n * lam / (s * (s**2 + n * lam))"


@mistake("worst_gap")
def gap_of_a_sum() -> str:
    """Is the loss a sum or a mean? Follow the number of samples through your derivation."""
    return "lam / (s (s^2 + lam))"


@mistake("worst_gap")
def first_order_gap() -> str:
    """That is right only to first order in the penalty. Can the gap grow without bound as the penalty does?"""
    return "n lam / s^3"


@alternative("worst_gap")
def difference_of_filters() -> str:
    return "1/s - s/(s^2 + n lam)"


limit_proof = model_solution(
    r"""Let $c_i = \langle u_i, y \rangle$, and let $y_\perp = y - \sum_i c_i u_i$. Write any $w$ as
$\sum_i b_i v_i + w_\perp$, with $w_\perp$ orthogonal to every $v_i$. Then $Xw = \sum_i s_i b_i u_i$, so by Pythagoras

$$\|Xw - y\|^2 = \sum_i (s_i b_i - c_i)^2 + \|y_\perp\|^2, \qquad \|w\|^2 = \sum_i b_i^2 + \|w_\perp\|^2.$$

The first is least exactly when $b_i = c_i / s_i$ for every $i$, that is, when $w = w_0 + w_\perp$. Such a $w$ has
$\|w\|^2 = \|w_0\|^2 + \|w_\perp\|^2$, so every minimiser but $w_0$ is longer than $w_0$.

Up to a constant, $n$ times the ridge objective is
$\sum_i [(s_i b_i - c_i)^2 + n\lambda b_i^2] + n\lambda \|w_\perp\|^2$. Each term is minimised on its own, by
$w_\perp = 0$ and $b_i = s_i c_i / (s_i^2 + n\lambda)$. As $s_i > 0$, each of these $r$ coefficients tends to
$c_i / s_i$ as $\lambda \to 0$. Hence $w_\lambda \to w_0$.""",
    rubric=[
        ("Shows that the least-squares solutions are $w_0$ plus the null space of $X$", 1),
        ("Uses the orthogonality of $w_0$ to the null space to show that the others are longer", 1),
        ("Proves the limit for any rank, for instance along each singular direction", 1),
    ],
)

growing_weight = ([[1, 1], [0, 1]], [3, 3])


@mistake("growing_weight")
def orthogonal_columns() -> tuple[object, object]:
    """With orthogonal columns, each weight shrinks on its own. What if one feature can stand in for the other?"""
    return [[2, 0], [0, 1]], [1, 1]


@mistake("growing_weight")
def second_weight() -> tuple[object, object]:
    """Which of your two weights grows?"""
    return [[1, 1], [1, 0]], [3, 3]


@alternative("growing_weight")
def changes_sign() -> tuple[object, object]:
    return [[2, 3], [1, 2]], [29, 20]


squared_bias = "(n * lam * a / (s**2 + n * lam))**2"


@mistake("squared_bias")
def squared_mean() -> str:
    """Is that the square of the mean, or of its distance from the target? Try a penalty near zero."""
    return "(s^2 a / (s^2 + n lam))^2"


@mistake("squared_bias")
def bias_of_a_sum() -> str:
    """Is the loss a sum or a mean? Follow the number of samples through your derivation."""
    return "(lam a / (s^2 + lam))^2"


@alternative("squared_bias")
def lost_share() -> str:
    return r"a^2 \left(1 - \frac{s^2}{s^2 + n\lambda}\right)^2"


variance = "sigma**2 * s**2 / (s**2 + n * lam)**2"


@mistake("variance")
def factor_not_squared() -> str:
    """What does multiplying a random variable by a constant do to its variance?"""
    return "sigma^2 s / (s^2 + n lam)"


@mistake("variance")
def eigenvalue() -> str:
    """Is s a singular value of X, or an eigenvalue of XᵀX?"""
    return "sigma^2 s / (s + n lam)^2"


@alternative("variance")
def squared_deviation() -> str:
    return "(σ / (s + n λ/s))²"


best_penalty = "sigma**2 / (n * a**2)"


@mistake("best_penalty")
def penalty_of_a_sum() -> str:
    """Is the loss a sum or a mean? Follow the number of samples through your derivation."""
    return "sigma^2 / a^2"


@mistake("best_penalty")
def equal_terms() -> str:
    """The sum of two terms need not be least where they are equal. Where does its derivative vanish?"""
    return "sigma s / (n abs(a))"


@alternative("best_penalty")
def noise_to_signal() -> str:
    return r"\frac1n (\sigma / a)^2"


improvement_proof = model_solution(
    r"""Let $a_i = \langle v_i, w^* \rangle$, and let $w^*_\perp$ be the part of $w^*$ that is orthogonal to every
$v_i$. For every $\lambda \ge 0$, $w_\lambda$ lies in the span of the $v_i$. So Pythagoras, and the split of each mean
square into squared bias and variance, give

$$\mathbb E \|w_\lambda - w^*\|^2 = \|w^*_\perp\|^2 + \sum_{i=1}^r g_i(n\lambda), \qquad
g_i(t) = \frac{t^2 a_i^2 + \sigma^2 s_i^2}{(s_i^2 + t)^2}.$$

This holds at $\lambda = 0$ too, as $\langle v_i, w_0 \rangle = a_i + \langle u_i, \xi \rangle / s_i$ has mean $a_i$ and
variance $\sigma^2 / s_i^2$. The first term does not depend on $\lambda$. For $t \ge 0$,

$$g_i'(t) = \frac{2 s_i^2 (t a_i^2 - \sigma^2)}{(s_i^2 + t)^3}.$$

Put $\bar\lambda = \sigma^2 / (n \max_i a_i^2)$, or $\bar\lambda = 1$ if every $a_i$ is zero. It is positive because
$\sigma > 0$. Each $g_i'$ is negative on $[0, n\bar\lambda)$, so $g_i(n\lambda) < g_i(0)$ for
$0 < \lambda < \bar\lambda$. As $X \ne 0$, the sum has at least one term, and so the error is strictly smaller than at
$\lambda = 0$.""",
    rubric=[
        ("Splits the error into squared bias and variance along each singular direction", 1),
        ("Shows that the part of $w^*$ in the null space costs the same for every penalty, and for $w_0$", 1),
        ("Shows that the error along each direction, or their sum, has a negative derivative at zero", 1),
        ("Concludes a strict gain on one interval of penalties that serves all directions", 1),
    ],
)


def simulated_error(X: Matrix, w_star: Vector, noise: Matrix, lam: float) -> float:
    n, d = X.shape
    targets = X @ w_star + noise
    weights = solve(X.T @ X + n * lam * np.eye(d), X.T @ targets.T).T
    return float(np.mean(norm(weights - w_star, axis=1) ** 2))


@mistake(simulated_error)
def fits_a_sum(X: Matrix, w_star: Vector, noise: Matrix, lam: float) -> float:
    """Is the loss that you minimised a sum or a mean?"""
    return simulated_error(X, w_star, noise, lam / len(X))


@mistake(simulated_error)
def error_of_the_mean(X: Matrix, w_star: Vector, noise: Matrix, lam: float) -> float:
    """Did you average the errors of the fits, or take the error of their average?"""
    return simulated_error(X, w_star, noise.mean(axis=0, keepdims=True), lam)


@alternative(simulated_error)
def draw_by_draw(X: Matrix, w_star: Vector, noise: Matrix, lam: float) -> float:
    gram = X @ X.T + len(X) * lam * np.eye(len(X))
    return float(np.mean([norm(X.T @ solve(gram, X @ w_star + xi) - w_star) ** 2 for xi in noise]))


who_gains = "first"


@mistake("who_gains")
def weak_direction() -> str:
    """A penalty shrinks signal and noise alike. Along which directions does it shrink most?"""
    return "last"


@mistake("who_gains")
def same_length() -> str:
    """The two targets have the same variance. Do they have the same bias?"""
    return "both equally"
