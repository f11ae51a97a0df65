"""Every built-in set, as a student meets it. The pytest plugin verifies each from `problems/`."""

import inspect
import json
import shutil
import zipfile
from typing import Literal, get_origin

import pytest
from support import ROOT, grader, write

from grader.sets.loading import load

NAMES = sorted(path.stem for path in (ROOT / "problems").glob("[!_]*.py"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name.startswith("ridge") else pytest.mark.slow) for name in NAMES]
)
def test_the_model_solutions_pass_the_handout_and_get_their_plots(name, tmp_path):
    assert grader("release", name, "--out", tmp_path / "handout").returncode == 0
    zipfile.ZipFile(next(tmp_path.glob("handout/*.whl"))).extractall(tmp_path / "installed")
    for half in ("problems", "reference"):
        shutil.copytree(ROOT / half, tmp_path / "model" / half, ignore=shutil.ignore_patterns("__pycache__"))
    problems = load(name).problems.values()
    write(tmp_path, {"ada.py": "\n".join(f"from model.reference.{p.origin.stem} import {p.name}" for p in problems)})

    [public] = tmp_path.glob(f"installed/*/problems/{name}.py")
    done = grader("check", public, "ada.py", "--json", "--report", "report.html", cwd=tmp_path)
    row = json.loads(done.stdout)
    assert (done.returncode, row["score"] + row["pending"]) == (0, row["possible"]), row
    page = (tmp_path / "report.html").read_text()
    assert page.count("<figure>") == sum(len(problem.plots) for problem in problems) > 0
    assert "$" not in page and "\\" not in page, "some mathematics was not typeset"


@pytest.mark.parametrize("name", NAMES)
def test_every_problem_has_mistakes_and_another_method(name):
    problem_set = load(name)
    assert 5 <= len(problem_set.problems) <= 12
    for problem in problem_set.problems.values():
        if problem.kind.by_hand:
            continue
        private = problem_set.private[problem.name]
        assert len(private.mistakes) >= (2 if problem.kind.called else 1), problem.name
        assert private.alternatives or get_origin(problem.returns) is Literal, problem.name


@pytest.mark.parametrize("name", NAMES)
def test_at_least_half_of_the_points_need_no_marker(name):
    problems = load(name).problems.values()
    assert 2 * sum(each.possible for each in problems if each.kind.by_hand) <= sum(each.possible for each in problems)


@pytest.mark.parametrize("name", NAMES)
def test_the_docs_list_every_set(name):
    assert f"`{name}`" in (ROOT / "docs/sets.md").read_text()


@pytest.mark.parametrize("name", NAMES)
def test_no_plot_that_sees_an_answer_labels_a_line_as_theory(name):
    for plot in (plot for problem in load(name).problems.values() for plot in problem.plots):
        code = inspect.getsource(plot.function).replace(plot.function.__doc__, "")
        assert "theory" not in code, f"{plot.name} should draw its theory in a function of its own"
