"""An infinity cannot hang the judge. LAPACK never returns from some matrices that hold one."""

import json

from support import grade, grader, write

PUBLIC = '''
"""Scaling."""
import numpy as np
from grader import Matrix, problem
from grader.checks import close

def data(rng, size):
    return dict(X=rng.normal(size=(8, 4)), lam=rng.uniform(1, 2))

@problem(points=1, inputs=data)
def inverted(X: Matrix, lam: float) -> Matrix:
    """Return the pseudoinverse of X, once its first row is divided by lam."""

@problem(points=1, inputs=data, builds_on=[inverted])
def halved(X: Matrix, lam: float) -> Matrix:
    """Return half of that."""

@problem(inputs=data)
def stretched(X: Matrix, lam: float) -> Matrix:
    """Return X with its first row scaled."""

@stretched.check(points=1)
def same_rank(got, X):
    """It has the rank of X, and its later rows."""
    close(np.trace(np.linalg.pinv(got) @ got), 4.0)
    close(got[1:], X[1:])
'''
REFERENCE = """
import numpy as np

def stretched(X, lam):
    return np.vstack([X[:1] / (lam + lam), X[1:]])

def inverted(X, lam):
    return np.linalg.pinv(np.vstack([X[:1] / lam, X[1:]]))

def halved(X, lam):
    return inverted(X, lam) / 2
"""
SET = {"problems/scaling.py": PUBLIC, "reference/scaling.py": REFERENCE}


def test_a_wrong_answer_that_gives_the_judge_an_infinity_loses_only_its_own_marks(tmp_path):
    students = {
        "class/to_a_check.py": REFERENCE.replace("lam + lam", "0"),
        "class/to_the_reference.py": REFERENCE.replace("np.linalg.pinv", "np.transpose").replace("lam) / 2", "0.0)"),
    }
    write(tmp_path, SET | students)
    rows = grade(tmp_path / "problems/scaling.py", tmp_path / "class", tmp_path / "out")
    assert {name: row["score"] for name, row in rows.items()} == {"to_a_check": 2, "to_the_reference": 1}
    assert "holds an infinity" in rows["to_a_check"]["problems"]["stretched"]["feedback"]


def test_a_mutant_that_divides_by_zero_is_caught(tmp_path):
    write(tmp_path, SET)
    done = grader("verify", tmp_path / "problems/scaling.py", "--only", "stretched", "--seeds", 1, "--json")
    found = json.loads(done.stdout)
    assert found["mutants"] > len(found["survivors"])
    assert not found["complaints"]
