"""`grader grade` run again, interrupted, and beside files that are not its own."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from classroom.desk import (
    COURSE,
    DAMAGED_NOTEBOOK,
    FOUR,
    HALF,
    HW1,
    HW2,
    SIX,
    TEN,
    ZERO,
    grades,
    pack,
    refusal,
    say,
    table,
    under,
)
from support import grader, write

MEMORISED = (
    HALF
    + """
calls = []
def double(x):
    calls.append(x)
    if len(calls) > 2:
        print("leaked", x)
        return 0.0
    return 2 * x
"""
)
CLASS = {"ada.py": TEN, "ben/hw1.py": SIX, "cy.py": MEMORISED, "dee.ipynb": DAMAGED_NOTEBOOK, "eli.py": TEN}
SCORES = {"ada": "10", "ben": "6", "cy": "4", "dee": "", "eli": "10"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("regrade")
    say("grade", HW1, write(folder / "class", CLASS), "--out", folder / "out")
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "copy")


def again(folder, *options, set=HW1, run=say):
    return run("grade", set, folder / "class", "--out", folder / "out", *options)


def test_an_unchanged_class_is_not_graded_and_numpy_is_not_loaded(folder):
    published = [folder / "out/grades.csv", *(folder / "out/feedback").iterdir()]
    before = [path.stat().st_mtime_ns for path in published]
    done = grader("grade", HW1, folder / "class", "--out", folder / "out", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "nothing new to grade" in done.stdout and "moved" not in done.stdout
    assert "sqlite3" in done.stderr and "numpy" not in done.stderr
    assert grades(folder / "out") == SCORES
    assert [path.stat().st_mtime_ns for path in published] == before


def test_only_what_is_new_is_graded(folder):
    write(folder / "class", {"ben/hw1.py": FOUR, "fay.py": ZERO})
    (folder / "class/eli.py").unlink()
    printed = again(folder)
    assert "2 submissions graded now" in printed
    assert under("Raw scores that moved", printed) == ["ben"] and "6 -> 4" in printed
    assert "kept from an earlier one: eli" in printed
    assert grades(folder / "out") == SCORES | {"ben": "4", "fay": "0"}

    say("adjust", folder / "out", "forget", "eli")
    assert "eli" not in grades(folder / "out") and not (folder / "out/feedback/eli.txt").exists()


def test_a_changed_set_regrades_everyone_and_a_broken_one_nobody(folder):
    changed = shutil.copytree(COURSE, folder / "course") / "problems/hw1.py"
    text = changed.read_text()
    changed.write_text(text + "oops(")
    assert "SyntaxError" in again(folder, set=changed, run=refusal)
    assert "holds grades for hw1" in again(folder, set=HW2, run=refusal)
    assert "nothing new to grade" in again(folder)

    changed.write_text(text.replace("points=6", "points=8"))
    assert under("Raw scores that moved", again(folder, set=changed)) == ["ada", "ben", "eli"]
    assert grades(folder / "out") == SCORES | {"ada": "12", "ben": "8", "eli": "12"}


def test_explain_shows_the_secret_case_that_feedback_hides(folder):
    shutil.rmtree(folder / "class")
    feedback = (folder / "out/feedback/cy.txt").read_text("utf-8")
    assert "x =" not in feedback and "leaked" not in feedback
    printed = say("explain", folder / "out", "CY")
    assert "The smallest failing case is secret case" in printed and "x =" in printed
    assert "raw score 4, final score 4" in printed

    say("explain", folder / "out", "ben", "--save", folder / "ben")
    assert (folder / "ben/hw1.py").read_text() == SIX
    assert "exists" in refusal("explain", folder / "out", "ada", "--save", folder / "ben")
    assert "Did you mean 'ada'?" in refusal("explain", folder / "out", "adda")


def test_two_tas_share_a_secret(folder):
    def case(out):
        return [line for line in say("explain", out, "cy").splitlines() if "x =" in line]

    ours, theirs = folder / "out", folder / "theirs"
    assert (ours / "secret.txt").stat().st_mode & 0o077 == 0 == (ours / "gradebook.sqlite").stat().st_mode & 0o077
    mailed = write(folder, {"mailed.txt": b"\xef\xbb\xbf " + (ours / "secret.txt").read_bytes().strip() + b"\r\n\r\n"})
    command = ("grade", HW1, folder / "class/cy.py", "--out", theirs)
    say(*command)
    assert case(theirs) != (shared := case(ours))
    assert "another secret" in refusal(*command, "--secret-file", mailed / "mailed.txt")
    say(*command, "--secret-file", mailed / "mailed.txt", "--change-secret")
    assert case(theirs) == shared


def test_files_edited_by_hand_are_kept(folder):
    out = write(folder / "out", {"grades.csv": "my edits", "feedback/fay.txt": "my notes", "todo.txt": "mine"})
    write(folder / "class", {"fay.py": TEN})
    assert "grades.csv was changed by hand" in again(folder)
    assert {path.read_text() for path in (out / "edited").iterdir()} == {"my edits", "my notes"}
    assert (out / "todo.txt").read_text() == "mine"
    assert grades(out) == SCORES | {"fay": "10"}


@pytest.mark.parametrize("name", ["grades.csv", "feedback/ada.txt", "secret.txt", "gradebook.sqlite"])
def test_a_folder_with_foreign_files_is_refused(graded, tmp_path, name):
    write(tmp_path, {name: "Somebody else wrote this. " * 9})
    assert name.partition("/")[0] in refusal("grade", HW1, graded / "class", "--out", tmp_path)
    assert (tmp_path / name).read_text() == "Somebody else wrote this. " * 9


def test_the_results_may_lie_inside_the_class(folder):
    out = shutil.move(folder / "out", folder / "class/out")
    assert "5 students, nothing new" in say("grade", HW1, folder / "class", "--out", out)
    assert "student's folder" in refusal("grade", HW1, folder / "class", "--out", folder / "class/ben")


def test_names_and_output_stay_text(tmp_path):
    noisy = "def double(x):\n    print('\\x1b[2J')\n    raise ValueError('\\x1b]0;title\\x07')\n"
    names = ["=1+1", "@SUM(A1)", "-2", "+3", "\x1b[31mred", "CON", "Ada", "ada"]
    download = pack(tmp_path / "class.zip", {f"{name}.py": noisy for name in names} | {"\x1b[1mx.ipynb": "{"})
    out = tmp_path / "out"
    printed = say("grade", HW1, download, "--out", out) + say("explain", out, "\x1b[31mred")
    assert "\\x1b[1mx" in printed and "\\x1b]0;title" in printed
    files = [path.read_text("utf-8") for path in (out / "grades.csv", *(out / "feedback").iterdir())]
    assert len({path.name.lower() for path in (out / "feedback").iterdir()}) == len(names) + 1
    assert not any("\x1b" in text or "\x07" in text for text in (printed, *files))
    assert "'=1+1" in grades(out)
    assert not any(cell.startswith(tuple("=+-@")) for row in table(out / "grades.csv") for cell in row.values())


MANY = 40
SLEEPY = "import time\ndef half(x):\n    time.sleep(0.005)\n    return x / 2\n"


@pytest.fixture
def many(tmp_path):
    """The arguments that grade a larger class, and the scores that must come of it."""
    write(tmp_path / "class", {f"s{n:02}.py": f"{SIX * (n % 2)}{SLEEPY}# {n}" for n in range(MANY)})
    arguments = ["grade", str(HW1), str(tmp_path / "class"), "--out", str(tmp_path / "out"), "--jobs", "1"]
    return arguments, {f"s{n:02}": "10" if n % 2 else "4" for n in range(MANY)}


def finished(out):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{out}/gradebook.sqlite?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def test_a_second_run_refuses_and_a_killed_one_resumes(many, tmp_path):
    (arguments, scores), out = many, tmp_path / "out"
    with subprocess.Popen([sys.executable, "-m", "grader", *arguments], start_new_session=True) as first:
        try:
            while finished(out) < 3:
                assert first.poll() is None
                time.sleep(0.01)
            os.killpg(first.pid, signal.SIGSTOP)
            assert "Another `grader grade` is working" in refusal(*arguments)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    assert 3 <= (kept := finished(out)) < MANY - 1

    sheet = write(tmp_path, {"sheet.csv": "Student,ID,Section,HW (1)\n" + "".join(f"x,{id},A,\n" for id in scores)})
    printed = say("export", out, "--to", "canvas", "--sheet", sheet / "sheet.csv")
    assert len(under("No final score", printed)) == MANY - kept
    assert {row["ID"]: row["HW (1)"] for row in table(out / "upload/canvas-grades.csv")}.items() < scores.items()

    assert f"{MANY - kept} submissions graded now" in say(*arguments)
    assert grades(out) == scores


def test_a_run_out_of_disk_resumes(many, tmp_path):
    (arguments, scores), out = many, tmp_path / "out"
    done = subprocess.run(
        [sys.executable, "-m", "grader", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "Nothing finished is lost" in done.stderr and "Traceback" not in done.stderr
    assert 0 < (kept := finished(out)) < MANY - 1
    assert f"{MANY - kept} submissions graded now" in say(*arguments)
    assert grades(out) == scores
