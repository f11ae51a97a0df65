"""What plugins may use of the core, beyond `grader` itself. docs/hooks.md describes each name.

This module has what every plugin may need, and each of its submodules what one hook needs.
"""

from typing import TYPE_CHECKING

from grader.base.lazy import lazy_names

if TYPE_CHECKING:
    from grader.base.errors import Failure as Failure
    from grader.base.errors import GraderError as GraderError
    from grader.base.errors import Unreadable as Unreadable
    from grader.base.outline import CheckHeading as CheckHeading
    from grader.base.outline import Heading as Heading
    from grader.base.outline import Outline as Outline
    from grader.base.results import CheckResult as CheckResult
    from grader.base.results import ProblemResult as ProblemResult
    from grader.base.results import Result as Result
    from grader.sets.assignment import Assignment as Assignment
    from grader.sets.assignment import Judge as Judge
    from grader.sets.locate import open_assignment as open_assignment

# They are imported on first use, because a student's process loads this package for its types of value.
_HOMES = {
    "base.errors": "Failure GraderError Unreadable",
    "base.outline": "CheckHeading Heading Outline",
    "base.results": "CheckResult ProblemResult Result",
    "sets.assignment": "Assignment Judge",
    "sets.locate": "open_assignment",
}
__all__, __getattr__ = lazy_names(__name__, _HOMES)
