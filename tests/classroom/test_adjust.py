"""Deadlines, extensions, overrides and groups."""

import shutil

import pytest
from classroom.desk import DAMAGED_NOTEBOOK, FOUR, HW1, SIX, TEN, grades, pack, refusal, say, under
from support import write


def handed_in(user, time, code, name="hw1.py"):
    return {f"HW1_{user}_attempt_2026-02-{time}_{name}": code}


CLASS = (
    handed_in("ada", "03-23-59-40", TEN)
    | handed_in("ben", "04-00-10-00", TEN)
    | handed_in("cy", "04-00-16-00", TEN)
    | handed_in("dee", "05-12-00-00", SIX)
    | handed_in("eli", "09-12-00-00", TEN)
    | handed_in("fay", "03-12-00-00", DAMAGED_NOTEBOOK, "hw1.ipynb")
)
SCORES = {"ada": "10", "ben": "10", "cy": "9", "dee": "4.8", "eli": "0", "fay": ""}


def grade(out, files=CLASS, *options, run=say):
    return run("grade", HW1, pack(out.parent / "download.zip", files), "--out", out, *options)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    out = tmp_path_factory.mktemp("adjust") / "out"
    grade(out)
    say("adjust", out, "deadline", "2026-02-03", "23:59")
    say("adjust", out, "late-policy", "--per-day", "10", "--grace", "15", "--cutoff", "3")
    return out


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


def test_the_late_policy(out):
    assert grades(out) == SCORES
    assert grades(out, "days_late") == {"ada": "0", "ben": "0", "cy": "1", "dee": "2", "eli": "6", "fay": "0"}
    assert grades(out, "raw_score")["eli"] == "10"
    assert "2 days late: 1.2 taken off the 6 earned" in (out / "feedback/dee.txt").read_text("utf-8")
    assert "Final score of eli: 0 -> 10" in say("adjust", out, "late-policy", "--remove")


def test_every_change_survives_a_regrade(out):
    say("adjust", out, "extension", "eli", "2026-02-08 18:00", "--reason", "illness")
    assert "waits for them" in say("adjust", out, "extension", "Gus", "1 week")
    say("adjust", out, "override", "dee", "2,5", "--problem", "half", "--reason", "nearly", "--by", "Tam")
    say("adjust", out, "override", "fay", "7", "--reason", "read by eye", "--comment", "Save it whole next time.")
    changed = SCORES | {"eli": "9", "dee": "6.8", "fay": "7"}
    assert grades(out) == changed

    printed = grade(out, CLASS | handed_in("gus", "10-12-00-00", FOUR), "--change-secret")
    assert "all were regraded" in printed
    assert grades(out) == changed | {"gus": "4"}
    listed = say("adjust", out)
    assert "dee, half: 2.5, by Tam" in listed and "(illness)" in listed and "Tue 3 Feb 2026, 23:59" in listed
    feedback = "".join(path.read_text("utf-8") for path in (out / "feedback").iterdir())
    assert "Save it whole" in feedback and "illness" not in feedback and "read by eye" not in feedback

    say("adjust", out, "override", "fay", "--remove")
    say("adjust", out, "extension", "eli", "--remove")
    assert grades(out) == SCORES | {"dee": "6.8", "gus": "4"}


def test_an_override_of_replaced_work_waits_and_old_downloads_do_no_harm(out):
    say("adjust", out, "override", "dee", "5", "--reason", "partial credit")
    assert "dee" in under("Needs attention", grade(out, CLASS | handed_in("dee", "05-13-00-00", TEN)))
    assert "holds later work than this download, and keeps it: dee" in grade(out)
    assert (grades(out)["dee"], grades(out, "raw_score")["dee"]) == ("", "10")
    say("adjust", out, "confirm", "dee")
    assert grades(out)["dee"] == "5"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["override", "ada", "5"], "--reason"),
        (["override", "ada", "11", "--reason", "r"], "from 0 to 10"),
        (["override", "ada", "nan", "--reason", "r"], "from 0 to 10"),
        (["override", "ada", "1", "--problem", "dubble", "--reason", "r"], "It has double, half"),
        (["deadline", "03/02/2026"], "could be 3 February or 2 March"),
        (["late-policy", "--per-day", "110"], "from 0 to 100"),
    ],
)
def test_wrong_changes_are_refused(graded, arguments, message):
    assert message in refusal("adjust", graded, *arguments)
    assert grades(graded) == SCORES


def test_a_file_of_extensions_applies_whole_or_not_at_all(out, tmp_path):
    sheet = "\ufeffExtensions, week 1;;\r\n\r\nStudent ;Days;Until\r\n CY;0,5;\r\ndee;;05.02.2026\r\n;;\r\n"
    path = write(tmp_path, {"more.csv": sheet.encode()}) / "more.csv"
    assert "line 5: '05.02.2026' could be" in refusal("adjust", out, "extension", "--file", path)
    for until, message in (("5.2", "not a whole date"), ("2026-02-05 00:00:00", "the start or the end")):
        write(tmp_path, {"odd.csv": f"student,until\ndee,{until}\n"})
        assert message in refusal("adjust", out, "extension", "--file", tmp_path / "odd.csv")
    assert "extension" not in say("adjust", out)
    say("adjust", out, "extension", "--file", path, "--day-first")
    assert grades(out) == SCORES | {"cy": "10", "dee": "6"}


def test_a_group_shares_its_latest_work_its_extension_and_its_marks(out, tmp_path):
    groups = write(tmp_path, {"groups.csv": "Team,Member 1,Member 2,Member 3\nRed,Ada,dee,gus\nBlue,hal,ivo,\n"})
    printed = grade(out, CLASS, "--groups", groups / "groups.csv")
    assert "that of dee counts" in printed and "no member is known to have handed in: blue" in printed
    red = ("ada", "dee", "gus")
    assert grades(out) == SCORES | dict.fromkeys(red, "4.8")
    say("adjust", out, "extension", "gus", "2")
    say("adjust", out, "override", "ada", "1", "--problem", "half", "--reason", "close")
    say("adjust", out, "override", "gus", "2", "--reason", "did not take part", "--alone")
    grade(out)
    assert grades(out) == SCORES | {"ada": "7", "dee": "7", "gus": "2"}

    write(tmp_path, {"groups.csv": "group,student\n"})
    assert "taken out of the class: gus" in grade(out, CLASS, "--groups", groups / "groups.csv")
    write(tmp_path, {"groups.csv": "group,student\nred,ada\nblue,ada\n"})
    assert "two groups" in grade(out, CLASS, "--groups", groups / "groups.csv", run=refusal)
