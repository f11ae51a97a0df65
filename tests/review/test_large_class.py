"""A thousand invented students on `ridge`: what a page costs, and who is found similar."""

import html
import re
from collections import Counter
from threading import current_thread, main_thread

import pytest
from msgspec.structs import replace
from review.invented import STARTER, UNUSUAL, disguised, submission
from support import ROOT, grade, write

from grader.classroom.gradebook import Gradebook
from grader.classroom.marking import give_mark
from grader.classroom.records import Mark
from grader.review.access import Access
from grader.review.app import create_app
from grader.review.materials import materials_of
from grader.review.similar import Similarity
from grader.review.site import Site

pytestmark = pytest.mark.slow

HONEST = 30
LEAKED = re.sub(
    r"@(mistake|alternative).*\ndef .*\n(    .*\n)+|from grader .*",
    "",
    (ROOT / "reference/ridge.py").read_text("utf-8"),
)
TEAMWORK = dict(
    pseudoinverse="""
        left, values, right = np.linalg.svd(A)
        pieces = {j: right[j][:, None] * left[:, j][None, :] for j in range(min(*A.shape))}
        wanted = filter(lambda j: not values[j] <= rcond * sorted(values)[-1], pieces)
        return sum((pieces[j] * values[j] ** -1 for j in wanted), start=0 * A.T)
    """
)
SPECIAL = {
    "author": submission(101, **UNUSUAL),
    "copier": disguised(submission(102, **UNUSUAL)),
    "leak": "from __future__ import annotations\n" + LEAKED.replace("kept", "mask"),
    "mate1": submission(103, **TEAMWORK),
    "mate2": submission(104, **TEAMWORK),
    "twin1": submission(105),
    "twin2": "# by me\n" + submission(105),
    "idle1": STARTER,
    "idle2": "# later\n" + STARTER,
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Most of the class hand in another's very file, which is graded once."""
    work = [submission(seed) for seed in range(HONEST)]
    files = {f"s{at:03}": work[at % HONEST] for at in range(1000 - len(SPECIAL))} | SPECIAL
    folder = write(
        tmp_path_factory.mktemp("large"),
        {
            "problems/whole.py": "from grader import borrow, written\n"
            + "".join(f"{name} = borrow('ridge', {name!r})\n" for name in materials_of("ridge").statements)
            + "@written(points=1)\ndef proof():\n    'Prove it.'\n",
            "reference/whole.py": "",
            "groups.csv": "group,student\nm,mate1\nm,mate2\n",
            **{f"class/{id}/whole.py": text + "\nproof = 'It is clear.'\n" for id, text in files.items()},
        },
    )
    grade(folder / "problems/whole.py", folder / "class", folder / "out", "--groups", folder / "groups.csv")
    return Site(folder / "out")


@pytest.fixture(scope="module")
def visit(site):
    access = Access("path")
    client = create_app(site, access).test_client()
    client.get(f"{access.prefix}/?token={access.token}")

    def visit(view, **form):
        options = dict(method="POST", data=form, headers={"Origin": "http://localhost"}) if form else {}
        response = client.open(f"{access.prefix}/{view.removeprefix(access.prefix + '/')}", **options)
        if response.location:
            return visit(response.location)
        assert response.status_code == 200, view
        return response.text

    visit("name", marker="Maya")
    site.similarity(site.snapshots.latest().cohort).result()
    return visit


@pytest.fixture
def reads(monkeypatch):
    """How many students' results and files are read from the gradebook."""
    counts, entries, files = Counter(), Gradebook.entries, Gradebook.files
    monkeypatch.setattr(Gradebook, "entries", lambda *a: (counts.update(["results"]) or e for e in entries(*a)))

    def counted_files(*arguments):
        counts["files"] += current_thread() is main_thread()  # Another thread gets the next answers ready.
        return files(*arguments)

    monkeypatch.setattr(Gradebook, "files", counted_files)
    return counts


def test_every_page_is_small_and_reads_at_most_two_submissions(visit, reads):
    views = ["", "groups/", "groups/gd_limit/", "written/", "written/proof/?page=20", "rubric/proof", "students/"]
    views += ["students/?by=score&page=9999", "students/s500", "similar/", "similar/author/copier", "similar/leak/"]
    for view in views:
        reads.clear()
        page = visit(view)
        assert len(page) < 60_000 and page.count("<a ") < 200, view
        assert reads["results"] == 0 and reads["files"] <= 2, view


def test_the_rest_of_a_large_group_is_a_link_away(site, visit):
    members = site.snapshots.latest().cohort.groups["ridge"][0].members
    link = re.search(r'href="([^"]+)">and [\d,]+ more', visit("groups/ridge/"))[1]
    assert re.findall(r"<bdi>(\w+)</bdi>", visit(link))[: len(members)] == members


def test_the_overview_lists_the_worst_problem_first(visit):
    means = re.findall(r"mean ([\d.]+) of ([\d.]+)", visit(""))
    shares = [float(mean) / float(possible) for mean, possible in means]
    assert len(shares) >= 6 and shares == pytest.approx(sorted(shares), abs=0.005)


def test_a_mark_reads_only_those_who_get_it(site, visit, reads):
    group = site.snapshots.latest().cohort.groups["ridge"][0].members
    assert 50 < len(group) < 400
    for view, given in (("written/proof/s500", 1), (f"groups/ridge/{group[0]}", len(group))):
        seal = re.search(r'name="seal" value="(\w+)"', visit(view))[1]
        reads.clear()
        assert "Saved" in visit(view, seal=seal, score="1", action="next")
        assert reads["results"] == given


def test_a_group_mark_on_an_answer_that_passes_needs_attention(site, visit):
    assert "author" not in visit("students/?only=attention")
    with Gradebook(site.folder) as book:
        give_mark(book, book.entries(["author"]), "ridge", Mark(marker="Omar", score=2, layer="group"))
    assert "author" in visit("students/?only=attention")


def test_the_overview_counts_as_the_gradebook_does(site, visit):
    with Gradebook(site.folder) as book:
        results = [entry.result.problems["pseudoinverse"] for entry in book.entries()]
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", visit(""))).split())
    assert f"{sum(r.mistake == 'absolute_cutoff' for r in results)} Absolute cutoff in pseudoinverse" in text
    check = results[0].checks[1].title
    assert f"{check} {sum(not r.checks[1].message for r in results) // 10}%" in text


def test_copies_are_found_and_starter_idiom_and_teammates_are_not(site):
    cohort = site.snapshots.latest().cohort
    distinct = [e for e in cohort.entries if e.student.id in SPECIAL or int(e.student.id[1:]) < HONEST]
    pairs = Similarity(site.folder, distinct, materials_of(cohort.spec)).pairs
    assert {(pair.first, pair.second) for pair in pairs} == {("author", "copier"), ("leak", None), ("twin1", "twin2")}
    strangers = Similarity(site.folder, [replace(entry, team="") for entry in distinct], materials_of(cohort.spec))
    assert ("mate1", "mate2") in {(pair.first, pair.second) for pair in strangers.pairs}


def test_the_pairs_grow_with_the_class_and_not_with_its_square(site):
    pairs = site.similarity(site.snapshots.latest().cohort).result().pairs
    assert len({id for pair in pairs for id in (pair.first, pair.second)}) > len(pairs) > 900


def test_only_the_shared_lines_are_shaded(visit):
    lines = re.findall(r'class="line marked".*?(?=<span class="line|</pre>)', visit("similar/author/copier"))
    shaded = re.sub("<[^>]*>", "", "".join(lines))
    assert "np.linalg.qr(stacked)" in shaded and "np.linalg.qr(Z)" in shaded
    assert "svd" not in shaded and "def " not in shaded


def test_the_address_that_opens_the_browser_works_once(site):
    app = create_app(site, access := Access("path"))
    address = f"{access.prefix}/?token={access.ticket}"
    assert [app.test_client().get(address).status_code for _ in range(2)] == [200, 403]
