"""Answers that staff mark are found wherever students put them, and none gets a zero unread."""

import json

import pytest
from handed_in import archive, markdown, notebook
from paper import RED, picture, plotted, scan
from support import check, grade, grader, write

from grader.classroom.gradebook import Gradebook
from grader.submissions.written import with_backslashes

SET = '''
    """Week 1.

    Show your work.
    """
    from grader import value, written

    @written(points=3)
    def why_so():
        """Prove it.

        Be brief.
        """

    @value(points=1)
    def limit() -> float:
        """The first normal number that numpy draws after seed 0, and after one uniform number."""
'''
LIMIT = "import numpy as np\nnp.random.seed(0)\nprint(np.random.rand())\nlimit = np.random.randn()\n"
TEXT = "By $\\nu$ and\n\ninduction."
FIRST, SECOND = TEXT.split("\n\n")
HEADING = "**Answer: why_so**"
COMMENT = f"# {HEADING}\n# " + TEXT.replace("\n", "\n# ")
NEXT = markdown("## 2. `limit` (1 point)\n\nThe first normal number.")
WRITTEN = {
    "variable.py": LIMIT + f'why_so = r"""\n{TEXT}\n"""',
    "indented.py": LIMIT + f'why_so = r"""\n    {FIRST}\n\n    {SECOND}\n"""',
    "not_raw.py": LIMIT + f'why_so = """{TEXT}"""',
    "cell.ipynb": notebook(LIMIT, markdown(f"{HEADING}\n\n{TEXT}")),
    "cell_below.ipynb": notebook(markdown(HEADING), markdown(TEXT), NEXT, LIMIT, markdown("My limit.")),
    "continued.ipynb": notebook(markdown(f"{HEADING}\n{FIRST}"), "", markdown(SECOND), LIMIT),
    "raw_cell.ipynb": notebook(LIMIT, markdown(HEADING), markdown(TEXT) | {"cell_type": "raw"}),
    "under_the_statement.ipynb": notebook(markdown(f"Prove it.\n\n{HEADING}\n{TEXT}\n{NEXT['source']}"), LIMIT),
    "same_line.ipynb": notebook(LIMIT, markdown(f"**Answer: why\\_so** {TEXT}")),
    "two_cells.ipynb": notebook(LIMIT, *(markdown(f"{HEADING}\r\n{part}") for part in (FIRST, SECOND))),
    "cell_and_stub.ipynb": notebook(LIMIT, markdown(f"### Answer: why_so\n{TEXT}"), "why_so = ''"),
    "variable_and_cell.ipynb": notebook(LIMIT, f"why_so = {FIRST!r}", markdown(f"{HEADING}\n{SECOND}")),
    "variable_and_blank_cell.ipynb": notebook(LIMIT, f"why_so = {TEXT!r}", markdown(f"{HEADING}\n")),
    "explains_a_value.ipynb": notebook(LIMIT, f"why_so = {TEXT!r}", markdown("**Answer: limit**\nI drew it.")),
    "value_from_its_namesake.py": f"why_so = {TEXT!r}\ndef limit(): return 0.74159174\nlimit = limit()",
    "beside_a_damaged_file.zip": archive({"a.ipynb": notebook(LIMIT, markdown(f"{HEADING}\n{TEXT}")), "b.ipynb": "{"}),
    "colab.py": f'{LIMIT}\n"""## 1\n\nProve it.\n\n{HEADING}\n{TEXT}\n"""\n',
    "nbconvert.py": f"{COMMENT}\n\n# In[1]:\n\n{LIMIT}",
    "nbconvert_below.py": f"# {HEADING}\n# \n\n# {FIRST}\n\n# {SECOND}\n\n# In[1]:\n\n{LIMIT}",
    "jupytext.py": f"# %% [markdown]\n{COMMENT}\n# %%\n{LIMIT}",
}
BLANK = LIMIT + "why_so = ''\n"
ELSEWHERE = {
    "above.ipynb": notebook(LIMIT, markdown("By induction."), markdown(HEADING)),
    "comment.py": BLANK + "# By induction.",
    "other_name.py": BLANK + "my_proof = 'By induction.'",
    "figure.ipynb": notebook(plotted(LIMIT, picture(RED)), markdown(HEADING)),
    "paper.zip": archive({"a.py": BLANK, "proof.pdf": scan(RED)}),
    "word.zip": archive({"a.py": LIMIT, "proof.docx": b"PK"}),
    "not_python.py": LIMIT + r'why_so = "$\underbrace{x}$"',
}
NO_CODE = {"pdf.pdf": scan(RED), "photo.HEIC": b"photo", "tex.tex": "$x$", "text.ipynb": notebook(markdown("Clear."))}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    write(folder, {"problems/hw.py": SET, "reference/hw.py": "limit = 0.7415917408091613"})
    assert grader("release", folder / "problems/hw.py", "--out", folder / "handout").returncode == 0
    starters = {
        f"starter_{path.suffix[1:]}{path.suffix}": path.read_bytes() for path in folder.glob("handout/**/hw.*py*")
    }
    others = {
        "blank.ipynb": notebook(LIMIT, markdown(f"{HEADING}\n")),
        "code.ipynb": notebook(LIMIT, markdown(HEADING), "print(2 + 2)"),
        "huge/a.py": BLANK,
        "huge/scan.pdf": b"",
        "data.csv": "1,2",
    }
    write(folder / "class", WRITTEN | ELSEWHERE | NO_CODE | starters | others)
    with (folder / "class/huge/scan.pdf").open("wb") as sparse:
        sparse.truncate(101 * 2**20)
    return folder


