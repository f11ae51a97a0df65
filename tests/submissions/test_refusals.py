"""What cannot be read is `unreadable`, with its cause, and never a zero."""

import io
import stat
import subprocess
import sys
import tarfile
import zipfile
from contextlib import suppress

import pytest
from basics import FULL, RIGHT, SET, scores
from handed_in import PARTS, archive, code, markdown, notebook
from hypothesis import given, settings
from hypothesis import strategies as st
from support import check, grade, write

from grader.base.errors import Unreadable
from grader.submissions import plan

NOTEBOOK = notebook(*PARTS)
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
JULIA = {"kernelspec": {"name": "julia-1.9", "language": "julia"}}


def nested(depth):
    return archive({"in.zip": nested(depth - 1)} if depth > 1 else {"hw.py": RIGHT})


def linked(target, name="data"):
    link = zipfile.ZipInfo(name)
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    return archive({"hw.py": RIGHT, link: target})


def claiming(size):
    """A tar file whose header promises more than the limit."""
    entry = tarfile.TarInfo("hw.py")
    entry.size = size
    return entry.tobuf() + bytes(1024)


def zeros(count, megabytes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as opened:
        for number in range(count):
            opened.writestr(f"{number}.bin", bytes(megabytes << 20))
    return buffer.getvalue()


REFUSED = {
    "truncated.ipynb": (NOTEBOOK[:-200], "cut short"),
    "pointer.ipynb": (POINTER, "Git LFS pointer"),
    "merged.ipynb": (NOTEBOOK.replace(b' "nbformat"', b'<<<<<<< a\n=======\n>>>>>>> b\n "nbformat"'), "merge conflict"),
    "merged_script.py": (RIGHT + "<<<<<<< HEAD\n=======\n>>>>>>> main\n", "merge conflict"),
    "renamed_pdf.ipynb": (b"%PDF-1.7\n", "is a PDF"),
    "only_a.pdf": (b"%PDF-1.7\n", "no .py or .ipynb"),
    "web_page.ipynb": ("<!DOCTYPE html><html>", "web page"),
    "empty.py": ("", "empty"),
    "empty_notebook.ipynb": ("", "empty"),
    "no_code.ipynb": (notebook(markdown("Sorry")), "no code"),
    "empty_archive.zip": (archive({}), "empty"),
    "other_json.ipynb": ("[1, 2]", "not a notebook"),
    "wide.py": (RIGHT.encode("utf-16"), "UTF-16"),
    "julia.ipynb": (notebook("using Statistics", "function means(X)\n  mean(X)\nend"), "Python 3"),
    "julia_that_parses.ipynb": (notebook("x = rand(3)", "println(x)", metadata=JULIA), "notebook in Julia"),
    "marimo.py": ("import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    def means(X): pass", "marimo"),
    "lost_helper.zip": (archive({"hw.py": RIGHT + "import helpers", "helpers.py": POINTER}), "helpers.py is a Git"),
    "two_versions.zip": (archive({"a.py": RIGHT, "b.py": RIGHT.replace("axis=0", "1")}), "a.py and b.py each define"),
    "damaged.zip": (archive({"hw.py": RIGHT})[:-30], "damaged"),
    "rest_is_damaged.zip": (archive({"a.py": "\n".join(PARTS[:2]), "b.zip": nested(1)[:-30]}), "b.zip is damaged"),
    "climbs.zip": (archive({"hw.py": RIGHT, "../x.py": ""}), "points outside"),
    "absolute.zip": (archive({"hw.py": RIGHT, "/x.py": ""}), "points outside"),
    "links_out.zip": (linked("../../elsewhere"), "points outside"),
    "too_nested.zip": (nested(4), "limit of 3 archives"),
    "too_deep.zip": (archive({"a/" * 40 + "hw.py": RIGHT}), "limit of 32 folders"),
    "too_many.zip": (archive({f"{number}.txt": "" for number in range(5001)}), "limit of 5,000 files"),
    "too_large/hw.tar": (claiming(101 << 20), "limit of 100 MB"),
    "too_much.zip": (zeros(3, 84), "limit of 250 MB"),
    "too_much_code.py": (RIGHT + "#" * (3 << 20), "limit of 2 MB of code"),
    "too_many_statements.py": (RIGHT + "x = 1;" * 6000, "limit of 5,000 statements"),
    "too_many_lines.py": ("\n" * 20_001 + RIGHT, "20,000 lines"),
}
PICTURE = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "iVBO" * (1 << 18)}}
ACCEPTED = {
    "fifty_megabytes.ipynb": notebook(*PARTS, code("show()", outputs=[PICTURE] * 50)),
    "three_archives.zip": nested(3),
    "links_in.zip": linked("hw.py"),
    "with_an_environment.zip": linked("/usr/bin/python3", "env/bin/python3"),
    "damaged_data.zip": archive({"hw.py": RIGHT, "data.zip": POINTER}),
    "broken_extra.zip": archive({"hw.py": RIGHT, "scratch.ipynb": NOTEBOOK[:99]}),
    "deep_brackets.py": RIGHT + "x = " + "[" * 5000 + "]" * 5000,
    "python_under_another_kernel.ipynb": notebook(*PARTS, metadata=JULIA),
    "null_bytes.py": RIGHT + "\0\0",
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refusals")
    write(folder / "class", {path: content for path, (content, _) in REFUSED.items()} | ACCEPTED)
    return grade(SET, folder / "class", folder / "out", "--jobs", 1)


@pytest.mark.parametrize("path", REFUSED)
def test_it_is_refused_with_its_cause(rows, path):
    row = rows[path.partition("/")[0].partition(".")[0]]
    assert (row["status"], row["score"]) == ("unreadable", None)
    assert REFUSED[path][1] in row["message"]


@pytest.mark.parametrize("path", ACCEPTED)
def test_work_within_the_limits_is_graded(rows, path):
    assert scores(rows[path.partition(".")[0]]) == FULL


def test_check_refuses_a_folder_with_a_link_that_leads_out(tmp_path):
    write(tmp_path, {"hw/hw.py": RIGHT, "other.txt": ""})
    (tmp_path / "hw/data").symlink_to(tmp_path / "other.txt")
    assert "points outside" in check(SET, tmp_path / "hw")["message"]


def test_the_commonest_magics_need_neither_ipython_nor_nbformat(tmp_path):
    write(tmp_path, {"hw.ipynb": notebook("%pip install x\n%matplotlib inline\n!ls", "%%time\n" + RIGHT)})
    script = (
        "import sys, pathlib; from grader.submissions import plan, read\n"
        "plan(read(pathlib.Path('hw.ipynb')), {'means': None}, 'hw')\n"
        "print({'IPython', 'nbformat'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "set()"


SCRAPS = ["(", "]", "'", '"""', "\\", ":", "=", " ", "\t", "\n", "\n\n", "\n  ", "@", "#", "%", "!", "?", "%%time", ";"]
SCRAPS += ["def f(x)", "class A", "if x", "else", "import ", "from ", "x", "1", "lambda", "*", ",", ".", "é", "\0"]
scraps = st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(scraps, scraps)
def test_no_cell_keeps_the_answer_in_another_from_being_found(before, after):
    cells = [{"cell_type": "code", "source": text} for text in (before, PARTS[1], after)]
    assert plan({"hw.ipynb": notebook(*cells)}, {"means": None}, "hw").source("means") == PARTS[1]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(NOTEBOOK)), st.integers(0, 9), st.binary(max_size=3))
def test_a_damaged_notebook_is_read_or_refused(at, lost, noise):
    with suppress(Unreadable):
        assert plan({"hw.ipynb": NOTEBOOK[:at] + noise + NOTEBOOK[at + lost :]}, dict.fromkeys(FULL), "hw").text
