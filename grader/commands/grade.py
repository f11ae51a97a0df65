"""`grader grade`"""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click

from grader.classroom.marks import Marks, final_marks
from grader.classroom.publish import publish
from grader.classroom.run import GradingRun, RunRequest
from grader.commands.summary import Summary, with_progress
from grader.hooks import registry
from grader.views import feedback

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXECUTOR_OPTIONS = [
    option for options in registry.hooks("grader.executors").grader_executor_options() for option in options
]


@click.command(params=list(EXECUTOR_OPTIONS))
@click.argument("set")
@click.argument("download", metavar="PATH", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the gradebook, grades.csv and feedback go.",
)
@click.option("--jobs", "-j", type=click.IntRange(1), metavar="N", help="Grade N at once. Default: all cores.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each student.")
@click.option("--unconfined", is_flag=True, help="Run student code with all of your own rights.")
@click.option("--secret-file", type=FILE, help="Use the secret cases of another TA's secret.txt.")
@click.option("--change-secret", is_flag=True, help="Replace the folder's secret, and regrade everyone.")
@click.option("--regrade", is_flag=True, help="Grade everyone again, even if nothing seems to have changed.")
@click.option("--accept-unanswered", is_flag=True, help="Take a download although hardly anything in it answers SET.")
@click.option("--as-latest", is_flag=True, help="Let this download count even where later work was graded before.")
@click.option("--groups", type=FILE, help="A table with the columns group and student. Later runs remember it.")
def command(as_json: bool, unconfined: bool, **options: Any) -> None:
    """Grade a class: a folder, an archive, or a course platform's download.

    Run it again with the same --out, and it grades only what is new or unfinished.
    """
    added = {option.name: options.pop(option.name) for option in EXECUTOR_OPTIONS}
    run = GradingRun(
        RunRequest(confined=not unconfined, options=added, **options), with_progress, partial(click.echo, err=True)
    )
    with run.gradebook() as book:
        run.grade(book)
        summary = Summary(book)
        notes = run.notes + publish(book, each=summary.add)
        if as_json:
            for marks in final_marks(book):
                print(json.dumps(_record(marks)))
        summary.show(len(run.graded), notes, err=as_json)


def _record(marks: Marks) -> dict[str, Any]:
    result = marks.entry.result if marks.status == "error" else marks.result  # Staff are told the cause.
    return {
        **feedback.record(marks.student.id, result, for_staff=True),
        **({"status": marks.status} if marks.status in ("absent", "excused") else {}),
        "name": marks.student.name,
        "raw_score": marks.raw,
        "days_late": marks.days_late,
        "penalty": marks.penalty,
        "final_score": marks.score,
    }
