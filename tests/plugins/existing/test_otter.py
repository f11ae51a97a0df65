"""otter assignments, through the commands."""

import json
from types import SimpleNamespace

import pytest
from existing import otter_sample as sample
from existing.notebooks import code, markdown, notebook
from existing.otter_sample import SECRET, TESTS, block, case
from existing.pages import results_in
from support import check, grade, grader, write

from grader.platforms import zipped


@pytest.fixture(
    scope="module", params=[True, pytest.param(False, marks=pytest.mark.slow)], ids=["doctests", "functions"]
)
def course(request, tmp_path_factory):
    """Each student hands in the zip that otter exports, through Canvas."""
    folder = write(tmp_path_factory.mktemp("otter"), sample.course(request.param))
    assert grader("release", "hw1.ipynb", "--out", "release", cwd=folder).returncode == 0
    students = sample.students((folder / "release/hw1.ipynb").read_bytes(), request.param)
    names = {str(1000 + at): student for at, student in enumerate(students)}
    for id, student in names.items():
        export = {
            sample.file_name(student): students[student][0].saved(),
            "__zip_filename__": b"hw1.zip",
            ".OTTER_LOG": b"\x80",
        }
        write(folder, {f"class/someone_{id}_9{id}_hw1_2026_02_02T10_00_00_000000.zip": zipped(export.items())})
    rows = grade(folder / "hw1.ipynb", folder / "class", folder / "out")
    results = {names[id]: result for id, result in results_in(folder / "out").items()}
    return SimpleNamespace(folder=folder, students=students, rows={names[id]: rows[id] for id in rows}, results=results)


def test_every_student_gets_the_marks_that_they_deserve(course):
    got = {id: tuple(row["problems"][test]["score"] for test in TESTS) for id, row in course.rows.items()}
    assert got == {id: marks for id, (_, marks, _) in course.students.items()}


def test_feedback_gives_the_authors_advice_and_names_each_departure(course):
    assert "Try 2." in course.rows["blank"]["problems"]["q1"]["feedback"]
    assert "ran past the limit of 1 s" in course.rows["hangs"]["problems"]["q1"]["feedback"]
    for id, (_, _, agrees) in course.students.items():
        assert ("otter" in json.dumps(course.rows[id])) != agrees or id == "hangs", id


def test_no_hidden_test_or_solution_reaches_a_student(course):
    assert "raised ValueError" in course.rows["peeks"]["notes"][0]
    assert SECRET not in repr(course.results)
    released = (course.folder / "release/hw1.ipynb").read_text()
    assert [secret for secret in (SECRET, "x * x", "data.mean", "Signs cancel") if secret in released] == []


def test_manual_questions_wait_for_a_marker_unless_they_are_untouched(course):
    for id in ("right", "stripped"):
        plot, why = course.results[id].problems["q4"], course.results[id].problems["q5"]
        assert (plot.pending, plot.code, len(plot.figures)) == (2, sample.WRITTEN[sample.PLOT], 1)
        assert (why.pending, why.text) == (3, sample.WRITTEN[sample.WHY])
    assert course.results["blank"].pending == 0


@pytest.mark.slow
def test_a_student_checks_their_notebook_with_the_tests_that_it_holds(course):
    mine = write(
        course.folder / "mine", {"hw1.ipynb": course.students["fails_hidden"][0].saved(), "data.csv": "1\n2\n3\n4"}
    )
    problems = check(mine / "hw1.ipynb")["problems"]
    assert [(problems[name]["score"], problems[name]["possible"]) for name in ("q1", "q2")] == [(2.5, 2.5), (1, 1)]


@pytest.mark.slow
def test_verify_accepts_the_master_and_catches_its_mutants(course):
    done = grader("verify", "hw1.ipynb", "--json", "--jobs", 1, cwd=course.folder)
    q1 = json.loads(done.stdout.splitlines()[0])
    assert (done.returncode, q1["mutants"], q1["survivors"]) == (0, 1, [])


def doctests(name, *cases, **more):
    suites = [{"type": "doctest", "cases": [each]} for each in cases]
    return f"test = {dict(name=name, suites=suites, **more)!r}"


