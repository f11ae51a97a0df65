"""One student's file, folder or archive as a flat dictionary of files, within limits."""

import os
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

from grader.base.archives import LITTER, ArchiveMember, file_member, folder_members, tar_members, zip_members
from grader.base.errors import Unreadable
from grader.execution import Files
from grader.submissions.documents import can_be_left_out
from grader.submissions.text import SOURCE, named_as_source

MAX_FILE_BYTES = 100 * 2**20
MAX_TOTAL_BYTES = 250 * 2**20
CODE_BYTES = 10 * 2**20
"""The part of the total that documents leave free."""
MAX_ENTRIES = 5000
MAX_NESTING = 3
MAX_FOLDERS = 32

ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)


def read(path: Path) -> Files:
    """Read one student's file, folder or archive."""
    collector = _Collector()
    root = path if path.is_dir() else path.parent
    try:
        members = folder_members(str(path)) if path.is_dir() else [file_member(str(path), path.name)]
        for member in members:
            if member.link and not Path(member.link).is_relative_to(root.resolve()):
                raise Unreadable(f"The link {member.name!r} points outside the submission.")
            if not member.name.endswith("/") and not (member.link and os.path.isdir(member.link)):
                collector.take(member, "", 0)
    except OSError as error:
        raise Unreadable(f"{path.name} cannot be read: {error.strerror}.") from error
    return collector.tidy()


def unpack(files: Files) -> Files:
    """Expand the archives among one student's files, and drop litter and wrapper folders."""
    collector = _Collector()
    for name, data in files.items():
        collector.take(ArchiveMember(name, len(data), partial(BytesIO, data)), "", 0)
    return collector.tidy()


class _Collector:
    """Holds the files so far, and counts what they have used of the limits."""

    def __init__(self) -> None:
        self.files: Files = {}
        self.entries = self.size = 0
        self.damage: list[Unreadable] = []

    def take(self, member: ArchiveMember, folder: str, nesting: int) -> None:
        size = member.size
        path = posixpath.join(folder, _inside(member.name))
        if LITTER.search(path):
            return
        if can_be_left_out(path) and (size > MAX_FILE_BYTES or self.size + size > MAX_TOTAL_BYTES - CODE_BYTES):
            size = 0  # Staff see that it was handed in.
        self.entries += 1
        self.size += size
        if self.entries > MAX_ENTRIES:
            raise Unreadable(f"The submission has more than the limit of {MAX_ENTRIES:,} files.")
        if size > MAX_FILE_BYTES:
            raise Unreadable(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB for one file.")
        if self.size > MAX_TOTAL_BYTES:
            raise Unreadable(f"The submission unpacks to more than the limit of {MAX_TOTAL_BYTES >> 20} MB.")
        with member.open() as stream:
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
            for member in _files_in(data):
                self.take(member, posixpath.dirname(path), nesting)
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
    """Return the plain form of a relative path, or refuse one that leads outside."""
    path = posixpath.normpath(name.replace("\\", "/"))
    if re.match(r"/|[A-Za-z]:/|\.\.?(/|$)", path):
        raise Unreadable(f"The entry {name[:200]!r} points outside the submission.")
    if path.count("/") > MAX_FOLDERS or len(path) > 1000:
        raise Unreadable(f"{path[:60]}... is past the limit of {MAX_FOLDERS} folders or 1,000 characters.")
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "_", path)


def _files_in(data: bytes) -> Iterator[ArchiveMember]:
    """List the files of a zip or a tar. Its links are dropped, since their targets are there too."""
    import tarfile
    import zipfile

    if data.startswith(b"PK"):
        _check_listing(count=data.count(b"PK\x01\x02"), size=0)
        archive = zipfile.ZipFile(BytesIO(data))
        for info in archive.infolist():
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # zipfile cannot bound what the other methods expand to.
                raise Unreadable(f"{info.filename} is compressed in an unusual way: make an ordinary zip.")
        members = zip_members(archive)
    else:
        members = tar_members(tarfile.open(fileobj=BytesIO(data)))  # noqa: SIM115
    size = 0
    for count, member in enumerate(members):
        if member.link is not None:
            _check_link(member.name, member.link)
        elif not member.name.endswith("/"):
            yield member
        if not data.startswith(b"PK"):  # a tar must be unpacked to be passed over
            size += member.size
            _check_listing(count, size)


def _check_link(name: str, target: str) -> None:
    """Refuse a link that leads out of its archive."""
    if not LITTER.search(name):
        try:
            _inside(posixpath.join(posixpath.dirname(name), target, "_"))
        except Unreadable:
            raise Unreadable(f"The link {name[:200]!r} points outside the submission.") from None


def _check_listing(count: int, size: int) -> None:
    """Refuse an archive that is slow even to list. Litter is not kept, but it takes time to pass over."""
    if count > 20 * MAX_ENTRIES or size > 4 * MAX_TOTAL_BYTES:
        raise Unreadable(
            f"An archive holds far more than the limits of {MAX_ENTRIES:,} files and {MAX_TOTAL_BYTES >> 20} MB."
        )
