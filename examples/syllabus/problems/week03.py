"""Week 3: concentration and PAC learning.

How many examples are enough, and how many are too few?

First see that no learner can do without assumptions. That problem has labels of its own, and needs no polynomials.
"""

from grader import borrow

no_free_lunch = borrow("generalization", "no_free_lunch")
concentration = borrow("pac_theory", "concentration")
from_above = borrow("pac_theory", "from_above")
from_below = borrow("pac_theory", "from_below")
