"""What the page takes from the set itself: statements, the code that everyone was given, and the reference."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from grader.base.errors import GraderError, Unreadable
from grader.execution import Files
from grader.review.listing import answer_in, bare
from grader.sets.assignment import Assignment
from grader.sets.locate import open_assignment
from grader.sets.solutions import ModelSolution
from grader.submissions import cells
from grader.submissions.excerpts import Excerpt, code_of


@dataclass(frozen=True)
class Materials:
    statements: dict[str, str] = field(default_factory=dict)
    starter: list[Excerpt] = field(default_factory=list)
    """The starter and the set's helper modules."""
    reference: list[Excerpt] = field(default_factory=list)
    """The solutions and their helpers, without the known mistakes."""
    solutions: dict[str, ModelSolution] = field(default_factory=dict)
    fault: str = ""
    """Why the set cannot be loaded. Marking needs only the gradebook, so it goes on."""
    assignment: Assignment | None = None

    def graded_code(self, files: Files) -> list[Excerpt]:
        """Return the code of a submission that is graded, or all of it if that cannot be told."""
        with suppress(Unreadable, GraderError):
            if self.assignment and (graded := self.assignment.graded_code(files)) is not None:
                return graded
        return code_of(cells(files))

    @property
    def prose(self) -> set[str]:
        """The lines of the starter's docstrings and comments, which listings leave out."""
        given = "\n".join(cell.text for cell, _ in self.starter)
        lines = zip(given.split("\n"), bare(given))
        return {line.strip() for line, code in lines if not code.strip()} - {""}


@cache
def materials_of(spec: str) -> Materials:
    try:
        assignment = open_assignment(spec)
        problems, starter, solutions = assignment.outline().problems, assignment.starter(), assignment.solutions()
        model_solutions = assignment.model_solutions()
    except GraderError as error:
        return Materials(fault=str(error))
    answers = [name for name, heading in problems.items() if not heading.by_hand]
    return Materials(
        statements={name: heading.statement for name, heading in problems.items()},
        starter=code_of(cells(starter)),
        reference=answer_in(cells(solutions), answers),
        solutions=model_solutions,
        assignment=assignment,
    )
