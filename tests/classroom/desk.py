"""What a TA has to hand: a set of ten points, work that earns known scores, and the commands. Names are invented."""

import csv
import io
import json
import zipfile
from pathlib import Path

from support import grader

COURSE = Path(__file__).with_name("course")
HW1 = COURSE / "problems/hw1.py"
HW2 = COURSE / "problems/hw2.py"

DOUBLE = "def double(x):\n    return 2 * x\n"
HALF = "def half(x):\n    return x / 2\n"
TEN = DOUBLE + HALF
SIX_AND_A_HALF = DOUBLE + "def half(x):\n    return x / 3\n"
SIX = DOUBLE
FOUR = HALF
ZERO = "def double(x):\n    return x\n"
DAMAGED_NOTEBOOK = '{"cells": ['


def notebook(code):
    cell = {"cell_type": "code", "metadata": {}, "source": code, "outputs": [], "execution_count": None}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def pack(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unpack(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def say(*arguments, **options):
    """What a command that succeeds prints."""
    done = grader(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(*arguments, **options):
    """The one line with which a command refuses."""
    done = grader(*arguments, **options)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stdout + done.stderr
    assert done.stderr.splitlines()[-1].startswith("Error: ")
    return done.stderr.splitlines()[-1]


def under(heading, printed):
    """The first word of each row that a command printed under a heading."""
    blocks = [block.splitlines() for block in printed.split("\n\n") if block.startswith(heading)]
    return [row.split()[0] for block in blocks for row in block[1:]]


def table(path, delimiter=",", encoding="utf-8-sig"):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode(encoding), newline=""), delimiter=delimiter))


def grades(out, column="score"):
    return {row["student"]: row[column] for row in table(out / "grades.csv")}
