"""Solutions to `views`."""

import numpy as np
from numpy.linalg import eigh, lstsq, solve, svd

from grader import Array, Indices, Matrix, Vector, alternative, mistake

from .kernels import gaussian_gram, rbf_network
from .ridge import ridge, ridge_operator

Named = tuple[Indices, Vector]
Model = tuple[Matrix, Array]


def population(blends: Matrix, prototypes: Matrix, preferred: Matrix, sigma: float) -> Matrix:
    return gaussian_gram(blends @ prototypes / blends.sum(axis=1, keepdims=True), preferred, sigma)


@mistake(population)
def weighted_sum(blends: Matrix, prototypes: Matrix, preferred: Matrix, sigma: float) -> Matrix:
    """Should doubling all the weights of a blend change the morph?"""
    return gaussian_gram(blends @ prototypes, preferred, sigma)


@mistake(population)
def blends_the_responses(blends: Matrix, prototypes: Matrix, preferred: Matrix, sigma: float) -> Matrix:
    """Is the response to a mean of objects the mean of the responses to them?"""
    return blends @ gaussian_gram(prototypes, preferred, sigma) / blends.sum(axis=1, keepdims=True)


@alternative(population)
def feature_by_feature(blends: Matrix, prototypes: Matrix, preferred: Matrix, sigma: float) -> Matrix:
    morphs = [np.average(prototypes, axis=0, weights=blend) for blend in blends]
    return np.array([np.exp(-(((x - preferred) / sigma) ** 2) / 2).prod(axis=1) for x in morphs])


def read_out(R: Matrix, y: Vector, R_new: Matrix, lam: float) -> Vector:
    centre = R.mean(axis=0)
    return (R_new - centre) @ ridge(R - centre, y, lam) + y.mean()


@mistake(read_out)
def penalised_bias(R: Matrix, y: Vector, R_new: Matrix, lam: float) -> Vector:
    """A column of ones gives a bias. Does the objective charge for it, and does your code?"""
    old, new = (np.column_stack([each, np.ones(len(each))]) for each in (R, R_new))
    return new @ ridge(old, y, lam)


@mistake(read_out)
def centres_the_new_data_alone(R: Matrix, y: Vector, R_new: Matrix, lam: float) -> Vector:
    """Should the score of a new stimulus depend on which others come with it?"""
    return read_out(R, y, R_new - R_new.mean(axis=0) + R.mean(axis=0), lam)


@alternative(read_out)
def by_extra_rows(R: Matrix, y: Vector, R_new: Matrix, lam: float) -> Vector:
    n, d = R.shape
    A = np.vstack([np.column_stack([R, np.ones(n)]), np.sqrt(n * lam) * np.eye(d, d + 1)])
    *w, b = lstsq(A, np.pad(y, (0, d)), rcond=None)[0]
    return R_new @ w + b


def view(shape: Matrix, angle: float) -> Vector:
    x, y, z = shape.T
    return np.column_stack([x * np.cos(angle) + z * np.sin(angle), y]).ravel()


@mistake(view)
def turns_the_other_way(shape: Matrix, angle: float) -> Vector:
    """Where should the point (0, 0, 1) be seen at the angle π/2? Is your rotation matrix transposed?"""
    return view(shape, -angle)


@mistake(view)
def all_x_first(shape: Matrix, angle: float) -> Vector:
    """The numbers are right. Should the second be another x, or a y?"""
    return view(shape, angle).reshape(-1, 2).T.ravel()


@alternative(view)
def by_a_rotation(shape: Matrix, angle: float) -> Vector:
    from scipy.spatial.transform import Rotation

    return (shape @ Rotation.from_rotvec([0, angle, 0]).as_matrix()[:2].T).ravel()


def circle(angles: Vector) -> Matrix:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def recognise(views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float) -> Named:
    votes = rbf_network(views, identities[:, None] == np.unique(identities), new, sigma, lam)
    cosines, sines = rbf_network(views, circle(angles), new, sigma, lam).T
    return votes.argmax(axis=1), np.arctan2(sines, cosines)


