"""Writes files into a gradebook's folder, so that they change together or not at all."""

import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import IO

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.classroom.store.database import make_private

EDITED = "edited"
STAGING = ".publishing-"


class Publication:
    """Collects files in a hidden folder, and moves them into place when its `with` block ends without an error.

    It holds the gradebook's write lock only while it moves them. A file that someone else has changed is set aside.
    """

    def __init__(self, book: Gradebook) -> None:
        self.book = book
        self.notes: list[str] = []
        self._digests: dict[str, str | None] = {}
        """The digest that each file is to have, or None if it is to go."""
        self._staged: dict[str, Path] = {}
        self._actions: list[Callable[[], None]] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> "Publication":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._cleanup:
            if not error:
                self._commit()

    def add(self, name: str, content: str | bytes | IO[bytes]) -> None:
        """Write one file. `name` is a path in the folder. A file that already has this content is left alone."""
        if isinstance(content, str):
            content = content.encode(errors="replace")
        stream = io.BytesIO(content) if isinstance(content, bytes) else content
        self._digests[name] = digest = _digest(stream)
        if self._found(name) != digest:
            self._staged[name] = self._staging / str(len(self._digests))
            with open(self._staged[name], "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                stream.seek(0)
                shutil.copyfileobj(stream, file)

    def remove(self, name: str) -> None:
        """Delete a file that the gradebook wrote, unless someone else has changed it."""
        self._digests[name] = None

    def on_commit(self, action: Callable[[], None]) -> None:
        """Have `action` write to the gradebook in the transaction that moves the files."""
        self._actions.append(action)

    @cached_property
    def _staging(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix=STAGING, dir=self.book.folder)))

    def _commit(self) -> None:
        make_private(self.book.folder)
        outputs = self.book.store.outputs
        with ExitStack() as undo:
            with self.book.transaction():
                for action in self._actions:
                    action()
                written = outputs.written()
                for name, digest in self._digests.items():
                    if name in self._staged or not digest:
                        self._replace(name, written.get(name), undo)
                    if digest != written.get(name):
                        outputs.put_written(name, digest)
            undo.pop_all()

    def _replace(self, name: str, written: str | None, undo: ExitStack) -> None:
        path, found, new = self.book.folder / name, self._found(name), self._staged.get(name)
        if found and (found == written or not path.stat().st_size):
            _move(path, self._staging / f"old-{_digest(io.BytesIO(os.fsencode(name)))}", undo)
        elif found and new:
            self._set_aside(path, undo)
        if new:
            path.parent.mkdir(exist_ok=True)
            _move(new, path, undo)

    def _set_aside(self, path: Path, undo: ExitStack) -> None:
        folder = self.book.folder / EDITED
        folder.mkdir(exist_ok=True)
        places = (folder / f"{path.stem}.{number}{path.suffix}" for number in count(1))
        _move(path, kept := next(place for place in places if not os.path.lexists(place)), undo)
        self.notes.append(
            f"{path.relative_to(self.book.folder)} was changed by hand, so that version is now {kept}. "
            "`grader adjust` makes lasting changes."
        )

    def _found(self, name: str) -> str | None:
        path = os.path.join(self.book.folder, name)
        try:
            with open(path, "rb", buffering=0) as file:
                return _digest(file)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise GraderError(f"Cannot replace {path}: {error.strerror}. No file was changed.") from None


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    os.replace(source, target)
    undo.callback(os.replace, target, source)


def _digest(content: IO[bytes]) -> str:
    digest = hashlib.sha256()
    content.seek(0)
    while chunk := content.read(1 << 16):
        digest.update(chunk)
    return digest.hexdigest()[:32]
