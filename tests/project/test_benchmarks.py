"""The benchmarks, at tiny sizes. Each exits with an error unless every student gets the marks deserved."""

import shutil
import sys

import pytest
from support import ROOT, run


def benchmark(name, options):
    return run(sys.executable, ROOT / "benchmarks" / name, *options.split())


@pytest.mark.slow
def test_the_peers_give_the_same_marks():
    output = benchmark(
        "peers.py", "--students 12 --sample 2 --jobs 1 --peers unittest pytest warm --regrade 0 --repeats 1 --rounds 1"
    )
    assert "All gave the same marks" in output
    for grader in ("pytest, a process each | 2", "unittest, a process each | 2", "`grader grade`, notebooks | 12"):
        assert f"| {grader} |" in output


def test_a_busy_machine_and_an_unruly_class_change_no_mark():
    output = benchmark("stress.py", "--students 12 --every 2 --rivals 1")
    totals = [line.split("|")[4].strip() for line in output.splitlines() if line.startswith(("| quiet", "| busy"))]
    assert totals == ["17", "17"]  # of 24: two wrong answers, and five of the six who misbehave


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")
def test_every_scan_is_marked():
    assert "| no time | 2 |" in benchmark("marking.py", "--students 4 --pages 2")


@pytest.mark.slow
def test_the_new_features_are_timed():
    output = benchmark("features.py", "--students 8 --features formulas pdfs migration term")
    assert all(title in output for title in ("Formulas: `report`", "PDFs: `export`", "upgrades it", "`term` again"))


@pytest.mark.slow
def test_the_formats_of_other_graders_are_timed():
    output = benchmark("formats.py", "--students 3 --sample 0 --jobs 1 --formats nbgrader otter pytest")
    assert all(f"| {name} | 3 |" in output for name in ("nbgrader", "otter", "pytest"))
