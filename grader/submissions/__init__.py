"""From what a student hands in to the statements that their process runs. Nothing here runs their code."""

from typing import TYPE_CHECKING

from grader.base.lazy import lazy_names

if TYPE_CHECKING:
    from grader.submissions.beside import read_beside as read_beside
    from grader.submissions.files import read as read
    from grader.submissions.files import unpack as unpack
    from grader.submissions.program import Program as Program
    from grader.submissions.program import plan as plan
    from grader.submissions.text import Cell as Cell
    from grader.submissions.text import cells as cells
else:  # A run with nothing to grade only reads files.
    __all__, __getattr__ = lazy_names(
        __name__,
        {
            "submissions.beside": "read_beside",
            "submissions.files": "read unpack",
            "submissions.program": "Program plan",
            "submissions.text": "Cell cells",
        },
    )
