"""The slips that authors make, and what a borrowed problem brings. These run in this process, to be quick."""

import zipfile
from typing import Literal

import numpy as np
import pytest
from support import write

import grader
from grader.base.errors import Failure, GraderError
from grader.checks import close, converges
from grader.release.folder import write_handout
from grader.release.handout import handout
from grader.sets.loading import load
from grader.sets.locate import open_assignment
from grader.values.forms import conform
from grader.verify.problem import verify_problem

PUBLIC = '''"""Doubling."""
from pathlib import Path
import numpy as np
from grader import Limits, Settings, borrow, problem, value

@problem(points=1, inputs=lambda rng, size: dict(x=rng.uniform(1, 2)))
def double(x: float) -> float:
    """2 x."""
'''
REFERENCE = "from grader import alternative, mistake\n\ndef double(x):\n    return 2 * x\n"
MISTAKE = "@mistake(double)\ndef {}(x):\n    'Hm?'\n    return x\n"
VALUE = "@value(points=1)\ndef gap() -> float:\n    'It.'\n"


def course(root, public=PUBLIC, reference=REFERENCE, **files):
    return write(root, {"problems/hw.py": public, "reference/hw.py": reference, **files}) / "problems/hw.py"


def option(text):
    return PUBLIC.replace("points=1", f"points=1, {text}")


def installed(path):
    """The folder of a handout's wheel, unpacked."""
    out = path.parents[1] / "handout"
    write_handout(open_assignment(path), out)
    zipfile.ZipFile(next(out.glob("*.whl"))).extractall(out / "site")
    return out / "site"


@pytest.mark.parametrize(
    ("public", "reference", "advice"),
    [
        (PUBLIC.replace("2 x.", r"$\frac42 x$"), REFERENCE, 'start it with r"""'),
        (PUBLIC.replace("Doubling.", r"$2\beta$"), REFERENCE, 'start it with r"""'),
        (PUBLIC.replace("(x: float)", "(*, x: float)"), REFERENCE, "by position"),
        (PUBLIC + "@double.check(points=1)\ndef double(got): pass", REFERENCE, "second definition named double"),
        (PUBLIC, REFERENCE + MISTAKE.format("double"), "second definition named double"),
        (PUBLIC, REFERENCE + MISTAKE.format("wrong") * 2, "second definition named wrong"),
        (PUBLIC, REFERENCE + "@alternative\ndef adds(x): return x + x", "name the problem"),
        (PUBLIC + VALUE, REFERENCE + "gap = 0.5\n@alternative(gap)\ndef other(): return 1 / 2", 'as "NAME"'),
        (option("forbid=['scikit-learn']"), REFERENCE, "as Python imports them"),
        (option("up_to='signs'"), REFERENCE, "'row signs'"),
        (option("file='../out.py'"), REFERENCE, "relative path"),
        (PUBLIC + "settings = Settings(requires='scipy')", REFERENCE, "list of names"),
        (PUBLIC + "SETTINGS = Settings()", REFERENCE, "settings = Settings"),
        (PUBLIC + "settings = {}", REFERENCE, "settings = Settings"),
        (PUBLIC + "old = borrow('week0', 'half')", REFERENCE, '"week0.py"'),
        (PUBLIC + "ridge = borrow('ridge', 'ridge', points=-1)", REFERENCE, "no points"),
    ],
)
def test_a_slip_is_refused_with_its_file(tmp_path, public, reference, advice):
    with pytest.raises(GraderError, match=r"\.py:") as error:
        load(course(tmp_path, public, reference))
    assert advice in str(error.value)


def test_verify_says_what_is_forbidden_in_vain_and_which_plot_fails(tmp_path):
    public = option("forbid=['np.linalg.pinv', 'pinv', 'numpy.exp']") + "@double.plot\ndef line(ax, got): ax.plt(got)"
    proof = verify_problem(str(course(tmp_path, public)), "double", 1, thorough=True)
    assert [warning.split()[3] for warning in proof.warnings] == ["pinv,", "numpy.exp,"]
    [complaint] = proof.complaints()
    assert "the plot line fails" in complaint and "hw.py:10" in complaint


def test_verify_calls_no_steady_fault_flaky(tmp_path):
    public = option("forbid=['np.sum']").replace("rng.uniform(1, 2)", "1.0")
    path = course(tmp_path, public, "import numpy\ndef double(x): return numpy.sum([x, x])")
    complaints = "\n".join(verify_problem(str(path), "double", 4, thorough=False).complaints())
    assert "numpy.sum" in complaints and "a constant answer" in complaints and "flaky" not in complaints


