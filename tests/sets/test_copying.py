"""`grader new NAME --from SET`, and what `verify` says of the public solution."""

import json

import pytest
from click.testing import CliRunner
from support import ROOT, grader, write

from grader.commands.new import command as new
from grader.sets.loading import load

BUILT_IN = sorted(path.stem for path in (ROOT / "problems").glob("[!_]*.py"))
COURSE = {
    "problems/old.py": '''
        """Last year's homework."""
        from grader import Settings, borrow, formula, problem, written
        from ._sizes import numbers

        settings = Settings(files=["data/offset.txt"])
        SCALE = 2

        @problem(points=2, inputs=numbers)
        def double(x: float) -> float:
            """Scale it."""

        @problem(points=2, inputs=numbers)
        def shifted(x: float) -> float:
            """Add the offset."""

        @formula(points=1, symbols={"a": (1, 2)})
        def area():
            """The area of a square."""

        @formula(points=1, symbols={"a": (1, 2)})
        def perimeter():
            """Its perimeter."""

        @written(points=1)
        def why():
            """Say why."""

        @written(points=1)
        def how():
            """Say how."""

        ridge = borrow("ridge", "ridge")
        ''',
    "problems/_sizes.py": "def numbers(rng, size):\n    return dict(x=rng.uniform(1, 9))\n",
    "problems/data/offset.txt": "3",
    "problems/other.py": "# Another week.\n",
    "reference/old.py": """
        from pathlib import Path
        from ..problems import old
        from ..problems.old import SCALE

        def double(x):
            return SCALE * x

        def shifted(x):
            return x + float((Path(old.__file__).parent / "data/offset.txt").read_text())

        area = "a^2"
        perimeter = "4 a"
        """,
}


def edit(path, changes):
    text = path.read_text("utf-8")
    for old, new_text in changes.items():
        assert old in text
        text = text.replace(old, new_text)
    path.write_text(text, "utf-8")


@pytest.fixture
def copy(tmp_path):
    write(tmp_path / "last", COURSE)
    done = grader("new", "week2", "--from", "last/problems/old.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    return tmp_path / "week2"


def verify(folder, *options):
    done = grader("verify", f"problems/{folder.name}.py", "--seeds", 1, "--no-mutants", *options, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_verify_says_which_problems_the_public_solution_still_passes(copy):
    assert not (copy / "problems/other.py").exists()
    renaming = {"def shifted": "def moved"}
    edit(copy / "problems/week2.py", {"SCALE = 2": "SCALE = 5", "a square": "a cube", "Say how": "Say when"} | renaming)
    edit(copy / "reference/week2.py", {"a^2": "6 a^2"} | renaming)
    rows = map(json.loads, verify(copy, "--json").splitlines())
    passes = {row["problem"]: row["public_solution_passes"] for row in rows}
    assert passes == dict(double=False, moved=True, area=False, perimeter=True, why=True, how=None, ridge=True)
    assert "how: the question has changed, and only a person can tell" in verify(copy, "--only", "how")


def test_a_lender_is_copied_too_and_can_be_varied(copy):
    lender = copy / "borrowed/ridge"
    edit(lender / "problems/ridge.py", {"there is no intercept": "the targets are doubled"})
    reference = lender / "reference/ridge.py"
    edit(reference, {"n * lam * np.eye(d), X.T @ y)": "n * lam * np.eye(d), 2 * X.T @ y)"})
    done = grader("verify", "problems/week2.py", "--seeds", 1, "--no-mutants", "--only", "ridge", "--json", cwd=copy)
    assert json.loads(done.stdout)["public_solution_passes"] is False
    done = grader("release", "problems/week2.py", "--out", "handout", cwd=copy)
    assert done.returncode == 0, done.stderr
    assert "the targets are doubled" in (copy / "handout/week2.py").read_text("utf-8")


def test_a_copy_stands_without_its_original(copy):
    (copy.parent / "last").rename(copy.parent / "gone")
    assert verify(copy, "--only", "shifted", "--only", "why").count("public solution was not tried") == 1


def test_a_copy_of_a_built_in_set_is_warned_of_and_can_be_released(tmp_path):
    assert grader("new", "week3", "--from", "ridge_theory", cwd=tmp_path).returncode == 0
    warning = "minimiser: the public solution of ridge_theory still earns full marks"
    assert warning in verify(tmp_path / "week3", "--only", "minimiser")
    done = grader("release", "problems/week3.py", "--out", "handout", cwd=tmp_path / "week3")
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_set_can_be_copied(name, tmp_path):
    assert CliRunner().invoke(new, [str(tmp_path / "mine"), "--from", name]).exit_code == 0
    copied = load(tmp_path / "mine/problems/mine.py")
    assert copied.outline().problems == load(name).outline().problems
    assert all(problem.origin.is_relative_to(tmp_path) for problem in copied.problems.values())


@pytest.mark.parametrize(("original", "cause"), [("rigde", "Did you mean ridge?"), ("notes.txt", "cannot be copied")])
def test_what_is_not_a_set_is_refused_and_nothing_is_written(original, cause, tmp_path):
    done = grader("new", "week4", "--from", original, cwd=write(tmp_path, {"notes.txt": "Notes."}))
    assert done.returncode and cause in done.stderr and not (tmp_path / "week4").exists()
