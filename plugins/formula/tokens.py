"""Splits a formula into tokens. Which letters make a word depends on the problem's symbols."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache

from lark import Token

from .names import CONSTANTS, FUNCTIONS, GREEK, parts, usual
from .tidy import BREAK
from .tree import BadFormula

NESTING_LIMIT = 30

_PIECE = re.compile(
    r"(?P<number>(?:[0-9]+(?:\.(?![A-Za-z])[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|\.(?P<method>[A-Za-z]+)"
    r"|(?P<word>\\?[A-Za-z][A-Za-z0-9_]*)"
    rf"|(?P<sign>\*\*|//|\\[^A-Za-z]|[^\s{BREAK}])"
)
_INDEX = re.compile(
    r"(?:sum|prod|Sigma)(?:\s*\^\s*(?:\{[^{}]*\}|\w))?\s*_\s*[{(]?\s*([A-Za-z])"
    r"|\bfor\s+([A-Za-z]\w*)\s+in\b|,\s*\(\s*([A-Za-z]\w*)\s*,"
)
_TYPES = {
    "SIGN": "+ -",
    "TIMES": r"* @ / // \cdot \times \div \odot \circ \ast",
    "POWER": "^ **",
    "_UNDER": "_",
    "MARK": "! '",
    "_COMMA": ",",
    "_EQUALS": "=",
    "OPEN": r"( [ { \{ \lbrace \lbrack \lvert \lVert \langle \lfloor \lceil ⟨ ⌊ ⌈ <",
    "CLOSE": r") ] } \} \rbrace \rbrack \rvert \rVert \rangle \rfloor \rceil ⟩ ⌋ ⌉ >",
    "BAR": r"| \| \vert \Vert",
    "TWO_PARTS": r"\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom",
    "ROOT": r"\sqrt",
    "BETWEEN": r"\over \choose choose",
    "LABEL": r"\top \intercal \dagger T t F fro op nuc",
    "_FOR": "for",
    "_IN": "in",
}
_TYPE_OF = {text: kind for kind, texts in _TYPES.items() for text in texts.split()}
_CLOSER = dict(zip(_TYPES["OPEN"].split(), _TYPES["CLOSE"].split()))
_SAME = {r"\lVert": "‖", r"\|": "‖", r"\Vert": "‖", r"\lvert": "|", r"\vert": "|", r"\langle": "<", "⟨": "<"}
_SAME |= {r"\lfloor": "⌊", r"\lceil": "⌈", r"\{": "(", r"\lbrace": "(", r"\lbrack": "("}
_ENDS_VALUE = ("NUMBER", "SYMBOL", "INDEX", "CONSTANT", "LABEL", "CLOSE", "MARK", "METHOD")


def tokens(text: str, words: Mapping[str, str], arrays: frozenset[str], double_bars: bool) -> list[Token]:
    """Split a formula into tokens.

    `words` gives the symbol for each spelling, and `arrays` are the symbols that can take an index.

    With `double_bars`, two bars in a row are one side of a norm.
    """
    text = text.replace("||", r"\|") if double_bars else text
    known = {word: ("FUNCTION", name) for word, name in FUNCTIONS.items()}
    known |= {word: ("CONSTANT", name) for word, name in CONSTANTS.items()}
    known |= {word: (kind, word) for word, kind in _TYPE_OF.items() if word.isalpha()}
    known |= {index: ("INDEX", index) for found in _INDEX.findall(text) for index in found if index}
    known |= {word: ("SYMBOL", name) for word, name in words.items()}
    return _in_context(_paired(list(_pieces(text, known))), arrays, text)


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
    allowed = f"Its symbols are {', '.join(sorted(symbols))}." if symbols else "Its answer has no symbols."
    return BadFormula(f"`{word.rstrip('_')[:60]}` is not a symbol of this problem.{guess} {allowed}")


def _paired(pieces: list[Token]) -> list[Token]:
    """Match the brackets, and settle which bars open and which close."""
    opened: list[tuple[str, str]] = []
    paired: list[Token] = []
    for token in pieces:
        text, closer = token.value, _CLOSER.get(token.value)
        if text == "+" and paired and paired[-1].value in ("^", "_"):  # it ends a value, so a bar after it can close
            token = token.update("LABEL")
        if token.type == "BAR":
            closer = text = _SAME.get(text, text)
            closes = opened and opened[-1][1] == text and paired[-1].type in _ENDS_VALUE
            token = token.update("CLOSE" if closes else "OPEN", text)
        if token.type == "OPEN":
            opened.append((text, closer or ""))
            token = token.update(value=_SAME.get(text, text))
        elif token.type == "CLOSE" and not opened:
            raise BadFormula(f"The formula cannot be read: a `{text}` closes nothing.")
        elif token.type == "CLOSE" and (pair := opened.pop())[1] != text:
            raise BadFormula(f"The formula cannot be read: a `{pair[0]}` is closed by `{text}`.")
        if len(opened) > NESTING_LIMIT:
            raise BadFormula(f"The formula has brackets more than {NESTING_LIMIT} deep.")
        paired.append(token)
    if opened:
        raise BadFormula(f"The formula cannot be read: a `{opened[-1][0]}` is never closed.")
    return paired


def _in_context(pieces: list[Token], arrays: frozenset[str], text: str) -> list[Token]:
    """Give their own types to the tokens whose meaning depends on a neighbour, and note where spaces were."""
    result: list[Token] = []
    for token in pieces:
        last = result[-1] if result else _token("", "", 0, 0)
        before = result[-2].type if len(result) > 1 else ""
        token.column = int(bool(text[last.end_pos : token.start_pos].strip(BREAK)))
        if token.type == "NUMBER" and last.type == "TWO_PARTS" and len(token.value) > 1:  # as in \frac12
            result.append(token.update(value=token.value[0]))
            token = token.update(value=token.value[1:])
        elif token.value == "(" and last.type in ("FUNCTION", "METHOD") and last.value != "T":
            token = token.update("CALL")
        elif token.value == "[" and last.type == "ROOT":
            token = token.update("DEGREE")
        elif token.value == "[" and last.type == "SYMBOL" and last.value in arrays and not token.column:
            token = token.update("SELECT")
        elif token.type == "CLOSE" and last.value == "+" and before == "OPEN":
            result[-1] = last.update("LABEL")
        result.append(token)
    return result


def spaced(token: Token) -> bool:
    """Say whether a space was typed before a token."""
    return bool(token.column)
