"""`grader adjust`"""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from grader.base.errors import GraderError
from grader.classroom import dates, lists, staff
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.publish import one_line, publish
from grader.classroom.records import TOTAL, Arrival, Extension, Mark, Policy
from grader.classroom.roster import Roster

REMOVE = click.option("--remove", is_flag=True, help="Take it away again.")
ORDER = click.option("--day-first/--month-first", default=None, help="How to read a date such as 03/02/2026.")
FILE = click.option(
    "--file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A CSV of many students."
)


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


@click.group(invoke_without_command=True, subcommand_metavar="[COMMAND]")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Change the marks in a graded folder, or with no COMMAND list the changes made so far.

    Each change survives a regrade, and reaches grades.csv and the feedback at once.
    """
    context.obj = folder
    if not context.invoked_subcommand:
        with Gradebook(folder) as book:
            for line in _listing(book):
                _say(line)


@command.command()
@click.argument("when", nargs=-1)
@ORDER
@REMOVE
def deadline(when: tuple[str, ...], day_first: bool | None, remove: bool) -> None:
    """Set the deadline, such as 2026-02-03 17:00 Europe/Berlin."""
    if bool(when) == remove:
        raise click.UsageError("Give either a date or --remove.")
    due, zone = (None, "") if remove else dates.date(" ".join(when), day_first)
    with _changing() as (book, said):
        staff.set_policy(book, replace(book.policy, deadline=due, zone=zone))
        said += _policy(book.policy)


@command.command("late-policy")
@click.option("--per-day", "percent", type=Amount("%"), metavar="PERCENT", help="The cost of each day begun.")
@click.option("--of", type=click.Choice(["score", "possible"]), help="A share of what. Default: score.")
@click.option("--grace", "grace_minutes", type=click.IntRange(0, 10**6), metavar="MINUTES", help="Free of cost.")
@click.option("--cutoff", type=click.IntRange(0, 10**6), metavar="DAYS", help="Later work earns nothing.")
@REMOVE
def late_policy(remove: bool, **options: Any) -> None:
    """Say what lateness costs. What you leave out stays as it is."""
    given = {name: value for name, value in options.items() if value is not None}
    if bool(given) == remove:
        raise click.UsageError("Give --per-day, --of, --grace or --cutoff, or else --remove.")
    with _changing() as (book, said):
        policy = book.policy
        staff.set_policy(book, Policy(policy.deadline, policy.zone) if remove else replace(policy, **given))
        said += _policy(book.policy)


@command.command()
@click.argument("student", required=False)
@click.argument("when", nargs=-1)
@click.option("--reason", default="", help="For staff only.")
@FILE
@ORDER
@REMOVE
def extension(reason: str, **options: Any) -> None:
    """Give a student more days, or a date of their own."""
    _set_times("extensions", lists.EXTENSION, lambda row: Extension(row.when, row.reason or reason), **options)


@command.command()
@click.argument("student", required=False)
@click.argument("when", nargs=-1)
@FILE
@ORDER
@REMOVE
def submitted(**options: Any) -> None:
    """Say when a student handed in: a date, or the days late."""
    _set_times("arrivals", lists.ARRIVAL, lambda row: Arrival(row.when), **options)


@command.command()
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
    """Set the score of one problem, or the total."""
    if (score is None) != remove or not (remove or reason.strip()):
        raise click.UsageError("Give a score and a --reason, or else --remove.")
    mark = None if remove else Mark(marker=by or _login(), score=score, reason=reason, comment=comment, alone=alone)
    with _changing() as (book, said):
        entry = book.entry(Roster(book.students()).find(student))
        id, name = entry.student.id, problem or "the total"
        if remove and problem not in entry.marks:
            raise GraderError(f"{id!r} has no staff mark for {name}. `grader adjust DIR` lists them.")
        if mark and problem and entry.result.score is None:
            raise GraderError(f"{id!r} has no marks by problem ({entry.result.status}). Leave out --problem.")
        team = book.entries(book.teammates(id))
        apart = {mate.student.id: problem in mate.marks and mate.marks[problem].alone for mate in team}
        students = [id] if alone or remove and apart[id] else [mate for mate in apart if mate == id or not apart[mate]]
        staff.give_mark(book, students, problem, mark)
        said.append(f"{'Removed the mark of' if remove else 'Set'} {name} for {', '.join(students)}.")


@command.command()
@click.argument("student")
def forget(student: str) -> None:
    """Take out a student who left, or a stray file read as one."""
    with _changing() as (book, said):
        id = Roster(book.students()).find(student)
        if sharers := [row[0] for row in book.db.execute("SELECT id FROM students WHERE source = ?", (id,))]:
            raise GraderError(f"The work of {id!r} counts for {', '.join(sharers)}. Change --groups first.")
        staff.forget(book, id)
        said.append(f"Took out {id}, until a download or the groups file names them again.")


def _set_times(
    table: staff.Times,
    titles: tuple[str, ...],
    value: Callable[[lists.Timed], Extension | Arrival],
    *,
    student: str | None,
    when: tuple[str, ...],
    file: Path | None,
    day_first: bool | None,
    remove: bool,
) -> None:
    if bool(student) == bool(file) or bool(when) + bool(file) + remove != 1:
        raise click.UsageError("Give a student and a date or days, a student and --remove, or --file.")
    with _changing() as (book, said):
        roster = Roster(book.students())
        id = student and (roster.match(student) or student)
        rows = lists.read_times(file, titles, roster, day_first) if file else []
        if id and remove:
            staff.remove_time(book, table, id)
            said.append(f"Removed for {id}.")
        elif id:
            rows = [lists.Timed(id, dates.date_or_days(" ".join(when), day_first), "")]
        elif not rows:
            raise GraderError(f"{file} gives no student a date or a number of days.")
        for row in rows:
            staff.set_time(book, table, row.student, value(row))
            said.append(_time(row.student, value(row)))
            if row.student not in roster.ids:
                said.append(f"Note: nobody called {row.student!r} has handed in, so this waits for them.")
                said[-1] += f" {roster.suggestion(row.student)}"


@contextmanager
def _changing() -> Iterator[tuple[Gradebook, list[str]]]:
    """Make a change whole or not at all. Then refresh the files, and print what was said and what moved."""
    said: list[str] = []
    with Gradebook(click.get_current_context().obj) as book:
        with book.transaction():
            before = {marks.student.id: marks.score for marks in final_marks(book)}
            yield book, said

        def compare(marks: Marks) -> None:
            if (old := before.get(marks.student.id, marks.score)) != marks.score:
                new = number(marks.score) or f"none ({marks.waiting})"
                said.append(f"Final score of {marks.student.id}: {number(old) or 'none'} -> {new}")

        notes = publish(book, each=compare)
    for line in said + notes:
        _say(line)


def _listing(book: Gradebook) -> Iterator[str]:
    yield from _policy(book.policy)
    known = {student.id for student in book.students()}
    for student, value in staff.times(book):
        yield _time(student, value) + ("" if student in known else " [has not handed in]")
    for marks in final_marks(book):
        for problem, mark in marks.entry.marks.items():
            stale = " [the submission has changed since]" if problem in marks.stale else ""
            yield f"{marks.student.id}, {mark.describe(problem)}{stale}"


def _policy(policy: Policy) -> list[str]:
    terms = []
    if policy.percent:
        whole = "the score" if policy.of == "score" else "the possible points"
        terms.append(f"{policy.percent:g}% of {whole} for each day begun")
    if policy.grace_minutes:
        terms.append(f"the first {policy.grace_minutes} minutes are free")
    if policy.cutoff is not None:
        terms.append(f"no points if more than {dates.spelt(policy.cutoff)} late")
    due = f"{dates.spelt(policy.deadline)} {policy.zone}" if policy.deadline else "none"
    return [f"Deadline: {due}", f"Late policy: {'; '.join(terms) or 'none'}"]


def _time(student: str, value: Extension | Arrival) -> str:
    when, dated = dates.spelt(value.when), isinstance(value.when, datetime)
    if isinstance(value, Arrival):
        return f"{student} handed in {f'on {when}' if dated else f'{when} late'}"
    reason = f" ({value.reason})" if value.reason else ""
    return f"{student} has an extension {'until' if dated else 'of'} {when}{reason}"


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        raise GraderError("Say who gives this mark with --by NAME.") from None


def _say(line: str) -> None:
    click.echo(one_line(line))
