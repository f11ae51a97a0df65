"""Finds the set with which a class was graded."""

from msgspec.structs import replace

from grader.base.errors import GraderError
from grader.classroom.gradebook import Gradebook
from grader.sets.assignment import Assignment
from grader.sets.locate import open_assignment, registered


def graded_assignment(book: Gradebook) -> Assignment:
    """Return the set, unless it has changed since the class was graded."""
    setup = book.setup
    try:
        assignment = open_assignment(setup.set)
    except GraderError as error:
        raise GraderError(f"{error} If it has moved, say where with `grader adjust {book.folder} set PATH`.") from None
    if assignment.version != setup.stamp:
        raise GraderError("The set or the grader has changed since this class was graded. Run `grader grade` first.")
    return assignment


def address(spec: str, assignment: Assignment) -> str:
    """Return the name under which the gradebook finds this set again from any working directory."""
    return spec if spec in registered().paths else str(assignment.path)


def relocate(book: Gradebook, spec: str) -> None:
    """Record where the set is now."""
    setup, assignment = book.setup, open_assignment(spec)
    if assignment.name != setup.outline.name:
        raise GraderError(f"{book.folder} holds grades for {setup.outline.name}, not for {assignment.name}.")
    book.store.settings.put_setup(replace(setup, set=address(spec, assignment)))
