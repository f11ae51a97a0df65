"""Week 12: double descent.

Past the point of interpolation, a larger model can have a smaller risk.
"""

from grader import borrow

risk_curve = borrow("double_descent", "risk_curve")
norm_curve = borrow("double_descent", "norm_curve")
fixed = borrow("double_descent_theory", "fixed")
gaussian = borrow("double_descent_theory", "gaussian")
curve = borrow("double_descent_theory", "curve")
