"""Time this grader and each peer on the numpy assignment in its own format, and on a notebook with many plots."""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any

from common import (
    GRADER,
    HERE,
    SETS,
    Student,
    deserved,
    hand_in,
    heading,
    invent,
    machine,
    marks_in,
    require_same,
    row,
    timed,
)
from peers import SHARES, environment, run_peer

from grader.base.folders import put
from grader.sets.loading import load

PLOTS = 8
"""The figures in the notebook with many plots. A marker sees the last."""
PLOT = """\
x = np.linspace(0, {number} + 1, 200)
figure, axes = plt.subplots(1, 2, figsize=(8, 3))
axes[0].plot(x, np.sin(x), label="sine"); axes[0].legend(); axes[0].set_title("Figure {number}")
axes[1].hist(np.cos(x), bins=20)
plt.show()"""
PYTEST = """\
import pytest
from checks import check

import hw
"""
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def cell(source: str, id: str, **role: object) -> dict[str, Any]:
    flags = dict(grade=False, solution=False, locked=False, task=False, grade_id=id, schema_version=3) | role
    return dict(cell_type="code", source=source, metadata=dict(nbgrader=flags), outputs=[], execution_count=None)


def nbgrader_notebook(student: Student, problems: Sequence[str], plots: int) -> bytes:
    """The same cells as the peer's worker grades, and then the plots."""
    cells = [cell(student.script(), "answers", solution=True)]
    cells += [
        cell(f"from checks import check\ncheck({name!r}, {name})", name, grade=True, points=1) for name in problems
    ]
    if plots:
        cells.append(cell("import matplotlib.pyplot as plt", "imports", locked=True))
        cells += [cell(PLOT.format(number=number), f"plot{number}", solution=True) for number in range(plots - 1)]
        cells.append(cell(PLOT.format(number=plots), "marked", solution=True, grade=True, points=1))
    return json.dumps(dict(cells=cells, metadata=KERNEL, nbformat=4, nbformat_minor=4)).encode()


def write_course(
    format: str, folder: Path, students: list[Student], problems: list[str], given: dict[str, bytes]
) -> Path:
    """Write an assignment, and its class in the folder `submitted`. Return the path to give as SET."""
    if format in ("nbgrader", "plots"):
        plots = PLOTS * (format == "plots")
        put(given | {"hw.ipynb": nbgrader_notebook(students[0], problems, plots)}, folder / "source/hw")
        put(
            {f"{each.id}/hw/hw.ipynb": nbgrader_notebook(each, problems, plots) for each in students},
            folder / "submitted",
        )
        return folder / "source/hw"
    put(given, folder)
    if format == "pytest":
        tests = "".join(f"\ndef test_{name}():\n    check({name!r}, hw.{name})\n" for name in problems)
        put({"test_hw.py": (PYTEST + tests).encode()}, folder)
        put({f"{each.id}/hw.py": each.script().encode() for each in students}, folder / "submitted")
        return folder / "test_hw.py"
    for name in problems:
        head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n@test_case(points=1)\n"
        body = f"def test({name}):\n    from checks import check\n    check({name!r}, {name})\n"
        put({f"tests/{name}.py": (head + body).encode()}, folder)
    hand_in(folder / "submitted", students, ".ipynb")
    return folder / "tests"


def nbgrader_on_plots(course: Path, sample: list[Student], python: str, env: dict[str, str]) -> float:
    """Return the seconds that one core takes for a submission, without nbgrader's start-up."""
    nbgrader = [python, "-m", "nbgrader"]
    options = ["hw", "--CourseDirectory.course_id=benchmark"]
    sockets = ["--KernelManager.transport=ipc", f"--KernelManager.ip={course / 'kernel'}"]
    for path in (course / "submitted").iterdir():
        if path.name not in {student.id for student in sample}:
            shutil.rmtree(path)
    timed(*nbgrader, "generate_assignment", *options, cwd=course, env=env)
    autograde = [*nbgrader, "autograde", *options, *sockets]
    return (timed(*autograde, cwd=course, env=env) - timed(*autograde, cwd=course, env=env)) / len(sample)


def main(options: argparse.Namespace, folder: Path) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.jobs])
    problem_set = load(SETS / "fitting.py")
    problems, python = list(problem_set.problems), os.path.abspath(options.peer_python)
    others = Path(shutil.copytree(HERE / "others", folder / "others"))
    env = environment(folder, problem_set, secret=True)
    env["PATH"] = os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])
    given = {"checks.py": (others / "checks.py").read_bytes(), "cases.pickle": Path(env["CASES"]).read_bytes()}
    everyone = invent(options.students, problems)
    sampled = hand_in(folder / "sample", everyone[: options.sample])
    shutil.copytree(hand_in(folder / "notebooks", everyone[: options.sample], ".ipynb"), sampled, dirs_exist_ok=True)

    print(f"{options.jobs} at a time. Start-up and written results count for `grader grade`, and not for a peer.")
    heading("Format", "Submissions", "Seconds each", "The peer's seconds", "Ratio")
    for format in options.formats:
        students = everyone[: ceil(len(everyone) / 5)] if format == "plots" else everyone
        course = folder / format
        spec = write_course(format, course, students, problems, given)
        seconds = timed(*GRADER, "grade", spec, course / "submitted", "--out", course / "out", "--jobs", options.jobs)
        if format != "plots":  # There, the marks wait for a marker.
            marks = marks_in(course / "out", [f"test_{name}" if format == "pytest" else name for name in problems])
            require_same(
                format,
                {id: dict(zip(problems, each.values())) for id, each in marks.items()},
                deserved(students, problems),
            )
        sample = students[: ceil(SHARES.get(format, 0.15 if format == "plots" else 1) * options.sample)]
        if not sample:
            row(format, len(students), f"{seconds / len(students):.4f}", "", "")
            continue
        if format == "plots":
            theirs = nbgrader_on_plots(course, sample, python, env) / options.jobs
        else:
            files = [sampled / f"{student.id}.py" for student in sample]
            theirs, marks = run_peer([python, str(others / "worker.py"), format], files, options.jobs, env)
            require_same(f"The peer {format}", marks, deserved(sample, problems))
        row(
            format,
            len(students),
            f"{seconds / len(students):.4f}",
            f"{theirs:.3f}",
            f"{theirs * len(students) / seconds:.1f}",
        )
    print(f"\n{machine()}")


if __name__ == "__main__":
    formats = ["nbgrader", "otter", "pytest", "plots"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--students", type=int, default=500, help="the size of the class; a fifth of it draws plots")
    parser.add_argument("--sample", type=int, default=30, help="how many of them pytest grades; slower peers get fewer")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cores for each grader")
    parser.add_argument("--formats", nargs="*", choices=formats, default=formats, help="which to time")
    parser.add_argument("--peer-python", default=sys.executable, metavar="PATH", help="the Python that has the peers")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
