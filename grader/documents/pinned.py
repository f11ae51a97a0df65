"""Draws the pages that markers have pinned comments to, for the student to see."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack

from grader.base.results import Pin, Result
from grader.documents.collect import documents
from grader.documents.renderer import CannotShow, Renderer
from grader.execution import Files


class PinnedPage(NamedTuple):
    jpeg: bytes
    pins: list[Pin]


def marked_up(text: str, files: Files, result: Result, renderer: Renderer, format: str) -> bytes | None:
    """Return the feedback and its pinned pages as one file in a format of Pillow's, or None if there are none."""
    pages = [
        PinnedPage(jpeg, [pin for pin in result.pins if (pin.document, pin.page) == place])
        for place, jpeg in pinned_pages(files, result, renderer).items()
    ]
    with suppress(CannotShow):
        return renderer.mark_up(msgpack.encode((text, pages, _font(), format))) if pages else None
    return None


def _font() -> bytes:
    """Return a font that has the signs of feedback, from matplotlib's files. Importing matplotlib would be slow."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return (Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSansMono.ttf").read_bytes()


def pinned_pages(files: Files, result: Result, renderer: Renderer) -> dict[tuple[str, int], bytes]:
    """Return each as a JPEG, by its document's digest and its number. A page that is no longer there is left out."""
    wanted = {(pin.document, pin.page) for pin in result.pins}
    drawn: dict[tuple[str, int], bytes] = {}
    if not wanted:
        return drawn
    by_digest = {document.digest: document for document in documents(files, result)}
    for digest, number in sorted(wanted):
        if digest in by_digest:
            with suppress(CannotShow):
                drawn[digest, number] = renderer.draw(by_digest[digest], number)
    return drawn
