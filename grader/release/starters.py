"""The files that students fill in."""

from collections.abc import Iterable
from typing import Any

from grader.base.numbering import Numbered, numbered, worth
from grader.sets.loading import ProblemSet
from grader.sets.model import Problem
from grader.sets.stubs import comment, docstring, library_bases


def scripts(problem_set: ProblemSet) -> dict[str, str]:
    """Return the text of each starter script, by its path."""
    others = {
        problem.file: script(problem_set, problem.file) for problem in problem_set.problems.values() if problem.file
    }
    return {f"{problem_set.name}.py": script(problem_set), **others}


def script(problem_set: ProblemSet, file: str | None = None) -> str:
    """The starter of the problems that live in `file`, which by default is the main one."""
    problems = [problem for problem in problem_set.problems.values() if problem.file == file]
    elsewhere = [_pointer(problem) for problem in problem_set.problems.values() if problem.file and not file]
    paragraphs = [f"{problem_set.title}.", "" if file else problem_set.introduction, *elsewhere]
    advice = f"# To check your work: grader check {problem_set.name}.py\n{problem_set.stamp_line}"
    head = "\n\n".join([docstring("\n\n".join(filter(None, paragraphs))), advice, _imports(problem_set, problems)])
    blocks = [head]
    for item in numbered(problem_set.problems):
        here = [problem for problem in item.problems.values() if problem in problems]
        blocks += [comment(f"{_title(item)}\n\n{item.first.stem}".strip())] if item.title and here else []
        for problem in here:
            label = f"{item.label(problem.name)}. `{problem.name}` " if item.title else ""
            blocks.append(problem.kind.starter(problem, f"{problem.statement}\n\n{label}({worth([problem])})"))
    return "\n\n\n".join(blocks) + "\n"


def notebook(problem_set: ProblemSet, wheel: str) -> str:
    from nbformat import v4, writes

    problems = problem_set.problems.values()
    text: Any = v4.new_markdown_cell
    code: Any = v4.new_code_cell
    cells = [
        text(f"# {problem_set.title}\n\n{problem_set.introduction}"),
        text(f"The next cell installs the checks. In Colab, first upload `{wheel}` and any data files."),
        code(f"%pip install -q {wheel}"),
        code(f"{problem_set.stamp_line}\n{_imports(problem_set, problems)}"),
    ]
    for item in numbered(problem_set.problems):
        cells += [text(f"## {_title(item)}\n\n{item.first.stem}")] if item.title else []
        for name, problem in item.problems.items():
            heading = f"{'###' if item.title else '##'} {item.label(name)}. `{name}` ({worth([problem])})"
            cells.append(text(f"{heading}\n\n{problem.statement}"))
            if problem.file:
                cells.append(text(_pointer(problem)))
            elif problem.kind.by_hand:
                cells.append(text(f"**Answer: {name}**\n"))
            else:
                cells.append(code(problem.kind.starter(problem, "")))
    cells += [text("## Check your work"), code(f'import grader\n\ngrader.check("{problem_set.name}")')]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})) + "\n"


def _title(exercise: Numbered[Problem]) -> str:
    return f"Exercise {exercise.number}. {exercise.title} ({exercise.worth})"


def _pointer(problem: Problem) -> str:
    return f"Write `{problem.name}` in `{problem.file}`, and hand that file in too."


def _imports(problem_set: ProblemSet, problems: Iterable[Problem]) -> str:
    bases = [base for problem in problems for base in library_bases(problem.stub)]
    modules = {*problem_set.settings.requires, *bases} - {"numpy"}
    return "\n".join(["import numpy as np", *sorted({f"import {name.partition('.')[0]}" for name in modules})])
