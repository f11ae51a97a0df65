"""A student's notebook: choosing it among their files, and reading their answers from it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from grader.api import Unreadable, formats
from grader.api.formats import Location
from grader.execution import Files

from ..course import imports_in, scripts
from ..model import ExistingProgram, MutatedSolution, QuestionAnswer
from ..steps import ProgramStep
from .cells import Notebook, NotebookCell, read_notebook, write_notebook
from .matching import CellRole, Matching, essence, lines_of

_NOTEBOOK = re.compile(r"\.ipynb( ?\(\d+\))?(\.txt|\.json)?$", re.IGNORECASE)
_PANDAS_PLOT = re.compile(r"\.(plot|hist|boxplot)\b")


class NotebookProgram(ExistingProgram):
    """A notebook runs in its own folder, where the course's files replace the student's."""

    def __init__(self, notebook: Notebook, files: Files, given: Files, tests: Iterable[str]) -> None:
        self.notebook = notebook
        folder = posixpath.dirname(notebook.name)
        beside = {name.removeprefix(f"{folder}/"): files[name] for name in files if name.startswith(f"{folder}/")}
        self._files = files | beside | given
        texts = [*notebook.code, *tests, *scripts(self._files).values()]
        self.imports = imports_in(texts) | {"IPython"}
        if "pandas" in self.imports and any(map(_PANDAS_PLOT.search, texts)):
            self.imports.add("matplotlib")

    def files(self, hidden: bool) -> Files:
        return self._files

    def graded_code(self, given: Collection[str]) -> list[formats.Excerpt]:
        """The whole notebook runs, with what it takes from the student's modules."""
        name = self.notebook.name
        files = {path: content for path, content in self._files.items() if path.endswith(".py") or path == name}
        return formats.code_reached(files, [name], set(given) - {name})

    def name_of(self, cell: NotebookCell) -> str:
        return f"<{self.notebook.name}, cell {cell.number or 1}>"

    def step_of(self, cell: NotebookCell, draw: bool, prelude: str = "") -> ProgramStep:
        return ProgramStep("cell", self.name_of(cell), cell.text, prelude, draw=draw)

    def places(self, given: Files) -> dict[str, Location]:
        cells = {self.name_of(cell): Location(self.notebook.name, 1, cell.number) for cell in self.notebook.cells}
        return cells | {name: Location(name, 1) for name in self._files if name.endswith(".py") and name not in given}

    def answer(self, matching: Matching, cells: Sequence[int]) -> QuestionAnswer:
        """Return what these cells hold. It is untouched if each is still as it was released."""
        chosen = [matching.cells[index] for index in sorted(set(cells)) if matching.cells[index].text.strip()]
        released = {essence(original.released) for original in matching.originals}
        changed = [cell for cell in chosen if essence(cell.text) not in released]
        code = [cell for cell in chosen if cell.kind == "code"]
        return QuestionAnswer(
            text="\n\n".join(cell.prose for cell in changed if cell.kind != "code"),
            code="\n\n".join(cell.text for cell in code),
            steps=[self.name_of(cell) for cell in code],
            images=[image for cell in changed for image in cell.images],
            untouched=not changed,
        )


def answer_cells(matching: Matching, original: int) -> list[int]:
    """Return the cells that hold an answer: its own, and any that the student added next to it."""
    cells = matching.cells_of(original)
    if not cells:
        return [cell for cell in matching.gap(original) if matching.is_addition(cell)]
    released = essence(matching.originals[original].released)
    is_unchanged = all(essence(matching.cells[cell].text) == released for cell in cells)
    before = matching.additions(cells[0], -1) if is_unchanged and not _follows_an_answer(matching, cells[0]) else []
    return [*before, *cells, *(added for cell in cells for added in matching.additions(cell, 1))]


def _follows_an_answer(matching: Matching, cell: int) -> bool:
    """Say whether the cells that were added above this one continue another answer."""
    previous = min(matching.additions(cell, -1), default=cell) - 1
    return previous >= 0 and matching.originals[matching.original_of[previous]].role is CellRole.ANSWER


def choose(
    files: Files, main: str | None, masters: Mapping[str, Callable[[Notebook], float]], given: Files
) -> dict[str, Notebook]:
    """Return the student's notebook for each master that has one. Raises `Unreadable`.

    `masters` says how like each master a notebook is, by the master's file name. That decides for renamed ones.
    """
    free = [main] if main else [name for name in files if _NOTEBOOK.search(name)]
    free = free or [name for name in files if name.endswith(".py") and name not in given and "__init__" not in name]
    if not free:
        raise Unreadable("The submission has no notebook.")
    chosen = {}
    for master in masters:
        namesakes = sorted((name for name in free if posixpath.basename(name) == master), key=lambda n: n.count("/"))
        if namesakes and [name.count("/") for name in namesakes].count(namesakes[0].count("/")) == 1:
            chosen[master] = read_notebook(namesakes[0], files[namesakes[0]])
            free = [name for name in free if name not in namesakes]
    wanted = [master for master in masters if master not in chosen]
    others = _readable(files, free, must_have_one=not chosen) if wanted else []
    if len(masters) == len(others) == 1:
        return dict(zip(wanted, others))
    for master in wanted:
        likeness = masters[master]
        fitting = [each for each in others if 0 < likeness(each) >= max(masters[other](each) for other in masters)]
        best = [each for each in fitting if likeness(each) == max(map(likeness, fitting))]
        if any(each.code != best[0].code for each in best):
            raise Unreadable(f"Which of {' and '.join(each.name for each in best)} to grade is unclear. Keep one.")
        if best:
            chosen[master] = best[0]
            others.remove(best[0])
    if not chosen:
        raise Unreadable(f"Which of {', '.join(free[:10])} is the assignment's notebook is unclear. Keep its name.")
    return chosen


def _readable(files: Files, names: list[str], must_have_one: bool) -> list[Notebook]:
    notebooks, causes = [], []
    for name in names:
        try:
            notebooks.append(read_notebook(name, files[name]))
        except Unreadable as cause:
            causes.append(cause)
    if causes and must_have_one and not notebooks:
        raise causes[0]
    return notebooks


def mutants_of(notebook: Notebook, index: int, released: str, others: Files) -> Iterator[MutatedSolution]:
    """Yield copies of a solution with one change each, on the lines of one cell that students are not given."""
    cell, given = notebook.cells[index], lines_of(released)
    lines = cell.text.split("\n")
    # A line that only IPython understands is masked while the cell is parsed.
    masked = "\n".join(re.sub(r"^(\s*)[%!]", r"\1pass#magic#\g<0>", line) for line in lines)
    for line, change, text in formats.mutate(masked):
        if lines[line - 1].strip() not in given:
            text = re.sub(r"(?m)^[ \t]*pass#magic#", "", text)
            cells = [
                NotebookCell(cell.kind, text, cell.number, cell.saved) if each is cell else each
                for each in notebook.cells
            ]
            files = others | {notebook.name: write_notebook(cells, notebook.metadata)}
            yield MutatedSolution(Location(notebook.name, line, cell.number), change, files)
