import numpy as np

from grader import Matrix, Vector


def ridge(X: Matrix, y: Vector, lam: float) -> Vector:
    n, d = X.shape
    return np.linalg.solve(X.T @ X + n * lam * np.eye(d), X.T @ y)


def least_squares_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    for _ in range(steps):
        w0 = w0 - step * (X.T @ (X @ w0 - y))
    return w0
