"""Teams, times, drafts and extensions in Moodle's worksheet. Names are invented."""

import shutil

import pytest
from classroom.desk import FOUR, HW1, SIX, TEN, grades, pack, refusal, say, table, under, unpack
from support import write

TEAMS = {
    "Team 3 Delta_77_assignsubmission_file/hw.py": TEN,
    "Ramp;D_78_assignsubmission_file/hw.py": SIX,
    "AB_79_assignsubmission_file/hw.py": FOUR,
    "Default group_assignsubmission_file/hw.py": FOUR,
}
ON_TIME, LATE = "Tuesday, 3 February 2026, 9:15 PM", "Thursday, 5 February 2026, 8:00 AM"
WORKSHEET = f"""\
Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Last modified (submission),Last modified (grade)
Participant 78,Ada Quill,ada@example.edu,Submitted for grading - 1 day late - ,Team 3: Delta,,10.00,"{LATE}",-
Participant 79,Ben Rook,ben@example.edu,Submitted for grading - 1 day late - ,Team 3: Delta,,10.00,"{LATE}",-
Participant 80,Cy Vale,cy@example.edu,"Submitted for grading - Extension granted until: Friday, 6 February 2026, \
11:59 PM - ",R&D,,10.00,"{LATE}",-
Participant 81,Dee Moss,dee@example.edu,Draft (not submitted) - ,Default group,,10.00,"{ON_TIME}",-
Participant 82,Eli Fenn,eli@example.edu,Submitted for grading - ,A/B,,10.00,"{ON_TIME}",-
Participant 83,Fay Lark,fay@example.edu,No submission - ,A:B,,10.00,-,-
Participant 77,Ivo Idle,ivo@example.edu,No submission - ,Team 4,,10.00,-,-
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    out = tmp_path_factory.mktemp("moodle") / "out"
    say("grade", HW1, pack(out.parent / "class.zip", TEAMS), "--out", out)
    say("adjust", out, "deadline", "2026-02-03 23:59")
    say("adjust", out, "late-policy", "--per-day", "10")
    return out


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def sheet(out, text=WORKSHEET):
    return write(out.parent, {"sheet.csv": text}) / "sheet.csv"


def export(out, text=WORKSHEET, *options):
    printed = say("export", out, "--to", "moodle", "--sheet", sheet(out, text), *options)
    return {row["Full name"][:3]: row["Grade"] for row in table(out / "upload/moodle-grades.csv")}, printed


def test_the_worksheet_gives_teams_times_extensions_and_drafts(out):
    written, printed = export(out)
    assert written == {"Ada": "8", "Ben": "8", "Cy ": "6", "Dee": "4"}
    assert grades(out)["77"] == "8" and "draft" in grades(out, "note")["Default group"]
    assert (under("Not matched", printed), under("Filled in, but", printed)) == (["79"], ["Default"])
    assert "Upload the worksheet first" in printed
    feedback = unpack(out / "upload/moodle-feedback.zip")
    assert [name.split("_")[1] for name in feedback] == ["77", "78"]
    assert b"Score: 8/10" in feedback["Team 3 Delta_77_assignsubmission_file_/feedback.txt"]

    without_extension = WORKSHEET.replace("Extension granted until", "")
    written, _ = export(out, without_extension, "--match", "79", "A/B")
    assert (written["Cy "], written["Eli"], written.get("Fay")) == ("4.8", "4", None)


@pytest.mark.slow
def test_a_time_is_never_taken_for_that_of_other_work(out):
    on_time = WORKSHEET.replace(LATE, ON_TIME)
    assert export(out, on_time)[0]["Ada"] == "10"
    written, printed = export(out)
    assert "Ada" not in written and "handed in again" in printed

    again = TEAMS | {"Team 3 Delta_77_assignsubmission_file/hw.py": SIX}
    say("grade", HW1, pack(out.parent / "again.zip", again), "--out", out)
    written, printed = export(out, on_time)
    assert "Ada" not in written and "newer work than the sheet" in printed
    assert export(out)[0]["Ada"] == "4.8"


def test_a_late_policy_without_times_exports_nothing(out):
    german = "ID;Vollständiger Name;Gruppe;Bewertung;Bestwertung\nTeilnehmer/in78;Ada Quill;Team 3: Delta;;10,00\n"
    assert "no times" in refusal("export", out, "--to", "moodle", "--sheet", sheet(out, german))
    assert not (out / "upload").exists()


def test_an_absent_member_does_not_take_a_teams_id(out):
    say("adjust", out, "roster", sheet(out))
    say("adjust", out, "zero", "ivo@example.edu")
    assert export(out)[0] == {"Ada": "8", "Ben": "8", "Cy ": "6", "Dee": "4", "Ivo": "0"}
