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
NAP = "import time\ndef double(n):\n    time.sleep(0.5 if n else 600)\n    return 2 * n\n"
"""It sleeps at one line, for ever on its own case and briefly on any other."""
SLEEPER = "import time\ndef rest(n):\n    time.sleep(600)\n" + RIGHT.replace("return", "return rest(n) *")
SPINNER = "def rest(n):\n    while True:\n        n = abs(n)\n" + RIGHT.replace("return", "return rest(n) *")
CONVERGES = """
import time
def double(n):
    end = time.process_time() + (0.15 if n else 600)
    while True:
        if time.process_time() > end: return 2 * n
def octuple(n): return 4 * double(n)
"""
IMPATIENT = """
import signal, time
def double(n):
    time.sleep(600)
def octuple(n):
    signal.signal(signal.SIGALRM, lambda *details: 1 / 0)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try: return 4 * double(n)
    except ZeroDivisionError: return 8 * n
"""
EXITS_WHILE_LOADING = "import os\nEIGHT = os._exit(0)\ndef octuple(n): return EIGHT * n\n"


def course(folder, seconds=1):
    write(folder, {"problems/twice.py": SET.format(seconds=seconds), "reference/twice.py": RIGHT})
    return folder / "problems/twice.py"


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hangs")
    work = {
        "sleeper.py": SLEEPER,
        "spinner.py": SPINNER,
        "converges.py": CONVERGES,
        "impatient.py": IMPATIENT,
        "left_out.py": EXITS_WHILE_LOADING,
        "endless.py": ENDLESS + CALLER,
        "undeclared.py": SLOW.format(result="2 * n") + "def octuple(n): return 4 * double(n)",
        "naps.py": NAP + "def octuple(n): return 4 * double(n)",
        "makes_up.py": SLOW.format(result="n") + "def quadruple(n): return 4 * double(n)",
    }
    write(folder / "class", {name: RIGHT + code for name, code in work.items()})
    return grade(course(folder), folder / "class", folder / "out")


@pytest.mark.parametrize("student", ["endless", "undeclared", "naps", "makes_up", "converges", "impatient"])
def test_cutting_a_caller_short_costs_no_marks(rows, student):
    scores = {name: problem["score"] for name, problem in rows[student]["problems"].items()}
    assert scores == {"double": 0, "quadruple": 1, "octuple": 1}


@pytest.mark.parametrize(("student", "seconds"), [("sleeper", 5), ("spinner", 1)])
def test_grading_waits_once_for_a_helper_that_no_caller_could_finish(rows, student, seconds):
    problems = rows[student]["problems"]
    assert f"the limit of {seconds} s" in problems["double"]["feedback"]
    for name in ("quadruple", "octuple"):
        assert f"the limit of {seconds / 20} s" in problems[name]["feedback"]
        assert "it calls rest, which ran out of time" in problems[name]["feedback"]


def test_the_function_that_hangs_is_not_taken_for_its_own_caller(rows):
    feedback = rows["endless"]["problems"]["double"]["feedback"]
    assert "the limit of 1 s" in feedback and "it calls" not in feedback


def test_a_name_whose_statement_was_left_out_is_not_called_misspelt(rows):
    feedback = rows["left_out"]["problems"]["octuple"]["feedback"]
    assert "Hint: The statement at left_out.py, line 6 ended the process" in feedback and "misspelt" not in feedback


def test_a_statement_that_fails_only_on_a_later_load_is_named(tmp_path):
    """The statement works until `double` has removed the file `flag`."""
    flag = write(tmp_path, {"flag": ""}) / "flag"
    code = f"""
import os
EIGHT = 8 if os.path.exists({str(flag)!r}) else os._exit(0)
def double(n): os.remove({str(flag)!r}); os._exit(0)
def octuple(n): return EIGHT * n
"""
    write(tmp_path / "class", {"ada.py": RIGHT + code})
    problems = grade(course(tmp_path), tmp_path / "class", tmp_path / "out", "--unconfined")["ada"]["problems"]
    feedback = problems["octuple"]["feedback"]
    assert "line 7 ended the process" in feedback and "misspelt" not in feedback


def test_an_object_that_was_lost_with_its_process_is_not_blamed(tmp_path):
    problem = '''
        from grader import problem

        @problem(examples=[dict(n=1), dict(n=2)])
        def counter(n: int) -> object:
            """Return an iterator."""

        @counter.check(points=1)
        def is_an_iterator(got):
            """It is an iterator."""
            assert got.probe(lambda it: hasattr(it, "__next__")), "It is no iterator."
    '''
    right = "class Count:\n    def __next__(self): return 1\ndef counter(n: int) -> object: return Count()\n"
    exits = right.replace("Count()", "Count() if n == 1 else __import__('os')._exit(0)")
    write(tmp_path, {"problems/count.py": problem, "reference/count.py": right, "work.py": exits})
    feedback = check(tmp_path / "problems/count.py", tmp_path / "work.py")["problems"]["counter"]["feedback"]
    assert "ended the process" in feedback and "n = 2" in feedback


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


@pytest.mark.slow
def test_the_others_results_are_out_while_one_hangs(tmp_path):
    write(tmp_path / "class", CLASS | {"y.py": RIGHT + ENDLESS})
    stop_while_one_hangs(tmp_path)
    assert scores_in(tmp_path / "out/grades.csv") == {name[0]: "3" for name in CLASS} | {"y": ""}
    assert "3" in (tmp_path / "out/feedback/z.txt").read_text()


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_slow_submission_that_was_set_aside_earns_its_marks(tmp_path):
    work = {f"{name}.py": f"{RIGHT}# {name}" for name in "abcdefghijklmnopqrstuvwxy"}
    write(tmp_path / "class", work | {"z.py": RIGHT + "import time\ndef double(n): return time.sleep(3) or 2 * n"})
    rows = grade(course(tmp_path, 10), tmp_path / "class", tmp_path / "out")
    assert [row["score"] for row in rows.values()] == [3] * 26
