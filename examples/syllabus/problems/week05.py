"""Week 5: Rademacher complexity.

Measure a class by how well it fits noise, and bound its risk by that.
"""

from grader import borrow

rademacher_exact = borrow("rademacher", "rademacher_exact")
linear_complexity = borrow("rademacher", "linear_complexity")
classes = borrow("rademacher_theory", "classes")
uniform = borrow("rademacher_theory", "uniform")
