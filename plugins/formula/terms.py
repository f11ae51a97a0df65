"""Groups the factors of a term. Where people group them in more than one way, it asks which way to take."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from . import functions
from .context import spaced
from .syntax import Syntax, first_token, is_a, is_condition, is_transposed, lone_token, unwrapped
from .tree import ANY_SQUARE, BadFormula, BadShape, Node, make

Row = list[Any]
"""What is left of a term: factors, and the signs between them. Each method takes what it uses from the front."""
DIVISIONS = ("/", "//", r"\div")


class Terms(ABC):
    def __init__(self, choose: Callable[[int], int], sizes: list[str], is_python: bool) -> None:
        self.choose = choose
        """It picks one of so many readings. The first is always the one that a calculator would take."""
        self.sizes = sizes
        """The sizes of the problem's arrays, and of those that the formula writes out."""
        self.is_python = is_python
        """The formula has an `@`, so its writer knows that `*` is entrywise."""

    @abstractmethod
    def atom(self, syntax: Any) -> Node: ...

    @abstractmethod
    def condition(self, syntax: Any) -> Node:
        """Read what follows the sign of an indicator, where `=` compares."""

    @abstractmethod
    def suffixed(self, node: Node, suffixes: list[Any], row: Row) -> Node:
        """Apply powers, subscripts and the like. A power may take more of the row into its exponent."""

    @abstractmethod
    def series(self, name: str, suffixes: list[Any], row: Row) -> Node:
        """Read a sum or a product over an index, whose body is the rest of the row."""

    def term(self, row: Row) -> Node:
        if is_a(row[0], "SIGN"):
            return make("negate", self.term(row)) if row.pop(0) == "-" else self.term(row)
        node = self.factor(row)
        while row:
            sign = row.pop(0).value if is_a(row[0], "TIMES") else ""
            if not sign and is_a(first_token(row[0]), "NUMBER") and len(row[0].children) == 1:
                _refuse_after_number(node, first_token(row[0]))
            may_be_mixed = not sign and is_a(row[0].children[0], "two_parts") and node.operation == "number"
            is_whole_divisor = _is_whole_divisor(node, row)
            right = self.factor(row)
            if may_be_mixed and _is_numeric_fraction(right) and self.choose(2):
                node = make("add", node, right)
            elif sign in DIVISIONS:
                node = make("divide", node, right if is_whole_divisor else self.extended(right, row))
                node = make("floor", node) if sign == "//" else node
            else:
                node = self.product(node, sign, right, following=row[0] if row else None)
        return node

    def extended(self, node: Node, row: Row) -> Node:
        """Take in any of the factors that follow with no sign between, as `1/2n` may take in the n."""
        whole = node
        while row and is_a(row[0], "factor") and self.choose(2):
            whole = make("times", whole, self.factor(row))
        if whole is not node and not whole.is_number:
            raise BadShape("Nobody means to divide by a product that is a vector or a matrix.")
        return whole

    def product(self, left: Node, sign: str, right: Node, following: Any) -> Node:
        is_array = not (left.is_number or left.shape == ANY_SQUARE)
        if is_array and sign in ("", "@") and functions.is_one(right) and (following != "/" or self.choose(2)):
            right = self.ones()
        if not is_array or right.is_number or right.shape == ANY_SQUARE:
            if sign == r"\odot" and left.shape != right.shape and "norm" in left.operations | right.operations:
                raise BadShape("The formula has an entrywise product of an array and a number.")
            return make("times", left, right)
        if left.shape == right.shape and self._is_entrywise(left, sign, right) or sign in (r"\odot", r"\circ"):
            return make("entrywise", left, right)
        if sign == "*" and self.is_python and left.is_matrix and right.is_vector and self.choose(2):
            return make("times", left, make("diag", right))  # NumPy broadcasts the vector along each row.
        if sign == r"\cdot" and left.is_vector and left.shape == right.shape:
            return functions.inner(left, right)
        is_outer = left.shape[1] == right.shape[0] == "1"
        if sign == "@" and not (is_outer and (following == "@" or self.choose(2))):
            return functions.numpy_product(left, right)
        return make("times", left, right)

    def _is_entrywise(self, left: Node, sign: str, right: Node) -> bool:
        """Say whether a product of two arrays of one shape is taken entry by entry."""
        if sign == "*":
            return self.is_python or bool(self.choose(2))
        is_likely = left.is_entrywise or right.is_entrywise
        return is_likely and (not sign or (sign == r"\cdot" and bool(self.choose(2))))

    def ones(self) -> Node:
        """Return a vector of ones whose length is not written. Only the lengths that fit will give a reading."""
        if not self.sizes:
            raise BadFormula(r"A vector of ones needs its length, as in ones(n) or \mathbf{1}_n.")
        return functions.apply("ones", [functions.size(self.sizes[self.choose(len(self.sizes))])])

    def factor(self, row: Row) -> Node:
        if is_a(row[0], "SIGN"):
            return make("negate", self.factor(row)) if row.pop(0) == "-" else self.factor(row)
        atom, *suffixes = row.pop(0).children
        if atom in ("1", "ones", "I") and not is_a(atom, "SYMBOL") and (node := self._indicator(suffixes, row)):
            return node
        if atom == "11" and self.sizes and is_transposed(suffixes):
            return make("times", self.ones(), self.suffixed(self.ones(), suffixes, row))
        if atom == "ones" or (atom == "1" and self.sizes and _is_vector_of_ones(suffixes, row)):
            if suffixes and is_a(suffixes[0], "subscript"):
                return self.suffixed(functions.apply("ones", [self.atom(suffixes[0].children[0])]), suffixes[1:], row)
            return self.suffixed(self.ones(), suffixes, row)
        if is_a(atom, "FUNCTION"):
            return self.function(atom.value, suffixes, row)
        if _may_be_function_of_power(atom, suffixes) and self.choose(2):
            return functions.apply(atom.children[0].value, [self.suffixed(self.atom(atom.children[2]), suffixes, row)])
        return self.suffixed(self.atom(atom), suffixes, row)

    def _indicator(self, suffixes: list[Any], row: Row) -> Node | None:
        """Read the rest of `1[x > 0]` or `1_{x > 0}`, if that is what follows."""
        if suffixes and is_a(suffixes[0], "subscript") and is_condition(suffixes[0].children[0]):
            condition = suffixes[0].children[0]
            if _may_be_argument(row, condition) and self.choose(2):
                row.pop(0)
            return self.suffixed(self.condition(condition), suffixes[1:], row)
        if not suffixes and row and is_a(row[0], "factor") and is_condition(row[0].children[0]):
            test, *after = row.pop(0).children
            return self.suffixed(self.condition(test), after, row)
        return None

    def function(self, name: str, suffixes: list[Any], row: Row) -> Node:
        """Read a function that is written as in `log n`, `log_2(n)` or `sin^2 x`."""
        if not row or is_a(row[0], "TIMES"):
            raise BadFormula(f"`{name}` is not a symbol of this problem. As a function, it needs an argument.")
        if name in ("sum", "prod", "max", "min") and suffixes:
            return self.series(name, suffixes, row)
        bases = [self.atom(each.children[0]) for each in suffixes if is_a(each, "subscript")]
        powers = [each for each in suffixes if not is_a(each, "subscript")]
        if bases and name != "log":
            raise BadFormula(f"The formula cannot be read: `{name}` cannot have a subscript.")
        if is_a(row[0].children[0], "group") and first_token(row[0]) in ("(", "[", "{"):
            group, *after = row.pop(0).children
            arguments = [self.atom(item) for item in group.children[1:-1]]
        else:
            arguments, after = [self.bare_argument(name, row)], []
        node = functions.apply(name, arguments + bases)
        if powers:
            node = self.suffixed(node, powers, [])
            if node.operation != "power" or node.arguments[1].operation == "negate":
                if name not in ("sin", "cos", "tan", "tanh") or _exponent(node) != "-1":
                    raise BadFormula(f"A negative power of `{name}` is ambiguous. Write 1/{name}(x) for a reciprocal.")
                node = functions.apply(f"arc{name}", arguments)
        return self.suffixed(node, after, row)

    def bare_argument(self, function: str, row: Row) -> Node:
        """Read an argument that has no brackets. `log 2n` is log(2n), but `log n d` and `log 1/x` are ambiguous."""
        node = self.factor(row)
        is_numeral = node.operation == "number"
        if is_numeral and function != "sqrt" and row and is_plain(row[0]) and not spaced(first_token(row[0])):
            node = make("times", node, self.factor(row))
        while row and is_a(row[0], "factor") and not is_a(first_token(row[0]), "FUNCTION") and self.choose(2):
            node = make("times", node, self.factor(row))
        if row and row[0] == "/" and (is_numeral or not spaced(row[0])):
            divisor = first_token(row[1])
            if not is_a(divisor, "FUNCTION") and divisor != node.name and self.choose(2):
                row.pop(0)
                node = make("divide", node, self.factor(row))
        return node

    def bare_exponent(self, base: Node, exponent: Node, row: Row) -> Node:
        """Read on after `^` and an exponent with no brackets: `x^2y` is clear, but `e^2x` and `n^1/2` are not."""
        is_negative = exponent.operation == "negate"
        is_exponential = base.operation in ("constant", "number") and base.name != "pi"
        is_numeral = (exponent.arguments[0] if is_negative else exponent).operation == "number"
        if row and is_plain(row[0]):
            is_tight = not spaced(first_token(row[0]))
            has_own_power = any(is_a(each, "power") for each in row[0].children) and not is_negative
            runs_on = is_tight and not has_own_power and (is_exponential or not is_numeral)
            if runs_on or (is_exponential and is_negative):
                exponent = self.extended(exponent, row)
        if row and row[0] == "/" and not spaced(row[0]) and is_plain(row[1]):
            is_fraction = is_numeral and is_a(first_token(row[1]), "NUMBER") and (is_negative or exponent.name == "1")
            if (is_fraction or (is_exponential and is_negative)) and self.choose(2):
                row.pop(0)
                exponent = make("divide", exponent, self.extended(self.factor(row), row))
        return exponent


