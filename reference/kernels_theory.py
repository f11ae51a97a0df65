"""Solutions to `kernels_theory`."""

import numpy as np

from grader import Matrix, Vector, alternative, mistake, model_solution

gaussian_feature = "exp(-x**2/(2*sigma**2)) * (x/sigma)**j / sqrt(factorial(j))"


@mistake("gaussian_feature")
def factorial_not_shared() -> str:
    """Each term of the series is a product of two features. How much of its coefficient goes to each?"""
    return "exp(-x**2/(2*sigma**2)) * (x/sigma)**j / j!"


@mistake("gaussian_feature")
def bandwidth_not_shared() -> str:
    """Multiply your feature at x by that at z. Which power of σ comes out?"""
    return "exp(-x**2/(2*sigma**2)) * (x/sigma**2)**j / sqrt(j!)"


@alternative("gaussian_feature")
def under_one_root() -> str:
    return r"x^j \sqrt{\frac{e^{-x^2/\sigma^2}}{\sigma^{2j} \Gamma(j+1)}}"


root_is_no_kernel = np.array([[1, 0.7, 0], [0.7, 1, 0.7], [0, 0.7, 1]])


@mistake("root_is_no_kernel")
def two_points() -> Matrix:
    """With two rows, the determinant of the root has the sign of the matrix's own. Try more."""
    return np.array([[1, 0.7], [0.7, 1]])


@mistake("root_is_no_kernel")
def never_a_kernel() -> Matrix:
    """The matrix itself must be positive semidefinite. How large can the entries beside the diagonal be?"""
    return np.array([[1.0, 1, 0], [1, 1, 1], [0, 1, 1]])


@alternative("root_is_no_kernel")
def singular_and_tiny() -> Matrix:
    return 1e-200 * np.array([[1.0, 1, 0], [1, 2, 1], [0, 1, 1]])


coefficients = "inv(K + n*lam*I) @ y"


@mistake("coefficients")
def summed_loss() -> str:
    """Is the loss that you minimised a sum or a mean?"""
    return "inv(K + lam*I) @ y"


@mistake("coefficients")
def euclidean_penalty() -> str:
    """Is the norm of the function the Euclidean norm of its coefficients?"""
    return "inv(K @ K + n*lam*I) @ K @ y"


@alternative("coefficients")
def from_the_normal_equations() -> str:
    return r"(K^2/n + \lambda K)^{-1} K y / n"


least_objective = "lam * y @ inv(K + n*lam*I) @ y"


@mistake("least_objective")
def loss_alone() -> str:
    """The objective has two terms. Did you add both?"""
    return "n * lam**2 * norm(inv(K + n*lam*I) @ y)**2"


@mistake("least_objective")
def summed_objective() -> str:
    """What should the value tend to as λ grows and the minimiser shrinks to zero?"""
    return "n * lam * y' inv(K + n*lam*I) y"


@alternative("least_objective")
def from_the_fitted_values() -> str:
    return r"(y^T y - y^T K (K + n \lambda I)^{-1} y) / n"


opposite_labels = "2*(1 - r)/(1 - r + 2*lam)**2"


@mistake("opposite_labels")
def norm_of_the_coefficients() -> str:
    """Are the two functions that span V orthonormal?"""
    return "2/(1 - r + 2*lam)**2"


@mistake("opposite_labels")
def penalty_of_a_sum() -> str:
    """Is the loss a sum or a mean over the two points?"""
    return "2*(1 - r)/(1 - r + lam)**2"


@alternative("opposite_labels")
def in_halves() -> str:
    return r"\frac{(1-r)/2}{(\lambda + (1-r)/2)^2}"


