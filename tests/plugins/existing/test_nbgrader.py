"""nbgrader assignments, through the commands."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest
from existing import nbgrader_sample as sample
from existing.nbgrader_sample import SECRET, TESTS, answer, autograded, role
from existing.notebooks import code, markdown, notebook
from existing.pages import page_text, results_in
from support import check, grade, grader, write

from grader.classroom.downloads import read_download


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("nbgrader"), sample.COURSE)
    assert grader("release", "source/ps1", "--out", "release", cwd=folder).returncode == 0
    released = (folder / "release/ps1.ipynb").read_bytes()
    write(folder / "submitted", sample.submitted(released))
    done = grader("grade", "source/ps1", "submitted", "--out", "out", "--json", cwd=folder)
    rows = {row["student"]: row for row in map(json.loads, done.stdout.splitlines())}
    return SimpleNamespace(folder=folder, released=released, rows=rows, summary=done.stderr)


def feedback(course, student):
    return (course.folder / f"out/feedback/{student}.txt").read_text()


def test_every_student_gets_the_marks_that_they_deserve(course):
    got = {id: tuple(row["problems"][test]["score"] for test in TESTS) for id, row in course.rows.items()}
    assert got == {id: marks for id, (_, marks, _) in sample.students(course.released).items()}


def test_the_summary_says_that_marks_can_be_forged_and_who_handed_in_nothing(course):
    assert "can forge their own marks" in course.summary
    assert "no folder ps1: only_ps2" in course.summary


def test_feedback_shows_what_failed_and_names_each_departure(course):
    assert "square(2) is 5" in feedback(course, "wrong")
    assert "A hidden test failed." in feedback(course, "fails_hidden")
    assert "segmentation fault (ps1.ipynb, cell 6, line 3)" in feedback(course, "dies_in_cell")
    for id, (_, _, agrees) in sample.students(course.released).items():
        assert ("nbgrader" in feedback(course, id)) != agrees, id


def test_no_hidden_test_reaches_a_student(course):
    assert "assert square(2) == 4" in feedback(course, "peeks")  # so the student's code did read the tests
    assert SECRET not in repr(results_in(course.folder / "out"))
    assert [path.name for path in (course.folder / "release").iterdir() if SECRET in path.read_text()] == []
    assert not re.search(r"x \* x|Signs cancel|One for names", course.released.decode())


def test_answers_for_a_marker_wait_with_their_figures_unless_they_are_untouched(course):
    results = results_in(course.folder / "out")
    for id in ("right", "stripped"):
        plot, why = results[id].problems["plot"], results[id].problems["why"]
        assert (plot.pending, plot.code, plot.output) == (2, sample.WRITTEN["plot"], "drawn\n")
        assert [figure[:4] for figure in plot.figures] == [b"\x89PNG"]
        assert (why.pending, why.text) == (3, sample.WRITTEN["why"])
    below = results["answers_below"].problems["why"]
    assert (below.text, below.figures) == ("My answer [picture] is down here.", [bytes(3)])
    assert [results["blank"].problems[name].pending for name in ("plot", "why", "style")] == [0, 0, 1]


@pytest.mark.slow
def test_the_review_page_shows_answers_and_groups_and_staff_can_see_hidden_tests(course):
    plot, groups = page_text(course.folder / "out", "written/plot/right", "groups/test_square/wrong")
    assert "Data" in plot and "/documents/" in plot
    assert "wrong_too" in groups and "fails_hidden" not in groups.partition("wrong_too")[2][:200]
    assert f"negative {SECRET}" in grader("explain", "out", "fails_hidden", cwd=course.folder).stdout
    assert grader("report", "out", cwd=course.folder).returncode == 0
    [report] = course.folder.glob("out/*/fails_hidden.html")
    assert "abs" in report.read_text() and SECRET not in re.sub(r"base64,[^\"]+", "", report.read_text())


def test_check_runs_only_the_visible_tests(course):
    problems = check(course.folder / "source/ps1", course.folder / "submitted/fails_hidden/ps1/ps1.ipynb")["problems"]
    assert [(problems[test]["score"], problems[test]["pending"]) for test in TESTS] == [(0, 2), (1, 0), (2, 0)]


@pytest.mark.slow
def test_a_student_checks_their_own_notebook_even_if_they_copied_a_cell(course):
    mine = shutil.copytree(course.folder / "release", course.folder / "mine")
    write(mine, {"ps1.ipynb": sample.students(course.released)["copies"][0].saved()})
    problems = check(mine / "ps1.ipynb")["problems"]
    assert [problems[test]["score"] for test in TESTS] == [2, 1, 2]


def test_the_submitted_folder_gives_each_students_time(tmp_path):
    times = {"ada": "2026-02-02 14:58:23.948203 UTC", "bao": "2026-02-02 06:58:23 America/Los_Angeles"}
    times |= {"chen": "2026-02-02 15:58:23.948203 +0100", "dara": "2026-02-02 14:58:23", "emil": "yesterday-ish"}
    files = {f"{id}/ps1/timestamp.txt": time for id, time in times.items()}
    write(tmp_path, files | {f"{id}/{name}/{name}.ipynb": id for id in times for name in ("ps1", "ps2")})
    download = read_download(tmp_path, assignment=tmp_path / "source/ps1")
    got = {each.students[0].id: each.submitted and int(each.submitted.timestamp()) for each in download.submissions}
    assert got == dict.fromkeys(times, 1770044303) | {"emil": None}
    assert download.submissions[0].read() == {"ps1.ipynb": b"ada"}


VERDICTS = {  # The last lines of a test that is worth 1, and its score.
    "0.5": 0.5,
    "0.5;": 1,
    "display(0.5)": 1,
    "False": 1,
    "1 - 1": 0,
    "2": 1,
    "-1": 0,
    "float('nan')": 0,
    "np.float64(0.25)": 0.25,
    "np.array([0.25])": 1,
    "import logging; logging.warning('slow')": 1,
    "print('wrong', file=sys.stderr)": 0,
    "input()": 0,
    "%%time\n1 / 0": 0,
    "%%capture out\nprint(1)": 1,
    "%mkdir inner\n%cd inner\n%cd ..": 1,
    "%no_such_magic": 0,
    "%load_ext autoreload\n%autoreload 2\n%pip install nothing\n!pip install nothing\nlen?": 1,
    "%%writefile made.py\nmade = 1": 1,
    "import made, pickle; assert pickle.loads(pickle.dumps(Mine())).size == made.made": 1,
    "import inspect; assert 'return 1' in inspect.getsource(one)": 1,
    "import asyncio; await asyncio.sleep(0)": 1,
    "open('data.csv', 'w').write('new');": 1,
    "import matplotlib.pyplot as plt; axes = plt.plot([1])[0].axes": 1,
    "assert axes.lines and not plt.get_fignums()": 1,
    "%reset -f\nassert 'one' not in dir()": 1,
}
GIVEN = "import sys\nimport numpy as np\nclass Mine: size = 1\ndef one():\n    return 1"


@pytest.mark.slow
def test_a_tests_verdict_is_read_as_nbgrader_reads_it_apart_from_its_faults(tmp_path):
    cells = [code(GIVEN), *(autograded(f"t{at}", 1, text) for at, text in enumerate(VERDICTS))]
    for each in cells[1:]:  # as the oldest metadata has it
        each["metadata"]["nbgrader"] = {
            "grade": True,
            "grade_id": each["metadata"]["nbgrader"]["grade_id"],
            "points": "1",
        }
    write(tmp_path, {"ps.ipynb": notebook(cells), "data.csv": "old", "class/ada.ipynb": notebook(cells)})
    problems = grade(tmp_path / "ps.ipynb", tmp_path / "class", tmp_path / "out")["ada"]["problems"]
    assert dict(zip(VERDICTS, (problem["score"] for problem in problems.values()))) == VERDICTS


@pytest.mark.slow
def test_verify_reports_lost_marks_free_marks_ambiguous_tests_and_missed_mutants(tmp_path):
    cells = [
        answer("a", "def double(x):\n    ### BEGIN SOLUTION\n    return x * 2\n    ### END SOLUTION"),
        autograded("weak", 1, "assert double(0) == 0"),
        autograded("lost", 1, "assert double(1) == 3"),
        autograded("free", 1, "assert callable(double)"),
        autograded("bare", 1, "double(0) == 0"),
    ]
    done = grader("verify", write(tmp_path, {"ps.ipynb": notebook(cells)}) / "ps.ipynb")
    assert done.returncode == 1
    for finding in ("lost: The solution loses marks", "free: A blank earns free marks", "bare: The test is ambiguous"):
        assert finding in done.stdout
    assert "weak: The tests miss a mutant, ps.ipynb, cell 1, line 3: x * 2  ->  x / 2" in done.stdout


@pytest.mark.slow
def test_a_missing_library_is_never_a_zero(tmp_path):
    cells = [answer("a", "x = 1"), autograded("t", 1, "from absent_library import equal\nequal(x, 1)")]
    write(tmp_path, {"ps.ipynb": notebook(cells), "class/ada.ipynb": notebook(cells)})
    ada = grade(tmp_path / "ps.ipynb", tmp_path / "class", tmp_path / "out")["ada"]
    assert (ada["status"], ada["score"]) == ("error", None) and "absent_library" in ada["message"]
    assert "lacks a library that is needed: absent_library" in grader("verify", tmp_path / "ps.ipynb").stdout


@pytest.mark.slow
def test_several_notebooks_are_found_under_other_names_and_student_code_cannot_read_the_source(tmp_path):
    def cells(name, solution):
        return [markdown(f"Set `{name}`."), answer("a", solution), autograded("t", 1, f"assert {name} == 1")]

    source = write(tmp_path / "source/ps", {f"{name}.ipynb": notebook(cells(name, f"{name} = 1")) for name in "xy"})
    pries = f"x = len(open({str(source / 'x.ipynb')!r}).read()) > 0"
    handed_in = {
        "ada/first.ipynb": notebook(cells("y", "y = 1")),
        "ada/second.ipynb": notebook(cells("x", "x = 1")),
        "bao/x.ipynb": notebook(cells("x", pries)),
        "chen/x.ipynb": b"{ damaged",
    }
    rows = grade(source, write(tmp_path / "class", handed_in), tmp_path / "out")
    assert [rows[id]["score"] for id in ("ada", "bao", "chen")] == [2, 0, None]
    assert "PermissionError" in rows["bao"]["notes"][0]
    assert "y.ipynb was not handed in" in rows["bao"]["problems"]["y.t"]["feedback"]


@pytest.mark.parametrize(
    "leaky",
    [
        answer("a", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION\n### BEGIN SOLUTON\ny = 1\n### END SOLUTON"),
        code("x = 1\n### BEGIN SOLUTION\ny = 1\n### END SOLUTION"),
        autograded("a", 1, "### begin hidden tests\nassert x\n### end hidden tests"),
        markdown("=== BEGIN MARK SCHEME ===\nOne for x.", **role("a", 1, task=True)),
    ],
)
def test_release_refuses_a_marker_that_would_leak(tmp_path, leaky):
    write(tmp_path, {"ps.ipynb": notebook([autograded("t", 1, "pass"), leaky])})
    done = grader("release", "ps.ipynb", "--out", "release", cwd=tmp_path)
    assert done.returncode == 2 and "ps.ipynb, cell 2, has" in done.stderr
    assert not (tmp_path / "release").exists()


def test_autotest_is_refused_because_its_cell_would_pass_anyone(tmp_path):
    write(tmp_path, {"ps.ipynb": notebook([autograded("t", 1, "### AUTOTEST square(2)")])})
    assert "--source_with_tests" in grader("list", "ps.ipynb", cwd=tmp_path).stderr
