"""Solutions to `optimization`."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from numpy.linalg import norm, solve, svd

from grader import Matrix, Vector, alternative, mistake

Value = Callable[[Vector], float]
Gradient = Callable[[Vector], Vector]
Hessian = Callable[[Vector], Matrix]

ROUNDING = 1e-2
"""Below every true singular value, relative to the largest, and above the noise of float32 even under a root."""


def convex_envelope(x: Vector, y: Vector) -> Vector:
    pairs = map(list, combinations(range(len(x)), 2))
    return np.min([np.interp(x, x[ends], y[ends], left=np.inf, right=np.inf) for ends in pairs], axis=0)


@mistake(convex_envelope)
def even_spacing(x: Vector, y: Vector) -> Vector:
    """A chord is straight as a function of x, not of the index. Are the points evenly spaced?"""
    return convex_envelope(np.arange(len(x)), y)


@mistake(convex_envelope)
def neighbours_only(x: Vector, y: Vector) -> Vector:
    """Can a point lie below the chord between its two neighbours, and still above a longer one?"""
    chords = y[:-2] + (y[2:] - y[:-2]) * (x[1:-1] - x[:-2]) / (x[2:] - x[:-2])
    return np.minimum(y, np.pad(chords, 1, constant_values=np.inf))


@mistake(convex_envelope)
def upper_hull(x: Vector, y: Vector) -> Vector:
    """Should the envelope pass above the points or below them?"""
    return -convex_envelope(x, -y)


@mistake(convex_envelope)
def needs_an_area(x: Vector, y: Vector) -> Vector:
    """What does your method do when all the points lie on one line?"""
    if len(x) > 2 and np.ptp(np.diff(y) / np.diff(x)) == 0:
        raise ValueError("The hull is flat.")
    return convex_envelope(x, y)


@mistake(convex_envelope)
def convex_by_its_rises(x: Vector, y: Vector) -> Vector:
    """On an uneven grid, can each rise be larger than the last while the slope falls?"""
    return y if (np.diff(y, 2) >= 0).all() else convex_envelope(x, y)


@alternative(convex_envelope)
def by_conjugating_twice(x: Vector, y: Vector) -> Vector:
    i, j = np.triu_indices(len(x), 1)
    lines = np.outer((y[j] - y[i]) / (x[j] - x[i]), x)
    return (lines - (lines - y).max(axis=1, keepdims=True)).max(axis=0)


def subgradient_descent(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    return gradient_descent(grad, w0, G * steps**0.5 / R, steps - 1).mean(axis=0)


@mistake(subgradient_descent)
def last_iterate(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    """A step along a subgradient can go uphill. Which point does the guarantee speak of?"""
    return gradient_descent(grad, w0, G * steps**0.5 / R, steps)[-1]


@mistake(subgradient_descent)
def shifted_average(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    """Which iterates belong in the average? Try steps = 1."""
    return gradient_descent(grad, w0, G * steps**0.5 / R, steps)[1:].mean(axis=0)


@mistake(subgradient_descent)
def shrinking_steps(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    """Does the step size here depend on the current step, or on how many there will be?"""
    path = [w0]
    for t in range(1, steps):
        path.append(path[-1] - R / (G * t**0.5) * grad(path[-1]))
    return np.mean(path, axis=0)


@mistake(subgradient_descent)
def projects(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    """R only sets the step size. May an iterate lie farther than R from the start?"""
    path = [w0]
    for _ in range(steps - 1):
        away = path[-1] - R / (G * steps**0.5) * grad(path[-1]) - w0
        path.append(w0 + away * R / max(R, float(norm(away))))
    return np.mean(path, axis=0)


@mistake(subgradient_descent)
def stops_at_a_minimum(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    """Once the subgradient is zero, the iterates stay where they are. Do they all still count in your average?"""
    path = [w0]
    while len(path) < steps and (g := grad(path[-1])).any():
        path.append(path[-1] - R / (G * steps**0.5) * g)
    return np.mean(path, axis=0)


@alternative(subgradient_descent)
def by_weighting_subgradients(grad: Gradient, w0: Vector, G: float, R: float, steps: int) -> Vector:
    moves = np.zeros((steps, len(w0)))
    for t in range(steps):
        moves[t] = R / (G * steps**0.5) * grad(w0 - moves.sum(axis=0))
    return w0 - np.arange(steps)[::-1] @ moves / steps


def gradient_descent(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    path = [w0]
    for _ in range(steps):
        path.append(path[-1] - grad(path[-1]) / L)
    return np.array(path)


@mistake(gradient_descent)
def one_array_for_all(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """All your rows are equal. Does `w -= ...` make a new array, or change one that is already in your list?"""
    return np.tile(gradient_descent(grad, w0, L, steps)[-1], (steps + 1, 1))


@mistake(gradient_descent)
def leaves_out_the_start(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """How many points does a path of T steps have, and which comes first?"""
    return gradient_descent(grad, w0, L, steps)[1:]


@mistake(gradient_descent)
def steps_by_L(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """Should a more sharply curved function get longer steps or shorter ones?"""
    return gradient_descent(grad, w0, 1 / L, steps)


@mistake(gradient_descent)
def clips_the_gradient(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """If f is in large units, so are its gradient and L. Do you use the gradient as it is given?"""
    return gradient_descent(lambda w: np.clip(grad(w), -1000, 1000), w0, L, steps)


@alternative(gradient_descent)
def by_summing_gradients(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    sums = np.zeros((steps + 1, len(w0)))
    for t in range(steps):
        sums[t + 1 :] += grad(w0 - sums[t] / L)
    return w0 - sums / L


def potential(f: Value, path: Matrix, best: Vector, L: float) -> Vector:
    gaps = np.array([f(w) for w in path]) - f(best)
    return np.arange(len(path)) * gaps + L / 2 * norm(path - best, axis=1) ** 2


@mistake(potential)
def counts_from_one(f: Value, path: Matrix, best: Vector, L: float) -> Vector:
    """What is t for the first row of the path?"""
    return potential(f, np.vstack([best, path]), best, L)[1:]


@mistake(potential)
def least_value_zero(f: Value, path: Matrix, best: Vector, L: float) -> Vector:
    """Need the least value of f be zero?"""
    return potential(f, path, best, L) + np.arange(len(path)) * f(best)


@alternative(potential)
def by_telescoping(f: Value, path: Matrix, best: Vector, L: float) -> Vector:
    least = f(best)
    heights = np.array([t * (f(w) - least) for t, w in enumerate(path)])
    moves = np.einsum("td,td->t", np.diff(path, axis=0), path[1:] + path[:-1] - 2 * best)
    return heights + L / 2 * np.cumsum([(path[0] - best) @ (path[0] - best), *moves])


def pl_constant(X: Matrix) -> float:
    s = svd(X, compute_uv=False)
    return float(s[s > ROUNDING * s.max()].min() ** 2 / len(X))  # survives: any cutoff in the gap would do


@mistake(pl_constant)
def strong_convexity(X: Matrix) -> float:
    """Along a direction in which f is flat, what happens to each side of the inequality? Does it limit mu?"""
    return float(np.linalg.eigvalsh(X.T @ X / len(X))[0].round(9))


@mistake(pl_constant)
def summed_loss(X: Matrix) -> float:
    """If every sample appeared twice, f would be the same. Would your constant?"""
    return pl_constant(X) * len(X)


@mistake(pl_constant)
def unsquared(X: Matrix) -> float:
    """If X is doubled, by what factor does the curvature of f grow? And your constant?"""
    return float((pl_constant(X) / len(X)) ** 0.5)


@mistake(pl_constant)
def fixed_cutoff(X: Matrix) -> float:
    """You are right until X is in very small units. Does your test for a zero eigenvalue scale with X?"""
    curvatures = np.linalg.eigvalsh(X.T @ X / len(X))
    return float(curvatures[curvatures > 1e-6].min())


@alternative(pl_constant)
def by_pseudoinverse(X: Matrix) -> float:
    return float(1 / norm(np.linalg.pinv(X.T @ X / len(X), 1e-4), 2))


def nesterov(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    path, before = [w0], w0
    for t in range(steps):
        ahead, before = path[-1] + (t - 1) / (t + 2) * (path[-1] - before), path[-1]
        path.append(ahead - grad(ahead) / L)
    return np.array(path)


@mistake(nesterov)
def no_look_ahead(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """At which point is the gradient taken: before the momentum is added, or after?"""
    path = [w0, w0]
    for t in range(steps):
        path.append(path[-1] + (t - 1) / (t + 2) * (path[-1] - path[-2]) - grad(path[-1]) / L)
    return np.array(path[1:])


@mistake(nesterov)
def momentum_too_early(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """What is t in your first update? How much momentum should the second one have?"""
    path = [w0, w0]
    for t in range(steps):
        ahead = path[-1] + t / (t + 3) * (path[-1] - path[-2])
        path.append(ahead - grad(ahead) / L)
    return np.array(path[1:])


@mistake(nesterov)
def no_momentum(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """This is the path of plain descent. Is the previous iterate overwritten before you use it?"""
    return gradient_descent(grad, w0, L, steps)


@mistake(nesterov)
def stops_on_the_flat(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    """Where the gradient is zero, the momentum need not be. Does your path go on moving there?"""
    path = [w0, w0]
    for t in range(steps):
        ahead = path[-1] + (t - 1) / (t + 2) * (path[-1] - path[-2])
        path.append(ahead - g / L if (g := grad(ahead)).any() else path[-1])
    return np.array(path[1:])


@alternative(nesterov)
def by_linear_coupling(grad: Gradient, w0: Vector, L: float, steps: int) -> Matrix:
    path, bold = [w0], w0
    for t in range(steps):
        share = 2 / (t + 2)
        bold = bold - grad((1 - share) * path[-1] + share * bold) / (share * L)
        path.append((1 - share) * path[-1] + share * bold)
    return np.array(path)


def tuning(mu: float, L: float) -> tuple[float, float]:
    """The heavy ball's alpha and q."""
    return 4 / (L**0.5 + mu**0.5) ** 2, (L**0.5 - mu**0.5) / (L**0.5 + mu**0.5)


