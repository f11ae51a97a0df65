"""What a platform plugin reads from a download, and is given for an upload."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, NamedTuple

from grader.base.archives import zipped
from grader.base.errors import GraderError, Unreadable
from grader.execution import Files
from grader.platforms.sheets import Row, Sheet

__all__ = [
    "Column",
    "Download",
    "Entry",
    "Exporter",
    "Feedback",
    "GraderError",
    "Roster",
    "Seat",
    "Student",
    "Submission",
    "Unreadable",
    "Upload",
    "zipped",
]


class Entry(NamedTuple):
    """A file of a download, zipped or not. An empty folder is an entry whose name ends in a slash."""

    name: str
    """Its path in the download, with forward slashes."""
    open: Callable[[], IO[bytes]]
    """Raises `Unreadable` if the entry points outside the download."""
    modified: int | None = None
    """The time that the zip gave the file, in seconds on an unknown clock. None if that time was lost."""


@dataclass(frozen=True)
class Student:
    """One person, as a platform names them."""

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
    late: bool | None = None
    """Whether the platform marks it as late. None if the platform has no such mark."""
    origin: dict[str, str] = field(default_factory=dict)
    """What the platform's export needs to address feedback. The gradebook keeps it."""
    order: int | None = None
    """A number that grows with each new attempt, for a platform that gives no time. It holds between downloads."""


@dataclass(frozen=True)
class Download:
    """A class, as one platform packs it."""

    platform: str
    submissions: list[Submission]
    notes: list[str] = field(default_factory=list)
    """For the TA: entries that belong to nobody, students who share a name."""


@dataclass(frozen=True)
class Upload:
    """An entry of a download, and the students who handed it in."""

    students: tuple[Student, ...]
    file: Entry
    """The entry, under the name that its author gave it."""
    attempt: str = ""
    """Equal for files that were handed in together."""
    submitted: datetime | None = None
    late: bool | None = None
    origin: dict[str, str] = field(default_factory=dict)
    """`origin["id"]` repeats a student's id if that is the platform's own, and means nothing elsewhere."""
    order: int | None = None
    """A number that is higher for a file that was uploaded later. An attempt has the highest of its files."""


@dataclass(frozen=True, slots=True)
class Seat:
    """A student's row in a grade sheet."""

    row: Row
    name: str
    id: str = ""
    """The id that this platform's downloads give, if its sheets have it."""
    keys: tuple[str, ...] = ()
    """Logins, email addresses and student numbers."""
    group: str = ""
    locked: bool = False
    witness: str = ""
    """For an `id` that may also be a group's: text with which the name in the download must share a word."""
    group_spellings: tuple[str, ...] = ()
    """How a download may spell `group`, if it changes the name."""
    submitted: str = ""
    """When the work came in, as the sheet spells that date."""
    extension: str = ""
    """The date until which the platform gave this student more time."""
    draft: bool = False
    """Whether the student uploaded their work but never confirmed it."""
    enrolled: bool = True
    """False for an account that is no real student, such as the one with which staff try a course."""


@dataclass(frozen=True)
class Column:
    """An assignment in a grade sheet."""

    index: int
    title: str
    maximum: str = ""
    """It is spelt as in the sheet."""
    comments: int | None = None
    """The column that takes feedback, as HTML."""
    extras: tuple[int, ...] = ()
    """Other columns that belong to this assignment."""
    formats: dict[int, str] = field(default_factory=dict)
    """What some of those must say beside a comment."""


@dataclass(frozen=True)
class Roster:
    """What a grade sheet holds."""

    seats: list[Seat]
    columns: list[Column]
    identity: Sequence[int]
    """The columns that an upload needs beside one assignment's."""
    preamble: Sequence[Row] = ()
    """Rows that an upload needs between the header and the students."""
    blanks: Collection[str] = ()
    """What a cell may say that has no grade yet."""


@dataclass(frozen=True)
class Feedback:
    """What goes back to one student."""

    text: str
    html: bytes | None
    seat: Seat | None
    origin: dict[str, str]
    """It is empty unless the submission came from this platform."""
    marked_up: Callable[[str], bytes | None] = lambda format: None
    """Makes a "PDF", "JPEG", "PNG" or "HEIF" of the text and of the pages with pinned comments, if there are any."""

    def file(self, prefix: str) -> Files:
        """Return the HTML report if there is one, or else the text, as a file whose name starts with `prefix`."""
        return {f"{prefix}.html": self.html} if self.html else {f"{prefix}.txt": self.text.encode()}


@dataclass(frozen=True)
class Exporter:
    """How grades go back to one platform."""

    name: str
    titles: Collection[str]
    """Some titles that mark the header row."""
    roster: Callable[[Sheet], Roster]
    feedback: Callable[[Feedback], Files] | None = None
    """One student's entries in the feedback archive, if the platform takes one."""
    advice: str = ""
    """What the TA must know when uploading. `grader export` prints it last."""
    has_times: bool = False
    """Whether the sheet, and not the download, says when work came in."""
    deducts: bool = False
    """Whether the platform can itself lower the grade of late work, and give a grade for missing work."""
    excused: str = ""
    """What a cell says to excuse a student, if an upload can."""
    ids_per_assignment: bool = False
    """Whether a student has another id in each assignment."""
