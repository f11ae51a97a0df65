"""`grader term`"""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

import click

from grader.base.errors import GraderError
from grader.classroom.marks import days, number
from grader.classroom.publish import one_line
from grader.classroom.term.table import LEADING, TRAILING, TermOptions, TermTable, term_table
from grader.commands.adjustments.changes import Amount
from grader.commands.summary import MOST_ROWS, noted, section

LARGEST_PRINTED = 60
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=FOLDER)
@click.option("--out", type=FILE, default="term.csv", show_default=True, help="Where to write the table.")
@click.option(
    "--weight", "weights", type=(FOLDER, Amount("%")), multiple=True, metavar="DIR NUMBER", help="Default: 1 each."
)
@click.option("--drop", type=click.IntRange(0), default=0, metavar="N", help="Drop each student's N lowest scores.")
@click.option("--keep", type=FOLDER, multiple=True, metavar="DIR", help="Never drop this one.")
@click.option(
    "--slip-days", type=click.IntRange(0, 999), metavar="N", help="Each student's budget. The folders remember it."
)
@click.option("--zero-missing", is_flag=True, help="Count missing work as zero in the table.")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A platform's sheet or a table of the class, to add to every folder.",
)
def command(
    folders: tuple[Path, ...], out: Path, weights: tuple[tuple[Path, float], ...], keep: tuple[Path, ...], **rest: Any
) -> None:
    """Join graded folders into one table of the class, with totals and slip days.

    Slip days are spent in order of deadline, and change each folder's grades, feedback and exports.
    """
    _check(folders, weights, keep)
    _check_replaceable(out)
    with TemporaryDirectory(prefix=".term-", dir=out.parent) as scratch:
        table = term_table(TermOptions(folders=folders, weights=dict(weights), keep=keep, **rest))
        written = Path(scratch, out.name)
        written.touch(0o600)
        written.write_bytes(table.csv().encode(errors="replace"))
        os.replace(written, out)
    click.echo("\n".join([*_lines(table), "", f"The table is in {one_line(str(out))}."]))


def _check(folders: tuple[Path, ...], weights: tuple[tuple[Path, float], ...], keep: tuple[Path, ...]) -> None:
    weighted = [folder for folder, _ in weights]
    for listed in (folders, weighted):
        if twice := next((folder for folder in listed if listed.count(folder) > 1), None):
            raise click.UsageError(f"{twice} is given twice.")
    if stray := next((folder for folder in (*weighted, *keep) if folder not in folders), None):
        raise click.UsageError(f"{stray} has a --weight or --keep, but is not among the folders.")
    if not all(0 <= weight < math.inf for _, weight in weights):
        raise click.UsageError("A weight must be a number of at least 0.")
    if len(weights) == len(folders) and not any(weight for _, weight in weights):
        raise click.UsageError("At least one weight must be more than 0.")


def _check_replaceable(out: Path) -> None:
    """Refuse to replace anything but an earlier table, such as a TA's own spreadsheet."""
    if not out.parent.is_dir():
        raise GraderError(f"The folder {out.parent} does not exist.")
    if out.exists() and out.stat().st_size:
        with out.open(encoding="utf-8-sig", errors="replace") as file:
            header = file.readline(1 << 16).strip()
        if not (header.startswith(",".join(LEADING)) and header.endswith(",".join(TRAILING))):
            raise GraderError(f"{out} exists, and is not a table that `grader term` wrote. Give another --out.")


def _lines(table: TermTable) -> Iterator[str]:
    facts = [days(len(table.rows), "student"), days(len(table.titles), "assignment")]
    if table.slip_days:
        facts.append(f"{days(table.slip_days, 'slip day')} each")
    yield f"{click.style('Term', bold=True)}: {', '.join(facts)}"
    if totals := [row.total for row in table.rows if row.total is not None]:
        yield f"Mean {fmean(totals):.2f}%, median {median(totals):.2f}%, from {min(totals):g} to {max(totals):g}"
    if len(table.rows) <= LARGEST_PRINTED:
        yield ""
        yield from _grid(table)
    unfinished = [(row.name or row.student, row.note) for row in table.rows if row.note]
    yield from section("Needs attention", unfinished, MOST_ROWS)
    if len(unfinished) > MOST_ROWS:
        yield f"  and {len(unfinished) - MOST_ROWS} more, in the note column"
    notes = list(table.notes)
    if table.slip_days:
        notes.append("Slip days can change a folder's grades. Export again any that you have uploaded.")
    if any(row.missing for row in table.rows):
        notes.append("Settle missing work with `grader adjust DIR roster`, `zero` and `excuse`, or add --zero-missing.")
    yield from noted(notes)


def _grid(table: TermTable) -> Iterator[str]:
    rows = [["student", "name", *table.titles, "total %", "dropped", "slip days left"]]
    for row in table.rows:
        name = row.name if row.name != row.student else ""
        scores = [score or "-" for score in (*row.scores, number(row.total))]
        rows.append([row.student, name, *scores, row.dropped, number(row.slip_days_left)])
    columns = [[one_line(cell) for cell in column] for column in zip(*rows) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    for cells in zip(*columns):
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(cells, widths)).rstrip()
