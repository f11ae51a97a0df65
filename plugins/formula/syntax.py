"""The grammar of a formula. It leaves the factors of a term in a row, because their grouping may be ambiguous."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from .tree import BadFormula

Syntax = Tree[Token]
_BRACKETS = ("{", "(", "[")
TRANSPOSES = ("T", "t", r"\top", r"\intercal")
COMPARISON = "The formula is a comparison. Give one side alone, or put it in brackets to mean 1 or 0."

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
_item: choice | between | start_at | loop
?choice: either (_IF either (_ELSE choice)?)?
?either: both (_OR both)*
?both: comparison (_AND comparison)*
?comparison: sum (RELATION sum)*
between: sum BETWEEN sum
start_at: sum _EQUALS sum
loop: choice _FOR (INDEX | SYMBOL) _IN call
whole: choice | between

%declare NUMBER SYMBOL INDEX CONSTANT LABEL FUNCTION METHOD SIGN TIMES POWER MARK OPEN CLOSE CALL SELECT DEGREE
%declare TWO_PARTS BETWEEN ROOT _UNDER _COMMA _EQUALS _FOR _IN RELATION _IF _ELSE _AND _OR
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
    if is_condition(whole.children[0], brackets=("{",)):
        raise BadFormula(COMPARISON)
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


def unwrapped(syntax: Any) -> Any:
    """Return the one atom that some syntax is made of, or else the syntax itself."""
    while is_a(syntax, "sum", "term", "factor") and len(syntax.children) == 1:
        syntax = syntax.children[0]
    return syntax


def is_condition(syntax: Any, brackets: tuple[str, ...] = _BRACKETS) -> bool:
    """Say whether some syntax is a condition, inside any of those brackets."""
    return is_a(inside(syntax, brackets), "comparison", "both", "either", "start_at")


def inside(syntax: Any, brackets: tuple[str, ...] = _BRACKETS) -> Any:
    """Return what some syntax holds, inside any of those brackets."""
    while is_a(syntax := unwrapped(syntax), "group") and len(syntax.children) == 3 and syntax.children[0] in brackets:
        syntax = syntax.children[1]
    return syntax


def is_list(syntax: Any) -> bool:
    """Say whether some syntax is several items in brackets."""
    return is_a(syntax, "group") and syntax.children[0] in _BRACKETS and len(syntax.children) > 3


def is_transposed(suffixes: list[Any]) -> bool:
    if suffixes and is_a(suffixes[0], "power", "method"):
        return lone_token(suffixes[0].children[-1]) in TRANSPOSES
    return suffixes[:1] == ["'"]


def is_a(syntax: Any, *kinds: str) -> bool:
    """Say whether some syntax is a token of one of these types, or was matched by one of these rules."""
    return (syntax.type if isinstance(syntax, Token) else syntax.data) in kinds
