"""Solutions to `stochastic`."""

from collections.abc import Callable
from itertools import count

import numpy as np
from numpy.linalg import norm, solve

from grader import Indices, Matrix, Vector, alternative, mistake

Gradient = Callable[[Vector], Vector]
SampleLoss = Callable[[Vector, int], float]
SampleGradient = Callable[[Vector, int], Vector]

EPSILON = 1e-8


def walk(move: SampleGradient, w0: Vector, order: Indices) -> Matrix:
    """The path of w <- w - move(w, i)."""
    path = [w0]
    for i in order:
        path.append(path[-1] - move(path[-1], i))
    return np.array(path)


def sgd(X: Matrix, y: Vector, w0: Vector, step: float, order: Indices) -> Matrix:
    return walk(lambda w, i: step * (X[i] @ w - y[i]) * X[i], w0, order)


@mistake(sgd)
def doubled_gradient(X: Matrix, y: Vector, w0: Vector, step: float, order: Indices) -> Matrix:
    """What becomes of the 1/2 in the loss when you differentiate?"""
    return sgd(X, y, w0, 2 * step, order)


@mistake(sgd)
def divided_by_n(X: Matrix, y: Vector, w0: Vector, step: float, order: Indices) -> Matrix:
    """A step is on the loss of one sample. Should the number of samples come into it?"""
    return sgd(X, y, w0, step / len(X), order)


@mistake(sgd)
def ignores_the_order(X: Matrix, y: Vector, w0: Vector, step: float, order: Indices) -> Matrix:
    """Which sample does the first step use?"""
    return sgd(X, y, w0, step, np.arange(len(order)) % len(X))


@mistake(sgd)
def shortens_the_step(X: Matrix, y: Vector, w0: Vector, step: float, order: Indices) -> Matrix:
    """Only a step that is too long to be safe goes wrong. Do you take it as it is given?"""
    return sgd(X, y, w0, min(step, safe_step(X)), order)


@alternative(sgd)
def in_the_dual(X: Matrix, y: Vector, w0: Vector, step: float, order: Indices) -> Matrix:
    gram, start = X @ X.T, y - X @ w0
    weights = np.zeros((len(order) + 1, len(X)))
    for t, i in enumerate(order):
        weights[t + 1 :, i] += step * (start[i] - gram[i] @ weights[t])
    return w0 + weights @ X


def safe_step(X: Matrix) -> float:
    return float(2 / norm(X, axis=1).max() ** 2)


@mistake(safe_step)
def limit_of_full_descent(X: Matrix) -> float:
    """That limit holds for descent on the mean loss. Which curvature does one update of SGD meet?"""
    return float(2 * len(X) / norm(X, 2) ** 2)


@mistake(safe_step)
def average_sample(X: Matrix) -> float:
    """The step must be safe for every sample, not only for a typical one."""
    return float(2 * len(X) / norm(X) ** 2)


@mistake(safe_step)
def no_overshoot(X: Matrix) -> float:
    """Can an update overshoot, and still end no farther away than it began?"""
    return safe_step(X) / 2


@mistake(safe_step)
def limit_of_each_sample(X: Matrix) -> float:
    """Does a sample that is zero put any limit on the step?"""
    return min(2 / float(x @ x) for x in X)


@mistake(safe_step)
def guarded_division(X: Matrix) -> float:
    """Your step is too small for data in small units. Do you add anything to the denominator?"""
    return float(2 / (norm(X, axis=1).max() ** 2 + 1e-6))


@alternative(safe_step)
def by_bisection(X: Matrix) -> float:
    low, high = 0.0, 100 * len(X) / float(norm(X)) ** 2
    outers = np.einsum("ni,nj->nij", X, X)
    for _ in range(30):
        step = (low + high) / 2
        low, high = (step, high) if np.linalg.eigvalsh(np.eye(X.shape[1]) - step * outers).min() > -1 else (low, step)
    return low


def noise(X: Matrix, y: Vector) -> Matrix:
    """The covariance of the samples' gradients at the least-squares solution."""
    residuals = y - X @ solve(X.T @ X, X.T @ y)
    return X.T * residuals**2 @ X / len(X)


