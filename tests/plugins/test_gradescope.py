"""The autograder zip, run by its own scripts in Gradescope's folder layout."""

import json
import os
import shutil
import subprocess
import time
import zipfile

import pytest
from basics import scores
from judge.test_kinds import LAYERS, MAIN, SET
from support import ROOT, grade, grader, run, write

pytestmark = pytest.mark.slow
HANGS_AND_NAPS = """
import time
NAPS = time.sleep(1.2) or [1.5]
def means(X):
    while True: pass
def look_up(row):
    time.sleep(NAPS.pop() if NAPS else 0)
    return TABLE[row] * FACTOR
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    out = tmp_path_factory.mktemp("release")
    assert grader("release", SET, "--gradescope", cwd=out).returncode == 0
    return out


def set_up(release, root):
    with zipfile.ZipFile(release) as archive:
        archive.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    run("bash", root / "source/setup.sh", env=os.environ | {"PIP_COMPILE": "0"})
    return root


@pytest.fixture(scope="module")
def root(released, tmp_path_factory):
    return set_up(released / "kinds-gradescope.zip", tmp_path_factory.mktemp("autograder"))


def submit(root, files):
    shutil.rmtree(root / "submission", ignore_errors=True)
    write(root / "submission", files)
    subprocess.run(["bash", "run_autograder"], cwd=root)
    results = json.loads((root / "results/results.json").read_text())
    assert "score" in results or (results["tests"] and all("score" in test for test in results["tests"]))
    return results


def shown(results, visibility):
    return {test["name"]: test for test in results["tests"] if test["visibility"] == visibility}


def test_only_public_results_show_before_grades_are_published(root, released, tmp_path):
    fails_in_secret = "calls = []\ndef twice(f):\n    calls.append(f)\n    return f(2 if len(calls) <= 12 else 3)\n"
    files = {"kinds.py": MAIN.replace("list(c * x)", "abs(c) * x") + fails_in_secret, "pkg/layers.py": LAYERS}
    results = submit(root, files)
    assert {(test["status"], test["score"]) for test in shown(results, "visible").values()} == {("passed", 0)}
    assert "score" not in results and results["output_format"] == "text"

    write(tmp_path / "class/ada", files)
    local = grade(SET, tmp_path / "class", tmp_path / "out", "--secret-file", released / "kinds-secret.txt")
    final = {name: test["score"] for name, test in shown(results, "after_published").items()}
    assert final | {"proof": 0} == scores(local["ada"])
    assert final["twice"] == 0 and final["ridge"] == 2


def test_student_code_reaches_neither_source_nor_results_nor_all_the_memory(root):
    prying = f"""
def means(X): return X.mean(0) * bool(open({str(root / "source/secret.txt")!r}).read())
def twice(f): open({str(root / "results/results.json")!r}, "a"); return f(2)
def look_up(row): np.ones(90_000_000); return TABLE[row] * FACTOR
"""
    results = submit(root, {"kinds.py": MAIN.replace("proof", "poof") + prying})
    assert shown(results, "visible")["proof: public cases"]["status"] == "failed"
    tests = shown(results, "after_published")
    assert [tests[name]["score"] for name in ("means", "twice", "look_up", "ridge")] == [0, 0, 0, 2]
    assert "PermissionError" in tests["means"]["output"] and "PermissionError" in tests["twice"]["output"]
    assert "512 MB" in tests["look_up"]["output"]
    assert "Raise the container's memory" in tests["For staff: check these marks"]["output"]


def test_results_are_always_written_and_a_failure_says_that_it_is_no_mark(root):
    unreadable = submit(root, {"kinds.py": b"%PDF-1.4"})
    assert "is a PDF" in unreadable["output"]
    (root / "source/secret.txt").rename(root / "source/gone")
    crashed = submit(root, {"kinds.py": MAIN})
    (root / "source/gone").rename(root / "source/secret.txt")
    assert "no fault of yours" in crashed["output"]
    for results in (unreadable, crashed):
        assert results["output"].startswith("Not graded") and results["extra_data"] == {"graded": False}


def test_a_short_timeout_goes_first_to_the_answers_that_can_earn_marks(root, tmp_path):
    """The set's limits would let the loop take most of it. `look_up` needs a slow statement, and then one long call."""
    assert grader("release", SET, "--gradescope", "--timeout-minutes", 0.5, cwd=tmp_path).returncode == 0
    with zipfile.ZipFile(tmp_path / "kinds-gradescope.zip") as archive:
        archive.extract("run_autograder", root)
    began = time.monotonic()
    results = submit(root, {"kinds.py": MAIN + HANGS_AND_NAPS, "pkg/layers.py": LAYERS})
    assert time.monotonic() - began < 30
    tests = shown(results, "after_published")
    assert [tests[name]["score"] for name in ("means", "look_up")] == [0, 1]
    assert "time for the whole submission ran short" in tests["means"]["output"]
    assert "timeout of 30 s" in tests["For staff: check these marks"]["output"]
    assert not any("(0/" in test["output"] for test in shown(results, "visible").values())


def test_loops_in_a_suite_leave_the_time_for_its_other_tests(tmp_path):
    names = ["one", "two", "three", "four", "five"]
    tests = "import hw\n" + "".join(f"def test_{name}(): assert hw.{name}() == {name!r}\n" for name in names)
    right = "".join(f"def {name}(): return {name!r}\n" for name in names)
    loops = "".join(f"def {name}():\n    while True: pass\n" for name in names[:2] + names[3:4])
    write(tmp_path, {"test_hw.py": tests, "hw.py": right})
    assert grader("release", "test_hw.py", "--gradescope", "--timeout-minutes", 0.5, cwd=tmp_path).returncode == 0
    root = set_up(*tmp_path.glob("*-gradescope.zip"), tmp_path / "autograder")
    began = time.monotonic()
    final = shown(submit(root, {"hw.py": right + loops}), "after_published")
    assert time.monotonic() - began < 30
    assert [final[f"test_{name}"]["score"] for name in names] == [0, 0, 1, 0, 1]


def test_a_timeout_that_is_too_short_to_start_is_refused(tmp_path):
    done = grader("release", "deepnet", "--gradescope", "--timeout-minutes", 1, cwd=tmp_path)
    assert done.returncode == 2 and "to at least 2" in done.stderr and not list(tmp_path.iterdir())


def test_formulas_are_graded(tmp_path):
    assert grader("release", "ridge_theory", "--gradescope", cwd=tmp_path).returncode == 0
    root = set_up(tmp_path / "ridge_theory-gradescope.zip", tmp_path / "autograder")
    answers = 'variance = "(sigma s / (s^2 + n lam))^2"\nsquared_bias = "a^2"'
    final = shown(submit(root, {"ridge_theory.py": answers}), "after_published")
    earned = {name.split()[-1]: test["score"] for name, test in final.items()}
    assert (earned["variance"], earned["squared_bias"]) == (1, 0)


def test_a_new_release_keeps_the_secret(released, tmp_path):
    secret = (released / "kinds-secret.txt").read_bytes()
    shutil.copy(released / "kinds-gradescope.zip", tmp_path)
    for options in ([tmp_path], [tmp_path / "new", "--secret-file", released / "kinds-secret.txt"]):
        assert grader("release", SET, "--gradescope", "--out", *options, cwd=ROOT).returncode == 0
        with zipfile.ZipFile(options[0] / "kinds-gradescope.zip") as archive:
            assert archive.read("secret.txt") == secret
            assert {"setup.sh", "run_autograder"} <= set(archive.namelist())
