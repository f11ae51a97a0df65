"""An assignment's questions, and one submission's work on them, in terms that every format shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from grader.api.formats import Location
from grader.execution import Files

from .steps import Frames

if TYPE_CHECKING:
    from grader.api.formats import Excerpt

    from .running import ProgramRun

MOST_LINES = 10_000
"""A process chooses the line numbers that it reports, and a larger one could spell out a hidden test."""


class Visibility(Enum):
    VISIBLE = "visible"
    PARTLY_HIDDEN = "partly hidden"
    HIDDEN = "hidden"


@dataclass(frozen=True)
class Test:
    name: str
    title: str
    points: float
    step: str
    """The name of the step whose outcome decides it."""
    visibility: Visibility = Visibility.VISIBLE
    advice: str = ""
    """What its author wants a student who fails it to read."""


@dataclass(frozen=True)
class Question:
    name: str
    tests: tuple[Test, ...] = ()
    by_hand: float | None = None
    """The points that a marker gives, if there are any."""
    statement: str = ""
    all_or_nothing: bool = False

    @property
    def possible(self) -> float:
        return round(sum(test.points for test in self.tests) + (self.by_hand or 0), 6)


@dataclass
class QuestionAnswer:
    """What a student wrote for one question."""

    text: str = ""
    code: str = ""
    steps: list[str] = field(default_factory=list)
    """The steps whose output and figures a marker sees."""
    images: list[bytes] = field(default_factory=list)
    """The pictures that were pasted into the text."""
    untouched: bool = False
    notes: list[str] = field(default_factory=list)


class ExistingProgram(ABC):
    """A part of a submission that runs in a process of its own, such as one notebook."""

    imports: set[str]
    """The modules that its code names, so that slow ones can be loaded early."""

    @abstractmethod
    def files(self, hidden: bool) -> Files:
        """Return what its folder holds, with or without the hidden tests."""

    @abstractmethod
    def play(self, run: ProgramRun) -> None:
        """Give `run` each step in turn. This is called again from the start whenever the process dies."""

    @abstractmethod
    def graded_code(self, given: Collection[str]) -> list[Excerpt]:
        """Return the student's code that the tests depend on. `given` names the course's own files."""

    def repair(self, frames: Frames, stop: str) -> bool:
        """Remove the statement that hung or crashed, if many tests can do without it. Return whether it did."""
        return False


@dataclass
class RunnableWork:
    """One submission, ready to run."""

    programs: list[ExistingProgram] = field(default_factory=list)
    answers: dict[str, QuestionAnswer] = field(default_factory=dict)
    places: dict[str, Location] = field(default_factory=dict)
    """The start of each of the student's own cells and files, by the file name that its code runs under."""
    not_handed_in: dict[str, str] = field(default_factory=dict)
    """Why a question cannot be tried at all, by its name."""
    notes: list[str] = field(default_factory=list)

    def locate(self, frames: Frames) -> Location | None:
        """Return the innermost of these lines that the student wrote."""
        for file, line in frames:
            is_library = "/lib/python" in file
            for name, place in self.places.items() if 0 < line < MOST_LINES and not is_library else ():
                if file == name or file.endswith(f"/{name}"):
                    return Location(place.file, line, place.cell)
        return None


class MutatedSolution(NamedTuple):
    """The solution with one small change."""

    where: Location
    change: str
    files: Files
