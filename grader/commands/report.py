"""`grader report`: each student's HTML report."""

import sys
from pathlib import Path

import click

from grader.classroom.gradebook import Gradebook
from grader.classroom.publish import write
from grader.classroom.reports import reports
from grader.classroom.roster import Roster


@click.command("report")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("names", metavar="[STUDENT]...", nargs=-1)
def command(folder: Path, names: tuple[str, ...]) -> None:
    """Write one self-contained page for each student into DIR/reports, with statements, marks and plots."""
    with Gradebook(folder) as book:
        everyone = book.students()
        students = [Roster(everyone).find(name) for name in names] or [student.id for student in everyone]
        (folder / "reports").mkdir(exist_ok=True)
        with click.progressbar(reports(book, students), len(students), "Drawing", file=sys.stderr) as progress:
            for marks, page in progress:
                with book.transaction():
                    notes = write(book, f"reports/{marks.entry.file}.html", page)
                for note in notes:
                    click.echo(note, err=True)
    click.echo(f"Wrote {len(students)} report{'s' * (len(students) != 1)} to {folder / 'reports'}.")
