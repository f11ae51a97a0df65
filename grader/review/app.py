"""Puts the page together."""

from flask import Flask, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from grader.base.errors import GraderError
from grader.classroom.marks import Marks, number
from grader.classroom.records import AS_A_GROUP
from grader.review.access import Access
from grader.review.clusters import spelt
from grader.review.marking import seal, seal_of
from grader.review.overview import concerns
from grader.review.pages import pages
from grader.review.state import Desk
from grader.views import feedback
from grader.views.typeset import typeset


def create_app(desk: Desk, access: Access) -> Flask:
    app = Flask(__name__, static_url_path=f"{access.prefix}/static")
    app.extensions["desk"] = desk
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        concerns=concerns, details=feedback.details, number=number, short=_short, spelt=spelt, typeset=typeset, who=_who
    )
    app.jinja_env.globals.update(AS_A_GROUP=AS_A_GROUP, publisher=desk.publisher, seal=seal, seal_of=seal_of)
    app.register_blueprint(pages, url_prefix=access.prefix)
    app.register_error_handler(HTTPException, _error)
    app.register_error_handler(GraderError, _error)
    access.protect(app)
    return app


def _who(row: Marks) -> str:
    return feedback.printable(row.student.name or row.student.id)[:200]


def _short(value: float | None) -> str:
    return "–" if value is None else number(round(value, 2))


def _error(error: HTTPException | GraderError) -> ResponseReturnValue:
    message, code = (error.description, error.code) if isinstance(error, HTTPException) else (error, None)
    return render_template("error.html", message=message), code or 500
