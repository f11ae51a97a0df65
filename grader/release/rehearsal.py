"""Imports a set afresh, one statement at a time, to see what each statement changes.

Reading the code cannot tell that: a call, a decorator or a base class may change anything that it can reach.
"""

import __future__

import ast
import io
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from copy import copy
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from grader.base.errors import GraderError
from grader.release.states import RANDOM, State, Variable, random_state, state_of, stir_random_state
from grader.sets.modules import module

Import = ast.Import | ast.ImportFrom


class Rehearsal(MetaPathFinder, Loader):
    """One import of a set, with these texts in place of its modules. It leaves the loaded sets as they are.

    `late` are the modules that a function may import only once it is called.
    """

    def __init__(self, public: Path, texts: Mapping[Path, str], late: Sequence[Path], watch: bool = False) -> None:
        self.texts, self.watch = texts, watch
        self.modules: dict[Path, ModuleType] = {}
        self.statements = {file: list(_statements(text)) for file, text in texts.items()}
        """Each module's top-level statements, with one import for each name."""
        self.changes: dict[ast.stmt, set[Variable]] = {}
        """With `watch`, what each statement changed, in the order in which they ended."""
        with self._importing():
            stir_random_state()
            self._before: State = {RANDOM: random_state()}
            module(public)
            for file in late:
                if file not in self.modules:
                    with suppress(GraderError):
                        module(file)
            self.state = state_of(self.modules)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and Path(spec.origin) in self.texts):
            return None
        spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        file, flags = Path(module.__file__ or ""), 0
        self.modules[file] = module
        for index, node in enumerate(self.statements[file]):
            if index and is_text(node):  # On its own, it would be taken for the docstring.
                continue
            code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, vars(module))
            if self.watch:
                self._note(node)

    def _note(self, node: ast.stmt) -> None:
        now = state_of(self.modules, with_lines=True) | {RANDOM: random_state()}
        self.changes[node] = {variable for variable, _ in now.items() ^ self._before.items()}
        self._before = now

    @contextmanager
    def _importing(self) -> Iterator[None]:
        """Put the course's modules aside, and let this object load them in their place."""

        def take_out() -> dict[str, ModuleType]:
            files = {name: getattr(each, "__dict__", {}).get("__file__") for name, each in list(sys.modules.items())}
            ours = {str(file) for file in self.texts}
            return {name: sys.modules.pop(name) for name in files if name.startswith("_course_") or files[name] in ours}

        loaded = take_out()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        try:
            with redirect_stdout(io.StringIO()), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                yield
        finally:
            sys.meta_path.remove(self)
            take_out()
            sys.modules.update(loaded)


def is_text(node: ast.stmt) -> bool:
    """Say whether a statement is a docstring, or another constant that does nothing."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _statements(text: str) -> Iterator[ast.stmt]:
    for node in ast.parse(text).body:
        if not isinstance(node, Import):
            yield node
            continue
        for alias in node.names:
            single = copy(node)
            single.names = [alias]
            yield single
