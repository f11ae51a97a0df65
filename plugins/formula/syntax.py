"""The grammar of a formula. It leaves the factors of a term in a row, because their grouping may be ambiguous."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from .tree import BadFormula

Syntax = Tree[Token]

GRAMMAR = """
sum: term (SIGN term)*
term: SIGN* factor (TIMES SIGN* factor | factor)*
factor: _atom (power | subscript | method | select | MARK)*
power: POWER SIGN* _atom
subscript: _UNDER _atom
method: METHOD (CALL _items? CLOSE)?
select: SELECT _items CLOSE

_atom: NUMBER | SYMBOL | INDEX | CONSTANT | LABEL | FUNCTION | call | group | two_parts | root
call: FUNCTION CALL _items CLOSE
group: OPEN _items CLOSE
two_parts: TWO_PARTS _atom _atom
root: ROOT (DEGREE sum CLOSE)? _atom

_items: _item (_COMMA _item)*
_item: sum | between | start_at | loop
between: sum BETWEEN sum
start_at: sum _EQUALS sum
loop: sum _FOR (INDEX | SYMBOL) _IN call
whole: sum | between

%declare NUMBER SYMBOL INDEX CONSTANT LABEL FUNCTION METHOD SIGN TIMES POWER MARK OPEN CLOSE CALL SELECT DEGREE
%declare TWO_PARTS BETWEEN ROOT _UNDER _COMMA _EQUALS _FOR _IN
"""


class _TokenLexer(Lexer):
    """Hands Lark the tokens that were made already."""

    def __init__(self, settings: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        return iter(tokens)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer=_TokenLexer, start="whole")


def parse(tokens: list[Token]) -> Syntax:
    try:
        whole: Any = _parser().parse(tokens)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            place = f"something is missing after `{tokens[-1]}`" if tokens else "it is empty"
        else:
            position = next(n for n, token in enumerate(tokens) if token is error.token)
            place = f"`{error.token}` cannot " + (f"follow `{tokens[position - 1]}`" if position else "come first")
        advice = " Give one formula, with a point for decimals." if error.token.type == "_COMMA" else ""
        raise BadFormula(f"The formula cannot be read: {place}.{advice}") from None
    return whole.children[0]


def first_token(syntax: Any) -> Token:
    while not isinstance(syntax, Token):
        syntax = syntax.children[0]
    return syntax


def lone_token(syntax: Any) -> Token | None:
    """Return the one token that some syntax holds, inside any brackets, or None if it holds more."""
    while not isinstance(syntax, Token):
        is_bracket = syntax.data == "group" and syntax.children[0] in ("{", "(")
        children = syntax.children[1:-1] if is_bracket else syntax.children
        if len(children) != 1 or syntax.data == "root":
            return None
        syntax = children[0]
    return syntax


def is_a(syntax: Any, *kinds: str) -> bool:
    """Say whether some syntax is a token of one of these types, or was matched by one of these rules."""
    return (syntax.type if isinstance(syntax, Token) else syntax.data) in kinds
