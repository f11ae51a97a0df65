"""A suite of pytest or unittest tests as an assignment. Each test is a problem."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from importlib.util import decode_source
from itertools import groupby, zip_longest
from pathlib import Path

import msgspec

from grader.api import GraderError, formats
from grader.api.formats import Location
from grader.execution import Files

from ..assignment import ExistingAssignment
from ..course import SETTINGS, imports_in, only_named_by, scripts
from ..model import Mutant, Question, Test, Visibility, Work
from ..source import Function, first_line, without
from ..steps import Step
from . import is_tests_folder
from .layout import CONFIGS, REFERENCE_NAME, RUNNERS, Layout
from .program import Suite, SuiteProgram, arranged, has_module
from .starters import starter_of
from .survey import Asked, Found, Survey, survey

_GRADESCOPE_FOLDER = re.compile(rb"/autograder/(submission|source)\b")
_DEFAULT_VISIBILITY = re.compile(r"""JSONTestRunner\([^)]*?\bvisibility\s*=\s*["'](\w+)""")


class SuiteAssignment(ExistingAssignment):
    server = "grader.plugins.existing.suites.server"
    on_a_crash = "Under pytest alone, it would have ended the whole run."

    def __init__(self, path: Path) -> None:
        folder = path if path.is_dir() else path.parent
        super().__init__(path, folder.parent if is_tests_folder(folder) else folder)
        self.layout = Layout(path, self.settings.student_modules, self.root)
        self.student_modules = self.layout.certain
        if not (self.layout.certain or self.layout.unknown or self.layout.doubtful):
            raise GraderError(
                f"The tests in {path} import no module of the student's. "
                f"Name it in {SETTINGS}, as student_modules: [NAME]."
            )

    @property
    def name(self) -> str:
        return self.path.parent.name if is_tests_folder(self.path) else self.path.stem

    @property
    def given(self) -> dict[str, Path]:
        return self.layout.given

    @cached_property
    def withheld(self) -> set[str]:
        roots = [name for name in self._code if name in self.layout.tests or name in self.layout.support]
        hidden, visible = (
            scripts({name: self._suites[each].files.get(name, b"") for name in roots}) for each in (True, False)
        )
        return only_named_by(hidden.values(), [*visible.values(), *scripts(self.solutions()).values()], self.given)

    @cached_property
    def files(self) -> dict[str, Path]:
        layout, runners = self.layout, filter(Path.is_file, (self.root / name for name in RUNNERS))
        paths = [*layout.tests.values(), *layout.given.values(), *layout.solution_files().values(), *runners]
        return {path.relative_to(self.root).as_posix(): path for path in paths} | self.settings_file

    @cached_property
    def libraries(self) -> list[str]:
        return ["pytest", *imports_in(scripts(self._code).values())]

    @cached_property
    def questions(self) -> list[Question]:
        tests = [found for found in self._survey.tests if not found.is_leaderboard]
        default = 0 if any(found.weight is not None for found in tests) else 1
        questions = []
        for name, found in zip(_short_names([found.id for found in tests]), tests):
            points = default if found.weight is None else found.weight
            if self._is_hidden(found):
                test = Test("test", "Hidden test", points, found.key, Visibility.HIDDEN, found.error_message or "")
                questions.append(Question(name, (test,)))
            else:
                title = found.doc.partition("\n")[0] or "Test"
                questions.append(Question(name, (Test("test", title, points, found.key),), statement=found.doc))
        return questions

    def open(self, files: Files, main: str | None, given: Files) -> Work:
        layout = self.layout
        wanted = layout.certain or layout.unknown
        files = arranged(files, main, wanted, [*layout.tests, *layout.given])
        if absent := sorted(name for name in layout.doubtful if not has_module(files, name)):
            raise GraderError(
                f"The submission has no {absent[0]}.py, and the copy beside the tests may be a solution. "
                f"Staff must list the modules that students write in {SETTINGS}, as student_modules: [NAME]."
            )
        program = SuiteProgram(files, given, self._suites, self.libraries)
        places = {name: Location(name, 1) for name in scripts(program.own)}
        return Work([program], places=places, notes=program.notes)

    def read_beside(self, path: Path) -> Files:
        return formats.read_beside(
            path, [f"{name}.py" for name in self.layout.certain | self.layout.unknown | self.layout.doubtful]
        )

    def mutants(self, question: str) -> Iterator[Mutant]:
        """Each definition of the solution is mutated for the first test that names it, or else for the last test."""
        solution = self.solutions()
        for name, source in scripts(solution).items():
            statements = ast.parse(source).body
            for line, change, text in formats.mutate(source):
                statement = next(each for each in statements if line <= (each.end_lineno or 0))
                is_main = isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)
                if not is_main and self._first_to_name(getattr(statement, "name", "")) == question:
                    yield Mutant(Location(name, line), change, solution | {name: text.encode()})

    def leaks(self) -> list[str]:
        return [
            f"{name} {fault}."
            for name, source in scripts(self.solutions()).items()
            for fault in starter_of(source).faults
        ]

    def handout(self) -> Files:
        if references := [
            name for name in scripts(self.given).keys() - self.withheld if REFERENCE_NAME.fullmatch(Path(name).stem)
        ]:
            raise GraderError(
                f"Nothing was written, because the tests need {references[0]}, which looks like a solution."
            )
        return super().handout()

    def student_version(self) -> Files:
        data = {name: path.read_bytes() for name, path in self.given.items() if name not in self._code}
        files = self.blank() | data | self._suites[False].files
        return {name: content for name, content in files.items() if name not in self.withheld}

    def starter(self) -> Files:
        return self.blank() | {name: code for name, code in self._suites[False].files.items() if name.endswith(".py")}

    def blank(self) -> Files:
        empty = {f"{name}.py": b"" for name in self.layout.certain if not has_module(self.solutions(), name)}
        return empty | {name: starter_of(source).text.encode() for name, source in scripts(self.solutions()).items()}

    def solutions(self) -> Files:
        return {name: path.read_bytes() for name, path in self.layout.solution_files().items()}

    @cached_property
    def _code(self) -> Files:
        """The tests and their helpers. Gradescope's two folders are both the working folder here."""
        files = {name: path for name, path in self.given.items() if name.endswith(".py")} | self.layout.tests
        return {name: _GRADESCOPE_FOLDER.sub(b".", path.read_bytes()) for name, path in files.items()}

    @cached_property
    def _config(self) -> str:
        holders = (
            name
            for name in CONFIGS
            if name in self.given and (name == CONFIGS[0] or b"pytest" in self.given[name].read_bytes())
        )
        return next(holders, "")

    @cached_property
    def _survey(self) -> Survey:
        layout = self.layout
        files = {name: path.read_bytes() for name, path in self.given.items()} | self._code
        asked = Asked(self._config, list(layout.tests), sorted(layout.certain | layout.unknown | layout.doubtful))
        return survey(files, self.solutions(), asked, self.limits)

    @cached_property
    def _suites(self) -> dict[bool, Suite]:
        tests = self._survey.tests
        visible = [found for found in tests if not self._is_hidden(found)]
        secret = {found.defined for found in tests} - {found.defined for found in visible}
        stripped = {
            name: _without_tests(code, {line for file, line in secret if file == name})
            for name, code in self._code.items()
        }
        imported = {part for name in imports_in(scripts(stripped).values()) for part in name.split(".")}
        unneeded = {name for name in self.layout.tests if Path(name).stem not in imported} - set(map(_file_of, visible))
        start = msgspec.json.encode([self._config, self._survey.plugins]).decode()
        return {
            True: Suite(self._code, Step("start", "<pytest>", start, hidden=bool(secret)), _steps(tests)),
            False: Suite(
                {name: stripped[name] for name in stripped.keys() - unneeded},
                Step("start", "<pytest>", start),
                _steps(visible),
            ),
        }

    @cached_property
    def _default_visibility(self) -> str:
        runner = self.root / RUNNERS[0]
        found = _DEFAULT_VISIBILITY.search(runner.read_text("latin-1")) if runner.is_file() else None
        return found[1] if found else "visible"

    def _is_hidden(self, found: Found) -> bool:
        return (found.visibility or self._default_visibility) != "visible" or found.error_message is not None

    def _first_to_name(self, definition: str) -> str:
        named = (question for question, words in self._words.items() if definition in words)
        return next(named, self.questions[-1].name)

    @cached_property
    def _words(self) -> dict[str, set[str]]:
        """The names in the code of each question's test."""
        functions = {
            (name, first_line(each)): each for name, code in scripts(self._code).items() for each in _functions(code)
        }
        defined = {found.key: functions.get(found.defined) for found in self._survey.tests}
        code = {question.name: defined[question.tests[0].step] for question in self.questions if question.possible}
        return {name: set(re.findall(r"\w+", ast.unparse(function))) for name, function in code.items() if function}


def _file_of(found: Found) -> str:
    return found.id.partition("::")[0]


def _steps(tests: list[Found]) -> list[Step]:
    steps = []
    for file, group in groupby(tests, _file_of):
        keys = [found.key for found in group]
        steps += [
            Step("collect", file),
            *(Step("test", key, following) for key, following in zip_longest(keys, keys[1:], fillvalue="")),
        ]
    return steps


def _short_names(ids: list[str]) -> list[str]:
    """Name each test by its function, with its class and then its file wherever that alone is ambiguous."""
    spellings = []
    for id in ids:
        path, bracket, case = id.partition("[")
        parts = path.replace(".py::", "::").replace("/", ".").split("::")
        spellings.append([".".join(parts[-count:]) + bracket + case for count in range(1, len(parts) + 1)])
    counts = Counter(name for names in spellings for name in names)
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in spellings]


def _functions(source: str | bytes) -> list[Function]:
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, Function)]


def _without_tests(code: bytes, lines: set[int]) -> bytes:
    """Return a file without the functions that begin on these lines."""
    if not lines:
        return code
    source = decode_source(code)
    return without(source, [each for each in _functions(source) if first_line(each) in lines]).encode()