def roll(grad: Gradient, w0: Vector, before: Vector, step: float, momentum: float, steps: int) -> Matrix:
    path = [before, w0]
    for _ in range(steps):
        path.append(path[-1] - step * grad(path[-1]) + momentum * (path[-1] - path[-2]))
    return np.array(path[1:])


def heavy_ball(grad: Gradient, w0: Vector, mu: float, L: float, steps: int) -> Matrix:
    alpha, q = tuning(mu, L)
    return roll(grad, w0, w0, alpha, q**2, steps)


@mistake(heavy_ball)
def momentum_is_the_rate(grad: Gradient, w0: Vector, mu: float, L: float, steps: int) -> Matrix:
    """The error shrinks by about q at each step. Is q also the weight of the momentum?"""
    return roll(grad, w0, w0, *tuning(mu, L), steps)


@mistake(heavy_ball)
def flying_start(grad: Gradient, w0: Vector, mu: float, L: float, steps: int) -> Matrix:
    """The ball starts at rest. What does your code take for the point before w0?"""
    alpha, q = tuning(mu, L)
    return roll(grad, w0, 0 * w0, alpha, q**2, steps)


@mistake(heavy_ball)
def capped_momentum(grad: Gradient, w0: Vector, mu: float, L: float, steps: int) -> Matrix:
    """When mu is far below L, the weight of the momentum is nearly 1. Does anything in your code limit it?"""
    alpha, q = tuning(mu, L)
    return roll(grad, w0, w0, alpha, min(q**2, 0.99), steps)


