"""Solutions to `dynamics`."""

from collections.abc import Callable
from functools import reduce

import torch
from torch.linalg import multi_dot, norm

from grader import Tensor, alternative, mistake

Layers = list[Tensor]
Loss = Callable[[Layers], Tensor]


def network(weights: Layers, X: Tensor) -> Tensor:
    for W in weights[:-1]:
        X = torch.relu(X @ W.T)
    return X @ weights[-1][0]


def exponential(X: Tensor, y: Tensor) -> Loss:
    return lambda weights: torch.exp(-y * network(weights, X)).sum()


def downhill(loss: Loss, variables: Layers) -> Layers:
    """Minus the gradient in each variable."""
    leaves = [variable.detach().requires_grad_() for variable in variables]
    return list(torch.autograd.grad(-loss(leaves), leaves))


def descend(loss: Loss, variables: Layers, step: float, steps: int) -> Layers:
    for _ in range(steps):
        variables = [variable + step * move for variable, move in zip(variables, downhill(loss, variables))]
    return variables


def descend_in_turn(loss: Loss, variables: Layers, step: float, steps: int) -> Layers:
    """A mistake: each variable sees the new values of those before it."""
    variables = list(variables)
    for k in list(range(len(variables))) * steps:
        variables[k] = descend(loss, variables, step, 1)[k]
    return variables


def backpropagate(weights: Layers, X: Tensor, y: Tensor) -> Layers:
    """Minus the gradient of the exponential loss, without autograd."""
    inputs = [X]
    for W in weights[:-1]:
        inputs.append((inputs[-1] @ W.T).clamp(min=0))
    pull, moves = y[:, None] * torch.exp(-y[:, None] * inputs[-1] @ weights[-1].T), []
    for W, below in zip(weights[::-1], inputs[::-1]):
        moves.append(pull.T @ below)
        pull = pull @ W * (below > 0)
    return moves[::-1]


def normalize(weights: Layers) -> tuple[Tensor, Layers]:
    return torch.stack([norm(W) for W in weights]), [W / norm(W) for W in weights]


@mistake(normalize)
def spectral_norm(weights: Layers) -> tuple[Tensor, Layers]:
    """A matrix has several norms. Which one does this set use?"""
    return torch.stack([norm(W, 2) for W in weights]), [W / norm(W, 2) for W in weights]


@mistake(normalize)
def row_by_row(weights: Layers) -> tuple[Tensor, Layers]:
    """Should each row of V have norm 1, or the whole matrix?"""
    return normalize(weights)[0], [torch.nn.functional.normalize(W) for W in weights]


@mistake(normalize)
def padded_norm(weights: Layers) -> tuple[Tensor, Layers]:
    """For a tiny layer, your V does not have norm 1. No layer is zero: need you guard the division?"""
    return normalize(weights)[0], [W / (norm(W) + 1e-3) for W in weights]


@alternative(normalize)
def by_singular_values(weights: Layers) -> tuple[list[float], Layers]:
    sizes = [float(torch.linalg.svdvals(W).square().sum()) ** 0.5 for W in weights]
    return sizes, [W.numpy() / size for W, size in zip(weights, sizes)]


def normalized_margin(weights: Layers, X: Tensor, y: Tensor) -> float:
    return float((y * network(normalize(weights)[1], X)).min())


@mistake(normalized_margin)
def one_norm_for_all(weights: Layers, X: Tensor, y: Tensor) -> float:
    """If every layer is doubled, by what factor does f grow? And your denominator?"""
    return float((y * network(weights, X)).min() / norm(normalize(weights)[0]))


@mistake(normalized_margin)
def relu_on_the_output(weights: Layers, X: Tensor, y: Tensor) -> float:
    """Can your network ever predict the label -1?"""
    return float((y * network(normalize(weights)[1], X).relu()).min())


@mistake(normalized_margin)
def padded_product(weights: Layers, X: Tensor, y: Tensor) -> float:
    """Your margin changes when the layers are made tiny. Do you guard a division with a small constant?"""
    return float((y * network(weights, X)).min() / (normalize(weights)[0].prod() + 1e-3))


@mistake(normalized_margin)
def skips_zero_outputs(weights: Layers, X: Tensor, y: Tensor) -> float:
    """You go wrong when the output for some sample is zero. Does that sample count in the minimum?"""
    live = network(weights, X) != 0
    return normalized_margin(weights, X[live], y[live])


@alternative(normalized_margin)
def one_sample_at_a_time(weights: Layers, X: Tensor, y: Tensor) -> float:
    def output(x: Tensor) -> Tensor:
        return weights[-1] @ reduce(lambda h, W: (W @ h).clamp(min=0), weights[:-1], x)

    return float(min(label * output(x) for x, label in zip(X, y)) / normalize(weights)[0].prod())


