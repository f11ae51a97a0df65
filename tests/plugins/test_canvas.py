"""From Canvas's download to its upload, and the rules of `grader export` that every platform shares."""

import json
import shutil

import pytest
from classroom.desk import (
    DAMAGED_NOTEBOOK,
    DOUBLE,
    FOUR,
    HALF,
    HW1,
    HW2,
    SIX,
    SIX_AND_A_HALF,
    TEN,
    ZERO,
    grades,
    notebook,
    pack,
    refusal,
    say,
    table,
    under,
    unpack,
)
from support import write

DOWNLOAD = {
    "quillada_4101_88213_hw1.py": TEN,
    "quillada_4102_88214_hw1-2.ipynb": notebook(SIX_AND_A_HALF),
    "rookben_LATE_4103_88215_hw1-1.py": "from helper import half\n" + DOUBLE,
    "rookben_LATE_4103_88216_helper-1.py": HALF,
    "team7_4104_88217_hw1.py": SIX,
    "valecy_4106_88218_hw1.ipynb": DAMAGED_NOTEBOOK,
    "núñezzoë_4107_88219_my_2_nd try.py": ZERO,
    "leftlou_4199_88220_hw1.py": FOUR,
}
GROUPS = "name,canvas_user_id,login_id,group_name\nDee Moss,4104,dmoss,Team 7\nEli Fern,4105,efern,Team 7\n"
HEADER = "Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (9001)"
SHEET = f"""\
{HEADER},Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Quill, Ada",4101,S01,aquill,Lab A,,85.00
"Quill, Ada",4102,S02,aquill2,Lab B,,
"Rook, Ben",4103,S03,brook,Lab A,,
"Moss, Dee",4104,S04,dmoss,Lab A,,
"Fern, Eli",4105,S05,efern,Lab A,,
"Vale, Cy",4106,S06,cvale,Lab A,,
"Núñez, Zoë",4107,S07,znunez,Lab A,,
"Idle, Ivo",4108,S08,iidle,Lab A,,
"""
SCORES = {"4101": "10", "4102": "6.5", "4103": "10", "4104": "6", "4105": "6", "4107": "0"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("canvas"), {"groups.csv": GROUPS})
    download = pack(folder / "submissions.zip", DOWNLOAD)
    return folder / "out", say("grade", HW1, download, "--out", folder / "out", "--groups", folder / "groups.csv")


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "out")


def export(out, sheet=SHEET, *options, run=say):
    (out.parent / "sheet.csv").write_bytes(sheet.encode())
    return run("export", out, "--to", "canvas", "--sheet", out.parent / "sheet.csv", *options)


def uploaded(out, column="HW 1 (9001)"):
    return {row["ID"]: row[column] for row in table(out / "upload/canvas-grades.csv") if row["ID"]}


def holding(**cells):
    """The sheet with these cells in the assignment's column, by login."""
    sheet = SHEET
    for login, cell in cells.items():
        head, tail = sheet.split(f",{login},")
        sheet = f"{head},{login},{tail.replace(',,', f',{cell},', 1)}"
    return sheet


def test_download(graded):
    out, printed = graded
    assert grades(out) == SCORES | {"4106": "", "4199": "4"}
    assert "2 students are named quillada, and were kept apart: 4101, 4102." in printed
    assert under("Needs attention", printed) == ["4106"]


def test_upload(out):
    printed = export(out)
    assert uploaded(out) == SCORES
    assert (out / "upload/canvas-grades.csv").read_text("utf-8").splitlines()[:3] == [
        HEADER,
        "    Points Possible,,,,,10.00",
        '"Quill, Ada",4101,S01,aquill,Lab A,10',
    ]
    assert under("No final score", printed) == ["4106"]
    assert under("Not matched", printed) == ["4199"]
    assert under("Handed in nothing", printed) == ["4108"]

    feedback = unpack(out / "upload/canvas-feedback.zip")
    assert b"# Score: 10/10" in feedback["quillada_4101_88213_feedback.py"]
    assert "Score: 6.5/10" in json.loads(feedback["quillada_4102_88214_feedback.ipynb"])["cells"][0]["source"]
    assert "team7_4104_88217_feedback.py" in feedback
    assert not any("4106" in name for name in feedback)


