"""What changes over a term: the groups, the downloads and the set. Names are invented."""

import shutil

import pytest
from classroom.desk import COURSE, FOUR, HW1, SIX, TEN, grades, pack, refusal, say, under
from support import write

from grader.classroom import marking
from grader.classroom.gradebook import Gradebook
from grader.classroom.records import Mark
from grader.sets.locate import open_assignment

CLASS = {"quillada_1_11_hw.py": SIX, "rookben_LATE_2_12_hw.py": FOUR, "valecy_3_13_hw.py": TEN}


def grade(out, files=CLASS, groups=None, set=HW1):
    options = []
    if groups:
        rows = "".join(f"{name},{id}\n" for name, ids in groups.items() for id in ids)
        options = ["--groups", write(out.parent, {"groups.csv": "group,student\n" + rows}) / "groups.csv"]
    return say("grade", set, pack(out.parent / "download.zip", files), "--out", out, *options)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    grade(out := tmp_path_factory.mktemp("term") / "out")
    return out


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def test_marks_follow_a_change_of_group_but_for_those_given_alone(out):
    grade(out, groups={"red": "14", "blue": "25"})
    say("adjust", out, "override", "1", "1", "--reason", "did not take part", "--alone")
    say("adjust", out, "override", "4", "2", "--problem", "half", "--reason", "nearly")
    say("adjust", out, "override", "2", "3", "--reason", "copied")
    grade(out, groups={"red": "1456", "blue": "2"})
    assert grades(out) == {"1": "1", "2": "3", "3": "10", "4": "8", "5": "8", "6": "8"}
    say("adjust", out, "override", "4", "9", "--reason", "regrade request")
    assert grades(out) == {"1": "1", "2": "3", "3": "10", "4": "9", "5": "9", "6": "9"}


def test_a_group_shares_its_longest_extension_but_no_time_of_other_work(out):
    grade(out, groups={"red": "12"})
    say("adjust", out, "submitted", "Rook, Ben", "3")
    assert grades(out, "days_late") == {"1": "0", "2": "3", "3": "0"}
    say("adjust", out, "deadline", "2026-02-03")
    more = "student,extension\nAda Quill,2 days\n2.0,1 day\n3,2025-02-05\n"
    say("adjust", out, "extension", "--file", write(out.parent, {"more.csv": more}) / "more.csv")
    say("adjust", out, "submitted", "3", "2026-02-03 12:00")
    assert grades(out, "days_late") == {"1": "0", "2": "1", "3": "0"}


def test_an_id_that_a_spreadsheet_has_mangled_is_refused(graded, tmp_path):
    write(tmp_path, {"more.csv": "student,days\n4.1E+03,2\n"})
    assert "line 2: the id '4.1E+03'" in refusal("adjust", graded, "extension", "--file", tmp_path / "more.csv")


def test_a_groups_work_may_come_again_under_another_member(out):
    grade(out, {"red_4_14_hw.py": TEN}, groups={"red": "145"})
    assert grades(out) == {"1": "10", "2": "4", "3": "10", "4": "10", "5": "10"}


def test_an_old_repair_does_not_replace_new_work(out):
    repairs = out.parent / "repairs"
    say("grade", HW1, write(repairs, {"1/hw.py": FOUR}), "--out", out)
    grade(out, {"quillada_1_14_hw.py": TEN})
    assert "keeps it: 1." in say("grade", HW1, write(repairs, {"2/hw.py": SIX}), "--out", out)
    assert grades(out) == {"1": "10", "2": "6", "3": "10"}


def test_a_right_answer_loses_the_mark_of_those_who_were_wrong(out):
    with Gradebook(out) as book:
        marking.give_mark(
            book, book.entries(["1"]), "half", Mark(marker="Tam", score=1, comment="Divide.", layer="group")
        )
    assert under("Needs attention", grade(out, {"quillada_1_14_hw.py": TEN})) == ["1"]
    assert grades(out)["1"] == "10" and "Divide" not in (out / "feedback/1.txt").read_text("utf-8")


