"""Turns each function that a formula may call into the operations of a tree."""

from .tree import ANY_SQUARE, ENTRYWISE, BadFormula, BadShape, Node, make, number

_DIRECT = (*ENTRYWISE, "inverse", "pinv", "transpose", "trace", "det", "rank", "diag", "lam_max", "lam_min")
HALF = make("divide", number(1), number(2))


def apply(function: str, arguments: list[Node]) -> Node:
    match function, arguments:
        case "sqrt", [x] if x.is_matrix:
            return make("power", x, HALF)
        case "transpose", [x] if x.is_number:
            return x
        case _, [x] if function in _DIRECT:
            return make(function, x)
        case "log", [x, base]:
            return make("logarithm", x, base)
        case "log2" | "log10", [x]:
            return make("logarithm", x, number(function.removeprefix("log")))
        case "log1p", [x]:
            return make("log", make("add", number(1), x))
        case "logdet", [x]:
            return make("log", make("det", x))
        case "expm1", [x]:
            return make("subtract", make("exp", x), number(1))
        case "cbrt", [x]:
            return make("root", x, number(3))
        case "square", [x]:
            return make("entrywise_power" if x.is_matrix else "power", x, number(2))
        case "entrywise_sqrt", [x]:
            return make("entrywise_power", x, HALF) if x.is_matrix else make("sqrt", x)
        case "entrywise_power", [x, _] if x.is_matrix:
            return make(function, *arguments)
        case "pow" | "matrix_power" | "entrywise_power", [x, exponent]:
            return power(x, exponent)
        case "Rational", [top, bottom]:
            return make("divide", top, bottom)
        case "binomial" | "root", [_, _]:
            return make(function, *arguments)
        case "min" | "max", [x] if not x.is_number:
            return make("largest" if function == "max" else "smallest", x)
        case "min" | "max", [_, _, *_]:
            return make(function, *arguments)
        case "sum", [x] if not x.is_number:
            return make("total", x)
        case "sum" | "mean", [x, axis] if x.is_vector and axis.name == "0":
            return apply(function, [x])
        case "sum" | "mean", [x, axis] if x.is_matrix and axis.name in ("0", "1"):
            rows = make("transpose", x) if axis.name == "0" else x
            sums = make("times", rows, apply("ones", [size(rows.shape[1])]))
            return sums if function == "sum" else make("divide", sums, size(rows.shape[1]))
        case "var", [x] if x.is_vector:
            return apply("mean", [make("power", make("subtract", x, apply("mean", [x])), number(2))])
        case "sample_var", [x] if x.is_vector:
            return make("times", make("divide", length(x), make("subtract", length(x), number(1))), apply("var", [x]))
        case "std" | "sample_std", [x] if x.is_vector:
            return make("sqrt", apply(function.replace("std", "var"), [x]))
        case "softmax", [x] if x.is_vector:
            return make("divide", make("exp", x), make("total", make("exp", x)))
        case "logsumexp", [x] if x.is_vector:
            return make("log", make("total", make("exp", x)))
        case "logit", [x]:
            return make("log", make("divide", x, make("subtract", number(1), x)))
        case "Beta", [a, b]:
            return make("divide", make("times", make("Gamma", a), make("Gamma", b)), make("Gamma", make("add", a, b)))
        case "clip", [x, low, high]:
            return make("min", make("max", x, low), high)
        case "where", [_, _, _]:
            return make("where", *arguments)
        case "array", [x] if not x.is_number:
            return x
        case "diag", [_, _, *_]:
            return make("diag", make("stack", *arguments))
        case "ones", [sizes] if sizes.operation == "stack" and len(sizes.arguments) == 2:
            rows, columns = (apply("ones", [each]) for each in sizes.arguments)
            return make("times", rows, make("transpose", columns))
        case "zeros", [_]:
            return make("times", number(0), apply("ones", arguments))
        case "mean", [x] if x.is_vector:
            return make("divide", make("total", x), length(x))
        case "len", [x] if not x.is_number and x.shape != ANY_SQUARE:
            return length(x)
        case "norm", [x]:
            return norm(x, "F" if x.is_matrix else number(2))
        case "solve", [matrix, x]:
            return make("times", make("inverse", matrix), x)
        case "dot", [left, right]:
            return numpy_product(left, right)
        case "inner", [left, right]:
            return inner(left, right)
        case "outer", [left, right] if left.is_vector and right.is_vector:
            return make("times", column(left), make("transpose", column(right)))
        case "eye" | "ones", [count] if count.operation in ("symbol", "number"):
            return Node(function, (count,), (count.name, count.name if function == "eye" else "1"))
        case "O", [_]:
            raise BadFormula("This problem asks for an exact formula, so it cannot have O(...) in it.")
    given = "that argument" if len(arguments) == 1 else f"those {len(arguments)} arguments"
    raise BadShape(f"The formula cannot be read: `{function}` does not take {given}.")


def power(base: Node, exponent: Node) -> Node:
    if base.operation == "constant" and base.name == "e":
        return make("exp", exponent)
    if base.is_matrix and exponent.operation == "negate" and exponent.arguments[0].name == "1":
        return make("inverse", base)
    return make("power", base, exponent)


def norm(x: Node, order: Node | str) -> Node:
    """Return the node for a norm. `order` is a number, or a label such as "F"."""
    if isinstance(order, Node) and order.is_matrix and x.is_vector:
        return make("sqrt", inner(x, make("times", order, column(x))))
    label = order if isinstance(order, str) else order.name
    if label in ("F", "fro"):
        return make("frobenius", x)
    if label == "op" or (label == "2" and x.is_matrix):
        return make("spectral", x)
    if isinstance(order, str) or x.is_matrix:
        raise BadShape("That norm is not one that a formula can have. A matrix has the norms _F and _2.")
    return make("norm", x, order)


def inner(left: Node, right: Node) -> Node:
    if left.is_matrix:
        return make("total", make("entrywise", left, right))
    if is_one(left) != is_one(right) and (vector := right if is_one(left) else left).is_vector:
        return make("total", vector)
    return make("times", transposed(column(left)), column(right))


def numpy_product(left: Node, right: Node) -> Node:
    """Multiply as NumPy's `@` does, for which a vector is neither a row nor a column."""
    if left.is_vector and right.is_vector:
        return inner(left, right)
    if left.is_vector and left.shape[1] == "1":
        return column(make("times", make("transpose", left), right))
    return make("times", left, column(right))


def column(x: Node) -> Node:
    """Return a row as a column, and anything else as it is."""
    return transposed(x) if x.is_vector and x.shape[1] != "1" else x


def transposed(x: Node) -> Node:
    return x.arguments[0] if x.operation == "transpose" else make("transpose", x)


def is_one(x: Node) -> bool:
    return (x.operation, x.name) == ("number", "1")


def length(x: Node) -> Node:
    return size(column(x).shape[0])


def size(name: str) -> Node:
    return number(name) if name.isdigit() else Node("symbol", name=name)
