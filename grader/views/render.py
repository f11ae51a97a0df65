"""Fills in the templates. In HTML, every value is escaped unless it has been typeset."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, select_autoescape
from markupsafe import Markup, escape

from grader.views.feedback import printable
from grader.views.typeset import typeset

_templates = Environment(
    loader=PackageLoader("grader.views"),
    autoescape=select_autoescape(),
    trim_blocks=True,
    keep_trailing_newline=True,
    finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
)
_templates.filters["ticks"] = lambda text: Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", escape(printable(text))))
_templates.filters.update(typeset=lambda text: typeset(printable(text)), number=lambda value: f"{round(value, 2):g}")


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
