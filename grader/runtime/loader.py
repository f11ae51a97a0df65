"""Runs the statements that the judge chose, one by one, in the student's process."""

import builtins
import marshal
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from numbers import Number
from time import process_time
from types import ModuleType, NoneType
from typing import Any

from grader.base.plan import Plan, Report, Risk, SavedAnswer, Step
from grader.runtime.importer import Importer

CO_COROUTINE = 0x80
NOTHING = object()
IMMUTABLE = (Number, str, bytes, NoneType)
RETREATS = {Risk.LENGTHY: 4, Risk.WORK: 5}
"""After so many statements have stopped a process, later ones of this risk are left out, to save the definitions."""


class Missing(Exception):
    """An answer that the submission does not define. The message is for the student."""


class LoadedSubmission:
    """A submission, loaded.

    `announce(number)` is called before each statement that could hang or crash. `skip` says, by number, what went
    wrong with those that did so in an earlier process. Optional statements are left out after `spare` CPU seconds.
    """

    def __init__(self, plan: Plan, skip: Mapping[int, str], spare: float, announce: Callable[[int], None]) -> None:
        self.report = Report()
        self._plan, self._skip, self._announce = plan, skip, announce
        self._hurry_at = process_time() + spare
        self._modules: dict[int, ModuleType] = {}
        self._broken: dict[tuple[int, str], str] = {}
        self._reused: dict[tuple[int, str], tuple[Any, str]] = {}
        self._stops_passed = 0
        self._top = os.getcwd()
        self._host = sys.modules["__main__"]  # It must outlive its place in sys.modules.
        if plan.shims or plan.sources or plan.idle_modules:
            from grader.runtime.shims import provide

            provide(plan.shims, plan.sources, plan.idle_modules)
        if plan.folder:
            os.makedirs(plan.folder, exist_ok=True)
            os.chdir(plan.folder)
        self._importer = Importer(plan, self._modules, self._run)
        for script in dict.fromkeys(plan.homes.values()):
            self._enter(script)
        self._put_back_functions()
        self.report.immutable = _immutable_globals(self._modules.values())
        for number, module, name in plan.late_imports:
            if number not in skip and not _is_loaded(module, name):
                announce(number)
                with suppress(BaseException):  # The function that makes this import will say so.
                    self._importer.load(module, fromlist=[name] if name else [])
        self._announce = lambda number: None

    def find(self, name: str) -> Any:
        if name in self._plan.saved:
            return saved_value(self._plan.saved[name])
        script = self._plan.homes.get(name)
        if script in self._modules and (script, name) not in self._broken and name in vars(self._modules[script]):
            return vars(self._modules[script])[name]
        for (_, other), cause in self._broken.items():
            if other == name:
                raise Missing(f"`{name}` is not defined, because {cause}.")
        raise Missing(self._plan.absent.get(name, f"`{name}` is not defined once the file has run."))

    def replace(self, name: str, new: Any) -> None:
        """Rebind an answer wherever the student's modules hold it."""
        home = self._modules.get(self._plan.homes.get(name, -1))
        old = vars(home).get(name, NOTHING) if home else NOTHING
        for module in self._modules.values():
            space = vars(module)
            if module is home or space.get(name, NOTHING) is old:
                space[name] = new
            if callable(old):
                space.update({key: new for key, held in space.items() if held is old})
        self._broken = {key: cause for key, cause in self._broken.items() if key[1] != name}

    def owns(self, filename: str) -> bool:
        return filename in self._plan.filenames

    def _enter(self, index: int) -> None:
        """Run a file that holds answers: as a module if anything imports it, and otherwise as the main program."""
        script = self._plan.scripts[index]
        if script.module:
            with suppress(ImportError):  # Its package is not the student's, so it runs alone below.
                self._importer.load(script.module)
        if index not in self._modules:
            name = "__main__" if sys.modules["__main__"] is self._host else f"__main{index}__"
            sys.modules[name] = ModuleType(name)
            sys.argv = [script.path]
            self._run(index, sys.modules[name])

    def _run(self, index: int, module: ModuleType) -> None:
        script, space = self._plan.scripts[index], vars(module)
        self._modules[index] = module
        module.__file__ = os.path.join(self._top, script.path)
        self._importer.prepare(module)
        for step in script.steps:
            before = [space.get(name, NOTHING) for name in step.binds]
            cause = self._attempt(step, space)
            if cause:
                self.report.failures[step.number] = f"T{cause[1:]}."
            elif step.imports and step.takes_private_names:
                ran = vars(self._importer.load(step.imports[0]))
                space.update({name: held for name, held in ran.items() if not name.startswith("__")})
            for name, old in zip(step.binds, before):
                self._settle(index, name, old, step, cause)

    def _attempt(self, step: Step, space: dict[str, Any]) -> str:
        """Run a statement unless it is to be left out, and return what went wrong, if anything."""
        if step.syntax_error:
            return f"there is a syntax error at {step.place}: {step.syntax_error}"
        statement = f"the statement at {step.place}"
        if step.number in self._skip:
            self._stops_passed += 1
            return f"{statement} {self._skip[step.number]}"
        if step.optional and process_time() >= self._hurry_at:
            return f"{statement} was left out, because the time for loading was nearly used up"
        if self._stops_passed >= RETREATS.get(step.risk, sys.maxsize):
            return f"{statement} was left out, after {self._stops_passed} were stopped"
        if step.risk or step.imports and not _is_loaded(*step.imports):
            self._announce(step.number)
        code = marshal.loads(step.code)
        try:
            result = eval(code, space)
            if code.co_flags & CO_COROUTINE:
                import asyncio

                asyncio.run(result)
        except BaseException as error:
            return f"{statement} {_describe(error)}"
        return ""

    def _settle(self, script: int, name: str, old: Any, step: Step, cause: str) -> None:
        """Decide what an answer or a protected function is, after a statement that was to bind it."""
        plan, key, new = self._plan, (script, name), vars(self._modules[script]).get(name, NOTHING)
        was_function = callable(vars(builtins).get(name) if old is NOTHING else old) and name not in plan.stubs
        # What an answer returns may be callable too: a closure, or a network.
        is_result = name in plan.homes and (name in step.own_results or hasattr(type(new), "state_dict"))
        if cause and new is old:
            if old is NOTHING or name in plan.stubs:
                self._broken[key] = cause
            elif name in plan.homes:
                self._note(f"The earlier `{name}` is graded, because {cause}.")
        elif callable(new) and not is_result:
            self._reused.pop(key, None)
            self._broken.pop(key, None)
        elif was_function and name in plan.protected:
            self._reused.setdefault(key, (old, step.place))
        else:
            self._broken.pop(key, None)

    def _put_back_functions(self) -> None:
        """Give back each function whose name top-level code has taken for a result, as in `loss = loss(w)`."""
        for (script, name), (old, place) in self._reused.items():
            if old is not NOTHING:
                vars(self._modules[script])[name] = old
            elif name not in self._plan.homes:
                vars(self._modules[script]).pop(name, None)
            else:
                continue
            self._note(f"The statement at {place} reuses the name `{name}`. The earlier definition is graded.")

    def _note(self, note: str) -> None:
        if note not in self.report.notes:
            self.report.notes.append(note)


