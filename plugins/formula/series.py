"""Reads what runs over an index: a sum, a product, or the largest or smallest of some terms."""

from collections.abc import Callable
from typing import Any

from . import functions
from .syntax import is_a
from .terms import Row, Terms
from .tree import BadFormula, Node, make, number

ONE = number(1)
OPERATIONS = {"sum": "sum", "prod": "prod", "max": "max_over", "min": "min_over"}
_NEUTRAL = {"sum": number(0), "prod": ONE}
_HOW = r"Write the limits of a sum or a product as in \sum_{i=1}^{n}."


class Series(Terms):
    indices: tuple[str, ...] = ()
    """The indices of the sums that enclose the place being read."""

    def series(self, name: str, suffixes: list[Any], row: Row) -> Node:
        below = next((each.children[0] for each in suffixes if is_a(each, "subscript")), None)
        above = next((each.children[-1] for each in suffixes if is_a(each, "power")), None)
        if below is None:
            raise BadFormula(_HOW)
        items = below.children[1:-1] if is_a(below, "group") else [below]
        conditions = [item for item in items if is_a(item, "comparison")]
        firsts = self._firsts(items)
        if not firsts or (conditions and name not in _NEUTRAL):
            raise BadFormula(_HOW)
        last = None if above is None else self.atom(above)

        def nested(indices: list[str]) -> Node:
            if indices:
                return self.over(name, indices[0], firsts[indices[0]], last, lambda: nested(indices[1:]))
            body = self.term(row)
            for condition in conditions:
                body = make("where", self.atom(condition), body, _NEUTRAL[name])
            return body

        return nested(list(firsts))

    def _firsts(self, items: list[Any]) -> dict[str, Node]:
        """Return each index of a subscript such as `i, j = 1` or `i < j`, with its first value."""
        firsts: dict[str, Node] = {}
        first = ONE
        for item in reversed(items):
            if is_a(item, "start_at"):
                item, start = item.children
                first = self.atom(start)
            tokens = list(item.scan_values(bool)) if hasattr(item, "children") else [item]
            if is_a(item, "comparison"):
                tokens = [token for token in tokens if is_a(token, "INDEX") and token not in self.indices]
            if not all(is_a(token, "INDEX", "SYMBOL") for token in tokens):
                raise BadFormula(_HOW)
            firsts |= {token.value: first for token in tokens}
        return dict(sorted(firsts.items()))

    def loop(self, name: str, loop: Any) -> Node:
        """Read Python's `sum(i for i in range(n))`."""
        body, index, call = loop.children
        function, _, *items, _ = call.children
        if function != "range" or len(items) > 2:
            raise BadFormula("A sum can only run over range(n) or range(a, b).")
        first = self.atom(items[0]) if len(items) == 2 else number(0)
        return self.over(name, index.value, first, make("subtract", self.atom(items[-1]), ONE), lambda: self.atom(body))

    def over(self, name: str, index: str, first: Node, last: Node | None, read: Callable[[], Node]) -> Node:
        """Build an operation over an index. Without a last value, the index runs over the entries that it selects."""
        self.indices += (index,)
        body = read()
        self.indices = self.indices[:-1]
        if last is None:
            entries = [node for node in body.walk() if node.operation == "entry" and node.arguments[1].name == index]
            if not entries:
                raise BadFormula(rf"The {name} over {index} needs its limits, as in \{name}_{{{index}=1}}^{{n}}.")
            last = functions.length(entries[0].arguments[0])
        if last.operation == "constant" and last.name == "inf":
            raise BadFormula("An infinite sum or product cannot be checked. Give its closed form.")
        return make(OPERATIONS[name], first, last, body, name=index)
