"""Builds the tree for one reading of a formula's syntax."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from itertools import pairwise
from typing import Any

from . import functions
from .context import spaced
from .names import CALLED, FUNCTIONS
from .series import ONE, OPERATIONS, Series
from .syntax import first_token, inside, is_a, is_condition, lone_token, unwrapped
from .terms import TRANSPOSES, Row
from .tokens import unknown
from .tree import ANY_SQUARE, RELATIONS, BadFormula, BadShape, Node, Shape, make, number

_ENCLOSING = {"|": "abs", "⌊": "floor", "⌈": "ceil", "<": "inner"}
_NORMS = ("norm", "frobenius", "spectral")
_RELATION_OF = {sign: name for name, sign in RELATIONS.items()}
_METHODS = FUNCTIONS | CALLED | {"T": "transpose", "t": "transpose", "I": "inverse"}
_METHODS |= {"max": "axis_max", "min": "axis_min"}


class Builder(Series):
    def __init__(
        self, shapes: Mapping[str, Shape], choose: Callable[[int], int], sizes: list[str], is_python: bool
    ) -> None:
        super().__init__(choose, sizes, is_python)
        self.shapes = shapes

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

    def _group(self, bracket: str, items: list[Node]) -> Node:
        if bracket == "<":
            return functions.apply("inner", items)
        if len(items) > 1 and bracket == "[":
            return make("stack", *items)
        if len(items) > 1:
            advice = "Write decimals with a point, and a vector in square brackets."
            raise BadFormula(f"The formula has a list in brackets, and no function to take it. {advice}")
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
            return functions.norm(self.atom(items[0]), self._order(items[1]))
        return self._apply(name, [self.atom(item) for item in items])

    def _apply(self, name: str, arguments: list[Node]) -> Node:
        """Apply a function. The 0 of `np.max(v, 0)` is an axis to NumPy, but is often meant as a value."""
        if name.startswith("axis_") and len(arguments) == 2 and not arguments[0].is_number:
            is_axis = arguments[1].name == "0" and arguments[0].is_vector and not self.choose(2)
            arguments = arguments[:1] if is_axis else arguments
        return functions.apply(name.removeprefix("axis_"), arguments)

    def _order(self, syntax: Any) -> Node | str:
        token = lone_token(syntax)
        return token.value if token and is_a(token, "LABEL") else self.atom(syntax)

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
                is_row = node.is_matrix and is_a(suffix.children[0], "INDEX")
                node = self._subscript(node, suffix.children[0])
                if is_row and not suffixes and row and _is_second_index(row[0]):  # as in A_ij
                    index, *suffixes = row.pop(0).children
                    node = self._subscript(node, index)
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
            return make("relu" if token.value == "+" and self._is_positive_part(base) else "pinv", base)
        if base.is_matrix and is_a(atom, "group") and (negated := _negated(atom)) in TRANSPOSES:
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

    def _is_positive_part(self, base: Node) -> bool:
        """Say whether `^+` means the positive part, as it does after a difference, or the pseudoinverse."""
        is_difference = base.operation in ("add", "subtract", "negate") and base.operations & {"subtract", "negate"}
        return not base.is_matrix and bool(is_difference or self.choose(2))

    def _is_transpose(self, base: Node, word: str) -> bool:
        """Say whether a superscript means the transpose.

        Where T is also a symbol, only a square matrix leaves any doubt.
        """
        if word not in TRANSPOSES:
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
        function = _METHODS.get(name)
        if not function:
            raise BadFormula(f"The formula cannot be read: `.{name}` has no meaning in it.")
        if function == "norm" and items:
            return functions.norm(node, self._order(items[0]))
        return self._apply(function, [node, *map(self.atom, items)])


def _is_second_index(syntax: Any) -> bool:
    return is_a(syntax, "factor") and is_a(syntax.children[0], "INDEX", "NUMBER") and not spaced(syntax.children[0])


def _negated(group: Any) -> Any:
    """Return the T of `{-T}`, or None for a group of any other form."""
    match list(group.scan_values(bool)):
        case [_, "-", token, _]:
            return token
    return None


def _listed(syntax: Any) -> list[Any]:
    """Return the items of a list in brackets, as in `max([a, b])`, or nothing for any other syntax."""
    if not is_a(syntax := unwrapped(syntax), "group") or syntax.children[0] not in ("(", "[", "{"):
        return []
    items = syntax.children[1:-1]
    return items if len(items) > 1 else []