def is_plain(syntax: Syntax) -> bool:
    """Say whether some syntax is a factor that starts with a symbol or a number."""
    return is_a(syntax, "factor") and is_a(syntax.children[0], "SYMBOL", "INDEX", "NUMBER", "CONSTANT")


def _is_whole_divisor(numerator: Node, row: Row) -> bool:
    """Say whether a space ends the divisor that starts the row, as in `p/(n - 1) x` and `1/2 log x`."""
    if len(row) < 2 or not (is_a(row[0], "factor") and is_a(row[1], "factor") and spaced(first_token(row[1]))):
        return False
    divisor = unwrapped(row[0])
    if is_a(divisor, "group"):
        return divisor.children[0] == "("
    is_fraction = numerator.operation == "number" and is_a(divisor, "NUMBER")
    return is_fraction and not is_plain(row[1]) and "sqrt" not in first_token(row[1])


def _is_vector_of_ones(suffixes: list[Any], row: Row) -> bool:
    """Say whether a plain 1 is a vector, as in `1^T a`, `1_n` and `1 1^T`."""
    if suffixes:
        return is_transposed(suffixes) or is_a(suffixes[0], "subscript")
    return bool(row) and is_a(row[0], "factor") and row[0].children[0] == "1" and is_transposed(row[0].children[1:])


