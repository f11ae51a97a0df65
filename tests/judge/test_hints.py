"""Known mistakes, diagnoses, forbidden shortcuts and follow-through credit."""

import subprocess
import sys
import textwrap

import pytest
from basics import FULL, HURRIED, SET, changed, graded, scores
from support import check, grade, write

DIAGNOSED = {
    "known": ("means", "def means(X): return list(np.sort(X, 0)[[(len(X) - 1) // 2, len(X) // 2]].mean(0))", "middle"),
    "reordered": ("descend", "def descend(w0, grad, steps): return w0 - grad(w0)", "(grad, w0, steps)"),
    "inserted": ("descend", "def descend(grad, w0, rate=0.1, steps=1): return w0 - rate * grad(w0)", "by position"),
    "one_more": ("means", "def means(X, axis): return X.mean(axis)", "Your parameters are (X, axis)"),
    "times_n": ("means", "def means(X): return X.sum(0)", "is n times the expected"),
    "over_d": ("means", "def means(X): return X.mean(0) / X.shape[1]", "is 1/d times the expected"),
    "doubled": ("means", "def means(X): return 2 * X.mean(0)", "is 2 times the expected"),
    "sign": ("centred", "def centred(X): return X.mean(0) - X", "wrong sign"),
    "transposed": ("centred", "def centred(X): return (X - X.mean(0)).T.tolist()", "transpose"),
    "swapped": ("extremes", "def extremes(x): return max(x), min(x)", "another order"),
    "one_output": ("extremes", "def extremes(x): return min(x), 3 * max(x)", "Your output `greatest` is 3 times"),
    "both_outputs": (
        "extremes",
        "def extremes(x): return -min(x), max(x) + 2",
        "`least` has the right size but the wrong sign. Your output `greatest` is 2 more",
    ),
    "squared": ("means", "def means(X): return X.mean(0) ** 2", "the square of"),
    "reversed": ("means", "def means(X): return X.mean(0)[::-1]", "reverse order"),
    "unit": ("means", "def means(X): return X.mean(0) / np.linalg.norm(X.mean(0))", "right direction"),
    "untouched": ("centred", "def centred(X): return X", "the argument `X` itself"),
    "short": ("centred", "def centred(X): return (X - X.mean(0))[:-1]", "lacks the last row"),
    "last_row": ("centred", "def centred(X): C = X - X.mean(0); C[-1] += X[0]; return C", "only in its last row"),
    "too_few": (
        "descend",
        "right = descend\ndef descend(g, w, k): return w if k < 2 else descend(g, w - g(w) / 10, k - 1)",
        "too few",
    ),
    "too_many": (
        "descend",
        "def descend(g, w, k): return w if k < 0 else descend(g, w - g(w) / 10, k - 1)",
        "too many",
    ),
    "overflow": ("means", "def means(X): return X.mean(0) * (np.inf if X.size > 30 else 1)", "overflows"),
    "cut_short": ("means", "def means(X): return X.mean(0)[: len(X)]", "ends in the wrong place"),
    "tall_only": (
        "means",
        "def means(X): return X.mean(0) + X[0] * (len(X) < X.shape[1])",
        "exactly those where `X` is wide",
    ),
}
UNEXPLAINED = {
    "mostly_doubled": "def means(X): return X.mean(0) * (2 if X.size < 40 else 3)",
    "mostly_medians": "def means(X): return np.median(X, 0) + (X.size > 40)",
}
SHORTCUTS = {
    "direct": "def centred(X): np.linalg.pinv(X); return X - X.mean(0)",
    "aliased": "from numpy.linalg import pinv as p\ndef go(X): p(X)\ndef centred(X): go(X); return X - X.mean(0)",
    "looked_up": "def centred(X): list(map(getattr(np, 'co' + 'v'), [X])); return X - X.mean(0)",
    "class_method": "def centred(X): np.polynomial.Polynomial.fit(X[0], X[1], 1); return X - X.mean(0)",
    "package": """
        def centred(X):
            from sklearn.preprocessing import scale
            return scale(X, with_std=False)""",
}
UPHILL = "return descend(lambda w: -grad(w), w0, steps)"
BUILDS_ON = {
    "follows": "def means(X): return X.sum(0)\ndef centred(X): print('SHOWN'); return X - means(X)",
    "two_mistakes": "def means(X): return X.sum(0)\ndef centred(X): return X + means(X)",
    "own_defaults": "def means(A, axis=0): return A.sum(axis)\ndef centred(X): return X - means(A=X)",
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    diagnosed = {name: code for name, (_, code, _) in DIAGNOSED.items()}
    return graded(tmp_path_factory.mktemp("hints"), diagnosed | UNEXPLAINED | SHORTCUTS | BUILDS_ON)


@pytest.mark.parametrize("way", DIAGNOSED)
def test_the_hint_says_how_the_answer_is_off(rows, way):
    problem, _, hint = DIAGNOSED[way]
    assert hint in rows[way]["problems"][problem]["feedback"].partition("Hint:")[2]


@pytest.mark.parametrize("way", UNEXPLAINED)
def test_no_rule_is_claimed_unless_it_fits_every_case(rows, way):
    assert scores(rows[way])["means"] < 3
    hint = rows[way]["problems"]["means"]["feedback"].partition("Hint:")[2]
    assert "times" not in hint and "middle" not in hint


def test_each_output_earns_its_own_points(rows):
    assert rows["one_output"]["problems"]["extremes"]["checks"] == {"least": 1, "greatest": 0}


@pytest.mark.parametrize("way", SHORTCUTS)
def test_a_forbidden_shortcut_earns_nothing(rows, way):
    assert scores(rows[way]) == FULL | {"centred": 0}
    assert "does not allow" in rows[way]["problems"]["centred"]["feedback"]


def test_one_mistake_is_paid_for_once(rows):
    assert scores(rows["follows"]) == FULL | {"means": 1}
    assert "Follow-through" in rows["follows"]["problems"]["centred"]["feedback"]
    assert "SHOWN" not in str(rows["follows"])
    assert scores(rows["own_defaults"]) == FULL | {"means": 1}
    assert scores(rows["two_mistakes"]) == FULL | {"means": 1, "centred": 0}


def test_a_served_solution_calls_back_and_cannot_be_made_to_hang_the_judge(tmp_path):
    later = '''
        from .basics import bowls, descend, settings

        @problem(points=1, inputs=bowls, builds_on=[descend])
        def ascend(grad, w0, steps: int) -> Vector:
            """As `descend`, but uphill."""
    '''
    wrong = "def descend(grad, w0, steps): return w0\n"
    files = {
        "problems/basics.py": HURRIED,
        "reference/basics.py": (SET.parents[1] / "reference/basics.py").read_text(),
        "problems/hw.py": "from grader import Vector, problem\n" + textwrap.dedent(later),
        "reference/hw.py": "from .basics import descend\ndef ascend(grad, w0, steps): " + UPHILL,
        "class/closure.py": wrong + "def ascend(grad, w0, steps): " + UPHILL,
        "class/greedy.py": wrong + "def ascend(grad, w0, steps): return descend(abs, w0, 10**12)",
    }
    rows = grade(write(tmp_path, files) / "problems/hw.py", tmp_path / "class", tmp_path / "out")
    assert scores(rows["closure"]) == {"descend": 0, "ascend": 1}
    assert scores(rows["greedy"]) == {"descend": 0, "ascend": 0}


def test_check_only_points_at_the_earlier_answer(tmp_path):
    row = check(SET, write(tmp_path, {"ada.py": changed(BUILDS_ON["follows"])}) / "ada.py")
    assert scores(row)["centred"] == 0
    assert "may come from your answer to means" in row["problems"]["centred"]["feedback"]


def test_an_answer_that_does_not_call_the_earlier_one_is_not_pointed_at_it(tmp_path):
    code = "def means(X): return X.sum(0)\ndef centred(X):\n    means = X.max(0)  # not means(X)\n    return X - means"
    row = check(SET, write(tmp_path, {"ada.py": changed(code)}) / "ada.py")
    assert scores(row)["centred"] == 0
    assert "may come from" not in row["problems"]["centred"]["feedback"]


def test_a_check_that_makes_its_own_data_shows_no_case(tmp_path):
    own_data = """
        @means.check(points=1)
        def on_many_rows(means, rng):
            'It holds for many rows.'
            assert means(rng.uniform(1, 2, (99, 1))) > 1
    """
    files = {
        "problems/basics.py": SET.read_text() + textwrap.dedent(own_data),
        "reference/basics.py": (SET.parents[1] / "reference/basics.py").read_text(),
        "ada.py": changed("def means(X): return X.mean(0) * (len(X) < 99)"),
    }
    feedback = check(write(tmp_path, files) / "problems/basics.py", tmp_path / "ada.py")["problems"]["means"][
        "feedback"
    ]
    assert "✗ It holds for many rows" in feedback and "X = " not in feedback and "To load it" not in feedback


def test_a_failure_shows_its_smallest_case_and_how_to_load_it(tmp_path):
    write(tmp_path, {"ada.py": "def ridge(X, y, lam): return X[0] if X.size > 12 else X[0] * y[0]"})
    feedback = check("ridge", tmp_path / "ada.py")["problems"]["ridge"]["feedback"]
    assert all(part in feedback for part in ("case 1", "X = [[", "expected = [", "got = ["))
    replay = feedback.partition("To load it: ")[2].splitlines()[0]
    script = f"{replay}; case['X'][0] = 0; print(list(case), f\"{{case['lam']:.6g}}\")"
    names, lam = subprocess.check_output([sys.executable, "-c", script], text=True).rsplit(maxsplit=1)
    assert names == "['X', 'y', 'lam']"
    assert f"lam = {lam}" in feedback
