"""Makes `grader check` refuse what confinement will refuse in grading, so that students learn of it in time.

It works on every system, by Python's audit events. It warns honest code, and protects nothing.
"""

import os
import sys
from pathlib import Path
from typing import Any

_NETWORK_EVENTS = {"socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}
_WRITING = os.O_WRONLY | os.O_RDWR
_FONTS = (".afm", ".otf", ".ttc", ".ttf")


class Rehearsal:
    """`private` are the folders of the user's own files. `root` holds the scratch folder and the set's files."""

    def __init__(self, root: str, private: list[str]) -> None:
        self._root = root
        self._private = private

    def begin(self) -> None:
        sys.addaudithook(self._audit)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._check_file(arguments[0], writing=bool(arguments[2] & _WRITING))
        elif event == "os.mkdir":
            self._check_file(arguments[0], writing=True)
        elif event in _NETWORK_EVENTS:
            # Where there is no fork, multiprocessing and asyncio talk to themselves over sockets.
            caller = sys._getframe(1)
            if caller.f_globals.get("__package__") != "multiprocessing" and "socketpair" not in caller.f_code.co_name:
                raise PermissionError("The network is not available in grading, so your code must do without it")

    def _check_file(self, name: Any, writing: bool) -> None:
        if isinstance(name, int) or name in (os.devnull, "/dev/stdout", "/dev/stderr"):
            return
        path = Path(os.path.realpath(os.fsdecode(name)))
        if path.is_relative_to(self._root):
            return
        if writing and not path.is_dir():
            raise PermissionError(f"Writing outside your own folder is not allowed in grading: {path}")
        if any(map(path.is_relative_to, self._private)) and path.is_file() and not _is_installed(path):
            raise PermissionError(f"Only files that you hand in, by relative paths, are available in grading: {path}")


def _is_installed(path: Path) -> bool:
    """Say whether a file is a font, or part of Python or of a library."""
    if path.suffix.lower() in (".py", ".pyc", *_FONTS):
        return True
    folders = [sys.prefix, sys.base_prefix, *sys.path]
    for name, module in list(sys.modules.items()):
        if "." not in name and (spec := getattr(module, "__spec__", None)):  # An editable install lies elsewhere.
            folders += spec.submodule_search_locations or []
    return any(path.is_relative_to(os.path.realpath(folder)) for folder in folders)
