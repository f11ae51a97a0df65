"""The class's figures and the students' feedback while proofs are being marked. Names are invented."""

import re
import shutil

import pytest
from classroom.desk import DOUBLE, HW2, ZERO, say
from support import write

from grader.classroom import marking
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import Mark
from grader.review.access import Access
from grader.review.app import create_app
from grader.review.publisher import Publisher
from grader.review.site import Site

PROOF = "proof = 'It is clear.'\n"
CLASS = {"ada.py": DOUBLE + PROOF, "ben.py": DOUBLE + PROOF + "# mine", "cy.py": ZERO + "proof = ''\n"}
RUBRIC = [("Shows existence", 1), ("Shows uniqueness", 3), ("Has a slip", -0.5)]


def grade(folder):
    return say("grade", HW2, folder / "class", "--out", folder / "out")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unfinished")
    write(folder / "class", CLASS)
    return folder, grade(folder)


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "copy")


@pytest.fixture
def visit(folder):
    """Return the text of a view of the review page, perhaps after sending it a form."""
    access = Access("path")
    client = create_app(Site(folder / "out"), access).test_client()
    client.get(f"{access.prefix}/?token={access.token}")

    def visit(view, **form):
        options = dict(method="POST", data=form, headers={"Origin": "http://localhost"}) if form else {}
        response = client.open(f"{access.prefix}/{view}", **options)
        assert response.status_code < 400
        return " ".join(re.sub("<[^>]*>", " ", response.text).split())

    visit("name", marker="Maya")
    return visit


def mark_ada(folder, ticked, score=None):
    with Gradebook(folder / "out") as book:
        ids = [marking.save_rubric_item(book, "proof", *item).id for item in RUBRIC]
        mark = Mark(marker="Maya", layer="answer", score=score, items=tuple(ids[at] for at in ticked))
        marking.give_mark(book, book.entries(["ada"]), "proof", mark)


def feedback(folder):
    with Publisher(folder / "out"):
        pass
    return (folder / "out/feedback/ada.txt").read_text("utf-8")


def test_the_figures_are_of_the_automatic_scores_until_marking_ends(graded, folder, visit):
    assert "Automatic scores of 3 students: mean 4.00 of 6, median 6.00, from 0 to 6" in graded[1]
    assert "proof   2 to mark" in graded[1]
    assert "4 / 6 mean automatic score 6 median" in visit("") and "mean 0 of 4" not in visit("")

    say("adjust", folder / "out", "override", "ada", "4", "--problem", "proof", "--reason", "on paper")
    assert "4.00 of 4 (1 marked, 1 to mark)" in grade(folder) and "mean 4 of 4" in visit("")

    say("adjust", folder / "out", "override", "ben", "2", "--problem", "proof", "--reason", "on paper")
    printed = grade(folder)
    assert "Final scores of 3 students: mean 6.00 of 10, median 8.00" in printed and "2.00 of 4\n" in printed
    assert "6 / 10 mean final score" in visit("")


def test_a_total_from_staff_is_out_of_all_the_points(folder):
    assert "Score: 6/6 so far, and 4 points not yet judged" in feedback(folder)
    say("adjust", folder / "out", "override", "ada", "9", "--reason", "oral exam")
    assert feedback(folder).endswith("Score: 9/10\n")


@pytest.mark.parametrize(
    ("ticked", "score", "missed"),
    [
        ([0], None, ["Shows uniqueness (worth 3)"]),
        ([], 0, ["Shows existence (worth 1)", "Shows uniqueness (worth 3)"]),
        ([0, 1, 2], None, []),
        ([0], 3.5, []),
        ([], 2, []),
    ],
)
def test_feedback_lists_the_missed_items_that_explain_the_score(folder, ticked, score, missed):
    mark_ada(folder, ticked, score)
    assert re.findall("Not earned: (.*)", feedback(folder)) == missed


@pytest.mark.parametrize(("ticked", "is_listed"), [([0], True), ([0, 1, 2], False)])
def test_a_new_item_reaches_those_who_lack_its_points(folder, visit, ticked, is_listed):
    mark_ada(folder, ticked)
    assert "Cites" not in feedback(folder) + visit("students/ada")
    visit("rubric/proof", text="Cites the lemma", points="1")
    for shown in (feedback(folder), visit("students/ada")):
        assert ("Not earned: Cites the lemma" in shown) == is_listed