def joined(rho: Tensor, V: Layers) -> Layers:
    return [size * direction for size, direction in zip(rho, V)]


def size_flow(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Tensor:
    moves = downhill(exponential(X, y), joined(rho, V))
    return torch.stack([(direction * move).sum() for direction, move in zip(V, moves)])


@mistake(size_flow)
def label_left_out(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Tensor:
    """When you differentiate the exponential, what comes down from the exponent besides g?"""
    g = network(V, X)
    return rho.prod() / rho * (g * torch.exp(-rho.prod() * y * g)).sum()


@mistake(size_flow)
def loss_of_the_directions(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Tensor:
    """Is the loss that of the network with the weights V, or with the weights W?"""
    return rho.prod() / rho * size_flow(torch.ones_like(rho), V, X, y)


@mistake(size_flow)
def mean_loss(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Tensor:
    """Is the loss of this set a sum or a mean?"""
    return size_flow(rho, V, X, y) / len(y)


@mistake(size_flow)
def padded_size(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Tensor:
    """You go wrong when the layers are tiny. No size is zero: do you guard a division with a small constant?"""
    return size_flow(rho, V, X, y) * rho / (rho + 1e-3)


@alternative(size_flow)
def by_homogeneity(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Tensor:
    margins = rho.prod() * y * network(V, X)
    return (margins * torch.exp(-margins)).sum() / rho


def direction_flow(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Layers:
    moves = downhill(exponential(X, y), joined(rho, V))
    return [(move - (layer * move).sum() * layer) / size for size, layer, move in zip(rho, V, moves)]


@mistake(direction_flow)
def matrix_product(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Layers:
    """The projection treats a layer as one long vector. Is V Vᵀ, as a product of matrices, the same thing?"""
    moves = downhill(exponential(X, y), joined(rho, V))
    return [(move - layer @ layer.T @ move) / size for size, layer, move in zip(rho, V, moves)]


@mistake(direction_flow)
def size_held_fixed(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Layers:
    """In W / ‖W‖, the denominator moves too. Would your V keep its norm?"""
    return [move / size for size, move in zip(rho, downhill(exponential(X, y), joined(rho, V)))]


@mistake(direction_flow)
def descends_in_the_directions(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Layers:
    """It is W that follows the gradient, not V. How far does a given change in W turn a large layer?"""
    return constrained_flow(rho, V, X, y)[1]


@mistake(direction_flow)
def size_kept_from_zero(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Layers:
    """Tiny layers turn too slowly. No size is zero: do you guard a division with a small constant?"""
    return joined(rho / (rho + 1e-3), direction_flow(rho, V, X, y))


@alternative(direction_flow)
def by_finite_differences(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> Layers:
    weights = joined(rho, V)
    moves = backpropagate(weights, X, y)
    later, earlier = (normalize([W + dt * move for W, move in zip(weights, moves)])[1] for dt in (1e-7, -1e-7))
    return [(a - b) / 2e-7 for a, b in zip(later, earlier)]


def constrained_flow(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> tuple[Tensor, Layers]:
    return rho * size_flow(rho, V, X, y) / 2, joined(rho**2, direction_flow(rho, V, X, y))


@mistake(constrained_flow)
def doubled_multiplier(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> tuple[Tensor, Layers]:
    """Your velocities are right. Which factor stands before the multiplier in the equation?"""
    multipliers, velocities = constrained_flow(rho, V, X, y)
    return 2 * multipliers, velocities


@mistake(constrained_flow)
def same_as_unconstrained(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> tuple[Tensor, Layers]:
    """The two flows head the same way, but not at the same speed. Which variable do you differentiate by?"""
    return constrained_flow(rho, V, X, y)[0], direction_flow(rho, V, X, y)


@mistake(constrained_flow)
def multiplier_without_labels(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> tuple[Tensor, Layers]:
    """With your multiplier, the norm of V drifts. Do the labels enter it as they enter the gradient?"""
    multipliers = rho * label_left_out(rho, V, X, y) / 2
    moves = joined(rho, backpropagate(joined(rho, V), X, y))
    return multipliers, [move - 2 * each * layer for move, each, layer in zip(moves, multipliers, V)]


@alternative(constrained_flow)
def from_the_definition(rho: Tensor, V: Layers, X: Tensor, y: Tensor) -> tuple[Layers, Layers]:
    moves = downhill(lambda layers: torch.exp(-rho.prod() * y * network(layers, X)).sum(), V)
    multipliers = [torch.tensordot(layer, move) / 2 for layer, move in zip(V, moves)]
    return multipliers, [move - 2 * each * layer for move, each, layer in zip(moves, multipliers, V)]


def train(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Layers:
    return descend(exponential(X, y), weights, step, steps)


@mistake(train)
def averaged_loss(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Layers:
    """Is the loss of this set a sum or a mean?"""
    return train(weights, X, y, step / len(y), steps)


@mistake(train)
def gradients_pile_up(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Layers:
    """Your first step is right. What does `backward` do to a `.grad` that is already there?"""
    piles = [torch.zeros_like(W) for W in weights]
    for _ in range(steps):
        piles = [pile + move for pile, move in zip(piles, backpropagate(weights, X, y))]
        weights = [W + step * pile for W, pile in zip(weights, piles)]
    return weights


@mistake(train)
def clamped_exponent(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Layers:
    """You go wrong when a sample is very badly misclassified. Do you clamp anything?"""
    return descend(lambda layers: (-y * network(layers, X)).clamp(max=10).exp().sum(), weights, step, steps)


@mistake(train)
def stops_at_a_small_loss(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Layers:
    """When the loss is already tiny, your weights do not move. Do you still take every step?"""
    return weights if exponential(X, y)(weights) < 1e-6 else train(weights, X, y, step, steps)


@alternative(train)
def by_backpropagation(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Layers:
    for _ in range(steps):
        for W, move in zip(weights, backpropagate(weights, X, y)):
            W += step * move
    return weights


def square(X: Tensor, y: Tensor, model: Loss) -> Loss:
    return lambda variables: ((X @ model(variables) - y) ** 2).mean() / 2


def product(weights: Layers) -> Tensor:
    return multi_dot(weights[::-1]).flatten()


def linear_network(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    return product(descend(square(X, y, product), weights, step, steps))


@mistake(linear_network)
def descends_in_the_product(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """The layers compute the same functions as one vector does. But do they take the same steps?"""
    return descend(square(X, y, lambda w: w[0]), [product(weights)], step, steps)[0]


@mistake(linear_network)
def column_minus_row(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """What is the shape of your residuals? A column of outputs minus a vector of targets broadcasts."""
    return product(descend(square(X, y, lambda layers: product(layers)[:, None]), weights, step, steps))


@mistake(linear_network)
def loss_not_halved(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """Is the loss here the mean squared error, or a multiple of it?"""
    return linear_network(weights, X, y, 2 * step, steps)


@mistake(linear_network)
def stops_at_the_saddle(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """From a tiny start your weights stay tiny. The gradient is small there too: do you still take every step?"""
    flat = max(norm(move) for move in downhill(square(X, y, product), weights)) < 1e-5
    return linear_network(weights, X, y, step, 0 if flat else steps)


@alternative(linear_network)
def by_outer_products(weights: Layers, X: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    for _ in range(steps):
        below = [X.T @ (X @ product(weights) - y) / len(y)]
        above = [torch.ones(1, dtype=X.dtype)]
        for first, last in zip(weights[:-1], weights[::-1]):
            below, above = [*below, first @ below[-1]], [above[0] @ last, *above]
        weights = [W - step * torch.outer(a, b) for W, a, b in zip(weights, above, below)]
    return product(weights)


def difference_of_squares(variables: Layers) -> Tensor:
    u, v = variables
    return u**2 - v**2


def diagonal_network(X: Tensor, y: Tensor, scale: float, step: float, steps: int) -> Tensor:
    start = X.new_full((X.shape[1],), scale)
    return difference_of_squares(descend(square(X, y, difference_of_squares), [start, start], step, steps))


@mistake(diagonal_network)
def chain_rule_without_two(X: Tensor, y: Tensor, scale: float, step: float, steps: int) -> Tensor:
    """What is the derivative of w with respect to u?"""
    return diagonal_network(X, y, scale, step / 2, steps)


@mistake(diagonal_network)
def one_after_the_other(X: Tensor, y: Tensor, scale: float, step: float, steps: int) -> Tensor:
    """Does your update of v use the old u or the new one?"""
    start = X.new_full((X.shape[1],), scale)
    return difference_of_squares(descend_in_turn(square(X, y, difference_of_squares), [start, start], step, steps))


@mistake(diagonal_network)
def stops_at_the_start(X: Tensor, y: Tensor, scale: float, step: float, steps: int) -> Tensor:
    """From a tiny start your weights stay tiny. The first steps barely move them: do you still take every step?"""
    settled = norm(diagonal_network(X, y, scale, step, 1)) < 1e-8
    return diagonal_network(X, y, scale, step, 0 if settled else steps)


@mistake(diagonal_network)
def factors_kept_positive(X: Tensor, y: Tensor, scale: float, step: float, steps: int) -> Tensor:
    """You go wrong when a long step takes an entry of u or v below zero. Does anything forbid that?"""
    u = v = X.new_full((X.shape[1],), scale)
    for _ in range(steps):
        rate = 2 * step * (X @ (u**2 - v**2) - y) @ X / len(y)
        u, v = (u - rate * u).relu(), (v + rate * v).relu()
    return u**2 - v**2


@alternative(diagonal_network)
def by_multiplicative_updates(X: Tensor, y: Tensor, scale: float, step: float, steps: int) -> Tensor:
    plus = minus = scale**2 + 0 * X[0]
    for _ in range(steps):
        rate = 2 * step * (X @ (plus - minus) - y) @ X / len(y)
        plus, minus = plus * (1 - rate) ** 2, minus * (1 + rate) ** 2
    return plus - minus


def misfit(M: Tensor, seen: Tensor) -> Loss:
    return lambda factors: (seen * (factors[0] @ factors[1].T - M) ** 2).sum() / 2


def complete_matrix(M: Tensor, seen: Tensor, U: Tensor, V: Tensor, step: float, steps: int) -> Tensor:
    U, V = descend(misfit(M, seen), [U, V], step, steps)
    return U @ V.T


@mistake(complete_matrix)
def fits_the_zeros(M: Tensor, seen: Tensor, U: Tensor, V: Tensor, step: float, steps: int) -> Tensor:
    """A zero in M may stand for an entry that is not known. Should the loss pull the product towards it?"""
    return complete_matrix(M, torch.ones_like(seen), U, V, step, steps)


@mistake(complete_matrix)
def alternates(M: Tensor, seen: Tensor, U: Tensor, V: Tensor, step: float, steps: int) -> Tensor:
    """Does your update of V use the old U or the new one?"""
    U, V = descend_in_turn(misfit(M, seen), [U, V], step, steps)
    return U @ V.T


@mistake(complete_matrix)
def zeros_are_hidden(M: Tensor, seen: Tensor, U: Tensor, V: Tensor, step: float, steps: int) -> Tensor:
    """An entry may be known to be zero. Which argument says what is known?"""
    return complete_matrix(M, seen * (M != 0), U, V, step, steps)


@alternative(complete_matrix)
def by_one_symmetric_factor(M: Tensor, seen: Tensor, U: Tensor, V: Tensor, step: float, steps: int) -> Tensor:
    n, both = len(U), torch.cat([U, V])
    gram = both @ both.T
    for _ in range(steps):
        update = torch.eye(len(both), dtype=M.dtype)
        update[:n, n:] = step * seen * (M - gram[:n, n:])
        update[n:, :n] = update[:n, n:].T
        gram = update @ gram @ update
    return gram[:n, n:]


def edges(H: Tensor, y: Tensor, w: Tensor) -> Tensor:
    """Minus the gradient of the exponential loss."""
    return (y * torch.exp(-y * (H @ w))) @ H


def boost(H: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    w = H.new_zeros(H.shape[1])
    for _ in range(steps):
        slopes = edges(H, y, w)
        j = slopes.abs().argmax()
        w[j] += step * slopes[j].sign()  # survives: dividing by ±1 is multiplying by it
    return w


@mistake(boost)
def only_adds(H: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """A learner that is reliably wrong is as useful as one that is reliably right. Can your weights be negative?"""
    w = H.new_zeros(H.shape[1])
    for _ in range(steps):
        w[edges(H, y, w).argmax()] += step
    return w


@mistake(boost)
def step_times_slope(H: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """The derivative picks the learner and the sign. Should it set the length of the move too?"""
    w = H.new_zeros(H.shape[1])
    for _ in range(steps):
        slopes = edges(H, y, w)
        w[slopes.abs().argmax()] += step * slopes[slopes.abs().argmax()]
    return w


@mistake(boost)
def stops_when_flat(H: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """Your weights stop growing once the loss is tiny. Does a small derivative make a round's move any shorter?"""
    w = H.new_zeros(H.shape[1])
    for _ in range(steps):
        slopes = edges(H, y, w)
        j = slopes.abs().argmax()
        w[j] += step * slopes[j].sign() * (slopes[j].abs() > 1e-8)
    return w


@mistake(boost)
def clipped_margins(H: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    """You go wrong once the margins are very large. Do you clip the exponent, or pad the exponential?"""
    w = H.new_zeros(H.shape[1])
    for _ in range(steps):
        slopes = (y * torch.exp(-y * (H @ w)).clamp(min=1e-21)) @ H
        j = slopes.abs().argmax()
        w[j] += step * slopes[j].sign()
    return w


@alternative(boost)
def by_reweighting_samples(H: Tensor, y: Tensor, step: float, steps: int) -> Tensor:
    agreement = y[:, None] * torch.cat([H, -H], dim=1)
    attention, chosen = torch.ones_like(y), torch.zeros_like(agreement[0])
    for _ in range(steps):
        j = (attention @ agreement).argmax()
        attention = attention * torch.exp(-step * agreement[:, j])
        chosen[j] += step
    return chosen[: H.shape[1]] - chosen[H.shape[1] :]