def noise_floor(X: Matrix, y: Vector, step: float) -> float:
    d = X.shape[1]
    updates = [np.eye(d) - step * np.outer(x, x) for x in X]
    kept = np.mean([np.kron(B, B) for B in updates], axis=0)
    return float(solve(np.eye(d * d) - kept, step**2 * noise(X, y).ravel()).reshape(d, d).trace())


@mistake(noise_floor)
def averaged_too_soon(X: Matrix, y: Vector, step: float) -> float:
    """The same sample stands on both sides of S. Is the mean of a product the product of the means?"""
    H = X.T @ X / len(X)
    return float(step * solve(2 * H - step * H @ H, noise(X, y)).trace())


@mistake(noise_floor)
def one_step_of_noise(X: Matrix, y: Vector, step: float) -> float:
    """That is the error after one update from the solution. What about the noise of all the earlier ones?"""
    return float(step**2 * noise(X, y).trace())


@mistake(noise_floor)
def small_step_limit(X: Matrix, y: Vector, step: float) -> float:
    """That is right only as the step tends to zero. Did you drop a term when you multiplied out?"""
    return float(step / 2 * solve(X.T @ X / len(X), noise(X, y)).trace())


@mistake(noise_floor)
def settles_too_soon(X: Matrix, y: Vector, step: float) -> float:
    """With a small step, S changes little in each round and still has far to go. When do you call it settled?"""
    B = np.eye(X.shape[1]) - step * np.einsum("ni,nj->nij", X, X)
    terms = [step**2 * noise(X, y)]
    while terms[-1].max() > 1e-5:
        terms.append((B @ terms[-1] @ B).mean(axis=0))
    return float(np.sum(terms, axis=0).trace())


@alternative(noise_floor)
def by_iterating(X: Matrix, y: Vector, step: float) -> float:
    B = np.eye(X.shape[1]) - step * np.einsum("ni,nj->nij", X, X)
    total, term = 0.0, step**2 * noise(X, y)
    while term.trace() > 1e-7 * total:
        total, term = total + term.trace(), (B @ term @ B).mean(axis=0)
    return total


def polyak_sgd(loss: SampleLoss, grad: SampleGradient, w0: Vector, cap: float, order: Indices) -> Matrix:
    def move(w: Vector, i: int) -> Vector:
        g = grad(w, i)
        return min(loss(w, i) / (g @ g), cap) * g if g.any() else g

    return walk(move, w0, order)


@mistake(polyak_sgd)
def no_cap(loss: SampleLoss, grad: SampleGradient, w0: Vector, cap: float, order: Indices) -> Matrix:
    """Where a loss is high and nearly flat, Polyak's step is huge. What holds it back?"""
    return polyak_sgd(loss, grad, w0, np.inf, order)


@mistake(polyak_sgd)
def norm_not_squared(loss: SampleLoss, grad: SampleGradient, w0: Vector, cap: float, order: Indices) -> Matrix:
    """If the loss is multiplied by 100, a move below the cap should stay the same. Does yours?"""
    return polyak_sgd(lambda w, i: loss(w, i) * float(norm(grad(w, i))), grad, w0, cap, order)


@mistake(polyak_sgd)
def divides_by_zero(loss: SampleLoss, grad: SampleGradient, w0: Vector, cap: float, order: Indices) -> Matrix:
    """What does your step become on a sample that is already fitted exactly?"""
    return walk(lambda w, i: np.minimum(loss(w, i) / norm(g := grad(w, i)) ** 2, cap) * g, w0, order)


@alternative(polyak_sgd)
def guarded_norm(loss: SampleLoss, grad: SampleGradient, w0: Vector, cap: float, order: Indices) -> Matrix:
    return walk(lambda w, i: min(loss(w, i) / ((g := grad(w, i)) @ g + EPSILON), cap) * g, w0, order)


@alternative(polyak_sgd)
def by_truncated_model(loss: SampleLoss, grad: SampleGradient, w0: Vector, cap: float, order: Indices) -> Matrix:
    """Take the full step, and go back to where the tangent plane reaches zero if it passes that."""

    def move(w: Vector, i: int) -> Vector:
        height, g = loss(w, i), grad(w, i)
        return cap * g if height >= cap * g @ g else np.linalg.lstsq(g[None], np.array([height]), rcond=None)[0]

    return walk(move, w0, order)


