"""100 MB in and 100 MB out, on one public case and one secret one."""

from grader import Case, Matrix, Rng, problem


def large(rng: Rng, size: int) -> Case:
    return dict(X=rng.normal(1, size=(12_500, 1000)))


@problem(points=1, inputs=large, cases=1)
def centred(X: Matrix) -> Matrix:
    """Return X less its column means."""
