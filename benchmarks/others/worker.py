"""python worker.py PEER FILE... grades the files in turn, with the peers' Python, in an empty folder.

It sets the peer up, grades one file to warm it, says so, and waits for the end of its input. Only then does the
clock start, so no peer pays for its start-up. The marks and the seconds go to marks.json.
"""

import json
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from checks import CASES, check

HERE = Path(__file__).parent
Scores = dict[str, float]
Grade = Callable[[list[Path]], list[Scores]]


def each(grade: Callable[[Path], Scores]) -> Grade:
    return lambda files: list(map(grade, files))


def output(*arguments: object, **environment: str) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True).stdout


def warm(file: Path) -> Scores:
    submission, scores = runpy.run_path(str(file)), dict.fromkeys(CASES, 0.0)
    for problem in CASES:
        with suppress(Exception):
            check(problem, submission[problem])
            scores[problem] = 1
    return scores


def unittest(file: Path, flag: str = "") -> Scores:
    return {test["name"]: test["score"] for test in json.loads(output(HERE / "by_unittest.py", file, flag))["tests"]}


def pytest(file: Path) -> Scores:
    lines = output("-m", "pytest", HERE / "by_pytest.py", SUBMISSION=str(file)).splitlines()
    return {name: any(line.startswith("PASSED") and line.endswith(f"[{name}]") for line in lines) for name in CASES}


def otter() -> Grade:
    """Through its API, which spares the imports of an `otter run` for each student."""
    from otter.api import grade_submission

    Path("tests").mkdir()
    for name in CASES:
        Path(f"tests/{name}.py").write_text(
            f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}\n"
            f"@test_case(points=1)\ndef test({name}):\n    from checks import check\n    check({name!r}, {name})\n"
        )
    output("-m", "otter", "generate", "--output-path", "autograder.zip")

    def grade(file: Path) -> Scores:
        results = grade_submission(str(file.with_suffix(".ipynb")), "autograder.zip", quiet=True)
        return {name: results.get_score(name) for name in CASES}

    return each(grade)


def nbgrader() -> Grade:
    """One `autograde` for all the files, in a course of this worker's own."""
    import nbformat
    from nbgrader.api import Gradebook
    from nbgrader.apps import NbGraderAPI
    from nbgrader.converters import Autograde
    from traitlets.config import Config

    def cell(source: str, id: str, **role: object) -> object:
        metadata = dict(grade=False, solution=False, locked=False, task=False, grade_id=id, schema_version=3) | role
        return nbformat.v4.new_code_cell(source, metadata=dict(nbgrader=metadata))

    def save(file: Path, folder: str) -> None:
        notebook = nbformat.v4.new_notebook(metadata=nbformat.read(file.with_suffix(".ipynb"), 4).metadata)
        notebook.cells = [cell(file.read_text(), "answers", solution=True)] + [
            cell(f"from checks import check\ncheck({name!r}, {name})", name, grade=True, points=1) for name in CASES
        ]
        Path(folder).mkdir(parents=True)
        nbformat.write(notebook, f"{folder}/hw.ipynb")

    save(FILES[0], "source/hw")
    for file in FILES:
        save(file, f"submitted/{file.stem}/hw")
    api = NbGraderAPI()
    api.coursedir.course_id = "benchmark"
    generated = api.generate_assignment("hw")
    assert generated["success"], generated
    sockets = dict(transport="ipc", ip=os.path.abspath("kernel"))  # over TCP, two workers may pick one port

    def grade(files: list[Path]) -> list[Scores]:
        api.coursedir.assignment_id, api.coursedir.student_id = "hw", "*" if files == FILES else files[0].stem
        Autograde(coursedir=api.coursedir, force=True, config=Config(KernelManager=sockets)).start()
        with Gradebook(api.coursedir.db_url) as book:
            return [{name: book.find_grade(name, "hw", "hw", file.stem).score for name in CASES} for file in files]

    return grade


PEERS: dict[str, Callable[[], Grade]] = {
    "otter": otter,
    "nbgrader": nbgrader,
    "pytest": lambda: each(pytest),
    "gradescope": lambda: each(partial(unittest, flag="--gradescope")),
    "unittest": lambda: each(unittest),
    "warm": lambda: each(warm),
}
FILES = list(map(Path, sys.argv[2:]))

grade = PEERS[sys.argv[1]]()
grade(FILES[:1])
print("ready", flush=True)
sys.stdin.read()
start = time.perf_counter()
marks = dict(zip((file.stem for file in FILES), grade(FILES)))
Path("marks.json").write_text(json.dumps(dict(seconds=time.perf_counter() - start, marks=marks)))
