"""The example class, from installed copies of the project."""

import json
import shutil

import pytest
from support import ROOT, install, run, wheel_of, write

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


def graded(overlay, spec, folder, cwd):
    lines = run(overlay / "grader", "grade", spec, folder, "--out", "out", "--json", cwd=cwd).splitlines()
    return {row["student"]: row for row in map(json.loads, lines)}


@pytest.mark.parametrize("way", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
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
