"""What an executor plugin is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grader.base.limits import Limits
from grader.base.results import Result

Files = dict[str, bytes]
"""A submission: the content of each file, by its relative path with forward slashes."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """One class to grade."""

    set: str
    """A registered name, or the path of an assignment."""
    secret: str | None
    """If it is None, only the public cases run."""
    confined: bool = True
    hidden: tuple[Path, ...] = ()
    """What student code must not read, wherever it lies: the submissions and the output folder."""
    staff: bool = True
    """Whether to run the staff-only checks and hidden tests too, where the assignment has them."""
    reveal: bool = False
    """Whether results show secret cases in full. They are then not for students."""
    disallowed_modules: tuple[str, ...] = ()
    """The missing libraries that staff have ruled out. An answer that needs one is graded as it stands."""
    jobs: int | None = None
    """How many submissions to grade at once. None means one for each core."""
    hurried: bool = field(default=False, compare=False)
    """The executor may leave out submissions that take far longer than the rest. A job without this then gets them."""
    caps: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The most that this machine can allow, for some fields of `Limits`."""
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The value of each option that an executor has added to `grader grade`. They are attributes of the job too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["options"][name]
        except KeyError:
            raise AttributeError(name) from None

    def capped(self, limits: Limits) -> Limits:
        """Return a set's limits, lowered to what this machine can allow."""
        return replace(limits, **{name: min(getattr(limits, name), cap) for name, cap in self.caps.items()})


Executor = Callable[[Iterable[tuple[str, Files]]], Iterator[tuple[str, Result]]]
"""Grades (key, files) pairs and yields (key, result) in any order, reading only a little ahead."""
