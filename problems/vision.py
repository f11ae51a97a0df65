r"""Features for vision.

An object may appear anywhere in an image, and at any size. This set builds two classical answers. The first searches:
it slides a linear classifier of wavelet features over every position and scale. The second, modelled on the visual
cortex, alternates template matching with maxima until its features no longer depend on either. The last problem
learns a filter from data, the step from that model to a convolutional network. The set `views` goes on to pose.

An image is a matrix, indexed by row and then column, from 0 at the top left. A *patch* is a square block of it. To
apply a filter to a patch is to multiply them entry by entry and add, with no flipping. All the images are generated.
"""

from typing import Any

import numpy as np

from grader import Answer, Array, Case, Indices, Matrix, Rng, Vector, problem
from grader.checks import close, optimal

from ._runs import LONG, schedule

FIGURE = np.array(
    [
        [0, 0, 1, 1, 1, 1, 0, 0],
        [0, 0, 1, 1, 1, 1, 0, 0],
        [1, 1, 1, 1, 1, 1, 1, 1],
        [1, 1, 1, 1, 1, 1, 1, 1],
        [0, 0, 1, 1, 1, 1, 0, 0],
        [0, 0, 1, 1, 1, 1, 0, 0],
        [1, 1, 0, 0, 0, 0, 1, 1],
        [1, 1, 0, 0, 0, 0, 1, 1],
    ]
)
"""The object to detect. It may be lighter or darker than its background."""
PREFERRED = 0, 45, 90, 135
"""The angles, in degrees, of the filters in the plot of orientation tuning."""
CHANGING_HANDS = dict(
    patches=np.array([[0.0], [1], [9], [10], [30], [40], [41]]),
    start=np.array([[-3.0], [4], [15], [28], [31]]),
    steps=3,
)
"""In the second round, the second template loses all its patches, and the fourth gets its first."""
TRADING_PATCHES = dict(
    patches=np.array([[6.0, 7], [5, 5], [4, 4], [4, 5], [6, 3], [5, 0]]), start=np.array([[3.0, 3], [8, 4]]), steps=3
)
"""In the second round the templates trade patches, so their counts repeat although they have not settled."""
VIEW = 16, 24
"""The shape of the images that pass through all the layers."""


def enlarged(image: Matrix, scale: int) -> Matrix:
    return np.kron(image, np.ones((scale, scale)))


def placed(thing: Array, shape: tuple[int, int], row: int, column: int) -> Array:
    """Zeros of that shape in the last two axes, with `thing` at that row and column."""
    canvas = np.zeros((*thing.shape[:-2], *shape))
    canvas[..., row : row + thing.shape[-2], column : column + thing.shape[-1]] = thing
    return canvas


def oriented(images: Array, size: int) -> Array:
    """The second case swaps rows and columns, so that images are tall as well as wide."""
    return images.swapaxes(-1, -2).copy() if size == 2 else images


def textured(rng: Rng, size: int) -> Case:
    """The fifth image is only as tall as a patch."""
    side = 2 * (1 + size % 3)
    rows = side if size == 5 else side + 1 + size
    return dict(image=oriented(rng.random((rows, side + 3 + 2 * size)), size), size=side)


def training_patches(rng: Rng, size: int) -> Case:
    """A third are figures, of either contrast. The others are noise, and fragments of figures."""
    labels = rng.permutation(np.resize([1.0, -1, -1], 12 + 6 * size))
    contrast = rng.choice([-1, 1], len(labels)) * rng.uniform(0.7, 1.3, len(labels))
    shifts = rng.choice([-3, -1, 1, 3], (len(labels), 2)) * (labels < 0)[:, None]
    patches = np.array([c * np.roll(FIGURE, shift, (0, 1)) for c, shift in zip(contrast, shifts)])
    patches[np.flatnonzero(labels < 0)[::3]] = 0
    noisy = patches + 0.15 * rng.normal(size=patches.shape)
    return dict(patches=noisy, labels=labels, size=2 + 2 * (size % 2), lam=rng.uniform(0.4, 0.6) * (4, 1)[size % 2])


