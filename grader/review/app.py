"""Puts the page together."""

from operator import attrgetter

from flask import Flask, Response, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

import grader.review.pages  # noqa: F401  It adds the views to the blueprint.
from grader.base.errors import GraderError
from grader.base.numbering import numbered
from grader.classroom.layers import showing
from grader.classroom.marks import number
from grader.review import aliases
from grader.review.access import Access
from grader.review.clusters import as_title
from grader.review.context import pages
from grader.review.forms import seal, seal_of, seal_of_fields, seal_of_row
from grader.review.site import Site
from grader.review.work import MOST_FILES
from grader.views import feedback
from grader.views.render import render
from grader.views.typeset import typeset, typeset_line


def create_app(site: Site, access: Access) -> Flask:
    app = Flask(__name__, static_url_path=f"{access.prefix}/static")
    app.extensions["site"] = site
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        concerns=attrgetter("concerns"),
        details=feedback.details,
        number=number,
        numbered=numbered,
        subtotal=feedback.subtotal,
        showing=showing,
        short=_short,
        as_title=as_title,
        typeset=typeset,
        typeset_line=typeset_line,
        who=aliases.who,
        without_file_names=aliases.without_file_names,
    )
    app.jinja_env.globals.update(
        publisher=site.publisher,
        seal=seal,
        seal_of=seal_of,
        seal_of_fields=seal_of_fields,
        seal_of_row=seal_of_row,
        most_files=MOST_FILES,
    )
    app.add_url_rule(f"{access.prefix}/static/work.css", "work_css", _work_css)
    app.register_blueprint(pages, url_prefix=access.prefix)
    app.register_error_handler(HTTPException, _error)
    app.register_error_handler(GraderError, _error)
    access.protect(app)
    return app


def _work_css() -> Response:
    """Return the style of formulas and pins, which the students' reports have too."""
    return Response(render("work.css"), mimetype="text/css")


def _short(value: float | None) -> str:
    return "–" if value is None else number(round(value, 2))


def _error(error: HTTPException | GraderError) -> ResponseReturnValue:
    message, code = (error.description, error.code) if isinstance(error, HTTPException) else (error, None)
    return render_template("error.html", message=message), code or 500
