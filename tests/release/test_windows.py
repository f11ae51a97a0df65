"""A student's path on Windows, as far as Wine can show it: a handout's wheel in conda-forge's Python for Windows."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from basics import FIRST_LINE, FULL, HURRIED, SET, changed, scores
from support import grader, run, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (shutil.which("wine") and shutil.which("micromamba")), reason="needs wine and micromamba"),
]

# Newer releases call functions that Wine 8 lacks. pip takes this system's markers, so it would leave out colorama.
LIBRARIES = ["numpy==1.26.4", "scipy==1.12.0", "matplotlib<3.10", "nh3==0.2.15", "colorama"]
FAULTY = """
    def means(X):
        while True: pass
    def extremes(x):
        os._exit(0)
    def noise(x):
        print('é')
        return open(__file__ + '.missing')"""


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    """A function that runs `python.exe -m grader` in a folder, with the handout installed."""
    home = tmp_path_factory.mktemp("windows")
    spec = shutil.copytree(SET.parents[1], home / "course") / "problems/basics.py"
    spec.write_text(HURRIED.replace("seconds=0.5", "seconds=2").replace("loading=2", "loading=20"))
    assert grader("release", spec, "--out", home / "handout").returncode == 0
    create = ["create", "-y", "-q", "-p", home / "python", "--platform", "win-64", "-c", "conda-forge", "python=3.11"]
    run("micromamba", *create, timeout=300)
    target = ["--target", home / "python/Lib/site-packages", "--platform", "win_amd64", "--python-version", "3.11"]
    wanted = [*home.glob("handout/*.whl"), *LIBRARIES]
    run(sys.executable, "-m", "pip", "install", "--no-compile", "--only-binary", ":all:", *target, *wanted, timeout=400)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(home / "prefix"),
        "WINEPATH": f"Z:{home}/python/Library/bin",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",  # Wine would otherwise offer to download these.
    }

    def python(*arguments, cwd):
        """Python for Windows needs a pipe as each of its three streams."""
        command = ["wine", home / "python/python.exe", "-m", "grader", *arguments]
        return subprocess.run(command, cwd=cwd, env=environment, input=b"", capture_output=True, timeout=300)

    yield python
    subprocess.run(["wineserver", "--kill"], env=environment, timeout=60)  # It ends only the processes of this prefix.


def test_a_right_notebook_passes_and_gets_a_report(windows, tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": changed("# é")}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    folder = write(tmp_path / "José's work", {"basics.ipynb": notebook})
    done = windows("check", "basics.ipynb", "--json", "--report", "report.html", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    assert scores(json.loads(done.stdout)) == FULL
    assert "centred" in (folder / "report.html").read_text(encoding="utf-8")


def test_faults_cost_only_their_problems_and_redirected_output_tells_passes_from_failures(windows, tmp_path):
    done = windows("check", "basics.py", cwd=write(tmp_path, {"basics.py": changed(FAULTY).replace("\n", "\r\n")}))
    printed = done.stdout.decode("cp1252")
    assert done.returncode == 1, printed + done.stderr.decode("cp1252")
    assert f"limit of 2 s of CPU time. (basics.py, line {FIRST_LINE + 1})" in printed
    assert "os._exit" in printed and "FileNotFoundError" in printed and "| é" in printed
    signs = {line.split()[1]: line.split()[0] for line in printed.splitlines() if line.startswith(("ok ", "X "))}
    assert signs == {"means": "X", "centred": "ok", "extremes": "X", "descend": "ok", "noise": "X"}
