"""Chooses the assignment's column in a grade sheet, and spells scores as that column wants them."""

import re
from itertools import chain

from grader.base.errors import GraderError
from grader.base.outline import Outline
from grader.classroom.grade_sheets import GradeSheet
from grader.classroom.marks import number
from grader.platforms import Column, sheets

THOUSANDS = re.compile(r"\d+[.,]\d{3}")
"""1,000 is a thousand in one language, and one in another."""


def choose_column(sheet: GradeSheet, title: str | None) -> Column:
    columns, header, path = sheet.roster.columns, sheet.table.header, sheet.table.path
    if not columns:
        raise GraderError(f"{path} has no column for points. Add the assignment, and download it again.")
    found = [c for c in columns if not title or sheets.plain(title) in map(sheets.plain, (c.title, header[c.index]))]
    if len(found) != 1:
        titles = [c.title for c in columns]
        choices = (repr(c.title if titles.count(c.title) == 1 else header[c.index]) for c in found or columns)
        raise GraderError(f"Say with --column which assignment of {path} this is: {', '.join(choices)}.")
    return found[0]


def maximum(column: Column) -> float | None:
    return None if THOUSANDS.fullmatch(column.maximum) else sheets.number(column.maximum)


def scale_factor(sheet: GradeSheet, column: Column, outline: Outline, scale: bool | None) -> float:
    """Return what to multiply scores by. Where the maxima differ, staff must say whether to scale."""
    theirs, ours = maximum(column), outline.possible
    if scale and not theirs:
        raise GraderError(f"{sheet.table.path} gives {column.title!r} no clear maximum to scale to.")
    if scale is None and column.maximum and (theirs is None or abs(theirs - ours) > 0.005):
        raise GraderError(
            f"{column.title!r} is out of {column.maximum}, and {outline.name} out of {number(ours)}. "
            "Add --scale to convert the scores, or --no-scale to write them as they are."
        )
    return theirs / ours if scale and theirs else 1


def decimal_mark(sheet: GradeSheet, column: Column) -> str:
    grades = (seat.row[each.index] for seat in sheet.roster.seats for each in sheet.roster.columns)
    has_comma = any(re.fullmatch(r"[\d.]+,(\d\d?|\d{4,})", cell) for cell in chain([column.maximum], grades))
    return "," if has_comma else "."
