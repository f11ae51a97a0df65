"""Lists a download and reads its entries, so that a folder and a zip are one case."""

import os
import zipfile
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from grader import submissions
from grader.base.archives import LITTER, ArchiveMember, folder_members, refuse, zip_members
from grader.base.errors import GraderError, Unreadable
from grader.execution import Files
from grader.platforms import Entry
from grader.submissions.documents import can_be_left_out
from grader.submissions.files import MAX_ENTRIES

MAX_MB = 100


def listing(path: Path, ignore: Collection[Path] = ()) -> list[Entry]:
    """List a folder or a zip by name, without hidden files, litter and the paths in `ignore`. Nothing is read yet."""
    if path.is_dir():
        ignored = {os.path.realpath(other) for other in ignore}
        members = list(folder_members(os.path.realpath(path), lambda item: _hidden(item.name) or item.path in ignored))
    else:
        try:
            members = list(zip_members(zipfile.ZipFile(path)))  # it stays open for as long as an entry may be read
        except (zipfile.BadZipFile, ValueError, NotImplementedError, RuntimeError):
            advice = "Download it again, or unpack it and give the folder."
            raise GraderError(f"{path} is not a whole zip. {advice}") from None
    return sorted(_entries(members), key=lambda entry: entry.name)


def read_files(entries: Iterable[Entry]) -> Files:
    """Read one submission's files, and unpack the archives among them."""
    files: Files = {}
    room = MAX_MB << 20
    for entry in sorted(entries, key=lambda entry: can_be_left_out(entry.name)):
        if entry.name.endswith("/") or LITTER.search(entry.name):
            continue
        try:
            content = read_entry(entry, room)
        except Unreadable:
            if not can_be_left_out(entry.name):
                raise
            content = b""  # Staff see that it was handed in.
        room -= len(content)
        if files.setdefault(entry.name, content) != content:
            raise Unreadable(f"Two different files are named {entry.name}.")
        if len(files) > MAX_ENTRIES:
            raise Unreadable(f"The submission has more than the limit of {MAX_ENTRIES:,} files.")
    if not files:
        raise Unreadable("No file was handed in.")
    return submissions.unpack(files)


def read_entry(entry: Entry, room: int = MAX_MB << 20) -> bytes:
    """Read an entry of at most `room` bytes. Raise `Unreadable` if it is larger or damaged."""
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


def _hidden(name: str) -> bool:
    return name.startswith(".") and name != ".."


def _entries(members: Iterable[ArchiveMember]) -> Iterator[Entry]:
    """Yield the files, and then the folders that hold no file: each may be a student who handed in nothing."""
    folders: set[tuple[str, ...]] = set()
    filled: set[tuple[str, ...]] = set()
    for member in members:
        parts = [part for part in member.name.split("/") if part not in ("", ".")]
        unwanted = [depth for depth, part in enumerate(parts) if _hidden(part) or LITTER.search(part)]
        if unwanted or member.name.endswith("/"):
            folders.add(tuple(parts[: min(unwanted, default=len(parts))]))
            continue
        filled.update(tuple(parts[:depth]) for depth in range(len(parts)))
        name = "/".join(parts)
        if ".." in parts or member.link is not None:
            yield Entry(name, partial(refuse, f"{name} is a link, or points outside its folder."))
        elif name:
            yield Entry(name, member.open, member.modified)
    for folder in folders - filled - {()}:
        yield Entry("/".join(folder) + "/", partial(refuse, f"{folder[-1]} is empty."))
