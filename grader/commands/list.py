"""`grader list`: the sets, or one set's problems."""

import ast

import click
from rich.console import Console
from rich.table import Table

from grader.hooks import registry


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
    found, faults = registry.sets()
    for name, path in found.items():
        try:
            title = ast.get_docstring(ast.parse(path.read_bytes(), path)) or ""
            table.add_row(name, title.partition("\n")[0].rstrip("."))
        except (SyntaxError, OSError) as error:
            faults = [*faults, f"The set {name} is broken: {registry.fault(error)}"]
    for fault in faults:
        click.secho(fault, fg="yellow", err=True)


def _problems(table: Table, spec: str) -> None:
    from grader.sets.loading import load

    problem_set = load(spec)
    table.title, table.show_footer = f"{problem_set.title} (stamp {problem_set.stamp})", True
    table.add_column("Problem", "Total", style="cyan")
    table.add_column("Points", f"{problem_set.possible:g}", justify="right")
    table.add_column("Checks")
    for problem in problem_set.problems.values():
        checks = [f"{c.title} ({round(c.points, 2):g}{', staff only' * c.staff})" for c in problem.checks]
        table.add_row(problem.call, f"{problem.possible:g}", "\n".join(checks))
