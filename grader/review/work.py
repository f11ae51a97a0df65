"""A student's work as pages for a marker, and the page at which each answer starts."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from markupsafe import Markup

from grader.base.numbering import numbered
from grader.base.outline import Outline
from grader.base.results import Result
from grader.documents.collect import Document, documents
from grader.documents.finding import ProblemNames, TextLine, find_start
from grader.documents.renderer import CannotShow, Renderer
from grader.execution import Files
from grader.submissions import Cell, cells
from grader.submissions.written import sections, without_pictures
from grader.views.feedback import printable
from grader.views.tex import tex_as_markdown
from grader.views.typeset import typeset

MOST_FILES = 100
MOST_CELLS = 500
MOST_CHARACTERS = 100_000

Corrections = Mapping[str, Mapping[str, str]]
"""The keys of the pages that markers turned to, by problem and then by the digest of the work."""


@dataclass(frozen=True, eq=False)
class Page:
    """A page that is drawn, a section of typeset text, or a notice in place of a document that cannot be shown."""

    document: Document
    number: int = 1
    lines: tuple[TextLine, ...] = ()
    html: Markup | None = None
    fault: str = ""

    @property
    def key(self) -> str:
        return f"{self.document.digest}-{self.number}"


class AnswerStart(NamedTuple):
    page: int
    """An index into `OpenedWork.pages`."""
    basis: Literal["correction", "text", "guess"]
    depth: float = 0


class OpenedWork:
    """One submission, opened for marking."""

    def __init__(self, digest: str, files: Files, result: Result, outline: Outline, renderer: Renderer) -> None:
        self.digest, self.outline = digest, outline
        self.cells = cells(files)
        self.sections = sections(self.cells, outline.problems)
        self.documents = documents(files, result)
        self.files = [document for document in self.documents if document.is_file]
        self.pages = [page for document in self.files[:MOST_FILES] for page in _pages(document, renderer)]

    def document(self, digest: str) -> Document | None:
        return next((document for document in self.documents if document.digest == digest), None)

    def pictures(self, problem: str) -> list[Page]:
        """Return the pictures under the answer's heading in a notebook, and those that it drew during grading."""
        own_cells = {(cell.file, cell.number) for cell in self.sections.get(problem, [])}
        found = {each.digest: each for each in self.documents if each.cell in own_cells or each.problem == problem}
        return [Page(document) for document in found.values()][:MOST_FILES]

    def notebook(self) -> Iterator[tuple[Cell, list[Page]]]:
        """Yield each cell of the scripts and notebooks with its pictures."""
        for cell in self.cells[:MOST_CELLS]:
            pictures = [Page(each) for each in self.documents if each.cell == (cell.file, cell.number)]
            yield cell if cell.kind == "code" else cell._replace(text=without_pictures(cell.text)), pictures

    def start(self, problem: str, corrections: Corrections) -> AnswerStart:
        """Return the page to open for a problem.

        If nothing tells, guess the later of where the problem before it starts and where others' answers do.
        """
        if known := self._known_start(problem, corrections):
            return known
        names = [name for name, heading in self.outline.problems.items() if heading.by_hand]
        earlier = [self._known_start(name, corrections) for name in names[: names.index(problem)]]
        numbers = Counter(int(key.rpartition("-")[2]) for key in corrections.get(problem, {}).values())
        usual = [number - 1 for number, times in numbers.most_common(1) if times > 1 and number <= len(self.pages)]
        return AnswerStart(max([0, *usual, *(start.page for start in earlier if start)]), "guess")

    def _known_start(self, problem: str, corrections: Corrections) -> AnswerStart | None:
        heading = self.outline.problems[problem]
        number = next(item.number for item in numbered(self.outline.problems) if problem in item.problems)
        sought = ProblemNames(problem, number, heading.statement, heading.letter)
        found = find_start([page.lines for page in self.pages], sought)
        corrected = corrections.get(problem, {}).get(self.digest)
        for index, page in enumerate(self.pages):
            if page.key == corrected:
                return AnswerStart(index, "correction", found.depth if found and found.page == index else 0)
        return AnswerStart(found.page, "text", found.depth) if found else None


def _pages(document: Document, renderer: Renderer) -> list[Page]:
    stem = posixpath.splitext(posixpath.basename(document.name))[0]
    named = (
        () if stem.isdigit() else (TextLine(0, stem),)
    )  # A photo may be called q2.jpg, but 2.jpg is a page's number.
    if document.form == "other":
        return [Page(document, fault="This kind of file cannot be shown here.")]
    if document.form == "picture":
        return [Page(document, lines=named)]
    if document.form != "pages":
        return _text_pages(document)
    try:
        total, pages = renderer.read(document)
    except CannotShow as error:
        return [Page(document, fault=str(error))]
    shown = [Page(document, at, (*lines, *named) if at == 1 else tuple(lines)) for at, lines in enumerate(pages, 1)]
    if total > len(pages):
        shown.append(Page(document, len(pages) + 1, fault=f"It has {total:,} pages, and the rest are not shown."))
    return shown


def _text_pages(document: Document) -> list[Page]:
    """Return a page for each section of a LaTeX or Markdown file."""
    whole = document.data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    text = printable(without_pictures(whole)[:MOST_CHARACTERS])
    html = typeset(tex_as_markdown(text) if document.form == "latex" else text)
    parts = [Markup(part) for part in re.split(r"(?m)^(?=<h[12]>)", html) if part.strip()]
    pages = [Page(document, at, _lines(part), part) for at, part in enumerate(parts, 1)]
    if len(whole) > MOST_CHARACTERS:
        pages.append(Page(document, len(pages) + 1, fault="It is long, and the rest is not shown."))
    return pages


def _lines(html: Markup) -> tuple[TextLine, ...]:
    lines = html.split("\n")[:400]
    return tuple(TextLine(0, line.striptags()[:120], line.startswith(("<h", "<p><strong>"))) for line in lines)
