"""The benchmark's assignment, and one network to train."""

import numpy as np

from grader import Case, Matrix, Rng, Settings, Vector, borrow, problem

settings = Settings(requires=["scipy.linalg", "torch"])

ridge = borrow("fitting.py", "ridge")
least_squares_gd = borrow("fitting.py", "least_squares_gd")


def wave(rng: Rng, size: int) -> Case:
    X = rng.normal(size=(200, 2))
    return dict(X=X, y=np.sin(2 * X[:, 0]) * X[:, 1], steps=200)


@problem(points=1, inputs=wave, cases=(1, 0))
def train(X: Matrix, y: Vector, steps: int) -> Vector:
    """Return the predictions on X of a 2-32-32-1 tanh network, made after `torch.manual_seed(0)`, once it has
    taken `steps` full-batch Adam steps of size 0.003 on the mean squared error.
    """
