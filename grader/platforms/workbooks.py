"""Reads an Excel workbook as text, so that it gives the same rows as a CSV would."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles.numbers import is_datetime

from grader.base.errors import GraderError


def read_tabs(path: Path, data: bytes, max_mb: int) -> dict[str, list[tuple[int, list[str]]]]:
    """Return the number and the cells of each row that is not empty, for each tab that is not hidden."""
    try:
        if sum(info.file_size for info in zipfile.ZipFile(io.BytesIO(data)).infolist()) > max_mb << 20:
            raise GraderError(f"{path} unpacks to more than the limit of {max_mb} MB for a sheet.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and other features that it does not keep
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {tab.title: list(_rows(tab)) for tab in workbook.worksheets if tab.sheet_state == "visible"}
    except GraderError:
        raise
    except Exception:  # the zip, its XML and the workbook each have errors of their own
        raise GraderError(f"{path} is damaged, or is not an .xlsx workbook. Save it as one, or as CSV.") from None


def _rows(tab: Any) -> Iterator[tuple[int, list[str]]]:
    tab.reset_dimensions()  # some programs state too few rows
    for number, row in enumerate(tab.iter_rows(), 1):
        cells = list(map(_text, row))
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def _text(cell: Any) -> str:
    """Spell a cell's value so that it cannot be misread, whatever language Excel showed it in."""
    value = cell.value
    if isinstance(value, datetime):
        day_only = value.time() == time() and is_datetime(cell.number_format.lower()) == "date"
        return f"{value:%Y-%m-%d}" if day_only else f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # a student number that is shown with its leading zeros
    return "" if value is None else str(value)