def scene(rng: Rng, size: int) -> Case:
    """The image has texture at several scales, and the detector random weights.

    The third's scores are all negative, and the fifth image is only as tall as the window.
    """
    side, count = 2 + 2 * (size % 2), 2 + size % 2
    scales = ([2, 3], [1, 2], [3, 1, 2], [2], [1])[(size - 1) % 5]
    shape = 3 * side * (count + 1) // 2 + 6, 3 * side * (count + 1) // 2 + 11
    image = sum(enlarged(rng.normal(size=shape), scale)[: shape[0], : shape[1]] * scale for scale in (1, 2, 3))
    image += 20 * (1 not in scales) * rng.normal(size=shape)  # so that no one pixel can stand for its block
    w, b = rng.normal(size=(3, count, count)), rng.normal() - (300 if size == 3 else 3)
    rows = side * (count + 1) // 2 if size == 5 else len(image)
    return dict(image=oriented(image[:rows], size), w=w, b=b, size=side, scales=np.array(scales))


TWO_PEAKS = scene(np.random.default_rng(68), 2) | dict(scales=np.array([1, 2, 3]))
"""The best score falls at the second scale, and is highest at the third."""
LAST_WINDOW = dict(
    image=placed(np.ones((2, 2)), (10, 14), 8, 12), w=np.ones((3, 1, 1)), b=0.5, size=2, scales=np.array([3, 2])
)
"""The best window is the very last at its scale, and holds pixels that the other scale drops."""


def scene_or_strip(rng: Rng, size: int) -> Case:
    """The third image has room for only one row of windows."""
    return scene(rng, 5 if size == 3 else size)


def tuning(rng: Rng, size: int) -> Case:
    sigma = rng.uniform(0.35, 0.45) * (3 + 2 * size)
    theta = rng.uniform(0.3, 1.2) + np.pi / 2 * (1, 0, 3, -2)[size % 4 - 1]
    gamma = rng.uniform(0.3, 0.6) * (4 if size == 3 else 1)
    return dict(size=3 + 2 * size, theta=theta, sigma=sigma, wavelength=1.25 * sigma + 1, gamma=gamma)


def filter_bank(rng: Rng, size: int) -> Case:
    """The image has a black corner, which holds patches that are all zero. The third image is dark.

    The fourth case has a single filter, which is taller than the image.
    """
    image = rng.uniform(0.2, 1, (5 + size, 6 + 2 * size)) * (0.01 if size == 3 else 1)
    image[:3, :3] = 0
    if size == 4:
        return dict(image=image[:4, :8], filters=[rng.normal(size=(5, 5))])
    return dict(
        image=oriented(image, size), filters=[rng.normal(size=(side, side)) for side in (3, 5, 3)[: 2 + size % 2]]
    )


def simple_maps(rng: Rng, size: int) -> Case:
    """The fifth case has gaps between its windows, the last of which touches the right edge."""
    pool, stride = ((2, 2), (3, 2), (4, 3), (3, 1), (2, 3))[(size - 1) % 5]
    width = 11 if size == 5 else 7 + size
    return dict(maps=oriented(rng.random((3 + size % 2, 2, 4 + size, width)), size), pool=pool, stride=stride)


def clustering(rng: Rng, size: int) -> Case:
    """For an even size, the last template starts so far away that it gets no patch."""
    k, d = 3 + size // 2, 2 + size
    patches = rng.random((k, d))[rng.integers(k, size=20 + 5 * size)] + 0.25 * rng.normal(size=(20 + 5 * size, d))
    start = patches[:k] + 0.1 * rng.normal(size=(k, d))
    start[-1] += 10 * (size % 2 == 0)
    return dict(patches=patches, start=start, steps=(1, 2, 0, 3, 8, 1)[(size - 1) % 6])


ON_THE_DIAGONAL = dict(
    patches=np.repeat([[0, 0], [-3, -3], [3, 3], [8.5, 3]], [8, 1, 1, 8], axis=0), start=np.array([[0.2, 0], [8.5, 3]])
)
"""The patch (3, 3) is nearer to the first template, but nearer to the second by the sum of absolute differences."""


def crowded_start(rng: Rng, size: int) -> Case:
    """Patches along a line, and templates that start at one end of it and take dozens of rounds to spread out."""
    patches = np.outer(np.arange(240) + rng.uniform(0, 0.5, 240), rng.uniform(2e-5, 4e-5, 2))
    return dict(patches=patches, start=patches[:8] + 1e-6, steps=int(rng.integers(32, 36)))


