"""A download reads alike however the TA's computer unpacked or repacked it."""

import unicodedata

import pytest
from classroom.desk import FOUR, SIX, TEN, pack
from support import write

from grader.base.errors import GraderError, Unreadable
from grader.classroom.downloads import read_download

NAMES = {
    "folder": ("Zoë/hw1.py", "ben/hw1.py"),
    "canvas": ("zoë_4101_88213_hw1.py", "ben_4102_88214_hw1.py"),
    "moodle": ("Zoë N_5512_assignsubmission_file/hw1.py", "Ben R_5513_assignsubmission_file/hw1.py"),
    "blackboard": ("HW 1_zoë_attempt_2026-02-03-21-15-09_hw1.py", "HW 1_ben_attempt_2026-02-03-21-15-10_hw1.py"),
    "brightspace": ("1-9 - Zoë N - Feb 3, 2026 915 PM - hw1.py", "2-9 - Ben R - 3 February 2026 2115/hw1.py"),
}


def read(path):
    download = read_download(path)
    return download.platform, download.notes, {each.students: each.read() for each in download.submissions}


@pytest.mark.parametrize("platform", NAMES)
def test_every_form_of_a_download(tmp_path, platform):
    files = dict(zip(NAMES[platform], (TEN, SIX)))
    expected = read(pack(tmp_path / "clean.zip", files))
    assert expected[:2] == (platform, [])
    assert sorted(work["hw1.py"].decode() for work in expected[2].values()) == [SIX, TEN]

    mac = {unicodedata.normalize("NFD", f"week 1/{name}"): code for name, code in files.items()}
    mac |= {f"__MACOSX/week 1/._{name}": "" for name in files} | {"week 1/.DS_Store": ""}
    windows = {name.replace("/", "\\"): code for name, code in files.items()} | {"Thumbs.db": ""}
    assert read(pack(tmp_path / "mac.zip", mac)) == expected
    assert read(pack(tmp_path / "windows.zip", windows)) == expected
    assert read(write(tmp_path / "unpacked", files | {"desktop.ini": ""})) == expected
    assert read(write(tmp_path / "hw/hw", files).parent) == expected


def test_students_own_file_names_are_not_taken_for_canvas(tmp_path):
    download = read_download(write(tmp_path, {"hw_1_2026_ada.py": TEN, "hw_1_2026_ben.py": SIX}))
    assert [each.students[0].id for each in download.submissions] == ["hw_1_2026_ada", "hw_1_2026_ben"]


def test_a_stray_file_is_named_and_nobodys(tmp_path):
    _, notes, work = read(write(tmp_path, dict.fromkeys([*NAMES["canvas"], "solution.py"], TEN)))
    assert notes == ["Not graded, as it belongs to no student: solution.py"] and len(work) == 2


def test_attempts_of_unknown_order_are_not_guessed(tmp_path):
    files = {f"1-9 - Ada - {day} févr. 2026 915 - hw1.py": code for day, code in ((9, FOUR), (10, TEN))}
    (submission,) = read_download(write(tmp_path, files)).submissions
    with pytest.raises(Unreadable, match="latest is unclear"):
        submission.read()


def test_a_download_that_was_cut_short(tmp_path):
    path = pack(tmp_path / "class.zip", {"ada.py": TEN})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(GraderError, match="Download it again"):
        read_download(path)
