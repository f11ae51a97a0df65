"""Problems whose answer is a file that students hand in: predictions, weights or a model."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from grader.base.errors import Failure
from grader.base.plan import SavedFile
from grader.sets.declare import Declare, value
from grader.sets.kinds import Kind
from grader.sets.model import Problem
from grader.sets.stubs import comment
from grader.sets.validate import require_path

ENDINGS = (".csv", ".tsv", ".txt", ".json", ".npy", ".npz", ".pt", ".pth", ".pkl", ".joblib")


class SavedKind(Kind):
    """The kind of problem whose answer is a file that the student has saved."""

    name = "saved"
    saved = True

    def __init__(self, file: SavedFile) -> None:
        self.file = file

    def instructions(self) -> str:
        rows = f" It must have {self.file.rows:,} rows." if self.file.rows else ""
        return f"Save your answer as `{self.file.name}`, and hand that file in.{rows}"

    def starter(self, problem: Problem, statement: str) -> str:
        return comment(statement)

    def require_rows(self, got: Any) -> None:
        if self.file.rows and (rows := (*np.shape(got), 1)[0]) != self.file.rows:
            raise Failure(f"{self.file.name} should have {self.file.rows:,} rows, but has {rows:,}.")


def saved(
    *, file: str, rows: int | None = None, points: float | Mapping[str, float] = 0, tolerance: float = 1e-3
) -> Declare:
    """Declare an answer that is a file. Checks get what it holds, in the form of the stub's return annotation.

    file: its name, whose ending says how it is read. That happens in the student's process, and never in the judge.
    rows: how many rows it must have, which a handout checks along with the form.
    points, tolerance: for agreeing with the reference. Without points, its checks carry them.
    """
    require_path(file)
    if PurePosixPath(file).suffix not in ENDINGS:
        raise ValueError(f"a saved answer is a file that ends in one of {', '.join(ENDINGS)}")
    if rows is not None and not (isinstance(rows, int) and rows > 0):
        raise ValueError("rows must be a whole number above 0")

    def decorate(stub: Any) -> Problem:
        problem = value(points=points, tolerance=tolerance)(stub)
        kind = SavedKind(SavedFile(file, rows, labelled=getattr(problem.returns, "__name__", "") == "DataFrame"))
        form, *comparisons = problem.checks
        return replace(problem, kind=kind, file=file, checks=[replace(form, function=kind.require_rows), *comparisons])

    return decorate


def saved_files(problems: Mapping[str, Problem]) -> dict[str, SavedFile]:
    """Return the file of each problem whose answer is one."""
    return {name: problem.kind.file for name, problem in problems.items() if isinstance(problem.kind, SavedKind)}
