"""The folder of a graded class: who can read it, how its files change, and what a run does to it meanwhile."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from classroom.desk import COURSE, FOUR, HALF, SIX, TEN, grades, refusal, say, under
from support import write

from grader.classroom.gradebook import Gradebook
from grader.classroom.publication import Publication

SCAN = os.urandom(1 << 20)
CLASS = {"ada/hw1.py": TEN, "ada/scan.bin": SCAN, "ben/hw1.py": SIX, "ben/copy.bin": SCAN}
SHEET = "Student,ID,Section,HW (1)\nx,ada,A,\nx,ben,A,\n"


def grade(course, *options, **more):
    return say("grade", "problems/hw1.py", "class", "--out", "out", *options, cwd=course, **more)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = shutil.copytree(COURSE, tmp_path_factory.mktemp("folder") / "course")
    write(course / "class", CLASS)
    write(course, {"sheet.csv": SHEET})
    (course / "out").mkdir(mode=0o755)
    grade(course)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def published(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file() and "gradebook" not in path.name}


def test_only_its_owner_can_read_it(graded):
    for name in (".", "grades.csv", "feedback/ada.txt"):
        assert (graded / "out" / name).stat().st_mode & 0o077 == 0


def test_a_file_is_stored_once_and_read_alone(graded):
    assert (graded / "out/gradebook.sqlite").stat().st_size < 1.5 * len(SCAN)
    with Gradebook(graded / "out") as book:
        digest = book.entry("ben").digest
        assert book.file(digest, "copy.bin") == SCAN and book.file_sizes(digest) == {
            "copy.bin": 1 << 20,
            "hw1.py": len(SIX),
        }


@pytest.mark.slow
def test_it_works_after_it_and_its_course_are_moved(tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "course")
    write(course / "class", {"ada.py": TEN})
    grade(course)
    moved = course.rename(tmp_path / "archive")
    assert "Score: 10/10" in say("explain", moved / "out", "ada")
    assert "nothing new to grade" in grade(moved)

    out = (moved / "out").rename(tmp_path / "out")
    again = moved.rename(tmp_path / "elsewhere")
    assert "set PATH" in refusal("report", out)
    say("adjust", out, "set", again / "problems/hw1.py")
    assert "Wrote 1 report" in say("report", out)


def test_an_export_whose_reports_fail_leaves_the_last_one_whole(tmp_path):
    course = shutil.copytree(COURSE, tmp_path / "course")
    write(course, {"class/quillada_4101_511_hw.py": SIX, "sheet.csv": "Student,ID,Section,HW (1)\nx,4101,A,\n"})
    grade(course)
    export = ("export", course / "out", "--to", "canvas", "--sheet", course / "sheet.csv")
    say(*export)
    say("adjust", course / "out", "override", "4101", "9", "--reason", "appeal")
    before = published(course / "out")
    write(course, {"problems/hw1.py": (course / "problems/hw1.py").read_text() + "# changed"})
    assert "has changed" in refusal(*export, "--reports")
    assert published(course / "out") == before
    with Gradebook(course / "out") as book:
        assert [each.grade for each in book.exports("canvas")["4101"]] == ["6"]


def test_a_file_that_cannot_be_moved_into_place_undoes_the_others(course):
    before = published(course / "out")
    with Gradebook(course / "out") as book, pytest.raises(FileNotFoundError), Publication(book) as files:
        files.add("grades.csv", "new")
        files.remove("feedback/ada.txt")
        files.add("no/such/folder.txt", "new")
    assert published(course / "out") == before


@pytest.mark.skipif(os.name != "posix", reason="it stops a process")
@pytest.mark.slow
def test_a_mark_during_a_regrade_publishes_whole_grades_and_outlasts_it(course):
    out = course / "out"
    slow = {
        f"s{n}.py": f"import time\n{HALF}def double(x):\n    time.sleep(0.05)\n    return 2 * x\n# {n}"
        for n in range(6)
    }
    write(course / "class", slow)
    command = [sys.executable, "-m", "grader", "grade", "problems/hw1.py", "class", "--out", "out", "--regrade", "-j1"]
    with subprocess.Popen(command, cwd=course, start_new_session=True) as run, Gradebook(out) as book:
        anew = book.setup.grading[:-1] + "1"
        try:
            while not book.store.results.settled(anew):
                assert run.poll() is None
                time.sleep(0.01)
            with book.transaction():  # The run must not be stopped while it holds the write lock.
                os.killpg(run.pid, signal.SIGSTOP)
            say("adjust", out, "override", "ben", "2", "--problem", "half", "--reason", "appeal")
        finally:
            os.killpg(run.pid, signal.SIGKILL)
        kept = len(book.store.results.settled(anew))
    assert kept < 8 and grades(out) == {"ada": "10", "ben": "8"}
    assert "has not finished" in refusal("export", out, "--to", "canvas", "--sheet", course / "sheet.csv")
    assert f"{8 - kept} submission" in grade(course)
    assert grades(out) == {"ada": "10", "ben": "8"} | {f"s{n}": "10" for n in range(6)}


NEEDS_A_LIBRARY = "import doubling\ndef double(x):\n    return doubling.twice(x)\n" + FOUR


@pytest.mark.slow
def test_work_that_needs_a_missing_module_waits_until_it_is_ruled_out_or_installed(course, tmp_path):
    out = course / "out"
    write(course / "class", {"cy.py": NEEDS_A_LIBRARY, "dee.py": NEEDS_A_LIBRARY + "# mine"})
    printed = grade(course)
    assert under("Modules that this machine lacks", printed) == ["doubling"] and "doubling  cy, dee" in printed
    assert grades(out)["cy"] == "" and "missing modules: doubling" in refusal("adjust", out, "disallow", "dubling")

    assert "Final score of cy: none -> 4" in say("adjust", out, "disallow", "doubling")
    assert "nothing new to grade" in grade(course)
    assert "Final score of cy: 4 -> none" in say("adjust", out, "disallow", "doubling", "--remove")

    library = write(tmp_path / "library", {"doubling.py": "def twice(x):\n    return 2 * x\n"})
    write(
        library, {"doubling-1.dist-info/METADATA": "Name: doubling\n", "doubling-1.dist-info/RECORD": "doubling.py,,\n"}
    )
    assert "2 submissions graded now" in grade(course, env={"PYTHONPATH": str(library)})
    assert grades(out)["cy"] == "10"
