"""One source notebook: its cells' roles, its questions, and the version that students get."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import md5
from pathlib import Path
from typing import Any

from grader.api import GraderError

from ..markers import misspelt, strip_regions
from ..model import Question, Test, Visibility
from ..notebooks.cells import Notebook, NotebookCell, read_master
from ..notebooks.matching import CellRole, Original, essence
from . import GIVEN
from .config import Config

TITLES = {
    Visibility.VISIBLE: "Tests",
    Visibility.PARTLY_HIDDEN: "Visible and hidden tests",
    Visibility.HIDDEN: "Hidden tests",
}

_AUTOTEST = re.compile(r"^\s*#+\s*(HASHED\s+)?AUTOTEST\b", re.MULTILINE)


@dataclass
class Graded:
    """A cell that carries points."""

    index: int
    points: float
    is_task: bool
    name: str
    """The name of its problem, which is its `grade_id` unless another notebook has that too."""


class NbgraderMaster:
    """The staff's notebook for an nbgrader assignment."""

    def __init__(self, path: Path, config: Config) -> None:
        self.name = path.name
        self.notebook = read_master(path)
        self.leaks: list[str] = []
        self.graded: list[Graded] = []
        self._config = config
        self._doubtful: set[int] = set()
        """The cells whose markers are wrong, so that any of their text may be secret."""
        self.is_released = _is_released(self.notebook, config)
        """It is a copy that was given to students, so it lacks any hidden tests."""
        self.originals: list[Original] = []
        for index, cell in enumerate(self.notebook.cells):
            if label_of(cell) and any(each.label == label_of(cell) for each in self.originals):
                if not self.is_released:
                    raise GraderError(f"Two cells of {self.name} have the grade_id {label_of(cell)}. Change one.")
                cell = NotebookCell(cell.kind, cell.text, cell.number)  # A student who checks their work has copied it.
            self.originals.append(self._read(index, cell))

    def likeness(self, notebook: Notebook) -> float:
        """Count the cells of this notebook that a student's has."""
        known = {label_of(cell) for cell in notebook.cells} | {essence(cell.text) for cell in notebook.cells}
        return sum(bool({each.label, essence(each.released)} & known - {""}) for each in self.originals)

    def step_name(self, index: int) -> str:
        return f"{GIVEN}{self.name}, cell {index + 1}>"

    def has_hidden_text(self, index: int) -> bool:
        return index in self._doubtful or self.originals[index].released != self.originals[index].cell.text

    def visible_code(self, index: int) -> str:
        return "" if index in self._doubtful else self.originals[index].released

    def questions(self) -> Iterator[Question]:
        start = 0
        for graded in self.graded:
            prose = [
                each.released
                for index, each in enumerate(self.originals[start : graded.index + 1], start)
                if each.cell.kind == "markdown" and each.role is not CellRole.ANSWER and index not in self._doubtful
            ]
            statement, start = "\n\n".join(prose[-3:]), graded.index + 1
            if self.originals[graded.index].role is CellRole.TEST:
                yield Question(graded.name, (self._test(graded),), statement=statement)
            else:
                yield Question(graded.name, by_hand=graded.points, statement=statement)

    def student_cells(self) -> list[NotebookCell]:
        """Return the released cells, with the metadata that nbgrader's own tools expect."""
        cells = []
        for original in self.originals:
            cell = NotebookCell(original.cell.kind, original.released, saved=dict(original.cell.saved))
            if original.label:
                flags = {"grade": False, "solution": False, "locked": False, **_flags(cell), "schema_version": 3}
                flags |= {"cell_type": cell.kind, "checksum": _checksum(cell)}
                locks = {"deletable": False} | ({"editable": False} if original.is_fixed else {})
                cell.saved["metadata"] = {**cell.saved["metadata"], **locks, "nbgrader": flags}
            cells.append(cell)
        return cells

    def _test(self, graded: Graded) -> Test:
        visibility = Visibility.VISIBLE
        if self.has_hidden_text(graded.index):
            has_visible = re.search(r"(?m)^\s*[^#\s]", self.visible_code(graded.index))
            visibility = Visibility.PARTLY_HIDDEN if has_visible else Visibility.HIDDEN
        return Test("tests", TITLES[visibility], graded.points, self.step_name(graded.index), visibility)

    def _read(self, index: int, cell: NotebookCell) -> Original:
        flags, place = _flags(cell), f"{self.name}, cell {index + 1},"
        if cell.kind == "code" and flags.get("grade") and _AUTOTEST.search(cell.text):
            raise GraderError(
                f"{place} uses AUTOTEST, which only nbgrader can expand. Run `nbgrader generate_assignment "
                "--source_with_tests`, and give the assignment's folder in source_with_tests."
            )
        role = _role(cell)
        if flags.get("grade") or flags.get("task"):
            is_task = role is CellRole.LOCKED
            self.graded.append(Graded(index, _points(flags, place), is_task, label_of(cell)))
        if role is not CellRole.PLAIN and not label_of(cell):
            raise GraderError(f"{place} has no grade_id. Give it one.")
        released, faults = self._release(cell, role)
        self.leaks += [f"{place} {fault}." for fault in faults]
        if faults:
            self._doubtful.add(index)
        return Original(cell, released, role, label_of(cell) if role is not CellRole.PLAIN else "")

    def _release(self, cell: NotebookCell, role: CellRole) -> tuple[str, list[str]]:
        """Return a cell's text for students, and what is wrong with its markers."""
        config = self._config
        stub = config.code_stub if cell.kind == "code" else config.text_stub
        solution = strip_regions(
            cell.text, config.begin_solution_delimeter, config.end_solution_delimeter, lambda opening: stub
        )
        tests = strip_regions(solution.text, config.begin_test_delimeter, config.end_test_delimeter)
        scheme = strip_regions(tests.text, config.begin_mark_scheme_delimeter, config.end_mark_scheme_delimeter)
        faults = [*misspelt(scheme.text, config.markers), *solution.faults, *tests.faults, *scheme.faults]
        if solution.found and role is not CellRole.ANSWER:
            faults.append("has a solution, but is not marked as an answer")
        is_stub = self.is_released and _flags(cell).get("checksum") == _checksum(cell)
        return stub if role is CellRole.ANSWER and not (solution.found or is_stub) else scheme.text, faults


