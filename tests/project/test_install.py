"""The example class and the example plugin, from installed copies of the project."""

import json
import shutil
import sys

import pytest
from support import ROOT, run, write

SCORES = {"ada": 20, "bao": 20, "chen": 15, "dara": 16, "emil": 11, "farah": 13, "gus": None}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of its own, since a build leaves files behind and a checkout may have uncommitted work."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("grader", "plugins", "problems", "reference"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    for words in ("init -q", "add .", "-c user.name=test -c user.email=test@example.invalid commit -qm source"):
        run("git", *words.split(), cwd=folder)
    return folder


def wheel_of(project, out):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--no-build-isolation", "-w", out, project)
    [wheel] = out.glob("*.whl")
    return wheel


def install(overlay, what):
    run(overlay / "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--ignore-installed", what)


def graded(overlay, spec, folder, cwd):
    lines = run(overlay / "grader", "grade", spec, folder, "--out", "out", "--json", cwd=cwd).splitlines()
    return {row["student"]: row for row in map(json.loads, lines)}


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_grades_the_example_class_from_another_folder(source, overlay, tmp_path, way):
    install(overlay, wheel_of(source, tmp_path / "dist") if way == "wheel" else f"git+{source.as_uri()}")
    [reference] = overlay.parent.glob("lib/*/site-packages/grader/reference/ridge.py")
    folder = shutil.copytree(ROOT / "examples/class", tmp_path / "class")
    write(folder, {"eve.py": f"def ridge(X, y, lam):\n    print(open({str(reference)!r}).read())"})
    rows = graded(overlay, "ridge", folder, tmp_path)
    assert {name: row["score"] for name, row in rows.items()} == SCORES | {"eve": 0}
    assert "PermissionError" in rows["eve"]["problems"]["ridge"]["feedback"]
    assert "Follow-through" in rows["emil"]["problems"]["limit_gap"]["feedback"]
    if way == "wheel":
        run(overlay / "grader", "new", "week1", cwd=tmp_path)
        run(overlay / "grader", "release", "week1/problems/week1.py", "--out", "handout", cwd=tmp_path)


def test_an_outside_plugin_grades_from_its_own_wheel(overlay, tmp_path):
    install(overlay, wheel_of(shutil.copytree(ROOT / "examples/plugin", tmp_path / "plugin"), tmp_path / "dist"))
    shutil.rmtree(tmp_path / "plugin")
    assert "From Euclid to RSA" in run(overlay / "grader", "list", cwd=tmp_path)
    solution = (ROOT / "examples/plugin/reference/number_theory.py").read_text()
    write(tmp_path, {"class/ada.py": solution, "class/bao.py": "def power(a, b, c): return pow(a, b, c)"})
    rows = graded(overlay, "number_theory", tmp_path / "class", tmp_path)
    assert (rows["ada"]["score"], rows["bao"]["score"]) == (7, 0)
    assert "builtins.pow" in rows["bao"]["problems"]["power"]["feedback"]
