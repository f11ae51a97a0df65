"""Student processes that are spawned, as on Windows and macOS, and what forked ones share with them."""

import os
import subprocess
import sys
import time

import psutil
import pytest
from basics import FIRST_LINE, FULL, SET, changed, graded, hurried, scores
from support import check, in_scratch, write

# Loaded by the judge and by each student process. It takes away what Windows or macOS lacks.
PORTABLE = """
    import os, select, signal, socket, sys

    for module, names in {
        os: "forkpty killpg setpgid getpgid setsid pipe2 waitid O_PATH",
        select: "poll epoll",
        signal: "SIGXCPU SIGALRM setitimer",
        socket: "SOCK_SEQPACKET send_fds recv_fds",
    }.items():
        for name in names.split():
            delattr(module, name)
    sys.modules["grader.sandbox.linux"] = None
"""
FAULTS = {
    "loops": ("while True: pass", "limit of 0.5 s of CPU time", True),
    "exits": ("os._exit(0)", "os._exit", True),
    "segfault": ("import ctypes; ctypes.string_at(0)", "segmentation fault", True),
    "hog": ("kept = np.ones(4 * 10**7); import time; time.sleep(600)", "200 MB of memory", True),
    "flood": ("while True: print('x' * 999)", "output", True),
    "fills_the_disk": ("open('big', 'wb').truncate(9 << 20)", "4 MB of files", False),
}


@pytest.fixture(scope="module")
def spawning(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("spawning"), {"portable/sitecustomize.py": PORTABLE})
    (folder / "tmp").mkdir()
    return {"GRADER_SPAWN": "1", "PYTHONPATH": str(folder / "portable"), "TMPDIR": str(folder / "tmp")}


@pytest.fixture(scope="module")
def rows(tmp_path_factory, spawning):
    faults = {name: f"def means(X):\n    {code}" for name, (code, *_) in FAULTS.items()}
    endless = {name: faults.pop(name) for name in ("loops", "flood")}
    rows = graded(tmp_path_factory.mktemp("spawned"), faults, "--unconfined", env=spawning)
    return rows | hurried(tmp_path_factory.mktemp("endless"), endless, "--unconfined", env=spawning)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_spawned_process_costs_only_its_problem(rows, fault):
    _, cause, located = FAULTS[fault]
    feedback = rows[fault]["problems"]["means"]["feedback"]
    assert scores(rows[fault]) == FULL | {"means": 0}
    assert cause in feedback
    assert not located or f"{fault}.py, line {FIRST_LINE + 1}" in feedback


def test_spawning_leaves_no_files(rows, spawning):
    assert not os.listdir(spawning["TMPDIR"])


def test_check_says_the_same_spawned_as_forked(tmp_path, spawning):
    code = "def means(X):\n    print('é', np.random.rand(), hash('a'), os.cpu_count())\n    return X[0] + 1"
    file = write(tmp_path, {"ada.py": changed(code)}) / "ada.py"
    spawned = check(SET, file, env=spawning)
    assert scores(spawned) == FULL | {"means": 0}
    assert "é" in spawned["problems"]["means"]["feedback"]
    assert spawned == check(SET, file)


def test_a_spawned_process_ends_when_its_judge_is_killed(tmp_path, spawning):
    code = "def means(X):\n    os.mkdir('ready')\n    import time; time.sleep(600)"
    command = [sys.executable, "-m", "grader", "check", SET, write(tmp_path, {"ada.py": changed(code)}) / "ada.py"]
    with subprocess.Popen(command, env=os.environ | spawning | {"TMPDIR": str(tmp_path)}) as judge:
        while not in_scratch(tmp_path, "ready"):
            assert judge.poll() is None
            time.sleep(0.02)
        [student] = psutil.Process(judge.pid).children()
        judge.kill()
    student.wait(60)


def test_a_library_that_cannot_be_imported_is_an_error_and_never_a_zero(tmp_path):
    files = {
        "problems/basics.py": SET.read_text().replace("Settings(limits", "Settings(requires=['broken'], limits"),
        "reference/basics.py": (SET.parents[1] / "reference/basics.py").read_text(),
        "path/broken.py": "raise ImportError('a library is missing')",
        "ada.py": changed(""),
    }
    write(tmp_path, files)
    for spawn in "01":
        environment = {"PYTHONPATH": str(tmp_path / "path"), "GRADER_SPAWN": spawn}
        row = check(tmp_path / "problems/basics.py", tmp_path / "ada.py", env=environment)
        assert (row["status"], row["score"]) == ("error", None)
        assert "a library is missing" in row["message"]
