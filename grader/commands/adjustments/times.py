"""The subcommands that concern lateness."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from grader.base.errors import GraderError
from grader.classroom import dates, lists, staff
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import Arrival, Extension, Policy
from grader.classroom.roster import StudentIndex
from grader.classroom.sheet_times import listed_times
from grader.commands.adjustments.changes import REMOVE, Adjustment, Amount, changing

ORDER = click.option("--day-first/--month-first", default=None, help="How to read a date such as 03/02/2026.")
FILE = click.option(
    "--file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A table of many students."
)


@click.command()
@click.argument("when", nargs=-1)
@ORDER
@REMOVE
def deadline(when: tuple[str, ...], day_first: bool | None, remove: bool) -> None:
    """Set the deadline, such as 2026-02-03 17:00 Europe/Berlin."""
    if bool(when) == remove:
        raise click.UsageError("Give either a date or --remove.")
    due, zone = (None, "") if remove else dates.date(" ".join(when), day_first)
    with changing() as change:
        staff.set_policy(change.book, replace(change.book.policy, deadline=due, zone=zone))
        change.said += _policy(change.book.policy)


@click.command("late-policy")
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
    with changing() as change:
        policy = change.book.policy
        staff.set_policy(change.book, Policy(policy.deadline, policy.zone) if remove else replace(policy, **given))
        change.said += _policy(change.book.policy)


@click.command()
@click.argument("student", required=False)
@click.argument("when", nargs=-1)
@click.option("--reason", default="", help="For staff only.")
@FILE
@ORDER
@REMOVE
def extension(reason: str, remove: bool, **options: Any) -> None:
    """Give a student more days, or a date of their own."""
    with changing() as change:
        if remove:
            staff.remove_extension(change.book, _to_remove(change, **options))
            return
        for row in _rows(change, lists.EXTENSION, **options):
            given = Extension(row.when, row.reason or reason)
            staff.give_extension(change.book, row.student, given)
            change.said.append(_extension(row.student, given))


@click.command()
@click.argument("student", required=False)
@click.argument("when", nargs=-1)
@FILE
@ORDER
@REMOVE
def submitted(remove: bool, **options: Any) -> None:
    """Say when a student's work came in: a date, or the days late."""
    with changing() as change:
        if remove:
            staff.remove_time(change.book, _to_remove(change, **options))
            return
        arrivals = {row.student: Arrival(row.when) for row in _rows(change, lists.ARRIVAL, **options)}
        staff.give_times(change.book, arrivals)
        arrivals |= {each.student.id: each.arrival for each in change.book.entries(arrivals) if each.arrival}
        change.said += [_arrival(student, arrival) for student, arrival in arrivals.items()]


COMMANDS = [deadline, late_policy, extension, submitted]


def listing(book: Gradebook) -> Iterator[str]:
    yield from _policy(book.policy)
    known = {student.id for student in book.students()}
    for student, extensions in book.store.times.extensions().items():
        for each in extensions:
            yield _extension(student, each) + ("" if student in known else " [has not handed in]")
    for record in book.entries():
        if record.arrival:
            yield _arrival(record.student.id, record.arrival)
    for time in book.store.times.given():
        if not time.attempt:
            yield _arrival(time.student, time.arrival) + " [has not handed in]"


def _to_remove(change: Adjustment, student: str | None, when: tuple[str, ...], file: Path | None, **rest: Any) -> str:
    if not student or when or file:
        raise click.UsageError("Give only a student with --remove.")
    id = StudentIndex(change.book.students()).match(student) or student
    change.said.append(f"Removed for {id}.")
    return id


def _rows(
    change: Adjustment,
    titles: tuple[str, ...],
    student: str | None,
    when: tuple[str, ...],
    file: Path | None,
    day_first: bool | None,
) -> list[lists.StudentTime]:
    """Return the dates or days that were typed, or that the file gives."""
    index = StudentIndex(change.book.students())
    if student and when and not file:
        rows = [lists.StudentTime(index.match(student) or student, dates.date_or_days(" ".join(when), day_first), "")]
    elif file and not student:
        table = lists.read_list(file)
        listed = listed_times(change.book, table, day_first) if titles is lists.ARRIVAL else None
        rows = lists.read_times(table, titles, index, day_first) if listed is None else listed
    else:
        raise click.UsageError("Give a student and a date or days, a student and --remove, or --file.")
    if not rows:
        raise GraderError(f"{file} gives no student a date or a number of days.")
    for key in (row.student for row in rows if row.student not in index.ids):
        change.said.append(
            f"Note: nobody called {key!r} has handed in, so this waits for them. {index.suggestion(key)}"
        )
    return rows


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


def _extension(student: str, extension: Extension) -> str:
    length = f"{'until' if isinstance(extension.when, datetime) else 'of'} {dates.spelt(extension.when)}"
    return f"{student} has an extension {length}" + (f" ({extension.reason})" if extension.reason else "")


def _arrival(student: str, arrival: Arrival) -> str:
    when = dates.spelt(arrival.when)
    return f"{student} handed in {f'on {when}' if isinstance(arrival.when, datetime) else f'{when} late'}"
