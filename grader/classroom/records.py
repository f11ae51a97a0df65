"""What a gradebook holds, as plain data."""

from datetime import datetime, timezone
from typing import Literal, NamedTuple

from msgspec import Struct

from grader.base.outline import Outline
from grader.base.results import Pin, Result
from grader.platforms import Student

TOTAL = ""
"""This stands for the whole submission where a problem's name is expected."""

Layer = Literal["group", "answer", "override"]
"""How a mark was given: to all who made one mistake, to an answer that staff mark, or as an exception."""
Source = Literal["staff", "platform"]
Trust = Literal["trusted", "doubted", "rejected"]
"""A download that answers nothing is rejected or, if it is too small to tell, counts until any other comes."""
Ruling = Literal["zero", "excused"]


def now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)


class GradingSetup(Struct, frozen=True, kw_only=True):
    """How the class was last graded."""

    set: str
    """A registered name, or the absolute path of the set."""
    stamp: str
    outline: Outline
    secret: str
    confined: bool
    platform: str
    download: str
    """The absolute path from which the submissions were read."""
    regrades: int = 0
    """How often staff have asked for everyone to be graded again."""

    @property
    def grading(self) -> str:
        """A result counts only while this is the same as when it was made."""
        return f"{self.stamp} {self.secret} {self.confined} {self.regrades}"


class Policy(Struct, frozen=True):
    """When work is due, and what lateness costs."""

    deadline: datetime | None = None
    """The time on the course's own clock. `zone` says which clock that is, if the TA did."""
    zone: str = ""
    percent: float = 0
    """The cost of each day, or part of a day."""
    of: Literal["score", "possible"] = "score"
    grace_minutes: int = 0
    cutoff: int | None = None
    """Work more than this many days late earns nothing."""


class Attempt(Struct, frozen=True, kw_only=True):
    """Work that one student handed in, or that staff repaired for them. It never changes once it is stored."""

    id: int = 0
    """Attempts are numbered as they are taken in."""
    student: str
    download: int = 0
    """The number of the download that brought it."""
    digest: str
    """This names its files. It is empty if they could not be read, and `refusal` then says why."""
    refusal: str = ""
    submitted: datetime | None = None
    late: bool | None = None
    order: int | None = None
    """These three are what the platform said."""
    team: str = ""
    """The team that handed it in, if the platform knows of teams."""
    origin: dict[str, str] = {}
    outdated: bool = False
    """The gradebook already held later work when this came."""
    repair: bool = False
    """Staff gave these files."""
    replaces: int | None = None
    """The id of the attempt that a repair stands in for."""
    taken: datetime | None = None
    """When the gradebook took it in."""

    @property
    def content(self) -> tuple[str, str]:
        return self.digest, self.refusal


class Choice(NamedTuple):
    """Staff's choice of an attempt. It holds for as long as the latest work is what it was then."""

    student: str
    attempt: int
    instead_of: str
    """The digest of the latest work at that time."""


class Placement(NamedTuple):
    """Where a member of the class stands. This follows from the attempts, the choices and the teams."""

    team: str = ""
    attempt: int | None = None
    """The id of the attempt that counts, which may be a teammate's."""
    own_attempt: int | None = None
    """The id of the student's own latest attempt, which tells how the platform addresses them."""


class RosterRow(NamedTuple):
    """A person as a roster lists them. A team that a platform treats as one student has several."""

    name: str
    keys: tuple[str, ...] = ()


class Extension(Struct, frozen=True):
    """A student's own deadline: a date, or a number of days after everyone else's."""

    when: datetime | float
    reason: str = ""
    source: Source = "staff"


class Arrival(Struct, frozen=True):
    """When an attempt came in, if its download did not say: a date, or a number of days after the deadline."""

    when: datetime | float
    source: Source = "staff"
    draft: bool = False
    """The platform says that the student never submitted it."""
    inherited: bool = False
    """Format 1 counted this time although it was given for earlier work. It counts until staff give another."""


class SlipBudget(NamedTuple):
    """The slip days that each student has for the term."""

    days: int
    folders: tuple[str, ...]
    """The graded folders that share them, relative to this one, which is among them."""


class RubricItem(Struct, frozen=True):
    id: int
    problem: str
    text: str
    """The student reads this."""
    points: float
    """These are added to the automatic score, which is 0 for a written answer. They may be negative."""


class Mark(Struct, frozen=True, kw_only=True):
    """What staff say of one problem, or of the total. Without a score or items, the score stays as it is."""

    marker: str
    layer: Layer = "override"
    score: float | None = None
    """The problem's whole score. If it is None, the rubric items decide."""
    items: tuple[int, ...] = ()
    """The ids of rubric items."""
    comment: str = ""
    pins: tuple[Pin, ...] = ()
    reason: str = ""
    """Only staff see this."""
    alone: bool = False
    """It is this student's own, whatever their team is given."""

    # `staff.give_mark` fills in the rest: to whom the mark was given, and for what.
    id: int = 0
    time: datetime | None = None
    students: tuple[str, ...] = ()
    """The ids of those who shared the mark when it was given."""
    team: str = ""
    digest: str = ""
    automatic: float | None = None
    possible: float | None = None
    inherited: bool = False
    """Format 1 counted this mark although the facts had changed. It counts, but waits to be confirmed."""

    @property
    def sets_score(self) -> bool:
        return self.score is not None or bool(self.items)


class ExportedGrade(NamedTuple):
    """What one export wrote for one student."""

    grade: str
    comment: str = ""
    """A digest of the comment."""
    column: str = ""
    sheet: str = ""
    """This identifies the download of the sheet that was filled in."""


class StudentRecord(Struct, frozen=True, kw_only=True):
    """One student, with the work that counts for them: their own or their team's."""

    student: Student
    file: str
    """The stem of this student's files. It is safe, and unique even where letter case is ignored."""
    team: str
    """This is the same for all members of a team, and empty for those who work alone."""
    sharers: tuple[str, ...]
    """The ids of this student and of the teammates for whom the same work counts. They share marks and a time."""
    attempt: Attempt | None
    """It is None if nothing was handed in."""
    origin: dict[str, str]
    result: Result
    """The automatic result, before staff marks and penalties."""
    layers: dict[str, list[Mark]]
    """The marks on each problem and on `TOTAL`, from the lowest to the one on top."""
    marks: dict[str, Mark]
    """What those layers amount to."""
    extension: Extension | None
    arrival: Arrival | None
    timed_before: bool
    """A time was given for earlier work, and none for this."""
    slip_days: int | None
    """The slip days in hand before this assignment, if the term grants any."""
    ruling: Ruling | None

    @property
    def digest(self) -> str:
        return self.attempt.digest if self.attempt else ""

    @property
    def submitted(self) -> datetime | None:
        return self.attempt.submitted if self.attempt else None

    @property
    def late(self) -> bool | None:
        return self.attempt.late if self.attempt else None
