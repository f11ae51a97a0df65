"""Splits a formula into tokens. Which letters make a word depends on the problem's symbols."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache

from lark import Token

from .context import CLOSING, OPENING, in_context
from .names import CALLED, CONSTANTS, FUNCTIONS, GREEK, INDEXED, parts, usual
from .tidy import BREAK
from .tree import BadFormula

_PIECE = re.compile(
    r"(?P<number>(?:[0-9]+(?:\.(?![A-Za-z])[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|\.(?P<method>[A-Za-z]+)"
    r"|(?P<word>\\?[A-Za-z][A-Za-z0-9_]*)"
    rf"|(?P<sign>\*\*|//|[<>=!]=|\\[^A-Za-z]|[^\s{BREAK}])"
)
_INDEX = re.compile(r"(?:sum|prod|Sigma|Pi|max|min)(?:\s*\^\s*(?:\{[^{}]*\}|\w))?\s*_\s*(\{[^{}]*|\([^()]*|[A-Za-z])")
_LOOP_INDEX = re.compile(r"\bfor\s+([A-Za-z]\w*)\s+in\b|,\s*\(\s*([A-Za-z]\w*)\s*,")
_KEYWORDS = ("if", "else", "otherwise", "and", "or")
_TYPES = {
    "SIGN": "+ -",
    "TIMES": r"* @ / // \cdot \times \div \odot \circ \ast",
    "POWER": "^ **",
    "_UNDER": "_",
    "MARK": "! '",
    "_COMMA": ",",
    "_EQUALS": "=",
    "OPEN": OPENING,
    "CLOSE": CLOSING,
    "BAR": r"| \| \vert \Vert",
    "TWO_PARTS": r"\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom",
    "ROOT": r"\sqrt",
    "BETWEEN": r"\over \choose choose",
    "LABEL": r"\top \intercal \dagger T t F fro op nuc",
    "_FOR": "for",
    "_IN": "in",
    "RELATION": "< <= > >= == !=",
    "SEMICOLON": ";",
    **{f"_{word.upper()}": word for word in _KEYWORDS},
}
_TYPE_OF = {text: kind for kind, texts in _TYPES.items() for text in texts.split()}


def tokens(text: str, words: Mapping[str, str], arrays: frozenset[str], double_bars: bool) -> list[Token]:
    """Split a formula into tokens.

    `words` gives the symbol for each spelling, and `arrays` are the symbols that can take an index.

    With `double_bars`, two bars in a row are one side of a norm.
    """
    text = text.replace("||", r"\|") if double_bars else text
    known = {word: ("FUNCTION", name) for word, name in FUNCTIONS.items()}
    known |= {word: ("CONSTANT", name) for word, name in CONSTANTS.items()}
    known |= {word: (kind, word) for word, kind in _TYPE_OF.items() if word.isalpha()}
    for names, following in (CALLED, r"\("), (INDEXED, "[_^]"):
        used = (word for word in names if re.search(rf"{word}[\s{BREAK}]*{following}", text))
        known |= {word: ("FUNCTION", names[word]) for word in used}
    known |= {index: ("INDEX", index) for index in _indices(text)}
    known |= {word: ("SYMBOL", name) for word, name in words.items()}
    return in_context(list(_pieces(text, known)), arrays, text)


def _indices(text: str) -> Iterator[str]:
    r"""Yield the names that sums run over, such as the i and the j of `\sum_{i<j}`."""
    for subscript in _INDEX.findall(text):
        yield from re.findall("[A-Za-z]", re.sub(r"\\[A-Za-z]+|(?<![<>!])=[^,]*", "", subscript))
    yield from (name for found in _LOOP_INDEX.findall(text) for name in found if name)


def _token(kind: str, value: str, start: int, end: int) -> Token:
    return Token(kind, value, start_pos=start, end_pos=end)


def _pieces(text: str, known: dict[str, tuple[str, str]]) -> Iterator[Token]:
    position = 0
    while found := _PIECE.search(text, position):
        piece, (start, position) = found[0], found.span()
        command = re.match(r"\\[A-Za-z]+", piece)
        if command and command[0] in _TYPE_OF:
            position = start + len(command[0])
            yield _token(_TYPE_OF[command[0]], command[0], start, position)
        elif command and known.get(command[0][1:], "_")[0] == "FUNCTION" and piece[len(command[0]) :][:1].isdigit():
            position = start + len(command[0])  # in LaTeX, \log2 is the logarithm of 2
            yield _token(*known[command[0][1:]], start, position)
        elif found["number"]:
            yield _token("NUMBER", piece, start, position)
        elif found["method"]:
            yield _token("METHOD", found["method"], start, position)
        elif found["word"]:
            start += piece.startswith("\\")
            for part in _split(piece, known):
                kind, value = known.get(part) or ("NUMBER" if part.isdigit() else "_UNDER", part)
                yield _token(kind, value, start, start + len(part))
                start += len(part)
        elif piece in _TYPE_OF:
            yield _token(_TYPE_OF[piece], piece, start, position)
        else:
            raise BadFormula(f"The formula cannot be read: `{piece}` has no meaning in it.")


def _split(word: str, known: dict[str, tuple[str, str]]) -> tuple[str, ...]:
    """Split a word such as `nlogn` into the fewest known ones. A LaTeX command or a Greek letter is never split."""
    plain = word.lstrip("\\")
    letters = parts(plain)[0].rstrip("0123456789") if word.startswith("\\") or usual(parts(plain)[0]) in GREEK else ""
    longest = max(map(len, known))

    @cache
    def best(start: int) -> list[tuple[str, ...]]:
        if start == len(plain):
            return [()]
        ends = range(max(start + 1, len(letters)), min(start + longest, len(plain)) + 1)
        heads = [plain[start:end] for end in ends if fits(start, end)]
        ways = [(head, *rest) for head in heads for rest in best(start + len(head))]
        fewest = min(map(len, ways), default=0)
        return [way for way in ways if len(way) == fewest][:2]

    def fits(start: int, end: int) -> bool:
        part, before = plain[start:end], plain[start - 1 : start]
        if part.isdigit():  # `x_2` and `frac12` have a number in them, but `x2` is one name
            return before == "_" and not plain[end : end + 1].isdigit() or bool(re.search("(sqrt|ln)$", plain[:start]))
        if part in ("log2", "log10") and end < len(plain):
            raise BadFormula(f"`{word}` is ambiguous. Put the argument of the logarithm in brackets.")
        if part in _KEYWORDS:
            return part == plain
        if part in known and known[part][0] in ("LABEL", "_FOR", "_IN", "BETWEEN"):
            return start == 0 or before == "_"
        return part in known or part == "_"

    ways = best(0) if len(plain) < 60 else []
    if not ways:
        raise unknown(word, {name for kind, name in known.values() if kind == "SYMBOL"})
    if len(ways) > 1:
        raise BadFormula(f"`{word}` is ambiguous: it could be `{' '.join(ways[0])}` or `{' '.join(ways[1])}`.")
    return ways[0]


def unknown(word: str, symbols: set[str]) -> BadFormula:
    """Return the error for a word that means nothing in this problem."""
    plain = word.strip("\\_")
    near = [name for name in (*sorted(symbols), *FUNCTIONS) if name.lower() == plain.lower() and name != plain]
    near += get_close_matches(plain, sorted({*symbols, *FUNCTIONS} - {plain}), 1, 0.8)
    guess = f" Did you mean `{near[0]}`?" if near else ""
    if parts(plain)[0] in symbols and parts(plain)[1] in ("i", "j"):
        guess = r" An index needs a sum over it, as in \sum_i. For a whole vector, leave the index out."
    allowed = f"Its symbols are {', '.join(sorted(symbols))}." if symbols else "Its answer has no symbols."
    return BadFormula(f"`{word.rstrip('_')[:60]}` is not a symbol of this problem.{guess} {allowed}")
