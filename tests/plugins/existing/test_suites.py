"""pytest and unittest suites, through the commands."""

import json

import pytest
from existing import suite_sample as sample
from existing.suite_sample import SECRET, SOLUTION, STUDENTS
from support import check, grade, grader, write


def graded(folder, course, spec):
    write(folder, course)
    return grade(folder / spec, write(folder / "class", sample.downloads()), folder / "out")


def marks(rows, tests):
    return {id: tuple(row["problems"][test]["score"] for test in tests) for id, row in rows.items()}


@pytest.mark.slow
def test_each_pytest_test_is_worth_a_point(tmp_path):
    rows = graded(tmp_path, sample.PYTEST, "test_hw.py")
    assert marks(rows, sample.PYTEST_TESTS) == {id: each[1] for id, each in STUDENTS.items()}
    assert rows["right"]["possible"] == 6
    assert "assert 6 == (3 ** 2)" in rows["wrong"]["problems"]["test_square[3]"]["feedback"]
    assert "SyntaxError: invalid syntax (hw.py, line 17)" in rows["syntax"]["problems"]["test_value"]["feedback"]


def test_a_gradescope_suite_has_its_weights_partial_credit_and_hidden_tests(tmp_path):
    rows = graded(tmp_path, sample.GRADESCOPE, "tests")
    assert marks(rows, sample.GRADESCOPE_TESTS) == {id: each[2] for id, each in STUDENTS.items()}
    assert "def test_values" in rows["peeks"]["problems"]["test_values"]["feedback"]  # so it did read the tests
    assert SECRET not in json.dumps(rows)
    assert "hw-1.py was graded as hw.py" in rows["renamed"]["notes"][0]


@pytest.mark.slow
def test_a_release_has_a_starter_and_the_visible_tests_which_check_runs(tmp_path):
    write(tmp_path, sample.GRADESCOPE)
    assert grader("release", "tests", "--out", "release", cwd=tmp_path).returncode == 0
    released = "".join(path.read_text() for path in (tmp_path / "release").rglob("*.py"))
    assert "Return x times itself." in released and "x * x" not in released and SECRET not in released
    result = check("tests", "hw.py", cwd=write(tmp_path / "release", {"hw.py": SOLUTION}))
    assert (result["score"], result["possible"]) == (7, 7)
    done = grader("verify", "tests", "--jobs", 1, cwd=tmp_path)
    assert (
        done.returncode == 0 and "test_values: The tests miss a mutant, hw.py, line 10: 1000  ->  1001" in done.stdout
    )


RIGHT, WRONG = "def one(): return 1\n", "def one(): return 0\n"
LAYOUTS = {  # A course, what a right and a wrong student hand in, and the scores of them and of one without the module.
    "a solution in a folder that the tests name": (
        {
            "test_it.py": "import sys; sys.path.insert(0, 'code')\nfrom work import one\ndef test(): assert one()",
            "code/work.py": RIGHT,
        },
        "work.py",
        0,
    ),
    "a package, whose folder looks like a wrapper": (
        {"test_it.py": "from course.work import one\ndef test(): assert one()", "course/work.py": RIGHT},
        "course/work.py",
        0,
    ),
    "a helper in the tests' own package": (
        {
            "tests/test_it.py": "from tests.numbers import ONE\nfrom work import one\ndef test(): assert one() == ONE",
            "tests/numbers.py": "ONE = 1",
            "tests/__init__.py": "",
            "work.py": RIGHT,
        },
        "work.py",
        0,
    ),
    "two modules, either of which may be a helper": (
        {"test_it.py": "import work, other\ndef test(): assert work.one()", "work.py": RIGHT, "other.py": ""},
        "work.py",
        None,
    ),
    "Gradescope's own folders": (
        {
            "test_it.py": """
                import subprocess
                from gradescope_utils.autograder_utils.files import check_submitted_files
                def test():
                    assert not check_submitted_files(["work.py"])
                    code = open("/autograder/submission/work.py").read()
                    subprocess.run(["python3", "-c", code + "assert one()"], check=True)
                """,
            "work.py": RIGHT,
        },
        "work.py",
        0,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_solution_beside_the_tests_never_stands_in_for_a_students(tmp_path, layout):
    course, name, without = LAYOUTS[layout]
    handed_in = {f"ada/{name}": RIGHT, f"bao/{name}": WRONG, "chen/unrelated.py": ""}
    handed_in[f"ada/{name}".replace("work", "__init__")] = ""
    handed_in |= {f"{id}/other.py": "" for id in ("ada", "bao") if "other.py" in course}
    rows = grade(write(tmp_path, course) / next(iter(course)), write(tmp_path / "class", handed_in), tmp_path / "out")
    assert [rows[id]["score"] for id in ("ada", "bao", "chen")] == [1, 0, without]


KINDS = """
    import unittest
    import pytest
    import hw
    from gradescope_utils.autograder_utils.decorators import visibility

    class Parts(unittest.TestCase):
        def test_subtests(self):
            for x in (1, 0):
                with self.subTest(x):
                    self.assertTrue(x)

        @unittest.expectedFailure
        def test_expected(self):
            self.fail()

    def test_gives_up():
        pytest.skip("not written")

    @pytest.mark.parametrize("function", [hw.one])
    def test_by_name(function, tmp_path, capsys, monkeypatch):
        monkeypatch.chdir(tmp_path)
        print(function())
        assert capsys.readouterr().out == "1\\n"

    @visibility("hidden")
    @pytest.mark.parametrize("x", [7919])
    def test_cases(x):
        assert x

    def test_library():
        if hw.one() != 1:
            pytest.importorskip("absent_library")
    """


@pytest.mark.slow
def test_subtests_skips_fixtures_and_missing_libraries(tmp_path):
    write(tmp_path, {"test_hw.py": KINDS, "class/ada.py": RIGHT, "class/bao.py": WRONG})
    rows = grade(tmp_path / "test_hw.py", tmp_path / "class", tmp_path / "out")
    scores = {name: problem["score"] for name, problem in rows["ada"]["problems"].items()}
    assert scores == {
        "test_expected": 1,
        "test_subtests": 0,
        "test_gives_up": 0,
        "test_by_name[one]": 1,
        "test_cases[1]": 1,
        "test_library": 1,
    }
    assert rows["bao"]["score"] is None and "absent_library" in rows["bao"]["message"]


@pytest.mark.slow
def test_a_failed_assertion_shows_its_values_and_no_path_of_the_machine(tmp_path):
    test = "import numpy as np\nimport hw\ndef test_one(): assert np.isclose(np.linalg.norm([hw.one()]), 1)\n"
    write(tmp_path, {"test_hw.py": test, "class/bao.py": WRONG})
    feedback = grade(tmp_path / "test_hw.py", tmp_path / "class", tmp_path / "out")["bao"]["problems"]["test_one"][
        "feedback"
    ]
    assert "<function norm>([0])" in feedback and "<module" not in feedback
