"""The starter notebook: the instructor's own, or one that is made from the stubs."""

from pathlib import Path
from typing import Any

import nbformat

from grader.base.errors import GraderError
from grader.base.numbering import numbered, worth
from grader.sets import starters
from grader.sets.loading import ProblemSet
from grader.sets.model import Problem
from grader.sets.scaffolds import text_of
from grader.submissions import cells as read_cells
from grader.submissions import parse
from grader.submissions.written import sections

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
formats: Any = nbformat
text, code = formats.v4.new_markdown_cell, formats.v4.new_code_cell


def notebook(problem_set: ProblemSet, wheel: str) -> str:
    """Return the notebook, with cells that install and run the checks, and a place for each answer that has none."""
    introduction = [text(f"# {problem_set.title}\n\n{problem_set.introduction}")]
    own = _own_cells(problem_set.notebook) if problem_set.notebook else introduction
    lacking = _without_a_place(problem_set)
    opening = 1 if own and own[0].cell_type == "markdown" else 0
    preamble = starters.preamble(problem_set, [problem for problem in lacking if not problem.file]) if lacking else ""
    cells = [
        *own[:opening],
        text(f"The next cell installs the checks. In Colab, first upload `{wheel}` and any data files."),
        code(f"%pip install -q {wheel}"),
        code(f"{problem_set.stamp_line}\n{preamble}".strip()),
        *own[opening:],
        *_problem_cells(problem_set, lacking),
        text("## Check your work"),
        code(f'import grader\n\ngrader.check("{problem_set.name}")'),
    ]
    return _written(cells)


def without_outputs(path: Path) -> bytes:
    return _written(_own_cells(path)).encode()


def _own_cells(path: Path) -> list[Any]:
    """Return the cells of the instructor's notebook. Their outputs are left out, as those may come from solutions."""
    try:
        cells = formats.reads(path.read_text("utf-8-sig"), as_version=4).cells
        return [
            formats.from_dict({**cell, "outputs": [], "execution_count": None}) if cell.cell_type == "code" else cell
            for cell in cells
        ]
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise GraderError(f"{path} cannot be read as a notebook: {error}") from None


def _without_a_place(problem_set: ProblemSet) -> list[Problem]:
    """Return the problems of which the instructor's notebook has neither a definition nor a heading, nor the file."""
    cells = read_cells(starters.own_notebook(problem_set))
    placed = {*sections(cells, problem_set.problems)}.union(*(each.binds for each in parse.statements(cells)))
    everything = "\n".join(cell.text for cell in cells)
    problems = problem_set.problems.values()
    return [each for each in problems if not (each.file in everything if each.file else each.name in placed)]


def _problem_cells(problem_set: ProblemSet, problems: list[Problem]) -> list[Any]:
    cells, shown = [], [problem.name for problem in problems]
    for item in numbered(problem_set.problems):
        here = [problem for problem in item.problems.values() if problem in problems]
        for lent in problem_set.lent_introductions:
            if lent.comes_before(item.problems, shown):
                cells.append(text(f"## {lent.heading}\n\n{lent.text}"))
        if item.title and here:
            cells.append(text(f"## {starters.title(item)}\n\n{item.first.stem}"))
        for problem in here:
            heading = f"{'###' if item.title else '##'} {item.label(problem.name)}. `{problem.name}`"
            cells.append(text(f"{heading} ({worth([problem])})\n\n{problem.statement}"))
            if not problem.kind.saved:
                cells.append(_answer_cell(problem))
    return cells


def _answer_cell(problem: Problem) -> Any:
    if problem.file:
        return text(starters.file_instruction(problem))
    if problem.kind.by_hand:
        heading, given = f"**Answer: {problem.name}**\n", text_of(problem.stub)
        return text(f"{heading}\n{given}" if given else heading)
    return code(problem.kind.starter(problem, ""))


def _written(cells: list[Any]) -> str:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    return f"{formats.writes(formats.v4.new_notebook(cells=cells, metadata={'kernelspec': KERNEL}))}\n"
