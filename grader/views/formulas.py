"""Converts LaTeX formulas to MathML.

math-core does the converting. It knows a plainer LaTeX than people type, so each formula is first put in its terms.
"""

import re
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from grader.views.macros import Macro, Macros, Malformed, rewrite

MATHML = """
    math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover
"""
ATTRIBUTES = """
    accent accentunder depth display displaystyle form height largeop linethickness lspace mathvariant maxsize minsize
    movablelimits notation rspace scriptlevel stretchy style symmetric voffset width
"""
MOST_PARTS = 1500
"""math-core recurses on commands, groups and scripts, and too many of them would overflow its stack."""

KNOWN = {
    **dict.fromkeys([r"\mathbbm", r"\mathds"], Macro(r"\mathbb")),
    **dict.fromkeys([r"\mbox", r"\hbox", r"\textnormal", r"\textup"], Macro(r"\text")),
    **dict.fromkeys([r"\dotsb", r"\dotsm", r"\dotsi"], Macro(r"\cdots")),
    **dict.fromkeys([r"\dotsc", r"\dotso"], Macro(r"\ldots")),
    **dict.fromkeys([r"\qed", r"\qedhere"], Macro(r"\quad\square")),
    **dict.fromkeys([r"\hfill", r"\allowbreak", r"\displaybreak"], Macro("")),
    **dict.fromkeys([r"\smash", r"\mathclap", r"\mathllap", r"\mathrlap"], Macro("{#1}", 1)),
    **dict.fromkeys([r"\mathnormal", r"\ensuremath"], Macro("{#1}", 1)),
    **dict.fromkeys([r"\cr", r"\newline"], Macro(r"\\")),
    "\\\n": Macro("~"),
    r"\pmb": Macro(r"\boldsymbol"),
    r"\ref": Macro(r"\eqref"),
    r"\nicefrac": Macro("{#1}/{#2}", 2),
    r"\norm": Macro(r"\left\|#1\right\|", 1),
    r"\abs": Macro(r"\left|#1\right|", 1),
    r"\substack": Macro(r"{\begin{subarray}{c}#1\end{subarray}}", 1),
    r"\intertext": Macro(r"\text{#1}\\", 1),
}
"""The commands of common packages that math-core lacks."""
ENVIRONMENTS = {
    "split": "aligned",
    "alignedat": "aligned",
    "alignat": "align",
    "flalign": "align",
    "eqnarray": "align",
    "displaymath": "equation*",
    "smallmatrix": "matrix",
}
"""The environments that math-core lacks, each with the nearest that it has."""
DISPLAYED = re.compile(r"\\begin\{(equation|align|gather|multline)(\*?)\}(.*)\\end\{\1\2\}", re.DOTALL)
ALIGNED = re.compile(r"\\begin\{aligned\}((?:(?!\\end\{aligned\}).)*)\\end\{aligned\}", re.DOTALL)


class LatexSpan(NamedTuple):
    latex: str
    display: bool
    """It stands on a line of its own."""


def to_mathml(formulas: list[LatexSpan]) -> list[str | None]:
    """Convert the formulas of one text, which share their definitions and their equation numbers.

    A formula that cannot be converted gives None.
    """
    if not formulas:
        return []
    import nh3  # Both are compiled, and a handout's `check` must start where they cannot load.
    from math_core import LatexToMathML

    macros, plain = Macros(KNOWN), {}
    for index, formula in enumerate(formulas):
        with suppress(Malformed):
            plain[index] = _plain(macros.expand(macros.take_definitions(formula.latex)), formula.display)
    converter = LatexToMathML(continue_on_error=True, allow_unreliable_rendering=True, fancy_error=False)
    converted = converter.convert_all([(latex, formulas[index].display) for index, latex in plain.items()])
    tags, attributes = set(MATHML.split()), {"*": set(ATTRIBUTES.split())}
    cleaned = {
        index: nh3.clean(mathml, tags=tags, attributes=attributes)
        for index, mathml in zip(plain, converted)
        if mathml.startswith("<math") and "(??)" not in mathml  # That stands for a label which nothing has.
    }
    return [cleaned.get(index) for index in range(len(formulas))]


def _plain(latex: str, display: bool) -> str:
    """Put a formula, whose macros are expanded, in the terms that math-core knows."""
    if len(re.findall(r"[\\{^_]", latex)) > MOST_PARTS or re.search(r"\\([egx]?def|let|\w*command)\b", latex):
        raise Malformed
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # Whoever types 95% or n % 2 does not mean a comment.
    latex = re.sub(r"\\\\\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]", r"\\\\", latex)
    latex = re.sub(r"(\\begin\{align(?:ed)?at\*?\})\s*\{\d+\}", r"\1", latex)
    if "{eqnarray" in latex:
        latex = re.sub(r"&([^&\n]{0,12})&", r"&\1 ", latex)
    latex = re.sub(r"(\\(?:begin|end)\{)(\w+)", lambda found: found[1] + ENVIRONMENTS.get(found[2], found[2]), latex)
    latex = re.sub(r"\}\s*\\limits(?![a-z])", "}", latex)
    latex = rewrite(latex, "tag", _tag)
    for command in ("text", "textrm", "textit", "textbf", "texttt"):
        latex = rewrite(latex, command, partial(_text, command))
    return _in_rows(latex.strip(), display)


def _tag(label: str) -> str:
    """math-core takes only a plain label. Any other is set after the formula."""
    if re.fullmatch(r"[A-Za-z0-9*.]+", label):
        return rf"\tag{{{label}}}"
    is_symbol = label.startswith("\\") and "$" not in label
    return rf"\notag\qquad({label})" if is_symbol else rf"\notag\qquad\text{{({label})}}"


def _text(command: str, words: str) -> str:
    """math-core takes no mathematics within text, so the text is closed around it."""
    pieces = re.split(r"(?<!\\)\$|\\[()]", re.sub(r"\\(eq)?ref\{[^{}]*\}", r"$\g<0>$", words))
    pieces[::2] = [f"\\{command}{{" + re.sub(r"(?<!\\)[_&#]", r"\\\g<0>", text) + "}" for text in pieces[::2]]
    return "{" + "".join(pieces) + "}"


def _in_rows(latex: str, display: bool) -> str:
    """Give rows, alignment and tags the environment that they need. math-core would join the rows without it."""
    environment = DISPLAYED.fullmatch(latex)
    if environment and environment[1] != "equation":
        return latex
    body, star = (environment[3].strip(), environment[2]) if environment else (latex, "*")
    if (aligned := ALIGNED.fullmatch(body)) and r"\tag" in body:
        return rf"\begin{{align*}}{aligned[1]}\end{{align*}}"
    outermost = _outside_environments(body)
    if "&" in outermost or r"\\" in outermost:
        rows = "aligned" if "&" in outermost else "gathered"
        if r"\tag" in body:
            rows = rows.removesuffix("ed") + "*"
            return rf"\begin{{{rows}}}{body}\end{{{rows}}}"
        body = rf"\begin{{{rows}}}{body}\end{{{rows}}}"
    if environment or (display and r"\tag" in body):
        return rf"\begin{{equation{star}}}{body}\end{{equation{star}}}"
    return body


def _outside_environments(latex: str) -> str:
    depth, outside = 0, []
    for piece in re.split(r"(\\begin\b|\\end\b|\\.)", latex):
        depth += {r"\begin": 1, r"\end": -1}.get(piece, 0)
        if depth == 0 and piece != r"\&":
            outside.append(piece)
    return "".join(outside)
