"""How long the iterative methods run."""

from grader import Case

LONG = 120
"""Steps in each method's longest case, which is more than the usual limit of 100."""


def schedule(step: float, steps: int) -> Case:
    """A long run takes short steps: if it had settled by the end, its last ones would not show."""
    return dict(step=step / 15 if steps >= LONG else step, steps=steps)
