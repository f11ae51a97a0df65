"""Values as short text, for feedback."""

from typing import Any

import numpy as np

from grader.base.words import plural
from grader.values.types import type_of
from grader.values.wire import Remote

ITEMS = 8
"""How many items of a container are shown."""
ROOM = 1200
"""About how many characters a container may take. Whole items are left out to stay within that."""


def describe(value: Any) -> str:
    """Say what sort of thing a value is, to follow "but is"."""
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}" if value.ndim else "a single number"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {len(value)} {plural('item', len(value))}"
    if value is None:
        return "None (is a `return` missing?)"
    return f"of type {value._kind if isinstance(value, Remote) else type(value).__name__}"


def why_not_real(value: Any) -> str:
    """Say why a value is not an array of real numbers, to follow "but"."""
    if isinstance(value, complex):
        return "is a complex number"
    if not isinstance(value, list | tuple | np.ndarray):
        return f"is {describe(value)}"
    entries = [value]
    for entry in entries:
        if isinstance(entry, list | tuple):
            entries += entry
        elif np.iscomplexobj(entry):
            return "holds complex numbers"
        elif entry is None:
            return "holds None"
        elif not isinstance(entry, int | float | np.ndarray):
            return "holds text" if isinstance(entry, str) else f"holds an entry {describe(entry)}"
    return "has rows of different lengths" if len(entries) > 1 else "does not hold numbers"


def show(value: Any, depth: int = 4) -> str:
    """Return a value as short text, which may take several lines."""
    if isinstance(value, np.ndarray):
        if (value.size > 36 and value.ndim > 1) or value.ndim > 3:
            return describe(value)
        return np.array2string(value, 80, 4, separator=", ", threshold=36, formatter={"float_kind": "{:.5g}".format})
    if isinstance(value, dict):
        pairs = list(value.items())[: 3 * ITEMS] if depth else []
        return _joined("{}", [_after(f"{show(key, 0)}: ", show(item, depth - 1)) for key, item in pairs], len(value))
    if isinstance(value, list | tuple):
        parts = [show(item, depth - 1) for item in value[:ITEMS]] if depth else []
        return _joined("[]" if isinstance(value, list) else "()", parts, len(value))
    if isinstance(value, int) and value.bit_length() > 200:
        return "a very large whole number"
    if isinstance(value, float):
        return f"{value:.6g}"
    if own := type_of(value):
        try:
            return _cut(own.show(value), ROOM)
        except Exception:  # A student's value may be one that its library cannot print.
            return describe(value)
    return _cut(repr(value), 200)


def _joined(brackets: str, parts: list[str], count: int) -> str:
    """Put the items of a container on one line if they fit there, and otherwise on a line each."""
    while len(parts) > 1 and sum(map(len, parts)) > ROOM:
        parts = parts[:-1]
    if len(parts) < count:
        parts = [*parts, "..."]
    line = ", ".join(parts)
    inner = line if len(line) <= 80 and "\n" not in line else ",\n".join(parts)
    return _after(brackets[0], inner) + brackets[1]


def _after(prefix: str, text: str) -> str:
    return prefix + text.replace("\n", "\n" + " " * len(prefix))


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."
