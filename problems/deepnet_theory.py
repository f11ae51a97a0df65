r"""Deep networks and the tangent kernel, by hand.

A model has parameters $\theta \in \mathbb R^p$. On $n$ fixed inputs with targets $y$, its outputs are
$F(\theta) \in \mathbb R^n$, and its residual is $r = F(\theta) - y$. The Jacobian $J(\theta)$ of $F$ has shape
$(n, p)$. The tangent kernel is $k(x, x') = \langle \nabla_\theta f(x), \nabla_\theta f(x') \rangle$, where $f(x)$ is
the output at $x$. Its matrix on the inputs is $K(\theta) = J(\theta) J(\theta)^\top$. Gradient flow on
$\frac12 \|r\|^2$ is $\theta'(t) = -J(\theta(t))^\top r(t)$, from $\theta(0) = \theta_0$. You may use that it exists for
all $t \ge 0$ if $F$ is twice continuously differentiable. Norms are Euclidean for vectors, and spectral for matrices.

**Theorem.** A model that is nearly linear about its start fits its data, however many parameters it has. For all
$\lambda > 0$ and $\rho > 0$ there are $R > 0$ and $\beta > 0$, which depend on nothing else, with this property.
Suppose that $F$ is twice continuously differentiable, that every eigenvalue of $K(\theta_0)$ is at least $\lambda$,
that $\|r(0)\| \le \rho$, and that $\|J(\theta) - J(\theta_0)\| \le \beta$ whenever $\|\theta - \theta_0\| \le R$. Then
the flow stays within $R$ of $\theta_0$, $\|r(t)\|$ falls exponentially, and $\theta(t)$ tends to a point where $F = y$.

**The network.** It has $L \ge 1$ hidden layers of width $m$, a gain $c > 0$ and no biases:

$$h_0 = x, \qquad h_l = \sqrt{c/m} \, \operatorname{relu}(W_l h_{l-1}), \qquad f(x) = \langle v, h_L \rangle.$$

The matrix $W_1$ has shape $(m, d)$, and the others $(m, m)$. The parameters are all the entries of $W_1, \dots, W_L$
and $v$. Take the derivative of $\operatorname{relu}(a) = \max(a, 0)$ to be 0 at 0. This network is not smooth enough
for the theorem, but its kernel has a closed form, and an experiment can test whether it behaves in the same way.
"""

from itertools import combinations
from typing import Any, Literal

import numpy as np
from numpy.linalg import norm, svd

from grader import Answer, Case, Matrix, Rng, Vector, exercise, formula, problem, value, written

SHAPE = {"c": (0.1, 10), "L": range(1, 30), "m": range(1, 1000)}


@formula(points=1, symbols=SHAPE)
def signal() -> str:
    r"""Find $\mathbb E \|h_L\|^2$."""


@formula(points=2, symbols=SHAPE)
def kernel_diagonal() -> str:
    r"""Find $\mathbb E \, k(x, x)$. You may use that, in this expectation, each ReLU acts as a gate that is open with
    probability $1/2$, independently of the weights and of the other gates.
    """


@formula(points=2, symbols={"phi": (0, np.pi), "m": range(1, 1000)})
def shallow_kernel() -> str:
    r"""Let $L = 1$ and $c = 2$. Find $\mathbb E \, k(x, x')$ for unit vectors at an angle $\phi \in [0, \pi]$. Both
    $W_1$ and $v$ contribute. It helps to use polar coordinates in the plane of $x$ and $x'$.
    """


@value()
def singular_kernel() -> tuple[Matrix, Matrix]:
    r"""More parameters than samples do not make $K$ invertible. Let $L = 1$, $c = 2$, $d = 2$, $m = 4$ and
    $v = (1, 1, 1, 1)$, so that there are 12 parameters. Give a pair `(X, W)`, with three inputs as the rows of `X` and
    $W_1$ = `W`, for which the least eigenvalue of $K$ is at most $10^{-8}$.

    The cheap ways are barred. Every row of `X` and of `W` must have a length from 0.5 to 5. The cosine of the angle
    between any two inputs must be at most 0.99 in absolute value. Every entry of $X W^\top$ must be at least 0.1 in
    absolute value, and each row and each column of $X W^\top$ must have a positive entry.
    """


def outputs(X: Matrix, parameters: Vector) -> Vector:
    """Run the network of `singular_kernel`. The parameters are the rows of W, and then v."""
    return np.sqrt(2 / 4) * np.maximum(X @ parameters[:8].reshape(4, 2).T, 0) @ parameters[8:]


