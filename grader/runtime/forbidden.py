"""Notices when student code itself calls something that its problem forbids."""

import inspect
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from types import CodeType, FrameType, ModuleType
from typing import Any


class Shortcuts:
    """Knows forbidden things by their code, so an alias hides nothing and a library's own use trips nothing."""

    def __init__(self, names: Sequence[str], owns: Callable[[str], bool]) -> None:
        self.owns = owns
        self.used: tuple[str, str, int] | None = None
        """The first forbidden name that was called, with the file and line of the call."""
        self.codes: dict[CodeType, tuple[str, set[CodeType]]] = {}
        self.builtins: dict[str, list[tuple[str, Any]]] = {}
        self.folders: dict[str, str] = {}
        self.unknown: list[str] = []
        """The names that their library lacks: misspelt, or of another version."""
        for name in names:
            if name.partition(".")[0] in sys.modules:  # the loader has imported all that the answers import
                try:
                    self._add(name, resolve_name(name))
                except (AttributeError, ImportError, ValueError):
                    self.unknown.append(name)

    def _add(self, name: str, target: Any) -> None:
        if isinstance(target, ModuleType):
            file = str(target.__file__)
            self.folders[os.path.dirname(file) + os.sep if hasattr(target, "__path__") else file] = name
            for member in vars(target).values():
                if inspect.isbuiltin(member) and target.__name__.replace(".", "_") in _home(member):
                    self._add(name, member)
            return
        layers = [target.__init__ if inspect.isclass(target) else getattr(target, "__func__", target)]
        while hasattr(layers[-1], "__wrapped__"):
            layers.append(layers[-1].__wrapped__)
        if codes := [layer.__code__ for layer in layers if inspect.isfunction(layer)]:
            self.codes[codes[-1]] = name, set(codes)
        else:
            self.builtins.setdefault(layers[-1].__name__, []).append((name, layers[-1]))

    @contextmanager
    def watching(self) -> Iterator[None]:
        self.used = None
        before = sys.getprofile()
        sys.setprofile(self._see)
        try:
            yield
        finally:
            sys.setprofile(before)

    def _see(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            for name, target in self.builtins.get(called.__name__, ()):
                if called is target or isinstance(called.__self__, getattr(target, "__objclass__", ())):
                    self._blame(name, frame)
        elif event == "call" and (code := frame.f_code) in self.codes:
            name, wrappers = self.codes[code]
            caller = frame.f_back
            while caller and caller.f_code in wrappers:
                caller = caller.f_back
            self._blame(name, caller)
        elif event == "call" and self.folders and code.co_name != "__getattr__":
            for folder, name in self.folders.items():
                if code.co_filename.startswith(folder):
                    self._blame(name, frame.f_back)

    def _blame(self, name: str, caller: FrameType | None) -> None:
        if caller and not self.used and self.owns(caller.f_code.co_filename):
            self.used = name, caller.f_code.co_filename, caller.f_lineno


def _home(builtin: Any) -> str:
    """Where a compiled function says that it is from, as "torch_linalg" for torch._C._linalg."""
    return str(builtin.__module__).replace("._C._", "_").replace(".", "_")
