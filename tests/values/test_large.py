"""Arrays that are large enough to travel alone and to wait on disk are judged as small ones are."""

import pytest
from support import grade, write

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
