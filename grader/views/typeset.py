"""Typesets Markdown with mathematics as HTML and MathML, which browsers show with no script and no network.

As in Jupyter, formulas are taken out before the Markdown is read, so that neither damages the other. Anyone's text is
safe here: HTML in it stays text, and it loads nothing. What cannot be typeset is shown exactly as it was typed.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from grader.views.formulas import LatexSpan, to_mathml

PIECE = re.compile(
    r"""
    (?P<fence> ^[ ]{0,3}(?P<bars>`{3,}|~{3,})[^`\n]*$ .*? (?:^[ ]{0,3}(?P=bars)|\Z) )
    | (?<!`)(?P<ticks>`{1,3}) (?P<code> (?!`) (?:(?!\n[ ]*\n).){1,500}? ) (?<!`)(?P=ticks)(?!`)
    | \$\$ (?P<dollars> (?:\\.|\$(?!\$)|[^$\\])+ ) \$\$
    | \\\[ (?P<brackets> (?:\\[^][]|[^\\])+ ) \\\]
    | (?P<environment>
        \\begin\{(?P<name>(?:equation|align|aligned|alignat|flalign|gather|multline|eqnarray|displaymath|split
                            |cases|array|[pbvBV]?matrix)\*?)\}
        (?:(?!\\begin\{(?P=name)\}).)*? \\end\{(?P=name)\} )
    | \\\( (?P<parentheses> (?:\\[^()]|[^\\])+ ) \\\)
    | \$ (?P<dollar> (?:\\text[a-z]{0,6}\{[^{}]*\}|\\(?!text[a-z]{0,6}\{[^{}]*\}).|(?!\n[ ]*\n)[^$\\])+ ) \$(?!\d)
    | (?P<definition> ^[ ]*\\(?:(?:re)?newcommand|DeclareMathOperator|def)\b [^\n]* \}[ ]*$ )
    | \\[$*_#`]
    | (?P<literal> \\[^a-zA-Z\s] | (?<=[\w)])\*{1,2}(?=[\w(]) | ^-(?=[ ]*\d*[ ]*$) | [\ue000\ue001] )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
"""Code, a formula, or characters that Markdown would swallow, such as the stars of 2*x*y."""
DISPLAYED = ("dollars", "brackets", "environment")
INLINE = ("parentheses", "dollar", "definition")
PLACEHOLDER = re.compile("\ue000(\\d+)\ue001")


@lru_cache(maxsize=256)
def typeset(markdown: str) -> Markup:
    """Typeset paragraphs of Markdown, such as a statement or a proof."""
    pieces = [piece for piece in PIECE.finditer(markdown) if piece.lastgroup not in (None, "fence", "code")]
    text, done = "", 0
    for number, piece in enumerate(pieces):
        text += f"{markdown[done : piece.start()]}\ue000{number}\ue001"
        done = piece.end()
    context = {
        "typed": {str(number): escape(piece[0]) for number, piece in enumerate(pieces)},
        "typeset": {str(number): html for number, html in enumerate(_as_html(pieces))},
    }
    return Markup(_markdown.render(text + markdown[done:], context))


@lru_cache(maxsize=1024)
def typeset_line(text: str) -> Markup:
    """Typeset the formulas and the `code` in a comment or a message, and leave every other character as it is."""
    pieces = list(PIECE.finditer(text))
    html, done = Markup(), 0
    for piece, shown in zip(pieces, _as_html(pieces)):
        html += text[done : piece.start()] + shown
        done = piece.end()
    return html + text[done:]


def _as_html(pieces: list[re.Match[str]]) -> list[Markup]:
    formulas = {
        piece: LatexSpan(_unquoted(piece, piece[kind]), display=kind in DISPLAYED)
        for piece in pieces
        if (kind := piece.lastgroup) and kind in DISPLAYED + INLINE
    }
    converted = dict(zip(formulas, to_mathml(list(formulas.values()))))

    def html(piece: re.Match[str]) -> Markup:
        if mathml := converted.get(piece):
            # Only an HTML element can scroll to both ends of a formula that is wider than the screen.
            return Markup(f'<span class="formula">{mathml}</span>' if formulas[piece].display else mathml)
        if piece in formulas:
            return Markup('<code class="typed">{}</code>').format(piece[0])
        return Markup("<code>{}</code>").format(piece["code"]) if piece["code"] else escape(piece[0])

    return [html(piece) for piece in pieces]


def _unquoted(piece: re.Match[str], latex: str) -> str:
    """Take the marks of a quotation off the lines of a formula that stands in one."""
    if "\n" not in latex:
        return latex
    line_start = piece.string.rfind("\n", 0, piece.start()) + 1
    return re.sub(r"\n *>", "\n", latex) if piece.string.startswith(">", line_start) else latex


def _restored(html: str, pieces: dict[str, Markup]) -> str:
    return PLACEHOLDER.sub(lambda found: pieces.get(found[1], found[0]), str(html))


def _text(renderer: Any, tokens: Sequence[Token], index: int, options: Any, context: Any) -> str:
    return _restored(escape(tokens[index].content), context["typeset"])


def _code(renderer: Any, tokens: Sequence[Token], index: int, options: Any, context: Any) -> str:
    code = f"<code>{_restored(escape(tokens[index].content), context['typed'])}</code>"
    return f"<pre>{code}</pre>\n" if tokens[index].block else code


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Say whether some text may become a link.

        Only an address makes a link, so that E[X](1 - p) keeps its brackets.
        """
        return url.startswith(("https://", "http://", "mailto:"))


# Without these rules, "[1]: by Jensen" is no link's definition, and a line with only "=" on it makes no heading.
_markdown = _Markdown("js-default").disable(["image", "reference", "lheading"])
_markdown.add_render_rule("text", _text)
for _rule in ("code_inline", "code_block", "fence"):
    _markdown.add_render_rule(_rule, _code)
