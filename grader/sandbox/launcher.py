"""Starting student processes, each from the template that suits its imports."""

import os
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol
from weakref import WeakSet

from grader.base.errors import GraderError
from grader.base.limits import Limits
from grader.sandbox.child import Child
from grader.sandbox.confinement import require_confinement
from grader.sandbox.incidents import DISK_FULL, Incident, report
from grader.sandbox.interpreter import PACKAGE, SERVER, InterpreterSetup
from grader.sandbox.preloading import to_preload
from grader.sandbox.process import Process
from grader.sandbox.scratch import TemporaryRoot

if TYPE_CHECKING:
    from grader.sandbox.rights import TakenRights

_MOST_TEMPLATES = 6


class ProcessStarter(Protocol):
    """Starts the processes that have one choice of libraries: a template that forks them, or a spawner."""

    def start(self, scratch: str) -> Child:
        """Start a process. Raises `ChildProcessError` if no process came."""

    def in_use(self) -> bool: ...

    def close(self) -> None: ...


class Launcher:
    """Starts student processes. Use one for each judge process, from one thread at a time.

    `preload` names the modules that the set needs. Each of `shared` appears, read-only, at its relative path
    in every scratch folder. `hidden` paths stay unreadable even if they lie in the Python installation.

    With `rehearse`, a process that is not confined is refused the network and the user's files all the same.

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
        rehearse: bool = False,
        server: str = SERVER,
    ) -> None:
        self._rehearse = rehearse
        self._server = server
        self._preload = list(preload)
        self._implied = to_preload(preload)
        self._limits = limits
        self._shared = shared
        self._hidden = hidden
        self._confined = confined
        self._root: TemporaryRoot | None = None
        self._starters: dict[frozenset[str], ProcessStarter] = {}  # The least recently used comes first.
        self._processes: WeakSet[Process] = WeakSet()

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self, files: Mapping[str, bytes], imports: Iterable[str]) -> Process:
        """Start a new process, in a fresh folder that holds `files`, for code that has these imports."""
        libraries = self._implied | to_preload(imports)
        try:
            try:
                return self._start(files, libraries)
            except (ChildProcessError, ConnectionError):
                self._starters.pop(libraries).close()
                return self._start(files, libraries)
        except OSError as error:
            if error.errno in DISK_FULL:
                report(Incident.NO_ROOM)
            raise _cannot_start(error) from error

    def close(self) -> None:
        for process in list(self._processes):
            process.close()
        while self._starters:
            self._starters.popitem()[1].close()
        if self._root:
            self._root.remove()
            self._root = None
            if (
                sys.platform == "linux" and os.geteuid() == 0
            ):  # In any mode, because an earlier run may have been killed.
                self._rights.give_back()

    @cached_property
    def _rights(self) -> "TakenRights":
        from grader.sandbox.rights import TakenRights  # Windows could not import it.

        return TakenRights()

    def _start(self, files: Mapping[str, bytes], libraries: frozenset[str]) -> Process:
        starter = self._starter(libraries)
        scratch = self._folders().scratch(files)
        child = starter.start(scratch.path)
        scratch.user = child.user
        process = Process(child, scratch)
        self._processes.add(process)
        return process

    def _folders(self) -> TemporaryRoot:
        self._root = self._root or TemporaryRoot(self._shared)
        return self._root

    def _starter(self, libraries: frozenset[str]) -> ProcessStarter:
        starter = self._starters.pop(libraries, None) or self._new_starter(libraries)
        self._starters[libraries] = starter
        return starter

    def _new_starter(self, libraries: frozenset[str]) -> ProcessStarter:
        idle = [key for key, starter in self._starters.items() if not starter.in_use()]
        if idle and len(self._starters) >= _MOST_TEMPLATES:
            self._starters.pop(idle[0]).close()
        from grader.hooks import registry  # `grader check` imports this package before its head start.

        setup = InterpreterSetup(
            root=self._folders().path,
            required=self._preload,
            optional=sorted(libraries),
            limits=self._limits,
            hidden=_with_copies(self._hidden) if self._confined else [],
            confinement=require_confinement() if self._confined else None,
            for_class=self._confined,
            private_folders=_private_folders() if self._rehearse else [],
            server=self._server,
            plugins=registry.entry_points(),
        )
        if setup.confinement == "user":
            self._rights.take(setup.hidden)
            os.chmod(setup.root, 0o711)
        if sys.platform == "linux" and (self._confined or os.environ.get("GRADER_SPAWN") != "1"):
            from grader.sandbox.linux.forked import Template

            return Template(setup)
        from grader.sandbox.spawned import Spawner

        return Spawner(setup)


def _with_copies(hidden: Sequence[Path]) -> list[str]:
    """Return these paths, each installed copy of the built-in reference, and the Git repositories around them."""
    paths = [*hidden, PACKAGE / "reference", *(Path(entry, "grader/reference") for entry in sys.path)]
    paths += Path(sys.base_prefix).glob("lib/python*/*-packages/grader/reference")
    found = {path.resolve() for path in paths if os.path.exists(path)}
    repositories = {parent / ".git" for path in found for parent in path.parents}
    return sorted({os.path.realpath(path) for path in (*hidden, *found, *filter(os.path.exists, repositories))})


def _private_folders() -> list[str]:
    """Return where the user's own files are likely to be. The root of a drive holds the system's files too."""
    folders = [Path(folder).resolve() for folder in (os.path.expanduser("~"), os.curdir, tempfile.gettempdir())]
    return [str(folder) for folder in folders if folder != folder.parent]


def _cannot_start(error: OSError) -> GraderError:
    return GraderError(f"Cannot start a process for student code: {error}. Run `grader doctor`.")
