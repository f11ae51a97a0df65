"""Work that needs a library which the grading machine lacks has no score until staff decide."""

import pytest
from basics import FULL, SET, changed, scores
from support import check, grade, grader, write

from grader.execution import Job
from grader.sets.locate import open_assignment

NEEDS_IT = {
    "at_the_top": "import fastmath\ndef means(X): return fastmath.mean(X)",
    "a_member": "from fastmath.stats import mean\ndef means(X): return mean(X)",
    "a_star": "from fastmath import *\ndef means(X): return column_mean(X)",
    "the_answer_itself": "del means\nfrom fastmath import means",
    "in_the_function": "def means(X):\n    import fastmath\n    return fastmath.mean(X)",
    "a_decorator": "from fastmath import jit\n@jit\ndef average(X): return X.mean(0)\ndef means(X): return average(X)",
    "for_a_global": "import fastmath\nONE = fastmath.one()\ndef means(X): return ONE * X.mean(0)",
    "in_its_block": "if True:\n    import fastmath\n    ONE = fastmath.one()\ndef means(X): return ONE * X.mean(0)",
    "swallowed": "try:\n    import fastmath\nexcept ImportError:\n    pass\ndef means(X): return fastmath.mean(X)",
    "none_instead": "try:\n    import fastmath as f\nexcept ImportError:\n    f = None\ndef means(X): return f.mean(X)",
    "by_name": "def means(X): return __import__('fast' + 'math').mean(X)",
}
ON_SECRET = """
    SEEN = []
    def means(X):
        SEEN.append(X)
        if len(SEEN) > 10:  # The public cases make ten calls.
            {}
        return X.mean(0)
"""
NEEDS_IT["on_secret_cases"] = ON_SECRET.format("import fastmath")
NEEDS_IT["leaks_beside_it"] = ON_SECRET.format(
    "raise ImportError(f\"No module named 'fastmath' 'LEAK'\"); import fastmath"
)
WRONG_ANYWAY = {
    "unused": "import fastmath\ndef means(X): return X[0]",
    "unused_in_a_block": "try:\n    import fastmath\n    K = 0\nexcept OSError: pass\ndef means(X): return X[K]",
    "in_a_branch": "import fastmath\ndef means(X, plot=False): return fastmath.plot(X) if plot else X[99]",
    "with_a_fallback": "try:\n    from fastmath import jit\nexcept ImportError:\n    jit = lambda f: f\n"
    "@jit\ndef means(X): return X[99]",
    "part_of_a_library": "from numpy.linalgebra import mean\ndef means(X): return mean(X)",
    "misspelt": "import nunpy\ndef means(X): return nunpy.mean(X, 0)",
    "own_helper": "from hw1_helpers import mean\ndef means(X): return mean(X)",
    "leaks": ON_SECRET.format("__import__(f'LEAK{len(X)}')"),
}
RIGHT_ANYWAY = "import fastmath\ndef means(X, plot=False): return fastmath.plot(X) if plot else X.mean(0)"


@pytest.fixture(scope="module")
def rows():
    changes = NEEDS_IT | WRONG_ANYWAY | {"right": RIGHT_ANYWAY}
    with open_assignment(SET).judge(Job(set=str(SET), secret="a secret")) as judge:
        judge.prepare()
        return {name: judge.grade({"hw.py": changed(code).encode()}) for name, code in changes.items()}


@pytest.mark.parametrize("name", NEEDS_IT)
def test_an_answer_that_needs_an_absent_library_has_no_score(rows, name):
    assert (rows[name].status, rows[name].score, rows[name].missing_modules) == ("error", None, ["fastmath"])


@pytest.mark.parametrize("name", WRONG_ANYWAY)
def test_a_failure_that_no_library_would_mend_is_graded(rows, name):
    assert rows[name].status == "graded", rows[name].message
    assert rows[name].problems["means"].failures


def test_a_right_answer_is_not_held_up(rows):
    assert rows["right"].passed


def test_a_misspelling_and_a_forgotten_helper_are_named(rows):
    assert "Did you mean numpy?" in rows["misspelt"].notes[-1]
    assert "hw1_helpers.py was not handed in" in rows["own_helper"].notes[-1]


@pytest.mark.parametrize("name", ["leaks", "leaks_beside_it"])
def test_no_module_name_carries_a_secret_out(rows, name):
    assert "LEAK" not in repr(rows[name])


def test_a_library_that_is_ruled_out_costs_the_answer():
    job = Job(set=str(SET), secret="a secret", disallowed_modules=("fastmath",))
    with open_assignment(SET).judge(job) as judge:
        result = judge.grade({"hw.py": changed(NEEDS_IT["at_the_top"]).encode()})
    assert {name: problem.score for name, problem in result.problems.items()} == FULL | {"means": 0}
    assert "fastmath is not allowed" in result.notes[-1]


def test_check_warns_of_a_library_that_grading_lacks(tmp_path):
    code = changed(NEEDS_IT["at_the_top"] + "\nimport scipy, yaml\nyaml.safe_load('a')")
    write(tmp_path, {"class/ada.py": code, "site/fastmath.py": "def mean(X): return X.mean(0)"})
    loose = {"PYTHONPATH": str(tmp_path / "site")}
    checked = check(SET, tmp_path / "class/ada.py", env=loose)
    assert scores(checked) == FULL
    assert checked["notes"][-1].startswith("Your answers use fastmath, which grading may not have.")
    graded = grade(SET, tmp_path / "class", tmp_path / "out", env=loose)[
        "ada"
    ]  # Confined code cannot read a loose file.
    assert graded["score"] is None
    assert "needs fastmath" in graded["message"]


def test_a_handout_says_which_libraries_grading_has(tmp_path):
    assert grader("release", SET, "--out", tmp_path).returncode == 0
    for page in ("README.md", "basics.html"):
        assert "these: numpy, scipy, matplotlib." in next(tmp_path.rglob(page)).read_text()
