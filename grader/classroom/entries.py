"""Lists a download and reads its entries, so that a folder and a zip are one case."""

import calendar
import os
import stat
import time
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

from grader import submissions
from grader.base.errors import GraderError, Unreadable
from grader.execution import Files
from grader.platforms import Entry
from grader.submissions.files import CLUTTER, MAX_ENTRIES

MAX_MB = 100
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "icon\r"}


def listing(path: Path, ignore: Collection[Path] = ()) -> list[Entry]:
    """The entries of a folder or a zip by name, without hidden files and litter. Nothing is read yet."""
    if path.is_dir():
        found = _walk(os.path.realpath(path), "", {os.path.realpath(other) for other in ignore})
    else:
        found = _members(path)
    return sorted(found, key=lambda entry: entry.name)


def read_files(entries: Iterable[Entry]) -> Files:
    """One submission's files, with archives unpacked."""
    files: Files = {}
    room = MAX_MB << 20
    for entry in entries:
        if entry.name.endswith("/") or CLUTTER.search(entry.name):
            continue
        content = read_entry(entry, room)
        room -= len(content)
        if files.setdefault(entry.name, content) != content:
            raise Unreadable(f"Two different files are named {entry.name}.")
        if len(files) > MAX_ENTRIES:
            raise Unreadable(f"The submission has more than the limit of {MAX_ENTRIES:,} files.")
    if not files:
        raise Unreadable("No file was handed in.")
    return submissions.unpack(files)


def read_entry(entry: Entry, room: int = MAX_MB << 20) -> bytes:
    chunks = []
    try:
        with entry.open() as stream:
            while chunk := stream.read(1 << 16):
                chunks.append(chunk)
                room -= len(chunk)
                if room < 0:
                    raise Unreadable(f"With {entry.name}, the submission passes the limit of {MAX_MB} MB.")
    except Unreadable:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise Unreadable(f"{entry.name} cannot be read: {getattr(error, 'strerror', None) or error}") from None
    return b"".join(chunks)


def _litter(part: str) -> bool:
    return part != ".." and (part.startswith((".", "~$")) or part.lower() in _LITTER)


def _text(name: str) -> str:
    """A name that can be stored and compared, whichever system spelt it."""
    return name if name.isascii() else unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def refuse(message: str) -> NoReturn:
    raise Unreadable(message)


def _open(path: str) -> IO[bytes]:
    return open(path, "rb", buffering=0)


def _zip_time(clock: tuple[int, ...]) -> int | None:
    return calendar.timegm(clock) if 1 <= clock[1] <= 12 else None


def _unpacked_time(status: os.stat_result) -> int | None:
    """Return the time that unzipping restored. A file that bears the time of its own copying has lost it."""
    restored = abs(status.st_ctime - status.st_mtime) > 2
    return calendar.timegm(time.localtime(status.st_mtime)) if restored else None


def _walk(folder: str, prefix: str, ignore: Collection[str]) -> Iterator[Entry]:
    try:
        with os.scandir(folder) as scan:
            items = [item for item in scan if not _litter(item.name) and item.path not in ignore]
    except OSError as error:
        if not prefix:
            raise
        yield Entry(prefix + "?", partial(refuse, f"{prefix} cannot be read: {error.strerror}"))
        return
    if prefix and not items:
        yield Entry(prefix, partial(refuse, f"{prefix} is empty."))
    for item in items:
        name = prefix + _text(item.name)
        if item.is_dir(follow_symlinks=False):
            yield from _walk(item.path, name + "/", ignore)
        elif item.is_file(follow_symlinks=False):
            yield Entry(name, partial(_open, item.path), _unpacked_time(item.stat()))
        else:
            yield Entry(name, partial(refuse, f"{name} is a link or a device, not a file."))


def _members(path: Path) -> Iterator[Entry]:
    try:
        archive = zipfile.ZipFile(path)  # open for as long as an entry may be read
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise GraderError(f"{path} is not a whole zip. Download it again, or unpack it and give the folder.") from None
    folders: set[tuple[str, ...]] = set()
    filled: set[tuple[str, ...]] = set()
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS and Info-ZIP write UTF-8 without saying so
            name = name.replace("\\", "/").encode("cp437", "replace").decode(errors="surrogateescape")
        name = name.replace("\\", "/")
        parts = [_text(part) for part in name.split("/") if part not in ("", ".")]
        kept = next((depth for depth, part in enumerate(parts) if _litter(part)), len(parts))
        if kept < len(parts) or name.endswith("/"):
            folders.add(tuple(parts[:kept]))
            continue
        filled.update(tuple(parts[:depth]) for depth in range(len(parts)))
        if ".." in parts or stat.S_ISLNK(member.external_attr >> 16):
            yield Entry("/".join(parts), partial(refuse, f"{_text(name)} is a link, or points outside its folder."))
        elif parts:
            yield Entry("/".join(parts), partial(archive.open, member), _zip_time(member.date_time))
    for folder in folders - filled - {()}:
        yield Entry("/".join(folder) + "/", partial(refuse, f"{folder[-1]} is empty."))
