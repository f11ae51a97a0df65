"""Staff marks as the set changes, and the students who hand in nothing. Names are invented."""

import shutil

import pytest
from classroom.desk import COURSE, DOUBLE, HALF, grades, refusal, say, table, under
from support import write

from grader.classroom import marking, staff
from grader.classroom.gradebook import Gradebook
from grader.classroom.publish import publish
from grader.classroom.records import Mark, RosterRow

TRIPLE = "def double(x):\n    return 3 * x\n"
PROOF = "proof = 'It is clear.'\n"
CLASS = {"ada.py": TRIPLE + HALF, "ben.py": TRIPLE + HALF + "# mine", "cy.py": DOUBLE + HALF}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = shutil.copytree(COURSE, tmp_path_factory.mktemp("marks") / "course")
    write(folder / "class", CLASS)
    grade(folder)
    return folder


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def grade(course, name="hw1", out="out"):
    return say("grade", course / f"problems/{name}.py", course / "class", "--out", course / out)


def exported(course):
    write(course, {"sheet.csv": "Username,HW 1 [Total Pts: 10 Score] |7\nada,\nben,\ncy,\n"})
    say("export", course / "out", "--to", "blackboard", "--sheet", course / "sheet.csv")
    return dict(list(row.values())[:2] for row in table(course / "out/upload/blackboard-grades.csv"))


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_after_a_fix_nobody_stays_below_the_checks_and_other_marks_wait(course):
    out = course / "out"
    say("adjust", out, "override", "ada", "3", "--problem", "double", "--reason", "appeal")
    say("adjust", out, "override", "cy", "5", "--problem", "double", "--reason", "bad style")
    edit(course / "reference/hw1.py", "2 * x", "3 * x")
    printed = grade(course)
    assert (
        under("Needs attention", printed) == ["ada", "cy"] and "the checks gave 6 when staff marked double" in printed
    )
    assert grades(out) == {"ada": "10", "ben": "10", "cy": ""}
    assert exported(course) == {"ada": "10", "ben": "10"}

    assert "Final score of cy: none -> 9" in say("adjust", out, "confirm", "--all")
    assert exported(course) == {"ada": "10", "ben": "10", "cy": "9"}


def test_removing_an_override_brings_back_the_mark_under_it(course):
    out, override = course / "out", ("adjust", course / "out", "override", "ada", "--problem", "double")
    with Gradebook(out) as book:
        mark = Mark(marker="Tam", layer="group", score=1, comment="Twice, not thrice.")
        marking.give_mark(book, book.entries(["ada", "ben"]), "double", mark)
    say(*override, "2", "--reason", "One mark for all who answered alike.", "--comment", "Close.")
    say(*override, "3", "--reason", "second appeal")
    for score, comment in (("6", "Close."), ("5", "Twice, not thrice.")):
        say(*override, "--remove")
        assert grades(out) == {"ada": score, "ben": "5", "cy": "10"}
        assert comment in (out / "feedback/ada.txt").read_text("utf-8")


def test_one_command_carries_the_marks_of_a_renamed_problem_over(course):
    out = course / "hw2"
    write(course / "class", {name: code + "\n" + PROOF for name, code in CLASS.items()})
    grade(course, "hw2", "hw2")
    with Gradebook(out) as book:
        for _ in range(2):
            marking.seed_rubric(book, "proof", [("It is complete.", 3)])
        marking.give_mark(book, book.entries(), "proof", Mark(marker="Tam", layer="answer", items=tuple(book.rubric())))
    edit(course / "problems/hw2.py", "def proof", "def lemma")
    assert "proof, which the set no longer has" in grade(course, "hw2", "hw2")
    assert set(grades(out).values()) == {""}
    assert "These have: proof" in refusal("adjust", out, "rename", "prof", "lemma")
    say("adjust", out, "rename", "proof", "lemma")
    assert grades(out) == {"ada": "3", "ben": "3", "cy": "9"}
    assert "It is complete. (+3)" in (out / "feedback/cy.txt").read_text("utf-8")


def test_absent_students_are_listed_and_can_be_given_a_zero_or_excused(course):
    out = course / "out"
    with Gradebook(out) as book:
        staff.enrol(book, {"d7": [RosterRow("Dee Moss", ("dmoss",))], "e8": [RosterRow("Eli Fern")]})
    assert under("Handed in nothing", grade(course)) == ["d7", "e8"]
    assert grades(out, "status")["d7"] == "absent" and grades(out)["d7"] == ""
    assert "has handed in work" in refusal("adjust", out, "zero", "ada")

    say("adjust", out, "excuse", "Eli Fern", "cy", "--reason", "illness")
    say("adjust", out, "zero", "--all")
    say("adjust", out, "extension", "d7", "2")
    assert grades(out) == {"ada": "4", "ben": "4", "cy": "", "d7": "0", "e8": ""}
    assert grades(out, "status")["e8"] == "excused" and "excused" in (out / "feedback/cy.txt").read_text("utf-8")

    write(course / "class", {"dmoss.py": DOUBLE})
    grade(course)
    assert grades(out) == {"ada": "4", "ben": "4", "cy": "", "dmoss": "6", "e8": ""}
    assert "dmoss has an extension" in say("adjust", out) and not (out / "feedback/d7.txt").exists()


def test_slip_days_are_spent_before_any_penalty_and_feedback_says_what_is_left(course):
    out = course / "out"
    say("adjust", out, "late-policy", "--per-day", "10", "--cutoff", "2")
    say("adjust", out, "submitted", "--file", write(course, {"t.csv": "student,days late\nada,1\ncy,3\n"}) / "t.csv")
    with Gradebook(out) as book:
        staff.grant_slip_days(book, {"ada": 2, "cy": 2})
        publish(book)
    assert grades(out) == {"ada": "4", "ben": "4", "cy": "9"}
    assert "This used 1 slip day. You have 1 slip day left." in (out / "feedback/ada.txt").read_text("utf-8")
