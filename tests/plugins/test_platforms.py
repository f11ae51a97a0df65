"""From download to upload for Moodle, Blackboard, Brightspace and Gradescope."""

import html
import shutil

import pytest
from classroom.desk import (
    DAMAGED_NOTEBOOK,
    DOUBLE,
    FOUR,
    HALF,
    HW1,
    SIX,
    SIX_AND_A_HALF,
    TEN,
    ZERO,
    grades,
    pack,
    refusal,
    say,
    table,
    under,
    unpack,
)
from support import write

SPLIT = "from helper import half\n" + DOUBLE


def grade(folder, files):
    return folder / "out", say("grade", HW1, pack(folder / "download.zip", files), "--out", folder / "out")


def export(out, platform, sheet, *options, name="sheet.csv"):
    return say("export", out, "--to", platform, "--sheet", write(out.parent, {name: sheet}) / name, *options)


WORKSHEET = """\ufeff\
Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (submission)","Online text",\
"Last modified (grade)","Feedback comments"
"Participant 5512","Ada Quill",Submitted,,10.00,Yes,"Tuesday, 3 February 2026, 9:15 PM",=1+1,-,
"Participant 5513","Ada Quill",Submitted,,10.00,Yes,"Thursday, 5 February 2026, 8:00 AM",,-,"- See me."
"Participant 5514","Ben Rook",Submitted,,10.00,No,"Tuesday, 3 February 2026, 1:00 PM",,-,
"Participant 5515","Cy Vale",Submitted,,10.00,Yes,"Tuesday, 3 February 2026, 1:00 PM",,-,
"Participant 5516","Ivo Idle","No submission",,10.00,Yes,-,,-,
"""


@pytest.fixture(scope="module")
def moodle_class(tmp_path_factory):
    files = {
        "Ada Quill_5512_assignsubmission_file/hw1.py": SPLIT,
        "Ada Quill_5512_assignsubmission_file/helper.py": HALF,
        "Ada Quill_5512_assignsubmission_onlinetext/onlinetext.html": "=1+1",
        "Ada Quill_5513_assignsubmission_file_/hw1.py": SIX_AND_A_HALF + "print('<b>')",
        "Ben Rook_5514_assignsubmission_file_hw1.py": FOUR,
        "Cy Vale_5515_assignsubmission_file/hw1.ipynb": DAMAGED_NOTEBOOK,
    }
    return grade(tmp_path_factory.mktemp("moodle"), files)[0]


@pytest.fixture
def moodle(moodle_class, tmp_path):
    return shutil.copytree(moodle_class, tmp_path / "out")


def test_moodle(moodle):
    printed = export(moodle, "moodle", WORKSHEET)
    first, second = table(moodle / "upload/moodle-grades.csv")
    assert list(first) == list(table(moodle.parent / "sheet.csv")[0])
    assert [(row["Identifier"], row["Grade"]) for row in (first, second)] == [
        ("Participant 5512", "10"),
        ("Participant 5513", "6.5"),
    ]
    assert "Score: 10/10" in html.unescape(first["Feedback comments"])
    assert (first["Online text"], first["Last modified (grade)"]) == ("'=1+1", "-")
    assert second["Feedback comments"] == "- See me."
    assert [under(heading, printed) for heading in ("Left as", "No final", "Handed in nothing")] == [
        ["5514"],
        ["5515"],
        ["5516"],
    ]
    feedback = unpack(moodle / "upload/moodle-feedback.zip")
    assert sorted(feedback) == [f"Ada Quill_{id}_assignsubmission_file_/feedback.txt" for id in (5512, 5513)]
    assert b"Score: 6.5/10" in feedback["Ada Quill_5513_assignsubmission_file_/feedback.txt"]


def test_moodle_comments_of_an_earlier_export_are_replaced(moodle):
    export(moodle, "moodle", WORKSHEET)
    as_downloaded_again = (moodle / "upload/moodle-grades.csv").read_text("utf-8").replace("<br>", "<br />")
    say("adjust", moodle, "override", "5512", "7", "--reason", "copied", "--comment", "<i>Why?</i>")
    export(moodle, "moodle", as_downloaded_again)
    row = table(moodle / "upload/moodle-grades.csv")[0]
    assert row["Grade"] == "7" and "&lt;i&gt;Why?" in row["Feedback comments"]


def test_moodle_times_come_from_the_worksheet(moodle):
    sheet = write(moodle.parent, {"sheet.csv": WORKSHEET}) / "sheet.csv"
    say("adjust", moodle, "deadline", "2026-02-03 23:59")
    say("adjust", moodle, "late-policy", "--per-day", "10", "--of", "possible")
    say("adjust", moodle, "submitted", "--file", sheet)
    assert grades(moodle) == {"5512": "10", "5513": "4.5", "5514": "4", "5515": ""}


