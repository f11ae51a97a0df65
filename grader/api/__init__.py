"""What plugins may use of the core, beyond `grader` itself. docs/hooks.md describes each name.

This module has what every plugin may need, and each of its submodules what one hook needs.
"""

from grader.base.errors import Failure, GraderError, Unreadable
from grader.base.outline import CheckHeading, Heading, Outline
from grader.base.results import CheckResult, ProblemResult, Result
from grader.sets.assignment import Assignment, Judge
from grader.sets.locate import open_assignment

__all__ = [
    "Assignment",
    "CheckHeading",
    "CheckResult",
    "Failure",
    "GraderError",
    "Heading",
    "Judge",
    "Outline",
    "ProblemResult",
    "Result",
    "Unreadable",
    "open_assignment",
]
