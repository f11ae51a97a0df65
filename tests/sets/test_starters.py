"""Scaffolds, the instructor's own starters, and answers that are files."""

import io
import json
import pickle
import shutil
import subprocess
import sys
import zipfile

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from support import check, grade, grader, install, run, write

PUBLIC = '''
"""Starters."""
import math

from grader import Measure, Settings, Vector, problem, saved, value, written

settings = Settings(files=["pkg"], editable=["tools.py"], notebook="story.ipynb")
SCALE = 2


def vectors(rng, size):
    return dict(x=rng.normal(size=size + 1))


@problem(points=1, inputs=vectors)
def length(x: Vector) -> float:
    """Return the norm."""
    total = 0
    for entry in x:
        ...  # Add its square.
    return math.sqrt(total)


@problem(points=2, inputs=vectors, builds_on=[length])
def stretch(x: Vector) -> Vector:
    """Return x with length 2."""
    factor = ...
    return SCALE * factor * x


@problem(inputs=vectors)
class Shift:
    """Adds x."""

    def __init__(self, x: Vector):
        self.x = x

    def apply(self, v: Vector) -> Vector:
        # Use self.x.
        ...


@Shift.check(points=1)
def adds(got, x):
    """It adds x."""
    assert abs(got.apply(x) - 2 * x).max() < 1e-5


@problem(points=1, inputs=vectors, file="pkg/layers.py")
def relu(x: Vector) -> Vector:
    """Return the positive part."""


@value(points=1)
def rates() -> list[float]:
    """Give both."""
    return [0.0, 0.0]


@written(points=2)
def proof():
    """Prove it."""
    return """First, the base case:

    Then, the step:"""


@saved(file="labels.csv", rows=4)
def labels() -> Vector:
    """Predict."""


@saved(file="model.pkl")
def model():
    """Save a Shift that adds 1."""


@model.check(points=1)
def works(got):
    """It adds 1."""
    assert got.apply(1.0) == 2
'''
PRIVATE = """
import numpy as np
from grader import Measure, model_solution, staff_check

def length(x): return np.linalg.norm(x)
def stretch(x): return 2 * x / length(x)
def relu(x): return np.maximum(x, 0)
def model(): return Shift(1.0)
class Shift:
    def __init__(self, x): self.x = x
    def apply(self, v): return v + self.x
rates = [1.0, 2.0]
labels = [0, 1, 1, 0]
proof = model_solution("By induction on the depth.")

@staff_check("labels", points=1, measure=Measure("accuracy"))
def right(got, report):
    report(np.mean(got == labels))
    return np.mean(got == labels)
"""
LAYERS = "import numpy as np\nfrom pkg.fixed import FLOOR\n\n\ndef relu(x):\n    out = None\n    return out\n"
LENGTH = "from tools import square\n\ndef length(x):\n    return sum(map(square, x)) ** 0.5"


def story(*more):
    ran = new_code_cell("print(1 + 1)", outputs=[new_output("stream", text="an output of the solution")])
    texts = ["# A story", "**Answer: proof**\n\n*Write here.*", "And so the story ends."]
    cells = [*map(new_markdown_cell, texts), ran, *map(new_code_cell, [LENGTH, *more])]
    return nbformat.writes(new_notebook(cells=cells))


FILES = {
    "problems/own.py": PUBLIC,
    "problems/story.ipynb": story(),
    "problems/tools.py": "def square(t):\n    return 0\n",
    "problems/pkg/layers.py": LAYERS,
    "problems/pkg/fixed.py": "FLOOR = 0\n",
    "reference/own.py": PRIVATE,
}
TABLES = {
    "numpy": "0.000000e+00\n1.000000e+00\n1.000000e+00\n0.000000e+00\n",
    "series": "0\n0\n1\n1\n0\n",
    "indexed": ",label\n7,0\n3,1\n9,1\n1,0\n",
    "excel": '\ufeff"label"\r\n0\r\n1\r\n1\r\n0\r\n\r\n',
    "row": "0,1,1,0",
    "truth": "False\nTrue\nTrue\nFalse\n",
}


