"""An otter master notebook: its questions and their tests, and the versions with and without the solutions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from grader.api import GraderError

from ..course import listed_files
from ..markers import misspelt
from ..notebooks.cells import NotebookCell, read_master
from ..notebooks.matching import CellRole, Original
from .solutions import strip_ignored, strip_solutions
from .test_cells import read_tests
from .test_files import TestFile

BLOCKS = ("QUESTION", "PROMPT", "SOLUTION", "TESTS")
PLACEHOLDER = "_Type your answer here, replacing this text._"

_BOUNDARY = re.compile(rf"#\s+(BEGIN|END)\s+({'|'.join(BLOCKS)})", re.IGNORECASE)
_CONFIG = re.compile(r"#\s+ASSIGNMENT\s+CONFIG", re.IGNORECASE)
_IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.IGNORECASE)
_FENCE = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)\n[ \t]*```[ \t]*$", re.MULTILINE | re.DOTALL)


@dataclass
class MasterQuestion:
    name: str
    settings: dict[str, Any]
    start: int
    """The index of its first cell in the student's version."""
    end: int = 0
    blocks: set[str] = field(default_factory=set)
    test_cells: list[NotebookCell] = field(default_factory=list)
    tests: TestFile | None = None

    @property
    def is_manual(self) -> bool:
        return bool(self.settings.get("manual"))


