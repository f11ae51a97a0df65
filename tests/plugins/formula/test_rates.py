"""Random sums of powers, whose rates a linear program can compare exactly."""

import random

import numpy as np
import pytest
from scipy.optimize import linprog

from grader import formula
from grader.api.kinds import Failure


@formula(points=1, symbols={"n": range(2, 50), "eps": (0, 1)}, rate=["n", "1/eps"])
def problem():
    """A statement."""


def typed(terms):
    return " + ".join(f"n^({a}) * (1/eps)^({b})" for a, b in terms)


def is_bounded(terms, by):
    """A term is bounded by a sum if a weighted mean of the sum's exponents is at least its own, in each symbol."""
    mean = dict(c=np.zeros(len(by)), A_ub=-np.transpose(by), A_eq=np.ones((1, len(by))), b_eq=[1])
    return all(linprog(**mean, b_ub=-np.array(term)).success for term in terms)


@pytest.mark.parametrize("seed", range(40))
def test_a_further_term_is_accepted_just_when_it_never_leads(seed):
    rng = random.Random(seed)
    further, *terms = [rng.choices([-4, -2, -1, -0.5, 0, 0.5, 1, 2], k=2) for _ in range(3)]
    if is_bounded([further], by=terms):
        problem.kind.require_right(typed([*terms, further]), typed(terms))
    else:
        with pytest.raises(Failure, match="becomes larger"):
            problem.kind.require_right(typed([*terms, further]), typed(terms))
