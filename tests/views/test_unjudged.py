"""What a handout says of the points that it cannot judge."""

import re
import zipfile

import pytest
from support import check, grader, write

from grader import check as check_live

SET = '''
    """Week 1."""
    from grader import exercise, problem, value, written

    @problem(points=2, inputs=lambda rng, size: dict(x=rng.uniform(1, 2)))
    def double(x: float) -> float:
        """Twice x."""

    @value(points=1)
    def gap() -> float:
        """The gap."""

    @written(points=3)
    def proof():
        """Prove it."""

    doubling = exercise("Doubling", "Let x be a number.", parts=[double, gap, proof])
'''
RIGHT = "def double(x):\n    return 2 * x\ngap = 0.5\n"
PROOF = "proof = 'It is clear.'\n"
ZERO = re.compile(r"\b0 ?/ ?\d")


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    """The folder of the starter and of right work, and the set as the wheel has it."""
    folder = write(tmp_path_factory.mktemp("unjudged"), {"problems/week1.py": SET, "reference/week1.py": RIGHT})
    done = grader("release", folder / "problems/week1.py", "--out", out := folder / "handout")
    assert done.returncode == 0, done.stderr
    zipfile.ZipFile(next(out.glob("*.whl"))).extractall(folder / "site")
    return write(out, {"right.py": RIGHT + PROOF}), next(folder.glob("site/*/problems/week1.py"))


def test_right_work_shows_no_zero_in_the_terminal_or_the_report(handout):
    folder, public = handout
    printed = grader("check", public, folder / "right.py", "--report", folder / "report.html").stdout
    assert "Doubling  2/2 so far, and 4 points not yet judged" in printed and "when your work is graded" in printed
    assert "Score: 2/2 so far, and 4 points not yet judged" in printed and not ZERO.search(printed)
    page = re.sub("<[^>]*>", "", (folder / "report.html").read_text("utf-8").partition("</style>")[2])
    assert "2 / 2 so far and 4 points not yet judged" in page and not ZERO.search(page)


def test_right_work_shows_no_zero_in_a_notebook(handout, capsys):
    exec(f"{RIGHT}check({str(handout[1])!r})", {"check": check_live})
    printed = capsys.readouterr().out
    assert "Score: 2/2 so far, and 4 points not yet judged" in printed and not ZERO.search(printed)


def test_json_keeps_all_the_possible_points(handout):
    folder, public = handout
    result = check(public, folder / "right.py")
    assert (result["score"], result["possible"], result["pending"]) == (2, 6, 4)


def test_a_blank_starter_leaves_nothing_to_judge(handout):
    folder, public = handout
    printed = grader("check", public, folder / "week1.py").stdout
    assert "Score: 0/6\n" in printed and "judged" not in printed
