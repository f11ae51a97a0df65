"""A gradebook of each released format opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from classroom.desk import DOUBLE, HW2, grades, refusal, say, table
from support import write

SCORES = {"ada": "8.1", "ben": "1.6", "cy": "5", "dee": "", "eli": "8.1"}


def restore(out, more=""):
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8") + more)
    return out


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return restore(tmp_path / "out")


def test_format_1_gives_its_marks_without_the_set(out, tmp_path):
    listed = say("adjust", out)
    for fact in ("23:59 Europe/Berlin", "10% of the score", "1 day (illness)", "4 Feb 2026, 08:00", "(a gap)"):
        assert fact in listed
    sheet = "Username,HW 2 [Total Pts: 10 Score] |7\nada,\nben,1.6\ncy,\ndee,\neli,\n"
    say("adjust", out, "extension", "ben", "2")
    say("export", out, "--to", "blackboard", "--sheet", write(tmp_path, {"sheet.csv": sheet}) / "sheet.csv")
    assert grades(out) == SCORES | {"ben": "1.8"}
    uploaded = dict(row.values() for row in table(out / "upload/blackboard-grades.csv"))
    assert uploaded == {"ada": "8.1", "ben": "1.8", "cy": "5", "eli": "8.1"}
    feedback = (out / "feedback/eli.txt").read_text("utf-8")
    assert "The base case is right. (+3)" in feedback and "Neat." in feedback
    assert "✗ double" in (out / "feedback/ben.txt").read_text("utf-8")


def test_format_1_can_be_regraded_from_what_it_kept(out, tmp_path):
    say("explain", out, "dee", "--save", tmp_path / "repairs/dee")
    assert (tmp_path / "repairs/dee/hw2.py").read_text().startswith(DOUBLE)
    assert "4 submissions graded now" in say("grade", HW2, tmp_path / "repairs", "--out", out)
    assert grades(out) == SCORES
    assert (out / "secret.txt").read_text() == "an invented secret\n"


def test_a_newer_format_is_left_untouched(tmp_path):
    before = (restore(tmp_path, "PRAGMA user_version = 99;") / "gradebook.sqlite").read_bytes()
    assert "has format 99" in refusal("adjust", tmp_path, "deadline", "2026-02-03")
    assert (tmp_path / "gradebook.sqlite").read_bytes() == before
