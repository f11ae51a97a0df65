"""Marking PDFs, photos, figures and typed mathematics in a real browser."""

import base64
import csv
import re
import shutil
import zipfile

import pytest
from paper import BLUE, GREEN, RED, colour_at
from playwright.sync_api import expect
from review import homework
from review.serving import press, serving
from support import grade, grader, write

SHOWN = ".page:visible img"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return homework.graded(tmp_path_factory.mktemp("homework"))


@pytest.fixture(scope="module")
def server(graded, tmp_path_factory):
    """For the tests that save no mark."""
    with serving(shutil.copytree(graded, tmp_path_factory.mktemp("shared") / "out")) as running:
        yield running


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def drawn(page):
    """The picture that the marker sees, once the browser has decoded it."""
    picture = page.locator(SHOWN).first
    picture.evaluate("picture => picture.decode()")
    return page.request.get(picture.evaluate("picture => picture.src")).body()


def pin(page, x, y, text):
    drawn(page)
    box = page.locator(SHOWN).first.bounding_box()
    page.locator(SHOWN).first.click(position={"x": x * box["width"], "y": y * box["height"]})
    page.keyboard.type(text)
    page.keyboard.press("Escape")


def place_of(locator):
    """Where the middle of a pin is, as shares of the picture under it."""
    spot, sheet = locator.bounding_box(), locator.locator("xpath=../img").bounding_box()
    x = (spot["x"] + spot["width"] / 2 - sheet["x"]) / sheet["width"]
    return x, (spot["y"] + spot["height"] / 2 - sheet["y"]) / sheet["height"]


@pytest.mark.slow
def test_marks_and_pins_on_a_pdf_a_photo_and_a_figure_reach_the_export(browser, out, tmp_path):
    with serving(out) as server:
        page = server.visit(browser, "Maya")
        page.goto("written/")
        expect(page.get_by_label("Page", exact=True)).to_have_value("Page 3 of 4")
        page.keyboard.type("nSums over $H$")
        page.keyboard.press("Tab")
        page.keyboard.type("3")
        press(page, "Enter")
        expect(page.locator("label.item math")).to_have_count(1)
        pin(page, 0.25, 0.75, "Why is $x^2$ <b>small</b>?")
        pin(page, 0.5, 0.5, "Second thoughts")
        press(page, "Enter")

        expect(page.locator("h1")).to_have_text("bo")
        assert (colour_at(drawn(page), y=0.2), colour_at(drawn(page), y=0.8)) == (RED, BLUE)
        page.keyboard.type("1")
        press(page, "Enter")
        page.keyboard.type("s4")
        press(page, "Enter")

        page.goto("written/curve/cy")
        assert colour_at(drawn(page)) == GREEN
        pin(page, 0.5, 0.9, "Label the axes.")
        page.keyboard.type("s1.5")
        press(page, "Enter")
        for student in ("ada", "bo"):
            page.goto(f"written/curve/{student}")
            page.keyboard.type("0")
            press(page, "Enter")

        page.goto("written/union_bound/ada")
        drawn(page)
        assert place_of(page.locator(".sheet .pin").first) == pytest.approx((0.25, 0.75), abs=0.01)
        page.get_by_label("Remove this pin").last.click()
        with page.expect_navigation():
            page.get_by_role("button", name="Save", exact=True).click()

    rows = "".join(f"Participant {at},{id},{id},,7,-,\n" for at, id in enumerate(["ada", "bo", "cy", "di"], 1))
    header = "Identifier,Full name,Username,Grade,Maximum grade,Last modified (grade),Feedback comments\n"
    done = grader("export", out, "--to", "moodle", "--sheet", write(tmp_path, {"s.csv": header + rows}) / "s.csv")
    assert done.returncode == 0, done.stderr
    with (out / "upload/moodle-grades.csv").open(encoding="utf-8-sig", newline="") as file:
        sheet = {row["Full name"]: row for row in csv.DictReader(file)}
    assert {id: row["Grade"] for id, row in sheet.items()} == {"ada": "4", "bo": "3", "cy": "6.5"}
    assert "ada_quill.pdf, page 3: Why is" in (out / "feedback/ada.txt").read_text("utf-8")

    with zipfile.ZipFile(out / "upload/moodle-feedback.zip") as feedback:
        reports = [feedback.read(name).decode() for name in sorted(feedback.namelist()) if name.endswith(".html")]
    assert grader("report", out, "cy").returncode == 0
    for report in (reports[1], (out / "reports/cy.html").read_text("utf-8")):
        assert colour_at(base64.b64decode(re.search('image/jpeg;base64,([^"]+)', report)[1])) == GREEN
    page = browser.new_page()
    page.set_content(reports[0])
    assert place_of(page.locator(".sheet .pin")) == pytest.approx((0.25, 0.75), abs=0.01)
    expect(page.locator(".pinned p")).to_contain_text("<b>small</b>?")
    expect(page.locator(".pinned msup")).to_have_count(1)


