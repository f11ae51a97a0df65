"""Collecting, drawing and searching what students hand in for staff to read."""

import json

import pytest
from handed_in import markdown, notebook
from hypothesis import given, settings
from hypothesis import strategies as st
from paper import BLUE, GREEN, RED, colour_at, encoded, photo, picture, plotted, saved, scan, typed_pdf
from PIL import Image

from grader.base.results import Pin, ProblemResult, Result
from grader.documents.collect import Document, documents
from grader.documents.finding import ProblemNames, TextLine, find_start
from grader.documents.pinned import marked_up
from grader.documents.renderer import MOST_PAGES, CannotShow, Renderer

NO_RESULT = Result("graded", 0, 1)


@pytest.fixture(scope="module")
def renderer():
    with Renderer(confined=True) as opened:
        yield opened


def document(data):
    return Document("work", data, "pages")


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
def test_a_phones_photo_is_drawn_upright(renderer, format):
    page = renderer.draw(document(photo(format)), 1)
    assert [colour_at(page, x, y) for y in (0.2, 0.8) for x in (0.2, 0.8)] == [RED, RED, BLUE, BLUE]


def test_each_page_and_each_kind_of_picture_is_drawn(renderer):
    pages = document(scan(RED, GREEN, BLUE))
    assert renderer.read(pages) == (3, [[], [], []])
    assert [colour_at(renderer.draw(pages, number)) for number in (1, 2, 3)] == [RED, GREEN, BLUE]
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="9pt" height="9pt"><circle r="99" fill="#1ea03c"/></svg>'
    for data, colour in {
        svg: GREEN,
        saved(Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG"): (255, 255, 255),
        saved(Image.new("I;16", (9, 9), 2000), "PNG"): (0, 0, 0),
        picture(BLUE, "WEBP"): BLUE,
    }.items():
        assert colour_at(renderer.draw(document(data), 1)) == colour


def test_the_text_of_a_pdf_is_read_with_its_place(renderer):
    [[first, *_, last]] = renderer.read(document(typed_pdf(["Problem 1", *"abcdef", "Problem 2"]))).pages
    assert (first.text, last.text) == ("Problem 1", "Problem 2")
    assert first.depth < 0.1 and 0.75 < last.depth < 0.85
    long = renderer.read(document(typed_pdf(*[["a"]] * (MOST_PAGES + 5))))
    assert (long.total, len(long.pages)) == (MOST_PAGES + 5, MOST_PAGES)


def test_a_damaged_or_huge_document_costs_only_itself(renderer):
    huge = picture(RED, "BMP", (1, 1)).replace(b"\x01\0\0\0\x01\0\0\0", b"\0\xc0\0\0\0\xc0\0\0", 1)
    for data in (b"%PDF-1.4 cut short", picture(RED)[:60], huge, b""):
        with pytest.raises(CannotShow):
            renderer.draw(document(data), 1)
        assert colour_at(renderer.draw(document(picture(GREEN, size=(9, len(data) + 9))), 1)) == GREEN


def test_a_drawing_cannot_show_a_file_of_the_host(renderer, tmp_path):
    (tmp_path / "private.png").write_bytes(picture(RED))
    image = f'<image href="{tmp_path}/private.png" width="9" height="9" preserveAspectRatio="none"/>'
    svg = document(f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{image}</svg>'.encode())
    with Renderer(confined=False) as unconfined:
        assert colour_at(unconfined.draw(svg, 1)) == RED
    assert colour_at(renderer.draw(svg, 1)) != RED


def test_a_pinned_page_is_marked_up_as_a_pdf_or_a_picture(renderer):
    work = document(scan(BLUE, GREEN))
    pins = [Pin(work.digest, "work.pdf", 2, 0.5, 0.99, "Why?"), Pin("earlier", "old.pdf", 1, 0, 0, "Gone.")]
    result = Result("graded", 0, 1, {"proof": ProblemResult(0, 1, pins=pins)})
    pdf, jpeg = (marked_up("✓ 1/1", {"work.pdf": work.data}, result, renderer, each) for each in ("PDF", "JPEG"))
    assert renderer.read(document(pdf)).total == 2
    for page in (renderer.draw(document(pdf), 2), jpeg):
        assert (colour_at(page), colour_at(page, 0.51, 0.991)) == (GREEN, RED)
    assert marked_up("✓ 1/1", {"work.pdf": scan(RED)}, result, renderer, "PDF") is None


def test_documents_are_collected_from_files_notebooks_and_results():
    red, green, blue = map(picture, (RED, GREEN, BLUE))
    attached = markdown("![](attachment:a.png)") | {"attachments": {"a.png": {"image/png": encoded(red)}}}
    cells = [attached, markdown(f"![](data:image/png;base64,{encoded(green)})"), plotted("plot()", blue)]
    files = {"p10.JPG": red, "p2.HEIC": red, "hw.ipynb": notebook(*cells), "scan": scan(RED), "a.py": b"", "x.csv": b""}
    found = documents(files, Result("graded", 0, 1, {"plot": ProblemResult(0, 1, figures=[red])}))
    assert [each.name for each in found[:3]] == ["scan", "p2.HEIC", "p10.JPG"]
    inside = [(red, ("hw.ipynb", 1)), (green, ("hw.ipynb", 2)), (blue, ("hw.ipynb", 3)), (red, None)]
    assert [(each.data, each.cell) for each in found[3:]] == inside


KEYS = st.sampled_from(["cells", "source", "outputs", "data", "attachments", "image/png", "text/html"])
VALUES = st.recursive(st.text(max_size=4), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=6)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(VALUES)
def test_a_malformed_cell_costs_no_other_cells_picture(cell):
    data = json.dumps({"cells": [cell, plotted("plot()", b"picture")]}).encode()
    assert documents({"hw.ipynb": data}, NO_RESULT)[-1].data == b"picture"


EARLIER = ["Homework 2", "Problem 1", "Proof.", "As in problem 2, we have", "2 x + 1", "1. One case", "Problem 21"]


@pytest.mark.parametrize(
    "heading",
    [
        "Problem 2",
        "Question 2 (5 points)",
        "Q2.",
        "Solution to Exercise 2: a bound",
        "Answer: union_bound",
        "2. union_bound (3 points)",
        "4 Union Bound",
        "2) We show that",
        "2 Bounding the risk",
        "Show that the risk is at most 2/n",
    ],
)
def test_the_page_of_a_problem_is_found_by_its_heading(heading):
    contents = ["Contents", "1 First 1", "2 Union bound . . . . 2", "Problem 2 3"]
    pages = [[TextLine(0.5, text) for text in page] for page in (contents, EARLIER, ["and so on", heading], [heading])]
    problem = ProblemNames("union_bound", 2, "Show that the risk is at most $2/n$.")
    assert find_start(pages, problem) == (2, 0.5)
    assert find_start(pages[:2], problem) is None


def test_a_heading_in_large_type_comes_before_an_item_of_a_list():
    pages = [[TextLine(0, "1 First", True), TextLine(0, "2. A case")], [TextLine(0, "2 Second", True)]]
    assert find_start(pages, ProblemNames("bound", 2, "")).page == 1


def test_a_problem_called_proof_is_not_taken_for_any_proof():
    pages = [[TextLine(0, "Problem 1"), TextLine(0, "Proof")], [TextLine(0, "Problem 2")]]
    assert find_start(pages, ProblemNames("proof", 2, "")).page == 1
