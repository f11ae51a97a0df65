"""Homework 1."""

import os

from grader import problem


def numbers(rng, size):
    return dict(x=rng.uniform(1, 1000))


@problem(points=6, inputs=numbers, cases=2)
def double(x: float) -> float:
    """Twice x."""


@problem(points=3.5, inputs=numbers, cases=2)
def half(x: float) -> float:
    """Half of x."""


@half.check(points=0.5)
def smaller(half, x):
    """The half is smaller."""
    if "HW1_BROKEN" in os.environ:
        raise OSError("this check is broken")
    assert half(x) < x
