"""Reads the arguments of LaTeX commands, and expands the commands that an author defines."""

import re
from collections.abc import Callable
from typing import NamedTuple

COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.DOTALL)
TOKEN = re.compile(r"\s*(\\[a-zA-Z]+|\\.|.)", re.DOTALL)
BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
OPTION = re.compile(r"\s*\[([^][]*)\]")
DEFINITION = re.compile(
    r"\\(?P<how>(?:new|renew|provide)command|DeclareMathOperator|DeclarePairedDelimiter|def)(?P<star>\*?)\s*"
    r"(?:\{\s*(?P<braced>\\[a-zA-Z]+|\\.)\s*\}|(?P<bare>\\[a-zA-Z]+|\\.))"
    r"(?:\s*\[(?P<count>\d)\](?:\s*\[(?P<default>[^][]*)\])?|(?P<numbered>(?:#\d)+))?"
)
MOST_EXPANSIONS = 20_000
MOST_GROWTH = 50_000


class Malformed(ValueError):
    """LaTeX that cannot be read, such as a brace that is never closed."""


class Macro(NamedTuple):
    body: str
    arguments: int = 0
    default: str | None = None
    """The value of the first argument, if that one is optional."""


def argument(text: str, start: int) -> tuple[str, int]:
    """Return the argument that begins at `start`, without its braces, and the position after it."""
    token = TOKEN.match(text, start)
    if not token or token[1] == "}":
        raise Malformed
    if token[1] != "{":
        return token[1], token.end()
    depth = 1
    for brace in BRACE.finditer(text, token.end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[token.end() : brace.start()], brace.end()
    raise Malformed


def rewrite(text: str, command: str, change: Callable[[str], str]) -> str:
    """Replace each use of a command, given as a pattern, with what `change` makes of its argument."""
    pattern, pieces, done = re.compile(rf"\\(?:{command})(?![a-zA-Z])"), [], 0
    while found := pattern.search(text, done):
        content, end = argument(text, found.end())
        pieces += [text[done : found.start()], change(content)]
        done = end
    return "".join(pieces) + text[done:]


class Macros:
    """The commands that one text has defined so far."""

    def __init__(self, known: dict[str, Macro]) -> None:
        self.defined = dict(known)
        self._expansions = 0

    def take_definitions(self, text: str) -> str:
        """Learn the commands that the text defines, and return the text without their definitions."""
        pieces, done = [], 0
        while found := DEFINITION.search(text, done):
            body, end = argument(text, found.end())
            if found["how"] == "DeclareMathOperator":
                macro = Macro(rf"\operatorname{found['star']}{{{body}}}")
            elif found["how"] == "DeclarePairedDelimiter":
                closing, end = argument(text, end)
                macro = Macro(rf"\left{body} #1\right{closing} ", 1)
            else:
                macro = Macro(body, int(found["count"] or (found["numbered"] or "").count("#")), found["default"])
            self.defined[found["braced"] or found["bare"]] = macro
            pieces.append(text[done : found.start()])
            done = end
        return "".join(pieces) + text[done:]

    def expand(self, text: str) -> str:
        """Replace each use of a macro with its body. Raises `Malformed` if that seems never to end."""
        position, longest = 0, len(text) + MOST_GROWTH
        while found := COMMAND.search(text, position):
            position = found.end()
            if macro := self.defined.get(found[0]):
                self._expansions += 1
                if self._expansions > MOST_EXPANSIONS or len(text) > longest:
                    raise Malformed
                body, end = _applied(macro, text, found.end())
                text, position = _joined([text[: found.start()], body, text[end:]]), found.start()
        return text


def _applied(macro: Macro, text: str, position: int) -> tuple[str, int]:
    """Return the macro's body with the arguments that follow `position`, and the position after them."""
    values = []
    if macro.arguments and text.startswith("*", position):
        position += 1
    if macro.default is not None:
        option = OPTION.match(text, position)
        values.append(option[1] if option else macro.default)
        position = option.end() if option else position
    while len(values) < macro.arguments:
        value, position = argument(text, position)
        values.append(value)
    if macro.body.count("#") * max(map(len, values), default=0) > MOST_GROWTH:
        raise Malformed
    parameters = {f"#{number}": value for number, value in enumerate(values, 1)}
    return _joined([parameters.get(piece, piece) for piece in re.split(r"(#\d)", macro.body)]), position


def _joined(pieces: list[str]) -> str:
    """Join pieces of LaTeX, so that a command at the end of one does not run into a letter of the next."""
    text = ""
    for piece in pieces:
        runs_on = piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+\Z", text[-40:])
        text += " " + piece if runs_on else piece
    return text
