"""What the subcommands of `grader adjust` share: making a change, and saying what it moved."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import click

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.publish import one_line, publish
from grader.classroom.roster import StudentIndex
from grader.commands.summary import with_progress

REMOVE = click.option("--remove", is_flag=True, help="Take it away again.")


class Amount(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """A number that may have a decimal comma, or end in the given unit."""

    name = "number"

    def __init__(self, unit: str = "") -> None:
        self.unit = unit

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return float(value.replace(",", ".").removesuffix(self.unit))
        except ValueError:
            self.fail(f"{value!r} is not a number.", param, ctx)


@dataclass
class Adjustment:
    book: Gradebook
    said: list[str] = field(default_factory=list)
    """The lines to print once the change is saved."""
    grade: dict[str, Any] | None = None
    """If this is set, a run with these fields of `RunRequest` follows the change."""

    def find(self, *keys: str) -> list[str]:
        """Return the id of the student whom each key names."""
        index = StudentIndex(self.book.students())
        return list(dict.fromkeys(map(index.find, keys)))


def open_gradebook() -> Gradebook:
    return Gradebook(click.get_current_context().obj)


@contextmanager
def changing() -> Iterator[Adjustment]:
    """Make a change whole or not at all. Then refresh the files, and print what was said and what moved."""
    with open_gradebook() as book:
        change = Adjustment(book)
        with book.transaction():
            before = {marks.student.id: marks.score for marks in final_marks(book)}
            yield change
            if change.grade is not None:
                _require_same_set(book)
        if change.grade is not None:
            _grade(book, **change.grade)

        def compare(marks: Marks) -> None:
            if (old := before.get(marks.student.id, marks.score)) != marks.score:
                new = number(marks.score) or f"none ({marks.waiting})"
                change.said.append(f"Final score of {marks.student.id}: {number(old) or 'none'} -> {new}")

        notes = publish(book, each=compare)
    for line in change.said + notes:
        say(line)


def say(line: str) -> None:
    click.echo(one_line(line))


def _require_same_set(book: Gradebook) -> None:
    from grader.classroom.course import graded_assignment

    book.require_finished()
    graded_assignment(book)


def _grade(book: Gradebook, **fields: Any) -> None:
    from grader.classroom.run import GradingRun, RunRequest
    from grader.commands.grade import EXECUTOR_OPTIONS

    setup = book.setup
    fields["options"] = click.Command("grade", params=list(EXECUTOR_OPTIONS)).make_context("grade", []).params
    run = GradingRun(
        RunRequest(set=setup.set, download=None, out=book.folder, confined=setup.confined, **fields), with_progress
    )
    with run.gradebook() as locked:
        run.grade(locked)
