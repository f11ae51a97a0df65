r"""Objects from their views.

This set continues `vision`, from where its features end. A linear read-out of a few tuned units turns out to be
enough for categories. A network of units tuned to stored views tells which object it sees and from where, and, run the
other way, draws the object from a new angle. A morphable model then learns a whole class of shapes, well enough to
rebuild one from a single view and to animate it. All the shapes are generated.

A *shape* is a $(k, 3)$ matrix of points $(x, y, z)$, and point $j$ is the same feature in every shape. Angles are in
radians. The *RBF network* fitted to inputs $x_1, \dots, x_n$ and targets $y$ is $f(x) = \sum_i c_i k(x, x_i) + b$,
with $k(x, z) = \exp(-\|x - z\|^2 / (2\sigma^2))$, where $(K + n\lambda I)c + b\mathbf 1 = y$ and $\sum_i c_i = 0$.
Here $K_{ij} = k(x_i, x_j)$. For several outputs, each has a $c$ and a $b$ of its own.
"""

from typing import Any

import numpy as np
from numpy.linalg import norm

from grader import Answer, Array, Case, Indices, Matrix, Rng, Vector, problem
from grader.checks import at_least, at_most, close

from ._matrices import with_spectrum

BEYOND_THE_VIEWS = dict(
    views=np.array([[0.0, 0], [1, 0], [0, 1]]),
    identities=np.arange(3),
    angles=np.array([0.2, 0.5, 1.0]),
    new=np.array([[1.8, 1.4], [1.4, 1.8], [0.1, 0.2]]),
    sigma=4.0,
    lam=0.001,
)
"""At the first two new views, the output that is largest in absolute value is negative."""


def morph_space(rng: Rng, size: int) -> Case:
    """The third case has a single morph, and the fourth has weights that add up to far less than 1."""
    count, d = 3 + size % 2, 5 + size
    prototypes = rng.normal(size=(count, d)) / d**0.5
    preferred = rng.dirichlet(np.ones(count), 3 + size) @ prototypes + 0.1 * rng.normal(size=(3 + size, d))
    blends = rng.uniform(0, 2, (1 if size == 3 else 5 + size, count)) * (0.01 if size == 4 else 1)
    return dict(blends=blends, prototypes=prototypes, preferred=preferred, sigma=rng.uniform(0.3, 0.6))


def recordings(rng: Rng, size: int) -> Case:
    """The second case has a single new stimulus. The third penalty is heavy, so that any charge on the bias shows.

    The fourth case has weak responses, and a light penalty to match.
    """
    n, units, lam = 7 + size, 3 * size, rng.uniform(0.02, 0.1) * (300 if size == 3 else 1)
    y = rng.permutation(np.resize([1.0, 1, -1], n))
    R, R_new = rng.random((n, units)), rng.random((3 + size, units))
    if size == 2:  # a clear member of its category, so that the one score is far from zero
        R_new = R[y > 0].mean(axis=0, keepdims=True)
    if size == 4:
        R, R_new, lam = R / 30, R_new / 30, lam / 30**2
    return dict(R=R, y=y, R_new=R_new, lam=lam)


def posed(rng: Rng, size: int) -> Case:
    """There is an angle in each quadrant, and two of them are negative. The first shape is a square matrix."""
    quarters = (1, -2, -1, 4)[size % 4 - 1]
    return dict(shape=rng.normal(size=(2 + size, 3)), angle=rng.uniform(0.3, 1.2) + quarters * np.pi / 2)


def around(rng: Rng, count: int) -> Vector:
    """Angles that are roughly evenly spaced."""
    return 2 * np.pi * (np.arange(count) + rng.uniform(0.35, 0.65, count)) / count - np.pi


def orbit(axes: Matrix, angles: Vector) -> Matrix:
    """An object's views lie on a closed curve. Here it is a circle."""
    return np.column_stack([np.cos(angles), np.sin(angles), np.ones(len(angles))]) @ axes


