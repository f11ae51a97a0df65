"""The twelve weeks in examples/syllabus."""

import pytest
from support import ROOT, grade, grader, write

from grader.sets.loading import load

WEEKS = [ROOT / f"examples/syllabus/problems/week{number:02}.py" for number in range(1, 13)]
ANSWERS = """
    import numpy as np

    def ridge(X, y, lam):
        return np.linalg.solve(X.T @ X + len(y) * lam * np.eye(X.shape[1]), X.T @ y)

    minimiser = "inv(X'X + n lam I) X'y"
    worst_gap = "n lam"
    limit_proof = "Take the singular value decomposition of X."
    """


@pytest.mark.parametrize("week", WEEKS, ids=lambda week: week.stem)
def test_each_week_has_code_and_theory_and_every_problem_that_its_checks_call(week):
    problems = load(week).problems
    assert {"function", "formula"} <= {problem.kind.name for problem in problems.values()}
    for problem in problems.values():
        called = {name for check in problem.checks for name in check.needs} & load(problem.origin).problems.keys()
        assert called - set(problem.parameters) <= problems.keys(), problem.name


def test_a_week_is_released_and_graded(tmp_path):
    done = grader("release", WEEKS[0], "--out", tmp_path / "handout")
    assert done.returncode == 0, done.stderr
    starter = (tmp_path / "handout/week01.py").read_text("utf-8")
    assert "def ridge(" in starter and "The penalty fades" in starter
    write(tmp_path, {"class/ada.py": ANSWERS})
    problems = grade(WEEKS[0], tmp_path / "class", tmp_path / "out")["ada"]["problems"]
    assert [problems[name]["score"] for name in ("ridge", "minimiser", "worst_gap", "pseudoinverse")] == [4, 1, 0, 0]