def saved_value(answer: SavedAnswer) -> Any:
    """Return what an answer that is a file holds. Raises `Missing`."""
    from grader.runtime.saved import read_saved

    if answer.data is None:
        raise Missing(f"{answer.file.name} was not handed in.")
    if answer.untouched:
        raise Missing(f"{answer.file.name} is still the one that was given.")
    try:
        return read_saved(answer.file, answer.data)
    except Exception as error:
        raise Missing(f"{answer.file.name} cannot be read: {str(error)[:300].rstrip('.')}.") from None


def _immutable_globals(modules: Iterable[ModuleType]) -> list[str]:
    held = [(name, type(value)) for module in modules for name, value in vars(module).items() if type(name) is str]
    mutable = {
        name for name, kind in held if not issubclass(kind, IMMUTABLE) and kind.__name__ not in ("device", "dtype")
    }
    return [name for name, _ in held if name not in mutable and name.isidentifier()]


def _is_loaded(module: str, name: str | None) -> bool:
    return module in sys.modules and (not name or name in vars(sys.modules[module]))


def _describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "called exit()"
    try:
        message = str(error).partition("\n")[0][:200].rstrip(".")
    except Exception:
        message = ""
    raised = f"raised {type(error).__name__}"
    return f"{raised}: {message}" if message else raised
