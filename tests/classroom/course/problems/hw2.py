"""Homework 2."""

from grader import borrow, written

double = borrow("hw1.py", "double")


@written(points=4)
def proof():
    """Prove it."""
