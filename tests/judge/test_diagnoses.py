"""The general diagnoses, on a set that lists no mistakes."""

import pytest
from support import grade, write

PROBLEMS = '''
    """Fitting."""
    import numpy as np
    from grader import Matrix, Vector, problem

    def data(rng, size):
        X = rng.normal(size=(2 * size + 3, size + 2))
        numbers = dict(lam=rng.uniform(0.2, 0.6), rate=rng.uniform(0.05, 0.1), steps=size + 1)
        return dict(X=X, y=rng.normal(size=len(X)), w=rng.normal(size=size + 2), **numbers)

    def matrices(rng, size):
        A = rng.uniform(1, 2, (4, 4)) + 3 * np.eye(4)
        return dict(A=np.outer(A[0], A[0]) / 4 if size in (2, 4) else A, k=[2, 3, 4, 2, 4, 3][size - 1])

    @problem(points={"w": 1, "loss": 1}, inputs=data)
    def fit(X: Matrix, y: Vector, w: Vector, lam: float, rate: float, steps: int) -> tuple[Vector, float]:
        """Return the last weights, and their loss without the penalty."""

    @problem(points=1, inputs=data)
    def slope(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
        """Return the gradient, with the penalty."""

    @problem(points=1, inputs=lambda rng, size: data(rng, size) | dict(steps=0 if size == 1 else size + 1))
    def path(X: Matrix, y: Vector, w: Vector, lam: float, rate: float, steps: int) -> Matrix:
        """Return all the weights, from the given ones on."""

    @problem(points=1, inputs=data)
    def faint(y: Vector, lam: float) -> float:
        """Return a number that hardly depends on a small lam."""

    @problem(points=1, inputs=matrices)
    def total(A: Matrix, k: int) -> float:
        """Return the sum of the first k rows."""

    @problem(points={"labels": 1, "scores": 1}, inputs=data)
    def classify(y: Vector, lam: float) -> tuple[Vector, Vector]:
        """Return 1 where y exceeds lam and 0 elsewhere, and y less lam."""
'''
HELPERS = """
import numpy as np
def cost(X, y, w): return np.mean((X @ w - y) ** 2) / 2
def pull(X, y, w, lam): return X.T @ (X @ w - y) / len(y) + lam * w
def walk(X, y, w, lam, rate, steps):
    rows = [w]
    for _ in range(steps): rows.append(rows[-1] - rate * pull(X, y, rows[-1], lam))
    return np.array(rows)
"""
SOLUTIONS = """
def fit(X, y, w, lam, rate, steps):
    w = walk(X, y, w, lam, rate, steps)[-1]
    return w, cost(X, y, w)
def slope(X, y, w, lam): return pull(X, y, w, lam)
def path(X, y, w, lam, rate, steps): return walk(X, y, w, lam, rate, steps)
def faint(y, lam): return (1 + y @ y) * (1 + lam**4)
def total(A, k): return A[:k].sum()
def classify(y, lam): return 1.0 * (y > lam), y - lam
"""
OPENINGS = {
    "fit": "def fit(X, y, w, lam, rate, steps): W = walk(X, y, w, lam, rate, steps); v = W[-1]; ",
    "slope": "def slope(X, y, w, lam): g = pull(X, y, w, lam); ",
    "path": "def path(X, y, w, lam, rate, steps): W = walk(X, y, w, lam, rate, steps); ",
    "faint": "def faint(y, lam): ",
    "total": "def total(A, k): t = A[:k].sum(); ",
    "classify": "def classify(y, lam): ",
}
SAID = {
    "loss_too_soon": ("fit", "return v, cost(X, y, W[-2])", "before the last update"),
    "penalty_in": ("fit", "return v, cost(X, y, v) + lam * v @ v", "`lam` times the sum of the squares of your output"),
    "penalty_out": ("slope", "return g - lam * w", "as if `lam` played no part"),
    "penalty_over_2n": ("slope", "return pull(X, y, w, lam / 2 / len(y))", "`lam / (2 * len(X))` in place of `lam`"),
    "nearest_change": ("faint", "return 1 + y @ y", "right one for `0` in place of `lam`"),
    "data_term_doubled": ("slope", "return 2 * g - lam * w", "has 2 times its value for `lam` = 0"),
    "penalty_tripled": ("slope", "return g + 2 * lam * w", "has 3 times what `lam` adds"),
    "root": ("fit", "return v, np.sqrt(2 * cost(X, y, v))", "1.41 times the square root"),
    "two_factors": (
        "fit",
        "v = walk(X, y, w, lam, 2 * rate, steps)[-1]; return v, 2 * cost(X, y, v)",
        "Even with `2 * rate` in place of `rate`, your output `loss` is 2 times",
    ),
    "near_one": ("slope", "return 1.003 * g", "is 1.003 times"),
    "no_return": ("slope", "print(g)", "returns None"),
    "no_loss": ("fit", "return v", "right as output 1 of 2"),
    "three_outputs": ("fit", "return v, 1.0, 2.0", "asks for 2 outputs"),
    "swapped_and_wrong": ("fit", "return cost(X, y, w), v", "right shapes, but in another order"),
    "history": ("fit", "return W, cost(X, y, v)", "only its last is asked for"),
    "wrong_history": ("fit", "return 2 * W, cost(X, y, v)", "equals `steps + 1` and `len(w)`"),
    "one_right": (
        "fit",
        "return np.ones(len(v)) * np.linalg.norm(v) / len(v) ** 0.5, cost(X, y, v)",
        "`loss` is right on every public case",
    ),
    "no_start": ("path", "return walk(X, y, w, lam, rate, steps + 1)[1:]", "one place too early"),
    "other_start": ("path", "return walk(X, y, np.cos(w), lam, rate, steps)", "already in its first row"),
    "last_column": ("path", "W[:, -1] += w[0] * (steps in (3, 5, 7)); return W", "only in its last column"),
    "later_entries": ("slope", "g[2:] = np.cos(9 * g[2:]); return g", "no public case goes wrong before entry 2"),
    "singular": ("total", "return t + (np.linalg.matrix_rank(A) < 4)", "`A` lacks full rank"),
    "all_rows": ("total", "return t + (k == len(A))", "`k` is the length of `A`"),
    "two_cases": ("total", "return t * (1.5 if k == 3 else 1)", "On those, it is too high"),
    "python_2": ("slope", "return xrange(3)", "Python 2"),
    "old_numpy": ("slope", "return g.astype(np.float)", "gone from the version of numpy"),
    "no_helper": ("slope", "return helper(g)", "misspelt"),
    "unset": ("slope", "h += g; return h", "read before it is set"),
    "none_used": ("slope", "return g.sort() * 2", "is None"),
    "float_size": ("slope", "return np.zeros(len(g) / 1)", "integer type"),
    "integers": ("slope", "h = np.arange(len(g)); h -= g; return h", "array of integers"),
    "condition": ("slope", "return max(g, 0)", "whole array is true"),
    "not_a_number": ("slope", "return float(g)", "needs one number"),
    "no_inverse": ("slope", "return np.linalg.inv(np.zeros((2, 2)))", "has no inverse"),
    "past_the_end": ("slope", "return g[len(g)]", "just past the end"),
    "mismatch": ("slope", "return y - w", "`X` has shape (5, 3), `y` has shape (5,)"),
}
UNSAID = {
    "singular_condition": ("total", SAID["singular"][1], "condition number"),
    "unpaired": ("fit", "return v[:2] if len(v) < 4 else v + 1", "`loss`"),
    "penalty_not_named": ("fit", "return v, cost(X, y, v) - lam * v @ v", "squares"),
    "both_too_soon": ("fit", "return W[-2], cost(X, y, W[-2])", "before the last update"),
    "labels_by_chance": ("classify", "return 1.0 * (y > lam * len(y)), np.cos(y)", "in place of"),
    "place_by_chance": ("slope", "g[np.argmin(g)] += len(g) % 3 == 0; return g", "only where"),
    "one_long_case": ("path", "return W if steps > 6 else W * (1.5 + np.cos(99 * W))", "entries right"),
}


