"""Rewrites the many notations for one thing as a single notation, and drops what is only decoration."""

import re
import unicodedata
from collections.abc import Callable, Collection

from .layouts import on_one_line
from .names import FUNCTIONS, GREEK, GREEK_LETTERS, parts
from .tree import BadFormula

BREAK = "\u200b"
"""It ends a word as a space does, where the writer typed no space."""

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\t": "t", "\n": "n", "\r": "r"}
_COMMANDS = {*GREEK, *FUNCTIONS, "nabla", "top", "times", "tfrac", "tbinom", "tilde", "text", "textrm", "textbf"}
_COMMANDS |= {"textstyle", "right", "rangle", "rceil", "rfloor", "rvert", "rVert", "rm", "rbrace", "rbrack", "neq"}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᵈᵏᵐᵖᵗˣᴸ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊ᵢⱼₖₙₜ"
_SIGNS = {
    **dict.fromkeys("−–‐", "-"),
    **dict.fromkeys("×∗", "*"),
    **dict.fromkeys("·⋅∙•", r"\cdot "),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("′’", "'"),
    **dict.fromkeys("‖∥", r"\|"),
    "√": f"{BREAK}sqrt{BREAK}",
    "∑": r"\sum",
    "∏": r"\prod",
    "∞": r"\infty ",
    "⊤": r"\top ",
    "†": r"\dagger ",
    "⊙": r"\odot ",
    "∘": r"\odot ",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "∈": r"\in ",
    "∧": " and ",
    "∫": r"\int ",
    **{letter: f"\\{name}{BREAK}" for letter, name in GREEK_LETTERS.items()},
}
_END = r"(?![A-Za-z])"
_FONT = r"\\(?:math(?:rm|bf|it|sf|cal|bbm?|ds)|mbox|text(?:rm|bf|it)?|operatorname\*?|boldsymbol|bm|vec)" + _END
_WORD = rf"\s*(\\?[A-Za-z]+){BREAK}?\s*"


def _between(found: re.Match[str]) -> str:
    """Write that a symbol is in an interval as two comparisons."""
    symbol, opening, low, high, closing = found.groups()
    return f"{low} {'<=' if opening == '[' else '<'} {symbol} {'<=' if closing == ']' else '<'} {high}"


_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\\\\(?=[A-Za-z|])", r"\\"),
    (
        r"\\(?:begin|end)\{(?:equation|align|aligned|split|gather|displaymath|math)\*?\}|\\\\(?=\s)|\\[()\[\]]|[$`&]",
        " ",
    ),
    (r"\\[,;:! ]|~|\\(?:q?quad|displaystyle|textstyle|limits|nolimits|boxed|rm|bf)" + _END, " "),
    (r"\\left\s*(?:\\\||\\Vert|\|\|)", r"\\lVert "),
    (r"\\right\s*(?:\\\||\\Vert|\|\|)", r"\\rVert "),
    (r"\\left\s*\|\s*\\left\s*\|(?=[^|]*\|\s*\\right\s*\|)", r"\\lVert "),
    (r"(\\lVert [^|]*)\\right\s*\|\s*\\right\s*\|", r"\1\\rVert "),
    (r"\\left\s*(?:\||\\vert)", r"\\lvert "),
    (r"\\right\s*(?:\||\\vert)", r"\\rvert "),
    (r"(\\[dt]?(?:frac|binom))\s+([A-Za-z])(?=[0-9])", r"\1{\2}"),
    (r"\\left\s*<", r"\\langle "),
    (r"\\right\s*>", r"\\rangle "),
    (r"\\(?:left|right|middle|[bB]igg?[lrm]?)" + _END, BREAK),
    (r"\\(?:mathbbm?|mathbf|mathds|boldsymbol|bm|vec)\s*(?:\{\s*1\s*\}|1)", r"\\ones "),
    (r"\\le(?:q|qslant)?" + _END, "<="),
    (r"\\ge(?:q|qslant)?" + _END, ">="),
    (r"\\neq?" + _END, "!="),
    (r"\\lt" + _END, "<"),
    (r"\\gt" + _END, ">"),
    (r"\\(?:land|wedge)" + _END + r"(?=[^,]*[<>=])", " and "),
    (r"\\(?:lor|vee)" + _END + r"(?=[^,]*[<>=])", " or "),
    (r"_\{\s*(\w+)\s*<=\s*([A-Za-z])\s*<=\s*([^{}<>]+)\}", r"_{\2=\1}^{\3}"),
    (r"\\in\s*\[\s*(\w+)\s*\]\s*\}", r"=1}^{\1}"),
    (r"_\{\s*(\w)\s*(?:\\times|\*)\s*\1\s*\}", r"_{\1}"),
    (r"(\\?[A-Za-z]\w*)\s*\\in\s*([\[(])([^\[\](),]+),([^\[\](),]+)([\])])", _between),
    (r"\\sum" + _END + r"(?!\s*[_^])(?=(?:(?!\\sum).)*?_\{?([ijk])\b)", r"\\sum_\1 "),
    (r"\\sum" + _END + r"(?!\s*[_^])", r"\\sum "),
    (r"(\\(?:sum|prod)(?:\s*[_^]\s*(?:\{[^{}]*\}|\w))+)\s*-", r"\1 (-1)"),
    (r"\\nicefrac", r"\\frac"),
    (r"\\overline" + _END, r"\\bar"),
    (r"(\\(?:wide)?(?:hat|bar|tilde))\s*\{\s*(\\?[A-Za-z]+)_(\w)\s*\}", r"\1{\2}_\3"),
    (_FONT + rf"\s*\{{{_WORD}\}}", rf"{BREAK}\1{BREAK}"),
    (_FONT, BREAK),
    (
        r"\\(?:wide)?(hat|bar|tilde)" + _END + rf"\s*(?:\{{{BREAK}?{_WORD}\}}|(\\[A-Za-z]+|[A-Za-z]))",
        rf" \2\3_\1{BREAK}",
    ),
    (r"(?:\^|(?<!lambda)(?<!lam)_)\s*(?:\*|\\star|\\ast|\{\s*(?:\*|\\star|\\ast)\s*\})", f"_star{BREAK}"),
    (r"\b(?:np|numpy|jnp)\.a?(max|min)\b|(?<![.\w])(max|min)(?=\(.*axis\s*=)", r"axis_\1\2"),
    (r"\b(?:np|numpy|jnp|torch)\.(sqrt|pow)(?:er)?\b", r"entrywise_\1"),
    (r"\btorch\.(var|std)\b", r"sample_\1"),
    (r"\b(var|std)(\((?:[^()]|\([^()]*\))*?),?\s*ddof\s*=\s*1\s*\)", r"sample_\1\2)"),
    (r"\.(?:float|double)\(\)|\.astype\(float\)", ""),
    (r"\[\s*:\s*,", ".T["),
    (r",\s*(?::|\\cdot)\s*(?=[\]}])", ""),
    (r"\bclamp\(((?:[^()]|\([^()]*\))*?,)?\s*min\s*=(?!.*\bmax\s*=)", r"maximum(\1"),
    (r"\bslogdet(\((?:[^()]|\([^()]*\))*\))\[1\]", r"logdet\1"),
    (r"\b(?:F|nn\.functional)\.(?=relu|sigmoid|softmax)", ""),
    (r"(?<=[,(])\s*(?:axis|dim)\s*=(?!=)", ""),
    (r"\b(\w+)\.shape\[0\]", r"len(\1)"),
    (r"\b(\w+)\.shape\[1\]", r"len(\1.T)"),
    (r"\b(?:(?:np|numpy|math|sp|sym|sympy|scipy|torch|jnp|linalg|la|LA|special)\.)+(?=[A-Za-z])", BREAK),
    (r"\b(lambda|lam)_(?![\w{\\])", r"\1"),
    (r"""(?<=[,=])\s*(["'])(fro|nuc)\1""", r"\2"),
    (r",\s*(?:ord|p)\s*=(?!=)", ","),
    (r",\s*exact\s*=\s*True", ""),
    (rf"{BREAK}+_", "_"),
]


