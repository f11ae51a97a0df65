"""Notices when student code calls something that its problem forbids, itself or by handing it to other code."""

import inspect
import marshal
import mmap
import operator
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from types import CodeType, FrameType, ModuleType
from typing import Any

from grader.runtime.callers import caller_to_blame
from grader.runtime.compiled import called_through_python

ARRAY_CLASSES = {"numpy": "numpy.ndarray", "torch": "torch.Tensor"}
"""A function of these packages is also forbidden as a method: `torch.pinverse(A)` is `A.pinverse()`."""
_RECORD_SIZE = 2048


class ForbiddenCalls:
    """Knows forbidden things by their code, so an alias hides nothing and a library's own use trips nothing."""

    def __init__(self, names: Sequence[str], owns: Callable[[str], bool]) -> None:
        self.owns = owns
        self.functions: dict[CodeType, str] = {}
        self.decorators: set[CodeType] = set()
        """The code that decorators have wrapped around forbidden functions."""
        self.compiled: dict[str, list[tuple[str, Any]]] = {}
        """The forbidden compiled functions, by their `__name__`."""
        self.folders: dict[str, str] = {}
        self._record = mmap.mmap(-1, _RECORD_SIZE)  # The student's forked workers share this memory.
        for name in names:
            if name.partition(".")[0] in sys.modules:  # The loader has imported all that the answers import.
                for target in _targets(name):
                    self._add(name, target)

    @property
    def used(self) -> tuple[str, str, int] | None:
        """The first forbidden name that was called, with the file and line of the student's call, if it has one."""
        return marshal.loads(self._record[:]) if self._record[0] else None

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch this thread, and the threads and forked processes that it starts."""
        self._record[0] = 0
        watch_threads = getattr(threading, "setprofile_all_threads", threading.setprofile)  # New in Python 3.12.
        before, before_in_threads = sys.getprofile(), threading.getprofile()
        with called_through_python([each for group in self.compiled.values() for each in group]):
            watch_threads(self._see)
            sys.setprofile(self._see)
            try:
                yield
            finally:
                watch_threads(before_in_threads)
                sys.setprofile(before)

    def _add(self, name: str, target: Any) -> None:
        if isinstance(target, ModuleType):
            if file := getattr(target, "__file__", None):
                self.folders[os.path.dirname(file) + os.sep if hasattr(target, "__path__") else file] = name
            for member in vars(target).values():
                if inspect.isbuiltin(member) and target.__name__.replace(".", "_") in _home(member):
                    self._add(name, member)
            return
        layers = [target.__init__ if inspect.isclass(target) else getattr(target, "__func__", target)]
        while hasattr(layers[-1], "__wrapped__"):
            layers.append(layers[-1].__wrapped__)
        if codes := [layer.__code__ for layer in layers if inspect.isfunction(layer)]:
            self.functions[codes[-1]] = name
            self.decorators.update(codes[:-1])
        elif hasattr(layers[-1], "__name__"):
            self.compiled.setdefault(layers[-1].__name__, []).append((name, layers[-1]))

    def _see(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            for name, target in self.compiled.get(called.__name__, ()):
                if called is target or isinstance(called.__self__, getattr(target, "__objclass__", ())):
                    self._note(name, target, frame)
        elif event == "call" and (code := frame.f_code) in self.functions:
            caller = frame.f_back
            while caller and caller.f_code in self.decorators:
                caller = caller.f_back
            self._note(self.functions[code], code, caller)
        elif event == "call" and self.folders and code.co_name != "__getattr__" and (caller := frame.f_back):
            for folder, name in self.folders.items():
                if code.co_filename.startswith(folder) and not caller.f_code.co_filename.startswith(folder):
                    self._note(name, code, caller)

    def _note(self, name: str, called: Any, caller: FrameType | None) -> None:
        """Record a call of a forbidden function's code, or of a compiled function, if it is the student's doing."""
        if not self._record[0] and (place := caller_to_blame(name, called, caller, self.owns)):
            file, line = place
            record = marshal.dumps((name, file[:400], line))
            self._record[: len(record)] = record


def _targets(name: str) -> Iterator[Any]:
    """Yield what a forbidden name stands for.

    That is nothing if it is misspelt, or of another version of its library.
    """
    package, _, member = name.partition(".")
    spellings = [name]
    if package in ARRAY_CLASSES and member and not hasattr(operator, member):  # `A @ B` calls `A.matmul(B)`.
        spellings += [f"{ARRAY_CLASSES[package]}.{member}", f"{ARRAY_CLASSES[package]}.{member}_"]
    for spelling in spellings:
        try:
            yield resolve_name(spelling)
        except (AttributeError, ImportError, ValueError):
            continue


def _home(builtin: Any) -> str:
    """Return where a compiled function says that it is from, as "torch_linalg" for torch._C._linalg."""
    return str(builtin.__module__).replace("._C._", "_").replace(".", "_")
