"""`grader report`: each student's HTML report."""

import sys
from pathlib import Path

import click

from grader.base.words import plural
from grader.classroom.gradebook import Gradebook
from grader.classroom.publication import Publication
from grader.classroom.reports import reports
from grader.classroom.roster import StudentIndex


@click.command("report")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("names", metavar="[STUDENT]...", nargs=-1)
def command(folder: Path, names: tuple[str, ...]) -> None:
    """Write one self-contained page for each student into DIR/reports, with statements, marks and plots."""
    with Gradebook(folder) as book:
        index = StudentIndex(book.students())
        handed_in = (record.student.id for record in book.entries() if record.attempt and record.ruling != "excused")
        students = [index.find(name) for name in names] or list(handed_in)
        pages = click.progressbar(reports(book, students), len(students), "Drawing", file=sys.stderr)
        with Publication(book) as files, pages:
            for marks, page in pages:
                files.add(f"reports/{marks.entry.file}.html", page)
    for note in files.notes:
        click.echo(note, err=True)
    click.echo(f"Wrote {len(students)} {plural('report', len(students))} to {folder / 'reports'}.")
