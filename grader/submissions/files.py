"""One student's file, folder or archive as a flat dictionary of files, within limits."""

import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO

from grader.base.errors import Unreadable
from grader.execution import Files
from grader.submissions.text import SOURCE, named_as_source

MAX_FILE_BYTES = 100 * 2**20
MAX_TOTAL_BYTES = 250 * 2**20
MAX_ENTRIES = 5000
MAX_NESTING = 3
MAX_FOLDERS = 32

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
CLUTTER = re.compile(
    r"(^|/)(__MACOSX|__pycache__|site-packages|node_modules|\.?venv|bin/python[\d.]*|Thumbs\.db|desktop\.ini"
    r"|\.(ipynb_checkpoints|virtual_documents|git|idea|vscode|history|DS_Store|\w+_cache)|(\._|\.#|~\$)[^/]*)(/|$)"
)

Entry = tuple[str, int, Callable[[], IO[bytes] | None]]
"""A file's name, its stated size, and how to open it."""


def read(path: Path) -> Files:
    """Read one student's file, folder or archive."""
    bag = _Bag()
    try:
        entries = _folder(path) if path.is_dir() else [_file(path, path.name, path.parent)]
        for entry in entries:
            bag.take(entry, "", 0)
    except OSError as error:
        raise Unreadable(f"{path.name} cannot be read: {error.strerror}.") from error
    return bag.tidy()


def unpack(files: Files) -> Files:
    """Expand the archives among one student's files, and drop clutter and wrapper folders."""
    bag = _Bag()
    for name, data in files.items():
        bag.take((name, len(data), partial(BytesIO, data)), "", 0)
    return bag.tidy()


class _Bag:
    """The files so far, and what they have used of the limits."""

    def __init__(self) -> None:
        self.files: Files = {}
        self.entries = self.size = 0
        self.damage: list[Unreadable] = []

    def take(self, entry: Entry, folder: str, nesting: int) -> None:
        name, size, opener = entry
        path = posixpath.join(folder, _inside(name))
        if CLUTTER.search(path):
            return
        self.entries += 1
        self.size += size
        if self.entries > MAX_ENTRIES:
            raise Unreadable(f"The submission has more than the limit of {MAX_ENTRIES:,} files.")
        if size > MAX_FILE_BYTES:
            raise Unreadable(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB for one file.")
        if self.size > MAX_TOTAL_BYTES:
            raise Unreadable(f"The submission unpacks to more than the limit of {MAX_TOTAL_BYTES >> 20} MB.")
        with opener() or BytesIO() as stream:
            data = stream.read(size)
        if ARCHIVE.search(path):
            self.expand(path, data, nesting + 1)
        else:
            self.put(path, data)

    def put(self, path: str, data: bytes) -> None:
        """Keep both of two different files of one name, so that neither is graded by chance."""
        stem, extension = posixpath.splitext(path)
        if self.files.setdefault(path, data) != data:
            self.files[f"{stem} ({self.entries}){extension}"] = data

    def expand(self, path: str, data: bytes, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise Unreadable(f"{path} is past the limit of {MAX_NESTING} archives inside one another.")
        try:
            for entry in _zip(data) if data.startswith(b"PK") else _tar(data):
                self.take(entry, posixpath.dirname(path), nesting)
        except Unreadable:
            raise
        except Exception as error:  # each decompressor has errors of its own
            cause = "needs a password" if "encrypted" in str(error) else "is damaged, or is not an archive"
            self.damage.append(Unreadable(f"{path} {cause if data else 'is empty'}."))
            self.put(path, data)  # whether the work can do without it is decided once the answers are found

    def tidy(self) -> Files:
        if not any(map(SOURCE.search, self.files)):
            if self.damage:
                raise self.damage[0]
            self.files = {named_as_source(path, data): data for path, data in self.files.items()}
        if not self.files:
            raise Unreadable("The submission is empty.")
        folders = {path[:at] for path in self.files for at, mark in enumerate(path) if mark == "/"}
        if clash := folders & self.files.keys():
            raise Unreadable(f"{min(clash)} is the name of both a file and a folder.")
        wrapper = os.path.commonprefix(list(self.files)).rfind("/") + 1
        return {path[wrapper:]: self.files[path] for path in sorted(self.files)}


def _inside(name: str) -> str:
    """The plain form of a relative path."""
    path = posixpath.normpath(name.replace("\\", "/"))
    if re.match(r"/|[A-Za-z]:/|\.\.?(/|$)", path):
        raise Unreadable(f"The entry {name[:200]!r} points outside the submission.")
    if path.count("/") > MAX_FOLDERS or len(path) > 1000:
        raise Unreadable(f"{path[:60]}... is past the limit of {MAX_FOLDERS} folders or 1,000 characters.")
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "_", path)


def _link(name: str, target: str) -> None:
    """Refuse a link in an archive that leads out of it. Others are dropped: their targets are there."""
    if not CLUTTER.search(name):
        try:
            _inside(posixpath.join(posixpath.dirname(name), target, "_"))
        except Unreadable:
            raise Unreadable(f"The link {name[:200]!r} points outside the submission.") from None


def _file(path: Path, name: str, root: Path) -> Entry:
    if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root.resolve()):
        raise Unreadable(f"The link {name!r} points outside the submission.")
    status = path.stat()
    return name, status.st_size, lambda: path.open("rb") if stat.S_ISREG(status.st_mode) else None


def _folder(root: Path) -> Iterator[Entry]:
    def fail(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(root, onerror=fail):
        folders[:] = sorted(name for name in folders if not CLUTTER.search(name))
        for name in sorted(names + folders):
            path = Path(folder, name)
            if not CLUTTER.search(relative := path.relative_to(root).as_posix()):
                entry = _file(path, _inside(relative), root)
                if name not in folders:
                    yield entry


def _listing(count: int, size: int = 0) -> None:
    """Even clutter, which is not kept, takes time to pass over."""
    if count > 20 * MAX_ENTRIES or size > 4 * MAX_TOTAL_BYTES:
        raise Unreadable(
            f"An archive holds far more than the limits of {MAX_ENTRIES:,} files and {MAX_TOTAL_BYTES >> 20} MB."
        )


def _zip(data: bytes) -> Iterator[Entry]:
    import zipfile

    _listing(data.count(b"PK\x01\x02"))
    with zipfile.ZipFile(BytesIO(data)) as archive:
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile cannot bound what the other methods expand to.
                raise Unreadable(f"{member.filename} is compressed in an unusual way: make an ordinary zip.")
            if stat.S_ISLNK(member.external_attr >> 16):
                _link(member.filename, archive.open(member).read(4096).decode(errors="replace"))
            elif not member.filename.endswith(("/", "\\")):
                yield member.filename, member.file_size, partial(archive.open, member)


def _tar(data: bytes) -> Iterator[Entry]:
    import tarfile

    with tarfile.open(fileobj=BytesIO(data)) as archive:
        for count, member in enumerate(archive):
            if member.issym() or member.islnk():
                _link(member.name, member.linkname)
            elif member.isfile():
                yield member.name, member.size, partial(archive.extractfile, member)
            _listing(count, member.offset_data + member.size)
