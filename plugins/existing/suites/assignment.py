"""A suite of pytest or unittest tests as an assignment. Each test is a problem."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from grader.api import GraderError, formats
from grader.api.formats import Location
from grader.execution import Files

from ..assignment import ExistingAssignment
from ..course import SETTINGS, imports_in, only_named_by, scripts
from ..model import MutatedSolution, Question, RunnableWork
from . import is_tests_folder
from .arranging import arranged, has_module
from .collected import CollectedTests
from .layout import REFERENCE_NAME, Layout
from .program import SuiteProgram
from .starters import starter_of
from .survey import SurveyRequest, survey

ADVICE = f"List the modules that students write in {SETTINGS}, as student_modules: [NAME]."
_GRADESCOPE_FOLDER = re.compile(rb"/autograder/(submission|source)\b")


class SuiteAssignment(ExistingAssignment):
    server = "grader.plugins.existing.suites.server"
    on_a_crash = "Under pytest alone, it would have ended the whole run."

    def __init__(self, path: Path) -> None:
        folder = path if path.is_dir() else path.parent
        super().__init__(path, folder.parent if is_tests_folder(folder) else folder)
        self.layout = Layout(path, self.settings.student_modules, self.root)
        self.student_modules = self.layout.certain
        self.guessed_from = self.root
        if not self.layout.possible:
            raise GraderError(f"The tests in {path} import no module of the student's. {ADVICE}")

    @property
    def name(self) -> str:
        return self.path.parent.name if is_tests_folder(self.path) else self.path.stem

    @property
    def given(self) -> dict[str, Path]:
        return self.layout.given

    @property
    def paths(self) -> list[Path]:
        layout = self.layout
        return [*layout.tests.values(), *layout.given.values(), *layout.solution_files().values(), *layout.runners]

    @cached_property
    def withheld(self) -> set[str]:
        def read_by_pytest(with_hidden: bool) -> list[str]:
            code = scripts(self._collected.suites[with_hidden].files)
            return [text for name, text in code.items() if name in self.layout.tests | self.layout.support]

        visible = [*read_by_pytest(False), *scripts(self.solutions()).values()]
        return only_named_by(read_by_pytest(True), visible, self.given)

    @cached_property
    def libraries(self) -> list[str]:
        return ["pytest", *imports_in(scripts(self._code).values())]

    @property
    def questions(self) -> list[Question]:
        return self._collected.questions

    def open(self, files: Files, main: str | None, given: Files) -> RunnableWork:
        layout = self.layout
        files, notes = arranged(files, main, layout, self.libraries)
        if absent := sorted(name for name in layout.doubtful if not has_module(files, name)):
            raise GraderError(f"There is no {absent[0]}.py, and the copy beside the tests may be a solution. {ADVICE}")
        program = SuiteProgram(files, given, self._collected.suites, self.libraries, notes)
        return RunnableWork([program], places={name: Location(name, 1) for name in scripts(program.own)}, notes=notes)

    def read_beside(self, path: Path) -> Files:
        return formats.read_beside(path, [f"{name}.py" for name in self.layout.possible])

    def mutants(self, question: str) -> Iterator[MutatedSolution]:
        """Each definition of the solution is mutated for the first test that names it."""
        solution = self.solutions()
        for name, source in scripts(solution).items():
            for line, change, text in formats.mutate(source):
                statement = next(each for each in ast.parse(source).body if line <= (each.end_lineno or 0))
                is_main = isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)
                if not is_main and self._collected.first_to_name(getattr(statement, "name", "")) == question:
                    yield MutatedSolution(Location(name, line), change, solution | {name: text.encode()})

    def leaks(self) -> list[str]:
        starters = {name: starter_of(source) for name, source in scripts(self.solutions()).items()}
        return [f"{name} {fault}." for name, starter in starters.items() for fault in starter.faults]

    def student_version(self) -> Files:
        data = {name: path.read_bytes() for name, path in self.given.items() if name not in self._code}
        files = {name: content for name, content in (data | self.starter()).items() if name not in self.withheld}
        for name in scripts(self.given):
            if name in files and REFERENCE_NAME.fullmatch(Path(name).stem):
                raise GraderError(f"Nothing was written, because the tests need {name}, which looks like a solution.")
        return files

    def starter(self) -> Files:
        return self.blank() | self._collected.suites[False].files

    def blank(self) -> Files:
        solution = self.solutions()
        empty = {f"{name}.py": b"" for name in self.layout.certain if not has_module(solution, name)}
        return empty | {name: starter_of(source).text.encode() for name, source in scripts(solution).items()}

    def solutions(self) -> Files:
        return {name: path.read_bytes() for name, path in self.layout.solution_files().items()}

    @cached_property
    def _code(self) -> Files:
        """The tests and their helpers. Gradescope's two folders are both the working folder here."""
        files = {name: path for name, path in self.given.items() if name.endswith(".py")} | self.layout.tests
        return {name: _GRADESCOPE_FOLDER.sub(b".", path.read_bytes()) for name, path in files.items()}

    @cached_property
    def _collected(self) -> CollectedTests:
        layout = self.layout
        files = {name: path.read_bytes() for name, path in (self.given | self.listed_files).items()} | self._code
        asked = SurveyRequest(layout.config, list(layout.tests), sorted(layout.possible))
        return CollectedTests(self._code, survey(files, self.solutions(), asked, self.limits), layout)
