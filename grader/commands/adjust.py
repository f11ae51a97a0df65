"""`grader adjust`"""

from pathlib import Path

import click

from grader.classroom.gradebook import Gradebook
from grader.commands.adjustments import course, marks, students, times
from grader.commands.adjustments.changes import say

TOPICS = (times, course, students, marks)
"""Each of these modules has some subcommands, and a listing of what they have changed."""


@click.group(
    commands=[subcommand for topic in TOPICS for subcommand in topic.COMMANDS],
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Change the marks in a graded folder, or with no COMMAND list the changes made so far.

    Each change survives a regrade, and reaches grades.csv and the feedback at once.
    """
    context.obj = folder
    if not context.invoked_subcommand:
        with Gradebook(folder) as book, book.transaction(writes=False):
            lines = [line for topic in TOPICS for line in topic.listing(book)]
        for line in lines:
            say(line)
