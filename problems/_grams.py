"""Gram matrices for the sets on kernels, from a kernel that none of them asks for."""

import numpy as np

from grader import Matrix, Rng


def exponential_gram(X: Matrix) -> Matrix:
    """The Gram matrix of exp(-|x - z|), which is positive definite."""
    return np.exp(-np.linalg.norm(X[:, None] - X, axis=2))


def gram(rng: Rng, n: int, singular: bool) -> Matrix:
    """Of the linear kernel on n points of the plane if `singular`, and otherwise of full rank."""
    X = rng.normal(size=(n, 2))
    return X @ X.T if singular else rng.uniform(1.3, 2) * exponential_gram(X)
