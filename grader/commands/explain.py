"""`grader explain`"""

import json
from pathlib import Path

import click

from grader.base.errors import GraderError
from grader.base.words import plural
from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks, final_marks, number
from grader.classroom.publish import one_line
from grader.classroom.roster import StudentIndex
from grader.commands.adjustments.marks import described
from grader.execution import Files, Job
from grader.sets.locate import open_assignment
from grader.views import feedback, terminal


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("student")
@click.option("--set", "spec", metavar="SET", help="Where the set is now, if it has moved.")
@click.option("--save", metavar="DIR", type=click.Path(path_type=Path), help="Only copy the files to a new folder.")
@click.option("--json", "as_json", is_flag=True, help="Print the replay as one line of JSON.")
@click.option("--unconfined", is_flag=True, help="Run student code with all of your own rights.")
def command(folder: Path, student: str, spec: str | None, save: Path | None, as_json: bool, unconfined: bool) -> None:
    """Grade a student's kept files again, and show the failing cases in full, secret ones too.

    The output is for staff. The gradebook does not change.
    """
    with Gradebook(folder) as book:
        setup, hidden, disallowed = book.setup, book.private, book.store.settings.disallowed_modules()
        (marks,) = final_marks(book, [StudentIndex(book.students()).find(student)])
        files = book.files(marks.entry.digest)
    if save:
        return _save(files, save)

    result, spec = marks.entry.result, spec or setup.set
    if files:
        try:
            assignment = open_assignment(spec)
        except GraderError as error:
            raise GraderError(f"{error} If the set has moved, give --set.") from None
        job = Job(
            set=spec,
            secret=setup.secret,
            confined=not unconfined,
            hidden=hidden,
            reveal=True,
            disallowed_modules=disallowed,
        )
        with assignment.judge(job) as judge:
            result = judge.grade(files)
        if assignment.version != setup.stamp:
            click.secho("The set or the grader has changed since this was graded.", fg="yellow", err=True)
    if as_json:
        return print(json.dumps(feedback.record(marks.student.id, result)))
    click.secho(one_line(f"{setup.outline.name}: {marks.student.id} {marks.student.name}"), bold=True)
    click.secho("For staff only: this shows secret cases.\n", fg="yellow")
    terminal.show(result)
    return click.echo("\n".join(["", *map(one_line, _on_record(marks))]))


def _on_record(marks: Marks) -> list[str]:
    raw, final = number(marks.raw) or "none", number(marks.score) or "none"
    lines = [f"In the gradebook: raw score {raw}, final score {final}."]
    if marks.days_late:
        lines.append(f"Days late: {marks.days_late}, at a cost of {number(marks.penalty)}.")
    lines += described(marks)
    return lines + [f"Needs attention: {reason}" for reason in marks.attention]


def _save(files: Files, folder: Path) -> None:
    if not files:
        raise GraderError("No files were kept: this submission could not be read.")
    if folder.exists():
        raise GraderError(f"{folder} exists. Give --save a new folder.")
    for name, content in files.items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise GraderError(f"{name!r} points outside {folder}, and was not written.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    click.echo(f"Wrote {len(files)} {plural('file', len(files))} to {folder}.")
