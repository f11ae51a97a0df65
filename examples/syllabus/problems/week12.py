"""Week 12: double descent.

Past the point of interpolation, a larger model can have a smaller risk.
"""

from grader import borrow

risk_given_design = borrow("double_descent", "risk_given_design")
expected_risk = borrow("double_descent", "expected_risk")
gaussian = borrow("double_descent_theory", "gaussian")
curve = borrow("double_descent_theory", "curve")
