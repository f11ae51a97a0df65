"""Finds the plugin that reads a platform's grade sheet."""

from pathlib import Path
from typing import NamedTuple

from grader.base.errors import GraderError
from grader.hooks import registry
from grader.platforms import Exporter, Roster
from grader.platforms.sheets import Sheet, read_sheet


class GradeSheet(NamedTuple):
    exporter: Exporter
    table: Sheet
    roster: Roster


def exporters() -> dict[str, Exporter]:
    found = registry.hooks("grader.platforms").grader_exporter()
    return {exporter.name: exporter for exporter in sorted(found, key=lambda exporter: exporter.name)}


def read_grade_sheet(path: Path, platform: str) -> GradeSheet:
    if not (exporter := exporters().get(platform.lower())):
        raise GraderError(
            f"There is no grade sheet for {platform!r}. Give --to one of {', '.join(exporters())}; "
            "for any other use, grades.csv has the marks."
        )
    table = read_sheet(path, exporter.titles)
    return GradeSheet(exporter, table, exporter.roster(table))


def recognise(table: Sheet, platform: str) -> GradeSheet | None:
    """Read a table as a platform's sheet, or return None if it is nobody's. `platform` is the class's own."""
    for exporter in sorted(exporters().values(), key=lambda exporter: exporter.name != platform):
        titles = sum(table.column(title) is not None for title in exporter.titles)
        try:
            roster = exporter.roster(table)
        except GraderError:
            if titles == len(exporter.titles):
                raise
            continue
        has_times = any(seat.submitted for seat in roster.seats)
        signs = [exporter.name == platform, titles > 1, bool(roster.columns) or has_times]
        if roster.seats and (sum(signs) > 1 or titles == len(exporter.titles)):
            return GradeSheet(exporter, table, roster)
    return None
