"""Answers that hang cost the others no marks, and little waiting."""

import csv
import subprocess
import sys

import pytest
from support import check, grade, write

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import final_marks

SET = '''
from grader import Limits, Settings, problem

settings = Settings(limits=Limits(seconds={seconds}))

@problem(points=1, examples=[dict(n=0)])
def double(n: int) -> int:
    """Return 2n."""

@problem(points=1, examples=[dict(n=3)], builds_on=[double])
def quadruple(n: int) -> int:
    """Return 4n."""

@problem(points=1, examples=[dict(n=3)])
def octuple(n: int) -> int:
    """Return 8n."""
'''
RIGHT = """
def double(n: int) -> int: return 2 * n
def quadruple(n: int) -> int: return 4 * n
def octuple(n: int) -> int: return 8 * n
"""
CALLER = "def quadruple(n): return double(double(n))\n"
ENDLESS = "def double(n):\n    while True: pass\n"
SLOW = """
import time
def double(n):
    end = time.process_time() + (0.15 if n else 600)
    while time.process_time() < end: pass
    return {result}
"""
"""It hangs on its own case, and needs more than a caller's share of the time on any other."""


def course(folder, seconds=1):
    write(folder, {"problems/twice.py": SET.format(seconds=seconds), "reference/twice.py": RIGHT})
    return folder / "problems/twice.py"


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hangs")
    work = {
        "endless.py": ENDLESS + CALLER,
        "undeclared.py": SLOW.format(result="2 * n") + "def octuple(n): return 4 * double(n)",
        "makes_up.py": SLOW.format(result="n") + "def quadruple(n): return 4 * double(n)",
    }
    write(folder / "class", {name: RIGHT + code for name, code in work.items()})
    return grade(course(folder), folder / "class", folder / "out")


@pytest.mark.parametrize("student", ["endless", "undeclared", "makes_up"])
def test_cutting_a_caller_short_costs_no_marks(rows, student):
    scores = {name: problem["score"] for name, problem in rows[student]["problems"].items()}
    assert scores == {"double": 0, "quadruple": 1, "octuple": 1}


def test_check_waits_once_for_a_helper_that_hangs(tmp_path):
    code = ENDLESS.replace("double", "spin") + RIGHT.replace("return", "return spin(n) *")
    problems = check(course(tmp_path), write(tmp_path, {"work.py": code}) / "work.py")["problems"]
    assert "limit of 1 s" in problems["double"]["feedback"]
    for name in ("quadruple", "octuple"):
        assert "limit of 0.05 s" in problems[name]["feedback"]
        assert "it calls spin, which ran out of time" in problems[name]["feedback"]


CLASS = {f"{name}.py": f"{RIGHT}# {name}" for name in "abcdefghijklmnopqrstuvwxyz"}


def stop_while_one_hangs(folder):
    command = [sys.executable, "-m", "grader", "grade", course(folder, 600), folder / "class", "--out", folder / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("All but 1 are graded") for line in process.stderr)
        finally:
            process.terminate()


def scores_in(table):
    return {row["student"]: row["score"] for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())}


def test_the_others_results_are_out_while_one_hangs(tmp_path):
    write(tmp_path / "class", CLASS | {"y.py": RIGHT + ENDLESS})
    stop_while_one_hangs(tmp_path)
    assert scores_in(tmp_path / "out/grades.csv") == {name[0]: "3" for name in CLASS} | {"y": ""}
    assert "3" in (tmp_path / "out/feedback/z.txt").read_text()


def test_a_later_run_shows_the_others_results_and_keeps_the_earlier_ones_until_it_ends(tmp_path):
    out, wrong = tmp_path / "out", "\ndef octuple(n): return n"
    before, after = {name[0]: "2" for name in CLASS}, {name[0]: "3" for name in CLASS}
    write(tmp_path / "class", {name: code + wrong for name, code in CLASS.items()})
    grade(course(tmp_path, 600), tmp_path / "class", out)
    write(tmp_path / "class", CLASS | {"y.py": RIGHT + ENDLESS})
    stop_while_one_hangs(tmp_path)
    assert scores_in(out / "provisional.csv") == after | {"y": ""}
    assert scores_in(out / "grades.csv") == before
    with Gradebook(out) as book:
        assert {marks.score for marks in final_marks(book)} == {2}

    write(tmp_path / "class", CLASS)
    grade(course(tmp_path, 600), tmp_path / "class", out)
    assert scores_in(out / "grades.csv") == after
    assert not (out / "provisional.csv").exists()


def test_a_slow_submission_that_was_set_aside_earns_its_marks(tmp_path):
    work = {f"{name}.py": f"{RIGHT}# {name}" for name in "abcdefghijklmnopqrstuvwxy"}
    write(tmp_path / "class", work | {"z.py": RIGHT + "import time\ndef double(n): return time.sleep(3) or 2 * n"})
    rows = grade(course(tmp_path, 10), tmp_path / "class", tmp_path / "out")
    assert [row["score"] for row in rows.values()] == [3] * 26