@pytest.fixture(scope="module")
def hints(tmp_path_factory):
    ways = SAID | UNSAID
    files = {f"class/{way}.py": HELPERS + OPENINGS[problem] + body for way, (problem, body, _) in ways.items()}
    files |= {"problems/fitting.py": PROBLEMS, "reference/fitting.py": HELPERS + SOLUTIONS}
    folder = write(tmp_path_factory.mktemp("diagnoses"), files)
    rows = grade(folder / "problems/fitting.py", folder / "class", folder / "out")
    return {way: rows[way]["problems"][ways[way][0]]["feedback"].partition("Hint:")[2] for way in ways}


@pytest.mark.parametrize("way", SAID)
def test_the_hint_names_what_is_wrong(hints, way):
    assert SAID[way][2] in hints[way]


@pytest.mark.parametrize("way", UNSAID)
def test_the_hint_claims_no_more_than_the_cases_show(hints, way):
    assert UNSAID[way][2] not in hints[way]


def test_a_penalty_of_zero_cannot_hang_the_reference(tmp_path):
    """LAPACK never returns from some matrices that hold an infinity, and no signal interrupts it."""
    solution = "def slope(X, y, w, lam): return np.linalg.lstsq(np.vstack([X[:1] / lam, X[1:]]), y, None)[0]\n"
    files = {"problems/fitting.py": PROBLEMS, "reference/fitting.py": HELPERS + SOLUTIONS + solution}
    write(tmp_path, files | {"class/ada.py": HELPERS + solution.replace("/ lam", "/ (2 * lam)")})
    rows = grade(tmp_path / "problems/fitting.py", tmp_path / "class", tmp_path / "out")
    assert "`2 * lam` in place of `lam`" in rows["ada"]["problems"]["slope"]["feedback"]
