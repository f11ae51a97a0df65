"""What a borrowed problem brings into a handout, and what it leaves behind."""

import zipfile

import pytest
from support import check, grade, grader, write

from grader.review.access import Access
from grader.review.app import create_app
from grader.review.site import Site

BANK = '''
    """The bank.

    Here a *twin* is twice a number.
    """
    from functools import cache
    from grader import exercise, problem, written
    from grader.checks import close
    from . import _tools
    from ._tools import numbers, withheld_numbers

    # A WITHHELD comment.
    EXAMPLES = []
    EXAMPLES.append(dict(x=3.0))
    OTHERS = {}
    OTHERS["x"] = "WITHHELD"

    @cache
    def withheld_helper(make):
        return OTHERS

    @problem(points=1, inputs=withheld_numbers)
    def half(x: float) -> float:
        """WITHHELD, but a plot takes it."""

    @half.check(points=1)
    def bank(got):
        """WITHHELD, and named as its set is."""
        withheld_helper(_tools.withheld_numbers)

    @problem(points=1, inputs=numbers)
    def earlier(x: float) -> float:
        """WITHHELD, but twin builds on it."""

    @problem(points=1, inputs=numbers, examples=EXAMPLES, builds_on=[earlier])
    def twin(x: float) -> float:
        """Return the twin."""

    @twin.check(points=1)
    def is_larger(got, x):
        """It is larger."""
        assert got > x + _tools.GAP and len(EXAMPLES) == 1

    @twin.plot
    def line(ax, twin):
        """The twins."""
        ax.plot([twin(1.0), twin(2.0)])

    @twin.theory
    def exact(ax, half):
        ax.plot([half(4.0), half(8.0)])

    @written(points=1)
    def even():
        """Prove that a twin is even."""

    @written(points=1)
    def odd():
        """WITHHELD, but a part of the same exercise."""

    parity = exercise("Parity", "Numbers are whole.", parts=[even, odd])

    if __name__ == "__main__":
        print("WITHHELD", twin)
    '''
COURSE = {
    "problems/bank.py": BANK,
    "problems/_tools.py": """
        GAP = 0.5
        def numbers(rng, size): return dict(x=rng.uniform(1, 9))
        def withheld_numbers(rng, size): return dict(x=rng.uniform(1, 2))
        """,
    "reference/bank.py": "def half(x): return x / 2\ndef earlier(x): return x\ndef twin(x): return 2 * x\n",
    "problems/middle.py": '''
        """The middle.

        Proofs may be brief.
        """
        from grader import borrow
        even = borrow("bank.py", "even")
        withheld = borrow("ridge", "ridge")
        ''',
    "problems/week.py": '''
        """The week."""
        from grader import borrow, written

        @written(points=1)
        def opinion():
            """Say what you think."""

        twin = borrow("bank.py", "twin")
        even = borrow("middle.py", "even")
        ''',
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("lending"), COURSE)
    done = grader("release", "problems/week.py", "--out", "handout", cwd=folder)
    assert done.returncode == 0, done.stderr
    zipfile.ZipFile(next(folder.glob("handout/*.whl"))).extractall(folder / "installed")
    return folder


@pytest.mark.parametrize("starter", ["week.py", "week.ipynb", "week.html"])
def test_each_introduction_is_shown_once_before_the_problems_that_it_names(course, starter):
    text = (course / "handout" / starter).read_text("utf-8").replace("<code>", "`").replace("</code>", "`")
    order = [
        "Say what you think",
        "applies only to `twin` and exercise 3.",
        "is twice a number",
        "Return the twin",
        "applies only to exercise 3.",
        "Proofs may be brief",
        "Numbers are whole",
    ]
    assert [text.count(each) for each in order] == [1] * len(order)
    assert sorted(order, key=text.index) == order
    assert text.count("further work, which you are not asked to do") == 2


@pytest.mark.parametrize("starter", ["week.py", "week.ipynb"])
def test_an_introduction_is_not_taken_for_a_written_answer(course, starter, tmp_path):
    write(tmp_path, {f"class/ada/{starter}": (course / "handout" / starter).read_bytes()})
    result = grade(course / "problems/week.py", tmp_path / "class", tmp_path / "out")["ada"]
    assert (result["score"], result["pending"]) == (0, 0)


def test_markers_see_the_introductions_of_a_problem_and_no_other(course, tmp_path):
    write(tmp_path, {"class/ada.py": "even = 'It is 2 x.'\nopinion = 'It is good.'"})
    grade(course / "problems/week.py", tmp_path / "class", tmp_path / "out")
    access = Access("path")
    client = create_app(Site(tmp_path / "out"), access).test_client()
    client.get(f"{access.prefix}/?token={access.token}")
    client.post(f"{access.prefix}/name", data={"marker": "Tia"}, headers={"Origin": "http://localhost"})
    even, opinion = (
        client.get(f"{access.prefix}/written/{name}/", follow_redirects=True).text for name in ("even", "opinion")
    )
    assert "is twice a number" in even and "Proofs may be brief" in even
    assert "Say what you think" in opinion and "is twice a number" not in opinion


def test_the_wheel_holds_nothing_of_the_problems_that_were_not_borrowed(course):
    [package] = course.glob("installed/grader_handout_week")
    assert not (package / "borrowed").exists()
    shipped = {file.name: file.read_text("utf-8") for file in package.glob("problems/*.py")}
    assert shipped.keys() == {"week.py", "middle.py", "bank.py", "_tools.py"}
    assert [name for name, text in shipped.items() if "withheld" in text.lower()] == []


def test_what_is_left_of_the_lender_checks_and_plots(course, tmp_path):
    work = write(tmp_path, {"ada.py": "def twin(x): return 2 * x"}) / "ada.py"
    result = check(course / "installed/grader_handout_week/problems/week.py", work, "--report", tmp_path / "ada.html")
    assert result["problems"]["twin"]["score"] == 2
    assert 'alt="The twins."' in (tmp_path / "ada.html").read_text("utf-8")


def test_the_readme_explains_only_the_kinds_of_answer_that_the_set_has(course, tmp_path):
    readme = (course / "handout/README.md").read_text("utf-8")
    assert "PDF" in readme and "formula" not in readme
    write(tmp_path, {"problems/one.py": "from grader import borrow\nx = borrow('ridge_theory', 'minimiser')"})
    assert grader("release", "problems/one.py", "--out", "handout", cwd=tmp_path).returncode == 0
    readme = (tmp_path / "handout/README.md").read_text("utf-8")
    assert "PDF" not in readme and "Typing a formula" in readme


@pytest.mark.parametrize("lender", ["../../other/problems/bank.py", "../../other/problems/far.py", "missing.py"])
def test_a_file_that_is_not_of_this_course_is_refused_even_if_the_course_has_one_of_its_name(lender, tmp_path):
    write(tmp_path / "other", COURSE | {"problems/far.py": BANK})
    write(
        tmp_path / "mine", COURSE | {"problems/week.py": f"from grader import borrow\nx = borrow({lender!r}, 'twin')"}
    )
    done = grader("list", tmp_path / "mine/problems/week.py")
    assert done.returncode and "week.py:2" in done.stderr and "To borrow from another course" in done.stderr
