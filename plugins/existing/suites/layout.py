"""Tells the student's modules from the course's. A solution that passed for a helper would earn anyone full marks."""

import re
from functools import cached_property
from pathlib import Path

from ..course import files_named, files_under, imports_in, is_installed, scripts
from . import is_tests_folder, test_files

SOLUTION_FOLDERS = ("solution", "solutions")
CONFIGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
RUNNERS = ("run_tests.py", "run_autograder")

_HELPER_NAME = re.compile(r"conftest|fixtures?|(\w+_)?(helpers?|checks?|support|common)|tests?(_\w+)?|\w+_tests?")
REFERENCE_NAME = re.compile(r"(\w+_)?(solutions?|soln?|ref|reference|answers?|staff)(_\w+)?")
_NOT_MODULES = {"", "gradescope_utils", "__init__", "__main__"}
_SCRIPT = re.compile(r"""(?<![\w.])([A-Za-z_]\w*)\.py\b""")
_STRING = re.compile(r"""(["'])([^"'\n]*)\1""")
_DEFAULT_VISIBILITY = re.compile(r"""JSONTestRunner\([^)]*?\bvisibility\s*=\s*["'](\w+)""")
_HANDED_IN = re.compile(r"/autograder/submission/([\w.-]+)|check_submitted_files\(([^)]*)\)")
_FROM_TESTS = re.compile(r"\b(from tests? import |(from|import) tests?\.)")
"""The start of an import that reaches a helper through the tests' own package."""
_BY_NAME = re.compile(r"""(?:import_module|__import__)\(\s*["'](\w+)""")