def tidy(text: str, words: Collection[str]) -> str:
    """Return the text with its notation made uniform. `words` are the spellings of the problem's symbols."""
    if "\begin" in text:  # The string lacks its r, so Python took one of the two backslashes that end a row.
        text = re.sub(r"\\(?=\s)", r"\\\\", text)
    text = re.sub(r"([\a\b\f\v\t\n\r])([A-Za-z]*)", lambda found: _restored(found[1], found[2], words), text)
    if re.fullmatch(r"[^\\{}$]*['*][^\\{}$]*\\(?![A-Za-z]{2}|[,;:!|])[^\\{}$]*|\s*\w+\s*\\\s*\w\s*", text):
        raise BadFormula(r"The formula has a backslash on its own. For MATLAB's A \ b, write solve(A, b).")
    text = text.replace("ℓ", rf"\ell{BREAK}" if "ell" in words else "l")
    text = re.sub(f"[{_SUPERSCRIPTS}]+", lambda found: f"^{{{found[0]}}}", text)
    text = re.sub(f"[{_SUBSCRIPTS}]+", lambda found: f"_{{{found[0]}}}", text)
    text = re.sub("[¼-¾⅐-⅞]", lambda found: f"({found[0]})", text)
    text = unicodedata.normalize("NFKD", text).replace("\u0302", "_hat").replace("\u0304", "_bar")
    text = unicodedata.normalize("NFC", text).translate(str.maketrans(_SIGNS))
    if re.search(r"\\int" + _END, text):
        raise BadFormula("An integral cannot be checked. Give its closed form.")
    text = on_one_line(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    subscripts = {parts(word)[1] for word in words} | {"max", "min"}

    def joined(found: re.Match[str]) -> str:
        subscript = found[1] or found[2]
        return f"_{subscript}{BREAK}" if subscript in subscripts else found[0]

    def subscript_first(found: re.Match[str]) -> str:
        name = f"{found[1]}_{found[3] or found[4]}"
        return f"{name}{BREAK}{found[2]}" if name in words else found[0]

    text = re.sub(rf"([A-Za-z]+){BREAK}?(\^(?:\w|\{{[^{{}}]*\}}))_(?:(\w)|\{{(\w+)\}})", subscript_first, text)
    gap = rf"[\s{BREAK}]*"
    text = re.sub(rf"_{gap}(?:\{{{gap}\\?(\w+){gap}\}}|\\?([A-Za-z]+){BREAK}?(?!\w))", joined, text)
    return re.sub(rf"^{gap}|[\s{BREAK}.,;]+$", "", text)


def _restored(control: str, letters: str, words: Collection[str]) -> str:
    r"""Give back the backslash that Python took for an escape, as in "\frac" without an `r` before it."""
    command = _ESCAPES[control] + letters
    if control not in "\t\n\r":
        return f"\\{command}"
    if command not in _COMMANDS or (letters in words and command in GREEK and command not in words):
        return f" {letters}"
    if letters in words:
        raise BadFormula(f'The formula is ambiguous: it has either \\{command} or {letters}. Start the string with r".')
    return f"\\{command}"
