"""Who is listed as similar, in each format of assignment."""

import ast
import random
from itertools import combinations

import pytest
from existing import nbgrader_sample, otter_sample, suite_sample
from existing.notebooks import Copy, code, notebook
from existing.pages import page_text
from review.invented import STARTER, UNUSUAL, WAYS, submission
from support import ROOT, grade, write

from grader.platforms import zipped
from grader.review.materials import materials_of
from grader.review.run_weights import RunWeights
from grader.review.site import Site
from grader.review.token_runs import passages_of, runs_of
from grader.sets.locate import open_assignment

COURSE_TESTS = (ROOT / "tests/review/test_marks.py").read_text("utf-8")
EXPERIMENTS = sorted((ROOT / "grader/classroom").glob("[a-z]*.py"))
SLIPS = dict(
    ridge="return np.linalg.solve(X.T @ X + 3 * lam * np.eye(X.shape[1]), X.T @ y)",
    ridge_operator="return np.linalg.inv(A.T @ A + delta**2 * np.eye(A.shape[1])) @ A.T",
)


def renamed(text, seed=0):
    """Rename every variable, even to the name of a built-in, and change the layout and the order of the answers."""
    tree, rng = ast.parse(text), random.Random(seed)
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    for function in functions:
        names = [node for node in ast.walk(function) if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)} - {a.arg for a in function.args.args}
        new = dict(zip(sorted(own), rng.sample(["id", "iter", "vars", "dir", *(f"v{n}" for n in range(9))], len(own))))
        for node in names:
            node.id = new.get(node.id, node.id)
    tree.body = [each for each in tree.body if each not in functions] + rng.sample(functions, len(functions))
    return ast.unparse(tree)


def listed(out):
    site = Site(out)
    pairs = site.similarity(site.snapshots.latest().cohort).result().pairs
    return {frozenset([pair.first, pair.second]): pair for pair in pairs}


def runs(text):
    return runs_of(passages_of(materials_of("ridge").graded_code({"ridge.py": text.encode()})))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Everyone hands in a whole project, with code of their own that is not graded. Three keep the course's tests."""
    work = {f"s{at}": submission(at) for at in range(16)}
    work |= {f"renamed{at}": renamed(work[f"s{at}"], at) for at in (3, 4, 5)} | {"verbatim": work["s6"]}
    work |= {"author": submission(50, **UNUSUAL), "borrower": submission(51, **UNUSUAL)}
    work |= {"slip1": submission(60, 0, **SLIPS), "slip2": renamed(submission(60, 0, **SLIPS))}
    work |= {"idle1": STARTER, "idle2": STARTER}
    folder = tmp_path_factory.mktemp("similar")
    for at, (student, text) in enumerate(work.items()):
        files = {"hw/ridge.py": text.encode(), "hw/run.py": EXPERIMENTS[at % len(EXPERIMENTS)].read_bytes()}
        files |= {"hw/tests/test_public.py": COURSE_TESTS.encode()} if at < 3 else {}
        write(folder, {f"class/{student}.zip": zipped(files.items())})
    grade("ridge", folder / "class", folder / "out")
    return folder / "out"


def test_copies_of_the_graded_code_are_listed_and_strangers_who_share_other_files_are_not(out):
    copies = [("s3", "renamed3"), ("s4", "renamed4"), ("s5", "renamed5"), ("s6", "verbatim"), ("slip1", "slip2")]
    pairs = listed(out)
    assert pairs.keys() == set(map(frozenset, [*copies, ("author", "borrower")]))
    assert all(pairs[frozenset(copy)].same for copy in copies)


def test_the_pages_show_shared_mistakes_and_only_the_graded_code(out):
    assert {"ridge", "ridge_operator"} <= set(listed(out)[frozenset(["slip1", "slip2"])].mistakes)
    page, pairs = page_text(out, "similar/slip1/slip2", "similar/")
    assert "shared mistakes" in pairs
    assert "Both go wrong in the same way" in page and "ridge.py" in page and "run.py" not in page


def test_a_pair_that_shares_a_mistake_is_listed_on_less_code_than_a_pair_that_is_right(tmp_path):
    """Each pair has a term of its own, of a length from 1 to 10. It vanishes in the right answers."""
    lengths = range(1, 11)
    for kind, weight in dict(right=0, wrong=1).items():
        for length in lengths:
            term = str(weight) + "".join(f" * 1.{length:02}{weight}{at:02}" for at in range(2 * length))
            solve = f"np.linalg.solve(X.T @ X + (n * lam + {term}) * np.eye(d), X.T @ y)"
            text = f"import numpy as np\ndef ridge(X, y, lam):\n    n, d = X.shape\n    return {solve}"
            write(tmp_path, {f"class/{kind}{length}a.py": text, f"class/{kind}{length}b.py": renamed(text)})
    grade("ridge", tmp_path / "class", tmp_path / "out")
    students = set().union(*listed(tmp_path / "out"))
    right, wrong = ({length for length in lengths if f"{kind}{length}a" in students} for kind in ("right", "wrong"))
    assert right < wrong < set(lengths)


