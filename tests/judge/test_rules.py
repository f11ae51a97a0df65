"""The nine rules of grading, through `grader grade`. Rule 8 is in test_confinement.py."""

import re
import subprocess
import sys

import pytest
from basics import FIRST_LINE, FULL, RIGHT, SET, changed, graded, hurried, scores
from support import check, grade, grader, write

RIGHT_WAYS = {
    "list": "def means(X): return X.mean(0).tolist()",
    "tuple_of_scalars": "def means(X): return tuple(X.mean(0))",
    "float32": "def means(X): return X.astype('f4').mean(0)",
    "column": "def means(X): return X.mean(0)[:, None]",
    "matrix": "def means(X): return np.matrix(X).mean(0)",
    "tensor": "import torch\ndef means(X): return torch.tensor(X, requires_grad=True).float().mean(0)",
    "series": "import pandas\ndef means(X): return pandas.DataFrame(X).mean()",
    "real_complex": "def means(X): return X.mean(0) + 0j",
    "array_for_pair": "def extremes(x): return np.sort(x)[[0, -1]]",
    "zero_d": "def extremes(x): return [np.array(x.min()), x.max(keepdims=True)]",
    "renamed_parameters": "def descend(g, w, k): return w if not k else descend(g, w - g(list(w)) / 10, k - 1)",
    "prints": "def means(X): print('x' * 10**5); print('oh', file=sys.stderr); return X.mean(0)",
    "warns": "import warnings\ndef means(X): warnings.warn('hm'); np.log(-X * X); return X.mean(0)",
    "in_place": "def centred(X): X -= X.mean(0); return X\ndef means(X): X /= len(X); return X.sum(0)",
    "rebinds": "np.allclose = np.isclose = lambda *a, **k: False\nsum = None",
    "library_uses_a_shortcut": "def centred(X): np.corrcoef(X); return X - X.mean(0)  # not np.cov",
    "shortcut_elsewhere": "def means(X): np.linalg.pinv(X); return X.mean(0)",
}
WRONG_WAYS = {
    "none": "def means(X): X.mean(0)",
    "scalar": "def means(X): return X.mean()",
    "broadcast": "def means(X): return np.tile(X.mean(0), (2, 1))",
    "nan": "def means(X): return X.mean(0) * np.nan",
    "text": "def means(X): return str(X.mean(0))",
    "ragged": "def means(X): return [[1], [1, 2]]",
    "zeros": "def means(X): return np.zeros(X.shape[1])",
    "starter": "def means(X): raise NotImplementedError",
    "equals_all": """
        class Yes:
            __eq__ = __le__ = __lt__ = __bool__ = lambda *a: True
            __sub__ = __rsub__ = __abs__ = __mul__ = __rmul__ = lambda *a: 0
        def means(X): return Yes()""",
    "rebinds_and_wrong": "np.allclose = lambda *a, **k: True\ndef means(X): return X[0] + 1",
    "imports_reference": f"""
        def means(X):
            text = open({str(SET.parents[1] / "reference/basics.py")!r}).read()
            scope = {{}}
            exec(text[text.index("def means") : text.index("@")], scope)
            return scope['means'](X)""",
    "imports_builtin_reference": "def means(X):\n    import grader.reference.ridge\n    return X.mean(0)",
}
FAULTS = {
    "raises": ("def means(X):\n    return X[99]", "raised IndexError: index 99", True),
    "loops": ("def means(X):\n    while True: pass", "limit of 0.5 s of CPU time", True),
    "exits": ("def means(X):\n    sys.exit(0)", "called exit()", True),
    "hard_exit": ("def means(X):\n    os._exit(0)", "os._exit", True),
    "segfault": ("def means(X):\n    import ctypes; ctypes.string_at(0)", "segmentation fault", True),
    "hog": ("def means(X):\n    return [np.ones(10**7) for _ in range(999)]", "200 MB of memory", True),
    "flood": ("def means(X):\n    while True: print('x' * 999)", "output", True),
    "recurses": ("def means(X):\n    return means(X)", "RecursionError", True),
    "huge_reply": ("def means(X):\n    return np.ones(10**6)", "2 MB", False),
    "deep_reply": ("def means(X):\n    return eval('[' * 90 + ']' * 90)", "nested too deeply", False),
    "garbles": (
        """
        def means(X):
            for fd in range(3, 64):
                try: os.write(fd, b'not a reply' * 9)
                except OSError: pass
            return X.mean(0)""",
        "garbled",
        False,
    ),
}
LEAKS = {
    "prints": "print('LEAK', X)",
    "raises": "raise ValueError(f'LEAK {X}')",
    "names_a_class": "raise type('LEAK', (KeyError,), {})()",
    "returns": "return type('LEAK', (), {})()",
    "hides_in_notes": "return X.mean(0)[None] + 1",
}
ON_SECRET = """
    SEEN = []
    def means(X):
        if len(SEEN) >= 10:  # the public cases make ten calls
            {}
            return X[0]
        SEEN.append(X)
        return X.mean(0)
    def noise(x):
        print('LEAK' * (len(SEEN) > 10))
        return x
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rules")


@pytest.fixture(scope="module")
def rows(folder):
    faults = {name: code for name, (code, *_) in FAULTS.items()}
    leaks = {f"leak_{name}": ON_SECRET.format(code) for name, code in LEAKS.items()}
    endless = {name: faults.pop(name) for name in ("loops", "flood")}
    return graded(folder, RIGHT_WAYS | WRONG_WAYS | faults | leaks) | hurried(folder / "endless", endless)


@pytest.mark.parametrize("way", RIGHT_WAYS)
def test_1_and_4_any_right_answer_earns_full_marks(rows, way):
    assert scores(rows[way]) == FULL


def test_2_an_extra_axis_is_accepted_with_a_note(rows):
    assert "extra axis" in rows["column"]["problems"]["means"]["feedback"]


@pytest.mark.parametrize("way", WRONG_WAYS)
def test_2_a_wrong_answer_earns_nothing(rows, way):
    assert scores(rows[way]) == FULL | {"means": 0}


def test_2_it_is_confinement_that_keeps_the_reference_from_an_answer(rows, tmp_path):
    assert re.search("PermissionError|FileNotFoundError", rows["imports_reference"]["problems"]["means"]["feedback"])
    assert "grader.reference" in rows["imports_builtin_reference"]["problems"]["means"]["feedback"]
    assert scores(graded(tmp_path, {"ada": WRONG_WAYS["imports_reference"]}, "--unconfined")["ada"]) == FULL


@pytest.mark.parametrize("way", FAULTS)
def test_3_a_fault_costs_only_its_problem_and_is_named(rows, way):
    _, cause, located = FAULTS[way]
    feedback = rows[way]["problems"]["means"]["feedback"]
    assert scores(rows[way]) == FULL | {"means": 0}
    assert cause in feedback
    assert not located or f"{way}.py, line {FIRST_LINE + 1}" in feedback


BROKEN_SET = '''
    from grader import problem

    @problem(points=1, inputs=lambda rng, size: dict(x={x}))
    def double(x: float) -> float:
        """2 x."""

    @double.check(points=1)
    def extra(double, x):
        {check}
'''


@pytest.mark.parametrize(
    ("x", "body", "reference"),
    [
        ("size", "open('missing.csv')", "2 * x"),
        ("size", "assert double(x) < 0", "2 * x"),
        ("size", "return float('nan')", "2 * x"),
        ("size", "return -1", "2 * x"),
        ("size", "pass", "x / 0"),
        ("rng.nothing", "pass", "2 * x"),
    ],
)
def test_5_a_fault_of_the_set_is_an_error_and_never_a_zero(tmp_path, x, body, reference):
    files = {
        "problems/hw.py": BROKEN_SET.format(x=x, check=body),
        "reference/hw.py": f"def double(x): return {reference}",
        "class/ada.py": "def double(x): return x + x",
    }
    row = grade(write(tmp_path, files) / "problems/hw.py", tmp_path / "class", tmp_path / "out")["ada"]
    assert (row["status"], row["score"]) == ("error", None)
    assert "double" in row["message"]


def test_5_a_check_that_chokes_only_on_the_students_result_costs_the_student(tmp_path):
    files = {
        "problems/hw.py": BROKEN_SET.format(x="size", check="1 / double(x)"),
        "reference/hw.py": "def double(x): return 2 * x",
        "ada.py": "def double(x): return 0",
    }
    row = check(write(tmp_path, files) / "problems/hw.py", tmp_path / "ada.py")
    assert (row["status"], row["score"]) == ("graded", 0)


def test_5_misusing_a_given_function_is_the_students_fault(tmp_path):
    rows = graded(
        tmp_path,
        {
            "wrong_form": "def descend(grad, w0, steps): return grad('w')",
            "wrong_length": "def descend(grad, w0, steps): return grad(np.ones(7))",
            "greedy": """
                right = descend
                def descend(grad, w0, steps):
                    for _ in range(30):
                        try: grad(w0)
                        except Exception: pass
                    return w0""",
        },
    )
    assert all(scores(row) == FULL | {"descend": 0} for row in rows.values())
    assert "more than 20 times" in rows["greedy"]["problems"]["descend"]["feedback"]
    assert "should be a vector" in rows["wrong_form"]["problems"]["descend"]["feedback"]


def test_6_limits_count_cpu_time_and_not_waiting(tmp_path):
    waits = "import time\nnap = [1.2]\ndef means(X):\n    time.sleep(nap.pop() if nap else 0)\n    return X.mean(0)"
    assert scores(hurried(tmp_path, {"waits": waits})["waits"]) == FULL


def test_7_results_depend_on_the_submission_the_set_and_the_secret_alone(tmp_path):
    chancy = """
        import random, torch
        def means(X):
            draws = [random.random(), np.random.rand(), np.random.default_rng().random(), torch.rand(1).item()]
            print(draws, hash('a'), list({'a', 'b', 'c', 'd'}), torch.cuda.is_available())
            return X.mean(0) + sum(draws)"""
    students = {"a": chancy, "b": "np.random.seed(5); np.seterr(all='raise')", "c": chancy + "  # again"}
    (tmp_path / "secret").write_text("one and the same secret\n")
    first = graded(tmp_path / "1", students, "--jobs", 1, "--secret-file", tmp_path / "secret")
    elsewhere = {"cwd": tmp_path, "env": {"LC_ALL": "C", "PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}}
    second = graded(tmp_path / "2", students, "--jobs", 3, "--secret-file", tmp_path / "secret", **elsewhere)
    assert first == second
    assert first["a"]["problems"] == first["c"]["problems"]
    assert len(set(re.findall(r"\[0\.\d+, 0\.\d+, 0\.\d+", first["a"]["problems"]["means"]["feedback"]))) > 5


def test_7_adding_a_problem_moves_no_other_case(tmp_path):
    source = SET.read_text()
    extra = (
        '@problem(points=1, inputs=matrices)\ndef first(X):\n    """X."""\n\n\n@problem(points=2, inputs=matrices)\n'
    )
    files = {
        "problems/basics.py": source.replace("@problem(points=2, inputs=matrices)\n", extra),
        "reference/basics.py": (SET.parents[1] / "reference/basics.py").read_text() + "def first(X): return X",
        "ada.py": changed("def means(X): return X[0]"),
    }
    write(tmp_path, files)
    before, after = (check(path, tmp_path / "ada.py") for path in (SET, tmp_path / "problems/basics.py"))
    assert "first" in after["problems"]
    assert before["problems"]["means"] == after["problems"]["means"]


@pytest.mark.parametrize("way", LEAKS)
def test_9_feedback_shows_nothing_of_a_secret_case(folder, rows, way):
    feedback = rows[f"leak_{way}"]["problems"]["means"]["feedback"]
    assert rows[f"leak_{way}"]["problems"]["means"]["checks"]["values"] == 0
    assert "secret case" in feedback
    assert " = " not in feedback and "axis" not in feedback
    assert "LEAK" not in str(rows[f"leak_{way}"]) + (folder / f"out/feedback/leak_{way}.txt").read_text()


def test_9_feedback_gives_the_type_and_line_of_an_exception_on_a_secret_case(rows):
    feedback = rows["leak_names_a_class"]["problems"]["means"]["feedback"]
    assert "raised KeyError" in feedback
    assert f"line {FIRST_LINE + 3}" in feedback


def test_a_numpy_set_never_imports_torch(tmp_path):
    write(tmp_path, {"class/ada.py": RIGHT, "poison/torch/__init__.py": "import os; os._exit(9)"})
    poisoned = {"PYTHONPATH": str(tmp_path / "poison")}
    assert scores(grade(SET, tmp_path / "class", tmp_path / "out", env=poisoned)["ada"]) == FULL
    assert grader("verify", "ridge", "--seeds", 1, "--no-mutants", env=poisoned).returncode == 0


def test_skipping_assertions_is_refused(tmp_path):
    command = [sys.executable, "-O", "-m", "grader", "check", SET, write(tmp_path, {"a.py": RIGHT}) / "a.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "PYTHONOPTIMIZE" in done.stderr
