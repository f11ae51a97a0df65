"""An answer that is right when its file is run whole earns its marks, and pays for no more than it needs."""

import io
import pickle
import re

import numpy as np
import pytest
from basics import FULL, SET, changed, scores
from handed_in import PARTS, archive, notebook
from support import check, grade, grader, write

from grader.submissions import plan

IMPORTS, MEANS, *OTHERS = PARTS
REST = "\n\n".join([IMPORTS, *OTHERS]) + "\n"
USES = "def means(X):\n    return X.mean(0) * ONE\n"
ENDLESS = "\nwhile True: pass\n"

# Each is right without the endless loop that follows it.
PLAIN_CHANGES = {
    "filled": f"L = []\nfor k in range(2): L.append(k)\nONE = L[1]\n{USES}",
    "output_argument": f"ONE = np.array(0.9)\nnp.round(ONE, 0, ONE)\n{USES}",
    "item": f"D = {{}}\nD['k'] = 1\n{USES.replace('ONE', 'D.get(chr(107))')}",
    "by_a_helper": f"ONE = 0\ndef prepare():\n    global ONE\n    ONE = 1\nprepare()\n{USES}",
    "guard_sets_a_value": f"ONE = 0.5\n{USES}if __name__ == '__main__':\n    ONE = 1",
    "patched_class": f"class C: k = 0\nC.k = 1\n{USES.replace('ONE', 'C().k')}",
    "patched_library": f"def patch(): np.one = 1\npatch()\n{USES.replace('ONE', 'np.one')}",
    "part_of_a_library": "import decimal\ndef setup():\n    context = decimal.getcontext()\n    context.prec = 1\n"
    f"setup()\n{USES.replace('ONE', 'float(decimal.Decimal(11) / 10)')}",
    "kept_setting": f"old = np.seterr(over='raise')\n{USES.replace('ONE', '(np.geterr()[KEY] != WARN)')}"
    "KEY, WARN = 'over', 'warn'",
    "own_result": "def means(X): return X.mean(0)\nmeans=means (np.eye(2))",
    "absent_in_try": f"try:\n    import seabourne\n    ONE = 1\nexcept ImportError:\n    print('install it')\n{USES}",
    "absent_in_with": "import warnings\nwith warnings.catch_warnings():\n    import seabourne.objects as so\n"
    f"    so.theme()\n    ONE = 1\n{USES}",
    "absent_in_if": f"if True:\n    from seabourne import style\n    with style('a'):\n        ONE = 1\n{USES}",
    "absent_with_a_fallback": f"try:\n    import tpu\n    ONE = 2\nexcept ImportError:\n    ONE = 1\n{USES}",
}
HIDDEN_CHANGES = {
    "through_an_alias": f"ONE = np.zeros(1)\nview = ONE[:]\nview += 1\n{USES}",
    "through_a_parameter": f"ONE = np.zeros(1)\ndef fill(a, b): a += b\nk = 1\nfill(ONE, k)\n{USES}",
    "attribute_of_a_function": f"{USES.replace('ONE', 'means.one')}for each in [means]: each.one = 1",
    "by_exec": f"exec('ON' + 'E = 1')\n{USES}",
    "factory": "def means(axis): return lambda X: X.mean(axis)\nmeans = means(0)",
    "before_and_after_hangs": f"ONE = np.zeros(1)\n{ENDLESS * 4}done = np.add(ONE, 1, out=ONE)\n{USES}",
}
NAMESAKES = {
    f"own_{name}.zip": archive(
        {
            "hw.py": f"import {name}\nfrom {name} import ONE\n{REST}{USES.replace('ONE', f'ONE * {name}.ONE')}",
            f"{name}.py": "import numpy.random\nONE = 1",
        }
    )
    for name in ("random", "signal", "grader", "statistics")
}
NAMESAKES["unrelated_namesake.zip"] = archive(
    {
        "hw.py": f"import random\nONE = random.choice([1])\n{REST}{USES}",
        "random.py": "import random\nx = random.random()",
    }
)
NOISY = notebook(IMPORTS, "data = np.load('gone')", "def (:", "ONE = 1\nONE = float(input())", USES, *OTHERS)


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("later")
    files = {f"{name}.py": changed(code + ENDLESS) for name, code in PLAIN_CHANGES.items()}
    files |= {f"{name}.py": changed(code) for name, code in HIDDEN_CHANGES.items()}
    files |= NAMESAKES | {"noisy.ipynb": NOISY}
    files["over_budget.py"] = changed(f"ONE = np.zeros(1)\n{USES}" + "x = sum(iter(int, 1))\n" * 9)
    course = {"problems/basics.py": SET.read_text().replace("loading=2", "loading=0.3")}
    course["reference/basics.py"] = (SET.parents[1] / "reference/basics.py").read_text()
    return grade(write(folder, course) / "problems/basics.py", write(folder / "class", files), folder / "out")


