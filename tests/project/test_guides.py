"""Follows each guide: writes the files that it shows, and runs its commands and its Python."""

import os
import re
import subprocess

import pytest
from support import ROOT, grader, run

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE = re.compile(r"# (?:Add to )?(\S+\.\w+)\n")
OFFLINE = {"PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_INDEX": "1"}  # to pip, 0 switches the isolation off


def follow(guide, folder, overlay):
    environment = os.environ | OFFLINE | {"PATH": f"{overlay}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, block in BLOCK.findall((ROOT / "docs" / guide).read_text()):
        if named := FILE.match(block):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            with (folder / named[1]).open("a") as file:
                file.write(block)
        elif language == "python":
            printed += run(overlay / "python", "-c", block, cwd=folder)
        for line in block.splitlines() if language == "sh" else ():
            if line.startswith("cd "):
                folder /= line[3:]
                continue
            done = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
            assert done.returncode == ("exits with 1" in line), f"{line}\n{done.stdout}{done.stderr}"
            printed += done.stdout
    return printed


@pytest.mark.parametrize(
    ("guide", "outcomes"),
    [
        ("instructor.md", ["week1: verified on 20 seeds", "3 passed", "handout/week1.ipynb", "ridge(X, y, lam)"]),
        ("authoring.md", ["tour: verified"]),
        ("homework.md", ["week2: verified", "A shrunken mean", "10 + 1 extra", "staff/week2-solutions.html"]),
        ("hooks.md", ["ridge: ada", "expected"]),
        ("moving.md", ["test_hw: verified", "not answered yet", "vectors: verified", "Score: 2/2"]),
        ("gradescope.md", ["ridge-gradescope.zip"]),
    ],
)
@pytest.mark.slow
def test_a_guide_for_staff_works_as_written(overlay, tmp_path, guide, outcomes):
    printed = follow(guide, tmp_path, overlay)
    assert [outcome for outcome in outcomes if outcome not in printed] == []


def test_the_students_guide_works_as_written(overlay, tmp_path):
    assert grader("release", "ridge", "--out", tmp_path / "handout").returncode == 0
    printed = follow("student.md", tmp_path / "handout", overlay)
    assert all(outcome in printed for outcome in ("not written yet", "(3, 1)", "pseudoinverse[penrose]", "Score: 0/4"))
    assert (tmp_path / "handout/report.html").exists()


def test_pytest_runs_each_check_of_a_submission_as_a_test(overlay):
    command = [overlay / "pytest", "--submission", "class/chen.py", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=ROOT / "examples", capture_output=True, encoding="utf-8")
    assert "2 failed" in done.stdout and "ridge[values]" in done.stdout and "a sum or a mean" in done.stdout


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_docs_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/README.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), f"{page}: {path}#{anchor}"


def test_the_readme_links_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
