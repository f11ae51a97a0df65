"""Builds the tree for one reading of a formula's syntax."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from itertools import pairwise
from typing import Any

from . import functions
from .series import OPERATIONS
from .suffixes import Suffixes
from .syntax import first_token, inside, is_a, is_condition, is_list, unwrapped
from .tokens import unknown
from .tree import ANY_SQUARE, RELATIONS, BadFormula, Node, Shape, make, number

_ENCLOSING = {"|": "abs", "⌊": "floor", "⌈": "ceil", "<": "inner"}
_RELATION_OF = {sign: name for name, sign in RELATIONS.items()}


class Builder(Suffixes):
    def __init__(
        self,
        shapes: Mapping[str, Shape],
        choose: Callable[[int], int],
        sizes: list[str],
        is_python: bool,
        lists_are_rows: bool,
    ) -> None:
        super().__init__(choose, sizes, is_python)
        self.shapes = shapes
        self.lists_are_rows = lists_are_rows

    def atom(self, syntax: Any) -> Node:
        if not hasattr(syntax, "children"):
            return self._word(syntax.type, syntax.value)
        match syntax.data, syntax.children:
            case "sum", [first, *rest]:
                node = self.term(list(first.children))
                for sign, term in zip(rest[::2], rest[1::2]):
                    node = make("add" if sign == "+" else "subtract", node, self.term(list(term.children)))
                return node
            case "group", _ if is_list(syntax):
                return self._list(syntax)
            case "group", ["[", item, _] if is_list(unwrapped(item)):  # as in [[a, b]]
                return functions.transposed(functions.column(self.atom(item)))
            case "group", [bracket, *items, _]:
                return self._group(bracket.value, [self.atom(item) for item in items])
            case "call", [name, _, *items, _]:
                return self._call(name.value, items)
            case ("two_parts", [command, top, bottom]) | ("between", [top, command, bottom]):
                is_fraction = command.endswith(("frac", "over"))
                return make("divide" if is_fraction else "binomial", self.atom(top), self.atom(bottom))
            case "root", [_, radicand]:
                return functions.apply("sqrt", [self.atom(radicand)])
            case "root", [_, _, degree, _, radicand]:
                return make("root", self.atom(radicand), self.atom(degree))
            case "choice", [value, condition, *otherwise]:
                return make("where", *map(self.atom, (condition, value, *otherwise)))
            case "comparison", parts:
                sides = pairwise(map(self.atom, parts[::2]))
                tests = [make(_RELATION_OF[sign], *pair) for sign, pair in zip(parts[1::2], sides)]
                return reduce(partial(make, "and"), tests)
            case "both" | "either", parts:
                return reduce(partial(make, "and" if syntax.data == "both" else "or"), map(self.atom, parts))
        raise BadFormula("The formula cannot be read: it has `=` or `for` outside a sum.")

    def condition(self, syntax: Any) -> Node:
        test = inside(syntax)
        return make("equal", *map(self.atom, test.children)) if is_a(test, "start_at") else self.atom(test)

    def _word(self, kind: str, word: str) -> Node:
        if kind == "NUMBER":
            if len(word.lower().partition("e")[2]) > 5:
                raise BadFormula(f"The number {word[:30]} is too large or too small to work with.")
            return number(word)
        if word in self.indices:
            return Node("index", name=word)
        if kind == "SYMBOL":
            return Node("symbol", shape=self.shapes[word], name=word)
        if kind == "CONSTANT" and word != "I":
            return Node("constant", name=word)
        if kind == "CONSTANT" and self.sizes:
            return Node("eye", shape=ANY_SQUARE)
        if kind == "FUNCTION":
            raise BadFormula(f"The formula cannot be read: put the argument of `{word}` in brackets.")
        raise unknown(word, set(self.shapes))

    def _list(self, syntax: Any) -> Node:
        """Read a vector or a matrix that is written out."""
        if _has_decimal_comma(syntax):
            raise BadFormula("Write decimals with a point, and a vector in square brackets.")
        entries = [self.atom(item) for item in syntax.children[1:-1]]
        if self.lists_are_rows:
            entries = [functions.column(entry) for entry in entries]
        node = make("stack", *entries)
        return make("transpose", node) if self.lists_are_rows and node.is_vector else node

    def _group(self, bracket: str, items: list[Node]) -> Node:
        if bracket == "<":  # Some books write a vector in angle brackets.
            is_vector = len(items) > 1 and items[0].is_number and items[1].is_number
            return (
                make("stack", *items)
                if is_vector and (len(items) > 2 or self.choose(2))
                else functions.apply("inner", items)
            )
        if len(items) > 1:
            raise BadFormula("The formula has a list in brackets, and no function to take it.")
        [held] = items
        if bracket == "‖":
            return functions.norm(held, ("F", "op")[self.choose(2)] if held.is_matrix else number(2))
        if bracket == "|" and held.is_matrix:
            return make("det", held)
        if bracket == "|" and held.is_vector and self.choose(2):
            return functions.norm(held, number(2))
        return make(_ENCLOSING[bracket], held) if bracket in _ENCLOSING else held

    def _call(self, name: str, items: list[Any]) -> Node:
        over = name.removeprefix("axis_")
        if over in OPERATIONS and is_a(loop := inside(items[0]), "loop"):
            return self.loop(over, loop)
        if name in ("sum", "prod") and len(items) == 2 and len(limits := _listed(items[1])) == 3:
            index = first_token(limits[0]).value
            return self.over(name, index, self.atom(limits[1]), self.atom(limits[2]), lambda: self.atom(items[0]))
        if over in ("max", "min") and len(items) == 1 and (listed := _listed(items[0])):
            name, items = over, listed
        if name in ("ones", "int") and len(items) == 1 and is_condition(items[0]):
            return self.condition(items[0])
        if name == "norm" and len(items) == 2:
            return functions.norm(self.atom(items[0]), self.order(items[1]))
        return self.apply(name, [self.atom(item) for item in items])


def _has_decimal_comma(group: Any) -> bool:
    """Say whether a list may be one number, as in `(0,5 x)`."""
    pairs = pairwise(group.scan_values(bool))
    return group.children[0] != "[" and any(
        a.isdigit() and b.isdigit() and b.start_pos == a.end_pos + 1 for a, b in pairs
    )


def _listed(syntax: Any) -> list[Any]:
    """Return the items of a list in brackets, as in `max([a, b])`, or nothing for any other syntax."""
    return syntax.children[1:-1] if is_list(syntax := unwrapped(syntax)) else []
