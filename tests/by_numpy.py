"""Works out a reference's formula with numpy, apart from the grader's own parser."""

import numpy as np


def at(formula, **symbols):
    """Return the value of a formula that is written as Python."""
    return eval(formula, vars(np) | {"inv": np.linalg.inv} | symbols)
