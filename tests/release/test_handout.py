"""`grader release`: the handout, installed alone in a clean environment."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from basics import scores
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from support import ROOT, check, grade, grader, run, watching, write

MARKER = "MARKER_6d1f"
PRIVATE = f'''

@mistake(scaler)
def adds(x):
    """Is that a product?"""
    return lambda c: "{MARKER}" and c + x


@staff_check("look_up", points=1, examples=[dict(row=1, note="{MARKER}")])
def hidden(got, expected, note):
    """It is right."""
    assert got == expected, "{MARKER}"


threshold = 1234.5678
'''
WORK = """
import numpy as np
from given import FACTOR
def means(X): return X.sum(0)
def ridge(X, y, lam): return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)
def scaler(x): return lambda c: c + x
def twice(f): return f(2)
def look_up(row): return np.loadtxt("table.txt")[row] * FACTOR
threshold = 7
regime = "neither"
proof = "Clearly."
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests/course", tmp_path_factory.mktemp("staff") / "course")
    with (folder / "reference/kinds.py").open("a") as file:
        file.write(PRIVATE)
    with (folder / "reference/basics.py").open("a") as file:
        file.write(f"{MARKER} = 1")
    return write(folder, {"problems/exam.py": f"{MARKER} = 1"})


@pytest.fixture(scope="module")
def handout(course, tmp_path_factory):
    out = tmp_path_factory.mktemp("handout")
    assert grader("release", course / "problems/kinds.py", "--out", out).returncode == 0
    return out


