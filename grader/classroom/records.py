"""What a gradebook holds, as plain data."""

from datetime import datetime, timezone
from typing import Literal

from msgspec import Struct

from grader.base.outline import Outline
from grader.base.results import Result
from grader.platforms import Student

TOTAL = ""
"""Stands for the whole submission where a problem's name is expected."""
AS_A_GROUP = "One mark for all who answered alike."
"""The reason of a group's mark, which tells it from a member's own."""


class Setup(Struct, frozen=True):
    """How the class was last graded."""

    set: str
    """A registered name, or the absolute path of `problems/NAME.py`."""
    stamp: str
    outline: Outline
    secret: str
    confined: bool
    platform: str
    download: str
    """Where the submissions were read from."""


class Policy(Struct, frozen=True):
    """When work is due, and what lateness costs."""

    deadline: datetime | None = None
    """On the course's own clock. `zone` says which clock that is, if the TA did."""
    zone: str = ""
    percent: float = 0
    """The cost of each day, or part of a day."""
    of: Literal["score", "possible"] = "score"
    grace_minutes: int = 0
    cutoff: int | None = None
    """Work more than this many days late earns nothing."""


def now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)


class Extension(Struct, frozen=True, omit_defaults=True):
    """A student's own deadline: a date, or a number of days after everyone else's."""

    when: datetime | float
    reason: str = ""


class Arrival(Struct, frozen=True, omit_defaults=True):
    """When work came in according to the TA: a date, or a number of days after the deadline."""

    when: datetime | float
    digest: str = ""
    """The submission that this was said of, if it had come."""


class RubricItem(Struct, frozen=True):
    id: int
    problem: str
    text: str
    """The student reads this."""
    points: float
    """Added to the automatic score, which is 0 for a written answer. May be negative."""


class Mark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What staff say of one problem, or of the total. With only a comment, the score stays as it is."""

    marker: str
    score: float | None = None
    """The problem's whole score. If None, the rubric items decide."""
    items: tuple[int, ...] = ()
    """Ids of rubric items."""
    comment: str = ""
    """For the student."""
    reason: str = ""
    """For staff only."""
    alone: bool = False
    """It is this student's own, whatever their group is given."""
    digest: str = ""
    """The submission that was marked. The gradebook fills in this, `possible` and `time`."""
    possible: float | None = None
    time: datetime | None = None

    def describe(self, problem: str) -> str:
        what = "rubric" if self.items else "comment"
        if self.score is not None:
            what = f"{self.score:g}"
        words = " / ".join(filter(None, (self.reason, self.comment)))
        return f"{problem or 'total'}: {what}, by {self.marker} on {self.time:%Y-%m-%d}" + (words and f" ({words})")


class Entry(Struct, frozen=True):
    """One student, with the work that counts for them: their own or their group's."""

    student: Student
    file: str
    """The stem of this student's files: safe, and unique even where letter case is ignored."""
    team: str
    """The same for all members of a group. Empty for those who work alone."""
    digest: str
    """Names the files handed in. Empty if they could not be read."""
    submitted: datetime | None
    late: bool | None
    """The platform's own mark, if it has one."""
    origin: dict[str, str]
    result: Result
    """The automatic result, before staff marks and penalties."""
    marks: dict[str, Mark]
    """By problem, or `TOTAL`."""
    extension: Extension | None
    arrival: Arrival | None
