import numpy as np

from grader import alternative, mistake


def means(X):
    return X.mean(axis=0)


@mistake(means)
def medians(X):
    """Is the middle value the mean?"""
    return np.median(X, axis=0)


@alternative(means)
def by_product(X):
    return np.ones(len(X)) @ X / len(X)


def centred(X):
    return X - means(X)


def extremes(x):
    return x.min(), x.max()


def descend(grad, w0, steps):
    for _ in range(steps):
        w0 = w0 - grad(w0) / 10
    return w0


def noise(x):
    return np.random.default_rng().random(len(x))
