"""The lines of a submission that are graded, as opposed to everything else that was handed in."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from grader.execution import Files
from grader.submissions.program import AnswerFiles, reading
from grader.submissions.reach import definition_of, reached
from grader.submissions.statement import Statement
from grader.submissions.text import Cell
from grader.submissions.work import Work


class Excerpt(NamedTuple):
    """Some lines of a cell, numbered from 1."""

    cell: Cell
    lines: Collection[int]


def whole(cells: Iterable[Cell]) -> list[Excerpt]:
    return [Excerpt(cell, range(1, cell.text.rstrip().count("\n") + 2)) for cell in cells if cell.text.strip()]


def code_of(cells: Iterable[Cell]) -> list[Excerpt]:
    return whole(cell for cell in cells if cell.kind == "code")


def excerpts_of(statements: Iterable[Statement]) -> list[Excerpt]:
    """Return the lines of these statements, apart from imports."""
    lines: dict[Cell, set[int]] = defaultdict(set)
    for each in statements:
        if each.kind != "import":
            # The `line` of a broken statement is that of its error.
            first = each.cell.text.partition(each.text)[0].count("\n") + 1 if each.kind == "broken" else each.line
            lines[each.cell].update(range(first, first + each.text.rstrip().count("\n") + 1))
    return [Excerpt(cell, own) for cell, own in lines.items()]


def code_of_answers(submission: AnswerFiles) -> list[Excerpt]:
    """Return the answers that are graded, with the helpers that they reach. Raises `Unreadable`."""
    with reading():
        found = {each for each in submission.statements if each.error and each.binds & submission.homes.keys()}
        for name, home in submission.homes.items():
            statements = [each for unit in home.reach() for each in unit.statements]
            found.update(definition_of(name, statements, submission.work.owns))
    return excerpts_of(each for each in submission.statements if each in found)


def code_reached(
    files: Files, paths: Collection[str], given: Collection[str], names: Collection[str] = ()
) -> list[Excerpt]:
    """Return what these scripts or notebooks define under `names`, with all that it reaches. Raises `Unreadable`.

    If they define none of the names, all of their code counts. The course's `given` files never do.
    """
    with reading():
        work = Work(files, {}, given, None)
        entries = [work.link(unit) for path, unit in work.units.items() if path in paths]
        units = dict.fromkeys(unit for entry in entries for unit in entry.reach())
        statements = [each for unit in units for each in unit.statements]
        found = reached([each for each in statements if not each.guarded], names, is_own=work.owns)
        if all(each.kind == "import" for each in found):
            own = [each for entry in entries for each in entry.statements]
            found = reached(statements, (), also=own, is_own=work.owns)
    return excerpts_of(each for each in statements if each in found)
