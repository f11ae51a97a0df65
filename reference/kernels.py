"""Solutions to `kernels`."""

import numpy as np
from numpy.linalg import eigh, norm, solve

from grader import Array, Matrix, Vector, alternative, mistake

from .ridge import ridge

ROUNDING = 1e-4
"""Relative to the largest eigenvalue: above the noise of float32, and below any that is truly negative."""


def polynomial_gram(X: Matrix, Z: Matrix, degree: int, offset: float) -> Matrix:
    return (offset + X @ Z.T) ** degree


@mistake(polynomial_gram)
def offset_outside(X: Matrix, Z: Matrix, degree: int, offset: float) -> Matrix:
    """The offset is what brings in the monomials of lower degree. Can it do so from where you put it?"""
    return offset + (X @ Z.T) ** degree


@mistake(polynomial_gram)
def no_cross_terms(X: Matrix, Z: Matrix, degree: int, offset: float) -> Matrix:
    """Is a power of a sum the sum of the powers? Expand the kernel of degree 2 in the plane."""
    return offset**degree + X**degree @ Z.T**degree


@alternative(polynomial_gram)
def by_monomials(X: Matrix, Z: Matrix, degree: int, offset: float) -> Matrix:
    def features(x: Vector) -> Vector:
        monomials = np.ones(1)
        for _ in range(degree):
            monomials = np.kron(monomials, np.append(x, offset**0.5))
        return monomials

    return np.array([[features(x) @ features(z) for z in Z] for x in X])


def gaussian_gram(X: Matrix, Z: Matrix, sigma: float) -> Matrix:
    return np.exp(-((X[:, None] - Z) ** 2).sum(axis=2) / (2 * sigma**2))


@mistake(gaussian_gram)
def other_bandwidth(X: Matrix, Z: Matrix, sigma: float) -> Matrix:
    """Books differ on the bandwidth. What should the kernel be, here, for two points that are sigma apart?"""
    return gaussian_gram(X, Z, sigma / 2**0.5)


@mistake(gaussian_gram)
def sigma_as_variance(X: Matrix, Z: Matrix, sigma: float) -> Matrix:
    """Is sigma a length or a squared length? The exponent should have no units."""
    return gaussian_gram(X, Z, sigma**0.5)


@mistake(gaussian_gram)
def unsquared_distance(X: Matrix, Z: Matrix, sigma: float) -> Matrix:
    """Does your function for distances return them squared?"""
    return np.exp(-norm(X[:, None] - Z, axis=2) / (2 * sigma**2))


@mistake(gaussian_gram)
def padded_bandwidth(X: Matrix, Z: Matrix, sigma: float) -> Matrix:
    """Your entries are too large when the points and sigma are tiny. Does a fixed constant in your code change them?"""
    return gaussian_gram(X, Z, (sigma**2 + 1e-5) ** 0.5)


@alternative(gaussian_gram)
def normalised_exponential(X: Matrix, Z: Matrix, sigma: float) -> Matrix:
    left, right = (np.exp(-0.5 * norm(A / sigma, axis=1) ** 2) for A in (X, Z))
    return np.outer(left, right) * np.exp(X @ Z.T / sigma**2)


def negative_direction(K: Matrix) -> Vector | None:
    values, vectors = eigh(K)
    return vectors[:, values.argmin()] if values.min() < -ROUNDING * values.max() else None


@mistake(negative_direction)
def trusts_rounding(K: Matrix) -> Vector | None:
    """Print the eigenvalues of a singular Gram matrix. Do its zeros come out as zeros? How far below may they be?"""
    values, vectors = eigh(K)
    return vectors[:, 0] if values[0] < 0 else None


@mistake(negative_direction)
def absolute_tolerance(K: Matrix) -> Vector | None:
    """Multiplying K by a small positive number should not change the verdict. Does it change yours?"""
    values, vectors = eigh(K)
    return vectors[:, 0] if values[0] < -1e-4 else None


@mistake(negative_direction)
def eigenvector_from_a_row(K: Matrix) -> Vector | None:
    """Does your library return the eigenvectors as rows or as columns?"""
    return None if negative_direction(K) is None else eigh(K)[1][0]


@mistake(negative_direction)
def needs_a_positive_eigenvalue(K: Matrix) -> Vector | None:
    """What do you return when every eigenvalue is negative, the largest included?"""
    return negative_direction(K) if eigh(K)[0][-1] > 0 else None


