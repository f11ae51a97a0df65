"""What a running check notices besides its verdict."""

from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    """For the student, at no cost in marks."""
    used: float = 0
    """The largest share of a tolerance that the answer took up."""


remarks: ContextVar[Remarks] = ContextVar("remarks")


def note(text: str) -> None:
    if (current := remarks.get(None)) and text not in current.notes:
        current.notes.append(text)


def use_tolerance(share: float) -> None:
    if current := remarks.get(None):
        current.used = max(current.used, share)