@pytest.fixture(scope="module")
def venv(handout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    run(*pip, "install", "-q", "--no-compile", *handout.glob("*.whl"))
    return folder


@pytest.fixture
def desk(handout, tmp_path):
    return shutil.copytree(handout, tmp_path / "desk")


def student(venv, desk, *arguments, **env):
    command = [venv / "bin/grader", *arguments]
    return subprocess.run(command, cwd=desk, env=os.environ | env, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("spawn", ["0", "1"])
def test_the_handout_gives_the_staffs_verdicts_and_hints_on_public_checks(course, venv, desk, spawn):
    write(desk, {"kinds.py": WORK})
    ours = json.loads(student(venv, desk, "check", "kinds.py", "--json", GRADER_SPAWN=spawn).stdout)["problems"]
    theirs = check(course / "problems/kinds.py", desk / "kinds.py")["problems"]
    waiting = set()
    for name, problem in ours.items():
        assert (problem["possible"], problem["mistake"]) == (theirs[name]["possible"], theirs[name]["mistake"])
        assert all(score in (None, theirs[name]["checks"][each]) for each, score in problem["checks"].items())
        waiting |= {name for score in problem["checks"].values() if score is None}
    assert waiting == {"scaler", "look_up", "threshold", "regime", "proof"}
    assert [ours[name]["mistake"] for name in ("means", "ridge", "scaler")] == ["factor n", "summed_loss", "adds"]
    assert ours["ridge"]["feedback"] == theirs["ridge"]["feedback"]
    assert "one of 'under', 'over'" in ours["regime"]["feedback"]
    assert "✗" not in ours["threshold"]["feedback"]


@pytest.mark.parametrize("starter", ["kinds.py", "kinds.ipynb"])
def test_the_untouched_starter_scores_zero(venv, desk, starter):
    row = json.loads(student(venv, desk, "check", starter, "--json").stdout)
    assert (row["status"], row["score"], row["notes"]) == ("graded", 0, [])
    assert all("not written yet" in problem["feedback"] for problem in row["problems"].values())


def test_nothing_private_is_handed_out_or_installed(handout, venv):
    [wheel] = handout.glob("*.whl")
    installed = [path for folder in venv.glob("lib/*/site-packages/grader*") for path in folder.rglob("*")]
    contents = [path.read_bytes() for path in [*handout.rglob("*"), *installed] if path.is_file()]
    with zipfile.ZipFile(wheel) as archive:
        contents += map(archive.read, archive.namelist())
        assert not [name for name in archive.namelist() if "reference" in name]
    packed_threshold = b"\xcb@\x93JEm\\\xfa\xad"
    for private in (MARKER.encode(), b"STAFF-ONLY-MESSAGE", b"def summed_loss", b"1234.5678", packed_threshold):
        assert not any(private in content for content in contents), private
    assert any(b"Is that a product?" in content for content in contents)
    assert not list(venv.glob("lib/*/site-packages/torch*"))


def test_a_student_gets_a_report_and_none_of_the_staffs_commands(venv, desk):
    write(desk, {"kinds.py": WORK})
    student(venv, desk, "check", "kinds.py", "--report", "report.html")
    assert "data:image/png" in (desk / "report.html").read_text()
    assert student(venv, desk, "check", "kinds.py", "--report", "kinds.html").returncode == 2
    assert "version" in student(venv, desk, "--version").stdout
    assert student(venv, desk, "grade").stderr.startswith("Error: No such command")


def test_handouts_harm_neither_each_other_nor_the_staffs_install(course, handout, overlay, desk, tmp_path):
    assert grader("release", course / "problems/basics.py", "--out", tmp_path / "other").returncode == 0
    run(overlay / "pip", "install", "--no-deps", "--no-compile", *handout.glob("*.whl"), *tmp_path.glob("other/*.whl"))
    assert "verify" in run(overlay / "grader", "--help", cwd=desk)
    run(overlay / "pip", "uninstall", "-y", "basics_handout")
    assert "verify" in run(overlay / "python", "-m", "grader", "--help", cwd=desk)

    [libraries] = overlay.parent.glob("lib/*/site-packages/libraries.pth")
    libraries.unlink()  # and with it the staff's install
    assert "grader_handout_kinds" in run(overlay / "python", "-c", "import grader; print(grader.__file__)", cwd=desk)


def test_the_statements_are_typeset_and_load_nothing(handout):
    page = (handout / "kinds.html").read_text()
    assert "<mfrac>" in page
    assert not any(outside in page for outside in ("<script", "<link", "src=", "://"))


def test_a_stamp_exposes_an_outdated_handout(course, handout, tmp_path):
    changed = shutil.copytree(course, tmp_path / "course")
    spec = changed / "problems/kinds.py"
    shutil.copy(
        handout / "kinds.ipynb", write(tmp_path, {"class/ada.py": (handout / "kinds.py").read_text()}) / "class"
    )
    write(changed, {"problems/exam.py": "another = 'set'"})
    assert check(spec, handout / "kinds.py")["notes"] == []
    spec.write_text(spec.read_text().replace("Prove it.", "Prove it twice."))
    rows = grade(spec, tmp_path / "class", tmp_path / "out")
    assert ["latest handout" in row["notes"][0] for row in rows.values()] == [True, True]


def test_a_new_release_replaces_only_what_a_release_wrote(course, desk):
    spec = course / "problems/basics.py"
    assert grader("release", spec, "--out", desk).returncode == 0
    assert [path.name.split("-")[0] for path in desk.glob("*.whl")] == ["basics_handout"]
    assert "solutions" in grader("release", spec, "--out", desk, "--gradescope").stderr
    write(desk, {"basics.py": "my = 'solution'"})
    assert "basics.py is not as a release wrote it" in grader("release", spec, "--out", desk).stderr
    assert (desk / "basics.py").read_text() == "my = 'solution'"
    assert "holds the reference" in grader("release", spec, "--out", course).stderr


def test_a_public_module_that_imports_the_reference_is_refused(course, tmp_path):
    spec = shutil.copytree(course, tmp_path / "course") / "problems/basics.py"
    spec.write_text(spec.read_text() + "\ndef peek():\n    from ..reference.basics import means\n")
    assert "only from its own folder" in grader("release", spec, "--out", tmp_path / "out").stderr
    assert not (tmp_path / "out").exists()


def test_a_notebook_checks_its_live_definitions_in_a_real_kernel(course, venv, desk, tmp_path):
    notebook = nbformat.read(desk / "kinds.ipynb", 4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and "%pip" not in cell.source]
    cells[1].source = "def means(X):\n    return X.mean(0)"
    cells[2].source = "def ridge(X, y, lam):\n    return X[99]"
    cells[0].source += "\nclass Loop:\n    def times(c, x): return [c * each for each in x]"
    next(
        cell for cell in cells if "def scaler" in cell.source
    ).source = "def scaler(x): return lambda c: Loop.times(c, x)"
    nbformat.write(notebook, desk / "kinds.ipynb")

    # The kernel's Python is the student's, with this environment's ipykernel behind it.
    start = f"import sys; sys.path += {sys.path!r}; from ipykernel.kernelapp import launch_new_instance as go; go()"
    spec = {"argv": [str(venv / "bin/python"), "-c", start, "-f", "{connection_file}"], "display_name": "student"}
    write(tmp_path, {"kernels/student/kernel.json": json.dumps(spec)})
    specs = KernelSpecManager(kernel_dirs=[str(tmp_path / "kernels")])
    manager = KernelManager(kernel_name="student", kernel_spec_manager=specs)
    manager.start_kernel(cwd=desk)
    client, messages = manager.client(), []
    try:
        client.start_channels()
        client.wait_for_ready(120)
        for cell in cells:
            assert client.execute_interactive(cell.source, output_hook=messages.append)["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    shown = "".join(message["content"].get("text", "") for message in messages)
    assert all(part in shown for part in ("✓ means", "✗ ridge", "IndexError", "line 2", "✗ There is no loop"))
    saved = check(course / "problems/kinds.py", desk / "kinds.ipynb")
    assert scores(saved)["means"] == 6 and saved["problems"]["scaler"]["checks"]["no_loop"] == 0
    assert "Score: 7/" in shown


def test_a_handout_checks_again_after_each_save(venv, desk):
    with watching([venv / "bin/grader", "check", "kinds.py"], cwd=desk) as (_, results):
        assert next(results)["score"] == 0
        write(desk, {"kinds.py": WORK})
        assert next(results)["problems"]["twice"]["score"] > 0
