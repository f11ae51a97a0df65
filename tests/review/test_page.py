"""A small class, marked in a real browser."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from review.serving import press, serving
from support import grade, grader, write

MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"
NAME = "<img src=x onerror=alert(1)>"
SET = '''
    """Week 3."""
    from grader import borrow, written

    ridge = borrow("ridge", "ridge")

    @written(points=3)
    def proof():
        """Prove that $w$ is unique."""
'''
RIGHT = "np.linalg.solve(X.T @ X + len(y) * lam * np.eye(X.shape[1]), X.T @ y)"
SUMMED = "np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)"


def work(result, proof="It is convex in $w^2$."):
    return f"import numpy as np\ndef ridge(X, y, lam):\n    return {result}\nproof = {proof!r}\n"


NOTEBOOK = [
    dict(cell_type="code", source=work(f"np.float32({SUMMED})").partition("proof")[0]),
    dict(cell_type="markdown", source="**Answer: proof**\n\nFrom a notebook."),
]
CLASS = {
    "ada.py": work(SUMMED),
    "bo.py": work("X.T @ np.linalg.inv(X @ X.T + lam * np.eye(len(X))) @ y"),
    "cy.ipynb": json.dumps(dict(cells=NOTEBOOK)),
    "di.py": work(RIGHT.replace("len(y)", "7")),
    "ed.py": work(RIGHT.replace("len(y)", "8")),
    "flo.py": work(RIGHT, "We did this together."),
    "hal.py": b"%PDF-1.4",
    f"z{NAME}.py": work(
        f"print({MARKUP!r}) or int({MARKUP!r})", f"{MARKUP} [a](javascript:alert(1)) $\\text{{{NAME}}}$"
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = write(
        tmp_path_factory.mktemp("review"),
        {
            "problems/week3.py": SET,
            "reference/week3.py": "",
            "groups.csv": "group,student\nfg,flo\nfg,gus\n",
            **{f"class/{name}": text for name, text in CLASS.items()},
        },
    )
    grade(folder / "problems/week3.py", folder / "class", folder / "out", "--groups", folder / "groups.csv")
    return folder


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded / "out", tmp_path / "out")


@pytest.fixture(scope="module")
def shared(graded, tmp_path_factory):
    """A server for tests that leave each other's students alone."""
    with serving(shutil.copytree(graded / "out", tmp_path_factory.mktemp("shared") / "out")) as server:
        yield server


