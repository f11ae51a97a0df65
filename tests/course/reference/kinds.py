from pathlib import Path

import numpy as np

from grader import mistake, staff_check

from ..problems.given import FACTOR


class Shift:
    def __init__(self, x):
        self.x, self.uses = x, 0

    def apply(self, v):
        self.uses += 1
        return v + self.x


@mistake(Shift)
class Backwards(Shift):
    """Which way does it shift?"""

    def apply(self, v):
        return v - self.x


def scaler(x):
    return lambda c: c * x


@staff_check(scaler, points=2)
def takes_negatives(scaler, x):
    """It takes a negative factor."""
    assert np.allclose(scaler(x)(-7.25), -7.25 * x), "STAFF-ONLY-MESSAGE"


def twice(f):
    return f(2)


def look_up(row):
    return FACTOR * np.loadtxt(Path(__file__).parents[1] / "problems/table.txt")[row]


threshold = 1.0
regime = "over"


@mistake("threshold")
def two():
    """Count the unknowns and the equations."""
    return 2.0
