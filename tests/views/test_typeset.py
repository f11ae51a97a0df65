"""Mathematics as students type it."""

import ast
import re
import subprocess
import sys
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from grader.views.formulas import MATHML
from grader.views.typeset import typeset, typeset_line

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"
READS = {
    r"$-x + 1$": "−x+1",
    r"\(a_1 * b_1 * c\)": "a1∗b1∗c",
    r"\[ \mathbb E[X] \]": "𝔼[X]",
    "so that\n$$\n- a\n+ b\n$$\nholds": "sothat−a+bholds",
    "\\begin{align}\na &= b \\label{one} \\\\\n&\\le c\n\\end{align} by $\\eqref{one}$": "a=b(1)≤c(2)by(1)",
    r"$$\begin{aligned} a &= b \\[2pt] &= c \end{aligned}$$": "a=b=c",
    r"$$\begin{aligned} a &= b \tag{7} \\ &= c \end{aligned}$$": "a=b(7)=c",
    r"\begin{equation}\begin{split} a &= b \\ &= c \end{split}\end{equation}": "a=b=c(1)",
    r"\begin{eqnarray*} a &=& b \end{eqnarray*}": "a=b",
    r"$$x = 1 \tag{2}$$": "x=1(2)",
    r"$$x \tag{$\star$}$$": "x(⋆)",
    r"$$x \tag{by Jensen}$$": "x(byJensen)",
    r"$\newcommand{\R}{\mathbb{R}}$ Let $x \in \R^d$": "Letx∈ℝd",
    "\\newcommand{\\ip}[2]{\\langle #1, #2 \\rangle}\n\n$\\ip{a}{b}$": "⟨a,b⟩",
    r"$\newcommand{\E}[1][x]{\mathbb E_{#1}} \E f + \E[y] g$": "𝔼xf+𝔼yg",
    r"$\DeclareMathOperator*{\amin}{amin} \def\w{\beta} \amin_\w$": "aminβ",
    r"$\begin{cases} 1 & \text{if $x > 0$} \\ 0 & \mbox{else} \end{cases}$": "{1ifx>00else",
    r"$\sum_{\substack{i \\ j}} \mathbbm{1}$": "∑ij𝟙",
    "> $$\n> a\n> > b\n> $$": "a>b",
    r"$ 95% \le p $": "95%≤p",
    r"$\text{max_iter}$": "max_iter",
    r"$\mathop{\mathrm{argmin}}\limits_w$": "argminw",
    "| a | b |\n|---|---|\n| $|x|$ | 2 |": "ab|x|2",
}


def words(html):
    return re.sub(r"[\s\u2061-\u2064]", "", unescape(re.sub("<[^>]*>", "", html)))


@pytest.mark.parametrize("typed", READS)
def test_a_formula_reads_as_its_author_meant(typed):
    html = typeset(typed)
    assert "<math" in html and "typed" not in html
    assert words(html) == READS[typed]


def test_rows_stay_apart_and_a_function_stands_off_its_factor():
    assert typeset(r"$$a \\ b$$").count("<mtr>") == typeset(r"\[a &= 1 \\ b &= 2\]").count("<mtr>") == 2
    assert re.search(r"<mi>a</mi><mspace width=.*cos", typeset(r"$a \cos t$"))


@pytest.mark.parametrize(
    "typed",
    [
        r"$\unknown{x_1} * \{a\} * b$",
        r"$$\frac{1}{2$$",
        r"\[x^2^3\]",
        r"an open $\{x\} \\ \|w\|",
        "2*x*y and a**b**c",
        "from $5 to $10",
        "[1]: Vapnik",
        "E[X](1-p)",
        "a\n=\nb",
        r"$\def\a{\a\a}\a$",
        r"$\eqref{nowhere}$",
        "$" + r"\sqrt" * 20_000 + " x$",
        "$" + r"\def\a#1{\sqrt\sqrt\sqrt\sqrt\sqrt#1}" + r"\a" * 900 + " x$",
    ],
    ids=lambda typed: typed[:30],
)
def test_what_cannot_be_typeset_is_shown_as_typed(typed):
    for html in (typeset(typed), typeset_line(typed)):
        assert unescape(re.sub("<[^>]*>", "", html)).strip() == typed


def test_the_deepest_formulas_that_are_converted_do_not_overflow_the_stack():
    for opening, closing in ((r"\sqrt", ""), ("{a", "}"), (r"\sin(", ")"), (r"\bf x", ""), (r"\hat ", "")):
        assert typeset("$" + opening * 1499 + " x" + closing * 1499 + "$")


def test_code_is_left_alone_and_lists_keep_their_numbers():
    assert typeset("`$x$`\n\n```\n$y$ \\{\n```\n\n    $z$").count("$") == 6
    assert '<ol start="3">' in typeset("3. Third")
    assert typeset_line("Call `f(<x>)`, *not* _g_") == "Call <code>f(&lt;x&gt;)</code>, *not* _g_"


PIECES = ["$", "$$", "\n", "`", "{", "}", r"\text{", r"\href{", r"\color{", '"', "&lt;", MARKUP, "![a](b)", r"\\", "&"]
PIECES += [
    "[a](javascript:1)",
    '[a](b "',
    '")',
    "x^2",
    r"\frac",
    r"\tag",
    r"\def\a",
    r"\a",
    "\ue0000\ue001",
    r"\label{",
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_nothing_that_is_typeset_can_run_or_load(text):
    for html in (typeset(text), typeset_line(text)):
        assert set(re.findall(r"<(\w+)", html)) <= {"p", "code", "pre", "a", "br", "span", *MATHML.split()}
        for tag in re.findall("<[^>]*>", html):
            assert not re.search(r' (on\w+|src|id)="|href="javascript|url\(', tag)


def test_the_compiled_libraries_load_only_for_a_formula():
    code = "import sys, grader.views.render; sys.exit('math_core' in sys.modules or 'nh3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_formula_of_the_built_in_sets_is_typeset():
    for path in sorted((ROOT / "problems").glob("[a-z]*.py")):
        documented = (ast.Module, ast.FunctionDef, ast.ClassDef)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            html = typeset(ast.get_docstring(node) or "") if isinstance(node, documented) else ""
            assert 'class="typed"' not in html and "$" not in html, path
