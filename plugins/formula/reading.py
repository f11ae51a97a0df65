"""Reads text as a formula, in every way that its writer could have meant."""

import re
from collections.abc import Callable, Iterator, Mapping

from .builder import Builder
from .names import spellings
from .syntax import Syntax, parse
from .tidy import BREAK, tidy
from .tokens import tokens
from .tree import NUMBER, BadFormula, BadShape, Node, Shape

LENGTH_LIMIT = 2000
TOKEN_LIMIT = 400
READING_LIMIT = 200

_RELATION = re.compile(
    r"[{(]|[})]|:?[<>=]?=|[≈∝]|\\(?:[lg]eq?|approx|propto|sim|simeq|asymp|equiv|lesssim)(?![A-Za-z])"
)
_BIG_O = re.compile(rf"[\s{BREAK}]*\\?(O|Theta)[\s{BREAK}]*(?=\()")


def readings(text: str, shapes: Mapping[str, Shape], big_o: bool = False) -> list[Node]:
    """Return each reading whose shapes fit, or raise `BadFormula`. With `big_o`, an `O(...)` around it is dropped."""
    if len(text) > LENGTH_LIMIT:
        raise BadFormula(f"The formula is longer than {LENGTH_LIMIT} characters.")
    words = {word: name for name in shapes for word in spellings(name)} | {name: name for name in shapes}
    sides = _sides(tidy(text, words))
    found = []
    for side in sides[1:] or sides:  # the first of several sides is only a name for the answer
        if big_o and (wrapper := _BIG_O.match(side)) and wrapper[1] not in words:
            side = side[wrapper.end() :]
        found += _readings(_syntax(side, words, shapes), shapes)
    return found


def _sides(text: str) -> list[str]:
    """Split `Var = a = b` at each sign of a relation that is outside all brackets."""
    sides, start, depth = [], 0, 0
    for found in _RELATION.finditer(text):
        if found[0] in "{(})":
            depth += 1 if found[0] in "{(" else -1
        elif not depth:
            sides.append(text[start : found.start()])
            start = found.end()
    return [*sides, text[start:]]


def _syntax(text: str, words: Mapping[str, str], shapes: Mapping[str, Shape]) -> Syntax:
    arrays = frozenset(name for name, shape in shapes.items() if shape != NUMBER)

    def attempt(double_bars: bool) -> Syntax:
        pieces = tokens(text, words, arrays, double_bars)
        if len(pieces) > TOKEN_LIMIT:
            raise BadFormula(f"The formula has more than {TOKEN_LIMIT} symbols and signs.")
        return parse(pieces)

    try:
        return attempt(double_bars=True)
    except BadFormula as error:
        try:
            return attempt(double_bars=False)  # as in ||a| - |b||
        except BadFormula:
            raise error from None


def _readings(syntax: Syntax, shapes: Mapping[str, Shape]) -> list[Node]:
    found, misfits = [], []
    for count, choose in enumerate(_every_choice()):
        if count == READING_LIMIT:
            raise BadFormula("The formula is ambiguous in many places. Add brackets, and * between its factors.")
        try:
            found.append(Builder(shapes, choose).atom(syntax))
        except BadShape as misfit:
            misfits.append(misfit)
    if not found:
        raise misfits[0]
    return found


def _every_choice() -> Iterator[Callable[[int], int]]:
    """Yield functions that make choices, until every sequence of choices that the caller can meet has been made."""
    waiting: list[list[int]] = [[]]
    while waiting:
        planned = waiting.pop()
        made: list[int] = []

        def choose(options: int, planned: list[int] = planned, made: list[int] = made) -> int:
            if len(made) < len(planned):
                made.append(planned[len(made)])
            else:
                waiting.extend([*made, other] for other in range(1, options))
                made.append(0)
            return made[-1]

        yield choose
