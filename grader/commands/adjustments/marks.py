"""The subcommands that concern staff marks."""

import getpass
from collections.abc import Iterator

import click
from msgspec.structs import replace

from grader.base.errors import GraderError
from grader.classroom import layers, marking
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.records import TOTAL, Mark
from grader.commands.adjustments.changes import REMOVE, Amount, changing


@click.command()
@click.argument("student")
@click.argument("score", type=Amount(), required=False)
@click.option("--problem", default=TOTAL, help="Default: the total, which then bears no late penalty.")
@click.option("--reason", default="", help="Required. For staff only.")
@click.option("--comment", default="", help="For the student.")
@click.option("--by", metavar="NAME", help="Who gives the mark. Default: your login.")
@click.option("--alone", is_flag=True, help="Leave the rest of the student's group as they are.")
@REMOVE
def override(
    student: str,
    score: float | None,
    problem: str,
    reason: str,
    comment: str,
    by: str | None,
    alone: bool,
    remove: bool,
) -> None:
    """Set the score of one problem, or the total. Removing it brings back the mark that it covered."""
    if (score is None) != remove or not (remove or reason.strip()):
        raise click.UsageError("Give a score and a --reason, or else --remove.")
    with changing() as change:
        book, name = change.book, problem or "the total"
        record = book.entry(*change.find(student))
        given = record.layers.get(problem, [])
        if remove:
            if not given:
                raise GraderError(
                    f"{record.student.id!r} has no staff mark for {name}. `grader adjust DIR` lists them."
                )
            students = marking.remove_mark(book, record, problem, given[-1], alone=alone)
            change.said.append(f"Removed the mark of {name} for {', '.join(students)}.")
            return
        mark = Mark(marker=by or _login(), score=score, reason=reason, comment=comment, alone=alone)
        marking.give_mark(book, [record], problem, mark)
        if not alone and any(each.alone for each in book.entry(record.student.id).layers[problem]):
            # The student's own mark lies above the team's, but the one who is named must get the new score.
            marking.give_mark(book, [record], problem, replace(mark, alone=True))
        mates = book.entries([record.student.id] if alone else record.sharers)
        students = [mate.student.id for mate in mates if mate.marks[problem].score == score]
        change.said.append(f"Set {name} for {', '.join(students)}.")


@click.command()
@click.argument("students", metavar="[STUDENT]...", nargs=-1)
@click.option("--problem", help="Only the marks on this problem.")
@click.option("--all", "everyone", is_flag=True, help="Confirm those of the whole class.")
def confirm(students: tuple[str, ...], problem: str | None, everyone: bool) -> None:
    """Let marks count again after the work, or what the checks give it, has changed.

    `grader adjust DIR` lists the marks that wait, and `override STUDENT --remove` takes one away instead.
    A mark on a problem that the set no longer has is dropped: use `rename` to keep it.
    """
    if bool(students) == everyone:
        raise click.UsageError("Give either students or --all.")
    with changing() as change:
        book = change.book
        for id in change.find(*students) or [marks.student.id for marks in final_marks(book) if marks.unconfirmed]:
            [marks] = final_marks(book, [id])  # Confirming a teammate's marks may have confirmed these.
            for name in (name for name in marks.unconfirmed if problem in (None, name)):
                marking.confirm(book, marks, name)
                done = "Confirmed" if name in (TOTAL, *book.outline.problems) else "Dropped"
                change.said.append(f"{done} for {id}, {describe(marks.entry.marks[name], name)}")
        if not change.said:
            raise GraderError("No such mark waits to be confirmed.")


@click.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Carry the marks and the rubric of a renamed problem over to its new name."""
    with changing() as change:
        marking.rename_problem(change.book, old, new)
        change.said.append(f"The marks and the rubric of {old} now belong to {new}.")


COMMANDS = [override, confirm, rename]


def listing(book: Gradebook) -> Iterator[str]:
    for marks in final_marks(book):
        yield from (f"{marks.student.id}, {line}" for line in described(marks))


def described(marks: Marks) -> Iterator[str]:
    """Yield a line for each of a student's staff marks, the top one first."""
    for problem, given in marks.entry.layers.items():
        for mark in reversed(given):
            if mark not in layers.showing(given):
                state = " [covered by a later mark]"
            elif problem in marks.unconfirmed:
                state = " [the facts have changed since: confirm or remove it]"
            else:
                state = " [the checks have outdone it]" if problem in marks.outdone else ""
            yield describe(mark, problem) + state


def describe(mark: Mark, problem: str) -> str:
    what = number(mark.score) or ("rubric" if mark.items else "comment")
    words = " / ".join(filter(None, ("for a group" if mark.layer == "group" else "", mark.reason, mark.comment)))
    return f"{problem or 'total'}: {what}, by {mark.marker} on {mark.time:%Y-%m-%d}" + (f" ({words})" if words else "")


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        raise GraderError("Say who gives this mark with --by NAME.") from None