def gallery(rng: Rng, size: int) -> Case:
    """New views lie on all sides, but away from the angle π, where an estimate could wrap around."""
    objects, d, stored = 2 + size % 3, 14, 8
    axes = with_spectrum(rng, 3 * objects, d, np.ones(3 * objects)).reshape(objects, 3, d)
    angles = [around(rng, stored) for _ in axes]
    who, where = rng.permutation(np.arange(6) % objects), 0.85 * around(rng, 6)
    return dict(
        views=np.vstack([orbit(*each) for each in zip(axes, angles)]),
        identities=np.arange(objects).repeat(stored),
        angles=np.concatenate(angles),
        new=np.vstack([orbit(axes[i], angle[None]) for i, angle in zip(who, where)]) + 0.02 * rng.normal(size=(6, d)),
        sigma=rng.uniform(0.6, 0.8),
        lam=rng.uniform(0.002, 0.01),
        who=who,
        where=where,
    )


def lopsided_gallery(rng: Rng, size: int) -> Case:
    """Each object lacks some views from one side, so that the biases matter. The rest are in no order.

    The first object's views come twice, so it has the most views but not the greatest bias. One more new view lies
    between two objects, and another is so far from them all that the biases alone decide.
    """
    case = gallery(rng, size)
    views, identities = case["views"], case["identities"]
    kept = rng.permutation(np.append(np.arange(4), np.flatnonzero(np.arange(len(views)) % 8 < 4 + identities)))
    new = np.vstack([case["new"], 0.6 * views[3] + 0.4 * views[11], 4 * views[0]])
    return case | {name: case[name][kept] for name in ("views", "identities", "angles")} | dict(new=new)


def turntable(rng: Rng, size: int) -> Case:
    """The second case has a light penalty, and views from one side only. The fourth asks for a single view."""
    angles = rng.permutation(around(rng, 4 + size)) / (2 if size == 2 else 1)
    views = orbit(rng.normal(size=(3, 4 + 2 * size)), angles)
    new = rng.uniform(-2 * np.pi, 2 * np.pi, 1 if size == 4 else 3 + size)
    lam = rng.uniform(0.02, 0.05) / (200 if size == 2 else 1)
    return dict(angles=angles, views=views, new=new, sigma=rng.uniform(0.5, 0.8), lam=lam)


def collection(rng: Rng, size: int) -> Case:
    """The principal variances are well apart, but in the third case by only 3%.

    The second case is in small units. The fourth has more shapes than a shape has numbers, and asks for one mode.
    """
    n, k, rank = 6 + 2 * size, 2 if size == 4 else 3 + size, 5
    centred = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, rank))]))[0][:, 1:]
    directions = np.linalg.qr(rng.normal(size=(3 * k, rank)))[0].T
    spread = centred * rng.uniform(3, 5) * (0.985 if size == 3 else 0.65) ** np.arange(rank) @ directions
    shapes = (rng.normal(size=(k, 3)) + spread.reshape(n, k, 3)) * (0.01 if size == 2 else 1)
    return dict(shapes=shapes, m=1 if size == 4 else 2 + size % 3)


def model(rng: Rng, k: int, m: int) -> Case:
    modes = rng.normal(size=(m, k, 3)) * np.geomspace(0.5, 0.2, m)[:, None, None]
    return dict(mean=rng.normal(size=(k, 3)), modes=modes)


def photograph(rng: Rng, size: int) -> Case:
    """For an even size, there are more modes than the view has numbers.

    The third view is very noisy. The fifth is in small units, and shows a shape that is far from typical.
    """
    k, noise = 2 + size, rng.uniform(0.2, 0.5) * (10 if size == 3 else 1)
    seen = dict(image=rng.normal(size=2 * k), angle=posed(rng, size)["angle"], noise=noise)
    case = model(rng, k, 3 if size % 2 else 2 * k + 1) | seen
    if size == 5:
        case["image"] *= 100
        case |= {name: 0.01 * case[name] for name in ("mean", "modes", "image", "noise")}
    return case


def storyboard(rng: Rng, size: int) -> Case:
    """In the second case, every key has a frame at its own time.

    In the third, the times are partly negative, the frames repeat in no order, and the turn is backwards.
    The fourth has a single mode and a single frame.
    """
    keys, m = 2 + size, 1 if size == 4 else 2 + size % 2
    times = np.cumsum(rng.permutation(np.geomspace(0.4, 2, keys)))
    frames = np.concatenate([times[:1] - 0.5, np.sort(rng.uniform(times[0], times[-1], 6)), times[-1:] + [0, 1]])
    path = np.column_stack([rng.normal(size=(keys, m)), np.cumsum(rng.uniform(1, 4, keys))])
    if size == 2:
        frames = np.union1d(frames, times)
    if size == 3:
        times, frames, path = times - 3, rng.permutation(np.append(frames, frames[2])) - 3, -2 * path
    if size == 4:
        frames = frames[3:4]
    return model(rng, 3 + size, m) | dict(times=times, keys=path, frames=frames)


