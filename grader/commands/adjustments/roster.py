"""The subcommand that reads a roster, and what it and `grader export` say of the rows that they matched."""

from pathlib import Path

import click

from grader.classroom.gradebook import Gradebook
from grader.classroom.roster import some, who
from grader.classroom.row_matching import Pairs, RowMatches
from grader.commands.adjustments.changes import changing
from grader.commands.summary import noted, section

MATCH = click.option(
    "--match", "pairs", nargs=2, multiple=True, metavar="STUDENT KEY", help="A student's key in the sheet."
)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@MATCH
def roster(file: Path, pairs: Pairs) -> None:
    """Add those who handed in nothing, from the platform's grade sheet or a table of the class."""
    from grader.classroom.enrolment import enrol_roster

    with changing() as change:
        book = change.book
        matching, added, notes = enrol_roster(book, file, pairs)
        absent = [(who(each.student), "") for each in book.entries() if not each.attempt and not each.ruling]
        if absent:
            notes.append(f"Settle missing work with `grader adjust {book.folder} zero STUDENT` or `excuse STUDENT`.")
        lines = [
            f"Students of the roster: {len(matching.owners)} already in the class, and {len(added)} added.",
            *section("Handed in nothing", absent),
            *section("Not matched", unmatched_rows(book, matching)),
            *noted(notes + matching_notes(book, matching)),
        ]
    click.echo("\n".join(lines))


def unmatched_rows(book: Gradebook, matching: RowMatches) -> list[tuple[str, str]]:
    return [(who(record.student), matching.unmatched[record.student.id]) for record in book.entries(matching.unmatched)]


def matching_notes(book: Gradebook, matching: RowMatches) -> list[str]:
    notes = []
    if matching.unmatched:
        notes.append("Give a student their row with --match STUDENT KEY, where KEY is an id or login in the sheet.")
    if matching.by_name:
        names = (record.student.name or record.student.id for record in book.entries(matching.by_name))
        notes.append(f"Matched by name alone: {some(names)}.")
    return notes
