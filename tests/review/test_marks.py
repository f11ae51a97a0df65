"""Groups, overrides and the rubric in a real browser, while students hand in again and colleagues mark."""

import shutil

import pytest
from classroom.desk import grades, say
from playwright.sync_api import expect
from review.serving import press, serving
from support import write

SET = '''
    """Week 4."""
    from grader import problem, written

    def numbers(rng, size):
        return dict(x=rng.uniform(1, 1000))

    @problem(points=4, inputs=numbers, cases=2)
    def double(x: float) -> float:
        """Twice x."""

    @problem(points={"first": 1, "second": 1}, inputs=numbers, cases=2, builds_on=[double])
    def pair(x: float) -> tuple[float, float]:
        """Twice x, and x plus one."""

    @written(points=4)
    def proof():
        """Prove it."""
'''
REFERENCE = "def double(x):\n    return 2 * x\ndef pair(x):\n    return 2 * x, x + 1\n"


def work(double="3 * x", second="x + 1", version=1):
    code = f"def double(x):\n    return {double}\ndef pair(x):\n    return double(x), {second}\n"
    return code + f"proof = 'Proof {version}.'\n"


CLASS = {
    "ada.py": work(),
    "bo.py": work(second="x + 70", version=2),
    "cy.py": work(second="x * x", version=3),
    "di.py": work("x * x", "x + 70"),
}


def grade(course, files):
    say("grade", course / "problems/week4.py", write(course / "class", files), "--out", course / "out")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = write(tmp_path_factory.mktemp("marks"), {"problems/week4.py": SET, "reference/week4.py": REFERENCE})
    grade(course, CLASS)
    return course


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def fill(place, **fields):
    for name, text in fields.items():
        place.locator(f"[name={name}]").fill(text)


def click(page, place, button):
    with page.expect_navigation():
        place.get_by_role("button", name=button).first.click()


def override(page, problem, **fields):
    section = page.locator(f"#problem-{problem}")
    section.get_by_text("Override").click()
    fill(section, **fields)
    return section


@pytest.mark.slow
def test_a_groups_mark_while_members_appeal_and_hand_in_again(browser, course):
    with serving(course / "out") as server:
        page = server.visit(browser, "Maya")
        page.goto("groups/pair/bo")  # They have follow-through credit, and are grouped by their own fault.
        expect(page.locator(".chips a")).to_have_text(["bo", "di"])
        expect(page.locator(".list")).not_to_contain_text("It fails even so.")

        page.goto("groups/double/ada")
        fill(page, score="1", comment="Twice, not thrice.")
        grade(course, {"ada.py": work("x * x")})
        click(page, page, "Save and next")
        expect(page.get_by_role("alert")).to_contain_text("Not saved.")
        expect(page.locator(".chips a")).to_have_text(["bo", "cy"])
        expect(page.locator("textarea")).to_have_value("Twice, not thrice.")
        click(page, page, "Save and next")

        page.goto("students/bo")
        click(page, override(page, "double", score="", comment="See me."), "Save")
        expect(page.locator("#problem-double .points")).to_have_text("1 / 4")
        override(page, "double", score="3", reason="appeal")
        click(page, override(page, "proof", score="2", reason="on paper"), "Save")

        grade(course, {"cy.py": work(second="x * x", version=4)})
        assert grades(course / "out", "double") == {"ada": "0", "bo": "3", "cy": "", "di": "0"}
        page.goto("groups/double/cy")
        click(page, page, "Save and next")

        page.goto("")
        expect(page.locator(".figures .points")).to_have_text("1.25 / 6")  # The checks gave 2, 1, 1 and 1.
    assert grades(course / "out", "double") == {"ada": "0", "bo": "3", "cy": "1", "di": "0"}
    assert grades(course / "out") == {"ada": "", "bo": "6", "cy": "", "di": ""}


def test_two_markers_share_a_rubric_and_the_file_alone_holds_their_marks(browser, course, tmp_path):
    with serving(course / "out") as server:
        maya, omar = server.visit(browser, "Maya"), server.visit(browser, "Omar")
        omar.goto("rubric/proof")
        for text in ("Base case", "Step"):
            fill(omar, text=text, points="1")
            click(omar, omar, "Add")

        maya.goto("written/proof/ada")
        maya.keyboard.type("1")
        omar.locator("[name=item_points]").first.fill("2")
        omar.locator("[name=item_text]").last.fill("Inductive step")
        press(omar, "Enter")
        press(maya, "Enter")
        expect(maya.get_by_role("alert")).to_contain_text("A rubric item that you ticked has changed")
        expect(maya.locator("label.item")).to_contain_text(["Base case+2", "Inductive step+1"])
        press(maya, "Enter")

        omar.goto("written/proof/ada")
        press(omar, "Enter")
        omar.goto("written/proof/ada")
        expect(omar.locator(".given b")).to_have_text("Maya")
        server.process.kill()

    (copy := tmp_path / "copy").mkdir()
    shutil.copy(course / "out/gradebook.sqlite", copy)
    assert "ada, proof: rubric, by Maya" in say("adjust", copy)
