"""Writes a tree as plain text and as LaTeX. Reading either gives the same formula again."""

from itertools import chain, repeat

from .names import GREEK, parts, usual
from .tree import RELATIONS, Node

LOGIC, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(6)
"""How tightly a piece of writing holds together. It needs brackets wherever more is asked for."""

Form = tuple[str, int, tuple[int, ...]]
"""A pattern, how tightly the result holds together, and how tightly each argument must."""

_TEXT: dict[str, Form] = {
    "add": ("{0} + {1}", SUM, (SUM, PRODUCT)),
    "subtract": ("{0} - {1}", SUM, (SUM, PRODUCT)),
    "negate": ("-{0}", SUM, (PRODUCT,)),
    "times": ("{0} * {1}", PRODUCT, (PRODUCT, POWER)),
    "matrix_times": ("{0} {1}", PRODUCT, (PRODUCT, POWER)),
    "entrywise": ("{0} ⊙ {1}", PRODUCT, (POWER, POWER)),
    "divide": ("{0} / {1}", PRODUCT, (PRODUCT, POWER)),
    "power": ("{0}^{1}", POWER, (ATOM, ATOM)),
    "transpose": ("{0}'", POWER, (ATOM,)),
    "inverse": ("{0}^(-1)", POWER, (ATOM,)),
    "logarithm": ("log({0}, {1})", ATOM, ()),
    "norm": ("norm({0}, {1})", ATOM, ()),
    "frobenius": ("norm({0}, fro)", ATOM, ()),
    "spectral": ("norm({0}, op)", ATOM, ()),
    "total": ("sum({0})", ATOM, ()),
    "trace": ("tr({0})", POWER, ()),
    "largest": ("max({0})", ATOM, ()),
    "smallest": ("min({0})", ATOM, ()),
    "entry": ("{0}_({1})", POWER, (ATOM,)),
    "sum": ("sum({2}, ({name}, {0}, {1}))", ATOM, ()),
    "prod": ("prod({2}, ({name}, {0}, {1}))", ATOM, ()),
    "max_over": ("max_({name}={0})^({1}) {2}", SUM, (SUM, SUM, PRODUCT)),
    "min_over": ("min_({name}={0})^({1}) {2}", SUM, (SUM, SUM, PRODUCT)),
    **{name: (f"{{0}} {sign} {{1}}", COMPARISON, ()) for name, sign in RELATIONS.items()},
    **{name: (f"{{0}} {name} {{1}}", LOGIC, (COMPARISON, COMPARISON)) for name in ("and", "or")},
}
_LATEX_SIGNS = RELATIONS | {"at_most": r"\le", "at_least": r"\ge", "equal": "=", "unequal": r"\ne"}
_LATEX: dict[str, Form] = {
    **{operation: _TEXT[operation] for operation in ("add", "subtract", "negate")},
    "times": (r"{0} \cdot {1}", PRODUCT, (PRODUCT, PRODUCT)),
    "matrix_times": (r"{0} \, {1}", PRODUCT, (PRODUCT, PRODUCT)),
    "entrywise": (r"{0} \odot {1}", SUM, (POWER, POWER)),
    "divide": (r"\frac{{{0}}}{{{1}}}", POWER, ()),
    "power": ("{0}^{{{1}}}", POWER, (ATOM,)),
    "entrywise_power": (r"\mathrm{{power}}\left({0}, {1}\right)", POWER, ()),
    "root": (r"\sqrt[{1}]{{{0}}}", POWER, ()),
    "sqrt": (r"\sqrt{{{0}}}", POWER, ()),
    "transpose": (r"{0}^{{\top}}", POWER, (ATOM,)),
    "inverse": ("{0}^{{-1}}", POWER, (ATOM,)),
    "pinv": ("{0}^{{+}}", POWER, (ATOM,)),
    "factorial": ("{0}!", POWER, (ATOM,)),
    "binomial": (r"\binom{{{0}}}{{{1}}}", ATOM, ()),
    "logarithm": (r"\log_{{{1}}}\left({0}\right)", POWER, ()),
    "abs": (r"\left|{0}\right|", ATOM, ()),
    "floor": (r"\left\lfloor {0}\right\rfloor", ATOM, ()),
    "ceil": (r"\left\lceil {0}\right\rceil", ATOM, ()),
    "norm": (r"\left\|{0}\right\|_{{{1}}}", ATOM, ()),
    "frobenius": (r"\left\|{0}\right\|_{{F}}", ATOM, ()),
    "spectral": (r"\left\|{0}\right\|_{{\mathrm{{op}}}}", ATOM, ()),
    "entry": ("{0}_{{{1}}}", POWER, (ATOM,)),
    "eye": ("I_{{{0}}}", ATOM, ()),
    "ones": (r"\mathbf{{1}}_{{{0}}}", ATOM, ()),
    "sum": (r"\sum_{{{name}={0}}}^{{{1}}} {2}", SUM, (SUM, SUM, PRODUCT)),
    "prod": (r"\prod_{{{name}={0}}}^{{{1}}} {2}", SUM, (SUM, SUM, PRODUCT)),
    "max_over": (r"\max_{{{name}={0}}}^{{{1}}} {2}", SUM, (SUM, SUM, PRODUCT)),
    "min_over": (r"\min_{{{name}={0}}}^{{{1}}} {2}", SUM, (SUM, SUM, PRODUCT)),
    **{name: (f"{{0}} {sign} {{1}}", COMPARISON, ()) for name, sign in _LATEX_SIGNS.items()},
    **{name: (rf"{{0}} \text{{{{ {name} }}}} {{1}}", LOGIC, (COMPARISON, COMPARISON)) for name in ("and", "or")},
}
_CALLED = {"total": "sum", "largest": "max", "smallest": "min", "trace": "tr"}


