"""Grade the test suite's nbgrader, otter, pytest and Gradescope classes with this grader and with each peer.

The peers release the assignments themselves. Marks must be equal, except for the students who were written to show
a fault of the peer's. This grader must give everyone the marks that they deserve.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from common import HERE, heading, row

sys.path.extend(str(HERE.parent / folder) for folder in ("tests", "tests/plugins"))

from existing import nbgrader_sample, otter_sample, suite_sample  # noqa: E402
from support import grade, write  # noqa: E402

Peer = Callable[..., str]
"""Runs the peers' Python with some arguments, and returns what it prints."""


class Comparison(NamedTuple):
    tests: Sequence[str]
    deserved: dict[str, tuple[Sequence[float], bool]]
    """Each student's marks, and whether the peer is expected to agree."""
    ours: dict[str, Any]
    theirs: str


def nbgrader(folder: Path, peer: Peer) -> Comparison:
    write(folder, nbgrader_sample.COURSE)
    peer("-m", "nbgrader", "generate_assignment", "ps1", cwd=folder)
    released = (folder / "release/ps1/ps1.ipynb").read_bytes()
    write(folder / "submitted", nbgrader_sample.submitted(released))
    deserved = {id: (marks, agrees) for id, (_, marks, agrees) in nbgrader_sample.students(released).items()}
    ours = grade(folder / "source/ps1", folder / "submitted", folder / "out")
    return Comparison(nbgrader_sample.TESTS, deserved, ours, peer(MARKS, "nbgrader", folder, "ps1"))


def otter(ok_format: bool, folder: Path, peer: Peer) -> Comparison:
    write(folder, otter_sample.course(ok_format))
    peer("-m", "otter", "assign", "hw1.ipynb", "dist", "--no-run-tests", "--no-pdfs", cwd=folder)
    [autograder] = folder.glob("dist/autograder/*.zip")
    (autograder.parent / "grader.yml").write_bytes((folder / "grader.yml").read_bytes())
    students = otter_sample.students((folder / "dist/student/hw1.ipynb").read_bytes(), ok_format)
    write(folder / "class", {f"{id}/{otter_sample.file_name(id)}": copy.saved() for id, (copy, *_) in students.items()})
    deserved = {id: (marks, agrees) for id, (_, marks, agrees) in students.items()}
    ours = grade(autograder, folder / "class", folder / "out")
    for number, other in enumerate([folder / "hw1.ipynb", autograder.parent / "hw1.ipynb"]):
        again = grade(other, folder / "class", folder / f"out{number}")
        if any(scores(again[id], otter_sample.TESTS) != scores(ours[id], otter_sample.TESTS) for id in ours):
            sys.exit(f"{other} and {autograder.name} give different marks.")
    return Comparison(otter_sample.TESTS, deserved, ours, peer(MARKS, "otter", folder / "class", autograder))


def suite(runner: str, folder: Path, peer: Peer) -> Comparison:
    is_pytest = runner == "pytest"
    course = write(folder / "course", suite_sample.PYTEST if is_pytest else suite_sample.GRADESCOPE)
    downloads = write(folder / "class", suite_sample.downloads())
    deserved = {id: (marks[not is_pytest], agrees) for id, (_, *marks, agrees) in suite_sample.STUDENTS.items()}
    tests = suite_sample.PYTEST_TESTS if is_pytest else suite_sample.GRADESCOPE_TESTS
    return Comparison(
        tests, deserved, grade(course, downloads, folder / "out"), peer(MARKS, "suite", downloads, course, runner)
    )


MARKS = HERE / "others/marks.py"
FORMATS = {
    "nbgrader": nbgrader,
    "otter-doctests": partial(otter, True),
    "otter-functions": partial(otter, False),
    "pytest": partial(suite, "pytest"),
    "gradescope": partial(suite, "gradescope"),
}


def scores(result: dict[str, Any], tests: Sequence[str]) -> list[float]:
    return [result["problems"][test]["score"] for test in tests]


def report(name: str, comparison: Comparison) -> bool:
    """Print a row for the class and one for each difference. Return whether all is as it should be."""
    theirs, equal, differences, is_right = json.loads(comparison.theirs), 0, [], True
    for id, (deserved, agrees) in comparison.deserved.items():
        ours = scores(comparison.ours[id], comparison.tests)
        peers = theirs[id] and [theirs[id].get(test, 0) for test in comparison.tests]
        equal += len(ours) * (ours == peers)
        is_expected = ours == list(deserved) and (ours == peers or not agrees)
        is_right &= is_expected
        if ours != peers or not is_expected:
            differences.append(
                (id, ours, peers or "no marks", "a fault of the peer's" if is_expected else "UNEXPECTED")
            )
    row(name, f"{len(comparison.deserved) - len(differences)} students", f"{equal} scores", "the same", "")
    for difference in differences:
        row("", *difference)
    return is_right


def main(options: argparse.Namespace, folder: Path) -> int:
    python = os.path.abspath(options.peer_python)
    environment = {
        **os.environ,
        **dict.fromkeys(("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"), str(folder / "jupyter")),
        "PATH": os.pathsep.join([os.path.dirname(python), *os.get_exec_path()]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }

    def peer(*arguments: object, cwd: Path = folder) -> str:
        done = subprocess.run([python, *map(str, arguments)], cwd=cwd, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, arguments))} failed. See benchmarks/requirements.txt.\n{done.stderr}")
        return done.stdout

    heading("Format", "Student", "This grader", "The peer", "Why")
    verdicts = [report(name, FORMATS[name](folder / name, peer)) for name in options.formats]
    return int(not all(verdicts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="*", choices=FORMATS, default=list(FORMATS), help="which to compare")
    parser.add_argument("--peer-python", default=sys.executable, metavar="PATH", help="the Python that has the peers")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(parser.parse_args(), Path(scratch)))
