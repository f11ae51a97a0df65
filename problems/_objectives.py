"""Objectives that answers see only through oracles: f(w) = scale (level + sum of h(z)), where z = A (w - best)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from grader import Array, Case, Matrix, Rng, Vector, oracle

from ._matrices import with_spectrum
from ._runs import LONG

Value = Callable[[Vector], float]
Gradient = Callable[[Vector], Vector]

BUDGET = 1000
"""How often one call of an answer may call each oracle. The sets' introductions state it."""


class Profile(NamedTuple):
    """A function h of one variable with its least value, 0, at 0."""

    height: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    curvature: float = np.inf
    """The largest second derivative."""


def rippled(height: float) -> Profile:
    return Profile(lambda z: z**2 + height * np.sin(z) ** 2, lambda z: 2 * z + height * np.sin(2 * z), 2 + 2 * height)


PROFILES = {
    "square": Profile(lambda z: z**2 / 2, lambda z: z, 1),
    "absolute": Profile(np.abs, np.sign),
    # It is flat between -1 and 1.
    "trough": Profile(lambda z: np.maximum(np.abs(z) - 1, 0), lambda z: np.sign(z) * (np.abs(z) > 1)),
    # It is flat between -1 and 1, and smooth.
    "basin": Profile(lambda z: (z - np.clip(z, -1, 1)) ** 2 / 2, lambda z: z - np.clip(z, -1, 1), 1),
    # Convex, and nearly straight far from 0.
    "soft": Profile(lambda z: z**2 / (1 + np.hypot(1, z)), lambda z: z / np.hypot(1, z), 1),
    # Its second derivative lies between 1/2 and 1.
    "firm": Profile(lambda z: (3 * z**2 / 2 + 1 - np.cos(z)) / 4, lambda z: (3 * z + np.sin(z)) / 4, 1),
    "exponential": Profile(lambda z: np.expm1(z) - z, np.expm1),
    # Not convex, yet slope² >= height / 3.
    "ripples": rippled(3),
    # It has local minima near ±π.
    "wells": rippled(10),
}


def value(w: Vector, profile: str, A: Matrix, best: Vector, level: float, scale: float = 1) -> float:
    return scale * float(level + PROFILES[profile].height(A @ (w - best)).sum())


def gradient(w: Vector, profile: str, A: Matrix, best: Vector, scale: float = 1) -> Vector:
    return scale * PROFILES[profile].slope(A @ (w - best)) @ A


def objective(rng: Rng, profile: str, A: Matrix, offset: Vector, scale: float = 1) -> Case:
    """A function with a random minimiser `best`, and a start that is `offset` from it."""
    best = rng.normal(size=len(offset))
    shape: Case = dict(profile=profile, A=A, best=best, scale=scale)
    return dict(
        f=oracle(value, budget=BUDGET, level=rng.uniform(1, 2), **shape),
        grad=oracle(gradient, budget=BUDGET, **shape),
        L=scale * PROFILES[profile].curvature * np.linalg.norm(A, 2) ** 2,
        w0=best + offset,
        **shape,
    )


def bowl(rng: Rng, size: int, profile: str = "soft", kappa: float = 16, scale: float = 1) -> Case:
    """An objective whose AᵀA has the condition number `kappa`, with some `steps` to take on it.

    The fifth is so flat that L is far below 1.
    """
    d, largest = size + 1, rng.uniform(1.3, 2) * (0.1 if size == 5 else 1)
    A = with_spectrum(rng, d, d, largest * np.geomspace(1, kappa**-0.5, d))
    offset = np.linalg.solve(A, rng.choice([-1, 1], d) * rng.uniform(0.7, 1.5, d))
    return objective(rng, profile, A, offset, scale) | dict(steps=(2, 3, 0, 1, 6, LONG)[size % 6 - 1])


def whole_path(path: Matrix, w0: Vector, steps: int) -> Matrix:
    """The path, if it has the right shape and start."""
    assert path.shape == (steps + 1, len(w0)), f"The path should have shape {steps + 1, len(w0)}, but has {path.shape}."
    assert np.allclose(path[0], w0, rtol=1e-4), "The path should start at w0."
    return path
