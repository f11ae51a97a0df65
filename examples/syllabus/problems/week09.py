"""Week 9: the maximum margin.

On separable data the loss has no minimum, and yet the direction of descent settles.

This week has two losses, and each is called $L$. The code uses the *logistic* loss. The exercises on paper use the
*exponential* loss, which is easier to analyse.
"""

from grader import borrow

margin = borrow("margin", "margin")
logistic_loss = borrow("margin", "logistic_loss")
logistic_gd = borrow("margin", "logistic_gd")
descent = borrow("margin_theory", "descent")
direction = borrow("margin_theory", "direction")
