"""Wrong calls, broken sets, `list` and `verify`."""

import json
import sys

import pytest
from support import grader, write

PUBLIC = '''
from grader import problem

@problem(points=1, inputs=lambda rng, size: dict(x=rng.uniform(1, 2)))
def double(x: float) -> float:
    """2 x."""
'''
REFERENCE = "from grader import alternative, mistake\n\ndef double(x):\n    return 2 * x\n"


def course(folder, public=PUBLIC, reference=REFERENCE):
    return write(folder, {"problems/hw.py": public, "reference/hw.py": reference}) / "problems/hw.py"


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("check rigde ada.py", "Did you mean ridge?"),
        ("check ridge nowhere.py", "no file nowhere.py"),
        ("check", "grader check [SET] FILE"),
        ("check ada.py", "name one of"),
        ("check problems/none.py ada.py", "grader list"),
        ("check ridge ada.py --jsno", "--json"),
        ("grade ridge nowhere --out out", "nowhere"),
        ("grade ridge .", "--out"),
        ("grade ridge . --out out --jobs 0", "--jobs"),
        ("grade rigde . --out out", "Did you mean ridge?"),
        ("verify ridge --only nothing", "grader list ridge"),
        ("list nothing", "grader list"),
        ("mark", "grader --help"),
    ],
)
def test_a_wrong_call_gets_one_line_that_says_what_to_do(tmp_path, call, advice):
    done = grader(*call.split(), cwd=write(tmp_path, {"ada.py": "x = 1"}))
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert advice in done.stderr


@pytest.mark.parametrize(
    ("public", "reference", "place", "cause"),
    [
        (PUBLIC + "oops", REFERENCE, "problems/hw.py:7", "NameError"),
        (PUBLIC.replace("points=", "pionts="), REFERENCE, "problems/hw.py:4", "pionts"),
        (PUBLIC, REFERENCE + "def (", "reference/hw.py:5", "SyntaxError"),
        (PUBLIC, REFERENCE.replace("(x)", "(x, y)"), "reference/hw.py:3", "takes (x, y)"),
        (PUBLIC, REFERENCE.replace("double", "triple"), "problems/hw.py:4", "no solution"),
        (PUBLIC, REFERENCE + "@mistake(double)\ndef m(x): pass", "reference/hw.py:5", "needs a docstring"),
        (PUBLIC, REFERENCE + "@alternative('dbl')\ndef m(x): pass", "reference/hw.py:5", "no problem named dbl"),
        (PUBLIC + PUBLIC, REFERENCE, "problems/hw.py:10", "second definition"),
    ],
)
def test_a_broken_set_is_reported_with_its_file_and_line(tmp_path, public, reference, place, cause):
    done = grader("list", course(tmp_path, public, reference))
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    file, line = place.split(":")  # Python 3.10 blames a decorator's error on the `def` below it
    assert any(f"{file}:{int(line) + below}:" in done.stderr for below in {0, sys.version_info < (3, 11)})
    assert cause in done.stderr


def test_a_missing_library_is_found_before_grading_starts(tmp_path):
    path = course(tmp_path, PUBLIC + "from grader import Settings\nsettings = Settings(requires=['no_such_library'])")
    done = grader("grade", path, write(tmp_path, {"class/ada.py": "x = 1"}) / "class", "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "needs no_such_library" in done.stderr


def plugin(folder, name, source):
    info = f"{name}-1.dist-info"
    files = {
        f"{info}/METADATA": f"Name: {name}\nVersion: 1\n",
        f"{info}/entry_points.txt": f"[grader.sets]\n{name} = {name}\n",
        f"{name}.py": f"from grader import hookimpl\n{source}\n",
    }
    write(folder, files)


def test_broken_plugins_are_named_and_take_no_other_set_down(tmp_path):
    write(tmp_path, {"problems/margin.py": PUBLIC})
    plugin(tmp_path, "crashes", "1 / 0")
    plugin(tmp_path, "misspelt", "@hookimpl\ndef grader_set(): return []")
    plugin(tmp_path, "misdeclared", "@hookimpl\ndef grader_sets(course): return []")
    plugin(tmp_path, "clashes", f"@hookimpl\ndef grader_sets(): return [{str(tmp_path / 'problems/margin.py')!r}]")
    plugin(tmp_path, "works", f"@hookimpl\ndef grader_sets(): return [{str(course(tmp_path))!r}]")
    installed = {"PYTHONPATH": str(tmp_path)}
    done = grader("list", env=installed)
    assert {"ridge", "hw"} <= set(done.stdout.split())
    for told in ("crashes.py:2: Zero", "misspelt.py:2: there is no hook", "misdeclared.py:2", "clashes.py:2"):
        assert told in done.stderr
    assert "double(x)" in grader("list", "hw", env=installed).stdout
    assert "Two sets are named margin" in grader("list", "margin", env=installed).stderr


@pytest.mark.parametrize(
    ("addition", "complaint"),
    [
        ("@alternative(double)\ndef off(x): return 3 * x", "off fails values on 8 of 8"),
        ("@alternative(double)\ndef shaky(x): return 2 * x + (x > 1.95)", "flaky: shaky fails values"),
        ("@mistake(double)\ndef harmless(x):\n    'Hm?'\n    return x + x", "harmless earns full marks"),
    ],
)
def test_verify_fails_when_a_variant_does_not_do_as_it_must(tmp_path, addition, complaint):
    done = grader("verify", course(tmp_path, reference=REFERENCE + addition), "--seeds", 8)
    assert done.returncode == 1
    assert complaint in done.stdout


@pytest.mark.parametrize("command", ["verify --seeds 1 --no-mutants", "list"])
def test_a_table_never_cuts_a_name(tmp_path, command):
    name = "twice_the_number_that_is_given_as_the_only_argument"
    path = course(tmp_path, PUBLIC.replace("double", name), REFERENCE.replace("double", name))
    assert name in grader(*command.split(), path, env={"COLUMNS": "40"}).stdout


def test_verify_fails_when_a_constant_earns_marks(tmp_path):
    done = grader("verify", course(tmp_path, PUBLIC.replace("rng.uniform(1, 2)", "1.0")), "--seeds", 1)
    assert "a constant answer earns full marks" in done.stdout


def test_verify_lists_the_mutants_that_survive_and_outlasts_those_that_hang(tmp_path):
    reference = "def double(x):\n    while x > 9:\n        pass\n    return 2 * x if x > 0 else x - 5\n"
    done = grader("verify", course(tmp_path, reference=reference), "--seeds", 1, "--json")
    proof = json.loads(done.stdout)
    assert {each["change"] for each in proof["survivors"]} == {"9  ->  10", "0  ->  1", "x - 5  ->  x + 5", "5  ->  6"}
    assert proof["mutants"] == 8
    assert 0 < proof["tolerance"]["values"] < 0.01
