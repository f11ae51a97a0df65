"""Written answers and values, in variables and in Markdown."""

import pytest
from handed_in import markdown, notebook
from support import grade, write

from grader.submissions import plan

SET = '''
    from grader import value, written

    @written(points=3)
    def why_so():
        """Prove it."""

    @value(points=1)
    def limit() -> float:
        """The first normal number that numpy draws after seed 0, and after one uniform number."""
'''
LIMIT = "import numpy as np\nnp.random.seed(0)\nprint(np.random.rand())\nlimit = np.random.randn()\n"
TEXT = "By $\\nu$ and\n\ninduction."
COMMENT = "# **Answer: why_so**\n# " + TEXT.replace("\n", "\n# ")
WRITTEN = {
    "variable.py": LIMIT + f'why_so = r"""\n{TEXT}\n"""',
    "cell.ipynb": notebook(LIMIT, markdown(f"**Answer: why_so**\n\n{TEXT}")),
    "same_line.ipynb": notebook(LIMIT, markdown(f"**Answer: why\\_so** {TEXT}")),
    "two_cells.ipynb": notebook(LIMIT, *(markdown(f"**Answer: why_so**\r\n{part}") for part in TEXT.split("\n\n"))),
    "cell_and_stub.ipynb": notebook(LIMIT, markdown(f"### Answer: why_so\n{TEXT}"), "why_so = ''"),
    "variable_and_blank_cell.ipynb": notebook(LIMIT, f"why_so = {TEXT!r}", markdown("**Answer: why_so**\n")),
    "explains_a_value.ipynb": notebook(LIMIT, f"why_so = {TEXT!r}", markdown("**Answer: limit**\nI drew it.")),
    "value_from_its_namesake.py": f"why_so = {TEXT!r}\ndef limit(): return 0.74159174\nlimit = limit()",
    "colab.py": f'{LIMIT}\n"""## 1\n\nProve it.\n\n**Answer: why_so**\n{TEXT}\n"""\n',
    "nbconvert.py": f"{COMMENT}\n\n# In[1]:\n\n{LIMIT}",
    "jupytext.py": f"# %% [markdown]\n{COMMENT}\n# %%\n{LIMIT}",
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    write(folder, {"problems/hw.py": SET, "reference/hw.py": "limit = 0.7415917408091613"})
    write(folder / "class", WRITTEN | {"blank.ipynb": notebook(LIMIT, markdown("**Answer: why_so**\n"))})
    return grade(folder / "problems/hw.py", folder / "class", folder / "out", "--jobs", 1)


@pytest.mark.parametrize("path", WRITTEN)
def test_the_text_waits_for_staff_and_a_seeded_value_is_repeated(rows, path):
    row = rows[path.partition(".")[0]]
    assert (row["score"], row["pending"]) == (1, 3)
    content = WRITTEN[path] if isinstance(WRITTEN[path], bytes) else WRITTEN[path].encode()
    space = {}
    exec(plan({path: content}, {"why_so": None}, "hw").source("why_so"), space)
    assert space["why_so"].strip() == TEXT


def test_a_cell_that_is_left_blank_is_not_written(rows):
    assert rows["blank"]["pending"] == 0
    assert "not written yet" in rows["blank"]["problems"]["why_so"]["feedback"]