def _may_be_function_of_power(atom: Any, suffixes: list[Any]) -> bool:
    r"""Say whether the brackets may be there for the power, as in `\log(\frac{a}{b})^2` and `\sum (y - Xw)^2`."""
    if not (is_a(atom, "call") and len(atom.children) == 4 and suffixes and is_a(suffixes[0], "power")):
        return False
    name, bracket, argument, _ = atom.children
    if name == "trace":  # Statisticians write tr(X'X)^{-1} for the trace of the inverse.
        caret, *exponent = suffixes[0].children
        is_count = len(exponent) == 1 and lone_token(exponent[0]) is not None
        return caret == "^" and not is_count and lone_token(argument) is None
    return (name == "log" and is_a(unwrapped(argument), "two_parts")) or (name == "sum" and spaced(bracket))


def _may_be_argument(row: Row, condition: Syntax) -> bool:
    """Say whether a row starts with the `(x)` of `1_{x > 0}(x)`."""
    symbol = lone_token(row[0]) if row and first_token(row[0]) == "(" else None
    return symbol is not None and is_a(symbol, "SYMBOL") and symbol in condition.scan_values(bool)


def _is_numeric_fraction(node: Node) -> bool:
    return node.operation == "divide" and all(part.operation == "number" for part in node.arguments)


def _exponent(node: Node) -> str:
    return f"-{node.arguments[1].arguments[0].name}" if node.operation == "power" else ""


def _refuse_after_number(left: Node, digits: str) -> None:
    """`1 1/2` and `1 000` are not products."""
    while left.operation in ("times", "add"):
        left = left.arguments[-1]
    if left.operation == "number":
        raise BadFormula(f"`{left.name} {digits}` is ambiguous: put a sign between the two numbers.")