def label_of(cell: NotebookCell) -> str:
    return str(_flags(cell).get("grade_id") or "")


def _flags(cell: NotebookCell) -> dict[str, Any]:
    return cell.metadata("nbgrader")


def _role(cell: NotebookCell) -> CellRole:
    flags = _flags(cell)
    if flags.get("solution"):
        return CellRole.ANSWER
    if flags.get("grade") and cell.kind == "code":
        return CellRole.TEST
    is_locked = flags.get("locked") and label_of(cell)
    return CellRole.LOCKED if is_locked or flags.get("grade") or flags.get("task") else CellRole.PLAIN


def _points(flags: dict[str, Any], place: str) -> float:
    """Return a cell's points. The oldest metadata has points as text, which may be empty."""
    try:
        points = float(flags.get("points") or 0)
    except (TypeError, ValueError):
        points = -1
    if not 0 <= points < float("inf"):
        raise GraderError(f"{place} is worth {flags['points']!r} points. Give a number that is 0 or more.")
    return points


def _is_released(notebook: Notebook, config: Config) -> bool:
    """nbgrader gives each cell a checksum when it releases it, but a source notebook may have kept old ones."""
    labelled = [cell for cell in notebook.cells if _role(cell) is not CellRole.PLAIN]
    has_markers = any(marker in cell.text for cell in notebook.cells for marker in config.markers)
    return not has_markers and all("checksum" in _flags(cell) for cell in labelled)


def _checksum(cell: NotebookCell) -> str:
    """Return the checksum that nbgrader gives a released cell."""
    flags = _flags(cell)
    grade, solution = bool(flags.get("grade")), bool(flags.get("solution"))
    locked = not solution and (grade or bool(flags.get("locked")))
    parts = [cell.text, cell.kind, grade, solution, locked, label_of(cell), _points(flags, "") if grade else ""]
    return md5("".join(map(str, parts)).encode(), usedforsecurity=False).hexdigest()
