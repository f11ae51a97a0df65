"""A gradebook of each released format opens whole."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from classroom.desk import DOUBLE, HW2, grades, pack, refusal, say, table, under
from support import write

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import final_marks, number

SCORES = {"ada": "8.1", "ben": "1.6", "cy": "5", "dee": "", "eli": "8.1"}


def restore(out, more="", dump="format-1.sql"):
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as db:
        db.executescript(Path(__file__).with_name(dump).read_text("utf-8") + more)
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


BEFORE = table(Path(__file__).with_name("format-1-canvas.csv"))
"""The grades.csv that release 0.1.0 wrote from format-1-canvas.sql."""


@pytest.fixture
def canvas(tmp_path):
    (tmp_path / "hw2").mkdir()
    return restore(tmp_path / "hw2", dump="format-1-canvas.sql")


def without_notes(rows):
    return [row | {"note": bool(row["note"])} for row in rows]


def test_a_gradebook_that_uses_every_table_migrates_whole(canvas):
    with closing(sqlite3.connect(canvas / "gradebook.sqlite")) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        assert all(db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables)
        digests = [digest for (digest,) in db.execute("SELECT digest FROM files")]
    with Gradebook(canvas) as book:
        assert all(map(book.files, digests))
        assert [heading.by_hand for heading in book.outline.problems.values()] == [False, True]
        assert [each.grade for each in book.exports("canvas")["102"]] == ["7"]
        assert book.store.outputs.unpublished() == {"101"}
        assert [mark.reason for mark in book.history("101", "")] == ["mistaken"]
        assert book.store.rubric.add("proof", "A removed item's id is not used again.", 1) == 4

    say("adjust", canvas, "late-policy", "--grace", "15")
    assert without_notes(table(canvas / "grades.csv")) == without_notes(BEFORE)
    assert "zoe has an extension of 2 days" in say("adjust", canvas)
    assert "Final score of 102: 7 -> 5" in say("adjust", canvas, "override", "102", "--problem", "double", "--remove")
    assert "Multiply by two." in (canvas / "feedback/102.txt").read_text("utf-8")


def test_marks_that_were_stale_in_format_1_are_exported_only_once_confirmed(canvas, tmp_path):
    write(tmp_path, {"sheet.csv": "Student,ID,Section,HW 2 (9)\nx,101,A,\nx,105,A,\n"})
    export = ("export", canvas, "--to", "canvas", "--sheet", tmp_path / "sheet.csv")
    say(*export)
    assert [row["ID"] for row in table(canvas / "upload/canvas-grades.csv")] == ["101"]
    say("adjust", canvas, "confirm", "--all")
    say(*export)
    assert [row["HW 2 (9)"] for row in table(canvas / "upload/canvas-grades.csv")] == ["9", "10"]


@pytest.mark.slow
def test_after_migration_an_old_download_changes_no_grade(canvas, tmp_path):
    old = {"eli_105_505_hw.py": "def double(x):\n    return x\n", "cy_103_503_hw.ipynb": '{"cells": ['}
    old["ada_101_501_hw.py"] = DOUBLE + "proof = 'Proof 1.'\n"
    printed = say("grade", HW2, pack(tmp_path / "old.zip", old), "--out", canvas)
    assert "keeps it: 105." in printed and not under("Raw scores that moved", printed)
    assert without_notes(table(canvas / "grades.csv")) == without_notes(BEFORE)


KILLED_AT_STATEMENT = """
import os, signal, sqlite3, sys
from pathlib import Path
from grader.classroom.gradebook import Gradebook

def connect(*arguments, connect=sqlite3.connect, **options):
    db = connect(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")  # Half-written pages then reach the disk.
    db.set_trace_callback(lambda sql: sys.argv[2] in sql and os.kill(os.getpid(), signal.SIGKILL))
    return db

sqlite3.connect = connect
Gradebook(Path(sys.argv[1]))
"""


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGKILL")
def test_a_kill_during_migration_loses_nothing(canvas):
    def dump():
        with closing(sqlite3.connect(canvas / "gradebook.sqlite")) as db:
            return list(db.iterdump()), db.execute("PRAGMA user_version").fetchone()

    before = dump()
    for statement in ("INTO contents", "INTO mark_students", "DROP TABLE old_written", "COMMIT"):
        killed = subprocess.run([sys.executable, "-c", KILLED_AT_STATEMENT, canvas, statement])
        assert killed.returncode == -signal.SIGKILL and dump() == before
    with Gradebook(canvas) as book:
        assert [number(marks.score) for marks in final_marks(book)] == [row["score"] for row in BEFORE]
