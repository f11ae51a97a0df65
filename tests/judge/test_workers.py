"""The worker processes of `grader grade` end when it does, and one that is killed costs nothing."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest
from basics import FULL, SET, changed, scores
from support import grader, in_scratch, write

# The built-in executor, with Ctrl+C pressed as the last result comes.
PRESSES_CTRL_C = """
    import os, signal
    from grader import hookimpl
    from grader.plugins import local

    KEPT = []  # Nothing closes the results, as when a traceback holds them.

    @hookimpl
    def grader_executor(job):
        def grade(submissions):
            KEPT.append(results := local.grader_executor(job)(submissions))
            yield next(results)
            next(results)
            os.kill(os.getpid(), signal.SIGINT)

        return grade
"""


def test_ctrl_c_just_after_the_last_result_ends_the_run(tmp_path):
    plugin = {
        "pressing.py": PRESSES_CTRL_C,
        "pressing-1.dist-info/METADATA": "Name: pressing\nVersion: 1\n",
        "pressing-1.dist-info/entry_points.txt": "[grader.executors]\npressing = pressing\n",
    }
    environment = {"PYTHONPATH": str(write(tmp_path / "plugin", plugin)), "TMPDIR": str(tmp_path / "plugin")}
    write(tmp_path, {"class/ada.py": changed(""), "class/bao.py": changed("# another")})
    done = grader("grade", SET, "class", "--out", "out", cwd=tmp_path, env=environment, timeout=60)
    assert done.returncode == 130, done.stderr
    assert "Traceback" not in done.stderr
    assert not list((tmp_path / "plugin").glob("*scratch*"))


@pytest.mark.parametrize("victim", ["judge", "template"])
def test_a_submission_whose_judge_or_template_is_killed_is_graded_again(tmp_path, victim):
    waits = """
        import time
        def means(X):
            open(f'waits-{os.getpid()}', 'w').close()
            while not os.path.exists('go'): time.sleep(0.01)
            return X.mean(0)"""
    write(tmp_path, {"class/ada.py": changed(waits)})
    command = [sys.executable, "-m", "grader", "grade", SET, "class", "--out", "out", "--json"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as grading:
        seen = set()
        while grading.poll() is None:
            for mark in in_scratch(tmp_path, "waits-*") - seen:
                if seen:
                    mark.with_name("go").touch()
                elif victim == "judge":
                    [judge] = [each for each in psutil.Process(grading.pid).children() if each.cmdline()[1] == "-m"]
                    judge.kill()
                else:
                    student = psutil.Process(int(mark.name.partition("-")[2]))
                    student.parent().kill()
                    student.kill()
                seen.add(mark)
            time.sleep(0.02)
        assert scores(json.loads(grading.stdout.read())) == FULL