class Layout:
    def __init__(self, path: Path, listed: list[str] | None, root: Path) -> None:
        self.root = root
        self.tests = {file.relative_to(root).as_posix(): file for file in test_files(path)}
        self._folders = list(dict.fromkeys([*(file.parent for file in self.tests.values()), root, root / "src"]))
        self._solution = next(filter(Path.is_dir, (root / name for name in SOLUTION_FOLDERS)), None)
        self.runners = [root / name for name in RUNNERS if (root / name).is_file()]
        """The scripts with which Gradescope ran the suite."""
        self._runner_text = "".join(path.read_text("latin-1") for path in self.runners)
        self.support = self._support()
        """The files that pytest itself reads, and all that lies in a `tests` folder."""
        texts = scripts(self.tests | self.support)
        wanted = {name: self._candidates(text) for name, text in texts.items()}
        self._candidates_of_all = set().union(*wanted.values())
        self.certain = set(listed) if listed is not None else self._certain(wanted)
        """The modules that are the student's beyond doubt. One that is missing costs the tests that need it."""
        others = self._candidates_of_all - self.certain
        self.unknown = {name for name in others if not self.home_of(name)}
        """The modules that are nowhere. Each is the student's, or else a library that is not installed."""
        is_settled = listed is not None or self._solution or self.certain and not any(map(self.home_of, self.certain))
        beside = others - self.unknown
        self.doubtful = set() if is_settled else {name for name in beside if not REFERENCE_NAME.fullmatch(name)}
        """The modules beside the tests that may be helpers or parts of the solution. They are given to nobody."""
        self.possible = self.certain | self.unknown | self.doubtful
        self.given = self.support | self._named(list(texts.values()))

    @property
    def config(self) -> str:
        """The name of the file that has pytest's settings, if there is one."""
        present = [name for name in CONFIGS if name in self.support]
        return next(
            (name for name in present if name == CONFIGS[0] or b"pytest" in self.support[name].read_bytes()), ""
        )

    @property
    def default_visibility(self) -> str:
        found = _DEFAULT_VISIBILITY.search(self._runner_text)
        return found[1] if found else "visible"

    def home_of(self, module: str) -> Path | None:
        """Return the file or folder of a module that lies beside the tests."""
        return _find(module, self._folders)

    def solution_of(self, module: str) -> Path | None:
        return _find(module, [self._solution] if self._solution else self._folders)

    def solution_files(self) -> dict[str, Path]:
        """Return the solution as a student would hand it in."""
        if self._solution:
            return files_under(self._solution, self._solution)
        homes = list(filter(None, map(self.home_of, sorted(self.certain | self.doubtful))))
        found = {name: file for home in homes for name, file in files_under(home, home.parent).items()}
        used = files_named(homes[0].parent, scripts(found).values()) if homes else {}
        used |= {name: self.root / name for name in self._handed_in if (self.root / name).is_file()}
        return found | {name: file for name, file in used.items() if file not in self.given.values()}

    def _support(self) -> dict[str, Path]:
        files = [self.root / name for name in CONFIGS]
        for test in self.tests.values():
            folders = [folder for folder in test.parents if folder.is_relative_to(self.root)]
            files += [folder / "conftest.py" for folder in folders]
            files += [folder / "__init__.py" for folder in folders if folder != self.root]
            outermost = [folder for folder in folders if is_tests_folder(folder)][-1:]
            inside = [file for folder in outermost for file in files_under(folder, folder).values()]
            files += [file for file in inside if file.suffix not in (".py", ".ipynb")]
        return {file.relative_to(self.root).as_posix(): file for file in files if file.is_file()}

    def _candidates(self, text: str, seen: frozenset[str] = frozenset()) -> set[str]:
        """Return the modules that a test may take from the student, directly or through the course's helpers."""
        names = {name.partition(".")[0] for name in imports_in([text])} | set(_BY_NAME.findall(text))
        mentioned = {name for _, string in _STRING.findall(text) for name in _SCRIPT.findall(string)}
        if all(is_installed(name) for name in names - _NOT_MODULES):
            names |= mentioned  # The tests can only be running the student's program by its name.
        names |= {name for name in mentioned if self.home_of(name) or self.solution_of(name)}
        found = set()
        for name in names - seen - _NOT_MODULES:
            home = self.home_of(name)
            if home and self._is_helper(name, home):
                helper = "\n".join(scripts(files_under(home, home.parent)).values())
                found |= self._candidates(helper, seen | {name}) if not is_tests_folder(home) else set()
            elif home or self.solution_of(name) or self._is_tested(name) or not is_installed(name):
                found.add(name)
        return found

    def _is_helper(self, name: str, home: Path) -> bool:
        if self._is_tested(name) or self._solution and self.solution_of(name):
            return False
        imported = imports_in(scripts(files_under(home, home.parent)).values())
        return bool(_HELPER_NAME.fullmatch(name) or imported & {"pytest", "unittest"} and home.is_file())

    def _is_tested(self, module: str) -> bool:
        """Say whether a test file is named after the module, as `test_numpy.py` may also be after a library."""
        names = {f"test_{module}", f"{module}_test", f"test{module}"}
        is_named = any(file.stem in names for file in self.tests.values())
        return is_named and bool(self.home_of(module) or self.solution_of(module) or not is_installed(module))

    def _certain(self, wanted: dict[str, set[str]]) -> set[str]:
        """Return the modules that are certainly the student's.

        A module is the student's if the tests are named after it, need no other, or look for it in a submission.
        """
        candidates = self._candidates_of_all
        certain = {name for name in candidates if self._is_tested(name) or f"{name}.py" in self._handed_in}
        certain |= {name for name in candidates if self._solution and self.solution_of(name)}
        ordinary = {name for name in candidates if not (REFERENCE_NAME.fullmatch(name) and self.home_of(name))}
        if len(names := ordinary or candidates) == 1:
            return certain | names
        # One file may need nothing but a library that is missing, so its only module must also have a solution.
        alone = {name for file in self.tests if len(needed := wanted[file] & ordinary) == 1 for name in needed}
        return certain | set(filter(self.home_of, alone))

    @cached_property
    def _handed_in(self) -> set[str]:
        """The names of the files that a Gradescope suite takes from the submission."""
        text = "\n".join([self._runner_text, *scripts(self.tests).values()])
        return {name for found in _HANDED_IN.findall(text) for name in re.findall(r"[\w.-]+", " ".join(found))}

    def _named(self, texts: list[str]) -> dict[str, Path]:
        """Return the helpers and data that the tests name, and the data that the solution does."""
        leave = self.certain | self.doubtful | {"tests", "test"} | {file.stem for file in self.tests.values()}
        solution = [home for name in self.certain if (home := self.solution_of(name)) and home.is_file()]
        texts = [_FROM_TESTS.sub("import ", text) for text in texts]
        found: dict[str, Path] = {}
        for folder in filter(Path.is_dir, self._folders):
            data = files_named(folder, [home.read_text("latin-1") for home in solution], leave)
            files = [file for file in data.values() if file.suffix != ".py"]
            files += files_named(folder, texts, leave).values()
            found |= {file.relative_to(self.root).as_posix(): file for file in files}
        return {name: file for name, file in found.items() if not self._is_the_students(name)}

    def _is_the_students(self, file: str) -> bool:
        """Say whether a file is one that students hand in.

        A folder that the tests name may hold a copy of what students hand in.
        """
        return file in self._handed_in or not self.possible.isdisjoint(file.removesuffix(".py").split("/"))


def _find(module: str, folders: list[Path]) -> Path | None:
    places = [place for folder in folders for place in (folder / f"{module}.py", folder / module)]
    return next((place for place in places if place.is_file() and place.suffix or any(place.glob("*.py"))), None)
