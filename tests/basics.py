"""Submissions to the test course's set `basics`."""

import shutil
import textwrap

from support import ROOT, grade, write

SET = ROOT / "tests/course/problems/basics.py"
RIGHT = """
import os, sys
import numpy as np

def means(X):
    return X.mean(axis=0)

def centred(X):
    return X - X.mean(axis=0)

def extremes(x):
    return min(x), max(x)

def descend(grad, w0, steps):
    for _ in range(steps):
        w0 = w0 - 0.1 * grad(w0)
    return w0

def noise(x):
    return np.random.rand(len(x))
"""
HURRIED = SET.read_text().replace("Limits(", "Limits(seconds=0.5, ")
"""The set with little time, for endless answers only: filling the memory limit can take longer than that."""
FULL = {"means": 3, "centred": 2, "extremes": 2, "descend": 2, "noise": 1}
FIRST_LINE = RIGHT.count("\n") + 1
"""The line at which `changed` puts the first line of its code."""


def changed(code):
    """A right submission, followed by code that redefines some of it."""
    return RIGHT + textwrap.dedent(code).lstrip("\n") + "\n"


def hurried(folder, changes, *options, **settings):
    spec = shutil.copytree(SET.parents[1], folder / "course") / "problems/basics.py"
    spec.write_text(HURRIED)
    return graded(folder, changes, *options, spec=spec, **settings)


def graded(folder, changes, *options, spec=SET, **settings):
    write(folder / "class", {f"{name}.py": changed(code) for name, code in changes.items()})
    return grade(spec, folder / "class", folder / "out", *options, **settings)


def scores(row):
    assert row["status"] == "graded", row
    return {name: problem["score"] for name, problem in row["problems"].items()}
