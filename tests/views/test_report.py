"""HTML reports."""

import re
from html.parser import HTMLParser

import pytest
from support import ROOT, grade, grader, write

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"
RIGHT = (ROOT / "examples/class/ada.py").read_text()
NAME = "<u onclick=x>eve"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    files = {
        "ada.py": RIGHT,
        "bao.py": RIGHT.replace("n * lam", "lam"),
        f"{NAME}.py": f"def ridge(X, y, lam):\n    print({MARKUP!r})\n    raise ValueError({MARKUP!r})\n",
        "gus.py": b"%PDF-1.4",
    }
    grade("ridge", write(folder / "class", files), folder / "out")
    assert not (folder / "out/reports").exists()
    done = grader("report", folder / "out")
    assert done.returncode == 0, done.stderr
    return folder / "out"


def test_a_report_has_statements_marks_a_hint_and_the_students_own_plot(out):
    ada, bao = ((out / f"reports/{name}.html").read_text() for name in ("ada", "bao"))
    assert "<mfrac>" in bao and "a sum or a mean" in bao and "np.sqrt(lam)" in bao and "1 / 4" in bao
    [right], [wrong] = (re.findall('src="(data:image/png[^"]+)"', page)[:1] for page in (ada, bao))
    assert right != wrong
    assert all(value.startswith(("data:", "#")) for name, value in Page(bao).attributes if name in ("src", "href"))
    assert (out / "secret.txt").read_text().strip() not in bao


def test_a_report_shows_the_failing_line_and_keeps_markup_as_text(out):
    [html] = [path.read_text() for path in (out / "reports").glob("*eve*")]
    page = Page(html)
    assert '<span class="here"><i>3</i>    raise ValueError' in html
    assert page.text.count(MARKUP) >= 3 and NAME in page.text
    assert not page.tags & {"script", "img", "u"}


def test_unreadable_work_gets_a_report_that_says_why(out):
    assert "is a PDF" in (out / "reports/gus.html").read_text()


def test_code_in_a_message_is_in_code_type(out):
    [html] = [path.read_text() for path in (out / "reports").glob("*eve*")]
    assert "<code>ridge_operator</code> is not defined" in html and "&lt;code&gt;" not in html
