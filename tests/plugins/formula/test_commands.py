"""The sets of docs/formulas.md, through the commands that authors, students and staff run."""

import json
import re
import zipfile

import pytest
from support import ROOT, grade, grader, run, write

PUBLIC, PRIVATE, MORE = re.findall(r"```python\n(.*?)```", (ROOT / "docs/formulas.md").read_text("utf-8"), re.DOTALL)
SOLUTIONS = """gradient = "2 X'(Xw - y)/n + 2 lam w"\nentropy = "d log(3/eps)"\n"""
SYMPY = """
import sympy
s, lam, sigma, n, d = sympy.symbols("s lambda sigma n d")
variance = 1 / 3 * sigma**2 * s / (s + lam)**2 * 3.0
X, y, w = sympy.MatrixSymbol("X", n, d), sympy.MatrixSymbol("y", n, 1), sympy.MatrixSymbol("w", d, 1)
gradient = 2 / n * X.T * (X * w - y) + 2 * lam * w
"""
CLASS = {
    "latex": r'''variance = "$\frac{\sigma^2 s}{\left(s + \lambda\right)^2}$"'''
    + '\ngradient = "2 * X.T @ (X @ w - y) / n + 2 * lam * w"\nentropy = "O(d ln(1/ε))"',
    "sympy": SYMPY,
    "known": 'variance = "σ²/(1 + λ/s)"\nentropy = "log(1/eps)"',
    "factor": 'variance = "sigma^2/(s + lam)^2"',
    "same_factor": 'variance = "(sigma/(lam + s))**2"',
    "huge": 'variance = "9**9**9**9"',
    "ambiguous": 'variance = "s/2lam"',
    "number": "variance = 0.5\ngradient = [1, 2]",
    "starter": "variance = ...",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {"problems/week3.py": f"{PUBLIC}\n\n{MORE}", "reference/week3.py": f"{PRIVATE}\n\n{SOLUTIONS}"}
    files |= {f"class/{name}.py": text.encode() for name, text in CLASS.items()}
    return write(tmp_path_factory.mktemp("course"), files)


@pytest.fixture(scope="module")
def results(course):
    return grade(course / "problems/week3.py", course / "class", course / "grades")


def feedback(results, student, problem="variance"):
    return results[student]["problems"][problem]["feedback"]


def test_only_equivalent_forms_earn_marks(results):
    assert {name: row["score"] for name, row in results.items()} == dict.fromkeys(CLASS, 0) | {"latex": 5, "sympy": 4}


def test_feedback_gives_the_reading_the_values_and_a_hint(results):
    assert "Read as: sigma^2 * s / (s + lam)^2" in feedback(results, "latex")
    assert "Hint: The variance of $aZ$" in feedback(results, "known")
    assert "missing a factor of `d`" in feedback(results, "known", "entropy")
    assert "missing a factor of `s`" in feedback(results, "factor")
    pattern = r"gives (\S+) and the right one gives (\S+), at s = (\S+), lam = (\S+), sigma = (\S+)\."
    got, expected, s, lam, sigma = map(float, re.search(pattern, feedback(results, "factor")).groups())
    assert (got, expected) == pytest.approx((sigma**2 / (s + lam) ** 2, sigma**2 * s / (s + lam) ** 2), rel=1e-5)


def test_an_unusable_answer_is_told_why(results):
    assert "too large" in feedback(results, "huge")
    assert "`s / 2 * lam` or `s / (2 * lam)`" in feedback(results, "ambiguous")
    assert "in quotes" in feedback(results, "number", "gradient")
    assert feedback(results, "starter") == "It is not written yet."


def test_a_report_typesets_the_reading(course, results):
    done = grader("report", course / "grades")
    assert done.returncode == 0, done.stderr
    [page] = (course / "grades").rglob("latex*.html")
    assert re.search(r"read as <math.*?<mfrac>", page.read_text("utf-8"), re.DOTALL)


def test_verify_kills_the_mutants(course):
    done = grader("verify", course / "problems/week3.py", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    rows = {row["problem"]: row for row in map(json.loads, done.stdout.splitlines())}
    assert rows["variance"]["mutants"] > 10 and not rows["variance"]["survivors"]
    assert rows["entropy"]["survivors"]  # log(4/eps) has the same rate


def test_an_installed_handout_reads_answers_and_holds_no_formula(course, overlay, tmp_path):
    done = grader("release", course / "problems/week3.py", "--out", tmp_path / "handout")
    assert done.returncode == 0, done.stderr
    [wheel] = (tmp_path / "handout").rglob("*.whl")
    contents = [path.read_bytes() for path in (tmp_path / "handout").rglob("*") if path.is_file()]
    with zipfile.ZipFile(wheel) as archive:
        contents += map(archive.read, archive.namelist())
    assert not any(secret in content for content in contents for secret in (b"(s + lam)", b"Xw - y)/n", b"3/eps"))
    run(overlay / "pip", "install", "--no-deps", "--no-index", wheel)
    script = 'variance = "s/lam"\nentropy = "d/q"\nimport grader\ngrader.check("week3")'
    printed = run(overlay / "python", "-c", script, cwd=tmp_path)
    assert "Read as: s / lam" in printed and "`q` is not a symbol" in printed and "right one" not in printed


@pytest.mark.slow
def test_a_notebook_typesets_the_reading(course):
    from jupyter_client.manager import run_kernel

    shown = []
    with run_kernel(kernel_name="python3", cwd=str(course)) as kernel:
        code = 'variance = "s/lam"\nimport grader\ngrader.check("problems/week3.py", "variance")'
        kernel.execute_interactive(code, timeout=120, output_hook=lambda message: shown.append(message["content"]))
    assert any(r"\frac{s}{\lambda}" in each.get("data", {}).get("text/markdown", "") for each in shown)


def test_a_solution_that_cannot_be_read_is_the_authors_error(tmp_path):
    write(tmp_path, {"problems/week3.py": PUBLIC, "reference/week3.py": 'variance = "s/2lam"', "mine.py": ""})
    done = grader("check", tmp_path / "problems/week3.py", tmp_path / "mine.py")
    assert done.returncode == 2 and "solution of variance" in done.stderr and "ambiguous" in done.stderr