def test_the_sheets_dialect_is_kept(out):
    sheet = SHEET.replace(", ", "~").replace(",", ";").replace("~", ", ").replace(".00", ",00")
    export(out, "\ufeff" + sheet.replace("\n", "\r\n"))
    written = (out / "upload/canvas-grades.csv").read_bytes()
    assert written.startswith(b"\xef\xbb\xbfStudent;ID;")
    assert b"\r\nQuill, Ada;4102;S02;aquill2;Lab B;6,5\r\n" in written


def test_late_work_waits_for_its_time(out):
    say("adjust", out, "late-policy", "--per-day", "10%")
    printed = export(out)
    assert under("No final score", printed) == ["4103", "4106"]
    assert "4103" not in uploaded(out) and "unknown" not in printed
    say("adjust", out, "submitted", "4103", "2 days")
    export(out)
    assert uploaded(out) == SCORES | {"4103": "8"}


def test_what_a_person_entered_on_the_platform_stands(out):
    sheet = holding(aquill="9.00", aquill2="6.50", brook="EX", dmoss="N/A")
    printed = export(out, sheet)
    assert under("Left as the platform has them", printed) == ["4101", "4103", "4104"]
    assert uploaded(out) == {"4102": "6.5", "4105": "6", "4107": "0"}
    assert not any("4101" in name for name in unpack(out / "upload/canvas-feedback.zip"))
    export(out, sheet, "--overwrite")
    assert uploaded(out) == {"4101": "10", "4102": "6.5", "4105": "6", "4107": "0"}


def test_a_regrade_replaces_an_earlier_export(out):
    export(out)
    say("adjust", out, "override", "4102", "9", "--reason", "regrade request")
    export(out, holding(aquill2="6.50"))
    assert uploaded(out) == SCORES | {"4102": "9"}


def test_another_maximum_needs_a_decision(out):
    sheet = SHEET.replace("10.00", "100.00")
    assert "--scale" in export(out, sheet, run=refusal)
    assert not (out / "upload").exists()
    export(out, sheet, "--scale")
    assert uploaded(out)["4102"] == "65"
    assert "above the maximum" in export(out, SHEET.replace("10.00", "8.00"), "--no-scale")
    assert uploaded(out) == SCORES
    assert "no clear maximum" in export(out, SHEET.replace("10.00", '"1,000"'), "--scale", run=refusal)


def test_one_of_several_assignments(out):
    sheet = SHEET.replace("Current Score", "Quiz (9002)").replace("(read only)", "10.00")
    assert "'HW 1', 'Quiz'" in export(out, sheet, run=refusal)
    export(out, sheet, "--column", "hw 1")
    assert uploaded(out) == SCORES
    assert "Quiz" not in (out / "upload/canvas-grades.csv").read_text("utf-8")


def test_wrong_sheets_are_refused(out):
    assert "No row" in export(out, SHEET.replace(",41", ",71"), run=refusal)
    assert "moved or changed" in export(out, SHEET.replace(",4101,", ",4101.0,"), run=refusal)
    assert "needs a column headed 'ID'" in export(out, "Identifier,Grade\nParticipant 4101,\n", run=refusal)
    assert "grades.csv" in refusal("export", out, "--to", "csv", "--sheet", out / "grades.csv")


