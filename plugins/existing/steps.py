"""The messages between the judge and a student's process."""

from enum import Enum
from typing import Annotated

from msgspec import Meta, Struct

RESUME = "resume"
"""The action that ends the steps which a `TestRequest` asked for."""

SKIPS = ("Skipped", "SkipTest")
"""The exceptions with which a test skips itself."""

Frames = list[tuple[str, int]]
"""Where code was, as pairs of file name and line, innermost first."""


class ProgramStep(Struct, omit_defaults=True):
    """One thing for a student's process to do, such as running a cell or a test."""

    action: str
    name: str
    """It identifies the step within a submission, and is the file name of the step's code."""
    code: str = ""
    prelude: str = ""
    """Python that runs silently first."""
    hidden: bool = False
    """The step gives the process a hidden test, so nothing that the process says afterwards may be shown."""
    draw: bool = False
    """A marker will see what the step displays."""
    cut: int | None = None
    """An earlier process ended at this line, so only the statements before it may run."""


class Remark(Enum):
    """Something that happened in a step, on which feedback or `grader verify` comments."""

    WARNED = "warned"
    ENDS_IN_BOOLEAN = "ends in a boolean"
    UNUSUAL_NUMBER = "unusual number"
    NEGATIVE_CREDIT = "negative credit"
    EXCESS_CREDIT = "excess credit"
    NUMPY_BOOLEAN = "numpy boolean"
    RENAMED = "renamed"
    OLD_ARGUMENTS = "old arguments"


class StepFault(Struct, omit_defaults=True):
    """An exception that a step raised, or an expectation that it did not meet."""

    kind: Annotated[str, Meta(max_length=200)]
    """The name of the exception's class."""
    text: Annotated[str, Meta(max_length=2000)] = ""
    statement: Annotated[str, Meta(max_length=2000)] = ""
    """The line of the test that was running."""
    frames: Frames = []


class StepOutcome(Struct, omit_defaults=True, tag=True):
    """How a step ended."""

    fault: StepFault | None = None
    credit: float | None = None
    """The points that a test awarded, if it did more than pass or fail."""
    remarks: list[Remark] = []
    figures: list[bytes] = []


class TestRequest(Struct, tag=True):
    """In the middle of a step, the student's code asks for a question's tests to be run now."""

    question: str
