"""A student's code, as the views list it."""

from collections.abc import Collection

from flask import g

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import Marks
from grader.review.context import site
from grader.review.listing import Listing, Spot, listing
from grader.submissions import Cell, cells
from grader.submissions.excerpts import Excerpt


def cells_of(row: Marks) -> list[Cell]:
    with Gradebook(site().folder) as book:
        return cells(book.files(row.entry.digest))


def failing_lines(row: Marks, problems: Collection[str]) -> set[Spot]:
    places = (check.where for name in problems for check in row.entry.result.problems[name].failures)
    return {(where.file, where.cell, where.line) for where in places if where}


def listed(excerpts: list[Excerpt], marked: set[Spot]) -> Listing:
    """Return the listing, without the starter's own comments and docstrings."""
    return listing(excerpts, marked, g.materials.prose)
