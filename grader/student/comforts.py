"""What code written in a notebook expects to find around it."""

import builtins
import linecache
import sys
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Any


class Idle(ModuleType):
    """Stands in for the IPython shell and for Colab: every part of it can be called, and does nothing."""

    def __getattr__(self, name: str) -> "Idle":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> "Idle":
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())


def provide(notebook: bool, colab: bool, sources: dict[str, str]) -> None:
    if notebook:
        vars(builtins).update(get_ipython=Idle("shell"), display=lambda *values, **options: print(*values))
    if colab:
        try:
            google = import_module("google")
        except ImportError:
            google = sys.modules["google"] = Idle("google")
        vars(google)["colab"] = idle = Idle("google.colab")
        for part in ("", ".drive", ".files", ".output", ".patches", ".userdata"):
            sys.modules[f"google.colab{part}"] = idle
    for name, text in sources.items():  # for inspect.getsource, and so for torch.jit
        linecache.cache[name] = (len(text), None, [f"{line}\n" for line in text.split("\n")], name)
