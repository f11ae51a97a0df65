"""Tells which of a student's files are for people to read."""

import posixpath
import re
from typing import Literal

Form = Literal["pages", "picture", "latex", "markdown", "other"]
"""How a document is shown. One of the form "other" can only be downloaded."""

ENDINGS: dict[Form, str] = {
    "pages": "pdf tif tiff",
    "picture": "avif bmp gif heic heif jfif jpeg jpg png svg webp",
    "latex": "latex tex",
    "markdown": "markdown md qmd rmd text txt",
    "other": "doc docx htm html lyx odt pages pptx rtf typ",
}
FORMS = {f".{ending}": form for form, endings in ENDINGS.items() for ending in endings.split()}
SIGNATURES: dict[Form, re.Pattern[bytes]] = {
    "pages": re.compile(rb"%PDF-"),
    "picture": re.compile(rb"\x89PNG|\xff\xd8\xff|....ftyp(heic|heix|mif1)", re.DOTALL),
}
"""The first bytes of a document whose name does not tell what it is."""
NOT_PROSE = re.compile(r"(\.(py|ipynb)( ?\(\d+\))?(\.txt|\.json)?|(^|/)requirements\.txt)$", re.IGNORECASE)


def can_be_left_out(path: str) -> bool:
    """Say whether work is graded without this file if it is too large.

    Code never needs a PDF, but may need a picture.
    """
    return FORMS.get(posixpath.splitext(path)[1].lower()) == "other" or path.lower().endswith((".pdf", ".heic"))


def form_of(path: str, data: bytes) -> Form | None:
    """Return how a file is shown to staff, or None if it is code or data."""
    if NOT_PROSE.search(path):
        return None
    if form := FORMS.get(posixpath.splitext(path)[1].lower()):
        return form
    return next((form for form, signature in SIGNATURES.items() if signature.match(data)), None)
