"""Reads what follows a value: powers, subscripts, square brackets and methods."""

from collections.abc import Mapping
from typing import Any

from . import functions
from .context import spaced
from .names import CALLED, FUNCTIONS
from .series import ONE, Series
from .syntax import TRANSPOSES, first_token, is_a, is_transposed, lone_token
from .terms import Row
from .tokens import unknown
from .tree import ANY_SQUARE, NUMBER, BadFormula, BadShape, Node, Shape, make, number

_NORMS = ("norm", "frobenius", "spectral")
_METHODS = FUNCTIONS | CALLED | {"T": "transpose", "t": "transpose", "I": "inverse"}
_METHODS |= {"max": "axis_max", "min": "axis_min", "pow": "entrywise_power", "sqrt": "entrywise_sqrt"}
_METHODS |= {"mm": "dot", "mv": "dot"}


class Suffixes(Series):
    shapes: Mapping[str, Shape]

    def apply(self, name: str, arguments: list[Node]) -> Node:
        """Apply a function. The 0 of `np.max(v, 0)` is an axis to NumPy, but is often meant as a value."""
        if name.startswith("axis_") and len(arguments) == 2 and not arguments[0].is_number:
            is_axis = arguments[1].name == "0" and arguments[0].is_vector and not self.choose(2)
            arguments = arguments[:1] if is_axis else arguments
        if name == "pow" and arguments[0].is_matrix and self.choose(2):
            name = "entrywise_power"
        return functions.apply(name.removeprefix("axis_"), arguments)

    def order(self, syntax: Any) -> Node | str:
        token = lone_token(syntax)
        return token.value if token and is_a(token, "LABEL") else self.atom(syntax)

    def suffixed(self, node: Node, suffixes: list[Any], row: Row) -> Node:
        suffixes = list(suffixes)
        is_reversed = len(suffixes) > 1 and is_a(suffixes[0], "power") and is_a(suffixes[1], "subscript")
        if is_reversed and self._takes_subscript_first(node, suffixes, row):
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
                node = self._selected(node, suffix.children[1:-1])
            elif is_a(suffix, "method"):
                node = self._method(node, suffix.children[0].value, suffix.children[2:-1])
            elif suffix == "!" and suffixes[:1] != ["!"]:
                node = make("factorial", node)
            elif suffix == "'" and not node.is_number:
                node = make("transpose", node)
            else:
                raise BadShape("The formula cannot be read: it has a double factorial, or a prime on a number.")
        if not node.is_number and row and self._selects(row[0]):
            group, *suffixes = row.pop(0).children
            return self.suffixed(self._selected(node, group.children[1:-1]), suffixes, row)
        return node

    def _takes_subscript_first(self, node: Node, suffixes: list[Any], row: Row) -> bool:
        """Say whether a superscript waits for the subscript after it, as in `||w||^2_2` but not in `A^{-1}_{ij}`."""
        if not node.is_matrix:
            return node.operation in _NORMS or node.is_vector
        if is_transposed(suffixes):
            return lone_token(suffixes[1]) is not None and not (row and _is_second_index(row[0]))
        _, exponent, *_ = suffixes[0].children
        return is_a(lone_token(exponent) or exponent, "NUMBER", "SYMBOL") and bool(self.choose(2))

    def _selects(self, syntax: Any) -> bool:
        """Say whether what follows an array picks entries, as in `(X @ w)[i]`, and is not a factor in brackets."""
        if not is_a(syntax, "factor") or first_token(syntax) != "[" or spaced(first_token(syntax)):
            return False
        tokens = [each for each in syntax.children[0].scan_values(bool) if not is_a(each, "SIGN")][1:-1]
        are_counts = all(each in self.indices or each.isdigit() or each in self.sizes for each in tokens)
        is_lone_symbol = len(tokens) == 1 and self.shapes.get(tokens[0]) == NUMBER
        return (are_counts and len(tokens) == 1) or ((are_counts or is_lone_symbol) and bool(self.choose(2)))

    def _selected(self, node: Node, items: list[Any]) -> Node:
        """Pick entries as Python does: from 0, or back from the end."""
        for place in map(self.atom, items):
            start = make("add", functions.length(node), ONE) if place.operation == "negate" else ONE
            node = make("entry", node, make("add", place, start))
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
        if caret == "**" and base.is_matrix and exponent.operation != "negate" and self.choose(2):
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
            return functions.norm(node.arguments[0], self.order(atom))
        if lone_token(atom) == "+":
            return make("relu", node)
        if node.shape == ANY_SQUARE and node.operation == "eye":
            return functions.apply("eye", [self.atom(atom)])
        if node.is_number:
            raise unknown(f"{node.name or '(...)'}_{lone_token(atom) or '...'}", set(self.shapes))
        if first_token(atom) == "{" and lone_token(atom) and first_token(atom.children[1]) == "(":
            raise BadFormula("The formula has a subscript in round brackets. For an order statistic, use max or min.")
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
            return functions.norm(node, self.order(items[0]))
        return self.apply(function, [node, *map(self.atom, items)])


def _is_second_index(syntax: Any) -> bool:
    return is_a(syntax, "factor") and is_a(syntax.children[0], "INDEX", "NUMBER") and not spaced(syntax.children[0])


def _negated(group: Any) -> Any:
    """Return the T of `{-T}`, or None for a group of any other form."""
    match list(group.scan_values(bool)):
        case [_, "-", token, _]:
            return token
    return None