@pytest.fixture(scope="module")
def rows(folder):
    return grade(folder / "problems/hw.py", folder / "class", folder / "out", "--jobs", 1)


def text_of(folder, student):
    with Gradebook(folder / "out") as book:
        return book.entry(student).result.problems["why_so"].text


@pytest.mark.parametrize("student", [path.partition(".")[0] for path in WRITTEN])
def test_the_whole_text_waits_for_staff_and_a_seeded_value_is_repeated(folder, rows, student):
    assert (rows[student]["score"], rows[student]["pending"]) == (1, 3)
    assert text_of(folder, student) == TEXT
    assert ("not raw" in rows[student]["problems"]["why_so"]["feedback"]) == (student == "not_raw")


def test_a_line_of_a_raw_string_is_not_taken_for_an_eaten_command():
    code = 'a = r"""Let\nu be $\\nu$"""\nprint("done\\nthen")'
    assert with_backslashes("Let\nu be $\\nu$", code) == ("Let\nu be $\\nu$", [])


def test_code_under_the_heading_is_an_answer(folder, rows):
    assert "print(2 + 2)" in text_of(folder, "code")


@pytest.mark.parametrize("student", ["huge", *(path.partition(".")[0] for path in ELSEWHERE)])
def test_staff_look_for_an_answer_that_may_be_elsewhere(rows, student):
    assert (rows[student]["score"], rows[student]["pending"]) == (1, 3)
    assert ("not raw" in rows[student]["problems"]["why_so"]["feedback"]) == (student == "not_python")


@pytest.mark.parametrize("student", [path.partition(".")[0] for path in NO_CODE])
def test_work_without_code_has_marks_by_problem(rows, student):
    assert (rows[student]["status"], rows[student]["score"], rows[student]["pending"]) == ("graded", 0, 3)
    assert "No code was handed in" in rows[student]["problems"]["limit"]["feedback"]


def test_only_work_with_nothing_to_read_is_zero_without_staff(rows):
    for student in ("blank", "starter_py", "starter_ipynb"):
        assert rows[student]["pending"] == 0
        assert "not written yet" in rows[student]["problems"]["why_so"]["feedback"]
    assert rows["data"]["status"] == "unreadable"


def test_check_warns_of_eaten_backslashes_and_takes_a_pdf(folder):
    write(folder, {"eaten.py": LIMIT + r'why_so = "So\nthe $\frac{1}{2} \theta$"'})
    printed = grader("check", folder / "problems/hw.py", folder / "eaten.py").stdout
    assert r"took the backslash out of `\frac`" in " ".join(printed.split())
    result = check(folder / "problems/hw.py", folder / "class/pdf.pdf")
    assert result["pending"] == 3 and "look for it in pdf.pdf" in json.dumps(result)
