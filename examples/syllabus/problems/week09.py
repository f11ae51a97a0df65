"""Week 9: the maximum margin.

On separable data the logistic loss has no minimum, and yet the direction of descent settles.
"""

from grader import borrow

margin = borrow("margin", "margin")
logistic_gd = borrow("margin", "logistic_gd")
descent = borrow("margin_theory", "descent")
direction = borrow("margin_theory", "direction")