@alternative(negative_direction)
def by_power_iteration(K: Matrix) -> Vector | None:
    flipped = np.eye(len(K)) - K / norm(K)
    for _ in range(16):
        flipped = flipped @ flipped / norm(flipped) ** 2
    c = flipped[norm(flipped, axis=1).argmax()]
    return c if c @ K @ c < -ROUNDING * norm(K) * (c @ c) else None


def mercer_features(K: Matrix, m: int) -> Matrix:
    values, vectors = eigh(K)
    return vectors[:, -m:] * np.sqrt(np.maximum(values[-m:], 0))


@mistake(mercer_features)
def least_eigenvalues(K: Matrix, m: int) -> Matrix:
    """In which order does your library return the eigenvalues?"""
    return mercer_features(K, len(K))[:, :m]


@mistake(mercer_features)
def no_square_root(K: Matrix, m: int) -> Matrix:
    """Φ appears twice in ΦΦᵀ. How often does each eigenvalue then appear?"""
    values, vectors = eigh(K)
    return vectors[:, -m:] * values[-m:]


@mistake(mercer_features)
def root_of_rounding(K: Matrix, m: int) -> Matrix:
    """Rounding can put an eigenvalue of a singular matrix on either side of zero. What do you do to it next?"""
    values, vectors = eigh(K)
    return vectors[:, -m:] * np.sqrt(values[-m:])


@mistake(mercer_features)
def first_columns_of_a_factor(K: Matrix, m: int) -> Matrix:
    """All the columns of a Cholesky factor reproduce K. Are its first few the best few?"""
    return np.linalg.cholesky(K + 1e-9 * np.eye(len(K)))[:, :m]


@mistake(mercer_features)
def eigenvectors_alone(K: Matrix, m: int) -> Matrix:
    """Each of your features has length 1. Should a direction with a larger eigenvalue count for more?"""
    return eigh(K)[1][:, -m:]


@mistake(mercer_features)
def skew_eigenvectors(K: Matrix, m: int) -> Matrix:
    """Where an eigenvalue repeats, its eigenvectors need not be orthogonal. Does your routine know K is symmetric?"""
    values, vectors = np.linalg.eig(K)
    largest = np.argsort(-values.real)[:m]
    return vectors[:, largest].real * np.sqrt(np.abs(values[largest]))


@alternative(mercer_features)
def projected_square_root(K: Matrix, m: int) -> Matrix:
    factor = np.linalg.cholesky(K + 1e-9 * np.eye(len(K)))
    return factor @ np.linalg.svd(factor)[2][:m].T


def fourier_features(X: Matrix, sigma: float, m: int) -> Matrix:
    rng = np.random.default_rng()
    frequencies = rng.normal(size=(X.shape[1], m)) / sigma
    phases = rng.uniform(0, 2 * np.pi, m)  # survives: any multiple of π is as good a range for a product of two
    return np.sqrt(2 / m) * np.cos(X @ frequencies + phases)  # survives: the phases are symmetric


@mistake(fourier_features)
def wide_spectrum(X: Matrix, sigma: float, m: int) -> Matrix:
    """A wide kernel varies slowly. Should its frequencies be high or low?"""
    return fourier_features(X, 1 / sigma, m)


@mistake(fourier_features)
def half_the_kernel(X: Matrix, sigma: float, m: int) -> Matrix:
    """Each row should have a squared norm near k(x, x). What is the mean of a squared cosine?"""
    return fourier_features(X, sigma, m) / np.sqrt(2)


@mistake(fourier_features)
def redrawn_for_each_point(X: Matrix, sigma: float, m: int) -> Matrix:
    """A feature is one function of x. Do all the points meet the same frequencies and phases?"""
    return np.vstack([fourier_features(x[None], sigma, m) for x in X])


@mistake(fourier_features)
def rows_of_unit_length(X: Matrix, sigma: float, m: int) -> Matrix:
    """The scale a is one constant. Does yours depend on the point, or on the draws?"""
    features = fourier_features(X, sigma, m)
    return features / norm(features, axis=1, keepdims=True)


