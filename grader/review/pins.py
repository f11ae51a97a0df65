"""Carries pinned comments to the marking form and back."""

from collections.abc import Sequence
from typing import NamedTuple

from werkzeug.datastructures import MultiDict

from grader.base.errors import GraderError
from grader.base.results import Pin
from grader.review.work import OpenedWork


class PinFields(NamedTuple):
    """One pin as the form holds it. Each field is named `pin_` and then this name."""

    page: str
    """The key of its page."""
    x: str
    y: str
    text: str


def pin_fields(sent: MultiDict[str, str], saved: Sequence[Pin]) -> list[PinFields]:
    """Return what the form should hold: the pins that it was sent with if it was refused, and else the saved ones."""
    if sent:
        return [PinFields(*values) for values in zip(*(sent.getlist(f"pin_{name}") for name in PinFields._fields))]
    return [PinFields(f"{pin.document}-{pin.page}", str(pin.x), str(pin.y), pin.text) for pin in saved]


def pins_in(sent: MultiDict[str, str], work: OpenedWork, saved: Sequence[Pin]) -> tuple[Pin, ...]:
    """Return the form's pins that have a text. One may be on a document of earlier work, if it was saved before."""
    names = {pin.document: pin.name for pin in saved} | {each.digest: each.name for each in work.documents}
    return tuple(_pin(fields, names) for fields in pin_fields(sent, ()) if fields.text.strip())


def _pin(fields: PinFields, names: dict[str, str]) -> Pin:
    digest, _, number = fields.page.partition("-")
    try:
        pin = Pin(digest, names[digest], int(number), float(fields.x), float(fields.y), fields.text.strip())
        if 0 <= pin.x <= 1 and 0 <= pin.y <= 1 and 1 <= pin.page < 2**31:
            return pin
    except (KeyError, ValueError):
        pass
    raise GraderError(f"The comment {fields.text[:40]!r} is on no page of this work now. Pin it again, or remove it.")
