"""Decides whether some balls cover another. Sampling could refute a cover, but would miss most small holes."""

import numpy as np
from numpy.linalg import norm

from grader import Matrix, Vector

ROUNDING = 1e-4
"""The share by which a distance may exceed eps, so that a tight cover passes in float32."""
HALVINGS = 16
"""Along each axis. That makes cells smaller than the holes which `ROUNDING` forgives."""
BUDGET = 5000
"""Cells kept at a time. A tight cover leaves many in doubt, and those farthest from a centre go on."""


def uncovered_point(centres: Matrix, R: float, eps: float) -> Vector | None:
    """A point of the R-ball that is farther than eps from every centre, or None if none is found.

    It halves the cube around the ball again and again, and drops each cell that misses the ball or lies wholly
    within eps of one centre.
    """
    from scipy.spatial import KDTree

    d, reach = centres.shape[1], eps * (1 + ROUNDING)
    centres = np.unique(centres[norm(centres, axis=1) <= R + reach], axis=0)
    if not len(centres):
        return np.zeros(d)
    tree, cells, half = KDTree(centres), np.zeros((1, d)), np.full(d, float(R))
    for axis in HALVINGS * list(range(d)):
        half[axis] /= 2
        shift = half * np.eye(d)[axis]
        cells = np.vstack([cells - shift, cells + shift])
        cells = cells[norm(np.maximum(np.abs(cells) - half, 0), axis=1) <= R]
        if not len(cells):
            break
        points = cells * R / np.maximum(norm(cells, axis=1, keepdims=True), R)
        distances, nearest = tree.query(points)
        if distances.max() > reach:
            return points[distances.argmax()]
        doubtful = norm(np.abs(cells - centres[nearest]) + half, axis=1) > reach
        cells = cells[doubtful][np.argsort(-distances[doubtful], kind="stable")[:BUDGET]]
    return None
