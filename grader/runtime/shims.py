"""What code written in a notebook expects to find around it."""

import builtins
import linecache
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


class IdleModule(ModuleType):
    """Stands in for the IPython shell, Colab or an absent library: every part of it can be called, and does nothing."""

    def __getattr__(self, name: str) -> "IdleModule":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> "IdleModule":
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __enter__(self) -> "IdleModule":
        return self

    def __exit__(self, *details: object) -> None:
        pass


class IdleImporter:
    """Gives an `IdleModule` module for each of these packages, and for any module in them."""

    def __init__(self, packages: Collection[str]) -> None:
        self.packages = packages

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_idle = name.partition(".")[0] in self.packages
        return ModuleSpec(name, self, is_package=True) if is_idle else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return IdleModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class ProgressBar:
    """Stands in for a progress bar."""

    def __init__(self, iterable: Iterable[Any] = (), *arguments: Any, **options: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *details: object) -> None:
        pass

    def __getattr__(self, name: str) -> IdleModule:
        return getattr(IdleModule("bar"), name)

    write = staticmethod(print)


def _inside(top: str, path: str | None, existing: bool = False) -> str:
    """Return the folder that `%cd` or `mkdir` names, or the present one if it was only on the student's machine."""
    path = path or top
    within = f"{os.path.abspath(path)}{os.sep}".startswith(f"{top}{os.sep}")
    return path if within and (os.path.isdir(path) or not existing and not os.path.exists(path)) else "."


def provide(shims: Collection[str], sources: Mapping[str, str], idle_modules: Collection[str] = ()) -> None:
    """Set up the named stand-ins, which are "notebook", "grader", "colab" and "tqdm". See `grader.base.plan.Plan`."""
    if idle_modules:
        sys.meta_path.append(IdleImporter(idle_modules))
    if "notebook" in shims:
        vars(builtins).update(get_ipython=IdleModule("shell"), display=lambda *values, **options: print(*values))
        vars(builtins)["_inside"] = partial(_inside, os.getcwd())
    if "grader" in shims:
        vars(sys.modules["grader"])["check"] = IdleModule("check")
    if "colab" in shims:
        try:
            google = import_module("google")
        except ImportError:
            google = sys.modules["google"] = IdleModule("google")
        vars(google)["colab"] = idle = IdleModule("google.colab")
        for part in ("", ".drive", ".files", ".output", ".patches", ".userdata"):
            sys.modules[f"google.colab{part}"] = idle
    if "tqdm" in shims:
        bars = ModuleType("tqdm")
        vars(bars).update(
            tqdm=ProgressBar, tqdm_notebook=ProgressBar, trange=lambda *limits, **options: ProgressBar(range(*limits))
        )
        tqdm = sys.modules["tqdm"] = import_module("tqdm") if find_spec("tqdm") else bars
        for part in ("auto", "autonotebook", "notebook", "std") if tqdm is bars else ("notebook",):  # it needs widgets
            vars(tqdm)[part] = sys.modules[f"tqdm.{part}"] = bars
    for name, text in sources.items():  # for inspect.getsource, and so for torch.jit
        linecache.cache[name] = (len(text), None, [f"{line}\n" for line in text.split("\n")], name)
