"""python marks.py PEER ARGUMENT... runs a peer on an assignment in its own format, with the peers' Python.

It prints the marks of each student as JSON, with null for one whom the peer could not grade.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from pathlib import Path
from xml.etree import ElementTree

PATIENCE = 20
"""The seconds after which a peer that has no time limit of its own is taken to hang."""
RUN_GRADESCOPE = """
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
with open("results.json", "w") as file:
    JSONTestRunner(stream=file, descriptions=False).run(unittest.defaultTestLoader.discover("tests"))
"""

Marks = dict[str, float] | None


def python(*arguments: object, cwd: Path, timeout: float | None = None) -> None:
    with suppress(subprocess.TimeoutExpired):
        subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, timeout=timeout, stdout=sys.stderr)


def nbgrader(course: Path, assignment: str) -> dict[str, Marks]:
    from nbgrader.api import Gradebook, MissingEntry
    from nbgrader.converters import Autograde
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

    os.chdir(course)
    sockets = dict(transport="ipc", ip=str(course / "kernel"))
    config = Config(KernelManager=sockets, ExecutePreprocessor=dict(timeout=PATIENCE))
    for path in course.glob(f"submitted/*/{assignment}"):  # One at a time, because some faults end a whole run.
        folders = CourseDirectory(
            root=str(course), course_id="sample", assignment_id=assignment, student_id=path.parent.name
        )
        with suppress(Exception):
            Autograde(coursedir=folders, config=config).start()

    def marks(student: str) -> Marks:
        with suppress(MissingEntry):
            notebooks = book.find_submission(assignment, student).notebooks
            return {grade.name: grade.auto_score for notebook in notebooks for grade in notebook.grades}
        return None

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        return {path.parent.name: marks(path.parent.name) for path in course.glob(f"submitted/*/{assignment}")}


def otter(downloads: Path, autograder: str) -> dict[str, Marks]:
    def marks(notebook: Path) -> Marks:
        python(
            "-m",
            "otter",
            "run",
            "-a",
            autograder,
            "-o",
            ".",
            "--no-logo",
            notebook.name,
            cwd=notebook.parent,
            timeout=3 * PATIENCE,
        )
        with suppress(FileNotFoundError):
            tests = json.loads((notebook.parent / "results.json").read_text())["tests"]
            return {test["name"]: test["score"] for test in tests if "score" in test}
        return None

    return {notebook.parent.name: marks(notebook) for notebook in sorted(downloads.glob("*/*.ipynb"))}


def suite(downloads: Path, course: str, runner: str) -> dict[str, Marks]:
    def marks(student: Path, folder: Path) -> Marks:
        shutil.copytree(student, folder, dirs_exist_ok=True)
        shutil.copytree(course, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("hw.py", "solution"))
        with suppress(FileNotFoundError, ValueError):
            if runner == "pytest":
                python("-m", "pytest", "--junitxml=results.xml", cwd=folder, timeout=PATIENCE)
                cases = ElementTree.parse(folder / "results.xml").iter("testcase")
                return {str(case.get("name")): float(len(case) == 0) for case in cases}
            python("-c", RUN_GRADESCOPE, cwd=folder, timeout=PATIENCE)
            tests = json.loads((folder / "results.json").read_text())["tests"]
            return {test["name"].split()[0]: test.get("score", 0) for test in tests}
        return None

    with tempfile.TemporaryDirectory() as scratch:
        return {student.name: marks(student, Path(scratch, student.name)) for student in sorted(downloads.iterdir())}


if __name__ == "__main__":
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    peer, folder, *more = sys.argv[1:]
    with redirect_stdout(sys.stderr):
        found = {"nbgrader": nbgrader, "otter": otter, "suite": suite}[peer](Path(folder), *more)
    print(json.dumps(found))
