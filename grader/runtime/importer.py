"""Imports the student's own modules by running their chosen statements."""

import builtins
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.base.plan import Plan

PREFIX = "_own_"


class Importer:
    """`run(index, module)` runs one of the plan's scripts, and `loaded` holds those that have been started.

    A module such as the student's `random.py` has a name that the libraries still need. It is imported under
    `PREFIX`, only the student's code is given it, and whatever it lacks is taken from its namesake.
    """

    def __init__(self, plan: Plan, loaded: Mapping[int, ModuleType], run: Callable[[int, ModuleType], None]) -> None:
        self._plan, self._loaded, self._run = plan, loaded, run
        tops = {name.partition(".")[0] for name in plan.modules}
        self._taken = {top for top in tops if top in sys.modules or top in sys.stdlib_module_names}
        self._scripts = {self._alias(name): index for name, index in plan.modules.items()}
        if plan.modules:
            sys.meta_path.insert(0, self)

    def prepare(self, module: ModuleType) -> None:
        """Make the imports of one of the student's modules go through `load`, if any name is taken."""
        if self._taken:
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self.load}

    def load(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        """This is `__import__` for the student's code. A module that imports its own name means its namesake."""
        alias = self._alias(name)
        is_namesake = level or alias == (globals or {}).get("__name__")
        return __import__(name if is_namesake else alias, globals, locals, fromlist, level)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in self._scripts)
        if name in self._scripts:
            is_package = is_package or self._plan.scripts[self._scripts[name]].path.endswith("__init__.py")
        elif not is_package or any(finder.find_spec(name, path) for finder in sys.meta_path if finder is not self):
            return None
        spec = ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        if is_package:
            spec.submodule_search_locations = [name.removeprefix(PREFIX).replace(".", "/")]
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loaded.get(self._scripts.get(spec.name, -1))

    def exec_module(self, module: ModuleType) -> None:
        index = self._scripts.get(module.__name__)
        if index is not None and index not in self._loaded:
            if (namesake := module.__name__.removeprefix(PREFIX)) in self._taken:
                vars(module)["__getattr__"] = lambda name: _borrow(namesake, name)
            self._run(index, module)

    def _alias(self, name: str) -> str:
        return PREFIX + name if name in self._plan.modules and name.partition(".")[0] in self._taken else name


def _borrow(namesake: str, name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(import_module(namesake), name)