def complex_maps(rng: Rng, size: int) -> Case:
    """The last template is faint, so that zeros beyond the edge would match it better than any patch does.

    The first is close to the very last patch, which a search that stops short would miss.
    """
    side = 2 + size % 2
    bands, templates = rng.random((2 + size % 2, 2, 4 + size, 6 + size)), rng.random((3 + size, 2, side, side))
    bands = oriented(bands, size)
    templates[0] = 0.8 * bands[-1, :, -side:, -side:] + 0.2 * templates[0]
    templates[-1] *= 0.1
    return dict(bands=bands, templates=templates, beta=rng.uniform(2, 4) / side**2)


def convolution(rng: Rng, size: int) -> Case:
    """The second case has such bright images that the gradient is large, and a short step to match.

    In the fifth, the filter and the targets are faint, so the loss and its gradient are small from the start.
    In the sixth, the step is so long that the loss rises.
    """
    side = 2 + size % 2
    images, K0 = rng.normal(size=(2 + size, 5 + size, 7 + size)), 0.3 * rng.normal(size=(side, side))
    targets = rng.uniform(-1, 1, np.subtract(images.shape, (0, side - 1, side - 1)))
    steps, unit = (1, 4, 0, LONG, 3, 3)[(size - 1) % 6], 1e-4 if size == 5 else 1
    light = 255 if size == 2 else 1
    case = dict(images=light * oriented(images, size), targets=unit * oriented(targets, size), K0=unit * K0 / light)
    return case | schedule((rng.uniform(0.3, 0.8) + 5 * (size == 6)) / light**2, steps)


@problem(points=2, inputs=textured, cases=5)
def haar_features(image: Matrix, size: int) -> Array:
    r"""Take each patch of the even side `size` that lies wholly in the image, with its top row and its left column
    both multiples of `size / 2`. Let $A$, $B$, $C$ and $D$ be the means of its top-left, top-right, bottom-left and
    bottom-right quarters. Return an array of shape (3, patches down, patches across), which holds in this order
    $|A - B + C - D|$, $|A + B - C - D|$ and $|A - B - C + D|$.

    These wavelets answer to vertical edges, horizontal edges and corners, whichever side is the brighter.
    """


@haar_features.check(points=1, cases=2)
def sees_only_edges(haar_features: Answer, image: Matrix, size: int) -> None:
    """The features grow with contrast, but ignore its sign and the overall brightness."""
    features = haar_features(image, size)
    assert features.any(), "The features should not all be zero."
    close(haar_features(3 - 2 * image, size), 2 * features, what="The result for 3 - 2 image, against twice the old,")


@problem(inputs=training_patches, cases=2, builds_on=[haar_features])
def train_detector(patches: Array, labels: Vector, size: int, lam: float) -> tuple[Array, float]:
    r"""`patches` holds $n$ square images, with `labels` $+1$ for the object and $-1$ for the background. Let $\phi_i$
    be `haar_features(patches[i], size)`. Return the linear SVM: the $w$, shaped like $\phi_i$, and the number $b$
    that minimise $\frac1n \sum_i \max(0, 1 - y_i(\langle w, \phi_i\rangle + b)) + \lambda\|w\|^2$.

    Use any solver, and come within 1% of the least value. The bias is not penalised. The object may be dark or light,
    so no linear function of the pixels could find it. A linear function of these features can.
    """


@train_detector.check(points=3)
def minimises_the_objective(
    got: Any, expected: Any, haar_features: Answer, patches: Array, labels: Vector, size: int, lam: float
) -> None:
    """Its objective is within 1% of the least."""
    features = np.array([haar_features(patch, size) for patch in patches])
    assert got[0].shape == expected[0].shape, f"w should have shape {expected[0].shape}, but has {got[0].shape}."

    def objective(w: Array, b: float) -> float:
        return np.maximum(0, 1 - labels * (np.tensordot(features, w, 3) + b)).mean() + lam * np.sum(w**2)

    optimal(objective(*got), objective(*expected), tolerance=0.01)


@problem(points=2, inputs=scene_or_strip, cases=3, builds_on=[haar_features])
def window_scores(image: Matrix, w: Array, b: float, size: int) -> Matrix:
    r"""`w` has shape $(3, r, r)$, so it fits the features of a square window of side $p = (r + 1) \cdot$ `size` $/ 2$.
    For each such window that lies wholly in the $(H, W)$ image, at every pixel, take its score: $b$ plus the inner
    product of `w` with `haar_features(window, size)`. Return the matrix of shape $(H - p + 1, W - p + 1)$ that holds
    each window's score at the position of its top-left pixel.

    When the image shifts, the scores shift with it: one classifier serves for every position.
    """


