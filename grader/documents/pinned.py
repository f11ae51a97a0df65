"""Draws the pages that markers have pinned comments to, for the student's report."""

from contextlib import suppress

from grader.base.results import Result
from grader.documents.collect import documents
from grader.documents.renderer import CannotShow, Renderer
from grader.execution import Files


def pinned_pages(files: Files, result: Result, renderer: Renderer) -> dict[tuple[str, int], bytes]:
    """Return each as a JPEG, by its document's digest and its number. A page that is no longer there is left out."""
    wanted = {(pin.document, pin.page) for problem in result.problems.values() for pin in problem.pins}
    drawn: dict[tuple[str, int], bytes] = {}
    if not wanted:
        return drawn
    by_digest = {document.digest: document for document in documents(files, result)}
    for digest, number in wanted:
        if digest in by_digest:
            with suppress(CannotShow):
                drawn[digest, number] = renderer.draw(by_digest[digest], number)
    return drawn
