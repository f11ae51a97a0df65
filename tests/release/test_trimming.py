"""What is left of a lender does as the whole did and holds nothing more, or the release is refused."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from support import write

from grader.base.errors import GraderError
from grader.release.contents import needed_contents, public_files
from grader.release.handout import handout
from grader.sets.loading import load
from grader.sets.modules import declared

OPENING = """
import numpy as np
from grader import exercise, problem
def numbers(rng, size): return dict(x=rng.uniform(1, 9))
"""
PROBLEMS = """
@problem(points=1, inputs=numbers)
def other(x: float) -> float:
    "WITHHELD"

@problem(points=1, inputs=numbers, builds_on=[other])
def twin(x: float) -> float:
    "Return the twin."

@twin.check(points=1)
def shows():
    return SEEN
"""
HELPERS = {
    "problems/_tools.py": "from ._base import *\nT = [1]\ndef show(): return T\ndef put(v):\n global T\n T = v",
    "problems/_base.py": "DEEP = 7\nWITHHELD = 8",
    "problems/_more.py": "from ._tools import T\nT.append(3)",
}


def course(folder, before="", seen="1", after=""):
    """Write a bank with some code before and after its problems, and a set that borrows the one that shows `seen`."""
    files = HELPERS | {
        "problems/bank.py": f"{OPENING}{before}\n{PROBLEMS.replace('SEEN', seen)}\n{after}\n",
        "reference/bank.py": "def twin(x): return 2 * x\ndef other(x): return x",
        "problems/week.py": "from grader import borrow\ntwin = borrow('bank.py', 'twin')",
    }
    return write(folder / "course", files) / "problems/week.py"


def trimmed(week):
    """Return the borrowed problem as the trimmed files define it, having seen that they hold nothing withheld."""
    contents = needed_contents(load(week), public_files(week).values())
    assert [file.name for file, content in contents.items() if b"withheld" in content.lower()] == []
    copy = write(week.parents[2] / "copy/problems", {file.name: content for file, content in contents.items()})
    return declared(copy / "week.py")["twin"]


@pytest.mark.parametrize(
    ("before", "seen", "value"),
    [
        ("B = 1\nA = (B := 3) + 1", "B", 3),
        ("def setup():\n global T\n T = 5\nok = setup()", "T", 5),
        ("T = [1, 2]\nlast = T.pop()", "T", [1]),
        ("R = np.random.default_rng(0)\nA = R.random()\nB = R.random()", "B", pytest.approx(0.2697867)),
        ("S = 0\nnp.random.seed(S)\nA = np.random.rand()\nB = np.random.rand()", "B", pytest.approx(0.7151894)),
        ("class B:\n all = []\n def __init_subclass__(c): B.all.append(1)\nclass A(B): pass", "B.all", [1]),
        ("T = {}\ndef add(f): T[f.__name__] = f\n@add\ndef a(): pass", "list(T)", ["a"]),
        ("T = {1: lambda: 1}\nU = T\nU[1] = lambda: 2", "T[1]()", 2),
        ("from . import _tools\nfrom ._tools import T\nT.append(2)", "_tools.show()", [1, 2]),
        ("from ._tools import put, show\nput(4)", "show()", 4),
        ("from ._tools import T\nfrom . import _more", "T", [1, 3]),
        ("from ._tools import *", "DEEP", 7),
        ("try:\n from ._tools import *\nexcept ImportError:\n DEEP = 0", "DEEP", 7),
        ("def late():\n from . import _base\n return _base.DEEP", "late()", 7),
        ("R = np.random.default_rng()", "R.random() < 1", True),
        ("T, U = [], []\nfor i in (1, 2): U.append('WITHHELD')\nfor i in (1, 2): T.append(i)", "T", [1, 2]),
        ("N = 3\nU = []\nfor k in range(N): U.append('WITHHELD')", "N", 3),
        ("N = 2\nA = [N for _ in 'a']\nN = 'WITHHELD'", "A", [2]),
        ("N = 1\ndef withheld(x): return x\nassert withheld(N)\nnp.testing.assert_equal(withheld(N), 1)", "N", 1),
    ],
)
def test_a_check_sees_what_it_does_in_the_course(before, seen, value, tmp_path):
    assert trimmed(course(tmp_path, before, seen)).checks[1].function() == value


@pytest.mark.parametrize(
    ("after", "added"),
    [
        ("for p in (twin, other):\n @p.check(points=1)\n def more(got): pass", ["more"]),
        ("@other.check(points=1, inputs=twin.suite.inputs)\ndef withheld(got): pass", []),
        ("part = exercise('Title', 'WITHHELD', parts=[other])", []),
        ("def numbers(rng, size): return 'WITHHELD'", []),
    ],
)
def test_later_code_is_kept_if_it_changes_the_borrowed_problem(after, added, tmp_path):
    assert [check.name for check in trimmed(course(tmp_path, after=after)).checks] == ["values", "shows", *added]


@pytest.mark.parametrize(
    "before",
    [
        "def third(x: float):\n 'WITHHELD'\nthird = problem(points=1, inputs=numbers)(third)",
        "if True:\n @problem(points=1, inputs=numbers)\n def third(x: float):\n  'WITHHELD'",
    ],
)
def test_a_problem_that_is_only_referred_to_keeps_its_name_however_it_was_declared(before, tmp_path):
    assert trimmed(course(tmp_path, before, "third.name")).checks[1].function() == "third"


@pytest.mark.parametrize(
    ("before", "seen", "message"),
    [
        ("A = 1", "globals().get('A')", r"calls globals\(\)"),
        ("from . import _tools", "getattr(_tools, 'T', 0)", "uses the module _tools as a whole"),
        ("", "other.tolerance", "reads other.tolerance"),
        (
            (
                "R = np.random.default_rng(0)\n@problem(points=1, examples=[dict(x=R.random())])\n"
                "def third(x: float):\n 'WITHHELD'\nB = R.random()"
            ),
            "B",
            "bank.py:9: B would differ in a handout",
        ),
    ],
)
def test_a_release_is_refused_if_what_is_left_might_check_differently(before, seen, message, tmp_path):
    with pytest.raises(GraderError, match=message):
        trimmed(course(tmp_path, before, seen))


def test_students_need_no_library_that_only_another_problem_uses(tmp_path):
    files = handout(load(course(tmp_path, "import pytest\nU = pytest.approx(1)", "True")))
    [wheel] = (content for name, content in files.items() if name.endswith(".whl"))
    with ZipFile(BytesIO(wheel)) as archive:
        [metadata] = (archive.read(name) for name in archive.namelist() if name.endswith("/METADATA"))
    assert b"numpy" in metadata and b"pytest" not in metadata
