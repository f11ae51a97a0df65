"""Properties of grouping and of listings."""

import html
import re
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.base.results import Behaviour, CheckResult, ProblemResult
from grader.review.clusters import TOLERANCE, grouped
from grader.review.listing import MOST_LINES, answer_in, bare, listing
from grader.submissions import Cell
from grader.submissions.excerpts import whole

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
code = st.lists(st.sampled_from(['"""', "'", "#", "\n", "\\", "<b>", "&lt;", "def f():", " ", "\t", "\f", "é", "("]))


def groups_of(answers):
    """The groups of answers given as (numbers, message, score), by their positions."""
    entries = []
    for at, (numbers, message, score) in enumerate(answers):
        checks = [CheckResult("values", "It is right.", score, 2, message)]
        result = SimpleNamespace(problems={"f": ProblemResult(score, 2, checks, behaviour=Behaviour("", numbers))})
        entries.append(SimpleNamespace(student=SimpleNamespace(id=at), result=result))
    return [group.members for group in grouped(entries, "f")]


@quick
@given(st.lists(st.tuples(st.sampled_from([0, 1e-9, 1, 1e300]), st.integers(1, 3), st.floats(-1e-4, 1e-4))))
def test_rounding_splits_no_group_and_joins_none(answers):
    found = groups_of([((size * (1 + noise), size * ratio), "wrong", 0) for size, ratio, noise in answers])
    kinds = [(size, size * ratio) for size, ratio, _ in answers]
    assert sorted(found) == sorted([at for at, each in enumerate(kinds) if each == kind] for kind in set(kinds))


def test_small_steps_do_not_chain_into_one_group():
    found = groups_of([((1 + at * TOLERANCE / 3,), "wrong", 0) for at in range(100)])
    assert sum(map(len, found)) == 100 and max(map(len, found)) <= 4


def test_other_errors_or_other_scores_make_other_groups():
    answers = [
        ((), "NameError: a", 0),
        ((), "NameError: b", 0),
        ((), "NameError: a", 0),
        ((1,), "x", 0),
        ((1,), "x", 1),
    ]
    assert groups_of(answers) == [[0, 2], [1], [3], [4]]


@quick
@given(code.map("".join))
def test_a_listing_gives_each_line_as_typed_under_its_own_number(text):
    lines = text.split("\n")
    blocks = listing(whole([Cell("a.py", None, text)]), (), ()).blocks
    shown = {line.number: line.html for _, block in blocks for line in block}
    assert {at for at, line in enumerate(lines, 1) if line.strip()} <= set(shown)
    assert all(html.unescape(re.sub("</?span[^>]*>", "", str(shown[at]))) == lines[at - 1] for at in shown)
    assert not any("<b>" in line for line in shown.values())
    assert len(bare(text)) == len(lines)


def test_a_huge_file_is_cut_and_says_so():
    for text in ("x = 1\n" * 5000, "x" * 10**6):
        shown = listing(whole([Cell("a.py", None, text)]), (), ())
        [(_, lines)] = shown.blocks
        assert shown.cut and len(lines) <= MOST_LINES and sum(len(line.html) for line in lines) < 200_000


def test_an_answer_is_shown_with_its_helpers_and_nothing_else():
    text = (
        "def f():\n    return 0\ndef helper():\n    return 1\ndef other():\n    pass\ndef f():\n    return helper()\n"
    )
    [excerpt] = answer_in([Cell("a.py", None, text)], ["f"])
    assert set(excerpt.lines) == {3, 4, 7, 8}
