"""`grader export`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from grader.classroom.export import Export, ExportOptions
from grader.classroom.grade_sheets import exporters
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import final_marks
from grader.classroom.publication import Publication
from grader.classroom.publish import one_line
from grader.classroom.row_matching import label
from grader.commands.adjustments.roster import MATCH, matching_notes, unmatched_rows
from grader.commands.summary import lateness_unknown, noted, section


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--to", "platform", required=True, metavar="NAME", help=f"One of: {', '.join(exporters())}.")
@click.option(
    "--sheet",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The grade sheet, as downloaded from the platform.",
)
@click.option("--column", metavar="TITLE", help="The assignment, if the sheet has several.")
@click.option("--scale/--no-scale", default=None, help="Whether to convert scores to the assignment's maximum.")
@MATCH
@click.option("--overwrite", is_flag=True, help="Replace grades and comments that were entered on the platform.")
@click.option("--reports", "as_reports", is_flag=True, help="Give feedback as HTML reports with plots. Slower.")
def command(folder: Path, as_reports: bool, **options: Any) -> None:
    """Fill in a course platform's grade sheet, and pack the feedback, into DIR/upload.

    A student without a final score is left out and listed, never given a zero.
    """
    from grader.classroom.reports import pinned_reports, reports

    with Gradebook(folder) as book:
        export = Export(book, ExportOptions(**options))
        export.prepare()
        # Markers can go on meanwhile, but the sheet and the feedback both show the marks as they are now.
        with Publication(book) as files, book.transaction(writes=False):
            sheet = export.write_sheet(files)
            ids = export.recipients
            pages = reports(book, ids) if as_reports else pinned_reports(book, final_marks(book, ids))
            archive = export.write_feedback(files, pages)
        lines = [*_account(export, files.notes), ""]
    uploads = [sheet, archive] if export.report.filled else [archive]
    lines += [f"Upload {one_line(str(path))}" for path in uploads if path] or ["There is nothing to upload."]
    if archive and export.exporter.advice:
        lines.append(export.exporter.advice)
    click.echo("\n".join(lines))


def _account(export: Export, notes: list[str]) -> Iterator[str]:
    """Name every student and every row that got no grade, since nothing else lists them."""
    book, matching, report = export.book, export.matching, export.report
    scaled = f", scaled to {export.column.maximum}" if export.factor != 1 else ""
    counts = f"{report.filled} of {len(export.seats)} rows filled in{scaled}"
    unknown = [(key, "is nobody's id, login or name, so it has no effect") for key in report.unknown_keys]
    yield f"{click.style(one_line(export.column.title), bold=True)}: {counts}"
    yield from section("No final score yet, so left out", report.waiting)
    yield from section("Not matched, so left out", unmatched_rows(book, matching))
    yield from section("Left as the platform has them", report.kept)
    yield from section("Handed in nothing, so left out", [(label(s), "") for s in matching.unclaimed(export.seats)])
    yield from section("Replacing another grade", report.replaced)
    yield from section("Filled in, but worth a look", report.doubtful)
    yield from section("Extensions and times that match nobody", unknown)
    yield from noted(report.notes + notes + lateness_unknown(book, report.timeless) + matching_notes(book, matching))
