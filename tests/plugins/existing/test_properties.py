"""Properties of what the formats parse and compare."""

import ast

from existing import nbgrader_sample
from existing.notebooks import Copy, code, markdown, notebook
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.plugins.existing.markers import misspelt, strip_regions
from grader.plugins.existing.nbgrader.config import Config
from grader.plugins.existing.nbgrader.master import NbgraderMaster
from grader.plugins.existing.nbgrader.program import NbgraderProgram
from grader.plugins.existing.notebooks.cells import read_notebook, write_notebook
from grader.plugins.existing.otter import test_files
from grader.plugins.existing.running import Record
from grader.plugins.existing.steps import StepOutcome
from grader.verify.mutants import mutate

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
BEGIN, END = "BEGIN SOLUTION", "END SOLUTION"


@quick
@given(
    st.integers(0, len(BEGIN) - 1), st.sampled_from(["", "X", "x", "_", "  "]), st.sampled_from(["### ", "    #", ""])
)
def test_a_solution_is_removed_or_refused_whatever_one_slip_does_to_both_markers(at, slip, comment):
    text = f"{comment}{BEGIN[:at]}{slip}{BEGIN[at + 1 :]}\nsecret\n{comment}END SOLUTON"
    stripped = strip_regions(text, BEGIN, END)
    assert "secret" not in stripped.text or stripped.faults or list(misspelt(stripped.text, [BEGIN]))


def test_ordinary_comments_are_not_taken_for_markers():
    comments = "# hidden tests\n# find the solution\n# main solution\n## Solution\n# begin training"
    comments += "\nbegin = solution\n# start solving"
    assert list(misspelt(comments, Config().markers)) == []


@quick
@given(st.lists(st.none() | st.integers(0, 3), min_size=1, max_size=5), st.none() | st.integers(15, 20))
def test_otters_cases_keep_their_own_points_and_share_the_rest(own, total):
    shares = test_files.TestFile("q", tuple(test_files.Case("", False, each) for each in own), total).shares()
    assert [share for share, each in zip(shares, own) if each is not None] == [each for each in own if each is not None]
    assert len({share for share, each in zip(shares, own) if each is None}) <= 1
    if None in own:
        assert round(sum(shares), 9) == (total or sum(filter(None, own)) or 1)


def test_each_mutant_is_valid_and_differs_only_where_it_says():
    source = "é = 'ü'; y = (é * 2 +\n  -x) ** 3  # stays\nx += 1 if a < b else 0"
    mutants = list(mutate(source))
    assert len(mutants) == 10
    for _, _, text in mutants:
        assert ast.dump(ast.parse(text)) != ast.dump(ast.parse(source))
        assert text.startswith("é = 'ü'; y = ") and "# stays\n" in text


class Steps(list):
    """Stands in for a run, and notes the code of its steps."""

    hidden = True

    def step(self, step):
        self.append(step.code)
        return Record(step, StepOutcome())


ANSWERS = {"square": "def square(x): return 1", "mean": "result = 2", "clip": "def clip(x): return 3"}
FIXED = ["setup", *nbgrader_sample.TESTS]
EDITS = st.tuples(st.sampled_from(["duplicate", "split", "delete", "code", "text"]), st.sampled_from(FIXED))


@quick
@given(st.lists(EDITS, max_size=4, unique_by=lambda edit: edit[1]), st.booleans())
def test_each_fixed_cell_runs_in_its_place_whatever_is_done_to_the_cells(tmp_path_factory, edits, is_stripped):
    path = tmp_path_factory.getbasetemp() / "ps1.ipynb"
    path.write_bytes(notebook(nbgrader_sample.CELLS))
    master = NbgraderMaster(path, Config())
    copy = Copy(write_notebook(master.student_cells(), {})).write(ANSWERS)
    for edit, id in edits:
        if edit in ("code", "text"):
            copy.add(id, code("mine = 1") if edit == "code" else markdown("A remark."))
        else:
            getattr(copy, edit)(id, *[1] * (edit == "split"))
    saved = (copy.strip_metadata() if is_stripped else copy).saved()
    NbgraderProgram(master, read_notebook("ps1.ipynb", saved), {}, {}).play(steps := Steps())
    wanted = [ANSWERS.get(each.label, each.cell.text) for each in master.originals if each.label in (*ANSWERS, *FIXED)]
    assert list(dict.fromkeys(step for step in steps if step in wanted)) == wanted
    assert [step for step in steps if step in wanted and steps.count(step) > 1 and not is_stripped] == []
