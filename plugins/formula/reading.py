"""Reads text as a formula, in every way that its writer could have meant."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from .builder import Builder
from .names import spellings
from .syntax import Syntax, parse
from .tidy import BREAK, tidy
from .tokens import tokens
from .tree import NUMBER, BadFormula, BadShape, Node, Shape

LENGTH_LIMIT = 2000
TOKEN_LIMIT = 400
READING_LIMIT = 200

Freedom = Literal["rate", "scale", "shift"] | None
"""How far an answer may differ from the solution."""

_RELATION = re.compile(
    r"[{(\[]|[})\]]|(?<![A-Za-z])if(?![A-Za-z])|:?[<>=]?=|[≈∝]|\\(?:approx|propto|sim|simeq|asymp|equiv|lesssim)(?![A-Za-z])"
)
_BIG_O = re.compile(rf"[\s{BREAK}]*\\?(O|Theta){BREAK}?(?:_\{{?{BREAK}?[pP]{BREAK}?\}}?)?[\s{BREAK}]*(?=\()")
_CONSTANT_FACTOR = re.compile(rf"^[\s{BREAK}]*([Cc])(?![\w']|\([^()]*,)")
_CONSTANT_TERM = re.compile(rf"\+[\s{BREAK}]*([Cc]|const|constant)[\s{BREAK}]*$")


def readings(text: str, shapes: Mapping[str, Shape], freedom: Freedom = None) -> list[Node]:
    """Return each reading whose shapes fit, or raise `BadFormula`."""
    if len(text) > LENGTH_LIMIT:
        raise BadFormula(f"The formula is longer than {LENGTH_LIMIT} characters.")
    words = {word: name for name in shapes for word in spellings(name)} | {name: name for name in shapes}
    sides = _sides(tidy(text, words))
    found = []
    for side in sides[1:] or sides:  # the first of several sides is only a name for the answer
        syntax = _syntax(_without_constant(side, words, freedom), words, shapes)
        found += _readings(syntax, shapes, is_python="@" in side)
    return found


def _without_constant(text: str, words: Mapping[str, str], freedom: Freedom) -> str:
    """Drop an `O(...)` around a formula, or a constant `C` that has no value, where the problem allows for one."""
    if freedom in ("rate", "scale") and (wrapper := _BIG_O.match(text)) and wrapper[1] not in words:
        return text[wrapper.end() :]
    if freedom == "rate" and (factor := _CONSTANT_FACTOR.match(text)) and factor[1] not in words:
        return f"(1){text[factor.end() :]}"
    if freedom == "shift" and (term := _CONSTANT_TERM.search(text)) and term[1] not in words:
        return text[: term.start()]
    return text


def _sides(text: str) -> list[str]:
    """Split `Var = a = b` at each sign of a relation that is outside all brackets, and before any `if`."""
    sides, start, depth = [], 0, 0
    for found in _RELATION.finditer(text):
        if found[0] in "{([})]":
            depth += 1 if found[0] in "{([" else -1
        elif not depth and found[0] == "if":
            break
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


def _readings(syntax: Syntax, shapes: Mapping[str, Shape], is_python: bool) -> list[Node]:
    lengths = {str(len(group.children) - 2) for group in syntax.find_data("group") if group.children[0] == "["}
    sizes = sorted(lengths.union(*shapes.values()) - {"1"})
    found, misfits = [], []
    for count, choose in enumerate(_every_choice()):
        if count == READING_LIMIT:
            raise BadFormula("The formula is ambiguous in many places. Add brackets, and * between its factors.")
        try:
            found.append(Builder(shapes, choose, sizes, is_python).atom(syntax))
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
