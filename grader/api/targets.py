"""What a release target is made with."""

from grader.base.archives import zipped
from grader.base.secret import read_secret
from grader.release.folder import is_in_handout, write_handout
from grader.release.solutions import solutions_page
from grader.release.targets import ReleaseTarget
from grader.release.wheel import autograder_wheel, requirements

__all__ = [
    "ReleaseTarget",
    "autograder_wheel",
    "is_in_handout",
    "read_secret",
    "requirements",
    "solutions_page",
    "write_handout",
    "zipped",
]
