"""The scripts that students fill in, and the instructor's own starter files."""

from collections.abc import Sequence

from grader.base.numbering import Numbered, numbered, worth
from grader.execution import Files
from grader.sets.loading import ProblemSet
from grader.sets.model import Problem
from grader.sets.modules import declared
from grader.sets.scaffolds import has_scaffold, names_read, needed_by
from grader.sets.stubs import comment, docstring, library_bases


def has_own_starter(problem_set: ProblemSet) -> bool:
    """Say whether the instructor wrote any of what students start from."""
    stubs = (problem.stub for problem in problem_set.problems.values())
    return bool(problem_set.editable or problem_set.notebook) or any(map(has_scaffold, stubs))


def editable_files(problem_set: ProblemSet) -> Files:
    return {name: path.read_bytes() for name, path in problem_set.editable.items()}


def own_notebook(problem_set: ProblemSet) -> Files:
    """Return the instructor's notebook, if there is one, under the name that students get it by."""
    return {f"{problem_set.name}.ipynb": problem_set.notebook.read_bytes()} if problem_set.notebook else {}


def starter_files(problem_set: ProblemSet) -> Files:
    """Return the scripts and the instructor's own files. An editable file takes the place of a script of its name."""
    return scripts(problem_set) | editable_files(problem_set) | own_notebook(problem_set)


def scripts(problem_set: ProblemSet) -> Files:
    """Return the scripts that are made from the stubs, by their paths."""
    homes = [problem.file for problem in problem_set.problems.values() if not problem.kind.saved]
    return {file or f"{problem_set.name}.py": _script(problem_set, file).encode() for file in (None, *homes)}


def preamble(problem_set: ProblemSet, problems: Sequence[Problem]) -> str:
    """Return the imports that these problems need, and whatever their scaffolds use of their public modules."""
    bases = [base for problem in problems for base in library_bases(problem.stub)]
    modules = {*problem_set.settings.requires, *bases} - {"numpy"}
    needed = ["import numpy as np", *sorted(f"import {name.partition('.')[0]}" for name in modules)]
    for problem in (problem for problem in problems if has_scaffold(problem.stub)):
        code = problem.kind.starter(problem, "")
        needed += needed_by(code, problem.origin, declared(problem.origin))
        for name in sorted(names_read(code) & problem_set.problems.keys()):
            if (file := problem_set.problems[name].file) and file != problem.file and file.endswith(".py"):
                needed.append(f"from {file.removesuffix('.py').replace('/', '.')} import {name}")
    imports = dict.fromkeys(text for text in needed if text.startswith(("import ", "from ")))
    return "\n\n\n".join(["\n".join(imports), *dict.fromkeys(text for text in needed if text not in imports)])


def title(exercise: Numbered[Problem]) -> str:
    return f"Exercise {exercise.number}. {exercise.title} ({exercise.worth})"


def file_instruction(problem: Problem) -> str:
    """Return the sentence that says in which file an answer belongs."""
    return f"Write `{problem.name}` in `{problem.file}`, and hand that file in too."


def _script(problem_set: ProblemSet, file: str | None) -> str:
    """Return the starter of the problems that live in a file. None stands for the main one."""
    problems = [problem for problem in problem_set.problems.values() if problem.file == file]
    elsewhere = [file_instruction(each) for each in problem_set.problems.values() if each.file and not each.kind.saved]
    paragraphs = [f"{problem_set.title}.", *([] if file else [problem_set.introduction, *elsewhere])]
    advice = f"# To check your work: grader check {problem_set.name}.py\n{problem_set.stamp_line}"
    blocks = ["\n\n".join([docstring("\n\n".join(filter(None, paragraphs))), advice, preamble(problem_set, problems)])]
    shown = [name for name, each in problem_set.problems.items() if each in problems or (each.kind.saved and not file)]
    for item in numbered(problem_set.problems):
        here = [each for name, each in item.problems.items() if name in shown]
        for lent in problem_set.lent_introductions:
            if lent.comes_before(item.problems, shown):
                blocks.append(comment(f"{lent.heading}\n\n{lent.text}"))
        if item.title and here:
            blocks.append(comment(f"{title(item)}\n\n{item.first.stem}".strip()))
        for problem in here:
            label = f"{item.label(problem.name)}. `{problem.name}` " if item.title else ""
            blocks.append(problem.kind.starter(problem, f"{problem.statement}\n\n{label}({worth([problem])})"))
    return "\n\n\n".join(blocks) + "\n"