def test_moodle_in_another_language(moodle):
    sheet = """\
        ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
        Teilnehmer/in5512;Ada Quill;Abgegeben;;10,00;-
        Teilnehmer/in5513;Ada Quill;Abgegeben;;10,00;-
        """
    export(moodle, "moodle", sheet)
    assert [row["Bewertung"] for row in table(moodle / "upload/moodle-grades.csv", ";")] == ["10", "6,5"]


def test_moodle_html_reports(moodle):
    export(moodle, "moodle", WORKSHEET, "--reports")
    feedback = unpack(moodle / "upload/moodle-feedback.zip")
    assert sorted(feedback) == [f"Ada Quill_{id}_assignsubmission_file_/feedback.html" for id in (5512, 5513)]
    assert b"6.5" in feedback["Ada Quill_5513_assignsubmission_file_/feedback.html"]


def test_a_moodle_groups_id_is_not_taken_for_a_students(tmp_path):
    files = {"Lab 1 Team 2_77_assignsubmission_file/hw1.py": TEN, "Lab 1 Team 3_78_assignsubmission_file/hw1.py": SIX}
    out, _ = grade(tmp_path, files)
    sheet = """\
        Identifier,Full name,Group,Grade,Maximum grade,Last modified (grade)
        Participant 75,Ada Quill,Lab 1 Team 2,,10.00,-
        Participant 76,Ben Rook,Lab 1 Team 2,,10.00,-
        Participant 77,Cy Vale,Lab 2 Team 1,,10.00,-
        Participant 78,Dee Moss,Lab 2 Team 1,,10.00,-
        """
    printed = export(out, "moodle", sheet)
    rows = table(out / "upload/moodle-grades.csv")
    assert {row["Full name"]: row["Grade"] for row in rows} == {"Ada Quill": "10", "Ben Rook": "10"}
    assert under("Not matched", printed) == ["78"]
    assert list(unpack(out / "upload/moodle-feedback.zip")) == ["Lab 1 Team 2_77_assignsubmission_file_/feedback.txt"]


def attempt(user, name, time, files):
    stem = f"HW_1 theory_{user}_attempt_2026-02-{time}"
    stored = {original: f"{stem}_{original.replace('er.py', 'er2.py')}" for original in files}
    listed = "".join(f"\tOriginal filename: {original}\n\tFilename: {stored[original]}\n\n" for original in files)
    companion = f"Name: {name} ({user})\nAssignment: HW_1 theory\n\nComments:\nNone.\n\nFiles:\n{listed}"
    return {f"{stem}.txt": companion.replace("\n", " \r\n")} | {
        stored[original]: code for original, code in files.items()
    }


