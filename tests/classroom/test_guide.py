"""The TA's guide and the gradebook's page, run as written."""

import re
import shlex
import subprocess
import sys

from classroom.desk import grades, pack, say, table
from support import ROOT, write

RIDGE = """
import numpy as np

def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + len(y) * lam * np.eye(X.shape[1]), X.T @ y)
"""
FILES = {
    "groups.csv": "group,student\nred,4101\nred,4104\n",
    "extensions.csv": "student,days,reason\n4101,1,travel\n",
    "section-b/eli.py": RIDGE,
    "gradebook.csv": "Student,ID,Section,HW 1 (9001),HW 2 (9002)\nPoints Possible,,,100,100\n"
    + "".join(f"Name,{id},A,,\n" for id in range(4101, 4106)),
}


def test_the_guide(tmp_path):
    write(tmp_path, FILES)
    wrong = RIDGE.replace("len(y) * ", "")
    work = {"quillada_4101_1_hw.py": RIDGE, "valecy_4102_2_hw.py": wrong, "rookben_LATE_4103_3_hw.py": RIDGE}
    pack(tmp_path / "submissions.zip", work)
    for line in re.findall(r"^\$ grader (.*)", (ROOT / "docs/ta.md").read_text("utf-8"), re.MULTILINE):
        say(*shlex.split(line), cwd=tmp_path)

    out = tmp_path / "hw1"
    assert grades(out, "days_late") == {"4101": "0", "4102": "0", "4103": "1", "4104": "0"}
    uploaded = {row["ID"]: float(row["HW 1 (9001)"]) for row in table(out / "upload/canvas-grades.csv")[1:]}
    possible = float(grades(out, "possible")["4101"])
    assert uploaded == {id: round(float(score) * 100 / possible, 2) for id, score in grades(out).items()}
    assert uploaded["4101"] == uploaded["4104"] > uploaded["4103"] > 0

    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/gradebook.md").read_text("utf-8"), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert printed.split()[::2] == list(uploaded)
