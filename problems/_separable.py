"""Data that is separable through the origin, with a maximum margin that is known by construction."""

import numpy as np
from numpy.linalg import norm

from grader import Matrix, Rng, Vector


def separable(rng: Rng, n: int, d: int, gamma: float, supports: int) -> tuple[Matrix, Vector, Vector]:
    """Points in the unit ball, labels of both signs, and the unit vector that attains the maximum margin `gamma`.

    The support vectors, 2 <= supports <= min(n, d) of them, surround that vector, so that any tilt lowers the
    margin of one. The other points lean to one side, so that the mean points elsewhere. Needs gamma <= 0.4.
    """
    best = np.ones(d) / np.sqrt(d)
    corners = np.eye(supports, d) - np.eye(supports, d).mean(0)
    lean, noise = rng.normal(size=(1, d)), rng.normal(size=(n - supports, d))
    lean, noise = (_unit(v - np.outer(v @ best, best)) for v in (lean, noise))
    others = 0.6 * lean + rng.uniform(0, 0.7, (n - supports, 1)) * noise
    across = np.vstack([rng.uniform(0.6, 1, (supports, 1)) * _unit(corners), others / 1.3])
    along = gamma * np.append(np.ones(supports), rng.uniform(1.2, 2, n - supports))[:, None]
    rotation = np.linalg.qr(rng.normal(size=(d, d)))[0]
    signed = rng.permutation(along * best + np.sqrt(1 - along**2) * across) @ rotation
    y = rng.permutation(np.append([1.0, -1.0], rng.choice([1.0, -1.0], n - 2)))
    return y[:, None] * signed, y, best @ rotation


def _unit(rows: Matrix) -> Matrix:
    return rows / norm(rows, axis=1, keepdims=True)