def test_strangers_who_agree_on_a_short_answer_are_not_listed(tmp_path):
    texts = [submission(seed).partition("def pseudoinverse")[0] for seed in range(24)]
    assert len({runs(text).hashes.tobytes() for text in texts}) < len(texts)
    write(tmp_path, {f"class/s{at}.py": text for at, text in enumerate(texts)})
    grade("ridge", tmp_path / "class", tmp_path / "out")
    assert not listed(tmp_path / "out")


@pytest.mark.parametrize("seed", range(20))
def test_names_layout_order_and_unused_code_change_no_run(seed):
    disguised = renamed(submission(seed), seed) + "\n\ndef unused(a):\n    return [a] * 3\n\nprint(unused(2))\n"
    assert len(runs(disguised).hashes) > 20 * len(WAYS)
    assert runs(disguised).hashes.tolist() == runs(submission(seed)).hashes.tolist()


@pytest.mark.slow
def test_a_near_copy_is_compared_in_a_large_class_and_most_other_pairs_are_not():
    texts = [submission(seed) for seed in range(400)]
    texts.append(texts[7].replace("    return w\n", "    return 1 * w\n"))
    assert texts[-1] != texts[7]
    candidates = RunWeights([runs(text) for text in texts], [1] * len(texts)).candidates()
    assert (7, 400) in candidates and len(candidates) < len(list(combinations(texts, 2))) / 8


TOOLS = b"def times(a, b):\n    return a * b + 0 * 111\n\ndef unused():\n    return 222\n"
SQUARE = "from tools import times\ndef square(x):\n    return times(x, x) + 0 * 333\n"
UNGRADED = {"tools.py": TOOLS, "old/run.py": b"print(444)\n", "scratch.ipynb": notebook([code("print(555)")])}


@pytest.mark.parametrize("format", ["native", "nbgrader", "otter", "pytest"])
def test_the_graded_code_is_the_answers_and_the_helpers_that_they_reach(format, tmp_path):
    course, spec, piece = {
        "native": ({}, "ridge", ""),
        "nbgrader": (nbgrader_sample.COURSE, tmp_path / "source/ps1", "square"),
        "otter": (otter_sample.course(), tmp_path / "hw1.ipynb", otter_sample.SQUARE),
        "pytest": (suite_sample.PYTEST, tmp_path / "test_hw.py", ""),
    }[format]
    write(tmp_path, course)
    assignment = open_assignment(spec)
    if piece:
        starter = assignment.starter().items()
        files = {name: Copy(data).write({piece: SQUARE}).saved() for name, data in starter if name.endswith(".ipynb")}
    else:
        answer = SQUARE.replace("square", "ridge") if format == "native" else SQUARE
        files = {"hw.py": f"{answer}\ndef spare():\n    return 666\n".encode(), "test_hw.py": b"assert 777\n"}
    graded = assignment.graded_code(files | UNGRADED)
    text = "\n".join(cell.text.split("\n")[at - 1] for cell, lines in graded for at in lines)
    assert [digit for digit in "1234567" if digit * 3 in text] == ["1", "3"]


def test_a_class_without_code_has_no_pairs(tmp_path):
    write(tmp_path, {"class/ada.py": STARTER, "class/bao.py": "# Later.", "class/chen.ipynb": "<html>"})
    grade("ridge", tmp_path / "class", tmp_path / "out")
    assert not listed(tmp_path / "out")


@pytest.mark.slow
def test_a_copy_is_listed_under_a_pytest_suite_and_strangers_who_kept_its_tests_are_not(tmp_path):
    suite = "import hw\n" + "".join(f"def test_{name}():\n    assert hw.{name}\n" for name in WAYS)
    work = {f"s{at}": submission(at) for at in range(4)} | {"copier": renamed(submission(3))}
    write(tmp_path, {"course/test_hw.py": suite, "course/grader.yml": "student_modules: [hw]"})
    for at, (student, text) in enumerate(work.items()):
        other = {"test_earlier.py": COURSE_TESTS} if at < 2 else {"run.py": EXPERIMENTS[at].read_bytes()}
        write(tmp_path / "class" / student, {"hw.py": text, "test_hw.py": suite} | other)
    grade(tmp_path / "course/test_hw.py", tmp_path / "class", tmp_path / "out")
    assert listed(tmp_path / "out").keys() == {frozenset(["s3", "copier"])}
    assert "run.py" not in page_text(tmp_path / "out", "similar/s3/copier")[0]
