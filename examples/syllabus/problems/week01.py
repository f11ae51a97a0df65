"""Week 1: least squares and ridge regression.

Solve least squares with a penalty, and find out what is left when the penalty fades.
"""

from grader import borrow

ridge = borrow("ridge", "ridge")
pseudoinverse = borrow("ridge", "pseudoinverse")
least_squares_gd = borrow("ridge", "least_squares_gd")
limit = borrow("ridge_theory", "limit")
