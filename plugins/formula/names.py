"""The words that a formula may contain, and the other ways in which people spell them."""

import unicodedata

from .tree import ENTRYWISE

GREEK_LETTERS = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
GREEK_LETTERS |= {letter.upper(): GREEK_LETTERS[letter].title() for letter in "γδθλξπσφψω"}
GREEK = frozenset({*GREEK_LETTERS.values(), "ell"})

_SAME_LETTER = (
    ("lambda", "lam", "lamb", "lamda", "lmbda", "lambd"),
    ("Lambda", "Lam"),
    ("epsilon", "eps", "varepsilon"),
    ("theta", "vartheta"),
    ("phi", "varphi"),
    ("rho", "varrho"),
)

_OTHER_NAMES = {
    "log": "ln",
    "log2": "lg",
    "abs": "Abs fabs absolute",
    "sign": "sgn",
    "ceil": "ceiling",
    "Gamma": "gamma",
    "sigmoid": "expit",
    "relu": "ReLU",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "arctanh": "atanh artanh",
    "min": "Min minimum",
    "max": "Max maximum",
    "binomial": "binom comb nCr",
    "entrywise_power": "entrywise_pow power",
    "inverse": "inv Inverse",
    "transpose": "Transpose",
    "trace": "tr Tr Trace",
    "det": "Determinant",
    "rank": "matrix_rank",
    "diag": "Diag diagonal",
    "dot": "matmul",
    "mean": "average",
    "eye": "identity Identity",
    "sum": "Sum",
    "prod": "Product",
    "lam_max": "lambda_max",
    "lam_min": "lambda_min",
    "O": "Theta",
}
_MORE_FUNCTIONS = """
    log10 log1p expm1 root cbrt square pow matrix_power entrywise_sqrt pinv solve norm inner outer ones len range
    Rational axis_max axis_min sample_var sample_std logdet
"""
FUNCTIONS = {name: name for name in (*ENTRYWISE, *_OTHER_NAMES, *_MORE_FUNCTIONS.split())}
"""The usual name of each function, by each of its spellings."""
FUNCTIONS |= {other: name for name, others in _OTHER_NAMES.items() for other in others.split()}
_CALLED = "where clip softmax logsumexp logit var std array zeros int"
CALLED = {name: name for name in _CALLED.split()}
"""These are functions only before a bracket. Elsewhere they are more likely symbols, or products of symbols."""
CALLED |= {"C": "binomial", "B": "Beta", "sigma": "sigmoid", "sqrtm": "sqrt", "clamp": "clip", "float": "int"}
CALLED |= {"Matrix": "array", "tensor": "array"}
INDEXED = {"Sigma": "sum", "Pi": "prod"}
"""These are functions only before a subscript."""

CONSTANTS = {"pi": "pi", "e": "e", "E": "e", "I": "I", "Id": "I", "inf": "inf", "infty": "inf", "oo": "inf"}


def usual(letter: str) -> str:
    """Return the name that LaTeX gives a letter: "lambda" for "lam"."""
    return next((names[0] for names in _SAME_LETTER if letter in names), letter)


def spellings(symbol: str) -> set[str]:
    """Return every word that stands for a symbol: `lam_1` is also `lambda_1`, `lam1` and `lambda1`."""
    letter, subscript = parts(symbol)
    letters = next((names for names in _SAME_LETTER if letter in names), (letter,))
    if not subscript:
        return {*letters}
    return {f"{each}{joint}{subscript}" for each in letters for joint in ("_", "")}


def parts(symbol: str) -> tuple[str, str]:
    """Split a symbol's name into its letter and its subscript, as both `x_1` and `x1` are split into x and 1."""
    if "_" in symbol:
        letter, _, subscript = symbol.partition("_")
        return letter, subscript
    letter = symbol.rstrip("0123456789")
    return letter, symbol[len(letter) :]
