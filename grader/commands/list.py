"""`grader list`: the sets, or one set's problems."""

import ast

import click
from rich.console import Console
from rich.table import Table

from grader.base.outline import CheckHeading
from grader.base.places import fault
from grader.sets.locate import open_assignment, registered
from grader.sets.shipped import hand_over_command


@click.command("list")
@click.argument("spec", required=False, metavar="[SET]")
def command(spec: str | None) -> None:
    """List the installed sets, or the problems and points of SET."""
    table = Table(box=None, pad_edge=False, title_justify="left", title_style="bold")
    if spec:
        _problems(table, spec)
    else:
        _sets(table)
    Console(markup=False, highlight=False).print(table)


def _sets(table: Table) -> None:
    """Titles are read from the source, as running every set would import torch."""
    table.add_column("Set", style="cyan", no_wrap=True)
    table.add_column("Title")
    found, faults = registered().paths, registered().faults
    for name, path in found.items():
        try:
            title = ast.get_docstring(ast.parse(path.read_bytes(), path)) or ""
            table.add_row(name, title.partition("\n")[0].rstrip("."))
        except (SyntaxError, OSError) as error:
            faults = [*faults, f"The set {name} is broken: {fault(error)}"]
    for line in faults:
        click.secho(line, fg="yellow", err=True)


def _problems(table: Table, spec: str) -> None:
    assignment = open_assignment(spec)
    hand_over_command(assignment.path)
    outline = assignment.outline()
    table.title, table.show_footer = f"{outline.title} (stamp {assignment.fingerprint})", True
    table.add_column("Problem", "Total", style="cyan")
    table.add_column("Points", f"{outline.possible:g}", justify="right")
    table.add_column("Checks")
    for name, heading in outline.problems.items():
        table.add_row(heading.call or name, f"{heading.possible:g}", "\n".join(map(_check, heading.checks)))


def _check(check: CheckHeading) -> str:
    audience = ", staff only" if check.staff_only else ""
    return f"{check.title} ({round(check.possible, 2):g}{audience})"
