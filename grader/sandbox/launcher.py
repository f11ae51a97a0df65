"""Starting student processes, each from the template that suits its imports."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol
from weakref import WeakSet

from grader.base.errors import GraderError
from grader.base.limits import Limits
from grader.sandbox.child import Child
from grader.sandbox.hosts import close_to_others, require_confinement
from grader.sandbox.interpreter import PACKAGE, SERVER, Plan
from grader.sandbox.libraries import heavy
from grader.sandbox.scratch import Root
from grader.sandbox.watch import Process

_KEPT = 6


class Source(Protocol):
    """Where processes with one choice of libraries come from."""

    def start(self, scratch: str) -> Child:
        """Raises `ChildProcessError` if no process came."""

    def in_use(self) -> bool: ...

    def close(self) -> None: ...


class Launcher:
    """Starts student processes. Use one for each judge process, from one thread at a time.

    `preload` names the modules that the set needs. Each of `shared` appears, read-only, at its relative path
    in every scratch folder. `hidden` paths stay unreadable even if they lie in the Python installation.

    `server` names the module that runs in each process. Its `warm()` is called once, before processes are forked
    and confined, and its `serve(channel)` then answers the judge in each of them.
    """

    def __init__(
        self,
        *,
        preload: Sequence[str],
        limits: Limits,
        shared: Mapping[str, Path],
        hidden: Sequence[Path],
        confined: bool,
        server: str = SERVER,
    ) -> None:
        self._server = server
        self._preload = list(preload)
        self._implied = heavy(preload)
        self._limits = limits
        self._shared = shared
        self._hidden = hidden
        self._confined = confined
        self._root: Root | None = None
        self._sources: dict[frozenset[str], Source] = {}  # The least recently used comes first.
        self._processes: WeakSet[Process] = WeakSet()

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, files: Mapping[str, bytes], imports: Iterable[str]) -> Process:
        """A new process, in a fresh folder that holds `files`, for code that has these imports."""
        libraries = self._implied | heavy(imports)
        try:
            try:
                return self._start(files, libraries)
            except (ChildProcessError, ConnectionError):
                self._sources.pop(libraries).close()
                return self._start(files, libraries)
        except OSError as error:
            raise _cannot_start(error) from error

    def close(self) -> None:
        for process in list(self._processes):
            process.close()
        while self._sources:
            self._sources.popitem()[1].close()
        if self._root:
            self._root.remove()
            self._root = None

    def _start(self, files: Mapping[str, bytes], libraries: frozenset[str]) -> Process:
        source = self._source(libraries)
        scratch = self._folders().scratch(files)
        child = source.start(scratch.path)
        scratch.user = child.user
        process = Process(child, scratch)
        self._processes.add(process)
        return process

    def _folders(self) -> Root:
        self._root = self._root or Root(self._shared)
        return self._root

    def _source(self, libraries: frozenset[str]) -> Source:
        source = self._sources.pop(libraries, None) or self._new_source(libraries)
        self._sources[libraries] = source
        return source

    def _new_source(self, libraries: frozenset[str]) -> Source:
        idle = [key for key, source in self._sources.items() if not source.in_use()]
        if idle and len(self._sources) >= _KEPT:
            self._sources.pop(idle[0]).close()
        plan = Plan(
            root=self._folders().path,
            required=self._preload,
            optional=sorted(libraries),
            limits=self._limits,
            hidden=_with_copies(self._hidden) if self._confined else [],
            confinement=require_confinement() if self._confined else None,
            server=self._server,
        )
        if plan.confinement == "user":
            close_to_others(plan.hidden)
            os.chmod(plan.root, 0o711)
        if sys.platform == "linux" and (self._confined or os.environ.get("GRADER_SPAWN") != "1"):
            from grader.sandbox.linux.forked import Template

            return Template(plan)
        from grader.sandbox.spawned import Spawner

        return Spawner(plan)


def _with_copies(hidden: Sequence[Path]) -> list[str]:
    """These paths, every installed copy of the built-in reference, and each Git repository around any of them."""
    paths = [*hidden, PACKAGE / "reference", *(Path(entry, "grader/reference") for entry in sys.path)]
    paths += Path(sys.base_prefix).glob("lib/python*/*-packages/grader/reference")
    found = {path.resolve() for path in paths if os.path.exists(path)}
    repositories = {parent / ".git" for path in found for parent in path.parents}
    return sorted({os.path.realpath(path) for path in (*hidden, *found, *filter(os.path.exists, repositories))})


def _cannot_start(error: OSError) -> GraderError:
    return GraderError(f"Cannot start a process for student code: {error}. Run `grader doctor`.")
