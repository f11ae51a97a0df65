"""Solutions to `vision`."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.linalg import norm

from grader import Array, Indices, Matrix, Vector, alternative, mistake

from .kernel_machines import linear_svm


def windows(maps: Array, side: int, stride: int) -> Array:
    """The square patches in the last two axes, with shape (..., down, across, side, side)."""
    return sliding_window_view(maps, (side, side), axis=(-2, -1))[..., ::stride, ::stride, :, :]


def wavelets(images: Array, size: int) -> Array:
    """Signed, for an image or a stack of them."""
    half = size // 2
    Q = windows(images, half, half).mean(axis=(-2, -1))
    A, B, C, D = Q[..., :-1, :-1], Q[..., :-1, 1:], Q[..., 1:, :-1], Q[..., 1:, 1:]
    return np.stack([A - B + C - D, A + B - C - D, A - B - C + D], axis=-3)


def haar_features(image: Matrix, size: int) -> Array:
    return np.abs(wavelets(image, size))


@mistake(haar_features)
def signed(image: Matrix, size: int) -> Array:
    """Should a dark figure on a light ground look any different from a light one on a dark ground?"""
    return wavelets(image, size)


@mistake(haar_features)
def no_overlap(image: Matrix, size: int) -> Array:
    """You have too few patches. How far apart are neighbouring ones?"""
    return haar_features(image, size)[:, ::2, ::2]


@mistake(haar_features)
def rows_for_columns(image: Matrix, size: int) -> Array:
    """The first feature should answer to a vertical edge. Which halves of the patch does yours compare?"""
    return haar_features(image, size)[[1, 0, 2]]


@alternative(haar_features)
def by_filtering(image: Matrix, size: int) -> Array:
    from scipy.signal import correlate2d

    flat, edge = np.ones(size) * 2 / size, np.repeat([2, -2], size // 2) / size
    filters = np.outer(flat, edge), np.outer(edge, flat), np.outer(edge, edge)
    return np.abs([correlate2d(image, F, "valid")[:: size // 2, :: size // 2] for F in filters])


def train_detector(patches: Array, labels: Vector, size: int, lam: float) -> tuple[Array, float]:
    features = haar_features(patches, size)
    w, b = linear_svm(np.array([each.ravel() for each in features]), labels, lam)
    return w.reshape(features.shape[1:]), b


@mistake(train_detector)
def summed_loss(patches: Array, labels: Vector, size: int, lam: float) -> tuple[Array, float]:
    """Your weights are too long. If your solver has a constant C, does it multiply a sum or a mean of the losses?"""
    return train_detector(patches, labels, size, lam / len(labels))


@mistake(train_detector)
def bias_subtracted(patches: Array, labels: Vector, size: int, lam: float) -> tuple[Array, float]:
    """Your w is right. Is b added to the inner product, or is it a threshold to compare with?"""
    w, b = train_detector(patches, labels, size, lam)
    return w, -b


@alternative(train_detector)
def in_the_primal(patches: Array, labels: Vector, size: int, lam: float) -> tuple[Array, float]:
    """A quasi-Newton method on a hinge whose corner is rounded less and less."""
    from scipy.optimize import minimize

    features = haar_features(patches, size)
    Z = labels[:, None] * np.column_stack([features.reshape(len(labels), -1), np.ones(len(labels))])

    def objective(theta: Vector, rounding: float) -> tuple[float, Vector]:
        slack, w = 1 - Z @ theta, np.append(theta[:-1], 0)
        slopes = np.clip(slack / rounding, 0, 1)
        return np.mean(slopes * (slack - slopes * rounding / 2)) + lam * w @ w, 2 * lam * w - slopes @ Z / len(Z)

    theta = np.zeros(Z.shape[1])
    for rounding in 0.1, 0.01, 0.001:
        theta = minimize(objective, theta, (rounding,), jac=True, method="L-BFGS-B").x
    return theta[:-1].reshape(features.shape[1:]), theta[-1]


def window_scores(image: Matrix, w: Array, b: float, size: int) -> Matrix:
    _, _, across = w.shape
    return np.tensordot(haar_features(windows(image, (across + 1) * size // 2, 1), size), w, 3) + b


@mistake(window_scores)
def coarse_steps(image: Matrix, w: Array, b: float, size: int) -> Matrix:
    """The patches within a window are half their side apart. How far apart are the windows?"""
    return window_scores(image, w, b, size)[:: size // 2, :: size // 2]


@mistake(window_scores)
def no_bias(image: Matrix, w: Array, b: float, size: int) -> Matrix:
    """What should the score of a blank window be?"""
    return window_scores(image, w, 0, size)


@mistake(window_scores)
def squeezed(image: Matrix, w: Array, b: float, size: int) -> Matrix:
    """What shape should the result have when there is only one row of windows?"""
    return window_scores(image, w, b, size).squeeze()


@alternative(window_scores)
def shares_the_features(image: Matrix, w: Array, b: float, size: int) -> Matrix:
    """Windows whose corners agree modulo size / 2 read their features from one array."""
    half, count = size // 2, w.shape[1]
    scores = np.zeros(np.subtract(image.shape, (count + 1) * half - 1))
    for row, column in np.ndindex(half, half):
        if scores[row:, column:].size:
            features = windows(haar_features(image[row:, column:], size), count, 1)
            scores[row::half, column::half] = np.einsum("kijab,kab->ij", features, w)
    return scores + b


def best_window(pyramid: dict[int, Matrix], w: Array, b: float, size: int) -> tuple[int, int, int]:
    scores = {scale: window_scores(image, w, b, size) for scale, image in pyramid.items()}
    scale = max(scores, key=lambda each: scores[each].max())
    row, column = np.unravel_index(scores[scale].argmax(), scores[scale].shape)
    return int(scale * row), int(scale * column), scale


def detect(image: Matrix, w: Array, b: float, size: int, scales: Indices) -> tuple[int, int, int]:
    return best_window({s: windows(image, s, s).mean(axis=(2, 3)) for s in scales}, w, b, size)


@mistake(detect)
def shrunken_coordinates(image: Matrix, w: Array, b: float, size: int, scales: Indices) -> tuple[int, int, int]:
    """You found the right window. In the pixels of which image did you give its position?"""
    row, column, scale = detect(image, w, b, size, scales)
    return row // scale, column // scale, scale


@mistake(detect)
def column_first(image: Matrix, w: Array, b: float, size: int, scales: Indices) -> tuple[int, int, int]:
    """You found the right window. Which of its coordinates comes first?"""
    row, column, scale = detect(image, w, b, size, scales)
    return column, row, scale


@mistake(detect)
def drops_pixels(image: Matrix, w: Array, b: float, size: int, scales: Indices) -> tuple[int, int, int]:
    """When you shrink the image, does every pixel of a block have a say?"""
    return best_window({s: windows(image, s, s)[:, :, 0, 0] for s in scales}, w, b, size)


@mistake(detect)
def best_starts_at_zero(image: Matrix, w: Array, b: float, size: int, scales: Indices) -> tuple[int, int, int]:
    """Every score may be negative. What does your search take for the best score before it has seen any?"""
    row, column, scale = detect(image, w, b, size, scales)
    highest = window_scores(windows(image, scale, scale).mean(axis=(2, 3)), w, b, size).max()
    return (row, column, scale) if highest > 0 else (0, 0, scales[0])


@alternative(detect)
def enlarges_the_wavelets(image: Matrix, w: Array, b: float, size: int, scales: Indices) -> tuple[int, int, int]:
    """A mean of block means is a mean of pixels, so the image need not shrink."""
    maps = [(s, shares_the_features(image, w, b, s * size)[::s, ::s]) for s in scales]
    return max((score, s * i, s * j, s) for s, scores in maps for (i, j), score in np.ndenumerate(scores))[1:]


def raw_gabor(size: int, theta: float, sigma: float, wavelength: float, gamma: float) -> Matrix:
    y, x = np.indices((size, size)) - size // 2
    u, v = x * np.cos(theta) + y * np.sin(theta), y * np.cos(theta) - x * np.sin(theta)
    return np.exp(-(u**2 + gamma**2 * v**2) / (2 * sigma**2)) * np.cos(2 * np.pi * u / wavelength)


def gabor(size: int, theta: float, sigma: float, wavelength: float, gamma: float) -> Matrix:
    F = raw_gabor(size, theta, sigma, wavelength, gamma)
    return (F - F.mean()) / norm(F - F.mean())


@mistake(gabor)
def y_upwards(size: int, theta: float, sigma: float, wavelength: float, gamma: float) -> Matrix:
    """Your stripes lean the other way. Does y grow or fall with the row?"""
    return gabor(size, -theta, sigma, wavelength, gamma)


@mistake(gabor)
def x_along_rows(size: int, theta: float, sigma: float, wavelength: float, gamma: float) -> Matrix:
    """With theta = 0 the stripes should be vertical. Does x go with the row or with the column?"""
    return gabor(size, theta, sigma, wavelength, gamma).T


@mistake(gabor)
def keeps_the_mean(size: int, theta: float, sigma: float, wavelength: float, gamma: float) -> Matrix:
    """What does your filter give on a patch of uniform grey?"""
    F = raw_gabor(size, theta, sigma, wavelength, gamma)
    return F / norm(F)


@alternative(gabor)
def in_the_complex_plane(size: int, theta: float, sigma: float, wavelength: float, gamma: float) -> Matrix:
    offsets = np.arange(size) - (size - 1) / 2
    z = (offsets + 1j * offsets[:, None]) * np.exp(-1j * theta)
    F = np.exp(2j * np.pi * z.real / wavelength - (np.hypot(z.real, gamma * z.imag) / sigma) ** 2 / 2).real
    return (F - F.mean()) / (size * F.std())


def s1(image: Matrix, filters: list[Matrix]) -> Array:
    maps = []
    for F in filters:
        patches = windows(np.pad(image, len(F) // 2), len(F), 1)
        lengths = norm(patches, axis=(2, 3))
        maps.append(np.abs(np.tensordot(patches, F)) / np.where(lengths, lengths, np.inf))
    return np.array(maps)


@mistake(s1)
def flips_the_filter(image: Matrix, filters: list[Matrix]) -> Array:
    """A library's convolution turns the filter round, unlike its correlation. Which one is wanted here?"""
    return s1(image, [F[::-1, ::-1] for F in filters])