@pytest.mark.parametrize("reading", ["TABLE = {}", "@double.check(points=1)\ndef near(got): assert got > {}"])
def test_a_release_that_lacks_a_data_file_is_refused(tmp_path, reading):
    public = PUBLIC + reading.format("np.loadtxt(Path(__file__).with_name('table.txt'))")
    assignment = open_assignment(course(tmp_path, public, **{"problems/table.txt": "1"}))
    with pytest.raises(GraderError, match="table.txt.*Settings"):
        write_handout(assignment, tmp_path / "out")
    assert assignment.staff_copy()["problems/table.txt"] == b"1"
    assert not (tmp_path / "out").exists()


def test_a_handout_installs_what_its_set_requires_or_imports(tmp_path):
    site = installed(course(tmp_path, PUBLIC + "import yaml\nsettings = Settings(requires=['pandas'])"))
    [metadata] = site.glob("*.dist-info/METADATA")
    assert {"Requires-Dist: pandas", "Requires-Dist: PyYAML"} <= set(metadata.read_text().splitlines())


def test_a_public_check_does_not_put_a_value_into_the_handout(tmp_path):
    public = PUBLIC + VALUE + "@gap.check(points=1)\ndef roughly(got, expected): assert abs(got - expected) < 1"
    [recording] = installed(course(tmp_path, public, REFERENCE + "gap = 1234.5678")).rglob("hw.bin")
    assert np.array(1234.5678, ">f8").tobytes() not in recording.read_bytes()


def test_a_starter_keeps_defaults_and_every_kind_of_method(tmp_path):
    box = '''
@problem(examples=[{}])
class Box:
    """A box."""
    def __init__(self): ...
    def fit(self, most=np.inf, how=np.tanh, steps=(1, "a")): ...
    @property
    def size(self): ...
@Box.check(points=1)
def exists(got): pass
'''
    names = {}
    exec(handout(load(course(tmp_path, PUBLIC + box, REFERENCE + "class Box: pass")))["hw.py"], names)
    assert names["Box"].fit.__defaults__ == (np.inf, None, (1, "a"))
    assert isinstance(names["Box"].size, property)


def test_a_statement_lists_the_choices_that_it_does_not_mention(tmp_path):
    choice = "from typing import Literal\n" + VALUE.replace("float", "Literal['low', 'high']")
    starter = handout(load(course(tmp_path, PUBLIC + choice, REFERENCE + "gap = 'low'")))["hw.py"]
    assert b"one of `'low'`, `'high'`" in starter


def test_a_borrowed_problem_brings_its_limits_and_needs_no_answer_that_was_left_behind(tmp_path, capsys):
    lender = """
settings = Settings(limits=Limits(seconds=60))
@problem(inputs=lambda rng, size: dict(x=rng.uniform(1, 2)))
def above(x: float) -> float:
    "More than x."
@above.check(points=1)
def is_above(got, x, double):
    assert double(got) > 2 * x
"""
    files = {"problems/old.py": PUBLIC + lender, "reference/old.py": REFERENCE + "def above(x): return x + 1"}
    path = course(tmp_path, "from grader import borrow\nabove = borrow('old.py', 'above')", **files)
    assert load(path).settings.limits.seconds == 60
    [public] = installed(path).glob("*/problems/hw.py")
    exec(f"def above(x): return x + 2\ngrader.check({str(public)!r})", {"grader": grader})
    assert "Score: 1 point not yet judged" in capsys.readouterr().out


def test_a_broken_file_costs_a_live_check_only_its_own_problem(tmp_path, monkeypatch, capsys):
    path = course(tmp_path, option("file='pkg/mine.py'") + VALUE, REFERENCE + "gap = 0.5")
    monkeypatch.chdir(write(tmp_path, {"pkg/mine.py": "def double(x) return 2 * x"}))
    exec(f"gap = 0.5\ngrader.check({str(path)!r})", {"grader": grader})
    shown = capsys.readouterr().out
    assert "Score: 1/2" in shown and "pkg/mine.py could not be run: SyntaxError" in shown


def test_the_items_of_a_list_may_come_in_any_order_but_stay_whole():
    edges = [(0, 1), (2, 3), (2, 3)]
    close([[2, 3], (0, 1), (2, 3)], edges, up_to="order")
    close(["b", "a"], ["a", "b"], up_to="order")
    for got, expected in [([(0, 1), (0, 1), (2, 3)], edges), ([np.array([2.0, 1])], [np.array([1.0, 2])])]:
        with pytest.raises(Failure):
            close(got, expected, up_to="order")


def test_no_error_is_fast_enough_and_an_infinite_one_is_not():
    converges([1, 2, 4], [0, 0, 0], power=1)
    with pytest.raises(Failure):
        converges([1, 2, 4], [np.inf, 1, 1], power=1)


def test_a_right_number_has_its_form_whatever_its_type_or_size():
    assert conform(np.sign(-2.5), Literal[-1, 1]) == -1
    assert conform(10**400, int) == 10**400
    with pytest.raises(Failure):
        conform(0.5, Literal[-1, 1])
