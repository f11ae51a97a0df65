"""Parts, extra credit, measures and model solutions, as an instructor, a student and a TA meet them."""

import csv
import json
import shutil
import sys
import zipfile

import pytest
from review.conftest import browser  # noqa: F401
from review.serving import press, serving
from support import ROOT, check, grade, grader, run, write

from grader.documents.finding import ProblemNames, TextLine, find_start

SET = ROOT / "tests/homework/problems/shrink.py"
RIGHT = """
import numpy as np
def estimate(x, lam): return x.sum() / (len(x) + lam)
variance = "n/(n+lam)^2"
direction = "towards zero"
def predict(X, y, X_new): return X_new @ np.linalg.pinv(X) @ y
"""
GAP = "def gap(x, lam): return x.mean() - estimate(x, lam)\n"
CLASS = {
    "ada.py": f'{RIGHT}{GAP}proof = "It is convex."',
    "ben.py": RIGHT.replace("@ y", "@ y + 1") + 'proof = ""',
    "cy.py": RIGHT.replace("@ y", "@ y / 0 * 0") + 'proof = ""',
    "di.py": f'{RIGHT}proof = ""',
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("homework"), {f"class/{name}": text for name, text in CLASS.items()})
    return folder / "out", grade(SET, folder / "class", folder / "out")


def table(out):
    return {row["student"]: row for row in csv.DictReader((out / "grades.csv").read_text().splitlines())}


def course(tmp_path, public, private=""):
    shutil.copytree(SET.parents[1], tmp_path, dirs_exist_ok=True)
    imports = "from grader import *\n"
    write(tmp_path, {"problems/own.py": f'"""Own."""\n{imports}{public}', "reference/own.py": imports + private})
    return tmp_path / "problems/own.py"


def test_parts_have_letters_and_a_subtotal(graded):
    out, _ = graded
    feedback = (out / "feedback/di.txt").read_text()
    assert "A shrunken mean  3/6\n  ✓ (a) estimate   2/2\n  ✓ (b) variance" in feedback
    assert [table(out)[name]["A shrunken mean subtotal"] for name in ("ada", "di")] == ["", "3"]
    listed = " ".join(grader("list", SET).stdout.split())
    assert "A shrunken mean 6 + 1 extra (a) estimate" in listed and "Total 10 + 1 extra" in listed


def test_a_measure_is_from_all_the_secret_cases_even_if_its_check_fails(graded, tmp_path):
    out, rows = graded
    error = {name: row["problems"]["predict"].get("measures", {}).get("error") for name, row in rows.items()}
    assert error["ada"] == error["di"] < 0.1 and error["cy"] is None
    assert rows["ben"]["problems"]["predict"]["score"] == 0 and error["ben"] == pytest.approx(1, abs=0.2)
    public = check(SET, write(tmp_path, CLASS) / "ben.py")["problems"]["predict"]["measures"]
    assert list(public) == ["error"] and public["error"] != error["ben"]
    assert float(table(out)["ben"]["predict error"]) == pytest.approx(error["ben"])
    assert table(out)["cy"]["predict error"] == "" and float(table(out)["ben"]["predict worst miss"]) > 1


def test_students_see_only_the_measures_that_are_shown(graded):
    out, _ = graded
    assert grader("report", out, "ada").returncode == 0
    for text in ((out / "feedback/ada.txt").read_text(), (out / "reports/ada.html").read_text()):
        assert "error: 0.0" in text and "worst miss" not in text and "strictly convex" not in text


def test_extra_credit_that_is_not_attempted_fails_no_check(tmp_path):
    answers = f'{RIGHT}proof = "Yes."\n'
    write(tmp_path, {"left.py": answers, "wrong.py": answers + "def gap(x, lam): return 1.0"})
    assert [grader("check", SET, tmp_path / name).returncode for name in ("left.py", "wrong.py")] == [0, 1]


def test_a_marker_has_the_solution_the_rubric_and_a_ranking(graded, browser, tmp_path):  # noqa: F811
    out = shutil.copytree(graded[0], tmp_path / "out")
    with serving(out) as server:
        page = server.visit(browser, "tam")
        page.get_by_role("link", name="Ranking").click()
        assert [row.split()[:2] for row in page.locator("tr").all_inner_texts()[1:]] == [
            ["1", "ada"],
            ["1", "di"],
            ["3", "ben"],
        ]
        page.get_by_role("link", name="Written").click()
        assert "have variance 1" in page.inner_text("main") and "strictly convex" in page.inner_text(".solution")
        page.keyboard.press("1")
        page.keyboard.press("2")
        press(page, "Enter")
        page.goto("students/ada")
        assert page.inner_text(".exercise").split()[-3:] == ["7", "/", "6"]
    assert grade(SET, graded[0].parent / "class", out)["ada"]["final_score"] == 11
    assert table(out)["ada"]["possible"] == "10"
    assert grader("adjust", out, "deadline", "2027-01-01", "12:00").returncode == 0
    assert grader("adjust", out, "submitted", "ada", "2027-01-01", "13:00").returncode == 0
    for of, score in (("score", "9.9"), ("possible", "10")):
        assert grader("adjust", out, "late-policy", "--per-day", 10, "--of", of).returncode == 0
        assert table(out)["ada"]["score"] == score


