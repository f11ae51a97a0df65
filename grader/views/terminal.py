"""Prints a result in colour."""

from typing import Any

import click

from grader.base.results import Result
from grader.views.feedback import lines, printable

STYLES: dict[str, dict[str, Any]] = {
    "": {},
    "pass": {"fg": "green"},
    "fail": {"fg": "red"},
    "wait": {"fg": "cyan"},
    "hint": {"fg": "yellow", "bold": True},
    "faint": {"dim": True},
    "total": {"bold": True},
}


def coloured(result: Result) -> str:
    return "\n".join(click.style(printable(line), **STYLES[style]) for style, line in lines(result))


def show(result: Result) -> None:
    click.echo(coloured(result))
