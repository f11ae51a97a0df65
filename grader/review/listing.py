"""Students' code, chosen and coloured for a page."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from grader.base.errors import Unreadable
from grader.submissions import Cell, parse
from grader.submissions.excerpts import Excerpt, code_of, excerpts_of
from grader.submissions.reach import definition_of

MOST_LINES = 1200
MOST_CHARACTERS = 60_000

Spot = tuple[str, int | None, int]
"""A file, a cell and a line."""


class ListingLine(NamedTuple):
    number: int
    html: Markup
    marked: bool


class Listing(NamedTuple):
    blocks: list[tuple[Cell, list[ListingLine]]]
    cut: bool = False
    """There was more than a page shows."""


def bare(text: str) -> list[str]:
    """Return the lines without comments, with each string emptied, and without docstrings."""
    text = parse.PROSE.sub(_emptied, text)
    return ["" if line.strip() in ('""', 'r""') else line for line in text.split("\n")]


def _emptied(prose: re.Match[str]) -> str:
    """Return nothing for a comment and an empty string for a string, with as many line ends as it had."""
    line_ends = "\n" * prose[0].count("\n")
    return line_ends if prose[0].startswith("#") else f'""{line_ends}'


def answer_in(cells: list[Cell], names: Iterable[str]) -> list[Excerpt]:
    """Return these answers with the helpers that they use, or all the code if they cannot be found."""
    files = [(path, list(own)) for path, own in groupby(cells, lambda cell: cell.file)]
    try:
        statements = [each for _, own in files for each in parse.statements(own)]
    except Unreadable:
        statements = []
    broken = {name for each in statements if each.error for name in each.binds}
    found = {each for name in names if name not in broken for each in definition_of(name, statements)}
    return excerpts_of(each for each in statements if each in found) or code_of(cells)


def listing(excerpts: Iterable[Excerpt], marked: Collection[Spot], hidden: Collection[str]) -> Listing:
    """Return the lines, without those whose text is `hidden`, and with no two blank ones in a row."""
    blocks, lines_left, room = [], MOST_LINES, MOST_CHARACTERS
    for cell, wanted in excerpts:
        text = cell.text.split("\n")
        shown = list(_shown(text, wanted, hidden))
        source, kept = "\n".join(line if at in wanted else "" for at, line in enumerate(text, 1)), shown[:lines_left]
        html = _coloured(source[:room], cell.kind)
        kept = [at for at in kept if at <= len(html)]
        if kept:
            blocks.append(
                (cell, [ListingLine(at, html[at - 1], (cell.file, cell.number, at) in marked) for at in kept])
            )
        lines_left, room = lines_left - len(kept), room - len(source)
        if room < 0 or len(kept) < len(shown):
            return Listing(blocks, cut=True)
    return Listing(blocks)


def _shown(text: list[str], wanted: Collection[int], hidden: Collection[str]) -> Iterator[int]:
    after_gap = True
    for at, line in enumerate(map(str.strip, text), 1):
        if at in wanted and line in hidden:
            after_gap = True
        elif at in wanted and (line or not after_gap):
            after_gap = not line
            yield at


def _coloured(source: str, kind: str) -> list[Markup]:
    if kind != "code":
        return [Markup.escape(line) for line in source.split("\n")]
    html = highlight(source + "\n", PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.split("\n")[:-1]]