OLD_TESTS = {  # None of them sets OK_FORMAT, and each has a suite for every case.
    "tests/q1.py": doctests(
        "first", {"code": ">>> x = 0\n>>> seen.append(x)"}, {"code": ">>> x, seen\n(1, [0])"}, points=[1, 2]
    ),
    "tests/q2.py": doctests("q2", {"code": ">>> seed\n7", "points": 2}, {"code": ">>> 1\n2", "hidden": False}),
    "tests/q10.py": doctests("q10", {"code": ">>> open('answers.txt').read() == str(x)\nTrue"}, points=5),
}
STUDENT = [
    code("import otter\ngrader = otter.Notebook(colab=True)\nx, seen = 1, []\ngrader.check_all()"),
    code("grader.check('q1')\nx = 2\nraise ValueError(open('answers' + '.txt').read())"),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "scores"),
    [({}, [3, 2, 0]), ({"points_possible": 20}, [6, 4, 0]), ({"score_threshold": 0.5}, [3, 2, 5])],
)
def test_an_autograder_zip_has_its_files_seed_and_rules_for_the_total(tmp_path, settings, scores):
    config = json.dumps({"seed": 7, "seed_variable": "seed", **settings})
    members = OLD_TESTS | {"files/answers.txt": SECRET, "otter_config.json": config}
    write(tmp_path, {"autograder.zip": zipped((name, text.encode()) for name, text in members.items())})
    ada = grade(
        tmp_path / "autograder.zip", write(tmp_path / "class", {"ada.ipynb": notebook(STUDENT)}), tmp_path / "out"
    )["ada"]
    assert [(name, each["score"]) for name, each in ada["problems"].items()] == list(
        zip(["first", "q2", "q10"], scores)
    )
    assert ada["score"] == sum(scores) and SECRET not in json.dumps(ada)


def test_a_tests_folder_is_released_without_its_hidden_cases(tmp_path):
    assert grader("release", "tests", "--out", "release", cwd=write(tmp_path, OLD_TESTS)).returncode == 0
    released = "".join(path.read_text() for path in (tmp_path / "release/tests").iterdir())
    assert ">>> 1" in released and "seed" not in released and "answers.txt" not in released


@pytest.mark.parametrize(
    "cells",
    [
        block("SOLUTION", code("x = 1 # SOLUTON")),
        block("SOLUTION", code("# begin solution\nx = 1\n# end solution")),
        block("SOLUTON", markdown("Signs cancel.")),
        [code("x = 1 # SOLUTION")],
        block("TESTS", case(True, "", "", "x == 1", "# HIDEN")),
    ],
)
def test_release_refuses_a_marker_that_would_leak(tmp_path, cells):
    write(tmp_path, {"hw.ipynb": notebook(block("QUESTION", *cells, settings="name: q1\nmanual: true"))})
    done = grader("release", "hw.ipynb", "--out", "release", cwd=tmp_path)
    assert done.returncode == 2 and "could leak. hw.ipynb, cell" in done.stderr


def test_a_master_that_was_never_run_is_refused_because_its_tests_would_fail_anyone(tmp_path):
    write(tmp_path, {"hw.ipynb": notebook(block("QUESTION", *block("TESTS", code("x == 1")), settings="name: q1"))})
    assert "Run the notebook" in grader("list", "hw.ipynb", cwd=tmp_path).stderr


@pytest.mark.slow
def test_work_that_needs_a_file_which_no_test_names_has_no_score_until_that_is_listed(tmp_path):
    ada = notebook([code("x = int(open('table.txt').read())")])
    write(tmp_path, {"tests/q.py": doctests("q", {"code": ">>> x\n3"}), "table.txt": "3", "class/ada.ipynb": ada})
    arguments = tmp_path / "tests", tmp_path / "class", tmp_path / "out"
    unscored = grade(*arguments)["ada"]
    assert unscored["score"] is None and "table.txt" in unscored["message"]
    write(tmp_path, {"grader.yml": "files: [table.txt]"})
    assert grade(*arguments)["ada"]["score"] == 1
