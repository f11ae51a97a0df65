"""Week 6: stability.

A learner that hardly notices one example cannot overfit by much.

Stability has two common definitions, and this week has both. The code measures the effect of *dropping* an example.
The exercise on paper uses that of *replacing* one. Their constants differ, so keep to the definition of each problem.
"""

from grader import borrow

logistic_erm = borrow("stability", "logistic_erm")
removal_effects = borrow("stability", "removal_effects")
stability_bound = borrow("stability", "stability_bound")
stable = borrow("rademacher_theory", "stable")
