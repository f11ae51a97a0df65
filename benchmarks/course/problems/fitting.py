"""The benchmark's assignment. Counts of cases are pairs: public, then secret."""

from grader import Case, Matrix, Rng, Settings, Vector, problem

settings = Settings(requires=["scipy.linalg"])


def regression(rng: Rng, size: int) -> Case:
    return dict(X=rng.normal(size=(50, 20)), y=rng.normal(size=50), lam=rng.uniform(0.1, 1))


def descent(rng: Rng, size: int) -> Case:
    return dict(X=rng.normal(size=(10, 60)), y=rng.normal(size=10), w0=rng.normal(size=60), step=0.002, steps=400)


@problem(points=1, inputs=regression, cases=(10, 10))
def ridge(X: Matrix, y: Vector, lam: float) -> Vector:
    r"""Return the $w$ that minimises $\frac1n \|Xw-y\|^2 + \lambda \|w\|^2$."""


@problem(points=1, inputs=descent, cases=(3, 2))
def least_squares_gd(X: Matrix, y: Vector, w0: Vector, step: float, steps: int) -> Vector:
    r"""Return $w$ after `steps` updates $w \leftarrow w - \text{step} \cdot X^\top (Xw - y)$ from `w0`."""
