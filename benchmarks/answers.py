# mypy: ignore-errors
"""What invented students write, as PROBLEM__WAY. This file is read as text, and never imported."""

import numpy as np
import scipy.linalg
import torch
from torch import nn


def ridge__solve(X, y, lam):
    n, d = X.shape
    gram = X.T @ X + n * lam * np.eye(d)
    return scipy.linalg.solve(gram, X.T @ y, assume_a="pos")


def ridge__cholesky(X, y, lam):
    n, d = X.shape
    factor = scipy.linalg.cho_factor(X.T @ X / n + lam * np.identity(d))
    return scipy.linalg.cho_solve(factor, X.T @ y / n)


def ridge__inverse(X, y, lam):
    penalty = len(y) * lam * np.eye(X.shape[1])
    inverse = scipy.linalg.inv(np.dot(X.T, X) + penalty)
    return inverse.dot(X.T).dot(y)


def ridge__wrong_sum(X, y, lam):
    gram = X.T @ X + lam * np.eye(X.shape[1])
    return scipy.linalg.solve(gram, X.T @ y)


def ridge__wrong_shape(X, y, lam):
    n, d = X.shape
    return scipy.linalg.solve(X.T @ X + n * lam * np.eye(n), X.T @ y)


def least_squares_gd__in_place(X, y, w0, step, steps):
    w = w0.copy()
    for _ in range(steps):
        w -= step * (X.T @ (X @ w - y))
    return w


def least_squares_gd__residual(X, y, w0, step, steps):
    w = np.array(w0)
    for _ in range(steps):
        residual = y - X.dot(w)
        w = w + step * residual.dot(X)
    return w


def least_squares_gd__counted(X, y, w0, step, steps):
    w, done = w0, 0
    while done < steps:
        gradient = np.dot(X.T, np.dot(X, w) - y)
        w = w - step * gradient
        done += 1
    return w


def least_squares_gd__wrong_start(X, y, w0, step, steps):
    w = np.zeros_like(w0)
    for _ in range(steps):
        w -= step * (X.T @ (X @ w - y))
    return w


def train__sequential(X, y, steps):
    torch.manual_seed(0)
    inputs, targets = torch.tensor(X).float(), torch.tensor(y).float()[:, None]
    net = nn.Sequential(nn.Linear(2, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1))
    adam = torch.optim.Adam(net.parameters(), lr=0.003)
    for _ in range(steps):
        adam.zero_grad()
        loss = nn.functional.mse_loss(net(inputs), targets)
        loss.backward()
        adam.step()
    return net(inputs).detach().numpy().ravel()


def train__by_hand(X, y, steps):
    torch.manual_seed(0)
    inputs = torch.tensor(X, dtype=torch.float32)
    targets = torch.tensor(y, dtype=torch.float32)
    net = nn.Sequential(nn.Linear(2, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1))
    adam = torch.optim.Adam(net.parameters(), 3e-3)
    for _ in range(steps):
        ((net(inputs).squeeze() - targets) ** 2).mean().backward()
        adam.step()
        adam.zero_grad()
    with torch.no_grad():
        return net(inputs).squeeze().numpy()


def train__wrong_stale_gradients(X, y, steps):
    torch.manual_seed(0)
    inputs, targets = torch.tensor(X).float(), torch.tensor(y).float()[:, None]
    net = nn.Sequential(nn.Linear(2, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 1))
    adam = torch.optim.Adam(net.parameters(), lr=0.003)
    for _ in range(steps):
        nn.functional.mse_loss(net(inputs), targets).backward()
        adam.step()
    return net(inputs).detach().numpy().ravel()


# The rest of the built-in set `ridge`.


def ridge_operator__solve(A, delta):
    gram = A.T @ A + delta * np.eye(A.shape[1])
    return scipy.linalg.solve(gram, A.T)


def ridge_operator__spectrum(A, delta):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return Vt.T @ np.diag(s / (s**2 + delta)) @ U.T


def ridge_operator__wrong_mean(A, delta):
    n, d = A.shape
    return np.linalg.inv(A.T @ A + n * delta * np.eye(d)) @ A.T


def pseudoinverse__mask(A, rcond):
    U, s, Vt = scipy.linalg.svd(A, full_matrices=False)
    large = s > rcond * s[0]
    return (Vt[large].T / s[large]) @ U[:, large].T


def pseudoinverse__terms(A, rcond):
    U, s, Vt = np.linalg.svd(A)
    total = np.zeros(A.T.shape)
    for i, sigma in enumerate(s):
        if sigma > rcond * max(s):
            total += np.outer(Vt[i], U[:, i]) / sigma
    return total


def pseudoinverse__wrong_cutoff(A, rcond):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    inverted = [1 / sigma if sigma > rcond else 0 for sigma in s]
    return Vt.T @ np.diag(inverted) @ U.T


def limit_gap__norm(A, delta):
    operator = np.linalg.solve(A.T @ A + delta * np.eye(A.shape[1]), A.T)
    return np.linalg.norm(operator - np.linalg.pinv(A, 1e-8), 2)


def limit_gap__formula(A, delta):
    s = scipy.linalg.svdvals(A)
    least = min(s[s > 1e-8 * s[0]])
    return delta / (least**3 + delta * least)


def limit_gap__wrong_norm(A, delta):
    operator = np.linalg.solve(A.T @ A + delta * np.eye(A.shape[1]), A.T)
    return np.linalg.norm(operator - np.linalg.pinv(A, 1e-8))


def gd_limit__correction(X, y, w0):
    move = np.linalg.lstsq(X, y - X @ w0, rcond=1e-8)[0]
    return w0 + move


def gd_limit__projection(X, y, w0):
    P = np.linalg.pinv(X, 1e-8)
    return P @ y + (np.eye(len(w0)) - P @ X) @ w0


def gd_limit__wrong_start(X, y, w0):
    P = np.linalg.pinv(X, 1e-8)
    return P @ y
