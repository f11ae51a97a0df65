"""Lists the files of a zip, a tar or a folder in one form, says which are litter, and writes zips."""

from __future__ import annotations

import calendar
import io
import os
import re
import stat
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple, NoReturn

from grader.base.errors import Unreadable

if TYPE_CHECKING:
    from tarfile import TarFile
    from zipfile import ZipFile

LITTER = re.compile(
    r"""(^|/)
        ( __MACOSX | \.DS_Store | Icon\r | (?i: Thumbs\.db | desktop\.ini )  # from file managers
        | (\._|\.\#|~\$)[^/]* | \.(idea|vscode|history|git)  # from editors
        | __pycache__ | \.(ipynb_checkpoints|virtual_documents|\w+_cache)  # from running code
        | site-packages | node_modules | \.?venv | bin/python[\d.]*  # installed libraries
        )(/|$)""",
    re.VERBOSE,
)
"""Finds the paths that tools leave beside a person's work."""
UTF8_FLAG = 0x800


class ArchiveMember(NamedTuple):
    """A file, link or folder in an archive or under a folder. Nothing is read until `open` is called."""

    name: str
    """The path, with forward slashes. A folder's ends in a slash. It may point outside the archive."""
    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO
    modified: int | None = None
    """The time that a zip gave the file, in seconds on an unknown clock."""
    link: str | None = None
    """Where a link points."""


def zip_members(archive: ZipFile) -> Iterator[ArchiveMember]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & UTF8_FLAG:  # macOS and Info-ZIP write UTF-8 without saying so
            name = name.encode("cp437", "replace").decode(errors="surrogateescape")
        name = _comparable(name.replace("\\", "/"))
        if stat.S_ISLNK(info.external_attr >> 16):
            yield ArchiveMember(name, link=archive.open(info).read(4096).decode(errors="replace"))
        else:
            modified = calendar.timegm(info.date_time) if 1 <= info.date_time[1] <= 12 else None
            yield ArchiveMember(name, info.file_size, partial(archive.open, info), modified)


def tar_members(archive: TarFile) -> Iterator[ArchiveMember]:
    for info in archive:
        name = _comparable(info.name)
        if info.issym() or info.islnk():
            yield ArchiveMember(name, link=info.linkname)
        elif info.isfile():
            yield ArchiveMember(name, info.size, partial(archive.extractfile, info))  # type: ignore[arg-type]
        else:
            yield ArchiveMember(name + "/", info.size)


def folder_members(
    folder: str, skip: Callable[[os.DirEntry[str]], bool] = lambda item: False, prefix: str = ""
) -> Iterator[ArchiveMember]:
    """List everything under a folder but litter and what `skip` rules out. Links to folders are not followed."""
    try:
        with os.scandir(folder) as scan:
            items = [item for item in scan if not LITTER.search(prefix + item.name) and not skip(item)]
    except OSError as error:
        if not prefix:
            raise
        yield ArchiveMember(prefix + "?", open=partial(refuse, f"{prefix} cannot be read: {error.strerror}."))
        return
    for item in sorted(items, key=lambda item: item.name):
        name = prefix + _comparable(item.name)
        if item.is_dir(follow_symlinks=False):
            yield ArchiveMember(name + "/")
            yield from folder_members(item.path, skip, name + "/")
        else:
            yield file_member(item.path, name)


def file_member(path: str, name: str) -> ArchiveMember:
    """Describe one file on disk. A link opens its target, and anything but a regular file reads as empty."""
    link = os.path.realpath(path) if os.path.islink(path) else None
    if link and not os.path.exists(link):
        return ArchiveMember(name, open=partial(refuse, f"{name} is a link to nothing."), link=link)
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        return ArchiveMember(name, link=link)
    # Unzipping restores a file's time. A file that bears the time of its own copying has lost it.
    restored = abs(status.st_ctime - status.st_mtime) > 2
    modified = calendar.timegm(time.localtime(status.st_mtime)) if restored else None
    return ArchiveMember(name, status.st_size, lambda: open(path, "rb"), modified, link)


def refuse(message: str) -> NoReturn:
    """Stand in for `open` where a file must not or cannot be read."""
    raise Unreadable(message)


def _comparable(name: str) -> str:
    """Spell a name so that it can be stored and compared, whichever system wrote it."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode().replace("\\udc", "%"))


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Return a zip of these (name, content) pairs."""
    buffer = io.BytesIO()
    zip_into(buffer, files)
    return buffer.getvalue()


def zip_into(stream: IO[bytes], files: Iterable[tuple[str, bytes]]) -> None:
    """Write a zip to `stream`. The same files always give the same bytes, and scripts are executable."""
    import zipfile

    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files:
            mode = 0o100755 if content.startswith(b"#!") else 0o100644
            member = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            member.create_system, member.external_attr = 3, mode << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
