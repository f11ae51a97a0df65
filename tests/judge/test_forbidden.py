"""A forbidden function costs its problem however the student reaches it, and only if the student does."""

import textwrap

import pytest
from support import check, grade, write

USES = {
    "alias": "pseudoinverse = np.linalg.pinv",
    "imported_as": "from numpy.linalg import pinv as pseudoinverse",
    "partial": "pseudoinverse = functools.partial(np.linalg.pinv, hermitian=False)",
    "vectorize": "pseudoinverse = np.vectorize(np.linalg.pinv, signature='(m,n),()->(n,m)')",
    "vectorize_within": """
        def pseudoinverse(A, rcond): return np.vectorize(np.linalg.pinv, signature='(m,n),()->(n,m)')(A, rcond)""",
    "callable_object": """
        class Inverter: __call__ = staticmethod(np.linalg.pinv)
        pseudoinverse = Inverter()""",
    "decorated": """
        from scipy.linalg import pinv
        def pseudoinverse(A, rcond): return np.errstate(all='ignore')(pinv)(A, rtol=rcond)""",
    "thread": """
        def pseudoinverse(A, rcond):
            found = []
            thread = threading.Thread(target=lambda: found.append(np.linalg.pinv(A, rcond)))
            thread.start(), thread.join()
            return found[0]""",
    "pool_of_threads": """
        def pseudoinverse(A, rcond):
            with futures.ThreadPoolExecutor() as pool: return pool.submit(np.linalg.pinv, A, rcond).result()""",
    "pool_of_processes": """
        def pseudoinverse(A, rcond):
            with multiprocessing.Pool(1) as pool: return pool.starmap(np.linalg.pinv, [(A, rcond)])[0]""",
    "joblib": """
        from joblib import Parallel, delayed
        def pseudoinverse(A, rcond): return Parallel(2)(delayed(np.linalg.pinv)(M, rcond) for M in [A])[0]""",
    "method": "import torch\ndef pseudoinverse(A, rcond): return torch.tensor(A).pinverse(rcond)",
    "method_by_name": """
        import operator, torch
        def pseudoinverse(A, rcond): return operator.methodcaller('pinverse', rcond)(torch.tensor(A))""",
    "compiled_partial": """
        import torch
        invert = functools.partial(torch.linalg.pinv)
        def pseudoinverse(A, rcond): return invert(torch.tensor(A), rcond)""",
    "vmap": """
        import torch
        def pseudoinverse(A, rcond): return torch.vmap(torch.linalg.pinv)(torch.tensor(A)[None], rtol=rcond)[0]""",
}
RIGHT = """
def pseudoinverse(A, rcond):
    {}
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    kept = s > rcond * s[0]
    return (Vt[kept].T / s[kept]) @ U[:, kept].T
"""
DOES_NOT_USE = {
    "dead_code": "if A is None: np.linalg.pinv(A)",
    "never_called": "methods = {'library': np.vectorize(np.linalg.pinv)}",
    "library_does": "np.matrix(np.ones((2, 3))).I  # by pinv",
    "library_does_in_a_thread": "futures.ThreadPoolExecutor().submit(np.matrix(np.ones((2, 3))).getI).result()  # pinv",
    "torch_without_it": "import torch; list(map(torch.linalg.svd, [torch.tensor(A)]))  # not pinverse",
}
IMPORTS = "import functools, multiprocessing, threading\nfrom concurrent import futures\nimport numpy as np\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    answers = {name: textwrap.dedent(code) for name, code in USES.items()}
    answers |= {name: RIGHT.format(line) for name, line in DOES_NOT_USE.items()}
    files = {f"class/{name}.py": IMPORTS + code for name, code in answers.items()}
    return write(tmp_path_factory.mktemp("forbidden"), files)


@pytest.fixture(scope="module")
def results(folder):
    rows = grade("ridge", folder / "class", folder / "out", "--jobs", 1)
    return {name: row["problems"]["pseudoinverse"] for name, row in rows.items()}


@pytest.mark.parametrize("way", USES)
def test_a_forbidden_function_costs_the_problem(results, way):
    assert "does not allow" in results[way]["feedback"]
    assert results[way]["score"] == 0


@pytest.mark.parametrize("way", DOES_NOT_USE)
def test_what_the_student_does_not_call_costs_nothing(results, way):
    assert results[way]["score"] == 4, results[way]["feedback"]


def test_check_agrees(folder):
    result = check("ridge", folder / "class/alias.py")["problems"]["pseudoinverse"]
    assert result["score"] == 0
    assert "uses numpy.linalg.pinv" in result["feedback"]


POWER = """
    from grader import problem

    @problem(points=1, inputs=lambda rng, size: dict(a=size + 1, b=int(rng.integers(2, 9))), forbid=["builtins.pow"])
    def power(a: int, b: int) -> int:
        '''a to the power b.'''
"""
POWERS = {
    "alias": ("power = pow", 0),
    "partial": ("power = functools.partial(pow)", 0),
    "mapped": ("def power(a, b): return next(map(pow, [a], [b]))", 0),
    "renamed_and_reduced": ("up = pow\ndef power(a, b): return functools.reduce(up, [a, b])", 0),
    "in_a_pool": ("def power(a, b): return multiprocessing.Pool(1).apply(pow, (a, b))", 0),
    "own": ("def power(a, b): return a**b if b else pow(a, b)", 1),
    "library_does": ("import fractions\ndef power(a, b): hash(fractions.Fraction(1, 3)); return a**b  # by pow", 1),
}


def test_a_compiled_function_is_seen_when_compiled_code_calls_it(tmp_path):
    files = {f"class/{name}.py": IMPORTS + code for name, (code, _) in POWERS.items()}
    write(tmp_path, files | {"problems/hw.py": POWER, "reference/hw.py": "def power(a, b): return a**b"})
    rows = grade(tmp_path / "problems/hw.py", tmp_path / "class", tmp_path / "out")
    assert {name: row["score"] for name, row in rows.items()} == {name: score for name, (_, score) in POWERS.items()}
    assert all(row["score"] or "builtins.pow" in row["problems"]["power"]["feedback"] for row in rows.values())
