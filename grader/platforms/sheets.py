"""Tables as people and platforms save them. A sheet keeps its dialect, for writing back."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from grader.base.errors import GraderError

MAX_MB = 64
HEADER_WITHIN = 30
"""How many rows from the top are searched for the header."""
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def plain(text: str) -> str:
    """A title or a key, without the case, spacing and underscores that vary with who typed it."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    """As saved, and at least as many as the header has."""

    def __getitem__(self, column: int | None) -> str:
        """A cell without its padding. A column that the sheet lacks is empty."""
        return "" if column is None else self.cells[column].strip()


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]
    """Those below the header that are not empty."""
    delimiter: str
    encoding: str
    bom: bool
    newline: str
    quoted: bool
    """Every cell is in quotes."""

    def column(self, *titles: str) -> int | None:
        """The position of the first of `titles` that the header has."""
        header = [plain(title) for title in self.header]
        return next((header.index(title) for title in map(plain, titles) if title in header), None)

    def require(self, *titles: str) -> int:
        column = self.column(*titles)
        if column is None:
            found = ", ".join(repr(title[:40]) for title in self.header[:12])
            raise GraderError(f"{self.path} needs a column headed {titles[0]!r}. Its header has {found}.")
        return column

    def encode(self, rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
        """`rows`, the header among them, in this sheet's dialect."""
        yield ("\ufeff" * self.bom).encode(self.encoding)
        for row in rows:  # csv quotes only the line ends that its terminator has, so that stays CRLF
            line = io.StringIO(newline="")
            quoting: Any = csv.QUOTE_ALL if self.quoted else csv.QUOTE_MINIMAL
            csv.writer(line, delimiter=self.delimiter, quoting=quoting).writerow(row)
            yield (line.getvalue().removesuffix("\r\n") + self.newline).encode(self.encoding, "replace")


def read_sheet(path: Path, titles: Collection[str] = ()) -> Sheet:
    """Read a table. Its header is the row with the most of `titles`, or else the first of the widest."""
    if path.stat().st_size > MAX_MB << 20:
        raise GraderError(f"{path} is larger than the limit of {MAX_MB} MB for a sheet.")
    data = path.read_bytes()
    encoding = next((name for bom, name in _BOMS.items() if data.startswith(bom)), "utf-8")
    try:
        saved = data.decode(encoding)
    except UnicodeDecodeError:
        raise GraderError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    if "\0" in saved:
        raise GraderError(f"{path} is not a text table. Save it as 'CSV UTF-8'.")
    text = saved.removeprefix("\ufeff")
    known = set(map(plain, titles))
    csv.field_size_limit(MAX_MB << 20)

    def rank(row: Row) -> tuple[int, int]:
        filled = [plain(cell) for cell in row.cells if cell.strip()]
        return len(known.intersection(filled)), len(filled)

    tops = [(row, mark) for mark in ",;\t|" for row in islice(_rows(text, mark), HEADER_WITHIN)]
    if not tops:
        raise GraderError(f"{path} is empty.")
    header, delimiter = max(tops, key=lambda top: rank(top[0]))
    try:
        rows = [row for row in _rows(text, delimiter, strict=True) if row.line > header.line]
    except csv.Error as error:
        raise GraderError(f"{path}, {error}: a quote is misplaced or never closed.") from None
    for row in rows:
        row.cells.extend([""] * (len(header.cells) - len(row.cells)))
    first = re.split("\r\n|\r|\n", text, maxsplit=header.line)[header.line - 1]
    newline = re.search("\r\n|\r|\n", text)
    return Sheet(
        path,
        header.cells,
        rows,
        delimiter,
        encoding,
        bom=saved != text,
        newline=newline[0] if newline else "\n",
        quoted=first.startswith('"') and first.count(f'"{delimiter}"') >= len(header.cells) - 1,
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
    """A grade or a maximum as platforms write it: the last point or comma is the decimal mark."""
    match = re.fullmatch(r"(-?[\d.,\s']*?\d)(?:[.,](\d+))?", cell.strip())
    return float(re.sub(r"[^\d-]", "", match[1]) + "." + (match[2] or "0")) if match else None