def test_a_change_of_points_in_a_data_file_regrades_and_flags_marks(out):
    course = shutil.copytree(COURSE, out.parent / "course")
    spec, read = course / "problems/hw1.py", "points=int(open(os.path.dirname(__file__) + '/../data/points').read())"
    spec.write_text(spec.read_text().replace("points=6", read))
    say("adjust", out, "override", "2", "6", "--problem", "double", "--reason", "right but for a typo")
    write(course, {"data/points": "12"})
    assert under("Needs attention", grade(out, set=spec)) == ["2"]
    write(course, {"data/points": "6"})
    assert under("Needs attention", grade(out, set=spec)) == []
    assert grades(out) == {"1": "6", "2": "10", "3": "10"}


@pytest.mark.parametrize(
    ("code", "path", "counts"),
    [
        ("from ..common import scale", "course/common.py", True),
        ("from .. import common", "course/common/__init__.py", True),
        ("import common.maths", "course/common/maths.py", True),
        ("from ..lender import more", "course/tables/a.csv", True),
        ("Path(__file__).parents[1] / 'data' / 'x.npy'", "course/data/x.npy", True),
        ("HERE / '../x.csv'", "course/x.csv", True),
        ("'hw1'", "course/hw1/grades.csv", False),
        ("'/', '.', '..', ''", "course/submissions/ada.py", False),
    ],
)
def test_the_stamp_covers_what_a_set_names(tmp_path, code, path, counts):
    files = {"problems/hw1.py": "", "reference/hw1.py": code, "lender.py": "'tables'", "hw1/gradebook.sqlite": ""}
    spec = write(tmp_path / "course", files) / "problems/hw1.py"
    stamps = {write(tmp_path, {path: text}) and open_assignment(spec).version for text in "12"}
    assert len(stamps) == 1 + counts


def test_feedback_does_not_show_the_fault_of_a_check(tmp_path):
    work, out = write(tmp_path / "class", {"ada.py": TEN}), tmp_path / "out"
    assert "hw1.py" in say("grade", HW1, work, "--out", out, "--json", env={"HW1_BROKEN": "1"})
    before = (out / "feedback/ada.txt").read_text("utf-8")
    say("adjust", out, "override", "ada", "10", "--reason", "read by eye")
    assert "hw1.py" not in before + (out / "feedback/ada.txt").read_text("utf-8")


def test_a_student_may_move_to_a_group_that_handed_in_earlier_on_gradescope(tmp_path):
    def download(*teams):
        records = (
            f"s{n}:\n  :created_at: 2026-02-0{n} 12:00:00 Z\n  :submitters:"
            + "".join(f"\n  - :sid: {id}" for id in ids)
            for n, ids in enumerate(teams, 1)
        )
        return {"submission_metadata.yml": "\n".join(records), "s1/hw.py": SIX, "s2/hw.py": FOUR}

    grade(out := tmp_path / "out", download("a", "bc"))
    say("adjust", out, "override", "a", "1", "--problem", "half", "--reason", "close")
    grade(out, download("ac", "b"))
    assert grades(out) == {"a": "7", "b": "4", "c": "7"}


def test_a_moodle_group_takes_its_time_from_its_members_rows(tmp_path):
    grade(out := tmp_path / "out", {f"Team {n}_7{n}_assignsubmission_file/hw.py": TEN for n in (1, 2)})
    sheet = """\
        Identifier,Full name,Group,Last modified (submission)
        Participant 71,Ada Quill,Team 2,"Thursday, 5 February 2026, 8:00 AM"
        Participant 72,Ben Rook,Team 1,"Tuesday, 3 February 2026, 9:15 PM"
        Participant 73,Cy Vale,Team 1,"Tuesday, 3 February 2026, 9:15 PM"
        """
    say("adjust", out, "deadline", "2026-02-03")
    say("adjust", out, "submitted", "--file", write(tmp_path, {"sheet.csv": sheet}) / "sheet.csv")
    assert grades(out, "days_late") == {"71": "0", "72": "2"}
