"""Runs the statements that the judge chose, one by one, in the student process."""

import builtins
import marshal
import os
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, NamedTuple

CO_COROUTINE = 0x80
MAX_NOTES = 8
NOTHING = object()
RETREATS = {"lengthy": 4, "work": 5}
"""After so many statements have stopped a process, later ones of this risk are left out, to save the definitions."""


class Step(NamedTuple):
    number: int
    code: CodeType | str
    """Or its syntax error."""
    place: str
    binds: list[tuple[str, bool]]
    """The answers and called functions that it binds, and for each whether to the result of calling it."""
    load: tuple[str, str | None] | None
    """The module and the member that it imports. The member "%run" is every name, private ones too."""
    risk: str
    """Empty if it cannot hang or crash."""


class Missing(Exception):
    """An answer that the submission does not define. The message is for the student."""


class Loaded:
    """A submission, loaded. It is also the importer of the student's own modules.

    `announce(index)` is called before each statement that could hang or crash. `skip` says, by index, what
    went wrong with those that did so in an earlier process.
    """

    def __init__(self, payload: bytes, skip: Mapping[int, str], announce: Callable[[int], None]) -> None:
        self.notes: list[str] = []
        self._plan = plan = marshal.loads(payload)
        self._skip, self._announce = skip, announce
        self._spaces: dict[int, ModuleType] = {}
        self._broken: dict[tuple[int, str], str] = {}
        self._stops_passed = 0
        self._folder = os.getcwd()
        self._reused: dict[tuple[int, str], tuple[Any, str]] = {}
        self._host = sys.modules["__main__"]  # must outlive its place in sys.modules
        if plan["comforts"] or plan["sources"]:
            from grader.runtime.shims import provide

            provide(plan["comforts"], plan["sources"])
        if plan["folder"]:
            os.makedirs(plan["folder"], exist_ok=True)
            os.chdir(plan["folder"])
        if plan["modules"]:
            sys.meta_path.insert(0, self)
        for unit in dict.fromkeys(plan["homes"].values()):
            self._enter(unit)
        self._restore()
        for index, module, name in plan["late"]:
            if index not in skip and not _is_loaded(module, name):
                announce(index)
                try:  # noqa: SIM105
                    __import__(module, fromlist=[name] if name else [])
                except BaseException:
                    pass  # the function that makes this import will say so
        self._announce = lambda index: None

    def find(self, name: str) -> Any:
        unit = self._plan["homes"].get(name)
        if (unit, name) in self._broken:
            raise Missing(f"`{name}` is not defined, because {self._broken[unit, name]}.")
        if unit in self._spaces and name in vars(self._spaces[unit]):
            return vars(self._spaces[unit])[name]
        for (_, other), cause in self._broken.items():
            if other == name:
                raise Missing(f"`{name}` is not defined, because {cause}.")
        unset = f"`{name}` is not defined once the file has run. {' '.join(self.notes[:2])}"
        raise Missing(self._plan["absent"].get(name) or unset.strip())

    def replace(self, name: str, new: Any) -> None:
        """Rebind an answer wherever the student's modules hold it."""
        home = self._spaces.get(self._plan["homes"].get(name))
        old = vars(home).get(name, NOTHING) if home else NOTHING
        for module in self._spaces.values():
            space = vars(module)
            if module is home or space.get(name, NOTHING) is old:
                space[name] = new
            if callable(old):
                space.update({key: new for key, held in space.items() if held is old})
        self._broken = {key: cause for key, cause in self._broken.items() if key[1] != name}

    def owns(self, filename: str) -> bool:
        return filename in self._plan["filenames"]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        modules = self._plan["modules"]
        package = any(other.startswith(f"{name}.") for other in modules)
        if name in modules:
            package = package or self._plan["units"][modules[name]][1].endswith("__init__.py")
        elif not package or any(finder.find_spec(name, path) for finder in sys.meta_path if finder is not self):
            return None
        spec = ModuleSpec(name, self, is_package=package)  # type: ignore[arg-type]
        if package:
            spec.submodule_search_locations = [name.replace(".", "/")]
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._spaces.get(self._plan["modules"].get(spec.name))

    def exec_module(self, module: ModuleType) -> None:
        unit = self._plan["modules"].get(module.__name__)
        if unit is not None and unit not in self._spaces:
            self._run(unit, module)

    def _enter(self, unit: int) -> None:
        name = self._plan["units"][unit][0]
        if name and name not in sys.modules:
            try:  # noqa: SIM105
                __import__(name)
            except ImportError:
                pass  # its package is not the student's, so it runs alone below
        if unit not in self._spaces:
            name = "__main__" if sys.modules["__main__"] is self._host else f"__main{unit}__"
            sys.modules[name] = ModuleType(name)
            sys.argv = [self._plan["units"][unit][1]]
            self._run(unit, sys.modules[name])

    def _run(self, unit: int, module: ModuleType) -> None:
        self._spaces[unit] = module
        _, path, steps = self._plan["units"][unit]
        module.__file__ = os.path.join(self._folder, path)
        space = vars(module)
        for step in map(Step._make, steps):
            before = [space.get(name, NOTHING) for name, _ in step.binds]
            cause = self._attempt(step, space)
            if not cause and step.load and step.load[1] == "%run":
                space.update({name: held for name, held in vars(sys.modules[step.load[0]]).items() if name[:2] != "__"})
            for (name, own_result), old in zip(step.binds, before):
                self._settle(unit, name, old, own_result, step.place, cause)

    def _attempt(self, step: Step, space: dict[str, Any]) -> str:
        """Run a statement unless it is to be left out, and return what went wrong, if anything."""
        if isinstance(step.code, str):
            return f"there is a syntax error at {step.place}: {step.code}"
        if step.number in self._skip:
            self._stops_passed += 1
            return self._failed(f"the statement at {step.place} {self._skip[step.number]}")
        if self._stops_passed >= RETREATS.get(step.risk, sys.maxsize):
            return self._failed(f"the statement at {step.place} was left out, after {self._stops_passed} were stopped")
        if step.risk or step.load and not _is_loaded(*step.load):
            self._announce(step.number)
        return self._execute(step.code, space, step.place)

    def _execute(self, code: CodeType, space: dict[str, Any], place: str) -> str:
        try:
            result = eval(code, space)
            if code.co_flags & CO_COROUTINE:
                import asyncio

                asyncio.run(result)
        except BaseException as error:
            return self._failed(f"the statement at {place} {_describe(error)}")
        return ""

    def _failed(self, cause: str) -> str:
        self._note(f"T{cause[1:]}.")
        return cause

    def _note(self, note: str) -> None:
        if len(self.notes) < MAX_NOTES and note not in self.notes:
            self.notes.append(note)

    def _settle(self, unit: int, name: str, old: Any, own_result: bool, place: str, cause: str) -> None:
        """Decide what an answer or a function is, after a statement that was to bind it."""
        key, new = (unit, name), vars(self._spaces[unit]).get(name, NOTHING)
        worked = callable(vars(builtins).get(name) if old is NOTHING else old) and name not in self._plan["stubs"]
        # What an answer returns may be callable too: a closure, or a network.
        result = name in self._plan["homes"] and (own_result or hasattr(type(new), "state_dict"))
        if cause and new is old:
            if old is NOTHING or name in self._plan["stubs"]:
                self._broken[key] = cause
            else:
                self._note(f"The earlier `{name}` is graded, because {cause}.")
        elif callable(new) and not result:
            self._reused.pop(key, None)
            self._broken.pop(key, None)
        elif worked and name not in self._plan["values"]:
            self._reused.setdefault(key, (old, place))
        else:
            self._broken.pop(key, None)

    def _restore(self) -> None:
        """Give back each function whose name top-level code has taken for a result, as in `loss = loss(w)`."""
        for (unit, name), (old, place) in self._reused.items():
            if old is not NOTHING:
                vars(self._spaces[unit])[name] = old
            elif name not in self._plan["homes"]:
                vars(self._spaces[unit]).pop(name, None)
            else:
                continue
            self._note(f"The statement at {place} reuses the name `{name}`. The earlier definition is graded.")


def _is_loaded(module: str, name: str | None) -> bool:
    return module in sys.modules and (not name or name in vars(sys.modules[module]))


def _describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "called exit()"
    try:
        message = str(error).partition("\n")[0][:200].rstrip(".")
    except Exception:
        message = ""
    return f"raised {type(error).__name__}{': ' * bool(message)}{message}"
