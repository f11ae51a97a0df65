"""Week 8: gradient descent.

Find out how fast descent converges, and what momentum adds.
"""

from grader import borrow

gradient_descent = borrow("optimization", "gradient_descent")
nesterov = borrow("optimization", "nesterov")
quadratics = borrow("optimization_theory", "quadratics")
from_above = borrow("optimization_theory", "from_above")
