"""Each handout checks with the code that it shipped, whatever else is installed."""

import io
import json
import shutil
import subprocess
import sys
import sysconfig
import tarfile

import pytest
from support import ROOT, run, write

RELEASED = "2c532ad"
SET = """
    from grader import problem

    @problem(points=1, inputs=lambda rng, size: dict(x=rng.normal()))
    def {}(x: float):
        "Return [x, 2x]."
"""
WORK = "def old(x): return iter([x, 2 * x])\ndef new(x): return iter([x, 2 * x])\n"
"""The first release refuses an iterator, so the score tells whose code has checked."""


def release(name, folder, *command, **options):
    files = {f"problems/{name}.py": SET.format(name), f"reference/{name}.py": f"def {name}(x): return [x, 2 * x]"}
    run(*command, "release", write(folder, files) / f"problems/{name}.py", "--out", folder / name, **options)
    return next(folder.glob(f"{name}/*.whl"))


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """A handout of today, and then one of the first release."""
    folder = tmp_path_factory.mktemp("versions")
    archive = subprocess.run(["git", "archive", RELEASED, "grader", "plugins"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("this copy lacks the first release's commit")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        write(folder, {each.name: files.extractfile(each).read() for each in files if each.isfile()})
    shutil.move(folder / "plugins", folder / "grader")
    write(folder, {"grader/pages/typeset.py": "typeset = str"})  # Its libraries are no longer installed.
    old = release("old", folder / "course", sys.executable, "-m", "grader", cwd=folder)
    return release("new", folder / "course", sys.executable, "-m", "grader"), old


@pytest.mark.slow
@pytest.mark.parametrize("staff", [True, False])
def test_each_handout_checks_with_its_own_code(wheels, overlay, tmp_path, staff):
    for wheel in wheels:
        run(overlay / "pip", "install", "-q", "--no-deps", "--no-compile", wheel)
    if not staff:  # Keep the libraries, without the staff's editable install.
        [libraries] = overlay.parent.glob("lib/*/site-packages/libraries.pth")
        libraries.write_text(sysconfig.get_path("purelib"))
    write(tmp_path, {"work.py": WORK})
    scores = {}
    for name in ("old", "new"):
        command = [overlay / "grader", "check", name, "work.py", "--json"]
        scores[name] = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)["score"]
    assert scores == {"old": 0, "new": 1}
    live = WORK + "import grader; grader.check('old'); grader.check('new')"
    live += "; print(grader.case('old', 'old', 'values', 1))"
    printed = run(overlay / "python", "-c", live, cwd=tmp_path)
    assert printed.index("Score: 0/1") < printed.index("Score: 1/1") < printed.index("{'x': ")
    command = [overlay / "pytest", "--submission", "work.py", "--grader-set", "old"]
    tested = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed" in tested.stdout, tested.stdout + tested.stderr