@pytest.mark.slow
def test_pages_turn_by_keyboard_and_a_correction_is_remembered(browser, server):
    page = server.visit(browser, "Maya")
    page.goto("written/union_bound/di")
    assert colour_at(drawn(page)) == RED
    for key, colour in (("ArrowRight", GREEN), ("]", BLUE), ("]", BLUE), ("h", GREEN)):
        page.keyboard.press(key)
        assert colour_at(drawn(page)) == colour
    page.evaluate("remembering")
    colleague = server.visit(browser, "Omar")
    for problem, basis in (("union_bound", "Where a marker left it"), ("curve", "A guess: turn to the answer")):
        colleague.goto(f"written/{problem}/di")
        expect(colleague.locator("[data-basis]")).to_have_text(basis)
        assert colour_at(drawn(colleague)) == GREEN


def test_latex_reads_as_the_student_typed_it_even_on_a_phone(browser, server):
    page = server.visit(browser, "Maya", viewport={"width": 360, "height": 700})
    page.goto("written/union_bound/cy")
    answer = page.locator(".answer")
    text = re.sub(r"[\s\u2061]", "", answer.text_content())
    assert all(part in text for part in ("𝔼", "−logPr", "(H)", "(2)", r"$\oops{x_1*y}$")) and text.count("\\") == 1
    item = answer.locator("li").first.bounding_box()
    assert item["x"] - answer.bounding_box()["x"] > 20  # There is room for its number.
    assert colour_at(drawn(page)) == BLUE

    wide = answer.locator(".formula").last
    assert wide.locator("mi").first.bounding_box()["x"] > 0
    wide.evaluate("formula => formula.scrollBy(9999, 0)")
    assert wide.get_by_text("(2)").bounding_box()["x"] < 340
    for view in ("written/union_bound/cy", "written/union_bound/ada", "", "students/", "students/di", "rubric/curve"):
        page.goto(view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(page.get_by_role("link", name="Similar")).to_be_in_viewport(ratio=1)

    page.goto("written/union_bound/ed")
    expect(page.locator(".page:visible")).to_contain_text(re.compile(r"Problem 2\s+Proof\. We sum.*ε", re.DOTALL))


def test_a_damaged_document_costs_only_itself_and_a_lost_answer_is_looked_for(browser, server):
    page = server.visit(browser, "Maya")
    page.goto("written/union_bound/flo")
    for name in ("a.pdf", "b.png"):
        expect(page.locator(".page:visible .notice")).to_contain_text(re.compile(f"{name}.*damaged"))
        page.keyboard.press("l")
    assert colour_at(drawn(page)) == RED
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "c.png"

    page.goto("written/union_bound/gus")
    expect(page.locator("#everything")).to_contain_text("I ran out of time")
    page.goto("students/?only=attention")
    expect(page.locator("td a")).to_have_text(["bo", "di", "hal"])  # Two have no code, and one is the starter.


def test_hidden_names_are_nowhere_on_the_page_or_in_its_address(browser, server):
    page = server.visit(browser, "Maya")
    page.goto("written/union_bound/ada")
    with page.expect_navigation():
        page.get_by_role("button", name="Hide names").click()
    expect(page.locator("h1")).to_have_text(re.compile(r"Student [0-9A-F]{5}"))
    assert drawn(page)
    for _ in range(7):
        assert not re.search(r"(?<![0-9a-f])(ada|quill)(?![0-9a-f])|\b(bo|cy|di|flo|gus)\b", page.url + page.content())
        press(page, "j")
    answer = page.url
    page.locator("h1 a").click()
    expect(page.locator("#problem-curve")).to_contain_text("look for it in their file")
    page.goto(answer)
    with page.expect_navigation():
        page.get_by_role("button", name="Show names").click()
    expect(page.locator("h1")).to_have_text("ada")


@pytest.mark.slow
def test_a_comment_outlasts_a_restart_of_the_server(browser, out):
    with serving(out) as server:
        page = server.visit(browser, "Maya")
        page.goto("written/union_bound/gus")
        page.keyboard.type("cA long comment.")
    with serving(out) as server:
        page.keyboard.press("Control+Enter")
        expect(page.locator("#unreachable")).to_be_visible()
        tab = page.context.new_page()
        tab.goto(server.address)
        tab.get_by_label("Your name").fill("Maya")
        press(tab, "Enter")
        press(page, "Control+Enter")
    assert "A long comment." in (out / "feedback/gus.txt").read_text("utf-8")


@pytest.mark.slow
def test_canvas_students_get_their_pins_in_the_type_that_they_handed_in(browser, graded, tmp_path):
    download = {
        "núñezjosé_4101_88211_hw.py": homework.CODE,
        "núñezjosé_4101_88212_proofs.pdf": homework.PDF,
        "kimbruno_4102_88213_IMG.HEIC": homework.CLASS["bo.HEIC"],
        "ohcy_4103_88214_hw.ipynb": homework.CLASS["cy.ipynb"],
    }
    names = {4101: "Núñez, José", 4102: "Bruno Kim", 4103: "Cy Oh"}
    rows = "".join(f'"{name}",{id},,,A,\n' for id, name in names.items())
    header = "Student,ID,SIS User ID,SIS Login ID,Section,HW (9001)\n    Points Possible,,,,,7\n"
    sheet, out = write(tmp_path, {"sheet.csv": header + rows}) / "sheet.csv", tmp_path / "out"
    grade(graded.parent / "problems/hw.py", write(tmp_path / "download", download), out, "--jobs", 1)
    with serving(out) as server:
        page = server.visit(browser, "Maya")
        for problem in ("union_bound", "curve"):
            page.goto(f"written/{problem}/")
            for _ in names:
                pin(page, 0.5, 0.5, "Here.")
                page.keyboard.type("s1")
                press(page, "Enter")
    assert grader("export", out, "--to", "canvas", "--sheet", sheet).returncode == 0
    with zipfile.ZipFile(out / "upload/canvas-feedback.zip") as feedback:
        files = {name.split("_", 2)[2]: feedback.read(name) for name in feedback.namelist()}
    assert files["88212_feedback.pdf"].startswith(b"%PDF") and b"Here." in files["88211_feedback.py"]
    assert b"ftypheic" in files["88213_feedback.heic"][:16]
    assert b"data:image/jpeg" in files["88214_feedback.ipynb"]


@pytest.mark.slow
def test_a_name_is_found_without_its_accents_and_in_either_order(browser, graded, tmp_path):
    names = ["José Núñez", "Bruno Kim", "Søren O'Neil"]
    download = {f"{name}_{id}_assignsubmission_file_hw.py": homework.CODE for id, name in enumerate(names, 11)}
    grade(graded.parent / "problems/hw.py", write(tmp_path / "download", download), tmp_path / "out", "--jobs", 1)
    with serving(tmp_path / "out") as server:
        page = server.visit(browser, "Maya")
        for typed, name in zip(["Jose Nunez", "Kim, Bruno", "oneil soren"], names):
            page.goto(f"students/?q={typed}")
            expect(page.locator("td a")).to_have_text([name])