@problem(points=2, inputs=morph_space, cases=4)
def population(blends: Matrix, prototypes: Matrix, preferred: Matrix, sigma: float) -> Matrix:
    r"""Each row of `prototypes` is the feature vector of an object. Each row of `blends` has a weight $\ge 0$ for
    each prototype, and stands for the *morph* $x$ that is their weighted mean. The weights need not add up to 1. A
    unit that prefers $p$, a row of `preferred`, responds with $\exp(-\|x - p\|^2 / (2\sigma^2))$. Return the
    responses, with a row for each morph and a column for each unit.

    Morphs fill the space between prototypes, so they show how a response changes on the way to another category.
    """


@population.check(points=1, cases=2)
def is_tuned(population: Answer, prototypes: Matrix, sigma: float) -> None:
    """A unit gives 1 for its preferred prototype, and ever less as that is morphed into another."""
    shares = np.linspace(0, 1, 5)
    responses = population(np.column_stack([1 - shares, shares]), prototypes[:2], prototypes[:1], sigma)
    assert responses.shape == (5, 1), f"For 5 morphs and 1 unit the shape should be (5, 1), not {responses.shape}."
    close(responses[0, 0], 1.0, what="The response to the preferred prototype")
    assert (np.diff(responses[:, 0]) < 0).all(), "The response should fall all along the morph."


@problem(points=2, inputs=recordings, cases=4)
def read_out(R: Matrix, y: Vector, R_new: Matrix, lam: float) -> Vector:
    r"""Each row of `R` holds the responses of a population to one of $n$ stimuli, whose category $y_i$ is $\pm 1$.
    Find the $w$ and the number $b$ that minimise $\frac1n \|Rw + b\mathbf 1 - y\|^2 + \lambda\|w\|^2$, for `lam`
    $> 0$. Return $\langle w, r\rangle + b$ for each row $r$ of `R_new`, as a vector. Its sign is the category.

    A weighted sum is all that one downstream neuron need compute. No unit knows the categories, and yet the
    population does.
    """


def accuracy(read_out: Answer, population: Answer, rng: Rng, units: int) -> float:
    """Of telling cats from dogs, in noisy responses to morphs of two prototypes of each."""
    blends, prototypes = rng.dirichlet(np.full(4, 0.4), 200), np.eye(4)
    y = np.sign(blends @ [1, 1, -1, -1])
    R = population(blends, prototypes, rng.dirichlet(np.full(4, 0.4), units), 0.5) + 0.2 * rng.normal(size=(200, units))
    scores = read_out(R[:100], y[:100], R[100:], 0.1)
    assert scores.shape == (100,), f"There should be one score for each of 100 new stimuli, not {len(scores)}."
    return float(np.mean(y[100:] * scores > 0))


@read_out.check(points=1, cases=1)
def decodes_the_category(read_out: Answer, population: Answer, rng: Rng) -> None:
    """From 40 noisy units with random preferences, it reads the category of new morphs."""
    at_least(accuracy(read_out, population, rng, 40), 0.75, "The accuracy on new morphs")


@read_out.plot
def population_size(ax: Any, read_out: Answer, population: Answer, rng: Rng) -> None:
    """The category of a new morph is read more and more reliably as units are added. Means of ten populations."""
    sizes = [1, 2, 4, 8, 16, 32, 64]
    means = [np.mean([accuracy(read_out, population, rng, units) for _ in range(10)]) for units in sizes]
    ax.semilogx(sizes, means, "o-", label="your read-out")
    ax.set(xlabel="units", ylabel="accuracy on new morphs")
    ax.legend()


@read_out.theory
def chance(ax: Any) -> None:
    ax.axhline(0.5, color="k", ls=":", label="theory: chance")


@problem(points=1, inputs=posed, cases=4)
def view(shape: Matrix, angle: float) -> Vector:
    r"""Turn the shape about the vertical axis, and drop the depth: the point $(x, y, z)$ is seen at
    $(x', y') = (x\cos\theta + z\sin\theta,\ y)$. Return the *view* $(x'_1, y'_1, x'_2, y'_2, \dots)$, of shape $(2k,)$.

    All the views of a shape are linear combinations of three of them, so a few stored views can stand in for a model
    in three dimensions.
    """


