"""Solutions to `double_descent_theory`."""

import numpy as np

from grader import Matrix, Vector, alternative, mistake, model_solution

risk_given_inputs = "norm(w - pinv(X) @ X @ w)**2 + sigma**2 * trace(pinv(X).T @ pinv(X))"


@mistake("risk_given_inputs")
def no_bias() -> str:
    """Without any noise, does the fit always recover w?"""
    return "sigma**2 * tr(pinv(X)' pinv(X))"


@mistake("risk_given_inputs")
def error_of_the_predictions() -> str:
    """Is the error measured on the fitted values, or on the weights?"""
    return "norm(w - pinv(X) @ X @ w)**2 + sigma**2 * k"


@alternative("risk_given_inputs")
def by_the_gram_matrix() -> str:
    return r"w^T (I - X^+ X) w + \sigma^2 tr((X^T X)^+)"


@alternative("risk_given_inputs")
def with_the_rank() -> str:
    return "norm(w - X^+ X w)^2 + sigma^2 * (tr(inv(X' X + I - X^+ X)) - (d - k))"


harmful_example = np.array([[1, 0], [1, 0.1]]), np.array([1.0, 0])


@mistake("harmful_example")
def a_fresh_direction() -> tuple[Matrix, Vector]:
    """A row in a fresh direction adds little variance. Which singular values magnify the noise?"""
    return np.eye(2), np.array([1.0, 0])


@mistake("harmful_example")
def a_repeated_row() -> tuple[Matrix, Vector]:
    """An exact copy of a row only averages its noise. What would a near copy do?"""
    return np.array([[1.0, 0], [1, 0]]), np.array([1.0, 0])


@alternative("harmful_example")
def a_short_row() -> tuple[Matrix, Vector]:
    return np.array([[1000, 0, 0], [0, 0.001, 0]]), np.zeros(3)


inverse_trace = "k/(m - k - 1)"


@mistake("inverse_trace")
def one_entry() -> str:
    """How many entries does the trace add up?"""
    return "1/(m - k - 1)"


@mistake("inverse_trace")
def span_of_all_columns() -> str:
    """What is the dimension of the span of the other columns?"""
    return "k/(m - k - 2)"


@alternative("inverse_trace")
def as_an_excess() -> str:
    return r"\frac{m-1}{m-k-1} - 1"


random_projection = model_solution(
    r"""The expectation is $(1 - n/p) \|u\|^2$.

    The matrix $P = G^+ G$ is the orthogonal projection onto the row space of $G$. So
    $\|u - Pu\|^2 = \|u\|^2 - \|Pu\|^2$, and $\sum_j \|P e_j\|^2$, which is the trace of $P$, is $n$ almost surely.

    For a fixed orthogonal matrix $Q$, the rows of $GQ$ are again independent and $N(0, I)$, so $GQ$ has the
    distribution of $G$. The projection onto its row space is $Q^\top P Q$. Hence
    $\mathbb E \|Pv\|^2 = \mathbb E \|Q^\top P Q v\|^2 = \mathbb E \|PQv\|^2$. Any unit vector can be carried to any
    other by some $Q$, so $\mathbb E \|Pv\|^2$ is the same number $c$ for all unit vectors $v$.

    Summing over the $p$ basis vectors gives $pc = n$. So $\mathbb E \|Pu\|^2 = (n/p) \|u\|^2$, and the claim follows.
    """,
    rubric=[
        ("Identifies the orthogonal projection onto the row space, and uses Pythagoras", 1),
        ("Shows by a symmetry of the Gaussian matrix that no direction is preferred", 1),
        ("Finds the constant from the rank, and gives the right expectation", 1),
    ],
)

small_models = "r**2*(1 - p/d) + (r**2*(1 - p/d) + sigma**2) * p/(n - p - 1)"


@mistake("small_models")
def left_out_features_add_no_noise() -> str:
    """The features that are left out still affect y. What do they do to the fitted weights?"""
    return "r**2*(1 - p/d) + sigma**2 * p/(n - p - 1)"


@mistake("small_models")
def fitted_weights_only() -> str:
    """What should the risk be at p = 0, where every weight is set to zero?"""
    return "(r**2*(1 - p/d) + sigma**2) * p/(n - p - 1)"


@alternative("small_models")
def as_one_fraction() -> str:
    return r"\frac{(n-1) r^2 (d-p)/d + p \sigma^2}{n-p-1}"


large_models = "r**2*(1 - n/d) + (r**2*(1 - p/d) + sigma**2) * n/(p - n - 1)"


@mistake("large_models")
def as_if_nothing_were_left_out() -> str:
    """That is right at p = d. How much of w can a smaller model see, and what does the rest do?"""
    return "r**2*(1 - n/p) + sigma**2 * n/(p - n - 1)"


@mistake("large_models")
def row_space_forgotten() -> str:
    """With more weights than examples, does the fit recover the first p weights even without noise?"""
    return "r**2*(1 - p/d) + (r**2*(1 - p/d) + sigma**2) * n/(p - n - 1)"


@alternative("large_models")
def in_three_terms() -> str:
    return r"\frac{r^2 (p-n)}{d} + \frac{r^2 (d-p)(p-1)}{d (p-n-1)} + \frac{n \sigma^2}{p-n-1}"


