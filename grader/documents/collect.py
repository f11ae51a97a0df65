"""Collects the documents of a submission: its files, and the pictures inside its notebooks."""

import binascii
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

from grader.base.results import Result
from grader.execution import Files
from grader.submissions.documents import Form, form_of

EMBEDDED = re.compile(r"data:image/[\w.+-]+;base64,([A-Za-z0-9+/=\r\n]+)")
"""A picture that was pasted into the text of a cell, as Colab does it."""


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    """What the student knows it as."""
    data: bytes = field(repr=False)
    form: Form
    cell: tuple[str, int] | None = None
    """The notebook and the number of the cell that it lies in, if it does."""
    problem: str = ""
    """The problem whose answer drew it during grading, if one did."""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:32]

    @property
    def is_file(self) -> bool:
        return not (self.cell or self.problem)


def documents(files: Files, result: Result) -> list[Document]:
    """Return all that staff may have to look at. PDFs come first, and photos are in the order of their names."""
    found = [Document(path, data, form) for path, data in files.items() if (form := form_of(path, data))]
    found.sort(key=lambda each: (get_args(Form).index(each.form), each.name.count("/"), _by_number(each.name)))
    for path, data in files.items():
        if ".ipynb" in path.lower():
            found += _in_notebook(path, data)
    for name, problem in result.problems.items():
        figures = enumerate(problem.figures, 1)
        found += [Document(f"Figure {number} of {name}", data, "picture", problem=name) for number, data in figures]
    return found


def _by_number(name: str) -> str:
    """Return a key that puts page2 before page10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.lower())


def _in_notebook(path: str, data: bytes) -> Iterator[Document]:
    try:
        cells = list(json.loads(data.decode("utf-8-sig", "replace"), strict=False)["cells"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return
    for number, cell in enumerate(cells, 1):
        with suppress(ValueError, TypeError, AttributeError):  # A malformed cell costs only its own pictures.
            for count, picture in enumerate(_in_cell(cell), 1):
                yield Document(f"{path}, cell {number}, picture {count}", picture, "picture", (path, number))


def _in_cell(cell: dict[str, Any]) -> Iterator[bytes]:
    """Yield the pictures that were pasted into a cell, and those that its code drew when the student ran it."""
    bundles = [*(cell.get("attachments") or {}).values(), *(each.get("data", {}) for each in cell.get("outputs") or [])]
    pasted = "".join(cell.get("source") or "") if cell.get("cell_type") != "code" else ""
    yield from map(binascii.a2b_base64, EMBEDDED.findall(pasted))
    for bundle in bundles:
        kinds = sorted(kind for kind in bundle if kind.startswith("image/"))  # They are versions of one picture.
        if kinds:
            content = "".join(bundle[kinds[0]])
            yield content.encode() if content.lstrip().startswith("<") else binascii.a2b_base64(content)
        else:
            yield from map(binascii.a2b_base64, EMBEDDED.findall("".join(bundle.get("text/html", ""))))