@mistake(recognise)
def regresses_the_angle(
    views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float
) -> Named:
    """The views at 3.1 and at -3.1 are nearly the same. Are the targets that you gave them?"""
    return recognise(views, identities, angles, new, sigma, lam)[0], rbf_network(views, angles, new, sigma, lam)


@mistake(recognise)
def half_a_circle(views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float) -> Named:
    """Can the quotient of a sine and a cosine tell the front from the back?"""
    objects, found = recognise(views, identities, angles, new, sigma, lam)
    return objects, np.arctan(np.tan(found))


@mistake(recognise)
def without_biases(views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float) -> Named:
    """Far from every stored view, should each output of the network be zero?"""
    weights = gaussian_gram(new, views, sigma) @ np.linalg.inv(
        gaussian_gram(views, views, sigma) + len(views) * lam * np.eye(len(views))
    )
    return voted(weights, identities, angles)


def voted(weights: Matrix, identities: Indices, angles: Vector) -> Named:
    return np.array([np.bincount(identities, row).argmax() for row in weights]), np.angle(weights @ np.exp(1j * angles))


def smoother(X: Matrix, Z: Matrix, sigma: float, lam: float) -> Matrix:
    """The weight of each target in the RBF network's output at each row of Z, with the bias eliminated."""
    inverse = np.linalg.inv(gaussian_gram(X, X, sigma) + len(X) * lam * np.eye(len(X)))
    weights = gaussian_gram(Z, X, sigma) @ inverse
    return weights + np.outer(1 - weights.sum(axis=1), inverse.sum(axis=0) / inverse.sum())


@mistake(recognise)
def greatest_in_size(
    views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float
) -> Named:
    """An object's output can be far below zero. Does that speak for the object?"""
    votes = rbf_network(views, identities[:, None] == np.unique(identities), new, sigma, lam)
    return np.abs(votes).argmax(axis=1), recognise(views, identities, angles, new, sigma, lam)[1]


@mistake(recognise)
def pose_competes(views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float) -> Named:
    """Some of the numbers that you return belong to no object. Among which outputs do you seek the greatest?"""
    outputs = rbf_network(
        views, np.hstack([identities[:, None] == np.unique(identities), circle(angles)]), new, sigma, lam
    )
    return outputs.argmax(axis=1), recognise(views, identities, angles, new, sigma, lam)[1]


@alternative(recognise)
def by_weighted_votes(
    views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float
) -> Named:
    return voted(smoother(views, new, sigma, lam), identities, angles)


def synthesize(angles: Vector, views: Matrix, new: Vector, sigma: float, lam: float) -> Matrix:
    return rbf_network(circle(angles), views, circle(new), sigma, lam)


@mistake(synthesize)
def raw_angles(angles: Vector, views: Matrix, new: Vector, sigma: float, lam: float) -> Matrix:
    """After a full turn the object looks the same. Is the input of your network the same too?"""
    return rbf_network(angles[:, None], views, new[:, None], sigma, lam)


@mistake(synthesize)
def no_bias(angles: Vector, views: Matrix, new: Vector, sigma: float, lam: float) -> Matrix:
    """A coordinate that is the same in every stored view should come out unchanged. Which term sees to that?"""
    K, across = (gaussian_gram(circle(each), circle(angles), sigma) for each in (angles, new))
    return across @ solve(K + len(K) * lam * np.eye(len(K)), views)


@alternative(synthesize)
def by_blending_views(angles: Vector, views: Matrix, new: Vector, sigma: float, lam: float) -> Matrix:
    return smoother(circle(angles), circle(new), sigma, lam) @ views


def principal_modes(offsets: Array, m: int) -> Array:
    n, k, axes = offsets.shape
    _, s, Vt = svd(offsets.reshape(n, k * axes) / n**0.5)
    return (s[:m, None] * Vt[:m]).reshape(m, k, axes)


def morphable_model(shapes: Array, m: int) -> Model:
    mean = shapes.mean(axis=0)
    return mean, principal_modes(shapes - mean, m)


@mistake(morphable_model)
def not_centred(shapes: Array, m: int) -> Model:
    """Your first mode looks like the mean shape. What should be taken away before the decomposition?"""
    return shapes.mean(axis=0), principal_modes(shapes, m)


