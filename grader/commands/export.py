"""`grader export`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from grader.classroom.export import Export, Request
from grader.classroom.gradebook import Gradebook
from grader.classroom.publication import Publication
from grader.classroom.publish import one_line
from grader.classroom.roster import some, who
from grader.classroom.row_matching import label
from grader.commands.summary import lateness_unknown, noted, section


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--to", "platform", required=True, metavar="NAME", help="canvas, moodle, blackboard or brightspace.")
@click.option(
    "--sheet",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The grade sheet, as downloaded from the platform.",
)
@click.option("--column", metavar="TITLE", help="The assignment, if the sheet has several.")
@click.option("--scale/--no-scale", default=None, help="Whether to convert scores to the assignment's maximum.")
@click.option("--match", "pairs", nargs=2, multiple=True, metavar="STUDENT KEY", help="A student's key in the sheet.")
@click.option("--overwrite", is_flag=True, help="Replace grades and comments that were entered on the platform.")
@click.option("--reports", "as_reports", is_flag=True, help="Give feedback as HTML reports with plots. Slower.")
def command(folder: Path, as_reports: bool, **options: Any) -> None:
    """Fill in a course platform's grade sheet, and pack the feedback, into DIR/upload.

    A student without a final score is left out and listed, never given a zero.
    """
    from grader.classroom.reports import pinned_reports, reports

    with Gradebook(folder) as book:
        # Markers can go on meanwhile, but the sheet and the feedback both show the marks as they are now.
        with Publication(book) as files, book.transaction(writes=False):
            export = Export(book, Request(**options), files)
            sheet = export.write_sheet()
            if as_reports:
                archive = export.write_feedback(reports(book, [marks.student.id for marks in export.recipients]))
            else:
                archive = export.write_feedback(pinned_reports(book, export.recipients))
        uploads = (f"Upload {one_line(str(path))}" for path in (sheet, archive) if path)
        click.echo("\n".join([*_account(export), "", *uploads]))


def _account(export: Export) -> Iterator[str]:
    """Every student and every row that got no grade is named: nothing else lists them."""
    book, seating = export.book, export.seating
    unmatched = [(who(e.student), seating.unmatched[e.student.id]) for e in book.entries(seating.unmatched)]
    scaled = f", scaled to {export.column.maximum}" if export.factor != 1 else ""
    counts = f"{sum(map(len, export.seats.values()))} of {len(export.roster.seats)} rows filled in{scaled}"
    yield f"{click.style(one_line(export.column.title), bold=True)}: {counts}"
    yield from section("No final score yet, so left out", export.waiting)
    yield from section("Not matched, so left out", unmatched)
    yield from section("Left as the platform has them", [(label(seat), why) for seat, why in export.kept])
    yield from section("Handed in nothing, so left out", [(label(seat), "") for seat in export.absent])
    yield from section("Filled in, but worth a look", export.doubtful)
    notes = export.notes + export.files.notes + lateness_unknown(book, export.timeless)
    if unmatched:
        notes.append("Give a student their row with --match STUDENT KEY, where KEY is an id or login in the sheet.")
    if seating.by_name:
        names = (entry.student.name or entry.student.id for entry in book.entries(seating.by_name))
        notes.append(f"Matched by name alone: {some(names)}.")
    yield from noted(notes)
