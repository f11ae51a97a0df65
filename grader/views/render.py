"""Fills in the templates. In HTML, every value is escaped unless it has been typeset."""

from typing import Any

from jinja2 import Environment, PackageLoader, select_autoescape
from markupsafe import Markup

from grader.base.numbering import numbered, worth
from grader.views.feedback import check_points, printable, subtotal, total
from grader.views.typeset import typeset, typeset_line

_templates = Environment(
    loader=PackageLoader("grader.views"),
    autoescape=select_autoescape(),
    trim_blocks=True,
    keep_trailing_newline=True,
    finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
)
_templates.filters.update(
    typeset=lambda text: typeset(printable(text)),
    ticks=lambda text: typeset_line(printable(text)),
    number=lambda value: f"{round(value, 2):g}",
    numbered=numbered,
    check_points=check_points,
    subtotal=subtotal,
    total=total,
    worth=worth,
)


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
