"""The subcommands that concern who is in the class, and which of their attempts counts."""

from collections.abc import Iterator

import click

from grader.base.errors import GraderError
from grader.classroom import dates, staff
from grader.classroom.arrivals import Arrivals
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import number
from grader.classroom.records import Attempt, Ruling
from grader.classroom.roster import StudentIndex, some
from grader.commands.adjustments.changes import REMOVE, Adjustment, changing, open_gradebook, say
from grader.commands.adjustments.roster import roster


@click.command()
@click.argument("student")
@click.option("--choose", type=click.IntRange(1), metavar="N", help="Count attempt N, until other work is handed in.")
@click.option("--latest", is_flag=True, help="Count the latest attempt again.")
def attempts(student: str, choose: int | None, latest: bool) -> None:
    """List the attempts of a student and their group, or choose the one that counts."""
    if choose and latest:
        raise click.UsageError("Give either --choose or --latest.")
    if choose or latest:
        with changing() as change:
            book, [id] = change.book, change.find(student)
            every = staff.attempts_of(book, id)
            if choose and choose > len(every):
                raise GraderError(f"{id!r} has no attempt {choose}. `grader adjust DIR attempts {id}` lists them.")
            staff.choose_attempt(book, id, every[choose - 1] if choose else None)
            digest = book.entry(id).digest
            if digest and not book.store.results.get(book.setup.grading, digest):
                change.grade = {}
    with open_gradebook() as book:
        record = book.entry(StudentIndex(book.students()).find(student))
        every, arrivals = staff.attempts_of(book, record.student.id), Arrivals(book.store)
        for count, attempt in enumerate(every, 1):
            facts = [] if attempt.student == record.student.id else [f"by {attempt.student}"]
            facts += [*_when(attempt, arrivals), *_what(book, attempt)]
            say(f"{count}{' (counts)' if attempt == record.attempt else ''}: {'; '.join(facts)}")
        if not every:
            say(f"{record.student.id} has handed in nothing.")


@click.command()
@click.argument("students", metavar="[STUDENT]...", nargs=-1)
@click.option("--all", "everyone", is_flag=True, help="Everyone who is absent and not excused.")
@REMOVE
def zero(students: tuple[str, ...], everyone: bool, remove: bool) -> None:
    """Give a zero to students who handed in nothing. It lapses if they hand in after all."""
    if bool(students) == everyone:
        raise click.UsageError("Give either students or --all.")
    with changing() as change:
        present = "zero" if remove else None
        absent = (each.student.id for each in change.book.entries() if not each.attempt and each.ruling == present)
        if not (ids := change.find(*students) or list(absent)):
            raise GraderError("Nobody is left who handed in nothing. `grader adjust DIR roster FILE` adds them.")
        _rule(change, ids, "zero", remove)


@click.command()
@click.argument("students", metavar="STUDENT...", nargs=-1, required=True)
@click.option("--reason", default="", help="For staff only.")
@REMOVE
def excuse(students: tuple[str, ...], reason: str, remove: bool) -> None:
    """Excuse students from this assignment. They get no score, whatever they hand in."""
    with changing() as change:
        _rule(change, change.find(*students), "excused", remove, reason)


@click.command()
@click.argument("student")
def forget(student: str) -> None:
    """Take out a student who left, or a stray file read as one."""
    with changing() as change:
        [id] = change.find(student)
        staff.forget(change.book, id)
        change.said.append(f"Took out {id}, until a download, a roster or the groups file names them again.")


COMMANDS = [attempts, roster, zero, excuse, forget]


def listing(book: Gradebook) -> Iterator[str]:
    for id, (ruling, reason) in book.store.students.rulings().items():
        state = "is excused" if ruling == "excused" else "has a zero unless they hand in"
        yield f"{id} {state}" + (f" ({reason})" if reason else "")
    choices = {choice.attempt for choice in book.store.attempts.choices()}
    for id, placement in book.store.students.placements().items():
        if placement.attempt in choices:
            yield f"{id} is graded on an attempt that staff chose"


def _rule(change: Adjustment, ids: list[str], ruling: Ruling, remove: bool, reason: str = "") -> None:
    name = "Excused" if ruling == "excused" else "Given a zero"
    if remove and (others := [each.student.id for each in change.book.entries(ids) if each.ruling != ruling]):
        raise GraderError(f"Not {name.lower()}, so there is nothing to remove: {some(others)}.")
    staff.rule(change.book, ids, None if remove else ruling, reason)
    change.said.append(f"{f'No longer {name.lower()}' if remove else name}: {some(ids)}.")


def _when(attempt: Attempt, arrivals: Arrivals) -> Iterator[str]:
    arrival = arrivals.counting(attempt, attempt.student, [attempt.student])
    if (when := arrival.when if arrival else attempt.submitted) is not None:
        yield f"handed in {dates.spelt(when)}" + (" late" if isinstance(when, int | float) else "")
    elif attempt.late:
        yield "marked late"
    if attempt.taken:
        yield f"{'repaired' if attempt.repair else 'first graded'} {attempt.taken.astimezone():%Y-%m-%d %H:%M}"
    if attempt.outdated:
        yield "older than work that came before it"


def _what(book: Gradebook, attempt: Attempt) -> Iterator[str]:
    if not attempt.digest:
        yield f"unreadable: {attempt.refusal}"
        return
    yield some(book.file_sizes(attempt.digest), 3)
    if result := book.store.results.get(book.setup.grading, attempt.digest):
        yield result.status if result.score is None else f"raw score {number(result.score)}"
