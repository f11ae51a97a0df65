"""Reads text as a formula, in every way that its writer could have meant."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Literal

from .builder import Builder
from .names import spellings
from .syntax import COMPARISON, Syntax, is_a, is_list, is_transposed, parse
from .tidy import BREAK, tidy
from .tokens import tokens
from .tree import NUMBER, BadFormula, BadShape, Node, Shape

LENGTH_LIMIT = 2000
TOKEN_LIMIT = 400
READING_LIMIT = 200

Freedom = Literal["rate", "scale", "shift"] | None
"""How far an answer may differ from the solution."""

_OUTLINE = re.compile(
    r"(?P<open>[{(\[⟨]|\\langle)|(?P<close>[})\]⟩]|\\rangle)|(?P<cases>(?<![A-Za-z])if(?![A-Za-z]))"
    r"|(?P<inner_product><[^<>=]*,[^<>=]*>(?!=))|(?P<remark>[,;]|(?<![A-Za-z])(?:for|forall|when|where|with|at)(?![A-Za-z(]))"
    r"|(?P<relation>:?[<>=]?=|[≈∝]|\\(?:approx|propto|sim|simeq|asymp|equiv|lesssim|gtrsim)(?![A-Za-z]))"
)
_BIG_O = re.compile(
    rf"[\s{BREAK}]*\\?(?<![A-Za-z])(O|Theta){BREAK}?(?:_\{{?{BREAK}?[pP]{BREAK}?\}}?)?[\s{BREAK}]*(?=\()"
)
_CONSTANT_FACTOR = re.compile(rf"^[\s{BREAK}]*([Cc])(?![\w']|\([^()]*,)")
_CONSTANT_TERM = re.compile(rf"\+[\s{BREAK}]*\{{?([Cc]|const|constant)[\s{BREAK}.}}]*$")


def readings(text: str, shapes: Mapping[str, Shape], freedom: Freedom = None) -> list[Node]:
    """Return each reading whose shapes fit, or raise `BadFormula`."""
    if len(text) > LENGTH_LIMIT:
        raise BadFormula(f"The formula is longer than {LENGTH_LIMIT} characters.")
    words = {word: name for name in shapes for word in spellings(name)} | {name: name for name in shapes}

    def read(side: str) -> list[Node]:
        syntax = _syntax(_without_constant(side, words, freedom), words, shapes)
        return _readings(syntax, shapes, is_python="@" in side)

    sides, signs = _sides(tidy(text, words))
    if signs and signs[0] in ("<=", ">=") and _is_formula(sides[0], read):
        raise BadFormula(COMPARISON)
    # The first of several sides is only a name for the answer.
    return [reading for side in sides[1:] or sides for reading in read(side)]


def _is_formula(side: str, read: Callable[[str], list[Node]]) -> bool:
    """Say whether one side of a relation might be the answer itself, and not a name such as `n` or `Var`."""
    with suppress(BadFormula):
        return read(side)[0].operation != "symbol"
    return False


def _without_constant(text: str, words: Mapping[str, str], freedom: Freedom) -> str:
    """Drop an `O(...)` around a formula, or a constant `C` that has no value, where the problem allows for one."""
    if freedom == "rate":
        text = _BIG_O.sub(lambda found: found[0] if found[1] in words else " ", text)
    if freedom == "scale" and (wrapper := _BIG_O.match(text)) and wrapper[1] not in words:
        return text[wrapper.end() :]
    if freedom == "rate" and (factor := _CONSTANT_FACTOR.match(text)) and factor[1] not in words:
        return f"(1){text[factor.end() :]}"
    if freedom == "shift" and (term := _CONSTANT_TERM.search(text)) and term[1] not in words:
        return text[: term.start()]
    return text


def _sides(text: str) -> tuple[list[str], list[str]]:
    """Split `Var = a = b` into its sides and the signs between them, outside all brackets and before any `if`."""
    sides, signs, start, depth, has_remark = [], [], 0, 0, False
    for found in _OUTLINE.finditer(text):
        depth += bool(found["open"]) - bool(found["close"])
        if depth:
            continue
        if found["cases"]:
            break
        has_remark |= bool(found["remark"])
        if found["relation"] and has_remark:
            raise BadFormula("The formula is followed by a condition or a definition. Give the formula alone.")
        if found["relation"]:
            sides.append(text[start : found.start()])
            signs.append(found[0])
            start = found.end()
    return [*sides, text[start:]], signs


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
    lists = [group for group in syntax.find_data("group") if is_list(group)]
    lengths = {str(len(group.children) - 2) for group in lists}
    may_be_rows = any(map(_is_transposed_list, syntax.find_data("factor")))
    sizes = sorted(lengths.union(*shapes.values()) - {"1"})
    found, misfits = [], []
    for count, choose in enumerate(_every_choice()):
        if count == READING_LIMIT:
            raise BadFormula("The formula is ambiguous in many places. Add brackets, and * between its factors.")
        try:
            lists_are_rows = may_be_rows and bool(choose(2))
            found.append(Builder(shapes, choose, sizes, is_python, lists_are_rows).atom(syntax))
        except BadShape as misfit:
            misfits.append(misfit)
    if not found:
        raise misfits[0]
    return found


def _is_transposed_list(factor: Syntax) -> bool:
    """Say whether a factor is like `[a, b]^T`, whose writer may well take a list for a row."""
    atom, *suffixes = factor.children
    return is_list(atom) and is_transposed(suffixes) and is_a(suffixes[0], "power")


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
