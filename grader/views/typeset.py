"""Markdown with mathematics, as HTML and MathML, which browsers typeset with no script and no network."""

from functools import lru_cache
from html import unescape
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

MATHML = """
    math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover
"""
ATTRIBUTES = """
    accent columnalign display displaystyle fence form largeop linethickness lspace mathvariant maxsize minsize
    movablelimits rspace scriptlevel separator stretchy symmetric width
"""


def _mathml(latex: str, options: dict[str, Any]) -> str:
    """The converter copies parts of its input into text and attributes, and students write that input too."""
    try:
        tree = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
        for element in tree.iter():
            element.text = element.text and unescape(element.text)
        converted = tostring(tree, encoding="unicode", short_empty_elements=False)
    except Exception:
        return f"<code>{escape(latex)}</code>"
    return nh3.clean(converted, tags=set(MATHML.split()), attributes={"*": set(ATTRIBUTES.split())})


_markdown = MarkdownIt("js-default").disable("image")
_markdown.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_mathml)


@lru_cache(maxsize=256)
def typeset(markdown: str) -> Markup:
    """Safe for anyone's text: HTML in it stays text, and it loads nothing."""
    return Markup(_markdown.render(markdown))
