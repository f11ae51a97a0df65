"""`grader check --watch`"""

import shutil
import signal
import sys
import time

import psutil
import pytest
from basics import FULL, RIGHT, SET, changed, scores
from support import watching, write

SHIFTED = "def means(X):\n    return X.mean(axis=0) + SHIFT"


@pytest.mark.parametrize("spawn", ["0", "1"])
def test_each_save_is_checked_afresh(tmp_path, spawn):
    work = write(tmp_path, {"work.py": changed("from shift import SHIFT\n" + SHIFTED)}) / "work.py"
    with watching([sys.executable, "-m", "grader", "check", SET, work], GRADER_SPAWN=spawn) as (process, results):
        assert "An answer needs shift" in next(results)["message"]
        write(tmp_path, {"shift.py": "SHIFT = 0"})
        assert scores(next(results))["means"] > 0
        write(tmp_path, {"notes.txt": "No check reads this.", "shift.py": "SHIFT = 1"})
        assert scores(next(results))["means"] < FULL["means"]
        (write(tmp_path, {".saved": RIGHT}) / ".saved").replace(work)
        assert scores(next(results))["means"] > 0
        assert all("Save your work" in process.stderr.readline() for _ in range(4))
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stdout.read()) == (0, "")


def test_a_save_abandons_the_check_of_an_endless_loop(tmp_path):
    work = write(tmp_path, {"work.py": RIGHT}) / "work.py"
    with watching([sys.executable, "-m", "grader", "check", SET, work]) as (process, results):
        first = scores(next(results))
        [template] = psutil.Process(process.pid).children()
        work.write_text(changed("def means(X):\n    while True: pass"))
        time.sleep(1)
        work.write_text(RIGHT)
        assert scores(next(results)) == first
        assert psutil.Process(process.pid).children() == [template]


def test_a_changed_set_ends_the_watch(tmp_path):
    spec = shutil.copytree(SET.parents[1], tmp_path / "course") / "problems/basics.py"
    work = write(tmp_path / "desk", {"work.py": RIGHT}) / "work.py"
    with watching([sys.executable, "-m", "grader", "check", spec, work]) as (process, results):
        next(results)
        spec.write_text(spec.read_text() + "\n")
        work.write_text(RIGHT + "\n")
        assert process.wait() == 2
        assert "The set basics has changed." in process.stderr.read()
