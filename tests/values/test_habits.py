"""Right answers earn their marks in whatever type they come, and wrong ones are told what is wrong.

The pytest plugin verifies the set itself, with its answer in place and its held-out test.
"""

import sys

import pytest
from support import ROOT, check, grade, run, write

SET = ROOT / "tests/course/problems/habits.py"
REFERENCE = (SET.parents[1] / "reference/habits.py").read_text()
OTHERWISE = """
import mpmath, sympy
def totals(table): return dict(reversed(list(table.groupby("shop", observed=True)["amount"].sum().items())))
def best_day(table): return table["amount"].idxmax().tz_convert("UTC").to_pydatetime()
opening = pd.DataFrame({"rent": [np.nan, 3.0], "day": [date(2026, 5, 2), date(2026, 5, 1)]}, index=["b", "a"])
holiday = pd.Timestamp("2026-12-01")
def halve(w):
    w /= 2
    return pd.Series(w, index=range(5, 5 + len(w)))
def split(w): return reversed([mpmath.norm(w.tolist()), mpmath.matrix((w / np.linalg.norm(w)).tolist())])
def roots(n): return zip(range(1, n + 1), (sympy.sqrt(k) for k in range(1, n + 1)))
def line(x, shift=0.0, dtype=np.float64, slope=1.0):
    if x < 0: raise np.linalg.LinAlgError("negative")
    return np.dtype(dtype).type(slope * x + shift)
"""
RENAMED = """
def line(t, a, b, kind):
    if t < 0: raise ValueError("negative")
    return kind(a * t + b)
"""
WRONG = """
def totals(table): return table.groupby("shop", observed=True)["amount"].sum().set_axis(["south", "north"])
def best_day(table): return table["amount"].idxmax().tz_localize(None)
opening = opening.rename(columns={"rent": "cost"})
def halve(w): return w / 2 + 1j
def split(w): return w[:2]
def roots(n): return [(k, None) for k in range(1, n + 1)]
def line(x, slope=1.0, shift=0.0, dtype=np.float64):
    if x < 0: raise KeyError("negative")
    return slope * x + shift
def summary(expected): return {"outer": np.outer(expected, expected), "gap": 1.0}
class Scaler:
    def apply(self, x): return x
"""


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("habits")
    students = {"otherwise.py": REFERENCE + OTHERWISE, "renamed.py": REFERENCE + RENAMED, "wrong.py": REFERENCE + WRONG}
    return grade(SET, write(folder / "class", students), folder / "out")


@pytest.mark.parametrize("student", ["otherwise", "renamed"])
def test_right_answers_earn_full_marks(rows, student):
    problems = rows[student]["problems"]
    assert {name: each["feedback"] for name, each in problems.items() if each["score"] < each["possible"]} == {}
    assert rows[student]["score"] == 17


@pytest.mark.parametrize(
    ("problem", "score", "said"),
    [
        ("totals", 0, "relative error"),
        ("best_day", 0, "not the expected one"),
        ("opening", 0, "It does not."),
        ("halve", 0, "holds complex numbers"),
        ("split", 0, "should be 2 values, but is one array of shape (2,)"),
        ("roots", 0, "is None"),
        ("line", 2, "raised KeyError"),
        ("summary", 1, "expected result = "),
        ("Scaler", 0, "does not hold"),
    ],
)
def test_wrong_answers_are_told_the_cause(rows, problem, score, said):
    result = rows["wrong"]["problems"][problem]
    assert result["score"] == score and said in result["feedback"]


def test_a_handout_carries_tables_and_omitted_defaults(tmp_path):
    run(sys.executable, "-m", "grader", "release", SET, "--out", tmp_path / "handout")
    assert "dtype=np.float64" in (tmp_path / "handout/habits.py").read_text()
    run(sys.executable, "-m", "zipfile", "-e", next(tmp_path.glob("handout/*.whl")), tmp_path / "site")
    write(tmp_path, {"work.py": REFERENCE + WRONG})
    result = check(tmp_path / "site/grader_handout_habits/problems/habits.py", tmp_path / "work.py")
    assert result["problems"]["line"]["score"] == 2 and "north" in result["problems"]["totals"]["feedback"]


def test_a_series_counts_as_a_vector_without_the_judge_importing_pandas(tmp_path):
    work = """
        import numpy as np, pandas as pd
        def ridge(X, y, lam):
            return pd.Series(np.linalg.solve(X.T @ X + len(y) * lam * np.eye(X.shape[1]), X.T @ y)).rename(str)
    """
    judge = """if True:
        import sys
        from pathlib import Path
        from grader.api import open_assignment
        from grader.execution import Job
        with open_assignment("ridge").judge(Job(set="ridge", secret=None, confined=False)) as judge:
            print(judge.check(Path("work.py"))[0].problems["ridge"].score, "pandas" in sys.modules)
    """
    assert run(sys.executable, "-c", judge, cwd=write(tmp_path, {"work.py": work})).split() == ["4", "False"]


@pytest.mark.parametrize(
    ("result", "score", "said"),
    [("X.mean(0).squeeze()", 1, "That is accepted here"), ("X.mean()", 0, "shape (2,), but is a single number")],
)
def test_a_number_counts_as_a_vector_of_one_entry_and_of_no_more(tmp_path, result, score, said):
    problem = """
        import numpy as np
        from grader import Matrix, Vector, problem

        @problem(points=1, examples=[dict(X=np.array([[1.0], [2]])), dict(X=np.ones((3, 2)))])
        def means(X: Matrix) -> Vector:
            "Return the mean of each column."
    """
    files = {"problems/one.py": problem, "reference/one.py": "def means(X): return X.mean(0)"}
    write(tmp_path, files | {"work.py": f"def means(X): return {result}"})
    checked = check(tmp_path / "problems/one.py", tmp_path / "work.py")["problems"]["means"]
    assert checked["score"] == score
    assert said in checked["feedback"]
