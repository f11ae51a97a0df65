"""Who may use the page: a browser that has shown the token, on requests that the page itself makes."""

import secrets

from flask import Blueprint, Flask, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from grader.classroom.publish import one_line

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "style-src-attr 'unsafe-inline'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
ASSETS = ("static", "work_css")
"""The scripts and styles, which hold nothing of any student's."""
HOSTS = ("127.0.0.1", "localhost")

blueprint = Blueprint("access", __name__)


class Access:
    def __init__(self, prefix: str) -> None:
        self.token = secrets.token_urlsafe(24)
        self.ticket: str | None = secrets.token_urlsafe(24)
        """A token that works once. It goes on the browser's command line, which other users can read."""
        self.prefix = f"/{prefix}"
        """Browsers send a cookie to every port of a host, so ours is tied to a path that no other server knows."""

    def protect(self, app: Flask) -> None:
        app.config.update(
            SECRET_KEY=secrets.token_bytes(32),
            SESSION_COOKIE_NAME="review",
            SESSION_COOKIE_PATH=self.prefix,
            SESSION_COOKIE_SAMESITE="Strict",
            MAX_CONTENT_LENGTH=2**18,
        )
        app.before_request(self._admit)
        app.after_request(_harden)
        app.register_blueprint(blueprint, url_prefix=self.prefix)

    def _admit(self) -> ResponseReturnValue | None:
        if request.host.partition(":")[0] not in HOSTS:
            return _refusal("This page answers only at 127.0.0.1 and localhost.")
        if request.method == "GET" and self._takes(request.args.get("token", "")):
            session["admitted"] = True
            # No redirect for a newcomer: after a link from another site, it would come without the cookie.
            return redirect(url_for("pages.overview")) if "marker" in session else render_template("name.html")
        if not session.get("admitted"):
            return _refusal("Open the address that `grader review` printed, with its token.")
        elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
        if elsewhere or (request.method not in ("GET", "HEAD") and request.origin != request.host_url.rstrip("/")):
            return _refusal("This request came from another site.")
        if "marker" not in session and request.endpoint not in ("access.name", *ASSETS):
            return redirect(url_for("access.name"))
        return None

    def _takes(self, given: str) -> bool:
        if self.ticket and secrets.compare_digest(given.encode(), self.ticket.encode()):
            self.ticket = None
            return True
        return secrets.compare_digest(given.encode(), self.token.encode())


@blueprint.route("/name", methods=["GET", "POST"])
def name() -> ResponseReturnValue:
    if marker := one_line(request.form.get("marker", "")):
        if len(marker) > 60:
            abort(400, "Give a name of at most 60 characters.")
        session["marker"] = marker
        return redirect(url_for("pages.overview"), 303)
    return render_template("name.html")


@blueprint.get("/ready")
def ready() -> ResponseReturnValue:
    """Confirm that the server is running.

    A page asks this before it sends a form, so that what was typed is not lost if the server has stopped.
    """
    return "", 204


def _refusal(why: str) -> Response:
    return Response(f"{why}\n", 403, mimetype="text/plain")


def _harden(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint in ASSETS and response.status_code == 200:
        response.headers["Cache-Control"] = "private, max-age=60"
    return response