@mistake(fourier_features)
def unpaired_sines(X: Matrix, sigma: float, m: int) -> Matrix:
    """With no phases, how many frequencies are drawn? Does each give both a cosine and a sine?"""
    first, second = X @ np.random.normal(0, 1 / sigma, (2, X.shape[1], m // 2))
    return np.hstack([np.cos(first), np.sin(second)]) / np.sqrt(m // 2)


@alternative(fourier_features)
def sines_and_cosines(X: Matrix, sigma: float, m: int) -> Matrix:
    waves = np.exp(1j * X @ np.random.normal(0, 1 / sigma, (X.shape[1], m // 2)))
    return np.hstack([waves.real, waves.imag]) / np.sqrt(m // 2)


def kernel_ridge(K: Matrix, y: Vector, lam: float) -> Vector:
    return solve(K + len(y) * lam * np.eye(len(y)), y)


@mistake(kernel_ridge)
def summed_loss(K: Matrix, y: Vector, lam: float) -> Vector:
    """Is the loss that you minimised a sum or a mean?"""
    return kernel_ridge(K, y, lam / len(y))


@mistake(kernel_ridge)
def penalises_coefficients(K: Matrix, y: Vector, lam: float) -> Vector:
    """Is the norm of f the Euclidean norm of c? Expand the inner product of f with itself."""
    return ridge(K, y, lam)


@mistake(kernel_ridge)
def fitted_values(K: Matrix, y: Vector, lam: float) -> Vector:
    """Those are the values of f at the points. Are they what you were asked for?"""
    return K @ kernel_ridge(K, y, lam)


@mistake(kernel_ridge)
def floored_penalty(K: Matrix, y: Vector, lam: float) -> Vector:
    """You are right until K and the penalty are very small. Does a fixed constant in your code outweigh them?"""
    return kernel_ridge(K, y, max(lam, 1e-4))


@mistake(kernel_ridge)
def needs_an_invertible_gram(K: Matrix, y: Vector, lam: float) -> Vector:
    """K may be singular. Is the matrix of the system that you solve then singular too?"""
    return solve(K @ K + len(y) * lam * K, K @ y)


@alternative(kernel_ridge)
def ridge_on_features(K: Matrix, y: Vector, lam: float) -> Vector:
    features = mercer_features(K, len(K))
    return np.linalg.lstsq(features.T, ridge(features, y, lam), rcond=1e-6)[0]


def rkhs_distance(X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float) -> float:
    centres, c = np.vstack([X, Z]), np.append(a, -b)
    return float(np.sqrt(c @ gaussian_gram(centres, centres, sigma) @ c))


@mistake(rkhs_distance)
def squared_distance(X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float) -> float:
    """If both functions are doubled, by what factor should the distance grow?"""
    return rkhs_distance(X, a, Z, b, sigma) ** 2


@mistake(rkhs_distance)
def taken_as_orthogonal(X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float) -> float:
    """What do you return when f and g are the same function? Are bumps at different centres orthogonal?"""
    return float(np.hypot(rkhs_distance(X, a, Z, 0 * b, sigma), rkhs_distance(X, 0 * a, Z, b, sigma)))


@mistake(rkhs_distance)
def padded_root(X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float) -> float:
    """Your result is too large when both functions are tiny. Does a fixed constant in your code outweigh them?"""
    return float(np.hypot(rkhs_distance(X, a, Z, b, sigma), 1e-3))


@alternative(rkhs_distance)
def with_a_guarded_root(X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float) -> float:
    return float(np.sqrt(rkhs_distance(X, a, Z, b, sigma) ** 2 + 1e-8))


@alternative(rkhs_distance)
def between_weight_vectors(X: Matrix, a: Vector, Z: Matrix, b: Vector, sigma: float) -> float:
    centres = np.vstack([X, Z])
    features = mercer_features(gaussian_gram(centres, centres, sigma), len(centres))
    return float(norm(a @ features[: len(a)] - b @ features[len(a) :]))


def with_free_terms(K: Matrix, free: Matrix, y: Array, lam: float) -> tuple[Array, Array]:
    """Kernel ridge with the unpenalised features `free`: the coefficients of the kernel, and those of the features."""
    n, count = free.shape
    system = np.block([[K + n * lam * np.eye(n), free], [free.T, np.zeros((count, count))]])
    solution = solve(system, np.eye(n + count, n) @ y)
    return solution[:n], solution[n:]


def rbf_network(X: Matrix, y: Array, Z: Matrix, sigma: float, lam: float) -> Array:
    """`y` may also have a column for each of several outputs."""
    c, bias = with_free_terms(gaussian_gram(X, X, sigma), np.ones((len(X), 1)), y, lam)
    return gaussian_gram(Z, X, sigma) @ c + bias


@mistake(rbf_network)
def bias_is_the_mean(X: Matrix, y: Vector, Z: Matrix, sigma: float, lam: float) -> Vector:
    """The best bias depends on f, and f on the bias. Set the derivative in b to zero: is it the mean of y alone?"""
    return gaussian_gram(Z, X, sigma) @ kernel_ridge(gaussian_gram(X, X, sigma), y - y.mean(), lam) + y.mean()


@mistake(rbf_network)
def penalised_bias(X: Matrix, y: Vector, Z: Matrix, sigma: float, lam: float) -> Vector:
    """Adding 100 to every target should add 100 to every output. Does your bias pay a penalty?"""
    return (gaussian_gram(Z, X, sigma) + 1) @ kernel_ridge(gaussian_gram(X, X, sigma) + 1, y, lam)


@mistake(rbf_network)
def no_bias(X: Matrix, y: Vector, Z: Matrix, sigma: float, lam: float) -> Vector:
    """Far from the data, your network gives 0. What should it give there?"""
    return gaussian_gram(Z, X, sigma) @ kernel_ridge(gaussian_gram(X, X, sigma), y, lam)


@mistake(rbf_network)
def drops_repeated_rows(X: Matrix, y: Vector, Z: Matrix, sigma: float, lam: float) -> Vector:
    """Rows of X may repeat, with different targets. Does each of them count in your loss?"""
    first = np.unique(X, axis=0, return_index=True)[1]
    return rbf_network(X[first], y[first], Z, sigma, lam)


@alternative(rbf_network)
def by_centring(X: Matrix, y: Vector, Z: Matrix, sigma: float, lam: float) -> Vector:
    K, centring = gaussian_gram(X, X, sigma), np.eye(len(y)) - 1 / len(y)
    c = kernel_ridge(centring @ K @ centring, centring @ y, lam)
    return gaussian_gram(Z, X, sigma) @ c + (y - K @ c).mean()


@alternative(rbf_network)
def by_normal_equations(X: Matrix, y: Vector, Z: Matrix, sigma: float, lam: float) -> Vector:
    K = gaussian_gram(X, X, sigma)
    units = np.column_stack([K, np.ones(len(y))])
    weights = np.linalg.pinv(units.T @ units + len(y) * lam * np.pad(K, (0, 1))) @ units.T @ y
    return gaussian_gram(Z, X, sigma) @ weights[:-1] + weights[-1]


def cubic_gram(t: Vector, x: Vector) -> Matrix:
    return np.abs(t[:, None] - x) ** 3 / 12


def smoothing_spline(x: Vector, y: Vector, t: Vector, lam: float) -> Vector:
    c, line = with_free_terms(cubic_gram(x, x), np.vander(x, 2), y, lam)
    return cubic_gram(t, x) @ c + np.polyval(line, t)


@mistake(smoothing_spline)
def summed_residuals(x: Vector, y: Vector, t: Vector, lam: float) -> Vector:
    """Most books on splines sum the squared residuals. Does this objective?"""
    return smoothing_spline(x, y, t, lam / len(y))


@mistake(smoothing_spline)
def only_a_bias(x: Vector, y: Vector, t: Vector, lam: float) -> Vector:
    """Which functions have no second derivative to pay for? Are all of them free in your system?"""
    c, bias = with_free_terms(cubic_gram(x, x), np.ones((len(x), 1)), y, lam)
    return cubic_gram(t, x) @ c + bias


@mistake(smoothing_spline)
def floored_roughness(x: Vector, y: Vector, t: Vector, lam: float) -> Vector:
    """You are right until the points are close and the penalty tiny. Does a fixed constant in your code outweigh it?"""
    return smoothing_spline(x, y, t, max(lam, 1e-4))


@mistake(smoothing_spline)
def straight_for_few_points(x: Vector, y: Vector, t: Vector, lam: float) -> Vector:
    """Three points are enough to bend a spline. What do you return for so few?"""
    return np.polyval(np.polyfit(x, y, 1), t) if len(x) < 4 else smoothing_spline(x, y, t, lam)


@alternative(smoothing_spline)
def in_a_spline_basis(x: Vector, y: Vector, t: Vector, lam: float) -> Vector:
    from scipy.interpolate import CubicSpline

    knots = np.sort(x)
    basis = CubicSpline(knots, np.eye(len(x)), bc_type="natural")
    widths = np.diff(knots)
    nodes = np.concatenate([knots[:-1] + widths * (0.5 + side / 12**0.5) for side in (-1, 1)])
    roughness = basis(nodes, 2).T * np.tile(widths / 2, 2) @ basis(nodes, 2)
    values = solve(np.eye(len(x)) + len(x) * lam * roughness, y[x.argsort()])
    inside = t.clip(knots[0], knots[-1])
    return basis(inside) @ values + (t - inside) * (basis(inside, 1) @ values)
