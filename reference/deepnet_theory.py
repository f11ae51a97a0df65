"""Solutions to `deepnet_theory`."""

import numpy as np
from numpy.linalg import norm

from grader import Matrix, Vector, alternative, mistake, model_solution

signal = "(c / 2)**L"


@mistake("signal")
def linear_layers() -> str:
    """What share of the second moment of a symmetric variable passes through a ReLU?"""
    return "c^L"


@mistake("signal")
def one_layer() -> str:
    """That is what one layer does. What does the next one do to its result?"""
    return "c / 2"


@alternative("signal")
def by_logarithms() -> str:
    return "exp(L (ln(c) - ln(2)))"


kernel_diagonal = "(L + 1) * (c / 2)**L"


@mistake("kernel_diagonal")
def hidden_layers_alone() -> str:
    """Did you count the gradient in v?"""
    return "L (c/2)^L"


@mistake("kernel_diagonal")
def last_layer_alone() -> str:
    """The gradient in v gives that much. What do the matrices add?"""
    return "(c/2)^L"


@alternative("kernel_diagonal")
def layer_by_layer() -> str:
    return r"\sum_{l=0}^{L} (c/2)^l (c/2)^{L - l}"


shallow_kernel = "(sin(phi) + 2 * (pi - phi) * cos(phi)) / pi"


@mistake("shallow_kernel")
def fixed_features() -> str:
    """That is the kernel when only v is trained. What does the gradient in the first layer add?"""
    return "(sin(phi) + (pi - phi) cos(phi)) / pi"


@mistake("shallow_kernel")
def gates_alone() -> str:
    """The gradient in a row of the first layer is a multiple of the input. Where is the inner product of the inputs?"""
    return "(sin(phi) + (pi - phi) cos(phi) + pi - phi) / pi"


@alternative("shallow_kernel")
def two_terms() -> str:
    return r"2 (1 - \phi/\pi) \cos(\phi) + \frac{\sqrt{1 - \cos^2(\phi)}}{\pi}"


singular_kernel = ([[1, 0], [0, 1], [1, 1]], [[1, 1], [1, 2], [2, 1], [2, 2]])


@mistake("singular_kernel")
def different_gates() -> tuple[object, object]:
    """Your inputs open different sets of gates. How does the gradient depend on the input while no gate changes?"""
    return [[1, 0], [0, 1], [1, 1]], [[1, -2], [-2, 1], [2, -1], [1, 1]]


@mistake("singular_kernel")
def parallel_inputs() -> tuple[object, object]:
    """Two of your inputs lie on one line. Can three gradients be dependent when no two of them are?"""
    return [[1, 0], [2, 0], [1, 1]], [[1, 1], [1, 2], [2, 1], [2, 2]]


@alternative("singular_kernel")
def narrow_fan() -> tuple[object, object]:
    return [[-2, 1], [-2, 0], [-2, -1]], [[-1, 0], [-1, 0.5], [-3, 1], [-0.5, 0]]


displacement = "-J.T @ inv(J @ J.T) @ r_0"


@mistake("displacement")
def away_from_the_targets() -> str:
    """The residual is the output less the target. Does your displacement cancel it, or double it?"""
    return "J' inv(J J') r_0"


@mistake("displacement")
def first_velocity() -> str:
    """That is the velocity at the start. What must the outputs be at the end?"""
    return "-J' r_0"


@alternative("displacement")
def least_norm() -> str:
    return "-J^+ r_0"


path_length = "rho / sqrt(mu)"


@mistake("path_length")
def eigenvalue() -> str:
    """Is μ a bound on the singular values of J, or on their squares? Try one parameter and one sample."""
    return "rho / mu"


@mistake("path_length")
def loose_by_two() -> str:
    """Can any model attain that? Try one parameter and one sample."""
    return "2 rho / sqrt(mu)"


@alternative("path_length")
def one_root() -> str:
    return r"\sqrt{\rho^2 / \mu}"


decay_proof = model_solution(
    r"""By the chain rule, $r' = J \theta' = -K r$. So on $[0, T]$,

$$(\|r\|^2)' = -2 r^\top K r \le -2\mu \|r\|^2.$$

Hence $e^{2\mu t} \|r(t)\|^2$ does not increase, which gives $\|r(T)\| \le \rho e^{-\mu T}$.

The speed satisfies $\|\theta'\|^2 = \|J^\top r\|^2 = r^\top K r \ge \mu \|r\|^2$. So wherever $r \ne 0$,

$$-\|r\|' = \frac{r^\top K r}{\|r\|} = \|\theta'\| \, \frac{\|\theta'\|}{\|r\|} \ge \sqrt\mu \, \|\theta'\|.$$

If $r$ ever vanishes, it stays zero, because $\|r\|$ does not increase, and from then on $\theta' = 0$. Integrating up
to that time or to $T$, whichever is first, gives

$$\int_0^T \|\theta'(t)\| \, dt \le \frac{\|r(0)\| - \|r(T)\|}{\sqrt\mu} \le \frac{\rho}{\sqrt\mu}.$$""",
    rubric=[
        ("Derives $r' = -Kr$, and integrates the differential inequality for the residual", 1),
        ("Bounds the speed by the rate at which the residual falls, with no upper bound on $K$", 1),
        ("Integrates that to the bound on the length of the path", 1),
    ],
)