class OtterMaster:
    """The staff's notebook for an otter assignment."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self.notebook = read_master(path)
        self.config: dict[str, Any] = {}
        self.questions: list[MasterQuestion] = []
        self.originals: list[Original] = []
        """The cells of the student's version, each with the staff's text."""
        self.leaks: list[str] = []
        self._path = path
        self._open: list[str] = []
        for cell in _unfenced(self.notebook.cells):
            if not _IGNORED.match(cell.text):
                self._read(cell)
        if self._open:
            raise GraderError(f"{self.name} has BEGIN {self._open[-1]} with no END {self._open[-1]} after it.")

    def cells(self, solved: bool) -> list[NotebookCell]:
        """Return the notebook as students get it, or the same with the solutions filled in."""
        cells = [replace(each.cell, text=each.cell.text if solved else each.released) for each in self.originals]
        seed = self.config.get("seed") or {}
        if variable := seed.get("variable"):
            value = seed.get("autograder_value" if solved else "student_value")
            for cell in cells:
                cell.text = re.sub(rf"(?m)^(\s*{re.escape(variable)})\s*=(?!=).*", rf"\1 = {value}", cell.text)
        argument = "" if self.config.get("runs_on", "default") != "default" else f'"{self.name}"'
        start = [NotebookCell("code", f"# Initialize Otter\nimport otter\ngrader = otter.Notebook({argument})")]
        end = [NotebookCell("code", "grader.check_all()")] if self.config.get("check_all_cell") else []
        if self.config.get("export_cell", True) is not False:
            end.append(
                NotebookCell(
                    "code", "# Save your notebook, then run this cell to make a zip.\ngrader.export(pdf=False)"
                )
            )
        return (start if self.config.get("init_cell", True) else []) + cells + end

    def files(self, setting: str) -> dict[str, Path]:
        """Return the files that one of its settings lists."""
        return listed_files(self._path, self.config.get(setting) or ())

    def _read(self, cell: NotebookCell) -> None:
        boundary = _BOUNDARY.match(cell.text) if cell.kind == "raw" else None
        if cell.kind == "raw" and _CONFIG.match(cell.text):
            self.config |= self._yaml(cell.text, cell)
            if shared := self.config.get("config_file"):
                self.config = self._yaml((self._path.parent / shared).read_text("utf-8"), cell) | self.config
        elif boundary and boundary[1].upper() == "BEGIN":
            self._begin(boundary[2].upper(), cell)
        elif boundary:
            self._end(boundary[2].upper(), cell)
        elif self._open[-1:] == ["TESTS"]:
            self.questions[-1].test_cells.append(cell)
        else:
            self._add(cell)

    def _begin(self, block: str, cell: NotebookCell) -> None:
        if self._open != ([] if block == "QUESTION" else ["QUESTION"]):
            where = f"before END {self._open[-1]}" if self._open else "outside a question"
            raise self._error(cell, f"has BEGIN {block} {where}")
        self._open.append(block)
        if block == "QUESTION":
            settings = self._yaml(cell.text, cell)
            name = str(settings.get("name", ""))
            if not name or any(question.name == name for question in self.questions):
                raise self._error(cell, "begins a question that has no name of its own")
            self.questions.append(MasterQuestion(name, settings, len(self.originals)))
        self.questions[-1].blocks.add(block)

    def _end(self, block: str, cell: NotebookCell) -> None:
        if self._open[-1:] != [block]:
            raise self._error(cell, f"has END {block} with no BEGIN {block} open")
        self._open.pop()
        question = self.questions[-1]
        if block != "QUESTION":
            return
        question.end = len(self.originals)
        if question.test_cells:
            ok_format = (self.config.get("tests") or {}).get("ok_format", True)
            question.tests, faults = read_tests(question.name, question.settings, question.test_cells, ok_format)
            self.leaks += [f"{self.name}, {fault}." for fault in faults]
            self._add_check(question, question.tests)

    def _add_check(self, question: MasterQuestion, tests: TestFile) -> None:
        """Mark where the question is graded: with a cell that students run, or else in the last cell's metadata."""
        is_useful = "PROMPT" in question.blocks or not all(case.hidden for case in tests.cases)
        if is_useful and question.settings.get("check_cell", True):
            check = f'grader.check("{question.name}")'
            self.originals.append(Original(NotebookCell("code", check), check, CellRole.LOCKED))
        elif self.originals:
            last = self.originals[-1].cell
            names = [*last.metadata("otter").get("tests", []), question.name]
            last.saved = {**last.saved, "metadata": {**last.saved.get("metadata", {}), "otter": {"tests": names}}}

    def _add(self, cell: NotebookCell) -> None:
        block = self._open[-1] if self._open else ""
        kept = strip_ignored(cell.text)
        cell, released, faults = replace(cell, text=kept.text), kept.text, kept.faults
        if cell.kind == "code":
            released, found, more = strip_solutions(cell.text)
            is_stripped = block == "SOLUTION" or self.config.get("strip_solutions_from_all_cells")
            faults += more
            if found and not is_stripped and "SOLUTION" in cell.text:
                faults.append("has a solution outside a SOLUTION block")
        else:
            faults += misspelt(
                cell.text.partition("\n")[0], [f"BEGIN {each}" for each in BLOCKS] if "#" in cell.text[:2] else []
            )
        self.leaks += [f"{self.name}, cell {cell.number}, {fault}." for fault in faults]
        if block == "SOLUTION" and cell.kind == "markdown" and "otter_include" not in cell.tags:
            question = self.questions[-1]
            if question.is_manual and "PROMPT" not in question.blocks:
                question.blocks.add("PROMPT")
                self.originals.append(Original(NotebookCell("markdown", cell.text), PLACEHOLDER, CellRole.ANSWER))
        else:
            self.originals.append(
                Original(cell, released, CellRole.ANSWER if block in ("SOLUTION", "PROMPT") else CellRole.PLAIN)
            )

    def _yaml(self, text: str, cell: NotebookCell) -> dict[str, Any]:
        try:
            settings = yaml.safe_load(text) or {}
        except yaml.YAMLError:
            settings = None
        if not isinstance(settings, dict):
            raise self._error(cell, "has settings that are not valid YAML")
        return settings

    def _error(self, cell: NotebookCell, fault: str) -> GraderError:
        """Return the error for a cell of the master.

        A boundary that is out of place usually follows one that is misspelt.
        """
        return GraderError(" ".join([f"{self.name}, cell {cell.number}, {fault}.", *self.leaks[-1:]]))


def _unfenced(cells: list[NotebookCell]) -> Iterator[NotebookCell]:
    """Yield the cells, with each fenced block of the language `otter` as a raw cell of its own."""
    for cell in cells:
        parts = _FENCE.split(cell.text) if cell.kind == "markdown" else []
        if len(parts) < 2:
            yield cell
            continue
        for index, part in enumerate(parts):
            if part.strip():
                saved = {"attachments": cell.saved.get("attachments")}
                yield NotebookCell("raw" if index % 2 else "markdown", part.strip("\n"), cell.number, saved)