def test_solutions_go_on_their_page_and_in_no_handout(tmp_path):
    assert grader("release", SET, "--out", tmp_path / "handout").returncode == 0
    assert grader("release", SET, "--solutions", cwd=tmp_path).returncode == 0
    page = (tmp_path / "shrink-solutions.html").read_text()
    private = ["strictly convex", "Has a sign error", "def denominator", "np.linalg.lstsq(X, y"]
    assert [text for text in private if text not in page] == [] and page.count("def estimate") == 1
    assert "<mfrac>" in page and "direction = &#39;towards zero" in page
    [wheel] = (tmp_path / "handout").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        given = [archive.read(name) for name in archive.namelist() if "/checker/" not in name]
    given += [path.read_bytes() for path in (tmp_path / "handout").iterdir()]
    assert [text for text in private if any(text.encode() in each for each in given)] == []
    for name in ("shrink.py", "shrink.ipynb"):
        assert (tmp_path / "handout" / name).read_text().count("have variance 1") == 1
        assert check(SET, tmp_path / "handout" / name)["pending"] == 0
    assert "in a handout" in grader("release", SET, "--solutions", "--out", tmp_path / "handout").stderr


def test_the_next_exercise_is_no_part_of_an_answer(tmp_path):
    cells = ["**Answer: proof**\n\nMine.", "## Exercise 2. More (3 points)\n\nA stem."]
    notebook = {"cells": [{"cell_type": "markdown", "source": text} for text in cells], "nbformat": 4}
    write(tmp_path, {"work.ipynb": json.dumps(notebook)})
    grader("check", SET, tmp_path / "work.ipynb", "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "Mine." in page and "A stem." not in page


def test_a_borrowed_part_brings_its_stem(tmp_path):
    public = course(tmp_path, 'mine = exercise("Mine", "My stem.", parts=[borrow("shrink.py", "proof", points=6)])')
    assert grader("release", public, "--solutions", cwd=tmp_path).returncode == 0
    page = (tmp_path / "own-solutions.html").read_text()
    assert "My stem." in page and "have variance 1" in page and '<span class="points">4</span>' in page


def test_a_whole_exercise_is_borrowed_and_scaled(tmp_path):
    lines = 'whole = borrow("shrink.py", "shrinkage", points=12)\nmore = extra_credit(borrow("shrink.py", "direction"))'
    result = check(course(tmp_path, lines), write(tmp_path, CLASS) / "ada.py")
    possible = {name: problem["possible"] for name, problem in result["problems"].items()}
    assert possible == {"estimate": 4, "variance": 2, "proof": 6, "gap": 2, "direction": 1}
    assert (result["score"], result["possible"]) == (9, 12)


PROOF = '@written(points=2)\ndef p():\n    """Prove it."""\n'


@pytest.mark.parametrize(
    ("public", "private", "cause"),
    [
        (PROOF, 'p = model_solution("So.", rubric=[("A", 1)])', "adds up to 1"),
        (PROOF, 'q = model_solution("So.")', "q is a model solution"),
        (PROOF + 'exercise("A", "", parts=[p])\nexercise("B", "", parts=[p])', "", "already a part of 'A'"),
        ("@extra_credit\n" + PROOF, "", "every problem is extra credit"),
        (PROOF + '@p.check(points=1, measure=Measure("m"))\ndef c(got): ...', "", "must take `report`"),
    ],
)
def test_a_slip_in_a_set_is_named(tmp_path, public, private, cause):
    assert cause in grader("list", course(tmp_path, public, private)).stderr


@pytest.mark.parametrize("heading", ["(b) Since", "b) Since", "Part b", "2(b)", "Problem 2b."])
def test_a_scan_opens_at_its_part(heading):
    pages = [[TextLine(0, text)] for text in ("Problem 1", "(b) An earlier part", "Problem 2", "(a) So", heading)]
    assert find_start(pages, ProblemNames("bound", 2, "", "b")).page == 4


def test_gradescope_gets_extra_credit_and_a_leaderboard(tmp_path):
    assert grader("release", SET, "--gradescope", cwd=tmp_path).returncode == 0
    root = write(tmp_path / "root", {"submission/shrink.py": CLASS["ada.py"], "results/.keep": ""})
    shutil.unpack_archive(tmp_path / "shrink-gradescope.zip", root / "source")
    run(sys.executable, "-m", "grader.plugins.gradescope.autograder", root, "problems/shrink.py", 10)
    results = json.loads((root / "results/results.json").read_text())
    assert [sum(test[key] for test in results["tests"]) for key in ("score", "max_score")] == [8, 7]
    assert "A shrunken mean (d) gap (extra credit)" in [test["name"] for test in results["tests"]]
    measures = results.pop("extra_data")["measures"]
    assert results["leaderboard"] == [{"name": "predict error", "value": measures["predict error"], "order": "asc"}]
    assert "predict worst miss" in measures and "worst miss" not in json.dumps(results)


def test_an_export_keeps_extra_credit_above_the_maximum(graded, tmp_path):
    out = shutil.copytree(graded[0], tmp_path / "out")
    assert grader("adjust", out, "override", "ada", 3, "--problem", "proof", "--reason", "Read").returncode == 0
    header = "Student,ID,SIS User ID,SIS Login ID,Section,Shrinkage (7)\n    Points Possible,,,,,20\n"
    sheet = write(tmp_path, {"sheet.csv": f'{header}"L, Ada",1,,ada,A,\n'.encode()}) / "sheet.csv"
    done = grader("export", out, "--to", "canvas", "--sheet", sheet, "--scale")
    assert (out / "upload/canvas-grades.csv").read_text().split()[-1].endswith(",22"), done.stdout + done.stderr