@pytest.mark.parametrize("name", [*PLAIN_CHANGES, *HIDDEN_CHANGES, *(path[:-4] for path in NAMESAKES)])
def test_right_work_earns_full_marks(rows, name):
    assert scores(rows[name]) == FULL, rows[name]


@pytest.mark.parametrize("name", PLAIN_CHANGES)
def test_a_plain_change_is_made_without_any_experiment(rows, name):
    assert any(note.startswith("Skipped") for note in rows[name]["notes"]), rows[name]["notes"]


def test_the_later_runs_are_given_up_at_their_budget(rows):
    assert scores(rows["over_budget"]) == FULL | {"means": 0}
    assert "over the limit of 0.9 s" in rows["over_budget"]["notes"][-1]


def test_full_marks_come_with_no_note_on_errors_that_do_not_matter(rows):
    assert scores(rows["noisy"]) == FULL
    assert [note.split()[0] for note in rows["noisy"]["notes"]] == ["Skipped"]


EXPERIMENTS = """
import matplotlib.pyplot as plt
np.random.seed(0)
X = np.random.randn(9, 2)
def main():
    np.random.seed(1)
    np.set_printoptions(2)
    for i in range(10**9):
        w = means(X)
        w[0] = i
        plt.plot(w)
    plt.savefig('w')
main()
for i in range(10**9): means(X)
if __name__ == '__main__':
    main()
"""


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "means = ...",
        "means = 'A written answer.'",
        "def means(X): raise NotImplementedError",
        "def means(X): return X.mean(1)",
        "def means(X): return undefined",
        "EPS = np.finfo(float).eps\ndef means(X): return X + EPS",
        "def means(X) return 1",
        "EPS = 1e-3 * np.pi\ndef total(X): return X.sum(0)\ndef means(X): return total(X) + EPS",
        "class M:\n    rate = 1\n    def __call__(self, X): self.w = X\nmeans = lambda X: M()(X)",
        "try:\n    import scipy\nexcept ImportError:\n    pass\ndef means(X): return scipy.mean(X)",
    ],
)
def test_there_is_no_later_run_where_it_cannot_help(answer):
    program = plan({"hw.py": f"{IMPORTS}\n{answer}\n{EXPERIMENTS}".encode()}, {"means": None}, "hw")
    assert "main()" not in program.text
    assert list(program.wider(["means"], immutable=["EPS"])) == []


VALUE_SET = '''
    from grader import Vector, value

    @value(points=1)
    def answer() -> Vector:
        """The vector (1, 2)."""
'''
SPOILT = {
    "item": "answer = [1, 2]\nanswer[0] = 5",
    "method": "answer = [1, 2]\nlast = answer.pop()",
    "alias": "w = [1, 2]\nanswer = w\nw.reverse()",
    "source": "w = np.array([1.0, 2])\ndef scale(a, k): a *= k\nscale(w, 3)\nanswer = w.copy()",
    "library": "w = np.array([1.0, 2])\nv = np.multiply(w, 2, out=w)\nanswer = w + 0",
    "helper": "answer = (1, 2)\ndef main():\n    global answer\n    answer = (0, 0)\nmain()",
    "draw": "np.random.seed(0)\nnp.random.rand()\nanswer = [1, 2 + (np.random.rand() > 0.6)]",
}
MISTAKEN = "w = np.ones(2)\nanswer = w * 3\nprint(answer, w)" + ENDLESS
MENDED = {
    "appended": "answer = [1]\nanswer.append(2)" + ENDLESS,
    "before_an_experiment": "w = np.arange(1, 3)\nanswer = w * 1\nwhile True: w = w + answer",
}


def test_a_skipped_statement_makes_no_wrong_value_right(tmp_path):
    write(tmp_path, {"problems/hw.py": VALUE_SET, "reference/hw.py": "answer = [1, 2]"})
    files = {
        f"{name}.py": f"import numpy as np\n{code}" for name, code in (SPOILT | MENDED | {"mistaken": MISTAKEN}).items()
    }
    rows = grade(tmp_path / "problems/hw.py", write(tmp_path / "class", files), tmp_path / "out")
    assert rows.pop("mistaken")["notes"][0].startswith("Skipped")
    assert {name: row["score"] for name, row in rows.items()} == dict.fromkeys(SPOILT, 0) | dict.fromkeys(MENDED, 1)
    assert all(rows[name]["notes"][0].startswith("Skipped 1") for name in MENDED)


