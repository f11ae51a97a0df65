"""Looking at a graded class as staff do."""

from urllib.request import HTTPCookieProcessor, Request, build_opener

from review.serving import serving

from grader.classroom.gradebook import Gradebook
from grader.classroom.marks import final_marks


def results_in(out):
    with Gradebook(out) as book:
        return {marks.student.id: marks.result for marks in final_marks(book)}


def page_text(out, *paths):
    """Return the HTML of some pages of `grader review`."""
    with serving(out) as server:
        browser = build_opener(HTTPCookieProcessor())
        browser.open(server.address).read()
        origin = "/".join(server.root.split("/")[:3])
        browser.open(Request(f"{server.root}name", b"marker=TA", {"Origin": origin})).read()
        return [browser.open(server.root + path).read().decode() for path in paths]