@view.check(points=1, cases=2)
def three_views_suffice(view: Answer, shape: Matrix, angle: float) -> None:
    """The views at 0, π/2 and π determine every other."""
    front, side, back = (view(shape, each) for each in (0.0, np.pi / 2, np.pi))
    assert norm(front - back) > 0, "The views from the front and from the back should differ."
    level = (front + back) / 2
    combined = level + np.cos(angle) * (front - level) + np.sin(angle) * (side - level)
    close(view(shape, angle), combined, what="The view, against a combination of three others,")


@problem(points={"identities": 1, "angles": 2}, inputs=lopsided_gallery, examples=[BEYOND_THE_VIEWS], cases=3)
def recognise(
    views: Matrix, identities: Indices, angles: Vector, new: Matrix, sigma: float, lam: float
) -> tuple[Indices, Vector]:
    r"""Row $i$ of `views` shows the object `identities[i]`, a number from 0, at `angles[i]`. Fit an RBF network from
    views to these outputs: one for each object, with the target 1 on its views and 0 on the others, and two more with
    the targets $\cos\theta$ and $\sin\theta$. Return two vectors, with an entry for each row of `new`: the object
    whose output is greatest, and the angle in $(-\pi, \pi]$ of the point (cosine output, sine output).

    Each hidden unit is tuned to one view. The same units give an identity that ignores pose, and a pose that ignores
    identity.
    """


@recognise.check(points=1, inputs=gallery, cases=3)
def generalizes_to_new_views(got: tuple[Indices, Vector], who: Indices, where: Vector) -> None:
    """From eight stored views of each object, it names the object in a new view, and its angle within 0.2."""
    close(got[0], who, what="The list of objects")
    assert got[1].shape == where.shape, f"There should be {len(where)} angles, not {len(got[1])}."
    at_most(np.abs(got[1] - where).max(), 0.2, "The largest error in an angle")


@problem(points=2, inputs=turntable, cases=4)
def synthesize(angles: Vector, views: Matrix, new: Vector, sigma: float, lam: float) -> Matrix:
    r"""Row $i$ of `views` shows one and the same object at `angles[i]`. Fit an RBF network from the pose, given as the
    point $(\cos\theta, \sin\theta)$, to the view. Return its outputs at the angles `new`, one in each row.

    With its inputs and outputs exchanged, a network for vision becomes one for graphics, with no model of the object.
    """


@synthesize.check(points=1, cases=1)
def draws_new_views(synthesize: Answer, view: Answer, rng: Rng) -> None:
    """From ten views of a shape it draws those in between, also after a further full turn."""
    shape, angles, new = rng.normal(size=(5, 3)), around(rng, 10), around(rng, 4) + 2 * np.pi
    views, truth = (np.array([view(shape, angle) for angle in each]) for each in (angles, new))
    close(synthesize(angles, views, new, 0.8, 0.001), truth, tolerance=0.05, what="The result, against the true views,")


@synthesize.plot
def between_the_views(ax: Any, synthesize: Answer, view: Answer, rng: Rng) -> None:
    """Three points of a turning shape, as drawn by a network that has seen six views."""
    shape, angles, new = rng.normal(size=(3, 3)), around(rng, 6), np.linspace(-np.pi, np.pi, 60)
    views = np.array([view(shape, angle) for angle in angles])
    ax.plot(new, synthesize(angles, views, new, 0.8, 0.01)[:, ::2])[0].set_label("your views")
    ax.plot(angles, views[:, ::2], "ko")[0].set_label("stored views")
    ax.legend()
    ax.set(xlabel="angle", ylabel="horizontal position")


@synthesize.theory
def true_views(ax: Any, view: Answer, rng: Rng) -> None:
    shape, angles = rng.normal(size=(3, 3)), np.linspace(-np.pi, np.pi, 60)
    ax.plot(angles, [view(shape, angle)[::2] for angle in angles], "k:", zorder=3)[0].set_label("theory")


@problem(inputs=collection, cases=4, forbid=["sklearn.decomposition"])
def morphable_model(shapes: Array, m: int) -> tuple[Matrix, Array]:
    r"""`shapes` has shape $(n, k, 3)$. Treat each shape as one vector of $3k$ numbers, and take their covariance,
    dividing by $n$. Return the mean shape, $(k, 3)$, and the $m$ leading *modes*, $(m, k, 3)$, the largest first. A
    mode is a unit eigenvector of the covariance, of either sign, times the square root of its eigenvalue. Do not use
    scikit-learn's PCA.

    The model's shapes are $\text{mean} + \sum_j c_j\,\text{mode}_j$. With this scaling, typical ones have
    $c \sim N(0, I)$.
    """


