"""The twelve weeks in examples/syllabus."""

import re
import zipfile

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


@pytest.mark.parametrize("week", WEEKS, ids=lambda week: week.stem)
def test_no_text_of_a_week_names_a_problem_that_the_week_lacks(week):
    outline = load(week).outline()
    lent = {name for problem in load(week).problems.values() for name in load(problem.origin).problems}
    texts = [(each.text, ()) for each in outline.lent_introductions]
    texts += [(f"{each.stem} {each.statement}", each.parameters) for each in load(week).problems.values()]
    named = {name for text, parameters in texts for name in re.findall(r"`(\w+)[`(]", text) if name not in parameters}
    assert named & lent <= outline.problems.keys()


@pytest.mark.slow
@pytest.mark.parametrize("week", WEEKS, ids=lambda week: week.stem)
def test_no_wheel_holds_a_statement_of_another_week(week, tmp_path):
    done = grader("release", week, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    wheel = zipfile.ZipFile(next(tmp_path.glob("*.whl")))
    shipped = " ".join(
        word for name in wheel.namelist() if "/problems/" in name for word in wheel.read(name).decode().split()
    )
    problems = load(week).problems
    for origin in {problem.origin for problem in problems.values()}:
        for name, lent in load(origin).problems.items():
            is_borrowed = name in problems and problems[name].origin == origin
            assert (" ".join(lent.stub.__doc__.split()) in shipped) == is_borrowed, name


def test_a_week_is_released_and_graded(tmp_path):
    done = grader("release", WEEKS[0], "--out", tmp_path / "handout")
    assert done.returncode == 0, done.stderr
    starter = (tmp_path / "handout/week01.py").read_text("utf-8")
    assert "def ridge(" in starter and "The penalty fades" in starter and "**Theorem.**" in starter
    write(tmp_path, {"class/ada.py": ANSWERS})
    problems = grade(WEEKS[0], tmp_path / "class", tmp_path / "out")["ada"]["problems"]
    assert [problems[name]["score"] for name in ("ridge", "minimiser", "worst_gap", "pseudoinverse")] == [4, 1, 0, 0]
