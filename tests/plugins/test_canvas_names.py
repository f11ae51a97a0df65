"""Whose a file of a Canvas download is, and what only looks like such a download. Names are invented."""

import os
import zipfile

import pytest
from classroom.desk import DOUBLE, HALF, TEN, pack
from support import write

from grader.classroom.downloads import read_download


def owners(folder, files):
    download = read_download(write(folder, files if isinstance(files, dict) else dict.fromkeys(files, TEN)))
    return download.platform, {each.students[0].id: sorted(each.read()) for each in download.submissions}


@pytest.mark.parametrize(
    "pattern",
    [
        "hw_1_2023100{n}_{name}.py",
        "hw_1_20231001_{name}.py",
        "HW_{n}_2023100{n}_{name}.py",
        "ridge_2_10{n}_{name}.py",
        "stat_214_9001234{n}_{name}.py",
        "cs229_2023_100{n}_{name}.py",
        "{name}_1_2023100{n}_hw.py",
        "hw1_2023_10_0{n}_{name}.py",
    ],
)
def test_a_plain_folder_is_not_taken_for_canvas(tmp_path, pattern):
    files = [pattern.format(n=n, name=name) for n, name in enumerate(["ada", "ben", "cy"], 1)]
    assert owners(tmp_path, files) == ("folder", {file.removesuffix(".py"): [file] for file in files})


def test_one_student_may_hand_in_several_files(tmp_path):
    files = {"quillada_4101_88213_hw.py": DOUBLE, "quillada_4101_88214_helper-1.py": HALF}
    assert owners(tmp_path, files) == ("canvas", {"4101": ["helper.py", "hw.py"]})


@pytest.mark.parametrize(
    "expected",
    [
        {"team_7_4105_link.html": "4105", "team_8_4106_text.html": "4106", "team_9_LATE_4107_88213_hw.py": "4107"},
        {"team_7_4105_link.html": "4105", "quillada_4101_88213_link.html": "4101", "7_4102_88214_hw.py": "4102"},
        {"team_101_4105_88213_hw.py": "4105", "team_102_LATE_4106_88214_hw.py": "4106"},
        {"quillada_4101_88213_2026_hw.py": "4101", "quillada_4102_88214_2026_hw.py": "4102"},
        {"LATE_anon_Ab3x9_88213_hw.py": "anon_Ab3x9", "anon_Cd4y0_text.html": "anon_Cd4y0"},
        {"team_101_LATE_4105_88213_hw.py": "4105"},
    ],
)
def test_a_number_in_a_name_is_not_taken_for_an_id(tmp_path, expected):
    platform, found = owners(tmp_path, list(expected))
    assert (platform, set(found)) == ("canvas", set(expected.values()))


def test_canvas_orders_attempts_by_their_last_attachment(tmp_path):
    files = {"quillada_4101_88213_hw.py": DOUBLE, "quillada_4101_100002_helper.py": HALF, "rookben_4102_text.html": ""}
    assert [each.order for each in read_download(pack(tmp_path / "class.zip", files)).submissions] == [100002, None]


def test_moodle_orders_attempts_by_file_times_unless_copying_lost_them(tmp_path):
    name = "Ada Quill_5512_assignsubmission_file/hw.py"

    def order(path):
        return read_download(path).submissions[0].order

    old, new = (pack(tmp_path / f"{day}.zip", {zipfile.ZipInfo(name, (2026, 2, day, 9, 0, 0)): TEN}) for day in (1, 9))
    folder = write(tmp_path / "unpacked", {name: TEN})
    assert order(folder) is None
    os.utime(folder / name, (1770285600, 1770285600))  # 5 February 2026
    assert order(old) < order(folder) < order(new)
