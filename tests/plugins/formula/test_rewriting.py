"""Random formulas, rewritten into forms that are equivalent and forms that are not, and typed in three notations."""

import random
from contextlib import suppress

import pytest

from grader import formula
from grader.api.kinds import Failure


@formula(points=1, symbols={"s": (0.1, 5), "lam": (0.1, 5), "n": range(1, 30)})
def problem():
    """A statement."""


PYTHON = {"+": "({} + {})", "-": "({} - {})", "*": "({} * {})", "/": "({} / {})", "^": "({}**{})"}
PYTHON |= {"sqrt": "np.sqrt({})", "log": "math.log({})", "exp": "np.exp({})", "min": "min({}, {})", "abs": "abs({})"}
PYTHON |= {"if": "({} if {} <= {} else {})"}
PLAIN = PYTHON | {"*": "({} {})", "^": "({}^{})", "sqrt": "(√({}))", "log": "(ln({}))", "abs": "(|{}|)", "lam": "λ"}
LATEX = {"+": r"\left({} + {}\right)", "-": r"\big({} - {}\big)", "*": r"\left({} \cdot {}\right)"}
LATEX |= {
    "/": r"\frac{{{}}}{{{}}}",
    "^": "{{{{{}}}^{{{}}}}}",
    "sqrt": r"\sqrt{{{}}}",
    "log": r"{{\log\left({}\right)}}",
}
LATEX |= {"if": r"\begin{{cases}} {0} & \text{{if }} {1} \le {2} \\ {3} & \text{{otherwise}} \end{{cases}}"}
LATEX |= {"exp": "{{e^{{{}}}}}", "min": r"{{\min\{{{}, {}\}}}}", "abs": r"\left|{}\right|", "lam": r"\lambda "}


def typed(tree, notation):
    if isinstance(tree, str):
        return notation.get(tree, tree if tree.isalpha() else f"({tree})")
    return notation[tree[0]].format(*(typed(part, notation) for part in tree[1:]))


def positive(rng, depth):
    """Every part of it is positive, so that each identity below holds."""
    if not depth:
        return rng.choice(["s", "lam", "n", "2", "3"])
    a, b = positive(rng, depth - 1), positive(rng, rng.randrange(depth))
    return rng.choice([("+", a, b), ("*", a, b), ("/", a, b), ("sqrt", a), ("^", a, "2"), ("log", ("+", "1", a))])


def equivalent(rng, tree):
    if not isinstance(tree, str):
        tree = (tree[0], *(equivalent(rng, part) if rng.random() < 0.4 else part for part in tree[1:]))
    other = positive(rng, 1)
    forms = [("exp", ("log", tree)), ("sqrt", ("^", tree, "2")), ("/", ("*", tree, other), other), ("abs", tree)]
    forms += [("-", ("+", tree, "1e90"), "1e90"), ("min", tree, ("+", tree, other))]
    forms += [("if", "2", ("+", "s", "1"), "s", tree), ("if", tree, "lam", ("+", "lam", "n"), "3")]
    match tree:
        case "+" | "*" as operation, a, b:
            forms += [(operation, b, a)] * 3
        case "/", a, b:
            forms += [("/", "1", ("/", b, a))] * 3
        case "^", a, "2":
            forms += [("+", ("*", ("-", a, "1"), ("+", a, "1")), "1")] * 3
    return rng.choice(forms)


def inequivalent(rng, tree):
    beyond = ("-", "s", ("min", "s", "4.999"))  # it is zero on nearly all of the range
    at_one = ("-", "2", ("min", "n", "2"))
    small = ("*", rng.choice(["1e-7", "1e-30", "1e-120"]), positive(rng, 1))
    narrow = ("+", tree, ("if", "0", "s", "2.345", ("if", "1", "s", "2.346", "0")))
    others = [("+", tree, small), ("*", tree, ("-", "1", small)), ("+", tree, beyond), ("-", tree, at_one)]
    return rng.choice([*others, narrow])


@pytest.mark.parametrize("seed", range(25))
def test_a_rewritten_formula_passes_only_if_it_is_equivalent(seed):
    rng = random.Random(seed)
    tree = positive(rng, 3)
    solution = typed(tree, PYTHON)
    for notation in PYTHON, PLAIN, LATEX:
        same = equivalent(rng, tree)
        problem.kind.require_right(typed(same, notation), solution)
        wrong = typed(inequivalent(rng, rng.choice([tree, same])), notation)
        problem.kind.require_readable(wrong)
        with pytest.raises(Failure, match="right one gives|is off by"):
            problem.kind.require_right(wrong, solution)


@formula(points=1, symbols={"s": (-1, 1), "X": formula.matrix(2, "n"), "w": formula.vector("n")})
def with_arrays():
    """A statement."""


PIECES = r"""
    s s n X X w w I e 1 2 0 + - * / @ ^ ** _ ! ' , = ( ) ( ) { } [ ] | || . T i log sqrt min sum \sum \frac \sqrt \infty
    \binom tr norm diag eye ones inv \| < > for in range ² \left( \right) \choose .T .dot
    if else and or otherwise <= ; & \\ \begin{cases} \end{cases} \begin{matrix} \end{matrix}
    max np.max where \mathbf1 ^+ 11
"""


@pytest.mark.parametrize("seed", range(4))
def test_any_text_is_read_or_refused_with_a_message(seed):
    rng = random.Random(seed)
    read = 0
    for _ in range(1000):
        text = rng.choice(["", " "]).join(rng.choices(PIECES.split(), k=rng.randint(1, 7)))
        with suppress(Failure):
            with_arrays.kind.require_readable(text)
            read += 1
    assert read > 20
