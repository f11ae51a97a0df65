import numpy as np


def ridge(X, y, lam):
    d = X.shape[1]
    stacked = np.vstack([X, np.sqrt(lam) * np.eye(d)])
    return np.linalg.lstsq(stacked, np.concatenate([y, np.zeros(d)]), rcond=None)[0]


def ridge_operator(A, delta):
    return np.linalg.inv(A.T @ A + delta * np.eye(A.shape[1])) @ A.T


def pseudoinverse(A, rcond):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    inverted = [1 / value if value > rcond * s[0] else 0 for value in s]
    return Vt.T @ np.diag(inverted) @ U.T


def limit_gap(A, delta):
    return np.linalg.norm(ridge_operator(A, delta) - pseudoinverse(A, 1e-8))


def least_squares_gd(X, y, w0, step, steps):
    w = w0.copy()
    for _ in range(steps):
        w -= step * X.T @ (X @ w - y)
    return w


def gd_limit(X, y, w0):
    P = pseudoinverse(X, 1e-8)
    return P @ y + w0 - P @ X @ w0