lazy_proof = model_solution(
    r"""Take $\beta = \sqrt\lambda / 2$ and $R = 4\rho / \sqrt\lambda$, and put $\mu = \lambda/4$.

**The kernel in the ball.** Let $\|\theta - \theta_0\| \le R$. For a unit vector $a \in \mathbb R^n$,

$$\|J(\theta)^\top a\| \ge \|J(\theta_0)^\top a\| - \|J(\theta) - J(\theta_0)\| \ge \sqrt\lambda - \beta = \sqrt\mu.$$

So $a^\top K(\theta) a \ge \mu$, and every eigenvalue of $K(\theta)$ is at least $\mu$.

**The flow stays in the ball.** Suppose that it does not. By continuity, there is a first time $T$ at which
$\|\theta(T) - \theta_0\| = R$. On $[0, T]$ the flow is in the ball, so `decay_proof` applies, and
$\|\theta(T) - \theta_0\| \le \int_0^T \|\theta'\| \, dt \le \rho / \sqrt\mu = R/2$. This is a contradiction.

**The residual.** So `decay_proof` applies for every $T$, and $\|r(t)\| \le \rho e^{-\lambda t/4}$ for all $t \ge 0$.

**The limit.** It also gives $\int_0^\infty \|\theta'\| \, dt \le R/2$. For $s \le t$, the distance
$\|\theta(t) - \theta(s)\|$ is at most $\int_s^\infty \|\theta'\|$, which tends to zero as $s \to \infty$. By Cauchy's
criterion, $\theta(t)$ has a limit $\theta_\infty$. As $F$ is continuous, $F(\theta_\infty) - y = \lim r(t) = 0$.""",
    rubric=[
        (r"Bounds the least eigenvalue of $K$ in a ball, with constants in $\lambda$ and $\rho$ alone", 1),
        ("Shows that the flow never leaves the ball, by a first exit time or another argument that is not circular", 1),
        ("Concludes that the residual falls exponentially for all time", 1),
        ("Shows that the parameters converge, and that their limit fits the data", 1),
    ],
)


def gradients(X: Matrix, y: Vector, W: Matrix, v: Vector) -> tuple[Matrix, Vector]:
    """Return the gradients of half the squared residual, in W and in v."""
    scale = np.sqrt(2 / len(v))
    hidden = scale * np.maximum(X @ W.T, 0)
    residual = hidden @ v - y
    return scale * (np.outer(residual, v) * (hidden > 0)).T @ X, hidden.T @ residual


def distance_moved(X: Matrix, y: Vector, W: Matrix, v: Vector, step: float, steps: int) -> float:
    start = np.append(W, v)
    for _ in range(steps):
        in_W, in_v = gradients(X, y, W, v)
        W, v = W - step * in_W, v - step * in_v
    return float(norm(np.append(W, v) - start))


@mistake(distance_moved)
def mean_loss(X: Matrix, y: Vector, W: Matrix, v: Vector, step: float, steps: int) -> float:
    """Look at the update again: is there a 1/n in it?"""
    return distance_moved(X, y, W, v, step / len(y), steps)


@mistake(distance_moved)
def one_layer_after_the_other(X: Matrix, y: Vector, W: Matrix, v: Vector, step: float, steps: int) -> float:
    """Are both gradients taken at the same parameters, before either layer changes?"""
    start = np.append(W, v)
    for _ in range(steps):
        v = v - step * gradients(X, y, W, v)[1]
        W = W - step * gradients(X, y, W, v)[0]
    return float(norm(np.append(W, v) - start))


@mistake(distance_moved)
def open_at_zero(X: Matrix, y: Vector, W: Matrix, v: Vector, step: float, steps: int) -> float:
    """What is the derivative of the ReLU at 0? Try a row of W that is zero."""
    start, scale = np.append(W, v), np.sqrt(2 / len(v))
    for _ in range(steps):
        scores = X @ W.T
        residual = scale * np.maximum(scores, 0) @ v - y
        in_W = scale * (np.outer(residual, v) * (scores >= 0)).T @ X
        W, v = W - step * in_W, v - step * gradients(X, y, W, v)[1]
    return float(norm(np.append(W, v) - start))


@alternative(distance_moved)
def by_the_jacobian(X: Matrix, y: Vector, W: Matrix, v: Vector, step: float, steps: int) -> float:
    start = theta = np.column_stack([W, v])
    for _ in range(steps):
        scores = X @ theta[:, :-1].T
        gates = np.sqrt(2 / len(v)) * (scores > 0)
        J = np.dstack([(gates * theta[:, -1])[:, :, None] * X[:, None], gates * scores])
        theta = theta - step * np.tensordot(gates * scores @ theta[:, -1] - y, J, axes=1)
    return float(norm(theta - start))


one_weight = "halves"


@mistake("one_weight")
def whole_distance() -> str:
    """The plot shows the distance over all the parameters together. Among how many is it shared?"""
    return "stays"


@mistake("one_weight")
def shared_linearly() -> str:
    """Which add up to a Euclidean distance: the changes themselves, or their squares?"""
    return "quarters"
