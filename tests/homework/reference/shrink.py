import numpy as np

from grader import Measure, model_solution, staff_check


def denominator(x, lam):
    return len(x) + lam


def estimate(x, lam):
    return x.sum() / denominator(x, lam)


def gap(x, lam):
    return x.mean() - estimate(x, lam)


direction = "towards zero"
variance = "n / (n + lam)^2"
proof = model_solution(
    r"""It is strictly convex, and its derivative $2 (n + \lambda) m - 2 \sum_i x_i$ vanishes at $\hat\mu$.""",
    rubric=[("Shows that it is convex", 1), (r"Solves $f'(m) = 0$", 2), ("Has a sign error", -0.5)],
)


def predict(X, y, X_new):
    return X_new @ np.linalg.lstsq(X, y, rcond=None)[0]


@staff_check(predict, points=0, measure=Measure("worst miss", best="lowest"))
def misses(got, y_new, report):
    """Staff note its largest miss."""
    report(np.abs(got - y_new).max())
