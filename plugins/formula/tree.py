"""A formula as a tree of operations, each of which knows the shape of its result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Shape = tuple[str, str]
"""The names of the numbers of rows and of columns. A vector is a column."""
NUMBER: Shape = ("1", "1")
ANY_SQUARE: Shape = ("?", "?")
"""The shape of a multiple of `I` whose size is not written. Its value is the multiple alone."""
DEPTH_LIMIT = 100

ENTRYWISE = (
    *("sqrt", "exp", "log", "abs", "sign", "floor", "ceil", "factorial", "Gamma", "erf", "Phi", "sigmoid", "relu"),
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arctanh"),
)
"""The functions of one number. They apply to each entry of a vector."""
RELATIONS = {"less": "<", "at_most": "<=", "greater": ">", "at_least": ">=", "equal": "==", "unequal": "!="}
"""The comparisons, with their signs. Each gives 1 where it holds, and 0 elsewhere."""
CONDITIONS = (*RELATIONS, "and", "or")
SERIES = frozenset({"sum", "prod", "max_over", "min_over"})
"""The operations over an index. Their arguments are its first value, its last value, and the term."""


class BadFormula(Exception):
    """Text that cannot be taken as a formula. The message is for whoever wrote it."""


class BadShape(BadFormula):
    """An operation was given something that it does not apply to."""


@dataclass(frozen=True, eq=False)
class Node:
    operation: str
    arguments: tuple[Node, ...] = ()
    shape: Shape = NUMBER
    name: str = ""
    """The digits of a number, the name of a symbol or constant, or the index of a sum."""
    compute: Callable[[int], Any] | None = None
    """For a constant that the judge has fitted, this gives its value to a number of bits."""

    @cached_property
    def depth(self) -> int:
        return 1 + max((argument.depth for argument in self.arguments), default=0)

    @cached_property
    def operations(self) -> frozenset[str]:
        return frozenset(node.operation for node in self.walk())

    @property
    def is_number(self) -> bool:
        return self.shape == NUMBER

    @property
    def is_vector(self) -> bool:
        return self.shape.count("1") == 1

    @property
    def is_matrix(self) -> bool:
        return "1" not in self.shape

    @property
    def is_entrywise(self) -> bool:
        """Whether it is a vector whose writer has worked on each entry, as in `sign(w)` or `1 - p`."""
        if not self.is_vector:
            return False
        if self.operation in ("negate", "times"):
            return all(each.is_number or each.is_entrywise for each in self.arguments)
        if self.operation in ("add", "subtract"):
            return any(each.is_number or each.operation == "ones" or each.is_entrywise for each in self.arguments)
        return self.operation in (*ENTRYWISE, *CONDITIONS, "min", "max", "power", "entrywise", "where")

    def walk(self) -> Iterator[Node]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()


def number(digits: int | str) -> Node:
    return Node("number", name=str(digits))


def make(operation: str, *arguments: Node, name: str = "") -> Node:
    """Apply an operation. Raises `BadShape` if the arguments do not fit it."""
    shape = _shape(operation, arguments)
    if shape is None:
        raise BadShape(_misfit(operation, arguments))
    node = Node(operation, arguments, shape, name)
    if node.depth > DEPTH_LIMIT:
        raise BadFormula(f"The formula is more than {DEPTH_LIMIT} operations deep.")
    return node


def describe(shape: Shape) -> str:
    rows, columns = shape
    if shape == NUMBER:
        return "a number"
    if shape == ANY_SQUARE:
        return "a multiple of I"
    if "1" in shape:
        return f"a vector of length {rows}" if columns == "1" else f"a row of length {columns}"
    return f"a matrix of size {rows}×{columns}"


def _shape(operation: str, arguments: tuple[Node, ...]) -> Shape | None:
    """Return the shape of an operation's result, or None if the arguments do not fit it."""
    first, last = arguments[0], arguments[-1]
    rows, columns = first.shape
    is_square = rows == columns
    is_sized = first.shape != ANY_SQUARE
    match operation:
        case "negate":
            return first.shape
        case "transpose":
            return columns, rows
        case "pinv":
            return columns, rows
        case "add" | "subtract":
            return _sum_shape(first, last)
        case "times":
            return _product_shape(first, last)
        case "entrywise":
            return first.shape if first.shape == last.shape and is_sized else None
        case "divide":
            return first.shape if last.is_number else _entrywise_shape(arguments)
        case "power" if first.is_matrix:
            return first.shape if is_square and last.is_number else None
        case "entrywise_power":
            return first.shape if last.is_number and is_sized else None
        case "inverse":
            return first.shape if is_square else None
        case "trace" | "det" | "lam_max" | "lam_min":
            return NUMBER if is_square and is_sized else None
        case "rank" | "total" | "largest" | "smallest" | "frobenius" | "spectral":
            return NUMBER if is_sized else None
        case "norm":
            return NUMBER if not first.is_matrix and last.is_number else None
        case "diag" if first.is_vector:
            length = rows if columns == "1" else columns
            return length, length
        case "diag":
            return (rows, "1") if is_square and is_sized else None
        case "entry" if not first.is_number and is_sized and last.is_number:
            return (columns, "1") if first.is_matrix else NUMBER
        case "entry":
            return None
        case _ if operation in SERIES:
            fits = first.is_number and arguments[1].is_number and (operation == "sum" or last.is_number)
            return last.shape if fits else None
        case "stack" if all(argument.is_number for argument in arguments):
            return str(len(arguments)), "1"
        case "stack":
            are_rows = all(argument.operation == "stack" and argument.shape == (rows, "1") for argument in arguments)
            return (str(len(arguments)), rows) if are_rows else None
        case "where" if first.is_number:  # A case of 0 takes the shape of the other.
            shapes = {each.shape for each in arguments[1:] if (each.operation, each.name) != ("number", "0")}
            return shapes.pop() if len(shapes) == 1 else _sum_shape(arguments[1], last)
    return _entrywise_shape(arguments)


