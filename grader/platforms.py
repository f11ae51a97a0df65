"""What a platform plugin reads from a download, and is given for an upload."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, NamedTuple

from grader.execution import Files


class Entry(NamedTuple):
    """A file of a download, zipped or not. An empty folder is an entry whose name ends in a slash."""

    name: str
    """Its path in the download, with forward slashes."""
    open: Callable[[], IO[bytes]]
    """Raises `Unreadable` if the entry points outside the download."""


@dataclass(frozen=True)
class Student:
    id: str
    """Stable between downloads, and unique in the class."""
    name: str = ""
    aliases: tuple[str, ...] = ()
    """Other keys that a grade sheet, a groups file or a TA may use: an email address, a login."""


@dataclass(frozen=True)
class Submission:
    """The latest attempt of one student or group."""

    students: tuple[Student, ...]
    read: Callable[[], Files]
    """Reads the files, with archives unpacked. Raises `Unreadable`."""
    submitted: datetime | None = None
    """Without a zone where the platform gives none."""
    late: bool = False
    """The platform marks it as late."""
    origin: dict[str, str] = field(default_factory=dict)
    """What the platform's export needs to address feedback. The gradebook keeps it."""


@dataclass(frozen=True)
class Download:
    """A class, as one platform packs it."""

    platform: str
    submissions: list[Submission]
    notes: list[str] = field(default_factory=list)
    """For the TA: entries that belong to nobody, students who share a name."""