def test_blackboard(tmp_path):
    out, _ = grade(
        tmp_path,
        attempt("a_quill", "Ada Quill", "03-21-15-09", {"hw1.py": SPLIT, "helper.py": HALF})
        | attempt("a_quill", "Ada Quill", "02-09-00-00", {"hw1.py": ZERO})
        | attempt("aquill2", "Ada Quill", "04-00-00-01", {"hw1.py": SIX_AND_A_HALF})
        | attempt("cvale", "Cy Vale", "03-10-00-00", {}),
    )
    say("adjust", out, "deadline", "3 Feb 2026")
    say("adjust", out, "late-policy", "--per-day", "20")
    assert grades(out, "days_late") == {"a_quill": "0", "aquill2": "1", "cvale": "0"}

    title = "HW 1 [Total Pts: 10 Score] |412345"
    header = ["Last Name", "First Name", "Username", "Total [Total Pts: up to 10 Score] |4", title]
    notes = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
    people = [("Quill", "Ada", "a_quill"), ("Quill", "Ada", "aquill2"), ("Vale", "Cy", "cvale"), ("Idle", "Ivo", "ii")]
    rows = [header + notes, *([*person, "", "Needs Grading", "- a note", "", "", ""] for person in people)]
    sheet = "\ufeff" + "".join("\t".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)
    printed = export(out, "blackboard", sheet.encode("utf-16-le"), name="gc.xls")

    path = out / "upload/blackboard-grades.xls"
    rows = table(path, "\t", "utf-16")
    assert {row["Username"]: row[title] for row in rows} == {"a_quill": "10", "aquill2": "5.2"}
    assert list(rows[1]) == [*header[:3], title, *notes]
    assert "1 day late" in rows[1]["Feedback to Learner"]
    assert (rows[1]["Feedback Format"], rows[1]["Grading Notes"]) == ("HTML", "- a note")
    assert path.read_text("utf-16").startswith('"Last Name"\t"First Name"')
    assert (under("No final score", printed), under("Handed in nothing", printed)) == (["cvale"], ["ii"])
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def test_brightspace(tmp_path):
    ben = "20419-66301 - Rook, Ben - Feb 3, 2026 "
    files = {
        "index.html": "<html>",
        "20417-66301 - Ada Quill - Feb 3, 2026 915 PM - hw1 - final.py": TEN,
        "20418-66301 - Ada Quill - Feb 3, 2026 916 PM - hw1.py": FOUR,
        f"{ben}1101 AM/hw1.py": ZERO,
        f"{ben}915 AM/hw1.py": FOUR,
        f"{ben}102 PM/hw1.py": SPLIT,
        f"{ben}102 PM/helper.py": HALF,
    }
    out, _ = grade(tmp_path, files)
    title = "HW 1 Points Grade <Numeric MaxPoints:10 Weight:5>"
    sheet = f"""\
        OrgDefinedId,Username,Last Name,First Name,{title},End-of-Line Indicator
        #0042,#aquill,Quill,Ada,,#
        #0043,#aquill2,Quill,Ada,,#
        #0044,#brook,Rook,Ben,,#
        #0045,#iidle,Idle,Ivo,,#
        """
    printed = export(out, "brightspace", sheet)
    path = out / "upload/brightspace-grades.csv"
    assert path.read_text("utf-8").splitlines()[1:] == ["#0044,#brook,Rook,Ben,10,#"]
    assert under("Not matched", printed) == ["20417-66301", "20418-66301"]
    assert under("Handed in nothing", printed) == ["iidle"]
    assert b"Score: 10/10" in unpack(out / "upload/brightspace-feedback.zip")[f"{ben}102 PM/feedback.txt"]

    export(out, "brightspace", sheet, "--match", "20417-66301", "aquill2", "--match", "20418-66301", "#0042")
    assert {row["Username"]: row[title] for row in table(path)} == {"#aquill": "4", "#aquill2": "10", "#brook": "10"}
    twice = ("--match", "20417-66301", "aquill", "--match", "20418-66301", "aquill")
    assert under("Not matched", export(out, "brightspace", sheet, *twice)) == ["20417-66301", "20418-66301"]


def record(folder, time, *people):
    submitters = "".join(f"  - :name: {name}\n    :sid: '{sid}'\n    :email: {email}\n" for name, sid, email in people)
    history = "  :history:\n  - :created_at: 2026-01-01 00:00:00.000000000 Z\n    :score: 0.0\n"
    return f"{folder}:\n  :submitters:\n{submitters}  :created_at: {time}\n  :score: 0.0\n{history}"


def test_gradescope(tmp_path):
    ada, ben = ("Ada Quill", "0042", "ada@example.edu"), ("Ben Rook", "0044", "ben@example.edu")
    manifest = (
        "---\n"
        + record("submission_1", "2026-02-03 22:59:30.000000000 Z", ada, ben)
        + "...\n"
        + record("submission_2", "2026-02-03 15:00:00.000000000 -08:00", ("Ada Quill", "0043", "aq@example.edu"))
    )
    files = {
        "submission_metadata.yml": manifest.rstrip(),
        "submission_1/hw1.py": SPLIT,
        "submission_1/helper.py": HALF,
        "submission_2/hw1.py": SIX,
    }
    out, _ = grade(tmp_path, {f"assignment_7001_export/{name}": content for name, content in files.items()})
    assert "time zone" in refusal("adjust", out, "deadline", "2026-02-03 23:59")
    say("adjust", out, "deadline", "2026-02-03 23:59 Europe/Berlin")
    say("adjust", out, "late-policy", "--per-day", "50")
    assert grades(out) == {"ada@example.edu": "10", "ben@example.edu": "10", "aq@example.edu": "3"}

    sheet = """\
        Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (9001)
        "Quill, Ada",4101,0043,aq,A,
        "Quill, Ada",4102,0042,ada,A,
        "Rook, Benjamin",4103,,Ben@example.edu,A,
        """
    export(out, "canvas", sheet)
    rows = table(out / "upload/canvas-grades.csv")
    assert {row["ID"]: row["HW 1 (9001)"] for row in rows} == {"4101": "3", "4102": "10", "4103": "10"}

    say("grade", HW1, write(tmp_path / "repairs", {"0044.py": FOUR}), "--out", out)
    assert grades(out) == {"ada@example.edu": "4", "ben@example.edu": "4", "aq@example.edu": "3"}
    assert "gradescope download" in refusal(
        "grade", HW1, pack(tmp_path / "canvas.zip", {"quillada_4101_88213_hw1.py": TEN}), "--out", out
    )
