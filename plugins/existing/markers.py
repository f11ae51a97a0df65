"""The comments that mark solutions and hidden tests, and the misspellings of them that would leak one."""

import re
from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

LIKENESS = 0.85
"""How like a marker a comment must be to count as a misspelling of it."""


class Stripped(NamedTuple):
    text: str
    found: bool
    faults: list[str]
    """Why the text that is left cannot be trusted to hold no secret."""


def strip_regions(
    text: str, begin: str, end: str, stub_for: Callable[[str], str | None] = lambda opening: None
) -> Stripped:
    """Remove the lines from each `begin` to its `end`. Put the stub for the opening line there, with its indent."""
    kept, faults = [], []
    inside = found = False
    for line in text.split("\n"):
        if begin in line:
            if inside:
                faults.append(f"has {begin} twice with no {end} between")
            inside = found = True
            stub = stub_for(line)
            indent = line[: len(line) - len(line.lstrip())]
            kept += [] if stub is None else [indent + each for each in stub.split("\n")]
        elif end in line:
            if not inside:
                faults.append(f"has {end} with no {begin} before it")
            inside = False
        elif not inside:
            kept.append(line)
    if inside:
        faults.append(f"has {begin} with no {end} after it")
    return Stripped("\n".join(kept), found, faults)


def misspelt(text: str, markers: Collection[str]) -> Iterator[str]:
    """Yield a fault for each line that looks like one of these opening markers, in text that has no real ones left.

    Closing markers need no such search, because an opening one is never accepted without its own.
    """
    for line in text.split("\n"):
        comment = line.rstrip("# ").rpartition("#")[2]
        words = re.findall(r"[A-Z]+", comment.upper())
        if 0 < len(words) <= 5 and ("#" in line or line.isupper() or len(words) <= 3 and "=" not in line):
            words = ["BEGIN" if word == "START" and comment.isupper() else word for word in words]
            if marker := next((marker for marker in markers if _resembles(words, marker)), None):
                yield f"has {line.strip()!r}, which looks like a misspelling of {marker}"


def _resembles(words: list[str], marker: str) -> bool:
    proper = re.findall(r"[A-Z]+", marker.upper())
    is_shortened = len(words) > 1 < len(proper) and words[0] == proper[0] and words[1][:3] == proper[1][:3]
    is_reordered = sorted(words) == sorted(proper)
    return is_shortened or is_reordered or SequenceMatcher(None, "".join(words), "".join(proper)).ratio() >= LIKENESS