@morphable_model.check(points=1)
def has_the_mean(got: tuple[Matrix, Array], shapes: Array) -> None:
    """It returns the mean shape."""
    close(got[0], shapes.mean(axis=0), what="The mean")


@morphable_model.check(points=3)
def has_the_modes(got: tuple[Matrix, Array], expected: tuple[Matrix, Array], m: int) -> None:
    """It returns the leading modes, in order and to scale."""
    assert got[1].shape == expected[1].shape, f"The modes should have shape {expected[1].shape}, not {got[1].shape}."
    close(got[1].reshape(m, -1), expected[1].reshape(m, -1), up_to="row signs", what="The array of modes")


@problem(points=3, inputs=photograph, cases=5, builds_on=[view])
def fit_view(mean: Matrix, modes: Array, image: Vector, angle: float, noise: float) -> Vector:
    r"""`image` is the `view` at a known `angle` of the shape $\text{mean} + \sum_j c_j\,\text{mode}_j$, plus
    independent Gaussian noise of standard deviation `noise` $> 0$ in each entry. Return the most probable $c$, of
    shape $(m,)$, under the prior $c \sim N(0, I)$. The $m$ modes need not be orthogonal.

    One view holds no depth. What the model knows of the class supplies it.
    """


@fit_view.check(points=1, cases=1)
def recovers_depth(fit_view: Answer, view: Answer, rng: Rng) -> None:
    """From one clean view of a shape of the class, it predicts the view from the side."""
    (mean, modes), angle = model(rng, 12, 4).values(), rng.uniform(0.3, 1.2)
    shape = mean + np.tensordot(rng.choice([-1, 1], 4) * rng.uniform(1, 2, 4), modes, 1)
    c = fit_view(mean, modes, view(shape, angle), angle, 0.01)
    assert c.shape == (4,), f"There should be one coefficient for each of 4 modes, not {len(c)}."
    fitted, side = mean + np.tensordot(c, modes, 1), angle + np.pi / 2
    close(view(fitted, side), view(shape, side), tolerance=0.01, what="The side view of the fitted shape")


@fit_view.plot
def from_the_side(ax: Any, fit_view: Answer, rng: Rng) -> None:
    """A shape is fitted to one noisy view from the front, and then seen from the side."""
    mean, modes = model(rng, 7, 4).values()
    shape = mean + np.tensordot(rng.normal(size=4), modes, 1)
    c = fit_view(mean, modes, shape[:, :2].ravel() + 0.1 * rng.normal(size=14), 0.0, 0.1)
    fitted = mean + np.tensordot(c, modes, 1)
    for each, style, label in (fitted, "o-", "your fit"), (shape, "k--", "the truth"), (mean, ":", "the mean shape"):
        ax.plot(each[:, 2], each[:, 1], style, label=label)
    ax.set(xlabel="depth, unseen from the front", ylabel="height")
    ax.legend()


@problem(points=2, inputs=storyboard, cases=4, builds_on=[view])
def animate(mean: Matrix, modes: Array, times: Vector, keys: Matrix, frames: Vector) -> Matrix:
    r"""Row $i$ of `keys` holds the $m$ coefficients of a shape and then its angle, at `times[i]`. The times increase.
    Between two of them, each of those numbers changes linearly in time, with no wrapping of the angle. Before the
    first and after the last, they stay fixed. Return the `view` at each time in `frames`, one in each row, in
    the order given.

    A path through the model's parameters shows a real object in every frame. A fade between two images does not.
    """


@animate.check(points=1, cases=2)
def turns_without_flattening(animate: Answer, view: Answer, mean: Matrix, modes: Array) -> None:
    """Halfway through a half turn it shows the side view, where a fade would collapse to a line."""
    keys = np.pad([[0], [np.pi]], ((0, 0), (len(modes), 0)))
    frames = animate(mean, modes, np.array([0.0, 2]), keys, np.array([1.0, 2]))
    close(frames, np.array([view(mean, np.pi / 2), view(mean, np.pi)]), what="The pair of frames")