def test_a_repaired_file_stands_until_the_student_hands_in_again(out, graded, tmp_path):
    repairs = write(tmp_path / "repairs", {"valecy.ipynb": notebook(TEN), "4105/hw1.py": FOUR})
    assert "unreadable -> 10" in say("grade", HW1, repairs, "--out", out)
    say("grade", HW1, graded[0].parent / "submissions.zip", "--out", out)
    export(out)
    assert uploaded(out) == SCORES | {"4106": "10", "4104": "4", "4105": "4"}
    assert "valecy_4106_88218_feedback.ipynb" in unpack(out / "upload/canvas-feedback.zip")

    printed = say("grade", HW1, pack(tmp_path / "more.zip", {"valecy_4106_88300_hw1.py": SIX}), "--out", out)
    assert "kept from an earlier one" in printed
    assert grades(out) == SCORES | {"4106": "6", "4199": "4", "4104": "4", "4105": "4"}


def test_unmarked_answers_and_errors_are_not_zeros(tmp_path):
    work = {"quillada_4101_1_hw.py": DOUBLE + "proof = 'By induction.'", "rookben_4103_2_hw.py": TEN + "proof = 'Hm.'"}
    download, out = pack(tmp_path / "submissions.zip", work), tmp_path / "out"
    say("grade", HW2, download, "--out", out)
    say("adjust", out, "override", "4101", "3", "--problem", "proof", "--reason", "marked on paper")
    assert "not yet marked: proof" in export(out)
    assert uploaded(out) == {"4101": "9"}
    assert grades(out, "status") == {"4101": "graded", "4103": "pending"}

    out = tmp_path / "broken"
    say("grade", HW1, download, "--out", out, env={"HW1_BROKEN": "1"})
    assert under("No final score", export(out)) == ["4101", "4103"]
    assert uploaded(out) == {}
    assert "2 submissions graded now" in say("grade", HW1, download, "--out", out)
    assert grades(out) == {"4101": "6", "4103": "10"}


def test_a_plain_folder_is_matched_by_key_and_then_by_name(tmp_path):
    work = {"BRook.py": TEN, "4104.py": SIX, "zoë_núñez.py": FOUR, "Ada Quill.py": TEN, "S05.py": TEN, "efern.py": SIX}
    say("grade", HW1, write(tmp_path / "class", work), "--out", out := tmp_path / "out")
    printed = export(out)
    assert uploaded(out) == {"4103": "10", "4104": "6", "4107": "4"}
    assert sorted(under("Not matched", printed)) == ["Ada", "S05", "efern"]
    assert under("Handed in nothing", printed) == ["4106", "4108"]
    assert "Matched by name alone: zoë_núñez." in printed
    assert not (out / "upload/canvas-feedback.zip").exists()


def resubmitted(name, content):
    """The download after student 4101 has handed in again."""
    return {file: code for file, code in DOWNLOAD.items() if "_4101_" not in file} | {name: content}


def test_an_earlier_download_given_again_replaces_no_later_work(graded, out):
    first = graded[0].with_name("submissions.zip")
    second = pack(out.with_name("submissions (1).zip"), resubmitted("quillada_4101_88300_hw1-1.py", SIX))
    say("grade", HW1, second, "--out", out)
    for _ in range(2):
        assert "holds later work than this download, and keeps it: 4101." in say("grade", HW1, first, "--out", out)
        assert grades(out)["4101"] == "6"

    say("adjust", out, "forget", "4101")
    say("grade", HW1, first, "--out", out)
    assert grades(out)["4101"] == "10"


def test_a_student_may_hand_in_their_earlier_file_again(out):
    for attempt, (code, score) in enumerate([(SIX, "6"), (TEN, "10")], 1):
        files = resubmitted(f"quillada_4101_8830{attempt}_hw1-{attempt}.py", code)
        say("grade", HW1, pack(out.with_name(f"{attempt}.zip"), files), "--out", out)
        assert grades(out)["4101"] == score


def test_an_edit_of_an_unpacked_download_can_be_undone(out):
    for code, score in [(SIX, "6"), (TEN, "10")]:
        folder = write(out.with_name("submissions"), DOWNLOAD | {"quillada_4101_88213_hw1.py": code})
        say("grade", HW1, folder, "--out", out)
        assert grades(out)["4101"] == score
