"""Week 6: stability.

A learner that hardly notices one example cannot overfit by much.
"""

from grader import borrow

logistic_erm = borrow("stability", "logistic_erm")
removal_effects = borrow("stability", "removal_effects")
stability_bound = borrow("stability", "stability_bound")
stable = borrow("rademacher_theory", "stable")
