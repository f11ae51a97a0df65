"""An nbgrader assignment: one or more source notebooks, and the files beside them."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from grader.execution import Files

from ..assignment import ExistingAssignment
from ..course import files_named, files_under, imports_in
from ..model import MutatedSolution, Question, RunnableWork
from ..notebooks.cells import NotebookCell, read_master, write_notebook
from ..notebooks.matching import CellRole
from ..notebooks.work import choose, mutants_of
from ..steps import Remark
from . import is_master
from .config import CONFIG, Config, read_config
from .master import NbgraderMaster
from .program import NbgraderProgram

STAGES = ("source", "source_with_tests", "release")
"""The folders of a course that hold a folder for each assignment."""
WITHOUT_A_LIMIT = 600
"""The seconds that a cell gets if the course has turned nbgrader's timeout off."""


class NbgraderAssignment(ExistingAssignment):
    server = "grader.plugins.existing.nbgrader.server"
    on_a_crash = "In nbgrader, a process that dies loses every score."
    credit_is_implicit = True
    departures = {
        Remark.WARNED: "A warning or other text went to stderr. nbgrader gives 0 for that, but here it costs nothing.",
        Remark.UNUSUAL_NUMBER: "The test's last value was read as its score. nbgrader reads only plain numbers so.",
        Remark.NEGATIVE_CREDIT: "The test's score was negative or NaN, so it is 0. nbgrader gives full marks for that.",
        Remark.EXCESS_CREDIT: "The test's score was cut to its maximum. nbgrader would have stopped grading.",
    }

    def __init__(self, path: Path) -> None:
        self.folder = path if path.is_dir() else path.parent
        if self.folder.parent.name in STAGES:
            super().__init__(path, root=self.folder.parents[1])
        else:
            super().__init__(path, root=path.parent)
            self.guessed_from = None if path.is_dir() else self.folder
        self._paths = sorted(filter(is_master, path.iterdir())) if path.is_dir() else [path]

    @cached_property
    def config(self) -> Config:
        return read_config(self.root / CONFIG)

    @property
    def seconds(self) -> float:  # type: ignore[override]
        timeout = self.config.timeout
        return timeout if timeout and timeout > 0 else WITHOUT_A_LIMIT

    @property
    def caveat(self) -> str:  # type: ignore[override]
        released = " This is a released copy, without any hidden tests: give the source notebook if there is one."
        return super().caveat + (released if any(master.is_released for master in self.masters) else "")

    @cached_property
    def masters(self) -> list[NbgraderMaster]:
        masters = [NbgraderMaster(path, self.config) for path in self._paths]
        counts = Counter(graded.name for master in masters for graded in master.graded)
        for master in masters:
            for graded in master.graded:
                if counts[graded.name] > 1:
                    graded.name = f"{Path(master.name).stem}.{graded.name}"
        return masters

    @cached_property
    def given(self) -> dict[str, Path]:
        """A lone notebook may lie among anything, so it gets only the files that it names."""
        if self.guessed_from:
            return files_named(self.folder, self.masters[0].notebook.code)
        found = files_under(self.folder, self.folder)
        return {name: path for name, path in found.items() if path.suffix != ".ipynb" and name != CONFIG}

    @property
    def paths(self) -> list[Path]:
        return [*self._paths, *self.given.values(), *filter(Path.is_file, [self.root / CONFIG])]

    @property
    def libraries(self) -> list[str]:
        fixed = [
            each.cell.text for master in self.masters for each in master.originals if each.role is not CellRole.ANSWER
        ]
        return ["IPython", *imports_in(fixed)]

    @cached_property
    def questions(self) -> list[Question]:
        return [question for master in self.masters for question in master.questions()]

    def open(self, files: Files, main: str | None, given: Files) -> RunnableWork:
        notebooks = choose(files, main, {master.name: master.likeness for master in self.masters}, given)
        work = RunnableWork()
        for master in self.masters:
            if master.name not in notebooks:
                work.not_handed_in |= {graded.name: f"{master.name} was not handed in." for graded in master.graded}
                continue
            program = NbgraderProgram(master, notebooks[master.name], files, given)
            work.programs.append(program)
            work.answers |= program.answers
            work.places |= program.places(given)
            work.notes += program.notes()
        return work

    def mutants(self, question: str) -> Iterator[MutatedSolution]:
        """Each answer is mutated for the first test that follows it."""
        solutions = self.solutions()
        for master in self.masters if solutions else ():
            tests = [graded for graded in master.graded if master.originals[graded.index].role is CellRole.TEST]
            by_hand = {graded.index for graded in master.graded}
            for index, original in enumerate(master.originals):
                tester = next((graded.name for graded in tests if graded.index > index), None)
                is_code_answer = original.role is CellRole.ANSWER and original.cell.kind == "code"
                if tester == question and is_code_answer and index not in by_hand:
                    yield from mutants_of(master.notebook, index, original.released, solutions)

    def leaks(self) -> list[str]:
        return [leak for master in self.masters for leak in master.leaks]

    def student_version(self) -> Files:
        header, footer = self._cells_of(self.config.header), self._cells_of(self.config.footer)
        files = {name: path.read_bytes() for name, path in self.given.items()}
        for master in self.masters:
            cells = master.student_cells() if master.is_released else [*header, *master.student_cells(), *footer]
            files[master.name] = write_notebook(cells, master.notebook.metadata)
        return files

    def starter(self) -> Files:
        helpers = {name: path.read_bytes() for name, path in self.given.items() if path.suffix == ".py"}
        return helpers | {
            each.name: write_notebook(each.student_cells(), each.notebook.metadata) for each in self.masters
        }

    def solutions(self) -> Files:
        """A released copy has a solution only if someone has filled it in."""
        answers = [each for master in self.masters for each in master.originals if each.role is CellRole.ANSWER]
        if all(master.is_released for master in self.masters) and all(
            each.released == each.cell.text for each in answers
        ):
            return {}
        return {path.name: path.read_bytes() for path in self._paths}

    def _cells_of(self, notebook: str) -> list[NotebookCell]:
        path = self.root / notebook
        return read_master(path).cells if path.is_file() else []
