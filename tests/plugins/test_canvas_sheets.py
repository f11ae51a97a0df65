"""Which grades on Canvas an export may replace, and what its sheet teaches the gradebook. Names are invented."""

import shutil

import openpyxl
import pytest
from classroom.desk import HW1, SIX, TEN, grades, pack, say, table, under
from support import write

CLASS = {
    "quillada_4101_88213_hw.py": TEN,
    "rookben_LATE_4102_88214_hw.py": TEN,
    "valecy_LATE_4103_88215_hw.py": SIX,
}
PEOPLE = [
    '"Quill, Ada",4101,aquill',
    '"Rook, Ben",4102,brook',
    '"Vale, Cy",4103,cvale',
    '"Idle, Ivo",4104,iidle',
    '"Student, Test",4199,0f3a',
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("canvas")
    say("grade", HW1, pack(folder / "class.zip", CLASS), "--out", folder / "out")
    return folder / "out"


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def download(out, cells=",,,"):
    """Write the gradebook's export, with these grades for Ada, Ben, Cy and Ivo."""
    lines = [
        "Student,ID,SIS Login ID,Section,HW 1 (9001),Current Score (2026)",
        "Points Possible,,,,10.00,(read only)",
    ]
    lines += [f"{person},A,{cell}," for person, cell in zip(PEOPLE, [*cells.split(","), ""])]
    return write(out.parent, {"sheet.csv": "\n".join(lines)}) / "sheet.csv"


def export(out, sheet, *options):
    printed = say("export", out, "--to", "canvas", "--sheet", sheet, *options)
    return {row["ID"]: row["HW 1 (9001)"] for row in table(out / "upload/canvas-grades.csv") if row["ID"]}, printed


def test_an_earlier_grade_that_was_typed_back_is_left_alone(out):
    export(out, download(out))
    say("adjust", out, "override", "4101", "8", "--reason", "copied")
    sheet = download(out, "10.00,10.00,6.00,")
    assert export(out, sheet)[0]["4101"] == "8"
    written, printed = export(out, sheet)
    assert written["4101"] == "8" and "used before" in printed

    written, printed = export(out, download(out, "10.00,10.00,6.00,"))
    assert "4101" not in written and under("Left as", printed) == ["4101"]
    assert export(out, sheet, "--overwrite")[0]["4101"] == "8"


def test_canvas_own_deductions_are_not_typed_grades(out):
    written, printed = export(out, download(out, "0.00,0.00,3.00,0.00"))
    assert written == {"4102": "10"} and under("Left as", printed) == ["4101", "4103"]

    say("adjust", out, "override", "4102", "9", "--reason", "copied")
    written, printed = export(out, download(out, ",8.00,,0.00"))
    assert written["4102"] == "9" and under("Replacing", printed) == ["4102"]


def test_a_lower_grade_is_a_typed_one_if_canvas_deducts_from_nobody_else(out):
    assert export(out, download(out, ",0.00,,"))[0] == {"4101": "10", "4103": "6"}
    export(out, download(out))
    say("adjust", out, "override", "4102", "9", "--reason", "copied")
    assert export(out, download(out, "10.00,5.00,6.00,"))[0] == {"4101": "10", "4103": "6"}


def test_the_sheet_resolves_an_extension_by_login(out):
    say("adjust", out, "late-policy", "--per-day", "10")
    write(out.parent, {"late.csv": "student,days late\n4102,2\n4103,1\n"})
    say("adjust", out, "submitted", "--file", out.parent / "late.csv")
    book = openpyxl.Workbook()
    for row in (["Login", "Days"], ["brook", 2], ["cvael", 1], ["iidle", 1]):
        book.active.append(row)
    book.save(out.parent / "extensions.xlsx")
    say("adjust", out, "extension", "--file", out.parent / "extensions.xlsx")

    written, printed = export(out, download(out))
    assert written == grades(out) == {"4101": "10", "4102": "10", "4103": "5.4"}
    assert under("Extensions and times that match nobody", printed) == ["cvael"]


def test_a_roster_makes_absent_students_exist(out):
    assert under("Handed in nothing", say("adjust", out, "roster", download(out))) == ["4104"]
    say("adjust", out, "zero", "iidle")
    say("adjust", out, "excuse", "cvale")
    assert export(out, download(out))[0] == {"4101": "10", "4102": "10", "4103": "EX", "4104": "0"}


@pytest.mark.slow
def test_a_student_of_a_plain_roster_may_hand_in_after_all(out):
    people = "Name;E-Mail\nAda Quill;ada@example.edu\nBen Rook;ben@example.edu\nZoë Idle;zoe@example.edu\n"
    say("adjust", out, "roster", write(out.parent, {"class.csv": people.encode("cp1252")}) / "class.csv")
    assert grades(out, "name")["zoe@example.edu"] == "Zoë Idle"
    say("adjust", out, "zero", "--all")
    say("grade", HW1, pack(out.parent / "late.zip", CLASS | {"idlezoë_4104_88216_hw.py": SIX}), "--out", out)
    sheet = download(out)
    sheet.write_text(sheet.read_text().replace("iidle", "zoe@example.edu"))
    assert export(out, sheet)[0]["4104"] == "6"
    assert grades(out) == {"4101": "10", "4102": "10", "4103": "6", "4104": "6"}


@pytest.mark.slow
def test_a_zero_waits_while_some_work_has_no_row(tmp_path):
    out = tmp_path / "out"
    say("grade", HW1, write(tmp_path / "class", {"aquill.py": TEN, "benny.py": SIX}), "--out", out)
    say("adjust", out, "roster", download(out))
    say("adjust", out, "zero", "--all")
    assert export(out, download(out))[0] == {"4101": "10"}
    written, _ = export(out, download(out), "--match", "benny", "brook")
    assert written == {"4101": "10", "4102": "6", "4103": "0", "4104": "0"} and "brook" not in grades(out)