def armijo(loss: SampleLoss, w: Vector, i: int, g: Vector, step: float, share: float = 0.5) -> float:
    here = loss(w, i)
    while loss(w - step * g, i) > here - share * step * (g @ g):
        step /= 2
    return step


def line_search_sgd(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    return walk(lambda w, i: armijo(loss, w, i, g := grad(w, i), largest) * g, w0, order)


@mistake(line_search_sgd)
def any_decrease(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    """Is it enough that the loss falls, or must it fall by a certain amount?"""
    return walk(lambda w, i: armijo(loss, w, i, g := grad(w, i), largest, share=0) * g, w0, order)


@mistake(line_search_sgd)
def never_resets(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    """After a sharply curved sample has forced a small step, where does the next search begin?"""

    def move(w: Vector, i: int) -> Vector:
        nonlocal largest
        largest = armijo(loss, w, i, g := grad(w, i), largest)
        return largest * g

    return walk(move, w0, order)


@mistake(line_search_sgd)
def gives_up(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    """A sharply curved sample needs many halvings. Can anything end your search before the test holds?"""
    return walk(lambda w, i: max(armijo(loss, w, i, g := grad(w, i), largest), largest / 2**20) * g, w0, order)


@mistake(line_search_sgd)
def lenient_test(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    """Only a tiny loss goes wrong. Does a fixed tolerance let a step pass that fails the test?"""

    def move(w: Vector, i: int) -> Vector:
        g, step = grad(w, i), largest
        while loss(w - step * g, i) > loss(w, i) - step / 2 * (g @ g) + 1e-6:
            step /= 2
        return step * g

    return walk(move, w0, order)


@mistake(line_search_sgd)
def rests_at_zero(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    """Only a negative loss goes wrong. Need the least loss be zero here?"""
    return line_search_sgd(loss, lambda w, i: grad(w, i) * (loss(w, i) > 0), w0, largest, order)


@alternative(line_search_sgd)
def by_secant_slopes(loss: SampleLoss, grad: SampleGradient, w0: Vector, largest: float, order: Indices) -> Matrix:
    def move(w: Vector, i: int) -> Vector:
        g = grad(w, i)
        moves = (largest * 0.5**k * g for k in count())
        return next(each for each in moves if 2 * (loss(w, i) - loss(w - each, i)) >= each @ g)

    return walk(move, w0, order)


def adagrad(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    w, squares = w0, np.zeros_like(w0)
    for _ in range(steps):
        g = grad(w)
        squares = squares + g**2
        w = w - step * g / (np.sqrt(squares) + EPSILON)
    return w


@mistake(adagrad)
def one_sum_for_all(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """Is s one number, or one for each coordinate?"""
    w, squares = w0, 0.0
    for _ in range(steps):
        g = grad(w)
        squares += g @ g
        w = w - step * g / (np.sqrt(squares) + EPSILON)
    return w


@mistake(adagrad)
def forgets_the_past(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """All your moves have the same size. Does s keep anything from earlier steps?"""
    w = w0
    for _ in range(steps):
        w = adagrad(grad, w, step, 1)
    return w


@mistake(adagrad)
def no_guard(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """Only a gradient that is zero or very faint goes wrong. What do you add to the denominator?"""
    w, squares = w0, 0 * w0
    for _ in range(steps):
        g = grad(w)
        squares = squares + g**2
        w = w - step * g / np.sqrt(squares)
    return w


@mistake(adagrad)
def one_zero_stops_all(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    """When one entry of the gradient is zero, do the other coordinates still move?"""
    return adagrad(lambda w: (g := grad(w)) * g.all(), w0, step, steps)


@alternative(adagrad)
def from_the_whole_history(grad: Gradient, w0: Vector, step: float, steps: int) -> Vector:
    w, history = w0, []
    for _ in range(steps):
        history.append(grad(w))
        w = w - step * history[-1] / (norm(history, axis=0) + EPSILON)
    return w


def adamw(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    w, m, v = w0, np.zeros_like(w0), np.zeros_like(w0)
    for t in range(1, steps + 1):
        g = grad(w)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        scale = np.sqrt(v / (1 - 0.999**t)) + EPSILON
        w = w - step * (m / (1 - 0.9**t) / scale + decay * w)
    return w


@mistake(adamw)
def penalty_in_the_gradient(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    """That is Adam on a penalised loss. Should the decay pass through m and v?"""
    return adamw(lambda w: grad(w) + decay * w, w0, step, 0, steps)


@mistake(adamw)
def decay_without_the_step(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    """If step is 0, should the weights still shrink?"""
    return adamw(grad, w0, step, decay / step, steps)


@mistake(adamw)
def decays_after_moving(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    """Does the decay act on w as it was before this update, or after Adam has moved it?"""
    kept = 1 - step * decay
    return adamw(grad, w0, step * kept, decay / kept, steps)


@mistake(adamw)
def no_bias_correction(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    """Both averages start at zero, so at first they are too small. What makes up for that?"""
    w, m, v = w0, 0 * w0, 0 * w0
    for _ in range(steps):
        g = grad(w)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        w = w - step * (m / (np.sqrt(v) + EPSILON) + decay * w)
    return w


@mistake(adamw)
def guard_before_correction(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    """Only a very faint gradient goes wrong. What do you add to the denominator, and at which point?"""
    w, m, v = w0, 0 * w0, 0 * w0
    for t in range(1, steps + 1):
        g = grad(w)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        w = w - step * ((1 - 0.999**t) ** 0.5 / (1 - 0.9**t) * m / (np.sqrt(v) + EPSILON) + decay * w)
    return w


@mistake(adamw)
def never_forgets(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    """Only a long run goes wrong. Once the gradients have faded, can your v fall?"""
    w, m, v = w0, 0 * w0, 0 * w0
    for t in range(1, steps + 1):
        g = grad(w)
        m, v = 0.9 * m + 0.1 * g, np.maximum(v, 0.999 * v + 0.001 * g**2)
        w = w - step * (m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + EPSILON) + decay * w)
    return w


@alternative(adamw)
def by_weighted_averages(grad: Gradient, w0: Vector, step: float, decay: float, steps: int) -> Vector:
    w, history = w0, np.zeros((0, len(w0)))
    for t in range(steps):
        history = np.vstack([grad(w), history])
        mean = np.average(history, axis=0, weights=0.9 ** np.arange(t + 1))
        square = np.average(history**2, axis=0, weights=0.999 ** np.arange(t + 1))
        w = (1 - step * decay) * w - step * mean / (square**0.5 + EPSILON)
    return w


def perceptron(X: Matrix, y: Vector) -> tuple[Vector, int]:
    w, mistakes = np.zeros(X.shape[1]), 0
    for x, label in zip(X, y):
        if label * (x @ w) <= 0:
            w, mistakes = w + label * x, mistakes + 1
    return w, mistakes


@mistake(perceptron)
def zero_counts_as_right(X: Matrix, y: Vector) -> tuple[Vector, int]:
    """What is the score of the first sample, while w is zero? Is that a mistake?"""
    return np.zeros(X.shape[1]), 0


@mistake(perceptron)
def zero_predicts_plus_one(X: Matrix, y: Vector) -> tuple[Vector, int]:
    """Does a score of exactly zero count as a mistake for one label, or for both?"""
    w, mistakes = np.zeros(X.shape[1]), 0
    for x, label in zip(X, y):
        if (x @ w >= 0) != (label > 0):
            w, mistakes = w + label * x, mistakes + 1
    return w, mistakes


@mistake(perceptron)
def updates_on_every_sample(X: Matrix, y: Vector) -> tuple[Vector, int]:
    """Should a sample that is already classified rightly change w?"""
    before = np.cumsum(y[:, None] * X, axis=0) - y[:, None] * X
    return y @ X, int((y * (before * X).sum(axis=1) <= 0).sum())


@mistake(perceptron)
def tiny_counts_as_zero(X: Matrix, y: Vector) -> tuple[Vector, int]:
    """In small units, a score can be tiny and still have the right sign. Do you compare it with zero itself?"""
    w, mistakes = np.zeros(X.shape[1]), 0
    for x, label in zip(X, y):
        if label * (x @ w) <= 1e-6:
            w, mistakes = w + label * x, mistakes + 1
    return w, mistakes


@alternative(perceptron)
def kernel_perceptron(X: Matrix, y: Vector) -> tuple[Vector, int]:
    gram, missed = np.outer(y, y) * (X @ X.T), np.zeros(len(X), dtype=bool)
    for i in range(len(X)):
        missed[i] = gram[i, missed].sum() <= 0
    return y[missed] @ X[missed], int(missed.sum())


def regret(costs: Matrix, plays: Matrix, radius: float) -> float:
    return float((costs * plays).sum() + radius * norm(costs.sum(axis=0)))


@mistake(regret)
def best_in_each_round(costs: Matrix, plays: Matrix, radius: float) -> float:
    """May the rival that has hindsight change its play from round to round?"""
    return float((costs * plays).sum() + radius * norm(costs, axis=1).sum())


@mistake(regret)
def worst_rival(costs: Matrix, plays: Matrix, radius: float) -> float:
    """The best fixed play pays as little as it can. What sign does its payment have?"""
    return regret(costs, plays, -radius)


@mistake(regret)
def never_negative(costs: Matrix, plays: Matrix, radius: float) -> float:
    """The learner may change its play, and its rival may not. Can the learner come out ahead?"""
    return max(regret(costs, plays, radius), 0)


@mistake(regret)
def no_leader(costs: Matrix, plays: Matrix, radius: float) -> float:
    """If the costs add up to zero, the best play has no direction. Do you need the play, or only its payment?"""
    total = costs.sum(axis=0)
    return float((costs * (plays + radius * total / norm(total))).sum())


@alternative(regret)
def guarded_root(costs: Matrix, plays: Matrix, radius: float) -> float:
    total = costs.sum(axis=0)
    return float((costs * plays).sum() + radius * (total @ total + EPSILON) ** 0.5)


@alternative(regret)
def against_the_leader(costs: Matrix, plays: Matrix, radius: float) -> float:
    mean = costs.mean(axis=0)
    leader = -radius * mean / np.sqrt(mean @ mean) if mean.any() else mean
    return float(sum(cost @ (play - leader) for cost, play in zip(costs, plays)))


def project(w: Vector, radius: float) -> Vector:
    return w * radius / max(radius, float(norm(w)))


def online_descent(costs: Matrix, radius: float, G: float) -> Matrix:
    plays = [np.zeros(costs.shape[1])]
    for t, cost in enumerate(costs[:-1], 1):
        plays.append(project(plays[-1] - 2 * radius / (G * t**0.5) * cost, radius))
    return np.array(plays)


@mistake(online_descent)
def peeks(costs: Matrix, radius: float, G: float) -> Matrix:
    """Does the learner see the cost of a round before it plays that round, or after?"""
    return online_descent(np.vstack([costs, costs[-1]]), radius, G)[1:]


@mistake(online_descent)
def projects_at_the_end(costs: Matrix, radius: float, G: float) -> Matrix:
    """Does the next step start from the point outside the ball, or from the one that was played?"""
    moves = 2 * radius / (G * np.arange(1, len(costs))[:, None] ** 0.5) * costs[:-1]
    return np.array([0 * costs[0], *(project(w, radius) for w in -moves.cumsum(axis=0))])


@mistake(online_descent)
def always_on_the_sphere(costs: Matrix, radius: float, G: float) -> Matrix:
    """Which point of the ball is nearest to a point that is already inside it?"""
    plays = [0 * costs[0]]
    for t, cost in enumerate(costs[:-1], 1):
        w = plays[-1] - 2 * radius / (G * t**0.5) * cost
        plays.append(radius * w / norm(w))
    return np.array(plays)


@mistake(online_descent)
def needs_a_direction(costs: Matrix, radius: float, G: float) -> Matrix:
    """What does your projection do with the point zero?"""
    plays = [0 * costs[0]]
    for t, cost in enumerate(costs[:-1], 1):
        w = plays[-1] - 2 * radius / (G * t**0.5) * cost
        plays.append(w / norm(w) * min(float(norm(w)), radius))
    return np.array(plays)


@alternative(online_descent)
def guarded_step(costs: Matrix, radius: float, G: float) -> Matrix:
    return online_descent(costs, radius, G + EPSILON)


@alternative(online_descent)
def by_lagrange_multiplier(costs: Matrix, radius: float, G: float) -> Matrix:
    """In the unit ball, each play minimises the last cost plus a pull towards the last play."""
    plays = np.zeros_like(costs)
    for t in range(1, len(costs)):
        pull = G * t**0.5 / 2
        force = pull * plays[t - 1] - costs[t - 1]
        plays[t] = force / (pull + max(0, norm(force) - pull))
    return radius * plays
