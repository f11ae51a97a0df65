"""Small changes to a formula. `verify` tries them on the solution, and a diagnosis tries them on a wrong answer."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from enum import Enum

from .tree import SERIES, BadFormula, Node, Shape, make, number


class MutationKind(Enum):
    SIGN = "sign"
    NUMBER = "number"
    SYMBOL = "symbol"
    OPERATION = "operation"
    TERM = "term"


_SWAPS = {"times": "divide", "divide": "times", "min": "max", "max": "min", "floor": "ceil", "ceil": "floor"}
_SWAPS |= {"largest": "smallest", "smallest": "largest", "lam_max": "lam_min", "lam_min": "lam_max"}
_SWAPS |= {"frobenius": "spectral", "spectral": "frobenius", "sin": "cos", "cos": "sin", "trace": "det"}
_SWAPS |= {"less": "greater", "greater": "less", "at_most": "at_least", "at_least": "at_most", "and": "or", "or": "and"}


def mutants(node: Node, shapes: Mapping[str, Shape]) -> Iterator[tuple[MutationKind, Node]]:
    """Yield each formula of the same shape that differs from this one in one place."""
    yield from ((change, mutant) for change, mutant in _at_root(node, shapes) if mutant.shape == node.shape)
    for position, argument in enumerate(node.arguments if node.operation not in ("eye", "ones") else ()):
        for change, mutant in mutants(argument, shapes):
            yield change, replace(node, arguments=(*node.arguments[:position], mutant, *node.arguments[position + 1 :]))


def _at_root(node: Node, shapes: Mapping[str, Shape]) -> Iterator[tuple[MutationKind, Node]]:
    match node.operation, node.arguments:
        case "number", _:
            is_whole = node.name.isdigit()
            yield MutationKind.NUMBER, number(int(node.name) + 1) if is_whole else make("times", number(2), node)
            if is_whole and int(node.name):
                yield MutationKind.NUMBER, number(int(node.name) - 1)
        case "symbol", _:
            others = [name for name, shape in shapes.items() if shape == node.shape and name != node.name]
            yield from ((MutationKind.SYMBOL, replace(node, name=name)) for name in others)
        case "add" | "subtract", (left, right):
            yield MutationKind.SIGN, make("add" if node.operation == "subtract" else "subtract", left, right)
            yield from ((MutationKind.TERM, side) for side in (left, right))
        case "negate", (inside,):
            yield MutationKind.SIGN, inside
        case _, arguments:
            yield from ((MutationKind.OPERATION, inside) for inside in arguments[:1] if node.operation not in SERIES)
            with suppress(BadFormula):
                if node.operation in _SWAPS:
                    yield MutationKind.OPERATION, make(_SWAPS[node.operation], *arguments)
