"""Builds the tree for one reading of a formula's syntax."""

from collections.abc import Callable, Mapping
from typing import Any

from . import functions
from .names import FUNCTIONS
from .syntax import first_token, is_a, lone_token
from .terms import Row, Terms
from .tokens import unknown
from .tree import ANY_SQUARE, BadFormula, BadShape, Node, Shape, make, number

_TRANSPOSES = ("T", "t", r"\top", r"\intercal")
_ENCLOSING = {"|": "abs", "⌊": "floor", "⌈": "ceil", "<": "inner"}
_NORMS = ("norm", "frobenius", "spectral")
ONE = number(1)


class Builder(Terms):
    def __init__(self, shapes: Mapping[str, Shape], choose: Callable[[int], int]) -> None:
        super().__init__(choose)
        self.shapes = shapes
        self.indices: list[str] = []
        """The indices of the sums that enclose the place being read."""

    def atom(self, syntax: Any) -> Node:
        if not hasattr(syntax, "children"):
            return self._word(syntax.type, syntax.value)
        match syntax.data, syntax.children:
            case "sum", [first, *rest]:
                node = self.term(list(first.children))
                for sign, term in zip(rest[::2], rest[1::2]):
                    node = make("add" if sign == "+" else "subtract", node, self.term(list(term.children)))
                return node
            case "group", [bracket, *items, _]:
                return self._group(bracket.value, [self.atom(item) for item in items])
            case "call", [name, _, *items, _]:
                return self._call(name.value, items)
            case ("two_parts", [command, top, bottom]) | ("between", [top, command, bottom]):
                is_fraction = command.endswith(("frac", "over"))
                return make("divide" if is_fraction else "binomial", self.atom(top), self.atom(bottom))
            case "root", [_, inside]:
                return functions.apply("sqrt", [self.atom(inside)])
            case "root", [_, _, degree, _, inside]:
                return make("root", self.atom(inside), self.atom(degree))
        raise BadFormula("The formula cannot be read: it has `=` or `for` outside a sum.")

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
        if kind == "CONSTANT" and any(shape != ("1", "1") for shape in self.shapes.values()):
            return Node("eye", shape=ANY_SQUARE)
        if kind == "FUNCTION":
            raise BadFormula(f"The formula cannot be read: put the argument of `{word}` in brackets.")
        raise unknown(word, set(self.shapes))

    def _group(self, bracket: str, items: list[Node]) -> Node:
        if bracket == "<":
            return functions.apply("inner", items)
        if len(items) > 1:
            raise BadFormula("The formula cannot be read: it has a list in brackets, and no function to take it.")
        [inside] = items
        if bracket == "‖":
            return functions.norm(inside, ("F", "op")[self.choose(2)] if inside.is_matrix else number(2))
        if bracket == "|" and inside.is_matrix:
            return make("det", inside)
        if bracket == "|" and inside.is_vector and self.choose(2):
            return functions.norm(inside, number(2))
        return make(_ENCLOSING[bracket], inside) if bracket in _ENCLOSING else inside

    def _call(self, name: str, items: list[Any]) -> Node:
        if len(items) == 1 and (listed := _listed(items[0])):
            items = listed
        if name in ("sum", "prod") and is_a(items[0], "loop"):
            body, index, numbers = items[0].children
            return self._over(name, index.value, *self._range(numbers), lambda: self.atom(body))
        if name in ("sum", "prod") and len(items) == 2 and len(limits := _listed(items[1])) == 3:
            index = first_token(limits[0]).value
            return self._over(name, index, self.atom(limits[1]), self.atom(limits[2]), lambda: self.atom(items[0]))
        if name == "norm" and len(items) == 2:
            return functions.norm(self.atom(items[0]), self._order(items[1]))
        return functions.apply(name, [self.atom(item) for item in items])

    def _range(self, call: Any) -> tuple[Node, Node]:
        """Return the first and the last number of a Python range."""
        name, _, *items, _ = call.children
        if name != "range" or len(items) > 2:
            raise BadFormula("A sum can only run over range(n) or range(a, b).")
        first = self.atom(items[0]) if len(items) == 2 else number(0)
        return first, make("subtract", self.atom(items[-1]), ONE)

    def _order(self, syntax: Any) -> Node | str:
        token = lone_token(syntax)
        return token.value if token and is_a(token, "LABEL") else self.atom(syntax)

    def series(self, operation: str, suffixes: list[Any], row: Row) -> Node:
        below = next((each.children[0] for each in suffixes if is_a(each, "subscript")), None)
        above = next((each.children[-1] for each in suffixes if is_a(each, "power")), None)
        below = below.children[1] if below is not None and is_a(below, "group") else below
        first = ONE
        if below is not None and is_a(below, "start_at"):
            below, start = below.children
            first = self.atom(start)
        index = None if below is None else lone_token(below)
        if index is None:
            raise BadFormula(r"Write the limits of a sum or a product as in \sum_{i=1}^{n}.")
        last = None if above is None else self.atom(above)
        return self._over(operation, index.value, first, last, lambda: self.term(row))

    def _over(self, operation: str, index: str, first: Node, last: Node | None, read: Callable[[], Node]) -> Node:
        """Build an operation over an index, such as a sum.

        Without a last value, the index runs over the entries that it selects.
        """
        self.indices.append(index)
        body = read()
        self.indices.pop()
        if last is None:
            entries = [node for node in body.walk() if node.operation == "entry" and node.arguments[1].name == index]
            if not entries:
                raise BadFormula(rf"The sum or product over {index} needs its limits, as in \sum_{{{index}=1}}^{{n}}.")
            last = functions.length(entries[0].arguments[0])
        if last.operation == "constant" and last.name == "inf":
            raise BadFormula("An infinite sum or product cannot be checked. Give its closed form.")
        return make(operation, first, last, body, name=index)

    def suffixed(self, node: Node, suffixes: list[Any], row: Row) -> Node:
        suffixes = list(suffixes)
        is_reversed = len(suffixes) > 1 and is_a(suffixes[0], "power") and is_a(suffixes[1], "subscript")
        if is_reversed and (node.operation in _NORMS or not node.is_number):  # as in ||w||^2_2
            suffixes[:2] = suffixes[1], suffixes[0]
        while suffixes:
            suffix = suffixes.pop(0)
            if is_a(suffix, "power"):
                node = self._power(node, suffix, suffixes, row)
            elif is_a(suffix, "subscript"):
                node = self._subscript(node, suffix.children[0])
            elif is_a(suffix, "select"):
                for item in suffix.children[1:-1]:
                    node = make("entry", node, make("add", self.atom(item), ONE))
            elif is_a(suffix, "method"):
                node = self._method(node, suffix.children[0].value, suffix.children[2:-1])
            elif suffix == "!" and suffixes[:1] != ["!"]:
                node = make("factorial", node)
            elif suffix == "'" and not node.is_number:
                node = make("transpose", node)
            else:
                raise BadShape("The formula cannot be read: it has a double factorial, or a prime on a number.")
        return node

    def _power(self, base: Node, power: Any, suffixes: list[Any], row: Row) -> Node:
        caret, *signs, atom = power.children
        token = lone_token(atom)
        if token and not signs and token.value in ("+", r"\dagger"):
            return make("pinv", base)
        if base.is_matrix and is_a(atom, "group") and (negated := _negated(atom)) in _TRANSPOSES:
            token, signs = (negated, ["-"]) if negated not in self.shapes else (token, signs)
        if self._is_transpose(base, token.value if token else ""):
            return make("transpose", functions.power(base, make("negate", ONE)) if "-" in signs else base)
        exponent = self.atom(atom)
        is_bare = not is_a(atom, "group", "two_parts")
        # What follows a bare exponent belongs to it, as in 2**3**n. That of a matrix can only be meant for the matrix.
        runs_on = not base.is_matrix and suffixes and (is_bare or caret == "**" or is_a(suffixes[0], "power"))
        if runs_on and (suffixes[0] != "!" or self.choose(2)):
            exponent = self.suffixed(exponent, suffixes, [])
            suffixes.clear()
        if signs.count("-") % 2:
            exponent = make("negate", exponent)
        if caret == "^" and is_bare and base.is_number:
            exponent = self.bare_exponent(base, exponent, row)
        if caret == "**" and base.is_matrix and "-" not in signs and self.choose(2):
            return make("entrywise_power", base, exponent)
        return functions.power(base, exponent)

    def _is_transpose(self, base: Node, word: str) -> bool:
        """Say whether a superscript means the transpose.

        Where T is also a symbol, only a square matrix leaves any doubt.
        """
        if word not in _TRANSPOSES:
            return False
        if word not in self.shapes and word not in self.indices:
            return word != "t" or not base.is_number
        if base.is_number or word == "t":
            return False
        return base.shape[0] != base.shape[1] or not self.choose(2)

    def _subscript(self, node: Node, atom: Any) -> Node:
        if node.operation in _NORMS:
            return functions.norm(node.arguments[0], self._order(atom))
        if lone_token(atom) == "+":
            return make("relu", node)
        if node.shape == ANY_SQUARE and node.operation == "eye":
            return functions.apply("eye", [self.atom(atom)])
        if node.is_number:
            raise unknown(f"{node.name or '(...)'}_{lone_token(atom) or '...'}", set(self.shapes))
        places = [self.atom(item) for item in atom.children[1:-1]] if is_a(atom, "group") else [self.atom(atom)]
        if node.is_matrix and len(places) == 1 and places[0].operation == "times":  # as in X_{ij}
            places = list(places[0].arguments)
        elif node.is_matrix and len(places) == 1 and places[0].name.isdigit() and len(places[0].name) == 2:
            places = [number(digit) for digit in places[0].name]
        for place in places:
            node = make("entry", node, place)
        return node

    def _method(self, node: Node, name: str, items: list[Any]) -> Node:
        function = {"T": "transpose", "t": "transpose", "I": "inverse"}.get(name) or FUNCTIONS.get(name)
        if not function:
            raise BadFormula(f"The formula cannot be read: `.{name}` has no meaning in it.")
        if function == "norm" and items:
            return functions.norm(node, self._order(items[0]))
        return functions.apply(function, [node, *map(self.atom, items)])


def _negated(group: Any) -> Any:
    """Return the T of `{-T}`, or None for a group of any other form."""
    match list(group.scan_values(bool)):
        case [_, "-", token, _]:
            return token
    return None


def _listed(syntax: Any) -> list[Any]:
    """Return the items of a list in brackets, as in `max([a, b])`, or nothing for any other syntax."""
    while is_a(syntax, "sum", "term", "factor") and len(syntax.children) == 1:
        syntax = syntax.children[0]
    if not is_a(syntax, "group") or syntax.children[0] not in ("(", "[", "{"):
        return []
    items = syntax.children[1:-1]
    return items if len(items) > 1 or is_a(items[0], "loop") else []