critical_noise = "r**2*(d - n - 1)/d"


@mistake("critical_noise")
def for_large_samples() -> str:
    """That is the limit for large n and d. Use the exact expectation of the trace."""
    return "r**2*(d - n)/d"


@mistake("critical_noise")
def the_deviation() -> str:
    """Is the variance wanted, or the standard deviation?"""
    return "r*sqrt((d - n - 1)/d)"


@alternative("critical_noise")
def as_a_shortfall() -> str:
    return r"r^2 - \frac{(n+1) r^2}{d}"


two_slopes = model_solution(
    r"""Let $A$ hold the first $p$ columns of $X$, and $u$ the first $p$ weights. Then $\|u\|^2 = r^2 p/d$, and the
    other weights have the squared norm $s = r^2 (1 - p/d)$. We have $y = Au + \zeta$, where $\zeta$ is the noise plus
    the contribution of the other columns. It is independent of $A$, and its entries are independent and
    $N(0, s + \sigma^2)$. The weights that are set to zero add $s$ to the risk. So by `risk_given_inputs`,
    $$R(p) = s + \mathbb E \|u - A^+ A u\|^2 + (s + \sigma^2)\, \mathbb E \|A^+\|_F^2.$$

    For $1 \le p \le n - 2$, the columns of $A$ are linearly independent almost surely. So $A^+ A = I$, and
    $\|A^+\|_F^2$ is the trace of $(A^\top A)^{-1}$, whose mean is $p/(n - p - 1)$ by `inverse_trace`. Hence
    $$R(p) = s + (s + \sigma^2) \frac{p}{n - p - 1} = \frac{r^2 (n - 1)}{d} \cdot \frac{d - p}{n - 1 - p} +
    \frac{\sigma^2 p}{n - 1 - p},$$
    which also gives the right value $r^2$ at $p = 0$. For $p \ge n + 2$, `random_projection` makes the middle term
    $(1 - n/p) r^2 p/d = r^2 (p - n)/d$. Now $\|A^+\|_F^2$ is the trace of $(A A^\top)^{-1}$, whose mean is
    $n/(p - n - 1)$ by `inverse_trace` for $A^\top$. Hence
    $$R(p) = r^2 \Big(1 - \frac nd\Big) + (s + \sigma^2) \frac{n}{p - n - 1}.$$

    In the first formula, $(d - p)/(n - 1 - p) = 1 + (d - n + 1)/(n - 1 - p)$ rises strictly with $p$, since
    $d > n - 1$, and the term with $\sigma^2$ does not fall. In the second, $s + \sigma^2$ and $n/(p - n - 1)$ both fall
    strictly as $p$ grows, and both are positive for $p < d$. So their product falls strictly.

    The best model with $p \le n - 2$ is therefore $p = 0$, with the risk $r^2$. The largest has
    $R(d) = r^2 (1 - n/d) + \sigma^2 n/(d - n - 1)$. This is less than $r^2$ exactly when
    $\sigma^2 < r^2 (d - n - 1)/d$, and that bound is positive. The largest model fits its data exactly, because $X$ has
    rank $n$ almost surely.
    """,
    rubric=[
        ("Treats the features that are left out as independent noise, and splits the risk into three terms", 1),
        ("Takes the expectations on both sides of the peak, to reach the two formulas", 1),
        ("Proves that the first rises and the second falls", 1),
        ("Compares the largest model with the best small one", 1),
    ],
)


def _fits(X: Matrix, y: Vector) -> Matrix:
    return np.array([np.linalg.pinv(X[:m]) @ y[:m] for m in range(1, len(X) + 1)])


def learning_curve(X: Matrix, y: Vector, w: Vector) -> Vector:
    return np.square(_fits(X, y) - w).sum(axis=1)


@mistake(learning_curve)
def distances(X: Matrix, y: Vector, w: Vector) -> Vector:
    """Is the excess risk a distance, or its square?"""
    return np.sqrt(learning_curve(X, y, w))


@mistake(learning_curve)
def errors_on_the_sample(X: Matrix, y: Vector, w: Vector) -> Vector:
    """The risk is an expectation over a new point. Do you need the rows of X to measure it?"""
    return np.square((_fits(X, y) - w) @ X.T).mean(axis=1)


@mistake(learning_curve)
def drops_small_singular_values(X: Matrix, y: Vector, w: Vector) -> Vector:
    """Your peak is too low when the matrix is nearly singular. Does your fit use even the least singular value?"""
    fits = [np.linalg.lstsq(X[: m + 1], y[: m + 1], rcond=1e-3)[0] for m in range(len(X))]
    return np.square(np.array(fits) - w).sum(axis=1)


@alternative(learning_curve)
def by_least_squares(X: Matrix, y: Vector, w: Vector) -> Vector:
    errors = [np.linalg.lstsq(X[: m + 1], y[: m + 1], rcond=None)[0] - w for m in range(len(X))]
    return np.array([error @ error for error in errors])


without_noise = "disappears"


@mistake("without_noise")
def as_for_left_out_features() -> str:
    """R(p) keeps its peak because of the features that are left out. Are any left out here?"""
    return "is lower but remains"


@mistake("without_noise")
def blames_the_conditioning() -> str:
    """A nearly singular matrix magnifies errors in y. What errors are left to magnify?"""
    return "stays as high"
