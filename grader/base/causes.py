"""Why a call to an answer gave no result. Logic compares these, and never the sentences that students read."""

from enum import Enum, auto


class Cause(Enum):
    """The reason why a call gave no result."""

    MISSING = auto()
    """The submission does not define the answer."""
    UNWRITTEN = auto()
    """The answer is still the starter's."""
    RAISED = auto()
    FORBIDDEN = auto()
    """The code called something that its problem forbids."""
    OVER_BUDGET = auto()
    """The code called a function that it was given more often than the problem allows."""
    EXITED = auto()
    CRASHED = auto()
    BAD_REPLY = auto()
    """What the process sent was garbled, too large or too deeply nested."""
    TIME = auto()
    MEMORY = auto()
    PROCESSES = auto()
    DISK = auto()
    UNLOADABLE = auto()
    """The submission stopped its process each time that it was loaded."""
