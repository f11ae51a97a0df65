"""Reading and writing notebooks."""

import base64
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.api import GraderError, Unreadable, formats

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_INLINE_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\(data:image/\w+;base64,([\w+/=\s]*)\)")


@dataclass
class NotebookCell:
    kind: str
    """Either "code", "markdown" or "raw"."""
    text: str
    number: int | None = None
    """Its place in its notebook, from 1. A script has one cell, without a number."""
    saved: dict[str, Any] = field(default_factory=dict)
    """The cell as its file has it."""

    def metadata(self, key: str) -> dict[str, Any]:
        """Return a section of its metadata, which is empty if it is absent or malformed."""
        return _mapping(_mapping(self.saved.get("metadata")).get(key))

    @property
    def tags(self) -> list[Any]:
        tags = _mapping(self.saved.get("metadata")).get("tags")
        return tags if isinstance(tags, list) else []

    @property
    def images(self) -> list[bytes]:
        """The pictures that were pasted into it. Jupyter attaches them, and Colab spells them out in the text."""
        attachments = map(_mapping, _mapping(self.saved.get("attachments")).values())
        attached = [data for attachment in attachments for kind, data in attachment.items() if kind in _PICTURES]
        images = []
        for data in [*attached, *_INLINE_PICTURE.findall(self.text)]:
            with suppress(TypeError, ValueError):
                images.append(base64.b64decode("".join(data)))
        return images

    @property
    def prose(self) -> str:
        """Its text without the pictures that are spelt out in it."""
        return _INLINE_PICTURE.sub("[picture]", self.text)


@dataclass
class Notebook:
    name: str
    cells: list[NotebookCell]
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def code(self) -> list[str]:
        return [cell.text for cell in self.cells if cell.kind == "code"]


def read_notebook(name: str, content: bytes) -> Notebook:
    """Read a notebook, or a script as a notebook of one cell. Raises `Unreadable`."""
    try:
        saved = json.loads(content)
        cells = [
            NotebookCell(cell["cell_type"], _text(cell), number, cell) for number, cell in enumerate(saved["cells"], 1)
        ]
        return Notebook(name, cells, _mapping(saved.get("metadata")))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        # The core reads scripts and older notebooks, without metadata, and names the cause of any damage.
        return Notebook(
            name, [NotebookCell(cell.kind, cell.text, cell.number) for cell in formats.cells_of(name, content)]
        )


def read_master(path: Path) -> Notebook:
    """Read one of the staff's notebooks. Raises `GraderError`."""
    try:
        notebook = read_notebook(path.name, path.read_bytes())
    except Unreadable as cause:
        raise GraderError(str(cause)) from None
    language = str(_mapping(notebook.metadata.get("kernelspec")).get("language") or "python")
    if not language.lower().startswith("python"):
        raise GraderError(f"{path} is written in {language}, and only Python can be graded.")
    return notebook


def write_notebook(cells: list[NotebookCell], metadata: dict[str, Any]) -> bytes:
    """Return a notebook without outputs. The state of widgets is output too."""
    saved = []
    for number, cell in enumerate(cells, 1):
        fields = {"id": cell.saved.get("id", f"cell-{number}"), "cell_type": cell.kind}
        fields |= {"metadata": _mapping(cell.saved.get("metadata")), "source": cell.text.splitlines(keepends=True)}
        attachments = _mapping(cell.saved.get("attachments"))
        if cell.kind == "code":
            fields |= {"execution_count": None, "outputs": []}
        elif used := {name: data for name, data in attachments.items() if f"attachment:{name}" in cell.text}:
            fields["attachments"] = used
        saved.append(fields)
    metadata = {key: value for key, value in metadata.items() if key not in ("widgets", "celltoolbar")}
    return json.dumps({"cells": saved, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def _text(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source") or "").replace("\r\n", "\n").encode(errors="replace").decode()


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
