"""Settles the tokens whose meaning depends on those around them, such as a bar or a `<`."""

from collections.abc import Iterator

from lark import Token

from .tidy import BREAK
from .tree import BadFormula

NESTING_LIMIT = 30
OPENING = r"( [ { \{ \lbrace \lbrack \lvert \lVert \langle \lfloor \lceil ⟨ ⌊ ⌈"
CLOSING = r") ] } \} \rbrace \rbrack \rvert \rVert \rangle \rfloor \rceil ⟩ ⌋ ⌉"
_CLOSER = dict(zip(OPENING.split(), CLOSING.split()))
_SAME = {r"\lVert": "‖", r"\|": "‖", r"\Vert": "‖", r"\lvert": "|", r"\vert": "|", r"\langle": "<", "⟨": "<"}
_SAME |= {r"\lfloor": "⌊", r"\lceil": "⌈", r"\{": "(", r"\lbrace": "(", r"\lbrack": "("}
_ENDS_VALUE = ("NUMBER", "SYMBOL", "INDEX", "CONSTANT", "LABEL", "CLOSE", "MARK", "METHOD")


def in_context(pieces: list[Token], arrays: frozenset[str], text: str) -> list[Token]:
    """Return the tokens as the grammar needs them. `arrays` are the symbols that can take an index."""
    return _beside_neighbours(list(_with_cases(_paired(_with_angles(pieces)))), arrays, text)


def _with_angles(pieces: list[Token]) -> list[Token]:
    """Take a `<` and a `>` for the brackets of an inner product if they have one comma between them."""
    pieces = list(pieces)
    for end in (position for position, token in enumerate(pieces) if token.value == ">"):
        depth = commas = 0
        for start in reversed(range(end)):
            token = pieces[start]
            depth += (token.type == "CLOSE") - (token.type == "OPEN")
            commas += token.type == "_COMMA" and not depth
            if token.value == "<" and not depth and commas == 1:
                pieces[start], pieces[end] = token.update("OPEN", "⟨"), pieces[end].update("CLOSE", "⟩")
            if depth < 0 or (not depth and token.type in ("RELATION", "_IF", "_ELSE")):
                break
    return pieces


def _with_cases(pieces: list[Token]) -> Iterator[Token]:
    """Turn `a if x = 0, b otherwise` into `a if x == 0 else b`."""
    in_condition = [False]
    for token, following in zip(pieces, [*(each.type for each in pieces[1:]), ""]):
        if token.type == "OPEN":
            in_condition.append(False)
        elif token.type == "CLOSE":
            in_condition.pop()
        elif token.type == "_COMMA" and following in ("_IF", "_ELSE"):
            continue
        elif in_condition[-1] and token.type in ("_COMMA", "SEMICOLON", "_OTHERWISE"):
            token = token.update("_ELSE")
        elif in_condition[-1] and token.type == "_EQUALS":
            token = token.update("RELATION", "==")
        if token.type in ("_IF", "_ELSE"):
            in_condition[-1] = token.type == "_IF"
        if token.type != "_OTHERWISE":
            yield token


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
            closes = opened and opened[-1][1] == text and (paired[-1].type in _ENDS_VALUE or paired[-1] == "ones")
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


def _beside_neighbours(pieces: list[Token], arrays: frozenset[str], text: str) -> list[Token]:
    """Give their own types to the tokens whose meaning depends on a neighbour, and note where spaces were."""
    result: list[Token] = []
    for token in pieces:
        last = result[-1] if result else Token("", "", end_pos=0)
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