def table(path, key="student"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def add_item(page, text, points):
    page.keyboard.type(f"n{text}")
    page.keyboard.press("Tab")
    page.keyboard.type(points)
    press(page, "Enter")


def override(page, student, problem, **fields):
    page.goto(f"students/{student}")
    section = page.locator(f"#problem-{problem}" if problem else "#total")
    section.get_by_text("Override").click()
    for name, text in fields.items():
        section.locator(f"[name={name}]").fill(text)
    with page.expect_navigation():
        section.get_by_role("button", name="Save").click()


def test_marks_given_by_keyboard_reach_the_export_and_outlast_a_regrade(browser, graded, out, tmp_path):
    with serving(out) as server:
        page = server.visit(browser, "Maya")
        page.get_by_role("link", name="Summed loss").click()
        expect(page.locator(".chips a")).to_have_text(["ada", "bo", "cy"])
        expect(page.locator(".list .tally")).to_have_text(["3", "1", "1", "1"])
        page.wait_for_load_state()
        page.keyboard.type("s2,5")
        page.keyboard.press("Escape")
        page.keyboard.type("cIt is a mean.")
        press(page, "Control+Enter")
        expect(page.get_by_role("status")).to_have_text("Saved for 3 students")

        page.goto("written/")
        expect(page.locator(".answer msup")).to_have_count(1)
        add_item(page, "Shows convexity", "2")
        add_item(page, "Shows existence", "1")
        press(page, "Enter")
        expect(page.locator("h1")).to_have_text("bo")
        page.keyboard.type("121")
        expect(page.locator("output")).to_have_text("1")
        page.keyboard.type("cWhy convex?")
        press(page, "Control+Enter")
        expect(page.locator(".answer")).to_have_text("From a notebook.")
        for _ in range(3):
            press(page, "j")
        expect(page.locator("h1")).to_have_text("flo, gus")
        page.keyboard.type("1")
        press(page, "Enter")

        page.goto("rubric/proof")
        page.get_by_label("Points").first.fill("1.5")
        press(page, "Enter")

        again = write(tmp_path / "again", {**CLASS, "bo.py": CLASS["bo.py"] + "# second thoughts\n"})
        grade(graded / "problems/week3.py", again, out, "--change-secret")
        page.goto("written/proof/bo")
        expect(page.locator(".given")).to_contain_text("has changed since this mark.")
        page.goto("groups/ridge/ada")
        expect(page.locator(".notice")).to_contain_text("1 student here joined or handed in again")
        page.goto("students/?only=attention")
        expect(page.locator("td a")).to_have_text(["bo", "hal"])
        for view in ("groups/ridge/ada", "written/proof/bo"):
            page.goto(view)
            press(page, "Enter")

    rows = "".join(f"Participant {at},{id},{id},,7,-,\n" for at, id in enumerate(["ada", "bo", "cy", "gus"], 1))
    header = "Identifier,Full name,Username,Grade,Maximum grade,Last modified (grade),Feedback comments\n"
    write(tmp_path, {"sheet.csv": header + rows})
    done = grader("export", out, "--to", "moodle", "--sheet", tmp_path / "sheet.csv")
    assert done.returncode == 0, done.stderr
    sheet = table(out / "upload/moodle-grades.csv", "Full name")
    assert {id: row["Grade"] for id, row in sheet.items()} == {"ada": "5", "bo": "3.5", "gus": "5.5"}
    for words in ("It is a mean.", "Shows existence (+1)", "Why convex?"):
        assert words in sheet["bo"]["Feedback comments"] and words in (out / "feedback/bo.txt").read_text("utf-8")
    assert "Maya" not in sheet["bo"]["Feedback comments"]


@pytest.mark.slow
def test_two_markers_on_two_servers_never_replace_a_mark_unseen(browser, out):
    with serving(out) as one, serving(out) as other:
        maya, omar = one.visit(browser, "Maya"), other.visit(browser, "Omar")
        for view, score in (("written/proof/ada", "3"), ("groups/ridge/ada", "2")):
            maya.goto(view)
            omar.goto(view)
            maya.keyboard.type(f"s{score}")
            press(maya, "Enter")
            omar.keyboard.type("s0.5")
            press(omar, "Enter")
            expect(omar.get_by_role("alert")).to_contain_text("Not saved.")
            expect(omar.locator(".given")).to_contain_text(f"Maya gave {score}")
            expect(omar.locator("[name=score]")).to_have_value("0.5")
            if view.startswith("written"):
                press(omar, "Enter")

        override(maya, "bo", "ridge", score="4", reason="Asked in office hours")
        press(omar, "Enter")
        expect(omar.locator(".given.stale")).to_contain_text("bo (by Maya)")
        press(omar, "Enter")
        maya.goto("students/ada")
        expect(maya.locator("#problem-proof .given")).to_contain_text(["Omar gave 0.5", "Maya gave 3"])

    grades = table(out / "grades.csv")
    assert [grades[id]["ridge"] for id in ("ada", "bo", "cy", "di")] == ["0.5", "4", "0.5", "1"]
    assert grades["ada"]["score"] == "1"
    feedback = (out / "feedback/bo.txt").read_text("utf-8")
    assert "Staff changed this score from 1 to 4." in feedback and "office hours" not in feedback


@pytest.mark.slow
def test_markers_on_one_server_get_different_answers(browser, shared):
    maya, omar = shared.visit(browser, "Maya"), shared.visit(browser, "Omar")
    maya.goto("written/")
    omar.goto("written/")
    assert maya.url != omar.url
    omar.goto(maya.url)
    expect(omar.locator(".notice")).to_have_text("Maya has this answer open too.")


@pytest.mark.slow
def test_a_refused_mark_says_why_and_keeps_what_was_typed(browser, shared):
    page = shared.visit(browser, "Maya")
    page.on("dialog", lambda dialog: dialog.accept())
    for fields, why in (
        (dict(score="2"), "Give a reason"),
        (dict(score="nan", reason="r"), "from 0 to 4"),
        (dict(score="2/4", reason="r"), "'2/4' is not a number"),
    ):
        override(page, "di", "ridge", comment="A long comment.", **fields)
        expect(page.get_by_role("alert")).to_contain_text(why)
        expect(page.locator("#problem-ridge textarea")).to_have_value("A long comment.")
        expect(page.locator(".given")).to_have_count(0)

    page.goto("written/proof/ed")
    page.keyboard.type("s9")
    page.keyboard.press("Escape")
    add_item(page, "Half of a refused form", "1")
    expect(page.get_by_role("alert")).to_contain_text("from 0 to 3")
    expect(page.locator("label.item", has_text="Half of")).to_have_count(0)


def test_unreadable_work_gets_a_total_that_can_be_removed(browser, shared):
    page = shared.visit(browser, "Maya")
    override(page, "hal", "", score="6", reason="Marked on paper")
    expect(page.locator("#total .points")).to_have_text("6 / 7")
    page.get_by_text("Override").click()
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#total .notice")).to_contain_text("hal.py is a PDF")


def test_markup_stays_text_even_without_the_content_policy(browser, shared):
    page = shared.visit(browser, NAME, bypass_csp=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("dialog", lambda dialog: (requests.append("a dialog"), dialog.dismiss()))
    page.goto("students/?q=ONERROR")
    file = page.locator("td a").get_attribute("href").rpartition("/")[2]
    page.goto(f"written/proof/{file}")
    add_item(page, MARKUP, "1")
    override(page, file, "ridge", score="1", comment=f"</textarea>{MARKUP}", reason=f'">{MARKUP}')

    for view, places in {
        f"students/{file}": ["h1", ".code", ".feedback .faint", ".given"],
        f"groups/ridge/{file}": ["h1", ".list", ".chips", ".code", ".feedback"],
        f"written/proof/{file}": ["h1", ".answer", ".rubric"],
        "written/proof/?page=1": ["table"],
        f'students/?q=">{NAME}': ["header"],
        "rubric/proof": ["header"],
        f"similar/{file}/ada": ["h1", ".code"],
    }.items():
        page.goto(view)
        for place in places:
            assert NAME in "".join(page.locator(place).all_text_contents()), (view, place)
        assert page.locator("body img, body script, [onerror], [href^=javascript]").count() == 0, view
    assert all(url.startswith(shared.root) and not url.endswith("/x") for url in requests)


def ask(server, view, method="GET", body=None, **headers):
    address = urlsplit(server.root)
    with closing(HTTPConnection(address.netloc)) as connection:
        sent = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(
            method, address.path + view, body, {"Content-Type": "application/x-www-form-urlencoded", **sent}
        )
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def test_no_token_gets_nothing(shared):
    views = ["", "?token=", "?token=%C3%A9", "name", "students/ada", "students/ada/text", "static/review.js", "nowhere"]
    for view in views:
        for response in (ask(shared, view), ask(shared, view, "POST", "marker=a", Cookie="review=forged")):
            assert (response.status, response.getheader("Set-Cookie")) == (403, None)
            assert response.text == "Open the address that `grader review` printed, with its token.\n"


def test_the_cookie_works_only_from_the_page_itself(shared):
    address = urlsplit(shared.address)
    welcome = ask(shared, f"?{address.query}")
    cookie, *flags = welcome.getheader("Set-Cookie").split("; ")
    assert set(flags) == {"HttpOnly", "SameSite=Strict", f"Path={address.path.rstrip('/')}"}
    assert "default-src 'none'" in welcome.getheader("Content-Security-Policy")

    def name(**headers):
        return ask(shared, "name", "POST", "marker=Maya", Cookie=cookie, **headers).status

    own = f"http://{address.netloc}"
    assert name(Origin=own) == 303
    assert name() == name(Origin="null") == name(Origin="http://127.0.0.1:1") == 403
    assert name(Origin=own, Sec_Fetch_Site="same-site") == 403
    assert name(Origin="http://rebound.example", Host="rebound.example") == 403
    assert ask(shared, f"?{address.query}", Host="rebound.example").status == 403


def test_a_mark_outlasts_a_lost_set_an_unwritable_file_and_a_crash(browser, out):
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as db, db:
        db.execute("UPDATE setup SET set_name = replace(set_name, 'week3.py', 'moved.py'), set_nearby = NULL")
    (out / "grades.csv").unlink()
    (out / "grades.csv").mkdir()
    with serving(out) as server:
        page = server.visit(browser, "Maya")
        page.goto("written/")
        page.keyboard.type("s3")
        press(page, "Enter")
        server.process.kill()
    (out / "grades.csv").rmdir()
    with serving(out):
        pass
    assert table(out / "grades.csv")["ada"]["score"] == "4"


def test_a_wrong_folder_or_a_busy_port_is_one_line(shared, out, tmp_path):
    for arguments, why in (([tmp_path], "no gradebook"), ([out, "--port", urlsplit(shared.root).port], "--port")):
        done = grader("review", *arguments)
        assert done.returncode == 2 and why in done.stderr and done.stderr.count("\n") == 1
