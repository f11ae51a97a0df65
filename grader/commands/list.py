"""`grader list`: the sets, or one set's problems."""

import ast
from collections.abc import Collection

import click
from rich.console import Console
from rich.table import Table

from grader.base.numbering import numbered
from grader.base.outline import CheckHeading, Heading
from grader.base.places import describe_error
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
    names = table.columns[0]  # In a narrow terminal, rich would cut them.
    names.min_width = max((len(word) for cell in names.cells for word in str(cell).split()), default=0)
    Console(markup=False, highlight=False).print(table, crop=False)


def _sets(table: Table) -> None:
    """Fill the table with the registered sets.

    Titles are read from the source, as running every set would import torch.
    """
    table.add_column("Set", style="cyan", no_wrap=True)
    table.add_column("Title")
    found, faults = registered().paths, registered().faults
    for name, path in found.items():
        try:
            title = ast.get_docstring(ast.parse(path.read_bytes(), path)) or ""
            table.add_row(name, title.partition("\n")[0].rstrip("."))
        except (SyntaxError, OSError) as error:
            faults = [*faults, f"The set {name} is broken: {describe_error(error)}"]
    for line in faults:
        click.secho(line, fg="yellow", err=True)


def _problems(table: Table, spec: str) -> None:
    assignment = open_assignment(spec)
    hand_over_command(assignment.path)
    outline = assignment.outline()
    table.title, table.show_footer = f"{outline.title} (stamp {assignment.fingerprint})", True
    table.add_column("Problem", "Total", style="cyan")
    table.add_column("Points", _points(outline.problems.values()), justify="right")
    table.add_column("Checks", overflow="fold")
    for item in numbered(outline.problems):
        if item.title:
            table.add_row(item.title, _points(item.problems.values()), "", style="bold")
        for name, heading in item.problems.items():
            letter = f"  ({heading.letter}) " if item.title else ""
            measures = [f"Measures {each.name}{'' if each.shown else ' (staff only)'}" for each in heading.measures]
            checks = "\n".join([*map(_check, heading.checks), *measures])
            table.add_row(letter + (heading.call or name), _points([heading]), checks)


def _points(headings: Collection[Heading]) -> str:
    possible = sum(heading.possible for heading in headings if not heading.extra_credit)
    extra = sum(heading.possible for heading in headings if heading.extra_credit)
    return f"{possible:g} + {extra:g} extra".removeprefix("0 + ") if extra else f"{possible:g}"


def _check(check: CheckHeading) -> str:
    audience = ", staff only" if check.staff_only else ""
    return f"{check.title} ({round(check.possible, 2):g}{audience})"
