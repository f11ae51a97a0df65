"""`grader verify`: tests a set's checks."""

import json
from functools import cache, partial

import click
from rich.console import Console
from rich.table import Table

from grader.base.errors import GraderError
from grader.judge.workers import map_in_workers, plain_service
from grader.sets.assignment import Verification
from grader.sets.locate import open_assignment

STYLES = {"note": "dim", "warning": "yellow", "fault": "red"}
UNLIMITED_WIDTH = 10_000
"""To fit a table into the terminal, rich would cut its names and figures."""


@click.command("verify")
@click.argument("spec", metavar="SET")
@click.option("--seeds", type=click.IntRange(1), default=20, show_default=True, help="How many seeds to try.")
@click.option("--mutants/--no-mutants", default=True, help="Whether to mutate the reference, and try the plots.")
@click.option("--only", multiple=True, metavar="PROBLEM", help="Verify only this problem. May be repeated.")
@click.option("--jobs", type=click.IntRange(1), help="How many processes to use. The default is one for each core.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each problem.")
def command(spec: str, seeds: int, mutants: bool, only: tuple[str, ...], jobs: int | None, as_json: bool) -> int:
    """Show that right answers to SET earn full marks, and that mistakes, constants and the starter do not.

    Also lists the mutants of the reference that lose no marks. Exits with 1 if any rule is broken.
    """
    assignment = open_assignment(spec)
    problems = assignment.outline().problems
    if unknown := set(only) - set(problems):
        raise GraderError(f"There is no problem {', '.join(unknown)}; `grader list {spec}` shows them.")
    names = list(only or problems)
    task = partial(_verify, str(assignment.path), seeds=seeds, thorough=mutants)
    outcomes = dict(map_in_workers(plain_service(task), ((name, (name,)) for name in names), jobs))
    if crashed := [name for name in names if outcomes[name] is None]:
        raise GraderError(f"An answer or a mutant of {', '.join(crashed)} crashed Python. Try --no-mutants.")
    verifications = [outcomes[name] for name in names]
    failed = any(each.faults for each in verifications)
    if as_json:
        for each in verifications:
            click.echo(json.dumps({"problem": each.problem, **each.details, "complaints": each.faults}))
    else:
        verdict = f"{assignment.name}: {'FAILED' if failed else 'verified'}"
        _report(verifications, f"{verdict} on {seeds} seeds" if assignment.has_seeds else verdict)
    return int(failed)


_opened = cache(open_assignment)
"""A worker keeps its assignment, which may share work between problems."""


def _verify(spec: str, problem: str, seeds: int, thorough: bool) -> Verification:
    return _opened(spec).verify(problem, seeds, thorough)


def _report(verifications: list[Verification], verdict: str) -> None:
    titles = dict.fromkeys(title for each in verifications for title in each.figures)
    table = Table("", "Problem", box=None, pad_edge=False)
    for title in titles:
        table.add_column(title, justify="right")
    for each in verifications:
        figures = (each.figures.get(title, "") for title in titles)
        table.add_row("✗" if each.faults else "✓", each.problem, *figures, style="red" if each.faults else None)
    console = Console(markup=False, highlight=False, width=UNLIMITED_WIDTH)
    console.print(table)
    say = partial(console.print, soft_wrap=True)
    say()
    for finding in dict.fromkeys(finding for each in verifications for finding in each.findings):
        say(finding.text, style=STYLES[finding.severity])
    cost = sum(each.seconds for each in verifications)
    say(f"{verdict}. A right submission takes {cost:.2f} s of CPU.", style="bold")
