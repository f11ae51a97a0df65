"""The `grader` command. Subcommands are imported only when they run."""

import codecs
import gc
import os
import sys
from importlib import import_module

import click

from grader import __version__
from grader.base.errors import GraderError
from grader.base.threads import ONE_THREAD
from grader.views.signs import plain_signs

COMMANDS = {
    "check": "Check a .py or .ipynb file against a set's public cases.",
    "list": "List the sets, or one set's problems and points.",
    "grade": "Grade a class into a folder: gradebook, grades.csv and feedback.",
    "review": "Open the page for reviewing and marking a graded class.",
    "adjust": "Set a deadline, a late policy, an extension or an override.",
    "explain": "Replay a student's failures, secret cases included.",
    "report": "Write each student's HTML report, with plots.",
    "export": "Fill in a course platform's grade sheet.",
    "term": "Join graded folders into one table, with totals and slip days.",
    "new": "Start a course folder with a working set.",
    "verify": "Test a set's checks against right, wrong and mutated answers.",
    "release": "Build a set's handout, or an autograder for a platform.",
    "doctor": "Show what this machine can confine, versions and plugins.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names of the commands. A handout carries only those that students need."""
        return [name for name in COMMANDS if os.path.exists(f"{os.path.dirname(__file__)}/commands/{name}.py")]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"grader.commands.{name}").command if name in self.list_commands(ctx) else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, COMMANDS[name]) for name in self.list_commands(ctx)])


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@click.pass_context
def grader(context: click.Context) -> None:
    """Check, grade and write problem sets in machine-learning theory."""
    if not context.invoked_subcommand:
        click.echo(context.get_help())


def main() -> None:
    os.environ.update(ONE_THREAD)
    gc.set_threshold(20_000)  # Importing and reading a class make many objects, and little garbage.
    codecs.register_error("plain-signs", plain_signs)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="plain-signs")  # type: ignore[union-attr]
    try:
        sys.exit(grader(prog_name="grader", standalone_mode=False))
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "grader"
        message = f"{error.format_message()} See `{path} --help`."
    except (GraderError, OSError) as error:
        message = str(error)
    except click.Abort:
        sys.exit(130)
    finally:
        gc.freeze()  # Python then leaves without walking all that was imported
    click.echo(f"Error: {message}", err=True)
    sys.exit(2)
