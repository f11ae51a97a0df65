"""A set has one list of files, which decides its stamp and when a class is regraded."""

import pytest
from support import check, grade, grader, write

from grader.sets.locate import open_assignment

WEEK1 = """
    from pathlib import Path
    from grader import problem
    from ..common import K

    SHIFT = sum(float(Path(__file__).with_name(f"part{n}.txt").read_text()) for n in (1, 2))

    @problem(points=1, inputs=lambda rng, size: dict(x=rng.normal() + SHIFT))  # the first
    def scale(x: float) -> float:
        "Return 3x."
"""
COURSE = {
    "common.py": "K = 3",
    "problems/week1.py": WEEK1,
    "problems/part1.txt": "1",
    "problems/part2.txt": "2",
    "reference/week1.py": "from ..common import K\ndef scale(x): return K * x",
}
WEEK2 = {"problems/week2.py": "DATA = 'week2.csv'", "problems/week2.csv": "1", "reference/week2.py": "", "notes.md": ""}


def test_next_weeks_set_neither_regrades_this_one_nor_blocks_its_reports(tmp_path):
    spec = write(tmp_path / "course", COURSE) / "problems/week1.py"
    answer = "def scale(x): return 3 * x\n"
    work = write(tmp_path / "class", {"ada.py": answer, "bao.py": f"# Handout stamp: 0123abcd\n{answer}"})
    assert [row["score"] for row in grade(spec, work, tmp_path / "out").values()] == [1, 1]
    write(tmp_path / "course", WEEK2)
    assert grader("report", tmp_path / "out", "ada").returncode == 0
    again = grader("grade", spec, work, "--out", tmp_path / "out")
    assert again.returncode == 0 and "Grading" not in again.stderr
    assert check(work / "ada.py", cwd=tmp_path / "course")["problems"]["scale"]["score"] == 1
    assert "move it to" in grader("release", spec, "--out", tmp_path / "handout").stderr


@pytest.mark.parametrize(
    "change",
    [
        {"common.py": "K = 4"},
        {"problems/part2.txt": "5"},
        {"problems/part1.txt": "2", "problems/part2.txt": "1"},
        {"reference/week1.py": "def scale(x): return x"},
    ],
)
def test_the_fingerprint_changes_with_each_file_that_the_set_uses(tmp_path, change):
    spec = write(tmp_path, COURSE | WEEK2) / "problems/week1.py"
    before = open_assignment(spec).fingerprint
    write(tmp_path, change)
    assert open_assignment(spec).fingerprint != before
