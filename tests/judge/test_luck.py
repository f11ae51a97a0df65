"""`grader verify` reports a mistake that does better on the public cases than on secret ones."""

import json

from support import grader, write

PUBLIC = '''
"""Doubling."""
from grader import problem

@problem(points=1, inputs=lambda rng, size: dict(x=rng.uniform(1, 2)))
def double(x: float) -> float:
    """Return twice x."""

@double.check(points=2, inputs=lambda rng, size: dict(x=rng.uniform(10, 11)), cases=(0, 1), examples=[dict(x=10.0)])
def when_large(got, x):
    """It is right for a large x."""
    assert abs(got - 2 * x) < 0.01
'''
REFERENCE = '''
from grader import mistake

def double(x):
    return 2 * x

@mistake(double)
def capped(x):
    """Is there a cap?"""
    return min(2 * x, 20.0)

@mistake(double)
def within_a_range(x):
    """Is there a range?"""
    return 2 * x if 5 < x < 10.5 else x

@mistake(double)
def tripled(x):
    """Is that twice?"""
    return 3 * x
'''


def test_only_the_lucky_mistakes_are_reported(tmp_path):
    write(tmp_path, {"problems/doubling.py": PUBLIC, "reference/doubling.py": REFERENCE})
    done = grader("verify", tmp_path / "problems/doubling.py", "--seeds", "12", "--no-mutants", "--jobs", "1", "--json")
    proof = json.loads(done.stdout)
    warnings = "\n".join(proof["warnings"])
    assert proof["lucky"] == ["capped", "within_a_range"]
    assert "capped keeps marks for when_large in public that it loses on 12 of 12 secrets" in warnings
    assert "the score of the mistake within_a_range depends on the secret: from 0 to 2" in warnings
    assert "the score of the mistake capped" not in warnings
