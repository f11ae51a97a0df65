"""Classes, handles, values, written answers, staff-only checks, data files and borrowed problems."""

import pytest
from basics import scores
from support import ROOT, grade, grader, write

SET = ROOT / "tests/course/problems/kinds.py"
MAIN = """
import numpy as np
from given import FACTOR
TABLE = np.loadtxt("table.txt")
def means(X): return X.mean(0)
def ridge(X, y, lam): return np.linalg.inv(X.T @ X + len(X) * lam * np.eye(X.shape[1])) @ X.T @ y
def scaler(x): return lambda c: list(c * x)
def twice(f): return f(2)
def look_up(row): return TABLE[row] * FACTOR
threshold = 1
regime = " Over"
proof = "By <b>induction</b>."
"""
LAYERS = """
class Shift:
    uses = 0
    def __init__(self, x): self.x = x
    def apply(self, v):
        self.uses += 1
        return v + self.x
"""
FULL = dict(means=6, ridge=2, Shift=2, scaler=5, twice=1, look_up=1, threshold=1, regime=1, proof=0)
STUDENTS = {
    "right": (MAIN, LAYERS),
    "backwards": (MAIN, LAYERS.replace("v + self", "v - self")),
    "borrowed_mistake": (MAIN.replace("len(X) * lam", "lam"), LAYERS),
    "loops": (MAIN.replace("list(c * x)", "[c * v for v in x]"), LAYERS),
    "changes_x": (MAIN + "def scaler(x): x *= 2; return lambda c: c * x / 2", LAYERS),
    "no_negatives": (MAIN.replace("list(c * x)", "abs(c) * x"), LAYERS),
    "a_spoiler": (MAIN + "def look_up(row): open('table.txt', 'w').write('9 9 9')", LAYERS),
    "wrong_values": (MAIN.replace("By <b>induction</b>.", "") + "threshold = 2\nregime = 'both'", LAYERS),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for name, (main, layers) in STUDENTS.items():
        write(folder / "class" / name, {"kinds.py": main, "pkg/layers.py": layers})
    return grade(SET, folder / "class", folder / "out")


def test_right_answers_of_every_kind_earn_full_marks_and_the_proof_waits(rows):
    assert scores(rows["right"]) == FULL
    assert (rows["right"]["possible"], rows["right"]["pending"]) == (22, 3)


def test_the_sets_data_is_one_copy_that_nobody_can_change(rows):
    assert scores(rows["a_spoiler"]) == FULL | {"look_up": 0}
    assert "PermissionError" in rows["a_spoiler"]["problems"]["look_up"]["feedback"]


def test_a_class_is_checked_through_its_methods(rows):
    assert scores(rows["backwards"]) == FULL | {"Shift": 0}
    assert "Which way" in rows["backwards"]["problems"]["Shift"]["feedback"]


def test_a_borrowed_problem_brings_its_hints_and_shares_out_its_new_points(rows):
    assert rows["borrowed_mistake"]["problems"]["ridge"]["checks"] == {"values": 0, "shrinks": 0.5}
    assert rows["borrowed_mistake"]["problems"]["ridge"]["mistake"] == "summed_loss"


@pytest.mark.parametrize(("student", "lost"), [("loops", "no_loop"), ("changes_x", "leaves_its_argument")])
def test_checks_can_read_the_source_and_the_arguments(rows, student, lost):
    assert [name for name, score in rows[student]["problems"]["scaler"]["checks"].items() if not score] == [lost]


def test_a_staff_only_check_shows_only_its_title_and_verdict(rows):
    assert scores(rows["no_negatives"]) == FULL | {"scaler": 3}
    assert "It takes a negative factor" in str(rows["no_negatives"])
    assert "STAFF-ONLY-MESSAGE" not in str(rows["no_negatives"])


def test_a_wrong_value_gets_its_hint_but_not_the_answer(rows):
    problems = rows["wrong_values"]["problems"]
    assert scores(rows["wrong_values"]) == FULL | {"threshold": 0, "regime": 0}
    assert "Count the unknowns" in problems["threshold"]["feedback"]
    assert "expected" not in problems["threshold"]["feedback"]
    assert "one of 'under', 'over'" in problems["regime"]["feedback"]
    assert rows["wrong_values"]["pending"] == 0


def test_every_kind_verifies():
    done = grader("verify", SET, "--seeds", 2, "--no-mutants")
    assert done.returncode == 0, done.stdout + done.stderr
