"""Finds where the answer to a problem starts, from the text of a student's pages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

LABEL = r"(?:problem|prob|question|exercise|ex|task|answer|solution|aufgabe|exercice|ejercicio|q|p)"
CONTENTS = re.compile(r"(table of )?contents", re.IGNORECASE)


class TextLine(NamedTuple):
    """The start of a line of text on a page."""

    depth: float
    """How far down the page it is, from 0 to 1."""
    text: str
    stands_out: bool = False
    """It is in large or bold type."""


class ProblemNames(NamedTuple):
    """What a student may call a problem by."""

    name: str
    number: int
    statement: str
    letter: str = ""
    """Which part it is, if the number is that of an exercise."""


class Place(NamedTuple):
    page: int
    """An index into the pages that were searched."""
    depth: float = 0


def find_start(pages: Sequence[Sequence[TextLine]], problem: ProblemNames) -> Place | None:
    """Return the first place with the clearest sign of this problem, or None if there is no sign."""
    every = [(index, line) for index, page in enumerate(pages) for line in _without_contents(page)]
    every.sort(key=lambda each: not each[1].stands_out)  # A heading "2." comes before an item "2." of a list.
    lines = [(Place(index, line.depth), _words(line.text)) for index, line in every]
    starts = (place for sign in _signs(problem) for place, words in lines if sign.search(words))
    start = next(starts, None)
    return _start_of_part(sorted(lines), problem, start) if problem.letter else start


def _start_of_part(lines: list[tuple[Place, str]], problem: ProblemNames, start: Place | None) -> Place | None:
    """Return the line that starts with "2(b)", or else the first "(b)" after the start of the exercise."""
    in_full = re.compile(
        rf"^(?:{LABEL}[ .#]*)?{problem.number}(?:[ .]*\({problem.letter}\)|\.?{problem.letter}(?:[.:)]|$))"
    )
    by_letter = re.compile(rf"^(?:part )?\(?{problem.letter}\)|^part {problem.letter}\b|^{problem.letter}\. ")
    found = [place for place, words in lines if in_full.search(words)]
    if start and not found and not any(place == start and _words(problem.name) in words for place, words in lines):
        found = [place for place, words in lines if place >= start and by_letter.search(words)]
    return found[0] if found else start


def _signs(problem: ProblemNames) -> list[re.Pattern[str]]:
    """Return patterns for a line that starts the answer, from the surest to the least sure."""
    name = re.escape(_words(problem.name)).replace(r"\ ", " ?") + r"\b"
    number = rf"0?{problem.number}(?![\d]|\.\d)"
    labelled = rf"(?:(?:answer|solution) (?:to|for|of) )?{LABEL}[ .#]*{number}"
    opening = _words(problem.statement.partition("$")[0]).split()[:6]
    is_ordinary_word = " " not in _words(problem.name)  # A problem may be called `proof`, and so may any proof.
    signs = [
        rf"^answer ?: ?{name}",
        rf"^(?:{labelled}|{number}|{LABEL} ?\d+(?=[ .:(]+{name}))[ .:()]+{name}",
        None if is_ordinary_word else rf"^(?:{LABEL} ?)?[\d .:()]*{name}[^a-z]*(?:points?\W*)?$",
        rf"^{labelled}\s*(?:$|[^\w\s,]|[a-z]\b)",
        rf"^{labelled}",
        re.escape(" ".join(opening)) if len(opening) >= 5 else None,
        rf"^{number}[.)](?: |$)|^{number} [a-z]{{2}}[a-z ,:’']{{2,60}}$",
        rf"^{name}:?$" if is_ordinary_word else rf"\b{name}",
    ]
    return [re.compile(sign) for sign in signs if sign]


def _words(text: str) -> str:
    """Return the text in lower case, with single spaces where it had underscores, dashes or Markdown."""
    return " ".join(re.sub(r"[_*`#–—-]", " ", text).lower().split())


def _without_contents(page: Sequence[TextLine]) -> Sequence[TextLine]:
    """Leave out a table of contents, whose lines name every problem and end in the numbers of pages."""
    if any(CONTENTS.fullmatch(line.text.strip()) for line in page):
        return [line for line in page if not re.search(r"(\d.*|\.) +\d+\s*$", line.text)]
    return page
