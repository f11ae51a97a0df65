"""Random matrices that several sets draw their cases from."""

import numpy as np

from grader import Matrix, Rng, Vector


def with_spectrum(rng: Rng, n: int, d: int, spectrum: Vector) -> Matrix:
    """An (n, d) matrix with these singular values, any others zero, and random singular vectors."""
    left, right = (np.linalg.qr(rng.normal(size=(side, len(spectrum))))[0] for side in (n, d))
    return left * spectrum @ right.T