def as_text(node: Node) -> str:
    return _holding(_written(node, latex=False), SUM, latex=False)


def as_latex(node: Node) -> str:
    return _holding(_written(node, latex=True), SUM, latex=True)


def _holding(written: tuple[str, int], needed: int, latex: bool) -> str:
    """Return a piece of writing, in brackets if it holds together less tightly than is needed."""
    piece, holds = written
    if holds >= needed:
        return piece
    if not latex:
        return f"({piece})"
    return rf"\mathbb{{1}}\left[{piece}\right]" if holds < SUM else rf"\left({piece}\right)"


def _written(node: Node, latex: bool) -> tuple[str, int]:
    if not node.arguments:
        name = node.name or "I"
        return (_latex_name(name) if latex and node.operation != "number" else name), ATOM
    operation = node.operation
    if operation == "where":
        return _cases(node, latex), POWER if latex else ATOM
    if operation == "stack":
        return _array(node, latex), ATOM
    if operation == "entry" and node.arguments[0].operation == "entry":
        (matrix, row), column = node.arguments[0].arguments, node.arguments[1]
        places = ", ".join(_written(each, latex)[0] for each in (row, column))
        return (_LATEX if latex else _TEXT)["entry"][0].format(
            _holding(_written(matrix, latex), ATOM, latex), places
        ), POWER
    written = [_written(argument, latex) for argument in node.arguments]
    if operation == "times":
        left, right = node.arguments
        both_arrays = not (left.is_number or right.is_number)
        if both_arrays or (latex and not written[1][0].startswith((*"0123456789.", r"\frac"))):
            operation = "matrix_times"
    pattern, tightness, needs = (_LATEX if latex else _TEXT).get(operation) or _call(node, latex)
    if operation == "matrix_times" and not latex and node.arguments[0].operation == "divide":
        needs = (POWER, POWER)
    if (operation == "abs" and node.is_vector) or (operation == "pinv" and not node.is_matrix):
        pattern, tightness, needs = _call(node, latex)  # `|v|` and `x^+` have two meanings each.
    pieces = [_holding(each, needed, latex) for each, needed in zip(written, chain(needs, repeat(SUM)))]
    return pattern.format(*pieces, name=node.name), tightness


def _cases(node: Node, latex: bool) -> str:
    whole = as_latex if latex else as_text
    rows: list[tuple[str, str]] = []
    rest = [node]
    while rest and rest[0].operation == "where":
        condition, value, *rest = rest[0].arguments
        rows.append((whole(value), _written(condition, latex)[0]))
    if not latex:
        return f"({' else '.join([*(f'{value} if {condition}' for value, condition in rows), *map(whole, rest)])})"
    lines = [rf"{value} & \text{{if }} {condition}" for value, condition in rows]
    return _environment("cases", lines + [rf"{whole(each)} & \text{{otherwise}}" for each in rest])


def _array(node: Node, latex: bool) -> str:
    if not latex:
        return f"[{', '.join(map(as_text, node.arguments))}]"
    rows = [row.arguments if node.is_matrix else (row,) for row in node.arguments]
    return _environment("pmatrix", [" & ".join(map(as_latex, row)) for row in rows])


def _environment(name: str, lines: list[str]) -> str:
    return rf"\begin{{{name}}} " + r" \\ ".join(lines) + rf" \end{{{name}}}"


def _call(node: Node, latex: bool) -> Form:
    name = _CALLED.get(node.operation, node.operation)
    places = ", ".join(f"{{{position}}}" for position in range(len(node.arguments)))
    if not latex:
        return f"{name}({places})", ATOM, ()
    written = _latex_name(name).replace("{", "{{").replace("}", "}}")
    return rf"{written}\left({places}\right)", POWER, ()


def _latex_name(name: str) -> str:
    if name == "inf":
        return r"\infty"
    letter, subscript = parts(name)
    letter = usual(letter)
    written = f"\\{letter}" if letter in GREEK else letter if len(letter) == 1 else rf"\mathrm{{{letter}}}"
    if subscript in ("hat", "bar", "tilde"):
        return rf"\{subscript}{{{written}}}"
    if not subscript:
        return written
    return rf"{written}_{{{subscript}}}" if len(subscript) == 1 else rf"{written}_{{\mathrm{{{subscript}}}}}"
