"""A student's documents: their pages as pictures, and the files themselves."""

import posixpath
from io import BytesIO

from flask import abort, send_file
from flask.typing import ResponseReturnValue
from werkzeug import Response

from grader.documents.collect import Document
from grader.documents.renderer import CannotShow
from grader.review import aliases
from grader.review.context import now, pages, row_of, site


@pages.get("/documents/<file>/<digest>/<int:number>.jpg")
def picture(file: str, digest: str, number: int) -> ResponseReturnValue:
    try:
        return Response(site().works.renderer.draw(_document(file, digest), min(number, 2**31)), mimetype="image/jpeg")
    except CannotShow as error:
        abort(422, f"This page cannot be drawn. {error}")


@pages.get("/documents/<file>/<digest>/source")
def source(file: str, digest: str) -> ResponseReturnValue:
    return Response(_document(file, digest).data, mimetype="text/plain")


@pages.get("/documents/<file>/<digest>")
def download(file: str, digest: str) -> ResponseReturnValue:
    """Send a student's file.

    The browser only saves it. Nothing that a student made is ever opened as a part of this site.
    """
    document = _document(file, digest)
    name = posixpath.basename(document.name) if document.is_file else "picture.png"
    if aliases.names_are_hidden():
        name = "work" + posixpath.splitext(name)[1]
    return send_file(BytesIO(document.data), "application/octet-stream", as_attachment=True, download_name=name)


def _document(file: str, digest: str) -> Document:
    found = site().works.open(row_of(file), now().outline).document(digest)
    return found or abort(404, "This student's work has no such document now.")
