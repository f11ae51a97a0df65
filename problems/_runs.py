"""How long the iterative methods run."""

from grader import Case

LONG = 210
"""The steps in the longest case of a method that calls an oracle or torch. Loops are often limited to 100 or 200."""
VERY_LONG = 1100
"""The steps in the longest case of a method whose steps are cheap."""


def schedule(step: float, steps: int) -> Case:
    """A long run takes short steps: if it had settled by the end, its last ones would not show."""
    return dict(step=step * 8 / steps if steps >= LONG else step, steps=steps)
