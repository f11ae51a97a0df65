"""A student's modules beside a suite: finding them among the files, and the steps that test them."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from grader.api import Unreadable
from grader.api.formats import Location, cells_of
from grader.execution import Files

from ..course import imports_in, scripts
from ..model import Program
from ..running import Run
from ..source import first_line, without
from ..steps import Frames, Step

MOST_REPAIRS = 6
IPYTHON_LINE = re.compile(r"^([ \t]*)(%%?|!)[A-Za-z].*", re.MULTILINE)


@dataclass
class Suite:
    """What is the same for every student, with or without the hidden tests."""

    files: Files
    start: Step
    steps: Sequence[Step]


class SuiteProgram(Program):
    def __init__(self, files: Files, given: Files, suites: dict[bool, Suite], imports: Collection[str]) -> None:
        self.own = {
            name: content for name, content in files.items() if name not in given and name not in suites[True].files
        }
        self.notes: list[str] = []
        self.imports = {*imports, *imports_in(scripts(self.own).values())}
        self._given = given
        self._suites = suites
        self._repairs = 0

    def files(self, hidden: bool) -> Files:
        kept = {name: content for name, content in self._given.items() if name not in self._suites[True].files}
        return self.own | kept | self._suites[hidden].files

    def play(self, run: Run) -> None:
        suite = self._suites[run.hidden]

        def run_tests(question: str) -> None:
            for step in suite.steps:
                run.step(step)
            run.finish()

        failure = run.step(suite.start, run_tests)
        run.records |= {step.name: failure for step in suite.steps}

    def repair(self, frames: Frames, stop: str) -> bool:
        """Remove a statement that hangs or crashes when the student's module is imported."""
        places = (
            (name, line)
            for file, line in reversed(frames)
            for name in scripts(self.own)
            if f"/{file}".endswith(f"/{name}")
        )
        for name, line in places if self._repairs < MOST_REPAIRS else ():
            try:
                source = self.own[name].decode("utf-8-sig")
                statements = ast.parse(source).body
            except (SyntaxError, ValueError):
                return False
            culprit = next((each for each in statements if first_line(each) <= line <= (each.end_lineno or 0)), None)
            if isinstance(culprit, ast.Import | ast.ImportFrom):
                continue
            if culprit is None or isinstance(culprit, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                return False
            self.own[name] = without(source, [culprit]).encode()
            self._repairs += 1
            self.notes.append(
                f"Your code {stop} when it was imported ({Location(name, line)}), so that statement was left out. "
                "Under pytest alone, no test would have run."
            )
            return True
        return False


def arranged(files: Files, main: str | None, modules: Collection[str], taken: Collection[str]) -> Files:
    """Return a submission with its modules where the tests import them from. Raises `Unreadable`.

    `taken` names the course's own files. A student's `conftest.py` is dropped, because it could change any verdict.
    """
    files = {name: content for name, content in files.items() if posixpath.basename(name) != "conftest.py"}
    for module in sorted(modules):
        if not has_module(files, module):
            files = _lifted(files, module)
    missing = [module for module in modules if not has_module(files, module)]
    if len(missing) == 1 and (source := _stray(files, main, missing[0], {*modules, *_stems(taken)})):
        code = (cell.text for cell in cells_of(source, files[source]) if cell.kind == "code")
        files[f"{missing[0]}.py"] = files[source] if source.endswith(".py") else _script(code)
    if not any(name.endswith(".py") for name in files):
        raise Unreadable("The submission has no Python file.")
    return files


def has_module(files: Files, module: str) -> bool:
    return f"{module}.py" in files or any(name.startswith(f"{module}/") and name.endswith(".py") for name in files)


def _lifted(files: Files, module: str) -> Files:
    """If the module lies in a folder, return the files with that folder's at the top too."""
    homes = {
        name[: at + 1]
        for name in files
        for end in (".py", "/__init__.py")
        if name.endswith(f"/{module}{end}") and (at := name.rfind(f"/{module}{end}"))
    }
    nearest = sorted(home for home in homes if home.count("/") == min(each.count("/") for each in homes))
    if len({files.get(f"{home}{module}.py") for home in nearest}) > 1:
        raise Unreadable(f"Both {nearest[0]} and {nearest[1]} hold {module}.py. Keep one.")
    return files | {
        name.removeprefix(home): files[name] for home in nearest[:1] for name in files if name.startswith(home)
    }


def _stray(files: Files, main: str | None, module: str, known: Collection[str]) -> str | None:
    """Return the file that is a missing module under another name, as a platform or a student may have given it."""
    imported = {name.partition(".")[0] for name in imports_in(scripts(files).values())}
    free = [name for name in files if name.endswith((".py", ".ipynb")) and not _stems([name]) & {*known, *imported}]
    free = [name for name in free if not posixpath.basename(name).startswith(("test_", "__"))]
    similar = [name for name in free if module.lower() in posixpath.basename(name).lower()]
    chosen = [main] if main in free else similar or free
    chosen = [name for name in chosen if name.endswith(".py")] or chosen
    if len(chosen) > 1:
        raise Unreadable(f"The tests need {module}.py, and which of {', '.join(chosen[:5])} that is is unclear.")
    return chosen[0] if chosen else None


def _script(cells: Iterable[str]) -> bytes:
    """Return a notebook's code as a module, without the lines that only IPython understands."""
    return IPYTHON_LINE.sub(r"\1pass", "\n\n".join(cells)).encode()


def _stems(names: Collection[str]) -> set[str]:
    return {posixpath.splitext(posixpath.basename(name))[0] for name in names}
