"""Which attempt counts, and with which time, as downloads come in any order. Names are invented."""

import shutil
import zipfile

import pytest
from classroom.desk import FOUR, HW1, SIX, TEN, grades, pack, refusal, say, under
from support import write

CLASS = {"quillada_4101_511_hw.py": SIX, "rookben_4102_512_hw.py": FOUR, "valecy_4103_513_hw.py": TEN}
SCORES = {"4101": "6", "4102": "4", "4103": "10"}
NEXT_WEEK = {f"name_410{n}_90{n}_hw2.py": f"def triple(x):\n    return {n} * x\n" for n in (1, 2, 3, 4)}


def grade(out, files=CLASS, *options, run=say):
    return run("grade", HW1, pack(out.parent / "download.zip", files), "--out", out, *options)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    grade(out := tmp_path_factory.mktemp("attempts") / "out")
    return out


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def test_the_download_of_another_assignment_is_queried_and_changes_nothing(out):
    assert "another assignment?" in grade(out, NEXT_WEEK, run=refusal)
    with_a_leftover = NEXT_WEEK | {"name_4105_905_hw2.py": TEN}
    assert "another assignment?" in grade(out, with_a_leftover, run=refusal)
    assert "nothing new to grade" in grade(out)
    assert grades(out) == SCORES

    assert len(under("Needs attention", grade(out, NEXT_WEEK, "--accept-unanswered"))) == 4
    assert set(grades(out).values()) == {"0"}
    assert "add --as-latest" in grade(out)
    grade(out, CLASS, "--as-latest")
    assert grades(out) == SCORES | {"4104": "0"}


@pytest.mark.parametrize("students", [2, 4])
def test_the_right_download_counts_after_a_wrong_one_that_came_first(tmp_path, students):
    out, wrong = tmp_path / "out", dict(list(NEXT_WEEK.items())[:students])
    printed = grade(out, wrong, run=say if students == 2 else refusal)
    assert "wrong download" in printed or "another assignment?" in printed
    grade(out)
    assert grades(out) == SCORES


@pytest.mark.slow
def test_staff_list_the_attempts_and_choose_one_until_more_work_comes(out):
    newer = {"quillada_LATE_4101_611_hw-1.py": TEN, "rookben_4102_512_hw.py": FOUR}
    for files in (newer, CLASS, newer):
        grade(out, files)
        assert grades(out)["4101"] == "10"
    first, second = say("adjust", out, "attempts", "4101").splitlines()
    assert "raw score 6" in first and second.startswith("2 (counts): marked late") and "raw score 10" in second
    assert "no attempt 3" in refusal("adjust", out, "attempts", "4101", "--choose", "3")

    grade(out, newer, "--regrade")  # The earlier attempt has no result after this.
    assert "Final score of 4101: 10 -> 6" in say("adjust", out, "attempts", "4101", "--choose", "1")
    grade(out, newer)
    assert grades(out)["4101"] == "6"
    grade(out, {"quillada_4101_711_hw-2.py": FOUR})
    assert grades(out)["4101"] == "4"


def moodle(path, *work):
    """Write a download in which each file bears the day on which it was handed in."""
    with zipfile.ZipFile(path, "w") as archive:
        for id, day, code in work:
            archive.writestr(
                zipfile.ZipInfo(f"Name {id}_{id}_assignsubmission_file/hw.py", (2026, 2, day, 9, 0, 0)), code
            )
    return path


@pytest.mark.slow
def test_moodles_file_times_order_the_work_and_new_work_needs_a_new_time(tmp_path):
    out = tmp_path / "out"
    old, new = moodle(tmp_path / "old.zip", (71, 1, SIX)), moodle(tmp_path / "new.zip", (71, 3, TEN))
    for download in (new, old, new, old):
        say("grade", HW1, download, "--out", out)
        assert grades(out) == {"71": "10"}

    say("adjust", out, "late-policy", "--per-day", "10")
    say("adjust", out, "submitted", "71", "1")
    say("grade", HW1, moodle(tmp_path / "same.zip", (71, 4, TEN)), "--out", out)
    assert grades(out) == {"71": "9"}
    printed = say("grade", HW1, moodle(tmp_path / "later.zip", (71, 8, TEN + "# again")), "--out", out)
    assert "give the new time" in printed and grades(out) == {"71": ""}


def test_a_team_has_one_time_and_its_new_work_has_its_own(out, tmp_path):
    groups = write(tmp_path, {"groups.csv": "group,student\nred,4101\nred,4104\nred,4105\n"}) / "groups.csv"
    grade(out, CLASS, "--groups", groups)
    say("adjust", out, "late-policy", "--per-day", "10")
    say("adjust", out, "submitted", "4101", "1")
    say("adjust", out, "submitted", "4105", "0")

    def team():
        return {grades(out)[id] for id in ("4101", "4104", "4105")}

    assert team() == {"6"}
    grade(out, CLASS | {"mossdee_LATE_4104_614_hw.py": TEN})
    assert team() == {""}
    say("adjust", out, "submitted", "4101", "3")
    assert team() == {"7"}
    say("adjust", out, "attempts", "4105", "--choose", "1")
    assert team() == {"6"}


@pytest.mark.slow
def test_files_that_come_again_with_later_times_are_not_a_teams_new_work(tmp_path):
    out, groups = tmp_path / "out", write(tmp_path, {"groups.csv": "group,student\nred,71\nred,72\n"}) / "groups.csv"
    for day, work in enumerate([{71: SIX}, {71: SIX, 72: TEN}, {71: SIX, 72: TEN}], 1):
        download = moodle(tmp_path / "download.zip", *((id, day, code) for id, code in work.items()))
        say("grade", HW1, download, "--out", out, "--groups", groups)
        assert set(grades(out).values()) == {"6" if day == 1 else "10"}
