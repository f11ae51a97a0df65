"""Week 2: overfitting and validation.

A little bias can buy much less variance. Prove that, and choose a model from data.
"""

from grader import borrow

fit_polynomial = borrow("generalization", "fit_polynomial")
risks = borrow("generalization", "risks")
error_split = borrow("generalization", "error_split")
cross_validation = borrow("generalization", "cross_validation")
trade = borrow("ridge_theory", "trade")