class Intruder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("course"), FILES)
    done = grader("release", "problems/own.py", "--out", "handout", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def results(course):
    script, notebook = ((course / f"handout/own.{ending}").read_text() for ending in ("py", "ipynb"))
    completed = script + "\nShift.apply = lambda self, v: v + self.x\nrates[:] = 1, 2\n"
    (course / "make.py").write_text(f"{completed}\nimport pickle\npickle.dump(Shift(1.0), open('model.pkl', 'wb'))")
    run(sys.executable, "make.py", cwd=course)
    students = {
        "everything": {},
        "script": {"own.py": script},
        "notebook": {"own.ipynb": notebook},
        "helper": {"own.ipynb": notebook, "tools (1).py": "def square(t): return t * t"},
        "both": {"own.py": script, "mine.ipynb": notebook.replace("factor = ...", "factor = 1 / np.linalg.norm(x)")},
        "follows": {"own.py": script.replace("factor = ...", "factor = 1 / length(x)")},
        "outside": {"own.py": completed, "model.pkl": (course / "model.pkl").read_bytes()},
        "edits": {
            "own.py": script,
            "pkg/layers.py": LAYERS.replace("None", "np.maximum(x, FLOOR)"),
            "pkg/fixed.py": "FLOOR = 5",
        },
        "overwrites": {"own.py": "def length(x): return rows\nrows = open('labels.csv', 'w')", "labels.csv": "0,1,1,1"},
        "short": {"labels (2).csv": "0\n1\n"},
        "intruder": {"model.pkl": pickle.dumps(Intruder(course / "opened"))},
    } | {name: {"labels.csv": text.encode()} for name, text in TABLES.items()}
    shutil.copytree(
        course / "handout", course / "class/everything", ignore=shutil.ignore_patterns("*.whl", "*.md", "*.html")
    )
    for name, files in students.items():
        write(course / "class" / name, files)
    return grade(course / "problems/own.py", course / "class", course / "out")


def earned(result):
    return {name: problem["score"] for name, problem in result["problems"].items() if problem["score"]}


def test_a_starter_has_each_scaffold_and_what_it_uses(course):
    script = (course / "handout/own.py").read_text()
    parts = ["import math\n", "SCALE = 2\n", "        ...  # Add its square.\n", "rates = [0.0, 0.0]\n"]
    parts += ["        # Use self.x.\n        raise NotImplementedError", 'r"""\nFirst, the base case:\n\nThen']
    assert [part for part in parts if part not in script] == [] and "def vectors" not in script
    assert (course / "handout/pkg/layers.py").read_text() == LAYERS


def test_the_instructors_notebook_keeps_its_story_and_loses_its_outputs(course):
    text = (course / "handout/own.ipynb").read_text()
    nbformat.validate(nbformat.reads(text, 4))
    assert [text.count(part) for part in ("story ends", "def length", "def stretch", "Answer: proof", "%pip")] == [
        1
    ] * 5
    with zipfile.ZipFile(next((course / "handout").glob("*.whl"))) as wheel:
        assert "an output" not in text + wheel.read("grader_handout_own/problems/story.ipynb").decode()


@pytest.mark.parametrize("student", ["everything", "script", "notebook"])
def test_an_untouched_starter_is_not_written(results, student):
    result = results[student]
    assert (result["score"], result["pending"]) == (0, 0)
    for name in ("length", "stretch", "Shift", "relu", "rates", "proof"):
        assert result["problems"][name]["feedback"].startswith("It is not written yet."), name


@pytest.mark.parametrize(
    ("student", "scores"),
    [
        ("helper", {"length": 1}),
        ("both", {"stretch": 2}),
        ("follows", {"stretch": 2}),
        ("outside", {"Shift": 1, "rates": 1, "model": 1}),
        ("edits", {"relu": 1}),
        ("overwrites", {"labels": 0.75}),
        *((name, {"labels": 1}) for name in TABLES),
    ],
)
def test_what_a_student_wrote_counts(results, student, scores):
    assert earned(results[student]) == scores


def test_a_file_of_the_wrong_form_is_explained(results):
    assert "should have 4 rows, but has 2" in results["short"]["problems"]["labels"]["feedback"]
    assert results["script"]["problems"]["labels"]["feedback"] == "labels.csv was not handed in."


def test_a_pickle_is_read_under_confinement(course, results):
    assert "model.pkl cannot be read" in results["intruder"]["problems"]["model"]["feedback"]
    assert not (course / "opened").exists()


def test_a_student_checks_the_files_beside_their_notebook(course, tmp_path):
    folder = shutil.copytree(course / "handout", tmp_path / "handout")
    write(folder, {"tools.py": "def square(t): return t * t", "labels.csv": "0,1,1,0"})
    assert earned(check(course / "problems/own.py", folder / "own.ipynb")) == {"length": 1, "labels": 1}
    write(folder, {"live.py": (folder / "own.py").read_text() + "\nimport sys, grader\ngrader.check(sys.argv[1])"})
    printed = " ".join(run(sys.executable, "live.py", course / "problems/own.py", cwd=folder).split())
    assert "length 0/1 It is not written yet." in printed and "✓ labels 1/1" in printed


LEAKS = {
    "stub": ("stretch", "its stub earns 2", {"problems/own.py": PUBLIC.replace("= ...", "= 1 / length(x)")}),
    "value": ("rates", "its stub earns 1", {"problems/own.py": PUBLIC.replace("[0.0, 0.0]", "[1, 2]")}),
    "file": ("relu", "pkg/layers.py earns 1", {"problems/pkg/layers.py": LAYERS.replace("None", "x.clip(0)")}),
    "notebook": ("rates", "story.ipynb earns 1", {"problems/story.ipynb": story("rates = [1, 2]")}),
    "proof": ("proof", "holds its model solution", {"problems/story.ipynb": story("# By induction on the depth.")}),
}


@pytest.mark.parametrize("leak", [pytest.param(name, marks=[pytest.mark.slow] * (name != "stub")) for name in LEAKS])
def test_a_starter_that_earns_marks_is_refused(tmp_path, leak):
    name, cause, changes = LEAKS[leak]
    public = write(tmp_path, FILES | changes) / "problems/own.py"
    verified = grader("verify", public, "--only", name, "--seeds", 1, "--no-mutants", "--json")
    assert verified.returncode == 1 and cause in json.loads(verified.stdout)["complaints"][0]
    released = grader("release", public, "--out", tmp_path / "handout")
    assert released.returncode and cause in released.stderr and not (tmp_path / "handout").exists()
    if leak == "stub":
        assert grader("release", public, "--gradescope", cwd=tmp_path).returncode == 0


def test_a_scaffold_scores_nothing_unless_it_is_the_whole_solution(tmp_path):
    stubs = """
        from grader import value

        @value(points={"a": 1, "b": 1})
        def half() -> tuple[int, int]:
            "Give both."
            return 1, 0

        @value(points=1)
        def whole() -> int:
            "Give it."
            return 3
    """
    write(tmp_path, {"problems/own.py": stubs, "reference/own.py": "half, whole = (1, 2), 3"})
    write(tmp_path, {"same.py": "half = (1, 0)\nwhole = 3", "other.py": "half = (1, 5)"})
    assert earned(check(tmp_path / "problems/own.py", tmp_path / "same.py")) == {"whole": 1}
    assert earned(check(tmp_path / "problems/own.py", tmp_path / "other.py")) == {"half": 1}


@pytest.mark.slow
def test_an_installed_handout_knows_its_starters(course, overlay, tmp_path):
    folder = shutil.copytree(course / "handout", tmp_path / "handout")
    install(overlay, next(folder.glob("*.whl")))
    write(folder, {"pkg/layers.py": LAYERS.replace("None", "x.clip(FLOOR)"), "labels.csv": "0,1,1,0"})
    done = subprocess.run([overlay / "grader", "check", "own.ipynb", "--json"], cwd=folder, capture_output=True)
    result = json.loads(done.stdout)
    assert earned(result) == {"relu": 1} and result["pending"] == result["problems"]["labels"]["pending"] == 1
    assert result["problems"]["rates"]["feedback"] == "It is not written yet."


def test_arrays_are_never_unpickled_by_numpy(course, tmp_path):
    public = (
        write(tmp_path, FILES | {"problems/own.py": PUBLIC.replace("labels.csv", "labels.npy")}) / "problems/own.py"
    )
    for array, score in ((np.array([0, 1, 1, 0]), 1), (np.array([0, 1, 1, 0], dtype=object), 0)):
        np.save(content := io.BytesIO(), array)
        assert check(public, write(tmp_path, {"labels.npy": content.getvalue()}) / "labels.npy")["score"] == score
