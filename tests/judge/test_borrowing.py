"""A handout says when it used the student's own answer to another problem, and never draws theory from one."""

import json
import zipfile

import pytest
from support import grader, write

from grader.judge.plots import run_plot
from grader.judge.recording import open_key
from grader.judge.trial import Trial
from grader.judge.trusted import TrustedAnswers
from grader.sets.loading import load

PUBLIC = '''
"""Squares and roots."""
from grader import problem
from grader.checks import close

def numbers(rng, size):
    return dict(x=rng.uniform(2, 9))

@problem(points=1, inputs=numbers)
def square(x: float) -> float:
    """Return the square."""

@problem(inputs=numbers)
def root(x: float) -> float:
    """Return either square root."""

@root.check(points=1)
def undoes(got, square, x):
    """Its square is x."""
    close(square(got), x)

@root.plot
def curve(ax, root):
    """The root."""
    ax.plot([4, 9], [root(4.0), root(9.0)], label="yours")

@root.theory
def exact(ax, root, square):
    ax.plot([square(2.0), square(3.0)], [root(4.0), root(9.0)], label="theory")
'''
REFERENCE = "def square(x): return x * x\ndef root(x): return x ** 0.5\n"
NEGATIVE_ROOT = "def root(x): return -x ** 0.5\n"


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("roots"), {"problems/roots.py": PUBLIC, "reference/roots.py": REFERENCE})
    assert grader("release", folder / "problems/roots.py", "--out", folder / "handout").returncode == 0
    zipfile.ZipFile(next(folder.glob("handout/*.whl"))).extractall(folder / "installed")
    [public] = folder.glob("installed/*/problems/roots.py")
    return public


def feedback(handout, folder, code):
    done = grader("check", handout, write(folder, {"ada.py": code}) / "ada.py", "--json")
    return json.loads(done.stdout)["problems"]["root"]["feedback"]


def test_a_failure_that_rests_on_a_wrong_earlier_answer_says_so(handout, tmp_path):
    said = feedback(handout, tmp_path, "def square(x): return 2 * x\n" + NEGATIVE_ROOT)
    assert "used your own answer to square, which fails its checks" in said


def test_a_pass_that_rests_on_a_wrong_earlier_answer_says_so(handout, tmp_path):
    said = feedback(handout, tmp_path, "def square(x): return 2 * x\ndef root(x): return x / 2\n")
    assert "used your own answer to square" in said


@pytest.mark.parametrize(
    "code", ["def square(x): return x * x\ndef root(x): return x / 2", REFERENCE.replace("*", "+", 1)]
)
def test_nothing_is_said_if_the_earlier_answer_is_right_or_was_not_needed(handout, tmp_path, code):
    assert "your own answer" not in feedback(handout, tmp_path, code)


def test_theory_comes_from_the_reference_whatever_the_student_answers(handout):
    problem_set = load(str(handout))
    problem = problem_set.problems["root"]
    wrong = TrustedAnswers({"square": lambda x: 2 * x, "root": lambda x: x / 2})
    figure, _ = run_plot(Trial(open_key(problem_set), problem, wrong), problem.plots[0])
    lines = {line.get_label(): line.get_xydata().tolist() for line in figure.axes[0].lines}
    assert lines == {"theory": [[4, 2], [9, 3]], "yours": [[4, 2], [9, 4.5]]}