@mistake(morphable_model)
def sample_covariance(shapes: Array, m: int) -> Model:
    """Your modes are a little too long. What does your library divide by in a covariance?"""
    mean, modes = morphable_model(shapes, m)
    return mean, modes * np.sqrt(len(shapes) / (len(shapes) - 1))


@alternative(morphable_model)
def from_the_gram_matrix(shapes: Array, m: int) -> Model:
    offsets = shapes - shapes.mean(axis=0)
    mixtures = eigh(np.tensordot(offsets, offsets, ((1, 2), (1, 2))))[1].T[::-1][:m]
    return shapes.mean(axis=0), np.tensordot(mixtures, offsets, 1) / np.sqrt(len(shapes))


def fit_view(mean: Matrix, modes: Array, image: Vector, angle: float, noise: float) -> Vector:
    A = np.column_stack([view(mode, angle) for mode in modes])
    return ridge_operator(A, noise**2) @ (image - view(mean, angle))


@mistake(fit_view)
def deviation_as_penalty(mean: Matrix, modes: Array, image: Vector, angle: float, noise: float) -> Vector:
    """Write out the logarithm of the posterior. Does the standard deviation enter it as it is?"""
    return fit_view(mean, modes, image, angle, noise**0.5)


@mistake(fit_view)
def forgets_the_mean(mean: Matrix, modes: Array, image: Vector, angle: float, noise: float) -> Vector:
    """What should c be if the image shows exactly the mean shape?"""
    return fit_view(0 * mean, modes, image, angle, noise)


@mistake(fit_view)
def adds_a_jitter(mean: Matrix, modes: Array, image: Vector, angle: float, noise: float) -> Vector:
    """A change of units should leave c as it is. Do you add a constant to the variance of the noise?"""
    return fit_view(mean, modes, image, angle, np.sqrt(noise**2 + 1e-6))


@mistake(fit_view)
def clipped(mean: Matrix, modes: Array, image: Vector, angle: float, noise: float) -> Vector:
    """The prior makes a large coefficient unlikely. Does it rule one out?"""
    return fit_view(mean, modes, image, angle, noise).clip(-3, 3)


@alternative(fit_view)
def by_conditioning(mean: Matrix, modes: Array, image: Vector, angle: float, noise: float) -> Vector:
    """c and the image are jointly Gaussian."""
    cross = np.array([by_a_rotation(mode, angle) for mode in modes])
    return cross @ solve(cross.T @ cross + noise**2 * np.eye(len(image)), image - by_a_rotation(mean, angle))


def between(times: Vector, rows: Matrix, frames: Vector) -> Matrix:
    return np.column_stack([np.interp(frames, times, column) for column in rows.T])


def animate(mean: Matrix, modes: Array, times: Vector, keys: Matrix, frames: Vector) -> Matrix:
    return np.array([view(mean + np.tensordot(c, modes, 1), angle) for *c, angle in between(times, keys, frames)])


@mistake(animate)
def fades_the_images(mean: Matrix, modes: Array, times: Vector, keys: Matrix, frames: Vector) -> Matrix:
    """Your key frames are right. Is the view halfway through a turn the mean of the views at its ends?"""
    return between(times, animate(mean, modes, times, keys, times), frames)


@mistake(animate)
def evenly_spaced_keys(mean: Matrix, modes: Array, times: Vector, keys: Matrix, frames: Vector) -> Matrix:
    """Are the keys evenly spaced in time?"""
    return animate(mean, modes, np.linspace(times[0], times[-1], len(times)), keys, frames)


@mistake(animate)
def only_forwards(mean: Matrix, modes: Array, times: Vector, keys: Matrix, frames: Vector) -> Matrix:
    """The times of the keys increase. Need those of the frames?"""
    return animate(mean, modes, times, keys, np.sort(frames))


@alternative(animate)
def by_ramps(mean: Matrix, modes: Array, times: Vector, keys: Matrix, frames: Vector) -> Matrix:
    """Adds up the changes made so far, and uses that a view is linear in the shape."""
    path = keys[0] + np.clip((frames[:, None] - times[:-1]) / np.diff(times), 0, 1) @ np.diff(keys, axis=0)
    return np.array([view(mean, row[-1]) + row[:-1] @ [view(mode, row[-1]) for mode in modes] for row in path])
