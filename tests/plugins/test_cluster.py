"""`grader grade --cluster`, on a real Dask scheduler and workers that these tests start on loopback."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress

import psutil
import pytest
from basics import SET, changed
from existing import nbgrader_sample, otter_sample, suite_sample
from judge.test_hangs import CLASS as QUICK
from judge.test_hangs import ENDLESS, RIGHT, course, scores_in
from support import ROOT, grade, grader, write

SLOW = "import time\nnap = [0.3]\ndef noise(x): return time.sleep(nap.pop() if nap else 0) or np.random.rand(len(x))"
CLASS = {
    **{f"slow{number}.py": changed(f"{SLOW} + {number}") for number in range(12)},
    "wrong.py": changed("def means(X): return X.sum(0)\ndef centred(X): return X - means(X)"),
    "exits.py": changed("def means(X): os._exit(0)"),
    "pries.py": changed(f"def means(X): print(open({str(SET.parents[1] / 'reference/basics.py')!r}).read())"),
}


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    raise TimeoutError


def finished(out):
    """How many results the gradebook in a folder has."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{out}/gradebook.sqlite?mode=ro", uri=True)) as book:
        return book.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


@pytest.fixture
def cluster(tmp_path_factory):
    """The scheduler's address, and a function that starts a worker and waits for it."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(name, *arguments, **env):
            log = folder / f"{name}.log"
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen(command, cwd=folder, env=os.environ | env, stderr=log.open("w"))
            stack.callback(process.wait)
            stack.callback(process.kill)
            until(lambda: "Registered to" in log.read_text() or "Scheduler at" in log.read_text())
            return process

        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        until(lambda: (folder / "scheduler.json").exists() and (folder / "scheduler.json").read_text())
        address = json.loads((folder / "scheduler.json").read_text())["address"]
        options = ["--nthreads", "1", "--no-nanny", "--name"]
        yield address, lambda name, **env: start(name, "worker", address, *options, name, **env)


def test_a_worker_with_another_version_or_other_libraries_is_refused_by_name(cluster, tmp_path):
    address, worker = cluster
    edited = "import grader.base.package\ngrader.base.package.JUDGING = ()\n"
    worker("stale", PYTHONPATH=str(write(tmp_path / "old", {"sitecustomize.py": edited})))
    older_scipy = {"scipy-1.2.3.dist-info/METADATA": "Name: scipy\nVersion: 1.2.3\n"}
    worker("odd", PYTHONPATH=str(write(tmp_path / "odd", older_scipy)))
    done = grader("grade", "ridge", ROOT / "examples/class", "--out", tmp_path / "out", "--cluster", address)
    assert done.returncode == 2
    assert "Refused the worker stale: It has another version" in done.stderr
    assert "Refused the worker odd: Its libraries differ: it has scipy 1.2.3, not " in done.stderr


@pytest.mark.slow
def test_a_run_waits_for_its_first_worker_and_outlasts_the_loss_of_its_last(cluster, tmp_path):
    address, worker = cluster
    write(tmp_path / "class", CLASS)
    command = [sys.executable, "-m", "grader", "grade", SET, "class", "--out", "out", "--json", "--cluster", address]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as grading:
        try:
            assert any("Waiting for workers" in line for line in grading.stderr)
            time.sleep(2)  # By now the run is in its loop.
            first = worker("first")
            until(lambda: finished(tmp_path / "out"))
            first.kill()
            assert any("Waiting for workers" in line for line in grading.stderr)
            assert finished(tmp_path / "out") < len(CLASS)
            worker("second")
            printed = grading.communicate(timeout=120)[0]
        finally:
            grading.kill()
    assert [json.loads(line)["status"] for line in printed.splitlines()] == ["graded"] * len(CLASS)


@pytest.mark.slow
def test_the_others_results_are_out_while_one_hangs_and_a_lost_scheduler_gets_one_line(cluster, tmp_path):
    address, worker = cluster
    worker("only")
    write(tmp_path / "class", QUICK | {"y.py": RIGHT + ENDLESS})
    command = [sys.executable, "-m", "grader", "grade", course(tmp_path, 60), "class", "--out", "out"]
    with subprocess.Popen([*command, "--cluster", address], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as grading:
        try:
            assert any(line.startswith("All but 1 are graded") for line in grading.stderr)
            assert scores_in(tmp_path / "out/grades.csv") == {name[0]: "3" for name in QUICK} | {"y": ""}
            assert any(line.startswith("Grading 1 submission") for line in grading.stderr)
            [scheduler] = [each for each in psutil.Process().children() if "scheduler" in each.cmdline()]
            scheduler.kill()
            assert grading.stderr.read().strip().startswith("Error: The Dask scheduler was lost.")
        finally:
            grading.kill()


@pytest.mark.slow
def test_grades_equal_the_local_ones_though_one_worker_is_killed_and_one_cannot_confine(cluster, tmp_path):
    address, worker = cluster
    spec = shutil.copytree(SET.parents[1], tmp_path / "course") / "problems/basics.py"
    local = grade(spec, write(tmp_path / "class", CLASS), tmp_path / "local")
    unable = write(tmp_path / "arm", {"sitecustomize.py": "import sys\nsys.maxsize = 2**31 - 1\n"})
    (scratch := tmp_path / "scratch").mkdir()
    doomed, survivor = (worker(name, TMPDIR=str(scratch)) for name in ("doomed", "survivor"))
    worker("unconfined", PYTHONPATH=str(unable), TMPDIR=str(scratch))

    command = [sys.executable, "-m", "grader", "grade", spec, tmp_path / "class", "--out", tmp_path / "out", "--json"]
    command += ["--cluster", address, "--secret-file", tmp_path / "local/secret.txt"]
    grading = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")

    until(lambda: finished(tmp_path / "out") or grading.poll())
    left = psutil.Process(doomed.pid).children(recursive=True)
    doomed.kill()
    assert left and finished(tmp_path / "out") < len(CLASS)
    printed, errors = grading.communicate(timeout=300)
    assert grading.returncode == 0, errors
    assert {row["student"]: row for row in map(json.loads, printed.splitlines())} == local
    assert "PermissionError" in local["pries"]["problems"]["means"]["feedback"]
    assert "Refused the worker unconfined: Cannot confine" in errors
    until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in left))
    assert all("resource_tracker" in " ".join(each.cmdline()) for each in psutil.Process(survivor.pid).children())
    assert not list(scratch.glob("*grader*"))


@pytest.mark.slow
def test_formulas_and_the_assignments_of_other_graders_are_graded_on_a_worker(cluster, tmp_path):
    address, worker = cluster
    worker("only")
    courses = {
        "source/ps1": nbgrader_sample.COURSE,
        "hw1.ipynb": otter_sample.course(),
        "tests": suite_sample.GRADESCOPE,
    }
    answers = "import numpy as np\ndef square(x): return x * abs(x)\ndef mean(x): return np.mean(x)\nresult = 2.5"
    scores = []
    for number, (spec, files) in enumerate(courses.items()):
        folder = write(tmp_path / str(number), files | {"class/ada.py": answers})
        row = grade(folder / spec, folder / "class", folder / "out", "--cluster", address)["ada"]
        scores.append(row.get("message") or row["raw_score"])
    assert scores == [1, 3.5, 7]

    write(tmp_path, {"class/ada.py": 'variance = "(sigma s / (s^2 + n lam))^2"\nsquared_bias = "a^2"'})
    problems = grade("ridge_theory", tmp_path / "class", tmp_path / "out", "--cluster", address)["ada"]["problems"]
    assert (problems["variance"]["score"], problems["squared_bias"]["score"]) == (1, 0)


@pytest.mark.slow
def test_an_unreachable_scheduler_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.shutdown(socket.SHUT_RDWR)  # the port stays ours, and refuses
        address = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        done = grader("grade", "ridge", ROOT / "examples/class", "--out", tmp_path / "out", "--cluster", address)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert f"Cannot reach a Dask scheduler at {address}" in done.stderr
