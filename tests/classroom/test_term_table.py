"""`grader term`: totals and slip days over folders whose ids differ. Names are invented."""

import shutil

import pytest
from classroom.desk import FOUR, HW1, SIX, TEN, grades, pack, refusal, say, table, under, unpack
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from grader.classroom.term.people import Appearance, find_people

# Each row is a participant id, a name, a login, the work, and the days late. Week b is due first.
WEEKS = {
    "b": [(1, "Ada Quill", "ada", TEN, 2), (2, "Ada Quill", "ada2", SIX, 0), (3, "Ben O'Rook", "ben", FOUR, 0)],
    "a": [(3, "Ada Quill", "ada", TEN, 2), (1, "Ada Quill", "ada2", TEN, 1), (2, "Ben O'Rook", "ben", None, 0)],
}
DUE = {"b": 3, "a": 10}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term")
    for week, rows in WEEKS.items():
        files = {f"{name}_{id}_assignsubmission_file/hw.py": work for id, name, _, work, _ in rows if work}
        files = {name.replace("'", ""): work for name, work in files.items()}
        say("grade", HW1, pack(folder / f"{week}.zip", files), "--out", folder / week)
        lines = ["Identifier,Full name,Email address,Grade,Maximum grade,Last modified (submission)"]
        for id, name, login, work, late in rows:
            time = f"{DUE[week] + late} February 2026 9:00 AM" if work else "-"
            lines.append(f"Participant {id},{name},{login}@example.edu,,10.00,{time}")
        write(folder, {f"{week}.csv": "\n".join(lines)})
        say("adjust", folder / week, "deadline", f"2026-02-{DUE[week]:02}")
        say("adjust", folder / week, "late-policy", "--per-day", "10")
        say("adjust", folder / week, "roster", folder / f"{week}.csv")
    return folder


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def term(course, *options):
    printed = say("term", *options, cwd=course)
    return {row["student"].partition("@")[0]: row for row in table(course / "term.csv")}, printed


def column(rows, title):
    return {login: row[title] for login, row in rows.items()}


def test_slip_days_go_by_deadline_and_reach_exports_and_feedback(course):
    rows, _ = term(course, "a", "b", "--slip-days", "3")
    assert column(rows, "a") == {"ada": "9", "ada2": "10", "ben": ""}
    assert column(rows, "b") == {"ada": "10", "ada2": "6", "ben": "4"}
    assert column(rows, "slip_days_left") == {"ada": "0", "ada2": "2", "ben": "3"}
    assert "1 slip day left" in (course / "b/feedback/1.txt").read_text("utf-8")
    assert column(term(course, "a")[0], "a")["ada"] == "9"

    shutil.copytree(course / "b", course / "b again")
    assert "b shares these slip days" in refusal("term", "a", "b again", cwd=course)

    course = course.rename(course.with_name("moved"))
    say("adjust", course / "b", "extension", "ada@example.edu", "2")
    say("export", course / "a", "--to", "moodle", "--sheet", course / "a.csv")
    assert [row["Grade"] for row in table(course / "a/upload/moodle-grades.csv")] == ["10", "10"]
    feedback = unpack(course / "a/upload/moodle-feedback.zip")
    assert b"1 slip day left" in feedback["Ada Quill_3_assignsubmission_file_/feedback.txt"]

    (course / "b").rename(course / "c")
    assert "is gone" in refusal("export", course / "a", "--to", "moodle", "--sheet", course / "a.csv")
    term(course, "a", "c", "--slip-days", "0")
    assert grades(course / "a") == {"1": "9", "2": "", "3": "8"}


def test_weights_dropping_and_missing_work(course):
    rows, printed = term(course, "a", "b", "--weight", "a", "3")
    assert column(rows, "total") == {"ada": "80", "ada2": "82.5", "ben": ""}
    assert under("Needs attention", printed) == ["Ben"]
    rows, _ = term(course, "a", "b", "--drop", "5", "--zero-missing")
    assert column(rows, "total") == {"ada": "80", "ada2": "90", "ben": "40"}
    say("adjust", course / "a", "excuse", "ben@example.edu")
    rows, _ = term(course, "a", "b", "--drop", "1", "--keep", "b")
    assert column(rows, "total") == {"ada": "80", "ada2": "60", "ben": "40"}
    assert column(rows, "dropped") == {"ada": "a", "ada2": "a", "ben": ""}


def test_later_lateness_waits_while_earlier_lateness_is_unknown(course):
    say("adjust", course / "b", "submitted", "1", "--remove")
    rows, _ = term(course, "a", "b", "--slip-days", "3")
    assert (rows["ada"]["a"], rows["ada"]["slip_days_left"]) == ("", "")
    printed = say("export", course / "a", "--to", "moodle", "--sheet", course / "a.csv")
    assert "3" in under("No final score", printed)


@pytest.mark.slow
def test_a_plain_folder_joins_by_name_but_not_for_namesakes(course):
    work = write(course / "handed_in", {"hw3_ben_orook.py": TEN, "hw3_ada_quill.py": SIX})
    say("grade", HW1, work, "--out", course / "c")
    rows, _ = term(course, "b", "c", "--zero-missing")
    assert column(rows, "total") == {"ada": "", "ada2": "", "ada_quill": "", "ben": "70"}
    pairs = ("--match", "hw3_ada_quill", "ada2@example.edu", "--match", "hw3_ben_orook", "ben@example.edu")
    say("adjust", course / "c", "roster", course / "b.csv", *pairs)
    assert column(term(course, "b", "c", "--zero-missing")[0], "total") == {"ada": "40", "ada2": "60", "ben": "70"}


def test_another_file_is_not_replaced(graded):
    assert "not a table that" in refusal("term", "a", "--out", "a.csv", cwd=graded)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.lists(st.sampled_from(["Ada Quill", "Ben Rook", "Cy Vale"]), min_size=1, max_size=5),
    st.lists(st.booleans(), min_size=1, max_size=4),
)
def test_two_people_are_never_taken_for_one(names, has_emails):
    appearances = [
        Appearance(folder, str(at), name, (f"{at}@example.edu",) if emails else ())
        for folder, emails in enumerate(has_emails)
        for at, name in enumerate(names)
    ]
    for person in find_people(appearances):
        assert len(set(person.students.values())) == 1
        assert person.unclear or len(person.students) == len(has_emails)
        assert not person.unclear or names.count(person.name) > 1


@pytest.mark.slow
def test_a_team_with_one_grade_spends_what_every_member_has(course):
    say("grade", HW1, pack(course / "c.zip", {"Red_1_assignsubmission_file/hw.py": TEN}), "--out", course / "c")
    say("adjust", course / "c", "deadline", "2026-02-17")
    say("adjust", course / "c", "late-policy", "--per-day", "10")
    sheet = """\
        Identifier,Full name,Email address,Group,Grade,Maximum grade,Last modified (submission)
        Participant 7,Ada Quill,ada@example.edu,Red,,10.00,19 February 2026 9:00 AM
        Participant 8,Ben O'Rook,ben@example.edu,Red,,10.00,19 February 2026 9:00 AM
        """
    say("adjust", course / "c", "roster", write(course, {"c.csv": sheet}) / "c.csv")
    rows, _ = term(course, "b", "c", "--slip-days", "3")
    assert column(rows, "c") == {"ada": "9", "ada2": "", "ben": "9"}
    assert column(rows, "slip_days_left") == {"ada": "0", "ada2": "3", "ben": "2"}