@window_scores.check(points=1, cases=1)
def shifts_with_the_image(window_scores: Answer, image: Matrix, w: Array, b: float, size: int) -> None:
    """Cropping a row and two columns from the image crops them from the scores."""
    scores = window_scores(image, w, b, size)
    close(window_scores(image[1:, 2:], w, b, size), scores[1:, 2:], what="The result on the cropped image")


@problem(points=3, inputs=scene, examples=[TWO_PEAKS, LAST_WINDOW], cases=5, builds_on=[window_scores])
def detect(image: Matrix, w: Array, b: float, size: int, scales: Indices) -> tuple[int, int, int]:
    r"""For each whole number $s$ in `scales`, shrink the image by replacing each $s \times s$ block with its mean.
    Blocks start at the top left, and incomplete ones are dropped. Take the `window_scores` of each shrunken image.
    Return `(row, column, s)` for the one highest score of all, where `row` and `column` place the window's top-left
    corner in the original image. The window fits in every shrunken image.

    Searching makes the detector blind to position and size, at the cost of many thousands of classifications.
    """


def hidden_figure(rng: Rng, scale: int) -> tuple[Matrix, Indices]:
    """An image, and the row and column of the figure in it."""
    corner = scale * rng.integers(1, 22 // scale - 7, 2)
    figure = placed(rng.choice([-1, 1]) * enlarged(FIGURE, scale), (22, 24), *corner)
    return figure + 0.05 * rng.normal(size=figure.shape), corner


@detect.check(points=1, cases=1)
def finds_the_figure(detect: Answer, haar_features: Answer, rng: Rng) -> None:
    """With weights that match a figure's features, it finds that figure at any position, size and contrast."""
    template = haar_features(FIGURE, 2)
    w = np.where(template > 0, 1.0, -1.0)
    for scale in 1, 2:
        image, corner = hidden_figure(rng, scale)
        found = detect(image, w, 0.0, 2, np.array([1, 2]))
        assert found == (*corner, scale), f"The figure is at {(*corner.tolist(), scale)}, but you return {found}."


@detect.plot
def detection(ax: Any, detect: Answer, train_detector: Answer, rng: Rng) -> None:
    """An SVM trained on patches of 8 by 8 pixels finds a figure of twice that size."""
    image, corner = hidden_figure(rng, 2)
    row, column, scale = detect(
        image, *train_detector(**training_patches(rng, 15) | dict(lam=0.03)), 4, np.array([1, 2])
    )
    ax.imshow(image, cmap="gray")
    square = np.array([[0, 0, 8, 8, 0], [0, 8, 8, 0, 0]])
    ax.plot(*(scale * square + [[column], [row]] - 0.5), lw=4, label="your detection")
    ax.plot(*(2 * square + corner[::-1, None] - 0.5), "--", label="the truth")
    ax.set(xlabel="column", ylabel="row")
    ax.legend()


@problem(points=2, inputs=tuning, cases=4)
def gabor(size: int, theta: float, sigma: float, wavelength: float, gamma: float) -> Matrix:
    r"""Return a Gabor filter of the odd side `size`. Measure from its central pixel, with $x$ to the right and $y$
    downwards, and let $u = x\cos\theta + y\sin\theta$ and $v = -x\sin\theta + y\cos\theta$, with `theta` in radians.
    Take $\exp\big(-\frac{u^2 + \gamma^2 v^2}{2\sigma^2}\big) \cos\frac{2\pi u}{\text{wavelength}}$ at each pixel,
    subtract the mean, and then scale to a Frobenius norm of 1.

    Simple cells in the visual cortex respond much like this: to stripes of one orientation and one spacing.
    """


@problem(points=3, inputs=filter_bank, cases=4)
def s1(image: Matrix, filters: list[Matrix]) -> Array:
    r"""Return the S1 layer, of shape (filters, $H$, $W$) for an $(H, W)$ image. Each filter $F$ is square, with an odd
    side of its own. Its response at a pixel is $|\langle F, P\rangle| / \|P\|$, where $P$ is the patch of that side
    centred on the pixel, with zeros beyond the edge of the image. If $P$ is all zero, the response is 0.

    Dividing by the Frobenius norm of the patch makes a unit report the pattern, and not the strength of the light.
    """


@s1.check(points=1, cases=2)
def ignores_contrast(s1: Answer, image: Matrix, filters: list[Matrix]) -> None:
    """Scaling the image changes nothing, and a patch that matches a filter F gives the greatest response, |F|."""
    close(s1(-3 * image, filters), s1(image, filters), what="The result for -3 image, against that for the image,")
    close(s1(5 * filters[0], filters[:1]).max(), np.linalg.norm(filters[0]), what="The response to the filter itself")


@s1.plot
def orientation_tuning(ax: Any, s1: Answer, gabor: Answer) -> None:
    """Four S1 units watch a grating turn. Each responds most when the grating matches its own angle."""
    angles = np.arange(-20, 160, 4)
    filters, (y, x) = [gabor(11, theta, 4.5, 5.6, 0.3) for theta in np.radians(PREFERRED)], np.mgrid[-5:6, -5:6]
    gratings = [np.cos(2 * np.pi * (x * np.cos(a) + y * np.sin(a)) / 5.6) for a in np.radians(angles)]
    curves = ax.plot(angles, [s1(grating, filters)[:, 5, 5] for grating in gratings])
    curves[0].set_label("your responses")
    ax.legend()
    ax.set(xlabel="angle of the grating, in degrees", ylabel="S1 response")


@s1.theory
def preferred_angles(ax: Any) -> None:
    marks = [ax.axvline(angle, color=f"C{j}", ls=":") for j, angle in enumerate(PREFERRED)]
    marks[0].set_label("theory: the filter's angle")


@problem(points=2, inputs=simple_maps, cases=5)
def c1(maps: Array, pool: int, stride: int) -> Array:
    r"""`maps` holds S1 responses, with shape (scales, orientations, $H$, $W$). Return the C1 layer, with shape
    (scales $- 1$, orientations, windows down, windows across). Its *band* $s$ takes, for each orientation, the maximum
    over the scales $s$ and $s + 1$ and over a square window of side `pool`. The windows start at the top left, are
    `stride` apart, and lie wholly inside the maps.

    A maximum, unlike a sum, is not disturbed by weaker clutter, nor by a move that stays within the window.
    """


@c1.check(points=1, cases=2)
def tolerates_small_changes(c1: Answer, maps: Array, rng: Rng) -> None:
    """A strong response counts the same at any place in its window, at either scale, and amid weaker clutter."""
    strength, clutter = rng.uniform(2, 3), maps[:2, :, :4, :4]
    for scale, row, column in (0, 0, 0), (1, 3, 2), (0, 1, 3):
        shown = clutter.copy()
        shown[scale, :, row, column] = strength
        close(c1(shown, 4, 4), np.full((1, 2, 1, 1), strength), what="The result for a single window")


@problem(
    points=2,
    inputs=clustering,
    examples=[CHANGING_HANDS, TRADING_PATCHES],
    float64=True,
    forbid=["sklearn.cluster", "scipy.cluster"],
)
def learn_templates(patches: Matrix, start: Matrix, steps: int) -> Matrix:
    r"""Each row of `patches` is a flattened patch of a C1 layer. Return the $k$ templates, shaped like `start`, after
    `steps` $\ge 0$ rounds of $k$-means from the rows of `start`, in float64. A round gives each patch to its nearest
    template, in Euclidean distance, and then moves each template to the mean of its patches. A template with no patch
    stays where it is. There are no ties. Do not use a library's clustering.

    No labels are needed: the templates become the patterns that are common in what the model has seen.
    """


@learn_templates.check(points=0.5, inputs=crowded_start, cases=1)
def spreads_out(got: Matrix, expected: Matrix) -> None:
    """It stays right over a long run from a poor start."""
    close(got, expected)


@learn_templates.check(points=0.5, examples=[ON_THE_DIAGONAL], cases=2)
def never_fits_worse(learn_templates: Answer, patches: Matrix, start: Matrix) -> None:
    """No round raises the total squared distance from the patches to their nearest templates."""
    rounds = [start, *(learn_templates(patches, start, steps) for steps in (1, 2, 3, 6))]
    assert all(each.shape == start.shape for each in rounds), f"The result should have shape {start.shape}."
    costs = [np.sum((patches[:, None] - templates) ** 2, axis=2).min(axis=1).sum() for templates in rounds]
    assert costs[1] < costs[0], "The first round should lower the total."
    assert (np.diff(costs) <= 1e-4 * costs[0]).all(), "A later round raised the total."


@problem(points=3, inputs=complex_maps, cases=3)
def c2(bands: Array, templates: Array, beta: float) -> Vector:
    r"""`bands` is a C1 layer, of shape (bands, orientations, $H$, $W$), and `templates` has shape
    ($T$, orientations, $k$, $k$). An S2 unit compares a template $t$ with a patch $P$ of side $k$, across all the
    orientations of one band, and responds with $\exp(-\beta\|P - t\|^2)$. Return the C2 layer, of shape $(T,)$: each
    template's greatest S2 response, over all bands and all patches that lie wholly inside them.

    The result says what is in the image, and no longer where it is or how large.
    """


@c2.check(points=2, cases=1)
def is_invariant_and_selective(c2: Answer, s1: Answer, c1: Answer, gabor: Answer, rng: Rng) -> None:
    """Through S1 and C1, a unit gives 1 for its own object, in any place or band, and less for another."""
    own, other = rng.normal(size=(2, 6, 6))
    seen = [
        c1_of(s1, c1, gabor, placed(*each)) for each in [(own, VIEW, 4, 4), (own, VIEW, 6, 14), (other, VIEW, 4, 4)]
    ]
    template = seen[0][:1, :, 1:5, 1:5]
    close(c2(seen[1], template, 3.0), np.ones(1), what="The response to the object at another place")
    close(c2(seen[0][::-1], template, 3.0), np.ones(1), what="The response to the object in another band")
    assert c2(seen[2], template, 3.0).max() < 0.95, "The response to another object should be well below 1."


def c1_of(s1: Answer, c1: Answer, gabor: Answer, image: Matrix) -> Array:
    """Three scales and two orientations, pooled over windows that are two pixels apart."""
    filters = [gabor(side, theta, 0.4 * side, 0.5 * side + 1, 0.3) for side in (3, 5, 7) for theta in (0, np.pi / 2)]
    return c1(s1(image, filters).reshape(3, 2, *image.shape), 4, 2)


@c2.plot
def position_invariance(ax: Any, c2: Answer, s1: Answer, c1: Answer, gabor: Answer, rng: Rng) -> None:
    """A C2 unit as two objects move. It is exactly invariant to shifts by the stride of C1, and roughly to others."""
    own, other = rng.normal(size=(2, 6, 6))
    template, shifts = c1_of(s1, c1, gabor, placed(own, VIEW, 4, 4))[:1, :, 1:5, 1:5], range(11)
    for thing, label in (own, "its own object"), (other, "another object"):
        responses = [c2(c1_of(s1, c1, gabor, placed(thing, VIEW, 4, 4 + shift)), template, 2.0) for shift in shifts]
        ax.plot(shifts, responses, "o-", label=f"your unit, {label}")
    ax.set(xlabel="shift, in pixels", ylabel="C2 response", ylim=(0, 1.05))
    ax.legend()


@c2.theory
def exact_invariance(ax: Any) -> None:
    ax.plot(range(0, 11, 2), np.ones(6), "k+", ms=14, label="theory")


@problem(points=3, inputs=convolution, cases=6)
def train_convolution(images: Array, targets: Array, K0: Matrix, step: float, steps: int) -> Matrix:
    r"""A convolutional layer with a $(k, k)$ filter $K$ gives $\tanh\langle K, P\rangle$ for each patch $P$ that lies
    wholly in an image. For `images` of shape $(n, H, W)$, its outputs have shape $(n, H - k + 1, W - k + 1)$, as do
    `targets`. The loss is half the mean, over all those entries, of the squared difference. Return $K$ after
    `steps` $\ge 0$ updates of gradient descent from `K0`, with the given `step`.

    The weights are shared, so every patch is a training example, and a single image can be enough to learn a filter.
    """


@train_convolution.check(points=1, cases=1)
def learns_from_one_image(train_convolution: Answer, rng: Rng) -> None:
    """From one image and its filtered copy, it recovers the filter."""
    image, (a, b) = rng.normal(size=(1, 12, 12)), rng.uniform(0.3, 0.6, 2)
    targets = np.tanh(a * image[:, :-1, 1:] - b * image[:, 1:, 1:])
    K = train_convolution(image, targets, np.zeros((2, 2)), 0.8, 100)
    close(K, np.array([[0, a], [0, -b]]), tolerance=0.01, what="The filter after 100 steps")
