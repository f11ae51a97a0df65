"""What the benchmarks share: an invented class, running the command, and printing a table."""

import ast
import csv
import json
import os
import platform
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

HERE = Path(__file__).resolve().parent
SETS = HERE / "course/problems"
GRADER = [sys.executable, "-m", "grader"]
SUFFIXES = ["", "_", "1", "2", "_new", "_cur", "_val", "_tmp", "_hat", "_k", "_t", "_out"]

Marks = dict[str, dict[str, float]]
"""By student, then by problem."""

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every new interpreter would compile its modules again


@dataclass
class Student:
    id: str
    cells: list[str]
    failed: set[str]
    """The problems that must lose marks."""

    def script(self) -> str:
        return "\n\n\n".join(self.cells) + "\n"

    def notebook(self, outputs: Sequence[Any] = ()) -> str:
        """Each cell under a heading, and the outputs under the last."""
        cells: list[dict[str, Any]] = []
        for number, code in enumerate(self.cells, 1):
            cells.append(dict(cell_type="markdown", metadata={}, source=f"## Part {number}"))
            cells.append(dict(cell_type="code", metadata={}, source=code, execution_count=number, outputs=[]))
        cells[-1]["outputs"] = outputs
        kernel = dict(name="python3", display_name="Python 3", language="python")
        return json.dumps(dict(cells=cells, metadata=dict(kernelspec=kernel), nbformat=4, nbformat_minor=4), indent=1)


def invent(count: int, problems: Sequence[str], wrong_every: int = 10) -> list[Student]:
    """Students whose code all differs. The second, and each `wrong_every`th after, gets one problem wrong."""
    rng, source = random.Random(0), (HERE / "answers.py").read_text()
    ways: dict[tuple[str, bool], list[tuple[str, list[str]]]] = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef):
            problem, way = node.name.split("__")
            stored = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            code = ast.unparse(node).replace(node.name, problem)
            ways.setdefault((problem, way.startswith("wrong")), []).append((code, sorted(stored - {"_"})))

    def answer(problem: str, wrong: bool) -> str:
        code, variables = rng.choice(ways[problem, wrong])
        for name in variables:
            code = re.sub(rf"\b{name}\b", name + rng.choice(SUFFIXES), code)
        return code

    imports = "import numpy as np\nimport scipy.linalg" + "\nimport torch\nfrom torch import nn" * ("train" in problems)
    students: dict[tuple[str, ...], Student] = {}
    while len(students) < count:
        failed = {rng.choice(problems)} if len(students) % wrong_every == 1 else set()
        cells = [imports, *(answer(problem, problem in failed) for problem in problems)]
        students.setdefault(tuple(cells), Student(str(100_000 + len(students)), cells, failed))
    return list(students.values())


def hand_in(folder: Path, students: Iterable[Student], suffix: str = ".py") -> Path:
    folder.mkdir()
    for student in students:
        (folder / (student.id + suffix)).write_text(student.script() if suffix == ".py" else student.notebook())
    return folder


def timed(*command: object, **options: Any) -> float:
    """The wall time of a command that must succeed."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def marks_in(out: Path, problems: Sequence[str]) -> Marks:
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    if ungraded := [f"{row['student']}: {row['status']}, {row['note']}" for row in rows if row["status"] != "graded"]:
        sys.exit("\n".join(ungraded))
    return {row["student"]: {problem: float(row[problem]) for problem in problems} for row in rows}


def deserved(students: Iterable[Student], problems: Sequence[str]) -> Marks:
    """In the benchmark's course, where each problem is worth one point."""
    return {student.id: {name: float(name not in student.failed) for name in problems} for student in students}


def require_same(who: str, got: Marks, expected: Marks) -> None:
    if got != expected:
        differing = [id for id in expected | got if got.get(id) != expected.get(id)]
        sys.exit("\n".join(f"{who} gave {id} {got.get(id)}, not {expected.get(id)}" for id in differing))


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row("---", *["--:"] * (len(titles) - 1))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("theory-grader", "numpy", "scipy", "torch"))
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, Linux {platform.release()}. "
        f"Python {platform.python_version()}, {libraries}."
    )