def _entrywise_shape(arguments: tuple[Node, ...]) -> Shape | None:
    """Return the shape of a function that acts on each entry.

    Numbers go with vectors of one shape. A function of a matrix could mean two things, so it has no shape.
    """
    shapes = {argument.shape for argument in arguments} - {NUMBER}
    if len(shapes) > 1 or any(argument.is_matrix for argument in arguments):
        return None
    return shapes.pop() if shapes else NUMBER


def _sum_shape(left: Node, right: Node) -> Shape | None:
    for one, other in (left, right), (right, left):
        if one.shape == other.shape or (other.shape == ANY_SQUARE and one.is_matrix and len({*one.shape}) == 1):
            return one.shape
    return _entrywise_shape((left, right))


def _product_shape(left: Node, right: Node) -> Shape | None:
    if left.is_number or right.is_number:
        return right.shape if left.is_number else left.shape
    if ANY_SQUARE in (left.shape, right.shape):
        return right.shape if left.shape == ANY_SQUARE else left.shape
    return (left.shape[0], right.shape[1]) if left.shape[1] == right.shape[0] else None


def _misfit(operation: str, arguments: tuple[Node, ...]) -> str:
    first, last = describe(arguments[0].shape), describe(arguments[-1].shape)
    shapes = [argument.shape for argument in arguments]
    if operation in ("add", "subtract"):
        advice = " For a multiple of the identity, write I." if NUMBER in shapes else ""
        return f"The formula adds or subtracts {first} and {last}.{advice}"
    if operation in ("times", "entrywise"):
        return f"The formula multiplies {first} by {last}. Look at the order and the transposes."
    if operation == "stack":
        return "A vector that is written out holds numbers, and a matrix holds rows of numbers of one length."
    if operation == "where":
        return f"The cases of the formula are {describe(arguments[1].shape)} and {last}, and its condition is {first}."
    if operation in CONDITIONS:
        return f"The formula compares {first} with {last}."
    if operation == "divide":
        return f"The formula divides {first} by {last}. For an inverse, write A^-1."
    if ANY_SQUARE in shapes:
        return f"The formula takes the {operation} of I, whose size it does not give. Write it as in I_d."
    taken = " and ".join(dict.fromkeys(map(describe, shapes)))
    return f"The formula takes the {operation.replace('_', ' ')} of {taken}, which has none."