@mistake(s1)
def mirrors_the_edge(image: Matrix, filters: list[Matrix]) -> Array:
    """Your responses are right away from the edges. What does your library put beyond them?"""
    return s1(np.pad(image, 2, "symmetric"), filters)[:, 2:-2, 2:-2]


@mistake(s1)
def guards_the_division(image: Matrix, filters: list[Matrix]) -> Array:
    """A dark image should give the same responses as a bright one. Do you add a sizeable constant to the norm?"""
    lengths = np.array([norm(windows(np.pad(image, len(F) // 2), len(F), 1), axis=(2, 3)) for F in filters])
    return s1(image, filters) * lengths / (lengths + 1e-3)


@alternative(s1)
def by_two_correlations(image: Matrix, filters: list[Matrix]) -> Array:
    from scipy.ndimage import correlate

    energies = [correlate(image**2, np.ones_like(F), mode="constant") for F in filters]
    return np.abs([correlate(image, F, mode="constant") for F in filters]) / np.sqrt(np.maximum(energies, 1e-30))


def c1(maps: Array, pool: int, stride: int) -> Array:
    return windows(np.maximum(maps[:-1], maps[1:]), pool, stride).max(axis=(-2, -1))


@mistake(c1)
def averages(maps: Array, pool: int, stride: int) -> Array:
    """Should weak responses around a strong one water it down?"""
    return windows(np.maximum(maps[:-1], maps[1:]), pool, stride).mean(axis=(-2, -1))


@mistake(c1)
def windows_never_overlap(maps: Array, pool: int, stride: int) -> Array:
    """Windows may overlap. Where do you use stride?"""
    return c1(maps, pool, pool)


@mistake(c1)
def whole_strides_only(maps: Array, pool: int, stride: int) -> Array:
    """The last window must fit in the maps. Need a whole stride fit there too?"""
    *_, H, W = maps.shape
    return c1(maps, pool, stride)[..., : H // stride, : W // stride]


@alternative(c1)
def by_shifted_copies(maps: Array, pool: int, stride: int) -> Array:
    scales, _, H, W = maps.shape
    shifts = np.ndindex(2, pool, pool)
    copies = [maps[s : s + scales - 1, :, i : i + H - pool + 1, j : j + W - pool + 1] for s, i, j in shifts]
    return np.max(copies, axis=0)[..., ::stride, ::stride]


def learn_templates(patches: Matrix, start: Matrix, steps: int) -> Matrix:
    templates = start.copy()
    for _ in range(steps):
        nearest = norm(patches[:, None] - templates, axis=2).argmin(axis=1)
        for k in set(nearest):
            templates[k] = patches[nearest == k].mean(axis=0)
    return templates


@mistake(learn_templates)
def empty_becomes_zero(patches: Matrix, start: Matrix, steps: int) -> Matrix:
    """What becomes of a template that no patch chooses?"""
    for _ in range(steps):
        moved = learn_templates(patches, start, 1)
        chosen = norm(patches[:, None] - start, axis=2).argmin(axis=1)
        start = moved * np.isin(np.arange(len(start)), chosen)[:, None]
    return start


@mistake(learn_templates)
def runs_to_the_end(patches: Matrix, start: Matrix, steps: int) -> Matrix:
    """What should come back when steps is 0?"""
    return learn_templates(patches, start, 30)


@mistake(learn_templates)
def empty_starts_again(patches: Matrix, start: Matrix, steps: int) -> Matrix:
    """A template may move in one round, and get no patch in the next. Where should it be then?"""
    templates = start
    for _ in range(steps):
        chosen = np.isin(np.arange(len(start)), norm(patches[:, None] - templates, axis=2).argmin(axis=1))
        templates = np.where(chosen[:, None], learn_templates(patches, templates, 1), start)
    return templates


@alternative(learn_templates)
def by_matrix_products(patches: Matrix, start: Matrix, steps: int) -> Matrix:
    for _ in range(steps):
        members = np.eye(len(start))[(2 * patches @ start.T - np.sum(start**2, axis=1)).argmax(axis=1)].T
        counts = members.sum(axis=1, keepdims=True)
        start = np.where(counts, members @ patches / np.maximum(counts, 1), start)
    return start


def squared_distances(bands: Array, templates: Array) -> Array:
    """With shape (templates, bands, orientations, down, across)."""
    *_, side = templates.shape
    patches = windows(bands, side, 1)
    return np.array([np.sum((patches - t[:, None, None]) ** 2, axis=(-2, -1)) for t in templates])


def c2(bands: Array, templates: Array, beta: float) -> Vector:
    return np.exp(-beta * squared_distances(bands, templates).sum(axis=2)).max(axis=(1, 2, 3))


@mistake(c2)
def orientations_apart(bands: Array, templates: Array, beta: float) -> Vector:
    """Does a patch match a template if just one of its orientations does?"""
    return np.exp(-beta * squared_distances(bands, templates)).max(axis=(1, 2, 3, 4))


@mistake(c2)
def first_band(bands: Array, templates: Array, beta: float) -> Vector:
    """If the object grows, it shows in another band. Does your maximum reach that one?"""
    return c2(bands[:1], templates, beta)


@mistake(c2)
def overhangs_the_edge(bands: Array, templates: Array, beta: float) -> Vector:
    """Some of your responses are too high. Do all your patches lie wholly inside the bands?"""
    return c2(np.pad(bands, [(0, 0), (0, 0), (1, 1), (1, 1)]), templates, beta)


@alternative(c2)
def by_nearest_neighbours(bands: Array, templates: Array, beta: float) -> Vector:
    from scipy.spatial import KDTree

    patches = sliding_window_view(bands, (1, *templates.shape[1:])).reshape(-1, templates[0].size)
    return np.exp(-beta * KDTree(patches).query(templates.reshape(len(templates), -1))[0] ** 2)


def train_convolution(images: Array, targets: Array, K0: Matrix, step: float, steps: int) -> Matrix:
    K, patches = K0, windows(images, len(K0), 1)
    for _ in range(steps):
        outputs = np.tanh(np.tensordot(patches, K))
        K = K - step * np.tensordot((outputs - targets) * (1 - outputs**2), patches, 3) / targets.size
    return K


@mistake(train_convolution)
def averages_over_images(images: Array, targets: Array, K0: Matrix, step: float, steps: int) -> Matrix:
    """Your steps are far too long. Is the loss a mean over the images alone, or over their patches too?"""
    return train_convolution(images, targets, K0, step * targets[0].size, steps)


@mistake(train_convolution)
def true_convolution(images: Array, targets: Array, K0: Matrix, step: float, steps: int) -> Matrix:
    """A library's convolution turns the filter round, unlike its correlation. Which one is wanted here?"""
    return train_convolution(images, targets, K0[::-1, ::-1], step, steps)[::-1, ::-1]


@mistake(train_convolution)
def stops_early(images: Array, targets: Array, K0: Matrix, step: float, steps: int) -> Matrix:
    """Do you make every update, even when the loss and its gradient are small?"""
    for _ in range(steps):
        moved = train_convolution(images, targets, K0, step, 1)
        if norm(moved - K0) < 1e-4 * step:
            break
        K0 = moved
    return K0


@alternative(train_convolution)
def by_correlations(images: Array, targets: Array, K0: Matrix, step: float, steps: int) -> Matrix:
    """The gradient of a correlation is the correlation of the images with the errors."""
    from scipy.signal import correlate

    for _ in range(steps):
        Z = correlate(images, K0[None], "valid", "direct")
        K0 = K0 - step / Z.size * correlate(images, (np.tanh(Z) - targets) / np.cosh(Z) ** 2, "valid", "direct")[0]
    return K0