@singular_kernel.check(points=2)
def loses_rank(got: tuple[Matrix, Matrix]) -> None:
    """The kernel is singular, although no input is repeated or ignored and no unit is dead."""
    X, W = got
    assert X.shape == (3, 2) and W.shape == (4, 2), "X must have shape (3, 2), and W must have shape (4, 2)."
    lengths = norm(np.vstack([X, W]), axis=1).round(6)
    assert lengths.min() >= 0.5 and lengths.max() <= 5, "Every row must have a length from 0.5 to 5."
    cosine = max(abs(a @ b) / (norm(a) * norm(b)) for a, b in combinations(X, 2))
    assert round(cosine, 6) <= 0.99, "Two of the inputs are too nearly on one line."
    scores = (X @ W.T).round(6)
    assert np.abs(scores).min() >= 0.1, "An entry of X Wᵀ is within 0.1 of zero."
    assert scores.max(axis=1).min() > 0, "One of the inputs activates no unit."
    assert scores.max(axis=0).min() > 0, "One of the units is active on no input."
    # These steps cross no kink, so the differences are exact.
    start, step = np.append(W, np.ones(4)), 0.01
    slopes = [(outputs(X, start + step * axis) - outputs(X, start)) / step for axis in np.eye(12)]
    least = svd(slopes, compute_uv=False)[-1] ** 2
    assert least <= 1e-8, f"The least eigenvalue of K is {least:.3g}."


start = exercise(
    "The kernel at the start",
    r"""In the formulas, inputs are unit vectors, and expectations are over parameters that are independent and standard
    normal. Each answer must be exact at every width.""",
    parts=[signal, kernel_diagonal, shallow_kernel, singular_kernel],
)


@formula(points=1, symbols={"J": formula.matrix("n", "p"), "r_0": formula.vector("n")}, where=["n <= p"])
def displacement() -> str:
    r"""Let $F$ be affine, so that $J$ is constant, and let the rows of $J$ be linearly independent. Find the limit of
    $\theta(t) - \theta_0$ as $t \to \infty$, from $J$ and $r_0 = r(0)$.
    """


@formula(points=2, symbols={"mu": (0.01, 10), "rho": (0.01, 10)})
def path_length() -> str:
    r"""Suppose that $\|r(0)\| = \rho$, and that every eigenvalue of $K(\theta(t))$ is at least $\mu > 0$ at all times.
    Find the largest value that $\int_0^\infty \|\theta'(t)\| \, dt$ can have, over all such models.
    """


@written(points=3)
def decay_proof() -> str:
    r"""Suppose that $\|r(0)\| \le \rho$, and that every eigenvalue of $K(\theta(t))$ is at least $\mu > 0$ for
    $0 \le t \le T$. Prove that $\|r(T)\| \le \rho e^{-\mu T}$, and that $\int_0^T \|\theta'(t)\| \, dt$ is at most your
    answer to `path_length`. Do not assume that $J$ is constant.
    """


@written(points=4)
def lazy_proof() -> str:
    r"""Prove the theorem, giving your $R$ and $\beta$. You may use the claims of `decay_proof`."""


training = exercise(
    "Training stays near the start",
    r"""Here $F$ is any twice continuously differentiable model. While its kernel has no small eigenvalue, the residual
    falls so fast that the parameters have no time to go far.""",
    parts=[displacement, path_length, decay_proof, lazy_proof],
)


def networks(rng: Rng, size: int) -> Case:
    """The networks have from one unit to forty, and the runs have from no steps to 150. Wide ones have a zero row."""
    n, d = size + 2, 2 + size % 3
    m, steps = ((5, 1), (1, 3), (7, 0), (2, 6), (12, 20), (40, 150))[size % 6 - 1]
    X = rng.normal(size=(n, d))
    X /= norm(X, axis=1, keepdims=True)
    W, v = rng.normal(size=(m, d)), rng.normal(size=m)
    if m > 10:
        W[0], v[0] = 0, 2
    return dict(X=X, y=2 * rng.normal(size=n), W=W, v=v, step=rng.uniform(0.1, 0.2) / n, steps=steps)


@problem(points=2, inputs=networks)
def distance_moved(X: Matrix, y: Vector, W: Matrix, v: Vector, step: float, steps: int) -> float:
    r"""Start from $W_1$ = `W`, of shape $(m, d)$, and `v`, of shape $(m,)$. Make `steps` $\ge 0$ updates
    $\theta \leftarrow \theta - \text{step} \cdot J^\top r$, each of which changes both layers at once. The inputs are
    the rows of `X`. Return $\|\theta - \theta_0\|$, over all the parameters together. A row of `W` may be zero.
    """


@distance_moved.plot
def distances(ax: Any, distance_moved: Answer, rng: Rng) -> None:
    """The distance moved in fitting four points, averaged over five standard normal starts at each width."""
    X, y = np.eye(4), np.array([3.0, -3, 3, -3])
    widths = [16, 64, 256, 1024]
    runs = [
        [distance_moved(X, y, rng.normal(size=(m, 4)), rng.normal(size=m), 0.1, 100) for _ in range(5)] for m in widths
    ]
    ax.semilogx(widths, np.mean(runs, axis=1), "o-", label="your distance")
    ax.axhline(0, color="gray", ls=":")
    ax.set(xlabel="width $m$", ylabel=r"$\|\theta - \theta_0\|$")
    ax.legend()


@value(points=1)
def one_weight() -> Literal["doubles", "stays", "halves", "quarters"]:
    r"""The plot of `distance_moved` trains wider and wider networks until they fit the same four points. When a large
    width is multiplied by four, what happens to the root mean square of the changes in the individual parameters?
    """


experiment = exercise(
    "Wide networks are lazy",
    r"""Use the network of the introduction, with $L = 1$ and $c = 2$.
    `grader check --report report.html` draws the plot.""",
    parts=[distance_moved, one_weight],
)