def saved(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_check_agrees_with_grade_on_what_lies_beside_a_file(tmp_path):
    cells = [
        "import pickle\nfrom random import half\nfrom steps import two",
        "def same(x): return x",
        "epoch = 9\nunit = pickle.load(open('unit.pkl', 'rb'))(np.load(f'runs/unit_{epoch}.npy'))",
        "ONE = half * two * unit",
    ]
    files = {
        "hw.ipynb": notebook(IMPORTS, *cells, USES, *OTHERS),
        "steps.ipynb": notebook("two = 2"),
        "random.py": "half = 0.5",
        "runs/unit_9.npy": saved(1.0),
        "unit.pkl": pickle.GLOBAL + b"__main__\nsame\n" + pickle.STOP,
    }
    folder = write(tmp_path / "class/ada", files)
    assert scores(check(SET, folder / "hw.ipynb")) == scores(grade(SET, folder.parent, tmp_path / "out")["ada"]) == FULL


@pytest.mark.slow
def test_a_library_call_that_changes_a_network_counts(tmp_path):
    code = (
        "import torch\nfrom torch.nn.utils import prune\nnet = torch.nn.Linear(4, 1)\n"
        "prune.l1_unstructured(net, 'weight', amount=0.5)\nanswer = [1, int((net.weight == 0).sum())]"
    )
    write(tmp_path, {"problems/hw.py": VALUE_SET, "reference/hw.py": "answer = [1, 2]", "ada.py": code + ENDLESS})
    assert check(tmp_path / "problems/hw.py", tmp_path / "ada.py")["score"] == 1


@pytest.mark.slow
def test_a_report_plots_the_run_that_earned_the_marks(tmp_path):
    ridge = "def ridge(X, y, lam): return L[0] * np.linalg.solve(X.T @ X + len(y) * lam * np.eye(X.shape[1]), X.T @ y)"
    write(tmp_path, {"a/hw.py": f"import numpy as np\nL = [1]\n{ridge}"})
    write(tmp_path, {"b/hw.py": f"import numpy as np\nL = []\nL.append(1)\n{ridge}"})
    for name in "ab":
        grader("check", "ridge", "hw.py", "--report", "report.html", cwd=tmp_path / name)
    plots = [re.findall(r"base64,[^\"]+", (tmp_path / name / "report.html").read_text()) for name in "ab"]
    assert plots[0] == plots[1] != []


PROJECT = {
    "problems/hw.py": '''
        from grader import Settings, problem

        settings = Settings(files=["utils.py"])

        @problem(points=1, inputs=lambda rng, size: dict(x=rng.normal()), file="work.py")
        def double(x: float) -> float:
            """2 x."""

        @problem(points=1, inputs=lambda rng, size: dict(x=rng.normal()), file="work.py")
        def halve(x: float) -> float:
            """x / 2."""
    ''',
    "problems/utils.py": "TWO = 2\n",
    "reference/hw.py": "def double(x): return 2 * x\ndef halve(x): return x / 2",
}
DOUBLE = "from utils import *\ndef double(x): return TWO * x"
PROJECTS = {
    "damaged_notebook": {"work.py": DOUBLE, "old/scratch.ipynb": "<<<<<<< a\n{}\n=======\n>>>>>>> b\n"},
    "older_copy": {"code/work.py": DOUBLE, "code/old/work.py": "def double(x): return 0", "README.md": ""},
    "damaged_copy": {"work.py": DOUBLE, "old/work.py": "version https://git-lfs"},
    "same_helper": {"work.py": DOUBLE, "utils.py": b"TWO = 2\r\n"},
    "edited_helper": {"work.py": DOUBLE, "utils.py": "TWO = 2\nTHREE = 3"},
    "damaged_work": {"work.py": "version https://git-lfs", "notes.py": "x = 1"},
}


def test_a_project_is_read_by_the_file_that_its_problems_name(tmp_path):
    write(tmp_path, PROJECT)
    for name, files in PROJECTS.items():
        write(tmp_path / "class" / name, files)
    rows = grade(tmp_path / "problems/hw.py", tmp_path / "class", tmp_path / "out")
    assert {name: row["score"] for name, row in rows.items()} == dict.fromkeys(PROJECTS, 1) | {"damaged_work": None}
    assert "utils.py was replaced" in rows["edited_helper"]["notes"][0]
    assert rows["same_helper"]["notes"] == []
    checked = check(tmp_path / "problems/hw.py", tmp_path / "class/edited_helper/work.py")
    assert checked["notes"] == rows["edited_helper"]["notes"]