@alternative(heavy_ball)
def by_discounted_gradients(grad: Gradient, w0: Vector, mu: float, L: float, steps: int) -> Matrix:
    q = 1 - 2 / (1 + (L / mu) ** 0.5)
    path, gradients = [w0], []
    for t in range(steps):
        gradients.append(grad(path[-1]))
        path.append(path[-1] - (1 + q) ** 2 / L * q ** (2 * np.arange(t, -1, -1)) @ np.array(gradients))
    return np.array(path)


def newton(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    return gradient_descent(lambda w: solve(hess(w), grad(w)), w0, 1, steps)


@mistake(newton)
def frozen_hessian(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    """Your first step is right. Is the curvature the same at the point that it reaches?"""
    first = hess(w0)
    return newton(grad, lambda w: first, w0, steps)


@mistake(newton)
def diagonal_only(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    """Dividing each entry of the gradient by its own curvature ignores how the coordinates interact."""
    return newton(grad, lambda w: np.diag(np.diag(hess(w))), w0, steps)


@mistake(newton)
def padded_hessian(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    """A positive definite Hessian can still be tiny. Do you add anything to it before you solve?"""
    return newton(grad, lambda w: hess(w) + 1e-5 * np.eye(len(w)), w0, steps)


@mistake(newton)
def drops_gentle_curvatures(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    """One curvature may be far below another, and still count. Does your solver cut it off?"""
    return gradient_descent(lambda w: np.linalg.pinv(hess(w), 1e-4) @ grad(w), w0, 1, steps)


@alternative(newton)
def with_a_jitter(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    return newton(grad, lambda w: hess(w) + 1e-8 * np.eye(len(w)), w0, steps)


@alternative(newton)
def by_eigenvectors(grad: Gradient, hess: Hessian, w0: Vector, steps: int) -> Matrix:
    path = [w0]
    for _ in range(steps):
        curvatures, axes = np.linalg.eigh(hess(path[-1]))
        path.append(path[-1] - axes @ (grad(path[-1]) @ axes / curvatures))
    return np.array(path)


def settle(grad: Gradient, w: Vector, L: float, eps: float) -> Vector:
    while norm(g := grad(w)) > eps:
        w = w - g / L  # survives: climbing finds stationary points too, and the kicks then descend
    return w


def kicked(w: Vector) -> Vector:
    return w + np.random.default_rng().normal(scale=0.01, size=len(w))  # survives: any small kick will do


def escape(grad: Gradient, w0: Vector, L: float, eps: float, kick: Callable[[Vector], Vector]) -> Vector:
    w = settle(grad, w0, L, eps)
    while norm((later := gradient_descent(grad, kick(w), L, 50)[-1]) - w) > 1:  # survives: a rough test will do
        w = settle(grad, later, L, eps)
    return w


def perturbed_descent(grad: Gradient, w0: Vector, L: float, eps: float) -> Vector:
    return escape(grad, w0, L, eps, kicked)


@mistake(perturbed_descent)
def trusts_a_small_gradient(grad: Gradient, w0: Vector, L: float, eps: float) -> Vector:
    """The gradient is small at a saddle too, and still small just after a kick. When does your loop stop?"""
    return settle(grad, kicked(w0), L, eps)


@mistake(perturbed_descent)
def never_settles(grad: Gradient, w0: Vector, L: float, eps: float) -> Vector:
    """A kick helps at a saddle, but harms at a minimum. Does your last point get the time to settle?"""
    w = w0
    for _ in range(80):
        w = kicked(w - grad(w) / L)
    return w


@mistake(perturbed_descent)
def one_number_for_a_kick(grad: Gradient, w0: Vector, L: float, eps: float) -> Vector:
    """The way down from a saddle may be in any direction. Can your kick point in any direction?"""
    return escape(grad, w0, L, eps, lambda w: w + np.random.default_rng().normal(scale=0.01))


@alternative(perturbed_descent)
def by_negative_curvature(grad: Gradient, w0: Vector, L: float, eps: float) -> Vector:
    w = w0
    while True:
        w = settle(grad, w, L, eps)
        hessian = np.array([grad(w + move) - grad(w - move) for move in 0.01 * np.eye(len(w))]) / 0.02
        curvatures, axes = np.linalg.eigh(hessian)
        if curvatures[0] > 0:
            return w
        w = w + axes[:, 0]
