"""What a running check notices besides its verdict."""

from contextvars import ContextVar
from dataclasses import dataclass, field

from grader.base.results import Reading


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    """For the student, at no cost in marks."""
    used: float = 0
    """The largest share of a tolerance that the answer took up."""
    reading: Reading | None = None


remarks: ContextVar[Remarks] = ContextVar("remarks")


def note(text: str) -> None:
    if (current := remarks.get(None)) and text not in current.notes:
        current.notes.append(text)


def show_reading(text: str, latex: str) -> None:
    """Show the student how their answer was understood: as text in a terminal, and typeset where that is possible."""
    if current := remarks.get(None):
        current.reading = Reading(text, latex)


def use_tolerance(share: float) -> None:
    if current := remarks.get(None):
        current.used = max(current.used, share)