representer = model_solution(
    r"""The space $V$ has finite dimension, so it is closed, and every $f \in H$ is $g + h$ with $g \in V$ and
    $h \perp V$.

    By the reproducing property, $h(x_i) = \langle h, k(x_i, \cdot) \rangle = 0$. So $f$ and $g$ agree at every $x_i$,
    and have the same loss.

    By Pythagoras, $\|f\|^2 = \|g\|^2 + \|h\|^2$, so $J(f) = J(g) + \lambda \|h\|^2$. As $\lambda > 0$, we have
    $J(f) > J(g)$ unless $h = 0$. So the minimisers over $H$ are exactly the minimisers over $V$.

    Each value $f(x_i) = \langle f, k(x_i, \cdot) \rangle$ is linear and continuous in $f$, so $J$ is continuous. Also
    $J(f) \ge \lambda \|f\|^2$, so the set of $f \in V$ with $J(f) \le J(0)$ is closed and bounded. It holds 0, and is
    compact because $V$ has finite dimension. So $J$ attains its minimum over $V$. The loss is convex in $f$ and
    $\lambda \|f\|^2$ is strictly convex, so $J$ is strictly convex, and the minimiser is unique. (Its coefficients are
    not unique if $K$ is singular.)

    A direct proof earns full marks too. The matrix $K + n\lambda I$ is invertible even if $K$ is not. Let
    $c = (K + n\lambda I)^{-1} y$ and $g = \sum_i c_i k(x_i, \cdot)$, so that $g(x_i) - y_i = -n\lambda c_i$. For every
    $h \in H$, the terms of $J(g + h)$ that are linear in $h$ cancel by the reproducing property, which leaves
    $J(g + h) = J(g) + \frac1n \sum_i h(x_i)^2 + \lambda \|h\|^2$.
    """,
    rubric=[
        ("Splits a function into its parts in the span and orthogonal to it", 1),
        ("Shows by the reproducing property that the orthogonal part leaves the loss unchanged", 1),
        ("Uses Pythagoras and the positive penalty to make the orthogonal part vanish", 1),
        ("Proves that the minimising function exists and is unique, without inverting K", 1),
    ],
)

squared_distance = "a - v @ inv(K) @ v"


@mistake("squared_distance")
def as_if_orthonormal() -> str:
    """Are the functions that span V orthonormal?"""
    return "a - v' v"


@mistake("squared_distance")
def length_of_the_projection() -> str:
    """What should the distance be when x is one of the data points?"""
    return "v' inv(K) v"


@alternative("squared_distance")
def by_a_trace() -> str:
    return "a - tr(K^{-1} v v^T)"


optimal_recovery = model_solution(
    r"""Let $u$ be the part of $k(x, \cdot)$ that is orthogonal to $V$, so that $\|u\| = P(x)$. Every $h \perp V$ has
    $h(x) = \langle h, k(x, \cdot) \rangle = \langle h, u \rangle$.

    The function $f - s$ vanishes at each $x_i$, so by the reproducing property it is orthogonal to $V$. Since
    $s \in V$, Pythagoras gives $\|f - s\| \le \|f\| \le 1$. By the Cauchy-Schwarz inequality,
    $$|f(x) - s(x)| = |\langle f - s, u \rangle| \le \|f - s\| \|u\| \le P(x).$$

    If $P(x) = 0$, the second claim is trivial. Otherwise consider $f_\pm = \pm u / \|u\|$. Both have norm 1, and both
    are orthogonal to $V$, so both give the data $y = 0$. A rule therefore predicts the same number for the two. But
    $f_\pm(x) = \pm \langle u, u \rangle / \|u\| = \pm P(x)$, and no number is nearer than $P(x)$ to both.
    """,
    rubric=[
        ("Shows that the error is orthogonal to the span, and has norm at most 1", 1),
        ("Bounds its value at x by the reproducing property and Cauchy-Schwarz", 1),
        ("Gives two functions of the unit ball with the same data, whose values at x are 2P(x) apart", 1),
    ],
)


def _laplace(a: Vector, b: Vector, sigma: float) -> Matrix:
    return np.exp(-np.abs(a[:, None] - b) / sigma)


def interpolate(x: Vector, y: Vector, t: Vector, sigma: float) -> Vector:
    return _laplace(t, x, sigma) @ np.linalg.solve(_laplace(x, x, sigma), y)


@mistake(interpolate)
def targets_as_coefficients(x: Vector, y: Vector, t: Vector, sigma: float) -> Vector:
    """Does your function pass through the data? The bumps overlap."""
    return _laplace(t, x, sigma) @ y


@mistake(interpolate)
def doubled_bandwidth(x: Vector, y: Vector, t: Vector, sigma: float) -> Vector:
    """Compare your exponent with the statement's. Is there a 2 in this kernel?"""
    return interpolate(x, y, t, 2 * sigma)


@alternative(interpolate)
def by_cardinal_functions(x: Vector, y: Vector, t: Vector, sigma: float) -> Vector:
    return y @ np.linalg.lstsq(_laplace(x, x, sigma), _laplace(x, t, sigma), rcond=None)[0]


wide_limit = "piecewise linear"


@mistake("wide_limit")
def as_the_kernel_does() -> str:
    """The kernel tends to a constant, but can a constant pass through the data?"""
    return "constant"


@mistake("wide_limit")
def as_for_a_gaussian() -> str:
    """That is the limit for the Gaussian kernel. Is the Laplace kernel smooth at zero?"""
    return "polynomial"
