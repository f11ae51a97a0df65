"""Week 4: shattering and covering numbers.

An infinite class is learnable if a finite one can stand in for it.
"""

from grader import borrow

growth = borrow("capacity", "growth")
vc_dimension = borrow("capacity", "vc_dimension")
greedy_net = borrow("covering", "greedy_net")
counting = borrow("covering_theory", "counting")
uniform = borrow("covering_theory", "uniform")
