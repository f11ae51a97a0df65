"""Problems whose answer is a formula.

Text becomes a tree in `reading`, by way of `tidy`, `tokens`, `syntax` and `builder`. A tree is never run as code:
`evaluate` works it out at the `points` of its problem, where `compare` and `rates` set it against the solution.
"""

from grader import hookimpl
from grader.api.kinds import Kind

from .kind import FormulaDecorator, FormulaKind

formula = FormulaDecorator()


@hookimpl
def grader_kinds() -> list[type[Kind]]:
    return [FormulaKind]
