"""The text of scripts and notebooks, cell by cell."""

import json
import posixpath
import re
from codecs import BOM_UTF8
from contextlib import suppress
from importlib.util import decode_source
from typing import Any, NamedTuple

import msgspec

from grader.base.errors import Unreadable
from grader.execution import Files

MAX_CODE_BYTES = 2 * 2**20

SOURCE = re.compile(r"\.(py|ipynb)( ?\(\d+\))?(\.txt|\.json)?$", re.IGNORECASE)
NOTEBOOK = re.compile(rb'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"\s*:')
SCRIPT = re.compile(rb"^(def|class|import) ", re.MULTILINE)
IMPOSTORS = {
    rb"%PDF-": "is a PDF",
    rb"version https://git-lfs": "is a Git LFS pointer, not the file that it stands for",
    rb"(?i)\s*<(!doctype|html)": "is a web page",
    rb"PK\x03\x04": "is an archive or an office document",
    rb"\{\\rtf": "is rich text",
    rb"\x89PNG|\xff\xd8\xff": "is a picture",
    rb"\xff\xfe|\xfe\xff": "is saved as UTF-16, which Python does not read: save it as UTF-8",
    rb"\x00": "is not text",
}
IMPOSTOR = re.compile(b"|".join(b"(?i:%s)" % mark.removeprefix(b"(?i)") for mark in IMPOSTORS))
CONFLICT = re.compile(rb"^<{7} ", re.MULTILINE)


class Cell(NamedTuple):
    """A cell of a notebook, or the whole of a script. Its lines are those of `text.split("\\n")`."""

    file: str
    number: int | None
    """It counts cells as `Location.cell` does."""
    text: str
    kind: str = "code"


class _SavedCell(msgspec.Struct):
    cell_type: str | None = None
    source: str | list[str] | None = None


class _Saved(msgspec.Struct):
    cells: list[_SavedCell]


_decode = msgspec.json.Decoder(_Saved).decode


def cells(files: Files) -> list[Cell]:
    """Return the cells of every script and notebook that can be read, in order."""
    found = []
    for path in filter(SOURCE.search, files):
        with suppress(Unreadable):
            found += cells_of(path, files[path])
    return found


def named_as_source(path: str, data: bytes) -> str:
    """Return the name of a script or notebook that has lost its ending, with one. Any other file keeps its own."""
    if posixpath.splitext(path)[1].lower() in ("", ".txt", ".json"):
        if NOTEBOOK.match(data.removeprefix(BOM_UTF8)):
            return f"{path}.ipynb"
        if re.search(rb"(?m)^def \w+\(", data):
            return f"{path}.py"
    return path


def cells_of(path: str, data: bytes) -> list[Cell]:
    data = data.removeprefix(BOM_UTF8)
    if IMPOSTOR.match(data):
        cause = next(cause for mark, cause in IMPOSTORS.items() if re.match(mark, data, re.IGNORECASE))
        raise Unreadable(f"{path} {cause}.")
    if b"\n>>>>>>> " in data and CONFLICT.search(data):
        raise Unreadable(f"{path} has the markers of an unresolved merge conflict (<<<<<<<).")
    if (
        NOTEBOOK.match(data)
        or ".ipynb" in path.lower()
        and not path.lower().endswith(".py")
        and not SCRIPT.search(data)
    ):
        found = [
            Cell(path, number, _lines("".join(cell.source or "")), cell.cell_type or "code")
            for number, cell in enumerate(_notebook(path, data).cells, 1)
        ]
    else:
        found = [Cell(path, None, _script(data))]
    if sum(len(cell.text) for cell in found if cell.kind == "code") > MAX_CODE_BYTES:
        raise Unreadable(f"{path} has more than the limit of {MAX_CODE_BYTES >> 20} MB of code.")
    return found


def other_language(notebook: bytes) -> str:
    """Return the language of a notebook's kernel if it is not Python, and otherwise ""."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        metadata = json.loads(notebook)["metadata"]
        language = metadata.get("language_info", {}).get("name") or metadata["kernelspec"]["language"]
        return "" if re.search("python|sage", language.lower()) else language[:40].title()
    return ""


def _lines(text: str) -> str:
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def _script(data: bytes) -> str:
    with suppress(SyntaxError, ValueError, LookupError):
        if b"coding" in data[:200]:
            return decode_source(data).encode(errors="replace").decode()
    return _lines(data.decode(errors="replace"))


def _notebook(path: str, data: bytes) -> _Saved:
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        return _decode(data)
    if not data.strip():
        raise Unreadable(f"{path} is empty.")
    try:
        # The standard library also takes what Python itself writes: NaN and halves of surrogate pairs.
        saved = json.loads(data.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"{path} is cut short or damaged: it is not valid JSON ({error}).") from error
    try:
        current = _upgraded(saved) if "worksheets" in saved else saved
        return _decode(json.dumps(_sources(current), ensure_ascii=False).encode(errors="replace"))
    except Exception as error:  # nbformat raises whatever a malformed notebook leads it to
        raise Unreadable(f"{path} is JSON, but not a notebook of version 3 or 4.") from error


def _upgraded(saved: dict[str, Any]) -> Any:
    """Upgrade a version 3 notebook, whose cells lie in worksheets and keep their code under another key."""
    found = [cell for sheet in saved["worksheets"] for cell in sheet["cells"]]
    return {"cells": [{"source": cell.get("input"), **cell} for cell in found]}


def _sources(saved: Any) -> Any:
    return {"cells": [{key: cell.get(key) for key in ("cell_type", "source")} for cell in saved["cells"]]}
