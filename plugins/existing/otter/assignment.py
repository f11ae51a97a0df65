"""An otter assignment, from whichever of its sources."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grader.api import GraderError, ProblemResult
from grader.execution import Files

from ..assignment import ExistingAssignment
from ..course import content_of, imports_in, only_named_by, scripts
from ..model import MutatedSolution, Question, RunnableWork, Test, Visibility
from ..notebooks.cells import Notebook, NotebookCell, read_master, write_notebook
from ..notebooks.matching import CellRole, essence
from ..notebooks.work import choose, mutants_of
from ..steps import Remark
from .master import MasterQuestion
from .program import Checks, OtterProgram, listed_checks, step_name
from .solutions import strip_solutions
from .sources import read_source
from .test_files import TestFile

_CHECK = re.compile(r"""\.check\(["']([^"']+)""")


class OtterAssignment(ExistingAssignment):
    server = "grader.plugins.existing.otter.server"
    on_a_crash = "In otter, a process that dies loses every score."
    departures = {
        Remark.NUMPY_BOOLEAN: "A NumPy boolean was accepted for Python's. otter would have failed that case.",
        Remark.RENAMED: "Your notebook was renamed. Its tests ran in their places, not at its end as in otter.",
        Remark.OLD_ARGUMENTS: "otter.Notebook was given an argument that otter no longer takes. It was ignored.",
    }

    def __init__(self, path: Path) -> None:
        self.source = read_source(path)
        super().__init__(path, Path(os.path.commonpath([path.parent, *(each.parent for each in self.source.paths)])))
        self.master = self.source.master
        self.guessed_from = self.root if self.source.is_guessed else None

    @property
    def name(self) -> str:
        return self.path.parent.name if self.path.name == "tests" else self.path.stem

    @property
    def given(self) -> dict[str, Path | bytes]:
        return dict(self.source.given)

    @cached_property
    def withheld(self) -> set[str]:
        """Whatever a master hands out is no secret."""
        found = only_named_by(self._checks.code(True), [*self._checks.code(False), *self._known_code], self.given)
        return found - self.master.files("files").keys() if self.master else found

    @property
    def paths(self) -> list[Path]:
        return self.source.paths

    @property
    def libraries(self) -> list[str]:
        return ["IPython", *imports_in([*self._checks.code(True), *self._known_code])]

    @cached_property
    def questions(self) -> list[Question]:
        tested = {stem: _question(stem, test, self._scale) for stem, test in self.source.tests.items() if test.cases}
        names = [question.name for question in tested.values()]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise GraderError(f"Two test files have the name {repeated}. Change one of them.")
        if not self.master:
            return list(tested.values())
        wanted = [each for each in self.master.questions if each.name in tested or each.is_manual]
        return [self._with_master(tested.get(each.name, Question(each.name)), each) for each in wanted]

    def open(self, files: Files, main: str | None, given: Files) -> RunnableWork:
        [notebook] = choose(files, main, {self._notebook_name: self._likeness}, given).values()
        if self.source.is_guessed:
            given = {name: content for name, content in given.items() if name not in scripts(files)}
        program = OtterProgram(notebook, files, given, self._checks, self._seeding)
        return RunnableWork([program], program.answers(self.master) if self.master else {}, program.places(given))

    def adjust(self, problems: dict[str, ProblemResult]) -> list[str]:
        """With `score_threshold`, the tests as a whole are passed or failed."""
        threshold = self.source.config.get("score_threshold")
        steps = {(question.name, test.name) for question in self.questions for test in question.tests}
        checks = [
            check for name, problem in problems.items() for check in problem.checks if (name, check.name) in steps
        ]
        if threshold is None or any(check.pending for check in checks):
            return []
        possible = sum(check.possible for check in checks)
        is_passed = sum(check.score for check in checks) >= threshold * possible - 1e-6
        for check in checks:
            check.score = check.possible if is_passed else 0
        for problem in problems.values():
            problem.score = round(sum(check.score for check in problem.checks), 6)
        return [f"The tests give all of their points for {threshold:.0%} or more of them, and none for less."]

    def mutants(self, question: str) -> Iterator[MutatedSolution]:
        """Each cell of the solution is mutated for the first question that is checked after it."""
        notebook, files = self._solution or Notebook("", []), self.solutions()
        for index, cell in enumerate(notebook.cells):
            if cell.kind == "code" and self._next_checked(notebook.cells[index:]) == question:
                yield from mutants_of(notebook, index, strip_solutions(cell.text).text, files)

    def leaks(self) -> list[str]:
        return self.master.leaks if self.master else []

    def student_version(self) -> Files:
        """Without a master there is no notebook to give, and nothing says which of the files students may see."""
        tests = self.source.tests
        files = {f"tests/{stem}.py": test.file_for_students() for stem, test in tests.items()}
        if not self.master:
            return files
        config, metadata = self.master.config, dict(self.master.notebook.metadata)
        metadata["otter"] = {"OK_FORMAT": not any(test.source for test in tests.values())}
        metadata["otter"] |= {"assignment_name": config["name"]} if config.get("name") else {}
        if not (config.get("tests") or {}).get("files"):
            files, metadata["otter"]["tests"] = {}, {stem: test.for_students() for stem, test in tests.items()}
        files |= {name: path.read_bytes() for name, path in self.master.files("files").items()}
        return files | {self.master.name: write_notebook(self.master.cells(solved=False), metadata)}

    def starter(self) -> Files:
        return {name: content_of(self.given[name]) for name in scripts(self.given)} | self.blank()

    def blank(self) -> Files:
        solved = self._solution.cells if self._solution else []
        stripped = [replace(cell, text=strip_solutions(cell.text).text) for cell in solved]
        return {self._notebook_name: write_notebook(self.master.cells(solved=False) if self.master else stripped, {})}

    def solutions(self) -> Files:
        listed = self.master.files("student_files") if self.master else {}
        notebook = {self._solution.name: write_notebook(self._solution.cells, {})} if self._solution else {}
        return {name: path.read_bytes() for name, path in listed.items()} | notebook

    @cached_property
    def _known_code(self) -> list[str]:
        """The code of the solution's cells, if there is a solution."""
        cells = self._solution.cells if self._solution else []
        return [cell.text for cell in cells if cell.kind == "code"]

    @cached_property
    def _solution(self) -> Notebook | None:
        if self.master:
            return Notebook(self.master.name, self.master.cells(solved=True))
        return read_master(self.source.solution) if self.source.solution else None

    @cached_property
    def _checks(self) -> Checks:
        return Checks(self.source.tests)

    @cached_property
    def _notebook_name(self) -> str:
        return (self.source.solution or self.path.with_suffix(".ipynb")).name

    @cached_property
    def _seeding(self) -> str:
        seed, variable = self.source.config.get("seed"), self.source.config.get("seed_variable")
        if seed is None:
            return ""
        if variable:
            return f"{variable} = {seed}"
        return f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"

    @cached_property
    def _scale(self) -> float:
        """What `points_possible` multiplies each case's points by."""
        total = sum(sum(test.shares()) for test in self.source.tests.values())
        wanted = self.source.config.get("points_possible")
        return wanted / total if wanted is not None and total else 1

    def _likeness(self, notebook: Notebook) -> float:
        """Count the questions that a notebook checks, and the master's cells that it has."""
        texts = {essence(cell.text) for cell in notebook.cells}
        shared = sum(essence(each.released) in texts for each in self.master.originals) if self.master else 0
        return shared + len({stem for cell in notebook.cells for stem in self._checked_by(cell)})

    def _checked_by(self, cell: NotebookCell) -> list[str]:
        called = _CHECK.findall(cell.text) if cell.kind == "code" else []
        return [stem for stem in (*called, *listed_checks(cell)) if stem in self.source.tests]

    def _next_checked(self, cells: list[NotebookCell]) -> str | None:
        return next((self.source.tests[stem].name for cell in cells for stem in self._checked_by(cell)), None)

    def _with_master(self, question: Question, asked: MasterQuestion) -> Question:
        """Add the statement, and the marker's points. Where tests have the points, the marker can only adjust them."""
        assert self.master
        originals = self.master.originals[asked.start : asked.end]
        prose = [each.released for each in originals if each.cell.kind == "markdown" and each.role is CellRole.PLAIN]
        points = asked.settings.get("points") or 0
        if asked.is_manual and not question.tests and not isinstance(points, int | float):
            raise GraderError(f"The points of {asked.name} are not a number.")
        by_hand = (0 if question.tests else points) if asked.is_manual else None
        return replace(question, statement="\n\n".join(prose), by_hand=by_hand)


def _question(stem: str, test: TestFile, scale: float) -> Question:
    tests = []
    for number, (case, share) in enumerate(zip(test.cases, test.shares())):
        name, step = f"case_{number + 1}", step_name(stem, number)
        if case.hidden:
            tests.append(Test(name, f"Hidden case {number + 1}", share * scale, step, Visibility.HIDDEN))
        else:
            tests.append(
                Test(name, case.name or f"Case {number + 1}", share * scale, step, advice=case.failure_message)
            )
    return Question(test.name, tuple(tests), all_or_nothing=test.all_or_nothing)
