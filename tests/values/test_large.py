"""Arrays that are large enough to travel alone and to wait on disk are judged as small ones are."""

import json
import sys

import pytest
from support import check, grade, run, write

SET = '''
from grader import Matrix, problem

def large(rng, size):
    return dict(X=rng.normal(size=(1100, 2000)))

@problem(points=1, inputs=large, cases=1)
def doubled(X: Matrix) -> Matrix:
    """Return 2X."""
'''
BODIES = {
    "plain": "return 2 * X",
    "in_place": "X *= 2; return X",
    "by_columns": "return (2 * X).T.copy().T",
    "last_entry": "X = 2 * X; X[-1, -1] = 1e3; return X",
    "one_nan": "X = 2 * X; X[-1, -1] = float('nan'); return X",
}


@pytest.mark.slow
def test_large_arrays_get_the_right_marks(tmp_path):
    write(tmp_path, {"problems/big.py": SET, "reference/big.py": "def doubled(X): return X + X"})
    write(tmp_path / "class", {f"{name}.py": f"def doubled(X): {body}" for name, body in BODIES.items()})
    rows = grade(tmp_path / "problems/big.py", tmp_path / "class", tmp_path / "out")
    scores = {name: row["score"] for name, row in rows.items()}
    assert scores == {"plain": 1, "in_place": 1, "by_columns": 1, "last_entry": 0, "one_nan": 0}
    assert "holds NaN" in rows["one_nan"]["problems"]["doubled"]["feedback"]


IMAGES = '''
import numpy as np
from grader import Array, problem

def image(rng, size):
    return dict(X=rng.integers(1, 255, (SIDE, SIDE), dtype=np.uint8))

@problem(points=1, inputs=image, cases=CASES)
def negatives(X: Array) -> dict[str, list[Array]]:
    """Return the negative, in strips."""
'''
NEGATIVES = "def negatives(X): Y = 255 - X; {}; return dict(strips=[Y[at::10] for at in range(10)])\n"
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "grader", *sys.argv[1:]])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def images(folder, side, cases, checks="", mistakes=""):
    public = IMAGES.replace("SIDE", str(side)).replace("CASES", str(cases)) + checks
    write(folder, {"problems/images.py": public, "reference/images.py": NEGATIVES.format("pass") + mistakes})
    return folder / "problems/images.py"


def answer(folder, change):
    return write(folder, {"answer.py": NEGATIVES.format(change)}) / "answer.py"


@pytest.mark.skipif(sys.platform != "linux", reason="The unit of peak memory differs between systems.")
@pytest.mark.parametrize(("change", "score"), [("Y[0, 0] += 1", 1), ("Y[-1] = 0", 0)])
def test_large_results_are_compared_as_real_numbers_without_being_converted(tmp_path, change, score):
    """One result takes 25 MB, and would take 200 MB as float64."""
    command = ["check", images(tmp_path, 5000, 1), answer(tmp_path, change), "--json"]
    result, megabytes = run(sys.executable, "-c", PEAK, *command).rstrip().rsplit("\n", 1)
    assert json.loads(result)["score"] == score
    assert int(megabytes) < 220


MISTAKE = '''
import numpy as np
from grader import mistake

@mistake("negatives")
def last_row(X):
    """Look at the last row."""
    return negatives(np.vstack([X[:-1], np.full_like(X[:1], 255)]))
'''
STRIPS = '''
@negatives.check(points=1)
def has_strips(got):
    """It has ten strips, which a check gets as float64 and may change."""
    assert [(strip.dtype, strip.flags.writeable) for strip in got["strips"]] == [(np.float64, True)] * 10
'''


@pytest.mark.parametrize(
    ("change", "score", "hint"),
    [
        ("Y[-1] = 0", 1, "Look at the last row."),
        ("Y[-1] = 0; Y[-2, -1] = 0", 1, ""),
        ("Y[:] = 0; Y[-1, -1] = 1", 0, ""),
        ("Y[:] = 0; Y[-1] = X[-1]", 1, ""),
    ],
)
def test_known_mistakes_and_constant_answers_are_told_by_every_entry_of_a_large_result(tmp_path, change, score, hint):
    result = check(images(tmp_path, 1500, 3, STRIPS, MISTAKE), answer(tmp_path, change))
    assert (result["score"], result["problems"]["negatives"]["feedback"].partition("Hint: ")[2]) == (score, hint)
