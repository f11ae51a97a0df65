"""Tables as people and platforms save them. A sheet keeps its dialect, for writing back."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from grader.base.errors import GraderError

MAX_MB = 64
HEADER_WITHIN = 30
"""How many rows from the top are searched for the header."""
ZIP = b"PK\x03\x04"
WRITTEN_AS = {"utf-16le": "utf-16-le", "utf-16be": "utf-16-be"}


def plain(text: str) -> str:
    """Return a title or a key without the case, spacing and underscores that vary with who typed it."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a sheet."""

    line: int
    cells: list[str]
    """As saved, and at least as many as the header has."""

    def __getitem__(self, column: int | None) -> str:
        """Return a cell without its padding. A column that the sheet lacks is empty."""
        return "" if column is None else self.cells[column].strip()


@dataclass(frozen=True)
class Sheet:
    """A table as it was saved, which can be written back in the same dialect."""

    path: Path
    header: list[str]
    rows: list[Row]
    """The rows below the header that are not empty."""
    delimiter: str
    encoding: str
    bom: bool
    newline: str
    quoted: bool
    """Every cell is in quotes."""
    suffix: str = ".csv"
    """How the name of a file in this dialect ends."""

    def column(self, *titles: str) -> int | None:
        """Return the position of the first of `titles` that the header has."""
        header = [plain(title) for title in self.header]
        return next((header.index(title) for title in map(plain, titles) if title in header), None)

    def require(self, *titles: str) -> int:
        column = self.column(*titles)
        if column is None:
            found = ", ".join(repr(title[:40]) for title in self.header[:12])
            raise GraderError(f"{self.path} needs a column headed {titles[0]!r}. Its header has {found}.")
        return column

    def encode(self, rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
        """Write `rows`, the header among them, in this sheet's dialect."""
        yield ("\ufeff" if self.bom else "").encode(self.encoding)
        for row in rows:  # csv quotes only the line ends that its terminator has, so that stays CRLF
            line = io.StringIO(newline="")
            quoting: Any = csv.QUOTE_ALL if self.quoted else csv.QUOTE_MINIMAL
            csv.writer(line, delimiter=self.delimiter, quoting=quoting).writerow(row)
            yield (line.getvalue().removesuffix("\r\n") + self.newline).encode(self.encoding, "replace")


def read_sheet(path: Path, titles: Collection[str] = ()) -> Sheet:
    """Read a text table or an Excel workbook.

    The header is the row with the most of `titles`, or else the first of the widest rows.
    """
    if path.stat().st_size > MAX_MB << 20:
        raise GraderError(f"{path} is larger than the limit of {MAX_MB} MB for a sheet.")
    data, known = path.read_bytes(), set(map(plain, titles))
    sheet = _read_workbook(path, data, known) if data.startswith(ZIP) else _read_text(path, data, known)
    for row in sheet.rows:
        row.cells.extend([""] * (len(sheet.header) - len(row.cells)))
    return sheet


def _find_header(path: Path, readings: Mapping[str, Iterable[Row]], known: set[str]) -> tuple[str, Row]:
    """Choose among the readings of a file, such as one for each delimiter. Return its key and its header."""

    def rank(candidate: tuple[str, Row]) -> tuple[int, int]:
        filled = [plain(cell) for cell in candidate[1].cells if cell.strip()]
        return len(known.intersection(filled)), len(filled)

    candidates = [(key, row) for key, rows in readings.items() for row in islice(rows, HEADER_WITHIN)]
    if not candidates:
        raise GraderError(f"{path} is empty.")
    return max(candidates, key=rank)


def _read_workbook(path: Path, data: bytes, known: set[str]) -> Sheet:
    """Read an Excel workbook. Platforms take no workbook, so it is written back as a UTF-8 CSV."""
    from grader.platforms.workbooks import read_tabs

    tabs = {title: [Row(*row) for row in rows] for title, rows in read_tabs(path, data, MAX_MB).items()}
    title, header = _find_header(path, tabs, known)
    if twins := [other for other, rows in tabs.items() if other != title and rows and rows[0].cells == header.cells]:
        raise GraderError(f"The tabs {title!r} and {twins[0]!r} of {path} have the same header. Keep one.")
    rows = [row for row in tabs[title] if row.line > header.line]
    return Sheet(path, header.cells, rows, ",", "utf-8", bom=False, newline="\r\n", quoted=False, suffix=".csv")


def _read_text(path: Path, data: bytes, known: set[str]) -> Sheet:
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise GraderError(f"{path} is not a text table or an .xlsx workbook. Save it as one, without a password.")
    csv.field_size_limit(MAX_MB << 20)
    delimiter, header = _find_header(path, {mark: _rows(text, mark) for mark in ",;\t|"}, known)
    try:
        rows = [row for row in _rows(text, delimiter, strict=True) if row.line > header.line]
    except csv.Error as error:
        raise GraderError(f"{path}, {error}: a quote is misplaced or never closed.") from None
    first = re.split("\r\n|\r|\n", text, maxsplit=header.line)[header.line - 1]
    newline = re.search("\r\n|\r|\n", text)
    # Platforms expect Unicode, so a sheet that Excel saved in a code page goes back as UTF-8.
    encoding = WRITTEN_AS.get(decoded.original_encoding or "", "utf-8")
    return Sheet(
        path,
        header.cells,
        rows,
        delimiter,
        encoding,
        bom=data.startswith("\ufeff".encode(encoding)),
        newline=newline[0] if newline else "\n",
        quoted=first.startswith('"') and first.count(f'"{delimiter}"') >= len(header.cells) - 1,
        suffix=path.suffix or ".csv",
    )


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[Row]:
    lines = (found[0] for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text) if found[0])
    reader = csv.reader(lines, delimiter=delimiter, strict=strict)
    line, last = 1, list[str]()
    try:
        for cells in reader:
            if any(cell.strip(" \t,;\xa0") for cell in cells):
                # Most cells repeat the one above, and then share its memory.
                last = [above if above == cell else cell for cell, above in zip(cells, chain(last, cells))]
                yield Row(line, last)
            line = reader.line_num + 1
    except csv.Error:
        raise csv.Error(f"line {line}") from None


def number(cell: str) -> float | None:
    """Read a grade or a maximum as platforms write it: the last point or comma is the decimal mark."""
    match = re.fullmatch(r"(-?[\d.,\s']*?\d)(?:[.,](\d+))?", cell.strip())
    return float(re.sub(r"[^\d-]", "", match[1]) + "." + (match[2] or "0")) if match else None
